"""The SDK's OAuth routes and bearer middleware, with the checks that they leave to the server."""

import base64
from collections.abc import Awaitable, Callable, Sequence
from urllib.parse import parse_qsl, unquote, urlsplit

from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.metadata import MetadataHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend, RequireAuthMiddleware
from mcp.server.auth.middleware.client_auth import AuthenticationError, ClientAuthenticator
from mcp.server.auth.provider import ProviderTokenVerifier
from mcp.server.auth.routes import (
    AUTHORIZATION_PATH,
    REVOCATION_PATH,
    TOKEN_PATH,
    build_metadata,
    build_resource_metadata_url,
    cors_middleware,
    create_auth_routes,
    create_protected_resource_routes,
)
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.server.transport_security import RequestBodyLimitMiddleware
from pydantic import AnyHttpUrl, ConfigDict, TypeAdapter
from starlette.applications import Starlette
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from addon_core.asgi_server import get_headers
from addon_core.errors import UnavailableError
from hass_mcp.access.caller import CALLER_SCOPE_KEY
from hass_mcp.auth.client_records import hash_secret
from hass_mcp.auth.oauth.consent import CONSENT_TTL
from hass_mcp.auth.oauth.provider import CONSENT_URL_PREFIX, RESOURCE_PATHS, OAuthProvider
from hass_mcp.auth.oauth.registration import RegisteredClient

_MAX_INPUT_BYTES = 16_384
_METADATA_PATH = "/.well-known/oauth-authorization-server"
# Clients compare issuers as strings, so the URL must not gain a trailing slash.
_ISSUER_ADAPTER = TypeAdapter(AnyHttpUrl, config=ConfigDict(url_preserve_empty_path=True))


