"""Find the registry entries of entities and devices, including disabled ones."""

from collections.abc import Sequence

from addon_core.entity_ids import is_valid_entity_id
from addon_core.errors import InvalidInputError, NotFoundError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.handlers.registries import DEVICE_HANDLER, ENTITY_HANDLER
from hass_mcp.editing.identifiers import select_row
from hass_mcp.editing.pending import find_pending_entity
from hass_mcp.matching.matcher import match_single_entity

MAX_TARGETS = 500


async def find_entity_entry(client: ScopedClient, identifier: str) -> JsonObject:
    """Return the entry of the entity with this id or name, as `EntityHandler.load` does."""
    # The registry is tried first, because a disabled entity has an entry but no state.
    entry = await ENTITY_HANDLER.load(client, identifier.lower())
    if entry is None:
        entity = find_pending_entity(client, identifier) or match_single_entity(client, identifier)
        entry = await ENTITY_HANDLER.load(client, entity.id)
    if entry is None:
        raise NotFoundError(f"The entity {identifier[:80]} no longer has that id.")
    return entry


async def find_entity_entries(client: ScopedClient, identifiers: Sequence[str]) -> list[JsonObject]:
    """Return the distinct entries for `identifiers`. One of them may be several ids joined by commas."""
    entries = {}
    for identifier in _limit_targets([*_split_entity_ids(identifier) for identifier in identifiers]):
        entry = await find_entity_entry(client, identifier)
        entries[entry["entity_id"]] = entry
    return list(entries.values())


async def find_device_entries(client: ScopedClient, identifiers: Sequence[str]) -> list[JsonObject]:
    """Return the distinct entries of the devices with these ids, names or entity ids."""
    entries = {entry["id"]: entry for entry in await DEVICE_HANDLER.list_entries(client)}
    rows = [_build_device_row(client, entry) for entry in entries.values()]
    device_ids = []
    for identifier in _limit_targets(identifiers):
        if entity_entry := await ENTITY_HANDLER.load(client, identifier.lower()):
            if entity_entry.get("device_id") not in entries:
                raise InvalidInputError(f"{entity_entry['entity_id']} belongs to no device.")
            device_ids.append(entity_entry["device_id"])
        else:
            device_ids.append(select_row("device", rows, identifier)["id"])
    return [entries[device_id] for device_id in dict.fromkeys(device_ids)]


def get_device_name(entry: JsonObject) -> str:
    """Return the display name of a device registry entry."""
    return str(entry["name_by_user"] or entry["name"] or "")


def _build_device_row(client: ScopedClient, entry: JsonObject) -> JsonObject:
    """Include what tells devices with the same name apart."""
    area = client.areas.get(entry["area_id"])
    details = {
        "manufacturer": entry.get("manufacturer"),
        "model": entry.get("model"),
        "area": area and area.name,
    }
    row = {"id": entry["id"], "name": get_device_name(entry)}
    return row | {key: value for key, value in details.items() if value}


def _split_entity_ids(identifier: str) -> list[str]:
    parts = [part.strip().lower() for part in identifier.split(",")]
    return parts if all(map(is_valid_entity_id, parts)) else [identifier]


def _limit_targets(identifiers: Sequence[str]) -> Sequence[str]:
    if len(identifiers) > MAX_TARGETS:
        raise InvalidInputError(f"One call takes at most {MAX_TARGETS} ids.")
    return identifiers
