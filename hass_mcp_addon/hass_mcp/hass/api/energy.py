"""The preferences of the energy dashboard."""

from addon_core.json_tree import JsonObject
from hass_mcp.hass.api.base import ApiArea
from hass_mcp.hass.errors import RequestRejectedError


class EnergyApi(ApiArea):
    """The preferences of the energy dashboard."""

    async def get_preferences(self) -> JsonObject | None:
        """Return the preferences, or `None` if they are unset or the integration is not loaded."""
        try:
            preferences: JsonObject = await self._transport.send_query("energy/get_prefs")
        except RequestRejectedError as error:
            if error.reason not in ("not_found", "unknown_command"):
                raise
            return None
        return preferences

    async def save_preferences(self, preferences: JsonObject) -> JsonObject:
        """Save `preferences` and return them as stored."""
        stored: JsonObject = await self._transport.send_update("energy/save_prefs", **preferences)
        return stored

    async def get_cost_sensors(self) -> dict[str, str]:
        """Return the sensors that Home Assistant derives from prices, by the statistic id of their meter."""
        cost_sensors: dict[str, str] = (await self._transport.send_query("energy/info"))["cost_sensors"]
        return cost_sensors
