"""Compute the smallest splices that give a YAML document a new value."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject, dump_json
from hass_mcp.configuration.text_patch import Splice, apply_splices, sort_splices
from hass_mcp.configuration.yaml_alignment import IndexPair, align_entries, is_identical, map_string_changes
from hass_mcp.configuration.yaml_collections import CollectionEditor
from hass_mcp.configuration.yaml_document import (
    MERGE_KEY,
    Node,
    NodeType,
    YamlDocument,
    YamlSyntaxError,
    format_key,
    is_plain_string,
    merge_mappings,
    parse_document,
)
from hass_mcp.configuration.yaml_layout import TextLayout
lazy from hass_mcp.configuration.yaml_rendering import YamlRenderer

_INDENT = 2
_ORDERED_MAPPINGS = frozenset({"variables", "trigger_variables", "fields"})
"""The keys of the mappings whose order matters to Home Assistant."""


class _Position(NamedTuple):
    """The context of a node in its parent."""

    parent_column: int = -_INDENT
    is_flow: bool = False
    key: str | None = None


def plan_splices(
    document: YamlDocument,
    new_value: Any,
    edited_nodes: Sequence[Node] = (),
    parse: Callable[[str], YamlDocument] = parse_document,
) -> list[Splice]:
    """Return sorted splices whose result `parse` has read as `new_value`, or raise `InvalidInputError`.

    Only an alias in `edited_nodes` may be expanded. A key in them keeps its type wherever it is moved.
    """
    typed_keys = {
        format_key(key.value): key.value
        for root in edited_nodes
        for node in root.iter_nodes()
        if node.type is NodeType.MAPPING
        for key in node.children[::2]
        if not isinstance(key.value, str)
    }
    # A new block scalar absorbs a comment that follows it, and a quoted string never does.
    for use_block_scalars in (True, False):
        renderer = YamlRenderer(typed_keys, use_block_scalars=use_block_scalars)
        splices = _DocumentEditor(document, renderer, edited_nodes).edit_root(new_value)
        with suppress(YamlSyntaxError):
            if parse(apply_splices(document.text, splices)).value == new_value:
                return splices
    raise InvalidInputError("The file's YAML syntax at this item cannot be edited in place. Edit it by hand.")


class _DocumentEditor:
    """Visits nodes in document order, so that each anchor is edited before its aliases."""

    def __init__(self, document: YamlDocument, renderer: YamlRenderer, edited_nodes: Sequence[Node]) -> None:
        self._edited_nodes = edited_nodes
        self._root = document.root
        self._layout = TextLayout(document.text)
        self._renderer = renderer
        self._splices: list[Splice] = []
        self._new_values: dict[Node, Any] = {}

    def edit_root(self, value: Any) -> list[Splice]:
        """Return the splices that give the document `value`."""
        layout = self._layout
        if self._root and self._root.start < self._root.end:
            self._edit_node(self._root, value, _Position())
        elif value is not None:
            fragment = layout.indent_fragment(self._renderer.render_block(value) + "\n", 0)
            self._splices.append(Splice(len(layout.text), len(layout.text), fragment))
        return layout.clip_splices(sort_splices(self._splices))

    def _edit_node(self, node: Node, value: Any, position: _Position) -> None:
        if not is_identical(node.value, value):
            self._update_node(node, value, position)
        elif node.has_alias:
            splice_count = len(self._splices)
            self._update_node(node, value, position)
            is_edited = any(edited.start <= node.start < edited.end for edited in self._edited_nodes)
            if len(self._splices) > splice_count and not is_edited:
                line_number = self._layout.text.count("\n", 0, node.start) + 1
                raise InvalidInputError(
                    f"The edit changes a YAML anchor that another item uses, at line {line_number}. "
                    "Leave the anchored part unchanged, or edit the file."
                )

    def _update_node(self, node: Node, value: Any, position: _Position) -> None:
        if node.type is NodeType.ALIAS:
            if not self._is_anchor_retained(node) or not is_identical(self._get_new_value(node), value):
                self._replace_node(node, value, position)
            return
        self._new_values[node] = value
        if node.type is NodeType.SEQUENCE and isinstance(value, list) and node.children:
            self._edit_sequence(node, value, position)
        elif node.type is NodeType.MAPPING and isinstance(value, dict) and node.children:
            self._edit_mapping(node, value, position)
        elif not self._edit_string(node, value, position):
            self._replace_node(node, value, position)

    def _is_anchor_retained(self, node: Node) -> bool:
        """Return whether all aliases in `node` still have their anchors."""
        return not any(
            splice.start <= alias.children[0].start < splice.end
            for alias in node.iter_nodes()
            if alias.type is NodeType.ALIAS
            for splice in self._splices
        )

    def _get_new_value(self, node: Node) -> Any:
        """Return the value that an alias, or a list of aliases, has after the splices so far."""
        if node.type is NodeType.SEQUENCE:
            return [self._get_new_value(child) for child in node.children]
        target = node.children[0] if node.type is NodeType.ALIAS else node
        return self._new_values.get(target, target.value)

    def _edit_string(self, node: Node, value: Any, position: _Position) -> bool:
        """Replace only the changed words of a string. Return false if its style cannot express them."""
        if not isinstance(node.value, str) or not isinstance(value, str) or node.style == "!":
            return False
        if not node.style and not is_plain_string(value):
            return False
        text = self._layout.text
        start = self._layout.skip_properties(node)
        content_start, content_end = start, node.end
        if node.style in ("|", ">"):
            content_start = min(self._layout.get_next_line_start(start), node.end)
        elif node.style:
            content_start, content_end = start + 1, node.end - 1
        changes = map_string_changes(text[content_start:content_end], node.value, value)
        if changes is None:
            return False
        shift = content_start - start
        splices = [
            Splice(first + shift, last + shift, _escape(word, node.style)) for first, last, word in changes
        ]
        source = apply_splices(text[start : node.end], splices)
        sample = f"[{source}]" if position.is_flow else f"{' ' * position.parent_column}- {source}"
        with suppress(YamlSyntaxError):
            if parse_document(sample).value == [value]:
                self._splices += [Splice(first + start, last + start, word) for first, last, word in splices]
                return True
        return False

    def _replace_node(self, node: Node, value: Any, position: _Position) -> None:
        layout = self._layout
        is_block = not position.is_flow and isinstance(value, dict | list) and bool(value)
        start = node.start
        if node.type is NodeType.SCALAR and not is_block:
            start = layout.skip_anchor(node)
        separator = " " if start == node.end and layout.text[start - 1] not in " \t" else ""
        min_column = position.parent_column + _INDENT
        if layout.is_first_in_line(start):
            separator = " " * (min_column - layout.get_column(start))
        if not is_block:
            style = node.style if node.style in ("'", '"') else ""
            fragment = self._renderer.render_scalar(value, style, is_flow=position.is_flow)
            column = max(position.parent_column, 0)
        else:
            fragment = self._renderer.render_block(value)
            column = layout.get_column(start) + len(separator)
            follows_dash = position.key is None and node is not self._root
            if not layout.is_first_in_line(start) and not follows_dash:
                start = len(layout.text[:start].rstrip(" "))
                separator, fragment, column = "", "\n" + fragment, min_column
        self._splices.append(Splice(start, node.end, separator + layout.indent_fragment(fragment, column)))

    def _edit_sequence(self, node: Node, values: list[Any], position: _Position) -> None:
        old_entries, new_entries = list(map(dump_json, node.value)), list(map(dump_json, values))
        pairs = align_entries(old_entries, new_entries)
        if node.style and not _has_retained_entry(pairs):
            self._replace_node(node, values, position._replace(is_flow=True))
            return
        collection = CollectionEditor(self._layout, self._renderer, node, pairs, self._splices)
        moved_indexes = {old_entries[old]: old for old, new in pairs if new is None and old is not None}
        for old_index, new_index in pairs:
            if new_index is None:
                collection.remove_entry()
            elif old_index is None:
                collection.insert_entry([values[new_index]], moved_indexes.pop(new_entries[new_index], None))
            else:
                collection.retain_entry()
                child_position = _Position(collection.column, bool(node.style))
                self._edit_node(node.children[old_index], values[new_index], child_position)
        collection.finish(position.parent_column + _INDENT)

    def _edit_mapping(self, node: Node, fields: JsonObject, position: _Position) -> None:
        entries = node.list_pairs()
        old_keys = [format_key(key.value) for key, _ in entries]
        explicit_fields = self._select_explicit_fields(node, old_keys, fields)
        if explicit_fields is None:
            self._replace_node(node, fields, position)
            return
        new_keys = list(explicit_fields)
        if position.key not in _ORDERED_MAPPINGS:
            common_keys = iter([key for key in dict.fromkeys(old_keys) if key in explicit_fields])
            new_keys = [next(common_keys) if key in old_keys else key for key in new_keys]
        pairs = align_entries(old_keys, new_keys)
        if node.style and not _has_retained_entry(pairs):
            self._replace_node(node, fields, position._replace(is_flow=True))
            return
        collection = CollectionEditor(self._layout, self._renderer, node, pairs, self._splices)
        for old_index, new_index in pairs:
            if new_index is None:
                collection.remove_entry()
                continue
            key = new_keys[new_index]
            if old_index is None:
                collection.insert_entry({key: explicit_fields[key]})
                continue
            collection.retain_entry()
            key_node, child = entries[old_index]
            if key != old_keys[old_index]:
                self._edit_node(key_node, key, _Position(collection.column - _INDENT, is_flow=True))
            self._edit_node(child, explicit_fields[key], _Position(collection.column, bool(node.style), key))
        collection.finish(position.parent_column + _INDENT)

    def _select_explicit_fields(self, node: Node, keys: list[str], fields: JsonObject) -> JsonObject | None:
        """Return `fields` with `<<` for those that it provides, or `None` if `<<` provides too many."""
        if MERGE_KEY not in keys or MERGE_KEY in node.value:
            return fields
        merge_node = node.children[2 * keys.index(MERGE_KEY) + 1]
        merge_value = self._get_new_value(merge_node)
        merged_fields = merge_mappings(merge_value)
        if merged_fields is None or merged_fields.keys() - fields or not self._is_anchor_retained(merge_node):
            return None
        return {MERGE_KEY: merge_value} | {
            key: value
            for key, value in fields.items()
            if key in keys or key not in merged_fields or not is_identical(merged_fields[key], value)
        }


def _has_retained_entry(pairs: list[IndexPair]) -> bool:
    return any(None not in pair for pair in pairs)


def _escape(text: str, style: str) -> str:
    if style == "'":
        return text.replace("'", "''")
    if style == '"':
        return text.replace("\\", "\\\\").replace('"', '\\"')
    return text
