"""Backtest an automation over a week of history, while timing a concurrent read."""

import time
from itertools import pairwise

from bench.concurrent_reads import time_with_concurrent_reads
from bench.dataset import LARGE_HOME_SIZE
from bench.report import format_number, format_target
from bench.scenarios import Section

WEEK_SECONDS = 7 * 86_400
READING_INTERVAL, MOTION_INTERVAL = 60, 300
POWER_ID, MOTION_ID = "sensor.backtest_power", "binary_sensor.backtest_motion"
THRESHOLD = 900
TARGET_MS = 1000
CONFIG = {
    "triggers": [
        {"trigger": "numeric_state", "entity_id": POWER_ID, "above": THRESHOLD},
        {"trigger": "state", "entity_id": MOTION_ID, "to": "off", "for": {"minutes": 2}},
        {"trigger": "time_pattern", "minutes": "/5"},
        {"trigger": "sun", "event": "sunset"},
    ],
    "conditions": [
        {"condition": "state", "entity_id": MOTION_ID, "state": "off"},
        {"condition": "sun", "after": "sunset", "before": "sunrise"},
    ],
}


async def measure_backtest(dataset, options, report):
    """Time `backtest_automation`, which must find each threshold crossing."""
    end = int(time.time()) - READING_INTERVAL
    start = end - WEEK_SECONDS
    readings = [(at, dataset.rng.randrange(1000)) for at in range(start - 30, end, READING_INTERVAL)]
    motion_times = range(start - 200, end, MOTION_INTERVAL)
    motions = [(at, ("off", "on")[index % 2]) for index, at in enumerate(motion_times)]
    await dataset.ha.record_history(POWER_ID, readings)
    await dataset.ha.record_history(MOTION_ID, motions)
    crossing_count = sum(old <= THRESHOLD < new for (_, old), (_, new) in pairwise(readings))
    timing, slowest_read_ms = await time_with_concurrent_reads(
        dataset,
        options,
        "backtest_automation",
        {"config": CONFIG, "period": "7 days", "end_time": str(end)},
        lambda reply: reply.data["triggers"][0]["fired_count"] == crossing_count,
    )
    report.require_correct(timing)
    row = {
        "States in a week": f"{len(readings) + len(motions):,}",
        "`backtest_automation`": timing,
        "Slowest concurrent read": format_number(slowest_read_ms),
        "Target": format_target(f"{TARGET_MS:,}", timing.median < TARGET_MS),
    }
    report.add_row("Backtest (ms)", row)


SECTION = Section("backtest", measure_backtest, (LARGE_HOME_SIZE,), order=3)
