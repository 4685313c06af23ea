"""Save a dashboard without losing the save of a client that does not share this server's lock.

Home Assistant has no compare-and-swap, only an atomic swap. A collision is therefore detected after the
write, which is then reverted with further swaps, so that no replaced version goes unseen.
"""

import asyncio
from collections import Counter
from typing import Any

import orjson

from addon_core.errors import AddonError, OutcomeUnknownError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.dashboards.lookup import DEFAULT_PATH, get_url_path, load_dashboard_config
from hass_mcp.editing.errors import make_concurrent_edit_error
from hass_mcp.editing.models import ConfigEdit, SaveResult

_MAX_MERGE_ATTEMPTS = 50
_SAVES_PER_COLLISION = 3  # The other client's save, this server's, and the revert.
_CONTAINER_LIST_KEYS = ("views", "sections")
_CONCURRENT_SAVE_WARNING = (
    "Another client saved this dashboard right after this edit, and may have replaced it. "
    "Read it again, and tell the user."
)


async def save_dashboard(client: ScopedClient, edit: ConfigEdit) -> SaveResult:
    """Replace `edit.before` with `edit.after`. Raise `ConflictError` if another version was stored."""
    async with client.api.lovelace.subscribe_updates() as events:
        replaced = await _swap_config(client, edit.id, edit.after)
        if replaced != edit.before:
            raise await _revert_collision(client, edit, replaced, events)
    if _count_saves(events, edit.id) > 1 and await load_dashboard_config(client, edit.id) != edit.after:
        return SaveResult(edit, _CONCURRENT_SAVE_WARNING)
    return SaveResult(edit)


def merge_configs(older: Any, newer: Any, key: str = "") -> Any:
    """Return `newer` plus the views, sections, cards and keys that only `older` has."""
    if isinstance(older, dict) and isinstance(newer, dict):
        return older | {name: merge_configs(older.get(name), value, name) for name, value in newer.items()}
    if isinstance(older, list) and isinstance(newer, list):
        if key in _CONTAINER_LIST_KEYS and list(map(_get_names, older)) == list(map(_get_names, newer)):
            return list(map(merge_configs, older, newer, strict=True))
        missing = Counter(map(orjson.dumps, older)) - Counter(map(orjson.dumps, newer))
        return [*newer, *map(orjson.loads, missing.elements())]
    return older if newer is None else newer


async def _revert_collision(
    client: ScopedClient, edit: ConfigEdit, other_config: JsonObject | None, events: asyncio.Queue[Any]
) -> AddonError:
    """Store `other_config` again, which `edit` replaced. Return the error that states the result."""
    replaced = await _swap_config(client, edit.id, other_config)
    # An equal value is not enough: another server's revert may have written it again.
    if replaced == edit.after and _count_saves(events, edit.id) <= _SAVES_PER_COLLISION:
        return make_concurrent_edit_error()

    # Each merge only adds, so several servers that merge at once converge on a version with all cards.
    written = other_config
    for _ in range(_MAX_MERGE_ATTEMPTS):
        if await asyncio.to_thread(merge_configs, replaced, written) == written:
            break
        written = await asyncio.to_thread(merge_configs, written, replaced)
        replaced = await _swap_config(client, edit.id, written)
    return OutcomeUnknownError(
        f"Several clients saved the {edit} at once. Their versions were merged, so this edit may be included "
        "and a removed card may be back. Read it before you repeat the edit."
    )


async def _swap_config(client: ScopedClient, path: str, config: JsonObject | None) -> JsonObject | None:
    return await client.api.lovelace.swap_config(get_url_path(path), config)


def _count_saves(events: asyncio.Queue[Any], path: str) -> int:
    """Empty `events`, and return how many of them concern the dashboard `path`."""
    paths = [events.get_nowait()["data"]["url_path"] or DEFAULT_PATH for _ in range(events.qsize())]
    return paths.count(path)


def _get_names(container: Any) -> Any:
    if isinstance(container, dict):
        return container.get("path"), container.get("title")
    return container
