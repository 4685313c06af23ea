"""Declare tools: the input schema comes from the handler's signature, the description from its docstring."""

import inspect
from collections.abc import Awaitable, Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from types import NoneType
from typing import Annotated, Any, Literal, NamedTuple, TypeAliasType, Union, get_args, get_origin

import mcp_types as types
import orjson

from addon_core.coercion import (
    check_required_arguments,
    coerce_argument,
    coerce_value,
    is_blank,
    make_unknown_argument_error,
)
from addon_core.errors import InvalidInputError
from addon_core.json_schema import JSON_TYPES, get_schema_types
from addon_core.json_tree import MAX_DEPTH, JsonObject, exceeds_max_depth, get_json_size
from addon_core.pagination import TtlCache
from addon_core.permissions import Permission
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.undo import ActionHistory
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.timers.store import TimerStore

Offset = Annotated[int, "next_offset of the previous page"]
type Verbatim = str
"""A string argument whose whitespace is significant, so it is neither stripped nor dropped if blank."""
type LongText = str
"""A string argument that may have `MAX_DOCUMENT_LENGTH` characters."""
NameList = Annotated[str, "Ids or names, comma-separated"]
"""A string argument that also accepts a list, for tools whose schema must keep declaring a string."""

MAX_TEXT_LENGTH = 1000
MAX_DOCUMENT_LENGTH = 2_000_000
"""The limit of `Verbatim` and `LongText` arguments, and of text in place of an object."""
MAX_LIST_LENGTH = 1000

_MAX_NAME_LIST_LENGTH = 6000
_TITLE_WORDS = {"ha": "Home Assistant"}
_MAX_SAFE_INTEGER = 2**53 - 1
# Each type can express the values of those after it: "0" is an index, and [x] is x.
_TYPES_BY_GENERALITY = ("array", "object", "string", "number", "integer", "boolean")


class ToolContext(NamedTuple):
    """The first argument of every tool handler."""

    client: ScopedClient
    change_store: ChangeStore
    timer_store: TimerStore
    page_cache: TtlCache
    action_history: ActionHistory
    speaker_key: Hashable
    """Equal for all calls of one voice device."""
    preferred_area: str | None = None
    """The area of the voice device, if the caller sent it."""


@dataclass(frozen=True, slots=True)
class Image:
    """An encoded image that a tool returns."""

    content: bytes
    mime_type: str


Reply = JsonObject | str | Image
Handler = Callable[..., Awaitable[Reply]]


class Effect(Enum):
    """The side effects of a tool, as MCP annotations."""

    READS = types.ToolAnnotations(read_only_hint=True)
    ADDS = types.ToolAnnotations(read_only_hint=False, destructive_hint=False)
    CHANGES = types.ToolAnnotations(read_only_hint=False, destructive_hint=True)


@dataclass(frozen=True, slots=True)
class Tool:
    """A handler with its MCP definition and the options of its `tool` decorator."""

    handler: Handler
    required_permission: Permission
    definition: types.Tool
    accepted_schema: JsonObject
    """The input schema with every type of a union. `definition` declares only one of them."""
    from_mirror: bool
    offline: bool
    needs_file_access: bool
    verbatim_names: frozenset[str]
    name_list_names: frozenset[str]
    max_lengths: Mapping[str, int]
    """By argument, the number of characters that its text or each of its items may have."""

    @property
    def name(self) -> str:
        """The name by which clients call the tool."""
        return self.definition.name

    @property
    def is_read_only(self) -> bool:
        """Whether a call has no side effects."""
        return self.definition.annotations == Effect.READS.value

    def parse_arguments(self, raw_arguments: Mapping[str, Any]) -> JsonObject:
        """Coerce `raw_arguments` to the input schema and drop blank ones, or raise `InvalidInputError`."""
        _check_serializable(raw_arguments)
        schema = self.accepted_schema
        properties = schema["properties"]
        valid_names = list(properties)
        arguments = {}
        for name, value in raw_arguments.items():
            if name not in properties:
                raise make_unknown_argument_error(self.name, name, valid_names, arguments=valid_names)
            max_length = self.max_lengths[name]
            if name in self.verbatim_names and isinstance(value, str):
                _check_length(name, value, max_length)
                arguments[name] = value
            elif name in self.name_list_names and not is_blank(value):
                list_schema = {"type": ["array", "string"], "items": properties[name]}
                items = _parse_argument(name, value, list_schema, max_length)
                arguments[name] = ",".join(items) if isinstance(items, list) else items
            elif not is_blank(value):
                arguments[name] = _parse_argument(name, value, properties[name], max_length)
        check_required_arguments(self.name, schema, arguments, arguments=valid_names)
        return arguments


def tool(
    required_permission: Permission,
    effect: Effect = Effect.READS,
    *,
    name: str,
    from_mirror: bool = False,
    offline: bool = False,
    needs_file_access: bool = False,
) -> Callable[[Handler], Tool]:
    """Declare the decorated handler as the tool `name`.

    A reply is scanned for secrets unless it is built `from_mirror`, which is redacted on ingest.
    An `offline` tool runs without waiting for the connection to Home Assistant.
    A tool that `needs_file_access` exists only with the option `ALLOW_FILE_ACCESS`.
    """

    def create_tool(handler: Handler) -> Tool:
        accepted_schema = _build_input_schema(handler)
        definition = types.Tool(
            name=name,
            title=_derive_title(name),
            description=" ".join((handler.__doc__ or "").split()),
            input_schema=_declare_single_types(accepted_schema),
            annotations=effect.value,
        )
        parameters = inspect.signature(handler).parameters.values()
        verbatim_names = frozenset(
            parameter.name for parameter in parameters if parameter.annotation is Verbatim
        )
        return Tool(
            handler,
            required_permission,
            definition,
            accepted_schema,
            from_mirror,
            offline,
            needs_file_access=needs_file_access,
            verbatim_names=verbatim_names,
            name_list_names=frozenset(item.name for item in parameters if item.annotation is NameList),
            max_lengths={item.name: _get_max_length(item.annotation) for item in parameters},
        )

    return create_tool


