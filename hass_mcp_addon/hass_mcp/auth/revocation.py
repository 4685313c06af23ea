"""Cancellation of the requests of a client whose token was replaced or revoked."""

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from addon_core.asgi_server import CancellationMiddleware
from hass_mcp.access.caller import CALLER_SCOPE_KEY


class RevocationMiddleware:
    """Tracks requests by caller: a token is checked only once, and a stream can last for days."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._apps_by_caller_id: dict[str, CancellationMiddleware] = {}

    def cancel_requests(self, caller_id: str) -> None:
        """End every request and stream of one caller."""
        if app := self._apps_by_caller_id.pop(caller_id, None):
            app.cancel_requests()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller_id = scope[CALLER_SCOPE_KEY].id
        if caller_id not in self._apps_by_caller_id:
            self._apps_by_caller_id[caller_id] = CancellationMiddleware(self._app, _send_revoked_response)
        await self._apps_by_caller_id[caller_id](scope, receive, send)


async def _send_revoked_response(scope: Scope, receive: Receive, send: Send) -> None:
    await PlainTextResponse("The token has been replaced or revoked.", 401)(scope, receive, send)
