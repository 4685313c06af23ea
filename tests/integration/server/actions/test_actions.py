import asyncio
import sys

import pytest

from tests.support.home_assistant.process import ALARM_CODE, LOCK_CODE


def get_outcomes(reply):
    return {row["entity_id"]: row["outcome"] for row in reply.get("entities") or reply["affected_entities"]}


@pytest.mark.parametrize(
    ("entity_id", "action", "expected_state"),
    [
        ("light.porch", " ON ", "on"),
        ("light.porch", "toggle", "on"),
        ("cover.ke_ting_curtain", "on", "open"),
        ("cover.ke_ting_curtain", "toggle", "open"),
        ("cover.wohnzimmer_rollladen", "off", "closed"),
        ("valve.chu_fang_gas", "off", "closed"),
        ("lock.front_door", "unlock", "unlocked"),
        ("vacuum.robot", "on", "cleaning"),
        ("automation.fan_when_hot", "off", "off"),
        ("group.night_devices", "off", "off"),
    ],
)
async def test_switch_verb_reaches_domain_specific_state(ha, client, entity_id, action, expected_state):
    reply = await client.call_tool("entity_action", entity_id=entity_id, action=action)
    assert (reply["entities"][0]["outcome"], reply["entities"][0]["state"]) == ("changed", expected_state)
    assert await ha.get_value(entity_id) == expected_state


async def test_on_runs_scene_script_and_button(ha, client):
    for entity_id in ("scene.movie_time", "script.long_running", "button.kitchen_feeder"):
        assert get_outcomes(await client.call_tool("entity_action", entity_id=entity_id, action="on")) == {
            entity_id: "changed"
        }
    assert await ha.get_value("light.ke_ting_ceiling", "brightness") == 26
    await ha.wait_for_state("counter.coffees", "1")
    assert len(await ha.get_calls("button.kitchen_feeder")) == 1


@pytest.mark.parametrize(
    ("entity_id", "action", "params", "outcome"),
    [
        ("light.wo_shi_ceiling", "on", None, "already"),
        ("light.wo_shi_ceiling", "on", {"brightness": "128"}, "already"),
        ("light.wo_shi_ceiling", "on", '{"brightness_pct": 80}', "changed"),
        ("light.wo_shi_ceiling", "on", {"brightness_step_pct": 10}, "changed"),
        ("lock.front_door", "on", None, "already"),
        ("cover.slow", "on", None, "changed"),
    ],
)
async def test_outcome_distinguishes_changed_from_already(ha, client, entity_id, action, params, outcome):
    reply = await client.call_tool("entity_action", entity_id=entity_id, action=action, params=params)
    assert (reply["success"], get_outcomes(reply)) == (True, {entity_id: outcome})


async def test_unconfirmed_call_reports_sent(ha, client):
    reply = await client.call_tool("entity_action", entity_id="light.slow, switch.deaf", action="on")
    for row in reply["entities"]:
        assert (row["outcome"], row["state"]) == ("sent", "off")
        assert "not confirmed" in row["reason"]
    assert len(await ha.get_calls("switch.deaf")) == 1


@pytest.mark.parametrize(
    ("entity_id", "action", "params", "outcome", "error_fragment"),
    [
        ("light.unavailable", "on", None, "unavailable", "unavailable"),
        ("lock.jammed", "on", None, "failed", "jammed"),
        ("switch.failing", "on", None, "failed", "The device did not answer"),
        ("scene.movie_time", "off", None, "unsupported", "turn_on"),
        ("sensor.ke_ting_temperature", "on", None, "unsupported", "only be read"),
        ("light.porch", "on", {"rgb_color": [255, 0, 0]}, "unsupported", "rgb_color"),
        ("light.wo_shi_ceiling", "on", {"color_temp": 300}, "failed", "color_temp_kelvin"),
    ],
)
async def test_failing_entity_action_reports_outcome_and_cause(
    ha, client, entity_id, action, params, outcome, error_fragment
):
    error = await client.call_failing_tool("entity_action", entity_id=entity_id, action=action, params=params)
    assert get_outcomes(error) == {entity_id: outcome}
    assert error_fragment in error["error"]


@pytest.mark.parametrize("entity_id", ["light.nope", "light.disabled", "light.porch,light.nope"])
async def test_missing_target_prevents_all_service_calls(ha, client, entity_id):
    error = await client.call_failing_tool("entity_action", entity_id=entity_id, action="on")
    assert error["code"] == "not_found"
    error = await client.call_failing_tool(
        "call_service_tool", domain="light", service="turn_on", data={"entity_id": entity_id}
    )
    assert error["code"] == "not_found"
    assert await ha.get_calls() == []


async def test_target_in_params_is_rejected(ha, client):
    await client.call_failing_tool(
        "entity_action", entity_id="light.porch", action="on", params={"entity_id": "light.slow"}
    )
    assert await ha.get_calls() == []


