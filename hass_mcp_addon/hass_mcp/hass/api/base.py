"""The base class of the API areas, and the transport that they send requests through."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

from aiohttp import ClientResponse

from addon_core.json_tree import JsonObject
from hass_mcp.hass.models import Entity
from hass_mcp.hass.websocket import Command


class ApiTransport(Protocol):
    """Sends requests for one caller. Each method requires a different permission."""

    async def send_query(self, command_type: str, /, **fields: Any) -> Any:
        """Send a read-only WebSocket command."""

    async def send_entity_query(self, entities: Iterable[Entity], command_type: str, /, **fields: Any) -> Any:
        """Send a read-only WebSocket command whose result concerns only `entities`."""

    async def send_update(self, command_type: str, /, **fields: Any) -> Any:
        """Send a WebSocket command that changes the configuration."""

    async def send_update_batch(self, *commands: Command) -> list[Any]:
        """Send WebSocket commands that start consecutively. Return the result or the `AddonError` of each."""

    async def send_service_call(self, fields: JsonObject, timeout: float) -> Any:
        """Send the WebSocket command `call_service`."""

    def open_subscription(
        self, command_type: str, /, **fields: Any
    ) -> AbstractAsyncContextManager[asyncio.Queue[Any]]:
        """Subscribe, and yield a bounded queue of the events."""

    async def request_json(self, method: str, *path: str, body: Any = None) -> Any:
        """Send a REST request below `/api/`."""

    def open_download(
        self,
        path: Sequence[str],
        query: Mapping[str, str | int] | None = None,
        headers: Mapping[str, str] | None = None,
        *,
        prefer_supervisor: bool = False,
    ) -> AbstractAsyncContextManager[ClientResponse]:
        """Stream a `GET` below `/api/`, or from the Supervisor in an add-on."""


class ApiArea:
    """A group of related Home Assistant commands."""

    def __init__(self, transport: ApiTransport) -> None:
        self._transport = transport
