"""Split JSON values by byte size without loss, and cache the pages behind cursors."""

import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import orjson

from addon_core.errors import NotFoundError
from addon_core.json_tree import JsonObject, dump_json, get_json_size

# With less than this left for its items, a container is split as text instead.
_MIN_CONTAINER_BYTES = 64
_CACHE_KEY_BYTES = 6
_MAX_PAGE_NUMBER_DIGITS = 9


def take_within_bytes(items: Iterable[Any], max_bytes: int) -> list[Any]:
    """Return the longest prefix of `items` that fits in `max_bytes` as a JSON array.

    The first item is always included, so that pagination makes progress.
    """
    prefix: list[Any] = []
    used_bytes = len("[")
    for item in items:
        used_bytes += get_json_size(item) + len(",")
        if used_bytes > max_bytes and prefix:
            break
        prefix.append(item)
    return prefix


def split_value(value: Any, max_bytes: int) -> Iterator[Any]:
    """Split `value` at item boundaries into parts of the same shape, each of at most `max_bytes`."""
    if get_json_size(value) <= max_bytes:
        yield value
    elif isinstance(value, list) and max_bytes > _MIN_CONTAINER_BYTES:
        yield from _split_list(value, max_bytes)
    elif isinstance(value, dict) and all(
        max_bytes - get_json_size(key) > _MIN_CONTAINER_BYTES for key in value
    ):
        yield from _split_dict(value, max_bytes)
    elif isinstance(value, str):
        yield from _split_text(value, max_bytes)
    else:
        yield from _split_text(dump_json(value), max_bytes)


def split_object(value: JsonObject, max_bytes: int) -> Iterator[JsonObject]:
    """Split like `split_value`, but make every part an object, to which pagination keys can be added."""
    for part in split_value(value, max_bytes):
        if isinstance(part, dict):
            yield part
        else:
            yield {"text": part}


def _split_list(items: list[Any], max_bytes: int) -> Iterator[list[Any]]:
    part: list[Any] = []
    used_bytes = len("[")
    for item in items:
        for index, fragment in enumerate(split_value(item, max_bytes - len("[]"))):
            fragment_bytes = get_json_size(fragment) + len(",")
            # Two fragments of one item in the same part would read as two items.
            if part and (index > 0 or used_bytes + fragment_bytes > max_bytes):
                yield part
                part, used_bytes = [], len("[")
            part.append(fragment)
            used_bytes += fragment_bytes
    yield part


def _split_dict(entries: JsonObject, max_bytes: int) -> Iterator[JsonObject]:
    part: JsonObject = {}
    used_bytes = len("{")
    # Small entries go first, so that totals and flags arrive with the first part.
    for key in sorted(entries, key=lambda key: get_json_size(entries[key]) > max_bytes // 4):
        key_bytes = get_json_size(key) + len(":,")
        if used_bytes + key_bytes < max_bytes // 2:
            # The current part is less than half full, so the first fragment is sized to join it.
            max_fragment_bytes = max_bytes - key_bytes - used_bytes
        else:
            max_fragment_bytes = max_bytes - key_bytes - len("{")
        for fragment in split_value(entries[key], max_fragment_bytes):
            entry_bytes = key_bytes + get_json_size(fragment)
            if part and (key in part or used_bytes + entry_bytes > max_bytes):
                yield part
                part, used_bytes = {}, len("{")
            part[key] = fragment
            used_bytes += entry_bytes
    yield part


def _split_text(text: str, max_bytes: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        fragment = text[start : start + max_bytes]
        while (fragment_bytes := get_json_size(fragment)) > max_bytes and len(fragment) > 1:
            estimated_length = len(fragment) * max_bytes // fragment_bytes
            fragment = fragment[: max(1, estimated_length)]
        is_last = start + len(fragment) == len(text)
        if not is_last and (newline_index := fragment.rfind("\n")) > len(fragment) // 2:
            fragment = fragment[: newline_index + 1]
        yield fragment
        start += len(fragment)


def generate_cache_key() -> str:
    """Return an unguessable key for a `TtlCache`."""
    return secrets.token_hex(_CACHE_KEY_BYTES)


class Page(NamedTuple):
    """One part of a split reply. `number` starts at 1, and the last page has no `next_cursor`."""

    content: JsonObject
    number: int
    next_cursor: str | None


def iter_pages(parts: Sequence[JsonObject], cache_key: str) -> Iterator[Page]:
    """Yield each of `parts` with the cursor by which `TtlCache.get_page` returns its successor."""
    for number, part in enumerate(parts, 1):
        if number < len(parts):
            yield Page(part, number, f"{cache_key}-{number + 1}")
        else:
            yield Page(part, number, None)


class _CacheEntry(NamedTuple):
    expiry_time: float
    content: bytes


class TtlCache:
    """Store JSON values for `ttl_seconds`, and evict the oldest beyond `max_bytes` or `max_items`."""

    def __init__(self, *, max_bytes: int, max_items: int = 64, ttl_seconds: float = 600) -> None:
        self._max_bytes = max_bytes
        self._max_items = max_items
        self._ttl_seconds = ttl_seconds
        self._entries: dict[str, _CacheEntry] = {}

    def put(self, value: Any, key: str) -> bool:
        """Store `value` under `key`. Return False, and store nothing, if it alone exceeds `max_bytes`."""
        content = orjson.dumps(value)
        if len(content) > self._max_bytes:
            return False
        self._entries.pop(key, None)
        self._entries[key] = _CacheEntry(time.monotonic() + self._ttl_seconds, content)
        while self._exceeds_limits():
            del self._entries[next(iter(self._entries))]
        return True

    def get(self, key: str) -> Any:
        """Return the value under `key`. Raise `NotFoundError` if it is unknown or has expired."""
        entry = self._entries.get(key)
        if entry is None or entry.expiry_time < time.monotonic():
            raise NotFoundError(
                "The cursor is unknown or has expired. If the original request only reads, repeat it."
            )
        return orjson.loads(entry.content)

    def get_page(self, cursor: str) -> Any:
        """Return the page for `cursor`: `KEY-2` is the second item of the list stored under `KEY`."""
        key, _, number_text = cursor.partition("-")
        pages = self.get(key)
        if number_text.isdecimal() and len(number_text) <= _MAX_PAGE_NUMBER_DIGITS:
            page_number = int(number_text)
            if 1 <= page_number <= len(pages):
                return pages[page_number - 1]
        raise NotFoundError(f"The cursor is unknown: its page number must be between 1 and {len(pages)}.")

    def _exceeds_limits(self) -> bool:
        if len(self._entries) > self._max_items:
            return True
        return sum(len(entry.content) for entry in self._entries.values()) > self._max_bytes
