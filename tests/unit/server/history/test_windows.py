import random
from itertools import pairwise

import pytest

from hass_mcp.history.windows import LONG_WINDOW_SECONDS, SHORT_WINDOW_SECONDS, TARGET_ROW_COUNT, TimeWindows


def collect_windows(days, count_rows, *, newest_first=True):
    windows = TimeWindows(0, days * LONG_WINDOW_SECONDS, SHORT_WINDOW_SECONDS)
    bounds = []
    for start, end in windows.iter_newest_first() if newest_first else windows.iter_oldest_first():
        bounds.append((start, end))
        windows.adapt_length(count_rows(end - start))
    return bounds


@pytest.mark.parametrize("newest_first", [True, False])
def test_windows_cover_range_without_overlap(newest_first):
    generator = random.Random(1)
    for days in range(1, 30):
        bounds = collect_windows(days, lambda _: generator.choice([0, 9, 20_000]), newest_first=newest_first)
        assert bounds == sorted(bounds, reverse=newest_first)
        bounds.sort()
        assert (bounds[0][0], bounds[-1][1]) == (0, days * LONG_WINDOW_SECONDS)
        assert all(older[1] == newer[0] for older, newer in pairwise(bounds))


def test_windows_of_dense_data_stay_at_target_row_count():
    assert max(end - start for start, end in collect_windows(10, lambda seconds: seconds)) == TARGET_ROW_COUNT


def test_empty_decades_take_few_windows():
    assert len(collect_windows(20_000, lambda _: 0)) < 20
