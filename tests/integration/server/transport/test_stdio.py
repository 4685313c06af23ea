import asyncio
import json
from asyncio.subprocess import PIPE

import psutil
import pytest

from tests.support.polling import wait_until
from tests.support.processes import make_clean_environment
from tests.support.programs import SERVER

INITIALIZE_PARAMS = {
    "protocolVersion": "2024-11-05",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


@pytest.fixture
async def process(ha, tmp_path):
    env = make_clean_environment(tmp_path, {"HA_URL": ha.url, "HA_TOKEN": ha.token})
    child = await asyncio.create_subprocess_exec(*SERVER, env=env, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    await send_request(child, "initialize", INITIALIZE_PARAMS)
    child.stdin.write(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')
    yield child
    if child.returncode is None:
        child.kill()
        await child.wait()


async def send_request(child, method, params):
    child.stdin.write(
        json.dumps({"jsonrpc": "2.0", "id": "awaited", "method": method, "params": params}).encode() + b"\n"
    )
    await child.stdin.drain()
    while (reply := json.loads(await child.stdout.readline()))["id"] != "awaited":
        assert "error" in reply
    return reply["result"]


async def test_invalid_and_oversized_lines_use_bounded_memory_and_keep_connection(process):
    await send_request(process, "tools/call", {"name": "get_version"})
    initial_rss = psutil.Process(process.pid).memory_info().rss
    process.stdin.write(b"{\n\xff\xfe\x00\n\n" + b"[" * 100_000 + b"\n")
    for _ in range(100):
        process.stdin.write(b"x" * 2**20)
        await process.stdin.drain()
    process.stdin.write(b"\n")
    assert (await send_request(process, "tools/call", {"name": "get_version"}))["content"][0][
        "text"
    ] == "2026.12.2"
    assert psutil.Process(process.pid).memory_info().rss - initial_rss < 40 * 2**20


@pytest.mark.parametrize("stop_method", ["end of input", "SIGTERM"])
async def test_stop_exits_with_status_0_and_no_traceback(process, stop_method):
    process.stdin.write(b'{"jsonrpc":"2.0","id":2,"method":"ping"}\n' * 50)
    if stop_method == "SIGTERM":
        process.terminate()
    else:
        process.stdin.close()
    assert await process.wait() == 0
    assert b"Traceback" not in await process.stderr.read()


def encode_tool_call(request_id, name, **arguments):
    params = {"name": name, "arguments": arguments}
    return (
        json.dumps({"jsonrpc": "2.0", "id": request_id, "method": "tools/call", "params": params}).encode()
        + b"\n"
    )


@pytest.fixture
async def blocked_process(ha, process):
    """The server process, with request 7 waiting for a service call that does not return."""
    await send_request(process, "tools/call", {"name": "get_version"})
    process.stdin.write(encode_tool_call(7, "entity_action", entity_id="switch.blocking", action="toggle"))
    await wait_until(lambda: ha.get_calls("switch.blocking"))
    return process


async def test_cancelled_call_gets_no_response_and_blocks_no_other_call(ha, blocked_process):
    blocked_process.stdin.write(
        b'{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}\n'
    )
    await send_request(blocked_process, "tools/call", {"name": "get_version"})
    await ha.release_blocked_calls()
    await send_request(blocked_process, "tools/call", {"name": "list_integrations"})
    blocked_process.stdin.close()
    assert await blocked_process.stdout.read() == b""
    assert await blocked_process.wait() == 0


async def test_end_of_input_sends_response_for_every_call(blocked_process):
    blocked_process.stdin.write(encode_tool_call(0, "get_version"))
    blocked_process.stdin.close()
    replies = {
        reply["id"]: reply for reply in map(json.loads, (await blocked_process.stdout.read()).splitlines())
    }
    assert replies[0]["result"]["content"][0]["text"] == "2026.12.2"
    assert replies[7]["error"]["message"] == "Connection closed"
    assert await blocked_process.wait() == 0


async def test_pipelined_calls_before_end_of_input_all_return_results(process):
    await send_request(process, "tools/call", {"name": "get_version"})
    process.stdin.write(b"".join(encode_tool_call(request_id, "get_version") for request_id in range(200)))
    process.stdin.close()
    replies = [json.loads(line) for line in (await process.stdout.read()).splitlines()]
    assert sorted(reply["id"] for reply in replies if "result" in reply) == list(range(200))


async def test_closed_stdout_causes_no_traceback(ha, blocked_process):
    blocked_process._transport.get_pipe_transport(1).close()
    await ha.release_blocked_calls()
    blocked_process.stdin.write(encode_tool_call(8, "get_version"))
    blocked_process.stdin.close()
    assert await blocked_process.wait() == 0
    assert b"Traceback" not in await blocked_process.stderr.read()


async def test_list_requests_do_not_load_cryptography(process):
    for method in ("tools/list", "prompts/list", "resources/list"):
        await send_request(process, method, {})
    mapped_paths = [mapping.path for mapping in psutil.Process(process.pid).memory_maps()]
    assert not [path for path in mapped_paths if "cryptography" in path]
