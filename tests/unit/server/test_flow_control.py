"""The real HTTP application and SDK, with lowered limits and ASGI callables that stall on demand."""

import asyncio
import re
from contextlib import asynccontextmanager

import pytest

from addon_core.permissions import AccessLevel
from hass_mcp.access.caller import CALLER_SCOPE_KEY, LOCAL_CALLER
from hass_mcp.tools.dispatcher import ToolDispatcher
from hass_mcp.transport import flow_control
from hass_mcp.transport.http import open_http_app

pytestmark = pytest.mark.anyio

PERMISSIONS = AccessLevel.FULL.permissions
PING = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}'
LARGE_PING = PING.ljust(flow_control.MAX_SMALL_BODY_BYTES + 1)


class Exchange:
    """One request in progress. Like Uvicorn, `send` blocks while the client does not read."""

    def __init__(self, app, method, url, body=b"", *, more_body=False):
        path, _, query = url.partition("?")
        scope = {
            "type": "http",
            "method": method,
            "path": path,
            "query_string": query.encode(),
            "headers": [(b"content-type", b"application/json")],
            CALLER_SCOPE_KEY: LOCAL_CALLER,
        }
        self.incoming = asyncio.Queue()
        self.incoming.put_nowait({"type": "http.request", "body": body, "more_body": more_body})
        self.outgoing = asyncio.Queue()
        self.is_reading = asyncio.Event()
        self.is_reading.set()
        self.write_blocked = asyncio.Event()
        self.task = asyncio.create_task(app(scope, self.incoming.get, self.send))

    async def send(self, message):
        if not self.is_reading.is_set():
            self.write_blocked.set()
        await self.is_reading.wait()
        self.outgoing.put_nowait(message)

    async def get_status(self):
        await self.task
        return self.outgoing.get_nowait()["status"]


@asynccontextmanager
async def open_app():
    async with asyncio.timeout(20), open_http_app(ToolDispatcher([], None, None, None), PERMISSIONS) as app:
        yield app


async def open_stream(app):
    stream = Exchange(app, "GET", "/sse")
    await stream.outgoing.get()
    return stream, re.search(r"/messages/\S+", (await stream.outgoing.get())["body"].decode())[0]


async def open_blocked_stream(app):
    stream, url = await open_stream(app)
    stream.is_reading.clear()
    assert await Exchange(app, "POST", url, PING).get_status() == 202
    await stream.write_blocked.wait()
    return stream, url


async def close_stream(stream):
    stream.incoming.put_nowait({"type": "http.disconnect"})
    await stream.task


@pytest.mark.parametrize("path", ["/mcp", "/messages/"])
async def test_stalled_upload_returns_408(monkeypatch, path):
    monkeypatch.setattr(flow_control, "UPLOAD_TIMEOUT", 0.01)
    async with open_app() as app:
        assert await Exchange(app, "POST", path, b"{", more_body=True).get_status() == 408


async def test_exhausted_budget_refuses_only_large_bodies_until_released(monkeypatch):
    monkeypatch.setattr(flow_control, "MAX_BUFFERED_BYTES", len(LARGE_PING))
    async with open_app() as app:
        stalled = Exchange(app, "POST", "/mcp", LARGE_PING, more_body=True)
        assert await Exchange(app, "POST", "/mcp", PING).get_status() == 200
        assert await Exchange(app, "POST", "/mcp", LARGE_PING).get_status() == 429
        stalled.incoming.put_nowait({"type": "http.request"})
        assert await stalled.get_status() == 200
        assert await Exchange(app, "POST", "/mcp", LARGE_PING).get_status() == 200


async def test_unread_stream_holds_back_only_its_own_requests():
    async with open_app() as app:
        stream, url = await open_blocked_stream(app)
        held_request = Exchange(app, "POST", url, PING)
        other_stream, other_url = await open_stream(app)
        assert await Exchange(app, "POST", other_url, PING).get_status() == 202
        assert not held_request.incoming.empty()
        stream.is_reading.set()
        assert await held_request.get_status() == 202
        await close_stream(stream)
        await close_stream(other_stream)


async def test_unread_stream_ends_its_session_after_timeout(monkeypatch):
    monkeypatch.setattr(flow_control, "SEND_TIMEOUT", 0.01)
    async with open_app() as app:
        stream, url = await open_blocked_stream(app)
        await stream.task
        assert await Exchange(app, "POST", url, PING).get_status() == 404
