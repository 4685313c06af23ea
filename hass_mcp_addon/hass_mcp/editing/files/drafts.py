"""Compute the text that edits give each file. Nothing here writes, and all of it blocks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import orjson

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject, JsonPath, get_value_at
from hass_mcp.configuration.text_patch import (
    Hunk,
    Splice,
    apply_splices,
    create_hunk,
    invert_splices,
    locate_hunks,
    sort_splices,
)
from hass_mcp.configuration.yaml_index import (
    NAME_ID_PREFIX,
    SECTION_KIND,
    ConfigIndex,
    Container,
    Definition,
    Location,
    get_item_id,
)
from hass_mcp.configuration.yaml_layout import TextLayout
from hass_mcp.editing.errors import make_concurrent_edit_error
from hass_mcp.editing.models import ConfigEdit
from hass_mcp.hass.config_directory import ConfigDirectory
lazy from hass_mcp.configuration.yaml_editor import plan_splices

FILE_KIND = "file"
"""The kind of an edit whose id is a path, and whose values are `{"text": ...}`."""


class Draft:
    """The files after some edits, with the patches that repeat and revert them."""

    def __init__(self, directory: ConfigDirectory, index: ConfigIndex) -> None:
        self._directory = directory
        self.original_index = index
        self.index = index
        self.original_texts: dict[str, str | None] = {}
        self.texts: dict[str, str | None] = {}
        self.patch: dict[str, list[JsonObject]] = {"apply": [], "revert": []}

    def apply_edits(self, edits: Sequence[ConfigEdit]) -> None:
        """Apply `edits` in order. Consecutive replacements share one pass over each file."""
        for is_replacement, group in groupby(edits, _is_replacement):
            if is_replacement:
                self._replace_definitions(list(group))
                continue
            for edit in group:
                if edit.kind == FILE_KIND:
                    self._replace_file(edit)
                elif edit.after is None:
                    self._delete_item(edit)
                else:
                    self._create_item(edit)
                self._update_index()

    def apply_patch(self, steps: Iterable[JsonObject], edits: Sequence[ConfigEdit]) -> bool:
        """Apply recorded `steps`, and return whether their only effect is that of `edits`."""
        for step in steps:
            text = self._get_text(step["path"]) or ""
            splices = locate_hunks(text, (Hunk(*fields) for fields in step["hunks"]))
            if splices is None or (step["deletes_file"] and apply_splices(text, splices)):
                return False
            self._splice_file(step["path"], sort_splices(splices), step["deletes_file"])
        if not self.texts:
            return False
        self._update_index()
        expected_counts = self._count_definitions(self.original_index)
        for edit in edits:
            expected_counts.subtract(_list_fingerprints(edit.kind, edit.id, edit.before))
            expected_counts.update(_list_fingerprints(edit.kind, edit.id, edit.after))
        has_new_problem = self.index.problems.keys() - self.original_index.problems.keys()
        return not has_new_problem and self._count_definitions(self.index) == expected_counts

    def _count_definitions(self, index: ConfigIndex) -> Counter[bytes]:
        """Omit the sections of other files, which come and go with the items that include them."""
        return Counter(
            *_list_fingerprints(definition.kind, definition.id, definition.config)
            for definition in index.definitions.values()
            if definition.kind != SECTION_KIND or definition.location.file in self.texts
        )

    def _get_text(self, path: str) -> str | None:
        if path in self.texts:
            return self.texts[path]
        if path in self.index.documents:
            return self.index.documents[path].text
        return self._directory.read_text(path)

    def _update_index(self) -> None:
        stored_texts = {path: document.text for path, document in self.original_index.documents.items()}
        self.index = self._directory.build_index(stored_texts | self.texts)

    def _splice_file(self, path: str, splices: list[Splice], deletes_file: bool = False) -> None:
        old_text = self._get_text(path)
        self.original_texts.setdefault(path, old_text)
        text = old_text or ""
        new_text = apply_splices(text, splices)
        self.texts[path] = None if deletes_file else new_text
        self.patch["apply"].append(_create_step(path, text, splices, deletes_file))
        self.patch["revert"].insert(
            0, _create_step(path, new_text, invert_splices(text, splices), old_text is None)
        )

    def _set_file_value(self, path: str, value: Any, edited_paths: Iterable[JsonPath] = ()) -> None:
        parse = partial(self._directory.parse_file, path)
        document = self.index.documents.get(path) or parse("")
        edited_nodes = list(filter(None, map(document.find_node, edited_paths)))
        try:
            splices = plan_splices(document, value, edited_nodes, parse)
        except InvalidInputError as error:
            raise InvalidInputError(f"{path}: {error}") from None
        self._splice_file(path, splices)

    def _get_definition(self, edit: ConfigEdit) -> Definition:
        definition = find_definition(self.index, edit)
        if definition is None or definition.config != edit.before:
            raise make_concurrent_edit_error()
        return definition

    def _replace_definitions(self, edits: list[ConfigEdit]) -> None:
        merged_edits: dict[tuple[str, str], ConfigEdit] = {}
        for edit in edits:
            first_edit = merged_edits.get(edit.key, edit)
            merged_edits[edit.key] = ConfigEdit(edit.kind, edit.id, first_edit.before, edit.after)
        values_by_file: dict[str, dict[JsonPath, Any]] = {}
        for edit in merged_edits.values():
            definition = self._get_definition(edit)
            value = (edit.after or {})[definition.domain] if edit.kind == SECTION_KIND else edit.after
            values_by_file.setdefault(definition.location.file, {})[definition.location.path] = value
        for file, values in values_by_file.items():
            file_value = self.index.documents[file].value
            for path, value in values.items():
                file_value = _replace_value_at(file_value, path, value)
            self._set_file_value(file, file_value, values)
        self._update_index()

    def _delete_item(self, edit: ConfigEdit) -> None:
        definition = self._get_definition(edit)
        if definition.entry is None:
            file = definition.location.file
            self._splice_file(file, [Splice(0, len(self._get_text(file) or ""), "")], deletes_file=True)
            return
        file, path = definition.entry
        file_value = self.index.documents[file].value
        parent = get_value_at(file_value, path[:-1]).copy()
        del parent[path[-1]]
        self._set_file_value(file, _replace_value_at(file_value, path[:-1], parent))

    def _create_item(self, edit: ConfigEdit) -> None:
        if find_definition(self.index, edit):
            raise make_concurrent_edit_error()
        container = select_container(self.index, edit.kind, edit.metadata.get("file"))
        file, path = container.location
        entries: Any = {edit.id: edit.after} if edit.kind == "script" else [edit.after]
        if container.directory_tag:
            name = re.sub(r"[^\w-]", "_", edit.id)
            file = self._directory.normalize_path(f"{file}/{name}.yaml")
            if self._get_text(file) is not None:
                raise InvalidInputError(f"The file {file} exists. Choose another id.")
            self._set_file_value(file, entries if "_merge_" in container.directory_tag else edit.after)
            return
        file_value = self.index.documents[file].value
        if existing_entries := get_value_at(file_value, path):
            if type(existing_entries) is not type(entries):
                raise InvalidInputError(f"{file} does not contain a valid collection of {edit.kind}s.")
            entries = existing_entries | entries if isinstance(entries, dict) else existing_entries + entries
        self._set_file_value(file, _replace_value_at(file_value, path, entries))

    def _replace_file(self, edit: ConfigEdit) -> None:
        text = self._get_text(edit.id)
        if text != get_file_text(edit.before):
            raise make_concurrent_edit_error()
        splice = Splice(0, len(text or ""), get_file_text(edit.after) or "")
        self._splice_file(edit.id, [splice], deletes_file=edit.after is None)


def create_draft(directory: ConfigDirectory, index: ConfigIndex, edits: Sequence[ConfigEdit]) -> Draft:
    """Apply `edits`, or raise `ConflictError` if an item is not as they expect.

    A recorded patch is preferred, because only it restores the comments and quotes of removed lines.
    """
    for edit in edits:
        if "patch" in edit.metadata:
            steps = edit.metadata["patch"]["apply"]
            candidates = [steps]
            if all(other.before is None for other in edits):
                candidates.append(_convert_to_appends(index, steps))
            for candidate_steps in candidates:
                draft = Draft(directory, index)
                if draft.apply_patch(candidate_steps, edits):
                    return draft
    draft = Draft(directory, index)
    draft.apply_edits(edits)
    return draft


def get_file_text(config: JsonObject | None) -> str | None:
    """Return the text in a value of a `FILE_KIND` edit."""
    return None if config is None else str(config["text"])


def find_definition(index: ConfigIndex, edit: ConfigEdit) -> Definition | None:
    """Return the item of `edit`. One without an `id` field is under its old or its new name."""
    if edit.key in index.definitions or not edit.id.startswith(NAME_ID_PREFIX):
        return index.definitions.get(edit.key)
    keys = [(edit.kind, get_item_id(config) or "") for config in (edit.before, edit.after) if config]
    return next(filter(None, map(index.definitions.get, keys)), None)


def select_container(index: ConfigIndex, domain: str, preferred_file: str | None = None) -> Container:
    """Return where a new item goes: the editor's file, else a directory, else the first list or mapping."""
    containers = [container for container in index.containers if container.domain == domain]
    if not containers:
        problems = "".join(f" {problem}" for problem in index.problems.values())
        raise InvalidInputError(
            f"configuration.yaml needs the line `{domain}: !include {domain}s.yaml` and that file.{problems}"
        )
    return min(
        containers,
        key=lambda container: (
            container.location.file != preferred_file,
            container.location != Location(f"{domain}s.yaml"),
            container.directory_tag is None,
            len(container.location.path),
        ),
    )


