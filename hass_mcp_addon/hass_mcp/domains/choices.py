"""Controls that select one of an entity's options, or switch one of its features."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from addon_core.normalization import make_cached_lookup_key, make_lookup_key
from hass_mcp.domains.models import Setting
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import UnsupportedError
from hass_mcp.language.numbers import Amount, Quantity, Unit
from hass_mcp.language.phonetics import PhoneticIndex
from hass_mcp.language.value_words import get_value_words

_NUMBERED_OPTION_PATTERN = re.compile(r"(\D*)(\d{1,6})(\D*)")


class ChoiceControl(NamedTuple):
    """A field of `service` whose valid values an entity lists in `options_attribute`."""

    options_attribute: str
    service: str
    field: str
    is_ordered: bool = False
    """Whether the options may be speeds or levels, which "faster" and "maximum" select from."""
    fixed_options: tuple[str, ...] = ()
    """The options, if the entity only reports the current one in `options_attribute`."""

    def get_options(self, entity: Entity) -> Sequence[Any]:
        """Return the values that `entity` accepts."""
        if self.fixed_options:
            return self.fixed_options if self.options_attribute in entity.attributes else ()
        return entity.attributes.get(self.options_attribute) or ()

    def select_switch_option(self, entity: Entity, *, turn_on: bool) -> Setting:
        """Select the option `off`, or to turn on, the current or the only other option."""
        all_options = self.get_options(entity)
        options = [option for option in all_options if (option != "off") == turn_on]
        if entity.state in options:
            return Setting(self.service, {self.field: entity.state})
        if len(options) == 1:
            return Setting(self.service, {self.field: options[0]})
        raise UnsupportedError(f"{entity.name} needs a mode: {', '.join(all_options) or 'it has none'}.")

    def select_level(self, entity: Entity, amount: Amount) -> Setting | None:
        """Return the setting for a step, a level or a speed's number, if the options have an order."""
        if not self.is_ordered or amount.quantity not in (None, Quantity.SPEED):
            return None
        levels = _number_options(self.get_options(entity))
        options = list(levels.values())
        if len(options) < 2 or amount.number != int(amount.number):
            return None
        if amount.unit is Unit.RANGE_PERCENT:
            # Round down, so that "low" (33) and "medium" (66) are the first and second of three.
            option = options[min(int(amount.number * len(options) / 100), len(options) - 1)]
        elif amount.unit not in (Unit.NONE, Unit.STEP, Unit.SPEED_LEVEL):
            return None
        elif amount.is_relative:
            current = entity.attributes.get(self.field, entity.state)
            if current not in options:
                return None
            option = options[min(max(options.index(current) + int(amount.number), 0), len(options) - 1)]
        elif amount.number in levels:
            option = levels[int(amount.number)]
        else:
            return None
        return Setting(self.service, {self.field: option})


class FlagControl(NamedTuple):
    """A feature that is on or off. `name` is a key of the table `flags` in `values.toml`."""

    name: str
    service: str
    field: str
    on_values: tuple[Any, ...] = (True,)
    """In order of preference, if `options_attribute` lists the valid ones."""
    off_value: Any = False
    options_attribute: str | None = None

    def make_setting(self, entity: Entity, *, turn_on: bool) -> Setting | None:
        """Return the setting that switches the feature, or `None` if `entity` has no option for it."""
        values = self.on_values if turn_on else (self.off_value,)
        if self.options_attribute is None:
            return Setting(self.service, {self.field: values[0]})
        options = {
            str(option).lower(): option for option in entity.attributes.get(self.options_attribute) or ()
        }
        for value in values:
            if value in options:
                return Setting(self.service, {self.field: options[value]})
        return None


def match_choice(entity: Entity, controls: Sequence[ChoiceControl], value: str) -> Setting | None:
    """Return the setting for the option that `value` names: by spelling or synonym, else phonetically."""
    if not controls:
        return None
    words = get_value_words()
    key = make_lookup_key(value)
    mode_key = words.remove_mode_suffix(key)
    for control in controls:
        if value in control.get_options(entity):
            return Setting(control.service, {control.field: value})
    if value.startswith(("+", "-")):
        # A lookup key has no sign, so the step +1 would select the option 1.
        return None
    indexes = [
        PhoneticIndex((make_cached_lookup_key(str(option)), option) for option in control.get_options(entity))
        for control in controls
    ]
    attempts = (([key, mode_key], False), (words.get_mode_synonyms(mode_key), False), ([key], True))
    for keys, is_phonetic in attempts:
        for control, index in zip(controls, indexes, strict=True):
            for candidate_key in filter(None, keys):
                matches = index.get(candidate_key, phonetic=is_phonetic)
                if len(matches) == 1:
                    return Setting(control.service, {control.field: matches[0]})
    return _match_without_suffix(entity, controls, mode_key)


def _match_without_suffix(entity: Entity, controls: Sequence[ChoiceControl], key: str) -> Setting | None:
    """Return the setting for the one option that is `key` with a suffix: 月光模式 for 月光."""
    words = get_value_words()
    keys = {key, *words.get_mode_synonyms(key)} - {""}
    settings = [
        Setting(control.service, {control.field: option})
        for control in controls
        for option in control.get_options(entity)
        if words.remove_mode_suffix(make_cached_lookup_key(str(option))) in keys
    ]
    return settings[0] if len(settings) == 1 else None


def _number_options(options: Sequence[Any]) -> dict[int, Any]:
    """Return the options that are levels, in order, by the number in their name or else by position."""
    keys = {option: make_cached_lookup_key(str(option)) for option in options}
    matches = {
        option: match for option, key in keys.items() if (match := _NUMBERED_OPTION_PATTERN.fullmatch(key))
    }
    if len(matches) > 1 and len({match.group(1, 3) for match in matches.values()}) == 1:
        return dict(sorted((int(match[2]), option) for option, match in matches.items()))
    ranks = get_value_words().option_ranks
    ranked_options = sorted(
        (option for option in keys if keys[option] in ranks), key=lambda option: ranks[keys[option]]
    )
    return dict(enumerate(ranked_options, 1))
