"""Automations, helpers, areas and other configuration."""

from typing import Annotated

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.editing import operations, reference_search
from hass_mcp.tools.definition import Effect, ToolContext, tool


@tool(Permission.READ_ALL, name="get_config")
async def get_config(
    ctx: ToolContext,
    kind: str,
    id: Annotated[str | None, "config id, entity id or name"] = None,  # noqa: A002
    offset: int = 0,
) -> JsonObject:
    """Read a configuration; without id, list them. Kinds: automation, script, scene, input_boolean,
    input_button, input_datetime, input_number, input_select, input_text, counter, timer, schedule, area,
    floor, label, zone, dashboard, dashboard_resource, blueprint (save {url}), category, person, energy,
    assist_pipeline, and helpers by domain: template, group, utility_meter, threshold, derivative, ... (`type`
    picks sensor, light, ...; a wrong save returns the fields)."""
    return await operations.get_config(ctx.client, ctx.change_store, kind, id, offset)


@tool(Permission.ADMINISTER, Effect.CHANGES, name="save_config")
async def save_config(
    ctx: ToolContext,
    kind: str,
    config: Annotated[JsonObject | str | None, "object or YAML"] = None,
    id: str | None = None,  # noqa: A002
    patch: Annotated[list[JsonObject] | JsonObject | None, "instead of config: a JSON Patch"] = None,
    revision: Annotated[str | None, "from get_config"] = None,
    dry_run: bool = False,
) -> JsonObject:
    """Create (no id) or change an automation, script, scene, helper, area, dashboard or other kind of
    get_config. Validates first. Automations, scripts and scenes are replaced whole; other kinds keep fields
    left out, and null clears one. Leave *** as read: the secret is kept. To disable an automation, turn it
    off instead."""
    if patch and config is None:
        operation_list = patch if isinstance(patch, list) else [patch]
        return await operations.patch_config(
            ctx.client, ctx.change_store, kind, operation_list, id, revision, dry_run
        )
    if patch or config is None:
        raise InvalidInputError("save_config needs either config or patch.")
    return await operations.save_config(ctx.client, ctx.change_store, kind, config, id, revision, dry_run)


@tool(Permission.ADMINISTER, Effect.CHANGES, name="delete_config")
async def delete_config(ctx: ToolContext, kind: str, id: str, dry_run: bool = False) -> JsonObject:  # noqa: A002
    """Delete an automation, script, scene, helper, area or other kind of get_config, and say what still
    refers to it."""
    return await operations.delete_config(ctx.client, ctx.change_store, kind, id, dry_run)


@tool(Permission.READ_ALL, name="find_references")
async def find_references(ctx: ToolContext, entity_id: str, offset: int = 0) -> JsonObject:
    """The automations, scripts, scenes, groups and dashboards that use an entity, in templates too."""
    return await reference_search.find_references(ctx.client, entity_id, offset)
