"""Translate the failures of Home Assistant and of the connection into `AddonError`s."""

import logging
import re

import aiohttp
from yarl import URL

from addon_core.errors import AddonError, OutcomeUnknownError, PermissionDeniedError, UnavailableError
from hass_mcp.settings import ServerSettings

_LOGGER = logging.getLogger(__name__)
_ENUM_REPR = re.compile(r"<\w+\.\w+: ('[^']*'|\d+)>")


class RequestRejectedError(AddonError):
    """Home Assistant answered with an error. `reason` is its own code, or `http_404` and the like."""

    code = "rejected"

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(_ENUM_REPR.sub(r"\1", message))
        self.reason = reason


class AuthenticationError(UnavailableError):
    """The login was refused. An early retry could get this address banned."""


def make_admin_required_error(request_name: str) -> PermissionDeniedError:
    """Return the error for a command or REST path that requires an administrator."""
    return PermissionDeniedError(
        f"Home Assistant does not allow {request_name}: it needs the token of an administrator as HA_TOKEN."
    )


def make_no_response_error(message: str, *, is_mutation: bool) -> OutcomeUnknownError | UnavailableError:
    """Return the error for a request that was sent and not answered."""
    if is_mutation:
        return OutcomeUnknownError(
            f"{message} The request was sent and may still run: check before you repeat it."
        )
    return UnavailableError(message)


def translate_connection_error(error: Exception, settings: ServerSettings) -> UnavailableError:
    """Return the cause and the fix of a failed connection. The panel localizes it by `cause`."""
    if settings.in_addon:
        location = "through the Supervisor"
        url_hint = ""
        token_hint = "Restart this add-on."
    else:
        location = f"at {URL(settings.core_url).with_user(None)}"
        url_hint = " Check HA_URL."
        token_hint = "Set HA_TOKEN to a new long-lived access token."
    match error:
        case AuthenticationError():
            return AuthenticationError(f"{error} {token_hint}", cause="bad_token")
        case AddonError():
            return UnavailableError(str(error), cause="lost")
        case aiohttp.ClientSSLError():
            reason = getattr(error.__cause__, "verify_message", "it does not support TLS")
            return UnavailableError(
                f"No trusted connection {location}: {reason}. For a private CA, set CA_FILE.", cause="tls"
            )
        case aiohttp.WSServerHandshakeError(status=401 | 403):
            return AuthenticationError(
                f"Home Assistant {location} refuses this address. Check its ip_bans.yaml.", cause="banned"
            )
        case aiohttp.WSServerHandshakeError(status=status) if status < 500 and not settings.in_addon:
            return UnavailableError(
                f"There is no Home Assistant {location} (HTTP {status}).{url_hint}",
                cause="not_home_assistant",
            )
        case aiohttp.WSServerHandshakeError(status=status):
            return UnavailableError(
                f"Home Assistant is not running (HTTP {status} {location}).", cause="not_running"
            )
        case aiohttp.ClientError() | aiohttp.WSMessageTypeError() | OSError():
            return UnavailableError(
                f"Home Assistant does not answer {location}; it may be restarting.{url_hint}",
                cause="unreachable",
            )
    _LOGGER.error("Unexpected failure on the connection to Home Assistant", exc_info=error)
    return UnavailableError("The connection to Home Assistant failed; the log has the details.", cause="lost")
