"""Persons."""

from dataclasses import replace
from typing import override

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.handlers.helpers import HelperHandler
from hass_mcp.editing.models import ChangePlan, ConfigItem
from hass_mcp.validation.references import validate_references

_TRACKERS_KEY = "device_trackers"


class PersonHandler(HelperHandler):
    """Persons. Like a helper, one that is defined in YAML has an entity but no collection item."""

    def __init__(self) -> None:
        super().__init__("person")
        self._collection = replace(self._collection, list_key="storage")

    @override
    async def plan_save(
        self, client: ScopedClient, item: ConfigItem | None, config: JsonObject, *, dry_run: bool
    ) -> ChangePlan:
        if isinstance(config.get(_TRACKERS_KEY), str):
            config = config | {_TRACKERS_KEY: [config[_TRACKERS_KEY]]}
        plan = await super().plan_save(client, item, config, dry_run=dry_run)
        [edit] = plan.edits
        plan.warnings += validate_references(client, _get_trackers(edit.after), _get_trackers(edit.before))
        return plan

    @override
    def _build_update(self, before: JsonObject, after: JsonObject) -> JsonObject:
        """Clear the removed fields, which an update of a person would retain."""
        return dict.fromkeys(before) | after


def _get_trackers(config: JsonObject | None) -> JsonObject:
    return {"entity_id": (config or {}).get(_TRACKERS_KEY, [])}
