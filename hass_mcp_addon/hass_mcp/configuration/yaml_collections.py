"""Insert and remove the entries of one YAML sequence or mapping."""

from typing import Any

from hass_mcp.configuration.text_patch import Splice
from hass_mcp.configuration.yaml_alignment import IndexPair
from hass_mcp.configuration.yaml_document import Node, NodeType
from hass_mcp.configuration.yaml_layout import TextLayout
lazy from hass_mcp.configuration.yaml_rendering import YamlRenderer


class CollectionEditor:
    """Appends to `splices`. Call one `*_entry` method for each of `pairs`, in order, and then `finish`.

    A flow collection must retain at least one entry.
    """

    def __init__(
        self,
        layout: TextLayout,
        renderer: YamlRenderer,
        node: Node,
        pairs: list[IndexPair],
        splices: list[Splice],
    ) -> None:
        self._layout = layout
        self._renderer = renderer
        self._node = node
        self._splices = splices
        self._spans = layout.list_entry_spans(node)
        self._retained_indexes = [old for old, new in pairs if old is not None and new is not None]
        self._is_emptied = all(new is None for _, new in pairs)
        self._next_index = 0
        self._pending_fragments: list[str] = []
        self.column = layout.get_column(self._spans[0][0])

    def retain_entry(self) -> None:
        """Keep the next entry, after the entries that were inserted before it."""
        if self._node.style:
            self._insert_pending(self._spans[self._next_index][0], "{}, ")
        elif self._next_index == 0:
            self._insert_pending(self._spans[0][0], "{}" + self._layout.line_break + " " * self.column)
        else:
            self._insert_pending_lines()
        self._next_index += 1

    def insert_entry(self, collection: Any, moved_index: int | None = None) -> None:
        """Insert the only entry of `collection`. A removed entry `moved_index` supplies its text."""
        layout = self._layout
        if self._node.style:
            fragment = self._renderer.render_flow_entries(collection)
        elif moved_index is not None and self._is_movable(moved_index):
            start, end = self._spans[moved_index]
            fragment = layout.text[start : layout.get_next_line_start(end)].rstrip("\r\n")
        else:
            fragment = layout.indent_fragment(self._renderer.render_block(collection), self.column)
        self._pending_fragments.append(fragment)

    def remove_entry(self) -> None:
        """Remove the next entry, with the comments on its lines."""
        layout = self._layout
        start, end = self._spans[self._next_index]
        if self._node.style:
            self._splices.append(Splice(start, end, ""))
            self._remove_comma(end)
        elif not layout.is_first_in_line(start):  # It shares its line with the parent's dash.
            self._splices.append(Splice(start, layout.get_next_line_start(end), layout.line_break))
        else:
            self._splices.append(Splice(layout.get_line_start(start), layout.get_next_line_start(end), ""))
        self._next_index += 1

    def finish(self, min_column: int) -> None:
        """Write the trailing entries. `min_column` is where `[]` or `{}` must start if none is left."""
        if self._node.style:
            last_end = self._spans[self._retained_indexes[-1]][1]
            if not self._layout.find_comma(self._spans[-1][1]):
                self._remove_comma(last_end)
            self._insert_pending(last_end, ", {}")
            return
        if self._is_emptied:
            padding = " " * (min_column - self.column)
            self._pending_fragments.append(padding + ("[]" if self._node.type is NodeType.SEQUENCE else "{}"))
        self._insert_pending_lines()

    def _is_movable(self, index: int) -> bool:
        """Moving an anchor or an alias could put the alias first."""
        return not any(
            node.type is NodeType.ALIAS or self._layout.text.startswith("&", node.start)
            for node in self._node.children[index].iter_nodes()
        )

    def _remove_comma(self, offset: int) -> None:
        if span := self._layout.find_comma(offset):
            self._splices.append(Splice(*span, ""))

    def _insert_pending_lines(self) -> None:
        """Insert after the previous entry and the comments that are indented below it."""
        if self._pending_fragments:
            layout = self._layout
            line_start = layout.get_next_line_start(self._spans[self._next_index - 1][1])
            offset = layout.skip_nested_comments(line_start, self.column)
            self._insert_pending(offset, " " * self.column + "{}" + layout.line_break)

    def _insert_pending(self, offset: int, template: str) -> None:
        self._splices += [Splice(offset, offset, template.format(text)) for text in self._pending_fragments]
        self._pending_fragments.clear()
