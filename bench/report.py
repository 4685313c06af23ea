"""Timings, and the Markdown tables that present them."""

import inspect
import math
import statistics
import sys
from collections import defaultdict

WARM_UP_ROUNDS = 2


class Timing:
    """The durations of one call over all rounds. One wrong reply excludes it from the comparison."""

    def __init__(self, label):
        self.label = label
        self.samples = []
        self.wrong_count = 0

    async def add_reply(self, reply, is_correct):
        """Record the duration of `reply`, and check it with the plain or async function `is_correct`."""
        result = not reply.failed and is_correct(reply)
        if inspect.isawaitable(result):
            result = await result
        if not result:
            self.wrong_count += 1
            if self.wrong_count == 1:
                print(f"  wrong: {self.label}: {' '.join(reply.text[:400].split())}", file=sys.stderr)
        self.samples.append(reply.ms)

    @property
    def median(self):
        """The median duration in ms, without the warm-up rounds."""
        return statistics.median(self.samples[WARM_UP_ROUNDS:])

    def __str__(self):
        samples = sorted(self.samples[WARM_UP_ROUNDS:])
        p95 = samples[math.ceil(0.95 * len(samples)) - 1]
        text = f"{format_number(self.median)} ({format_number(p95)})"
        if self.wrong_count:
            return f"wrong {self.wrong_count}/{len(self.samples)}, {text}"
        return text


def format_number(value):
    """Format `value` with about three significant digits."""
    if value >= 100:
        return f"{value:,.0f}"
    if value >= 10:
        return f"{value:.1f}"
    return f"{value:.2f}"


def format_target(target, is_met):
    """Format a table cell that states whether `target` is met."""
    if is_met:
        return f"{target}: met"
    return f"{target}: **missed**"


class Report:
    """The tables of one run. `str(report)` is Markdown."""

    def __init__(self):
        self.tables = defaultdict(list)
        self.figures = {}
        """Measurements that the chart and the comparisons between home sizes need."""
        self.failures = []
        """Labels of our own wrong replies, which fail the run."""

    def add_row(self, title, row):
        """Append `row`, a mapping from column to cell, to the table called `title`."""
        self.tables[title].append(row)

    def require_correct(self, *timings):
        """Fail the run if any of `timings` has a wrong reply."""
        self.failures += [timing.label for timing in timings if timing.wrong_count]

    def __str__(self):
        text = "\n\n".join(_format_table(title, rows) for title, rows in self.tables.items())
        return f"{text}\n\nTargets: {text.count(': met')} met, {text.count('**missed**')} missed."


def _format_table(title, rows):
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [f"## {title}\n", f"| {' | '.join(columns)} |", "|---" * len(columns) + "|"]
    lines += [f"| {' | '.join(str(row.get(column, '')) for column in columns)} |" for row in rows]
    return "\n".join(lines)
