"""Direct access to a dashboard, bypassing the server under test."""


class DashboardClient:
    """Reads and saves the dashboard `path` as Home Assistant's frontend does."""

    def __init__(self, hass, path):
        self._hass = hass
        self.path = path

    async def load_config(self):
        return await self._hass.send_command("lovelace/config", url_path=self.path)

    async def save_config(self, config):
        await self._hass.send_command("lovelace/config/save", url_path=self.path, config=config)

    async def get_card_names(self, view_index=0):
        config = await self.load_config()
        return [card["name"] for card in config["views"][view_index]["cards"]]
