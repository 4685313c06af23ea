"""Replace spans of a text, and repeat or revert the replacements after unrelated edits."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple
lazy import difflib

_CONTEXT_LENGTHS = (400, 120, 40, 12)


class Splice(NamedTuple):
    """The replacement of `text[start:end]`."""

    start: int
    end: int
    inserted: str


class Hunk(NamedTuple):
    """A splice with the text around it, which locates it in an edited text. Change files store its fields."""

    offset: int
    prefix: str
    removed: str
    suffix: str
    inserted: str


def sort_splices(splices: Iterable[Splice]) -> list[Splice]:
    """Sort by position. Insertions at one offset keep their order."""
    return sorted(splices, key=lambda splice: (splice.start, splice.end))


def apply_splices(text: str, splices: Iterable[Splice]) -> str:
    """Return `text` with all `splices` applied. Their offsets refer to the original text."""
    parts: list[str] = []
    offset = 0
    for splice in sort_splices(splices):
        parts += text[offset : splice.start], splice.inserted
        offset = splice.end
    return "".join(parts) + text[offset:]


def invert_splices(text: str, splices: Sequence[Splice]) -> list[Splice]:
    """Return the splice that reverts each of the sorted `splices` in `apply_splices(text, splices)`."""
    inverse_splices = []
    shift = 0
    for start, end, inserted in splices:
        inverse_splices.append(Splice(start + shift, start + shift + len(inserted), text[start:end]))
        shift += len(inserted) - (end - start)
    return inverse_splices


def create_hunk(text: str, splice: Splice) -> Hunk:
    """Return `splice` with its context in `text`."""
    start, end, inserted = splice
    length = _CONTEXT_LENGTHS[0]
    return Hunk(
        start, text[max(start - length, 0) : start], text[start:end], text[end : end + length], inserted
    )


def locate_hunks(text: str, hunks: Iterable[Hunk]) -> list[Splice] | None:
    """Return the splices that apply `hunks` to `text`, or `None` if the position of one is uncertain."""
    splices = []
    for hunk in hunks:
        start = _locate_hunk(text, hunk)
        if start is None:
            return None
        splices.append(Splice(start, start + len(hunk.removed), hunk.inserted))
    return splices


def revert_line_changes(before: str, after: str, current: str) -> str | None:
    """Undo in `current` the changes from `before` to `after`, or return `None` if it has changed them."""
    old_lines, new_lines = before.splitlines(keepends=True), after.splitlines(keepends=True)
    offsets = [0, *accumulate(map(len, new_lines))]
    hunks = [
        create_hunk(after, Splice(offsets[start], offsets[end], "".join(old_lines[old_start:old_end])))
        for operation, start, end, old_start, old_end in difflib.SequenceMatcher(
            None, new_lines, old_lines
        ).get_opcodes()
        if operation != "equal"
    ]
    splices = locate_hunks(current, hunks)
    if splices is None:
        return None
    for start, end, inserted in splices:
        # An insertion has no text of its own to find, so it would also apply a second time.
        if start == end and (current.startswith(inserted, start) or current.endswith(inserted, 0, start)):
            return None
    return apply_splices(current, splices)


def _locate_hunk(text: str, hunk: Hunk) -> int | None:
    if create_hunk(text, Splice(hunk.offset, hunk.offset + len(hunk.removed), hunk.inserted)) == hunk:
        return hunk.offset
    for length in _CONTEXT_LENGTHS:
        prefix, suffix = hunk.prefix[-length:], hunk.suffix[:length]
        for before, after in ((prefix, suffix), (prefix, ""), ("", suffix)):
            pattern = before + hunk.removed + after
            index = text.find(pattern)
            if pattern and index >= 0 and text.find(pattern, index + 1) < 0:
                return index + len(before)
    return None
