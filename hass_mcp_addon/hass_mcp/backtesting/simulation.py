"""Replay recorded history against the triggers and conditions of an automation. No I/O."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.backtesting.comparisons import Result
from hass_mcp.backtesting.conditions import Condition, Firing, build_conditions
from hass_mcp.backtesting.fields import NotEvaluableError
from hass_mcp.backtesting.recording import Interval, Recording
from hass_mcp.backtesting.run_mode import RunMode
from hass_mcp.backtesting.triggers import Trigger, build_triggers

MAX_FIRINGS = 200_000


class Simulation:
    """Construct it, load `recording.histories`, and call `replay` once."""

    def __init__(self, recording: Recording, config: JsonObject) -> None:
        self.recording = recording
        self.triggers = build_triggers(recording, config.get("triggers", config.get("trigger")))
        self.conditions = build_conditions(recording, config.get("conditions", config.get("condition")))
        self.mode = RunMode(config)
        # The same, if every undecided firing had started a run.
        self._busiest_mode = RunMode(config)
        self.runs: list[Firing] = []
        self.undecided_firings: list[Firing] = []
        self.already_running_count = 0
        self.fired_counts: Counter[Trigger] = Counter()
        self.blocked_counts: Counter[Condition] = Counter()
        """Home Assistant stops at the first condition that fails, so only that one is counted."""
        self.unknown_counts: Counter[Condition] = Counter()

    @property
    def lookback(self) -> float:
        """The seconds before the period in which a `for` timer can start."""
        return max((history.lookback for history in self.recording.histories.values()), default=0)

    def replay(self, period: Interval, downtimes: Sequence[Interval]) -> None:
        """Evaluate `period`, except the sorted `downtimes`, after which triggers are attached again."""
        starts = [period.start - self.lookback - 1, *(downtime.end for downtime in downtimes)]
        ends = [*(min(downtime.start, period.end) for downtime in downtimes), period.end]
        for uptime in map(Interval, starts, ends, strict=True):
            remaining_count = MAX_FIRINGS - self.fired_counts.total()
            firings = list(islice(self._iter_firings(uptime, period), remaining_count + 1))
            if len(firings) > remaining_count:
                raise InvalidInputError(
                    f"The triggers fire more than {MAX_FIRINGS:,} times. Pass a shorter period."
                )
            self.mode.cancel_runs()
            self._busiest_mode.cancel_runs()
            for firing in sorted(firings, key=attrgetter("time")):
                self._process_firing(firing)

    def _iter_firings(self, uptime: Interval, period: Interval) -> Iterator[Firing]:
        for trigger in self.triggers:
            for entity_id, listener in list(trigger.listeners):
                try:
                    for time in listener.iter_times(uptime):
                        if period.start <= time < uptime.end:
                            yield Firing(time, trigger, entity_id)
                except NotEvaluableError as error:
                    trigger.skip_reasons.append(str(error))
                    trigger.listeners.remove((entity_id, listener))

    def _process_firing(self, firing: Firing) -> None:
        self.fired_counts[firing.trigger] += 1
        is_decided = True
        for condition in self.conditions:
            result = condition.check(firing)
            if result is Result.UNKNOWN:
                self.unknown_counts[condition] += 1
                is_decided = False
            elif result is not Result.TRUE:
                self.blocked_counts[condition] += 1
                return
        if not self.mode.has_capacity(firing.time):
            self.already_running_count += 1
            return
        if self._busiest_mode.has_capacity(firing.time) and is_decided:
            self.mode.start_run(firing.time)
            self.runs.append(firing)
        else:
            self.undecided_firings.append(firing)
        self._busiest_mode.start_run(firing.time)
