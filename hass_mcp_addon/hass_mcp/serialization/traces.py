"""Explain the trace of one automation or script run. No I/O."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from addon_core.json_tree import (
    JsonObject,
    dump_json,
    get_json_size,
    get_value_at,
    iter_leaves,
    transform_tree,
)
from addon_core.redaction import REDACTED
from hass_mcp.configuration.references import find_referenced_entity_ids
from hass_mcp.hass.api.traces import Trace
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.serialization.trace_steps import STRUCTURAL_KEYS, summarize_step

_MAX_REASONS = 8
_MAX_TEXT_LENGTH = 300
_MAX_VALUE_BYTES = 1500
_WITHHELD_NOTE = "the values are withheld, as they may hold a password"
_LABEL_KEYS = ("action", "service", "value_template", "condition", "alias")
_CONDITION_SHORTHANDS = ("and", "or", "not", "condition")
_OUTCOMES = {
    "failed_conditions": "a condition failed",
    "failed_single": "skipped: it was already running (mode single)",
    "failed_max_runs": "skipped: too many runs at once",
    "not_triggered": "the trigger saw a change and did not fire",
    "aborted": "stopped early",
    None: "running",
}


class TraceExplainer:
    """Finds the steps that determined a run's outcome. A `path` identifies a step, such as `action/0`."""

    def __init__(
        self,
        trace: Trace,
        secret_entity_ids: Collection[str],
        localize_time: Callable[[Any], Any],
        redact_secrets: Callable[[Any], Any],
        redact_tagged_values: Callable[[Any], Any],
    ) -> None:
        self._redact_tagged_values = redact_tagged_values
        self._trace = trace
        self._secret_entity_ids = secret_entity_ids
        self._localize_time = localize_time
        self._redact_secrets = redact_secrets
        # A step in a loop has several executions, of which the last determined the outcome.
        self._steps = {path: executions[-1] for path, executions in trace["trace"].items() if executions}
        self._condition_results = {
            path: step["result"]
            for path, step in self._steps.items()
            if isinstance(step.get("result", {}).get("result"), bool)
        }
        # A device's error can quote a rejected code without a key that marks it as a secret.
        parameters = [
            step.get("result", {}).get("params") for steps in trace["trace"].values() for step in steps
        ]
        inputs = [trace.get("config"), parameters]
        self._secret_values = {
            str(get_value_at(inputs, path))
            for path, value in iter_leaves(redact_secrets(inputs))
            if value == REDACTED
        }
        # A trace stores past values, which redaction of the current secrets would miss.
        serialized_trace = dump_json(trace)
        self._may_contain_password = '"mode":"password"' in serialized_trace or any(
            entity_id in serialized_trace for entity_id in secret_entity_ids
        )

    def explain_run(self) -> JsonObject:
        """Return the run's start time, trigger, outcome and last step, and the reasons for the outcome."""
        trace = self._trace
        execution = trace["script_execution"]
        if execution is None and trace["state"] == "stopped":
            execution = "error" if "error" in trace else "finished"
        run = {"run_id": trace["run_id"], "started": self._format_time(trace["timestamp"]["start"])}
        if "trigger" in trace:
            run["trigger"] = self._redact_tagged_values(trace["trigger"]) or "run by hand"
        run["outcome"] = _OUTCOMES.get(execution, execution)
        if execution != "finished":
            run["step"] = trace["last_step"]
        run["why"] = self._redact_tagged_values(list(dict.fromkeys(self._iter_reasons()))[-_MAX_REASONS:])
        return {key: value for key, value in run.items() if value}

    def list_executed_steps(self) -> list[JsonObject]:
        """Return the trigger and each execution of an action in order, with its rendered values."""
        executions = [
            (path, execution) for path, executions in self._trace["trace"].items() for execution in executions
        ]
        executions.sort(key=lambda item: item[1].get("timestamp", ""))
        # Every enclosing step repeats an error. The last step that has it is its origin.
        origins_by_error = {execution.get("error"): execution for _, execution in executions}
        steps = []
        for path, execution in executions:
            fields = summarize_step(path, execution, self._get_step_config(path))
            fields = {key: self._sanitize_value(key, value) for key, value in fields.items()}
            error = execution.get("error")
            if error and ("action" in fields or origins_by_error[error] is execution):
                fields["error"] = self._sanitize_text(error)
            if fields:
                steps.append({"step": path, **fields})
        return steps

    def _sanitize_value(self, key: str, value: Any) -> Any:
        """Return a field of `summarize_step` without secrets, and shortened if it is long."""
        value = self._redact_tagged_values(value)
        if key not in STRUCTURAL_KEYS:
            if self._may_contain_password:
                return _WITHHELD_NOTE
            value = transform_tree(value, self._redact_secret_values)
        if get_json_size(value) > _MAX_VALUE_BYTES:
            return f"{dump_json(self._redact_secrets({key: value})[key])[:_MAX_TEXT_LENGTH]}..."
        return value

    def _redact_secret_values(self, value: Any) -> Any:
        """Redact a code that a template copied into another field, such as a notification's message."""
        if not isinstance(value, str):
            return REDACTED if type(value) is int and str(value) in self._secret_values else value
        for secret in sorted(self._secret_values, key=len, reverse=True):
            value = value.replace(secret, REDACTED)
        return value

    def _iter_reasons(self) -> Iterator[str]:
        # Every enclosing step repeats an error. The last step that has it is its origin.
        reasons_by_error = {}
        for path, step in self._steps.items():
            if self._is_failed_root_condition(path):
                yield from self._explain_condition(path)
            elif description := self._describe_step_result(path, step.get("result", {})):
                yield f"{path}: {description}"
            for error in filter(None, (step.get("error"), *step.get("template_errors", ()))):
                reasons_by_error[error] = f"{self._format_label(path)}: {self._sanitize_text(error)}"
        if run_error := self._trace.get("error"):
            reasons_by_error.setdefault(run_error, self._sanitize_text(run_error))
        yield from reasons_by_error.values()

    def _is_failed_root_condition(self, path: str) -> bool:
        if path not in self._condition_results or self._condition_results[path]["result"]:
            return False
        return self._find_parent_condition(path) is None

    def _describe_step_result(self, path: str, result: JsonObject) -> str | None:
        """Describe a disabled step, a `stop`, a trigger that did not fire or an incomplete wait."""
        if result.get("enabled") is False:
            return "this step is disabled"
        if "stop" in result:
            return f"stop: {self._sanitize_text(result['stop'])}"
        if "reason" in result:
            return f"{result['reason']} {self._sanitize_text(dump_json(result.get('data') or {}))}"
        if "wait" in result and not (result["wait"].get("completed") or result["wait"].get("trigger")):
            if self._trace["state"] == "running" and path == self._trace["last_step"]:
                return "is waiting"
            return "what it waited for did not happen"
        return None

    def _find_parent_condition(self, path: str) -> str | None:
        while path := path.rpartition("/")[0]:
            # A branch's steps have paths below the condition that selected it, but are not its operands.
            if path.endswith("/sequence"):
                return None
            if path in self._condition_results:
                return path
        return None

    def _explain_condition(self, path: str) -> Iterator[str]:
        """Yield the comparisons that determined the result. Below a `not`, they have the opposite result."""
        operand_paths = [
            other_path
            for other_path in self._condition_results
            if other_path.startswith(f"{path}/") and self._find_parent_condition(other_path) == path
        ]
        if not operand_paths:
            yield f"{self._format_label(path)}: {self._describe_comparison(path)}"
            return
        decisive_result = self._condition_results[path]["result"]
        if _is_negation(self._get_step_config(path)):
            decisive_result = not decisive_result
        for operand_path in operand_paths:
            if self._condition_results[operand_path]["result"] == decisive_result:
                yield from self._explain_condition(operand_path)

    def _format_label(self, path: str) -> str:
        """Return `path` with the step's entity id, action, template, condition type or alias."""
        config = self._get_step_config(path)
        candidates = map(config.get, _LABEL_KEYS) if isinstance(config, dict) else [config]
        for label in candidates:
            if isinstance(label, str):
                return f"{path} ({self._redact_tagged_values(label)[:_MAX_TEXT_LENGTH]})"
        return path

    def _describe_comparison(self, path: str) -> str:
        result = self._condition_results[path]
        boolean_text = "true" if result["result"] else "false"
        if self._may_contain_password and not self._compares_public_entity(path):
            return f"{boolean_text}; {_WITHHELD_NOTE}"
        state = result.get("state")
        verb = "is" if result["result"] else "is not"
        for key, relation in (("wanted_state_above", "above"), ("wanted_state_below", "below")):
            if key in result:
                return f"{state:.10g} {verb} {relation} {result[key]:.10g}"
        if "wanted_state" in result:
            return f"{state!r} {verb} {self._format_expected_state(path)}"[:_MAX_TEXT_LENGTH]
        if "message" in result:
            return self._sanitize_text(result["message"])
        if "duration" in result and not result["result"]:
            return f"it is {state!r}, but has not been since {self._format_time(result['duration'])}"
        details = [
            f"{key} {self._format_time(value)}" for key, value in result.items() if key != "result" and value
        ]
        return ", ".join([boolean_text, *details])[:_MAX_TEXT_LENGTH]

    def _compares_public_entity(self, path: str) -> bool:
        """Return whether the step compares exactly one entity, which is not a password."""
        config = self._get_step_config(path)
        if not isinstance(config, str) or config in self._secret_entity_ids:
            return False
        return find_referenced_entity_ids([config]) == {config}

    def _format_expected_state(self, path: str) -> str:
        condition = self._get_step_config(path.rpartition("/entity_id/")[0])
        states = condition.get("state") if isinstance(condition, dict) else None
        if isinstance(states, list) and len(states) > 1:  # The trace records only the last of them.
            return f"one of {states}"
        return repr(self._condition_results[path]["wanted_state"])

    def _get_step_config(self, path: str) -> Any:
        """Return the step's configuration. Paths do not distinguish plurals, shorthands and single items."""
        node = self._trace.get("config")
        for segment in path.split("/"):
            if segment.isdecimal():
                items = node if isinstance(node, list) else [node]
                node = items[int(segment)] if int(segment) < len(items) else None
            elif isinstance(node, dict):
                keys = [f"{segment}s", segment]
                if segment == "conditions":
                    keys += _CONDITION_SHORTHANDS
                node = next((node[key] for key in keys if key in node), node)
        return node

    def _sanitize_text(self, text: Any) -> str:
        """Return free text without secrets, formatted like every other error from Home Assistant."""
        if self._may_contain_password:
            return f"an error or a remark; {_WITHHELD_NOTE}"
        error = RequestRejectedError(self._redact_tagged_values(str(text)), "")
        message: str = self._redact_secret_values(str(error))
        return message[:_MAX_TEXT_LENGTH]

    def _format_time(self, value: Any) -> Any:
        """A trace has datetimes in UTC, and times of day as objects."""
        if isinstance(value, dict) and "isoformat" in value:
            return value["isoformat"][: len("HH:MM:SS")]
        return self._localize_time(value)


def _is_negation(config: Any) -> bool:
    return isinstance(config, dict) and (config.get("condition") == "not" or "not" in config)
