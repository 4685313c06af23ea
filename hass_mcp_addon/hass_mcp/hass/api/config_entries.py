"""Config entries."""

from typing import Any, TypedDict

from hass_mcp.hass.api.base import ApiArea
from hass_mcp.hass.errors import RequestRejectedError

_ENTRY_PATH = ("config", "config_entries", "entry")


class ConfigEntry(TypedDict):
    """The fields of `config_entries/get` that the server reads."""

    entry_id: str
    domain: str
    title: str
    source: str
    state: str
    reason: str | None
    disabled_by: str | None
    supports_options: bool


class ConfigEntriesApi(ApiArea):
    """Config entries. `FlowsApi` creates them and changes their options."""

    async def list_entries(self) -> list[ConfigEntry]:
        """Return all config entries, at any access level. Filter them for a restricted caller."""
        entries: list[ConfigEntry] = await self._transport.send_entity_query([], "config_entries/get")
        return entries

    async def find_entry(self, entry_id: str) -> ConfigEntry | None:
        """Return the config entry `entry_id`, or `None` if it does not exist."""
        return next((entry for entry in await self.list_entries() if entry["entry_id"] == entry_id), None)

    async def set_title(self, entry_id: str, title: str) -> None:
        """Rename a config entry."""
        await self._transport.send_update("config_entries/update", entry_id=entry_id, title=title)

    async def set_disabled(self, entry_id: str, *, disabled: bool) -> bool:
        """Disable or enable a config entry, and return whether that requires a restart."""
        result = await self._transport.send_update(
            "config_entries/disable", entry_id=entry_id, disabled_by="user" if disabled else None
        )
        return bool(result["require_restart"])

    async def reload_entry(self, entry_id: str) -> None:
        """Reload a config entry. This also succeeds if its setup fails."""
        await self._transport.send_update(
            "call_service",
            domain="homeassistant",
            service="reload_config_entry",
            service_data={"entry_id": entry_id},
        )

    async def remove_entry(self, entry_id: str) -> bool:
        """Remove a config entry with its devices and entities, and return whether that requires a restart."""
        result = await self._transport.request_json("DELETE", *_ENTRY_PATH, entry_id)
        return bool(result["require_restart"])

    async def fetch_diagnostics(self, entry_id: str) -> Any:
        """Return the unredacted diagnostics of a config entry, or `None` if its integration has none."""
        try:
            report = await self._transport.request_json("GET", "diagnostics", "config_entry", entry_id)
        except RequestRejectedError as error:
            if error.reason != "http_404":
                raise
            return None
        return report["data"]
