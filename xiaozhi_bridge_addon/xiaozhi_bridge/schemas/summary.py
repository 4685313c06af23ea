"""Summarize a tool's description and schema for a model in few bytes."""

import re
from collections.abc import Collection

from mcp.types import Tool

from addon_core.json_schema import Schema, get_allowed_types, get_properties, resolve_reference
from addon_core.json_tree import JsonObject

_MAX_ENUM_VALUES = 32
_MAX_OUTLINE_DEPTH = 2
_OUTLINE_KEYWORDS = ("enum", "minimum", "maximum", "required")
_MAX_PARAMETERS_WITH_LONG_DESCRIPTIONS = 8
_LONG_DESCRIPTION_LENGTH = 160
_SHORT_DESCRIPTION_LENGTH = 70


def get_base_name(name: str) -> str:
    """Return the tool `name` without the `integration__` prefix that Home Assistant's server may add."""
    return name.rpartition("__")[2]


def get_parameters(tool: Tool) -> dict[str, Schema]:
    """Return the schema of each parameter of `tool`."""
    return get_properties(tool.input_schema, tool.input_schema)


def get_required_names(tool: Tool) -> list[str]:
    """Return the names of the required parameters of `tool`."""
    return list(tool.input_schema.get("required") or [])


def format_signature(tool: Tool, optional: Collection[str] | None = None) -> str:
    """Format `tool` as in `control(action, name?)`. `optional` limits the optional parameters listed."""
    required_names = get_required_names(tool)
    optional_names = [name for name in get_parameters(tool) if name not in required_names]
    if optional is not None:
        optional_names = [name for name in optional_names if name in optional]
    labels = required_names + [f"{name}?" for name in optional_names]
    return f"{tool.name}({', '.join(labels)})"


def summarize_description(text: str | None, max_length: int) -> str:
    """Return the first paragraph of `text`, truncated to `max_length` at a sentence end if possible."""
    paragraph = " ".join(str(text or "").strip().partition("\n\n")[0].split())
    if len(paragraph) <= max_length:
        return paragraph
    if sentences := re.match(r".*(?:\. |。)", paragraph[:max_length]):
        return sentences[0].strip()
    return f"{paragraph[:max_length]}…"


def summarize_parameters(tool: Tool) -> JsonObject:
    """Return enough of the schema of `tool` to call it. ha_get_tool_help returns the full schema."""
    parameter_schemas = get_parameters(tool)
    description_length = _LONG_DESCRIPTION_LENGTH
    if len(parameter_schemas) > _MAX_PARAMETERS_WITH_LONG_DESCRIPTIONS:
        description_length = _SHORT_DESCRIPTION_LENGTH
    return {
        "required": get_required_names(tool),
        "parameters": {
            name: _summarize_schema(schema, tool.input_schema, _MAX_OUTLINE_DEPTH, description_length)
            for name, schema in parameter_schemas.items()
        },
    }


def _summarize_schema(
    schema: Schema, root_schema: Schema, remaining_depth: int, description_length: int = 0
) -> JsonObject:
    merged_schema = _merge_alternatives(schema, root_schema)
    result: JsonObject = {}
    if types := get_allowed_types(schema, root_schema) - {"null"}:
        result["type"] = "|".join(sorted(types))
    result |= {keyword: merged_schema[keyword] for keyword in _OUTLINE_KEYWORDS if keyword in merged_schema}
    choices = result.get("enum", [])
    if len(choices) > _MAX_ENUM_VALUES:
        result["enum"] = choices[:_MAX_ENUM_VALUES]
        result["more"] = f"ha_get_tool_help lists all {len(choices)} values"
    if description_length and (
        description := summarize_description(merged_schema.get("description"), description_length)
    ):
        result["description"] = description
    if remaining_depth:
        result |= _summarize_children(merged_schema, root_schema, remaining_depth - 1)
    return result


def _summarize_children(schema: Schema, root_schema: Schema, remaining_depth: int) -> JsonObject:
    result: JsonObject = {}
    if properties := get_properties(schema, root_schema):
        result["properties"] = {
            name: _summarize_schema(subschema, root_schema, remaining_depth)
            for name, subschema in properties.items()
        }
    item_schema = resolve_reference(schema.get("items"), root_schema)
    item_summary = _summarize_schema(item_schema, root_schema, remaining_depth)
    if item_summary.keys() - {"type"}:
        result["items"] = item_summary
    return result


def _merge_alternatives(schema: Schema, root_schema: Schema) -> Schema:
    """Return the keywords of all `anyOf` alternatives, overridden by those of `schema` itself."""
    merged_schema: JsonObject = {}
    for alternative in schema.get("anyOf", []):
        merged_schema.update(resolve_reference(alternative, root_schema))
    merged_schema.update(schema)
    return merged_schema
