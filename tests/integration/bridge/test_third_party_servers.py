"""The bridge process with Home Assistant's built-in server (assist adapter) and ha-mcp (generic adapter)."""

import json
from contextlib import asynccontextmanager

import pytest

from tests.support.fakes.xiaozhi import FakeXiaoZhi
from tests.support.home_assistant.process import ALARM_CODE, LOCK_CODE


@asynccontextmanager
async def run_bridge_process(programs, **settings):
    """Start a bridge with two endpoints: the yielded one has no room, and `.in_bedroom` has one."""
    async with FakeXiaoZhi(max_bytes=8000) as xiaozhi, FakeXiaoZhi("relay", max_bytes=8000) as in_bedroom:
        settings["ENDPOINTS"] = json.dumps([{"name": "bedroom", "url": in_bedroom.url, "room": "卧室"}])
        async with programs.run_bridge(settings, xiaozhi=xiaozhi) as xiaozhi.bridge:
            xiaozhi.in_bedroom = in_bedroom
            await xiaozhi.bridge.wait_for_log("Agentic tool router ready")
            yield xiaozhi


@pytest.fixture(scope="module", params=["/api/mcp", "/mcp_server/sse"])
async def built_in(request, anyio_backend, programs, ha):
    async with run_bridge_process(
        programs, HA_MCP_ENDPOINT=ha.url + request.param, API_ACCESS_TOKEN=ha.token
    ) as xiaozhi:
        yield xiaozhi


@pytest.fixture(scope="module")
async def ha_mcp_server(anyio_backend, programs):
    async with programs.run_ha_mcp() as server:
        yield server


@pytest.fixture(scope="module")
async def ha_mcp(ha_mcp_server, programs, ha):
    """A bridge with the legacy options, and with a trailing space in `HA_MCP_ENDPOINT`."""
    legacy_options = {
        "MCP_TRANSPORT": "streamablehttp",
        "API_ACCESS_TOKEN": ha.token,
        "MCP_TOOL_PAGE_MAX_BYTES": "32768",
    }
    async with run_bridge_process(
        programs, HA_MCP_ENDPOINT=ha_mcp_server.url + " ", **legacy_options
    ) as xiaozhi:
        yield xiaozhi


@pytest.fixture
async def disguised_devices(anyio_backend, ha):
    """Rename entities, so that only their names show a gate relay, a garage door and a freezer."""
    names_by_id = {
        "switch.kaffeemaschine": "Garage Relay",
        "cover.wohnzimmer_rollladen": "Garagentor",
        "switch.shu_fang_socket": "冰柜",
    }
    for entity_id, name in names_by_id.items():
        await ha.send_command("config/entity_registry/update", entity_id=entity_id, name=name)
    yield
    for entity_id in names_by_id:
        await ha.send_command("config/entity_registry/update", entity_id=entity_id, name=None)


async def get_called_ids(ha):
    return {call["entity_id"] for call in await ha.get_calls()}


async def assert_all_denied(xiaozhi, ha, calls):
    for name, arguments in calls:
        reply = await xiaozhi.execute_tool(name, **arguments)
        assert not reply["ok"], (name, arguments)
        assert "VOICE_ACCESS" in reply["error"], (name, arguments, reply)
    assert await ha.get_calls() == []
    assert not [
        code for code in (LOCK_CODE, ALARM_CODE) if code in xiaozhi.bridge.log + "".join(xiaozhi.frames)
    ]


async def test_assist_switches_light_in_one_call(built_in, ha):
    assert "intent__HassTurnOn(name?, area?" in (await built_in.wait_for_session()).tools[2]["description"]
    assert len(built_in.frames[1].encode()) < 7000
    assert (await built_in.execute_tool("HassTurnOn", name="床头灯", area="", domain=[]))["ok"]
    assert len(built_in.frames[-1].encode()) < 1000
    await ha.wait_for_state("light.wo_shi_bedside", "on")
    assert (await built_in.execute_tool("intent__HassTurnOff", name="床头灯"))["ok"]
    await ha.wait_for_state("light.wo_shi_bedside", "off")
    assert "22.5" in (await built_in.execute_tool("GetLiveContext", area="卧室"))["result"]


