"""The preferences of the energy dashboard."""

from dataclasses import replace
from functools import partial
from typing import override

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject, iter_leaves
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.references import get_last_key
from hass_mcp.editing.handlers.base import ConfigHandler
from hass_mcp.editing.identifiers import select_row
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem, Referrer, SaveResult

_TITLE = "dashboard"
_SOURCES_KEY = "energy_sources"
_LIST_KEYS = (_SOURCES_KEY, "device_consumption", "device_consumption_water", "device_consumption_gas")
_EXAMPLE = {
    _SOURCES_KEY: [{"type": "grid", "stat_energy_from": "sensor.x", "number_energy_price": 0.3}],
    "device_consumption": [{"stat_consumption": "sensor.y"}],
}


class EnergyHandler(ConfigHandler):
    """The energy preferences: a single item with an empty id. A save replaces the lists that it names."""

    name = "energy"
    is_public = True
    default_identifier = name

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        # Saved preferences cannot be deleted, so unset ones are the same as empty ones.
        return await client.api.energy.get_preferences() or {key: [] for key in _LIST_KEYS[:2]}

    @override
    def is_equivalent(self, first: JsonObject | None, second: JsonObject | None) -> bool:
        return _omit_empty_lists(first) == _omit_empty_lists(second)

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        cleared: JsonObject = {key: [] for key in edit.before or ()}
        stored = await client.api.energy.save_preferences(cleared | (edit.after or {}))
        return SaveResult(replace(edit, after=stored))

    @override
    async def list_referrers(self, client: ScopedClient) -> list[Referrer]:
        return [Referrer(self.name, "", "Energy", load_config=partial(self.load, client, ""))]

    @override
    async def list_items(self, client: ScopedClient) -> list[JsonObject]:
        return [{"id": self.name, "name": _TITLE}]

    @override
    async def find_item(self, client: ScopedClient, identifier: str) -> ConfigItem:
        select_row(self.name, await self.list_items(client), identifier)
        return ConfigItem("", await self.load(client, "") or {})

    @override
    async def plan_save(
        self, client: ScopedClient, item: ConfigItem | None, config: JsonObject, *, dry_run: bool
    ) -> ChangePlan:
        before = item.config if item else {}
        after = before | {key: _parse_list(key, value) for key, value in config.items()}
        old_ids, new_ids = _find_statistic_ids(before), _find_statistic_ids(after)
        await _check_statistic_ids(client, new_ids - old_ids)
        plan = ChangePlan(_TITLE, [ConfigEdit(self.name, "", before, after)])
        if removed_ids := old_ids - new_ids:
            plan.reply_fields["removed"] = sorted(removed_ids)
        if dry_run:
            plan.warnings.append("Home Assistant validates the fields of each source only on saving.")
        return plan

    @override
    async def plan_delete(self, client: ScopedClient, item: ConfigItem) -> ChangePlan:
        return ChangePlan(_TITLE, [ConfigEdit(self.name, "", item.config, {key: [] for key in item.config})])

    @override
    async def describe_saved(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject:
        return {"id": self.name}


def _omit_empty_lists(preferences: JsonObject | None) -> JsonObject:
    return {key: value for key, value in (preferences or {}).items() if value}


def _parse_list(key: str, value: object) -> list[JsonObject]:
    if key not in _LIST_KEYS:
        raise InvalidInputError(
            f"The energy dashboard has no field {key[:60]!r}.", fields=_LIST_KEYS, example=_EXAMPLE
        )
    items = [value] if isinstance(value, dict) else value or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InvalidInputError(f"{key} must be a list of objects.", example=_EXAMPLE)
    # Home Assistant requires this field, and its frontend always sends 0.
    return [{"cost_adjustment_day": 0} | item if item.get("type") == "grid" else item for item in items]


def _find_statistic_ids(preferences: JsonObject) -> set[str]:
    """Return the statistic ids of the meters, and the entity ids of the prices."""
    return {
        value
        for path, value in iter_leaves(preferences)
        if isinstance(value, str) and get_last_key(path).startswith(("stat_", "entity_"))
    }


async def _check_statistic_ids(client: ScopedClient, statistic_ids: set[str]) -> None:
    non_entity_ids = {statistic_id for statistic_id in statistic_ids if not client.find_entity(statistic_id)}
    if not non_entity_ids:
        return
    known_ids = [metadata["statistic_id"] for metadata in await client.api.recorder.list_statistics()]
    if missing_ids := non_entity_ids.difference(known_ids):
        missing_id = min(missing_ids)
        raise InvalidInputError(
            f"There is no entity or statistic {missing_id[:80]}.{format_suggestion(missing_id, known_ids)}"
        )
