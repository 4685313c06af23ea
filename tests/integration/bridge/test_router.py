"""The three router tools. The fake raises on any reply that XiaoZhi would not pass to the model."""

import asyncio
import json

import pytest

from addon_core.permissions import PREFERRED_AREA_META_KEY, SERVER_NAME
from tests.support.fakes.upstream import ECHO, HOLD, make_text_result, make_tool
from tests.support.fakes.xiaozhi import TurnEndedError, read_result
from tests.support.polling import wait_until
from xiaozhi_bridge.tools import background_calls

STRING_SCHEMA = {"type": "string"}
LAMP = make_tool(
    "light__set_lamp",
    "Set a lamp's brightness or colour.",
    required=["title"],
    title=STRING_SCHEMA,
    area_name=STRING_SCHEMA,
    brightness={"type": "integer"},
    colour={"type": "string", "enum": ["red", *(f"shade{n}" for n in range(99))]},
    domain={"type": "array", "items": STRING_SCHEMA},
    data={"anyOf": [{"type": "object"}, {"type": "null"}]},
)


@pytest.fixture
async def upstream(anyio_backend, start_upstream):
    similar_tools = [
        make_tool("script__get_config"),
        make_tool("scene__get_config"),
        make_tool("ha_remove_entity"),
    ]
    return await start_upstream(tools=[ECHO, HOLD, LAMP, *similar_tools])


def assert_error(reply, code, *values):
    assert (reply["ok"], reply["code"]) == (False, code)
    assert [value for value in values if value not in reply["error"]] == [], reply["error"]


async def fetch_all_pages(xiaozhi, reply):
    pages = [reply]
    while "next" in pages[-1]:
        pages.append(await xiaozhi.call_tool("ha_execute", **pages[-1]["next"]))
    return pages


async def test_discovery_returns_parameters_of_best_candidate(xiaozhi, bridge, caplog):
    reply = await xiaozhi.call_tool(
        "ha_discover", query="把灯调亮", limit="1", context=None, mac_address="aa:bb"
    )
    (best,) = reply["candidates"]
    assert (best["name"], best["required"]) == ("light__set_lamp", ["title"])
    assert best["parameters"]["brightness"] == {"type": "integer"}
    assert "all 100 values" in best["parameters"]["colour"]["more"]
    assert (
        "Capability discovery '把灯调亮' returned 0 recipe(s) and 1 tool(s): light__set_lamp" in caplog.text
    )
    assert (await xiaozhi.call_tool("ha_discover", query="qqqq"))["candidates"] == []
    assert_error(await xiaozhi.call_tool("ha_discover", query=" "), "invalid_input", "query", "required")
    assert_error(await xiaozhi.call_tool("ha_discover", query="灯" * 5000), "invalid_input", "query", "1000")


async def test_help_returns_complete_input_schema(xiaozhi, bridge, caplog):
    reply = await xiaozhi.call_tool("ha_get_tool_help", tool_name="set_lamp")
    assert reply["tool"]["inputSchema"] == LAMP["inputSchema"]
    assert "Serving full help for HA tool: light__set_lamp" in caplog.text


async def test_all_tools_of_paginated_catalog_are_discoverable(xiaozhi, start_upstream, run_bridge, caplog):
    words = [f"zu{a}{b}ka" for a in "bdfgklmnprstvwzhjcxq" for b in "aeioulmnrs"]
    tools = [make_tool(f"get_{word}", f"Read the {word} meter. " + "Details. " * 60) for word in words]
    await run_bridge(xiaozhi, await start_upstream(tools=tools))
    for word in words:
        reply = await xiaozhi.call_tool("ha_discover", query=word, limit=8)
        assert reply["candidates"][0]["name"] == f"get_{word}"
    assert len(xiaozhi.frames[1].encode()) < 4000
    assert "Agentic tool router ready: 200 HA tools cached, exposing 3 loop tools to XiaoZhi" in caplog.text


