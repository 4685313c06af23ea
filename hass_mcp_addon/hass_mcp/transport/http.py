"""MCP over streamable HTTP and SSE, for requests whose scope already has the authenticated caller."""

from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp.server.sse import SseServerTransport
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from addon_core.asgi_server import get_headers
from addon_core.permissions import ACCESS_HEADER, AccessLevel, Permission
from hass_mcp.access.caller import CALLER_SCOPE_KEY
from hass_mcp.server import build_server
from hass_mcp.tools.dispatcher import ToolDispatcher
from hass_mcp.transport.flow_control import SseBackpressure, UploadLimitMiddleware


@asynccontextmanager
async def open_http_app(dispatcher: ToolDispatcher, max_permissions: Permission) -> AsyncIterator[ASGIApp]:
    """Yield the ASGI application for `/mcp`, `/sse` and `/messages`."""
    server = build_server(dispatcher, max_permissions)
    session_manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with session_manager.run():
        yield UploadLimitMiddleware(_McpRouter(dispatcher, max_permissions, session_manager))


class _McpRouter:
    def __init__(
        self,
        dispatcher: ToolDispatcher,
        max_permissions: Permission,
        session_manager: StreamableHTTPSessionManager,
    ) -> None:
        self._dispatcher = dispatcher
        self._max_permissions = max_permissions
        self._session_manager = session_manager
        self._backpressure = SseBackpressure()
        # One per caller id, so that a client cannot post to another client's session.
        self._sse_transports: dict[str, SseServerTransport] = defaultdict(
            lambda: SseServerTransport("/messages/")
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self._route_request(scope)
        await handler(scope, receive, send)

    def _route_request(self, scope: Scope) -> ASGIApp:
        if requested_level := get_headers(scope).get(ACCESS_HEADER.lower()):
            try:
                access_level = AccessLevel(requested_level.strip().lower().replace("-", "_"))
            except ValueError:
                return PlainTextResponse(f"{ACCESS_HEADER} must be one of: {', '.join(AccessLevel)}.", 400)
            scope[CALLER_SCOPE_KEY] = scope[CALLER_SCOPE_KEY].restrict_permissions(access_level.permissions)
        root_path = scope.get("root_path", "")
        path = scope["path"].removeprefix(root_path).rstrip("/")
        if path == "/mcp" or (root_path and not path):
            _accept_json(scope)
            return self._session_manager.handle_request
        if path == "/messages":
            return self._handle_sse_message
        if path != "/sse":
            return PlainTextResponse("Use /mcp for streamable HTTP, or /sse.", 404)
        if scope["method"] != "GET":
            return PlainTextResponse("Use GET.", 405)
        return self._serve_sse_session

    async def _handle_sse_message(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._backpressure.wait_until_writable(scope)
        await self._sse_transports[scope[CALLER_SCOPE_KEY].id].handle_post_message(scope, receive, send)

    async def _serve_sse_session(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Run one session. The access level of the opening request limits all of its messages."""
        caller = scope[CALLER_SCOPE_KEY]
        server = build_server(self._dispatcher, self._max_permissions & caller.permissions)
        transport = self._sse_transports[caller.id]
        with self._backpressure.monitor_stream(send) as monitored_send:
            async with transport.connect_sse(scope, receive, monitored_send) as (read_stream, write_stream):
                await server.run(read_stream, write_stream, server.create_initialization_options())


def _accept_json(scope: Scope) -> None:
    """Add JSON to an Accept header that is missing or names only event streams, which the SDK refuses."""
    accept = get_headers(scope).get("accept", "").lower()
    if "application/json" not in accept and (not accept or "text/event-stream" in accept):
        MutableHeaders(scope=scope)["accept"] = "application/json, text/event-stream"
