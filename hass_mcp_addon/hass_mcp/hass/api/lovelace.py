"""Dashboards and the frontend's system settings."""

import asyncio
from contextlib import AbstractAsyncContextManager
from typing import Any, cast

from addon_core.errors import AddonError
from addon_core.json_tree import JsonObject
from hass_mcp.hass.api.base import ApiArea
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.websocket import Command


class LovelaceApi(ApiArea):
    """In each method, a `url_path` of `None` selects the default dashboard."""

    async def list_dashboards(self) -> list[JsonObject]:
        """Return the sidebar entries. The default dashboard has none until it is saved and restarted."""
        entries: list[JsonObject] = await self._transport.send_query("lovelace/dashboards/list")
        return entries

    async def get_config(self, url_path: str | None) -> JsonObject | None:
        """Return a dashboard's configuration, or `None` if it is unknown or was never saved."""
        try:
            config: JsonObject = await self._transport.send_query("lovelace/config", url_path=url_path)
        except RequestRejectedError as error:
            if error.reason != "config_not_found":
                raise
            return None
        return config

    async def swap_config(self, url_path: str | None, config: JsonObject | None) -> JsonObject | None:
        """Store `config`, which Home Assistant does not validate, and return the one that it replaced.

        `None` deletes the configuration, so that Home Assistant generates the dashboard's content.
        """
        fields = {"url_path": url_path}
        write: Command = ("lovelace/config/delete", fields)
        if config is not None:
            write = ("lovelace/config/save", fields | {"config": config})
        replaced, write_result = await self._transport.send_update_batch(("lovelace/config", fields), write)
        if isinstance(write_result, AddonError):
            raise write_result
        if isinstance(replaced, RequestRejectedError) and replaced.reason == "config_not_found":
            return None
        if isinstance(replaced, AddonError):
            raise replaced
        return cast("JsonObject", replaced)

    def subscribe_updates(self) -> AbstractAsyncContextManager[asyncio.Queue[Any]]:
        """Yield a queue with one `lovelace_updated` event for each save of any dashboard."""
        return self._transport.open_subscription("subscribe_events", event_type="lovelace_updated")

    async def get_resource_mode(self) -> str:
        """Return where the dashboard resources are defined: `storage` or `yaml`."""
        if info := await self._query_if_supported("lovelace/info"):
            return str(info["resource_mode"])
        # Before 2026.2, resources have the mode of the default dashboard.
        panels = await self._transport.send_query("get_panels")
        return str((panels.get("lovelace", {}).get("config") or {}).get("mode", "storage"))

    async def has_built_in_overview(self) -> bool:
        """Return whether the overview is its own panel (since 2026.2), and not the default dashboard."""
        return await self._query_if_supported("lovelace/info") is not None

    async def get_frontend_settings(self) -> JsonObject:
        """Return the frontend settings for all users, such as `default_panel`. They exist since 2025.12."""
        result = await self._query_if_supported("frontend/get_system_data", key="core")
        return (result or {}).get("value") or {}

    async def save_frontend_settings(self, settings: JsonObject) -> None:
        """Replace the frontend settings that apply to all users."""
        await self._transport.send_update("frontend/set_system_data", key="core", value=settings)

    async def _query_if_supported(self, command_type: str, **fields: Any) -> JsonObject | None:
        """Return the result of a command, or `None` if this version of Home Assistant lacks it."""
        try:
            result: JsonObject = await self._transport.send_query(command_type, **fields)
        except RequestRejectedError as error:
            if error.reason != "unknown_command":
                raise
            return None
        return result
