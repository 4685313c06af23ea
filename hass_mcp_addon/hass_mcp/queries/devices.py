"""Devices, and the registry settings of entities."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from addon_core.entity_ids import is_valid_entity_id
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.api.registries import get_config_entry_ids
from hass_mcp.hass.models import DeviceEntry, Entity, RegistryEntry
from hass_mcp.matching.areas import find_area_scope
from hass_mcp.serialization.entities import serialize_details

_MAX_CACHED_KEYS = 4096
_make_cached_key = lru_cache(_MAX_CACHED_KEYS)(make_lookup_key)


@dataclass(frozen=True, slots=True)
class DeviceFilter:
    """The arguments of `list_devices`. Each text matches any part of a value, ignoring case."""

    query: str | None = None
    area: str | None = None
    label: str | None = None
    integration: str | None = None
    manufacturer: str | None = None
    model: str | None = None


async def list_devices(client: ScopedClient, device_filter: DeviceFilter) -> list[JsonObject]:
    """Return the matching devices with their entities. At level `home`, only what is exposed."""
    area_scope = find_area_scope(client, device_filter.area, None)
    extra_fields = {} if client.is_restricted else await _load_unmirrored_fields(client)
    rows = []
    for device in client.devices.values():
        entities = client.get_device_entities(device.id)
        if client.is_restricted and not entities:
            continue
        if area_scope and _get_area_id(client, device) not in area_scope.area_ids:
            continue
        row = _serialize_device(client, device, entities) | extra_fields.get(device.id, {})
        if _matches_filter(row, device_filter):
            rows.append({key: value for key, value in row.items() if value})
    return rows


async def get_entity_details(client: ScopedClient, entity_id: str) -> JsonObject:
    """Return the state, the attributes and the registry settings of an entity, which may be disabled."""
    requested_id = entity_id.lower()
    if not client.find_entity(requested_id) and not client.is_restricted and is_valid_entity_id(requested_id):
        payload = (await client.api.registries.get_entity_entries([requested_id])).get(requested_id)
        if payload:
            return _serialize_stateless_entity(client, payload)
    entity = client.get_entity(entity_id)
    reply = serialize_details(client, entity) | {"exposed": entity.exposed}
    if entity.entry:
        reply |= _serialize_entry(client, entity.entry) | {"disabled": False}
    return reply


def find_by_label_or_manufacturer(client: ScopedClient, text: str) -> set[Entity]:
    """Return the visible entities with `text` in a label, or in their device's manufacturer or model."""
    key = make_lookup_key(text)
    if not key:
        return set()
    labels = client.get_groupings("label").values()
    label_ids = {label.id for label in labels if key in _make_cached_key(label.name)}
    matches = {
        *client.get_device_entities(device.id)
        for device in client.devices.values()
        if key in _make_cached_key(device.manufacturer + device.model)
        or not label_ids.isdisjoint(device.labels)
    }
    if label_ids:
        matches.update(
            entity
            for entity in client.get_entities()
            if entity.entry and not label_ids.isdisjoint(entity.entry.labels)
        )
    return matches


async def _load_unmirrored_fields(client: ScopedClient) -> dict[str, JsonObject]:
    """Return the integration, the disabled state and the disabled entities of each device."""
    domains = {entry["entry_id"]: entry["domain"] for entry in await client.api.config_entries.list_entries()}
    disabled_ids = defaultdict(list)
    for entry in await client.api.registries.list_entity_entries():
        if entry["disabled_by"]:
            disabled_ids[entry["device_id"]].append(entry["entity_id"])
    return {
        device["id"]: {
            "integration": ", ".join(filter(None, map(domains.get, get_config_entry_ids(device)))),
            "disabled_by": device["disabled_by"],
            "disabled_entities": disabled_ids[device["id"]],
        }
        for device in await client.api.registries.list_device_entries()
    }


def _serialize_device(client: ScopedClient, device: DeviceEntry, entities: Collection[Entity]) -> JsonObject:
    area = client.areas.get(_get_area_id(client, device) or "")
    return _identify_device(client, device) | {
        "area": area and area.name,
        "labels": _get_label_names(client, device.labels),
        "integration": next((entity.entry.platform for entity in entities if entity.entry), None),
        "unavailable": bool(entities) and not any(entity.is_available for entity in entities),
        "entities": [entity.id for entity in entities],
    }


def _identify_device(client: ScopedClient, device: DeviceEntry) -> JsonObject:
    """A child device, such as one outlet of a power strip, has the manufacturer and model of its parent."""
    product = client.devices.get(device.parent_id or "", device)
    row = {"id": device.id, "name": device.name, "manufacturer": product.manufacturer, "model": product.model}
    return {key: value for key, value in row.items() if value}


def _matches_filter(row: JsonObject, device_filter: DeviceFilter) -> bool:
    texts = {key: row.get(key) or "" for key in ("integration", "manufacturer", "model")}
    texts["label"] = " ".join(row["labels"])
    if not all(_contains_words(text, getattr(device_filter, key)) for key, text in texts.items()):
        return False
    searchable = [row.get("name", ""), row["area"] or "", *texts.values()]
    exact_ids = [row["id"], *row["entities"], *row.get("disabled_entities", ())]
    return device_filter.query in exact_ids or _contains_words(" ".join(searchable), device_filter.query)


def _contains_words(text: str, query: str | None) -> bool:
    return all(make_lookup_key(word) in _make_cached_key(text) for word in (query or "").split())


def _serialize_entry(client: ScopedClient, entry: RegistryEntry) -> JsonObject:
    device = client.devices.get(entry.device_id or "")
    return {
        "device": device and _identify_device(client, device),
        "integration": entry.platform,
        "aliases": entry.aliases,
        "labels": _get_label_names(client, entry.labels),
        "exposed": entry.exposed,
        "hidden": entry.hidden,
    }


def _serialize_stateless_entity(client: ScopedClient, payload: JsonObject) -> JsonObject:
    entry = RegistryEntry.parse(payload)
    device = client.devices.get(entry.device_id or "")
    area = client.areas.get(entry.area_id or (device and _get_area_id(client, device)) or "")
    return {
        "entity_id": payload["entity_id"],
        "state": None,
        "name": payload["name"] or payload["original_name"],
        "area": area and area.name,
        **_serialize_entry(client, entry),
        "disabled": payload["disabled_by"] is not None,
        "disabled_by": payload["disabled_by"],
    }


def _get_area_id(client: ScopedClient, device: DeviceEntry) -> str | None:
    return device.area_id or client.devices.get(device.parent_id or "", device).area_id


def _get_label_names(client: ScopedClient, label_ids: Iterable[str]) -> list[str]:
    labels = client.get_groupings("label")
    return [labels[label_id].name for label_id in label_ids if label_id in labels]
