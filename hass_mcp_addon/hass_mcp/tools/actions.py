"""Actions by entity id."""

from typing import Annotated

from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.actions.service_calls import run_entity_action
from hass_mcp.queries.action_details import call_service_with_details
from hass_mcp.queries.automation_components import list_components
from hass_mcp.tools.definition import Effect, Offset, ToolContext, tool


@tool(Permission.OPERATE, Effect.CHANGES, from_mirror=True, name="entity_action")
async def apply_entity_action(
    ctx: ToolContext,
    entity_id: str,
    action: Annotated[
        str, "on, off or toggle. on opens a cover or valve, runs a scene or script. Locks: lock, unlock"
    ],
    params: Annotated[JsonObject | None, "e.g. brightness_pct"] = None,
) -> JsonObject:
    """Switch an entity by id. Its outcome is changed, already, sent (not confirmed), unavailable,
    unsupported, refused or failed."""
    return await run_entity_action(ctx.client, entity_id, action, params)


@tool(Permission.OPERATE, Effect.CHANGES, from_mirror=True, name="call_service_tool")
async def call_service_tool(
    ctx: ToolContext,
    domain: str,
    service: str,
    data: Annotated[
        JsonObject | None, "Fields, and targets: entity_id, area_id, floor_id, label_id, device_id, exclude"
    ] = None,
) -> JsonObject:
    """Call any action (service): calendars, to-do lists, notifications, backups, updates, reloads. Areas
    and floors may be names. Reports each entity's outcome, and any data returned."""
    return await call_service_with_details(ctx.client, domain, service, data or {})


@tool(Permission.READ_EXPOSED, name="list_actions")
async def list_actions(
    ctx: ToolContext,
    query: str | None = None,
    domain: str | None = None,
    target: Annotated[str | None, "entity, device or area"] = None,
    offset: Offset = 0,
) -> JsonObject:
    """Search the actions (services) for call_service_tool, and automation triggers and conditions."""
    return await list_components(ctx.client, query, domain, target, offset)
