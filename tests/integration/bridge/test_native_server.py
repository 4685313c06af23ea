"""The bridge process with this project's server (native adapter) and a real Home Assistant."""

import asyncio
import json

import pytest

from addon_core.permissions import SERVER_NAME
from tests.support.fakes.upstream import ECHO, make_tool
from tests.support.fakes.xiaozhi import FakeXiaoZhi
from tests.support.home_assistant.process import LOCK_CODE
from tests.support.polling import wait_until
from tests.support.tokens import generate_secret
from xiaozhi_bridge.xiaozhi.connection import ConnectionTimeouts


@pytest.fixture(scope="module")
async def server(anyio_backend, programs):
    async with programs.run_server({"MCP_AUTH_TOKEN": generate_secret()}, http=True) as running:
        yield running


@pytest.fixture(scope="module")
async def speaker(programs, server):
    async with (
        FakeXiaoZhi(max_bytes=8000) as xiaozhi,
        programs.run_bridge({"ROOM": "卧室"}, xiaozhi=xiaozhi, upstream=server) as xiaozhi.bridge,
    ):
        await xiaozhi.bridge.wait_for_log("Agentic tool router ready")
        yield xiaozhi


@pytest.mark.parametrize("language", ["zh", "en", "de"])
async def test_execute_description_contains_everyday_signatures(xiaozhi, server, run_bridge, language):
    await run_bridge(xiaozhi, server, API_ACCESS_TOKEN=server.token, LANGUAGE=language)
    description = (await xiaozhi.wait_for_session()).tools[2]["description"]
    assert "control(action, name?, area?" in description
    assert "get_status(name?" in description
    for signature in ("when?, duration?)", "list_timers()", "cancel_timer(name?", "announce(message, name?"):
        assert signature in description
    assert {"zh": "控制", "en": "Control", "de": "Steuert"}[language] in description
    assert '{"tool_name":"control","arguments":{"action":"on"' in description
    assert "minimum" not in xiaozhi.frames[1]
    assert "additionalProperties" not in xiaozhi.frames[1]
    assert len(xiaozhi.frames[1].encode()) < 7000


@pytest.mark.parametrize(
    ("arguments", "entity", "state"),
    [
        ({"action": "on", "name": "床头灯", "area": "", "exclude": []}, "light.wo_shi_bedside", "on"),
        ({"action": "set", "name": "目标湿度", "value": 40}, "input_number.target_humidity", "40.0"),
        ({"action": "set", "name": "净化器模式", "value": "睡眠"}, "select.wo_shi_purifier_mode", "睡眠"),
        ({"action": "on", "name": "晚安模式"}, "light.ke_ting_floor_lamp", "off"),
    ],
)
async def test_everyday_request_takes_one_call(speaker, ha, arguments, entity, state):
    assert (await speaker.execute_tool("control", **arguments))["ok"]
    assert len(speaker.frames[-1].encode()) < 1000
    await ha.wait_for_state(entity, state)


async def test_similar_name_is_suggested_and_not_switched(speaker, ha):
    reply = await speaker.execute_tool("control", action="off", name="书房插线板")
    assert not reply["ok"]
    assert "书房插座" in str(reply["candidates"])
    assert await ha.get_calls() == []


async def test_preferred_area_selects_curtain(speaker, ha):
    assert (await speaker.execute_tool("control", action="on", name="窗帘"))["ok"]
    assert [call["entity_id"] for call in await ha.get_calls()] == ["cover.wo_shi_curtain"]


async def test_default_home_access_is_enforced_by_server(speaker, ha):
    reply = await speaker.execute_tool("control", action="unlock", name="Back Door Lock")
    assert not reply["ok"]
    assert "expose" in json.dumps(reply).lower()
    for name, arguments in [
        ("restart_ha", {}),
        ("call_service_tool", {"domain": "homeassistant", "service": "reload_all"}),
    ]:
        reply = await speaker.execute_tool(name, **arguments)
        assert not reply["ok"]
        assert "VOICE_ACCESS" in str(reply)
    assert await ha.get_calls() == []


async def test_lock_code_unlocks_and_is_redacted(speaker, ha):
    arguments = {"action": "unlock", "name": "Safe", "data": {"code": LOCK_CODE}}
    assert (
        await speaker.call_tool("ha_execute", tool_name="control", arguments=arguments, purpose=LOCK_CODE)
    )["ok"]
    assert await ha.get_value("lock.safe") == "unlocked"
    assert LOCK_CODE not in speaker.bridge.log + "".join(speaker.frames)


@pytest.mark.parametrize("access", ["home", "full"])
async def test_description_lists_exposed_devices_with_preferred_area_first(
    xiaozhi, server, run_bridge, access
):
    await run_bridge(xiaozhi, server, API_ACCESS_TOKEN=server.token, VOICE_ACCESS=access, ROOM="主卧")
    description = (await xiaozhi.wait_for_session()).tools[2]["description"]
    first_line = description.partition("已公开的设备")[2].splitlines()[1]
    assert first_line.startswith("卧室: ")
    assert "床头灯" in first_line
    assert "Kaffeemaschine" in description
    assert not [name for name in ("NAS", "Back Door", "Server Rack", "Empty Room") if name in description]


