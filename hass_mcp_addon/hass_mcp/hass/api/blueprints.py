"""Import, save and delete blueprints. `AutomationApi` lists and substitutes them."""

from addon_core.json_tree import JsonObject
from hass_mcp.hass.api.base import ApiArea


class BlueprintsApi(ApiArea):
    """In each method, `path` is relative to the blueprint directory of `domain`."""

    async def fetch_blueprint(self, url: str) -> JsonObject:
        """Have Home Assistant download and parse a blueprint, without saving it."""
        imported: JsonObject = await self._transport.send_query("blueprint/import", url=url)
        return imported

    async def save_blueprint(
        self, domain: str, path: str, text: str, source_url: str | None = None, *, replace: bool
    ) -> None:
        """Write a blueprint. Replacing one reloads the items that use it."""
        fields = {"source_url": source_url} if source_url else {}
        await self._transport.send_update(
            "blueprint/save", domain=domain, path=path, yaml=text, allow_override=replace, **fields
        )

    async def delete_blueprint(self, domain: str, path: str) -> None:
        """Delete a blueprint. Home Assistant refuses if it is in use."""
        await self._transport.send_update("blueprint/delete", domain=domain, path=path)
