from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from hass_mcp.history.energy.periods import parse_compared_periods

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    ("now", "text", "expected"),
    [
        ("2027-03-10 14:35", "today", "2027-03-10 00 2027-03-10 14 2027-03-09 00 2027-03-09 14"),
        ("2027-03-10 14:35", "this week", "2027-03-08 00 2027-03-10 14 2027-03-01 00 2027-03-03 14"),
        ("2027-03-10 14:35", "上个月", "2027-02-01 00 2027-03-01 00 2027-01-01 00 2027-02-01 00"),
        ("2027-03-10 14:35", "letztes Jahr", "2026-01-01 00 2027-01-01 00 2025-01-01 00 2026-01-01 00"),
        ("2027-03-10 14:35", "last 24 hours", "2027-03-09 14 2027-03-10 14 2027-03-08 14 2027-03-09 14"),
        ("2027-03-10 14:35", "last night", "2027-03-09 18 2027-03-10 08 2027-03-08 18 2027-03-09 08"),
        ("2027-03-31 14:35", "this month", "2027-03-01 00 2027-03-31 14 2027-02-01 00 2027-03-01 00"),
        ("2027-03-29 14:35", "yesterday", "2027-03-28 00 2027-03-29 00 2027-03-27 00 2027-03-28 00"),
        ("2027-01-01 14:35", "today", "2027-01-01 00 2027-01-01 14 2026-12-31 00 2026-12-31 14"),
        ("2027-01-01 14:35", "this month", "2027-01-01 00 2027-01-01 14 2026-12-01 00 2026-12-01 14"),
        ("2027-01-01 14:35", "this year", "2027-01-01 00 2027-01-01 14 2026-01-01 00 2026-01-01 14"),
    ],
)
def test_previous_period_is_the_comparable_part_of_the_preceding_one(now, text, expected):
    timestamp = datetime.fromisoformat(now).replace(tzinfo=BERLIN).timestamp()
    bounds = [*(item.start, item.end) for item in parse_compared_periods(text, BERLIN, timestamp)]
    assert " ".join(f"{datetime.fromtimestamp(bound, BERLIN):%F %H}" for bound in bounds) == expected
