"""A meter's consumption and a sensor's extremes in a period, from statistics and recorded states."""

import asyncio
import math
import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.api.recorder import StatisticsRow
from hass_mcp.hass.models import Entity
from hass_mcp.history.downsampling import aggregate_readings
from hass_mcp.history.replies import round_significant
from hass_mcp.history.states import load_state_series
from hass_mcp.language.datetimes import TimeRange

_HOUR = 3600
_MAX_HISTORY_SECONDS = 48 * _HOUR
"""The states of a longer period are too many to load, so statistics replace them."""
_MAX_HOURLY_SECONDS = 240 * _HOUR
_METER_CLASSES = ("energy", "gas", "water")
_RESET_RATIO = 0.9
"""As in Home Assistant, a smaller decrease of a meter is noise and not a reset."""
_CONSUMPTION_DIGITS = 6
_MEAN_DIGITS = 3


class Reading(NamedTuple):
    """A value from `timestamp` on. `None` is a gap."""

    timestamp: float
    value: float | None


class Summary(NamedTuple):
    """The fields of a reply, and the time of the earliest data behind them."""

    fields: JsonObject
    first_timestamp: float


class _Interval(NamedTuple):
    start: float
    seconds: float
    minimum: float
    maximum: float
    mean: float


def is_meter(entity: Entity) -> bool:
    """Return whether the state of `entity` is a running total."""
    if state_class := entity.attributes.get("state_class"):
        return state_class in ("total", "total_increasing")
    return entity.domain == "sensor" and entity.device_class in _METER_CLASSES


def parse_number(value: object) -> float | None:
    """Return a state or an attribute as a finite number, or `None`."""
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def format_minute(client: ScopedClient, timestamp: float) -> str:
    """Format `timestamp` as a local date and time without seconds."""
    return f"{datetime.fromtimestamp(timestamp, client.time_zone):%Y-%m-%d %H:%M}"


async def summarize_meter(client: ScopedClient, entity: Entity, time_range: TimeRange) -> Summary | None:
    """Return the consumption. Statistics have only finished hours, so recorded states cover both ends."""
    rows = [row for row in await _load_rows(client, entity, time_range) if row.get("change") is not None]
    head, tail = await _load_edge_readings(client, entity, time_range, rows)
    head = [reading for reading in head if reading.value is not None]
    if not rows and not head:
        return None
    if rows:
        tail.insert(0, Reading(rows[-1]["end"] / 1000, rows[-1].get("state")))
    consumption = sum(row.get("change") or 0 for row in rows)
    consumption += _sum_increases(entity, head) + _sum_increases(entity, tail)
    first_timestamp = head[0].timestamp if head else rows[0]["start"] / 1000
    # The first rounding removes the error of subtracting large readings.
    return Summary(
        {"consumption": round_significant(round(consumption, 6), _CONSUMPTION_DIGITS)}, first_timestamp
    )


async def summarize_measurement(
    client: ScopedClient, entity: Entity, time_range: TimeRange
) -> Summary | None:
    """Return the minimum, the maximum and the mean, which is weighted by time."""
    if time_range.end - time_range.start <= _MAX_HISTORY_SECONDS:
        readings = await _load_readings(client, entity, time_range.start, time_range.end)
        if readings and readings[0].timestamp <= time_range.start:
            return summarize_readings(client, readings, time_range.end)
    rows = [row for row in await _load_rows(client, entity, time_range) if row.get("mean") is not None]
    head, tail = await _load_edge_readings(client, entity, time_range, rows)
    if not rows:
        return summarize_readings(client, head, time_range.end)
    intervals = [
        *_aggregate_readings(head, rows[0]["start"] / 1000),
        *map(_convert_row, rows),
        *_aggregate_readings(tail, time_range.end),
    ]
    return _summarize_intervals(intervals)


def summarize_readings(client: ScopedClient, readings: Sequence[Reading], end: float) -> Summary | None:
    """Return the mean and the extremes of `readings` up to `end`, with the times of the extremes."""
    intervals = _aggregate_readings(readings, end)
    if not intervals:
        return None
    summary = _summarize_intervals(intervals)
    for key, value in (("min_at", intervals[0].minimum), ("max_at", intervals[0].maximum)):
        timestamp = next(reading.timestamp for reading in readings if reading.value == value)
        summary.fields[key] = format_minute(client, timestamp)
    return summary


