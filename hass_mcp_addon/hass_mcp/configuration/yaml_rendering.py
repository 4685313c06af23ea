"""Format a value as YAML that Home Assistant reads as that value."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

from hass_mcp.configuration.yaml_document import is_tagged_value

_STRING_TAG = "tag:yaml.org,2002:str"
_UNLIMITED_WIDTH = 2**30
_LINE_BREAK = re.compile("[\n\r\x85\u2028\u2029]")
# Other strings need an indentation or a chomping indicator that depends on the surrounding text.
_LITERAL_BLOCK = re.compile("\\S[^\r\x85\u2028\u2029]*\\S\n?")


class _Dumper(yaml.SafeDumper):
    def choose_scalar_style(self) -> str:
        """Write `!secret name` without quotes."""
        event: Any = self.event
        if event.tag.startswith("!") and re.fullmatch(r"[\w./-]+", event.value):
            return ""
        style: str = super().choose_scalar_style()
        return style


class YamlRenderer:
    """Renders fragments without a final line break. `typed_keys` maps JSON keys to numbers or booleans."""

    def __init__(self, typed_keys: Mapping[str, Any], *, use_block_scalars: bool) -> None:
        self._typed_keys = typed_keys
        self._use_block_scalars = use_block_scalars

    def render_block(self, collection: Any) -> str:
        """Return `collection` in block style, starting in column 0."""
        return _serialize_node(self._build_node(collection, is_flow=False))

    def render_flow_entries(self, collection: Any) -> str:
        """Return the entries of `collection` in flow style, without the enclosing brackets."""
        return _serialize_node(self._build_node(collection, is_flow=True))[1:-1]

    def render_scalar(self, value: Any, preferred_style: str, *, is_flow: bool) -> str:
        """Return a scalar or an empty collection. The lines of a block scalar are indented by two spaces."""
        node = self._build_node(value, is_flow=is_flow)
        if isinstance(node, yaml.ScalarNode) and node.tag == _STRING_TAG and not node.style:
            node.style = preferred_style
        text = _serialize_node(yaml.SequenceNode("tag:yaml.org,2002:seq", [node], flow_style=is_flow))
        return text[1:-1] if is_flow else text.removeprefix("- ")

    def _build_node(self, value: Any, *, is_flow: bool) -> yaml.Node:
        if isinstance(value, dict):
            pairs = [
                (
                    self._build_node(self._typed_keys.get(key, key), is_flow=True),
                    self._build_node(child, is_flow=is_flow),
                )
                for key, child in value.items()
            ]
            return yaml.MappingNode("tag:yaml.org,2002:map", pairs, flow_style=is_flow)
        if isinstance(value, list):
            children = [self._build_node(child, is_flow=is_flow) for child in value]
            return yaml.SequenceNode("tag:yaml.org,2002:seq", children, flow_style=is_flow)
        if is_tagged_value(value):
            tag, _, argument = value.partition(" ")
            return yaml.ScalarNode(tag, argument)
        if isinstance(value, str) and _LINE_BREAK.search(value):
            is_literal = self._use_block_scalars and not is_flow and _LITERAL_BLOCK.fullmatch(value)
            return yaml.ScalarNode(_STRING_TAG, value, style="|" if is_literal else '"')
        return yaml.representer.SafeRepresenter().represent_data(value)


def _serialize_node(node: yaml.Node) -> str:
    text: str = yaml.serialize(node, Dumper=_Dumper, allow_unicode=True, width=_UNLIMITED_WIDTH)
    return text.removesuffix("\n")
