"""The SDK's authorization server provider: registrations, authorization codes and tokens."""

import logging
import re
import time
from dataclasses import replace

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    TokenError,
    construct_redirect_uri,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import AnyUrl, ValidationError

from addon_core.permissions import AccessLevel
from hass_mcp.auth.client_records import ClientRecord, OAuthGrant, Registration, generate_secret, hash_secret
from hass_mcp.auth.client_store import MAX_CLIENTS, ClientStore
from hass_mcp.auth.oauth.consent import CONSENT_PATH, ConsentQueue, ConsentRequest
from hass_mcp.auth.oauth.expiring_map import ExpiringMap
from hass_mcp.auth.oauth.registration import RegisteredClient, build_sdk_client, parse_registration

_LOGGER = logging.getLogger(__name__)

RESOURCE_PATHS = ("/mcp", "/sse")
CONSENT_URL_PREFIX = f"{CONSENT_PATH}?code="
MAX_REGISTRATIONS = 256

_DAY = 86_400
_CODE_TTL = 120
_ACCESS_TOKEN_TTL = 3600
_REFRESH_TOKEN_TTL = 90 * _DAY
_MAX_STATE_LENGTH = 2048
_CODE_CHALLENGE_PATTERN = re.compile(r"[\w-]{43}", re.ASCII)


class IssuedCode(AuthorizationCode):
    """An authorization code with the owner's decision. It is kept after its use, to detect a replay."""

    registration: Registration
    level: AccessLevel
    is_used: bool = False


