"""Parse the period of a question about the past, such as "last night", 昨天 or "letzten Monat"."""

import math
import re
import unicodedata
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cache
from typing import Any, NamedTuple

from addon_core.errors import InvalidInputError
from addon_core.normalization import HAN_PATTERN, convert_numerals, normalize_text
from hass_mcp.language.data_files import load_language_data
from hass_mcp.language.datetimes import TimeRange, make_recent_range, parse_time_range
from hass_mcp.language.durations import parse_duration
from hass_mcp.language.number_words import convert_number_words
from hass_mcp.language.time_words import build_alternation

_MAX_TEXT_LENGTH = 100
_MAX_QUOTED_LENGTH = 60
_SECONDS_PER_HOUR = 3600
_SECONDS_PER_DAY = 86400
_DAY_PART_HOURS = {
    "early": (0, 6),
    "morning": (5, 12),
    "noon": (11, 14),
    "afternoon": (12, 18),
    "evening": (18, 24),
    "night": (18, 32),
}
"""The first and the last hour, counted from the midnight that begins the day."""
_ISO_INTERVAL = re.compile(r"(\d{4}-\d\d-\d\d\S*)/(\d{4}-\d\d-\d\d\S*)")


class _Patterns(NamedTuple):
    """The compiled word lists of `periods.toml`. The English file describes each key."""

    fillers: re.Pattern[str]
    present: re.Pattern[str]
    since: re.Pattern[str]
    range: re.Pattern[str]
    recent: re.Pattern[str]
    ago: re.Pattern[str]
    last_night: re.Pattern[str]
    tonight: re.Pattern[str]
    weekend: re.Pattern[str]
    day_parts: dict[str, re.Pattern[str]]
    replacements: list[tuple[re.Pattern[str], str]]
    unit_seconds: dict[str, int]


def parse_period(text: str, time_zone: tzinfo, now: float) -> TimeRange:
    """Return the range that all of `text` denotes, limited to `now`. Raises `InvalidInputError`."""
    if len(text) <= _MAX_TEXT_LENGTH:
        parser = _PeriodParser(time_zone, now)
        if time_range := parser.parse_period(_normalize_period(text)):
            return time_range
    raise InvalidInputError(
        f"period {text[:_MAX_QUOTED_LENGTH]!r} is not a recognized period in the past. Write it like today, "
        "last night, last month, last 3 hours, since 7:00 or 2026-12-31. Omit it for the current state."
    )


def is_present(text: str) -> bool:
    """Return whether `text` is a word such as "now", which models send as a period."""
    return bool(_compile_patterns().present.fullmatch(_normalize_period(text[:_MAX_TEXT_LENGTH])))


def _normalize_period(text: str) -> str:
    patterns = _compile_patterns()
    # Only Han script is simplified, since dates and times need their punctuation.
    text = HAN_PATTERN.sub(lambda match: normalize_text(match[0]), unicodedata.normalize("NFKC", text))
    text = " ".join(text.lower().replace("_", " ").split()).rstrip("?!。")
    for pattern, replacement in patterns.replacements:
        text = pattern.sub(replacement, text)
    return " ".join(patterns.fillers.sub(" ", text).split())


