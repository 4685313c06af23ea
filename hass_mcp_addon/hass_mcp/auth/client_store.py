"""The clients that have their own access level and can be revoked one by one."""

import asyncio
import logging
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import orjson

from addon_core.atomic_file import write_private_file
from addon_core.errors import InvalidInputError, PermissionDeniedError, UnavailableError
from addon_core.permissions import AccessLevel
from hass_mcp.access.caller import BUILT_IN_CALLERS
from hass_mcp.auth.client_records import (
    MAX_NAME_LENGTH,
    ClientRecord,
    ClientsFile,
    generate_secret,
    hash_secret,
    normalize_name,
    read_clients_file,
)

_LOGGER = logging.getLogger(__name__)

MAX_CLIENTS = 100

_LAST_USE_SAVE_INTERVAL = 600  # A write for each request would wear out an SD card.
_LEVELS = (AccessLevel.READ_ONLY, AccessLevel.HOME, AccessLevel.FULL)


class ClientStore:
    """The records in `path`. The errors that a page shows have a `cause` in their details."""

    def __init__(self, path: Path, max_level: AccessLevel) -> None:
        content = read_clients_file(path)
        self._path = path
        self._records = {record.id: record for record in content.clients if not record.is_expired}
        self._last_used = content.last_used
        self._has_unsaved_changes = False
        self._writer = ThreadPoolExecutor(max_workers=1)  # One thread keeps the writes in order.
        self.allowed_levels = [level for level in _LEVELS if level.permissions in max_level.permissions]
        self.revocation_listeners: list[Callable[[ClientRecord], None]] = []

    def list_clients(self) -> list[ClientRecord]:
        """Return the clients that have not expired, oldest first."""
        return [record for record in self._records.values() if not record.is_expired]

    def get_client(self, client_id: str) -> ClientRecord | None:
        """Return the client `client_id` unless it is unknown or has expired."""
        record = self._records.get(client_id)
        return None if record is None or record.is_expired else record

    def find_named_client(self, token: str) -> ClientRecord | None:
        """Return the client whose named token is `token`."""
        token_hash = hash_secret(token)
        return next((record for record in self._records.values() if record.token_hash == token_hash), None)

    def get_last_use(self, caller_id: str) -> float | None:
        """Return the time of a caller's last request."""
        return self._last_used.get(caller_id)

    def record_use(self, caller_id: str) -> None:
        """Set the time of a caller's last request, which `save_periodically` stores."""
        self._last_used[caller_id] = time.time()
        self._has_unsaved_changes = True

    def check_new_client(self, level_name: str) -> AccessLevel:
        """Return the level `level_name`. Raise if the server's level excludes it, or if the store is full."""
        if level_name not in self.allowed_levels:
            raise PermissionDeniedError(
                f"The level must be one of: {', '.join(self.allowed_levels)}.", cause="bad_level"
            )
        if len(self.list_clients()) >= MAX_CLIENTS:
            raise InvalidInputError(f"There are already {MAX_CLIENTS} clients.", cause="too_many_clients")
        return AccessLevel(level_name)

    async def create_named_token(self, name: str, level_name: str) -> str:
        """Add a client and return its token, which cannot be read again."""
        level = self.check_new_client(level_name)
        name = normalize_name(name)
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            raise InvalidInputError(f"name must have 1 to {MAX_NAME_LENGTH} characters.", cause="bad_name")
        callers = [*BUILT_IN_CALLERS, *(record.caller for record in self.list_clients())]
        if any(name.casefold() == caller.name.casefold() for caller in callers):
            raise InvalidInputError(f"A client named {name!r} already exists.", cause="duplicate_name")
        token = generate_secret()
        await self.save_client(ClientRecord(str(uuid.uuid4()), name, level, time.time(), hash_secret(token)))
        _LOGGER.info("Created a token for the client %r with access %s", name, level)
        return token

    async def save_client(self, record: ClientRecord) -> None:
        """Add or replace a record before the first suspension, and revert that if it cannot be stored."""
        previous = self._records.get(record.id)
        self._records[record.id] = record
        try:
            await self._write_file("not_saved")
        except UnavailableError:
            # A revocation during the write must stay in effect.
            if self._records.get(record.id) is record:
                del self._records[record.id]
                if previous:
                    self._records[record.id] = previous
            raise

    async def revoke_client(self, client_id: str) -> None:
        """Remove a client and end its requests. If the write fails, that lasts only until a restart."""
        if record := self._records.pop(client_id, None):
            self._last_used.pop(client_id, None)
            self.notify_revocation(record)
            _LOGGER.info("Revoked the client %r", record.name)
        await self._write_file("revocation_not_saved")

    def notify_revocation(self, record: ClientRecord) -> None:
        """Tell the listeners that the tokens of `record` are no longer valid."""
        for listener in self.revocation_listeners:
            listener(record)

    async def save_periodically(self) -> None:
        """Store the times of last use until cancelled, and once more then."""
        while True:
            try:
                await asyncio.sleep(_LAST_USE_SAVE_INTERVAL)
            finally:
                # Without clients no file is created, so the shared token needs no writable directory.
                if self._has_unsaved_changes and (self._records or self._path.exists()):
                    with suppress(UnavailableError):
                        await self._write_file("not_saved")

    async def _write_file(self, failure_cause: str) -> None:
        content = orjson.dumps(ClientsFile(clients=self.list_clients(), last_used=self._last_used))
        self._has_unsaved_changes = False
        write = asyncio.wrap_future(self._writer.submit(write_private_file, self._path, content))
        try:
            await asyncio.shield(write)
        except OSError as error:
            self._has_unsaved_changes = True
            message = f"Cannot write {self._path} ({error.strerror}). Free disk space, or set DATA_DIR."
            _LOGGER.error("%s", message)
            raise UnavailableError(message, cause=failure_cause) from None
