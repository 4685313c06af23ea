"""Answer a spoken question about the past: a consumption, extremes, or the times of changes."""

import asyncio
import time
from collections import Counter
from itertools import pairwise

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject, get_json_size
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.domains import get_handler
from hass_mcp.hass.models import NO_VALUE_STATES, Entity
from hass_mcp.history.measurements import (
    Reading,
    Summary,
    format_minute,
    is_meter,
    parse_number,
    summarize_measurement,
    summarize_meter,
    summarize_readings,
)
from hass_mcp.history.states import StateSeries, load_state_series
from hass_mcp.language.datetimes import TimeRange
from hass_mcp.language.periods import is_present, parse_period
from hass_mcp.matching.matcher import match_targets
from hass_mcp.matching.models import MatchConstraints, MatchResult
from hass_mcp.serialization.entities import get_temperature_unit, remove_unexposed_references

_MAX_REPLY_BYTES = 850
"""With the bridge's envelope and its escaped quotes, a reply stays under 1 KB."""
_MAX_ENTITY_COUNT = 30
_MAX_CHANGE_COUNT = 12
_MAX_COUNTED_STATES = 4
_MAX_TEXT_LENGTH = 40
_COVERAGE_TOLERANCE = 3600
_SECONDS_PER_DAY = 86400
_FORWARD_LOOKING_DOMAINS = ("weather", "calendar", "todo")
_TEMPERATURE_ATTRIBUTES = {
    "climate": "current_temperature",
    "water_heater": "current_temperature",
    "weather": "temperature",
}


async def get_period_status(
    client: ScopedClient, constraints: MatchConstraints, period: str
) -> JsonObject | None:
    """Summarize `period` for each match. Return `None` if the current state or a forecast is the answer."""
    if is_present(period):
        return None
    if constraints.is_empty:
        raise InvalidInputError("period needs a name, an area, a domain or a device_class.")
    matches = match_targets(client, constraints)
    entities = list(dict.fromkeys(*_get_answer_entities(match) for match in matches))
    is_forward_looking = all(entity.domain in _FORWARD_LOOKING_DOMAINS for entity in entities)
    now = time.time()
    try:
        time_range = parse_period(period, client.time_zone, now)
    except InvalidInputError:
        if is_forward_looking:
            return None
        raise
    if is_forward_looking and time_range.end >= now and time_range.end - time_range.start <= _SECONDS_PER_DAY:
        return None
    rows = await asyncio.gather(
        *(_summarize_entity(client, entity, time_range) for entity in entities[:_MAX_ENTITY_COUNT])
    )
    # "Was a window opened?" is answered by those that changed.
    rows.sort(key=lambda row: "unchanged" in row or "no_data" in row)
    reply: JsonObject = {
        "from": format_minute(client, time_range.start),
        "to": format_minute(client, time_range.end),
    }
    if client.is_restricted and len(entities) > 1:
        reply["note"] = "This covers only exposed devices and sensors."
    reply["entities"] = client.redact_secrets(remove_unexposed_references(client, rows))
    return _shorten_reply(reply, len(entities))


def _get_answer_entities(match: MatchResult) -> list[Entity]:
    """Return the entities of `match`. A question about one appliance may be about its consumption."""
    if len(match.targets) != 1 or not match.targets[0].device.controls or match.phrase.property_name:
        return match.entities
    return [*filter(is_meter, match.targets[0].device.sensors), *match.entities]


async def _summarize_entity(client: ScopedClient, entity: Entity, time_range: TimeRange) -> JsonObject:
    row: JsonObject = {"name": entity.name[:_MAX_TEXT_LENGTH]}
    if (area := client.get_area_name(entity)) and area not in entity.name:
        row["area"] = area[:_MAX_TEXT_LENGTH]
    unit = entity.unit
    if is_meter(entity):
        summary = await summarize_meter(client, entity, time_range)
    elif unit or entity.attributes.get("state_class"):
        summary = await summarize_measurement(client, entity, time_range)
    elif entity.domain in _TEMPERATURE_ATTRIBUTES:
        summary = await _summarize_temperature(client, entity, time_range)
        unit = get_temperature_unit(client, entity)
    else:
        summary = _summarize_changes(client, await load_state_series(client, entity, time_range))
        if entity.device_class:
            row["device_class"] = entity.device_class
    if summary is None:
        return row | {"no_data": "Nothing is recorded for this period."}
    row |= summary.fields
    if unit:
        row["unit"] = unit
    if summary.first_timestamp > time_range.start + _COVERAGE_TOLERANCE:
        row["no_data_before"] = format_minute(client, summary.first_timestamp)
    return row


