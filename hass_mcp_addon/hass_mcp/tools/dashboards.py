"""Dashboards."""

import asyncio
from functools import partial
from typing import Annotated

from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.configuration import dashboard
from hass_mcp.configuration.dashboard import Selector
from hass_mcp.configuration.parser import parse_config
from hass_mcp.editing.dashboards import backups, operations
from hass_mcp.editing.dashboards.planning import DashboardMutation
from hass_mcp.editing.dashboards.staleness import EditScope
from hass_mcp.serialization.pagination import paginate
from hass_mcp.tools.definition import Effect, ToolContext, tool


@tool(Permission.READ_ALL, name="list_dashboards")
async def list_dashboards(ctx: ToolContext) -> JsonObject:
    """List dashboards. Leave url_path out in any dashboard tool for the default one."""
    return paginate("dashboards", await operations.list_dashboards(ctx.client))


@tool(Permission.READ_ALL, name="get_dashboard_config")
async def get_dashboard_config(
    ctx: ToolContext, url_path: str | None = None, view: Selector = None
) -> JsonObject:
    """A dashboard's configuration, or one view (index, path or title). Pass its `revision` to edits, so
    that they never overwrite a newer change."""
    return await operations.get_dashboard_config(ctx.client, ctx.change_store, url_path, view)


@tool(Permission.ADMINISTER, Effect.CHANGES, name="set_dashboard_config")
async def set_dashboard_config(
    ctx: ToolContext,
    config: JsonObject | str,
    url_path: str | None = None,
    revision: str | None = None,
    dry_run: bool = False,
) -> JsonObject:
    """Replace a whole dashboard. Prefer the card and view tools."""
    mutation, embedded_revision = await asyncio.to_thread(operations.parse_replacement, config)
    revision = revision or embedded_revision
    return await _edit_dashboard(ctx, url_path, mutation, revision, dry_run, EditScope.DASHBOARD)


@tool(Permission.ADMINISTER, Effect.ADDS, name="add_card")
async def add_card(
    ctx: ToolContext,
    card: JsonObject | str,
    url_path: str | None = None,
    view: Annotated[Selector, "index, path or title"] = 0,
    section: Annotated[Selector, "index, title or heading"] = None,
    position: int | None = None,
    revision: str | None = None,
    dry_run: bool = False,
) -> JsonObject:
    """Add a card to a dashboard, last by default. A sections view needs `section`."""
    new_card = await asyncio.to_thread(parse_config, card, "card")
    mutation = partial(dashboard.add_card, card=new_card, view=view, section=section, position=position)
    scope = EditScope.NOTHING if position is None else EditScope.VIEW
    return await _edit_dashboard(ctx, url_path, mutation, revision, dry_run, scope, view or 0)


@tool(Permission.ADMINISTER, Effect.CHANGES, name="update_card")
async def update_card(
    ctx: ToolContext,
    card_index: int,
    card: JsonObject | str,
    url_path: str | None = None,
    view: Selector = None,
    section: Selector = None,
    revision: str | None = None,
    dry_run: bool = False,
) -> JsonObject:
    """Replace a dashboard card whole."""
    new_card = await asyncio.to_thread(parse_config, card, "card")
    mutation = partial(dashboard.update_card, card=new_card, view=view, section=section, index=card_index)
    return await _edit_dashboard(ctx, url_path, mutation, revision, dry_run, EditScope.VIEW, view)


@tool(Permission.ADMINISTER, Effect.CHANGES, name="remove_card")
async def remove_card(
    ctx: ToolContext,
    card_index: int,
    url_path: str | None = None,
    view: Selector = None,
    section: Selector = None,
    revision: str | None = None,
    dry_run: bool = False,
) -> JsonObject:
    """Remove a dashboard card."""
    mutation = partial(dashboard.remove_card, view=view, section=section, index=card_index)
    return await _edit_dashboard(ctx, url_path, mutation, revision, dry_run, EditScope.VIEW, view)


