"""Parse a value, which may combine several settings, with the controls of one entity."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from addon_core.normalization import make_lookup_key
from hass_mcp.domains.choices import ChoiceControl, FlagControl, match_choice
from hass_mcp.domains.controls import NumericControl
from hass_mcp.domains.models import Setting
from hass_mcp.hass.models import Entity
from hass_mcp.language.number_words import convert_number_words, prepare_number_text
from hass_mcp.language.numbers import Amount, Quantity, Unit, parse_amount
from hass_mcp.language.value_words import get_value_words

_SWITCH_WORDS = {"on": True, "open": True, "start": True, "true": True} | dict.fromkeys(
    ("off", "close", "stop", "false"), False
)
_PART_SEPARATORS = " ,;、"
# A part ends at a separator, or where Han characters meet a number or its unit.
_PART_BOUNDARY_PATTERN = re.compile(
    r"[ ;、]+|,(?!\d)|(?<!\d),|(?<=[^\x00-\x7f])(?=\d)|(?<=[\d%度档])(?=[^\x00-\x7f])"
)
_MAX_PARTS = 3
_MAX_BOUNDARIES = 8
_MAX_LISTED_OPTIONS = 20


@dataclass(frozen=True, slots=True)
class ValueParser:
    """The controls that may take a value. Within each sequence the first that accepts it wins."""

    entity: Entity
    numeric_controls: Sequence[NumericControl]
    choice_controls: Sequence[ChoiceControl]
    flag_controls: Sequence[FlagControl]

    def parse_setting(self, value: str) -> Setting | None:
        """Return the one setting that all of `value` means, if there is one."""
        amount = parse_amount(value)
        # A number takes precedence over an option of that name, and an option over a word such as "low".
        if amount and not amount.is_word and (setting := self._set_number(amount)):
            return setting
        if setting := self._match_option(value) or self._match_flag(value):
            return setting
        if amount is None:
            return None
        return self._set_number(amount) or self._select_level(amount)

    def describe_valid_values(self) -> str:
        """Return a list of the values that the controls accept, for an error message."""
        options = [
            str(option) for control in self.choice_controls for option in control.get_options(self.entity)
        ]
        valid_values = options[:_MAX_LISTED_OPTIONS]
        if self.numeric_controls:
            valid_values.insert(0, f"a number in {self.entity.unit}" if self.entity.unit else "a number")
        return ", ".join(valid_values) or "no value"

    def _set_number(self, amount: Amount) -> Setting | None:
        settings = (control.make_setting(self.entity, amount) for control in self.numeric_controls)
        return next(filter(None, settings), None)

    def _select_level(self, amount: Amount) -> Setting | None:
        if self.numeric_controls and amount.unit is Unit.NONE and amount.quantity is None:
            return None
        settings = (control.select_level(self.entity, amount) for control in self.choice_controls)
        return next(filter(None, settings), None)

    def _match_option(self, value: str) -> Setting | None:
        if setting := match_choice(self.entity, self.choice_controls, value):
            return setting
        words = get_value_words()
        text = prepare_number_text(value)
        quantity_word, text = words.quantities.split_affix(text)
        marker, text = words.absolute_markers.split_prefix(text)
        if words.quantities.meanings.get(quantity_word) == Quantity.SPEED:
            # "Fan auto" is a fan mode, although "auto" is also an HVAC mode.
            return match_choice(
                self.entity, [control for control in self.choice_controls if control.is_ordered], text
            )
        # Speech recognition spells out the number in "HDMI two".
        digit_text = convert_number_words(text)
        if not quantity_word and (marker or digit_text != text):
            return match_choice(self.entity, self.choice_controls, digit_text)
        return None

    def _match_flag(self, value: str) -> Setting | None:
        name, turn_on = parse_flag(value) or (None, False)
        for control in self.flag_controls:
            if control.name == name:
                return control.make_setting(self.entity, turn_on=turn_on)
        return None


def parse_switch_word(text: str) -> bool | None:
    """Return whether `text` means on or off, in any language, or `None` if it means neither."""
    key = make_lookup_key(text)
    return _SWITCH_WORDS.get(get_value_words().verbs.get(key, key))


def parse_flag(value: str) -> tuple[str, bool] | None:
    """Parse a feature with an optional on or off, such as "shuffle off", into its name and new state."""
    flags = get_value_words().flags
    word, remainder = flags.split_affix(prepare_number_text(value))
    if word and remainder in get_value_words().negations.words:
        return flags.meanings[word], False
    turn_on = parse_switch_word(remainder) if remainder else True
    if not word or turn_on is None:
        return None
    return flags.meanings[word], turn_on


def parse_combination(value: str, parse_part: Callable[[str], Setting | None]) -> list[Setting] | None:
    """Split `value` into parts that each set a different field, as in "cool, 26 degrees"."""
    text = get_value_words().conjunctions.remove_all(prepare_number_text(value))
    if len(_PART_BOUNDARY_PATTERN.findall(text)) > _MAX_BOUNDARIES:
        return None
    return _parse_parts(text, parse_part, _MAX_PARTS)


def _parse_parts(
    text: str, parse_part: Callable[[str], Setting | None], max_parts: int
) -> list[Setting] | None:
    # The longest first part is tried first, so that a number keeps its unit.
    for boundary in reversed(list(_PART_BOUNDARY_PATTERN.finditer(text))):
        part = text[: boundary.start()].strip(_PART_SEPARATORS)
        remainder = text[boundary.end() :].strip(_PART_SEPARATORS)
        # In "22 humidity 45" the quantity belongs to the second number.
        if remainder[:1].isdecimal() and _ends_with_number_and_quantity(part):
            continue
        first = parse_part(part)
        if first is None:
            continue
        if last := parse_part(remainder):
            others: list[Setting] | None = [last]
        elif max_parts > 2:
            others = _parse_parts(remainder, parse_part, max_parts - 1)
        else:
            continue
        if others and all(first.data.keys().isdisjoint(other.data) for other in others):
            return [first, *others]
    return None


def _ends_with_number_and_quantity(text: str) -> bool:
    return any(map(str.isdecimal, text)) and text.endswith(tuple(get_value_words().quantities.words))
