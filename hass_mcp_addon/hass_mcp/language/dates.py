"""Parse a day, week, month or year from normalized text."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from addon_core.errors import AmbiguousError
from hass_mcp.language.time_words import build_alternation, find_number, load_time_words, remove_fillers

_COMPACT_DATE = re.compile(r"(\d{4})(\d\d)(\d\d)")
_YEAR_LAST_DATE = re.compile(
    r"(?P<first>\d\d?)(?P<separator>[-/.]) ?(?P<second>\d\d?)"
    r"(?:(?P=separator) ?(?P<year>\d{4})|\.(?P<short_year>\d\d)|\.)?"
)
_DAYS_PER_WEEK = 7
_MONTHS_PER_YEAR = 12


class DateRange(NamedTuple):
    """Consecutive days. `end` is the day after the last one."""

    start: date
    end: date

    @property
    def day_count(self) -> int:
        """The number of days in the range."""
        return (self.end - self.start).days


class _DateFields(NamedTuple):
    year: int | None
    month: int | None
    day: int | None


def parse_date_range(text: str, today: date) -> DateRange:
    """Return the days that `text` denotes. Raises `ValueError` if it is not a date."""
    text = remove_fillers(text)
    words = load_time_words()
    for weekday, names in words.weekdays.items():
        if match := re.fullmatch(rf"(.*?)\b{build_alternation(names)}\b\.?(.*)", text):
            qualifier = " ".join(f"{match[1]} {match[2]}".split())
            return _get_enclosing_period(_resolve_weekday(int(weekday), qualifier, today), "day")
    for unit, phrases in words.relative_periods.items():
        if (periods_ago := find_number(phrases, text)) is not None:
            return _get_past_period(today, unit, periods_ago)
    return _resolve_date_fields(_parse_date_fields(text), today)


def _resolve_weekday(weekday: int, qualifier: str, today: date) -> date:
    """`qualifier` selects the occurrence: a week, a date, "last", or empty for the latest up to today."""
    words = load_time_words()
    if not qualifier or qualifier in words.previous_weekday:
        latest = today - timedelta(days=1) if qualifier else today
        return latest - timedelta(days=(latest.weekday() - weekday) % _DAYS_PER_WEEK)
    if (weeks_ago := find_number(words.week_modifiers, qualifier)) is not None:
        period = _get_past_period(today, "week", weeks_ago)
    else:
        period = parse_date_range(qualifier, today)
    day = period.start + timedelta(days=(weekday - period.start.weekday()) % _DAYS_PER_WEEK)
    if period.day_count > _DAYS_PER_WEEK or day >= period.end:
        raise ValueError(f"{qualifier!r} does not contain weekday {weekday} exactly once")
    return day


def _resolve_date_fields(fields: _DateFields, today: date) -> DateRange:
    """A date without a year is its latest occurrence up to `today`."""
    month = 1 if fields.month is None else fields.month
    day = 1 if fields.day is None else fields.day
    year = fields.year
    if not year:
        year = today.year - 1 if (month, day) > (today.month, today.day) else today.year
    start = date(year, month, day)
    if fields.day:
        return _get_enclosing_period(start, "day")
    return _get_enclosing_period(start, "month" if fields.month else "year")


def _parse_date_fields(text: str) -> _DateFields:
    for parse_format in (_parse_year_first, _parse_year_last, _parse_month_name):
        if fields := parse_format(text):
            return fields
    raise ValueError(f"{text!r} matches no date format")


def _parse_year_first(text: str) -> _DateFields | None:
    """Parse `2026`, `2026-12`, `2026/12/31`, `20261231`, `2026年12月31日` or `12月31日`."""
    words = load_time_words()
    year_marker = build_alternation(words.year_markers)
    month_marker = build_alternation(words.month_markers)
    day = rf"(\d\d?){build_alternation(words.day_markers)}?"
    month_and_day = rf"(\d\d?)(?:{month_marker}|(?:[-/.]|{month_marker}) ?{day})?"
    full_date = rf"(\d{{4}})(?:{year_marker}|(?:[-/.]|{year_marker}) ?{month_and_day})?"
    if match := re.fullmatch(full_date, text) or _COMPACT_DATE.fullmatch(text):
        return _make_date_fields(*match.groups())
    if match := re.fullmatch(rf"(\d\d?){month_marker}(?:{day})?", text):
        return _make_date_fields(None, *match.groups())
    return None


def _parse_year_last(text: str) -> _DateFields | None:
    """Parse `31.12.2026`, `31.12.26`, `31.12.`, `31/12/2026` or `12/31/2026`."""
    match = _YEAR_LAST_DATE.fullmatch(text)
    if not match:
        return None
    year = None
    if match["year"]:
        year = int(match["year"])
    elif match["short_year"]:
        year = 2000 + int(match["short_year"])
    first, second = int(match["first"]), int(match["second"])
    if match["separator"] != ".":  # Only dotted dates always have the day first.
        if second > _MONTHS_PER_YEAR:
            return _DateFields(year, month=first, day=second)
        if first != second and first <= _MONTHS_PER_YEAR:
            raise AmbiguousError(
                f"{text} could be day {first} of month {second} or day {second} of month {first}. "
                "Write it as year-month-day."
            )
    return _DateFields(year, month=second, day=first)


def _parse_month_name(text: str) -> _DateFields | None:
    """Parse `december`, `31 december 2026`, `31. dezember` or `dec 31st 2026`."""
    words = load_time_words()
    day = rf"(\d\d?){build_alternation(words.ordinal_suffixes)}?"
    match = re.fullmatch(rf"(?:{day} ?)?([^\W\d]+)\.?(?: {day})?(?: (\d{{4}}))?", text)
    if not match:
        return None
    leading_day, month_name, trailing_day, year = match.groups()
    month = find_number(words.months, month_name)
    if month is None or (leading_day and trailing_day):
        return None
    return _make_date_fields(year, month, leading_day or trailing_day)


def _make_date_fields(*values: str | int | None) -> _DateFields:
    return _DateFields(*(int(value) if value else None for value in values))


def _get_past_period(today: date, unit: str, periods_ago: int) -> DateRange:
    period = _get_enclosing_period(today, unit)
    for _ in range(periods_ago):
        period = _get_enclosing_period(period.start - timedelta(days=1), unit)
    return period


def _get_enclosing_period(day: date, unit: str) -> DateRange:
    """Return the `day`, `week`, `month` or `year` that contains `day`. Weeks start on Monday."""
    if unit == "year":
        return DateRange(date(day.year, 1, 1), date(day.year + 1, 1, 1))
    if unit == "month":
        first_day = day.replace(day=1)
        return DateRange(first_day, (first_day + timedelta(days=31)).replace(day=1))
    if unit == "week":
        monday = day - timedelta(days=day.weekday())
        return DateRange(monday, monday + timedelta(weeks=1))
    return DateRange(day, day + timedelta(days=1))
