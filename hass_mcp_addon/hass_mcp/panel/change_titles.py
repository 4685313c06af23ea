"""Titles of changes, built from their edits. Every version of the change file has those."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.dashboards.lookup import DASHBOARD_ENTRY_KIND, DASHBOARD_KIND, DEFAULT_PATH
from hass_mcp.editing.handlers.registries import DEVICE_HANDLER, ENTITY_HANDLER
from hass_mcp.editing.models import Change, ConfigEdit

_NAME_KEYS = ("alias", "name", "title", "summary", "name_by_user", "url")
_REGISTRY_KINDS = (ENTITY_HANDLER.name, DEVICE_HANDLER.name)
_PATH_KINDS = ("file", "yaml", "blueprint")
"""The kinds whose id is what people see."""
_SIDE_EFFECT_KINDS = ("start_page", DASHBOARD_ENTRY_KIND)


class EditTitle(NamedTuple):
    """The parts of a title, which the template translates."""

    operation: str
    """`created`, `changed` or `deleted`."""
    kind: str
    name: str
    """Empty if the item has no name that people see."""
    fields: tuple[str, ...] = ()
    """The changed fields of a registry entry."""
    views: tuple[str | int, ...] = ()
    """The changed views of a dashboard: each one's title, or else its position from 1."""
    other_item_count: int = 0
    """The number of further items in the same change."""


class TitleBuilder:
    """Names items by their recorded configuration, or else by what they are called now."""

    def __init__(self, client: ScopedClient, names: Mapping[str, str]) -> None:
        """`names` maps dashboard paths and config entry ids to titles."""
        self._client = client
        self._names = dict(names)

    def add_recorded_names(self, edits: Iterable[ConfigEdit]) -> None:
        """Remember the titles of deleted dashboards, which only the edits of their sidebar entries have."""
        for edit in edits:
            if edit.kind == DASHBOARD_ENTRY_KIND and (
                name := _get_name(edit.after) or _get_name(edit.before)
            ):
                self._names.setdefault(edit.id, name)

    def build_change_title(self, change: Change) -> EditTitle:
        """Return the title of the main edit. For an undo, it is that of the reverted change."""
        edits = list(change.edits)
        if change.undoes:
            edits = [replace(edit, before=edit.after, after=edit.before) for edit in edits]
        main_edit, *other_edits = sorted(edits, key=_rank_edit)
        count = sum(edit.kind not in _SIDE_EFFECT_KINDS for edit in other_edits)
        return self.build_edit_title(main_edit)._replace(other_item_count=count)

    def build_edit_title(self, edit: ConfigEdit) -> EditTitle:
        """Return the title of one edit."""
        kind = DASHBOARD_KIND if edit.kind == DASHBOARD_ENTRY_KIND else edit.kind
        title = EditTitle("changed", kind, self._redact_name(self._find_name(edit)))
        if kind == DASHBOARD_KIND and edit.id == DEFAULT_PATH:
            # It exists without a stored configuration, so it is never created or deleted.
            title = EditTitle("changed", "default_dashboard", "")
            edit = replace(edit, before=edit.before or {}, after=edit.after or {})
        if edit.before is None:
            return title._replace(operation="created")
        if edit.after is None:
            return title._replace(operation="deleted")
        if edit.kind in _REGISTRY_KINDS:
            return title._replace(fields=tuple(edit.after))
        if edit.kind == DASHBOARD_KIND:
            views = _list_changed_views(edit.before, edit.after)
            return title._replace(views=tuple(self._client.redact_secrets(views)))
        return title

    def _redact_name(self, name: str) -> str:
        return str(self._client.redact_secrets(name))

    def _find_name(self, edit: ConfigEdit) -> str:
        if edit.kind in _PATH_KINDS:
            return edit.id
        recorded_name = _get_name(edit.after) or _get_name(edit.before)
        if edit.kind == DASHBOARD_KIND:
            return self._names.get(edit.id) or recorded_name or edit.id
        if edit.kind == ENTITY_HANDLER.name:
            entity_id = str((edit.after or {}).get("entity_id", edit.id))
            entity = self._client.find_entity(entity_id) or self._client.find_entity(edit.id)
            return entity.name if entity else recorded_name or entity_id
        if edit.kind == DEVICE_HANDLER.name and edit.id in self._client.devices:
            return self._client.devices[edit.id].name
        entity = self._client.find_entity(f"{edit.kind}.{edit.id}")
        if name := recorded_name or self._names.get(edit.id) or (entity and entity.name):
            return name
        return edit.id if edit.kind == "script" else ""  # Home Assistant names such a script by its key.


def _rank_edit(edit: ConfigEdit) -> int:
    """Rank the edit that was requested before those that follow from it, such as rewritten references."""
    if edit.kind in _SIDE_EFFECT_KINDS:
        return 3
    if edit.kind == ENTITY_HANDLER.name and "entity_id" in (edit.after or ()):
        return 0
    if edit.after is None:
        return 1
    # A label is created in order to assign it.
    return 3 if edit.kind == "label" and edit.before is None else 2


def _get_name(config: Any) -> str:
    if not isinstance(config, dict):
        return ""
    return next((config[key] for key in _NAME_KEYS if config.get(key) and isinstance(config[key], str)), "")


def _list_changed_views(before: JsonObject, after: JsonObject) -> list[str | int]:
    """Return the views that were added or edited, or else those that were removed."""
    old_views, new_views = (config.get("views") for config in (before, after))
    if not isinstance(old_views, list) or not isinstance(new_views, list):
        return []
    return _list_missing_views(new_views, old_views) or _list_missing_views(old_views, new_views)


def _list_missing_views(views: list[Any], other_views: list[Any]) -> list[str | int]:
    return [_get_name(view) or number for number, view in enumerate(views, 1) if view not in other_views]
