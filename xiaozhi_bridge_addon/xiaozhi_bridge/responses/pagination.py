"""Fit a reply into XiaoZhi's message size limit, and cache the remaining pages for the model."""

from collections.abc import Callable
from itertools import islice
from typing import Any

import orjson

from addon_core.json_tree import dump_json, get_json_size
from addon_core.pagination import TtlCache, generate_cache_key, iter_pages, split_object

Reply = dict[str, Any]

CONTINUE_TOOL_NAME = "ha_continue"
MAX_ID_BYTES = 100
ENVELOPE_BYTES = MAX_ID_BYTES + 100
"""The size of the JSON-RPC envelope around a reply."""

MAX_CACHE_BYTES = 4 * 2**20
"""The capacity of a cache of replies."""

_MAX_PAGINATED_BYTES = 2**20
_PAGINATION_KEYS_BYTES = 160
_RETRY_MARGIN_BYTES = 16
_TRUNCATION_NOTICE = "The end of the result is truncated. Request less data."


def build_continuation(cursor: str, tool_name: str = CONTINUE_TOOL_NAME) -> Reply:
    """Build the call that fetches `cursor`, in the shape of ha_execute's arguments for the model to copy."""
    return {"tool_name": tool_name, "arguments": {"cursor": cursor}}


class Paginator:
    """Serialize replies within `max_message_bytes`, and serve the later pages of longer ones."""

    def __init__(self, max_message_bytes: int, redact: Callable[[str], str]) -> None:
        self._max_reply_bytes = max_message_bytes - ENVELOPE_BYTES
        self._redact = redact
        self._cache = TtlCache(max_bytes=MAX_CACHE_BYTES)

    def serialize_reply(self, reply: Reply) -> str:
        """Return `reply` as redacted JSON, or its first page if it exceeds the size limit."""
        text = self._redact(dump_json(reply))
        if get_json_size(text) <= self._max_reply_bytes:
            return text
        cache_key = generate_cache_key()
        pages = self._build_pages(orjson.loads(text), cache_key)
        self._cache.put(pages, cache_key)
        return dump_json(pages[0])

    def get_page(self, cursor: str) -> Reply:
        """Return the cached page for `cursor`."""
        page: Reply = self._cache.get_page(cursor)
        return page

    def _build_pages(self, body: Reply, cache_key: str) -> list[Reply]:
        is_ok = body.pop("ok")
        upstream_continuation = body.pop("next", None)
        parts, is_complete = self._split_body(body)
        pages = []
        for part, number, next_cursor in iter_pages(parts, cache_key):
            page = {"ok": is_ok, **part, "page": f"{number}/{len(parts)}"}
            if next_cursor:
                page["next"] = build_continuation(next_cursor)
            pages.append(page)
        if not is_complete:
            pages[0]["cut"] = pages[-1]["cut"] = _TRUNCATION_NOTICE
        elif upstream_continuation:
            pages[-1]["next"] = upstream_continuation
        return pages

    def _split_body(self, body: Reply) -> tuple[list[Reply], bool]:
        """Return the parts of `body`, and whether they cover all of it."""
        max_escaped_bytes = self._max_reply_bytes - _PAGINATION_KEYS_BYTES
        max_part_bytes = max_escaped_bytes
        while True:
            remaining_parts = split_object(body, max_part_bytes)
            parts = list(islice(remaining_parts, max(1, _MAX_PAGINATED_BYTES // max_part_bytes)))
            # A page is sent as a JSON string, in which each quote and backslash takes a second byte.
            largest_escaped_bytes = max(get_json_size(dump_json(part)) for part in parts)
            if largest_escaped_bytes <= max_escaped_bytes:
                return parts, next(remaining_parts, None) is None
            max_part_bytes = max_part_bytes * max_escaped_bytes // largest_escaped_bytes - _RETRY_MARGIN_BYTES
