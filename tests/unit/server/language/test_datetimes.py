import re
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addon_core.errors import AmbiguousError, InvalidInputError
from hass_mcp.language.datetimes import parse_time_range

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 1, 2, 12, 30, tzinfo=BERLIN).timestamp()  # a Saturday
DATE_FORMATS = """
2026-12-31 | 2026/12/31 | 2026.12.31 | 20261231 | 31.12.2026 | 31. 12. 2026 | 31.12.26 | 31.12.
31/12/2026 | 12/31/2026 | 2026年12月31日 | ２０２６年１２月３１日 | 12月31号
二〇二六年十二月三十一日 | Dec 31, 2026
December 31st | 31 December 2026 | am 31. Dezember 2026 | 前天 | Vorgestern | the day before yesterday
"""
INSTANT_FORMATS = """
2027-01-01T19:30:00 | 2027-01-01 19:30 | 2027-1-1t19:30:00.25 | 2027-01-01T18:30:00Z
2027-01-01 18:30 UTC | 2027-01-02T02:30:00+08:00 | 2027-01-02 02:30:00 +0800 | 2027-01-02 2:30 GMT+8
01.01.2027, 19:30 Uhr | am 1.1.2027 um 19.30 Uhr | 01/01/2027 7:30 PM | yesterday at 7:30pm
19:30 yesterday | gestern 19:30 | gestern abend 7:30 | 昨天19:30 | 昨晚七点半 | 昨天下午7点30分
2027年1月1日 19：30 | 19:30 | 1798828200 | 1798828200000 | 17 hours ago | vor 17 Stunden | 17小时前 | -17h
now-17h | last 17 hours
"""


def split_examples(text):
    return re.split(r" \| |\n", text.strip())


def parse_and_format(start, end=None):
    time_range = parse_time_range(start, end, BERLIN, NOW)
    return tuple(
        f"{datetime.fromtimestamp(timestamp, BERLIN):%Y-%m-%d %H:%M}"
        for timestamp in (time_range.start, time_range.end)
    )


@pytest.mark.parametrize("text", split_examples(DATE_FORMATS))
def test_date_without_time_is_whole_local_day(text):
    assert parse_and_format(text, text) == ("2026-12-31 00:00", "2027-01-01 00:00")


@pytest.mark.parametrize("text", split_examples(INSTANT_FORMATS))
def test_all_formats_of_an_instant_are_equal(text):
    assert parse_and_format(text) == ("2027-01-01 19:30", "2027-01-02 12:30")


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        ("Yesterday", "昨天", ("2027-01-01 00:00", "2027-01-02 00:00")),
        ("today", "heute", ("2027-01-02 00:00", "2027-01-02 12:30")),
        ("last week", "上周", ("2026-12-21 00:00", "2026-12-28 00:00")),
        ("上个月", "2026-12", ("2026-12-01 00:00", "2027-01-01 00:00")),
        ("2026", "last year", ("2026-01-01 00:00", "2027-01-01 00:00")),
        ("last Tuesday", "am letzten Dienstag", ("2026-12-29 00:00", "2026-12-30 00:00")),
        ("Tue, Dec 29, 2026", "这个星期二", ("2026-12-29 00:00", "2026-12-30 00:00")),
        ("上周二", "Tuesday of last week", ("2026-12-22 00:00", "2026-12-23 00:00")),
        ("last Saturday", "上个礼拜天", ("2026-12-26 00:00", "2026-12-28 00:00")),
        ("周二十点", "Dienstag 19 Uhr", ("2026-12-29 10:00", "2026-12-29 19:00")),
        ("上上周一晚上七点", "Saturday 9am", ("2026-12-14 19:00", "2027-01-02 09:00")),
        ("9:00", "11 am", ("2027-01-02 09:00", "2027-01-02 11:00")),
        ("22:00", "06:00", ("2027-01-01 22:00", "2027-01-02 06:00")),
        ("2026-12-24 12 am", "noon", ("2026-12-24 00:00", "2026-12-24 12:00")),
        ("2026-12-24 18:00", "2026-12-24T24:00", ("2026-12-24 18:00", "2026-12-25 00:00")),
        ("昨天中午12点", "昨天晚上12点", ("2027-01-01 12:00", "2027-01-02 00:00")),
        ("9:00 am yesterday", "2030-01-01", ("2027-01-01 09:00", "2027-01-02 12:30")),
        ("01.02.2026", "now", ("2026-02-01 00:00", "2027-01-02 12:30")),
        ("2026-08-01 5:00", "1 August 7:00", ("2026-08-01 05:00", "2026-08-01 07:00")),
    ],
)
def test_start_and_end_phrases_yield_expected_range(start, end, expected):
    assert parse_and_format(start, end) == expected


@pytest.mark.parametrize(("day", "hours"), [("2026-03-29", 23), ("2026-10-25", 25)])
def test_daylight_saving_change_alters_day_length(day, hours):
    time_range = parse_time_range(day, day, BERLIN, NOW)
    assert time_range.end - time_range.start == hours * 3600


@pytest.mark.parametrize(
    ("start", "end", "error", "reason"),
    [
        ("01/02/2026", None, AmbiguousError, "day 1 of month 2 or day 2 of month 1"),
        ("2026-10-25 02:30", None, AmbiguousError, "occurred twice"),
        ("29.03.2026 02:30", None, InvalidInputError, "did not exist"),
        ("2026-12-31", "2026-12-30", InvalidInputError, "after start_time"),
        ("2027-01-03", None, InvalidInputError, "future: it is 2027-01-02T12:30"),
        ("2026-02-30", None, InvalidInputError, "start_time '2026-02-30'"),
        ("today", "25:00", InvalidInputError, "end_time '25:00'"),
        ("last week 19:00", None, InvalidInputError, "Write it like"),
        ("Monday 2026-12-29", None, InvalidInputError, "Write it like"),
        ("next Monday", None, InvalidInputError, "Write it like"),
        ("soon", None, InvalidInputError, "Write it like"),
    ],
)
def test_invalid_or_ambiguous_time_error_names_cause(start, end, error, reason):
    with pytest.raises(error, match=reason):
        parse_and_format(start, end)


FRAGMENTS = st.sampled_from(
    [*"0129:./-+ Tz年月日点", "2026", "12", "99", "pm", "ago", "days", "dec", "昨天", "周二", "9" * 30]
)
TEXTS = st.lists(FRAGMENTS, min_size=1, max_size=8).map("".join)


@given(TEXTS, st.none() | TEXTS)
def test_arbitrary_text_yields_past_range_or_input_error(start, end):
    with suppress(InvalidInputError, AmbiguousError):
        time_range = parse_time_range(start, end, BERLIN, NOW)
        assert time_range.start < time_range.end <= NOW


def test_noon_is_not_replaced_inside_afternoon():
    assert parse_time_range("yesterday afternoon 3:00", None, BERLIN, NOW) == parse_time_range(
        "yesterday 15:00", None, BERLIN, NOW
    )
