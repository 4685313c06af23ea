"""One MCP session with the upstream server, with delivery tracking for failed calls."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import httpx2
from mcp import Client, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from addon_core import __version__
from addon_core.errors import OutcomeUnknownError, UnavailableError
from addon_core.permissions import ACCESS_HEADER
from xiaozhi_bridge.network.status import ConnectionFailedError, classify_error
from xiaozhi_bridge.upstream.http_transport import (
    AddressVerifier,
    DeliveryState,
    TrackingTransport,
    current_delivery,
)

# Timeouts and grace periods are in seconds.
CONNECT_TIMEOUT = 4
REQUEST_TIMEOUT = 15
TOOL_CALL_TIMEOUT = 300
_SINGLE_CALL_GRACE_PERIOD = 0.02
_CONCURRENT_CALLS_GRACE_PERIOD = 0.5
MAX_EVENT_BYTES = 16 * 2**20
MAX_TOOL_LIST_PAGES = 500

_UNKNOWN_OUTCOME_CODES = (types.CONNECTION_CLOSED, types.REQUEST_TIMEOUT, types.PARSE_ERROR)


class NotDeliveredError(Exception):
    """The call did not reach the server, so it is safe to retry in a new session."""


class UpstreamSession:
    """Usable inside `open`. Calls `request_reload` when the server's tools or health may have changed."""

    def __init__(
        self,
        url: str,
        *,
        use_sse: bool,
        headers: dict[str, str],
        ssl_context: ssl.SSLContext,
        request_reload: Callable[[], None],
        verify_address: AddressVerifier | None = None,
    ) -> None:
        self.failure: ConnectionFailedError | None = None
        self._request_reload = request_reload
        self._headers = headers
        self._create_copy = partial(
            UpstreamSession,
            url,
            use_sse=use_sse,
            ssl_context=ssl_context,
            request_reload=request_reload,
            verify_address=verify_address,
        )
        self._active_call_count = 0
        self._session_timeout: asyncio.Timeout | None = None
        self._transport = TrackingTransport(
            url, ssl_context, use_sse=use_sse, on_failure=self._abort_session, verify_address=verify_address
        )
        self._http_client = httpx2.AsyncClient(
            transport=self._transport,
            headers=headers,
            timeout=httpx2.Timeout(TOOL_CALL_TIMEOUT + 10, connect=CONNECT_TIMEOUT),
            trust_env=False,
        )
        transport = (
            sse_client(url, httpx_client_factory=self._get_http_client, max_sse_event_size=MAX_EVENT_BYTES)
            if use_sse
            else streamable_http_client(
                url,
                http_client=self._http_client,
                terminate_on_close=False,
                max_sse_event_size=MAX_EVENT_BYTES,
                keep_open_on_network_error=True,
            )
        )
        self._client = Client(
            transport,
            mode="legacy" if use_sse else "auto",
            client_info=types.Implementation(name="xiaozhi-bridge", version=__version__),
            message_handler=self._handle_message,
            validate_tool_results=False,
            cache=None,
        )

    def copy_with_access(self, access: str) -> UpstreamSession:
        """Return an unopened session with the same server that requests the access level `access`."""
        return self._create_copy(headers=self._headers | {ACCESS_HEADER: access})

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        """Open the session. A failure interrupts the `async with` block with `ConnectionFailedError`."""
        try:
            async with asyncio.timeout(REQUEST_TIMEOUT) as self._session_timeout, self._client:
                if not self.failure:
                    self._session_timeout.reschedule(None)
                try:
                    yield
                except Exception as error:  # noqa: BLE001 - raised below, after the grace period
                    self._abort_session(classify_error(error))
                    await asyncio.Event().wait()
                finally:
                    self._session_timeout = None
        except Exception as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None  # cancellation makes the SDK's streams raise
            self.failure = self.failure or self._classify_failure(error)
            raise self.failure from error
        finally:
            self._session_timeout = None
            await self._http_client.aclose()

    @property
    def server_name(self) -> str:
        """The name that the server reported in the handshake."""
        return self._client.server_info.name if self._client.server_info else ""

    async def list_tools(self) -> list[types.Tool]:
        """Fetch all pages of the tool list."""
        if self.failure:
            raise self.failure  # a rejected token must not be sent again
        tools_by_name: dict[str, types.Tool] = {}
        cursor = None
        async with asyncio.timeout(REQUEST_TIMEOUT):
            for _ in range(MAX_TOOL_LIST_PAGES):
                page = await self._client.list_tools(cursor=cursor)
                tools_by_name |= {tool.name: tool for tool in page.tools}
                if page.next_cursor in (None, "", cursor):
                    break
                cursor = page.next_cursor
        return list(tools_by_name.values())

    async def call_tool(self, name: str, arguments: dict[str, Any], meta: Any) -> types.CallToolResult:
        """Call a tool once. Raises `NotDeliveredError` or `OutcomeUnknownError` if no result arrives."""
        if self.failure:
            raise NotDeliveredError
        delivery = DeliveryState()
        token = current_delivery.set(delivery)
        self._active_call_count += 1
        try:
            return await self._client.call_tool(name, arguments, TOOL_CALL_TIMEOUT, meta=meta)
        except (MCPError, ValidationError) as error:
            if self.failure and not delivery.may_have_run and not self._transport.has_untracked_call:
                raise NotDeliveredError from None
            self._request_reload()
            if isinstance(error, MCPError) and error.code not in _UNKNOWN_OUTCOME_CODES:
                return types.CallToolResult(content=[types.TextContent(text=error.message)], is_error=True)
            raise OutcomeUnknownError(
                "Home Assistant returned no valid response. The call may have run, or may still run. "
                "Check the state before you repeat it."
            ) from None
        finally:
            self._active_call_count -= 1
            current_delivery.reset(token)

    async def read_resource(self, uri: str) -> str:
        """Return the text of the resource at `uri`. Raises `UnavailableError` if there is none."""
        try:
            result = await self._client.read_resource(uri)
        except MCPError as error:
            cause = error.data.get("cause") if isinstance(error.data, dict) else None
            raise UnavailableError(f"Reading {uri} failed: {error.message}", cause=cause) from None
        return "".join(part.text for part in result.contents if isinstance(part, types.TextResourceContents))

    def _abort_session(self, failure: ConnectionFailedError) -> None:
        if self.failure is None and self._session_timeout and not self._session_timeout.expired():
            self.failure = failure
            # The delay lets concurrent calls determine their delivery state, which avoids `outcome_unknown`.
            grace_period = (
                _CONCURRENT_CALLS_GRACE_PERIOD if self._active_call_count > 1 else _SINGLE_CALL_GRACE_PERIOD
            )
            self._session_timeout.reschedule(asyncio.get_running_loop().time() + grace_period)

    def _classify_failure(self, error: Exception) -> ConnectionFailedError:
        failure = classify_error(error)
        if failure.cause != "failed":
            return failure
        status = self._transport.last_status_code
        return ConnectionFailedError("redirected" if 300 <= status < 400 else "wrong_path", f"HTTP {status}")

    def _get_http_client(self, *_: Any, **__: Any) -> httpx2.AsyncClient:
        return self._http_client

    async def _handle_message(self, message: Any) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._request_reload()
