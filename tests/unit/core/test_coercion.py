import pytest

from addon_core.coercion import check_required_arguments, coerce_value, find_equivalent_choice
from addon_core.errors import InvalidInputError


@pytest.mark.parametrize(
    ("value", "json_type", "expected"),
    [
        (" 5 ", "integer", 5),
        ("+5", "integer", 5),
        ("二十五", "integer", 25),
        (5.0, "integer", 5),
        ("True", "boolean", True),
        ('{"a": 1}', "object", {"a": 1}),
        ('["a"]', "array", ["a"]),
        ("007", "array", ["007"]),
        (40, "string", "40"),
        (["a"], "string", "a"),
        ("five", "integer", "five"),
        (5.5, "integer", 5.5),
    ],
)
def test_value_is_coerced_only_if_unambiguous(value, json_type, expected):
    result = coerce_value(value, {json_type})
    assert (result, type(result)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("text", "choices", "expected"),
    [
        ("entityId", ["entity_id", "area"], "entity_id"),
        ("entityId", ["entity_id", "entity-id"], None),
        ("-1", [1], None),
    ],
)
def test_equivalent_choice_is_returned_only_if_unique(text, choices, expected):
    assert find_equivalent_choice(text, choices) == expected


def test_missing_arguments_error_names_only_missing_arguments():
    with pytest.raises(InvalidInputError, match=r"title.*due") as raised:
        check_required_arguments("add_item", {"required": ["list_id", "title", "due"]}, ["list_id"])
    assert "list_id" not in str(raised.value)
