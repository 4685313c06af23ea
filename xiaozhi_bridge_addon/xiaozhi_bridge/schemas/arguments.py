"""Coerce the arguments that a model sends to the schema of an upstream tool."""

from collections.abc import Mapping
from typing import Any

from mcp.types import Tool

from addon_core.coercion import (
    check_required_arguments,
    coerce_argument,
    coerce_value,
    find_equivalent_choice,
    is_blank,
    make_unknown_argument_error,
)
from addon_core.errors import InvalidInputError
from addon_core.json_schema import Schema, get_allowed_types, get_properties, matches_types
from addon_core.json_tree import JsonObject


def coerce_arguments(
    tool: Tool, raw_arguments: Mapping[str, Any], *, strict_types: bool = True
) -> JsonObject:
    """Correct the names, types and enum values in `raw_arguments` where that is unambiguous.

    Without `strict_types`, a value that cannot be converted to its declared type is passed on unchanged.
    """
    properties = get_properties(tool.input_schema, tool.input_schema)
    arguments: JsonObject = {}
    for key, value in raw_arguments.items():
        if is_blank(value):
            continue
        name = _resolve_argument_name(tool, key, properties)
        if name in arguments:
            raise InvalidInputError(f"{name} is given twice.")
        schema = properties.get(name, {})
        types = get_allowed_types(schema, tool.input_schema)
        if value == {} and not matches_types(value, types):
            continue  # Models also send `{}` for arguments they do not need.
        if strict_types or matches_types(coerce_value(value, types), types):
            value = coerce_argument(name, value, types)
        arguments[name] = _resolve_enum_value(name, value, schema)
    check_required_arguments(tool.name, tool.input_schema, arguments)
    return arguments


def _resolve_argument_name(tool: Tool, key: str, properties: Mapping[str, Schema]) -> str:
    if key in properties:
        return key
    name: str | None = find_equivalent_choice(key, properties)
    if name is not None:
        return name
    if tool.input_schema.get("additionalProperties", "properties" not in tool.input_schema):
        return key
    # Most servers ignore an unknown argument, so a misspelled `area` would target the whole home.
    raise make_unknown_argument_error(tool.name, key, properties)


def _resolve_enum_value(name: str, value: Any, schema: Schema) -> Any:
    choices = schema.get("enum")
    if not choices or value in choices:
        return value
    choice = find_equivalent_choice(str(value), choices)
    if choice is None:
        raise InvalidInputError(f"{name} must be one of its listed values.")
    return choice