async def test_unambiguous_names_and_arguments_are_normalized(xiaozhi, upstream, bridge):
    normalized = {"title": "5", "area_name": "书房", "brightness": 40, "colour": "red", "domain": ["light"]}
    unnormalized = {
        "Title": 5,
        "areaName": "书房",
        "brightness": "四十",
        "colour": "RED",
        "domain": "light",
        "data": "",
    }
    calls = [
        ("ha_execute", {"tool_name": "light__set_lamp", "arguments": json.dumps(normalized)}),
        ("ha_execute", {"tool_name": " Set_Lamp ", "arguments": unnormalized | {"unused": None}}),
        ("ha_execute", {"tool_name": "light.set_lamp", "arguments": "", **normalized}),
        (
            "ha_execute",
            {"tool_name": "assist__light__set_lamp", "arguments": normalized, "mac_address": "aa"},
        ),
    ]
    for name, arguments in calls:
        assert await xiaozhi.call_tool(name, **arguments) == {"ok": True, "result": normalized}
    # The self-hosted backend refuses unlisted names, but another caller may send them.
    calls = [
        ("ha_call_tool", {"tool_name": "light__set_lamp", "arguments": normalized}),
        ("light__set_lamp", normalized),
    ]
    for name, arguments in calls:
        with pytest.raises(TurnEndedError):
            await xiaozhi.call_tool(name, **arguments)
        response = await xiaozhi.send_request("tools/call", {"name": name, "arguments": arguments})
        assert json.loads(read_result(response)) == {"ok": True, "result": normalized}
    assert {call["name"] for call in upstream.calls} == {"light__set_lamp"}


async def test_invalid_call_returns_schema_and_is_not_sent(xiaozhi, upstream, bridge):
    for arguments, expected_values in [
        ({"title": ""}, ["title"]),
        ({"title": "a", "aera_name": "书房"}, ["aera_name", "area_name"]),
        ({"title": "a", "brightness": "bright"}, ["brightness", "integer"]),
        ({"title": "a", "colour": "teal"}, ["colour", "values"]),
        ({"title": "a", "data": '{"a":' * 300 + "1" + "}" * 300}, ["64"]),
    ]:
        reply = await xiaozhi.execute_tool("set_lamp", **arguments)
        assert_error(reply, "invalid_input", *expected_values)
        assert reply["tool"]["parameters"].keys() == LAMP["inputSchema"]["properties"].keys()
    assert (await xiaozhi.execute_tool("get_config"))["candidates"] == [
        "script__get_config",
        "scene__get_config",
    ]
    assert (await xiaozhi.execute_tool("entity"))["code"] == "not_found"
    assert "echo" in (await xiaozhi.execute_tool("eccho"))["candidates"]
    reply = await xiaozhi.call_tool("ha_execute", tool_name="echo", arguments="{oops")
    assert_error(reply, "invalid_input", "arguments", "JSON object")
    reply = await xiaozhi.call_tool("ha_execute", tool_name="echo", arguments={"text": "a"}, text="b")
    assert_error(reply, "invalid_input", "arguments", "once")
    assert not upstream.calls


IMAGE = {"type": "image", "data": "QUJD", "mimeType": "image/png"}


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (make_text_result({"action": "created"}), {"ok": True, "result": {"action": "created"}}),
        (make_text_result(""), {"ok": True, "result": ""}),
        ({"content": [], "structuredContent": {"a": 1}}, {"ok": True, "result": {"a": 1}}),
        (
            {"content": [IMAGE, {"type": "text", "text": "[1]"}]},
            {"ok": True, "result": ["[image left out]", [1]]},
        ),
        (make_text_result("[" * 500 + "]" * 500), {"ok": True, "result": "[" * 500 + "]" * 500}),
        (make_text_result("Jammed", True), {"ok": False, "error": "Jammed", "code": "failed"}),
        (
            make_text_result(
                {"error": "Two match", "code": "ambiguous", "candidates": [1, 2], "action": "on"}, True
            ),
            {
                "ok": False,
                "error": "Two match",
                "code": "ambiguous",
                "candidates": [1, 2],
                "attempted_action": "on",
            },
        ),
        (
            make_text_result({"success": False, "error": {"code": "GONE", "message": "No lamp"}}),
            {"ok": False, "error": "No lamp", "code": "GONE"},
        ),
        ({"error": {"code": -32603, "message": "Broke"}}, {"ok": False, "error": "Broke", "code": "failed"}),
    ],
)
async def test_every_result_type_is_converted_to_reply(xiaozhi, upstream, bridge, result, expected):
    upstream.results["echo"] = result
    assert await xiaozhi.execute_tool("echo") == expected


