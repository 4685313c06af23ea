"""Change ids, which order the changes and group them by item without opening their files.

An id is `<UTC time>-<tag>[-<generation>]`. The generation increases whenever the clock is behind the newest
change, so that ids keep both the order of the changes and the time on the clock.
"""

import re
import zlib
from collections.abc import Sequence
from datetime import UTC, datetime

from hass_mcp.editing.models import ConfigEdit

TIMESTAMP_PATTERN = r"20\d{6}T\d{6}_\d{6}Z"
CHANGE_ID = re.compile(rf"{TIMESTAMP_PATTERN}-m?[0-9a-f]{{6}}(?:-\d{{1,9}})?", re.ASCII)

_TIMESTAMP_FORMAT = "%Y%m%dT%H%M%S_%fZ"
_MULTI_ITEM_PREFIX = "m"
_VERSION_1_MULTI_ITEM_TAG = "000000"


def make_change_id(edits: Sequence[ConfigEdit], newest_id: str | None) -> str:
    """Return an id for `edits` that has the current time and sorts after `newest_id`."""
    timestamp = datetime.now(UTC).strftime(_TIMESTAMP_FORMAT)
    generation = 0
    if newest_id:
        generation, newest_timestamp = get_sort_key(newest_id)
        # The clock was wrong then or is wrong now. A Raspberry Pi has no real-time clock.
        if timestamp <= newest_timestamp:
            generation += 1
    change_id = f"{timestamp}-{_make_tag(edits)}"
    if generation:
        return f"{change_id}-{generation}"
    return change_id


def get_sort_key(change_id: str) -> tuple[int, str]:
    """Return the generation and the timestamp, which order changes from oldest to newest."""
    timestamp, _, *generation = change_id.split("-")
    return int(generation[0]) if generation else 0, timestamp


def get_tag(change_id: str) -> str:
    """Return the part of `change_id` that all changes of the same items share."""
    return change_id.split("-")[1]


def make_item_tag(kind: str, item_id: str) -> str:
    """Return the tag of the changes that edit only this item."""
    return _compute_checksum(f"{kind} {item_id}")


def is_single_item_change(change_id: str) -> bool:
    """Return whether `change_id` has the tag of one item."""
    tag = get_tag(change_id)
    return tag != _VERSION_1_MULTI_ITEM_TAG and not tag.startswith(_MULTI_ITEM_PREFIX)


def parse_timestamp(name: str) -> float:
    """Return the time in a change id or a backup's file name, or 0 if it is not a valid date."""
    timestamp = re.findall(TIMESTAMP_PATTERN, name)[-1]
    try:
        return datetime.fromisoformat(timestamp.replace("_", ".")).timestamp()
    except ValueError:
        return 0


def _make_tag(edits: Sequence[ConfigEdit]) -> str:
    if len(edits) == 1 and edits[0].id:
        return make_item_tag(*edits[0].key)
    # A new item has no id yet, so its configuration identifies it.
    item_names = sorted(f"{edit.kind} {edit.id or edit.after}" for edit in edits)
    return _MULTI_ITEM_PREFIX + _compute_checksum("\n".join(item_names))


def _compute_checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"[:6]
