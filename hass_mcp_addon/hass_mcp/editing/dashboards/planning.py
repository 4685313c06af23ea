"""Validate an edit of a dashboard's configuration and turn it into a plan."""

from collections.abc import Callable

import orjson

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.dashboard_validation import validate_dashboard
from hass_mcp.editing.dashboards.lookup import DASHBOARD_KIND, DEFAULT_PATH, Dashboard, get_start_page
from hass_mcp.editing.models import ChangePlan, ConfigEdit
from hass_mcp.editing.secret_placeholders import restore_secrets
from hass_mcp.validation.dashboards import validate_cards

type DashboardMutation = Callable[[JsonObject], str]
"""Modifies a copy of a dashboard's configuration in place, and returns a summary of the change."""

START_PAGE_KIND = "start_page"

_BUILT_IN_START_PAGE = "home"


async def plan_dashboard_edit(
    client: ScopedClient, dashboard: Dashboard, mutate_config: DashboardMutation
) -> ChangePlan:
    """Apply `mutate_config` to a copy of the configuration, validate the result and plan its save."""
    before = dashboard.config or {}
    config = orjson.loads(orjson.dumps(before))
    summary = mutate_config(config)
    validate_dashboard(config, before)
    config = restore_secrets(config, before, client.redact_secrets)
    plan = await plan_dashboard_save(client, dashboard, config, summary)
    plan.warnings += await validate_cards(client, config, before)
    return plan


async def plan_dashboard_save(
    client: ScopedClient, dashboard: Dashboard, config: JsonObject | None, summary: str
) -> ChangePlan:
    """Plan the save of `config` without validation. `None` deletes the stored configuration."""
    edit = ConfigEdit(DASHBOARD_KIND, dashboard.path, dashboard.config, config)
    plan = ChangePlan(f"{summary} on dashboard {dashboard.path}", [edit])
    if dashboard.config is None and config is not None and not dashboard.is_new:
        await _protect_start_page(client, dashboard.path, plan)
    return plan


async def _protect_start_page(client: ScopedClient, path: str, plan: ChangePlan) -> None:
    """Prevent or report a change of the start page that the first save of `path` would cause."""
    start_page = await get_start_page(client)
    if start_page == path:
        plan.warnings.append("This replaces the generated start page that the household sees.")
    elif path == DEFAULT_PATH and start_page is None:
        # At its next restart, Home Assistant would make this dashboard the start page of all users.
        edit = ConfigEdit(
            START_PAGE_KIND, "", {"default_panel": None}, {"default_panel": _BUILT_IN_START_PAGE}
        )
        plan.edits.insert(0, edit)
        plan.warnings.append(
            "This dashboard is at /lovelace. The start page stays Home Assistant's own overview; "
            "the household can choose another under Settings > Dashboards."
        )
