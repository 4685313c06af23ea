"""Controls convert a number, a step or a level as a person says it into a `Setting`."""

import math
from dataclasses import dataclass
from typing import Any, override

from addon_core.errors import InvalidInputError
from hass_mcp.domains.models import Setting
from hass_mcp.domains.units import TEMPERATURE_SCALES, convert_amount
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import UnsupportedError
from hass_mcp.language.numbers import Amount, Quantity, Unit

_MAX_DECIMAL_PLACES = 6


@dataclass(frozen=True)
class NumericControl:
    """A numeric field of `service`."""

    service: str
    field: str
    attribute: str | None
    """The attribute with the current value; `None` selects the state."""
    quantity: Quantity | None = None
    """`None` accepts a value for any quantity."""
    range_attributes: tuple[str, str] | None = None
    """The attributes with the minimum and maximum; `None` for a percentage."""
    units: tuple[Unit, ...] = (Unit.PERCENT,)
    """The units that a value may have, besides none."""
    attribute_scale: float = 1
    """Attribute units per unit of the spoken value."""
    step: float = 10
    """The change that a word such as "more" requests."""
    zero_is_off: bool = False
    """Whether the value 0 turns the entity off, and an entity that is off has the value 0."""
    requires_quantity: bool = False
    """Whether a value must name `quantity`, because a bare number belongs to another control."""

    def get_range(self, entity: Entity) -> tuple[float, float]:
        """Return the minimum and maximum. A bound that `entity` does not report is infinite."""
        if self.range_attributes is None:
            return 0, 100
        minimum, maximum = (entity.attributes.get(name) for name in self.range_attributes)
        return float(-math.inf if minimum is None else minimum), float(
            math.inf if maximum is None else maximum
        )

    def clamp_value(self, entity: Entity, number: float) -> float:
        """Return the value in the range of `entity` that is nearest to `number`."""
        minimum, maximum = self.get_range(entity)
        return min(max(number, minimum), maximum)

    def make_setting(self, entity: Entity, amount: Amount) -> Setting | None:
        """Return the setting for `amount`, or `None` if its unit or quantity does not apply."""
        if self.quantity and amount.quantity not in (None, self.quantity):
            return None
        if self.requires_quantity and amount.quantity is None:
            return None
        number: float | None
        if amount.unit is Unit.STEP:
            number = amount.number * self._get_step(entity)
        elif amount.unit is Unit.RANGE_PERCENT:
            number = self._convert_level(entity, amount.number)
        else:
            number = self._convert_unit(entity, amount)
        if number is None:
            return None
        return self._apply_amount(entity, amount._replace(number=number))

    def _get_step(self, entity: Entity) -> float:
        return self.step

    def _get_resolution(self, entity: Entity) -> float:
        """Return the interval between valid values, to which a converted value is rounded."""
        return 1

    def _round_to_resolution(self, entity: Entity, number: float) -> float:
        resolution = self._get_resolution(entity)
        return round(number / resolution) * resolution

    def _convert_unit(self, entity: Entity, amount: Amount) -> float | None:
        if amount.unit is not Unit.NONE:
            return amount.number if amount.unit in self.units else None
        if self.range_attributes is None and 0 < abs(amount.number) < 1:
            return amount.number * 100
        return amount.number

    def _convert_level(self, entity: Entity, percentage: float) -> float | None:
        minimum, maximum = self.get_range(entity)
        if math.isinf(maximum - minimum):
            return None
        number = minimum + self._round_to_resolution(entity, (maximum - minimum) * percentage / 100)
        return self.clamp_value(entity, max(number, 1) if self.zero_is_off else number)

    def _apply_amount(self, entity: Entity, amount: Amount) -> Setting:
        """Return the setting for `amount`, whose number is in the unit of this control."""
        minimum, maximum = self.get_range(entity)
        number = amount.number
        if not amount.is_relative:
            if not minimum <= number <= maximum:
                raise UnsupportedError(f"{entity.name} takes {minimum:g} to {maximum:g}, not {number:g}.")
            return self._encode_value(entity, number)
        if amount.has_bare_sign and minimum <= number < 0:
            raise InvalidInputError(
                f"{entity.name} can be below zero, so the value {number:g} is ambiguous. "
                f"Pass ={number:g} for exactly that value, or else pass the new absolute value."
            )
        current = self._get_current_value(entity)
        number = self.clamp_value(entity, current + number)
        if self.zero_is_off and current > 0:
            # "Darker" does not mean off.
            number = max(number, 1)
        return self._encode_value(entity, number)

    def _get_current_value(self, entity: Entity) -> float:
        current: Any = entity.attributes.get(self.attribute) if self.attribute else entity.state
        if current is None and self.zero_is_off and entity.state == "off":
            return 0
        try:
            return float(current) / self.attribute_scale
        except TypeError, ValueError:
            raise UnsupportedError(
                f"{entity.name} does not report its current value. Pass an absolute value."
            ) from None

    def _encode_value(self, entity: Entity, number: float) -> Setting:
        if self.range_attributes is None or number == int(number):
            return Setting(self.service, {self.field: round(number)})
        return Setting(self.service, {self.field: round(number, _MAX_DECIMAL_PLACES)})


@dataclass(frozen=True)
class TemperatureControl(NumericControl):
    """A target temperature, converted to the entity's scale."""

    quantity: Quantity | None = Quantity.TEMPERATURE
    range_attributes: tuple[str, str] | None = ("min_temp", "max_temp")
    step: float = 1

    @override
    def _get_resolution(self, entity: Entity) -> float:
        default = 1 if entity.attributes.get("temperature_unit") == "°F" else 0.5
        return entity.attributes.get("target_temp_step") or default

    @override
    def _convert_unit(self, entity: Entity, amount: Amount) -> float | None:
        unit_text = entity.attributes.get("temperature_unit")
        if not unit_text:
            return amount.number if amount.unit in (Unit.NONE, Unit.DEGREES, *TEMPERATURE_SCALES) else None
        number = convert_amount(amount, unit_text)
        if number is None or number == amount.number:
            return number
        return self._round_to_resolution(entity, number)

    @override
    def _convert_level(self, entity: Entity, percentage: float) -> float | None:
        """Refuse levels: "high" must not select a thermostat's maximum temperature."""
        return None


TARGET_HUMIDITY = NumericControl(
    "set_humidity", "humidity", "humidity", Quantity.HUMIDITY, ("min_humidity", "max_humidity"), step=5
)
