"""The entity and device registries, and exposure."""

from collections.abc import Sequence

from addon_core.json_tree import JsonObject
from hass_mcp.hass.api.base import ApiArea
from hass_mcp.hass.entity_entries import fetch_entity_entries
from hass_mcp.hass.errors import RequestRejectedError

ASSIST = "conversation"
"""The key of Assist in exposure settings."""


def get_config_entry_ids(device: JsonObject) -> list[str]:
    """Return the config entries of a device registry entry. Only older versions allow several."""
    if entry_id := device.get("config_entry_id"):
        return [entry_id]
    return list(device.get("config_entries", ()))


class RegistriesApi(ApiArea):
    """The entity and device registries, and exposure. Entries include disabled entities and devices."""

    async def list_entity_entries(self) -> list[JsonObject]:
        """Return all entity registry entries, without their aliases."""
        entries: list[JsonObject] = await self._transport.send_query("config/entity_registry/list")
        return entries

    async def get_entity_entries(self, entity_ids: Sequence[str]) -> dict[str, JsonObject | None]:
        """Return the entry for each of `entity_ids`, or `None` if it has none. Omit unserializable ones."""
        return await fetch_entity_entries(
            lambda command_type, fields: self._transport.send_query(command_type, **fields), entity_ids
        )

    async def update_entity_entry(self, entity_id: str, fields: JsonObject) -> None:
        """Set `fields` of an entity registry entry. `new_entity_id` renames the entity."""
        await self._transport.send_update("config/entity_registry/update", entity_id=entity_id, **fields)

    async def list_device_entries(self) -> list[JsonObject]:
        """Return all device registry entries."""
        entries: list[JsonObject] = await self._transport.send_query("config/device_registry/list")
        return entries

    async def update_device_entry(self, device_id: str, fields: JsonObject) -> JsonObject:
        """Set `fields` of a device registry entry and return the entry."""
        entry: JsonObject = await self._transport.send_update(
            "config/device_registry/update", device_id=device_id, **fields
        )
        return entry

    async def remove_device_entry(self, device_id: str, config_entry_ids: Sequence[str]) -> None:
        """Remove a device with its entities. Its integration may refuse."""
        try:
            await self._transport.send_update("config/device_registry/remove", device_id=device_id)
        except RequestRejectedError as error:
            if error.reason != "unknown_command":
                raise
            # Older versions remove a device with its last config entry.
            for entry_id in config_entry_ids:
                await self._transport.send_update(
                    "config/device_registry/remove_config_entry",
                    device_id=device_id,
                    config_entry_id=entry_id,
                )

    async def list_categories(self, scope: str) -> list[JsonObject]:
        """Return the categories of `scope`: `automation`, `script`, `scene` or `helpers`."""
        categories: list[JsonObject] = await self._transport.send_query(
            "config/category_registry/list", scope=scope
        )
        return categories

    async def is_exposed(self, entity_id: str) -> bool:
        """Return whether an entity is exposed to Assist. It needs no registry entry."""
        result = await self._transport.send_query("homeassistant/expose_entity/list")
        return bool(result["exposed_entities"].get(entity_id, {}).get(ASSIST))

    async def set_exposure(self, entity_id: str, *, exposed: bool) -> None:
        """Expose an entity to Assist, or withdraw it."""
        await self._transport.send_update(
            "homeassistant/expose_entity", assistants=[ASSIST], entity_ids=[entity_id], should_expose=exposed
        )
