"""Save all file edits of a transaction together: each file is written once, and each domain reloaded once."""

import asyncio
import re
import stat
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import override

from addon_core.errors import AddonError, InvalidInputError, OutcomeUnknownError, SettingsError
from hass_mcp.access.config_files import ConfigFiles
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.yaml_index import (
    ITEM_DOMAINS,
    NAME_ID_PREFIX,
    SECTION_KIND,
    Definition,
    get_item_id,
)
from hass_mcp.editing.errors import make_concurrent_edit_error
from hass_mcp.editing.files import reloading
from hass_mcp.editing.files.drafts import FILE_KIND, Draft, create_draft, find_definition, get_file_text
from hass_mcp.editing.handlers.base import BatchWriter, ConfigHandler
from hass_mcp.editing.loaded_items import map_entities_by_item_id
from hass_mcp.editing.models import ConfigEdit, SaveResult
from hass_mcp.hass.errors import RequestRejectedError

_LINE_NUMBER = re.compile(r"line \d+")
_MAX_ERROR_LENGTH = 1500


class FileWriter(BatchWriter):
    """The writer of every kind that is stored in the configuration directory.

    The metadata of an edit has its `file` and that file's `mode`; the first one's has the `patch` of all.
    """

    @override
    async def prepare_edits(self, client: ScopedClient, edits: Sequence[ConfigEdit]) -> list[ConfigEdit]:
        files = require_config_files(client)
        return await asyncio.to_thread(_add_metadata, files, await _create_draft(files, edits), edits)

    @override
    async def check_destination(self, client: ScopedClient) -> None:
        await require_config_files(client).verify_instance(client.api)

    @override
    async def save_edits(self, client: ScopedClient, edits: Sequence[ConfigEdit]) -> list[SaveResult]:
        files = require_config_files(client)
        draft = await _create_draft(files, edits)
        stored_edits = await asyncio.to_thread(_add_metadata, files, draft, edits)
        warning = await _FileCommit(client, draft, stored_edits).run()
        return [SaveResult(stored_edits[0], warning), *map(SaveResult, stored_edits[1:])]


FILE_WRITER = FileWriter()


class FileBackedHandler(ConfigHandler):
    """A kind that exists only in the configuration directory."""

    @override
    def get_batch_writer(self, client: ScopedClient) -> BatchWriter:
        return FILE_WRITER

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        [result] = await FILE_WRITER.save_edits(client, [edit])
        return result

    @override
    async def recover_interrupted_save(self, client: ScopedClient) -> None:
        """Reload: the server may have been killed between a write and its reload."""
        with suppress(RequestRejectedError):  # The change being undone may have made the files invalid.
            await client.api.core_config.reload("homeassistant.reload_all", {})


def require_config_files(client: ScopedClient) -> ConfigFiles:
    """Return the client's configuration directory, or raise `SettingsError` if it has none."""
    if client.config_files is None:
        raise SettingsError(
            "This needs the configuration directory (HASS_CONFIG_DIR) and an administrator's token."
        )
    return client.config_files


def add_undo_metadata(inverse_edit: ConfigEdit, edit: ConfigEdit) -> ConfigEdit:
    """Return `inverse_edit` with the metadata that restores the bytes from before `edit`."""
    metadata = edit.metadata | {"is_undo": True}
    if patch := edit.metadata.get("patch"):
        metadata["patch"] = {"apply": patch["revert"], "revert": patch["apply"]}
    return replace(inverse_edit, metadata=metadata)


async def _create_draft(files: ConfigFiles, edits: Sequence[ConfigEdit]) -> Draft:
    return await asyncio.to_thread(create_draft, files.directory, await files.get_index(refresh=True), edits)