@pytest.mark.parametrize(
    ("data", "object_ids"),
    [
        ({"area_id": "厨房"}, {"chu_fang_ceiling", "chu_fang_counter"}),
        ({"target": {"area_id": ["chu_fang"]}, "entity_id": ""}, {"chu_fang_ceiling", "chu_fang_counter"}),
        ({"floor_id": "unten"}, {"kuche_decke", "wohnzimmer_stehlampe", "gastezimmer_nachttisch"}),
        (
            {"floor_id": "erdgeschoss", "exclude": {"area_id": "Küche"}},
            {"wohnzimmer_stehlampe", "gastezimmer_nachttisch"},
        ),
        ({"label_id": "Night"}, {"ke_ting_floor_lamp", "wo_shi_bedside"}),
        ({"device_id": "书房台灯"}, {"shu_fang_desk"}),
        ({"entity_id": "group.night_devices"}, {"porch"}),
        ({"entity_id": "light.outdoor_lights", "exclude": {"entity_id": "light.porch"}}, {"security_flood"}),
    ],
)
async def test_targets_resolve_by_name_and_id(ha, client, data, object_ids):
    reply = await client.call_tool("call_service_tool", domain="Light", service="turn_off", data=data)
    expected_ids = {f"light.{name}" for name in object_ids}
    assert set(get_outcomes(reply)) == {call["entity_id"] for call in await ha.get_calls()} == expected_ids


@pytest.mark.parametrize(
    ("action", "data", "error_code", "error_fragment"),
    [
        ("light.turn_off", {"entity_id": "", "area_id": []}, "invalid_input", "needs a target"),
        ("light.turn_off", {"area_id": "Attic"}, "not_found", "no area"),
        ("light.turn_off", {"area_id": "Empty Room"}, "not_found", "nothing was done"),
        ("light.turn_on", {"entity_id": "switch.kaffeemaschine"}, "unsupported", "does not support"),
        ("light.turn_onn", {"entity_id": "light.porch"}, "not_found", "Did you mean turn_on?"),
        ("automation.create", {}, "not_found", "no action"),
        ("cover.open_cover_tilt", {"entity_id": "cover.ke_ting_curtain"}, "unsupported", "does not support"),
        (
            "climate.set_temperature",
            {"entity_id": "climate.ke_ting", "temperature": 900},
            "failed",
            "7 to 35",
        ),
        ("homeassistant.turn_off", {"entity_id": "lock.front_door"}, "unsupported", "lock.unlock"),
        ("scene.apply", {"entities": {"light.nope": "on"}}, "not_found", "no entity"),
    ],
)
async def test_invalid_service_call_reports_cause_and_sends_nothing(
    ha, client, action, data, error_code, error_fragment
):
    domain, service = action.split(".")
    error = await client.call_failing_tool("call_service_tool", domain=domain, service=service, data=data)
    assert error["code"] == error_code
    assert error_fragment in error["error"]
    assert await ha.get_calls() == []


async def test_targets_nested_under_data_are_validated_and_reported(ha, client):
    data = {"entity_id": "light.porch", "data": {"area_id": "厨房", "transition": 0}}
    reply = await client.call_tool("call_service_tool", domain="light", service="turn_off", data=data)
    expected_ids = {"light.porch", "light.chu_fang_ceiling", "light.chu_fang_counter"}
    assert set(get_outcomes(reply)) == {call["entity_id"] for call in await ha.get_calls()} == expected_ids
    data = {"entity_id": "light.porch", "data": {"entity_id": "light.slow"}}
    error = await client.call_failing_tool("call_service_tool", domain="light", service="turn_on", data=data)
    assert "given twice" in error["error"]


async def test_partial_failure_reports_each_outcome(ha, client):
    data = {"entity_id": ["switch.kaffeemaschine", "switch.failing"]}
    reply = await client.call_tool("call_service_tool", domain="switch", service="turn_on", data=data)
    assert (reply["success"], reply["partial"]) == (False, True)
    assert get_outcomes(reply) == {"switch.failing": "failed", "switch.kaffeemaschine": "changed"}


async def test_generic_turn_off_on_floor_skips_locks_and_valves(ha, client):
    await client.call_tool(
        "call_service_tool", domain="homeassistant", service="turn_off", data={"floor_id": "二楼"}
    )
    assert await ha.get_value("light.wo_shi_ceiling") == "off"
    assert await ha.get_calls("lock.yang_tai") == await ha.get_calls("valve.yang_tai_water") == []


async def test_service_without_entities_succeeds_with_none_affected(client):
    reply = await client.call_tool(
        "call_service_tool", domain="persistent_notification", service="dismiss_all"
    )
    assert reply == {
        "success": True,
        "domain": "persistent_notification",
        "service": "dismiss_all",
        "affected_entities": [],
    }


async def test_service_with_response_returns_its_data(ha, client):
    async def call_service(action, **data):
        domain, service = action.split(".")
        return await client.call_tool("call_service_tool", domain=domain, service=service, data=data)

    events = await call_service("calendar.get_events", entity_id="calendar.calendar_1", duration={"days": 1})
    assert events["response"]["calendar.calendar_1"]["events"][0]["summary"] == "Future Event"
    assert (await call_service("script.greet", who="Welt"))["response"] == {"greeting": "Hallo Welt"}
    await call_service("todo.add_item", entity_id="todo.shopping", item="Brot")
    items = (await call_service("todo.get_items", entity_id="todo.shopping"))["response"]["todo.shopping"][
        "items"
    ]
    assert [item["summary"] for item in items] == ["牛奶", "鸡蛋", "Brot"]


