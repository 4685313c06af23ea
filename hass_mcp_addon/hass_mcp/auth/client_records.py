"""The content of `clients.json`. It has only the hashes of tokens and client secrets."""

import hashlib
import secrets
import time
from dataclasses import dataclass, field
from pathlib import Path

import orjson
from pydantic import TypeAdapter

from addon_core.errors import SettingsError
from addon_core.permissions import AccessLevel
from hass_mcp.access.caller import Caller

FORMAT_VERSION = 1
MAX_NAME_LENGTH = 60

_SECRET_BYTES = 32


@dataclass(frozen=True, slots=True)
class Registration:
    """An OAuth client's description of itself. Anyone can register, so this grants nothing."""

    client_id: str
    name: str
    redirect_uris: tuple[str, ...]
    secret_hash: str | None


@dataclass(frozen=True, slots=True)
class OAuthGrant:
    """The current tokens of an approved OAuth client."""

    registration: Registration
    resource: str
    """The audience of the tokens."""
    family_hash: str
    """Of the prefix that all refresh tokens of this grant share, by which a rotated one is recognized."""
    refresh_token_hash: str
    expires_at: int
    access_token_expiries: dict[str, int]
    """By token hash, oldest first."""


@dataclass(frozen=True, slots=True)
class ClientRecord:
    """A client with either a named bearer token or an OAuth grant."""

    id: str
    name: str
    level: AccessLevel
    created_at: float
    token_hash: str | None = None
    grant: OAuthGrant | None = None

    @property
    def caller(self) -> Caller:
        """The identity under which this client's requests run."""
        return Caller(self.id, self.name, self.level.permissions)

    @property
    def is_expired(self) -> bool:
        """Whether the refresh token has expired. A named token never does."""
        return self.grant is not None and self.grant.expires_at < time.time()


@dataclass(frozen=True, slots=True)
class ClientsFile:
    """The whole file. The field names of these classes are part of its format."""

    version: int = FORMAT_VERSION
    clients: list[ClientRecord] = field(default_factory=list)
    last_used: dict[str, float] = field(default_factory=dict)
    """By caller id, including that of the shared token."""


def read_clients_file(path: Path) -> ClientsFile:
    """Return the content of `path`, or raise `SettingsError`. A missing file has no clients."""
    try:
        content = orjson.loads(path.read_bytes())
        if content["version"] > FORMAT_VERSION:
            raise SettingsError(f"{path} was written by a newer release. Update the server.")
        return TypeAdapter(ClientsFile).validate_python(content)
    except FileNotFoundError, NotADirectoryError:
        return ClientsFile()
    except OSError as error:
        raise SettingsError(f"{path} cannot be read ({error.strerror}).") from None
    except KeyError, TypeError, ValueError:
        raise SettingsError(
            f"{path} is damaged. Restore it, or delete it to revoke all its clients."
        ) from None


def generate_secret() -> str:
    """Return a random URL-safe string of 256 bits."""
    return secrets.token_urlsafe(_SECRET_BYTES)


def hash_secret(secret: str) -> str:
    """Return the stored form of `secret`.

    The secrets are random, so they need no salt, and the time to compare two hashes reveals nothing usable.
    """
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def normalize_name(name: str) -> str:
    """Collapse whitespace, and remove control and direction characters, which could disguise other text."""
    printable = "".join(character for character in name if character.isprintable() or character.isspace())
    return " ".join(printable.split())
