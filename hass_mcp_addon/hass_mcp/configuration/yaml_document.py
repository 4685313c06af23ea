"""A YAML file as a tree of nodes, each with its text span and the value that Home Assistant reads."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

lazy import yaml

from addon_core.errors import InvalidInputError
from addon_core.json_tree import MAX_DEPTH, JsonObject, JsonPath, dump_json

BYTE_ORDER_MARK = "\ufeff"
MERGE_KEY = "<<"
MAX_EXPANDED_NODES = 5_000_000

_TAGGED_VALUE = re.compile(r"!(?:secret|env_var|input|include|include_dir_(?:merge_)?(?:list|named)) \S.*")
_CONVERTED_TAGS = frozenset(f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float"))
_MAX_JSON_INTEGER = 2**63


class YamlSyntaxError(InvalidInputError):
    """A text is not a valid YAML document."""


class NodeType(Enum):
    """The syntactic type of a node."""

    SCALAR = auto()
    SEQUENCE = auto()
    MAPPING = auto()
    ALIAS = auto()


@dataclass(slots=True, eq=False)
class Node:
    """A node at `text[start:end]`, including its anchor and tag."""

    type: NodeType
    start: int
    end: int
    value: Any
    """A JSON value that other nodes may share. `!secret name` is the string `"!secret name"`."""
    children: tuple[Node, ...] = ()
    """The elements of a sequence, the alternating keys and values of a mapping, or the target of an alias."""
    style: str = ""
    """The indicator of a quoted or block scalar, `[` for a flow collection, or `!` for a tagged scalar."""
    has_alias: bool = False

    def list_pairs(self) -> list[tuple[Node, Node]]:
        """Return the keys and values of a mapping."""
        return list(zip(self.children[::2], self.children[1::2], strict=True))

    def iter_nodes(self) -> Iterator[Node]:
        """Yield this node and its descendants in document order, without following aliases."""
        yield self
        if self.type is not NodeType.ALIAS:
            for child in self.children:
                yield from child.iter_nodes()


@dataclass(frozen=True, slots=True, eq=False)
class YamlDocument:
    """A parsed file. `root` is `None` if it has only comments."""

    text: str
    root: Node | None
    tagged_nodes: tuple[Node, ...]

    @property
    def value(self) -> Any:
        """The JSON value of the whole file."""
        return self.root.value if self.root else None

    def find_node(self, path: JsonPath) -> Node | None:
        """Return the node at `path`, or the alias or the merging mapping that provides its value."""
        node = self.root
        for key in path:
            if node and node.type is NodeType.SEQUENCE:
                node = node.children[int(key)]
            elif node and node.type is NodeType.MAPPING:
                node = {format_key(name.value): child for name, child in node.list_pairs()}.get(
                    str(key), node
                )
        return node


def is_tagged_value(value: object) -> bool:
    """Return whether `value` stands for one of Home Assistant's tags, such as `!secret name`."""
    return isinstance(value, str) and _TAGGED_VALUE.fullmatch(value) is not None


def is_plain_string(text: str) -> bool:
    """Return whether YAML reads `text` without quotes as a string, and not as a date or a number."""
    loader: Any = yaml.CSafeLoader("")
    return bool(loader.resolve(yaml.ScalarNode, text, (True, False)) == loader.DEFAULT_SCALAR_TAG)


def format_key(key: Any) -> str:
    """Return a mapping key as it appears in JSON."""
    return key if isinstance(key, str) else dump_json(key)


def merge_mappings(merge_value: Any) -> JsonObject | None:
    """Return the fields that `<<: merge_value` contributes, or `None` if they are in another file."""
    fields: JsonObject = {}
    for mapping in reversed(merge_value if isinstance(merge_value, list) else [merge_value]):
        if not isinstance(mapping, dict):
            return None
        fields |= mapping
    return fields


def parse_document(text: str) -> YamlDocument:
    """Parse `text` as YAML 1.1, as Home Assistant does, without resolving its tags."""
    builder = _TreeBuilder(text)
    try:
        root = builder.build_root()
    except yaml.MarkedYAMLError as error:
        line_number = error.problem_mark.line + 1 if error.problem_mark else 1
        raise YamlSyntaxError(f"line {line_number} is not valid YAML: {error.problem}") from None
    except yaml.YAMLError, ValueError, LookupError:
        raise YamlSyntaxError("it contains a control character or a malformed number or boolean") from None
    return YamlDocument(text, root, tuple(builder.tagged_nodes))


