"""Extract ranking features from a tool's name, description and parameters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mcp.types import Tool

from addon_core.json_schema import Schema
from xiaozhi_bridge.discovery.rules import Weights
from xiaozhi_bridge.discovery.tokenizer import LITERAL_PREFIX, TermExtractor
from xiaozhi_bridge.schemas.summary import get_parameters

# The weight of a term, by the field in which it occurs.
_NAME_WEIGHT = 1.0
_TITLE_WEIGHT = 0.8
_SUMMARY_WEIGHT = 0.55
_ENUM_WEIGHT = 0.45
_PARAMETER_WEIGHT = 0.3
_BODY_WEIGHT = 0.22
# Beyond this length, descriptions mostly contain examples and references to other tools.
_MAX_DESCRIPTION_LENGTH = 900
_MAX_ENUM_VALUES = 30
_SENTENCE_END_PATTERN = re.compile(r"(?<!e\.g)(?<!i\.e)\.\s|\n\n|。")
_TOOL_NAME_PATTERN = re.compile(r"\b[a-z]+_[A-Za-z_]+")
_READ_CONCEPTS = frozenset({"get", "list", "search"})


@dataclass(frozen=True, slots=True)
class ToolFeatures:
    """The properties of a tool that the ranking uses."""

    tool: Tool
    terms: Weights
    name_terms: frozenset[str]
    """The terms of the tool's name. A query without them is probably for another tool."""
    can_read: bool
    can_write: bool
    accepts_spoken_name: bool
    """Whether the tool takes a name and an area, which saves the call that looks up an entity id."""


def extract_tool_features(tool: Tool, extractor: TermExtractor, tool_names: frozenset[str]) -> ToolFeatures:
    """Extract the features of `tool`. Mentions of `tool_names` in its description are ignored."""
    description = _TOOL_NAME_PATTERN.sub(
        lambda match: "" if match[0] in tool_names else match[0],
        (tool.description or "").strip()[:_MAX_DESCRIPTION_LENGTH],
    )
    first_sentence, *body = _SENTENCE_END_PATTERN.split(description, maxsplit=1)
    title = tool.title or (tool.annotations and tool.annotations.title) or ""
    properties = get_parameters(tool)
    all_name_terms = extractor.extract_terms(tool.name)
    # In ascending order, so that a term gets the weight of its most important field.
    fields = [
        (_BODY_WEIGHT, extractor.extract_terms("".join(body))),
        (_PARAMETER_WEIGHT, extractor.extract_terms(" ".join(properties))),
        (_ENUM_WEIGHT, extractor.extract_terms(" ".join(_iter_enum_values(properties)))),
        (_SUMMARY_WEIGHT, extractor.extract_terms(first_sentence)),
        (_TITLE_WEIGHT, extractor.extract_terms(title)),
        (_NAME_WEIGHT, all_name_terms),
    ]
    # Uppercase concepts describe a query's grammar, so they do not apply to tools.
    terms = {
        term: weight
        for weight, field_terms in fields
        for term in field_terms
        if not term.isupper() or term[0] == LITERAL_PREFIX
    }
    name_terms = frozenset(
        term for term, is_known_word in all_name_terms.items() if not is_known_word and term in terms
    )
    is_read_only = _is_read_only(tool, name_terms)
    has_name_and_area = {"name", "area"} <= properties.keys()
    return ToolFeatures(
        tool,
        terms,
        name_terms,
        can_read=is_read_only or "manage" in name_terms,
        can_write=not is_read_only,
        accepts_spoken_name=has_name_and_area and name_terms.isdisjoint({"edit", "create"}),
    )


def _is_read_only(tool: Tool, name_terms: frozenset[str]) -> bool:
    if tool.annotations and tool.annotations.read_only_hint is not None:
        return tool.annotations.read_only_hint
    return not name_terms.isdisjoint(_READ_CONCEPTS)


def _iter_enum_values(properties: dict[str, Schema]) -> Iterator[str]:
    """Yield the values of short enums, which name the operations of a multi-purpose tool."""
    for schema in properties.values():
        values = schema.get("enum")
        if isinstance(values, list) and len(values) <= _MAX_ENUM_VALUES:
            yield from map(str, values)
