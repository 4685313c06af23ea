"""The periods of questions about the past."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from addon_core.errors import InvalidInputError
from hass_mcp.language.periods import parse_period

TIME_ZONE = ZoneInfo("Europe/Berlin")
NOW = "2027-01-07 15:30"  # A Thursday.
TEXTS_BY_RANGE = {
    ("2027-01-07 00:00", NOW): "today|Today?|so far today|今天|今日|heute|since midnight|seit Mitternacht",
    ("2027-01-06 00:00", "2027-01-07 00:00"): "yesterday|昨天|gestern|2027-01-06|am Mittwoch|1月6号|周三",
    ("2027-01-06 18:00", "2027-01-07 08:00"): (
        "last night|last_night|overnight|昨晚|昨天夜里|昨夜|letzte Nacht|heute Nacht|"
        "in der vergangenen Nacht|gestern Nacht|über Nacht"
    ),
    ("2027-01-05 18:00", "2027-01-06 08:00"): "the night before last|Tuesday night|前天晚上",
    ("2027-01-06 18:00", "2027-01-07 00:00"): "yesterday evening|gestern Abend",
    ("2027-01-07 05:00", "2027-01-07 12:00"): "this morning|heute Morgen|heute früh|今天上午|今早",
    ("2027-01-07 12:00", NOW): "this afternoon|今天下午|heute Nachmittag",
    (
        "2027-01-04 00:00",
        NOW,
    ): ("this week|this_week|本周|这个星期|這個星期|diese Woche|in dieser Woche|since Monday"),
    ("2026-12-28 00:00", "2027-01-04 00:00"): "last week|上周|上个礼拜|letzte Woche|vorige Woche",
    ("2026-12-01 00:00", "2027-01-01 00:00"): (
        "last month|上个月|letzten Monat|im letzten Monat|im Dezember|in December|12月份|2026-12"
    ),
    ("2027-01-01 00:00", NOW): "this month|这个月|in diesem Monat|this year|今年",
    ("2026-01-01 00:00", "2027-01-01 00:00"): "last year|去年|letztes Jahr|2026",
    ("2027-01-02 00:00", "2027-01-04 00:00"): "last weekend|周末|am Wochenende",
    ("2027-01-07 14:30", NOW): "last hour|in the past hour|最近一小时|一小时内|in der letzten Stunde|1h",
    ("2027-01-06 15:30", NOW): "last 24 hours|24h|过去24小时|letzte 24 Stunden",
    ("2027-01-04 15:30", NOW): "last three days|最近三天|这三天|in den letzten drei Tagen|3d",
    ("2026-12-31 15:30", NOW): "past week|last 7 days|最近一周|近7天",
    ("2027-01-06 00:00", NOW): "since yesterday|seit gestern|昨天以来|从昨天到现在",
    ("2027-01-07 07:00", NOW): "since 7 am|seit 7 Uhr|早上七点以后",
    ("2027-01-07 07:00", "2027-01-07 09:00"): (
        "from 7:00 to 9:00|zwischen 7 Uhr und 9 Uhr|今天7点到9点|2027-01-07T07:00/2027-01-07T09:00"
    ),
    ("2027-01-04 00:00", "2027-01-06 00:00"): "Monday to Tuesday|von Montag bis Dienstag|周一到周二",
    ("2027-01-04 00:00", "2027-01-05 00:00"): "3 days ago|vor drei Tagen|三天前",
}


def parse_local_times(text, now=NOW):
    time_range = parse_period(
        text, TIME_ZONE, datetime.fromisoformat(now).replace(tzinfo=TIME_ZONE).timestamp()
    )
    return tuple(
        f"{datetime.fromtimestamp(timestamp, TIME_ZONE):%Y-%m-%d %H:%M}"
        for timestamp in (time_range.start, time_range.end)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [(text, expected) for expected, texts in TEXTS_BY_RANGE.items() for text in texts.split("|")],
)
def test_period_is_parsed_in_local_time(text, expected):
    assert parse_local_times(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "tomorrow",
        "morgen",
        "明天",
        "明天上午",
        "this evening",
        "2099",
        "7:00",
        "last",
        "yesterday banana",
        "x" * 200,
    ],
)
def test_future_or_partly_understood_period_is_refused(text):
    with pytest.raises(InvalidInputError):
        parse_local_times(text)


def test_tonight_is_the_running_night_in_the_evening():
    assert parse_local_times("今晚", now="2027-01-07 22:00") == ("2027-01-07 18:00", "2027-01-07 22:00")


def test_night_keeps_local_hours_when_clocks_change():
    assert parse_local_times("last night", now="2026-10-25 12:00") == ("2026-10-24 18:00", "2026-10-25 08:00")
