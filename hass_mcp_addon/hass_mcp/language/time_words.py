"""The date and time words of all languages, merged from `data/<language>/times.toml`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from hass_mcp.language.data_files import load_language_data

type NumberedWords = dict[str, list[str]]
"""Words by the number that they denote. The keys are strings, as TOML requires."""


@dataclass(frozen=True, slots=True)
class TimeWords:
    """The keys of `times.toml`. A language omits those that it does not need."""

    now: list[str]
    fillers: list[str]
    """Whole words that are ignored."""
    particles: list[str]
    """Fillers that are written without surrounding spaces."""
    replacements: dict[str, str]
    """Substrings that are replaced before parsing."""

    ago_prefixes: list[str]
    """Before a duration: "last 3 days" and "-3d" both mean the instant three days ago."""
    ago_suffixes: list[str]
    indefinite_articles: list[str]
    """Words that mean 1 before a unit."""
    units: NumberedWords
    """By length in seconds."""

    morning: list[str]
    afternoon: list[str]
    evening: list[str]
    date_prepositions: list[str]
    """Fillers before a date that are also a day period in some language, such as German "am"."""
    meridiem_suffixes: list[str]
    """Day periods that make a preceding bare number an hour: "7 pm"."""
    clock_suffixes: list[str]
    """After an hour with optional minutes: "19 Uhr", "19.30 Uhr"."""
    hour_markers: list[str]
    """Between the hour and optional minutes: "7点30分"."""
    minute_markers: list[str]
    half_hour_markers: list[str]
    full_hour_markers: list[str]

    year_markers: list[str]
    """After the number, like `month_markers` and `day_markers`: "2026年12月31日"."""
    month_markers: list[str]
    day_markers: list[str]
    ordinal_suffixes: list[str]
    months: NumberedWords
    """January is 1."""
    weekdays: NumberedWords
    """Monday is 0."""
    unspaced_weekdays: NumberedWords
    """Weekdays that are written without surrounding spaces."""
    previous_weekday: list[str]
    """With a weekday: its latest occurrence before today."""
    week_modifiers: NumberedWords
    """With a weekday: its occurrence this many weeks before the current week."""
    relative_periods: dict[str, NumberedWords]
    """By `day`, `week`, `month` or `year`, then by the number of periods before the current one."""


@cache
def load_time_words() -> TimeWords:
    """Return the words of all languages together, since the language of an argument is unknown."""
    merged: dict[str, Any] = {}
    for table in load_language_data("times").values():
        _merge_table(merged, table)
    return TimeWords(**merged)


def _merge_table(target: dict[str, Any], source: Mapping[str, Any]) -> None:
    for key, value in source.items():
        if isinstance(value, dict):
            _merge_table(target.setdefault(key, {}), value)
        elif isinstance(value, list):
            target.setdefault(key, []).extend(value)
        else:
            target[key] = value


def find_number(numbered_words: NumberedWords, word: str) -> int | None:
    """Return the number that `word` denotes, or `None` if `numbered_words` lacks it."""
    for number, words in numbered_words.items():
        if word in words:
            return int(number)
    return None


def build_alternation(words: Iterable[str]) -> str:
    """Return a non-capturing regular expression group that matches the longest of `words`."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"


def remove_fillers(text: str) -> str:
    """Return `text` without commas, particles and filler words, separated by single spaces."""
    words = load_time_words()
    for separator in (",", *words.particles):
        text = text.replace(separator, " ")
    return " ".join(word for word in text.split() if word not in words.fillers)
