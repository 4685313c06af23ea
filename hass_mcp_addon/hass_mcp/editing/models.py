"""The values that handlers, transactions and the change store exchange."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from addon_core.json_tree import JsonObject, dump_json
from hass_mcp.hass.models import Entity

_TITLE_KEYS = ("alias", "name", "title")
_MAX_SERIALIZED_PATHS = 5


@dataclass(frozen=True, slots=True)
class ConfigEdit:
    """One item's configuration before and after an edit. `None` means that the item does not exist.

    The field names are part of the change file format.
    """

    kind: str
    """The name of the item's `ConfigHandler`."""
    id: str
    """Empty until Home Assistant has assigned the id of a new item."""
    before: JsonObject | None
    after: JsonObject | None
    metadata: JsonObject = field(default_factory=dict)
    """What the handler needs for an undo besides the values. Every key is optional."""

    @property
    def key(self) -> tuple[str, str]:
        """Identifies the item among those of all kinds."""
        return self.kind, self.id

    @property
    def has_effect(self) -> bool:
        """Whether `after` differs from `before`, also as JSON text: `true` is not `1`, and order matters."""
        return self.before != self.after or dump_json(self.before) != dump_json(self.after)

    def __str__(self) -> str:
        return f"{self.kind} {self.id}".strip()


@dataclass(slots=True)
class ChangePlan:
    """The edits of one transaction, in order."""

    summary: str
    edits: list[ConfigEdit]
    warnings: list[str] = field(default_factory=list)
    reply_fields: JsonObject = field(default_factory=dict)
    undoes: str | None = None
    """The change or the dashboard backup that this plan reverts."""
    metadata: JsonObject = field(default_factory=dict)
    """Becomes `Change.metadata`."""

    @property
    def has_effect(self) -> bool:
        """Whether any edit changes a value."""
        return any(edit.has_effect for edit in self.edits)


@dataclass(frozen=True, slots=True)
class Change:
    """The record of a transaction. It is unfinished from before its first edit until after its last."""

    id: str
    summary: str
    edits: tuple[ConfigEdit, ...]
    undoes: str | None = None
    """The change or the dashboard backup that this change reverted."""
    is_finished: bool = False
    metadata: JsonObject = field(default_factory=dict)
    """Facts about the change that an undo does not need. Every key is optional."""


class SaveResult(NamedTuple):
    """The result of `ConfigHandler.save`."""

    edit: ConfigEdit
    """The edit with the id and the value that Home Assistant stored."""
    warning: str | None = None


@dataclass(frozen=True, slots=True)
class ConfigItem:
    """An item as `get_config` returns it."""

    id: str
    config: JsonObject
    entity_id: str | None = None
    read_only_reason: str | None = None
    alternate_configs: tuple[JsonObject | None, ...] = ()
    """The forms in which other tools return the item. Their revisions are accepted too."""

    @property
    def title(self) -> str:
        """The display name in `config`, or else the id."""
        for key in _TITLE_KEYS:
            if key in self.config:
                return str(self.config[key])
        return self.id


@dataclass(slots=True)
class Referrer:
    """An item whose configuration may refer to an entity, an area, a floor or a label."""

    kind: str
    id: str
    name: str
    config: Any = None
    load_config: Callable[[], Awaitable[Any]] | None = None
    """Supplies `config` if that takes a request."""
    entity: Entity | None = None
    read_only_reason: str | None = None
    """Set only if it is known without a request."""
    paths: list[str] = field(default_factory=list)
    """The locations of the references in `config`."""

    @property
    def key(self) -> tuple[str, str]:
        """Identifies the item among those of all kinds."""
        return self.kind, self.id

    def serialize(self) -> JsonObject:
        """Return the row that replies list."""
        row: JsonObject = {"kind": self.kind, "id": self.id, "name": self.name}
        if self.entity:
            row["entity_id"] = self.entity.id
        row["at"] = self.paths[:_MAX_SERIALIZED_PATHS]
        return row
