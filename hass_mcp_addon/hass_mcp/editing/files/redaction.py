"""Redact the text of a file line by line, and restore the secrets in an edited copy."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from addon_core.errors import InvalidInputError
from addon_core.redaction import REDACTED
from hass_mcp.configuration.text_patch import Splice, apply_splices
from hass_mcp.configuration.yaml_document import (
    BYTE_ORDER_MARK,
    Node,
    NodeType,
    YamlSyntaxError,
    format_key,
    parse_document,
)
from hass_mcp.configuration.yaml_layout import TextLayout

type Redact = Callable[[Any], Any]

# Finds the fields in comments, in Jinja and in invalid YAML. A tag, an alias or a template hides nothing.
_FIELD = re.compile(
    r"""(?<![\w-])(?P<key>[\w-]++)["']?[ \t]*[:=][ \t]++"""
    r"""(?=(?P<value>"[^"{]*"|'[^'{]*'|[^\s!*&|>{\["'#](?:(?! #).)*))"""
)


def normalize_text(text: str) -> str:
    """Return `text` as replies show it: without a byte order mark, and with `\\n` as the line break."""
    return text.removeprefix(BYTE_ORDER_MARK).replace("\r\n", "\n")


def redact_lines(text: str, redact: Redact) -> list[str]:
    """Return each line of `text`, normalized and with `***` for its secrets. Blocks for a large file."""
    text = normalize_text(text)
    with suppress(YamlSyntaxError):
        document = parse_document(text)
        if document.root:
            layout = TextLayout(text)
            scalars = dict(_iter_secret_scalars(document.root, redact(document.value)))
            splices = [_mask_scalar(layout, node, value, redact) for node, value in scalars.items()]
            text = apply_splices(text, splices)
    return [_redact_fields(line, redact) for line in redact(text.split("\n"))]


def replace_in_redacted_text(text: str, old_text: str, new_text: str, redact: Redact) -> str:
    """Replace the only `old_text` in the redacted `text`, and return the result with its secrets.

    Matching the stored text instead would tell a caller whether a guessed secret is right.
    """
    old_lines = redact_lines(text, redact)
    stored_lines = normalize_text(text).split("\n")
    new_lines, old_range, new_range = _replace_once(
        old_lines, normalize_text(old_text), normalize_text(new_text)
    )
    secret_lines = _map_secret_lines(old_lines, stored_lines, old_range)
    if any(len(secret_lines.get(new_lines[index], ())) > 1 for index in new_range):
        raise InvalidInputError(
            f"old_text has several hidden secrets on equal lines, so a {REDACTED} in new_text could stand "
            "for any of them. Include at most one of these lines in each edit."
        )
    old_range, new_range = _trim_equal_lines(old_lines, new_lines, old_range, new_range)
    is_replacing_secret = bool(_map_secret_lines(old_lines, stored_lines, old_range))
    inserted_lines = [
        _restore_line(new_lines[index], secret_lines, is_replacing_secret=is_replacing_secret)
        for index in new_range
    ]
    result = _replace_lines(text, old_range, inserted_lines)
    hidden_lines = {stored for stored, shown in zip(stored_lines, old_lines, strict=True) if stored != shown}
    if hidden_lines and hidden_lines.intersection(redact_lines(result, redact)) - set(new_lines):
        raise InvalidInputError("The edit would move a hidden secret to where replies show it.")
    return result


def _iter_secret_scalars(node: Node, redacted: Any) -> Iterator[tuple[Node, Any]]:
    if node.value == redacted or node.style == "!":
        return
    if node.type is NodeType.SCALAR:
        yield node, redacted
    elif node.type is NodeType.ALIAS:
        yield from _iter_secret_scalars(node.children[0], redacted)
    elif node.type is NodeType.SEQUENCE:
        for child, redacted_child in zip(node.children, redacted, strict=True):
            yield from _iter_secret_scalars(child, redacted_child)
    else:
        for key, child in {format_key(key.value): child for key, child in node.list_pairs()}.items():
            if key in redacted:
                yield from _iter_secret_scalars(child, redacted[key])


def _mask_scalar(layout: TextLayout, node: Node, redacted_value: str, redact: Redact) -> Splice:
    """Return a splice that keeps the number of lines. It hides all of them if that is the only safe way."""
    start = layout.skip_properties(node)
    if node.style in ("|", ">"):
        start = layout.get_next_line_start(start)
    source = layout.text[start : node.end]
    masked = "\n".join(redact(source.split("\n")))
    if redacted_value == REDACTED or masked.count(REDACTED) < redacted_value.count(REDACTED):
        masked = re.sub(r"\S.*", REDACTED, source)
    return Splice(start, node.end, masked)


