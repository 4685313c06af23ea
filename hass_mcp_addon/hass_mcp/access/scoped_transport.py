"""Send API requests after checking the caller's permissions."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Any

from aiohttp import ClientResponse

from addon_core.errors import AddonError
from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.access.permissions import check_permission
from hass_mcp.hass.client import HomeAssistantClient
from hass_mcp.hass.models import Entity
from hass_mcp.hass.websocket import Command

_MAX_QUEUED_EVENTS = 100


class ScopedTransport:
    """The `ApiTransport` of one caller. `get_entity` raises for an entity that the caller cannot see."""

    def __init__(
        self, hass: HomeAssistantClient, permissions: Permission, get_entity: Callable[[str], Entity]
    ) -> None:
        self._hass = hass
        self._permissions = permissions
        self._get_entity = get_entity

    async def send_query(self, command_type: str, /, **fields: Any) -> Any:
        """Send a read-only WebSocket command. Requires `READ_ALL`."""
        check_permission(self._permissions, Permission.READ_ALL)
        return await self._hass.synchronizer.connection.send_command(command_type, fields)

    async def send_entity_query(self, entities: Iterable[Entity], command_type: str, /, **fields: Any) -> Any:
        """Send a read-only command whose result concerns only `entities`. Requires that they are visible."""
        for entity in entities:
            self._get_entity(entity.id)
        return await self._hass.synchronizer.connection.send_command(command_type, fields)

    async def send_update(self, command_type: str, /, **fields: Any) -> Any:
        """Send a WebSocket command that changes the configuration. Requires `ADMINISTER`."""
        check_permission(self._permissions, Permission.ADMINISTER)
        return await self._hass.synchronizer.connection.send_command(command_type, fields, is_mutation=True)

    async def send_update_batch(self, *commands: Command) -> list[Any]:
        """Send WebSocket commands in one frame, and return their results or errors. Requires `ADMINISTER`."""
        check_permission(self._permissions, Permission.ADMINISTER)
        return await self._hass.synchronizer.connection.send_mutation_batch(commands)

    async def send_service_call(self, fields: JsonObject, timeout: float) -> Any:
        """Send `call_service`. Requires `OPERATE`; the caller must have applied the safety policy."""
        check_permission(self._permissions, Permission.OPERATE)
        connection = self._hass.synchronizer.connection
        return await connection.send_command("call_service", fields, is_mutation=True, timeout=timeout)

    @asynccontextmanager
    async def open_subscription(
        self, command_type: str, /, **fields: Any
    ) -> AsyncIterator[asyncio.Queue[Any]]:
        """Yield a subscription's events, dropping those past `_MAX_QUEUED_EVENTS`. Requires `READ_ALL`."""
        check_permission(self._permissions, Permission.READ_ALL)
        events: asyncio.Queue[Any] = asyncio.Queue(_MAX_QUEUED_EVENTS)

        def enqueue_event(event: Any) -> None:
            with suppress(asyncio.QueueFull):
                events.put_nowait(event)

        connection = self._hass.synchronizer.connection
        subscription_id = await connection.subscribe(command_type, fields, enqueue_event)
        try:
            yield events
        finally:
            with suppress(AddonError):
                await connection.unsubscribe(subscription_id)

    async def request_json(self, method: str, *path: str, body: Any = None) -> Any:
        """Send a REST request below `/api/`. `GET` requires `READ_ALL`, other methods `ADMINISTER`."""
        check_permission(self._permissions, Permission.READ_ALL if method == "GET" else Permission.ADMINISTER)
        return await self._hass.rest.request_json(method, path, body)

    def open_download(
        self,
        path: Sequence[str],
        query: Mapping[str, str | int] | None = None,
        headers: Mapping[str, str] | None = None,
        *,
        prefer_supervisor: bool = False,
    ) -> AbstractAsyncContextManager[ClientResponse]:
        """Stream a `GET` below `/api/`, or from the Supervisor in an add-on. Requires `READ_ALL`."""
        check_permission(self._permissions, Permission.READ_ALL)
        rest_client = self._hass.rest
        if prefer_supervisor and self._hass.supervisor:
            rest_client = self._hass.supervisor
        return rest_client.open_response("GET", path, query=query, headers=headers)
