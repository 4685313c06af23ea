"""List recorded changes and undo them."""

import asyncio
from collections.abc import Sequence

from addon_core.errors import AddonError, ConflictError
from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.change_ids import parse_timestamp
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.diff import format_diff, format_diff_in_thread, truncate_diff
from hass_mcp.editing.errors import StoreError
from hass_mcp.editing.handlers import HANDLERS
from hass_mcp.editing.handlers.base import ConfigHandler
from hass_mcp.editing.models import Change, ChangePlan, ConfigEdit
from hass_mcp.editing.reference_search import search_entity_references
from hass_mcp.editing.transaction import plan_rollback, run_transaction
from hass_mcp.editing.undo_checks import add_missing_entry_ids, reject_referenced_deletion
from hass_mcp.serialization.pagination import paginate


async def list_changes(
    client: ScopedClient, store: ChangeStore, *, limit: int = 20, offset: int = 0, diffs: bool = False
) -> JsonObject:
    """Return a page of changes, newest first. `status` is `done`, `undone`, `unfinished` or `damaged`."""
    client.require_permission(Permission.READ_ALL)
    return await asyncio.to_thread(_build_page, client, store, limit, offset, diffs)


async def get_change(client: ScopedClient, store: ChangeStore, change_id: str) -> JsonObject:
    """Return one change with its complete diff."""
    client.require_permission(Permission.READ_ALL)
    change = await asyncio.to_thread(store.load_change, change_id)
    diff = await format_diff_in_thread(client, change.edits)
    return _serialize_change(client, change) | {"diff": diff}


async def undo_change(
    client: ScopedClient, store: ChangeStore, change_id: str, *, dry_run: bool = False
) -> JsonObject:
    """Revert all edits of a change or none. The undo is recorded as a change too."""

    async def create_plan() -> ChangePlan:
        change = await asyncio.to_thread(lambda: add_missing_entry_ids(store, store.load_change(change_id)))
        handlers = _get_handlers(change.edits)
        if not dry_run and store.has_unfinished_since(change.id):
            for handler in handlers:
                await handler.recover_interrupted_save(client)
        return await _plan_undo(client, change, handlers)

    result = await run_transaction(client, store, create_plan, dry_run=dry_run)
    if dry_run:
        return result.build_reply(
            summary=result.plan.summary, diff=await format_diff_in_thread(client, result.plan.edits)
        )
    return result.build_reply(summary=result.plan.summary)


def _build_page(
    client: ScopedClient, store: ChangeStore, limit: int, offset: int, include_diffs: bool
) -> JsonObject:
    undone_ids: set[str] = set()

    def build_row(change_id: str, include_diff: bool = include_diffs) -> JsonObject:
        try:
            change = store.load_change(change_id)
        except AddonError as error:
            return _make_row(client, change_id, str(error), "damaged")
        row = _serialize_change(client, change)
        if change.id in undone_ids:
            row["status"] = "undone"
        elif change.is_finished and change.undoes:
            undone_ids.add(str(change.undoes))
        if include_diff:
            row["diff"] = truncate_diff(
                format_diff(client, change.edits), "pass change_id for the complete diff"
            )
        return row

    change_ids = store.list_ids()
    # A change on an earlier page may have undone a change on this page.
    for newer_id in change_ids[: max(offset, 0)]:
        build_row(newer_id, include_diff=False)
    return paginate("changes", change_ids, build_row, limit=limit, offset=offset)


def _serialize_change(client: ScopedClient, change: Change) -> JsonObject:
    row = _make_row(client, change.id, change.summary, "done" if change.is_finished else "unfinished")
    if "client" in change.metadata:
        row["client"] = change.metadata["client"]
    return row


def _make_row(client: ScopedClient, change_id: str, summary: str, status: str) -> JsonObject:
    local_time = client.format_local_time(parse_timestamp(change_id))
    return {"change_id": change_id, "time": local_time, "summary": summary, "status": status}


def _get_handlers(edits: Sequence[ConfigEdit]) -> list[ConfigHandler]:
    """Return the distinct handlers of `edits`. Raise `StoreError` for a kind of a newer release."""
    kinds = dict.fromkeys(edit.kind for edit in edits)
    for kind in kinds:
        if kind not in HANDLERS:
            raise StoreError(f"The change has the kind {kind[:40]!r}, which this release does not support.")
    return [HANDLERS[kind] for kind in kinds]


async def _plan_undo(client: ScopedClient, change: Change, handlers: list[ConfigHandler]) -> ChangePlan:
    edits = await plan_rollback(client, change.edits, is_finished=change.is_finished)
    if change.is_finished and not edits:
        raise ConflictError(f"The change {change.id} has already been undone.", cause="already_undone")
    for handler in handlers:
        edits += await handler.plan_cleanup(client, edits)
    warnings = []
    for edit in edits:
        handler = HANDLERS[edit.kind]
        await handler.check_undo(client, edit, edits)
        await reject_referenced_deletion(client, edit, edits)
        if entity_id := handler.get_replaced_entity_id(edit):
            warnings += await _describe_remaining_references(client, entity_id, edits)
    return ChangePlan(f"Undo: {change.summary}", edits, warnings, undoes=change.id)


async def _describe_remaining_references(
    client: ScopedClient, entity_id: str, edits: list[ConfigEdit]
) -> list[str]:
    """Return a warning for each reference to `entity_id` that was added after the rename being undone."""
    search = await search_entity_references(client, entity_id)
    return [
        f"The {referrer.kind} {referrer.name} still refers to {entity_id}."
        for referrer in search.exclude_edited(edits)
    ]
