"""Match the old and the new parts of a value, so that an edit replaces as little text as possible."""

import re
from collections.abc import Iterator, Sequence
from typing import Any
lazy import difflib

from addon_core.json_tree import dump_json
from hass_mcp.configuration.text_patch import Splice

type IndexPair = tuple[int | None, int | None]
"""The old and the new index of an entry. `None` marks an insertion or a removal."""

_TOKEN = re.compile(r"\w+|.", re.DOTALL)
_MAX_COMPARED_PAIRS = 400
_MAX_COMPARED_TOKENS = 5000
_MIN_SIMILARITY = 0.5


def is_identical(first: Any, second: Any) -> bool:
    """Return whether two values have the same JSON text: `true` is not `1`, and order matters."""
    return first is second or (first == second and dump_json(first) == dump_json(second))


def align_entries(old_entries: Sequence[str], new_entries: Sequence[str]) -> list[IndexPair]:
    """Return the entries of both sequences in order, with equal or similar ones paired."""
    pairs: list[IndexPair] = []
    matcher = difflib.SequenceMatcher(None, old_entries, new_entries)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old_indexes, new_indexes = range(old_start, old_end), range(new_start, new_end)
        if len(old_indexes) == len(new_indexes):
            pairs += zip(old_indexes, new_indexes, strict=True)
        else:
            pairs += _pair_similar_entries(old_entries, new_entries, old_indexes, new_indexes)
    return pairs


def _pair_similar_entries(
    old_entries: Sequence[str], new_entries: Sequence[str], old_indexes: range, new_indexes: range
) -> list[IndexPair]:
    if 0 < len(old_indexes) * len(new_indexes) <= _MAX_COMPARED_PAIRS:
        similarity, old_index, new_index = max(
            (_compute_similarity(old_entries[old_index], new_entries[new_index]), old_index, new_index)
            for old_index in old_indexes
            for new_index in new_indexes
        )
        if similarity >= _MIN_SIMILARITY:
            leading_ranges = range(old_indexes.start, old_index), range(new_indexes.start, new_index)
            trailing_ranges = range(old_index + 1, old_indexes.stop), range(new_index + 1, new_indexes.stop)
            return [
                *_pair_similar_entries(old_entries, new_entries, *leading_ranges),
                (old_index, new_index),
                *_pair_similar_entries(old_entries, new_entries, *trailing_ranges),
            ]
    return [*((index, None) for index in old_indexes), *((None, index) for index in new_indexes)]


def _compute_similarity(first: str, second: str) -> float:
    first_words, second_words = set(re.findall(r"\w+", first)), set(re.findall(r"\w+", second))
    return 2 * len(first_words & second_words) / max(len(first_words) + len(second_words), 1)


def map_string_changes(source: str, old_value: str, new_value: str) -> list[Splice] | None:
    """Return splices of `source`, the YAML text of `old_value`, that replace only the changed words.

    Escapes and folded lines can make the result wrong, so the caller must parse it.
    """
    old_tokens, new_tokens = _TOKEN.findall(old_value), _TOKEN.findall(new_value)
    if len(old_tokens) > _MAX_COMPARED_TOKENS and len(old_tokens) != len(new_tokens):
        return None
    splices = []
    for start, end, inserted in _iter_token_changes(old_tokens, new_tokens):
        removed = "".join(old_tokens[start:end])
        if not removed or "\n" in removed + inserted:
            return None
        value_offsets = _find_offsets(old_value, removed)
        source_offsets = _find_offsets(source, removed)
        if len(value_offsets) != len(source_offsets):
            return None
        offset = source_offsets[value_offsets.index(sum(map(len, old_tokens[:start])))]
        splices.append(Splice(offset, offset + len(removed), inserted))
    return splices


def _iter_token_changes(old_tokens: list[str], new_tokens: list[str]) -> Iterator[Splice]:
    """Yield splices of `old_tokens`. An insertion includes the preceding token, which locates it."""
    if len(old_tokens) == len(new_tokens):
        for index, new_token in enumerate(new_tokens):
            if old_tokens[index] != new_token:
                yield Splice(index, index + 1, new_token)
        return
    matcher = difflib.SequenceMatcher(None, old_tokens, new_tokens)
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if operation != "equal":
            overlap = int(operation == "insert" and old_start > 0)
            yield Splice(old_start - overlap, old_end, "".join(new_tokens[new_start - overlap : new_end]))


def _find_offsets(text: str, substring: str) -> list[int]:
    return [match.start() for match in re.finditer(f"(?={re.escape(substring)})", text)]
