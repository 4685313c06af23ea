"""Find where each automation, script, scene and other section of the configuration is defined."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

from addon_core.errors import AddonError
from addon_core.json_tree import JsonObject, JsonPath, format_path, iter_leaves
from hass_mcp.configuration.yaml_document import MERGE_KEY, YamlDocument

MAIN_FILE = "configuration.yaml"
ITEM_DOMAINS = ("automation", "script", "scene")
SECTION_KIND = "yaml"
"""The kind of every definition that is not an automation, a script or a scene."""
NAME_ID_PREFIX = "name:"
"""Starts the id of an automation or a scene that has no `id` field. Its name follows."""


class FileReader(Protocol):
    """Supplies files by their path in the configuration directory. Both methods raise `AddonError`."""

    def load_document(self, path: str) -> YamlDocument:
        """Return the parsed file."""

    def list_included_files(self, directory: str) -> list[str]:
        """Return the files that an `!include_dir_*` tag loads from `directory`."""


class Location(NamedTuple):
    """A node in a file."""

    file: str
    path: JsonPath = ()

    def get_child(self, key: str | int) -> Location:
        """Return the location of the entry `key`."""
        return Location(self.file, (*self.path, key))


@dataclass(frozen=True, slots=True)
class Definition:
    """An item or a section. Definitions never overlap, and `value` must not be modified."""

    kind: str
    id: str
    domain: str
    """The integration that the definition configures."""
    value: Any
    location: Location
    entry: Location | None
    """The list or mapping entry that contains or includes it, or `None` if a directory include does."""

    @property
    def key(self) -> tuple[str, str]:
        """Identifies the definition among those of all kinds."""
        return self.kind, self.id

    @property
    def config(self) -> JsonObject:
        """The value as an object: a section's is wrapped in its domain."""
        return {self.domain: self.value} if self.kind == SECTION_KIND else self.value


class Container(NamedTuple):
    """A list or a mapping that a new item can be added to, or a directory for its new file."""

    domain: str
    location: Location
    directory_tag: str | None = None


@dataclass(slots=True)
class ConfigIndex:
    """The files that `configuration.yaml` loads, directly or not."""

    documents: dict[str, YamlDocument] = field(default_factory=dict)
    definitions: dict[tuple[str, str], Definition] = field(default_factory=dict)
    containers: list[Container] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    """Why a file was skipped, by its path."""


class _Role(Enum):
    INTEGRATIONS = auto()
    CORE = auto()
    PACKAGES = auto()
    ITEMS = auto()
    ITEM = auto()
    SECTION = auto()


class _Context(NamedTuple):
    """What a node means to Home Assistant, wherever it is included from."""

    role: _Role
    domain: str = ""
    key: str | int = ""
    entry: Location | None = None


def build_index(reader: FileReader) -> ConfigIndex:
    """Follow the includes and packages of `configuration.yaml`."""
    builder = _IndexBuilder(reader)
    builder.visit_file(MAIN_FILE, _Context(_Role.INTEGRATIONS))
    return builder.index


def get_item_id(config: JsonObject) -> str | None:
    """Return the id of an automation or a scene in a list."""
    if config.get("id") is not None:
        return str(config["id"])
    if name := config.get("alias") or config.get("name"):
        return f"{NAME_ID_PREFIX}{name}"
    return None