async def test_rename_reconnects_only_after_conversation(xiaozhi, server, run_bridge, ha):
    timeouts = ConnectionTimeouts(relist_timeout=0, conversation_timeout=1.5)
    bridge = await run_bridge(xiaozhi, server, timeouts, API_ACCESS_TOKEN=server.token)
    await xiaozhi.wait_for_session()

    async def has_notified():
        await bridge.upstream.refresh_home(5)
        return "list_changed" in xiaozhi.frames[-1]

    await ha.send_command("config/entity_registry/update", entity_id="light.porch", name="Veranda")
    try:
        await wait_until(has_notified)
        for _ in range(10):
            await xiaozhi.execute_tool("get_entity", entity_id="light.porch")
            await asyncio.sleep(0.2)
        assert len(xiaozhi.connections) == 1
        await wait_until(lambda: len(xiaozhi.connections) == 2)
        assert "Veranda" in (await xiaozhi.wait_for_session()).tools[2]["description"]
    finally:
        await ha.send_command("config/entity_registry/update", entity_id="light.porch", name=None)


async def test_requests_are_redacted_by_target(xiaozhi, server, run_bridge, ha, caplog):
    bridge = await run_bridge(xiaozhi, server, API_ACCESS_TOKEN=server.token)
    await xiaozhi.wait_for_session()
    arguments_by_secret = {
        "A7K9Q2": {"action": "unlock", "name": "Safe", "value": "A7K9Q2"},
        "471": {"action": "on", "name": "safe", "value": 471},
        "plum tree": {"action": "set", "name": "Wi-Fi Password", "value": "plum tree"},
        "walnut": {"action": "set", "name": "text.wifi_password", "data": '{"value": "walnut"}'},
        "quince": {"action": "set", "name": "Netzschlüssel", "value": "quince"},
    }
    for secret, arguments in arguments_by_secret.items():
        await xiaozhi.call_tool(
            "ha_execute", tool_name="control", arguments=arguments, purpose=f"use {secret}"
        )
    await xiaozhi.call_tool("ha_discover", query="open the Safe with 471")
    arguments = {"action": "set", "name": "客厅吸顶灯", "value": "3000K"}
    await xiaozhi.call_tool("ha_execute", tool_name="control", arguments=arguments, purpose="把色温调到2700")
    page_text = " ".join(record.arguments_json for record in bridge.call_log)
    log_text = " ".join(record.getMessage() for record in caplog.records if "router" in record.name)
    assert not [secret for secret in arguments_by_secret if secret in page_text + log_text]
    assert [text for text in ("Safe", "3000K", "把色温调到2700") if text not in page_text] == []
    assert "control (把色温调到2700)" in log_text


async def test_value_of_undeclared_type_reaches_server(xiaozhi, start_upstream, run_bridge):
    control = make_tool("control", area={"type": "string"})
    upstream = await start_upstream(name=SERVER_NAME, tools=[control])
    await run_bridge(xiaozhi, upstream)
    assert (await xiaozhi.execute_tool("control", area=["a", "b"]))["result"] == {"area": ["a", "b"]}


async def test_bridge_pages_are_followed_by_server_pages(xiaozhi, server, run_bridge, ha):
    await run_bridge(xiaozhi, server, API_ACCESS_TOKEN=server.token, VOICE_ACCESS="full")
    rows = [f"第{number}行" for number in range(5000)]
    await ha.set_state("sensor.long_table", 1, rows=rows)
    call = {"tool_name": "get_entity", "arguments": {"entity_id": "sensor.long_table", "detailed": True}}
    tools, received_rows = set(), []
    try:
        while call:
            tools.add(call["tool_name"])
            reply = await xiaozhi.call_tool("ha_execute", **call)
            received_rows += reply["result"].get("attributes", {}).get("rows", [])
            call = reply.get("next")
    finally:
        await ha.remove_state("sensor.long_table")
    assert tools == {"get_entity", "ha_continue", "get_more"}
    assert received_rows == rows


async def test_every_server_url_works_after_restart(start_xiaozhi, start_server, run_bridge):
    server = await start_server({"MCP_AUTH_TOKEN": generate_secret()}, http=True)
    private_path, speakers = f"/private_{server.token}", []
    for path, token in [
        ("/mcp", server.token),
        ("/sse", server.token),
        (private_path, ""),
        (f"{private_path}/sse", ""),
    ]:
        speakers.append(await start_xiaozhi())
        await run_bridge(speakers[-1], server.base_url + path, API_ACCESS_TOKEN=token)
        assert (await speakers[-1].execute_tool("get_entity", entity_id="light.porch"))["ok"]
    server.kill()
    await server.start()
    for speaker in speakers:
        assert (await speaker.execute_tool("get_entity", entity_id="light.porch"))["ok"]
        assert not (await speaker.execute_tool("get_entity", entity_id="switch.nas"))["ok"]


async def test_no_tool_is_offered_when_server_missed_access_header(xiaozhi, start_upstream, run_bridge):
    upstream = await start_upstream(name=SERVER_NAME, tools=[ECHO, make_tool("restart_ha", read_only=False)])
    await run_bridge(xiaozhi, upstream, VOICE_ACCESS="home")
    for name in ("restart_ha", "echo"):
        assert (await xiaozhi.execute_tool(name))["code"] == "refused"
    assert not upstream.calls