class _TreeBuilder:
    """Builds nodes from parser events. PyYAML's own nodes lack the positions of aliases."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offset = int(text.startswith(BYTE_ORDER_MARK))
        # With a final line break, appending to the file cannot change the value of its last block scalar.
        self._loader: Any = yaml.CSafeLoader(text[self._offset :].removesuffix("\n") + "\n")
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._plain_values: dict[str, Any] = {}
        self._node_count = 0
        self.tagged_nodes: list[Node] = []

    def build_root(self) -> Node | None:
        """Consume all events and return the root of the only document."""
        root = None
        while event := self._loader.get_event():
            if isinstance(event, yaml.DocumentStartEvent):
                if root is not None:
                    raise _make_syntax_error(event, "a file must contain only one document")
                root = self._build_node(self._loader.get_event(), 0)
        return root

    def _build_node(self, event: Any, depth: int) -> Node:
        if isinstance(event, yaml.AliasEvent):
            return self._build_alias(event)
        initial_count = self._node_count
        self._node_count += 1
        if isinstance(event, yaml.ScalarEvent):
            node = self._build_scalar(event)
        else:
            node = self._build_collection(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = node, self._node_count - initial_count
        return node

    def _get_span(self, event: Any) -> tuple[int, int]:
        return event.start_mark.index + self._offset, event.end_mark.index + self._offset

    def _build_alias(self, event: Any) -> Node:
        if event.anchor not in self._anchors:
            raise _make_syntax_error(event, f"*{event.anchor[:40]} has no anchor")
        target, node_count = self._anchors[event.anchor]
        self._node_count += node_count
        if self._node_count > MAX_EXPANDED_NODES:
            raise _make_syntax_error(event, f"the aliases expand to more than {MAX_EXPANDED_NODES:,} nodes")
        return Node(NodeType.ALIAS, *self._get_span(event), target.value, (target,), has_alias=True)

    def _build_scalar(self, event: Any) -> Node:
        offset = self._offset
        value, style, tag = event.value, event.style, event.tag
        start, end = event.start_mark.index + offset, event.end_mark.index + offset
        if style in ("|", ">"):  # The end mark follows the trailing blank lines.
            source = self._text[start:end]
            content_length = len(source.rstrip())
            end = start + content_length + len(re.split("[\r\n]", source[content_length:])[0])
        if tag and tag.startswith("!"):
            self.tagged_nodes.append(Node(NodeType.SCALAR, start, end, f"{tag} {value}", (), "!"))
            return self.tagged_nodes[-1]
        if tag:
            value = self._convert_scalar(tag, value)
        elif not style:
            if value not in self._plain_values:
                tag = self._loader.resolve(yaml.ScalarNode, value, event.implicit)
                self._plain_values[value] = self._convert_scalar(tag, value)
            value = self._plain_values[value]
        return Node(NodeType.SCALAR, start, end, value, (), style)

    def _convert_scalar(self, tag: str, source: str) -> Any:
        """Return the value of a scalar, or `source` if JSON cannot represent it."""
        if tag not in _CONVERTED_TAGS:
            return source
        value = self._loader.construct_document(yaml.ScalarNode(tag, source))
        if isinstance(value, int) and abs(value) >= _MAX_JSON_INTEGER:
            return source
        if isinstance(value, float) and not math.isfinite(value):
            return source
        return value

    def _build_collection(self, start_event: Any, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise _make_syntax_error(start_event, f"it is nested more than {MAX_DEPTH} levels deep")
        children = []
        while not isinstance(event := self._loader.get_event(), yaml.CollectionEndEvent):
            children.append(self._build_node(event, depth + 1))
        start, end = self._get_span(start_event)[0], self._get_span(event)[1]
        node = Node(NodeType.SEQUENCE, start, end, None, tuple(children))
        node.has_alias = bool(self._anchors) and any(child.has_alias for child in children)
        if start_event.flow_style:
            node.style = "["
        else:  # The end mark of a block collection is at the next token.
            node.end = children[-1].end
        if isinstance(start_event, yaml.SequenceStartEvent):
            node.value = [child.value for child in children]
        else:
            node.type = NodeType.MAPPING
            node.value = _build_mapping_value(node, start_event)
        return node


def _build_mapping_value(node: Node, start_event: Any) -> JsonObject:
    fields = {}
    children = iter(node.children)
    for key_node in children:
        key = key_node.value
        if not isinstance(key, str):
            if isinstance(key, dict | list):
                raise _make_syntax_error(start_event, "a template that starts with {{ must be in quotes")
            key = format_key(key)
        fields[key] = next(children).value
    if MERGE_KEY in fields and (merged_fields := merge_mappings(fields[MERGE_KEY])) is not None:
        del fields[MERGE_KEY]
        return merged_fields | fields
    return fields


def _make_syntax_error(event: Any, problem: str) -> Exception:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