class _PeriodParser:
    """Each method returns `None` unless it understands all of its text and the period has begun."""

    def __init__(self, time_zone: tzinfo, now: float) -> None:
        self._time_zone = time_zone
        self._now = datetime.fromtimestamp(now, time_zone)
        self._patterns = _compile_patterns()

    def parse_period(self, text: str) -> TimeRange | None:
        if match := _ISO_INTERVAL.fullmatch(text) or self._patterns.range.fullmatch(text):
            return self._parse_bounds(match[1].strip(), match[2].strip())
        if self._patterns.since.search(text):
            start_text = self._patterns.since.sub("", text).strip()
            start = self._parse_single_period(start_text) or self._parse_range(start_text, None)
            return start and TimeRange(start.start, math.ceil(self._now.timestamp()))
        return self._parse_single_period(text)

    def _parse_bounds(self, start_text: str, end_text: str) -> TimeRange | None:
        if time_range := self._parse_range(start_text, end_text):
            return time_range
        start, end = self._parse_single_period(start_text), self._parse_single_period(end_text)
        if start and end and start.start < end.end:
            return TimeRange(start.start, end.end)
        return None

    def _parse_single_period(self, text: str) -> TimeRange | None:
        today = self._now.date()
        yesterday = today - timedelta(days=1)
        night_hours = _DAY_PART_HOURS["night"]
        if self._patterns.last_night.fullmatch(text):
            return self._get_hours(yesterday, *night_hours)
        if self._patterns.tonight.fullmatch(text):
            # Before the evening, "heute Nacht" in a question about the past is the night that has ended.
            return self._get_hours(today, *night_hours) or self._get_hours(yesterday, *night_hours)
        if self._patterns.weekend.fullmatch(text):
            return self._get_hours(today - timedelta(days=(today.weekday() - 5) % 7), 0, 48)
        if self._patterns.ago.search(text):
            day_count, unit_seconds = self._parse_count(self._patterns.ago.sub("", text).strip())
            if unit_seconds == _SECONDS_PER_DAY:
                return self._get_hours(today - timedelta(days=day_count), 0, 24)
        return self._parse_range(text, text) or self._parse_day_part(text) or self._parse_recent(text)

    def _parse_day_part(self, text: str) -> TimeRange | None:
        for name, pattern in self._patterns.day_parts.items():
            day_text, match_count = pattern.subn("", text)
            if match_count != 1:
                continue
            hours = _DAY_PART_HOURS[name]
            if not (day_text := day_text.strip()):
                today = self._now.date()
                return self._get_hours(today, *hours) or self._get_hours(today - timedelta(days=1), *hours)
            if day := self._parse_day(day_text):
                return self._get_hours(day, *hours)
        return None

    def _parse_day(self, text: str) -> date | None:
        time_range = self._parse_range(text, text)
        if time_range is None:
            return None
        first_day, last_day = (
            datetime.fromtimestamp(timestamp, self._time_zone).date()
            for timestamp in (time_range.start, max(time_range.end - 2, time_range.start))
        )
        return first_day if first_day == last_day else None

    def _parse_recent(self, text: str) -> TimeRange | None:
        """Parse a length of time that ends now: "last 3 days", 最近一小时, "24h" or "past week"."""
        text = self._patterns.recent.sub("", text).strip()
        seconds = parse_duration(text) or math.prod(self._parse_count(text))
        if not seconds or ":" in text:
            return None
        return make_recent_range(seconds / _SECONDS_PER_HOUR, self._now.timestamp())

    def _parse_count(self, text: str) -> tuple[int, int]:
        """Return the number and the unit's seconds in "three days", or zeros for other text."""
        if match := re.fullmatch(r"(\d{0,4}) ?(\D+)", convert_number_words(convert_numerals(text))):
            return int(match[1] or 1), self._patterns.unit_seconds.get(match[2], 0)
        return 0, 0

    def _parse_range(self, start_text: str, end_text: str | None) -> TimeRange | None:
        if start_text == end_text and self._is_clock_time(start_text):
            return None
        try:
            return parse_time_range(start_text, end_text, self._time_zone, self._now.timestamp())
        except InvalidInputError:
            return None

    def _is_clock_time(self, text: str) -> bool:
        """A time without a date is an instant, but as both bounds it would span a day."""
        start = self._parse_range(text, None)
        return start is not None and datetime.fromtimestamp(start.start, self._time_zone).time() != time()

    def _get_hours(self, day: date, first_hour: int, last_hour: int) -> TimeRange | None:
        midnight = datetime.combine(day, time(), self._time_zone)
        start, end = ((midnight + timedelta(hours=hour)).timestamp() for hour in (first_hour, last_hour))
        if start >= self._now.timestamp():
            return None
        return TimeRange(int(start), math.ceil(min(end, self._now.timestamp())))


def _build_word_pattern(words: list[str]) -> str:
    """Match whole words in Latin script. Han script has no spaces between words."""
    return rf"(?<![a-zäöüß]){build_alternation(words)}(?![a-zäöüß])"


@cache
def _compile_patterns() -> _Patterns:
    tables: list[dict[str, Any]] = list(load_language_data("periods").values())

    def build_pattern(key: str) -> str:
        return _build_word_pattern([*table.get(key, ()) for table in tables])

    return _Patterns(
        fillers=re.compile(build_pattern("fillers")),
        present=re.compile(build_pattern("present")),
        since=re.compile(f"^{build_pattern('since_prefixes')}|{build_pattern('since_suffixes')}$"),
        range=re.compile(
            f"(?:{build_pattern('range_prefixes')})?(.+?){build_pattern('range_separators')}(.+)"
        ),
        recent=re.compile(f"^{build_pattern('recent_prefixes')}"),
        ago=re.compile(f"^{build_pattern('ago_prefixes')}|{build_pattern('ago_suffixes')}$"),
        last_night=re.compile(build_pattern("last_night")),
        tonight=re.compile(build_pattern("tonight")),
        weekend=re.compile(build_pattern("weekend")),
        day_parts={name: re.compile(f"{build_pattern(name)}$") for name in _DAY_PART_HOURS},
        replacements=[
            (re.compile(_build_word_pattern([phrase])), replacement)
            for table in tables
            for phrase, replacement in table["replacements"].items()
        ],
        unit_seconds={
            word: int(seconds)
            for table in tables
            for seconds, words in table["units"].items()
            for word in words
        },
    )
