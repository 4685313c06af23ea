"""The `number` domain."""

from typing import override

from addon_core.json_tree import JsonObject
from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.controls import NumericControl
from hass_mcp.domains.models import RestorableField, Setting
from hass_mcp.domains.units import convert_amount, get_unit_seconds
from hass_mcp.hass.models import Entity
from hass_mcp.language.durations import parse_duration, parse_duration_change
from hass_mcp.language.numbers import Amount, Unit


class NumberControl(NumericControl):
    """A number in the entity's `unit_of_measurement`, to which other units are converted."""

    @override
    def _get_resolution(self, entity: Entity) -> float:
        return entity.attributes.get("step") or 1

    @override
    def _get_step(self, entity: Entity) -> float:
        resolution = self._get_resolution(entity)
        if self.get_range(entity)[1] <= self.step:
            return resolution
        return max(self.step, resolution)

    @override
    def _convert_unit(self, entity: Entity, amount: Amount) -> float | None:
        if not entity.unit:
            # 50% of a range that ends at 30 or 255 is not the number 50.
            is_scaled = amount.unit is Unit.PERCENT and self.get_range(entity)[1] != 100
            return None if is_scaled or amount.unit is Unit.OTHER else amount.number
        number = convert_amount(amount, entity.unit)
        if number is None or number == amount.number:
            return number
        return self._round_to_resolution(entity, number)


_VALUE = NumberControl("set_value", "value", None, range_attributes=("min", "max"), step=1)


class NumberHandler(DomainHandler):
    """The state is a number, in any unit."""

    numeric_controls = (_VALUE,)
    restorable_fields = (RestorableField(None, "set_value", "value"),)

    @override
    def find_setting(self, entity: Entity, value: str, service: str | None = None) -> Setting | None:
        if unit_seconds := get_unit_seconds(entity.unit or ""):
            if (seconds := parse_duration(value)) is not None:
                return _VALUE.make_setting(entity, Amount(seconds / unit_seconds))
            if (seconds := parse_duration_change(value)) is not None:
                return _VALUE.make_setting(entity, Amount(seconds / unit_seconds, is_relative=True))
        return super().find_setting(entity, value, service)

    @override
    def take_snapshot(self, entity: Entity) -> JsonObject | None:
        snapshot = super().take_snapshot(entity)
        if snapshot and snapshot["state"].endswith(".0"):
            # An integration may report one value as 5 and later as 5.0.
            snapshot["state"] = snapshot["state"].removesuffix(".0")
        return snapshot
