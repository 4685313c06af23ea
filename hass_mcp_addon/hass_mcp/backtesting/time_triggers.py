"""Time, time pattern and sun triggers. No I/O."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import Any

from addon_core.json_tree import JsonObject
from hass_mcp.backtesting.clock import TIMER_LATENCY
from hass_mcp.backtesting.fields import parse_datetime, parse_period, parse_time_of_day, parse_weekdays
from hass_mcp.backtesting.recording import EntityHistory, Interval, Recording, StateRow

TIMESTAMP_DEVICE_CLASSES = ("timestamp", "uptime")

_SOLAR_DAY_MARGIN = 2 * 86_400
"""Seconds. The date of a solar event can differ from its local date."""


class TimeTrigger:
    """One item of `at`: a time of day, or an `input_datetime` or a timestamp sensor with an offset."""

    def __init__(self, recording: Recording, fields: JsonObject, at: Any) -> None:
        self._clock = recording.clock
        self._weekdays = parse_weekdays(fields.get("weekday"))
        source = at if isinstance(at, dict) else {"entity_id": at}
        self._offset = timedelta(seconds=parse_period(source.get("offset")))
        self._source: time | EntityHistory = parse_time_of_day(
            source["entity_id"]
        ) or recording.register_history(source["entity_id"], "device_class")

    def iter_times(self, uptime: Interval) -> Iterator[float]:
        """Yield the times at which the trigger fires."""
        if isinstance(self._source, time):
            times = self._iter_daily_times(self._source, uptime)
        else:
            times = self._iter_entity_times(self._source, uptime)
        for timestamp in times:
            if self._clock.localize(timestamp).weekday() in self._weekdays:
                yield timestamp + TIMER_LATENCY

    def _iter_daily_times(self, time_of_day: time, interval: Interval) -> Iterator[float]:
        shifted = datetime.combine(date(2000, 1, 1), time_of_day) + self._offset
        return self._clock.iter_pattern_times(*interval, [shifted.hour], [shifted.minute], [shifted.second])

    def _iter_entity_times(self, history: EntityHistory, uptime: Interval) -> Iterator[float]:
        bounds = [*(row.time for row in history.rows), uptime.end]
        for row, (start, end) in zip(history.rows, pairwise(bounds), strict=True):
            interval = Interval(max(start, uptime.start), min(end, uptime.end))
            if interval.start < interval.end:
                yield from self._iter_row_times(row, history.entity.domain, interval)

    def _iter_row_times(self, row: StateRow, domain: str, interval: Interval) -> Iterator[float]:
        if domain == "sensor" and row.attributes.get("device_class") not in TIMESTAMP_DEVICE_CLASSES:
            return
        if time_of_day := parse_time_of_day(row.state or ""):
            yield from self._iter_daily_times(time_of_day, interval)
        elif value := parse_datetime(row.state or ""):
            timestamp = (
                value.replace(tzinfo=value.tzinfo or self._clock.time_zone) + self._offset
            ).timestamp()
            if interval.start < timestamp <= interval.end:
                yield timestamp


class TimePatternTrigger:
    """A unit that is omitted is 0 if a larger unit is given, and otherwise matches every value."""

    def __init__(self, recording: Recording, fields: JsonObject) -> None:
        self._clock = recording.clock
        self._values: list[Sequence[int]] = []
        default = "*"
        for unit, value_count in (("hours", 24), ("minutes", 60), ("seconds", 60)):
            pattern = default
            if fields.get(unit) is not None:
                pattern, default = str(fields[unit]), "0"
            self._values.append(_expand_pattern(pattern, value_count))

    def iter_times(self, uptime: Interval) -> Iterator[float]:
        """Yield the times at which the trigger fires."""
        for timestamp in self._clock.iter_pattern_times(uptime.start, uptime.end, *self._values):
            yield timestamp + TIMER_LATENCY


class SunTrigger:
    """Sunrise or sunset, with an offset."""

    def __init__(self, recording: Recording, fields: JsonObject) -> None:
        self._clock = recording.clock
        self._event = fields["event"].lower()
        self._offset = parse_period(fields.get("offset"))

    def iter_times(self, uptime: Interval) -> Iterator[float]:
        """Yield the times at which the trigger fires."""
        start, end = uptime.start - self._offset, uptime.end - self._offset
        for day in self._clock.iter_dates(start - _SOLAR_DAY_MARGIN, end + _SOLAR_DAY_MARGIN):
            timestamp = self._clock.get_sun_time(self._event, day)
            if timestamp is not None and start <= timestamp < end:
                yield timestamp + self._offset + TIMER_LATENCY


def _expand_pattern(pattern: str, value_count: int) -> Sequence[int]:
    if pattern == "*":
        return range(value_count)
    if pattern.startswith("/"):
        return range(0, value_count, int(pattern[1:]))
    return [int(float(pattern))]
