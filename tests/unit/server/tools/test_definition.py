"""Input schemas declare one type per argument, and arguments accept every type of their annotation."""

import pytest

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.tools import TOOLS
from hass_mcp.tools.definition import MAX_DOCUMENT_LENGTH, MAX_LIST_LENGTH, MAX_TEXT_LENGTH, tool


@tool(Permission.READ_ALL, name="unions")
async def accept_unions(
    ctx,
    names: str | list[str] = "all",
    config: JsonObject | str | None = None,
    view: int | str | None = None,
    views: list[int | str] | None = None,
):
    return {}


def iter_schemas(schema):
    yield schema
    if "items" in schema:
        yield from iter_schemas(schema["items"])
    for subschema in schema.get("properties", {}).values():
        yield from iter_schemas(subschema)


def test_every_tool_declares_one_type_per_schema():
    for declared_tool in (*TOOLS, accept_unions):
        for schema in iter_schemas(declared_tool.definition.input_schema):
            assert isinstance(schema["type"], str), declared_tool.name
            assert ("items" in schema) == (schema["type"] == "array"), declared_tool.name
            assert not schema.keys() & {"anyOf", "oneOf", "minimum", "additionalProperties"}


def test_union_declares_most_general_type():
    assert accept_unions.definition.input_schema["properties"] == {
        "names": {"type": "array", "items": {"type": "string"}, "default": ["all"]},
        "config": {"type": "object"},
        "view": {"type": "string"},
        "views": {"type": "array", "items": {"type": "string"}},
    }


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("names", "lamp", "lamp"),
        ("names", "[old] lamp", "[old] lamp"),
        ("names", ["lamp", 2], ["lamp", "2"]),
        ("names", '["lamp", "fan"]', ["lamp", "fan"]),
        ("config", {"alias": "a"}, {"alias": "a"}),
        ("config", "alias: a", "alias: a"),
        ("view", 0, 0),
        ("view", "kitchen", "kitchen"),
        ("views", [0, "kitchen"], [0, "kitchen"]),
    ],
)
def test_union_accepts_each_member_type(name, value, expected):
    assert accept_unions.parse_arguments({name: value}) == {name: expected}


def test_every_argument_refuses_oversized_text_and_list():
    oversized_text = "x" * (MAX_DOCUMENT_LENGTH + 1)
    for declared_tool in TOOLS:
        for name in declared_tool.accepted_schema["properties"]:
            for value in (oversized_text, ["x"] * (MAX_LIST_LENGTH + 1)):
                with pytest.raises(InvalidInputError, match=f"{name} may have at most"):
                    declared_tool.parse_arguments({name: value})


@pytest.mark.parametrize(
    ("name", "template"), [("view", "{}"), ("names", "{}"), ("names", '["a", "{}"]'), ("views", '["{}"]')]
)
def test_text_limit_applies_to_each_string(name, template):
    text = "灯" * MAX_TEXT_LENGTH
    assert text in str(accept_unions.parse_arguments({name: template.format(text)}))
    for value in (template.format(f"{text}x"), [f"{text}x"]):
        with pytest.raises(InvalidInputError, match="1,000 characters"):
            accept_unions.parse_arguments({name: value})


def test_text_in_place_of_object_may_exceed_text_limit():
    arguments = {"config": "x" * (MAX_TEXT_LENGTH + 1)}
    assert accept_unions.parse_arguments(arguments) == arguments
