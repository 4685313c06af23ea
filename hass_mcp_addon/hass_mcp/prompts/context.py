"""The context that follows each prompt's instructions, read from Home Assistant."""

import time
from collections import Counter
from collections.abc import Awaitable, Callable, Collection
from typing import Any

from addon_core.json_tree import JsonObject, get_json_size
from addon_core.pagination import take_within_bytes
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.audit.report import get_audited_health
from hass_mcp.diagnostics.automations import diagnose_automation, find_automation
from hass_mcp.hass.models import Entity, Grouping
from hass_mcp.matching.matcher import match_single_entity
from hass_mcp.serialization.entities import localize_time, serialize_details
from hass_mcp.serialization.pagination import paginate

_MAX_LIST_BYTES = 3000
_MAX_ATTRIBUTE_BYTES = 300
_NAME_SAMPLE_SIZE = 40


async def _build_creation_context(client: ScopedClient, entity_id: str | None = None) -> JsonObject:
    context = {"now": client.format_local_time(time.time()), "automations": _serialize_automations(client)}
    if entity_id:
        context["entity"] = _serialize_entity(client, match_single_entity(client, entity_id))
    return context


async def _build_debugging_context(client: ScopedClient, automation_id: str) -> JsonObject:
    return await diagnose_automation(client, find_automation(client, automation_id))


async def _build_troubleshooting_context(client: ScopedClient, entity_id: str) -> JsonObject:
    entity = match_single_entity(client, entity_id)
    context = {"now": client.format_local_time(time.time()), "entity": _serialize_entity(client, entity)}
    if device := client.get_device(entity):
        siblings = [sibling for sibling in client.get_device_entities(device.id) if sibling != entity]
        context["same_device"] = _serialize_first_page(
            siblings, lambda sibling: [sibling.id, sibling.state, sibling.unit or ""]
        )
    if entity.entry and not client.is_restricted:
        context["integration"] = entity.entry.platform
    return context


async def _build_routine_context(client: ScopedClient) -> JsonObject:
    meters = [entity for entity in client.get_entities("sensor") if entity.device_class == "energy"]
    return {
        "now": client.format_local_time(time.time()),
        "areas": _serialize_areas(client),
        "automations": _serialize_automations(client),
        "energy_meters": _serialize_first_page(meters, _get_id_and_name),
    }


async def _build_health_context(client: ScopedClient) -> JsonObject:
    return {
        "now": client.format_local_time(time.time()),
        "automations": _serialize_automations(client),
        "health": await get_audited_health(client),
    }


async def _build_naming_context(client: ScopedClient) -> JsonObject:
    entities = [entity for entity in client.get_entities() if entity.is_primary]
    name_counts = Counter(entity.name for entity in entities)
    duplicates = [entity for entity in entities if name_counts[entity.name] > 1]
    duplicates.sort(key=lambda entity: entity.name)
    without_area = [entity for entity in entities if not entity.area_id and client.get_device(entity)]
    sample_step = len(entities) // _NAME_SAMPLE_SIZE + 1

    def serialize_with_area(entity: Entity) -> list[str | None]:
        return [entity.id, entity.name, client.get_area_name(entity)]

    return {
        "entities": len(entities),
        "sample": _serialize_first_page(entities[::sample_step], serialize_with_area),
        "shared_names": _serialize_first_page(duplicates, serialize_with_area),
        "devices_without_area": _serialize_first_page(without_area, _get_id_and_name),
    }


async def _build_dashboard_context(client: ScopedClient) -> JsonObject:
    dashboards = await client.api.lovelace.list_dashboards()
    return {
        "areas": _serialize_areas(client),
        "dashboards": _serialize_first_page(
            dashboards, lambda dashboard: {key: dashboard.get(key) for key in ("url_path", "title", "mode")}
        ),
    }


CONTEXT_BUILDERS: dict[str, Callable[..., Awaitable[JsonObject]]] = {
    "create_automation": _build_creation_context,
    "debug_automation": _build_debugging_context,
    "troubleshoot_entity": _build_troubleshooting_context,
    "routine_optimizer": _build_routine_context,
    "automation_health_check": _build_health_context,
    "entity_naming_consistency": _build_naming_context,
    "dashboard_layout_generator": _build_dashboard_context,
}
"""By prompt name. Each builder takes a client and the prompt's arguments, except `trigger_type`."""


def _serialize_first_page(items: Collection[Any], serialize: Callable[[Any], Any]) -> JsonObject:
    page = paginate("items", items, serialize, max_bytes=_MAX_LIST_BYTES)
    return {"total": page["total"], "items": page["items"]}


def _get_id_and_name(entity: Entity) -> list[str]:
    return [entity.id, entity.name]


def _serialize_entity(client: ScopedClient, entity: Entity) -> JsonObject:
    details = serialize_details(client, entity)
    del details["context"]
    small_attributes = [
        (name, value)
        for name, value in details["attributes"].items()
        if get_json_size(value) <= _MAX_ATTRIBUTE_BYTES
    ]
    return details | {"attributes": dict(take_within_bytes(small_attributes, _MAX_LIST_BYTES))}


def _serialize_automations(client: ScopedClient) -> JsonObject:
    """Serialize the unavailable automations first, then those that have not run for the longest time."""

    def serialize_automation(entity: Entity) -> list[str]:
        last_triggered = localize_time(client, entity.attributes.get("last_triggered"))
        return [entity.id, entity.name, entity.state, last_triggered or "never ran"]

    def get_sort_key(entity: Entity) -> tuple[bool, str]:
        return entity.is_available, entity.attributes.get("last_triggered") or ""

    automations = sorted(client.get_entities("automation"), key=get_sort_key)
    return _serialize_first_page(automations, serialize_automation)


def _serialize_areas(client: ScopedClient) -> JsonObject:
    def serialize_area(area: Grouping) -> JsonObject:
        floor = client.floors.get(area.floor_id or "")
        entities = client.get_area_entities(area.id)
        domain_counts = Counter(entity.domain for entity in entities if entity.is_primary)
        return {"area": area.name, "floor": floor.name if floor else None, "has": dict(domain_counts)}

    areas = [area for area in client.areas.values() if client.get_area_entities(area.id)]
    return _serialize_first_page(areas, serialize_area)
