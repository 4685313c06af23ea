"""Read types and properties from the JSON Schema of a tool's arguments."""

from collections.abc import Mapping
from typing import Any

Schema = Mapping[str, Any]

JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


def get_json_type(value: Any) -> str:
    """Return the JSON Schema type name of `value`."""
    return JSON_TYPES.get(type(value), "null")


def matches_types(value: Any, types: set[str]) -> bool:
    """Return whether `value` has one of the JSON `types`. An empty set allows every type."""
    return not types or get_json_type(value) in types or (type(value) is int and "number" in types)


def get_schema_types(schema: Schema) -> set[str]:
    """Return the JSON types that `schema` declares itself or in `anyOf`, without following references."""
    declared_types = schema.get("type", [])
    if isinstance(declared_types, str):
        declared_types = [declared_types]
    types = set(declared_types)
    for alternative in schema.get("anyOf", ()):
        if isinstance(alternative, dict):
            types |= get_schema_types(alternative)
    return types


def get_allowed_types(schema: Schema, root_schema: Schema) -> set[str]:
    """Return the JSON types that `schema` allows, or an empty set if an alternative allows every type."""
    types = get_schema_types(schema)
    for alternative in schema.get("anyOf", ()):
        alternative_types = get_schema_types(resolve_reference(alternative, root_schema))
        if not alternative_types:
            return set()
        types |= alternative_types
    return types


def get_properties(schema: Schema, root_schema: Schema) -> dict[str, Schema]:
    """Return the schema of each property of `schema`, with references resolved."""
    properties = schema.get("properties")
    if not isinstance(properties, dict):
        return {}
    return {name: resolve_reference(subschema, root_schema) for name, subschema in properties.items()}


def resolve_reference(schema: Any, root_schema: Schema) -> Schema:
    """Merge `schema` with the target of its `$ref` in `root_schema`. A boolean schema becomes `{}`."""
    if not isinstance(schema, dict):
        return {}
    if "$ref" not in schema:
        return schema
    definition_name = schema["$ref"].rpartition("/")[2]
    return {**root_schema.get("$defs", {}).get(definition_name, {}), **schema}
