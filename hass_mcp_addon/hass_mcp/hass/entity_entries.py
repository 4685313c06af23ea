"""Fetch entity registry entries, isolating those that Home Assistant cannot serialize."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from addon_core.json_tree import JsonObject
from hass_mcp.hass.errors import RequestRejectedError

type SendCommand = Callable[[str, JsonObject], Awaitable[Any]]


async def fetch_entity_entries(
    send_command: SendCommand, entity_ids: Sequence[str]
) -> dict[str, JsonObject | None]:
    """Return the entry for each of `entity_ids`, or `None` if it has none. Omit unserializable ones."""
    try:
        entries: dict[str, JsonObject | None] = await send_command(
            "config/entity_registry/get_entries", {"entity_ids": entity_ids}
        )
    except RequestRejectedError as error:
        if error.reason != "unknown_error":
            raise
        if len(entity_ids) <= 1:
            return {}
        # One such entry fails the whole command, so bisect.
        middle = len(entity_ids) // 2
        entries = await fetch_entity_entries(send_command, entity_ids[:middle])
        entries |= await fetch_entity_entries(send_command, entity_ids[middle:])
    return entries


async def fetch_partial_entries(
    send_command: SendCommand, entity_ids: set[str], exposure: JsonObject
) -> dict[str, JsonObject | None]:
    """Rebuild unserializable entries from the display list and `exposure`, without unique id and aliases."""
    result = await send_command("config/entity_registry/list_for_display", {})
    return {
        row["ei"]: {
            "platform": row["pl"],
            "unique_id": "",
            "config_entry_id": None,
            "device_id": row.get("di"),
            "area_id": row.get("ai"),
            "aliases": [],
            "labels": row.get("lb", []),
            "entity_category": result["entity_categories"].get(str(row.get("ec"))),
            "hidden_by": row.get("hb"),
            "options": {"conversation": {"should_expose": exposure.get(row["ei"], {}).get("conversation")}},
        }
        for row in result["entities"]
        if row["ei"] in entity_ids
    }
