"""The numeric and zone comparisons that triggers and conditions share. No I/O."""

import operator
from enum import Enum, auto
from typing import Any

lazy from geographiclib.geodesic import Geodesic

from addon_core.json_tree import JsonObject
from hass_mcp.backtesting.fields import parse_period
from hass_mcp.backtesting.recording import EntityHistory, Recording, StateRow

LOCATION_ATTRIBUTES = ("latitude", "longitude", "gps_accuracy", "in_zones")

_NO_VALUES = (None, "unavailable", "unknown")


class Result(Enum):
    """The result of a comparison or a condition."""

    TRUE = auto()
    FALSE = auto()
    ERROR = auto()
    """Home Assistant raises `ConditionError`, which blocks a run even inside `not`."""
    UNKNOWN = auto()
    """The recorded history cannot decide it."""

    @staticmethod
    def from_bool(value: bool) -> Result:
        """Return `TRUE` or `FALSE`."""
        return Result.TRUE if value else Result.FALSE


class NumericRange:
    """The `above` and `below` of a numeric state trigger or condition, for one entity."""

    def __init__(self, recording: Recording, fields: JsonObject, entity_id: str) -> None:
        self.attribute = fields.get("attribute")
        lookback = parse_period(fields.get("for"))
        self.history = recording.register_history(entity_id, self.attribute, lookback=lookback)
        self.histories = [self.history]
        self._limits: list[tuple[Any, float | EntityHistory]] = []
        for key, is_outside in (("below", operator.ge), ("above", operator.le)):
            if fields.get(key) is None:
                continue
            try:
                self._limits.append((is_outside, float(fields[key])))
            except ValueError:
                self.histories.append(recording.register_history(fields[key], lookback=lookback))
                self._limits.append((is_outside, self.histories[-1]))

    def compare_row(self, row: StateRow, time: float) -> Result:
        """Return whether `row` is in the range, with the limits that applied at `time`."""
        if row.state is None:
            return Result.ERROR
        value = row.get_value(self.attribute)
        if value in _NO_VALUES:
            return Result.FALSE
        try:
            number = float(value)
            for is_outside, limit in self._limits:
                limit_value: Any = limit if isinstance(limit, float) else limit.get_row(time).state
                if limit_value is None:
                    return Result.ERROR
                if limit_value in _NO_VALUES or is_outside(number, float(limit_value)):
                    return Result.FALSE
        except ValueError, TypeError:
            return Result.ERROR
        return Result.TRUE


class ZoneMembership:
    """Whether one entity is in one zone. The zone has its current position and radius."""

    def __init__(self, recording: Recording, zone_id: str, entity_id: str) -> None:
        zone = recording.get_entity(zone_id)
        self._zone_id = zone.id
        self._zone_attributes = zone.attributes
        self.history = recording.register_history(entity_id, *LOCATION_ATTRIBUTES)
        self._reports_zones = self.history.entity.domain in ("person", "device_tracker")

    def has_location(self, row: StateRow) -> bool:
        """Return whether `row` has coordinates or a list of zones."""
        return _has_coordinates(row) or (self._reports_zones and "in_zones" in row.attributes)

    def compare_row(self, row: StateRow) -> Result:
        """Return whether `row` lists the zone, or else whether its accuracy circle overlaps the zone."""
        if row.state is None:
            return Result.ERROR
        if row.state in _NO_VALUES:
            return Result.FALSE
        attributes, zone = row.attributes, self._zone_attributes
        if self._reports_zones and attributes.get("in_zones") is not None:
            return Result.from_bool(self._zone_id in attributes["in_zones"])
        if not _has_coordinates(row):
            return Result.ERROR
        if "radius" not in zone:
            return Result.FALSE
        distance = Geodesic.WGS84.Inverse(
            attributes["latitude"], attributes["longitude"], zone["latitude"], zone["longitude"]
        )["s12"]
        return Result.from_bool(distance - max(attributes.get("gps_accuracy") or 0, 0) < zone["radius"])


def _has_coordinates(row: StateRow) -> bool:
    return all(isinstance(row.attributes.get(name), int | float) for name in ("latitude", "longitude"))
