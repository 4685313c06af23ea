"""Keep a connection to Home Assistant open, and record the cause while there is none."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import aiohttp

from addon_core.backoff import Backoff, wait_for_event
from addon_core.errors import AddonError, UnavailableError
from addon_core.redaction import Redactor
from addon_core.tls import create_client_context
from hass_mcp.hass.config_directory import ConfigDirectory
from hass_mcp.hass.errors import AuthenticationError, translate_connection_error
from hass_mcp.hass.mirror import Mirror
from hass_mcp.hass.redaction import StateRedactor
from hass_mcp.hass.rest import RestClient
from hass_mcp.hass.synchronizer import Synchronizer
from hass_mcp.hass.websocket import Socket, WebSocketConnection, authenticate
from hass_mcp.settings import ServerSettings

_LOGGER = logging.getLogger(__name__)

_RECONNECT_WAIT_TIMEOUT = 3
_MIRROR_LOAD_TIMEOUT = 15
_HANDSHAKE_TIMEOUT = 10
_PING_INTERVAL = 3
_PING_TIMEOUT = 5
_STARTUP_POLL_INTERVAL = 0.25
_STABLE_CONNECTION_SECONDS = 10
_MAX_MESSAGE_BYTES = 256 * 2**20


@asynccontextmanager
async def open_hass_client(
    settings: ServerSettings, redactor: Redactor
) -> AsyncIterator[HomeAssistantClient]:
    """Yield a client that connects, and reconnects, in the background."""
    needs_tls = settings.core_url.startswith("https") or settings.ca_file
    connector = aiohttp.TCPConnector(ssl=create_client_context(settings) if needs_tls else True)
    async with aiohttp.ClientSession(connector=connector) as session, asyncio.TaskGroup() as tasks:
        hass = HomeAssistantClient(session, settings, StateRedactor(redactor))
        tasks.create_task(hass.run_connection_loop())
        yield hass
        tasks.cancel()


class HomeAssistantClient:
    """The WebSocket connection with its mirror, and the REST clients."""

    def __init__(
        self, session: aiohttp.ClientSession, settings: ServerSettings, redactor: StateRedactor
    ) -> None:
        self._session = session
        self._settings = settings
        self.config_directory: ConfigDirectory | None = None
        if settings.config_dir:
            # The Supervisor mounts the directory of the instance that it proxies.
            is_mounted = settings.hass_config_dir is None
            self.config_directory = ConfigDirectory(settings.config_dir, is_verified=is_mounted)
        self.redactor = redactor
        self.rest = RestClient(session, f"{settings.core_url}/api", settings.token, self._fetch_is_admin)
        self.supervisor: RestClient | None = None
        if settings.in_addon:
            self.supervisor = RestClient(
                session, settings.supervisor_url, settings.token, self._fetch_is_admin
            )
        self.connection_error: AddonError = UnavailableError(
            "Still connecting to Home Assistant.", cause="connecting"
        )
        """The reason why there is no mirror, while `is_connected` is false."""
        self._synchronizer: Synchronizer | None = None
        self._attempt_finished = asyncio.Event()

    @property
    def is_connected(self) -> bool:
        """Whether the mirror is loaded and its connection is open."""
        return self._synchronizer is not None and not self._synchronizer.connection.is_closed

    @property
    def synchronizer(self) -> Synchronizer:
        """The current connection's synchronizer. Raises `UnavailableError` if there is none."""
        if self._synchronizer is None or self._synchronizer.connection.is_closed:
            raise self._make_unavailable_error()
        return self._synchronizer

    def require_connection(self) -> None:
        """Raise `UnavailableError` unless `is_connected`."""
        if not self.is_connected:
            raise self._make_unavailable_error()

    async def wait_until_ready(self) -> None:
        """Wait briefly for a complete, current mirror. Raise `UnavailableError` if there is none."""
        if not self.is_connected:
            await wait_for_event(self._attempt_finished, _RECONNECT_WAIT_TIMEOUT)
            if self.connection_error.details.get("cause") == "loading":
                await wait_for_event(self._attempt_finished, _MIRROR_LOAD_TIMEOUT)
        if self.synchronizer.is_stale:
            await self.synchronizer.refresh_stale()

    async def _fetch_is_admin(self) -> bool:
        """Ask each time, because a user can be demoted. An add-on is always an administrator."""
        if self._settings.in_addon:
            return True
        await self.wait_until_ready()
        synchronizer = self.synchronizer
        user = await synchronizer.connection.send_command("auth/current_user")
        synchronizer.is_admin = bool(user["is_admin"])
        return synchronizer.is_admin

    async def run_connection_loop(self) -> None:
        """Connect, and reconnect with backoff, until cancelled."""
        connect_backoff = Backoff(0.1, 1.5)
        # Home Assistant bans an address after a few failed logins, and that count never expires.
        login_backoff = Backoff(30, 600) if self._settings.in_addon else Backoff(900, 86400)
        while True:
            started_at = time.monotonic()
            try:
                await self._run_connection()
            except* Exception as group:  # noqa: BLE001 - no other task would restart this loop
                self._set_connection_error(translate_connection_error(group.exceptions[0], self._settings))
            self._synchronizer = None
            if isinstance(self.connection_error, AuthenticationError):
                self._attempt_finished.set()  # The next attempt is too far away for callers to wait for.
                await asyncio.sleep(login_backoff.get_next_delay())
            self._attempt_finished.clear()
            if time.monotonic() - started_at > _STABLE_CONNECTION_SECONDS:
                connect_backoff.reset()
            await asyncio.sleep(connect_backoff.get_next_delay())

    async def _run_connection(self) -> None:
        async with self._open_socket() as socket, asyncio.TaskGroup() as tasks:
            connection = WebSocketConnection(socket)
            tasks.create_task(connection.read_messages())
            await connection.send_command("supported_features", {"features": {"coalesce_messages": 1}})
            config = await self._wait_until_running(connection)
            self.connection_error = UnavailableError(
                "The home is still being loaded. Try again in a moment.", cause="loading"
            )
            synchronizer = Synchronizer(connection, Mirror(config, self.redactor))
            await synchronizer.load_mirror()
            self._synchronizer = synchronizer
            self.connection_error = UnavailableError(
                "The connection to Home Assistant was lost.", cause="lost"
            )
            self._attempt_finished.set()
            entity_count = len(synchronizer.mirror.entities)
            _LOGGER.info("Connected to Home Assistant %s: %d entities", config["version"], entity_count)
            tasks.create_task(synchronizer.run_refresh_loop())
            try:
                await _run_ping_loop(connection)
            finally:
                self._attempt_finished.clear()

    async def _wait_until_running(self, connection: WebSocketConnection) -> dict[str, Any]:
        """Return the core configuration once its state is `RUNNING`.

        During start-up Home Assistant has few of its entities, and drops a subscriber as the rest arrive.
        """
        while True:
            config: dict[str, Any] = await connection.send_command("get_config")
            if config["state"] == "RUNNING":
                return config
            self._set_connection_error(
                UnavailableError("Home Assistant is starting or stopping. Try again soon.", cause="starting")
            )
            await asyncio.sleep(_STARTUP_POLL_INTERVAL)

    @asynccontextmanager
    async def _open_socket(self) -> AsyncIterator[Socket]:
        async with asyncio.timeout(_HANDSHAKE_TIMEOUT):
            socket = await self._session.ws_connect(
                f"{self._settings.core_url}/api/websocket",
                decode_text=False,  # Decoding the snapshot to str would double its memory use.
                max_msg_size=_MAX_MESSAGE_BYTES,
                timeout=aiohttp.ClientWSTimeout(ws_close=0.2),
            )
        async with socket:
            async with asyncio.timeout(_HANDSHAKE_TIMEOUT):
                await authenticate(socket, self._settings.token)
            yield socket

    def _make_unavailable_error(self) -> UnavailableError:
        return UnavailableError(str(self.connection_error), **self.connection_error.details)

    def _set_connection_error(self, error: AddonError) -> None:
        if str(error) != str(self.connection_error):
            _LOGGER.warning("%s", error)
        self.connection_error = error


async def _run_ping_loop(connection: WebSocketConnection) -> None:
    """Send the JSON `ping` when idle. A WebSocket ping would be answered by the Supervisor's proxy."""
    while True:
        await asyncio.sleep(connection.last_received_at + _PING_INTERVAL - time.monotonic() + 0.01)
        if time.monotonic() - connection.last_received_at >= _PING_INTERVAL:
            await connection.send_command("ping", timeout=_PING_TIMEOUT)
