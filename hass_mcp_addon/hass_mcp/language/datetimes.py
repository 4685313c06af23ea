"""Parse time ranges as people and models write them, in Home Assistant's time zone."""

import math
import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache

from addon_core.errors import AmbiguousError, InvalidInputError
from addon_core.normalization import convert_numerals
from hass_mcp.language.dates import parse_date_range
from hass_mcp.language.time_words import build_alternation, find_number, load_time_words, remove_fillers

_MIN_TIMESTAMP = 946_684_800  # 2000-01-01, which precedes any recorder data.
_MAX_TEXT_LENGTH = 100
_MAX_QUOTED_LENGTH = 60
_ISO_DATETIME = re.compile(r"\d{4}-\d\d-\d\d[T ](?!24)\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?")
_UNIX_SECONDS = re.compile(r"\d{10}(\.\d+)?")
_UNIX_MILLISECONDS = re.compile(r"\d{13}")
_UTC_OFFSET = re.compile(r"(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?$")


@dataclass(frozen=True, slots=True)
class TimeRange:
    """Unix times in whole seconds, as in replies, so that a reply's times select the same range again."""

    start: int
    end: int


def make_recent_range(hours: float, now: float) -> TimeRange:
    """Return the range of `hours` hours that ends at `now`."""
    if not hours > 0:  # Also rejects NaN.
        raise InvalidInputError(f"hours must be more than 0. Got {hours}.")
    return TimeRange(int(max(now - hours * 3600, _MIN_TIMESTAMP)), math.ceil(now))


def parse_time_range(start_time: str, end_time: str | None, time_zone: tzinfo, now: float) -> TimeRange:
    """Return the range from the beginning of `start_time` to the end of `end_time`, limited to `now`."""
    local_now = datetime.fromtimestamp(now, time_zone)
    start, _ = _parse_argument("start_time", start_time, local_now, range_start=None)
    if start > now:
        raise InvalidInputError(
            f"start_time is in the future: it is {local_now.isoformat(timespec='seconds')}."
        )
    start = max(start, _MIN_TIMESTAMP)
    end = math.inf
    if end_time:
        _, end = _parse_argument("end_time", end_time, local_now, datetime.fromtimestamp(start, time_zone))
    if end <= start:
        raise InvalidInputError("end_time must be after start_time.")
    return TimeRange(int(start), math.ceil(min(end, now)))


def _parse_argument(
    parameter_name: str, text: str, now: datetime, range_start: datetime | None
) -> tuple[float, float]:
    """Return the timestamps at which `text` begins and ends. They are equal for an instant."""
    try:
        if _ISO_DATETIME.fullmatch(text):
            timestamp = _convert_to_timestamp(datetime.fromisoformat(text), now.tzinfo)
            return timestamp, timestamp
        return _parse_phrase(_normalize_phrase(text[:_MAX_TEXT_LENGTH]), now, range_start)
    except ValueError, OverflowError:
        raise InvalidInputError(
            f"{parameter_name} {text[:_MAX_QUOTED_LENGTH]!r} is not a recognized date or time. Write it like "
            "2026-12-31, 2026-12-31 19:00, 19:00, yesterday, last Tuesday or 3 days ago."
        ) from None


def _normalize_phrase(text: str) -> str:
    words = load_time_words()
    text = unicodedata.normalize("NFKC", text)
    # This precedes numeral conversion, which would read 周二十点 (Tuesday at 10) as hour 20.
    for weekday, names in words.unspaced_weekdays.items():
        text = re.sub(build_alternation(names), f" {words.weekdays[weekday][0]} ", text)
    text = " ".join(convert_numerals(text).lower().split())
    for substring, replacement in words.replacements.items():
        text = re.sub(f"(?<![a-z]){re.escape(substring)}(?![a-z])", replacement, text)
    return text


def _parse_phrase(text: str, now: datetime, range_start: datetime | None) -> tuple[float, float]:
    timestamp = _parse_instant(text, now.timestamp())
    if timestamp is not None:
        return timestamp, timestamp
    if clock_match := _compile_clock_pattern().search(text):
        timestamp = _convert_to_timestamp(_parse_datetime(clock_match, now, range_start), now.tzinfo)
        return timestamp, timestamp
    days = parse_date_range(text, now.date())
    return _get_midnight(days.start, now.tzinfo).timestamp(), _get_midnight(days.end, now.tzinfo).timestamp()


def _parse_instant(text: str, now: float) -> float | None:
    """Parse "now", a Unix time in seconds or milliseconds, or a phrase such as "3 days ago"."""
    words = load_time_words()
    if text in words.now:
        return now
    if _UNIX_SECONDS.fullmatch(text):
        return float(text)
    if _UNIX_MILLISECONDS.fullmatch(text):
        return float(text) / 1000
    match = _compile_ago_pattern().fullmatch(text)
    if not match or not (match["prefix"] or match["suffix"]):
        return None
    unit_seconds = find_number(words.units, match["unit"])
    if unit_seconds is None:
        return None
    return now - float(match["amount"] or 1) * unit_seconds


