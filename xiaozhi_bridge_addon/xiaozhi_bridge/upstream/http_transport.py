"""Track the HTTP requests of an MCP session: the cause of each failure, and whether a call was delivered."""

import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, cast, override

import httpx2

from xiaozhi_bridge.network.proxy import get_proxy_url
from xiaozhi_bridge.network.status import ConnectionFailedError, classify_error

type AddressVerifier = Callable[[], Awaitable[None]]
"""Runs before each TCP connection. Raises `ConnectionFailedError` if the server's address has changed."""

_CAUSES_BY_STATUS = {401: "wrong_token", 403: "forbidden", 429: "server_error"}
_EXPIRED_SESSION_STATUSES = (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
_CONNECT_ERRORS = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)


@dataclass
class DeliveryState:
    """Whether the server may have received one tool call."""

    may_have_run: bool = False


# The SDK sends each request in its caller's context, so this variable links a request to its call.
current_delivery: ContextVar[DeliveryState | None] = ContextVar("delivery", default=None)


def _is_tool_call(request: httpx2.Request) -> bool:
    return request.method == "POST" and b'"tools/call"' in request.content


class _EventStream(httpx2.AsyncByteStream):
    """Calls `on_close` when the stream closes, which ends an SSE session."""

    def __init__(self, stream: httpx2.AsyncByteStream, on_close: Callable[[], None]) -> None:
        self._stream = stream
        self._on_close = on_close

    def __aiter__(self) -> AsyncIterator[bytes]:
        return aiter(self._stream)

    @override
    async def aclose(self) -> None:
        self._on_close()
        await self._stream.aclose()


class TrackingTransport(httpx2.AsyncHTTPTransport):
    """Classifies failures, since the SDK reduces every HTTP status and network error to one generic error."""

    def __init__(
        self,
        url: str,
        ssl_context: ssl.SSLContext,
        *,
        use_sse: bool,
        on_failure: Callable[[ConnectionFailedError], None],
        verify_address: AddressVerifier | None,
    ) -> None:
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=8, keepalive_expiry=70)
        super().__init__(verify=ssl_context, proxy=get_proxy_url(url), limits=limits)
        self._use_sse = use_sse
        self._on_failure = on_failure
        self._verify_address = verify_address
        self.last_status_code = 0
        self.has_untracked_call = False
        """Whether a call was sent without a `DeliveryState`. After that, no such state is reliable."""

    @override
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if self._verify_address:
            request.extensions["trace"] = self._handle_trace_event
        if request.method != "POST" and not self._use_sse:
            # The notification stream is optional, so its failure does not end the session.
            return await super().handle_async_request(request)
        delivery = self._get_delivery_state(request)
        delivery.may_have_run = True
        try:
            response = await super().handle_async_request(request)
        except httpx2.TransportError as error:
            undelivered = isinstance(error, _CONNECT_ERRORS)
            self._record_failure(delivery, classify_error(error), undelivered=undelivered)
            raise
        self.last_status_code = response.status_code
        if failure := self._classify_response(request, response):
            await response.aclose()
            undelivered = response.status_code < HTTPStatus.INTERNAL_SERVER_ERROR
            self._record_failure(delivery, failure, undelivered=undelivered)
            raise httpx2.TransportError(failure.cause) from failure
        if request.method == "GET" and response.is_success:
            stream = cast(httpx2.AsyncByteStream, response.stream)
            response.stream = _EventStream(stream, lambda: self._on_failure(ConnectionFailedError("dropped")))
        return response

    def _get_delivery_state(self, request: httpx2.Request) -> DeliveryState:
        if _is_tool_call(request):
            if delivery := current_delivery.get():
                return delivery
            self.has_untracked_call = True
        return DeliveryState()

    async def _handle_trace_event(self, event_name: str, _details: Any) -> None:
        if self._verify_address and event_name == "connection.connect_tcp.started":
            try:
                await self._verify_address()
            except ConnectionFailedError as failure:
                raise httpx2.ConnectError(failure.cause) from failure

    def _classify_response(
        self, request: httpx2.Request, response: httpx2.Response
    ) -> ConnectionFailedError | None:
        status = response.status_code
        detail = f"HTTP {status}"
        if status in _CAUSES_BY_STATUS or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return ConnectionFailedError(_CAUSES_BY_STATUS.get(status, "server_error"), detail)
        if request.method == "GET":
            if "text/event-stream" in response.headers.get("content-type", "") or response.is_redirect:
                return None
            return ConnectionFailedError("wrong_path", detail)
        if status < HTTPStatus.BAD_REQUEST:
            return None
        if self._use_sse or ("mcp-session-id" in request.headers and status in _EXPIRED_SESSION_STATUSES):
            return ConnectionFailedError("dropped", detail)
        # Home Assistant returns these during startup. For the handshake's version probe they are not fatal.
        if status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED) and _is_tool_call(request):
            return ConnectionFailedError("wrong_path", detail)
        return None

    def _record_failure(
        self, delivery: DeliveryState, failure: ConnectionFailedError, *, undelivered: bool
    ) -> None:
        delivery.may_have_run = not undelivered
        if undelivered or self._use_sse:
            self._on_failure(failure)
