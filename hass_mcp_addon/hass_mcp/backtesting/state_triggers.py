"""State, numeric state and zone triggers, each for one entity. No I/O."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from addon_core.json_tree import JsonObject
from hass_mcp.backtesting.clock import TIMER_LATENCY
from hass_mcp.backtesting.comparisons import NumericRange, Result, ZoneMembership
from hass_mcp.backtesting.fields import ensure_list, parse_period
from hass_mcp.backtesting.recording import Interval, Recording, StateRow

_MATCH_ALL = "*"


class StateTrigger:
    """Without `from`, `to` or their negations, it also fires for a change of attributes only."""

    def __init__(self, recording: Recording, fields: JsonObject, entity_id: str) -> None:
        self._fields = fields
        self._attribute = fields.get("attribute")
        self._duration = parse_period(fields.get("for"))
        self._history = recording.register_history(entity_id, self._attribute, lookback=self._duration)
        self._needs_new_value = self._attribute is not None or any(
            key in fields for key in ("from", "not_from", "to", "not_to")
        )
        self._holds_departure = "from" in fields and "to" not in fields

    def iter_times(self, uptime: Interval) -> Iterator[float]:
        """Yield the times at which the trigger fires."""
        self._history.require_recorded(self._attribute)
        # Each matching event starts its own timer: the deadline, and the value that the event replaced.
        timers: deque[tuple[float, Any]] = deque()
        for old_row, row in self._history.iter_changes(uptime):
            while timers and timers[0][0] <= row.time:
                yield timers.popleft()[0] + TIMER_LATENCY
            old_value, value = old_row.get_value(self._attribute), row.get_value(self._attribute)
            if row.state is None or (value != old_value and not self._holds_departure):
                timers.clear()
            elif value != old_value:
                timers = deque(timer for timer in timers if timer[1] != value)
            if not self._matches_change(old_value, value):
                continue
            if self._duration:
                timers.append((row.time + self._duration, old_value))
            else:
                yield row.time
        yield from (deadline + TIMER_LATENCY for deadline, _ in timers)

    def _matches_change(self, old_value: Any, value: Any) -> bool:
        if self._needs_new_value and old_value == value:
            return False
        return self._matches_value("from", old_value) and self._matches_value("to", value)

    def _matches_value(self, key: str, value: Any) -> bool:
        if (included := self._fields.get(key)) is not None:
            return included == _MATCH_ALL or value in ensure_list(included)
        excluded = self._fields.get(f"not_{key}")
        return excluded != _MATCH_ALL and value not in ensure_list(excluded)


class NumericStateTrigger:
    """It fires on entering the range. `unavailable` is outside the range; other text is ignored."""

    def __init__(self, recording: Recording, fields: JsonObject, entity_id: str) -> None:
        self._range = NumericRange(recording, fields, entity_id)
        self._duration = parse_period(fields.get("for"))

    def iter_times(self, uptime: Interval) -> Iterator[float]:
        """Yield the times at which the trigger fires."""
        history = self._range.history
        history.require_recorded(self._range.attribute)
        start = max(uptime.start, *(source.known_since for source in self._range.histories))
        if start > uptime.end:
            return
        is_armed = self._range.compare_row(history.get_row(start), start) is Result.FALSE
        deadline = None
        for _, row in history.iter_changes(Interval(start, uptime.end)):
            if deadline is not None and deadline <= row.time:
                yield deadline + TIMER_LATENCY
                deadline = None
            result = self._range.compare_row(row, row.time)
            if result is not Result.TRUE:
                deadline = None
                is_armed = is_armed or result is Result.FALSE
            elif is_armed:
                is_armed = False
                if self._duration:
                    deadline = row.time + self._duration
                else:
                    yield row.time
        if deadline is not None:
            yield deadline + TIMER_LATENCY


class ZoneTrigger:
    """It ignores a change from or to a state without a location."""

    def __init__(self, recording: Recording, fields: JsonObject, entity_id: str) -> None:
        self._membership = ZoneMembership(recording, fields["zone"], entity_id)
        self._fires_on_entry = fields.get("event", "enter") == "enter"

    def iter_times(self, uptime: Interval) -> Iterator[float]:
        """Yield the times at which the trigger fires."""
        for old_row, row in self._membership.history.iter_changes(uptime):
            if self._lacks_location(old_row) or self._lacks_location(row):
                continue
            is_inside = self._is_inside(row)
            if is_inside == self._fires_on_entry and is_inside != self._is_inside(old_row):
                yield row.time

    def _lacks_location(self, row: StateRow) -> bool:
        return row.state is not None and not self._membership.has_location(row)

    def _is_inside(self, row: StateRow) -> bool:
        return self._membership.compare_row(row) is Result.TRUE
