"""Checking and reloading the configuration files."""

from addon_core.json_tree import JsonObject
from hass_mcp.hass.api.base import ApiArea

RELOAD_TIMEOUT = 300
"""A Raspberry Pi needs more than the usual timeout for thousands of automations."""


class CoreConfigApi(ApiArea):
    """The commands that accompany an edit of the configuration directory."""

    async def check_files(self) -> dict[str, str | None]:
        """Run the configuration check, and return its `errors` and `warnings` as text."""
        result: dict[str, str | None] = await self._transport.request_json(
            "POST", "config", "core", "check_config"
        )
        return result

    async def reload(self, action: str, service_data: JsonObject) -> None:
        """Call a reload action, which must not come from the caller's input, and wait for its end."""
        domain, _, service = action.partition(".")
        fields = {"domain": domain, "service": service, "service_data": service_data}
        await self._transport.send_service_call(fields, RELOAD_TIMEOUT)

    async def remove_entity(self, entity_id: str) -> None:
        """Remove the registry entry of an entity that no file defines any more."""
        await self._transport.send_update("config/entity_registry/remove", entity_id=entity_id)
