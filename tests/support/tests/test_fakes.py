"""The fakes reject what the real systems reject."""

import json

import aiohttp
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from tests.support.fakes.supervisor import REPOSITORY
from tests.support.fakes.xiaozhi import TurnEndedError, read_result
from tests.support.polling import wait_until


async def send_request(supervisor, path, slug="hass_mcp", method="GET", **headers):
    headers["Authorization"] = f"Bearer {supervisor.addons[slug].token}"
    async with aiohttp.request(method, supervisor.url + path, headers=headers) as reply:
        return reply.status, await reply.text()


@pytest.mark.parametrize(
    ("slug", "method", "path", "status"),
    [
        ("hass_mcp", "GET", "/core/api/config", 200),
        ("hass_mcp", "PUT", "/core/api/config", 405),
        ("hass_mcp", "GET", "/core/api/error_log", 404),
        ("hass_mcp", "GET", "/core/api/hassio/core/logs", 403),
        ("hass_mcp", "GET", "/core/api/logbook?entity=sensor.union_station,sensor.hall,select.mode", 400),
        ("hass_mcp", "GET", "/addons", 403),
        ("xiaozhi_bridge", "GET", "/core/api/config", 401),
        ("xiaozhi_bridge", "GET", "/core/logs", 403),
        ("xiaozhi_bridge", "GET", f"/addons/{REPOSITORY}_hass_mcp/info", 200),
    ],
)
async def test_supervisor_enforces_roles_and_path_filters(supervisor, slug, method, path, status):
    assert (await send_request(supervisor, path, slug, method))[0] == status


async def test_supervisor_logs_are_coloured_plain_text(supervisor, ha):
    await ha.write_log("a coloured line")
    assert (await send_request(supervisor, "/core/logs", Accept="application/json"))[0] == 400
    assert "\x1b[" in (await send_request(supervisor, "/core/logs"))[1]
    assert "\x1b[" not in (await send_request(supervisor, "/core/logs?no_colors"))[1]


async def test_supervisor_websocket_rejects_supervisor_commands_and_large_messages(supervisor):
    async with connect(f"ws://127.0.0.1:{supervisor.port}/core/websocket", proxy=None) as socket:

        async def exchange(message):
            await socket.send(json.dumps(message))
            return json.loads(await socket.recv())

        await socket.recv()
        assert (await exchange({"type": "auth", "access_token": supervisor.token}))["type"] == "auth_ok"
        assert (await exchange({"id": 1, "type": "ping"}))["type"] == "pong"
        assert (await exchange({"id": 2, "type": "supervisor/api"}))["error"]["code"] == "unauthorized"
        with pytest.raises(ConnectionClosed):
            await exchange({"id": 3, "type": "ping", "padding": "x" * 4 * 1024 * 1024})


@pytest.mark.parametrize(
    "reply",
    [
        {"error": {"code": -32602, "message": "no"}},
        {"result": {"isError": True, "content": [{"type": "text", "text": "a hint"}]}},
        {"result": {"content": [{"type": "text", "text": '{"action": "create"}'}]}},
    ],
)
def test_xiaozhi_ends_turn_on_error_or_action_reply(reply):
    with pytest.raises(TurnEndedError):
        read_result(reply)


@pytest.mark.parametrize("mode", ["cloud", "relay"])
async def test_xiaozhi_completes_handshake_and_closes_above_max_bytes(start_xiaozhi, mode):
    xiaozhi = await start_xiaozhi(mode, max_bytes=500)
    async with connect(xiaozhi.url, proxy=None) as socket:
        for result in (
            {},
            None,
            {"tools": [{"name": "one", "inputSchema": {"type": "object", "$defs": {}}}]},
        ):
            request = json.loads(await socket.recv())
            if result is not None:
                await socket.send(json.dumps({"id": request["id"], "result": result}))
        assert (await xiaozhi.wait_for_session()).tools[0]["inputSchema"] == {"type": "object"}
        await socket.send(json.dumps({"padding": "x" * 500}))
        await socket.wait_closed()
        assert socket.close_code == 1009


async def test_xiaozhi_refuses_a_wrong_token_after_the_upgrade(xiaozhi):
    async with connect(xiaozhi.url + "x", proxy=None) as socket:
        await socket.wait_closed()
        assert socket.close_code == 1008


async def test_relay_does_not_use_connection_that_replaced_another(start_xiaozhi):
    xiaozhi = await start_xiaozhi("relay")
    async with connect(xiaozhi.url, proxy=None) as first, connect(xiaozhi.url, proxy=None):
        await first.wait_closed()
        assert (first.close_code, first.close_reason) == (1000, "新连接替换")
        await wait_until(lambda: len(xiaozhi.connections) == 2)
        assert not xiaozhi.connections[1].usable
