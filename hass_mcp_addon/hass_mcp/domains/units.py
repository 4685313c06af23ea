"""Convert an amount to the unit of an entity."""

from hass_mcp.language.numbers import Amount, Unit, parse_unit
from hass_mcp.language.value_words import get_value_words, normalize_value

TEMPERATURE_SCALES = (Unit.CELSIUS, Unit.FAHRENHEIT)


def convert_amount(amount: Amount, target_unit_text: str) -> float | None:
    """Return the number of `amount` in `target_unit_text`, or `None` if the units are incompatible."""
    target_unit = parse_unit(target_unit_text)
    if amount.unit is Unit.OTHER:
        return _convert_scaled_unit(amount, normalize_value(target_unit_text))
    if amount.unit in (Unit.NONE, target_unit):
        return amount.number
    if amount.unit is Unit.DEGREES and target_unit in TEMPERATURE_SCALES:
        return amount.number
    if amount.unit not in TEMPERATURE_SCALES or target_unit not in TEMPERATURE_SCALES:
        return None
    offset = 0 if amount.is_relative else 32
    if target_unit is Unit.CELSIUS:
        return (amount.number - offset) / 1.8
    return amount.number * 1.8 + offset


def get_unit_seconds(unit_text: str) -> float | None:
    """Return the seconds in an entity's `unit_of_measurement`, if it is a unit of time."""
    # In Home Assistant `m` is a metre or a month.
    if unit_text == "m":
        return None
    return get_value_words().duration_units.meanings.get(normalize_value(unit_text))


def _convert_scaled_unit(amount: Amount, target_unit_text: str) -> float | None:
    if amount.unit_text == target_unit_text:
        return amount.number
    units = get_value_words().scaled_units
    if amount.unit_text not in units or target_unit_text not in units:
        return None
    dimension, factor = units[amount.unit_text]
    target_dimension, target_factor = units[target_unit_text]
    if dimension != target_dimension:
        return None
    return amount.number * factor / target_factor
