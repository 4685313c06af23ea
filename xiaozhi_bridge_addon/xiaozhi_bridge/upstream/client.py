"""Maintain the connection to the Home Assistant MCP server, and its tool catalog."""

import asyncio
import logging
import math
import ssl
import time
from collections.abc import Callable
from urllib.parse import urlsplit

from pydantic import ValidationError

from addon_core.backoff import Backoff, wait_for_event
from addon_core.errors import AddonError, UnavailableError
from addon_core.permissions import ACCESS_HEADER
from xiaozhi_bridge.adapters import CallContext
from xiaozhi_bridge.adapters.home import HomeOverview
from xiaozhi_bridge.network.status import ConnectionFailedError, ConnectionStatus, was_connection_stable
from xiaozhi_bridge.settings import BridgeSettings
from xiaozhi_bridge.upstream.catalog import ToolCatalog
from xiaozhi_bridge.upstream.http_transport import AddressVerifier
from xiaozhi_bridge.upstream.pairing import PairingClient
from xiaozhi_bridge.upstream.session import NotDeliveredError, UpstreamSession

log = logging.getLogger(__name__)

# All in seconds.
HEALTH_CHECK_INTERVAL = 60
CATALOG_MAX_AGE = 1
CATALOG_REFRESH_TIMEOUT = 2
CATALOG_LOAD_TIMEOUT = 4.5
_MIN_RECONNECT_DELAY = 0.1
_UNRESPONSIVE_SECONDS = 3

_AUTH_FAILURE_CAUSES = ("wrong_token", "forbidden")


