"""Report repairs, failed integrations, unavailable entities, low batteries, updates and notifications."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Awaitable

from addon_core.errors import PermissionDeniedError
from addon_core.json_tree import JsonObject
from addon_core.pagination import take_within_bytes
from addon_core.permissions import Permission
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.diagnostics.maintenance import list_notifications, list_pending_updates, serialize_update
from hass_mcp.hass.api.config_entries import ConfigEntry
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity
from hass_mcp.queries.repairs import serialize_repair_issues

_LOW_BATTERY_PERCENT = 20
_FAILED_ENTRY_STATES = frozenset({"setup_error", "setup_retry", "migration_error", "failed_unload"})
_MAX_SECTION_BYTES = 5000
_MAX_ENTITIES_PER_CAUSE = 10
_DECIMAL_NUMBER = re.compile(r"\d+(\.\d+)?")


async def get_health(client: ScopedClient) -> JsonObject:
    """Return one list per section. A section that cannot be read is reported under `not_checked`."""
    section_errors: dict[str, str] = {}

    async def load_section[T](section: str, request: Awaitable[list[T]]) -> list[T]:
        try:
            return await request
        except (PermissionDeniedError, RequestRejectedError) as error:
            section_errors[section] = str(error)
            return []

    issues, config_entries, notifications = await asyncio.gather(
        load_section("repairs", client.api.system.list_repair_issues()),
        load_section("failed_integrations", _list_config_entries(client)),
        load_section("notifications", list_notifications(client)),
    )
    sections = {
        "repairs": await serialize_repair_issues(client, issues),
        "failed_integrations": [
            _serialize_config_entry(entry)
            for entry in config_entries
            if entry["state"] in _FAILED_ENTRY_STATES
        ],
        "unavailable": _group_unavailable_entities(client, config_entries),
        "low_batteries": _list_low_batteries(client),
        "updates": [serialize_update(entity) for entity in list_pending_updates(client)],
        "notifications": notifications,
    }
    reply: JsonObject = {}
    for section, items in sections.items():
        if section in section_errors:
            continue
        reply[section] = take_within_bytes(items, _MAX_SECTION_BYTES)
        if len(reply[section]) < len(items):
            reply[f"{section}_total"] = len(items)
    if section_errors:
        reply["not_checked"] = section_errors
    return reply


async def _list_config_entries(client: ScopedClient) -> list[ConfigEntry]:
    client.require_permission(Permission.READ_ALL)  # `list_entries` does not filter by exposure.
    return await client.api.config_entries.list_entries()


def _serialize_config_entry(entry: ConfigEntry) -> JsonObject:
    return {
        "integration": entry["domain"],
        "title": entry["title"],
        "state": entry["state"],
        "reason": entry["reason"],
    }


def _group_unavailable_entities(client: ScopedClient, config_entries: list[ConfigEntry]) -> list[JsonObject]:
    """Return the unavailable entities grouped by cause, largest group first."""
    entries_by_id = {entry["entry_id"]: entry for entry in config_entries}
    entities = [entity for entity in client.get_entities() if not entity.is_available]
    device_ids = {entity.entry.device_id for entity in entities if entity.entry and entity.entry.device_id}
    offline_device_ids = {
        device_id
        for device_id in device_ids
        if not any(entity.is_available for entity in client.get_device_entities(device_id))
    }
    entity_ids_by_cause: dict[str, list[str]] = defaultdict(list)
    for entity in entities:
        cause = _explain_unavailability(client, entity, entries_by_id, offline_device_ids)
        entity_ids_by_cause[cause].append(entity.id)
    return [
        {"cause": cause, "total": len(entity_ids), "entities": entity_ids[:_MAX_ENTITIES_PER_CAUSE]}
        for cause, entity_ids in sorted(entity_ids_by_cause.items(), key=lambda group: -len(group[1]))
    ]


def _explain_unavailability(
    client: ScopedClient, entity: Entity, entries_by_id: dict[str, ConfigEntry], offline_device_ids: set[str]
) -> str:
    if entity.entry is None:
        return "not in the registry, so its source is unknown"
    entry = entries_by_id.get(entity.entry.config_entry_id or "")
    if entry and entry["state"] != "loaded":
        return f"the integration {entry['domain']} ({entry['title']}) is not running: {entry['state']}"
    if entity.attributes.get("restored"):
        return f"no longer provided by {entity.entry.platform}"
    if entity.domain in ("automation", "script"):
        return "invalid configuration"
    if (device := client.get_device(entity)) and device.id in offline_device_ids:
        return f"the device {device.name} ({entity.entry.platform}) is offline"
    return f"reported as unavailable by {entity.entry.platform}"


def _list_low_batteries(client: ScopedClient) -> list[JsonObject]:
    """Return the low batteries, emptiest first. One without a percentage sorts at the threshold."""
    batteries: list[tuple[float, Entity, str]] = []
    for entity in (*client.get_entities("sensor"), *client.get_entities("binary_sensor")):
        if entity.device_class != "battery":
            continue
        if entity.state in ("on", "low"):
            batteries.append((_LOW_BATTERY_PERCENT, entity, "low"))
        elif entity.unit == "%" and _DECIMAL_NUMBER.fullmatch(entity.state):
            batteries.append((float(entity.state), entity, f"{entity.state} %"))
    return [
        {"entity_id": entity.id, "name": entity.name, "level": level}
        for percent, entity, level in sorted(batteries, key=lambda battery: battery[0])
        if percent <= _LOW_BATTERY_PERCENT
    ]
