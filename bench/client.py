"""A minimal MCP client for every server, timed from the first byte sent to the last byte received.

It blocks, because an event loop would add more time than the fastest servers take.
"""

import itertools
import json
import socket
import subprocess
import time
from typing import NamedTuple
from urllib.parse import urlsplit

TIMEOUT = 60
PROTOCOL_VERSION = "2025-06-18"  # every server here speaks it


class Reply(NamedTuple):
    """The content blocks of a tool result, and the call's duration in ms."""

    ms: float
    blocks: list
    failed: bool = False

    @property
    def text(self):
        """All blocks as one text."""
        return "\n".join(self.blocks)

    @property
    def size(self):
        """The size of all blocks in UTF-8 bytes."""
        return sum(len(block.encode()) for block in self.blocks)

    @property
    def data(self):
        """The parsed JSON. hass-mcp sends a list as one block per item."""
        values = [json.loads(block) for block in self.blocks]
        if len(values) == 1:
            return values[0]
        return values


def parse_reply(ms, message):
    """Convert the JSON-RPC response `message` to a `Reply`."""
    if "error" in message:
        return Reply(ms, [json.dumps(message["error"])], failed=True)
    blocks = [block.get("text", block["type"]) for block in message["result"]["content"]]
    return Reply(ms, blocks, bool(message["result"].get("isError")))


class McpClient:
    """The MCP messages that both transports share. `pid` is the server's process id."""

    def __init__(self, pid):
        self.pid = pid
        self._ids = itertools.count(1)

    def initialize(self):
        """Perform the handshake and return the tools' names."""
        client_info = {"name": "bench", "version": "1"}
        self.send_request(
            "initialize", {"protocolVersion": PROTOCOL_VERSION, "capabilities": {}, "clientInfo": client_info}
        )
        self._exchange(b'{"jsonrpc":"2.0","method":"notifications/initialized"}', expect_reply=False)
        return [tool["name"] for tool in self.send_request("tools/list", {})[1]["result"]["tools"]]

    def send_request(self, method, params):
        """Send a JSON-RPC request and return its duration in ms and the response."""
        body = json.dumps({"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params})
        return self._exchange(body.encode(), expect_reply=True)

    async def call_tool(self, tool, arguments):
        """Call `tool` and return its timed `Reply`."""
        return parse_reply(*self.send_request("tools/call", {"name": tool, "arguments": arguments}))


class StdioClient(McpClient):
    """A context manager that spawns a server and exchanges messages over its standard streams."""

    def __init__(self, command, environment, log_path):
        with log_path.open("ab") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self._child = subprocess.Popen(command, env=environment, cwd=environment["HOME"], **pipes)
        super().__init__(self._child.pid)
        self._log_path = log_path

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._child:
            self._child.kill()

    def _exchange(self, body, expect_reply):
        start_time = time.perf_counter()
        self._child.stdin.write(body + b"\n")
        self._child.stdin.flush()
        while expect_reply:
            line = self._child.stdout.readline()
            ms = (time.perf_counter() - start_time) * 1000
            if not line:
                raise RuntimeError(f"The server exited:\n{self._log_path.read_text()[-3000:]}")
            if "method" not in (message := json.loads(line)):
                return ms, message
        return None


class HttpClient(McpClient):
    """A context manager for Streamable HTTP over one persistent connection."""

    IDLE_TIMEOUT = 2  # uvicorn closes a connection after 5 s without a request

    def __init__(self, url, token, pid):
        super().__init__(pid)
        self._url = urlsplit(url)
        self._headers = {
            "Host": self._url.netloc,
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "MCP-Protocol-Version": PROTOCOL_VERSION,
        }
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        self._socket = None
        self._last_request_time = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._socket:
            self._stream.close()
            self._socket.close()

    def _exchange(self, body, expect_reply):
        if time.monotonic() - self._last_request_time > self.IDLE_TIMEOUT:
            self.__exit__()
            self._socket = socket.create_connection((self._url.hostname, self._url.port), TIMEOUT)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._stream = self._socket.makefile("rb")
        lines = [
            f"{name}: {value}" for name, value in (self._headers | {"Content-Length": len(body)}).items()
        ]
        request = "\r\n".join([f"POST {self._url.path} HTTP/1.1", *lines, "", ""]).encode() + body
        start_time = time.perf_counter()
        self._socket.sendall(request)
        status, headers, content = self._read_response()
        ms = (time.perf_counter() - start_time) * 1000
        self._last_request_time = time.monotonic()
        if status >= 300:
            raise RuntimeError(f"Port {self._url.port} returned HTTP {status}: {content[:500]}")
        if b"mcp-session-id" in headers:
            self._headers["Mcp-Session-Id"] = headers[b"mcp-session-id"].decode()
        if b"event-stream" in headers.get(b"content-type", b""):
            content = content.rpartition(b"\ndata:")[2]
        if not expect_reply:
            return None
        return ms, json.loads(content)

    def _read_response(self):
        status, headers = int(self._stream.readline().split()[1]), {}
        while line := self._stream.readline().strip():
            name, _, value = line.partition(b":")
            headers[name.lower()] = value.strip()
        if b"transfer-encoding" not in headers:
            return status, headers, self._stream.read(int(headers.get(b"content-length", 0)))
        chunks = []
        while length := int(self._stream.readline(), 16):
            chunks.append(self._stream.read(length + 2)[:-2])
        self._stream.readline()
        return status, headers, b"".join(chunks)


class BridgeClient:
    """Our tools from XiaoZhi's socket, through the bridge. A paged reply counts with its first page."""

    def __init__(self, session, pid):
        self._session = session
        self.pid = pid

    async def call_tool(self, tool, arguments):
        """Call `tool` and return its timed `Reply`."""
        params = {"name": "ha_execute", "arguments": {"tool_name": tool, "arguments": arguments}}
        start_time = time.perf_counter()
        message = await self._session.send_request("tools/call", params)
        reply = parse_reply((time.perf_counter() - start_time) * 1000, message)
        if reply.failed or not reply.data["ok"]:
            return reply._replace(failed=True)
        return reply._replace(blocks=[json.dumps(reply.data.get("result"), ensure_ascii=False)])


class HassClient:
    """Home Assistant's WebSocket and REST interface, with no MCP server in between."""

    def __init__(self, socket, http):
        self._socket, self._http = socket, http
        self._ids = itertools.count(1)

    async def time_commands(self, *commands):
        """Return the total ms of `commands`: WebSocket messages, or a `path` to GET with `headers`."""
        total_ms = 0
        for command in commands:
            if "path" in command:
                total_ms += await self._time_http_request(command)
            else:
                total_ms += await self._time_websocket_command(command)
        return total_ms

    async def _time_http_request(self, command):
        headers = {"Accept-Encoding": "identity"} | command.get("headers", {})
        start_time = time.perf_counter()
        async with self._http.get(command["path"], headers=headers, raise_for_status=True) as reply:
            while await reply.content.readany():
                pass
        return (time.perf_counter() - start_time) * 1000

    async def _time_websocket_command(self, command):
        text = json.dumps(command | {"id": next(self._ids)})
        start_time = time.perf_counter()
        await self._socket.send_str(text)
        response = await self._socket.receive_str()
        ms = (time.perf_counter() - start_time) * 1000
        if not json.loads(response)["success"]:
            raise RuntimeError(f"{text} failed: {response}")
        return ms
