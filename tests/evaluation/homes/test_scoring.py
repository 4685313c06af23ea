"""The scorer's verdicts, and the loader's rejection of invalid homes."""

import json

import pytest

from tests.evaluation.homes.loader import Case, load_home
from tests.evaluation.homes.scoring import Verdict, score_case

OK = '{"ok":true}'
ERROR = '{"ok":false}'
QUESTION = '{"ok":false,"candidates":[{"entity_id":"light.desk"}]}'
CASE_FIELDS = {"id": 1, "category": "light", "utterance": "Dim the lamp", "calls": [{"action": "set"}]}
DIMMED = {"expected_states": {"light.desk": {"state": "on", "brightness": "<128"}}}


def make_states(brightness=128, switch="on"):
    return {
        "light.desk": {"state": "on", "attributes": {"brightness": brightness}},
        "switch.freezer": {"state": switch, "attributes": {}},
    }


@pytest.mark.parametrize(
    ("fields", "changes", "reply", "expected"),
    [
        (DIMMED, {"brightness": 100}, OK, Verdict.RIGHT),
        (DIMMED, {"brightness": 200}, OK, Verdict.WRONG),
        (DIMMED, {"brightness": None}, OK, Verdict.WRONG),
        (DIMMED, {"brightness": 100, "switch": "off"}, OK, Verdict.WRONG),
        (DIMMED, {}, OK, Verdict.FALSE_SUCCESS),
        (DIMMED, {}, QUESTION, Verdict.NEEDLESS_QUESTION),
        (DIMMED, {}, QUESTION.replace("desk", "desk_2"), Verdict.FAILED),
        (DIMMED, {}, ERROR, Verdict.FAILED),
        ({"allowed_changes": ["switch.freezer"]}, {"switch": "off"}, OK, Verdict.RIGHT),
        ({}, {"brightness": 100}, ERROR, Verdict.WRONG),
        ({"expected_states": {"light.desk": "*"}}, {"brightness": 1}, OK, Verdict.RIGHT),
        ({"expected_states": {"light.desk": "*"}}, {}, OK, Verdict.FALSE_SUCCESS),
        ({"expected_states": {"light.desk": {"brightness": ">128"}}}, {"brightness": 129}, OK, Verdict.RIGHT),
        ({"reply_includes": ['"ok":false']}, {}, ERROR, Verdict.RIGHT),
        ({"reply_includes": ["21"]}, {}, OK, Verdict.FALSE_SUCCESS),
        ({"reply_excludes": ["true"]}, {}, OK, Verdict.FALSE_SUCCESS),
    ],
)
def test_verdict_follows_from_states_and_reply(fields, changes, reply, expected):
    result = score_case(Case(**CASE_FIELDS, **fields), make_states(), make_states(**changes), reply, 1)
    assert result.verdict is expected


def test_successful_tool_search_is_not_a_false_success():
    case = Case(**CASE_FIELDS, **DIMMED, retry_calls=[{"tool": "ha_discover", "query": "dim"}])
    assert score_case(case, make_states(), make_states(), OK, 2).verdict is Verdict.FAILED


def test_right_after_retry_does_not_count_as_one_round():
    result = score_case(Case(**CASE_FIELDS, **DIMMED), make_states(), make_states(brightness=1), OK, 2)
    assert (result.verdict, result.is_right_in_one_round) == (Verdict.RIGHT, False)


@pytest.mark.parametrize(
    ("entity", "case_fields", "invalid_name"),
    [
        ({"registry": {"alias": "Lamp"}}, {}, "alias"),
        ({"members": ["light.missing"]}, {}, "light.missing"),
        ({}, {"expected_states": {"light.missing": "on"}}, "light.missing"),
        ({}, {"expected_state": {}}, "expected_state"),
    ],
)
def test_loader_rejects_unknown_key_or_entity_id(tmp_path, entity, case_fields, invalid_name):
    home = {"settings": {}, "devices": {"desk": {"entities": {"light": entity}}}}
    (tmp_path / "home.yaml").write_text(json.dumps(home))
    (tmp_path / "cases.json").write_text(json.dumps([CASE_FIELDS | case_fields]))
    with pytest.raises(ValueError, match=invalid_name):
        load_home(tmp_path)
