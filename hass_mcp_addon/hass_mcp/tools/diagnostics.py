"""Diagnostics, the log, templates and cameras."""

from typing import Annotated

from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.audit.report import get_audited_health
from hass_mcp.diagnostics import automations, traces
from hass_mcp.diagnostics.logs.query import query_log
from hass_mcp.diagnostics.maintenance import get_health_details
from hass_mcp.matching.matcher import match_single_entity
from hass_mcp.queries import camera, templates
from hass_mcp.tools.definition import Image, LongText, ToolContext, tool


@tool(Permission.READ_ALL, name="diagnose_automation")
async def diagnose_automation(
    ctx: ToolContext, automation: Annotated[str, "Entity id, config id or name"], run_id: str | None = None
) -> JsonObject:
    """Why an automation or script did or did not run: problems, its last runs (traces), and the branches and
    calls of the latest or of run_id."""
    entity = automations.find_automation(ctx.client, automation)
    if run_id:
        return await traces.explain_selected_run(ctx.client, entity, run_id)
    return await automations.diagnose_automation(ctx.client, entity)


@tool(Permission.READ_ALL, name="get_health")
async def get_health(
    ctx: ToolContext,
    details: Annotated[str | None, "backups, notifications, updates, or an update entity"] = None,
    offset: int = 0,
) -> JsonObject:
    """What needs attention: repairs, failed integrations, unavailable entities by cause, low batteries,
    notifications, updates, the number of audit_config findings. details lists backups or release notes."""
    if details:
        return await get_health_details(ctx.client, details, offset)
    return await get_audited_health(ctx.client)


@tool(Permission.READ_ALL, name="get_error_log", offline=True)
async def get_error_log(
    ctx: ToolContext,
    level: Annotated[str | None, "ERROR, WARNING, INFO or DEBUG"] = None,
    integration: str | None = None,
    search_term: str | None = None,
    lines: Annotated[int | None, "How many records; default 100"] = None,
    offset: int = 0,
) -> JsonObject:
    """The newest records of Home Assistant's log, with tracebacks. Repeats are folded. The logger `.x` is
    `homeassistant.components.x`."""
    filter_arguments = {"level": level, "integration": integration, "search_term": search_term}
    return await query_log(ctx.client, filter_arguments, lines, offset)


@tool(Permission.READ_ALL, from_mirror=True, name="render_template")
async def render_template(
    ctx: ToolContext, template: LongText, variables: JsonObject | None = None
) -> JsonObject:
    """Evaluate a Jinja template in Home Assistant."""
    return await templates.render_template(ctx.client, template, variables or {})


@tool(Permission.READ_ALL, name="get_camera_image")
async def get_camera_image(
    ctx: ToolContext, entity_id: str, size: Annotated[int, "Longer side in pixels"] = 1024
) -> Image:
    """A camera's current picture (snapshot)."""
    entity = match_single_entity(ctx.client, entity_id, domains=camera.IMAGE_DOMAINS)
    return Image(await camera.get_camera_image(ctx.client, entity, size), "image/jpeg")