async def test_malformed_result_reports_outcome_unknown(xiaozhi, upstream, bridge):
    upstream.results["echo"] = {"content": 5}
    assert (await xiaozhi.execute_tool("echo"))["code"] == "outcome_unknown"
    assert len(upstream.calls) == 1


@pytest.mark.parametrize("limit", [2048, 8000])
async def test_long_list_is_paginated_without_loss(start_xiaozhi, upstream, run_bridge, limit):
    xiaozhi = await start_xiaozhi("relay", max_bytes=limit)
    await run_bridge(xiaozhi, upstream, MAX_MESSAGE_BYTES=str(limit))
    sensors = [{"id": f"sensor.s{n}", "name": f'客厅"温度"传感器{n}'} for n in range(500)]
    upstream.results["echo"] = make_text_result({"sensors": sensors, "total": 500})
    pages = await fetch_all_pages(xiaozhi, await xiaozhi.execute_tool("echo"))
    assert pages[0]["result"]["total"] == 500
    assert [sensor for page in pages for sensor in page["result"]["sensors"]] == sensors
    assert (len(xiaozhi.connections), len(upstream.calls)) == (1, 1)
    assert (await xiaozhi.execute_tool("ha_continue", cursor="0000-2"))["code"] == "not_found"


async def test_every_page_of_long_error_is_an_error(xiaozhi, upstream, bridge):
    upstream.results["echo"] = make_text_result("坏了\n" * 9000, is_error=True)
    pages = await fetch_all_pages(xiaozhi, await xiaozhi.execute_tool("echo"))
    assert {page["ok"] for page in pages} == {False}
    assert "".join(page["error"] for page in pages) == "坏了\n" * 9000


async def test_slow_call_reports_still_running_and_runs_once(xiaozhi, upstream, bridge, monkeypatch):
    await xiaozhi.wait_for_session()
    monkeypatch.setattr(background_calls, "RESPONSE_TIMEOUT", 0.1)
    reply = await xiaozhi.execute_tool("hold")
    assert (reply["ok"], reply["code"]) == (False, "still_running")
    assert await xiaozhi.execute_tool("hold") == reply
    assert await xiaozhi.call_tool("ha_execute", **reply["next"]) == reply
    monkeypatch.undo()
    upstream.released.set()
    for _ in range(2):
        assert await xiaozhi.call_tool("ha_execute", **reply["next"]) == {"ok": True, "result": {}}
    assert len(upstream.calls) == 1


async def test_call_above_max_running_calls_is_rejected(xiaozhi, upstream, bridge):
    calls = [
        asyncio.create_task(xiaozhi.execute_tool("hold")) for _ in range(background_calls.MAX_RUNNING_CALLS)
    ]
    await wait_until(lambda: len(upstream.calls) == len(calls))
    assert_error(await xiaozhi.execute_tool("echo"), "unavailable", str(background_calls.MAX_RUNNING_CALLS))
    upstream.released.set()
    assert all(reply["ok"] for reply in await asyncio.gather(*calls))


