"""Find the unit in which each state of a series was recorded."""

import asyncio
import math
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise, repeat

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.api.recorder import CompressedState
from hass_mcp.hass.models import NO_VALUE_STATES, Entity
from hass_mcp.history.packed_strings import PackedStrings

_DOMAINS_WITH_UNITS = frozenset({"sensor", "number", "input_number"})
_MAX_ROWS_WITH_ATTRIBUTES = 500
"""Home Assistant repeats all attributes in each row, so a longer series is sampled."""
_SAMPLE_COUNT = 8
_TIMESTAMP_MARGIN = 0.001


async def load_units(
    client: ScopedClient, entity: Entity, timestamps: Sequence[float], states: PackedStrings
) -> list[str | None]:
    """Return the unit of each of `states`. A state without a value gets the unit of the previous value."""
    if not (entity.unit or entity.domain in _DOMAINS_WITH_UNITS):
        return [entity.unit] * len(states)
    if len(states) <= _MAX_ROWS_WITH_ATTRIBUTES:
        indexes = _find_value_indexes(states)
        known_units = await _fetch_all_units(client, entity, [timestamps[index] for index in indexes])
    else:
        indexes = await asyncio.to_thread(_find_value_indexes, states)
        known_units = await _sample_units(client, entity, timestamps, states, indexes)
    unit = known_units[min(known_units)] if known_units else entity.unit
    units: list[str | None] = []
    for value_index, row_unit in sorted(known_units.items()):
        units += repeat(unit, indexes[value_index] - len(units))
        unit = row_unit
    units += repeat(unit, len(states) - len(units))
    return units


def _find_value_indexes(states: PackedStrings) -> Sequence[int]:
    return array("I", (index for index, state in enumerate(states) if state not in NO_VALUE_STATES))


async def _fetch_all_units(client: ScopedClient, entity: Entity, times: list[float]) -> dict[int, str | None]:
    """Return the units at `times` by index, with one request."""
    if not times:
        return {}
    start, end = times[0] - _TIMESTAMP_MARGIN, times[-1] + _TIMESTAMP_MARGIN
    full_rows = await client.api.recorder.get_history(entity, start, end, include_attributes=True)
    timestamps = [row["lu"] for row in full_rows]
    units = {}
    for index, timestamp in enumerate(times):
        if row_count := bisect_right(timestamps, timestamp):
            units[index] = _get_unit(full_rows[row_count - 1])
    return units


async def _sample_units(
    client: ScopedClient,
    entity: Entity,
    timestamps: Sequence[float],
    states: PackedStrings,
    value_indexes: Sequence[int],
) -> dict[int, str | None]:
    """Return some units by their index in `value_indexes`, bisecting wherever two samples differ."""
    if not value_indexes:
        return {}
    units: dict[int, str | None] = {}
    last_index = len(value_indexes) - 1
    pending_indexes = {last_index * step // _SAMPLE_COUNT for step in range(_SAMPLE_COUNT + 1)}
    pending_indexes |= await asyncio.to_thread(_find_extreme_indexes, states)
    while pending_indexes:
        for index in pending_indexes:
            sample = await _fetch_all_units(client, entity, [timestamps[value_indexes[index]]])
            units[index] = sample.get(0, entity.unit)
        pending_indexes = {
            (low + high) // 2
            for low, high in pairwise(sorted(units))
            if high - low > 1 and units[low] != units[high]
        }
    return units


def _find_extreme_indexes(states: PackedStrings) -> set[int]:
    """Return the value indexes of the extreme magnitudes, where a temporary unit is most likely."""
    try:
        magnitudes = array("d", (abs(float(state)) for state in states if state not in NO_VALUE_STATES))
    except ValueError:
        return set()
    extremes = (min(filter(None, magnitudes), default=0), max(magnitudes))
    # The state `nan` is equal to no element.
    return {magnitudes.index(extreme) for extreme in extremes if not math.isnan(extreme)}


def _get_unit(row: CompressedState) -> str | None:
    return row.get("a", {}).get("unit_of_measurement") or None
