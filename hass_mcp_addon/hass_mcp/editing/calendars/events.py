"""Identify and load calendar events. Home Assistant can only list them by time range."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.queries.calendar_events import parse_event_time

EVENT_FIELDS = ("summary", "start", "end", "description", "location", "rrule")

_PAST = timedelta(days=31)
_FUTURE = timedelta(days=400)
_EARLIEST_START = datetime(1900, 1, 1, tzinfo=UTC)
_DISTANT_FUTURE = timedelta(days=5 * 366)
_DATE_LENGTH = len("2027-01-31")


class EventId(NamedTuple):
    """An event, a series, or with `recurrence_id` one occurrence. `uid` is empty before the creation."""

    entity_id: str
    uid: str = ""
    recurrence_id: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse the result of `str`."""
        return cls(*map(unquote, text.split("/")))

    @property
    def selector(self) -> JsonObject:
        """The fields that identify the event in a WebSocket command."""
        if self.recurrence_id:
            return {"uid": self.uid, "recurrence_id": self.recurrence_id}
        return {"uid": self.uid}

    def __str__(self) -> str:
        return "/".join(quote(part, safe="@") for part in self if part)


def is_all_day(text: str) -> bool:
    """Return whether an event's `start` or `end` is a date without a time."""
    return len(text) == _DATE_LENGTH


async def list_nearby_events(
    client: ScopedClient, entity_id: str, configs: Iterable[JsonObject | None] = ()
) -> list[JsonObject]:
    """Return the events of about the next year, and of the times of `configs`."""
    now = datetime.now(client.time_zone)
    starts = [parse_event_time(client, config["start"]) for config in configs if config]
    return await _list_events(client, entity_id, min([now, *starts]) - _PAST, max([now, *starts]) + _FUTURE)


async def list_all_events(client: ScopedClient, entity_id: str) -> list[JsonObject]:
    """Return all past events and those of the next five years. This is slow for a cloud calendar."""
    return await _list_events(client, entity_id, _EARLIEST_START, datetime.now(UTC) + _DISTANT_FUTURE)


async def _list_events(
    client: ScopedClient, entity_id: str, start: datetime, end: datetime
) -> list[JsonObject]:
    events = await client.api.calendars.list_events(entity_id, start, end)
    return sorted(events, key=lambda event: parse_event_time(client, event["start"]))


def find_config(client: ScopedClient, events: list[JsonObject], event_id: EventId) -> JsonObject | None:
    """Return the fields of `event_id`. A series has the times of its first occurrence among `events`."""
    matches = [event for event in events if event_id.uid and event.get("uid") == event_id.uid]
    if event_id.recurrence_id:
        matches = [event for event in matches if event.get("recurrence_id") == event_id.recurrence_id]
        return extract_config(client, matches[0] | {"rrule": None}) if matches else None
    # An occurrence that was edited on its own has no `rrule`, and does not represent its series.
    matches.sort(key=lambda event: not event.get("rrule"))
    return extract_config(client, matches[0]) if matches else None


def extract_config(client: ScopedClient, event: JsonObject) -> JsonObject:
    """Return the editable fields of `event` that are set, with local times."""
    config = {key: event[key] for key in EVENT_FIELDS if event.get(key)}
    for key in ("start", "end"):
        if not is_all_day(config[key]):
            config[key] = parse_event_time(client, config[key]).isoformat(timespec="seconds")
    return config
