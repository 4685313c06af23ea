"""The connection to XiaoZhi: protocol dialects, close codes and malformed frames."""

import asyncio
import json
from itertools import pairwise

import pytest

from addon_core.backoff import Backoff
from tests.support.fakes.upstream import FakeUpstream, make_tool
from tests.support.polling import wait_until
from xiaozhi_bridge.xiaozhi.connection import ConnectionTimeouts

SEARCH_TOOL = make_tool("ha_search", query={"type": "string"})


@pytest.fixture
def delays(monkeypatch):
    """Record each backoff delay, and shorten the actual wait by a factor of 100."""
    recorded_delays, get_next_delay = [], Backoff.get_next_delay

    def record_delay(backoff):
        recorded_delays.append(get_next_delay(backoff))
        return recorded_delays[-1] / 100

    monkeypatch.setattr(Backoff, "get_next_delay", record_delay)
    return recorded_delays


async def test_requests_work_in_any_order_and_handshake_can_repeat(start_xiaozhi, upstream, run_bridge):
    xiaozhi = await start_xiaozhi(handshake=False)
    await run_bridge(xiaozhi, upstream)
    assert (await xiaozhi.execute_tool("echo"))["ok"]
    assert (await xiaozhi.send_request("ping"))["result"] == {}
    connection = xiaozhi.connections[0]
    for requested_version, expected_version in [
        ("2025-06-18", "2025-06-18"),
        ("1999", "2024-11-05"),
        (None, "2024-11-05"),
    ]:
        list_response = await connection.start_request(
            {"jsonrpc": "2.0", "id": 0, "method": "tools/list", "params": None}
        )
        names = [entry["name"] for entry in (await list_response)["result"]["tools"]]
        assert names == ["ha_discover", "ha_get_tool_help", "ha_execute"]
        response = await xiaozhi.send_request("initialize", {"protocolVersion": requested_version})
        assert response["result"]["protocolVersion"] == expected_version
    assert (await xiaozhi.send_request("prompts/list"))["error"]["code"] == -32601


async def test_relay_devices_get_own_replies_while_one_call_blocks(start_xiaozhi, upstream, run_bridge):
    xiaozhi = await start_xiaozhi("relay")
    await run_bridge(xiaozhi, upstream)
    blocked_call = asyncio.create_task(xiaozhi.execute_tool("hold"))

    async def call_from_device(number):
        return await (await xiaozhi.create_session()).execute_tool("echo", text=f"device {number}")

    replies = await asyncio.gather(*map(call_from_device, range(50)))
    assert [reply["result"]["text"] for reply in replies] == [f"device {n}" for n in range(50)]
    assert not blocked_call.done()
    upstream.released.set()
    assert (await blocked_call)["ok"]


@pytest.mark.parametrize(
    ("code", "reason", "expected_log"),
    [
        (1000, "新连接替换", "Another client took over"),
        (1000, "", "code 1000"),
        (1008, "", "refuses the endpoint's token"),
        (1009, "", "MAX_MESSAGE_BYTES"),
        (4004, "Internal server error", "code 4004"),
        (None, "", "connection dropped"),
    ],
)
async def test_bridge_reconnects_after_close(xiaozhi, bridge, delays, caplog, code, reason, expected_log):
    await xiaozhi.wait_for_session()
    if code:
        await xiaozhi.close_connection(code, reason)
    else:
        xiaozhi.abort_connection()
    assert (await xiaozhi.execute_tool("echo"))["ok"]
    assert expected_log in caplog.text
    assert len(delays) == 1
    assert delays[0] < 2
    assert xiaozhi.connections[0].closed_at <= xiaozhi.connections[1].opened_at


async def test_bridge_reconnects_after_ping_timeout(xiaozhi, upstream, run_bridge, delays, caplog):
    await run_bridge(xiaozhi, upstream, ConnectionTimeouts(ping_timeout=0.2))
    await xiaozhi.wait_for_session()
    xiaozhi.pause_reading()
    assert (await xiaozhi.execute_tool("echo"))["ok"]
    assert "stopped answering" in caplog.text


async def test_bridge_reconnects_after_idle_timeout(xiaozhi, upstream, run_bridge, delays):
    await run_bridge(xiaozhi, upstream, ConnectionTimeouts(idle_timeout=0.1))
    await xiaozhi.send_request("ping")
    await wait_until(lambda: len(xiaozhi.connections) == 2)
    assert (await xiaozhi.execute_tool("echo"))["ok"]