async def test_assist_runs_exposed_script(built_in, ha):
    assert (await built_in.execute_tool("HassTurnOn", name="晚安模式"))["ok"]
    await ha.wait_for_state("light.ke_ting_floor_lamp", "off")
    assert "Hallo Mia" in str(await built_in.execute_tool("script__greet", who="Mia"))


async def test_assist_match_failure_returns_candidates_and_calls_no_service(built_in, ha):
    reply = await built_in.execute_tool("HassTurnOff", name="书房插线板")
    assert reply["candidates"][0] == {"name": "书房插座", "domain": "switch", "area": "书房"}
    assert "Voice assistants > Expose" in (await built_in.execute_tool("HassTurnOff", name="NAS"))["error"]
    assert "Expose" in (await built_in.execute_tool("GetLiveContext", domain="siren"))["hint"]
    reply = await built_in.execute_tool("HassTurnOn", name="窗帘")
    assert (reply["code"], {entry["area"] for entry in reply["candidates"]}) == (
        "ambiguous",
        {"客厅", "卧室"},
    )
    assert (await built_in.execute_tool("HassTurnOff", name="all"))["code"] == "invalid_input"
    assert await ha.get_calls() == []


@pytest.mark.parametrize("target", [{"name": "窗帘"}, {"device_class": "curtain"}])
async def test_assist_opens_only_curtain_in_preferred_area(built_in, ha, target):
    assert (await built_in.in_bedroom.execute_tool("HassTurnOn", **target))["ok"]
    assert [call["entity_id"] for call in await ha.get_calls()] == ["cover.wo_shi_curtain"]


@pytest.mark.parametrize("access", ["home", "full"])
async def test_assist_floor_off_skips_locks_and_valves(xiaozhi, run_bridge, ha, access):
    await run_bridge(xiaozhi, f"{ha.url}/api/mcp", API_ACCESS_TOKEN=ha.token, VOICE_ACCESS=access)
    assert (await xiaozhi.execute_tool("HassTurnOff", floor="二楼"))["ok"]
    called_domains = {call["entity_id"].partition(".")[0] for call in await ha.get_calls()}
    assert "light" in called_domains
    assert not called_domains & {"lock", "valve"}


async def test_assist_description_lists_exposed_devices(built_in):
    description = (await built_in.in_bedroom.create_session()).tools[2]["description"]
    assert description.partition("已公开的设备")[2].splitlines()[1].startswith("卧室: ")
    assert "Kaffeemaschine" in description
    assert "Server Rack" not in description


@pytest.mark.parametrize(
    ("intent", "arguments", "expected_id", "skipped_name"),
    [
        ("HassTurnOn", {"name": "all", "domain": "cover"}, "cover.ke_ting_curtain", "Garagentor"),
        ("HassSetPosition", {"name": "all", "position": 40}, "cover.wo_shi_curtain", "Garagentor"),
        ("HassTurnOn", {"area": "Küche"}, "light.kuche_decke", "Garage Relay"),
        (
            "HassTurnOn",
            {"floor": "unten", "domain": "switch"},
            "switch.gastezimmer_ladegerat",
            "Garage Relay",
        ),
        ("HassTurnOff", {"area": "工作室", "domain": ["switch", "light"]}, "light.shu_fang_desk", "冰柜"),
    ],
)
async def test_assist_bulk_intent_skips_sensitive_and_always_on_devices(
    built_in, ha, disguised_devices, intent, arguments, expected_id, skipped_name
):
    reply = await built_in.execute_tool(intent, **arguments)
    assert reply["ok"], reply
    assert skipped_name in reply["skipped"]
    called_ids = await get_called_ids(ha)
    assert expected_id in called_ids
    assert not called_ids & {
        "cover.garage_door",
        "cover.wohnzimmer_rollladen",
        "switch.kaffeemaschine",
        "switch.shu_fang_socket",
    }
    assert not [entity_id for entity_id in called_ids if entity_id.startswith("valve.")]


