"""Checks that keep an undo from breaking what was built on the change, or from editing another entity."""

from collections.abc import Sequence
from dataclasses import replace

from addon_core.errors import AddonError, ConflictError, NotFoundError
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.change_ids import get_sort_key
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.dashboards.lookup import get_start_page
from hass_mcp.editing.handlers import HANDLERS
from hass_mcp.editing.handlers.dashboard_settings import DASHBOARD_ENTRY_HANDLER
from hass_mcp.editing.handlers.registries import ENTITY_HANDLER, ENTRY_ID_KEY
from hass_mcp.editing.models import Change, ConfigEdit
from hass_mcp.editing.reference_search import MAX_LISTED_REFERRERS, search_item_references

_MAX_NAMED_REFERRERS = 5


async def reject_referenced_deletion(
    client: ScopedClient, edit: ConfigEdit, undo_edits: Sequence[ConfigEdit]
) -> None:
    """Raise `ConflictError` if `edit`, one of `undo_edits`, deletes an item that another item uses."""
    handler = HANDLERS[edit.kind]
    if edit.after is not None:
        return
    if handler is DASHBOARD_ENTRY_HANDLER and await get_start_page(client) == edit.id:
        raise ConflictError(
            f"The dashboard {edit.id} is now the start page, and an undo would delete it. "
            "Select another under Settings > Dashboards."
        )
    if not handler.is_public:
        return
    try:
        item = await handler.find_item(client, edit.id)
    except NotFoundError:
        return
    search = await search_item_references(client, handler, item)
    if search is None or not (referrers := search.exclude_edited(undo_edits)):
        return
    names = ", ".join(f"the {referrer.kind} {referrer.name}" for referrer in referrers[:_MAX_NAMED_REFERRERS])
    raise ConflictError(
        f"An undo would delete the {edit}, which is used by {names}. "
        "Remove the references first, or call delete_config to delete it regardless.",
        referenced_by=[referrer.serialize() for referrer in referrers[:MAX_LISTED_REFERRERS]],
    )


def add_missing_entry_ids(store: ChangeStore, change: Change) -> Change:
    """Return `change` with the registry entry ids that format version 1 lacks, taken from later renames."""
    if not any(map(_lacks_entry_id, change.edits)):
        return change
    entry_ids = _find_renamed_entry_ids(store, change.id)
    edits = []
    for edit in change.edits:
        if _lacks_entry_id(edit) and edit.id in entry_ids:
            edits.append(replace(edit, metadata={ENTRY_ID_KEY: entry_ids[edit.id]}))
        else:
            edits.append(edit)
    return replace(change, edits=tuple(edits))


def _lacks_entry_id(edit: ConfigEdit) -> bool:
    return edit.kind == ENTITY_HANDLER.name and ENTRY_ID_KEY not in edit.metadata


def _find_renamed_entry_ids(store: ChangeStore, change_id: str) -> dict[str, str]:
    """Map each entity id to the registry entry that was first renamed from it after `change_id`."""
    entry_ids = {}
    for later_id in store.list_ids():
        if get_sort_key(later_id) <= get_sort_key(change_id):
            break
        try:
            edits = store.load_change(later_id).edits
        except AddonError:
            continue
        for edit in edits:
            if edit.kind == ENTITY_HANDLER.name and edit.before and "id" in edit.before:
                entry_ids[edit.before["entity_id"]] = edit.before["id"]
    return entry_ids