@pytest.mark.parametrize(
    ("fault", "value", "cause"),
    [
        ("immediate_close_code", 4004, "closed"),
        ("token", "another", "endpoint_rejected"),
        ("reject_status", 401, "endpoint_rejected"),
        ("reject_status", 404, "endpoint_path"),
        ("reject_status", 503, "server_error"),
    ],
)
async def test_repeated_failure_backs_off_and_is_logged_once(
    xiaozhi, upstream, run_bridge, delays, caplog, fault, value, cause
):
    original_value = getattr(xiaozhi, fault)
    setattr(xiaozhi, fault, value)
    status = (await run_bridge(xiaozhi, upstream)).connections[0].status
    await wait_until(lambda: len(delays) >= 4 and status.cause == cause)
    assert all(later > 1.4 * earlier for earlier, later in pairwise(delays[:4]))
    assert len({later / earlier for earlier, later in pairwise(delays)}) > 1
    assert (
        sum(record.levelname == "WARNING" and record.name.startswith("xiaozhi") for record in caplog.records)
        == 1
    )
    setattr(xiaozhi, fault, original_value)
    assert (await xiaozhi.execute_tool("echo"))["ok"]
    assert status.is_connected


async def test_socket_without_messages_is_replaced_once(start_xiaozhi, upstream, run_bridge):
    xiaozhi = await start_xiaozhi("relay", handshake=False)
    await run_bridge(xiaozhi, upstream, ConnectionTimeouts(registration_timeout=0.05, idle_timeout=0.01))
    await wait_until(lambda: len(xiaozhi.connections) == 2)
    assert xiaozhi.connections[0].socket.close_code == 1000
    call = asyncio.create_task(xiaozhi.execute_tool("hold"))
    await wait_until(lambda: upstream.calls)
    upstream.released.set()
    assert (await call)["ok"]
    assert len(xiaozhi.connections) == 2


async def test_relay_serves_calls_after_silent_drop_and_early_request(
    start_xiaozhi, upstream, run_bridge, delays
):
    xiaozhi = await start_xiaozhi("relay")
    xiaozhi.stale_close_seconds = 0
    await run_bridge(xiaozhi, upstream, ConnectionTimeouts(registration_timeout=1, relist_timeout=0.05))
    await wait_until(lambda: len(xiaozhi.connections) == 2 and xiaozhi.connections[1].first_session)
    xiaozhi.drop_silently()
    assert (await xiaozhi.execute_tool("echo"))["ok"]
    _, _, unregistered, renewed = xiaozhi.connections
    assert any("serverInfo" in frame for frame in unregistered.frames)
    assert unregistered.socket.close_code == 1000
    announcements = [message for message in map(json.loads, renewed.frames) if message.get("id") is None]
    assert [len(message["result"]["tools"]) for message in announcements] == [3]


async def test_cloud_socket_with_messages_is_not_replaced(xiaozhi, upstream, run_bridge):
    await run_bridge(xiaozhi, upstream, ConnectionTimeouts(registration_timeout=0.5, relist_timeout=0))
    await xiaozhi.wait_for_session()
    await asyncio.sleep(0.8)
    assert len(xiaozhi.connections) == 1


async def test_closing_one_endpoint_does_not_affect_others(
    start_xiaozhi, upstream, run_bridge, delays, caplog
):
    speakers = [await start_xiaozhi() for _ in range(3)]
    endpoints = [{"name": f"speaker {n}", "url": speaker.url} for n, speaker in enumerate(speakers[1:])]
    await run_bridge(speakers[0], upstream, ENDPOINTS=json.dumps(endpoints))
    blocked_call = asyncio.create_task(speakers[2].execute_tool("hold"))
    await speakers[1].wait_for_session()
    await speakers[1].close_connection(4004)
    for speaker in speakers:
        assert (await speaker.execute_tool("echo"))["ok"]
    upstream.released.set()
    assert (await blocked_call)["ok"]
    assert [len(speaker.connections) for speaker in speakers] == [1, 2, 1]
    assert caplog.text.count("HA MCP transport selected") == 1