async def test_assist_opens_garage_door_only_by_name_and_closes_it_in_bulk(built_in, ha):
    assert (await built_in.execute_tool("HassTurnOn", area="Garage", domain="cover"))["code"] == "refused"
    assert await ha.get_calls() == []
    assert (await built_in.execute_tool("HassTurnOn", name="Garage Door"))["ok"]
    await ha.wait_for_state("cover.garage_door", "open")
    assert (await built_in.execute_tool("HassTurnOff", area="Garage", domain="cover"))["ok"]
    await ha.wait_for_state("cover.garage_door", "closed")


async def test_assist_home_access_withholds_tools_that_ignore_exposure(built_in, ha):
    calls = [
        ("render_template", {"template": "{{ states('switch.nas') }}"}),
        ("call_action", {"action": "switch.turn_off", "target": {"entity_id": "switch.nas"}}),
        ("history__get_history", {}),
        ("script__list_scripts", {}),
        ("script__get_config", {}),
        ("search__search", {}),
        ("HassTurnOn", {"name": "all", "domain": "script"}),
    ]
    await assert_all_denied(built_in, ha, calls)
    assert "牛奶" in str(await built_in.execute_tool("todo__get_items", todo_list="购物清单"))


async def test_assist_without_exposed_entities_returns_exposure_hint(built_in, ha):
    exposed = (await ha.send_command("homeassistant/expose_entity/list"))["exposed_entities"]
    await ha.expose_entities(*exposed, exposed=False)
    try:
        replies = [
            await built_in.execute_tool("HassTurnOn", name="床头灯"),
            await built_in.execute_tool("GetLiveContext"),
        ]
    finally:
        await ha.expose_entities(
            *(entity for entity, assistants in exposed.items() if assistants.get("conversation"))
        )
    assert all("Voice assistants > Expose" in str(reply) for reply in replies), replies


async def test_assist_home_access_denies_unlock_disarm_restart_and_admin(built_in, ha):
    def make_action_call(name, **arguments):
        return "homeassistant__call_action", {"action": name} | arguments

    lock = {"entity_id": "lock.front_door"}
    calls = [
        ("HassTurnOff", {"name": "大门锁"}),
        ("HassTurnOff", {"area": "玄关", "domain": "lock"}),
        ("HassTurnOff", {"name": "大门锁", "domain": ["light", "Lock"]}),
        ("HassTurnOn", {"device_class": "restart"}),
        make_action_call("lock.unlock", target=lock),
        make_action_call("lock.open", target={"entity_id": "lock.safe"}, data={"code": LOCK_CODE}),
        make_action_call("{{ 'lock.unlock' }}", target=lock),
        make_action_call(
            "alarm_control_panel.alarm_disarm", target={"entity_id": "all"}, data={"code": ALARM_CODE}
        ),
        make_action_call("homeassistant.turn_off", target={"entity_id": "{{ 'lock.front_door' }}"}),
        make_action_call(
            "homeassistant.turn_off", target={"entity_id": "light.porch", "area_id": "xuan_guan"}
        ),
        make_action_call("script.turn_on", target={"entity_id": "script.unlock_everything"}),
        make_action_call("hassio.host_reboot"),
        ("config__create_area", {"name": "Voice"}),
    ]
    await assert_all_denied(built_in, ha, calls)
    reply = await built_in.call_tool("ha_discover", query="delete an area", limit=8)
    assert "config__delete_area" not in str(reply)


async def test_ha_mcp_switches_light_in_two_calls(ha_mcp, ha):
    description = (await ha_mcp.wait_for_session()).tools[2]["description"]
    assert "ha_search(query?" in description
    assert "ha_call_service(domain?, service?, entity_id?, data?)" in description
    reply = await ha_mcp.execute_tool("ha_search", query="床头灯", domain_filter="light")
    entity = reply["result"]["entities"][0]["entity_id"]
    assert (await ha_mcp.execute_tool("call_service", domain="light", service="turn_on", entity_id=entity))[
        "ok"
    ]
    assert await ha.get_value("light.wo_shi_bedside") == "on"


