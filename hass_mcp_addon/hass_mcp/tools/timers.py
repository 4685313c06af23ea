"""Timers and announcements."""

from typing import Annotated

from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.matching.models import MatchConstraints
from hass_mcp.timers import management
from hass_mcp.timers.requests import run_announcement_request
from hass_mcp.tools.definition import Effect, ToolContext, tool

When = Annotated[str | None, "Act later: a delay, time or repeat as spoken, or ISO 8601"]


@tool(Permission.READ_EXPOSED, name="list_timers")
async def list_timers(ctx: ToolContext) -> JsonObject:
    """Pending timers and reminders, and how recent ones ended."""
    return await management.list_timers(ctx.client, ctx.timer_store)


@tool(Permission.OPERATE, Effect.CHANGES, name="cancel_timer")
async def cancel_timer(ctx: ToolContext, name: str | None = None, timer_id: str | None = None) -> JsonObject:
    """Cancel a timer by its id, its device's name or words of its message. The name "all" cancels all."""
    return await management.cancel_timer(ctx.client, ctx.timer_store, timer_id=timer_id, name=name)


@tool(Permission.OPERATE, Effect.ADDS, name="announce")
async def announce_message(
    ctx: ToolContext, message: str, name: str | None = None, area: str | None = None, when: When = None
) -> JsonObject:
    """Speak a message or reminder through a Home Assistant satellite or media player."""
    constraints = MatchConstraints(name, area, preferred_area=ctx.preferred_area)
    return await run_announcement_request(ctx.client, ctx.timer_store, message, constraints, when)