async def test_reply_to_aborted_connection_is_not_sent_on_new_one(xiaozhi, upstream, bridge, delays):
    call = asyncio.create_task(xiaozhi.execute_tool("hold"))
    await wait_until(lambda: upstream.calls)
    xiaozhi.abort_connection()
    with pytest.raises(ConnectionError):
        await call
    await xiaozhi.wait_for_session()
    upstream.released.set()
    assert (await xiaozhi.execute_tool("echo", text="mine"))["result"] == {"text": "mine"}
    assert len(xiaozhi.connections[1].frames) == 3  # the handshake and the echo, but no reply to the old call


async def test_cloud_connection_reconnects_when_tool_list_changes(xiaozhi, enter_context, run_bridge, delays):
    upstream = FakeUpstream(tools=[SEARCH_TOOL])
    await run_bridge(xiaozhi, upstream, ConnectionTimeouts(relist_timeout=0.1))
    assert "ha_discover" in (await xiaozhi.wait_for_session()).tools[2]["description"]
    await enter_context(upstream)
    await wait_until(lambda: len(xiaozhi.connections) == 2)
    assert "notifications/tools/list_changed" in xiaozhi.connections[0].frames[-1]
    assert "ha_search(query?)" in (await xiaozhi.wait_for_session()).tools[2]["description"]


async def test_relay_connection_stays_open_when_tool_list_changes(
    start_xiaozhi, enter_context, run_bridge, delays
):
    xiaozhi, upstream = await start_xiaozhi("relay"), FakeUpstream(tools=[SEARCH_TOOL])
    await run_bridge(xiaozhi, upstream, ConnectionTimeouts(relist_timeout=0))
    await xiaozhi.wait_for_session()
    await enter_context(upstream)
    await wait_until(lambda: "list_changed" in xiaozhi.frames[-1])
    assert "ha_search(query?)" in (await xiaozhi.create_session()).tools[2]["description"]
    assert len(xiaozhi.connections) == 1


def make_call_frame(arguments):
    return (
        '{"jsonrpc":"2.0","id":77,"method":"tools/call","params":{"name":"echo","arguments":'
        + arguments
        + "}}"
    )


MALFORMED_FRAMES = {
    "not JSON": ("hello", None, -32700),
    "empty": ("", None, -32700),
    "cut off": (make_call_frame("{")[:-2], 77, -32700),
    "binary": (b"\xff\x00\xfe", None, -32700),
    "batch": ('[{"jsonrpc":"2.0","id":77,"method":"ping"}]', None, -32600),
    "object as id": ('{"id":{},"method":"ping"}', None, -32600),
    "long id": (json.dumps({"id": "x" * 9000, "method": "ping"}), None, -32600),
    "no method": ('{"id":77}', 77, -32601),
    "list as params": ('{"id":77,"method":"tools/call","params":[1]}', 77, -32602),
    "deep": (make_call_frame("[" * 100 + "]" * 100), 77, -32602),
    "very deep": (make_call_frame("[" * 100_000 + "]" * 100_000), 77, -32700),
    "oversized": (make_call_frame(json.dumps({"text": "x" * 2_000_000})), 77, -32600),
    "oversized, id last": (json.dumps({"params": {"id": 1, "text": "x" * 300_000}, "id": 77}), 77, -32600),
}


async def test_malformed_frames_get_errors_and_connection_stays_open(xiaozhi, upstream, bridge):
    connection = (await xiaozhi.wait_for_session()).connection
    for name, (frame, request_id, code) in MALFORMED_FRAMES.items():
        connection.frames.clear()
        await connection.send_message(frame)
        reply = json.loads((await wait_until(lambda: connection.frames))[0])
        assert (reply["id"], reply["error"]["code"]) == (request_id, code), name
    connection.frames.clear()
    await connection.send_message(
        {"jsonrpc": "2.0", "id": 5, "error": {"code": -32001, "message": "no"}, "result": None}
    )
    await connection.send_message({"jsonrpc": "2.0", "method": "notifications/cancelled"})
    assert (await xiaozhi.execute_tool("echo"))["ok"]
    assert (len(connection.frames), len(xiaozhi.connections), len(upstream.calls)) == (1, 1, 1)


async def test_frame_above_max_frame_bytes_causes_one_reconnect(xiaozhi, bridge, delays, caplog):
    connection = (await xiaozhi.wait_for_session()).connection
    await asyncio.gather(connection.send_message("x" * 9 * 2**20), return_exceptions=True)
    await wait_until(lambda: len(xiaozhi.connections) == 2)
    assert (await xiaozhi.execute_tool("echo"))["ok"]
    assert "too large" in caplog.text
