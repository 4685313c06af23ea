"""Authentication of the bridge add-on by its IP address, on a port that is never published."""

import asyncio
import logging
import time
from ipaddress import ip_address

from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from addon_core.errors import AddonError
from addon_core.supervisor import ADMIN_CHECK_PATH, PAIRING_PATH, SupervisorClient
from hass_mcp.access.caller import BRIDGE_CALLER, CALLER_SCOPE_KEY
from hass_mcp.access.runtime import RuntimeData
from hass_mcp.auth.administrators import is_administrator
from hass_mcp.settings import ServerSettings

_LOGGER = logging.getLogger(__name__)

_BRIDGE_SLUG = "xiaozhi_bridge"
_ADDRESS_MAX_AGE = 2
_STATE_TIMEOUT = 2
_MAX_CONTACT_AGE = 90
"""A connected bridge sends a request at least once a minute."""


class PairingMiddleware:
    """Accepts only the bridge's TCP peer address. A rejection's body is the cause that the bridge logs."""

    def __init__(
        self, app: ASGIApp, supervisor: SupervisorClient, settings: ServerSettings, runtime: RuntimeData
    ) -> None:
        self._runtime = runtime
        self._app = app
        self._supervisor = supervisor
        self._settings = settings
        self._lock = asyncio.Lock()
        self._bridge_address: str | None = None
        self._address_fetched_at = float("-inf")
        self._verified_ports: set[int] = set()
        self.last_contact: float | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = await self._route_request(scope)
        await handler(scope, receive, send)

    async def get_bridge_state(self) -> str:
        """Return `paired`, `connecting`, `pairing_off`, or the `cause` of a `SupervisorClient` error."""
        if not self._settings.pairing:
            return "pairing_off"
        try:
            async with asyncio.timeout(_STATE_TIMEOUT):
                await self._supervisor.get_addon_address(_BRIDGE_SLUG)
        except TimeoutError:
            return "no_supervisor"
        except AddonError as error:
            return str(error.details["cause"])
        if self.last_contact and time.time() - self.last_contact < _MAX_CONTACT_AGE:
            return "paired"
        return "connecting"

    async def _route_request(self, scope: Scope) -> ASGIApp:
        if not self._settings.pairing:
            return PlainTextResponse("pairing_off", 403)
        if not scope["client"] or not await self._is_bridge(*scope["client"]):
            return PlainTextResponse("pairing_refused", 403, {"Connection": "close"})
        if scope["path"] == ADMIN_CHECK_PATH:
            return await self._check_administrator(Request(scope).query_params.get("user_id", ""))
        if self.last_contact is None:
            _LOGGER.info("Paired with the XiaoZhi Bridge add-on")
        self.last_contact = time.time()
        if scope["path"] == PAIRING_PATH:
            return PlainTextResponse("ok")
        if scope["path"] == "/mcp":
            scope[CALLER_SCOPE_KEY] = BRIDGE_CALLER
            return self._app
        # SSE is not served, since a session would outlast the address check.
        return PlainTextResponse("Use /mcp.", 404)

    async def _check_administrator(self, user_id: str) -> ASGIApp:
        try:
            is_admin = await is_administrator(self._runtime, user_id)
        except AddonError:
            return PlainTextResponse("unavailable", 503)
        return PlainTextResponse("ok") if is_admin else PlainTextResponse("not_admin", 403)

    async def _is_bridge(self, host: str, port: int) -> bool:
        if ip_address(host) not in self._settings.addon_network:
            return False
        received_at = time.monotonic()
        async with self._lock:
            max_age = _ADDRESS_MAX_AGE
            if host == self._bridge_address and port not in self._verified_ports:
                # Addresses are reassigned to other add-ons, so a new connection never uses the cached one.
                max_age = 0
            if self._address_fetched_at < received_at - max_age:
                await self._fetch_bridge_address()
            if host != self._bridge_address:
                return False
            self._verified_ports.add(port)
            return True

    async def _fetch_bridge_address(self) -> None:
        self._bridge_address = None
        self._verified_ports.clear()
        self._address_fetched_at = time.monotonic()
        try:
            self._bridge_address = await self._supervisor.get_addon_address(_BRIDGE_SLUG)
        except AddonError as error:
            _LOGGER.debug("Pairing is unavailable: the bridge add-on's address is unknown. %s", error)