def _add_metadata(files: ConfigFiles, draft: Draft, edits: Sequence[ConfigEdit]) -> list[ConfigEdit]:
    """Return `edits` with their stored values, and with what an undo needs."""
    stored_edits: list[ConfigEdit] = []
    for edit in edits:
        metadata = {key: value for key, value in edit.metadata.items() if key != "patch"}
        if not stored_edits and all(other.kind != FILE_KIND for other in edits):
            metadata["patch"] = draft.patch
        if old_definition := find_definition(draft.original_index, edit):
            metadata["file"] = old_definition.location.file
            if edit.after is None:
                metadata["mode"] = stat.S_IMODE(files.directory.get_status(metadata["file"]).st_mode)
        new_definition = find_definition(draft.index, edit)
        if new_definition and new_definition.config == edit.after:  # The stored keys keep their order.
            edit = replace(edit, after=new_definition.config)
        if edit.after and edit.id.startswith(NAME_ID_PREFIX):
            edit = replace(edit, id=get_item_id(edit.after) or edit.id)
        stored_edits.append(replace(edit, metadata=metadata))
    return stored_edits


class _FileCommit:
    """Writes a draft, has Home Assistant load it, and restores the files if any step fails."""

    def __init__(self, client: ScopedClient, draft: Draft, edits: Sequence[ConfigEdit]) -> None:
        self._client = client
        self._files = require_config_files(client)
        self._draft = draft
        self._edits = edits
        self._paths = [path for path, text in draft.texts.items() if text != draft.original_texts[path]]
        self._changes = reloading.compare_indexes(draft.original_index, draft.index)
        self._reload_plan = reloading.plan_reload(client, self._changes, self._paths)
        # An undo restores what the user had, even if Home Assistant cannot load it.
        self._is_undo = any(edit.metadata.get("is_undo") for edit in edits)
        self._written_paths: list[str] = []
        self._is_reload_started = False
        self._warnings: list[str] = []

    async def run(self) -> str | None:
        """Return a warning, if there is one."""
        needs_check = not self._is_undo and any(edit.kind == FILE_KIND for edit in self._edits)
        old_check = await self._client.api.core_config.check_files() if needs_check else None
        required_keys = self._select_required_items()
        try:
            await self._write_files()
            if old_check:
                await self._check_configuration(old_check)
            await self._reload()
            await self._verify_files()
            await self._verify_items(required_keys)
        except AddonError as error:
            await self._restore_files(error)
            raise
        deleted_keys = {edit.key for edit in self._edits if edit.after is None}
        removed = [old for old, new in self._changes if old and not new and old.key in deleted_keys]
        await self._remove_registry_entries(removed)
        if domains := self._reload_plan.restart_domains:
            self._warnings.append(f"Restart Home Assistant to apply the change to {', '.join(domains)}.")
        return " ".join(self._warnings) or None

    def _select_required_items(self) -> set[tuple[str, str]]:
        """Return the items that must load: the new ones, and those that work now."""
        kinds = {change.definition.kind for change in self._changes} - {SECTION_KIND}
        entities = {kind: map_entities_by_item_id(self._client, kind) for kind in kinds}
        keys = set()
        for old, new in self._changes:
            if new and new.kind in entities and not self._is_undo:
                entity = entities[new.kind].get(new.id)
                if old is None or (entity and entity.is_available):
                    keys.add(new.key)
        return keys

    async def _write_files(self) -> None:
        modes = {
            edit.metadata["file"]: edit.metadata["mode"] for edit in self._edits if "mode" in edit.metadata
        }
        for path in self._paths:
            old_text, text = self._draft.original_texts[path], self._draft.texts[path]
            if not await self._files.replace_text(path, old_text, text, modes.get(path)):
                raise make_concurrent_edit_error()
            self._written_paths.append(path)

    async def _check_configuration(self, old_check: dict[str, str | None]) -> None:
        """Raise for a new problem. Home Assistant reports most invalid integrations as warnings."""
        check = await self._client.api.core_config.check_files()
        if old_check["errors"] and not check["errors"]:  # The error may have hidden older warnings.
            return
        old_lines = {_LINE_NUMBER.sub("", line) for line in _list_problem_lines(old_check)}
        new_lines = [
            line for line in _list_problem_lines(check) if _LINE_NUMBER.sub("", line) not in old_lines
        ]
        if new_lines:
            raise InvalidInputError(
                f"The configuration check failed: {' '.join(new_lines)[:_MAX_ERROR_LENGTH]}"
            )
        if _list_problem_lines(check):
            self._warnings.append(
                "The configuration check reports problems that were there before this edit."
            )

    async def _reload(self) -> None:
        self._is_reload_started = True
        try:
            await reloading.run_reload(self._client, self._reload_plan)
        except AddonError as error:
            error.args = (f"Reloading failed: {reloading.remove_quoted_values(str(error))}",)
            if not self._is_undo:
                raise
            self._warnings.append(str(error))

    async def _verify_files(self) -> None:
        """Raise if Home Assistant's editor, having read a file before the write, saved over the edits."""
        await self._wait_for_editor()
        index = await self._files.get_index(refresh=True)
        for change in self._changes:
            current = index.definitions.get(change.definition.key)
            old_value, new_value = (definition and definition.value for definition in change)
            if old_value != new_value and (current and current.value) == old_value:
                raise make_concurrent_edit_error()

    async def _wait_for_editor(self) -> None:
        """Read through the config API, which waits for a save in progress."""
        for domain in ITEM_DOMAINS:
            document = self._draft.original_index.documents.get(path := f"{domain}s.yaml")
            # The editor cannot save a file with tags, and reloading all automations outlasts its save.
            is_outlasted = domain == "automation" and not self._reload_plan.automation_id
            if path in self._paths and document and not document.tagged_nodes and not is_outlasted:
                with suppress(AddonError):
                    await self._client.api.automation.get_stored_config(domain, "none")

    async def _verify_items(self, required_keys: set[tuple[str, str]]) -> None:
        items = [new for _, new in self._changes if new and f"{new.kind}.reload" in self._reload_plan.actions]
        for item in await reloading.find_unloaded_items(self._client, items):
            message = await reloading.describe_load_failure(self._client, item)
            if item.key in required_keys:
                raise InvalidInputError(message)
            self._warnings.append(f"{message.rstrip('.')}.")

    async def _restore_files(self, cause: AddonError) -> None:
        """Revert the written files. Raise `OutcomeUnknownError` if one may still contain an edit."""
        try:
            for path in self._written_paths:
                old_text, text = self._draft.original_texts[path], self._draft.texts[path]
                if not await self._files.replace_text(path, text, old_text):
                    await self._require_reverted(path)
        except AddonError as error:
            raise OutcomeUnknownError(f"{cause} Restoring the files failed too: {error}") from None
        if self._is_reload_started:
            with suppress(AddonError):  # The cause is reported, and the next reload reads the restored files.
                await reloading.run_reload(self._client, self._reload_plan)
            await self._remove_registry_entries([new for old, new in self._changes if new and not old])

    async def _require_reverted(self, path: str) -> None:
        """Raise unless the save that replaced `path` contains none of the edits."""
        index = await self._files.get_index(refresh=True)
        for edit in self._edits:
            if edit.kind == FILE_KIND:
                text = await asyncio.to_thread(self._files.directory.read_text, edit.id)
                is_reverted = text == get_file_text(edit.before)
            else:
                definition = find_definition(index, edit)
                is_in_other_file = definition is not None and definition.location.file != path
                is_reverted = is_in_other_file or (definition and definition.config) == edit.before
            if not is_reverted:
                raise InvalidInputError(f"{path} was saved again with the edit in it.")

    async def _remove_registry_entries(self, items: list[Definition]) -> None:
        try:
            await reloading.remove_registry_entries(self._client, items)
        except AddonError as error:
            self._warnings.append(f"The entity of a deleted item remains in the registry: {error}")


def _list_problem_lines(check: dict[str, str | None]) -> list[str]:
    return (
        reloading.remove_quoted_values(f"{check['errors'] or ''}\n{check['warnings'] or ''}")
        .strip()
        .splitlines()
    )