def _aggregate_readings(readings: Sequence[Reading], end: float) -> list[_Interval]:
    """Return one interval for all `readings`, or none if they have no value."""
    start = next((reading.timestamp for reading in readings if reading.value is not None), end)
    if start >= end:
        return []
    timestamps, values = zip(*readings, strict=True)
    bucket = next(aggregate_readings(timestamps, values, [start, end], end))
    if bucket.minimum is None or bucket.maximum is None or bucket.mean is None:
        return []
    seconds = end - start - (bucket.gap_seconds or 0)
    return [_Interval(start, seconds, bucket.minimum, bucket.maximum, bucket.mean)]


def _convert_row(row: StatisticsRow) -> _Interval:
    mean = row.get("mean") or 0
    minimum, maximum = (mean if value is None else value for value in (row.get("min"), row.get("max")))
    return _Interval(row["start"] / 1000, (row["end"] - row["start"]) / 1000, minimum, maximum, mean)


def _summarize_intervals(intervals: list[_Interval]) -> Summary:
    total_seconds = sum(interval.seconds for interval in intervals)
    mean = intervals[0].mean
    if total_seconds:
        mean = sum(interval.mean * interval.seconds for interval in intervals) / total_seconds
    values = {
        "min": min(interval.minimum for interval in intervals),
        "max": max(interval.maximum for interval in intervals),
        "mean": mean,
    }
    return Summary({key: _round_measurement(value) for key, value in values.items()}, intervals[0].start)


def _round_measurement(value: float) -> float:
    return round(value, 2) if abs(value) >= 1 else round_significant(value, _MEAN_DIGITS)


def _sum_increases(entity: Entity, readings: Sequence[Reading]) -> float:
    # A `total` without `last_reset` is a net meter, which may run backwards.
    can_reset = entity.attributes.get("state_class") != "total" or "last_reset" in entity.attributes
    values = [reading.value for reading in readings if reading.value is not None]
    total = 0.0
    for previous, current in pairwise(values):
        is_reset = can_reset and 0 <= current < previous * _RESET_RATIO
        total += current if is_reset else current - previous
    return total


def split_statistics_range(client: ScopedClient, time_range: TimeRange) -> list[tuple[int, int, str]]:
    """Return the start, end and period of the requests: by day inside a long range, else by hour."""
    start, end = time_range.start, time_range.end
    if end - start <= _MAX_HOURLY_SECONDS:
        return [(start, end, "hour")]
    first_midnight, last_midnight = _get_midnight(client, start, 1), _get_midnight(client, end, -1)
    # For an end at midnight, Home Assistant would include the whole following day.
    return [
        (start, first_midnight, "hour"),
        (first_midnight, last_midnight - 1, "day"),
        (last_midnight, end, "hour"),
    ]


async def _load_rows(client: ScopedClient, entity: Entity, time_range: TimeRange) -> list[StatisticsRow]:
    """Return the statistics that lie wholly in `time_range`."""
    start, end = time_range.start, time_range.end
    requests = split_statistics_range(client, time_range)
    results = await asyncio.gather(
        *(client.api.recorder.get_statistics(entity, *request) for request in requests)
    )
    return [
        row for rows in results for row in rows if row["start"] >= start * 1000 and row["end"] <= end * 1000
    ]


def _get_midnight(client: ScopedClient, timestamp: float, day_offset: int) -> int:
    day = datetime.fromtimestamp(timestamp, client.time_zone) + timedelta(days=day_offset)
    return int(day.replace(hour=0, minute=0, second=0, microsecond=0).timestamp())


async def _load_edge_readings(
    client: ScopedClient, entity: Entity, time_range: TimeRange, rows: list[StatisticsRow]
) -> tuple[list[Reading], list[Reading]]:
    """Return the readings before and after `rows`. Without rows, all readings are in the first list."""
    if not rows:
        return await _load_readings(client, entity, time_range.start, time_range.end), []
    return await asyncio.gather(
        _load_readings(client, entity, time_range.start, rows[0]["start"] // 1000),
        _load_readings(client, entity, rows[-1]["end"] // 1000, time_range.end),
    )


async def _load_readings(client: ScopedClient, entity: Entity, start: int, end: int) -> list[Reading]:
    """Return the recorded values. One in another unit than the current one counts as a gap."""
    if start >= end:
        return []
    series = await load_state_series(client, entity, TimeRange(start, end))
    readings = [
        Reading(max(timestamp, start), parse_number(state) if unit == entity.unit else None)
        for timestamp, state, unit in zip(series.timestamps, series.states, series.units, strict=True)
    ]
    if not readings and entity.last_changed < end and time.time() - end < _HOUR:
        # The recorder excludes the entity or has not committed its state yet.
        readings.append(Reading(max(entity.last_changed, start), parse_number(entity.state)))
    return readings
