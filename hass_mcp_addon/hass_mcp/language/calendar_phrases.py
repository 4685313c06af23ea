"""Split a phrase such as "weekdays at half past six in the morning" into its days and its time of day."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from addon_core.normalization import convert_numerals
from hass_mcp.language.number_words import convert_number_words
from hass_mcp.language.schedule_words import ClockFormat, ScheduleWords, WordGroups, build_word_pattern
from hass_mcp.language.time_words import build_alternation

EVERY_DAY = (0, 1, 2, 3, 4, 5, 6)
_HOUR = 3600
_HALF_DAY = 12 * _HOUR
_PERIOD_HOURS = {
    "morning": (0, 12),
    "forenoon": (5, 13),
    "noon": (10, 15),
    "afternoon": (12, 24),
    "evening": (16, 28),
    "night": (18, 30),
    "midnight": (22, 28),
}
"""The hours of each day period. Those from 24 are on the following day: "tonight at 1"."""
_PERIOD_DEFAULT_HOURS = {"noon": 12, "midnight": 24}
_DIGITAL_CLOCK = ClockFormat(r"{hour}:(?P<minute>\d\d)(?::(?P<second>\d\d))?(?!\d)", is_24_hour=True)
_MACHINE_TIME = re.compile(r"^[\d:]+$|(?<![\d:.])0\d[:.]")
_BARE_CLOCK = r"{hour}(?:[ .](?P<minute>\d\d?))?"


@dataclass(frozen=True, slots=True)
class CalendarPhrase:
    """A time of day and what selects its days. At most one of the three selectors is set."""

    seconds: int
    """Since midnight. It exceeds one day for a time after the following midnight."""
    is_12_hour: bool
    """Whether the words fit `seconds` plus twelve hours as well."""
    may_be_12_hour: bool
    """Whether it is on the 24-hour clock, but people also say it for twelve hours later: "um 8 Uhr"."""
    weekdays: tuple[int, ...]
    day_offset: int | None
    date_text: str
    is_repeating: bool
    is_next_week: bool
    excludes_today: bool


class CalendarPhraseParser:
    """Removes each part that it recognizes from one text. Raises `ValueError` for contradictory parts."""

    def __init__(self, text: str, words: ScheduleWords) -> None:
        self._text = text
        self._words = words

    def parse_phrase(self) -> CalendarPhrase:
        """Return the parts of the text. What remains of it is `date_text`."""
        words = self._words
        self._expand_contractions()
        repeat_days = self._take_group(words.weekday_sets) or self._take_weekday_range()
        weekdays = sorted(map(int, {*(repeat_days or ""), *self._take_groups(words.weekdays)}))
        day_offset = self._take_group(words.day_offsets)
        period = self._take_group(words.day_periods)
        is_next_week = self._take_words(words.next_week)
        excludes_today = self._take_words(words.next_occurrence)
        is_repeating = self._take_words(words.every) or repeat_days is not None
        if self._take_words(words.this_week) and is_repeating:
            raise ValueError("A repeat cannot be limited to this week")
        if is_repeating and not weekdays and period:  # "Every evening"
            weekdays = list(EVERY_DAY)
        self._convert_numbers()
        # A model writes a 24-hour time as digits alone, or with a leading zero.
        is_spoken = not _MACHINE_TIME.search(self._text)
        seconds, is_12_hour = self._take_time_of_day(period, has_day=bool(weekdays or day_offset))
        may_be_12_hour = is_spoken and not (period or is_12_hour) and _HOUR <= seconds < _HALF_DAY + _HOUR
        self._take_words(words.fillers)
        date_text = " ".join(self._text.replace(",", " ").split())
        if sum(map(bool, (weekdays, day_offset, date_text))) > 1:
            raise ValueError("The day is given twice, or a word is unknown")
        if (is_repeating and not weekdays) or (len(weekdays) > 1 and not is_repeating):
            raise ValueError("The days of the repeat are unclear")
        if (is_next_week or excludes_today) and (is_repeating or not weekdays):
            raise ValueError("'next' needs one weekday")
        return CalendarPhrase(
            seconds,
            is_12_hour,
            may_be_12_hour,
            tuple(weekdays),
            int(day_offset) if day_offset else None,
            date_text,
            is_repeating,
            is_next_week,
            excludes_today,
        )

    def _expand_contractions(self) -> None:
        words = self._words
        text = re.sub(
            build_word_pattern(words.replacements), lambda match: words.replacements[match[0]], self._text
        )
        if words.weekday_suffixes:
            names = build_alternation(_index_groups(words.weekdays))
            text = re.sub(
                rf"\b({names})({build_alternation(words.weekday_suffixes)})\b",
                lambda match: f"{match[1]} {words.weekday_suffixes[match[2]]}",
                text,
            )
        if words.weekday_prefixes:
            numeral = build_alternation(words.weekday_numerals)
            further_numerals = f"(?:{words.weekday_numeral_separators}{numeral}(?!{words.hour_lookahead}))*"
            text = re.sub(
                f"{build_alternation(words.weekday_prefixes)}({numeral}{further_numerals})",
                lambda match: re.sub(numeral, self._spell_weekday, match[1]),
                text,
            )
        self._text = text

    def _spell_weekday(self, numeral: re.Match[str]) -> str:
        return f" {self._words.weekdays[str(self._words.weekday_numerals[numeral[0]])][0]} "

    def _take_words(self, words: Iterable[str]) -> bool:
        self._text, count = re.subn(build_word_pattern(words), " ", self._text)
        return count > 0

    def _take_groups(self, groups: WordGroups) -> set[str]:
        """Remove the words of `groups`, longest first, and return the keys of those that occurred."""
        keys = _index_groups(groups)
        found_words = re.findall(build_word_pattern(keys), self._text)
        self._take_words(keys)
        return {keys[word] for word in found_words}

    def _take_group(self, groups: WordGroups) -> str | None:
        keys = self._take_groups(groups)
        if keys in ({"afternoon", "evening"}, {"afternoon", "night"}):  # "Tonight at 9 pm"
            return "afternoon"
        if keys in ({"morning", "night"}, {"midnight", "night"}):  # "Tonight at 1 am"
            return "midnight"
        if len(keys) > 1:
            raise ValueError(f"{sorted(keys)} contradict each other")
        return next(iter(keys), None)

    def _take_weekday_range(self) -> str | None:
        """Remove a range such as "Monday to Friday", and return the digits of its weekdays."""
        keys = _index_groups(self._words.weekdays)
        name = f"({build_word_pattern(keys)})"
        every = f"(?:{build_alternation(self._words.every)} )?"  # What "montags" was expanded to.
        separator = build_alternation(self._words.range_separators)
        match = re.search(f"{name} *{every}{separator} *{name}", self._text)
        if not match:
            return None
        self._remove_match(match)
        self._take_words(self._words.range_prefixes)
        first, last = int(keys[match[1]]), int(keys[match[2]])
        return "".join(str((first + index) % 7) for index in range((last - first) % 7 + 1))

    def _remove_match(self, match: re.Match[str]) -> None:
        self._text = f"{self._text[: match.start()]} {self._text[match.end() :]}"

    def _convert_numbers(self) -> None:
        """Convert word by word, because "seven thirty" is two numbers."""
        text = re.sub(r"\b([a-z]+ty)[ -](?=[a-z])", _join_tens, convert_numerals(self._text))
        self._text = " ".join(re.sub("[a-z]+", lambda match: _convert_word(match[0]), text).split())

    def _take_time_of_day(self, period: str | None, *, has_day: bool) -> tuple[int, bool]:
        for clock in self._get_clock_formats(allows_bare_hour=has_day or period is not None):
            if match := clock.search(self._text):
                self._remove_match(match)
                return _convert_clock(match, clock, period)
        if period not in _PERIOD_DEFAULT_HOURS:
            raise ValueError("There is no time of day")
        return _PERIOD_DEFAULT_HOURS[period] * _HOUR, False

    def _get_clock_formats(self, *, allows_bare_hour: bool) -> Sequence[ClockFormat]:
        preposition = build_word_pattern(self._words.clock_prepositions)
        formats = [_DIGITAL_CLOCK, *self._words.clocks, ClockFormat(f"{preposition} {_BARE_CLOCK}")]
        if allows_bare_hour:
            formats.append(ClockFormat(f"{_BARE_CLOCK}$"))
        return formats


def _index_groups(groups: WordGroups) -> dict[str, str]:
    return {word: key for key, words in groups.items() for word in words}


def _convert_word(word: str) -> str:
    digits = convert_number_words(word)
    return digits if digits.isdecimal() else word


def _join_tens(match: re.Match[str]) -> str:
    """Make one word of "forty five"."""
    next_word = re.split("[^a-z]", match.string[match.end() :])[0]
    return match[1] if _convert_word(match[1] + next_word).isdecimal() else match[0]


def _convert_clock(match: re.Match[str], clock: ClockFormat, period: str | None) -> tuple[int, bool]:
    """Return the seconds since midnight, and whether they may be twelve hours later."""
    fields = match.groupdict()
    hour, minute, second = (int(fields.get(name) or 0) for name in ("hour", "minute", "second"))
    seconds = hour * _HOUR + (clock.offset + clock.direction * minute) * 60 + second
    if minute > 59 or second > 59 or not 0 <= seconds <= 2 * _HALF_DAY:
        raise ValueError(f"{match[0]!r} is out of range")
    if period is None:
        return seconds, not clock.is_24_hour and 1 <= hour <= 12
    if period == "afternoon" and hour == 12 and seconds < _HALF_DAY:
        raise ValueError(f"{match[0]!r} may be before noon or before midnight")  # "Quarter to 12 pm"
    first_hour, end_hour = _PERIOD_HOURS[period]
    for half_days in (0, 1, 2, -1) if hour <= 12 else (0,):
        if first_hour * _HOUR <= seconds + half_days * _HALF_DAY < end_hour * _HOUR:
            return seconds + half_days * _HALF_DAY, False
    raise ValueError(f"{match[0]!r} is not in the {period}")