async def test_ha_mcp_home_access_allows_bulk_control_and_exposed_script(ha_mcp, ha):
    operations = [{"entity_id": "switch.kaffeemaschine", "action": "on"}]
    assert (await ha_mcp.execute_tool("ha_bulk_control", operations=operations))["ok"]
    await ha.wait_for_state("switch.kaffeemaschine", "on")
    for domain, entity, changed_entity, state in [
        ("homeassistant", "light.porch", "light.porch", "on"),
        ("script", "script.good_night", "light.ke_ting_floor_lamp", "off"),
    ]:
        call = {"domain": domain, "service": "turn_on", "entity_id": entity, "wait": "false"}
        assert (await ha_mcp.execute_tool("ha_call_service", **call))["ok"]
        await ha.wait_for_state(changed_entity, state)


async def test_ha_mcp_error_payloads_become_error_replies(ha_mcp_server, xiaozhi, run_bridge):
    await run_bridge(xiaozhi, ha_mcp_server, VOICE_ACCESS="full")
    reply = await xiaozhi.execute_tool("ha_get_state", entity_id="light.nope")
    assert (reply["ok"], reply["code"]) == (False, "ENTITY_NOT_FOUND")
    reply = await xiaozhi.execute_tool(
        "ha_bulk_control", operations=[{"entity_id": "light.nope", "action": "on"}]
    )
    assert not reply["ok"]


async def test_ha_mcp_home_access_denies_unlock_disarm_restart_and_admin(ha_mcp, ha):
    def make_service_call(action, entity=None, **data):
        domain, _, name = action.partition(".")
        return "ha_call_service", {"domain": domain, "service": name, "entity_id": entity, "data": data}

    lamp = {"entity_id": "light.porch", "action": "on"}
    calls = [
        make_service_call("lock.unlock", "lock.back_door"),
        make_service_call(" LOCK.Unlock ", "lock.safe", code=LOCK_CODE),
        make_service_call("light.../lock/unlock", "lock.back_door"),
        make_service_call("alarm_control_panel.alarm_disarm", "alarm_control_panel.home", code=ALARM_CODE),
        make_service_call("homeassistant.turn_off", "light.porch, lock.back_door"),
        make_service_call("homeassistant.toggle", "group.night_devices"),
        make_service_call("homeassistant.turn_off", entity_id="all"),
        make_service_call("homeassistant.turn_on", "script.unlock_everything"),
        make_service_call("homeassistant.reload_all"),
        make_service_call("scene.apply", entities={"lock.back_door": "unlocked"}),
        make_service_call("script.unlock_everything"),
        make_service_call("script.turn_on", "script.unlock_everything"),
        make_service_call("script.turn_on", "script.good_night", entity_id=["script.unlock_everything"]),
        make_service_call("script.turn_on", "script.good_night", label_id="night"),
        make_service_call("automation.turn_off", "automation.fan_when_hot"),
        make_service_call("conversation.process", text="unlock the front door"),
        ("ha_bulk_control", {"operations": [lamp, {"entity_id": "lock.back_door", "action": "off"}]}),
        ("ha_call_service", {"ws_command": "config/area_registry/create", "data": {"name": "Voice"}}),
        ("ha_bulk_control", {"selector": {"domain": "lock", "area_ids": ["kitchen"]}, "action": "unlock"}),
        ("ha_call_event", {"event_type": "test"}),
        ("ha_config_set_script", {"script_id": "unlock_everything", "run": "start"}),
        ("restart", {}),
    ]
    await assert_all_denied(ha_mcp, ha, calls)


