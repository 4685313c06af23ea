"""Filter, count and deduplicate a streamed log in bounded memory. No I/O.

A log can have a million records. Each block is therefore processed column by column with `map`, `compress`
and `Counter`, whose loops run in C.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, islice
from operator import add
from typing import NamedTuple

from hass_mcp.diagnostics.logs.filters import LogFilter

BLOCK_BYTES = 512 * 1024

_MAX_PENDING_BYTES = 4 * BLOCK_BYTES
_RETAINED_END_BYTES = 6000
"""Retained from each end of a long record."""
# Prefiltering is slower than parsing the whole block once matches are denser than one per `_BYTES_PER_MATCH`.
_BYTES_PER_MATCH = 600
_MIN_MATCHES_FOR_DENSITY = 50

_HEADER = re.compile(rb"\n(\d\d\d\d-[^ \n]++ [^ \n]++) ([A-Z]++) \([^\n\[]*+(?=\[([^\]\n]*+))")
"""Captures the timestamp, the level and the logger. The match ends before the logger's bracket."""
_HEADER_PREFIX = b"\n2"
_ANSI_COLOR = re.compile(rb"\x1b\[[0-9;]*m")


@dataclass(slots=True)
class LogRecord:
    """The newest of `count` records that differ only in their timestamp and thread."""

    timestamp: bytes
    level: bytes
    logger: bytes
    text: bytes
    first_timestamp: bytes
    count: int


class _Columns(NamedTuple):
    timestamps: list[bytes]
    levels: list[bytes]
    loggers: list[bytes]
    texts: list[bytes]

    def select_rows(self, selectors: Iterable[object]) -> _Columns:
        mask = list(selectors)
        return _Columns(*(list(compress(column, mask)) for column in self))


class LogParser:
    """Counts the records that pass `log_filter` and retains the newest `max_records` distinct ones."""

    def __init__(self, log_filter: LogFilter, max_records: int) -> None:
        self.level_counts: Counter[bytes] = Counter()
        self.logger_counts: Counter[bytes] = Counter()
        self.records: dict[int, LogRecord] = {}
        """By the hash of level and text, oldest first."""
        self._filter = log_filter
        self._max_records = max_records
        self._pending = b"\n"

    def feed_data(self, data: bytes, *, is_final: bool = False) -> None:
        """Parse `data`. Its last record may be incomplete, so it is buffered unless `is_final` is set."""
        block = self._pending + data
        if b"\x1b" in block:
            block = _ANSI_COLOR.sub(b"", block)
        complete_length = len(block.rstrip(b"\n")) if is_final else _find_last_header(block, len(block))
        self._pending = block[complete_length:]
        if len(self._pending) > _MAX_PENDING_BYTES:
            self._pending = self._pending[:BLOCK_BYTES] + self._pending[-BLOCK_BYTES:]
        columns = self._apply_filter(block[:complete_length])
        self.level_counts.update(columns.levels)
        self.logger_counts.update(columns.loggers)
        self._merge_records(columns)

    def _apply_filter(self, block: bytes) -> _Columns:
        levels, text_filters = self._filter.levels, self._filter.text_filters
        if levels:
            block = _prefilter_block(block, block, [b" %s (" % level for level in levels])
        for text_filter in text_filters:
            if text_filter.required_substring:
                block = _prefilter_block(block, block.lower(), [text_filter.required_substring])
        columns = _split_columns(block)
        if levels:
            columns = columns.select_rows(map(levels.__contains__, columns.levels))
        for text_filter in text_filters:
            columns = columns.select_rows(map(text_filter.matches, map(bytes.lower, columns.texts)))
        if redact_text := self._filter.redact_text:
            redacted_texts = {text: redact_text(text).lower() for text in set(columns.texts)}
            for text_filter in text_filters:
                columns = columns.select_rows(
                    map(text_filter.matches, map(redacted_texts.__getitem__, columns.texts))
                )
        return columns

    def _merge_records(self, columns: _Columns) -> None:
        """Add the newest distinct records of a block to `records`, and evict the oldest ones."""
        keys = list(map(add, map(hash, columns.levels), map(hash, columns.texts), strict=True))
        key_counts = Counter(reversed(keys))
        newest_keys = list(islice(key_counts, self._max_records))
        indexes = list(compress(range(len(keys)), map(set(newest_keys).__contains__, keys)))
        keys_at_indexes = list(map(keys.__getitem__, indexes))
        last_indexes = dict(zip(keys_at_indexes, indexes, strict=True))
        first_indexes = dict(zip(reversed(keys_at_indexes), reversed(indexes), strict=True))
        for key in reversed(newest_keys):
            index = last_indexes[key]
            if record := self.records.pop(key, None):
                record.timestamp = columns.timestamps[index]
                record.count += key_counts[key]
            else:
                record = LogRecord(
                    timestamp=columns.timestamps[index],
                    level=columns.levels[index],
                    logger=columns.loggers[index],
                    text=_truncate_middle(columns.texts[index]),
                    first_timestamp=columns.timestamps[first_indexes[key]],
                    count=key_counts[key],
                )
            self.records[key] = record
        if (excess_count := len(self.records) - self._max_records) > 0:
            self.records = dict(islice(self.records.items(), excess_count, None))


def _split_columns(block: bytes) -> _Columns:
    fields = _HEADER.split(block)
    if fields[0].strip():
        # Output before the first header, such as a crash at startup, becomes a record without a level.
        fields[:1] = [b"", b"", b"", fields[0].strip(b"\n")]
    else:
        del fields[0]
    return _Columns(fields[0::4], fields[1::4], fields[2::4], fields[3::4])


def _prefilter_block(block: bytes, searched_block: bytes, substrings: list[bytes]) -> bytes:
    """Return the records that contain one of `substrings`, or all of `block` if matches are dense.

    `searched_block` is `block` or its lowercased copy.
    """
    spans: set[tuple[int, int]] = set()
    for substring in substrings:
        end = 0
        while (index := searched_block.find(substring, end)) >= 0:
            next_header = _HEADER.search(block, index + 1)
            end = next_header.start() if next_header else len(block)
            spans.add((_find_last_header(block, index + len(_HEADER_PREFIX)), end))
            if len(spans) > _MIN_MATCHES_FOR_DENSITY + end // _BYTES_PER_MATCH:
                return block
    return b"".join([block[start:end] for start, end in sorted(spans)])


def _find_last_header(block: bytes, end: int) -> int:
    """Return the index of the last record header before `end`, or 0 if there is none."""
    index = end
    while (index := block.rfind(_HEADER_PREFIX, 0, index)) > 0:
        if _HEADER.match(block, index):
            return index
    return 0


def _truncate_middle(text: bytes) -> bytes:
    if len(text) > 2 * _RETAINED_END_BYTES:
        return text[:_RETAINED_END_BYTES] + text[-_RETAINED_END_BYTES:]
    return text