class UpstreamClient:
    """The client for the server at `HA_MCP_ENDPOINT`, or for the server add-on if that is not set."""

    def __init__(self, settings: BridgeSettings, ssl_context: ssl.SSLContext) -> None:
        self.status = ConnectionStatus("The Home Assistant MCP server", "HA_MCP_ENDPOINT")
        self.catalog: ToolCatalog | None = None
        """The most recent catalog. It is retained after a disconnect."""
        self.home = HomeOverview()
        """The most recent overview of the exposed devices."""
        self.home_failure_cause: str | None = "pending"
        """Why the last load of `home` failed, `pending` before a session's first load, or None."""
        self._listing_started_at = math.inf
        self._catalog_listeners: list[Callable[[], None]] = []
        self._settings = settings
        self._ssl_context = ssl_context
        self._headers: dict[str, str] = {ACCESS_HEADER: settings.voice_access}
        if settings.api_access_token and settings.ha_mcp_endpoint:
            self._headers["Authorization"] = f"Bearer {settings.api_access_token}"
        self._session: UpstreamSession | None = None
        self._in_auth_backoff = False
        self._connected_at: float | None = None
        self._catalog_loaded_at = 0.0
        self._home_loaded_at = -math.inf
        self._reload_requested = asyncio.Event()
        self._reload_waiters: set[asyncio.Event] = set()

    @property
    def is_unresponsive(self) -> bool:
        """Whether a `tools/list` request has been unanswered for `_UNRESPONSIVE_SECONDS`."""
        return time.monotonic() - self._listing_started_at > _UNRESPONSIVE_SECONDS

    def add_catalog_listener(self, listener: Callable[[], None]) -> None:
        """Call `listener` whenever `catalog` or `home` changes."""
        self._catalog_listeners.append(listener)

    async def get_session(self) -> UpstreamSession:
        """Return the open session, to which `catalog` belongs. Reconnects without waiting for the backoff."""
        if not self._session or self._session.failure:
            await self.reload_catalog(CATALOG_LOAD_TIMEOUT)
        if not self._session or self._session.failure:
            raise UnavailableError(f"Nothing was done. {self.status}", cause=self.status.cause)
        return self._session

    async def refresh_catalog(self, timeout: float) -> None:
        """Reload a stale catalog. A stateless server can restart with other tools and not notify us."""
        if time.monotonic() - self._catalog_loaded_at > CATALOG_MAX_AGE:
            await self.reload_catalog(timeout)

    async def refresh_home(self, timeout: float) -> None:
        """Reload `catalog` and `home` unless `home` is younger than `CATALOG_MAX_AGE`."""
        if time.monotonic() - self._home_loaded_at > CATALOG_MAX_AGE:
            self._home_loaded_at = -math.inf
            await self.reload_catalog(timeout)

    async def reload_catalog(self, timeout: float) -> None:
        """Request a reload, connecting first if necessary, and wait up to `timeout` seconds for it."""
        if self._in_auth_backoff:
            return
        waiter = asyncio.Event()
        self._reload_waiters.add(waiter)
        self._reload_requested.set()
        try:
            await wait_for_event(waiter, timeout)
        finally:
            self._reload_waiters.discard(waiter)

    async def run(self) -> None:
        """Connect and reconnect until cancelled."""
        backoff = Backoff(0.5, 15)
        # Home Assistant counts each rejected token towards an IP ban.
        auth_backoff = Backoff(120, 3600)
        while True:
            failure = await self._connect()
            was_stable = was_connection_stable(self._connected_at)
            if was_stable:
                backoff.reset()
                auth_backoff.reset()
            self.status.mark_disconnected(failure, was_stable=was_stable)
            # Without `HA_MCP_ENDPOINT`, the server is the paired add-on, which has no IP ban.
            self._in_auth_backoff = (
                failure.cause in _AUTH_FAILURE_CAUSES and self._settings.ha_mcp_endpoint is not None
            )
            if self._in_auth_backoff or self._connected_at is None:
                self._release_waiters()
            self._reload_requested.clear()
            delay = auth_backoff.get_next_delay() if self._in_auth_backoff else _MIN_RECONNECT_DELAY
            await asyncio.sleep(delay)
            if not self._reload_waiters:
                await wait_for_event(self._reload_requested, backoff.get_next_delay())
            self._in_auth_backoff = False

    async def _connect(self) -> ConnectionFailedError:
        """Make one connection attempt, and return the failure that ends it."""
        self._connected_at = None
        if not self._settings.has_valid_server:
            return ConnectionFailedError("bad_settings")
        if self._settings.ha_mcp_endpoint is None:
            return await self._connect_to_paired_addon()
        url_parts = urlsplit(self._settings.ha_mcp_endpoint)
        path = url_parts.path.rstrip("/")
        url = url_parts._replace(path=path).geturl()
        if self._settings.mcp_transport != "auto":
            return await self._run_session(url, use_sse=self._settings.mcp_transport == "sse")
        use_sse = path.endswith("/sse")
        failure = await self._run_session(url, use_sse=use_sse)
        if failure.cause == "wrong_path" and self._connected_at is None:
            return await self._run_session(url, use_sse=not use_sse)
        return failure

    async def _connect_to_paired_addon(self) -> ConnectionFailedError:
        pairing = PairingClient(self._settings)
        try:
            url = await pairing.request_server_url()
        except ConnectionFailedError as failure:
            return failure
        await self._run_session(url, use_sse=False, verify_address=pairing.verify_address)
        # The session's failure would blame a URL or token that the user never set.
        # The next pairing attempt reports the actual cause.
        return ConnectionFailedError("dropped")

    async def _run_session(
        self, url: str, *, use_sse: bool, verify_address: AddressVerifier | None = None
    ) -> ConnectionFailedError:
        session = UpstreamSession(
            url,
            use_sse=use_sse,
            headers=self._headers,
            ssl_context=self._ssl_context,
            request_reload=self._reload_requested.set,
            verify_address=verify_address,
        )
        try:
            async with session.open():
                await self._load_catalog(session)
                log.info("HA MCP transport selected: %s", "sse" if use_sse else "streamablehttp")
                self._session = session
                self._connected_at = time.monotonic()
                self.status.mark_connected()
                self._home_loaded_at = -math.inf
                while True:
                    await self._load_expired_home(session)
                    self._release_waiters()
                    await wait_for_event(self._reload_requested, HEALTH_CHECK_INTERVAL)
                    # This is also the health check, because the newest protocol version has no ping.
                    await self._load_catalog(session)
        except ConnectionFailedError as failure:
            return failure
        finally:
            self._session = None
            self.home_failure_cause = "pending"

    async def _load_catalog(self, session: UpstreamSession) -> None:
        self._reload_requested.clear()
        self._listing_started_at = time.monotonic()
        try:
            tools = await session.list_tools()
        finally:
            self._listing_started_at = math.inf
        self._catalog_loaded_at = time.monotonic()
        previous = self.catalog
        if previous and previous.adapter.server_name == session.server_name and previous.tools == tools:
            return
        home_access = self._settings.voice_access == "home"
        self.catalog = ToolCatalog(session.server_name, tools, home_access=home_access)
        log.info(
            "Agentic tool router ready: %d HA tools cached, exposing 3 loop tools to XiaoZhi", len(tools)
        )
        offered_count = len(self.catalog.adapter.offered_tools)
        if tools and not offered_count:
            log.warning(
                "VOICE_ACCESS is home, but this server cannot be limited to exposed entities, so none of its "
                "tools is offered. Use the Hass MCP Server add-on, or set VOICE_ACCESS to full."
            )
        elif offered_count < len(tools):
            log.info(
                "VOICE_ACCESS is home, so %d of them are not offered to XiaoZhi", len(tools) - offered_count
            )
        self._notify_listeners()

    async def _load_expired_home(self, session: UpstreamSession) -> None:
        """Reload `home` if it has expired. After a failure, such as a restart, the previous one stays."""
        if self.catalog is None or time.monotonic() - self._home_loaded_at < HEALTH_CHECK_INTERVAL:
            return
        try:
            async with asyncio.timeout(CATALOG_LOAD_TIMEOUT):
                home = await self.catalog.adapter.fetch_home(
                    CallContext(session.call_tool, session.read_resource)
                )
        except (AddonError, NotDeliveredError, TimeoutError, ValidationError) as error:
            log.debug("The exposed devices could not be listed: %s", type(error).__name__)
            cause = error.details.get("cause") if isinstance(error, AddonError) else None
            self.home_failure_cause = str(cause or "failed")
            return
        finally:
            self._home_loaded_at = time.monotonic()
        self.home_failure_cause = None
        if home != self.home:
            self.home = home
            self._notify_listeners()

    def _notify_listeners(self) -> None:
        for listener in self._catalog_listeners:
            listener()

    def _release_waiters(self) -> None:
        while self._reload_waiters:
            self._reload_waiters.pop().set()