def _get_max_length(annotation: Any) -> int:
    if annotation is Verbatim or annotation is LongText:
        return MAX_DOCUMENT_LENGTH
    if annotation is NameList:
        return _MAX_NAME_LIST_LENGTH
    return MAX_TEXT_LENGTH


def _derive_title(name: str) -> str:
    """Return `name` as words: `call_service_tool` becomes "Call service"."""
    first_word, *other_words = name.removesuffix("_tool").split("_")
    return " ".join([first_word.capitalize(), *(_TITLE_WORDS.get(word, word) for word in other_words)])


def _build_input_schema(handler: Handler) -> JsonObject:
    """Build the schema without pydantic, whose schemas are larger and slow down start-up."""
    _context, *parameters = inspect.signature(handler).parameters.values()
    properties = {}
    required_names = []
    for parameter in parameters:
        properties[parameter.name] = _build_type_schema(parameter.annotation)
        if parameter.default is parameter.empty:
            required_names.append(parameter.name)
        elif parameter.default:
            properties[parameter.name]["default"] = parameter.default
    schema: JsonObject = {"type": "object", "properties": properties}
    if required_names:
        schema["required"] = required_names
    return schema


def _build_type_schema(annotation: Any) -> JsonObject:
    if isinstance(annotation, TypeAliasType):
        return _build_type_schema(annotation.__value__)
    origin, type_arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _build_type_schema(type_arguments[0]) | {"description": type_arguments[1]}
    if origin is Literal:
        return {"type": "string", "enum": list(type_arguments)}
    if origin is Union:
        return _build_union_schema(type_arguments)
    if origin is list:
        return {"type": "array", "items": _build_type_schema(type_arguments[0])}
    return {"type": JSON_TYPES[origin or annotation]}


def _build_union_schema(members: tuple[Any, ...]) -> JsonObject:
    """Merge the schemas of `members` into one with a list of types."""
    member_schemas = [_build_type_schema(member) for member in members if member is not NoneType]
    schema: JsonObject = {}
    for member_schema in member_schemas:
        schema |= member_schema
    if len(member_schemas) > 1:
        schema["type"] = [member_schema["type"] for member_schema in member_schemas]
    return schema


def _declare_single_types(schema: JsonObject) -> JsonObject:
    """Copy `schema` with the most general type of each union, because Gemini and Cursor reject a list."""
    declared_schema = schema | {"type": min(get_schema_types(schema), key=_TYPES_BY_GENERALITY.index)}
    if "items" in schema:
        declared_schema["items"] = _declare_single_types(schema["items"])
    if "properties" in schema:
        declared_schema["properties"] = {
            name: _declare_single_types(subschema) for name, subschema in schema["properties"].items()
        }
    if "default" in schema:
        declared_schema["default"] = coerce_value(schema["default"], {declared_schema["type"]})
    return declared_schema


def _check_serializable(arguments: Mapping[str, Any]) -> None:
    if exceeds_max_depth(arguments):
        raise InvalidInputError(f"The arguments are nested more than {MAX_DEPTH} levels deep.")
    try:
        get_json_size(arguments)
    except TypeError:
        raise InvalidInputError(
            "The arguments contain an integer that exceeds 64 bits, or text that is not Unicode."
        ) from None


def _parse_json_array(text: str) -> Any:
    """Return the array that `text` encodes, or else `text`. Some clients send every argument as a string."""
    with suppress(ValueError):
        if isinstance(parsed := orjson.loads(text), list):
            return parsed
    return text


def _check_length(name: str, value: Any, max_length: int) -> None:
    if isinstance(value, str) and len(value) > max_length:
        raise InvalidInputError(f"{name} may have at most {max_length:,} characters, not {len(value):,}.")
    if isinstance(value, list) and len(value) > MAX_LIST_LENGTH:
        raise InvalidInputError(f"{name} may have at most {MAX_LIST_LENGTH:,} items, not {len(value):,}.")


def _parse_argument(name: str, value: Any, schema: JsonObject, max_length: int) -> Any:
    accepted_types = get_schema_types(schema)
    if "object" in accepted_types:
        max_length = MAX_DOCUMENT_LENGTH
    if isinstance(value, str) and "array" in accepted_types:
        value = _parse_json_array(value)
    _check_length(name, value, max_length)
    value = coerce_argument(name, value, accepted_types)
    _check_length(name, value, max_length)  # Coercion unwraps a list of one item.
    if isinstance(value, list):
        item_name = f"Each item of {name}"
        return [
            _parse_argument(item_name, item, schema["items"], max_length)
            for item in value
            if not is_blank(item)
        ]
    if isinstance(value, int) and abs(value) > _MAX_SAFE_INTEGER:
        raise InvalidInputError(f"{name} is too large: its magnitude must be below 2^53.")
    if "enum" in schema:
        value = value.strip().lower()
        if value not in schema["enum"]:
            raise InvalidInputError(f"{name} must be one of: {', '.join(schema['enum'])}.")
    # Multi-line text is not stripped: it may be YAML, where the first line's indentation is significant.
    if isinstance(value, str) and "\n" not in value.strip():
        return value.strip()
    return value