class OAuthProvider(OAuthAuthorizationServerProvider[IssuedCode, RefreshToken, AccessToken]):
    """Issues tokens for the server at `public_url`. Only approved clients are written to disk."""

    def __init__(self, public_url: str, clients: ClientStore) -> None:
        self.public_url = public_url
        self.resource = f"{public_url}/mcp"
        self.clients = clients
        self.consents = ConsentQueue()
        self._registrations = ExpiringMap[Registration](max_items=MAX_REGISTRATIONS, ttl_seconds=_DAY)
        # Separate from the above, so that a flood of registrations cannot evict these.
        self._known_registrations = ExpiringMap[Registration](max_items=MAX_CLIENTS, ttl_seconds=30 * _DAY)
        self._codes = ExpiringMap[IssuedCode](max_items=MAX_CLIENTS, ttl_seconds=_CODE_TTL)
        clients.revocation_listeners.append(self._keep_registration)

    def is_own_resource(self, resource: str | None) -> bool:
        """Return whether the RFC 8707 indicator `resource` is absent or names this server."""
        if not resource:
            return True
        try:
            url = str(AnyUrl(resource)).removesuffix("/")
        except ValidationError:
            return False
        return url in [self.public_url + path for path in ("", *RESOURCE_PATHS)]

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        """Keep a registration in memory."""
        self._registrations.put(client_info.client_id, parse_registration(client_info))

    async def get_client(self, client_id: str) -> RegisteredClient | None:
        """Return an approved client, or a registration that has not expired."""
        record = self.clients.get_client(client_id)
        if record and record.grant:
            return build_sdk_client(record.grant.registration)
        registration = self._known_registrations.get(client_id) or self._registrations.get(client_id)
        return build_sdk_client(registration) if registration else None

    async def authorize(self, client: OAuthClientInformationFull, params: AuthorizationParams) -> str:
        """Queue the request for consent, even for an approved client, and return the page's relative URL."""
        assert isinstance(client, RegisteredClient)
        if not self.is_own_resource(params.resource):
            raise AuthorizeError("invalid_target", f"resource must be {self.resource}.")
        if not _CODE_CHALLENGE_PATTERN.fullmatch(params.code_challenge):
            raise AuthorizeError("invalid_request", "code_challenge must be a base64url SHA-256 digest.")
        if len(params.state or "") > _MAX_STATE_LENGTH:
            raise AuthorizeError("invalid_request", f"state exceeds {_MAX_STATE_LENGTH} characters.")
        return CONSENT_URL_PREFIX + self.consents.create_request(client.registration, params).user_code

    def complete_request(self, request: ConsentRequest) -> str:
        """Remove a decided request, and return the client's redirect URL with a code or an error."""
        self.consents.remove_request(request)
        result = {"error": "access_denied"}
        if request.level:
            result = {"code": self._issue_code(request, request.level)}
        return construct_redirect_uri(
            str(request.params.redirect_uri), state=request.params.state, iss=self.public_url, **result
        )

    def _issue_code(self, request: ConsentRequest, level: AccessLevel) -> str:
        code = generate_secret()
        registration = request.registration
        self._known_registrations.put(registration.client_id, registration)
        issued_code = IssuedCode(
            code=hash_secret(code),
            scopes=[level.value],
            expires_at=time.time() + _CODE_TTL,
            client_id=registration.client_id,
            code_challenge=request.params.code_challenge,
            redirect_uri=request.params.redirect_uri,
            redirect_uri_provided_explicitly=request.params.redirect_uri_provided_explicitly,
            registration=registration,
            level=level,
        )
        self._codes.put(issued_code.code, issued_code)
        return code

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> IssuedCode | None:
        """Return the code even if it is used. The SDK then checks its client, redirect URI and verifier."""
        return self._codes.get(hash_secret(authorization_code))

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: IssuedCode
    ) -> OAuthToken:
        """Create the client's grant, which replaces an earlier one. A replayed code revokes it."""
        code = authorization_code
        if code.is_used:
            await self._revoke_after_replay(client.client_id, "authorization code")
            raise TokenError("invalid_grant", "The authorization code has already been used.")
        code.is_used = True
        name = f"{code.registration.name} ({code.redirect_uri.host})"
        if previous := self.clients.get_client(client.client_id):
            self.clients.notify_revocation(previous)
        record = ClientRecord(client.client_id, name, code.level, time.time())
        tokens = await self._issue_tokens(record, code.registration, generate_secret())
        _LOGGER.info("Authorized the client %r with access %s", name, code.level)
        return tokens

    async def load_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: str
    ) -> RefreshToken | None:
        """Return `refresh_token` if it belongs to the client's grant, even if it has been rotated."""
        record = self.clients.get_client(client.client_id)
        if record is None or record.grant is None or record.grant.resource != self.resource:
            return None
        if hash_secret(_get_family(refresh_token)) != record.grant.family_hash:
            return None
        return RefreshToken(token=refresh_token, client_id=record.id, scopes=[record.level.value])

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        """Rotate the tokens. A replayed refresh token may have been stolen, so it revokes the grant."""
        record = self.clients.get_client(client.client_id)
        if record and record.grant and hash_secret(refresh_token.token) == record.grant.refresh_token_hash:
            return await self._issue_tokens(
                record, record.grant.registration, _get_family(refresh_token.token)
            )
        await self._revoke_after_replay(client.client_id, "refresh token")
        raise TokenError("invalid_grant", "The refresh token has already been used.")

    async def load_access_token(self, token: str) -> AccessToken | None:
        """Return the claims of `token`. The SDK's middleware checks their expiry and audience."""
        token_hash = hash_secret(token)
        for record in self.clients.list_clients():
            if record.grant and token_hash in record.grant.access_token_expiries:
                return AccessToken(
                    token=token,
                    client_id=record.id,
                    scopes=[record.level.value],
                    expires_at=record.grant.access_token_expiries[token_hash],
                    resource=record.grant.resource,
                )
        return None

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        """Revoke the whole grant of `token`."""
        await self.clients.revoke_client(token.client_id)

    async def _issue_tokens(
        self, record: ClientRecord, registration: Registration, family: str
    ) -> OAuthToken:
        now = int(time.time())
        access_token = generate_secret()
        refresh_token = f"{family}.{generate_secret()}"
        # The previous access token stays valid for requests that are concurrent with a refresh.
        expiries = dict(list(record.grant.access_token_expiries.items())[-1:]) if record.grant else {}
        expiries[hash_secret(access_token)] = now + _ACCESS_TOKEN_TTL
        grant = OAuthGrant(
            registration=registration,
            resource=self.resource,
            family_hash=hash_secret(family),
            refresh_token_hash=hash_secret(refresh_token),
            expires_at=now + _REFRESH_TOKEN_TTL,
            access_token_expiries=expiries,
        )
        await self.clients.save_client(replace(record, grant=grant))
        return OAuthToken(
            access_token=access_token,
            expires_in=_ACCESS_TOKEN_TTL,
            scope=record.level.value,
            refresh_token=refresh_token,
        )

    async def _revoke_after_replay(self, client_id: str, credential_type: str) -> None:
        if record := self.clients.get_client(client_id):
            _LOGGER.warning("The %s of the client %r was used twice", credential_type, record.name)
            await self.clients.revoke_client(client_id)

    def _keep_registration(self, record: ClientRecord) -> None:
        """Let a revoked client ask for consent again: some clients register only once."""
        if record.grant:
            self._known_registrations.put(record.id, record.grant.registration)


def _get_family(refresh_token: str) -> str:
    return refresh_token.partition(".")[0]
