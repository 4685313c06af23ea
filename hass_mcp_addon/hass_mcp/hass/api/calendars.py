"""Calendar events."""

from datetime import UTC, datetime

import orjson

from addon_core.json_tree import JsonObject
from hass_mcp.hass.api.base import ApiArea

_COMMAND_KEYS = {"start": "dtstart", "end": "dtend"}


class CalendarsApi(ApiArea):
    """Calendar events with their `uid`, which the `calendar` actions neither take nor return."""

    async def list_events(self, entity_id: str, start: datetime, end: datetime) -> list[JsonObject]:
        """Return the events and occurrences that overlap the range, with ISO 8601 `start` and `end`."""
        query = {"start": start.astimezone(UTC).isoformat(), "end": end.astimezone(UTC).isoformat()}
        async with self._transport.open_download(("calendars", entity_id), query) as response:
            events: list[JsonObject] = orjson.loads(await response.read())
        for event in events:
            for key in ("start", "end"):
                event[key] = event[key].get("dateTime") or event[key]["date"]
        return events

    async def create_event(self, entity_id: str, event: JsonObject) -> None:
        """Create an event. Home Assistant does not return its `uid`."""
        await self._transport.send_update(
            "calendar/event/create", entity_id=entity_id, event=_rename_times(event)
        )

    async def update_event(self, entity_id: str, selector: JsonObject, event: JsonObject) -> None:
        """Replace the event that `selector` (`uid`, `recurrence_id`, `recurrence_range`) identifies."""
        await self._transport.send_update(
            "calendar/event/update", entity_id=entity_id, **selector, event=_rename_times(event)
        )

    async def delete_event(self, entity_id: str, selector: JsonObject) -> None:
        """Delete the event that `selector` identifies."""
        await self._transport.send_update("calendar/event/delete", entity_id=entity_id, **selector)


def _rename_times(event: JsonObject) -> JsonObject:
    return {_COMMAND_KEYS.get(key, key): value for key, value in event.items()}
