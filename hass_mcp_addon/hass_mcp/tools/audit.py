"""The audit."""

from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.audit import report
from hass_mcp.tools.definition import ToolContext, tool


@tool(Permission.READ_ALL, name="audit_config")
async def audit_config(ctx: ToolContext, offset: int = 0) -> JsonObject:
    """Check all automations, scripts, scenes, helpers and dashboards for broken references, impossible states
    or values, failed runs, conflicts and loops. Ranked findings with fixes."""
    return await report.audit_config(ctx.client, offset)
