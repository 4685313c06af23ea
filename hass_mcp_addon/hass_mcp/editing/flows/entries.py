"""The state and the entities of a config entry."""

import asyncio
import time
from contextlib import suppress

from addon_core.errors import NotFoundError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.api.config_entries import ConfigEntry
from hass_mcp.hass.api.registries import ASSIST
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity

_SETUP_TIMEOUT = 5
_MAX_LISTED_ENTITIES = 10
_POLL_INTERVAL = 0.05
_TRANSITIONAL_STATES = ("not_loaded", "setup_in_progress", "unload_in_progress")
_RESTORED_KEYS = ("name", "icon", "area_id", "labels", "aliases", "categories", "device_class")


async def get_entry(client: ScopedClient, entry_id: str) -> ConfigEntry:
    """Return a config entry, or raise `NotFoundError`."""
    entry = await client.api.config_entries.find_entry(entry_id)
    if entry is None:
        raise NotFoundError(f"There is no config entry {entry_id[:60]!r}. list_integrations has the ids.")
    return entry


async def wait_for_setup(client: ScopedClient, entry_id: str) -> ConfigEntry:
    """Return a config entry when its setup has ended, or as it is after `_SETUP_TIMEOUT` seconds."""
    deadline = time.monotonic() + _SETUP_TIMEOUT
    while True:
        entry = await get_entry(client, entry_id)
        if entry["disabled_by"] or entry["state"] not in _TRANSITIONAL_STATES or time.monotonic() > deadline:
            await client.refresh_mirror()
            return entry
        await asyncio.sleep(_POLL_INTERVAL)


def group_entities_by_entry(client: ScopedClient) -> dict[str, list[Entity]]:
    """Return the enabled entities of each config entry."""
    entities: dict[str, list[Entity]] = {}
    for entity in client.get_entities():
        if entity.entry and entity.entry.config_entry_id:
            entities.setdefault(entity.entry.config_entry_id, []).append(entity)
    return entities


def describe_entry(client: ScopedClient, entry: ConfigEntry) -> JsonObject:
    """Return the state and the first entities of a config entry, for a reply."""
    entity_ids = [entity.id for entity in group_entities_by_entry(client).get(entry["entry_id"], ())]
    fields = {
        "entry_id": entry["entry_id"],
        "title": entry["title"],
        "state": "disabled" if entry["disabled_by"] else entry["state"],
        "reason": entry["reason"],
        "entity_ids": entity_ids[:_MAX_LISTED_ENTITIES],
    }
    reply: JsonObject = {key: value for key, value in fields.items() if value}
    if len(entity_ids) > _MAX_LISTED_ENTITIES:
        reply["total_entities"] = len(entity_ids)
    return reply


async def fetch_registry_entries(client: ScopedClient, entry_id: str) -> list[JsonObject]:
    """Return the registry entries of a config entry's enabled entities."""
    await client.refresh_mirror()
    entity_ids = [entity.id for entity in group_entities_by_entry(client).get(entry_id, ())]
    entries = await client.api.registries.get_entity_entries(entity_ids)
    return [entry for entry in entries.values() if entry]


async def back_up_entities(client: ScopedClient, entry_id: str) -> dict[str, JsonObject]:
    """Return the settings of a helper's entities, which a recreated config entry does not inherit."""
    return {
        _get_entity_key(entry): {key: entry[key] for key in _RESTORED_KEYS}
        | {"new_entity_id": entry["entity_id"], "options": entry["options"]}
        | ({"hidden_by": "user"} if entry["hidden_by"] == "user" else {})
        for entry in await fetch_registry_entries(client, entry_id)
    }


async def restore_entities(client: ScopedClient, entry_id: str, backup: dict[str, JsonObject]) -> list[str]:
    """Apply the result of `back_up_entities` to a recreated helper, and return warnings."""
    api = client.api.registries
    warnings = []
    for entry in await fetch_registry_entries(client, entry_id):
        if not (fields := dict(backup.get(_get_entity_key(entry), {}))):
            continue
        entity_id = entry["entity_id"]
        former_id = fields.pop("new_entity_id")
        options = fields.pop("options")
        await api.set_exposure(entity_id, exposed=bool(options.get(ASSIST, {}).get("should_expose")))
        domain = entity_id.partition(".")[0]
        if display_options := options.get(domain):
            fields |= {"options_domain": domain, "options": display_options}
        await api.update_entity_entry(entity_id, fields)
        if former_id != entity_id:
            with suppress(RequestRejectedError):
                await api.update_entity_entry(entity_id, {"new_entity_id": former_id})
                continue
            warnings.append(f"{former_id} is now taken, so the helper's entity is {entity_id}.")
    return warnings


def _get_entity_key(entry: JsonObject) -> str:
    """Identify an entity within its helper: its unique id contains the config entry id."""
    return str(entry["unique_id"]).replace(entry["config_entry_id"], "")
