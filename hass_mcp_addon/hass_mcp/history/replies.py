"""Serialize state series, statistics and logbooks as tool replies. No I/O."""

import math
import time
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from addon_core.json_tree import JsonObject, get_json_size
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.history.downsampling import (
    MAX_BUCKETS,
    Bucket,
    aggregate_readings,
    aggregate_statistics,
    build_bucket_grid,
)
from hass_mcp.history.logbook import Logbook, LogbookEntry
from hass_mcp.history.states import TRACKED_ATTRIBUTES, StateSeries
from hass_mcp.history.statistics import CALENDAR_PERIODS, StatisticsSeries
from hass_mcp.language.datetimes import TimeRange
from hass_mcp.serialization.entities import get_temperature_unit, localize_time
from hass_mcp.serialization.pagination import MAX_PAGE_BYTES, paginate

_MAX_NUMERIC_STATES = 400
"""A longer numeric series would fill most of a reply, so it is downsampled."""
_OVERSIZED_ROW_COUNT = 1000
"""This many statistics rows always exceed `PAGE_BYTES`."""
_STATISTICS_KEYS = ("mean", "min", "max", "change", "min_change", "max_change", "state")
_SHARED_KEYS = ("period", "start_time", "end_time", "note")
_SERIES_HEADER_BYTES = 400
_VALUE_DIGITS = 10
_MEAN_DIGITS = 6
_MAX_EXACT_INTEGER = 2**53
_SECONDS_PER_HOUR = 3600


def serialize_state_series(client: ScopedClient, series: StateSeries, offset: int = 0) -> JsonObject:
    """Return the page of `series` at `offset`, or buckets if the series is long and numeric."""
    entity, timestamps = series.entity, series.timestamps
    reply: JsonObject = {"entity_id": entity.id, "name": entity.name}
    units = list(dict.fromkeys(series.units)) or [entity.unit]
    has_mixed_units = len(units) > 1
    if has_mixed_units:
        reply["units"] = units
    elif units[0]:
        reply["unit"] = units[0]
    elif "current_temperature" in TRACKED_ATTRIBUTES.get(entity.domain, ()):
        reply["unit"] = get_temperature_unit(client, entity)
    reply |= _serialize_time_range(client, series.time_range)
    reply["first_changed"] = client.format_local_time(timestamps[0]) if timestamps else None
    reply["last_changed"] = client.format_local_time(timestamps[-1]) if timestamps else None
    if len(timestamps) > _MAX_NUMERIC_STATES and (values := series.parse_numbers()):
        return reply | _serialize_downsampled_states(client, series, values)
    serialize_state = partial(_serialize_state, client, series, include_unit=has_mixed_units)
    reply |= paginate("states", range(len(timestamps)), serialize_state, offset=offset)
    if "next_offset" in reply:
        reply["note"] = "Paged, oldest first: call get_history_range with these times and next_offset."
    elif not timestamps:
        reply["note"] = (
            "Nothing is recorded for this time. The recorder keeps 10 days by default and can leave "
            "entities out; get_statistics_range reaches further back for measurements."
        )
    return reply


def _serialize_state(
    client: ScopedClient, series: StateSeries, index: int, *, include_unit: bool
) -> JsonObject:
    state, timestamp = series.states[index], series.timestamps[index]
    if state.endswith("+00:00"):
        state = localize_time(client, state)
    row: JsonObject = {"state": state, "last_changed": client.format_local_time(timestamp)}
    if include_unit:
        row["unit"] = series.units[index]
    if timestamp <= series.time_range.start:
        row["at_start"] = True
    if series.attributes and series.attributes[index]:
        row["attributes"] = series.attributes[index]
    return row


def _serialize_downsampled_states(
    client: ScopedClient, series: StateSeries, values: array[float]
) -> JsonObject:
    timestamps = series.timestamps
    grid = build_bucket_grid(timestamps[0], timestamps[-1], client.time_zone)
    runs = series.split_by_unit()
    rows: list[JsonObject] = []
    extremes = []
    # Values in different units share neither a bucket nor a minimum and maximum.
    for unit, indexes in runs:
        unit_field = {"unit": unit} if len(runs) > 1 else {}
        buckets = _aggregate_run(series, values, indexes, grid.bounds)
        rows += [_serialize_bucket(client, bucket) | unit_field for bucket in buckets]
        extremes.append(unit_field | _serialize_extremes(client, series, values, indexes))
    reply: JsonObject = {
        "count": len(rows),
        "total": len(timestamps),
        "note": f"Summarised into buckets of {grid.format_width()}. "
        "Ask for a shorter time to see single changes.",
    }
    reply |= extremes[0] if len(runs) == 1 else {"by_unit": extremes}
    reply["states"] = rows
    return reply


