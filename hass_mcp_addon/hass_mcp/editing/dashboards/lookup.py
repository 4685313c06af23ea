"""Find a dashboard and load its sidebar entry and configuration."""

import asyncio
from dataclasses import dataclass

from addon_core.errors import NotFoundError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.identifiers import select_row
from hass_mcp.editing.pending import get_pending_edits, overlay_configs

DASHBOARD_KIND = "dashboard"
DASHBOARD_ENTRY_KIND = "dashboard_entry"
DEFAULT_PATH = "lovelace"
"""The default dashboard's path after its first save and a restart. Until then its `url_path` is `None`."""
ENTRY_FIELDS = ("title", "icon", "show_in_sidebar", "require_admin")

_MAX_PATH_LENGTH = 200


@dataclass(frozen=True, slots=True)
class Dashboard:
    """A dashboard's sidebar entry and configuration. `config` is `None` until its first save."""

    path: str
    entry: JsonObject
    config: JsonObject | None
    is_new: bool = False
    """Whether the current plan creates the dashboard."""

    @property
    def read_only_reason(self) -> str | None:
        """Why the dashboard cannot be saved, or `None` if it can."""
        if self.entry["mode"] != "yaml":
            return None
        return f"The dashboard {self.path} is in YAML mode. Edit its file, {self.entry.get('filename')}."

    @property
    def config_with_entry(self) -> JsonObject:
        """The form that `get_config` returns."""
        entry_fields = {key: self.entry[key] for key in ENTRY_FIELDS if key in self.entry}
        return {"url_path": self.path} | (self.config or {}) | entry_fields


def normalize_path(url_path: str | None) -> str:
    """Return the path for a tool's `url_path` argument."""
    return (url_path or "").strip("/").lower()[:_MAX_PATH_LENGTH] or DEFAULT_PATH


def get_url_path(path: str) -> str | None:
    """Return the `url_path` for commands and replies, which is `None` for the default dashboard."""
    return None if path == DEFAULT_PATH else path


async def load_dashboard_config(client: ScopedClient, path: str) -> JsonObject | None:
    """Return the configuration, or `None` if `path` is unknown or was never saved."""
    if edit := get_pending_edits(client, DASHBOARD_KIND).get(path):
        return edit.after
    return await client.api.lovelace.get_config(get_url_path(path))


async def load_entries(client: ScopedClient) -> dict[str, JsonObject]:
    """Return the sidebar entries by path. The default dashboard is first, even if it has no entry yet."""
    entries = {entry["url_path"]: entry for entry in await client.api.lovelace.list_dashboards()}
    entries = {
        path: {"mode": "storage"} | entry
        for path, entry in overlay_configs(client, DASHBOARD_ENTRY_KIND, entries).items()
    }
    return {DEFAULT_PATH: {"title": "Overview", "mode": "storage"}} | entries


async def get_start_page(client: ScopedClient) -> str | None:
    """Return the path that opens first for all users, or `None` for the built-in overview."""
    path: str | None = (await client.api.lovelace.get_frontend_settings()).get("default_panel")
    if path is None and not await client.api.lovelace.has_built_in_overview():
        return DEFAULT_PATH
    return path


async def find_dashboard(client: ScopedClient, identifier: str | None) -> Dashboard:
    """Return the dashboard with this path, id or title, or the default dashboard for `None`."""
    path = normalize_path(identifier)
    entries, config = await asyncio.gather(load_entries(client), load_dashboard_config(client, path))
    if path not in entries:
        rows = [
            {"id": entry_path, "name": entry["title"], "aliases": [entry.get("id", entry_path)]}
            for entry_path, entry in entries.items()
        ]
        try:
            path = select_row("dashboard", rows, (identifier or "").strip("/"))["id"]
        except NotFoundError as error:
            raise NotFoundError(str(error), dashboards=list(entries)) from None
        config = await load_dashboard_config(client, path)
    return Dashboard(path, entries[path], config)
