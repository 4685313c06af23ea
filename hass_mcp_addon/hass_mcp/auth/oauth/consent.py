"""Authorization requests that wait for the owner's decision."""

import re
import secrets
from dataclasses import dataclass, field

from mcp.server.auth.provider import AuthorizationParams

from addon_core.normalization import normalize_text
from addon_core.permissions import AccessLevel
from hass_mcp.auth.client_records import Registration, generate_secret
from hass_mcp.auth.oauth.expiring_map import ExpiringMap
from hass_mcp.auth.oauth.registration import is_loopback_uri

CONSENT_PATH = "/consent"
CONSENT_TTL = 600
MAX_PENDING_REQUESTS = 256
MAX_FAILED_ATTEMPTS = 5

_CODE_ALPHABET = "BCDFGHJKLMNPQRSTVWXZ"  # Without vowels and digits, which are easy to confuse.
_CODE_GROUP_LENGTH = 4


@dataclass(slots=True)
class ConsentRequest:
    """One visit to `/authorize`."""

    user_code: str
    """The short code that the browser shows and the administrator enters."""
    registration: Registration
    params: AuthorizationParams
    browser_secret: str = field(default_factory=generate_secret, repr=False)
    """The cookie of the browser that made the request. No other browser can see or complete it."""
    failed_attempts: int = 0
    is_decided: bool = False
    level: AccessLevel | None = None
    """The approved level, or `None` if the request is pending or denied."""

    @property
    def cookie_name(self) -> str:
        """The name of the cookie. Its prefix keeps other hosts of the domain from setting it."""
        return f"__Host-consent-{self.user_code}"

    @property
    def redirect_host(self) -> str:
        """The host that receives the authorization code, in ASCII so that it cannot imitate another."""
        return self.params.redirect_uri.host or ""

    @property
    def redirects_to_loopback(self) -> bool:
        """Whether a program on the browser's computer receives the authorization code."""
        return is_loopback_uri(self.params.redirect_uri)


class ConsentQueue:
    """Requests by user code. Decided ones are kept apart, so that a flood of new ones cannot evict them."""

    def __init__(self) -> None:
        self._pending = ExpiringMap[ConsentRequest](max_items=MAX_PENDING_REQUESTS, ttl_seconds=CONSENT_TTL)
        self._decided = ExpiringMap[ConsentRequest](max_items=MAX_PENDING_REQUESTS, ttl_seconds=CONSENT_TTL)

    def create_request(self, registration: Registration, params: AuthorizationParams) -> ConsentRequest:
        """Add a pending request with a new user code."""
        user_code = _generate_user_code()
        while self.get_request(user_code):
            user_code = _generate_user_code()
        request = ConsentRequest(user_code, registration, params)
        self._pending.put(user_code, request)
        return request

    def get_request(self, user_code: str) -> ConsentRequest | None:
        """Return a pending or decided request. Case, width, spaces and dashes in `user_code` are ignored."""
        key = _format_user_code(re.sub("[^A-Z]", "", normalize_text(user_code).upper()))
        return self._decided.get(key) or self._pending.get(key)

    def decide_request(self, request: ConsentRequest, level: AccessLevel | None) -> None:
        """Approve `request` at `level`, or deny it if `level` is `None`."""
        request.is_decided = True
        request.level = level
        self._pending.discard(request.user_code)
        self._decided.put(request.user_code, request)

    def record_failed_attempt(self, request: ConsentRequest) -> None:
        """Count a wrong server token, and remove `request` after `MAX_FAILED_ATTEMPTS`."""
        request.failed_attempts += 1
        if request.failed_attempts >= MAX_FAILED_ATTEMPTS:
            self.remove_request(request)

    def remove_request(self, request: ConsentRequest) -> None:
        """Forget `request`."""
        self._pending.discard(request.user_code)
        self._decided.discard(request.user_code)


def _generate_user_code() -> str:
    return _format_user_code("".join(secrets.choice(_CODE_ALPHABET) for _ in range(2 * _CODE_GROUP_LENGTH)))


def _format_user_code(letters: str) -> str:
    return f"{letters[:_CODE_GROUP_LENGTH]}-{letters[_CODE_GROUP_LENGTH:]}"
