"""A fake of XiaoZhi's MCP endpoint: the official cloud, or the self-hosted relay with its backend."""

import asyncio
import itertools
import json
import time
from collections import defaultdict, deque
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from tests.support.polling import wait_until
from tests.support.processes import find_free_port
from tests.support.tokens import generate_secret

CALL_TIMEOUT = 30
BACKEND_MAX_BYTES = 1024 * 1024


class TurnEndedError(AssertionError):
    """The backend would speak an error and end the turn, so the model would never see this reply."""


def read_result(reply):
    """Return the text that the backend hands to the model."""
    if "result" not in reply:
        raise TurnEndedError(f"a JSON-RPC error is spoken: {reply.get('error')}")
    result = reply["result"]
    if result.get("isError"):
        raise TurnEndedError(f"isError discards the content: {result}")
    content = result.get("content") or [{}]
    text = content[0].get("text", str(result))
    if not text:
        raise TurnEndedError("empty text leaves the call with no tool message")
    with suppress(ValueError):
        if isinstance(data := json.loads(text), dict) and "action" in data:
            raise TurnEndedError(f"a top-level action is taken as a command: {text}")
    return text


def filter_tool_fields(tool):
    """Return the fields of `tool` that the backend retains."""
    schema = tool.get("inputSchema", {})
    retained_schema = {key: schema[key] for key in ("type", "properties", "required") if key in schema}
    return {"name": tool["name"], "description": tool.get("description", ""), "inputSchema": retained_schema}


class BridgeConnection:
    """One WebSocket from the bridge. `frames` contains every frame that the bridge sent on it."""

    def __init__(self, socket):
        self.socket = socket
        self.frames = []
        self.opened_at = time.monotonic()
        self.closed_at = None
        self.usable = True
        self.first_session = None
        self._pending_requests = defaultdict(deque)

    async def send_message(self, message):
        """Send `message` as JSON, or unchanged if it is str or bytes."""
        await self.socket.send(message if isinstance(message, str | bytes) else json.dumps(message))

    async def start_request(self, message):
        """Send a request and return the future of its response."""
        reply = asyncio.get_running_loop().create_future()
        self._pending_requests[message["id"]].append(reply)
        await self.send_message(message)
        return reply

    def resolve_request(self, frame):
        """Complete the oldest pending request that has the id of `frame`."""
        futures = self._pending_requests[json.loads(frame).get("id")]
        if futures and not (reply := futures.popleft()).done():
            reply.set_result(json.loads(frame))

    def mark_closed(self):
        """Record the close and fail all pending requests."""
        self.usable = False
        self.closed_at = time.monotonic()
        for reply in itertools.chain(*self._pending_requests.values()):
            if not reply.done():
                reply.set_exception(ConnectionError("the socket closed before the reply"))
                reply.exception()  # Marks the exception as retrieved; the future may have no waiter.


class CallerSession:
    """One caller on a connection: the cloud's broker, or one device's voice session behind the relay."""

    def __init__(self, connection, mode):
        self.connection = connection
        self.tools = None
        self._id_prefix = f"{uuid4()}_n_" if mode == "relay" else None
        # Behind the relay the first two calls reuse the handshake's ids.
        self._request_ids = itertools.count(1 if self._id_prefix else 2)

    async def run_handshake(self):
        """Initialize the session and fetch `tools`."""
        relay = self._id_prefix is not None
        name, version = ("XiaozhiMCPEndpointClient", "1.0.0") if relay else ("xz-mcp-broker", "0.0.1")
        initialize_params = {
            "protocolVersion": "2024-11-05",
            "capabilities": {"sampling": {}, "roots": {"listChanged": relay}},
            "clientInfo": {"name": name, "version": version},
        }
        initialized = await self._start_request(int(relay), "initialize", initialize_params)
        if not relay:  # a voice session sends all three without waiting
            await initialized
        await self.connection.send_message(_build_message("notifications/initialized", {} if relay else None))
        list_response = await self._start_request(1 + relay, "tools/list", None if relay else {})
        self.server_info = (await initialized)["result"]
        self.tools = [filter_tool_fields(tool) for tool in (await list_response)["result"]["tools"]]

    async def send_request(self, method, params=None, timeout=CALL_TIMEOUT):
        """Return the whole JSON-RPC reply."""
        return await asyncio.wait_for(
            await self._start_request(next(self._request_ids), method, params), timeout
        )

    async def call_tool_text(self, tool, /, **arguments):
        """Call `tool` and return the text that the model receives."""
        if self.tools is not None and all(listed["name"] != tool for listed in self.tools):
            raise TurnEndedError(f"the backend refuses {tool!r}, which was not listed")
        params = {"name": tool, "arguments": arguments}
        if not self._id_prefix:
            params["serialNumber"] = None
        return read_result(await self.send_request("tools/call", params))

    async def call_tool(self, tool, /, **arguments):
        """Return the JSON that the model gets. Raises `TurnEndedError` when it would get nothing."""
        return json.loads(await self.call_tool_text(tool, **arguments))

    async def execute_tool(self, tool_name, /, **arguments):
        """Call the upstream tool `tool_name` through `ha_execute`."""
        return await self.call_tool("ha_execute", tool_name=tool_name, arguments=arguments)

    async def _start_request(self, number, method, params):
        request_id = f"{self._id_prefix}{number}" if self._id_prefix else number
        return await self.connection.start_request(_build_message(method, params) | {"id": request_id})


def _build_message(method, params):
    message = {"jsonrpc": "2.0", "method": method}
    if params is not None:
        message["params"] = params
    return message


