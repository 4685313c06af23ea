"""Split a time range into recorder queries of bounded size. No I/O."""

import time
from collections.abc import Iterable, Iterator

from hass_mcp.hass.models import Entity

SHORT_WINDOW_SECONDS = 3600
LONG_WINDOW_SECONDS = 86_400
TARGET_ROW_COUNT = 5000
BOUND_OVERLAP_SECONDS = 0.001
"""Home Assistant excludes both bounds of a query, so a row exactly at a bound needs an overlap."""

_MIN_WINDOW_SECONDS = 60
_FREQUENT_UPDATE_SECONDS = 10


class TimeWindows:
    """Consecutive `(start, end)` windows. Call `adapt_length` after each, since the recorder cannot count."""

    def __init__(self, start: float, end: float, first_seconds: int) -> None:
        self._start = start
        self._end = end
        self._seconds = first_seconds

    def iter_oldest_first(self) -> Iterator[tuple[float, float]]:
        """Yield windows of at most `LONG_WINDOW_SECONDS`, since an empty one may precede dense data."""
        start = self._start
        while start < self._end:
            self._seconds = min(self._seconds, LONG_WINDOW_SECONDS)
            end = min(start + self._seconds, self._end)
            yield start, end
            start = end

    def iter_newest_first(self) -> Iterator[tuple[float, float]]:
        """Yield at least one window. Sparse windows double, so that purged years take few queries."""
        end = self._end
        while True:
            self._seconds = min(self._seconds, max(LONG_WINDOW_SECONDS, int(self._end - end)))
            start = max(end - self._seconds, self._start)
            yield start, end
            if start == self._start:
                return
            end = start

    def adapt_length(self, row_count: int) -> None:
        """Size the next window for `TARGET_ROW_COUNT` rows, given the `row_count` of the last one."""
        self._seconds = max(self._seconds * TARGET_ROW_COUNT // max(row_count, 1), _MIN_WINDOW_SECONDS)


def select_first_window(entities: Iterable[Entity]) -> int:
    """Return the first window's seconds. A day of entities that rarely update takes a single query."""
    threshold = time.time() - _FREQUENT_UPDATE_SECONDS
    if any(entity.last_updated > threshold for entity in entities):
        return SHORT_WINDOW_SECONDS
    return LONG_WINDOW_SECONDS