async def test_backup_update_and_reload_services_are_listed_and_run(ha, client):
    async def find_and_call_service(query, action, **data):
        assert action in [
            row["action"] for row in (await client.call_tool("list_actions", query=query))["actions"]
        ]
        domain, service = action.split(".")
        return await client.call_tool("call_service_tool", domain=domain, service=service, data=data)

    backup_count = len((await ha.send_command("backup/info"))["backups"])
    await find_and_call_service("create backup", "backup.create")
    assert len((await ha.send_command("backup/info"))["backups"]) == backup_count + 1
    update = await find_and_call_service("install update", "update.install", entity_id="update.demo_add_on")
    assert get_outcomes(update) == {"update.demo_add_on": "changed"}
    assert await ha.get_value("update.demo_add_on") == "off"
    await ha.set_state("zone.office", "9")
    await find_and_call_service("reload zones", "zone.reload")
    assert await ha.get_value("zone.office") == "0"


@pytest.mark.parametrize("service", ["host_shutdown", " Restore_Full", "app_stop", "addon_stop"])
async def test_dangerous_action_is_refused_by_default(ha, client, service):
    error = await client.call_failing_tool("call_service_tool", domain="HASSIO", service=service)
    assert "ALLOW_DANGEROUS_ACTIONS" in error["error"]
    assert await ha.get_calls("hassio") == []


@pytest.fixture
async def addon_switch(ha):
    await ha.call_service("test_home", "addon_switch", name="some_addon")
    await ha.call_service("group", "set", object_id="addons", entities=["switch.some_addon", "light.porch"])
    yield "switch.some_addon"
    await ha.call_service("group", "remove", object_id="addons")
    await ha.send_command("config/entity_registry/remove", entity_id="switch.some_addon")
    await ha.remove_state("switch.some_addon")


async def test_stopping_addon_through_switch_or_group_is_refused(ha, client, addon_switch):
    for entity_id in (addon_switch, "group.addons"):
        step = {"action": "homeassistant.turn_off", "target": {"entity_id": entity_id}}
        refusals = [
            await client.call_failing_tool("entity_action", entity_id=entity_id, action="off"),
            await client.call_failing_tool(
                "call_service_tool", domain="homeassistant", service="turn_off", data=step["target"]
            ),
            await client.call_failing_tool(
                "save_config", kind="script", config={"alias": "Stop it", "sequence": [step]}
            ),
        ]
        assert all("ALLOW_DANGEROUS_ACTIONS" in refusal["error"] for refusal in refusals), refusals
    assert await ha.get_calls() == []


async def test_dangerous_action_runs_when_option_is_on(ha, start_server):
    client = await start_server({"ALLOW_DANGEROUS_ACTIONS": "True"})
    await client.call_tool("call_service_tool", domain="hassio", service="host_shutdown")
    assert len(await ha.get_calls("hassio")) == 1


async def test_lock_code_is_sent_and_redacted_from_replies_and_logs(ha, client):
    error = await client.call_failing_tool(
        "entity_action", entity_id="lock.safe", action="unlock", params={"code": ALARM_CODE}
    )
    reply = await client.call_tool_text("control", action="unlock", name="Safe", data={"code": LOCK_CODE})
    assert "Invalid code ***" in error["error"]
    assert await ha.get_value("lock.safe") == "unlocked"
    log = await client.call_tool_text("get_error_log", search_term="Invalid code")
    assert "Invalid code ***" in log
    for code in (ALARM_CODE, LOCK_CODE):
        assert code not in f"{error}{reply}{log}{client.log_path.read_text()}"


async def test_blocked_call_does_not_delay_other_calls(ha, client):
    blocked_call = asyncio.create_task(
        client.call_tool("entity_action", entity_id="switch.blocking", action="on")
    )
    assert (await client.call_tool("entity_action", entity_id="light.porch", action="on"))["success"]
    assert not blocked_call.done()
    await ha.release_blocked_calls()
    assert get_outcomes(await blocked_call) == {"switch.blocking": "changed"}


async def test_timed_out_call_reports_outcome_unknown_and_is_sent_once(ha, start_server):
    short_timeout_program = (
        "from hass_mcp.hass.api import services; services.SERVICE_CALL_TIMEOUT = 0.2; "
        "from hass_mcp.__main__ import main; main()"
    )
    client = await start_server(command=(sys.executable, "-c", short_timeout_program))
    error = await client.call_failing_tool("entity_action", entity_id="switch.blocking", action="on")
    assert error["code"] == "outcome_unknown"
    await ha.release_blocked_calls()
    await ha.wait_for_state("switch.blocking", "on")
    assert (await client.call_tool("get_entity", entity_id="switch.blocking"))["state"] == "on"
    assert len(await ha.get_calls("switch.blocking")) == 1
