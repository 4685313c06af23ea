"""Changes and undo."""

from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.editing import change_log
from hass_mcp.tools.definition import Effect, ToolContext, tool


@tool(Permission.READ_ALL, name="list_changes")
async def list_changes(
    ctx: ToolContext, change_id: str | None = None, diffs: bool = False, limit: int = 20, offset: int = 0
) -> JsonObject:
    """Configuration changes made through this server, newest first. With change_id, that one's diff."""
    if change_id:
        return await change_log.get_change(ctx.client, ctx.change_store, change_id)
    return await change_log.list_changes(
        ctx.client, ctx.change_store, limit=limit, offset=offset, diffs=diffs
    )


@tool(Permission.ADMINISTER, Effect.CHANGES, name="undo_change")
async def undo_change(ctx: ToolContext, change_id: str, dry_run: bool = False) -> JsonObject:
    """Undo a configuration or dashboard change whole. Refused if that would overwrite a later edit."""
    return await change_log.undo_change(ctx.client, ctx.change_store, change_id, dry_run=dry_run)
