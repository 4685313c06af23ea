"""The server's settings."""

import ipaddress
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, AnyUrl, BeforeValidator, Field, model_validator

from addon_core.normalization import make_lookup_key
from addon_core.permissions import AccessLevel
from addon_core.settings import AddonSettings, NormalizedChoice, Port, Token, make_url_validator

MIN_TOKEN_LENGTH = 16

_ADDON_CONFIG_DIRECTORY = Path("/homeassistant")


def _normalize_transport(value: Any) -> Any:
    """Map `streamable-http` and `sse` to `http`, since one listener serves both."""
    name = make_lookup_key(str(value))
    return "http" if name in ("streamablehttp", "sse") else name


def _parse_origins(value: Any) -> Any:
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    return [origin.rstrip("/") for origin in text.lower().replace(",", " ").split()]


def _parse_public_url(url: str) -> str:
    """Return the origin of `url` in canonical form, which is the OAuth issuer."""
    parsed = AnyUrl(url)
    path = (parsed.path or "").rstrip("/")
    if path not in ("", "/mcp") or parsed.query or parsed.fragment or parsed.username or parsed.password:
        raise ValueError("it must be only a host and optionally a port, such as https://mcp.example.com")
    return f"https://{urlsplit(str(parsed)).netloc}"


class ServerSettings(AddonSettings):
    """The environment variables and add-on options of `hass-mcp`."""

    ha_url: Annotated[str, make_url_validator("http", "https")] = "http://localhost:8123"
    ha_token: Token | None = Field(default=None, repr=False)
    mcp_transport: Annotated[Literal["stdio", "http"], BeforeValidator(_normalize_transport)] | None = None
    mcp_host: str | None = None
    port: Port | None = None
    mcp_port: Port = 8000
    mcp_auth_token: Token | None = Field(default=None, repr=False)
    public_url: Annotated[str, make_url_validator("https"), AfterValidator(_parse_public_url)] | None = None
    allowed_origins: Annotated[tuple[str, ...], BeforeValidator(_parse_origins)] = ()
    hass_mcp_access: Annotated[AccessLevel, NormalizedChoice] = AccessLevel.FULL
    hass_mcp_backup_dir: Path | None = None
    hass_config_dir: Path | None = None
    allow_dangerous_actions: bool = False
    allow_file_access: bool = False
    pairing: bool = True

    @model_validator(mode="after")
    def _require_token(self) -> Self:
        if not self.token:
            raise ValueError(
                "Set HA_TOKEN to a long-lived access token (in Home Assistant: your profile > Security)"
            )
        return self

    @model_validator(mode="after")
    def _require_long_public_token(self) -> Self:
        if self.public_url and self.mcp_auth_token and len(self.mcp_auth_token) < MIN_TOKEN_LENGTH:
            raise ValueError(
                f"With PUBLIC_URL, MCP_AUTH_TOKEN needs at least {MIN_TOKEN_LENGTH} characters. "
                "Clear it to get a generated token"
            )
        return self

    @property
    def token(self) -> str:
        """The access token for Home Assistant's API."""
        return self.supervisor_token or self.ha_token or ""

    @property
    def core_url(self) -> str:
        """Home Assistant's base URL, without `/api` or a trailing slash."""
        if self.in_addon:
            return f"{self.supervisor_url.rstrip('/')}/core"
        return re.sub(r"(?i)(?<!/)/+(api/*)?$", "", self.ha_url)

    @property
    def serves_http(self) -> bool:
        """Whether to serve HTTP instead of stdio, which is the default in the add-on."""
        if self.mcp_transport is None:
            return self.in_addon
        return self.mcp_transport == "http"

    @property
    def host(self) -> str:
        """The address to listen on, without IPv6 brackets. `::` stands for every IPv4 and IPv6 address."""
        if self.mcp_host:
            return self.mcp_host.strip("[]")
        return "::" if self.in_addon else "127.0.0.1"

    @property
    def needs_token(self) -> bool:
        """Whether HTTP clients must authenticate."""
        return bool(self.in_addon or self.mcp_auth_token or self.public_url) or not is_loopback(self.host)

    @property
    def backup_dir(self) -> Path:
        """The directory of the change files."""
        return (self.hass_mcp_backup_dir or self.data_dir / "dashboard-backups").expanduser()

    @property
    def config_dir(self) -> Path | None:
        """Home Assistant's configuration directory, if this process can reach it."""
        if self.hass_config_dir:
            return self.hass_config_dir.expanduser()
        if self.in_addon and _ADDON_CONFIG_DIRECTORY.is_dir():
            return _ADDON_CONFIG_DIRECTORY
        return None

    def get_secrets(self) -> list[str | None]:
        """Return the values to redact from logs and replies."""
        return [*super().get_secrets(), self.ha_token, self.mcp_auth_token]


def is_loopback(host: str) -> bool:
    """Return whether `host` is a loopback address or `localhost`."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
