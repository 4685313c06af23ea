import pytest
from hypothesis import given
from hypothesis import strategies as st

from addon_core.errors import InvalidInputError
from addon_core.redaction import Redactor
from hass_mcp.editing.secret_placeholders import restore_secrets
from hass_mcp.hass.redaction import StateRedactor

redact_secrets = StateRedactor(Redactor()).redact_secrets


@given(st.permutations(range(4)), st.integers(1, 4))
def test_secrets_are_restored_to_their_actions_after_reordering(order, retained_count):
    actions = [
        {"target": {"entity_id": f"lock.l{index}"}, "data": {"code": f"{index}999"}} for index in range(4)
    ]
    expected = {"actions": [actions[index] for index in order[:retained_count]]}
    assert "999" not in str(redact_secrets(expected))
    assert restore_secrets(redact_secrets(expected), {"actions": actions}, redact_secrets) == expected


def make_unlock(code):
    return {"action": "lock.unlock", "target": {"entity_id": "lock.door"}, "data": {"code": code}}


def make_branch(index, *steps):
    return {
        "conditions": f"{{{{ guest == {index} }}}}",
        "sequence": list(steps) or [make_unlock(f"{index}999")],
    }


def make_script(*branches):
    return {"alias": "Door", "sequence": [{"choose": list(branches)}]}


@given(st.permutations(range(4)), st.integers(1, 4), st.sets(st.integers(0, 3)))
def test_codes_follow_their_branches_after_reordering_removing_and_editing(order, retained_count, edited):
    branches = [make_branch(index) for index in range(4)]
    for index in edited:
        branches[index]["sequence"].insert(0, {"delay": 1})
    expected = make_script(*(branches[index] for index in order[:retained_count]))
    stored = make_script(*map(make_branch, range(4)))
    assert restore_secrets(redact_secrets(expected), stored, redact_secrets) == expected


def test_identical_steps_keep_their_codes_while_their_list_is_unchanged():
    stored = {"alias": "Old", "sequence": [make_unlock("1999"), make_unlock("2999")]}
    expected = stored | {"alias": "New"}
    assert restore_secrets(redact_secrets(expected), stored, redact_secrets) == expected


MASKED = make_unlock("***")


@pytest.mark.parametrize(
    "branches",
    [
        pytest.param([make_branch(7, MASKED), make_branch(1, MASKED, {"delay": 1})], id="new condition"),
        pytest.param([make_branch(0, MASKED, MASKED)], id="step moved into another branch"),
        pytest.param([make_branch(0, MASKED, {"delay": 1}), make_branch(1, MASKED)], id="sequences swapped"),
    ],
)
def test_placeholder_that_could_be_several_codes_is_refused(branches):
    stored = make_script(make_branch(0), make_branch(1, make_unlock("1999"), {"delay": 1}), make_branch(2))
    with pytest.raises(InvalidInputError):
        restore_secrets(make_script(*branches), stored, redact_secrets)


def test_removing_one_of_two_identical_steps_is_refused():
    stored = {"sequence": [make_unlock("1999"), make_unlock("2999")]}
    with pytest.raises(InvalidInputError):
        restore_secrets({"sequence": [MASKED]}, stored, redact_secrets)
