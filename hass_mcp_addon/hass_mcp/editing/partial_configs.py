"""Detect a configuration that is only some parts of a paginated reply."""

import re
from collections import Counter
from typing import Any

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject, get_json_size, iter_leaves
from addon_core.pagination import split_value
from hass_mcp.configuration.references import get_last_key
from hass_mcp.serialization.pagination import MAX_PART_BYTES

_PART_LABEL = re.compile(r"\d+ of \d+")
_MIN_MISSING_BYTES = 200
_PRESENT_PART_RATIO = 0.5
_MISSING_PART_RATIO = 0.2


def reject_partial_config(config: JsonObject, stored_config: JsonObject | None) -> None:
    """Raise `InvalidInputError` if saving `config` would drop the parts that the caller did not fetch."""
    if _PART_LABEL.fullmatch(str(config.get("part"))) or _lacks_parts(config, stored_config):
        raise InvalidInputError(
            "The input is only part of the stored configuration, and saving it would drop the rest. Join all "
            "parts (get_more) without the keys part and more, or use the tools for single views and cards."
        )


def _lacks_parts(config: JsonObject, stored_config: JsonObject | None) -> bool:
    """Return whether `config` contains one reply-sized part of `stored_config` and lacks another."""
    stored_bytes = get_json_size(stored_config)
    if stored_bytes <= MAX_PART_BYTES or get_json_size(config) > stored_bytes - _MIN_MISSING_BYTES:
        return False
    leaves_by_part = [_collect_leaves(part) for part in split_value(stored_config, MAX_PART_BYTES)]
    part_counts = Counter(leaf for leaves in leaves_by_part for leaf in leaves)
    config_leaves = _collect_leaves(config)
    unique_leaves_by_part = [{leaf for leaf in leaves if part_counts[leaf] == 1} for leaves in leaves_by_part]
    ratios = [len(leaves & config_leaves) / len(leaves) for leaves in unique_leaves_by_part if leaves]
    return bool(ratios) and max(ratios) > _PRESENT_PART_RATIO and min(ratios) < _MISSING_PART_RATIO


def _collect_leaves(config: Any) -> set[tuple[str, str]]:
    return {(get_last_key(path), str(value)) for path, value in iter_leaves(config)}
