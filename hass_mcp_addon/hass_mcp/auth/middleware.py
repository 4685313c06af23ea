"""Token, Host and Origin checks for the MCP port."""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from addon_core.asgi_server import get_headers
from hass_mcp.access.caller import CALLER_SCOPE_KEY, LOCAL_CALLER
from hass_mcp.auth.credentials import PRIVATE_PATH_PREFIX, Credentials
from hass_mcp.settings import is_loopback

if TYPE_CHECKING:
    from hass_mcp.auth.oauth.server import OAuthServer

_HOSTED_ASSISTANT_ORIGINS = (
    "https://claude.ai",
    "https://claude.com",
    "https://chatgpt.com",
    "https://chat.openai.com",
)


class AuthMiddleware:
    """Requires a token if there are `credentials`, or else a loopback Host. Always checks the Origin."""

    def __init__(
        self,
        app: ASGIApp,
        credentials: Credentials | None,
        allowed_origins: Sequence[str],
        oauth: OAuthServer | None = None,
    ) -> None:
        self._app = app
        self._credentials = credentials
        self._oauth = oauth
        self._allowed_origins = set(allowed_origins)
        if credentials:
            self._allowed_origins.update(_HOSTED_ASSISTANT_ORIGINS)
        # `_route_request` checks the origin, so this only adds the headers and answers preflights.
        self._cors_app = CORSMiddleware(
            self._authenticate_request,
            allow_origin_regex=".*",
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["WWW-Authenticate"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._route_request(scope)(scope, receive, send)

    def _route_request(self, scope: Scope) -> ASGIApp:
        if scope["path"] == "/health":
            return PlainTextResponse("ok")
        if self._oauth and scope["path"] in self._oauth.paths:
            return self._oauth.get_endpoints(scope)
        if scope["path"].startswith("/.well-known/"):
            # A 401 here would make a client start OAuth, even for a private address.
            return PlainTextResponse("Not found.", 404)
        headers = get_headers(scope)
        if self._credentials is None and not _is_loopback_url(f"//{headers.get('host', '')}"):
            return PlainTextResponse("Unknown Host. Behind a proxy, set MCP_AUTH_TOKEN.", 421)
        origin = headers.get("origin", "").lower()
        if not origin:
            return self._authenticate_request
        if origin in self._allowed_origins:
            return self._cors_app
        if not _is_loopback_url(origin):
            return PlainTextResponse("This Origin is not in ALLOWED_ORIGINS.", 403)
        # Without a token, CORS would give every local web page full access.
        return self._cors_app if self._credentials else self._authenticate_request

    async def _authenticate_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._select_handler(scope)(scope, receive, send)

    def _select_handler(self, scope: Scope) -> ASGIApp:
        """Put the caller into `scope` and return the application, or else OAuth's guard or a rejection."""
        if self._credentials is None:
            scope[CALLER_SCOPE_KEY] = LOCAL_CALLER
            return self._app
        if caller := self._credentials.identify_caller(scope):
            scope[CALLER_SCOPE_KEY] = caller
            self._credentials.clients.record_use(caller.id)
            return self._app
        if self._oauth and not scope["path"].startswith(PRIVATE_PATH_PREFIX):
            return self._oauth.get_guard(scope["path"])
        return PlainTextResponse(
            "The token is missing or wrong. Send it as a bearer header, or use the private address.",
            401,
            {"WWW-Authenticate": "Bearer"},
        )


def _is_loopback_url(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url).hostname or "")
    except ValueError:
        return False
