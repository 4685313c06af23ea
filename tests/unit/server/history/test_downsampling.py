from datetime import datetime
from itertools import accumulate
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from hass_mcp.history.downsampling import (
    MAX_BUCKETS,
    Bucket,
    aggregate_readings,
    aggregate_statistics,
    build_bucket_grid,
)
from hass_mcp.history.replies import round_significant

BERLIN = ZoneInfo("Europe/Berlin")
START_TIMESTAMP = datetime(2026, 3, 20, 7, 13, tzinfo=BERLIN).timestamp()
READINGS = st.tuples(st.floats(0.01, 1e6), st.none() | st.integers(-9999, 9999).map(float))


@given(st.lists(READINGS, min_size=2))
def test_bucket_count_is_bounded_and_extremes_are_preserved(readings):
    timestamps = [START_TIMESTAMP + seconds for seconds in accumulate(interval for interval, _ in readings)]
    values = [value for _, value in readings]
    grid = build_bucket_grid(timestamps[0], timestamps[-1], BERLIN)
    buckets = list(aggregate_readings(timestamps, values, grid.bounds, timestamps[-1] + 1))
    assert len(buckets) <= MAX_BUCKETS + 2
    numeric_buckets = [bucket for bucket in buckets if bucket.mean is not None]
    numbers = [value for value in values if value is not None]
    assert min((bucket.minimum for bucket in numeric_buckets), default=None) == min(numbers, default=None)
    assert max((bucket.maximum for bucket in numeric_buckets), default=None) == max(numbers, default=None)
    assert all(
        bucket.minimum <= round_significant(bucket.mean, 6) <= bucket.maximum for bucket in numeric_buckets
    )


def test_mean_is_time_weighted_and_excludes_gaps():
    buckets = list(aggregate_readings([0, 45, 60], [10.0, 50.0, None], [0, 100], 100))
    assert buckets == [Bucket(start=0, mean=20, minimum=10, maximum=50, gap_seconds=40)]


def test_daily_buckets_start_at_midnight_across_daylight_saving_change():
    grid = build_bucket_grid(START_TIMESTAMP, START_TIMESTAMP + 90 * 86400, BERLIN)
    assert grid.format_width() == "1 d"
    assert {datetime.fromtimestamp(bound, BERLIN).hour for bound in grid.bounds} == {0}


def test_directions_use_circular_mean():
    rows = [{"start": 0, "mean": 350}, {"start": 1000, "mean": 30}]
    [merged_row] = aggregate_statistics(rows, [0, 60], is_circular=True)
    assert round(merged_row["mean"]) == 10
