"""The shared bearer token of HTTP clients."""

import re
import secrets
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from addon_core.atomic_file import write_private_file
from addon_core.errors import PermissionDeniedError, SettingsError
from addon_core.redaction import Redactor
from hass_mcp.settings import MIN_TOKEN_LENGTH, ServerSettings

_TOKEN_BYTES = 24
_STORED_TOKEN_PATTERN = re.compile(r"""(["']?)(?:[Bb]earer +)?(?P<token>[!-~]*?)\1""")


class AuthToken:
    """`MCP_AUTH_TOKEN`, or else a token that is generated once and stored in the data directory."""

    def __init__(self, settings: ServerSettings, redactor: Redactor) -> None:
        self._path = settings.data_dir / "auth-token"
        self._redactor = redactor
        self.is_configured = settings.mcp_auth_token is not None
        if self.is_configured:
            self.source = "MCP_AUTH_TOKEN"
        elif settings.in_addon:
            self.source = "the add-on's page"
        else:
            self.source = str(self._path)
        self.value = settings.mcp_auth_token or self._read_stored_token()
        if not self.value:
            self.regenerate()
        redactor.add_secret(self.value)

    def _read_stored_token(self) -> str:
        """Return the stored token, or an empty string if the file is missing or blank.

        A person may have written the file, so unusable content raises `SettingsError` and is not replaced.
        """
        try:
            content = self._path.read_bytes()
        except FileNotFoundError, NotADirectoryError:
            return ""
        except OSError as error:
            raise self._make_file_error(f"cannot be read ({error.strerror})") from None
        # Windows editors write a byte order mark, and PowerShell writes UTF-16.
        encoding = "utf-16" if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig"
        text = content.decode(encoding, errors="replace").strip()
        if not text:
            return ""
        match = _STORED_TOKEN_PATTERN.fullmatch(text)
        if match is None:
            raise self._make_file_error("must contain one token of printable ASCII characters without spaces")
        if len(match["token"]) < MIN_TOKEN_LENGTH:
            raise self._make_file_error(f"contains a token of fewer than {MIN_TOKEN_LENGTH} characters")
        return match["token"]

    def _make_file_error(self, problem: str) -> SettingsError:
        return SettingsError(
            f"{self._path} {problem}. Correct the file, delete it to get a new token, or set MCP_AUTH_TOKEN."
        )

    def regenerate(self) -> None:
        """Replace the token with a random one and store it."""
        if self.is_configured:
            raise PermissionDeniedError("The token is set by MCP_AUTH_TOKEN. Change it there.")
        value = secrets.token_urlsafe(_TOKEN_BYTES)
        try:
            write_private_file(self._path, f"{value}\n".encode())
        except OSError as error:
            raise SettingsError(
                f"Cannot write the token to {self._path} ({error.strerror}). Set MCP_AUTH_TOKEN or DATA_DIR."
            ) from None
        self._redactor.add_secret(value)
        self.value = value

    def matches(self, candidate: str) -> bool:
        """Compare `candidate` with the token in constant time."""
        return secrets.compare_digest(candidate.encode(), self.value.encode())
