"""Serve an ASGI application as one task of a running program."""

import asyncio
import socket

from anyio import CancelScope
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
lazy import uvicorn

from addon_core.errors import SettingsError

_HEADERS_SCOPE_KEY = "addon_core.headers"
# Longer than clients keep an idle connection, so that none sends a request on one that is being closed.
_KEEP_ALIVE_TIMEOUT = 120
_SHUTDOWN_GRACE_PERIOD = 0.3
_SHUTDOWN_TIMEOUT = 1


class CancellationMiddleware:
    """Tracks the requests in progress, so that all of them can be ended with a valid HTTP response."""

    def __init__(self, app: ASGIApp, cancelled_response: ASGIApp) -> None:
        self._app = app
        self._cancelled_response = cancelled_response
        self._cancel_scopes: set[CancelScope] = set()

    def cancel_requests(self) -> None:
        """Cancel every request in progress. One whose response has not started gets `cancelled_response`."""
        for cancel_scope in self._cancel_scopes:
            cancel_scope.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_started = is_complete = False

        async def send_and_track(message: Message) -> None:
            nonlocal is_started, is_complete
            is_started = True
            is_complete = message["type"] == "http.response.body" and not message.get("more_body")
            await send(message)

        with CancelScope() as cancel_scope:
            self._cancel_scopes.add(cancel_scope)
            try:
                await self._app(scope, receive, send_and_track)
            finally:
                self._cancel_scopes.discard(cancel_scope)
        if not cancel_scope.cancel_called or is_complete:
            return
        if is_started:
            await send({"type": "http.response.body"})
        else:
            await self._cancelled_response(scope, receive, send)


def get_headers(scope: Scope) -> dict[str, str]:
    """Return the headers by lower-case name, cached in `scope`. A repeated header keeps its first value."""
    if _HEADERS_SCOPE_KEY not in scope:
        scope[_HEADERS_SCOPE_KEY] = {
            name.decode("latin-1"): value.decode("latin-1") for name, value in reversed(scope["headers"])
        }
    headers: dict[str, str] = scope[_HEADERS_SCOPE_KEY]
    return headers


def bind_socket(host: str, port: int, setting_name: str) -> socket.socket:
    """Return a listening socket, or raise a `SettingsError` that names `setting_name`.

    The `host` `::` accepts IPv4 as well, and only IPv4 on a system without IPv6.
    """
    if host == "::" and not socket.has_dualstack_ipv6():
        host = "0.0.0.0"
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except OSError as error:
        raise SettingsError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Change {setting_name}."
        ) from None


async def serve_asgi(app: ASGIApp, listener: socket.socket) -> None:
    """Serve `app` until cancelled. Forwarding headers are ignored, and request paths are never logged."""
    # A 5xx status tells the client that the request may have taken effect.
    middleware = CancellationMiddleware(
        app, PlainTextResponse("The server stopped during the request, which may have taken effect.", 503)
    )
    config = uvicorn.Config(
        middleware,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_TIMEOUT,
        timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT,
    )
    server = uvicorn.Server(config)
    server_task = asyncio.create_task(server.serve([listener]))
    try:
        # Cancelling `serve` would skip uvicorn's shutdown and leave its connections open.
        await asyncio.shield(server_task)
    finally:
        server.should_exit = True
        # Uvicorn waits for open event streams, and logs a traceback for each request that it cancels itself.
        while not server_task.done():
            await asyncio.wait([server_task], timeout=_SHUTDOWN_GRACE_PERIOD)
            middleware.cancel_requests()
