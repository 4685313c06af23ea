"""Aggregate a long series into about `MAX_BUCKETS` buckets that preserve its extremes. No I/O."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from itertools import count, pairwise
from operator import mul, sub
from typing import Any

MAX_BUCKETS = 100

_MINUTE = 60
_HOUR = 3600
_DAY = 86400
_SUB_DAY_WIDTHS = (
    *(1, 5, 15, 30),
    *(minutes * _MINUTE for minutes in (1, 2, 5, 10, 15, 30)),
    *(hours * _HOUR for hours in (1, 2, 3, 6, 12)),
)


@dataclass(frozen=True, slots=True)
class BucketGrid:
    """Consecutive buckets of `width` seconds. `bounds` has each bucket's start and the last bucket's end."""

    width: int
    bounds: list[float]

    def format_width(self) -> str:
        """Return `width` in its largest unit, such as `15 min`."""
        for unit, seconds in (("d", _DAY), ("h", _HOUR), ("min", _MINUTE)):
            if self.width >= seconds:
                return f"{self.width // seconds} {unit}"
        return f"{self.width} s"


@dataclass(slots=True)
class Bucket:
    """The aggregate of the readings in one bucket. The values are `None` if it has only gaps."""

    start: float
    mean: float | None = None
    minimum: float | None = None
    maximum: float | None = None
    gap_seconds: float | None = None
    """How long the entity had no value, or `None` if the bucket has no gap."""


def build_bucket_grid(
    first: float, last: float, time_zone: tzinfo, max_count: int = MAX_BUCKETS
) -> BucketGrid:
    """Return buckets that are aligned to local time and cover the timestamps `first` through `last`."""
    width = _select_width((last - first) / max_count)
    bounds: list[float] = []
    for bound in _iter_bounds(first, width, time_zone):
        if bound <= first:
            bounds.clear()
        bounds.append(bound)
        if bound > last:
            break
    return BucketGrid(width, bounds)


def _select_width(min_width: float) -> int:
    for width in _SUB_DAY_WIDTHS:
        if width >= min_width:
            return width
    return math.ceil(min_width / _DAY) * _DAY


def _iter_bounds(first: float, width: int, time_zone: tzinfo) -> Iterator[float]:
    """Yield aligned timestamps without end, beginning at or before `first`."""
    midnight = datetime.fromtimestamp(first, time_zone).replace(
        hour=0, minute=0, second=0, microsecond=0, fold=0
    )
    if width <= _HOUR:
        return count(round(first - (first - midnight.timestamp()) % width), width)
    # Wall-clock arithmetic keeps buckets aligned to midnight across daylight saving time changes.
    return ((midnight + timedelta(seconds=offset)).timestamp() for offset in count(0, width))


def aggregate_readings(
    timestamps: Sequence[float], values: Sequence[float | None], bounds: Sequence[float], end: float
) -> Iterator[Bucket]:
    """Yield a bucket for each pair of `bounds`. A value of `None` is a gap.

    A reading is valid until the next one or until `end`, so the mean is weighted by duration.
    """
    for bucket_start, bucket_end in pairwise(bounds):
        low = max(bisect_right(timestamps, bucket_start) - 1, 0)
        high = bisect_left(timestamps, bucket_end)
        change_times = [
            max(timestamps[low], bucket_start),
            *timestamps[low + 1 : high],
            max(min(bucket_end, end), timestamps[high - 1]),
        ]
        durations = list(map(sub, change_times[1:], change_times, strict=False))
        yield _aggregate_bucket(bucket_start, values[low:high], durations)


def _aggregate_bucket(start: float, values: Sequence[Any], durations: list[float]) -> Bucket:
    bucket = Bucket(start)
    if None in values:
        readings = list(zip(values, durations, strict=True))
        bucket.gap_seconds = sum(duration for value, duration in readings if value is None)
        durations = [duration for value, duration in readings if value is not None]
        values = [value for value in values if value is not None]
    if not values:
        return bucket
    bucket.minimum, bucket.maximum = min(values), max(values)
    if total_duration := sum(durations):
        bucket.mean = sum(map(mul, values, durations, strict=True)) / total_duration
    else:
        bucket.mean = values[-1]
    return bucket


def aggregate_statistics(
    rows: Sequence[Mapping[str, Any]], bounds: Sequence[float], *, is_circular: bool
) -> Iterator[dict[str, Any]]:
    """Yield one statistics row per non-empty bucket, with the extra keys `min_change` and `max_change`."""
    aggregations: list[tuple[str, str, Callable[[list[float]], float]]] = [
        ("mean", "mean", _compute_circular_mean if is_circular else _compute_mean),
        ("min", "min", min),
        ("max", "max", max),
        ("change", "change", sum),
        ("min_change", "change", min),
        ("max_change", "change", max),
    ]
    row_starts = [row["start"] / 1000 for row in rows]
    for bucket_start, bucket_end in pairwise(bounds):
        bucket_rows = rows[bisect_left(row_starts, bucket_start) : bisect_left(row_starts, bucket_end)]
        if not bucket_rows:
            continue
        merged_row = {**bucket_rows[-1], "start": bucket_start * 1000}
        for output_key, input_key, aggregate in aggregations:
            if values := [row[input_key] for row in bucket_rows if row.get(input_key) is not None]:
                merged_row[output_key] = aggregate(values)
        yield merged_row


def _compute_mean(values: list[float]) -> float:
    return sum(values) / len(values)


def _compute_circular_mean(degrees: list[float]) -> float:
    angles = list(map(math.radians, degrees))
    return math.degrees(math.atan2(sum(map(math.sin, angles)), sum(map(math.cos, angles)))) % 360
