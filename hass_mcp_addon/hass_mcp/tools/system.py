"""Home Assistant itself."""

from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.actions import service_calls
from hass_mcp.queries.integrations import list_config_entries, list_pending_flows
from hass_mcp.serialization.pagination import paginate
from hass_mcp.tools.definition import Effect, Offset, ToolContext, tool


@tool(Permission.READ_EXPOSED, from_mirror=True, name="get_version")
async def get_version(ctx: ToolContext) -> str:
    """Home Assistant's version."""
    return str(ctx.client.config["version"])


@tool(Permission.ADMINISTER, Effect.CHANGES, name="restart_ha")
async def restart_home_assistant(ctx: ToolContext) -> JsonObject:
    """Check the configuration and, if it is valid, restart Home Assistant."""
    return await service_calls.restart_home_assistant(ctx.client)


@tool(Permission.READ_EXPOSED, name="list_integrations")
async def list_integrations(ctx: ToolContext, domain: str | None = None, offset: Offset = 0) -> JsonObject:
    """List the integrations with their state and entry_id, discovered ones, and pending reauthentication."""
    page = paginate("integrations", await list_config_entries(ctx.client, domain), offset=offset)
    return page if offset else page | await list_pending_flows(ctx.client, domain)