@tool(Permission.ADMINISTER, Effect.CHANGES, name="move_card")
async def move_card(
    ctx: ToolContext,
    card_index: int,
    new_index: int | None = None,
    url_path: str | None = None,
    view: Selector = None,
    section: Selector = None,
    new_view: Selector = None,
    new_section: Selector = None,
    revision: str | None = None,
    dry_run: bool = False,
) -> JsonObject:
    """Move a dashboard card, also to another view or section."""
    mutation = partial(
        dashboard.move_card,
        view=view,
        section=section,
        index=card_index,
        new_index=new_index,
        new_view=new_view,
        new_section=new_section,
    )
    scope = EditScope.VIEW if new_view is None else EditScope.DASHBOARD
    return await _edit_dashboard(ctx, url_path, mutation, revision, dry_run, scope, view)


@tool(Permission.READ_ALL, name="list_view_sections")
async def list_view_sections(ctx: ToolContext, url_path: str | None = None, view: Selector = 0) -> JsonObject:
    """List the sections of a dashboard view."""
    return await operations.list_view_sections(ctx.client, ctx.change_store, url_path, view)


@tool(Permission.ADMINISTER, Effect.ADDS, name="add_view")
async def add_view(
    ctx: ToolContext,
    view_config: JsonObject | str,
    url_path: str | None = None,
    position: int | None = None,
    revision: str | None = None,
    dry_run: bool = False,
) -> JsonObject:
    """Add a view (tab) to a dashboard, last by default."""
    view = await asyncio.to_thread(parse_config, view_config, "view")
    mutation = partial(dashboard.add_view, view=view, position=position)
    scope = EditScope.NOTHING if position is None else EditScope.DASHBOARD
    return await _edit_dashboard(ctx, url_path, mutation, revision, dry_run, scope)


@tool(Permission.ADMINISTER, Effect.CHANGES, name="remove_view")
async def remove_view(
    ctx: ToolContext,
    view: int | str,
    url_path: str | None = None,
    revision: str | None = None,
    dry_run: bool = False,
) -> JsonObject:
    """Remove a dashboard view with its cards."""
    mutation = partial(dashboard.remove_view, view=view)
    return await _edit_dashboard(ctx, url_path, mutation, revision, dry_run, EditScope.VIEW, view)


@tool(Permission.ADMINISTER, Effect.CHANGES, name="update_view")
async def update_view(
    ctx: ToolContext,
    changes: JsonObject | str,
    url_path: str | None = None,
    view: Selector = None,
    revision: str | None = None,
    dry_run: bool = False,
) -> JsonObject:
    """Set keys of a dashboard view (title, icon, sections...). null removes a key."""
    mutation, embedded_revision = await asyncio.to_thread(operations.parse_view_update, changes, view)
    revision = revision or embedded_revision
    return await _edit_dashboard(ctx, url_path, mutation, revision, dry_run, EditScope.VIEW, view)


@tool(Permission.READ_ALL, name="list_dashboard_backups")
async def list_dashboard_backups(
    ctx: ToolContext, url_path: str | None = None, offset: int = 0
) -> JsonObject:
    """A dashboard's backups, oldest first. One is made before every edit."""
    return await backups.list_backups(ctx.client, ctx.change_store, url_path, offset)


@tool(Permission.ADMINISTER, Effect.CHANGES, name="restore_dashboard")
async def restore_dashboard(
    ctx: ToolContext,
    url_path: str | None = None,
    backup_id: str | None = None,
    revision: str | None = None,
    dry_run: bool = False,
) -> JsonObject:
    """Restore a dashboard backup; by default the one from before the last edit."""
    return await backups.restore_backup(ctx.client, ctx.change_store, url_path, backup_id, revision, dry_run)


async def _edit_dashboard(
    ctx: ToolContext,
    url_path: str | None,
    mutation: DashboardMutation,
    revision: str | None,
    dry_run: bool,
    scope: EditScope,
    view: Selector = None,
) -> JsonObject:
    return await operations.edit_dashboard(
        ctx.client, ctx.change_store, url_path, mutation, revision, dry_run, scope, view
    )
