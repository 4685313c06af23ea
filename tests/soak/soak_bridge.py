"""Long-running bridge faults, with real clocks and processes. `SOAK_SECONDS` is the load duration."""

import asyncio
import itertools
import os
import time

import psutil
import pytest

from tests.support.fakes.upstream import TRANSPORTS, FakeUpstream
from tests.support.polling import wait_until
from tests.support.programs import Programs

SOAK_SECONDS = float(os.environ.get("SOAK_SECONDS", "60"))


@pytest.fixture
def start_bridge_without_hass(enter_context, tmp_path):
    programs = Programs(None, None, tmp_path, log_level="warning")
    return lambda xiaozhi, upstream: enter_context(
        programs.run_bridge({"VOICE_ACCESS": "full"}, xiaozhi=xiaozhi, upstream=upstream)
    )


async def test_unresponsive_socket_is_replaced(xiaozhi, enter_context, start_bridge_without_hass):
    await start_bridge_without_hass(xiaozhi, await enter_context(FakeUpstream()))
    await xiaozhi.wait_for_session()
    xiaozhi.pause_reading()
    await xiaozhi.wait_for_session(timeout=40)
    assert (await xiaozhi.execute_tool("echo"))["ok"]


async def test_immediate_close_backs_off(xiaozhi, enter_context, start_bridge_without_hass):
    xiaozhi.immediate_close_code = 4004
    await start_bridge_without_hass(xiaozhi, await enter_context(FakeUpstream()))
    await wait_until(lambda: len(xiaozhi.attempt_times) == 6, timeout=40)
    gaps = [later - earlier for earlier, later in itertools.pairwise(xiaozhi.attempt_times)]
    assert gaps[-1] >= 6


async def test_script_exceeding_response_timeout_completes_once(xiaozhi, start_bridge, ha):
    await start_bridge(
        {"HA_MCP_ENDPOINT": f"{ha.url}/api/mcp", "API_ACCESS_TOKEN": ha.token}, xiaozhi=xiaozhi
    )
    reply = await xiaozhi.execute_tool("script__long_running")
    assert reply["code"] == "still_running"
    await ha.fire_event("test_finish_script")
    assert (await xiaozhi.call_tool("ha_execute", **reply["next"]))["ok"]
    assert await ha.get_value("counter.coffees") == "1"


async def test_call_to_suspended_server_runs_once(xiaozhi, start_server, start_bridge, ha):
    server = await start_server(http=True)
    await start_bridge(xiaozhi=xiaozhi, upstream=server)
    assert (await xiaozhi.execute_tool("get_status", name="床头灯"))["ok"]
    server.suspend_process()
    reply = await xiaozhi.execute_tool("control", action="toggle", name="床头灯")
    assert reply["code"] == "still_running"
    server.resume_process()
    assert (await xiaozhi.call_tool("ha_execute", **reply["next"]))["ok"]
    assert len(await ha.get_calls("light.wo_shi_bedside")) == 1


@pytest.mark.parametrize("path", ["/api/mcp", "/mcp_server/sse"])
async def test_assist_calls_succeed_after_home_assistant_restart(xiaozhi, start_ha, start_bridge, path):
    ha = await start_ha()
    await start_bridge({"HA_MCP_ENDPOINT": ha.url + path, "API_ACCESS_TOKEN": ha.token}, xiaozhi=xiaozhi)
    assert (await xiaozhi.execute_tool("HassTurnOn", name="床头灯"))["ok"]
    await ha.stop()
    assert (await xiaozhi.execute_tool("HassTurnOn", name="床头灯"))["code"] == "unavailable"
    await ha.start()
    assert (await xiaozhi.execute_tool("HassTurnOn", name="床头灯"))["ok"]


@pytest.mark.timeout(SOAK_SECONDS + 120)
@pytest.mark.parametrize("transport", TRANSPORTS)
async def test_fifty_callers_with_restarts_cause_no_duplicates_or_leaks(
    start_xiaozhi, enter_context, start_bridge_without_hass, transport
):
    xiaozhi, upstream = await start_xiaozhi("relay"), await enter_context(FakeUpstream(transport))
    process = psutil.Process((await start_bridge_without_hass(xiaozhi, upstream)).pid)
    successful_texts, resource_samples = set(), []

    async def call_repeatedly(number, deadline):
        session = await xiaozhi.create_session()
        while time.monotonic() < deadline:
            text = f"{number} {time.monotonic()}"
            reply = await session.execute_tool("echo", text=text)
            if reply["ok"]:
                assert reply["result"] == {"text": text}
                successful_texts.add(text)
            else:
                assert reply["code"] in ("outcome_unknown", "unavailable"), reply
            await asyncio.sleep(0.05)

    async def restart_repeatedly(deadline):
        while time.monotonic() < deadline:
            await asyncio.sleep(1)
            await upstream.restart()

    for _ in range(3):
        deadline = time.monotonic() + SOAK_SECONDS / 9
        await asyncio.gather(
            restart_repeatedly(deadline), *(call_repeatedly(number, deadline) for number in range(50))
        )
        await xiaozhi.close_connection(4004)
        assert (await xiaozhi.execute_tool("echo", text=str(deadline)))["ok"]
        resource_samples.append((process.memory_info().rss, process.num_fds()))
    executed_texts = [call["arguments"]["text"] for call in upstream.calls]
    assert len(executed_texts) == len(set(executed_texts))
    assert successful_texts <= set(executed_texts)
    assert resource_samples[-1][0] < resource_samples[0][0] + 8 * 2**20, resource_samples
    assert resource_samples[-1][1] <= resource_samples[0][1] + 8, resource_samples
