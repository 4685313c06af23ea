"""Integrations and repairs."""

from dataclasses import replace
from typing import Annotated

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.editing import integration_operations as operations
from hass_mcp.editing.flows.advancing import FlowRequest
from hass_mcp.tools.definition import Effect, ToolContext, tool


@tool(Permission.ADMINISTER, Effect.CHANGES, name="configure_integration")
async def configure_integration(
    ctx: ToolContext,
    action: operations.IntegrationAction | None = None,
    domain: str | None = None,
    entry_id: Annotated[str | None, "or title"] = None,
    flow_id: str | None = None,
    repair_id: Annotated[str | None, "from get_health"] = None,
    data: Annotated[JsonObject | None, "field values; type picks a menu entry"] = None,
    confirm: Annotated[bool, "for what cannot be undone"] = False,
    dry_run: bool = False,
) -> JsonObject:
    """Add or manage an integration, or fix or ignore a repair. An unfinished step returns flow_id and its
    fields: continue with data."""
    request = FlowRequest(ctx.client, ctx.change_store, data, confirm, dry_run)
    # These calls submit a form even if it has no fields.
    if data is None and (action == "continue" or (action == "fix_repair" and confirm)):
        request = replace(request, data={})
    if flow_id and action in (None, "add", "continue", "cancel", "options", "reauthenticate", "fix_repair"):
        return await operations.run_flow_action(request, flow_id, action)
    if repair_id and action == "fix_repair":
        return await operations.fix_repair(request, repair_id)
    if repair_id and action == "ignore_repair":
        return await operations.ignore_repair(request, repair_id)
    if domain and action == "add":
        return await operations.add_integration(request, domain)
    if (identifier := entry_id or domain) and action not in (None, "add", "fix_repair", "ignore_repair"):
        return await operations.run_entry_action(request, identifier, action)
    raise InvalidInputError(
        "configure_integration needs action with its target: domain for add, flow_id for continue and "
        "cancel, repair_id for a repair, and entry_id or domain for the others."
    )
