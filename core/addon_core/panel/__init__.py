"""The panel's port: liveness for the health check, pages for ingress, and nothing for anyone else."""

from collections.abc import Callable
from functools import cache

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from addon_core import asgi_server as web
from addon_core.addon import AddonSettings


async def serve_panel(settings: AddonSettings, build: Callable[[], ASGIApp]) -> None:
    """`build` is called at the first visit, so that a panel nobody opens costs no time and no memory."""
    pages, ingress = cache(build), settings.ingress_peer

    def choose(peer: str, path: str) -> ASGIApp:
        if path == "/health" and peer in ("127.0.0.1", "::1", ingress):
            return PlainTextResponse("ok")
        if peer != ingress:
            return PlainTextResponse("Open this page from Home Assistant's sidebar.", 403)
        return pages()

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        peer, _ = scope["client"] or ("", 0)
        await choose(peer, scope["path"])(scope, receive, send)

    await web.serve_asgi(
        app, web.bind_socket(settings.panel_host, settings.panel_port, "PANEL_HOST or PANEL_PORT")
    )