def _aggregate_run(
    series: StateSeries, values: array[float], indexes: slice, bounds: list[float]
) -> Iterator[Bucket]:
    """Aggregate the `values` at `indexes` in those buckets of `bounds` that they fall into."""
    timestamps = series.timestamps
    first, last = timestamps[indexes.start], timestamps[indexes.stop - 1]
    bounds = bounds[bisect_right(bounds, first) - 1 : bisect_right(bounds, last) + 1]
    if indexes.start:
        bounds[0] = first
    end = timestamps[indexes.stop] if indexes.stop < len(values) else series.time_range.end
    # Only one bucket's values exist as objects at a time.
    for bucket_bounds in pairwise(bounds):
        low = max(bisect_right(timestamps, bucket_bounds[0]) - 1, indexes.start)
        high = min(max(bisect_left(timestamps, bucket_bounds[1]), low + 1), indexes.stop)
        bucket_values = [None if math.isnan(value) else value for value in values[low:high]]
        yield from aggregate_readings(timestamps[low:high], bucket_values, bucket_bounds, end)


def _serialize_extremes(
    client: ScopedClient, series: StateSeries, values: array[float], indexes: slice
) -> JsonObject:
    """Return the minimum, the maximum and the last of the states at `indexes`."""
    index_by_key = {}
    run_values = memoryview(values)[indexes]
    for key, select_extreme in (("min", min), ("max", max)):
        extreme = select_extreme((value for value in run_values if not math.isnan(value)), default=None)
        if extreme is not None:
            index_by_key[key] = values.index(extreme, indexes.start)
    index_by_key["last"] = indexes.stop - 1
    return {
        key: {
            "state": series.states[index],
            "last_changed": client.format_local_time(series.timestamps[index]),
        }
        for key, index in index_by_key.items()
    }


def _serialize_bucket(client: ScopedClient, bucket: Bucket) -> JsonObject:
    row: JsonObject = {"start": client.format_local_time(bucket.start)}
    row |= _round_statistics({"mean": bucket.mean, "min": bucket.minimum, "max": bucket.maximum})
    if bucket.gap_seconds is not None:
        row["no_value_seconds"] = round(bucket.gap_seconds)
    return row


def serialize_statistics(client: ScopedClient, all_series: Sequence[StatisticsSeries]) -> JsonObject:
    """Return a single series as the reply itself, and several under `series`. They share one page."""
    replies = [_serialize_statistics_series(client, series, len(all_series)) for series in all_series]
    if len(replies) == 1:
        return replies[0]
    shared = {
        key: value
        for key, value in replies[0].items()
        if key in _SHARED_KEYS and all(reply.get(key) == value for reply in replies)
    }
    rows = [{key: value for key, value in reply.items() if key not in shared} for reply in replies]
    return shared | {"series": rows}


