"""The sidebar entries of dashboards, dashboard resources, and the start page."""

from dataclasses import replace
from typing import override

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.dashboards.lookup import DASHBOARD_ENTRY_KIND, DEFAULT_PATH, get_start_page
from hass_mcp.editing.dashboards.planning import START_PAGE_KIND
from hass_mcp.editing.errors import format_yaml_reason
from hass_mcp.editing.handlers.base import ConfigHandler
from hass_mcp.editing.handlers.storage_collections import CollectionHandler, ConfigsById
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem, SaveResult
from hass_mcp.hass.api.collections import DASHBOARD_ENTRIES, DASHBOARD_RESOURCES


class DashboardEntryHandler(CollectionHandler):
    """A dashboard's sidebar entry. Its id is the dashboard's path, as for the kind `dashboard`."""

    is_public = False
    _title_key = "title"

    def __init__(self) -> None:
        super().__init__(DASHBOARD_ENTRY_KIND, DASHBOARD_ENTRIES)

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        if edit.before is not None:
            result = await super().save(client, replace(edit, id=await _get_storage_id(client, edit.id)))
            return SaveResult(replace(result.edit, id=edit.id))
        if edit.id == DEFAULT_PATH:  # Only Home Assistant can create this entry, at a restart.
            return SaveResult(replace(edit, after=None))
        fields = (edit.after or {}) | {"url_path": edit.id, "allow_single_word": True}
        entry = await client.api.collections.create_item(self._collection, fields)
        return SaveResult(replace(edit, after=self._extract_config(entry)))

    @override
    def _extract_config(self, item: JsonObject) -> JsonObject:
        config = super()._extract_config(item)
        return {key: value for key, value in config.items() if key not in ("id", "mode")}


DASHBOARD_ENTRY_HANDLER = DashboardEntryHandler()


async def _get_storage_id(client: ScopedClient, path: str) -> str:
    entries = await client.api.lovelace.list_dashboards()
    return str(next(entry["id"] for entry in entries if entry["url_path"] == path))


class DashboardResourceHandler(CollectionHandler):
    """The JavaScript and CSS files that dashboards load."""

    _title_key = "url"

    def __init__(self) -> None:
        super().__init__("dashboard_resource", DASHBOARD_RESOURCES)

    @override
    async def plan_save(
        self, client: ScopedClient, item: ConfigItem | None, config: JsonObject, *, dry_run: bool
    ) -> ChangePlan:
        if await client.api.lovelace.get_resource_mode() == "yaml":
            raise InvalidInputError(format_yaml_reason("The list of dashboard resources"))
        if item is None:
            config = {"res_type": "module"} | config
        return await super().plan_save(client, item, config, dry_run=dry_run)

    @override
    def _get_item_id(self, item: JsonObject) -> str:
        """Use the URL for a resource that is defined in YAML, which has no id."""
        return str(item.get("id", item["url"]))

    @override
    def _get_writable_key(self, listed_key: str) -> str:
        return "res_type" if listed_key == "type" else listed_key

    @override
    def _build_rows(self, client: ScopedClient, configs: ConfigsById) -> list[JsonObject]:
        rows = super()._build_rows(client, configs)
        for row in rows:
            if row["id"] == row["name"]:
                row["editable"] = False
        return rows

    @override
    def _find_same_title(self, configs: ConfigsById, config: JsonObject) -> str | None:
        for item_id, existing_config in configs.items():
            if existing_config["url"] == config.get("url"):
                return item_id
        return None


class StartPageHandler(ConfigHandler):
    """The dashboard that opens first for all users: a single item with an empty id."""

    name = START_PAGE_KIND

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        return {"default_panel": await get_start_page(client)}

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        settings = await client.api.lovelace.get_frontend_settings() | (edit.after or {})
        await client.api.lovelace.save_frontend_settings(
            {key: value for key, value in settings.items() if value is not None}
        )
        return SaveResult(edit)

    @override
    async def plan_inverse(
        self, client: ScopedClient, edit: ConfigEdit, *, is_finished: bool
    ) -> ConfigEdit | None:
        """Retain a start page that was selected after `edit`, without blocking the undo."""
        current = await self.load_current(client, edit)
        if current != edit.after:
            return None
        return ConfigEdit(edit.kind, edit.id, current, edit.before)
