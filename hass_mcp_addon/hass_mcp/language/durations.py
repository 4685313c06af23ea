"""Parse a duration such as `1 hour 30 minutes`."""

import math
import re

from hass_mcp.language.number_words import (
    NUMBER_PATTERN,
    convert_number_words,
    parse_digits,
    prepare_number_text,
)
from hass_mcp.language.value_words import get_value_words

_COMPONENT_PATTERN = re.compile(rf"({NUMBER_PATTERN}) ?-?(\D+)")
_CLOCK_PATTERN = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))?")


def parse_duration(text: str) -> float | None:
    """Return the seconds in `text`, or `None` unless all of it is a duration with units, or `H:MM[:SS]`."""
    words = get_value_words()
    _, text = words.duration_prefixes.split_prefix(prepare_number_text(text))
    if match := _CLOCK_PATTERN.fullmatch(text):
        hours, minutes, seconds = map(int, match.groups("0"))
        return hours * 3600 + minutes * 60 + seconds
    if text in words.standalone_durations.words:
        return words.duration_units.meanings[text]
    # Some units contain an article ("quarter of an hour"), which must not become a number.
    text = words.duration_units.pattern.sub(_join_unit_words, text)
    return _sum_components(convert_number_words(text))


def parse_duration_change(text: str) -> float | None:
    """Return the signed seconds in a change such as "+5 minutes" or "10 minutes less"."""
    words = get_value_words()
    text = prepare_number_text(text)
    if text.startswith(("+", "-")):
        direction, text = int(f"{text[0]}1"), text[1:]
    else:
        step_word, text = words.steps.split_affix(text)
        if not step_word:
            return None
        direction = words.steps.meanings[step_word].direction
    seconds = parse_duration(words.relative_markers.split_prefix(text)[1])
    return None if seconds is None else direction * seconds


def mentions_time(text: str) -> bool:
    """Return whether `text` contains a duration, a time of day or a word such as "tomorrow"."""
    words = get_value_words()
    text = prepare_number_text(text)
    if _CLOCK_PATTERN.search(text) or words.time_words.pattern.search(text):
        return True
    unit = words.duration_units.pattern.pattern
    return bool(re.search(rf"(?:[\d½ ]|^){unit}", convert_number_words(text)))


def _join_unit_words(match: re.Match[str]) -> str:
    """Return a synonym without spaces for the duration unit in `match`."""
    meanings = get_value_words().duration_units.meanings
    if " " not in match[0]:
        return match[0]
    return next(word for word in meanings if " " not in word and meanings[word] == meanings[match[0]])


def _sum_components(text: str) -> float | None:
    words = get_value_words()
    if not text or _COMPONENT_PATTERN.sub("", text):
        return None
    total_seconds = 0.0
    previous_unit_seconds = math.inf
    for digits, unit_text in _COMPONENT_PATTERN.findall(text):
        number = parse_digits(digits)
        unit_seconds = words.duration_units.meanings.get(words.conjunctions.remove_all(unit_text).strip(", "))
        if number is None or unit_seconds is None or unit_seconds >= previous_unit_seconds:
            return None
        total_seconds += number * unit_seconds
        previous_unit_seconds = unit_seconds
    return total_seconds