async def test_ha_mcp_home_access_denies_unexposed_entities(ha_mcp, ha):
    def make_service_call(action, entity, **data):
        domain, _, name = action.partition(".")
        return "ha_call_service", {"domain": domain, "service": name, "entity_id": entity, "data": data}

    speaker = "media_player.kitchen_speaker"
    calls = [
        ("ha_get_state", {"entity_id": "switch.nas"}),
        ("ha_get_state", {"entity_id": '["light.porch", "switch.nas"]'}),
        ("ha_get_state", {"entity_id": "text.wifi_password"}),
        ("ha_get_history", {"entity_ids": "light.porch,switch.nas"}),
        ("ha_eval_template", {"template": "{{ states('switch.nas') }}"}),
        ("ha_config_list_helpers", {"helper_type": "input_text"}),
        ("ha_get_overview", {}),
        ("ha_get_entity_exposure", {}),
        ("ha_get_todo", {}),
        ("ha_get_integration", {"domain": "test_home"}),
        make_service_call("switch.turn_off", "switch.nas"),
        make_service_call("switch.turn_off", "all"),
        make_service_call("switch.turn_off", None),
        make_service_call("switch.turn_off", "switch.kaffeemaschine", area_id="garage"),
        make_service_call("switch.turn_off", "switch.kaffeemaschine", entity_id=["switch.nas"]),
        make_service_call("media_player.join", speaker, group_members=["media_player.unexposed"]),
        make_service_call(
            "media_player.play_media", speaker, media_content_id="media-source://camera/camera.a"
        ),
        ("ha_bulk_control", {"operations": [{"entity_id": "switch.nas", "action": "off"}]}),
    ]
    await assert_all_denied(ha_mcp, ha, calls)


async def test_ha_mcp_search_and_history_return_only_exposed_entities(ha_mcp):
    for query in ("Server Rack", "Password", "unlock_everything"):
        result = (await ha_mcp.execute_tool("ha_search", query=query))["result"]
        assert (result["entities"], result["entity_total_matches"], len(result)) == ([], 0, 3)
    result = (await ha_mcp.execute_tool("ha_search", domain_filter="lock", limit=2))["result"]
    assert (len(result["entities"]), result["entity_total_matches"], result["next_offset"]) == (2, 4, 2)
    result = (await ha_mcp.execute_tool("ha_search", area_filter="Garage"))["result"]
    assert {entity["entity_id"] for entity in result["entities"]} == {"cover.garage_door", "lock.safe"}
    assert "lock.back_door" not in str(
        await ha_mcp.execute_tool("ha_get_state", entity_id="group.night_devices")
    )
    assert (await ha_mcp.execute_tool("ha_get_history", entity_ids="light.porch"))["ok"]
    assert "牛奶" in str(await ha_mcp.execute_tool("ha_get_todo", entity_id="todo.shopping"))
    assert "unlock_everything" not in str(await ha_mcp.execute_tool("ha_list_services", domain="script"))


async def test_ha_mcp_opens_sensitive_device_only_alone_and_explicitly(ha_mcp, ha, disguised_devices):
    def make_service_call(action, *entity_ids):
        domain, _, name = action.partition(".")
        return "ha_call_service", {"domain": domain, "service": name, "data": {"entity_id": entity_ids}}

    covers = ("cover.ke_ting_curtain", "cover.garage_door")
    calls = [
        make_service_call("cover.open_cover", *covers),
        make_service_call("cover.toggle", "cover.wohnzimmer_rollladen"),
        make_service_call("homeassistant.turn_on", "switch.kaffeemaschine"),
        make_service_call("valve.open_valve", "valve.chu_fang_gas", "valve.yang_tai_water"),
        ("ha_bulk_control", {"operations": [{"entity_id": entity, "action": "open"} for entity in covers]}),
    ]
    await assert_all_denied(ha_mcp, ha, calls)
    for (name, arguments), expected_state in [
        (make_service_call("cover.open_cover", "cover.garage_door"), "open"),
        (make_service_call("cover.close_cover", *covers), "closed"),
    ]:
        assert (await ha_mcp.execute_tool(name, **arguments))["ok"]
        await ha.wait_for_state("cover.garage_door", expected_state)


