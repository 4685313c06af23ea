"""Parse a new version of a long list, such as `automations.yaml`, by parsing only its changed entries."""

import re
from itertools import pairwise

from hass_mcp.configuration.yaml_document import Node, NodeType, YamlDocument, YamlSyntaxError, parse_document

_ENTRY_START = re.compile(r"^-(?=\s)", re.MULTILINE)
_DOCUMENT_MARKER = re.compile(r"^(?:---|\.\.\.|%)", re.MULTILINE)


def reparse_document(previous: YamlDocument, text: str) -> YamlDocument:
    """Return what `parse_document(text)` returns. Entries that `previous` has too are only moved."""
    old_spans, spans = _split_entries(previous.text), _split_entries(text)
    if not spans or not _has_one_entry_per_span(previous, old_spans):
        return parse_document(text)
    assert previous.root is not None
    header = text[: spans[0][0]]
    if header != previous.text[: old_spans[0][0]] or _DOCUMENT_MARKER.search(text, len(header)):
        return parse_document(text)
    known_entries = {
        previous.text[start:end]: (entry, start)
        for (start, end), entry in zip(old_spans, previous.root.children, strict=True)
    }
    entries = []
    tagged_nodes: list[Node] = []
    for start, end in spans:
        known_entry = known_entries.get(text[start:end]) or _parse_entry(text[start:end])
        if known_entry is None:
            return parse_document(text)
        entries.append(_shift_node(known_entry[0], start - known_entry[1], tagged_nodes))
    values = [entry.value for entry in entries]
    root = Node(NodeType.SEQUENCE, previous.root.start, entries[-1].end, values, tuple(entries))
    return YamlDocument(text, root, tuple(tagged_nodes))


def _split_entries(text: str) -> list[tuple[int, int]]:
    """Guess the spans of the top-level list entries. The parser confirms each one."""
    starts = [match.start() for match in _ENTRY_START.finditer(text)]
    return list(pairwise([*starts, len(text)]))


def _has_one_entry_per_span(document: YamlDocument, spans: list[tuple[int, int]]) -> bool:
    """An alias makes one entry depend on another, so a document with one does not qualify."""
    root = document.root
    if root is None or root.type is not NodeType.SEQUENCE or root.style or root.has_alias:
        return False
    return len(root.children) == len(spans) and all(
        start < entry.start and entry.end <= end
        for (start, end), entry in zip(spans, root.children, strict=True)
    )


def _parse_entry(source: str) -> tuple[Node, int] | None:
    """Return the node of `source` and its offset, or `None` if it is not one independent entry."""
    try:
        document = parse_document(source)
    except YamlSyntaxError:
        return None
    if document.root and _has_one_entry_per_span(document, [(0, len(source))]):
        return document.root.children[0], 0
    return None


def _shift_node(node: Node, shift: int, tagged_nodes: list[Node]) -> Node:
    children = node.children
    if children:
        children = tuple([_shift_node(child, shift, tagged_nodes) for child in children])
    copy = Node(node.type, node.start + shift, node.end + shift, node.value, children, node.style)
    if copy.style == "!":
        tagged_nodes.append(copy)
    return copy
