"""Spoken undo and aliases."""

from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.actions.undo import undo_last_action
from hass_mcp.editing import aliases
from hass_mcp.matching.models import MatchConstraints
from hass_mcp.tools.definition import Effect, ToolContext, tool


@tool(Permission.OPERATE, Effect.CHANGES, from_mirror=True, name="undo_action")
async def undo_action(ctx: ToolContext) -> JsonObject:
    """Take back this speaker's last device action, within ten minutes. Skips what has changed since."""
    return await undo_last_action(ctx.client, ctx.action_history, ctx.speaker_key)


@tool(Permission.OPERATE, Effect.ADDS, from_mirror=True, name="add_alias")
async def add_alias(ctx: ToolContext, name: str, alias: str, area: str | None = None) -> JsonObject:
    """Give a device a further spoken name, in Assist too. Only when the user asks for it."""
    constraints = MatchConstraints(name, area, preferred_area=ctx.preferred_area)
    return await aliases.add_alias(ctx.client, ctx.change_store, constraints, alias)
