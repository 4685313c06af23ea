"""The lines, columns and indicators between the nodes of a YAML document."""

import re

from hass_mcp.configuration.text_patch import Splice
from hass_mcp.configuration.yaml_document import BYTE_ORDER_MARK, Node, NodeType

_PROPERTIES = re.compile(r"(?:&[\w-]+[ \t]*|!\S*[ \t]*)*")
_ANCHOR = re.compile(r"(?:&[\w-]+[ \t]*)?")
_DASH = re.compile(r"(?:\s|#.*|[&!]\S*)*+-")
_COMMA = re.compile(r"(?:\s|#.*)*+(,[ \t]*)")
_COMMENT_LINE = re.compile(r"( *)#.*\n")


class TextLayout:
    """Positions in a document's text, which is extended by a final line break if it has none."""

    def __init__(self, text: str) -> None:
        self._original_length = len(text)
        self._first_offset = int(text.startswith(BYTE_ORDER_MARK))
        self.line_break = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        self.text = text
        if len(text) > self._first_offset and not text.endswith("\n"):
            self.text += self.line_break

    def get_line_start(self, offset: int) -> int:
        """Return the offset of the line that contains `offset`."""
        return max(self.text.rfind("\n", 0, offset) + 1, self._first_offset)

    def get_next_line_start(self, offset: int) -> int:
        """Return the offset after the line break that follows `offset`."""
        return self.text.index("\n", offset) + 1

    def get_column(self, offset: int) -> int:
        """Return the number of characters before `offset` in its line."""
        return offset - self.get_line_start(offset)

    def is_first_in_line(self, offset: int) -> bool:
        """Return whether only indentation precedes `offset` in its line."""
        return not self.text[self.get_line_start(offset) : offset].strip()

    def skip_anchor(self, node: Node) -> int:
        """Return the offset of `node` after its anchor."""
        return self._match(_ANCHOR, node.start, node.end).end()

    def skip_properties(self, node: Node) -> int:
        """Return the offset of `node` after its anchor and its tag."""
        return self._match(_PROPERTIES, node.start, node.end).end()

    def skip_nested_comments(self, line_start: int, column: int) -> int:
        """Return the offset after the comment lines at `line_start` that are indented past `column`."""
        while (comment := _COMMENT_LINE.match(self.text, line_start)) and len(comment[1]) > column:
            line_start = comment.end()
        return line_start

    def list_entry_spans(self, node: Node) -> list[tuple[int, int]]:
        """Return the span of each entry of a collection, from its key or dash to the end of its value."""
        if node.type is NodeType.MAPPING:
            return [(key.start, child.end) for key, child in node.list_pairs()]
        if node.style:
            return [(child.start, child.end) for child in node.children]
        spans = []
        offset = node.start
        for child in node.children:
            spans.append((self._match(_DASH, offset, len(self.text)).end() - 1, child.end))
            offset = child.end
        return spans

    def find_comma(self, offset: int) -> tuple[int, int] | None:
        """Return the span of the comma and its spaces after the flow entry that ends at `offset`."""
        match = _COMMA.match(self.text, offset)
        return match.span(1) if match else None

    def indent_fragment(self, fragment: str, column: int) -> str:
        """Indent all lines of `fragment` but the first by `column`, and use the file's line breaks."""
        return re.sub(r"\n(?=.)", "\n" + " " * column, fragment).replace("\n", self.line_break)

    def clip_splices(self, splices: list[Splice]) -> list[Splice]:
        """Convert sorted `splices` to the original text. It gains a final line break only if needed."""
        length = self._original_length
        if len(self.text) == length or not splices:
            return splices
        clipped = [Splice(min(start, length), min(end, length), inserted) for start, end, inserted in splices]
        if any(splice.start < splice.end > length for splice in splices):
            return clipped
        last = splices[-1]
        if last.start > length or (last.end == length and "\n" in last.inserted):
            index = sum(splice.start <= length for splice in splices)
            clipped.insert(index, Splice(length, length, self.line_break))
        return clipped

    def _match(self, pattern: re.Pattern[str], start: int, end: int) -> re.Match[str]:
        match = pattern.match(self.text, start, end)
        assert match is not None, "The parser has accepted this syntax."
        return match
