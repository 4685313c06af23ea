"""Parse a number, a step or a level, with its unit and the quantity that it refers to."""

import re
from enum import StrEnum, auto
from typing import NamedTuple

from hass_mcp.language.number_words import (
    NUMBER_PATTERN,
    convert_number_words,
    parse_digits,
    prepare_number_text,
)
from hass_mcp.language.value_words import Step, get_value_words, normalize_value

_NUMBER_AND_UNIT_PATTERN = re.compile(rf"({NUMBER_PATTERN}) ?(\D*)")
_SIGN_PATTERN = re.compile(r"(=?) ?([+-]?) ?(.*)")


class Unit(StrEnum):
    """The unit of an `Amount`. The keys of the table `units` in `values.toml` are among its values."""

    NONE = auto()
    PERCENT = auto()
    DEGREES = auto()
    CELSIUS = auto()
    FAHRENHEIT = auto()
    KELVIN = auto()
    SPEED_LEVEL = auto()
    STEP = auto()
    """The default step of a control, as in "louder"."""
    RANGE_PERCENT = auto()
    """A position in the range of a control, as in "maximum"."""
    OTHER = auto()
    """The text in `unit_text`, which only an entity's own unit can validate."""


class Quantity(StrEnum):
    """What a value refers to. The values are the keys of `quantities` and `steps` in `values.toml`."""

    BRIGHTNESS = auto()
    COLOR_TEMPERATURE = auto()
    HUMIDITY = auto()
    POSITION = auto()
    SPEED = auto()
    TEMPERATURE = auto()
    TILT = auto()
    VOLUME = auto()


class Amount(NamedTuple):
    """A new value, or a difference from the current value if `is_relative`."""

    number: float
    is_relative: bool = False
    unit: Unit = Unit.NONE
    unit_text: str = ""
    quantity: Quantity | None = None
    is_vertical: bool = False
    """Whether the direction was given as "up" or "down"."""
    has_bare_sign: bool = False
    """Whether only a sign made the amount relative, so that `-18` may also be a value below zero."""

    @property
    def is_word(self) -> bool:
        """Whether the amount was a word for a step or a level, without a number."""
        return self.unit in (Unit.STEP, Unit.RANGE_PERCENT)


def parse_amount(text: str) -> Amount | None:
    """Parse the whole of `text`, such as `40`, `+10`, `=-18`, "22,5 °C", "a bit louder" or "volume max"."""
    words = get_value_words()
    text = prepare_number_text(text)
    if text in ("+", "-"):
        return Amount(float(f"{text}1"), is_relative=True, unit=Unit.STEP)
    if level := _parse_level(text):
        return level
    quantity_words = words.quantities.pattern.findall(text)
    quantities = {words.quantities.meanings[word] for word in quantity_words}
    text = words.quantities.remove_all(text)
    amount = _parse_level(text)
    if amount is None:
        if text not in words.steps.words:
            text = words.softeners.remove_all(text)
        step_word, remainder = words.steps.split_affix(text)
        if step := words.steps.meanings.get(step_word):
            amount = _parse_step(step, remainder)
            if step.quantity and step.quantity != "height":
                quantities.add(step.quantity)
        else:
            amount = _parse_number(text)
    if amount is None or len(quantities) > 1:
        return None
    return amount._replace(quantity=next(map(Quantity, quantities), None))


def parse_range(text: str) -> tuple[Amount, Amount] | None:
    """Parse two absolute numbers, such as "68-75" or "between 20 and 24 °C"."""
    words = get_value_words()
    _, text = words.range_prefixes.split_prefix(prepare_number_text(text))
    for separator in words.range_separators.pattern.finditer(text):
        low = _parse_number(text[: separator.start()].strip())
        high = _parse_number(text[separator.end() :].strip())
        if low and high and not (low.is_relative or high.is_relative):
            return low._replace(unit=high.unit) if low.unit is Unit.NONE else low, high
    return None


def parse_unit(text: str) -> Unit:
    """Return the unit that `text` spells, such as an entity's `unit_of_measurement`."""
    if not text:
        return Unit.NONE
    return Unit(get_value_words().units.meanings.get(normalize_value(text).replace("° ", "°"), Unit.OTHER))


def _parse_level(text: str) -> Amount | None:
    words = get_value_words()
    for candidate in (text, words.absolute_markers.split_prefix(text)[1]):
        if candidate in words.levels.meanings:
            return Amount(words.levels.meanings[candidate], unit=Unit.RANGE_PERCENT)
    return None


def _parse_step(step: Step, text: str) -> Amount | None:
    """Parse what accompanies a step word: nothing, "all the way", "by 10" or "to 50"."""
    words = get_value_words()
    is_vertical = step.quantity == "height"
    if not text:
        return Amount(step.direction, is_relative=True, unit=Unit.STEP, is_vertical=is_vertical)
    if text in words.extremes.words:
        return Amount(50 + 50 * step.direction, unit=Unit.RANGE_PERCENT, is_vertical=is_vertical)
    if level := _parse_level(text):
        return level
    if text.startswith("=") or words.absolute_markers.pattern.match(text):
        return _parse_number(text)
    amount = _parse_number(words.relative_markers.split_prefix(text)[1])
    if amount is None:
        return None
    return Amount(
        abs(amount.number) * step.direction, True, amount.unit, amount.unit_text, is_vertical=is_vertical
    )


def _parse_number(text: str) -> Amount | None:
    words = get_value_words()
    marker, text = words.absolute_markers.split_prefix(text)
    sign_word, text = words.signs.split_prefix(text)
    [(equals_sign, sign, text)] = _SIGN_PATTERN.findall(words.signs.meanings.get(sign_word, "") + text)[:1]
    unit_prefix, text = words.unit_prefixes.split_prefix(text)
    match = _NUMBER_AND_UNIT_PATTERN.fullmatch(convert_number_words(text))
    if not match:
        return None
    digits, unit_text = match.groups()
    unit = parse_unit(unit_text)
    if unit_prefix:
        prefix_unit = Unit(words.unit_prefixes.meanings[unit_prefix])
        is_scale = unit is Unit.DEGREES and prefix_unit in (Unit.CELSIUS, Unit.FAHRENHEIT)
        if unit not in (Unit.NONE, prefix_unit) and not is_scale:
            return None
        unit = prefix_unit
    number = parse_digits(digits, has_thousands=unit is Unit.KELVIN)
    if number is None:
        return None
    is_relative = bool(sign) and not (marker or equals_sign)
    return Amount(-number if sign == "-" else number, is_relative, unit, unit_text, has_bare_sign=is_relative)
