import pytest
from hypothesis import given
from hypothesis import strategies as st

from addon_core.errors import InvalidInputError, NotFoundError
from addon_core.json_tree import get_json_size
from addon_core.pagination import TtlCache, iter_pages, split_value, take_within_bytes
from hass_mcp.serialization.pagination import paginate

SHORT_TEXTS = st.text(max_size=12)
ROWS = st.lists(
    st.dictionaries(st.sampled_from("abc名"), SHORT_TEXTS | st.integers(-999, 999), max_size=2), max_size=60
)
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**40), 2**40) | st.text(max_size=300),
    lambda children: st.lists(children, max_size=8) | st.dictionaries(SHORT_TEXTS, children, max_size=8),
)


@given(JSON_VALUES, st.integers(150, 600))
def test_split_parts_do_not_exceed_max_bytes(value, max_bytes):
    assert all(get_json_size(part) <= max_bytes for part in split_value(value, max_bytes))


@given(ROWS, st.integers(500, 900))
def test_list_is_split_between_items_without_loss(items, max_bytes):
    parts = list(split_value({"items": items, "total": len(items)}, max_bytes))
    assert [item for part in parts for item in part.get("items", [])] == items
    assert parts[0]["total"] == len(items)


@given(st.text(min_size=1, max_size=2000), st.integers(20, 200))
def test_text_is_split_without_loss(text, max_bytes):
    assert "".join(split_value(text, max_bytes)) == text


@given(ROWS, st.integers(200, 900))
def test_take_within_bytes_returns_longest_prefix_that_fits(items, max_bytes):
    prefix = take_within_bytes(items, max_bytes)
    assert prefix == items[: len(prefix)]
    assert get_json_size(prefix) <= max_bytes
    assert len(prefix) == len(items) or get_json_size(items[: len(prefix) + 1]) > max_bytes


@given(st.lists(st.text(max_size=40), max_size=200), st.integers(-1, 70), st.integers(300, 3000))
def test_following_next_offset_returns_every_item_once(items, limit, max_bytes):
    received_items, offset = [], 0
    while offset is not None:
        reply = paginate("items", items, offset=offset, limit=limit, max_bytes=max_bytes)
        assert (reply["total"], reply["count"]) == (len(items), len(reply["items"]))
        assert get_json_size(reply["items"]) <= max_bytes + 2
        received_items += reply["items"]
        offset = reply.get("next_offset")
    assert received_items == items


def test_offset_beyond_total_raises_invalid_input():
    with pytest.raises(InvalidInputError, match=r"offset.*\b0\b.*\b2\b"):
        paginate("items", [1, 2], offset=3)


def test_cache_evicts_oldest_value_and_rejects_oversized_value():
    cache = TtlCache(max_bytes=30)
    assert all(cache.put("x" * 10 + key, key) for key in "123")
    assert [cache.get("2"), cache.get("3")] == ["x" * 10 + "2", "x" * 10 + "3"]
    assert not cache.put("x" * 40, "4")
    with pytest.raises(NotFoundError):
        cache.get("1")


@pytest.mark.parametrize("cursor", ["key", "key-0", "key-3", "key--1", "key-x", "other-1", "key-" + "9" * 30])
def test_cursor_without_cached_page_raises_not_found(cursor):
    cache = TtlCache(max_bytes=30)
    cache.put(["a", "b"], "key")
    assert [cache.get_page("key-1"), cache.get_page("key-2")] == ["a", "b"]
    with pytest.raises(NotFoundError):
        cache.get_page(cursor)


def test_next_cursor_of_each_page_resolves_to_following_part():
    parts = [{"index": index} for index in range(3)]
    cache = TtlCache(max_bytes=100)
    cache.put(parts, "key")
    *leading_pages, last_page = iter_pages(parts, "key")
    assert [cache.get_page(page.next_cursor) for page in leading_pages] == parts[1:]
    assert (last_page.number, last_page.next_cursor) == (3, None)


def test_expired_value_raises_not_found():
    cache = TtlCache(max_bytes=30, ttl_seconds=-1)
    assert cache.put("value", "key")
    with pytest.raises(NotFoundError):
        cache.get("key")
