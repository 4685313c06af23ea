"""Decide whether earlier runs that are still active prevent a run. No I/O."""

from collections import deque

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.backtesting.fields import NotEvaluableError, ensure_list, get_step_fields, parse_period
from hass_mcp.configuration.script_actions import get_action_name, iter_steps

_MODES = ("single", "restart", "queued", "parallel")
_DEFAULT_MAX_RUNS = 10
_WAIT_KEYS = ("delay", "wait_template", "wait_for_trigger")
_NON_BLOCKING_SCRIPT_ACTIONS = ("script.turn_on", "script.turn_off", "script.toggle", "script.reload")


class RunMode:
    """Applies `mode` and `max`. A run lasts as long as its fixed delays."""

    def __init__(self, config: JsonObject) -> None:
        self._mode = config.get("mode", "single")
        max_runs = str(config.get("max", _DEFAULT_MAX_RUNS))
        if self._mode not in _MODES or not max_runs.isdecimal():
            raise InvalidInputError(f"mode must be one of {', '.join(_MODES)}, and max a whole number.")
        self._max_runs = 1 if self._mode == "single" else int(max_runs)
        self._end_times: deque[float] = deque()
        self._duration = 0.0
        self.skip_reasons: list[str] = []
        if self._mode == "restart":
            return
        try:
            self._duration = _calculate_duration(config.get("actions", config.get("action")))
        except NotEvaluableError:
            self.skip_reasons.append(
                f"The duration of a run is unknown, so run_count includes runs that mode {self._mode} "
                "skips while earlier runs are active."
            )

    def has_capacity(self, time: float) -> bool:
        """Return whether a run can start at `time`. Successive calls must not go back in time."""
        while self._end_times and self._end_times[0] <= time:
            self._end_times.popleft()
        return len(self._end_times) < self._max_runs

    def start_run(self, time: float) -> None:
        """Record a run that starts, or is queued, at `time`."""
        if self._mode == "queued" and self._end_times:
            time = self._end_times[-1]
        self._end_times.append(time + self._duration)

    def cancel_runs(self) -> None:
        """End all runs, as a restart of Home Assistant does."""
        self._end_times.clear()


def _calculate_duration(actions: object) -> float:
    """Return the sum of the delays. Raise `NotEvaluableError` unless every run waits for all of them."""
    duration = 0.0
    may_have_stopped = False
    for step in iter_steps({"actions": ensure_list(actions)}):
        is_top_level = len(step.path) == len(("actions", 0))
        action_name = get_action_name(step.config) or ""
        if action_name.startswith("script.") and action_name not in _NON_BLOCKING_SCRIPT_ACTIONS:
            raise NotEvaluableError
        if "delay" in step.config and is_top_level and not may_have_stopped:
            duration += parse_period(get_step_fields(step.config)["delay"])
        elif any(key in step.config for key in _WAIT_KEYS):
            raise NotEvaluableError
        elif "stop" in step.config or (step.role == "condition" and is_top_level):
            may_have_stopped = True
    return duration
