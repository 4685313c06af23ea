"""The parts of a status that require a service call: forecasts, to-do items and calendar events."""

import asyncio
import time
from collections.abc import Iterable

from addon_core.json_tree import JsonObject
from addon_core.pagination import take_within_bytes
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity
from hass_mcp.queries.calendar_events import add_event_ids
from hass_mcp.serialization.entities import localize_time

_MAX_DETAILED_ENTITIES = 3
_MAX_FORECAST_PERIODS = 5
_MAX_TODO_BYTES = 1500
_MAX_EVENT_BYTES = 600
_CALENDAR_DAYS = 14
_DATE_LENGTH = len("2027-01-31")
_DATE_AND_TIME_LENGTH = len("2027-01-31T12:00")
_FORECAST_TYPES = {1: "daily", 4: "twice_daily", 2: "hourly"}
"""By `WeatherEntityFeature` flag, in order of preference."""


async def add_details(client: ScopedClient, rows: Iterable[tuple[Entity, JsonObject]]) -> None:
    """Fetch the details of the first entities that have any, and add them to their rows."""
    detailed_rows = [
        (entity, row) for entity, row in rows if entity.domain in _FETCHERS and entity.is_available
    ]
    if detailed_rows:
        await asyncio.gather(
            *(_add_row_details(client, entity, row) for entity, row in detailed_rows[:_MAX_DETAILED_ENTITIES])
        )


async def _add_row_details(client: ScopedClient, entity: Entity, row: JsonObject) -> None:
    try:
        details = await _FETCHERS[entity.domain](client, entity)
        # A caller can store items and events, so matching passwords in them would confirm a guess.
        row |= client.redact_secrets(details, match_passwords=False)
    except RequestRejectedError as error:
        row["error"] = client.redact_secrets(str(error))


async def _fetch_forecast(client: ScopedClient, entity: Entity) -> JsonObject:
    forecast_type = next((name for flag, name in _FORECAST_TYPES.items() if entity.features & flag), None)
    if forecast_type is None:
        return {}
    data = {"type": forecast_type}
    response = await client.api.services.call_query_service(entity, "weather.get_forecasts", data)
    periods = response["forecast"][:_MAX_FORECAST_PERIODS]
    return {
        "today": client.format_local_time(time.time())[:_DATE_LENGTH],
        "forecast": [
            _serialize_period(client, period, is_daily=forecast_type == "daily") for period in periods
        ],
    }


def _serialize_period(client: ScopedClient, period: JsonObject, *, is_daily: bool) -> JsonObject:
    time_length, temperature_key = _DATE_AND_TIME_LENGTH, "temperature"
    if is_daily:
        time_length, temperature_key = _DATE_LENGTH, "high"
    fields = {
        "time": str(localize_time(client, period["datetime"]))[:time_length],
        "condition": period.get("condition"),
        temperature_key: period.get("temperature"),
        "low": period.get("templow"),
        "rain_pct": period.get("precipitation_probability"),
    }
    return {key: value for key, value in fields.items() if value is not None}


async def _fetch_todo_items(client: ScopedClient, entity: Entity) -> JsonObject:
    data = {"status": ["needs_action"]}
    response = await client.api.services.call_query_service(entity, "todo.get_items", data)
    items = response["items"]
    return {"items": take_within_bytes(map(_format_todo_item, items), _MAX_TODO_BYTES), "total": len(items)}


def _format_todo_item(item: dict[str, str]) -> str:
    if item.get("due"):
        return f"{item['summary']} (due {item['due']})"
    return item["summary"]


async def _fetch_events(client: ScopedClient, entity: Entity) -> JsonObject:
    data = {"duration": {"days": _CALENDAR_DAYS}}
    response = await client.api.services.call_query_service(entity, "calendar.get_events", data)
    events = sorted(response["events"], key=lambda event: str(localize_time(client, event["start"])))
    rows = take_within_bytes((_serialize_event(client, event) for event in events), _MAX_EVENT_BYTES)
    await add_event_ids(client, entity.id, rows)
    return {
        "now": client.format_local_time(time.time()),
        "events": rows,
        f"total_in_{_CALENDAR_DAYS}_days": len(events),
    }


def _serialize_event(client: ScopedClient, event: JsonObject) -> JsonObject:
    fields = {
        "summary": event.get("summary"),
        "start": localize_time(client, event.get("start")),
        "end": localize_time(client, event.get("end")),
        "location": event.get("location"),
    }
    return {key: value for key, value in fields.items() if value}


_FETCHERS = {"weather": _fetch_forecast, "todo": _fetch_todo_items, "calendar": _fetch_events}
