"""A fake MCP server with fault injection. It shares no code with the SDK that the bridge uses."""

import asyncio
import json
from uuid import uuid4

from aiohttp import web

from tests.support.processes import find_free_port

TRANSPORTS = ("stateless", "stateful", "sse")
PAGE_SIZE = 50


def make_tool(name, description="", *, read_only=True, required=(), **properties):
    """Build a tool definition. Each of `properties` is the schema of one parameter."""
    return {
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", "properties": properties, "required": list(required)},
        "annotations": {"readOnlyHint": read_only},
    }


def make_text_result(value, is_error=False):
    """Build a tool result with one text block. A `value` other than a string is serialized as JSON."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return {"content": [{"type": "text", "text": text}], "isError": is_error}


ECHO = make_tool("echo", "Repeat a text.", text={"type": "string"})
HOLD = make_tool("hold", "Wait until released.")


class FakeUpstream:
    """A tool returns `results[name]`, or else its arguments. `hold` first waits for the `released` event."""

    def __init__(self, transport="stateless", tools=(ECHO, HOLD), *, name="fake", path=None, tls=None):
        self.transport = transport
        self.tools = list(tools)
        self.name = name
        self.results = {}
        self.token = None
        self.forced_status = None  # If set, the HTTP status of every response.
        self.request_headers = []
        self.calls = []  # The params of each executed call.
        self.list_request_count = 0
        self.client_addresses = set()
        self.sessions = {}
        self.released = asyncio.Event()
        self.port = find_free_port()
        self._path = path or ("/sse" if transport == "sse" else "/mcp")
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}{self._path}"
        self._tls = tls
        self._runner = None
        self._tasks = set()

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def start(self):
        """Listen on `port` on loopback."""
        app = web.Application(middlewares=[self._intercept_request])
        if self.transport == "sse":
            app.add_routes(
                [
                    web.get(self._path, self._handle_sse_stream),
                    web.post("/messages/{id}", self._handle_sse_post),
                ]
            )
        else:
            app.add_routes([web.post(self._path, self._handle_streamable_post)])
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, ssl_context=self._tls).start()

    async def stop(self):
        """Abort all connections and discard all sessions."""
        if runner := self._runner:
            self._runner = None
            self.sessions.clear()
            for task in self._tasks:
                task.cancel()
            for connection in runner.server.connections:
                if connection.transport:
                    connection.transport.abort()
            await runner.cleanup()

    async def restart(self):
        """Stop, then start on the same port."""
        await self.stop()
        await self.start()

    def notify_tools_changed(self):
        """Send `tools/list_changed` to every session."""
        for queue in self.sessions.values():
            queue.put_nowait({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})

    @web.middleware
    async def _intercept_request(self, request, handler):
        self.request_headers.append(request.headers)
        self.client_addresses.add(request.transport.get_extra_info("peername"))
        if self.token and request.headers.get("Authorization") != f"Bearer {self.token}":
            return web.Response(status=401)
        if self.forced_status:
            return web.Response(status=self.forced_status)
        return await handler(request)

    async def _handle_streamable_post(self, request):
        message, headers = await request.json(), {}
        if self.transport == "stateful":
            session = request.headers.get("Mcp-Session-Id")
            if message["method"] == "initialize":
                headers["Mcp-Session-Id"] = session = uuid4().hex
                self.sessions[session] = asyncio.Queue()
            if session not in self.sessions:
                return web.Response(status=404 if session else 400)
        reply = await self._handle_message(message)
        return web.json_response(reply, headers=headers) if reply else web.Response(status=202)

    async def _handle_sse_stream(self, request):
        session = uuid4().hex
        queue = self.sessions[session] = asyncio.Queue()
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await response.write(f"event: endpoint\ndata: /messages/{session}\n\n".encode())
        while True:
            if message := await queue.get():
                await response.write(f"event: message\ndata: {json.dumps(message)}\n\n".encode())

    async def _handle_sse_post(self, request):
        queue = self.sessions.get(request.match_info["id"])
        if queue is None:
            return web.Response(status=404)
        message = await request.json()

        async def enqueue_response():
            queue.put_nowait(await self._handle_message(message))

        self._tasks.add(task := asyncio.create_task(enqueue_response()))
        task.add_done_callback(self._tasks.discard)
        return web.Response(status=202)

    async def _handle_message(self, message):
        if "id" not in message:
            return None
        params, reply = message.get("params") or {}, {"jsonrpc": "2.0", "id": message["id"]}
        if message["method"] == "initialize":
            server_details = {
                "capabilities": {"tools": {}},
                "serverInfo": {"name": self.name, "version": "1"},
            }
            return reply | {"result": {"protocolVersion": "2025-03-26"} | server_details}
        if message["method"] == "tools/list":
            self.list_request_count += 1
            start = int(params.get("cursor", 0))
            pagination = {"nextCursor": str(start + PAGE_SIZE)} if start + PAGE_SIZE < len(self.tools) else {}
            return reply | {"result": {"tools": self.tools[start : start + PAGE_SIZE]} | pagination}
        if message["method"] == "tools/call":
            return reply | await self._call_tool(params)
        return reply | {"error": {"code": -32601, "message": "Method not found"}}

    async def _call_tool(self, params):
        if all(definition["name"] != params["name"] for definition in self.tools):
            return {"result": make_text_result(f"Unknown tool: {params['name']}", is_error=True)}
        self.calls.append(params)
        if params["name"] == "hold":
            await self.released.wait()
        result = self.results.get(params["name"]) or make_text_result(params.get("arguments") or {})
        return result if "error" in result else {"result": result}
