"""Add `uid`, `recurrence_id` and `rrule` to the events that `calendar.get_events` returns without them."""

from collections import defaultdict
from datetime import datetime, timedelta

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.errors import RequestRejectedError

_ID_KEYS = ("uid", "recurrence_id", "rrule")
_MARGIN = timedelta(days=1)


async def add_event_ids(client: ScopedClient, entity_id: str, events: list[JsonObject]) -> None:
    """Update `events` in place. A restricted caller cannot edit events, so its replies stay short."""
    if client.is_restricted or not events:
        return
    starts = [parse_event_time(client, event["start"]) for event in events]
    try:
        sources = await client.api.calendars.list_events(
            entity_id, min(starts) - _MARGIN, max(starts) + _MARGIN
        )
    except RequestRejectedError:
        return  # The events are the answer, even without their ids.
    sources_by_key = defaultdict(list)
    for source in sources:
        sources_by_key[_make_event_key(client, source)].append(source)
    for event in events:
        if matches := sources_by_key[_make_event_key(client, event)]:
            source = matches.pop(0)
            event.update({key: source[key] for key in _ID_KEYS if source.get(key)})


def parse_event_time(client: ScopedClient, text: str) -> datetime:
    """Return an ISO 8601 date or time in Home Assistant's time zone. A date is its local midnight."""
    value = datetime.fromisoformat(text)
    if value.tzinfo:
        return value.astimezone(client.time_zone)
    return value.replace(tzinfo=client.time_zone)


def _make_event_key(client: ScopedClient, event: JsonObject) -> tuple[object, ...]:
    times = (parse_event_time(client, event[key]).replace(microsecond=0) for key in ("start", "end"))
    texts = [event.get("summary") or "", event.get("location") or ""]
    # Some callers pass events that are already redacted.
    return *client.redact_secrets(texts, match_passwords=False), *times
