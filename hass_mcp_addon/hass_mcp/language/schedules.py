"""Parse the arguments `when` and `duration`. An expression is understood whole or refused."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

from addon_core.errors import AmbiguousError, InvalidInputError
from hass_mcp.language.calendar_phrases import CalendarPhrase, CalendarPhraseParser
from hass_mcp.language.dates import parse_date_range
from hass_mcp.language.durations import parse_duration
from hass_mcp.language.schedule_words import (
    ScheduleWords,
    build_word_pattern,
    load_schedule_words,
    normalize_letters,
)
from hass_mcp.language.time_words import remove_fillers
from hass_mcp.language.value_words import get_value_words

MAX_DELAY_DAYS = 366
_DAY = 86_400
_HALF_DAY = _DAY // 2
_EARLIEST_MORNING = 5 * 3600 + 1800
"""On a named day, an earlier time without a day period may as well mean the afternoon."""
_NIGHT_END_HOUR = 4
"""Before this hour, a person who has not slept yet says "tomorrow" for the day that has already begun."""
_MAX_TEXT_LENGTH = 100
_ISO_DATETIME = re.compile(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d(:\d\d(\.\d+)?)?(z|[+-]\d\d(:?\d\d)?)?")
_ISO_DURATION = re.compile(r"p(?:(\d+)d)?(?:t(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?)?")


@dataclass(frozen=True, slots=True)
class Recurrence:
    """A local time of day on some days of the week. Monday is 0."""

    weekdays: tuple[int, ...]
    seconds: int

    def get_next_time(self, after: float, time_zone: tzinfo) -> float:
        """Return the first occurrence that is later than the Unix time `after`."""
        days = _iter_days(datetime.fromtimestamp(after, time_zone).date(), self.weekdays)
        timestamps = (_get_timestamp(day, self.seconds, time_zone) for day in days)
        return next(timestamp for timestamp in timestamps if timestamp > after)


@dataclass(frozen=True, slots=True)
class Schedule:
    """When a timer expires."""

    due_at: float
    is_delay: bool = False
    """Whether it counts elapsed time, which a change of the system clock does not affect."""
    recurrence: Recurrence | None = None


def parse_when(text: str, now: datetime) -> Schedule | None:
    """Return the schedule that `text` means at the aware time `now`, or `None` if it means "now"."""
    normalized = _normalize_argument("when", text)
    if any(normalized in words.immediately for words in load_schedule_words()):
        return None
    schedule = _find_schedule(normalized, now)
    if schedule is None:
        raise InvalidInputError(
            f"Nothing was done: when {text!r} is not understood. Give a delay (in 10 minutes), "
            "a time (tomorrow 07:00, or ISO 8601) or a repeat (daily 22:00, weekdays 06:30). "
            "How long an action lasts belongs in duration."
        )
    if not 0 < schedule.due_at - now.timestamp() <= MAX_DELAY_DAYS * _DAY:
        raise InvalidInputError(
            f"Nothing was done: when must be in the next {MAX_DELAY_DAYS} days. "
            f"It is now {now.isoformat(timespec='seconds')}."
        )
    return schedule


def parse_duration_argument(text: str) -> float:
    """Return the seconds in the argument `duration`, or raise `InvalidInputError`."""
    normalized = _normalize_argument("duration", text)
    for words in load_schedule_words():
        seconds = _find_seconds(_strip_affixes(normalized, words.duration_prefixes, words.duration_suffixes))
        if seconds is not None and 1 <= seconds <= MAX_DELAY_DAYS * _DAY:
            return seconds
    raise InvalidInputError(
        f"Nothing was done: duration {text!r} is not a length of time with a unit (30 minutes), "
        f"from 1 second to {MAX_DELAY_DAYS} days."
    )


def _normalize_argument(name: str, text: str) -> str:
    if len(text) > _MAX_TEXT_LENGTH:
        raise InvalidInputError(f"Nothing was done: {name} has at most {_MAX_TEXT_LENGTH} characters.")
    return normalize_letters(text).rstrip(".。!")


def _find_schedule(text: str, now: datetime) -> Schedule | None:
    if _ISO_DATETIME.fullmatch(text):
        with suppress(ValueError, OverflowError):
            value = datetime.fromisoformat(text.upper())
            return Schedule(value.replace(tzinfo=value.tzinfo or now.tzinfo).timestamp())
        return None
    languages = load_schedule_words()
    for words in languages:
        with suppress(ValueError, OverflowError):
            return _resolve_phrase(CalendarPhraseParser(text, words).parse_phrase(), now)
    for words in languages:
        if (seconds := _find_delay(text, words, languages)) is not None:
            return Schedule(now.timestamp() + seconds, is_delay=True)
    return None


def _find_delay(text: str, words: ScheduleWords, languages: Sequence[ScheduleWords]) -> float | None:
    length = _strip_affixes(text, words.delay_prefixes, words.delay_suffixes)
    # `parse_duration` would read the invalid times 25:00 and 25点5分 as lengths.
    is_clock = any(clock.search(length) for language in languages for clock in language.clocks)
    if ":" in length or (is_clock and length == text):
        return None
    if get_value_words().duration_prefixes.split_prefix(length)[0]:  # "For 10 minutes" is a duration.
        return None
    return _find_seconds(length)


def _strip_affixes(text: str, prefixes: Sequence[str], suffixes: Sequence[str]) -> str:
    return re.sub(f"^{build_word_pattern(prefixes)}|{build_word_pattern(suffixes)}$", "", text).strip()


def _find_seconds(text: str) -> float | None:
    if match := _ISO_DURATION.fullmatch(text):
        days, hours, minutes, seconds = map(int, match.groups("0"))
        return days * _DAY + hours * 3600 + minutes * 60 + seconds
    return parse_duration(text)


def _resolve_phrase(phrase: CalendarPhrase, now: datetime) -> Schedule:
    time_zone = now.tzinfo
    assert time_zone is not None
    days = _get_candidate_days(phrase, now.date())
    times = [phrase.seconds]
    if phrase.is_12_hour:
        if phrase.day_offset == 0 or not (phrase.weekdays or phrase.day_offset or phrase.date_text):
            times = [phrase.seconds % _HALF_DAY + half_days * _HALF_DAY for half_days in (0, 1, 2)]
            times = [seconds for seconds in times if seconds <= _DAY]
        elif phrase.seconds < _EARLIEST_MORNING:
            choices = [format_time_of_day(phrase.seconds + offset) for offset in (0, _HALF_DAY)]
            raise AmbiguousError(
                f"Nothing was done. Ask if {' or '.join(choices)} is meant.", choices=choices
            )
    if phrase.is_repeating:
        extra_days, seconds = divmod(phrase.seconds, _DAY)
        recurrence = Recurrence(tuple(sorted((day + extra_days) % 7 for day in phrase.weekdays)), seconds)
        return Schedule(recurrence.get_next_time(now.timestamp(), time_zone), recurrence=recurrence)
    timestamps = sorted(_get_timestamp(day, seconds, time_zone) for day in days for seconds in times)
    due_at = next((value for value in timestamps if value > now.timestamp()), timestamps[-1])
    _refuse_earlier_reading(phrase, datetime.fromtimestamp(due_at, time_zone), now)
    return Schedule(due_at)


def _refuse_earlier_reading(phrase: CalendarPhrase, due: datetime, now: datetime) -> None:
    """Raise `AmbiguousError` if `phrase` may as well mean a time between `now` and `due`."""
    if phrase.day_offset and now.hour < _NIGHT_END_HOUR:
        earlier = due - timedelta(days=1)
    elif phrase.may_be_12_hour and not (phrase.day_offset or phrase.weekdays or phrase.date_text):
        earlier = due - timedelta(hours=12)
    else:
        return
    if earlier > now:
        choices = [value.strftime("%Y-%m-%dT%H:%M") for value in (earlier, due)]
        raise AmbiguousError(
            f"Nothing was done. It is now {now:%Y-%m-%dT%H:%M}. Ask if {' or '.join(choices)} is meant, "
            "and give that as when.",
            choices=choices,
        )


def _get_candidate_days(phrase: CalendarPhrase, today: date) -> list[date]:
    """Return the days that `phrase` may mean. Yesterday's night includes the first hours of today."""
    yesterday, tomorrow = today - timedelta(days=1), today + timedelta(days=1)
    if phrase.date_text:
        return [_parse_future_date(phrase.date_text, today)]
    if phrase.day_offset == 0:
        return [yesterday, today]
    if phrase.day_offset:
        return [today + timedelta(days=phrase.day_offset)]
    if phrase.is_next_week:
        return [today + timedelta(days=7 - today.weekday() + phrase.weekdays[0])]
    if phrase.weekdays:
        return list(_iter_days(tomorrow if phrase.excludes_today else yesterday, phrase.weekdays))
    return [yesterday, today, tomorrow]


def _parse_future_date(text: str, today: date) -> date:
    # The shared date parser would skip the fillers of other languages.
    if not re.search(r"\d", text) or remove_fillers(text) != text:
        raise ValueError(f"{text!r} is not a date")
    # A date without a year resolves to its latest occurrence up to the reference day.
    days = parse_date_range(text, today + timedelta(days=364))
    if days.day_count > 1:
        raise ValueError(f"{text!r} is not a single day")
    return days.start


def _iter_days(first_day: date, weekdays: Sequence[int]) -> Iterator[date]:
    """Yield the days among `weekdays` in the two weeks from `first_day`."""
    days = (first_day + timedelta(days=offset) for offset in range(14))
    return (day for day in days if day.weekday() in weekdays)


def _get_timestamp(day: date, seconds: int, time_zone: tzinfo) -> float:
    """A time that daylight saving time repeats is its first occurrence; a skipped one is an hour later."""
    return (datetime.combine(day, time(), time_zone) + timedelta(seconds=seconds)).timestamp()


def format_time_of_day(seconds: int) -> str:
    """Return `seconds` since midnight as `HH:MM`."""
    return f"{seconds // 3600:02}:{seconds % 3600 // 60:02}"
