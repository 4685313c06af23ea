"""Configuration, validation and blueprints of automations, scripts and scenes."""

import asyncio
from typing import Any, TypedDict

from addon_core.errors import UnavailableError
from addon_core.json_tree import JsonObject, get_value_at, iter_leaves
from hass_mcp.hass.api.base import ApiArea
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity

_DESCRIPTIONS_TIMEOUT = 20


class ValidationResult(TypedDict):
    """The result of `validate_config` for one block."""

    valid: bool
    error: str | None


class AutomationApi(ApiArea):
    """In each method, `domain` is `automation`, `script` or `scene`."""

    async def get_stored_config(self, domain: str, config_id: str) -> JsonObject | None:
        """Return an item of the file that Home Assistant's editor writes, or `None` if it is not there."""
        try:
            config: JsonObject = await self._transport.request_json(
                "GET", "config", domain, "config", config_id
            )
        except RequestRejectedError as error:
            if error.reason != "http_404":
                raise
            return None
        return config

    async def save_config(self, domain: str, config_id: str, config: JsonObject) -> None:
        """Create or replace an item. Home Assistant responds before it reloads `domain`."""
        await self._transport.request_json("POST", "config", domain, "config", config_id, body=config)

    async def delete_config(self, domain: str, config_id: str) -> None:
        """Delete an item from the file that Home Assistant's editor writes."""
        await self._transport.request_json("DELETE", "config", domain, "config", config_id)

    async def get_loaded_config(self, entity: Entity) -> JsonObject:
        """Return the loaded configuration, whichever file defines it. A scene's has only the member ids."""
        if entity.domain == "scene":
            return {"name": entity.name, "entities": dict.fromkeys(entity.attributes.get("entity_id", ()))}
        result = await self._transport.send_query(f"{entity.domain}/config", entity_id=entity.id)
        return result["config"] or {}

    async def has_script_response(self, entity: Entity) -> bool:
        """Return whether a step of the script stops it with a response. This needs no `READ_ALL`."""
        try:
            result = await self._transport.send_entity_query([entity], "script/config", entity_id=entity.id)
        except RequestRejectedError:
            return False  # Only an administrator's token may read it.
        config = result["config"]
        steps = (get_value_at(config, path[:-1]) for path, _ in iter_leaves(config) if path[-1:] == ("stop",))
        return any("response_variable" in step for step in steps)

    async def reload_domain(self, domain: str) -> None:
        """Reload all items of `domain` from their files."""
        await self._transport.send_update("call_service", domain=domain, service="reload")

    async def validate_config(self, blocks: JsonObject) -> dict[str, ValidationResult]:
        """Validate the `triggers`, `conditions` and `actions` in `blocks`."""
        results: dict[str, ValidationResult] = await self._transport.send_query("validate_config", **blocks)
        return results

    async def get_component_descriptions(self, kind: str) -> dict[str, JsonObject]:
        """Return the fields and the target of each `trigger` or `condition` that an integration describes."""
        async with self._transport.open_subscription(f"{kind}_platforms/subscribe") as events:
            try:
                descriptions: dict[str, JsonObject] = await asyncio.wait_for(
                    events.get(), _DESCRIPTIONS_TIMEOUT
                )
            except TimeoutError:
                raise UnavailableError(f"Home Assistant did not describe its {kind}s in time.") from None
        return descriptions

    async def list_target_components(self, kind: str, target: JsonObject) -> list[str]:
        """Return the name of each `trigger`, `condition` or `service` that applies to `target`."""
        names: list[str] = await self._transport.send_query(f"get_{kind}s_for_target", target=target)
        return names

    async def list_blueprints(self, domain: str) -> dict[str, JsonObject]:
        """Return the blueprints of `domain` by path."""
        blueprints: dict[str, JsonObject] = await self._transport.send_query("blueprint/list", domain=domain)
        return blueprints

    async def find_blueprint_path(self, entity: Entity) -> str | None:
        """Return the path of the blueprint that an automation or a script uses."""
        related = await self._transport.send_query(
            "search/related", item_type=entity.domain, item_id=entity.id
        )
        paths: list[str] = related.get(f"{entity.domain}_blueprint", [])
        return next(iter(paths), None)

    async def list_blueprint_users(self, domain: str, path: str) -> list[str]:
        """Return the entity ids of the automations or scripts that use the blueprint at `path`."""
        related = await self._transport.send_query(
            "search/related", item_type=f"{domain}_blueprint", item_id=path
        )
        entity_ids: list[str] = related.get(domain, [])
        return entity_ids

    async def substitute_blueprint(self, domain: str, path: Any, inputs: Any) -> JsonObject:
        """Return the blueprint's configuration with `inputs` filled in. Home Assistant validates both."""
        result = await self._transport.send_query(
            "blueprint/substitute", domain=domain, path=path, input=inputs
        )
        config: JsonObject = result["substituted_config"]
        return config
