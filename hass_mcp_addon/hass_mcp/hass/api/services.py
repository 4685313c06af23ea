"""Service calls."""

from typing import Any

from addon_core.json_tree import JsonObject
from hass_mcp.hass.api.base import ApiArea
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import ServiceCall

SERVICE_CALL_TIMEOUT = 25
"""Seconds; less than the 30 s timeout of XiaoZhi's server."""
_RESTART_TIMEOUT = 120


class ServicesApi(ApiArea):
    """The WebSocket command `call_service`."""

    async def call_service(self, call: ServiceCall, entity_ids: list[str] | None = None) -> Any:
        """Send `call` and return its response data, if any. Apply the safety policy first."""
        fields = {
            "domain": call.action.domain,
            "service": call.action.service,
            "service_data": call.data,
            "return_response": call.action.supports_response,
        }
        if entity_ids:
            fields["target"] = {"entity_id": entity_ids}
        result = await self._transport.send_service_call(fields, SERVICE_CALL_TIMEOUT)
        return result.get("response")

    async def call_query_service(self, entity: Entity | None, action: str, data: JsonObject) -> Any:
        """Call a service that only returns data, and return the response (for `entity`, if there is one).

        This needs no `OPERATE` permission, so `action` must never come from the caller's input.
        """
        domain, _, service = action.partition(".")
        entities = []
        if entity:
            entities.append(entity)
            data = data | {"entity_id": entity.id}
        result = await self._transport.send_entity_query(
            entities, "call_service", domain=domain, service=service, service_data=data, return_response=True
        )
        if entity:
            return result["response"][entity.id]
        return result["response"]

    async def check_config(self) -> None:
        """Validate Home Assistant's configuration. Raises `RequestRejectedError` if it is invalid."""
        fields = {"domain": "homeassistant", "service": "check_config"}
        await self._transport.send_service_call(fields, _RESTART_TIMEOUT)

    async def restart_core(self, data: JsonObject) -> None:
        """Restart Home Assistant."""
        fields = {"domain": "homeassistant", "service": "restart", "service_data": data}
        await self._transport.send_service_call(fields, _RESTART_TIMEOUT)
