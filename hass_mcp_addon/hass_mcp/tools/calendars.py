"""Calendar events."""

from typing import Annotated

from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.editing.calendars.operations import EventRequest, edit_event
from hass_mcp.tools.definition import Effect, ToolContext, tool


@tool(Permission.ADMINISTER, Effect.CHANGES, name="edit_calendar_event")
async def edit_calendar_event(
    ctx: ToolContext,
    calendar: str,
    event: Annotated[JsonObject | None, "summary, start, end, location, description, rrule"] = None,
    uid: Annotated[str | None, "or title; omit to create"] = None,
    recurrence_id: Annotated[str | None, "or date of one occurrence"] = None,
    following: bool = False,
    delete: bool = False,
    confirm: bool = False,
    dry_run: bool = False,
) -> JsonObject:
    """Create, move, repeat or delete a calendar event. The action calendar.get_events lists them."""
    request = EventRequest(calendar, event, uid, recurrence_id, following, delete, confirm, dry_run)
    return await edit_event(ctx.client, ctx.change_store, request)
