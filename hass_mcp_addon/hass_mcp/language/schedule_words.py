"""The words for future times of each language, from `data/<language>/schedules.toml` and `times.toml`."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from addon_core.normalization import normalize_text
from hass_mcp.language.data_files import load_language_data
from hass_mcp.language.time_words import build_alternation

_LETTERS_PATTERN = re.compile(r"[^\W\d_]+")

type WordGroups = Mapping[str, Sequence[str]]


class ClockFormat(NamedTuple):
    """One way to say a time of day, which is `hour` * 60 + `offset` + `direction` * `minute` minutes."""

    pattern: str
    """A regular expression with the placeholders `{hour}` and `{minute}`."""
    offset: int = 0
    direction: int = 1
    is_24_hour: bool = False

    def search(self, text: str) -> re.Match[str] | None:
        """Return the first occurrence of this format in `text`."""
        hour, minute = (rf"(?<![\d:])(?P<{name}>\d\d?)(?!\d)" for name in ("hour", "minute"))
        return re.search(self.pattern.format(hour=hour, minute=minute), text)


@dataclass(frozen=True, slots=True)
class ScheduleWords:
    """The words of one language. Languages are not merged, because "am" is English and German."""

    immediately: Sequence[str]
    delay_prefixes: Sequence[str]
    delay_suffixes: Sequence[str]
    duration_prefixes: Sequence[str]
    all_timers: Sequence[str]
    """Names with which `cancel_timer` cancels every timer."""
    fillers: Sequence[str]
    replacements: Mapping[str, str]
    """Phrases that are replaced before parsing."""
    clocks: Sequence[ClockFormat]
    """In order of precedence."""
    day_periods: WordGroups
    day_offsets: WordGroups
    """By the number of days after today."""
    weekdays: WordGroups
    """Monday is 0."""
    weekday_sets: WordGroups
    """Repeats, by the digits of their weekdays."""
    every: Sequence[str]
    this_week: Sequence[str]
    """Words that rule out a repeat: "this weekend"."""
    next_week: Sequence[str]
    """With a weekday: its occurrence in the next calendar week."""
    range_prefixes: Sequence[str]
    range_separators: Sequence[str]
    next_occurrence: Sequence[str] = ()
    """With a weekday: its first occurrence after today."""
    duration_suffixes: Sequence[str] = ()
    clock_prepositions: Sequence[str] = ()
    """Words that make a bare number an hour."""
    weekday_suffixes: Mapping[str, str] = frozendict()
    """Endings of a weekday, and the word that each stands for: "Mondays" is "every Monday"."""
    weekday_prefixes: Sequence[str] = ()
    """Words before one or more of `weekday_numerals`: 周一三五."""
    weekday_numerals: Mapping[str, int] = frozendict()
    weekday_numeral_separators: str = ""
    """A regular expression for the text between two of `weekday_numerals`."""
    hour_lookahead: str = ""
    """A regular expression for the text after a numeral that makes it an hour instead of a weekday."""


def normalize_letters(text: str) -> str:
    """Normalize the letters and spaces in `text`, and keep its numerals and symbols."""
    text = _LETTERS_PATTERN.sub(lambda match: normalize_text(match[0]), unicodedata.normalize("NFKC", text))
    return " ".join(text.split())


def build_word_pattern(words: Iterable[str]) -> str:
    """Return a regular expression for any of `words`, except as a part of a longer Latin word."""
    return f"(?<![a-z]){build_alternation(words)}(?![a-z])" if words else "(?!)"


@cache
def load_schedule_words() -> list[ScheduleWords]:
    """Return the normalized words of each language."""
    time_tables = load_language_data("times")
    languages = []
    tables = load_language_data("schedules")
    # English is tried first, because German would skip the "am" of "12:30 am" as a preposition.
    for language, table in ({"en": tables["en"]} | tables).items():
        time_table = time_tables[language]
        table["weekdays"] = time_table.get("weekdays") or time_table["unspaced_weekdays"]
        table["immediately"] += time_table["now"]
        table["replacements"] = {
            normalize_letters(phrase): replacement for phrase, replacement in table["replacements"].items()
        }
        clocks = [ClockFormat(**clock) for clock in table.pop("clocks")]
        languages.append(ScheduleWords(clocks=clocks, **_normalize_values(table)))
    return languages


def _normalize_values(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _normalize_values(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(normalize_letters, value))
    if isinstance(value, str):
        return normalize_letters(value)
    return value
