"""Validate dynamic client registrations, and present them to the SDK."""

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl

from hass_mcp.auth.client_records import MAX_NAME_LENGTH, Registration, hash_secret, normalize_name
from hass_mcp.settings import is_loopback

_MAX_REDIRECT_URIS = 10
_MAX_REDIRECT_URI_LENGTH = 512


class RegisteredClient(OAuthClientInformationFull):
    """A `Registration` as the SDK's model. It has no secret, since only the hash is known."""

    registration: Registration

    def validate_scope(self, requested_scope: str | None) -> None:
        """Ignore `requested_scope`: the owner chooses the level, and the token response names it."""

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """Require an exact match, except for the port of a loopback URI (RFC 8252, section 7.3)."""
        if redirect_uri and is_loopback_uri(redirect_uri):
            registered = [_remove_port(uri) for uri in self.redirect_uris or ()]
            if _remove_port(redirect_uri) in registered:
                return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


def build_sdk_client(registration: Registration) -> RegisteredClient:
    """Return the model that the SDK's handlers expect."""
    return RegisteredClient(
        client_id=registration.client_id,
        redirect_uris=[AnyUrl(uri) for uri in registration.redirect_uris],
        token_endpoint_auth_method="none",
        registration=registration,
    )


def parse_registration(client: OAuthClientInformationFull) -> Registration:
    """Return the bounded part of `client` that is kept, or raise `RegistrationError`."""
    uris = client.redirect_uris or []
    if not 0 < len(uris) <= _MAX_REDIRECT_URIS or not all(map(_is_allowed_redirect_uri, uris)):
        raise RegistrationError(
            "invalid_redirect_uri",
            f"redirect_uris takes 1 to {_MAX_REDIRECT_URIS} HTTPS or loopback URIs of up to "
            f"{_MAX_REDIRECT_URI_LENGTH} characters, without credentials or a fragment.",
        )
    name = normalize_name(client.client_name or "")[:MAX_NAME_LENGTH] or "MCP client"
    secret_hash = hash_secret(client.client_secret) if client.client_secret else None
    return Registration(client.client_id, name, tuple(map(str, uris)), secret_hash)


def is_loopback_uri(uri: AnyUrl) -> bool:
    """Return whether `uri` leads to the computer on which the browser runs."""
    return is_loopback((uri.host or "").strip("[]"))


def _is_allowed_redirect_uri(uri: AnyUrl) -> bool:
    if len(str(uri)) > _MAX_REDIRECT_URI_LENGTH or uri.username or uri.password or uri.fragment is not None:
        return False
    return uri.scheme == "https" or (uri.scheme == "http" and is_loopback_uri(uri))


def _remove_port(uri: AnyUrl) -> tuple[str | None, ...]:
    return uri.scheme, uri.username, uri.password, uri.host, uri.path or "/", uri.query, uri.fragment
