"""Dashboards."""

import re
from collections.abc import Sequence
from functools import partial
from typing import override

from addon_core.errors import ConflictError, InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.dashboard import replace_config
from hass_mcp.editing.dashboards.lookup import (
    DASHBOARD_KIND,
    DEFAULT_PATH,
    ENTRY_FIELDS,
    Dashboard,
    find_dashboard,
    get_start_page,
    load_dashboard_config,
    load_entries,
    normalize_path,
)
from hass_mcp.editing.dashboards.planning import plan_dashboard_edit
from hass_mcp.editing.dashboards.saving import save_dashboard
from hass_mcp.editing.handlers.base import ConfigHandler
from hass_mcp.editing.handlers.dashboard_settings import DASHBOARD_ENTRY_HANDLER
from hass_mcp.editing.identifiers import slugify_title
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem, Referrer, SaveResult
from hass_mcp.editing.revisions import compute_revision

_NEW_PATH = re.compile("[a-z0-9_]+(-[a-z0-9_]+)+")
_NON_CONTENT_KEYS = (*ENTRY_FIELDS, "url_path", "id")


class DashboardHandler(ConfigHandler):
    """An edit of this kind contains a dashboard's views. A `ConfigItem` also has its sidebar entry."""

    name = DASHBOARD_KIND
    is_public = True

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        return await load_dashboard_config(client, item_id)

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        return await save_dashboard(client, edit)

    @override
    def is_already_applied(self, edit: ConfigEdit, current: JsonObject | None) -> bool:
        """Return false: Home Assistant never edits a dashboard, so an equal value is another client's."""
        return False

    @override
    async def plan_cleanup(self, client: ScopedClient, undo_edits: Sequence[ConfigEdit]) -> list[ConfigEdit]:
        """Delete the sidebar entry that a restart created for the default dashboard after its first save."""
        deletes_default = any(
            edit.key == (self.name, DEFAULT_PATH) and edit.after is None for edit in undo_edits
        )
        if not deletes_default or await get_start_page(client) == DEFAULT_PATH:
            return []
        entry = await DASHBOARD_ENTRY_HANDLER.load(client, DEFAULT_PATH)
        if not entry:
            return []
        return [ConfigEdit(DASHBOARD_ENTRY_HANDLER.name, DEFAULT_PATH, entry, None)]

    @override
    async def list_referrers(self, client: ScopedClient) -> list[Referrer]:
        return [
            Referrer(
                self.name,
                path,
                entry["title"],
                load_config=partial(self.load, client, path),
                read_only_reason=Dashboard(path, entry, None).read_only_reason,
            )
            for path, entry in (await load_entries(client)).items()
        ]

    @override
    async def list_items(self, client: ScopedClient) -> list[JsonObject]:
        entries = await load_entries(client)
        return [
            {"id": path, "name": entry["title"], "mode": entry["mode"]} for path, entry in entries.items()
        ]

    @override
    async def find_item(self, client: ScopedClient, identifier: str) -> ConfigItem:
        dashboard = await find_dashboard(client, identifier)
        return ConfigItem(
            dashboard.path,
            dashboard.config_with_entry,
            read_only_reason=dashboard.read_only_reason,
            alternate_configs=(dashboard.config,),
        )

    @override
    async def plan_save(
        self, client: ScopedClient, item: ConfigItem | None, config: JsonObject, *, dry_run: bool
    ) -> ChangePlan:
        content = {key: value for key, value in config.items() if key not in _NON_CONTENT_KEYS}
        entry_fields = {key: config[key] for key in ENTRY_FIELDS if key in config}
        if item is None:
            dashboard = Dashboard(
                await _allocate_path(client, config), {"mode": "storage"}, None, is_new=True
            )
            if "strategy" not in content:
                content = {"views": []} | content
        else:
            dashboard = await find_dashboard(client, item.id)
            if config.get("url_path", item.id) != item.id:
                raise InvalidInputError(f"The url_path of the dashboard {item.id} cannot be changed.")
            if content:
                content = _merge_content(dashboard.config or {}, content)
        plan = ChangePlan("", [])
        if content:
            plan = await plan_dashboard_edit(client, dashboard, partial(replace_config, new_config=content))
        plan.summary = str(entry_fields.get("title") or dashboard.path)
        plan.edits = await _plan_entry_edits(client, dashboard, entry_fields) + plan.edits
        return plan

    @override
    async def plan_delete(self, client: ScopedClient, item: ConfigItem) -> ChangePlan:
        dashboard = await find_dashboard(client, item.id)
        if await get_start_page(client) == item.id:
            raise InvalidInputError(
                f"The dashboard {item.id} is the start page. Select another under Settings > Dashboards."
            )
        entry = await DASHBOARD_ENTRY_HANDLER.load(client, item.id)
        edits = [
            ConfigEdit(self.name, item.id, dashboard.config, None),
            ConfigEdit(DASHBOARD_ENTRY_HANDLER.name, item.id, entry, None),
        ]
        return ChangePlan(item.title, edits)

    @override
    async def describe_saved(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject:
        item = await self.find_item(client, edit.id)
        return {"revision": compute_revision(client, item.config)}


def _merge_content(stored_config: JsonObject, content: JsonObject) -> JsonObject:
    """Retain omitted keys, such as custom card templates. `views` and `strategy` replace each other."""
    merged = {key: value for key, value in (stored_config | content).items() if value is not None}
    if "views" in content and "strategy" not in content:
        merged.pop("strategy", None)
    if "strategy" in content and "views" not in content:
        merged.pop("views", None)
    return merged or content


async def _plan_entry_edits(
    client: ScopedClient, dashboard: Dashboard, fields: JsonObject
) -> list[ConfigEdit]:
    before = await DASHBOARD_ENTRY_HANDLER.load(client, dashboard.path)
    if dashboard.path == DEFAULT_PATH and before is None:
        if fields.items() - dashboard.entry.items():
            raise InvalidInputError("The default dashboard has no title or icon to set until it is listed.")
        return []
    after = {key: value for key, value in ((before or {}) | fields).items() if value is not None}
    return [ConfigEdit(DASHBOARD_ENTRY_HANDLER.name, dashboard.path, before, after)]


async def _allocate_path(client: ScopedClient, config: JsonObject) -> str:
    title = config.get("title")
    if not isinstance(title, str):
        raise InvalidInputError("A new dashboard needs a title, and may have a url_path, an icon and views.")
    generated_path = "dashboard-" + (slugify_title(title).replace("_", "-") or "new")
    path = normalize_path(str(config.get("url_path") or generated_path))
    if not _NEW_PATH.fullmatch(path):
        raise InvalidInputError(
            f"url_path {path[:60]!r} must be lower-case words joined by hyphens, such as my-home."
        )
    if path in await load_entries(client):
        raise ConflictError(f"The dashboard {path} exists. To change it, pass it as the argument id.")
    return path
