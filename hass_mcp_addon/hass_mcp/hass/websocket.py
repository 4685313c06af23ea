"""One authenticated WebSocket: commands, their results, and subscriptions."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Any, Literal

import aiohttp
import orjson

from addon_core.errors import AddonError, InvalidInputError, UnavailableError
from addon_core.json_tree import JsonObject
from hass_mcp.hass.errors import (
    AuthenticationError,
    RequestRejectedError,
    make_admin_required_error,
    make_no_response_error,
)

MAX_COMMAND_BYTES = 4_000_000
"""Home Assistant closes the socket on a message of 4 MiB."""

_DEFAULT_TIMEOUT = 30

type Command = tuple[str, JsonObject]
type EventListener = Callable[[Any], None]
type Socket = aiohttp.ClientWebSocketResponse[Literal[False]]


async def authenticate(socket: Socket, token: str) -> None:
    """Complete the authentication phase, or raise `AuthenticationError`."""
    await socket.receive_str()
    await socket.send_json({"type": "auth", "access_token": token})
    if (await socket.receive_json()).get("type") != "auth_ok":
        raise AuthenticationError("Home Assistant refused the token: it is wrong or was revoked.")


class WebSocketConnection:
    """Matches results to commands, and events to subscriptions, by message id."""

    def __init__(self, socket: Socket) -> None:
        self._socket = socket
        self._last_message_id = 0
        self._pending_results: dict[int, asyncio.Future[JsonObject | None]] = {}
        self._listeners: dict[int, EventListener] = {}
        self.last_received_at = time.monotonic()
        self.is_closed = False

    async def read_messages(self) -> None:
        """Dispatch messages until the socket closes, and then raise `UnavailableError`."""
        try:
            while (frame := await self._socket.receive()).type is aiohttp.WSMsgType.TEXT:
                self.last_received_at = time.monotonic()
                payload = orjson.loads(frame.data)
                for message in payload if isinstance(payload, list) else (payload,):
                    self._dispatch_message(message)
                del frame, payload  # A snapshot can be many megabytes; release it before the next wait.
        finally:
            self.is_closed = True
            for future in self._pending_results.values():
                if not future.done():
                    future.set_result(None)
        raise UnavailableError("The connection to Home Assistant closed; it may be restarting.")

    async def send_command(
        self,
        command_type: str,
        fields: JsonObject | None = None,
        *,
        is_mutation: bool = False,
        timeout: float = _DEFAULT_TIMEOUT,
    ) -> Any:
        """Send a command and return its result. An unanswered mutation raises `OutcomeUnknownError`."""
        message = self._build_message(command_type, fields or {})
        [response] = await self._exchange_messages([message], is_mutation, timeout)
        result = _parse_response(command_type, response)
        if isinstance(result, AddonError):
            raise result
        return result

    async def send_mutation_batch(self, commands: Sequence[Command]) -> list[Any]:
        """Send `commands` in one frame, and return the result or the `AddonError` of each.

        Home Assistant starts them consecutively, with no command of another client in between.
        """
        messages = [self._build_message(*command) for command in commands]
        responses = await self._exchange_messages(messages, is_mutation=True, timeout=_DEFAULT_TIMEOUT)
        return [
            _parse_response(message["type"], response)
            for message, response in zip(messages, responses, strict=True)
        ]

    async def subscribe(self, command_type: str, fields: JsonObject, listener: EventListener) -> int:
        """Pass the events of a subscription to `listener`, and return the subscription's id."""
        # The first event can share a frame with the result, so the listener is registered beforehand.
        subscription_id = self._last_message_id + 1
        self._listeners[subscription_id] = listener
        try:
            await self.send_command(command_type, fields)
        except BaseException:
            del self._listeners[subscription_id]
            raise
        return subscription_id

    async def unsubscribe(self, subscription_id: int) -> None:
        """End a subscription."""
        del self._listeners[subscription_id]
        await self.send_command("unsubscribe_events", {"subscription": subscription_id})

    def _dispatch_message(self, message: JsonObject) -> None:
        if message["type"] == "event":
            if listener := self._listeners.get(message["id"]):
                listener(message["event"])
        elif (future := self._pending_results.get(message["id"])) and not future.done():
            future.set_result(message)

    def _build_message(self, command_type: str, fields: JsonObject) -> JsonObject:
        self._last_message_id += 1
        return {**fields, "id": self._last_message_id, "type": command_type}

    async def _exchange_messages(
        self, messages: list[JsonObject], is_mutation: bool, timeout: float
    ) -> list[JsonObject]:
        payload = orjson.dumps(messages[0] if len(messages) == 1 else messages)
        if len(payload) > MAX_COMMAND_BYTES:
            raise InvalidInputError(
                f"The command is {len(payload):,} bytes; Home Assistant's limit is {MAX_COMMAND_BYTES:,}."
            )
        if self.is_closed:
            raise UnavailableError("The connection to Home Assistant closed. Nothing was sent.")
        futures = {message["id"]: asyncio.get_running_loop().create_future() for message in messages}
        self._pending_results |= futures
        try:
            async with asyncio.timeout(timeout):
                await self._socket.send_frame(payload, aiohttp.WSMsgType.TEXT)
                responses = [await future for future in futures.values()]
        except TimeoutError:
            raise make_no_response_error(
                f"Home Assistant did not answer in {timeout:g} s.", is_mutation=is_mutation
            ) from None
        except aiohttp.ClientError, OSError:
            responses = [None]
        finally:
            for message_id in futures:
                del self._pending_results[message_id]
        if None in responses:
            raise make_no_response_error(
                "The connection to Home Assistant was lost before it answered.", is_mutation=is_mutation
            )
        return responses


def _parse_response(command_type: str, response: JsonObject) -> Any:
    """Return the result in `response`, or the `AddonError` for its error."""
    if error := response.get("error"):
        # An admin-only service call has the generic code `home_assistant_error`.
        if error["code"] == "unauthorized" or error.get("message") == "Unauthorized":
            return make_admin_required_error(command_type)
        return RequestRejectedError(error.get("message") or error["code"], error["code"])
    return response.get("result")