def _serialize_statistics_series(
    client: ScopedClient, series: StatisticsSeries, series_count: int
) -> JsonObject:
    """Return the rows of `series`, merged into buckets if they exceed their share of `MAX_PAGE_BYTES`."""
    rows = series.rows
    reply: JsonObject = {"entity_id": series.statistic_id, "period": series.period, "unit": series.unit}
    if series.name:
        reply["name"] = series.name
    if not rows:
        note = "No statistics for this time. Each row is written when its 5 minutes or its hour are over."
        return reply | _serialize_time_range(client, series.time_range) | {"statistics": [], "note": note}
    now = int(time.time())
    # Home Assistant widens the range to whole periods, and `total_change` covers all of them.
    covered_range = TimeRange(
        start=min(series.time_range.start, int(rows[0]["start"] // 1000)),
        end=max(series.time_range.end, min(int(rows[-1]["end"] // 1000), now)),
    )
    reply |= _serialize_time_range(client, covered_range)
    notes = []
    if series.has_sum:
        reply["total_change"] = round_significant(series.total_change, _VALUE_DIGITS)
        notes.append("change is the period's consumption, state the meter's reading at its end.")
    if series.period != "5minute" and covered_range.end > now - now % _SECONDS_PER_HOUR:
        notes.append("The current hour is not counted yet.")
    serialized_rows = _serialize_statistics_rows(client, rows[:_OVERSIZED_ROW_COUNT], series.period)
    max_bytes = MAX_PAGE_BYTES // series_count - _SERIES_HEADER_BYTES * (series_count > 1)
    if len(rows) >= _OVERSIZED_ROW_COUNT or get_json_size(serialized_rows) > max_bytes:
        first, last = rows[0]["start"] / 1000, rows[-1]["start"] / 1000
        grid = build_bucket_grid(first, last, client.time_zone, MAX_BUCKETS // series_count)
        merged_rows = list(aggregate_statistics(rows, grid.bounds, is_circular=series.is_circular))
        serialized_rows = _serialize_statistics_rows(client, merged_rows, series.period)
        reply["total"] = len(rows)
        notes.append(
            f"Summarised into buckets of {grid.format_width()}. Ask for a shorter time or a longer period."
        )
    if notes:
        reply["note"] = " ".join(notes)
    reply["statistics"] = serialized_rows
    return reply


def _serialize_statistics_rows(
    client: ScopedClient, rows: Sequence[Mapping[str, Any]], period: str
) -> list[JsonObject]:
    """Meter readings are included only in the first row, in the last row and after a reset."""
    serialized_rows = []
    for index, row in enumerate(rows):
        start = client.format_local_time(row["start"] / 1000)
        if period in CALENDAR_PERIODS:
            start = start.partition("T")[0]
        serialized_row: JsonObject = {"start": start, **_round_statistics(row)}
        if 0 < index < len(rows) - 1 and _is_reading_derivable(rows[index - 1], row):
            del serialized_row["state"]
        serialized_rows.append(serialized_row)
    return serialized_rows


def _is_reading_derivable(previous_row: Mapping[str, Any], row: Mapping[str, Any]) -> bool:
    """Return whether the meter reading of `row` equals the previous reading plus `change`."""
    previous_reading, change, reading = previous_row.get("state"), row.get("change"), row.get("state")
    if previous_reading is None or change is None or reading is None:
        return False
    return math.isclose(previous_reading + change, reading)


def _round_statistics(row: Mapping[str, Any]) -> JsonObject:
    return {
        key: round_significant(row[key], _MEAN_DIGITS if key == "mean" else _VALUE_DIGITS)
        for key in _STATISTICS_KEYS
        if row.get(key) is not None
    }


def round_significant(value: float, digits: int) -> float:
    """Round to `digits` significant digits. A whole number becomes an `int`, so its JSON has no `.0`."""
    if value % 1 == 0 and abs(value) < 10**digits:
        return int(value)
    rounded = float(f"{value:.{digits}g}")
    if rounded.is_integer() and abs(rounded) < _MAX_EXACT_INTEGER:
        return int(rounded)
    return rounded


def serialize_logbook(client: ScopedClient, logbook: Logbook) -> JsonObject:
    """Return the page of `logbook`, with `total_at_least` instead of `total` if older entries are unread."""
    reply = _serialize_time_range(client, logbook.time_range)
    reply |= paginate(
        "entries",
        range(len(logbook)),
        lambda index: _serialize_logbook_entry(client, logbook[index]),
        offset=logbook.page.offset,
        limit=logbook.page.limit,
    )
    if "next_offset" in reply:
        reply["note"] = "Paged, newest first: call again with these times and next_offset."
        if logbook.page.has_unread_time:
            reply["total_at_least"] = reply.pop("total")
            reply["note"] += " Older entries were not counted."
    elif not logbook:
        reply["note"] = (
            "Nothing is recorded for this time. The last few seconds may not be stored yet, and "
            "measurements are only in get_history."
        )
    return reply


def _serialize_logbook_entry(client: ScopedClient, entry: LogbookEntry) -> JsonObject:
    cause = {
        "user": entry.cause.user,
        "entity_id": entry.cause.entity_id,
        "action": entry.cause.action,
        "name": entry.cause.name,
        "trigger": entry.cause.trigger,
    }
    fields = {
        "when": client.format_local_time(entry.timestamp),
        "entity_id": entry.entity_id,
        "name": entry.name,
        "state": localize_time(client, entry.state),
        "event_type": entry.event_type,
        "message": entry.message,
        "by": _drop_empty_values(cause),
    }
    return _drop_empty_values(fields)


def _drop_empty_values(fields: JsonObject) -> JsonObject:
    return {key: value for key, value in fields.items() if value}


def _serialize_time_range(client: ScopedClient, time_range: TimeRange) -> JsonObject:
    return {
        "start_time": client.format_local_time(time_range.start),
        "end_time": client.format_local_time(time_range.end),
    }