def _convert_to_appends(index: ConfigIndex, steps: Iterable[JsonObject]) -> Iterator[JsonObject]:
    """Yield steps that restore a deleted item at the end of its file, for when its neighbours are gone."""
    for step in steps:
        if document := index.documents.get(step["path"]):
            text = document.text
            inserted = TextLayout(text).text[len(text) :] + "".join(
                Hunk(*hunk).inserted for hunk in step["hunks"]
            )
            yield _create_step(
                step["path"], text, [Splice(len(text), len(text), inserted)], deletes_file=False
            )


def _is_replacement(edit: ConfigEdit) -> bool:
    return edit.kind != FILE_KIND and edit.before is not None and edit.after is not None


def _create_step(path: str, text: str, splices: list[Splice], deletes_file: bool) -> JsonObject:
    hunks = [list(create_hunk(text, splice)) for splice in splices]
    return {"path": path, "hunks": hunks, "deletes_file": deletes_file}


def _list_fingerprints(kind: str, item_id: str, config: JsonObject | None) -> list[bytes]:
    """Only a script's id is not part of its configuration. A section's id depends on its position."""
    if config is None:
        return []
    return [orjson.dumps([kind, kind == "script" and item_id, config], option=orjson.OPT_SORT_KEYS)]


def _replace_value_at(root: Any, path: JsonPath, value: Any) -> Any:
    """Return `root` with `value` at `path`. Only the containers on `path` are copied."""
    if not path:
        return value
    copy = root.copy()
    copy[path[0]] = _replace_value_at(root[path[0]], path[1:], value)
    return copy
