"""Coerce tool arguments, as models send them, to a JSON Schema.

Error messages never quote an argument's value, because it could be a lock's code.
"""

import re
from collections.abc import Collection
from typing import Any

import orjson

from addon_core.errors import InvalidInputError
from addon_core.json_schema import Schema, get_json_type, matches_types
from addon_core.json_tree import MAX_DEPTH, exceeds_max_depth
from addon_core.normalization import convert_numerals
from addon_core.suggestions import format_suggestion

MAX_QUOTED_NAME_LENGTH = 60
"""The length to which an unknown name is truncated in an error message."""

_SEPARATOR_PATTERN = re.compile(r"\s|(?<=\w)[_-]")


def is_blank(value: Any) -> bool:
    """Return whether `value` is `""`, `null` or `[]`, which models send for arguments they do not need."""
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def coerce_value(value: Any, types: set[str]) -> Any:
    """Convert `value` to one of the JSON `types` if that is unambiguous. The result may still mismatch."""
    if matches_types(value, types):
        return value
    if isinstance(value, str):
        value = _parse_string(value, types)
    if isinstance(value, float) and value.is_integer() and not matches_types(value, types):
        value = int(value)
    if matches_types(value, types):
        return value
    if "string" in types and isinstance(value, int | float):
        return orjson.dumps(value).decode()
    if "array" in types and not isinstance(value, dict):
        return [value]
    if isinstance(value, list) and len(value) == 1:
        return coerce_value(value[0], types)
    return value


def _parse_string(value: str, types: set[str]) -> Any:
    """Parse `value` as JSON, or return it unchanged."""
    text = value.strip()
    try:
        if not text.startswith(("[", "{")):
            text = convert_numerals(text.lower()).removeprefix("+")
        parsed = orjson.loads(text)
    except ValueError:
        return value
    # A scalar that becomes an array's only item stays a string: the item type is not known here.
    if "array" in types and not isinstance(parsed, list | dict):
        return value
    return parsed


def coerce_argument(name: str, value: Any, types: set[str]) -> Any:
    """Return the argument `name` as one of the JSON `types`, or raise `InvalidInputError`."""
    value = coerce_value(value, types)
    if isinstance(value, dict | list) and exceeds_max_depth(value):
        raise InvalidInputError(f"{name} is nested more than {MAX_DEPTH} levels deep.")
    if not matches_types(value, types):
        expected_types = " or ".join(sorted(types - {"null"}))
        raise InvalidInputError(f"{name} must be of type {expected_types}, not {get_json_type(value)}.")
    return value


def find_equivalent_choice(text: str, choices: Collection[Any]) -> Any:
    """Return the only choice that differs from `text` just in case and separators, or else None."""
    expected_key = _strip_case_and_separators(text)
    matches = [choice for choice in choices if _strip_case_and_separators(str(choice)) == expected_key]
    if len(matches) == 1:
        return matches[0]
    return None


def _strip_case_and_separators(text: str) -> str:
    return _SEPARATOR_PATTERN.sub("", text.casefold())


def make_unknown_argument_error(
    tool_name: str, name: str, valid_names: Collection[str], **details: Any
) -> InvalidInputError:
    """Build the error for the unknown argument `name`, with the closest of `valid_names` as a suggestion."""
    suggestion = format_suggestion(name, valid_names)
    if "when" in valid_names and not suggestion:
        # Models invent many names for a delay, and must not retry without it.
        suggestion = " To act later, use when."
    return InvalidInputError(
        f"{tool_name} has no argument {name[:MAX_QUOTED_NAME_LENGTH]!r}.{suggestion}", **details
    )


def check_required_arguments(tool_name: str, schema: Schema, names: Collection[str], **details: Any) -> None:
    """Raise `InvalidInputError` with `details` unless `names` has every argument that `schema` requires."""
    missing_names = [name for name in schema.get("required") or () if name not in names]
    if missing_names:
        raise InvalidInputError(f"{tool_name} needs {' and '.join(missing_names)}.", **details)