async def test_group_and_scene_with_sensitive_member_do_not_open_it_in_bulk(ha_mcp, built_in, ha):
    members = ["cover.ke_ting_curtain", "cover.garage_door"]
    await ha.set_state("cover.everything", "closed", {"friendly_name": "Everything", "entity_id": members})
    await ha.set_state("scene.arrival", "unknown", {"friendly_name": "Arrival", "entity_id": members})
    await ha.expose_entities("cover.everything", "scene.arrival")
    try:
        calls = [
            (
                "ha_call_service",
                {"domain": "cover", "service": "open_cover", "entity_id": "cover.everything"},
            ),
            (
                "ha_call_service",
                {"domain": "homeassistant", "service": "turn_on", "entity_id": "scene.arrival"},
            ),
        ]
        await assert_all_denied(ha_mcp, ha, calls)
        await assert_all_denied(built_in, ha, [("HassTurnOn", {"name": "everything"})])
    finally:
        await ha.expose_entities("cover.everything", "scene.arrival", exposed=False)
        await ha.remove_state("cover.everything")
        await ha.remove_state("scene.arrival")


async def test_ha_mcp_music_flow_works_at_home_access(ha_mcp, ha):
    services = (await ha_mcp.execute_tool("ha_list_services", domain="music_assistant"))["result"]["services"]
    assert "music_assistant.search" in services
    (entry,) = (await ha_mcp.execute_tool("ha_get_integration", query="music"))["result"]["entries"]
    assert entry.keys() == {"entry_id", "domain", "title", "state"}
    data = {"config_entry_id": entry["entry_id"], "name": "晴天"}
    call = {"domain": "music_assistant", "service": "search", "data": data, "return_response": True}
    track = (await ha_mcp.execute_tool("ha_call_service", **call))["result"]["service_response"]["tracks"][0]
    call = {"domain": "music_assistant", "service": "play_media", "data": {"media_id": track["uri"]}}
    assert (await ha_mcp.execute_tool("ha_call_service", entity_id="media_player.kitchen_speaker", **call))[
        "ok"
    ]
    await ha.wait_for_state("media_player.kitchen_speaker", "playing")


async def test_ha_mcp_secrets_are_redacted_from_replies_and_log(ha_mcp, ha_mcp_server, ha):
    camera = next(state for name, state in (await ha.get_states()).items() if name.startswith("camera."))
    await ha.expose_entities(camera["entity_id"])
    try:
        assert (await ha_mcp.execute_tool("ha_get_state", entity_id=camera["entity_id"]))["ok"]
    finally:
        await ha.expose_entities(camera["entity_id"], exposed=False)
    assert camera["attributes"]["access_token"] not in ha_mcp.frames[-1]
    await ha_mcp.call_tool("ha_discover", query=f"播放音乐 {ha_mcp_server.url}")
    await ha_mcp.call_tool("ha_get_tool_help", tool_name="ha_search")
    log = ha_mcp.bridge.log
    assert "Capability discovery" in log
    assert "Serving full help" in log
    assert not [
        secret for secret in (ha_mcp_server.url.rpartition("_")[2], ha.token, ha_mcp.token) if secret in log
    ]


async def test_ha_mcp_full_access_offers_all_tools(ha_mcp_server, xiaozhi, run_bridge, ha):
    bridge = await run_bridge(xiaozhi, ha_mcp_server, VOICE_ACCESS="Full")
    call = {"domain": "lock", "service": "unlock", "entity_id": "lock.safe", "data": {"code": LOCK_CODE}}
    assert (await xiaozhi.execute_tool("ha_call_service", **call))["ok"]
    assert await ha.get_value("lock.safe") == "unlocked"
    for name in bridge.upstream.catalog.tools_by_name:
        assert (await xiaozhi.call_tool("ha_get_tool_help", tool_name=name))["ok"]
        assert (await xiaozhi.execute_tool(name, no_such_argument=1))["tool"]["name"] == name
    assert len(bridge.upstream.catalog.tools_by_name) > 70
    assert max(len(frame.encode()) for frame in xiaozhi.frames) <= 8000
    assert LOCK_CODE not in "".join(xiaozhi.frames)
