"""Maintain the connection to one XiaoZhi endpoint, as the WebSocket client and the MCP server."""

import asyncio
import logging
import math
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import CloseCode

from addon_core.backoff import Backoff, wait_for_event
from addon_core.errors import unwrap_exception_group
from xiaozhi_bridge import data
from xiaozhi_bridge.network.proxy import get_proxy_url
from xiaozhi_bridge.network.status import (
    STABLE_CONNECTION_SECONDS,
    ConnectionFailedError,
    ConnectionStatus,
    classify_error,
    was_connection_stable,
)
from xiaozhi_bridge.settings import MAIN_ENDPOINT_NAME, Endpoint
from xiaozhi_bridge.tools.router import Router
from xiaozhi_bridge.xiaozhi.protocol import LIST_CHANGED_NOTIFICATION, ProtocolSession

log = logging.getLogger(__name__)

MAX_FRAME_BYTES = 8 * 2**20
MAX_CONCURRENT_REQUESTS = 256

# The relay needs this many seconds to unregister a closed socket.
_RECONNECT_DELAY = 0.2
# Two clients that share an endpoint each stay connected for as long as the other one's backoff delay.
_STABLE_SECONDS_AFTER_TAKEOVER = 10 * STABLE_CONNECTION_SECONDS

_CAUSES_BY_RECEIVED_CODE: dict[int, str] = {
    CloseCode.POLICY_VIOLATION: "endpoint_rejected",
    CloseCode.MESSAGE_TOO_BIG: "too_large",
}
_CAUSES_BY_SENT_CODE: dict[int, str] = {
    CloseCode.MESSAGE_TOO_BIG: "too_large",
    CloseCode.INTERNAL_ERROR: "silent",  # websockets sends this code after a ping timeout.
}
_CAUSES_BY_STATUS = {401: "endpoint_rejected", 403: "endpoint_rejected", 429: "server_error"}


@dataclass(frozen=True)
class ConnectionTimeouts:
    """The timeouts of an endpoint connection, in seconds."""

    ping_timeout: float = 10
    """The interval between WebSocket pings, and the timeout for each pong."""
    idle_timeout: float = 150
    """The cloud sends an MCP ping every minute. After its first ping, this idle time is a failure."""
    registration_timeout: float = 30
    """Relay 0.0.6 takes up to 20 s to close a dead socket, and then unregisters its successor too.

    The successor may get a request first, and nothing reveals its removal. So it is replaced after this time.
    """
    relist_timeout: float = 5
    """The time without calls after which the bridge may reconnect, to register or to send new signatures."""
    conversation_timeout: float = 120
    """The time without calls and without further changes after which it reconnects for new device names."""


