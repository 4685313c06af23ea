"""Identify a caller by the shared token or a named token, in the path or in the Authorization header."""

from dataclasses import dataclass

from starlette.types import Scope

from addon_core.asgi_server import get_headers
from hass_mcp.access.caller import SHARED_TOKEN_CALLER, Caller
from hass_mcp.auth.client_store import ClientStore
from hass_mcp.auth.token import AuthToken

PRIVATE_PATH_PREFIX = "/private_"


@dataclass(frozen=True)
class Credentials:
    """The shared token and the clients with their own tokens."""

    token: AuthToken
    clients: ClientStore

    def identify_caller(self, scope: Scope) -> Caller | None:
        """Return the owner of the request's token. A private path becomes the scope's `root_path`."""
        if scope["path"].startswith(PRIVATE_PATH_PREFIX):
            # The header is ignored here, since a bridge's configuration may hold another server's token.
            return self._identify_by_path(scope)
        scheme, _, token = get_headers(scope).get("authorization", "").partition(" ")
        return self._find_caller(token.strip()) if scheme.lower() == "bearer" else None

    def _identify_by_path(self, scope: Scope) -> Caller | None:
        path = scope["path"].removeprefix(PRIVATE_PATH_PREFIX)
        # A shared token that the owner chose may contain a slash.
        for token in (path[: len(self.token.value)], path.partition("/")[0]):
            ends_segment = path.removeprefix(token)[:1] in ("", "/")
            if ends_segment and (caller := self._find_caller(token)):
                scope["root_path"] = PRIVATE_PATH_PREFIX + token
                return caller
        return None

    def _find_caller(self, token: str) -> Caller | None:
        if self.token.matches(token):
            return SHARED_TOKEN_CALLER
        record = self.clients.find_named_client(token)
        return record.caller if record else None