async def _summarize_temperature(
    client: ScopedClient, entity: Entity, time_range: TimeRange
) -> Summary | None:
    """The state of a thermostat or of the weather is a mode, and its temperature is an attribute."""
    rows = await client.api.recorder.get_state_events(
        entity, time_range.start, time_range.end, include_attributes=True, include_initial_state=True
    )
    attribute = _TEMPERATURE_ATTRIBUTES[entity.domain]
    readings = [Reading(row["lu"], parse_number(row.get("a", {}).get(attribute))) for row in rows]
    timestamps, states = [row["lu"] for row in rows], [row["s"] for row in rows]
    changes = _summarize_changes(client, StateSeries(entity, time_range, timestamps, states, [], None))
    temperatures = summarize_readings(client, readings, time_range.end)
    if changes and temperatures:
        return changes._replace(fields=temperatures.fields | changes.fields)
    return changes


def _summarize_changes(client: ScopedClient, series: StateSeries) -> Summary | None:
    """Return the changes of state. Returning from `unavailable` to the same state is not a change."""
    start = series.time_range.start
    entries: list[tuple[float, str]] = []
    for timestamp, state in zip(series.timestamps, series.states, strict=True):
        if state not in NO_VALUE_STATES and not (entries and entries[-1][1] == state):
            entries.append((timestamp, state))
    if not series.timestamps:
        return None
    changes = [(timestamp, state) for timestamp, state in entries if timestamp > start]
    fields: JsonObject = {}
    entity = series.entity
    if get_handler(entity.domain).state_is_timestamp:
        # The state of a button, a scene or an event is the time of its last use.
        fields = {
            "count": len(changes),
            "changes": [format_minute(client, timestamp) for timestamp, _ in changes],
        }
    elif not entries:
        return None
    elif not changes:
        fields = {"unchanged": entries[0][1][:_MAX_TEXT_LENGTH]}
    else:
        if entries[0][0] <= start:
            fields["initial_state"] = entries[0][1][:_MAX_TEXT_LENGTH]
        fields |= _count_states(series, changes)
        fields["changes"] = [
            f"{format_minute(client, timestamp)} {state[:_MAX_TEXT_LENGTH]}" for timestamp, state in changes
        ]
    return Summary(fields, series.timestamps[0])


def _count_states(series: StateSeries, changes: list[tuple[float, str]]) -> JsonObject:
    """Return how often each state was entered and how long it lasted, unless there are many states."""
    state_counts = Counter(state for _, state in changes)
    if len(state_counts) > _MAX_COUNTED_STATES or any(
        len(state) > _MAX_TEXT_LENGTH for state in series.states
    ):
        return {"count": len(changes)}
    seconds_by_state: dict[str, float] = {}
    bounds = pairwise([*series.timestamps, series.time_range.end])
    for state, (first, last) in zip(series.states, bounds, strict=True):
        seconds_by_state[state] = seconds_by_state.get(state, 0) + last - first
    minutes = {state: round(seconds / 60, 1) for state, seconds in seconds_by_state.items()}
    return {"count": dict(state_counts), "minutes": minutes}


def _shorten_reply(reply: JsonObject, entity_count: int) -> JsonObject:
    """Drop the oldest changes and then the last rows until `reply` fits, and say what is missing."""
    rows: list[JsonObject] = reply["entities"]
    for row in rows:
        _drop_old_changes(row, _MAX_CHANGE_COUNT)
    while True:
        if len(rows) < entity_count:
            reply["not_shown"] = entity_count - len(rows)
        if get_json_size(reply) <= _MAX_REPLY_BYTES:
            return reply
        longest_row = max(rows, key=lambda row: len(row.get("changes", ())))
        change_count = len(longest_row.get("changes", ()))
        if len(rows) > 1 and ("unchanged" in rows[-1] or change_count <= 2):
            rows.pop()
        elif change_count > 1:
            _drop_old_changes(longest_row, change_count - 1)
        else:
            return reply


def _drop_old_changes(row: JsonObject, max_count: int) -> None:
    if (dropped_count := len(row.get("changes", ())) - max_count) > 0:
        del row["changes"][:dropped_count]
        row["earlier_changes"] = row.get("earlier_changes", 0) + dropped_count
