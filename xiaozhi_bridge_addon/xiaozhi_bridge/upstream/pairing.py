"""Pair with the server add-on, which authenticates the bridge by its IP address."""

from urllib.parse import urlencode

import httpx2

from addon_core.errors import AddonError
from addon_core.supervisor import ADMIN_CHECK_PATH, PAIRING_PATH, SupervisorClient, send_internal_get
from xiaozhi_bridge.network.status import ConnectionFailedError
from xiaozhi_bridge.settings import BridgeSettings

SERVER_ADDON_SLUG = "hass_mcp"


class PairingClient:
    """Resolves the server add-on's address through the Supervisor."""

    def __init__(self, settings: BridgeSettings) -> None:
        self._supervisor = SupervisorClient(settings)
        self._port = settings.pairing_port
        self._host = ""

    async def request_server_url(self) -> str:
        """Return the server's MCP URL after the server has accepted the pairing request."""
        self._host = await self._resolve_host()
        base_url = f"http://{self._host}:{self._port}"
        try:
            response = await send_internal_get(base_url + PAIRING_PATH)
        except httpx2.HTTPError:
            raise ConnectionFailedError("addon_starting") from None
        if not response.is_success:
            cause = "pairing_off" if response.text == "pairing_off" else "pairing_refused"
            raise ConnectionFailedError(cause)
        return f"{base_url}/mcp"

    async def is_administrator(self, user_id: str) -> bool:
        """Return whether the server confirms that `user_id` is an administrator. Any failure means no."""
        try:
            url = f"http://{await self._resolve_host()}:{self._port}{ADMIN_CHECK_PATH}"
            response = await send_internal_get(f"{url}?{urlencode({'user_id': user_id})}")
        except ConnectionFailedError, httpx2.HTTPError:
            return False
        return response.is_success

    async def verify_address(self) -> None:
        """Raise if the server's address has changed. After a restart it may belong to another add-on."""
        if await self._resolve_host() != self._host:
            raise ConnectionFailedError("dropped")

    async def _resolve_host(self) -> str:
        try:
            return await self._supervisor.get_addon_address(SERVER_ADDON_SLUG)
        except AddonError as error:
            raise ConnectionFailedError(error.details["cause"]) from None
