"""Serialize, measure and traverse JSON values."""

from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any

import orjson

JsonObject = dict[str, Any]


def dump_json(value: Any) -> str:
    return orjson.dumps(value).decode()


def get_json_size(value: Any) -> int:
    return len(orjson.dumps(value))


MAX_DEPTH = 64


def exceeds_max_depth(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
        if not level:
            return False
    return True


JsonPath = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""


def iter_leaves(value: Any, trail: JsonPath = ()) -> Iterator[tuple[JsonPath, Any]]:
    """Every scalar and every empty container, with the way to it."""
    if value and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from iter_leaves(item, (*trail, key))
    else:
        yield trail, value


def get_value_at(config: Any, trail: JsonPath) -> Any:
    return reduce(getitem, trail, config)


def format_path(trail: JsonPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in trail).lstrip(".")
