"""Load the recorded states of an entity."""

import math
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from addon_core.json_tree import JsonObject
from addon_core.redaction import REDACTED
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.api.recorder import CompressedState
from hass_mcp.hass.models import NO_VALUE_STATES, Entity
from hass_mcp.history.packed_strings import PackedStrings
from hass_mcp.history.units import load_units
from hass_mcp.history.windows import BOUND_OVERLAP_SECONDS, TimeWindows, select_first_window
from hass_mcp.language.datetimes import TimeRange

TRACKED_ATTRIBUTES = {
    "climate": ("current_temperature", "temperature", "target_temp_low", "target_temp_high", "hvac_action"),
    "humidifier": ("current_humidity", "humidity", "action"),
    "water_heater": ("current_temperature", "temperature"),
}
"""By domain. The state of these domains is only a mode; their measurements are attributes."""

_TIMESTAMP_TOLERANCE = 0.001


@dataclass(frozen=True, slots=True)
class StateSeries:
    """An entity's states, oldest first, as parallel lists. The states of a password are redacted.

    A first timestamp at or before `time_range.start` marks the initial state, which is not a change.
    """

    entity: Entity
    time_range: TimeRange
    timestamps: Sequence[float]
    states: list[str] | PackedStrings
    units: list[str | None]
    attributes: list[JsonObject] | None
    """The `TRACKED_ATTRIBUTES` at each timestamp, or `None` if the domain has none."""

    def split_by_unit(self) -> list[tuple[str | None, slice]]:
        """Return the unit and the indexes of each run of states that have the same unit."""
        runs = []
        start = 0
        for unit, run in groupby(self.units):
            stop = start + sum(1 for _ in run)
            runs.append((unit, slice(start, stop)))
            start = stop
        return runs

    def parse_numbers(self) -> array[float] | None:
        """Return the states as numbers, with NaN for a gap. Return `None` if the series is not numeric."""
        try:
            values = array(
                "d", (math.nan if state in NO_VALUE_STATES else float(state) for state in self.states)
            )
        except ValueError:
            return None
        gap_count = sum(state in NO_VALUE_STATES for state in self.states)
        if gap_count == len(values) or gap_count != sum(math.isnan(value) for value in values):
            return None
        if not math.isfinite(sum(value for value in values if not math.isnan(value))):
            return None
        return values


@dataclass(slots=True)
class _StateColumns:
    """Rows reduced to what a series needs. `timestamps` and `attributes` are newest first."""

    entity: Entity
    attribute_names: tuple[str, ...] | None
    timestamps: array[float] = field(default_factory=lambda: array("d"))
    states: PackedStrings = field(default_factory=PackedStrings)
    attributes: list[JsonObject] = field(default_factory=list)

    def add_older_rows(self, rows: list[CompressedState]) -> None:
        """Add `rows`, which are sorted oldest first and precede all previous ones."""
        if self.attribute_names:
            self._add_tracked_rows(rows, self.attribute_names)
            return
        self.timestamps.extend([row["lu"] for row in reversed(rows)])
        states = [row["s"] for row in rows]
        if self.entity.is_secret:
            states = [_redact_state(self.entity, state) for state in states]
        self.states.prepend_block(states)

    def _add_tracked_rows(self, rows: list[CompressedState], attribute_names: tuple[str, ...]) -> None:
        """Keep only the oldest of consecutive rows whose state and tracked attributes are equal."""
        newer_values = (self.states[0], self.attributes[-1]) if self.states else None
        states = []
        for row in reversed(rows):
            tracked = _select_attributes(row.get("a", {}), attribute_names)
            if (row["s"], tracked) == newer_values:
                self.timestamps[-1] = row["lu"]
                continue
            newer_values = (row["s"], tracked)
            self.timestamps.append(row["lu"])
            states.append(row["s"])
            self.attributes.append(tracked)
        self.states.prepend_block(states[::-1])


async def load_state_series(client: ScopedClient, entity: Entity, time_range: TimeRange) -> StateSeries:
    """Return the states of `entity` during `time_range`."""
    attribute_names = TRACKED_ATTRIBUTES.get(entity.domain)
    columns = await _load_columns(client, entity, time_range, attribute_names)
    timestamps, states, attributes = columns.timestamps, columns.states, columns.attributes
    timestamps.reverse()
    attributes.reverse()
    if attribute_names:
        units = [entity.unit] * len(states)
    else:
        units = await load_units(client, entity, timestamps, states)
    if states and _has_uncommitted_change(entity, timestamps[-1], states[-1], time_range):
        timestamps.append(entity.last_changed)
        states.append(_redact_state(entity, entity.state))
        units.append(entity.unit)
        attributes.append(_select_attributes(entity.attributes, attribute_names or ()))
    return StateSeries(entity, time_range, timestamps, states, units, attributes if attribute_names else None)


def _redact_state(entity: Entity, state: str) -> str:
    return REDACTED if entity.is_secret and state not in NO_VALUE_STATES else state


async def _load_columns(
    client: ScopedClient, entity: Entity, time_range: TimeRange, attribute_names: tuple[str, ...] | None
) -> _StateColumns:
    columns = _StateColumns(entity, attribute_names)
    windows = TimeWindows(time_range.start, time_range.end, select_first_window([entity]))
    for start, end in windows.iter_newest_first():
        is_oldest = start == time_range.start
        rows = await client.api.recorder.get_history(
            entity,
            start if is_oldest else start - BOUND_OVERLAP_SECONDS,
            end,
            include_attributes=attribute_names is not None,
        )
        windows.adapt_length(len(rows))
        # Each query begins with the state at its start, which is a row of the series only once.
        columns.add_older_rows(rows if is_oldest else [row for row in rows if row["lu"] >= start])
    return columns


def _has_uncommitted_change(entity: Entity, last_time: float, last_state: str, time_range: TimeRange) -> bool:
    """The recorder commits every few seconds, so the mirror can have a change that the database lacks."""
    is_newer = last_time + _TIMESTAMP_TOLERANCE < entity.last_changed < time_range.end
    return is_newer and (entity.is_secret or last_state != entity.state)


def _select_attributes(attributes: Mapping[str, Any], names: tuple[str, ...]) -> JsonObject:
    return {name: value for name in names if (value := attributes.get(name)) is not None}