def resolve_include(file: str, tagged_value: str) -> str:
    """Return the path that an include tag in `file` names."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), tagged_value.partition(" ")[2]))


class _IndexBuilder:
    def __init__(self, reader: FileReader) -> None:
        self._reader = reader
        self._visited: set[tuple[str, _Role, str]] = set()
        self._includes_by_file: dict[str, set[str]] = {}
        self.index = ConfigIndex()

    def visit_file(self, file: str, context: _Context) -> None:
        """Add the definitions in `file`."""
        if (file, context.role, context.domain) in self._visited:
            return
        self._visited.add((file, context.role, context.domain))
        document = self.index.documents.get(file) or self._read(self._reader.load_document, file)
        if document:
            self.index.documents[file] = document
            tagged_values = (node.value for node in document.tagged_nodes)
            self._includes_by_file[file] = {value for value in tagged_values if value.startswith("!include")}
            self._visit_value(document.value, Location(file), context)

    def _read[T](self, read_path: Callable[[str], T], path: str) -> T | None:
        try:
            return read_path(path)
        except AddonError as error:
            self.index.problems[path] = str(error)
            return None

    def _is_include(self, value: Any, file: str) -> bool:
        return isinstance(value, str) and value in self._includes_by_file[file]

    def _visit_value(self, value: Any, location: Location, context: _Context) -> None:
        role, domain = context.role, context.domain
        if role is _Role.SECTION:
            self._add_definition(value, location, context, None)
        elif self._is_include(value, location.file):
            self._visit_include(value, location.file, context)
        elif role is _Role.ITEM:
            self._visit_item(value, location, context)
        elif role is _Role.ITEMS and domain != "script" and value and isinstance(value, dict):
            self._visit_item(value, location, context)  # Home Assistant accepts one item in place of a list.
        else:
            if role is _Role.ITEMS:
                self.index.containers.append(Container(domain, location))
            for key, child in _iter_entries(value):
                child_location = location.get_child(key)
                self._visit_value(child, child_location, _get_child_context(context, key, child_location))

    def _visit_item(self, value: Any, location: Location, context: _Context) -> None:
        item_id = None
        if isinstance(value, dict) and context.domain == "script":
            item_id = str(context.key)
        elif isinstance(value, dict) and "platform" not in value:
            item_id = get_item_id(value)
        elif isinstance(value, dict) and value["platform"] == "homeassistant" and "states" in value:
            states = location.get_child("states")
            self._visit_value(value["states"], states, _Context(_Role.ITEMS, context.domain, entry=states))
            return
        if value is not None:
            self._add_definition(value, location, context, item_id)

    def _add_definition(self, value: Any, location: Location, context: _Context, item_id: str | None) -> None:
        definitions = self.index.definitions
        key = (context.domain, item_id or "")
        if item_id is None or key in definitions:
            key = (SECTION_KIND, f"{location.file} {format_path(location.path)}".strip())
        if key in definitions:  # Several integrations include the same file.
            key = (SECTION_KIND, f"{key[1]} ({context.domain})")
        definitions[key] = Definition(*key, context.domain, value, location, context.entry)
        if self._includes_by_file[location.file]:
            for _, leaf in iter_leaves(value):
                if self._is_include(leaf, location.file):
                    self._visit_include(leaf, location.file, _Context(_Role.SECTION, context.domain))

    def _visit_include(self, tagged_value: str, file: str, context: _Context) -> None:
        tag = tagged_value.partition(" ")[0]
        path = resolve_include(file, tagged_value)
        if tag == "!include":
            self.visit_file(path, context)
            return
        if context.role is _Role.ITEMS:
            self.index.containers.append(Container(context.domain, Location(path), tag))
        for included_file in self._read(self._reader.list_included_files, path) or ():
            if "_merge_" in tag:
                self.visit_file(included_file, context._replace(entry=None))
            else:
                key = posixpath.basename(included_file).removesuffix(".yaml")
                self.visit_file(included_file, _get_child_context(context, key, None))


def _iter_entries(value: Any) -> Iterator[tuple[str | int, Any]]:
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list):
        yield from enumerate(value)


def _get_child_context(context: _Context, key: str | int, entry: Location | None) -> _Context:
    if key == MERGE_KEY:
        return context
    role, domain = _Role.SECTION, context.domain
    if context.role is _Role.INTEGRATIONS:
        domain = str(key).partition(" ")[0]  # A key may have a label, as in `automation manual`.
        if domain in ITEM_DOMAINS:
            role = _Role.ITEMS
        elif domain == "homeassistant":
            role = _Role.CORE
    elif context.role is _Role.CORE and key == "packages":
        role = _Role.PACKAGES
    elif context.role is _Role.PACKAGES:
        role = _Role.INTEGRATIONS
    elif context.role is _Role.ITEMS:
        role = _Role.ITEM
    return _Context(role, domain, key, entry)