class EndpointConnection:
    """The WebSocket connection to one endpoint, with automatic reconnection."""

    def __init__(
        self, endpoint: Endpoint, router: Router, ssl_context: ssl.SSLContext, timeouts: ConnectionTimeouts
    ) -> None:
        self.endpoint = endpoint
        url_setting = "XIAOZHI_MCP_ENDPOINT" if endpoint.name == MAIN_ENDPOINT_NAME else "ENDPOINTS"
        self.status = ConnectionStatus(f"XiaoZhi ({endpoint.name})", url_setting)
        self._router = router
        self._ssl_context = ssl_context
        self._timeouts = timeouts
        self._catalog_changed = asyncio.Event()
        self._connected_at: float | None = None
        self._closed_cleanly = False
        self._is_relayed = False
        self._session: ProtocolSession | None = None
        self._taken_over_at = -math.inf

    @property
    def has_used_tools(self) -> bool:
        """Whether the peer has asked for the tools. A relay's devices keep their list across reconnects."""
        return self._is_relayed or (self._session is not None and self._session.has_used_tools)

    @property
    def was_recently_taken_over(self) -> bool:
        """Whether another client replaced this one so recently that it may still be running."""
        return time.monotonic() - self._taken_over_at < _STABLE_SECONDS_AFTER_TAKEOVER

    def notify_catalog_changed(self) -> None:
        """Schedule a check of whether the peer's tool list is outdated."""
        self._catalog_changed.set()

    async def run(self) -> None:
        """Connect and reconnect until cancelled."""
        backoff = Backoff(0.5, 60)
        auth_backoff = Backoff(1.5, 600)
        while True:
            self._connected_at = None
            try:
                await self._serve_socket()
                await asyncio.sleep(_RECONNECT_DELAY)
                continue
            except Exception as error:  # noqa: BLE001 - every error leads to a reconnect
                failure = _classify_socket_error(error)
            self._closed_cleanly = False
            if failure.cause == "taken_over":
                self._taken_over_at = time.monotonic()
                was_stable = was_connection_stable(self._connected_at, _STABLE_SECONDS_AFTER_TAKEOVER)
            else:
                was_stable = was_connection_stable(self._connected_at)
            if was_stable:
                backoff.reset()
                auth_backoff.reset()
            self.status.mark_disconnected(failure, was_stable=was_stable)
            active_backoff = auth_backoff if failure.cause == "endpoint_rejected" else backoff
            await asyncio.sleep(active_backoff.get_next_delay())

    async def _serve_socket(self) -> None:
        """Serve one socket until a reconnect is needed. Always closes it: a relay allows only one."""
        url = self.endpoint.url
        socket = await connect(
            url,
            ssl=self._ssl_context if url.startswith("wss") else None,
            proxy=get_proxy_url(url),
            compression=None,
            max_size=MAX_FRAME_BYTES,
            max_queue=4,
            ping_interval=self._timeouts.ping_timeout,
            ping_timeout=self._timeouts.ping_timeout,
            close_timeout=1,
        )
        self._connected_at = time.monotonic()
        self.status.mark_connected()
        session = self._session = ProtocolSession(self._router, self.endpoint)
        try:
            async with asyncio.TaskGroup() as task_group:
                task_group.create_task(self._read_frames(socket, session, task_group))
                if not self._closed_cleanly:
                    task_group.create_task(self._renew_registration(session, task_group))
                if self._is_relayed:
                    await socket.send(await session.build_tool_announcement(), text=True)
                await self._wait_for_ignored_list_change(socket, session)
                log.info("%s: reconnecting, so that it fetches the current tool list", self.status.peer_name)
                task_group.cancel()
        finally:
            self._is_relayed |= session.is_relayed
            await socket.close()
        self._closed_cleanly = socket.close_code != CloseCode.ABNORMAL_CLOSURE

    async def _read_frames(
        self, socket: ClientConnection, session: ProtocolSession, task_group: asyncio.TaskGroup
    ) -> None:
        """Handle each frame in its own task of `task_group`."""
        request_slots = asyncio.Semaphore(MAX_CONCURRENT_REQUESTS)

        async def respond_to_frame(frame: bytes) -> None:
            try:
                if response := await session.handle_frame(frame):
                    with suppress(ConnectionClosed):  # `recv` raises it too.
                        await socket.send(response, text=True)
            finally:
                request_slots.release()

        while True:
            await request_slots.acquire()
            try:
                async with asyncio.timeout(self._timeouts.idle_timeout):
                    task_group.create_task(respond_to_frame(await socket.recv(decode=False)))
            except TimeoutError:
                request_slots.release()
                if session.has_received_ping:
                    raise ConnectionFailedError("silent") from None

    async def _renew_registration(self, session: ProtocolSession, task_group: asyncio.TaskGroup) -> None:
        """Cancel `task_group`, which reconnects, if a relay may have unregistered this socket."""
        await asyncio.sleep(self._timeouts.registration_timeout)
        if session.has_received_message:
            if not session.is_relayed:
                return
            await session.wait_until_idle(self._timeouts.relist_timeout)
        log.debug("%s: reconnecting, to renew the registration", self.status.peer_name)
        task_group.cancel()

    async def _wait_for_ignored_list_change(self, socket: ClientConnection, session: ProtocolSession) -> None:
        """Notify the peer of list changes; return if it ignores one. The cloud lists once per socket."""
        while True:
            await self._catalog_changed.wait()
            self._catalog_changed.clear()
            if session.has_outdated_tools:
                await socket.send(LIST_CHANGED_NOTIFICATION, text=True)
            while session.has_outdated_tools and not session.is_relayed:
                timeout = self._timeouts.conversation_timeout
                if session.has_outdated_signatures:
                    timeout = self._timeouts.relist_timeout
                await wait_for_event(self._catalog_changed, timeout)
                if self._catalog_changed.is_set():
                    break
                if session.has_outdated_tools and session.idle_seconds >= timeout:
                    return


def _classify_socket_error(error: BaseException) -> ConnectionFailedError:
    error = unwrap_exception_group(error)
    if isinstance(error, InvalidStatus):
        status = error.response.status_code
        default_cause = "server_error" if status >= HTTPStatus.INTERNAL_SERVER_ERROR else "endpoint_path"
        return ConnectionFailedError(_CAUSES_BY_STATUS.get(status, default_cause), f"HTTP {status}")
    if not isinstance(error, ConnectionClosed):
        return classify_error(error)
    if error.rcvd and error.rcvd_then_sent is not False:
        code = error.rcvd.code
        cause = _CAUSES_BY_RECEIVED_CODE.get(code, "closed")
        if code == CloseCode.NORMAL_CLOSURE and _is_takeover_reason(error.rcvd.reason):
            cause = "taken_over"
        return ConnectionFailedError(cause, f"code {code}")
    if error.sent:
        return ConnectionFailedError(_CAUSES_BY_SENT_CODE.get(error.sent.code, "dropped"))
    return ConnectionFailedError("dropped")


def _is_takeover_reason(reason: str) -> bool:
    return any(substring in reason.lower() for substring in data.load_toml("xiaozhi")["takeover_reasons"])