class FakeXiaoZhi:
    """An async context manager that serves `url` in the event loop of its caller.

    The request methods wait for the bridge, then use the first session of the newest connection.
    """

    def __init__(self, mode="cloud", *, max_bytes=None, handshake=True, tls=None, transcript=None):
        assert mode in {"cloud", "relay"}
        self.mode = mode
        self.max_bytes = max_bytes  # a longer frame closes the connection with 1009
        self.auto_handshake = handshake  # False leaves the first message to the test
        self.immediate_close_code = None  # a code to close each new connection with
        self.reject_status = None  # an HTTP status to refuse each new connection with
        self.attempt_times = []  # from time.monotonic()
        self.connections = []
        self.stale_close_seconds = 20  # how long the relay tries to close a silently dropped connection
        self._stale_connection = None
        self.token = generate_secret()
        self.port = find_free_port()
        self._path = "/mcp/" if mode == "cloud" else "/mcp_endpoint/mcp/"
        self.url = f"{'wss' if tls else 'ws'}://127.0.0.1:{self.port}{self._path}?token={self.token}"
        self._tls = tls
        self._transcript = transcript

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def start(self):
        """Listen on `port` on loopback."""
        self._server = await serve(
            self._serve_connection,
            "127.0.0.1",
            self.port,
            ssl=self._tls,
            process_request=self._check_upgrade_request,
            max_size=None,
            ping_interval=None,
            close_timeout=1,
        )

    async def stop(self):
        """Abort all connections and stop listening."""
        for connection in self.connections:
            connection.socket.transport.abort()
        self._server.close()
        await self._server.wait_closed()

    @property
    def frames(self):
        """The frames of all connections, in order."""
        return [frame for connection in self.connections for frame in connection.frames]

    async def wait_for_session(self, timeout=20):
        """Wait for a usable connection whose handshake is done, and return its first session."""
        return await wait_until(
            lambda: self.connections and self.connections[-1].usable and self.connections[-1].first_session,
            timeout,
        )

    async def create_session(self):
        """Simulate another device behind the relay: a new handshake on the same connection."""
        session = CallerSession((await self.wait_for_session()).connection, "relay")
        await asyncio.wait_for(session.run_handshake(), CALL_TIMEOUT)
        return session

    async def send_request(self, method, params=None):
        """Run `CallerSession.send_request` on the current session."""
        return await (await self.wait_for_session()).send_request(method, params)

    async def call_tool_text(self, tool, /, **arguments):
        """Run `CallerSession.call_tool_text` on the current session."""
        return await (await self.wait_for_session()).call_tool_text(tool, **arguments)

    async def call_tool(self, tool, /, **arguments):
        """Run `CallerSession.call_tool` on the current session."""
        return await (await self.wait_for_session()).call_tool(tool, **arguments)

    async def execute_tool(self, tool_name, /, **arguments):
        """Run `CallerSession.execute_tool` on the current session."""
        return await (await self.wait_for_session()).execute_tool(tool_name, **arguments)

    async def close_connection(self, code=1000, reason=""):
        """Close the newest connection with a close frame."""
        await self._detach_socket().close(code, reason)

    def abort_connection(self):
        """Drop the socket with no close frame."""
        self._detach_socket().transport.abort()

    def pause_reading(self):
        """Keep the socket open but read nothing more from it, so not even a ping is answered."""
        self._detach_socket().transport.pause_reading()

    def drop_silently(self):
        """Abort the socket for the bridge only: the relay keeps it registered until it is replaced."""
        self._stale_connection = self.connections[-1]
        self.abort_connection()

    def _detach_socket(self):
        self.connections[-1].usable = False
        return self.connections[-1].socket

    def _check_upgrade_request(self, socket, request):
        self.attempt_times.append(time.monotonic())
        if urlsplit(request.path).path != self._path:
            return socket.respond(403 if self.mode == "relay" else 404, "")
        return socket.respond(self.reject_status, "") if self.reject_status else None

    async def _serve_connection(self, socket):
        if parse_qs(urlsplit(socket.request.path).query).get("token") != [self.token]:
            # This is the relay's behavior. The cloud's response to a wrong token is not known.
            return await socket.close(1008, "token解密失败")
        if self.immediate_close_code:
            return await socket.close(self.immediate_close_code)
        connection = BridgeConnection(socket)
        if self.mode == "relay" and self.connections and self.connections[-1].usable:
            await self.close_connection(1000, "新连接替换")
            connection.usable = False  # the relay's cleanup of the old connection also unregisters this one
        self.connections.append(connection)
        handshake_task = asyncio.create_task(self._start_first_session(connection))
        try:
            with suppress(ConnectionClosed):
                async for frame in socket:
                    await self._handle_frame(connection, frame)
        finally:
            handshake_task.cancel()
            connection.mark_closed()

    async def _start_first_session(self, connection):
        session = CallerSession(connection, self.mode)
        with suppress(ConnectionClosed, ConnectionError):
            if self._stale_connection:
                # Requests wait while the relay closes the old socket. They reach the new one, which the old
                # one's cleanup then unregisters without closing it.
                self._stale_connection = None
                await asyncio.sleep(self.stale_close_seconds)
                await session.run_handshake()
                connection.usable = False
            if self.auto_handshake and connection.usable:
                await session.run_handshake()
            connection.first_session = session

    async def _handle_frame(self, connection, frame):
        connection.frames.append(frame)
        if isinstance(frame, bytes):
            connection.usable = False  # the relay stops serving the connection but leaves it open
            return
        if self._transcript:
            with self._transcript.open("a") as transcript:
                transcript.write(frame + "\n")
        if len(frame.encode()) > (self.max_bytes or BACKEND_MAX_BYTES):
            connection.usable = False
            await connection.socket.close(1009, "message too big")
        else:
            connection.resolve_request(frame)