def _parse_datetime(clock_match: re.Match[str], now: datetime, range_start: datetime | None) -> datetime:
    """Combine a clock time with the date around it. The result is naive unless the text has a UTC offset."""
    text = clock_match.string
    # The `t` is the separator of ISO 8601.
    date_text = f"{text[: clock_match.start()].rstrip('t')} {text[clock_match.end() :]}"
    time_of_day, date_text = _parse_time_of_day(clock_match, date_text)
    explicit_zone = _parse_utc_offset(clock_match["zone"]) if clock_match["zone"] else None
    if date_text := remove_fillers(date_text):
        days = parse_date_range(date_text, now.date())
        if days.day_count > 1:
            raise ValueError(f"{date_text!r} is not a single day")
        day = days.start
    else:
        reference = (range_start or now).astimezone(explicit_zone or now.tzinfo)
        day = _infer_day(time_of_day, reference, is_range_end=range_start is not None)
    return _get_midnight(day, explicit_zone) + time_of_day


def _infer_day(time_of_day: timedelta, reference: datetime, *, is_range_end: bool) -> date:
    """Return the day of the first occurrence after `reference` for an end, else of the latest up to it."""
    day = reference.date()
    has_passed = _get_midnight(day, reference.tzinfo) + time_of_day <= reference
    if is_range_end and has_passed:
        return day + timedelta(days=1)
    if not is_range_end and not has_passed:
        return day - timedelta(days=1)
    return day


def _parse_time_of_day(clock_match: re.Match[str], date_text: str) -> tuple[timedelta, str]:
    """Return the time since midnight, and `date_text` without its day period, such as "pm"."""
    hour = int(clock_match["hour"])
    minute = int(clock_match["minute"] or clock_match["dotted_minute"] or clock_match["marked_minute"] or 0)
    if clock_match["half_hour"]:
        minute = 30
    second = float((clock_match["second"] or "0").replace(",", "."))
    for pattern, first_hour in _compile_day_period_patterns():
        date_text, match_count = pattern.subn(" ", date_text)
        if match_count and hour <= 12:
            hour = first_hour + (hour - first_hour) % 12
    if minute > 59 or second >= 60 or (hour, minute, second) > (24, 0, 0):
        raise ValueError(f"{clock_match[0]!r} is out of range")
    return timedelta(hours=hour, minutes=minute, seconds=second), date_text


def _parse_utc_offset(text: str) -> tzinfo | None:
    match = _UTC_OFFSET.search(text)
    if not match:
        return UTC
    return time.fromisoformat(f"00:00{match['sign']}{match['hours']:0>2}:{match['minutes'] or '00'}").tzinfo


def _get_midnight(day: date, time_zone: tzinfo | None) -> datetime:
    return datetime.combine(day, time(), time_zone)


def _convert_to_timestamp(value: datetime, time_zone: tzinfo | None) -> float:
    """Interpret a naive `value` in `time_zone`. Reject times that daylight saving time repeats or skips."""
    if value.tzinfo:
        return value.timestamp()
    before_transition = value.replace(tzinfo=time_zone)
    after_transition = value.replace(tzinfo=time_zone, fold=1)
    if before_transition.timestamp() < after_transition.timestamp():
        raise AmbiguousError(
            f"{value} occurred twice in {time_zone}, because the clocks were set back. Add the UTC offset.",
            choices=[before_transition.isoformat(), after_transition.isoformat()],
        )
    if before_transition.timestamp() > after_transition.timestamp():
        raise InvalidInputError(f"{value} did not exist in {time_zone}, because the clocks were set forward.")
    return before_transition.timestamp()


@cache
def _compile_ago_pattern() -> re.Pattern[str]:
    words = load_time_words()
    return re.compile(
        rf"(?P<prefix>{build_alternation(words.ago_prefixes)})? ?"
        rf"(?:(?P<amount>\d+(?:\.\d+)?)|{build_alternation(words.indefinite_articles)}) ?"
        rf"(?P<unit>\D+?) ?(?P<suffix>{build_alternation(words.ago_suffixes)})?"
    )


@cache
def _compile_clock_pattern() -> re.Pattern[str]:
    """Match `19:30:00`, `19.30 uhr`, `7点半` or the `7` of `7 pm`, each with an optional UTC offset."""
    words = load_time_words()
    with_colon = r":(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    with_suffix = rf"(?:\.(?P<dotted_minute>\d\d))? ?{build_alternation(words.clock_suffixes)}"
    with_markers = (
        rf"{build_alternation(words.hour_markers)}"
        rf"(?:(?P<half_hour>{build_alternation(words.half_hour_markers)})"
        rf"|(?P<marked_minute>\d\d?){build_alternation(words.minute_markers)}?"
        rf"|{build_alternation(words.full_hour_markers)})?"
    )
    with_meridiem = rf"(?= ?{build_alternation(words.meridiem_suffixes)}\b)"
    zone = r"(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?|z\b|utc|gmt"
    return re.compile(
        rf"(?<![\d:])(?P<hour>\d\d?)(?:{with_colon}|{with_suffix}|{with_markers}|{with_meridiem})"
        rf" ?(?P<zone>{zone})?"
    )


@cache
def _compile_day_period_patterns() -> list[tuple[re.Pattern[str], int]]:
    """Return each day period's pattern and the first of its twelve hours. 12 in the evening is 24:00."""
    words = load_time_words()
    preposition = build_alternation(words.date_prepositions)
    not_before_date = rf"(?!^{preposition} |{preposition} \d\d?\.)"
    return [
        (re.compile(rf"(?<![a-z]){not_before_date}{build_alternation(names)}(?![a-z])"), first_hour)
        for names, first_hour in ((words.evening, 13), (words.afternoon, 12), (words.morning, 0))
    ]
