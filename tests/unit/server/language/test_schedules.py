from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addon_core.errors import AddonError, AmbiguousError, InvalidInputError
from hass_mcp.language.schedules import Recurrence, parse_duration_argument, parse_when

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 1, 7, 15, 0, tzinfo=BERLIN)  # A Thursday.
WEEKDAYS = (0, 1, 2, 3, 4)
EVERY_DAY = (*WEEKDAYS, 5, 6)

DELAYS = {
    600: [
        "十分钟后",
        "10分钟以后",
        "再过十分钟",
        "１０分鐘後",
        "In 10 Minutes",
        "in zehn Minuten",
        "10 min",
        "PT10M",
    ],
    5400: [
        "一个半小时后",
        "in an hour and a half",
        "in anderthalb Stunden",
        "1小时30分钟之后",
        "90 minutes from now",
    ],
    1800: ["半小时后", "in half an hour", "in einer halben Stunde", "+30m"],
    900: ["一刻钟后", "in a quarter of an hour", "in einer Viertelstunde"],
    5: ["5秒后", "after five seconds", "nach 5 Sekunden"],
}
TIMES = {
    "01-08 07:00": [
        *(
            "明早七点",
            "明天早上7点整",
            "明天七点",
            "tomorrow at 7",
            "7 a.m. tomorrow",
            "tomorrow morning at seven",
            "7:00",
        ),
        *("morgen früh um sieben", "morgen um 7 Uhr", "am Freitag um 7", "Freitagmorgen um 7", "7am Friday"),
        *("2027-01-08T07:00", "2027-01-08T06:00:00Z", "2027-01-08 14:00+08:00", "1月8日早上七点", "周五七点"),
        *("January 8th at 7 am", "am 8. Januar um 7 Uhr", "8.1.2027 07:00"),
    ],
    "01-07 19:00": [
        "七点",
        "今晚七点",
        "at seven",
        "7pm",
        "tonight at 7 pm",
        "heute Abend um sieben",
        "19 Uhr",
        "7 o'clock",
    ],
    "01-07 18:30": [
        "六点半",
        "half past six",
        "um halb sieben",
        "six thirty pm",
        "18.30 Uhr",
        "achtzehn Uhr dreißig",
    ],
    "01-07 19:45": [
        "差一刻八点",
        "晚上七点三刻",
        "a quarter to eight",
        "at seven forty-five",
        "Viertel vor acht",
    ],
    "01-07 19:05": ["七点零五", "7点5分", "five past seven", "fünf nach sieben"],
    "01-07 18:25": ["fünf vor halb sieben", "twenty five past six"],
    "01-08 00:00": [
        "今晚十二点",
        "午夜",
        "at midnight",
        "um Mitternacht",
        "12 am",
        "零点",
        "tonight at midnight",
    ],
    "01-08 01:00": [
        "今晚一点",
        "凌晨一点",
        "tonight at 1",
        "tonight at 1 am",
        "heute Nacht um eins",
        "um ein Uhr",
    ],
    "01-08 00:30": ["12:30 am", "12:30 am January 8", "tonight at 12:30"],
    "01-08 12:00": ["明天中午", "tomorrow at noon", "morgen Mittag", "12 pm"],
    "01-08 12:30": ["明天中午十二点半", "um 12:30 am 8.1.", "morgen um halb eins mittags"],
    "01-09 15:00": ["后天下午三点", "the day after tomorrow at 3 pm", "übermorgen um 15 Uhr"],
    "01-12 10:00": ["周二十点", "下週二上午十點", "next Tuesday at 10", "nächsten Dienstag um 10"],
    "01-14 09:00": ["星期四早上九点", "Thursday 9:00"],
    "01-15 09:00": ["下周五九点", "Friday next week at 9"],
}
REPEATS = {
    Recurrence(EVERY_DAY, 22 * 3600): [
        *("每天晚上十点", "每晚10点", "every day at 10 pm", "every night at ten", "daily 22:00"),
        *("täglich um 22 Uhr", "jeden Abend um zehn"),
    ],
    Recurrence(WEEKDAYS, 6 * 3600 + 1800): [
        *(
            "werktags um halb sieben morgens",
            "montags bis freitags um 6:30",
            "von Montag bis Freitag um 6 Uhr 30",
        ),
        *(
            "工作日早上六点半",
            "周一到周五6:30",
            "每周一至五早上六点半",
            "weekdays at 6:30 am",
            "Mon-Fri 06:30",
        ),
        "every weekday at half past six",
    ],
    Recurrence((0, 2, 4), 7 * 3600): [
        *("每周一三五七点", "每周一、三、五早上七点", "every Monday, Wednesday and Friday at 7"),
        "montags, mittwochs und freitags um 7",
    ],
    Recurrence((5, 6), 9 * 3600): ["周末上午九点", "on weekends at 9", "am Wochenende um neun"],
    Recurrence(EVERY_DAY, 7 * 3600): ["jeden Morgen um sieben", "every morning at 7"],
    Recurrence((5,), 3600): ["every Friday night at 1"],
}


def list_cases(table):
    return [(text, expected) for expected, texts in table.items() for text in texts]


def format_local(timestamp):
    return datetime.fromtimestamp(timestamp, BERLIN).strftime("%m-%d %H:%M")


@pytest.mark.parametrize(("text", "seconds"), list_cases(DELAYS))
def test_delay_counts_from_now(text, seconds):
    schedule = parse_when(text, NOW)
    assert (schedule.due_at - NOW.timestamp(), schedule.is_delay) == (seconds, True)


@pytest.mark.parametrize(("text", "expected"), list_cases(TIMES))
def test_time_is_its_next_occurrence(text, expected):
    schedule = parse_when(text, NOW)
    assert (format_local(schedule.due_at), schedule.is_delay, schedule.recurrence) == (expected, False, None)


