"""Serialize one page of a list, with the total count and the offset of the next page."""

from collections.abc import Callable, Collection, Iterable
from itertools import batched, islice
from typing import Any

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject, get_json_size
from addon_core.pagination import take_within_bytes

MAX_REPLY_BYTES = 32_000
MAX_PART_BYTES = MAX_REPLY_BYTES - 200
"""The size of each part of an oversized reply. The remainder is reserved for `part` and `more`."""
MAX_PAGE_BYTES = 30_000
"""The size of a list in a reply. The remainder is reserved for the reply's other keys."""

# Measuring items in batches is much faster than measuring each one.
_BATCH_SIZE = 50


def paginate[T](
    key: str,
    items: Collection[T],
    serialize_item: Callable[[T], Any] = lambda item: item,
    *,
    offset: int = 0,
    limit: int = 0,
    max_bytes: int = MAX_PAGE_BYTES,
) -> JsonObject:
    """Return the page of `items` at `offset` under `key`. A `limit` below 1 means as many as fit.

    `serialize_item` is called for at most one batch beyond the end of the page.
    """
    total = len(items)
    if offset < 0 or offset > total:
        raise InvalidInputError(f"offset must be between 0 and {total}, the length of this list.")
    stop = total
    if limit > 0:
        stop = min(offset + limit, total)
    page = _take_page(map(serialize_item, islice(items, offset, stop)), max_bytes)
    reply = {"count": len(page), "total": total, key: page}
    if offset + len(page) < total:
        reply["next_offset"] = offset + len(page)
    return reply


def _take_page(items: Iterable[Any], max_bytes: int) -> list[Any]:
    page: list[Any] = []
    remaining_bytes = max_bytes
    for batch in batched(items, _BATCH_SIZE, strict=False):
        batch_bytes = get_json_size(batch)
        if batch_bytes > remaining_bytes:
            # take_within_bytes returns the first item even if it is oversized. Only an empty page needs it.
            if not page or get_json_size(batch[0]) < remaining_bytes:
                page += take_within_bytes(batch, remaining_bytes)
            break
        page += batch
        remaining_bytes -= batch_bytes
    return page