class OAuthServer:
    """Serves the OAuth endpoints and `page_routes` at `paths`, and guards `mcp_app` with access tokens."""

    def __init__(self, provider: OAuthProvider, mcp_app: ASGIApp, page_routes: Sequence[Route]) -> None:
        self._provider = provider
        self._mcp_app = mcp_app
        self._authenticator = _HashedSecretAuthenticator(provider)
        routes = [*self._build_routes(), *page_routes]
        self.paths = frozenset(route.path for route in routes)
        app = Starlette(
            routes=routes,
            exception_handlers={UnavailableError: _handle_store_error, ClientDisconnect: _handle_disconnect},
        )
        self._endpoints = RequestBodyLimitMiddleware(app, _MAX_INPUT_BYTES)
        self._guards = {path: self._build_guard(path) for path in RESOURCE_PATHS}

    def get_endpoints(self, scope: Scope) -> ASGIApp:
        """Return the application for a request to one of `paths`, or a rejection."""
        if len(scope["query_string"]) > _MAX_INPUT_BYTES:
            return _make_error_response(
                "invalid_request", f"The query exceeds {_MAX_INPUT_BYTES} bytes.", 414
            )
        # OAuth has no multipart requests, and their parser would let anyone fill the log.
        if "multipart/" in get_headers(scope).get("content-type", "").lower():
            return _make_error_response("invalid_request", "The body must not be multipart.", 415)
        return self._endpoints

    def get_guard(self, path: str) -> ASGIApp:
        """Return the application that requires an access token. Its 401 names the metadata for `path`."""
        return self._guards.get(path.rstrip("/"), self._guards["/mcp"])

    def _build_guard(self, path: str) -> ASGIApp:
        provider = self._provider
        metadata_url = build_resource_metadata_url(AnyHttpUrl(provider.public_url + path))
        backend = BearerAuthBackend(
            ProviderTokenVerifier(provider),  # type: ignore[arg-type]
            resource_server_url=AnyHttpUrl(provider.resource),
        )
        return AuthenticationMiddleware(RequireAuthMiddleware(self._call_mcp_app, [], metadata_url), backend)

    async def _call_mcp_app(self, scope: Scope, receive: Receive, send: Send) -> None:
        record = self._provider.clients.get_client(scope["user"].access_token.client_id)
        assert record is not None  # Nothing suspends between the token's verification and this call.
        scope[CALLER_SCOPE_KEY] = record.caller
        self._provider.clients.record_use(record.id)
        await self._mcp_app(scope, receive, send)

    def _build_routes(self) -> list[Route]:
        provider = self._provider
        issuer = _ISSUER_ADAPTER.validate_python(provider.public_url)
        options = ClientRegistrationOptions(enabled=True), RevocationOptions(enabled=True)
        metadata = build_metadata(issuer, None, *options)
        metadata.authorization_response_iss_parameter_supported = True
        routes = create_auth_routes(provider, issuer, None, *options)
        for path in RESOURCE_PATHS:
            routes += create_protected_resource_routes(AnyHttpUrl(provider.public_url + path), [issuer])
        replacements = [
            _make_cors_route(_METADATA_PATH, MetadataHandler(metadata).handle, "GET"),
            Route(AUTHORIZATION_PATH, self._handle_authorization),
            _make_cors_route(TOKEN_PATH, self._handle_token, "POST"),
            _make_cors_route(
                REVOCATION_PATH, RevocationHandler(provider, self._authenticator).handle, "POST"
            ),
        ]
        return list({route.path: route for route in (*routes, *replacements)}.values())

    async def _handle_authorization(self, request: Request) -> Response:
        """Bind a new consent request to this browser, and show an error instead of redirecting with it."""
        response = await AuthorizationHandler(self._provider).handle(request)
        location = response.headers.get("location")
        if location is None:
            return response
        if not location.startswith(CONSENT_URL_PREFIX):
            # Anyone can register any URI, so this would be an open redirect (RFC 9700, section 4.11.2).
            query = dict(parse_qsl(urlsplit(location).query))
            return _make_error_response(query["error"], query.get("error_description", ""), 400)
        consent = self._provider.consents.get_request(location.removeprefix(CONSENT_URL_PREFIX))
        assert consent is not None
        # Twice the lifetime, since a decided request has its own.
        response.set_cookie(
            consent.cookie_name, consent.browser_secret, 2 * CONSENT_TTL, secure=True, httponly=True
        )
        return response

    async def _handle_token(self, request: Request) -> Response:
        """Check `resource`, which the SDK's handler ignores."""
        resources = (await request.form()).getlist("resource")
        if not all(self._provider.is_own_resource(str(resource)) for resource in resources):
            return _make_error_response("invalid_target", f"resource must be {self._provider.resource}.", 400)
        response: Response = await TokenHandler(self._provider, self._authenticator).handle(request)
        return response


class _HashedSecretAuthenticator(ClientAuthenticator):
    """The SDK compares client secrets in plain text, so it only identifies the client here."""

    async def authenticate_request(self, request: Request) -> RegisteredClient:
        """Return the request's client, or raise `AuthenticationError`."""
        client = await super().authenticate_request(request)
        assert isinstance(client, RegisteredClient)
        secret_hash = client.registration.secret_hash
        if secret_hash and hash_secret(await _read_client_secret(request)) != secret_hash:
            raise AuthenticationError("Invalid client_secret")
        return client


async def _read_client_secret(request: Request) -> str:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return str((await request.form()).get("client_secret", ""))
    try:
        return unquote(base64.b64decode(credentials).decode().partition(":")[2])
    except ValueError:
        raise AuthenticationError("Invalid Basic authentication header") from None


def _make_cors_route(path: str, handler: Callable[[Request], Awaitable[Response]], method: str) -> Route:
    methods = [method, "OPTIONS"]
    return Route(path, cors_middleware(handler, methods), methods=methods)


def _make_error_response(error: str, description: str, status: int) -> Response:
    return JSONResponse(
        {"error": error, "error_description": description}, status, {"Cache-Control": "no-store"}
    )


async def _handle_store_error(_request: Request, _error: Exception) -> Response:
    return _make_error_response("temporarily_unavailable", "The server cannot write its data directory.", 503)


async def _handle_disconnect(_request: Request, _error: Exception) -> Response:
    """Keep an aborted upload from logging a traceback."""
    return Response(status_code=400)