@pytest.mark.parametrize(("text", "expected"), list_cases(REPEATS))
def test_repeat_has_weekdays_and_time(text, expected):
    assert parse_when(text, NOW).recurrence == expected


@pytest.mark.parametrize(
    "text",
    [
        *(
            "10",
            "later",
            "for 10 minutes",
            "für eine Stunde",
            "这周末九点",
            "this weekend at 9",
            "bis 22 Uhr",
            "quarter to 12 pm",
            "一会儿",
            "明天",
            "明天早上",
            "every day",
            "at sunset",
            "25:00",
            "25点5分",
            "7:75",
            "两三分钟后",
        ),
        *(
            "in 10 minutes if it rains",
            "十分钟后或者明天",
            "tomorrow at 7 unless it rains",
            "every 2 hours",
            "每小时",
        ),
        *(
            "daily at 7 except Sunday",
            "每天七点除了周末",
            "yesterday at 7",
            "今天早上七点",
            "2020-01-01T07:00",
            "10分钟前",
        ),
        *(
            "in 0 minutes",
            "in -5 minutes",
            "in 400 days",
            "2027-02-30T07:00",
            "at 7 and at 8",
            "早上十九点",
            "每月1号七点",
        ),
        *(
            "Monday and Friday at 7",
            "tomorrow Monday at 7",
            "vor zehn Minuten",
            "7点到8点",
            "x" * 1000,
            "下个月七点",
        ),
    ],
)
def test_expression_that_is_not_understood_whole_is_refused(text):
    with pytest.raises(InvalidInputError, match="when"):
        parse_when(text, NOW)


@pytest.mark.parametrize("text", ["明天三点", "tomorrow at 3", "täglich um drei"])
def test_early_hour_without_day_period_is_ambiguous(text):
    with pytest.raises(AmbiguousError) as error:
        parse_when(text, NOW)
    assert error.value.details["choices"] == ["03:00", "15:00"]


@pytest.mark.parametrize(
    ("now", "text", "expected"),
    [
        ("00:30", "明早七点", ["01-07 07:00", "01-08 07:00"]),
        ("00:30", "tomorrow at 7", ["01-07 07:00", "01-08 07:00"]),
        ("03:59", "morgen Abend um acht", ["01-07 20:00", "01-08 20:00"]),
        ("01:00", "后天早上八点", ["01-08 08:00", "01-09 08:00"]),
        ("22:30", "at 10:45", ["01-07 22:45", "01-08 10:45"]),
        ("22:30", "um 11 Uhr", ["01-07 23:00", "01-08 11:00"]),
        ("22:30", "um 12 Uhr", ["01-08 00:00", "01-08 12:00"]),
    ],
)
def test_time_with_an_earlier_reading_is_ambiguous_and_each_choice_parses(now, text, expected):
    now = datetime.fromisoformat(f"2027-01-07T{now}").replace(tzinfo=BERLIN)
    with pytest.raises(AmbiguousError) as error:
        parse_when(text, now)
    choices = error.value.details["choices"]
    assert [format_local(parse_when(choice, now).due_at) for choice in choices] == expected


@pytest.mark.parametrize(
    ("now", "text", "expected"),
    [
        ("04:00", "明早七点", "01-08 07:00"),
        ("02:30", "明天凌晨两点", "01-08 02:00"),
        ("00:30", "Friday at 7", "01-08 07:00"),
        ("22:30", "10:45", "01-08 10:45"),
        ("22:30", "um 7 Uhr", "01-08 07:00"),
        ("22:30", "morgen um 11 Uhr", "01-08 11:00"),
        ("15:00", "at 07:30", "01-08 07:30"),
        ("09:00", "um 11 Uhr", "01-07 11:00"),
    ],
)
def test_time_without_an_earlier_reading_is_accepted(now, text, expected):
    now = datetime.fromisoformat(f"2027-01-07T{now}").replace(tzinfo=BERLIN)
    assert format_local(parse_when(text, now).due_at) == expected


@pytest.mark.parametrize("text", ["now", "Sofort", "马上"])
def test_now_has_no_schedule(text):
    assert parse_when(text, NOW) is None


@pytest.mark.parametrize(
    "text", ["半小时", "for half an hour", "eine halbe Stunde lang", "PT30M", "持续30分钟"]
)
def test_duration_is_parsed(text):
    assert parse_duration_argument(text) == 1800


@pytest.mark.parametrize("text", ["30", "0 minutes", "半小时后", "a while", "400 days"])
def test_invalid_duration_is_refused(text):
    with pytest.raises(InvalidInputError, match="duration"):
        parse_duration_argument(text)


@given(st.datetimes(datetime(2027, 1, 1), datetime(2028, 1, 1)), st.integers(0, 1439))  # noqa: DTZ001
def test_daily_repeat_occurs_once_on_each_day(start, minutes):
    recurrence = Recurrence(EVERY_DAY, minutes * 60)
    first = recurrence.get_next_time(start.replace(tzinfo=BERLIN).timestamp(), BERLIN)
    second = recurrence.get_next_time(first, BERLIN)
    first_day, second_day = (datetime.fromtimestamp(value, BERLIN).date() for value in (first, second))
    assert second_day - first_day == timedelta(days=1)


@given(
    st.lists(
        st.sampled_from([*TIMES["01-08 07:00"], *DELAYS[600], "每", "半", "-", "99", "next"]), max_size=3
    )
)
def test_any_combination_is_in_the_future_or_refused(parts):
    try:
        schedule = parse_when(" ".join(parts), NOW)
    except AddonError:
        return
    assert schedule.due_at > NOW.timestamp()
