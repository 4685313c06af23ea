"""The page that shows what voice reaches and why, with the timers."""

import asyncio
import logging
from dataclasses import dataclass

from addon_core.errors import AddonError
from addon_core.json_tree import JsonObject
from addon_core.panel.app import Page, PanelRequest
from addon_core.permissions import AccessLevel, Permission
from hass_mcp.access.permissions import check_permission
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.planner import parse_verb
from hass_mcp.editing.aliases import MAX_ALIAS_LENGTH
from hass_mcp.matching.matcher import MAX_NAME_LENGTH
from hass_mcp.panel.device_fixes import apply_fix
from hass_mcp.panel.device_rows import ROW_FILTERS, list_device_rows, search_rows
from hass_mcp.panel.name_conflicts import find_ambiguous_names, find_homophones
from hass_mcp.timers.management import cancel_timer, list_timers
from hass_mcp.tools.dispatcher import ToolDispatcher

_LOGGER = logging.getLogger(__name__)

_ROWS_PER_PAGE = 12
_MAX_OFFSET_DIGITS = 9


@dataclass(frozen=True)
class VoiceView:
    """The views of `voice.html` and `timers.html`. Their caller must have verified the administrator."""

    access: AccessLevel
    dispatcher: ToolDispatcher

    async def render_devices(self, client: ScopedClient, request: PanelRequest) -> Page:
        """Apply the fix in the form, if any, and return the devices that match the query."""
        result = await self._submit_form(client, request)
        rows = await list_device_rows(client)
        query = request.query.get("q", "").strip()[:MAX_NAME_LENGTH]
        matches = await asyncio.to_thread(search_rows, rows, query)
        rows_by_filter = {name: list(filter(predicate, matches)) for name, predicate in ROW_FILTERS.items()}
        filter_name = request.query.get("filter", "")
        if filter_name not in ROW_FILTERS:
            filter_name = "all"
        offset_text = request.query.get("offset", "")
        offset = int(offset_text[:_MAX_OFFSET_DIGITS]) if offset_text.isdecimal() else 0
        end = offset + _ROWS_PER_PAGE
        edited_id = request.form.get("entity_id")
        # A fix can move its row to another page or out of the filter, so that row comes first.
        page_rows = [row for row in rows if row.entity_id == edited_id]
        page_rows += [row for row in rows_by_filter[filter_name][offset:end] if row.entity_id != edited_id]
        variables = {
            "access": self.access.value,
            "result": result,
            "query": query,
            "filter_name": filter_name,
            "counts": {name: len(filtered_rows) for name, filtered_rows in rows_by_filter.items()},
            "rows": page_rows,
            "edited_id": edited_id,
            "previous_offset": max(offset - _ROWS_PER_PAGE, 0) if offset else None,
            "next_offset": end if end < len(rows_by_filter[filter_name]) else None,
            "has_exposed_devices": any(entity.exposed for entity in client.get_entities()),
            "areas": client.areas,
            "max_alias_length": MAX_ALIAS_LENGTH,
        }
        if not query:  # The check can take seconds, which a search should not wait for.
            variables |= await self._check_names()
        return Page("voice", variables)

    async def render_timers(self, client: ScopedClient, request: PanelRequest) -> Page:
        """Cancel the timer in the form, if any, and return the pending and the recent timers."""
        result = await self._submit_form(client, request)
        timers = await list_timers(client, self.dispatcher.timer_store)
        for row in (*timers["timers"], *timers["recent"]):
            row["verb"] = parse_verb(row["action"])
        return Page("timers", client.redact_secrets(timers) | {"access": self.access.value, "result": result})

    async def _check_names(self) -> JsonObject:
        voice_client = await self.dispatcher.runtime.create_scoped_client(AccessLevel.HOME.permissions)
        devices = voice_client.logical_devices.list_devices()
        return {
            "ambiguity": await find_ambiguous_names(voice_client),
            "homophones": await asyncio.to_thread(find_homophones, devices),
        }

    async def _submit_form(self, client: ScopedClient, request: PanelRequest) -> JsonObject | None:
        """Return the reply or the serialized error of the form's action. Only `read_only` forbids it."""
        if not request.form:
            return None
        try:
            check_permission(self.access.permissions, Permission.OPERATE)
            if timer_id := request.form.get("timer_id"):
                reply = await cancel_timer(client, self.dispatcher.timer_store, timer_id=timer_id)
            else:
                reply = await apply_fix(client, self.dispatcher.change_store, request.form, request.language)
            await client.refresh_mirror()
        except AddonError as error:
            reply = client.redact_secrets(error.as_dict())
            _LOGGER.warning("A form of the page failed: %r", reply["error"])
        return reply | {"action": request.form.get("action")}
