"""Parse a configuration that was pasted as YAML or JSON from a forum, a chat or a file."""

import math
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson
lazy import yaml

from addon_core.errors import InvalidInputError
from addon_core.json_tree import MAX_DEPTH, JsonObject, exceeds_max_depth, get_json_size, iter_strings
from hass_mcp.configuration.references import is_template
from hass_mcp.configuration.yaml_document import is_tagged_value

MAX_BYTES = 2_000_000

_NODE_OVERHEAD_BYTES = 2
_TAG_PREFIX = "tag:yaml.org,2002:"
_CONVERTED_TYPES = ("bool", "float", "int", "null")
_STANDARD_TAGS = frozenset(_TAG_PREFIX + name for name in (*_CONVERTED_TYPES, "map", "seq", "str"))
_JSON_INTEGERS = range(-(2**63), 2**64)
_MAX_NUMBER_LENGTH = 1000
"""Converting a sexagesimal number takes quadratic time."""
_VARIABLE_KEYS = ("variables", "trigger_variables")
_CODE_BLOCK = re.compile(r"^[ \t]*(```|~~~)[^\n`]*\n(.*?)(?:\1[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_BLOCK_SCALAR_HEADER = re.compile(r": *[|>][-+]? *\n")
# Web pages and Chinese input methods produce these where YAML requires ASCII spaces.
_UNICODE_SPACE = re.compile("[\u00a0\u2007\u202f\u3000]")
_NO_BREAK_SPACE = "\u00a0"
# The lookbehind tries each run of spaces once. Without it, the time is quadratic in the run's length.
_STRUCTURAL_WHITESPACE = re.compile(
    r"^(?:[^\S\n]|-(?=\s))*+(?:[\w.]++:[^\S\n]+)?|(?<![^\S\n])[^\S\n]++$", re.MULTILINE
)
_ASCII_QUOTES = str.maketrans("“”„‘’", '"""\'\'')
_TYPOGRAPHIC_QUOTED = re.compile("[“„]([^“”„]*)[”“]|‘([^‘’]*)’", re.DOTALL)
_TEMPLATE_EXPRESSION = re.compile(r"\{[{%][^{}]*[}%]\}")
# YAML 1.1 reads these as booleans, sexagesimal and octal numbers, which their author never means.
_STATE_TIME_OR_CODE = re.compile(r"on|off|[^:\n]*+:.*+|[-+]?0[0-9_]+", re.IGNORECASE)


def parse_config(raw_config: JsonObject | str, config_type: str, *, keep_tags: bool = False) -> JsonObject:
    """Return one non-empty object. Unwrap it from a one-element list or from the key `config_type`.

    With `keep_tags`, a tag such as `!secret name` becomes that string instead of an error.
    """
    value: Any = (
        _parse_text(raw_config, config_type, keep_tags) if isinstance(raw_config, str) else raw_config
    )
    if exceeds_max_depth(value):
        raise _make_depth_error()
    if get_json_size(value) > MAX_BYTES:
        raise _make_size_error()
    if isinstance(value, dict) and len(value) == 1 and isinstance(value.get(config_type), dict | list):
        value = value[config_type]
    if isinstance(value, list) and len(value) > 1:
        raise InvalidInputError(f"The input is a list of {len(value)}. Save one {config_type} at a time.")
    if isinstance(value, list) and value:
        value = value[0]
    if not isinstance(value, dict) or not value:
        raise InvalidInputError(
            f"The {config_type} must be an object, or YAML with `key: value` lines, and not empty."
        )
    return value


def _make_size_error() -> InvalidInputError:
    return InvalidInputError(f"The input exceeds {MAX_BYTES:,} bytes, with any YAML aliases expanded.")


def _make_depth_error() -> InvalidInputError:
    return InvalidInputError(f"The input is nested more than {MAX_DEPTH} levels deep.")


def _parse_text(text: str, config_type: str, keep_tags: bool) -> Any:
    if len(text) > MAX_BYTES:
        raise _make_size_error()
    text = _extract_code_block(re.sub("\r\n?", "\n", text).lstrip("\ufeff\u200b"))
    with suppress(ValueError):
        return orjson.loads(text)
    return _parse_yaml(textwrap.dedent(_normalize_spaces(text)), config_type, keep_tags)


def _extract_code_block(text: str) -> str:
    """Return the content of the only Markdown code block, or `text` if it has none."""
    first_block = _CODE_BLOCK.search(text)
    # A code block after `key: |` is part of that value, as in a Markdown card.
    if first_block is None or _BLOCK_SCALAR_HEADER.search(text[: first_block.start()]):
        return text
    block_count = len(_CODE_BLOCK.findall(text))
    if block_count > 1:
        raise InvalidInputError(f"The input contains {block_count} code blocks. Pass one.")
    return first_block[2]


def _normalize_spaces(text: str) -> str:
    normalized = _STRUCTURAL_WHITESPACE.sub(lambda match: _UNICODE_SPACE.sub(" ", match[0]), text)
    # A page that replaced structural spaces with no-break spaces replaced those in values too.
    if normalized.count(_NO_BREAK_SPACE) < text.count(_NO_BREAK_SPACE):
        return normalized.replace(_NO_BREAK_SPACE, " ")
    return normalized


def _parse_yaml(text: str, config_type: str, keep_tags: bool) -> Any:
    events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    builder = _ValueBuilder(
        events, has_jinja_variables=config_type in ("automation", "script"), keep_tags=keep_tags
    )
    try:
        documents = [
            builder.build_value(next(events))
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.MarkedYAMLError as error:
        line_index = error.problem_mark.line if error.problem_mark else 0
        message = f"The input is not valid YAML, at line {line_index + 1}: {error.problem}."
        lines = text.split("\n")
        if line_index < len(lines) and "\t" in lines[line_index]:
            message += " Indent with spaces, not tabs."
        raise InvalidInputError(message) from None
    except yaml.YAMLError, UnicodeError:
        raise InvalidInputError("The input is not valid YAML: it contains control characters.") from None
    documents = [document for document in documents if document is not None]
    if len(documents) == 1:
        return documents[0]
    return documents


class _ValueBuilder:
    """Builds JSON values from parser events, enforcing `MAX_DEPTH` and `MAX_BYTES` incrementally.

    Scalars mean what they mean to Home Assistant, but `on`, `off`, times, `0123` and dates remain strings.
    """

    def __init__(self, events: Iterator[Any], *, has_jinja_variables: bool, keep_tags: bool) -> None:
        self._keep_tags = keep_tags
        self._events = events
        self._has_jinja_variables = has_jinja_variables
        self._parent_keys: list[str] = []
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._byte_count = 0

    def build_value(self, event: Any, depth: int = 0) -> Any:
        """Consume the node that starts with `event`, and return its value."""
        if depth > MAX_DEPTH:
            raise _make_depth_error()
        if isinstance(event, yaml.AliasEvent):
            return self._resolve_alias(event)
        if event.tag and event.tag not in _STANDARD_TAGS:
            tagged_value = f"{event.tag} {getattr(event, 'value', '')}"
            if self._keep_tags and is_tagged_value(tagged_value):
                return tagged_value
            raise _make_syntax_error(
                event, f"{event.tag[:40]} works only in Home Assistant's files. Put the value here"
            )
        initial_byte_count = self._byte_count
        self._add_bytes(_NODE_OVERHEAD_BYTES)
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            self._add_bytes(len(event.value))
            value = _convert_scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.build_value(child, depth + 1) for child in self._iter_children()]
        else:
            value = self._build_mapping(depth)
        if event.anchor:
            self._anchors[event.anchor] = value, self._byte_count - initial_byte_count
        return value

    def _resolve_alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise _make_syntax_error(
                event, f"*{event.anchor[:40]} has no anchor. If it is a string, quote it"
            )
        value, byte_count = self._anchors[event.anchor]
        self._add_bytes(byte_count)
        return value

    def _add_bytes(self, byte_count: int) -> None:
        self._byte_count += byte_count
        if self._byte_count > MAX_BYTES:
            raise _make_size_error()

    def _iter_children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _build_mapping(self, depth: int) -> JsonObject | str:
        numeric_keys: dict[str, Any] = {}
        explicit_fields: JsonObject = {}
        merged_fields: JsonObject = {}
        for key_event in self._iter_children():
            if not isinstance(key_event, yaml.ScalarEvent):
                raise _make_syntax_error(key_event, "a template that starts with {{ must be in quotes")
            key = key_event.value
            self._add_bytes(len(key))
            if self._is_in_variable() and _resolve_type(key_event) in ("int", "float"):
                numeric_keys[key] = key_event
            self._parent_keys.append(key)
            value = self.build_value(next(self._events), depth + 1)
            self._parent_keys.pop()
            if key == "<<" and not key_event.style:
                mappings = value if isinstance(value, list) else [value]
                for mapping in reversed(mappings):
                    if not isinstance(mapping, dict):
                        raise _make_syntax_error(key_event, "<< needs a mapping")
                    merged_fields |= mapping
            elif key in explicit_fields:
                raise _make_syntax_error(
                    key_event, f"the key {key[:40]} is a duplicate. Check the indentation"
                )
            else:
                explicit_fields[key] = value
        if numeric_keys:
            return _convert_to_template(merged_fields | explicit_fields, numeric_keys)
        return merged_fields | explicit_fields

    def _is_in_variable(self) -> bool:
        """Return whether the current node is part of a value that templates read."""
        return self._has_jinja_variables and (
            "for_each" in self._parent_keys or any(key in _VARIABLE_KEYS for key in self._parent_keys[:-1])
        )


def _convert_to_template(mapping: JsonObject, numeric_keys: dict[str, Any]) -> str:
    """Return a template that renders `mapping` with numeric keys, which JSON cannot store."""
    if any(map(is_template, iter_strings(mapping))):
        raise _make_syntax_error(
            next(iter(numeric_keys.values())),
            "a variable with templates cannot have numbers as keys. Quote the keys, and look them up "
            "with `| string`",
        )
    typed_mapping = {
        _convert_scalar(numeric_keys[key]) if key in numeric_keys else key: value
        for key, value in mapping.items()
    }
    return f"{{{{ {typed_mapping!r} }}}}"


def _make_syntax_error(event: Any, description: str) -> InvalidInputError:
    return InvalidInputError(f"In line {event.start_mark.line + 1} of the YAML, {description}.")


def _resolve_type(event: Any) -> str:
    """Return the name of a scalar's YAML type, such as `int`."""
    if event.tag:
        return str(event.tag).removeprefix(_TAG_PREFIX)
    if event.style or _STATE_TIME_OR_CODE.fullmatch(event.value):
        return "str"
    tag: str = yaml.resolver.Resolver().resolve(yaml.ScalarNode, event.value, event.implicit)
    return tag.removeprefix(_TAG_PREFIX)


def _convert_scalar(event: Any) -> Any:
    type_name = _resolve_type(event)
    if type_name not in _CONVERTED_TYPES:
        return event.value if event.style or event.tag else _replace_typographic_quotes(event.value)
    if len(event.value) > _MAX_NUMBER_LENGTH:
        raise _make_syntax_error(event, f"a number has over {_MAX_NUMBER_LENGTH:,} characters. Quote it")
    node = yaml.ScalarNode(_TAG_PREFIX + type_name, event.value)
    try:
        value = yaml.constructor.SafeConstructor().construct_object(node)
    except ValueError, LookupError:
        raise _make_syntax_error(event, f"{event.value[:40]} is not a valid {type_name}. Quote it") from None
    if (type_name == "int" and value not in _JSON_INTEGERS) or (
        type_name == "float" and not math.isfinite(value)
    ):
        raise _make_syntax_error(
            event, f"{event.value[:40]} is out of JSON's range. If it is a string, quote it"
        )
    return value


def _replace_typographic_quotes(text: str) -> str:
    # Forums convert quotes outside code blocks to typographic ones.
    text = _TEMPLATE_EXPRESSION.sub(lambda match: match[0].translate(_ASCII_QUOTES), text)
    if _TYPOGRAPHIC_QUOTED.fullmatch(text):
        return text[1:-1]
    return text