def _redact_fields(line: str, redact: Redact) -> str:
    splices: list[Splice] = []
    for match in _FIELD.finditer(line):
        is_masked = splices and match.start() < splices[-1].end
        if not is_masked and redact({match["key"]: match["value"].strip("\"' ")})[match["key"]] == REDACTED:
            splices.append(Splice(*match.span("value"), REDACTED))
    return apply_splices(line, splices)


def _replace_once(old_lines: list[str], old_text: str, new_text: str) -> tuple[list[str], range, range]:
    """Return the new lines, and the indexes of the lines that `old_text` and `new_text` have a part of."""
    text = "\n".join(old_lines)
    index = text.find(old_text)
    if index < 0:
        raise InvalidInputError("old_text is not in the file. Copy it from read_file, with its indentation.")
    if text.find(old_text, index + 1) >= 0:
        raise InvalidInputError("old_text occurs more than once in the file. Include more lines in it.")
    new_lines = text.replace(old_text, new_text).split("\n")
    start = text.count("\n", 0, index)
    old_stop = start + old_text.count("\n") + 1
    new_stop = start + new_text.count("\n") + 1
    # A line that `old_text` only borders on with a line break keeps its identity.
    if old_text.endswith("\n") and old_lines[old_stop - 1] == new_lines[new_stop - 1]:
        old_stop -= 1
        new_stop -= 1
    if old_text.startswith("\n") and start < new_stop and old_lines[start] == new_lines[start]:
        start += 1
    return new_lines, range(start, old_stop), range(start, new_stop)


def _map_secret_lines(lines: list[str], stored_lines: list[str], indexes: range) -> dict[str, set[str]]:
    """Return the stored forms of each redacted line at `indexes`."""
    secret_lines: dict[str, set[str]] = {}
    for index in indexes:
        if lines[index] != stored_lines[index]:
            secret_lines.setdefault(lines[index], set()).add(stored_lines[index])
    return secret_lines


def _trim_equal_lines(
    old_lines: list[str], new_lines: list[str], old_range: range, new_range: range
) -> tuple[range, range]:
    """Return both ranges without their common first and last lines, which thus keep their bytes."""
    old_part = old_lines[old_range.start : old_range.stop]
    new_part = new_lines[new_range.start : new_range.stop]
    prefix_count = _count_equal_lines(old_part, new_part)
    suffix_count = _count_equal_lines(old_part[prefix_count:][::-1], new_part[prefix_count:][::-1])
    start = old_range.start + prefix_count
    return range(start, old_range.stop - suffix_count), range(start, new_range.stop - suffix_count)


def _count_equal_lines(first_lines: list[str], second_lines: list[str]) -> int:
    for index, (first, second) in enumerate(zip(first_lines, second_lines, strict=False)):
        if first != second:
            return index
    return min(len(first_lines), len(second_lines))


def _restore_line(line: str, secret_lines: dict[str, set[str]], *, is_replacing_secret: bool) -> str:
    candidates = secret_lines.get(line, set())
    if len(candidates) == 1:
        return next(iter(candidates))
    reject_placeholder(line, is_replacing_secret=is_replacing_secret)
    return line


def reject_placeholder(line: str, *, is_replacing_secret: bool = False) -> None:
    """Raise if a new `line` contains the placeholder of a secret, as opposed to asterisks in a text."""
    if REDACTED in line and (is_replacing_secret or re.search(r"""[:=]\s*["']?\*{3}(?![\w*])""", line)):
        raise InvalidInputError(
            f"The line {line.strip()[:80]!r} contains {REDACTED}, the placeholder of a hidden secret. Leave "
            "such lines unchanged and in place, or ask the user for the value."
        )


def _replace_lines(text: str, line_range: range, inserted_lines: list[str]) -> str:
    """Keep the byte order mark and the line breaks of the other lines."""
    body = text.removeprefix(BYTE_ORDER_MARK)
    carriage_return = TextLayout(text).line_break.removesuffix("\n")
    lines = (body + carriage_return).split("\n")  # Every line now ends like an inserted one.
    lines[line_range.start : line_range.stop] = [line + carriage_return for line in inserted_lines]
    return text[: len(text) - len(body)] + "\n".join(lines).removesuffix(carriage_return)
