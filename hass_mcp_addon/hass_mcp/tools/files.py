"""Configuration files, with `ALLOW_FILE_ACCESS`."""

from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.editing import file_operations
from hass_mcp.tools.definition import Effect, ToolContext, Verbatim, tool


@tool(Permission.ADMINISTER, name="list_files", needs_file_access=True)
async def list_files(ctx: ToolContext, offset: int = 0) -> JsonObject:
    """The YAML and Jinja files of the configuration."""
    return await file_operations.list_files(ctx.client, offset)


@tool(Permission.ADMINISTER, name="read_file", needs_file_access=True)
async def read_file(ctx: ToolContext, path: str) -> JsonObject:
    """Read a file of list_files."""
    return await file_operations.read_file(ctx.client, path)


@tool(Permission.ADMINISTER, Effect.CHANGES, name="edit_file", needs_file_access=True)
async def edit_file(
    ctx: ToolContext, path: str, new_text: Verbatim, old_text: Verbatim = "", dry_run: bool = False
) -> JsonObject:
    """Replace the one occurrence of old_text in a file; empty old_text creates the file. Checks the
    configuration and reloads. Prefer save_config where it applies."""
    return await file_operations.edit_file(ctx.client, ctx.change_store, path, old_text, new_text, dry_run)
