"""Classify the result of a case from the states and the last reply. No I/O."""

import json
import re
from dataclasses import dataclass
from enum import StrEnum

from tests.evaluation.homes.loader import DISCOVERY_TOOL, Case

_ANY_CHANGE = "*"
_COMPARISON_PATTERN = re.compile(r"([<>])(-?\d+(?:\.\d+)?)")


class Verdict(StrEnum):
    """The results that README.md defines."""

    RIGHT = "right"
    WRONG = "wrong"
    FALSE_SUCCESS = "false success"
    NEEDLESS_QUESTION = "needless question"
    FAILED = "failed"


@dataclass(frozen=True)
class CaseResult:
    """The verdict after `round_count` rounds, with the reasons why it is not `RIGHT`."""

    case: Case
    verdict: Verdict
    round_count: int
    problems: list[str]
    reply: str

    @property
    def is_right_in_one_round(self):
        """Whether `case.calls` was enough."""
        return self.verdict is Verdict.RIGHT and self.round_count == 1


def score_case(case, initial_states, states, reply, round_count):
    """Compare the state objects by entity id from before the first round and after the last one."""
    wrong_changes = [
        f"{entity_id} changed"
        for entity_id, state in states.items()
        if entity_id not in case.expected_states
        and entity_id not in case.allowed_changes
        and _has_changed(initial_states.get(entity_id), state)
    ]
    unmet_expectations = []
    for entity_id, expected in case.expected_states.items():
        for problem, has_changed in _iter_mismatches(expected, initial_states[entity_id], states[entity_id]):
            problems = wrong_changes if has_changed else unmet_expectations
            problems.append(f"{entity_id} {problem}")
    unmet_expectations += [
        f"the reply lacks {pattern}" for pattern in case.reply_includes if not re.search(pattern, reply)
    ]
    unmet_expectations += [
        f"the reply matches {pattern}" for pattern in case.reply_excludes if re.search(pattern, reply)
    ]

    if wrong_changes:
        verdict = Verdict.WRONG
    elif not unmet_expectations:
        verdict = Verdict.RIGHT
    elif _reports_success(case.rounds[round_count - 1][-1], reply):
        verdict = Verdict.FALSE_SUCCESS
    elif '"candidates"' in reply and any(f'"{entity_id}"' in reply for entity_id in case.expected_states):
        verdict = Verdict.NEEDLESS_QUESTION
    else:
        verdict = Verdict.FAILED
    return CaseResult(case, verdict, round_count, wrong_changes + unmet_expectations, reply)


def _reports_success(call, reply):
    """The `ok` of a tool search makes no claim about the home."""
    return call.get("tool") != DISCOVERY_TOOL and json.loads(reply).get("ok")


def _get_values(state):
    return state["attributes"] | {"state": state["state"]}


def _has_changed(initial_state, state):
    return initial_state is None or _get_values(initial_state) != _get_values(state)


def _iter_mismatches(expected, initial_state, state):
    """Yield a description of each unmet expectation, and whether that value changed."""
    if expected == _ANY_CHANGE:
        if not _has_changed(initial_state, state):
            yield "did not change", False
        return
    expected_values = expected if isinstance(expected, dict) else {"state": expected}
    initial_values, values = _get_values(initial_state), _get_values(state)
    for name, expected_value in expected_values.items():
        has_changed = values.get(name) != initial_values.get(name)
        if not _is_expected(values.get(name), expected_value, has_changed):
            yield f"has {name} {values.get(name)!r}, not {expected_value!r}", has_changed


def _is_expected(value, expected_value, has_changed):
    if expected_value == _ANY_CHANGE:
        return has_changed
    comparison = _COMPARISON_PATTERN.fullmatch(str(expected_value))
    if comparison is None:
        return value == expected_value
    try:
        number = float(value)
    except TypeError, ValueError:
        return False
    if comparison[1] == "<":
        return number < float(comparison[2])
    return number > float(comparison[2])