@pytest.mark.parametrize(("name", "meta"), [(SERVER_NAME, "书房"), ("another", None)])
async def test_preferred_area_is_sent_only_to_native_server(xiaozhi, start_upstream, run_bridge, name, meta):
    upstream = await start_upstream(name=name)
    await run_bridge(xiaozhi, upstream, ROOM="书房")
    await xiaozhi.execute_tool("echo")
    assert upstream.calls[0].get("_meta", {}).get(PREFERRED_AREA_META_KEY) == meta
    assert ("书房" in (await xiaozhi.wait_for_session()).tools[2]["description"]) == (meta is None)
    assert {headers["X-Hass-Access"] for headers in upstream.request_headers} == {"full"}


async def test_codes_are_redacted_from_replies_log_and_call_log(xiaozhi, upstream, bridge, caplog):
    upstream.results["echo"] = make_text_result(
        {"entity": {"access_token": "camera582917", "code": "582917"}}
    )
    await xiaozhi.execute_tool("echo")
    await xiaozhi.execute_tool("set_lamp", title="a", data={"code": "582917"}, brightness="582917x")
    await xiaozhi.execute_tool("set_lamp", title="unlock", data='{"value": 582917}')
    await xiaozhi.call_tool("ha_discover", query="用密码五八二九一七开锁", context="582917")
    await xiaozhi.call_tool("ha_discover", query="disarm with 58 29 17")
    for code in ("582917", "opensesame"):
        call = {"tool_name": "set_lamp", "arguments": {"title": f"echoes {code}", "data": {"code": code}}}
        assert (await xiaozhi.call_tool("ha_execute", **call, purpose=f"try {code}"))["ok"]
    call["arguments"] = json.dumps(call["arguments"])
    await xiaozhi.call_tool("ha_execute", **call, purpose="try opensesame")
    assert upstream.calls[-1]["arguments"]["data"] == {"code": "opensesame"}
    all_output = caplog.text + "".join(xiaozhi.frames) + repr(list(bridge.call_log))
    assert not [code for code in ("582917", "五八二九", "58 29", "opensesame") if code in all_output]
    assert "Agent loop executing HA tool: light__set_lamp (***)" in caplog.text
    reply = await xiaozhi.execute_tool("set_lamp", title="a", data={"code": "***"})
    assert_error(reply, "invalid_input", "***")


@pytest.mark.parametrize("text", ["warm white at 3000K", "把色温调到2700"])
async def test_ordinary_text_is_not_redacted(xiaozhi, bridge, caplog, text):
    arguments = {"title": text, "brightness": 2700}
    reply = await xiaozhi.call_tool("ha_execute", tool_name="set_lamp", arguments=arguments, purpose=text)
    await xiaozhi.call_tool("ha_discover", query=text)
    assert reply["result"] == arguments
    assert caplog.text.count(text) == 2
    assert "***" not in repr(list(bridge.call_log))


async def test_home_access_offers_no_tool_of_unknown_server(xiaozhi, upstream, run_bridge, caplog):
    await run_bridge(xiaozhi, upstream, VOICE_ACCESS="home")
    assert_error(await xiaozhi.execute_tool("echo"), "refused", "VOICE_ACCESS")
    assert (await xiaozhi.call_tool("ha_discover", query="repeat a text"))["candidates"] == []
    assert "VOICE_ACCESS" in (await xiaozhi.wait_for_session()).tools[2]["description"]
    assert "set VOICE_ACCESS to full" in caplog.text
    assert not upstream.calls


async def test_call_log_retains_last_100_calls(xiaozhi, bridge):
    for _ in range(105):
        await xiaozhi.execute_tool("echo", text="灯")
    await xiaozhi.call_tool("ha_discover")
    newest, previous, *rest = bridge.call_log
    assert (newest.endpoint_name, newest.tool_name, newest.ok, newest.error_code) == (
        "main",
        "ha_discover",
        False,
        "invalid_input",
    )
    assert previous.ok
    assert json.loads(previous.arguments_json) == {"tool_name": "echo", "arguments": {"text": "灯"}}
    assert len(rest) == 98
