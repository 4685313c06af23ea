"""The whole hours of a period, and the earlier period to compare it with. No I/O."""

import math
from contextlib import suppress
from datetime import datetime, time, timedelta, tzinfo

from addon_core.errors import InvalidInputError
from hass_mcp.language.datetimes import TimeRange
from hass_mcp.language.periods import parse_period

_DAY = timedelta(days=1)
_MONTHS_PER_YEAR = 12


def parse_compared_periods(text: str, time_zone: tzinfo, now: float) -> tuple[TimeRange, TimeRange]:
    """Return the period `text` and the preceding one, cut to the same length if `text` is ongoing."""
    period = parse_period(text, time_zone, now)
    is_ongoing = period.end >= now
    start = datetime.fromtimestamp(period.start, time_zone).replace(minute=0, second=0)
    end = datetime.fromtimestamp(period.end, time_zone).replace(minute=0, second=0)
    if not is_ongoing and end.timestamp() < period.end:
        end += timedelta(hours=1)
    previous_start = _find_previous_start(start, end, is_ongoing=is_ongoing)
    if is_ongoing:
        # On 1 January, the bounds alone do not tell "today" from "this month" and "this year".
        with suppress(InvalidInputError):
            earlier = parse_period(text, time_zone, start.timestamp() - 1)
            if start.time() == time() and earlier.end >= start.timestamp() - 1:
                previous_start = datetime.fromtimestamp(earlier.start + 1, time_zone).replace(second=0)
    previous_end = min(previous_start + (end - start), start)
    if not is_ongoing and _is_month_start(start) and _is_month_start(end):
        previous_end = start
    return _make_range(start, end), _make_range(previous_start, previous_end)


def _find_previous_start(start: datetime, end: datetime, *, is_ongoing: bool) -> datetime:
    """Go back by whole months, or else by whole days, so that the times of day are comparable."""
    if not _is_month_start(start) or not (is_ongoing or _is_month_start(end)):
        return start - _DAY * max(math.ceil((end - start) / _DAY), 1)
    start_month, end_month = (value.year * _MONTHS_PER_YEAR + value.month - 1 for value in (start, end))
    month_count = end_month - start_month + is_ongoing
    year, month_index = divmod(start_month - month_count, _MONTHS_PER_YEAR)
    return start.replace(year=year, month=month_index + 1)


def _is_month_start(value: datetime) -> bool:
    return value.day == 1 and value.time() == time()


def _make_range(start: datetime, end: datetime) -> TimeRange:
    return TimeRange(int(start.timestamp()), int(end.timestamp()))
