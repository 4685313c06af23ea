"""The page that lists the recorded changes and undoes them."""

import asyncio
import logging
from dataclasses import dataclass, field

from addon_core.errors import AddonError
from addon_core.json_tree import JsonObject
from addon_core.panel.app import Page, PanelRequest
from addon_core.permissions import AccessLevel
from hass_mcp.access.caller import PANEL_CALLER
from hass_mcp.access.permissions import check_permission
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.change_log import list_changes, undo_change
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.dashboards.lookup import load_entries
from hass_mcp.editing.diff import format_diff
from hass_mcp.panel.change_titles import TitleBuilder

_LOGGER = logging.getLogger(__name__)

_CHANGES_PER_PAGE = 10


@dataclass(frozen=True)
class ChangesView:
    """The view of `changes.html`. Its caller must have verified that the user is an administrator."""

    access: AccessLevel
    store: ChangeStore
    _undo_lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def render_page(self, client: ScopedClient, request: PanelRequest) -> Page:
        """Undo the change in the form, if any, and list the changes from the query's `start` on."""
        undone_id = request.form.get("undo")
        undo_result = await self._undo_once(client, undone_id) if undone_id else None
        change_ids = await asyncio.to_thread(self.store.list_ids)
        # A page starts at an id, not at an offset, so that the record of an undo does not shift it.
        start_id = request.query.get("start")
        offset = change_ids.index(start_id) if start_id in change_ids else 0
        limit = _CHANGES_PER_PAGE
        if undone_id in change_ids[offset + limit : offset + limit + 1]:
            limit += 1
        rows = (await list_changes(client, self.store, limit=limit, offset=offset))["changes"]
        titles = TitleBuilder(client, await _load_names(client))
        for row in rows:
            if row["status"] != "damaged":
                row |= await asyncio.to_thread(self._describe_change, client, titles, row["change_id"])
            row["can_undo"] = row["status"] in ("done", "unfinished") and self._is_undo_allowed(row)
        variables = {
            "changes": rows,
            "is_first_page": offset == 0,
            "next_id": next(iter(change_ids[offset + len(rows) :]), None),
            "access": self.access.value,
            "undone_id": undone_id,
            "undo_result": undo_result,
        }
        return Page("changes", variables)

    def _describe_change(self, client: ScopedClient, titles: TitleBuilder, change_id: str) -> JsonObject:
        change = self.store.load_change(change_id)
        titles.add_recorded_names(change.edits)
        return {
            "title": titles.build_change_title(change),
            "is_undo": change.undoes is not None,
            "edits": [
                # The first two lines of a diff name the item by its id.
                (titles.build_edit_title(edit), format_diff(client, [edit]).split("\n")[2:])
                for edit in change.edits
            ],
        }

    def _is_undo_allowed(self, row: JsonObject) -> bool:
        """At level `home`, the page undoes only its own fixes."""
        if self.access is AccessLevel.HOME:
            return row.get("client") == PANEL_CALLER.name
        return self.access is AccessLevel.FULL

    async def _undo_once(self, client: ScopedClient, change_id: str) -> JsonObject:
        """Return the reply or the serialized error. A repeated request succeeds without another edit."""
        try:
            async with self._undo_lock:
                row = await self._find_row(client, change_id)
                if row.get("status") == "undone":
                    return {"success": True}
                if not self._is_undo_allowed(row):
                    check_permission(self.access.permissions, AccessLevel.FULL.permissions)
                reply = await undo_change(client, self.store, change_id)
            await client.refresh_mirror()
        except AddonError as error:
            reply = error.as_dict()
            _LOGGER.warning("An undo from the page failed: %r", client.redact_secrets(str(error)))
        return dict(client.redact_secrets(reply))

    async def _find_row(self, client: ScopedClient, change_id: str) -> JsonObject:
        change_ids = await asyncio.to_thread(self.store.list_ids)
        if change_id not in change_ids:
            return {}
        page = await list_changes(client, self.store, limit=1, offset=change_ids.index(change_id))
        return dict(page["changes"][0])


async def _load_names(client: ScopedClient) -> dict[str, str]:
    """Return the titles of dashboards by path, and of config entries by id."""
    dashboards = await load_entries(client)
    config_entries = await client.api.config_entries.list_entries()
    names = {path: entry["title"] for path, entry in dashboards.items()}
    return names | {entry["entry_id"]: entry["title"] for entry in config_entries}
