import itertools

import pytest

from addon_core.entity_ids import find_entity_ids
from tests.support.home_assistant.process import ALARM_CODE
from tests.support.polling import wait_until

TURN_ON_ACTION = {"action": "light.turn_on", "target": {"entity_id": "light.porch"}}
_AUTOMATION_COUNTER = itertools.count()


def make_state_condition(entity_id, state):
    return {"condition": "state", "entity_id": entity_id, "state": state}


@pytest.fixture
async def save_automation(anyio_backend, ha):
    """A function that saves an automation and returns its id, which is also its trigger's event type."""
    config_id = f"probe_{next(_AUTOMATION_COUNTER)}"

    async def save_config(**config):
        default_config = {
            "alias": config_id,
            "triggers": [{"trigger": "event", "event_type": config_id}],
            "actions": [TURN_ON_ACTION],
        }
        await ha.send_request("POST", f"/api/config/automation/config/{config_id}", default_config | config)
        await ha.wait_for_state(f"automation.{config_id}", "on")
        return config_id

    yield save_config
    await ha.send_request("DELETE", f"/api/config/automation/config/{config_id}")


async def trigger_and_diagnose(ha, client, config_id):
    async def has_run_stopped():
        traces = await ha.send_command("trace/list", domain="automation", item_id=config_id)
        return traces and traces[-1]["state"] == "stopped"

    await ha.fire_event(config_id)
    await wait_until(has_run_stopped)
    return await client.call_tool("diagnose_automation", automation=config_id)


async def test_failed_condition_reports_compared_values(ha, client, read_only_client):
    await ha.fire_event("test_heat_check")
    for identifier in (
        "automation.fan_when_hot",
        "1700000000002",
        1700000000002,
        "fan when hot",
        "fan_when_hot",
    ):
        reply = await read_only_client.call_tool("diagnose_automation", automation=identifier)
        assert (reply["entity_id"], reply["id"], reply["state"]) == (
            "automation.fan_when_hot",
            "1700000000002",
            "on",
        )
    assert reply["runs"][0]["outcome"] == "a condition failed"
    assert reply["runs"][0]["outcome"] in reply["summary"]
    assert "problems" not in reply["summary"]
    assert reply["runs"][0]["trigger"] == "event 'test_heat_check'"
    assert reply["runs"][0]["why"] == [
        "condition/0/entity_id/0 (sensor.wo_shi_temperature): 22.5 is not above 50"
    ]
    assert reply["entities"] == {"fan.wo_shi": "off", "sensor.wo_shi_temperature": "22.5 °C"}


async def test_only_decisive_comparisons_are_reported(ha, client, save_automation):
    passing_condition = {
        "or": [make_state_condition("light.no_room", "on"), make_state_condition("light.no_room", "off")]
    }
    failing_condition = {
        "or": [
            make_state_condition("lock.front_door", "unlocked"),
            {"not": [make_state_condition("light.porch", "on"), make_state_condition("switch.nas", "on")]},
            make_state_condition("switch.nas", "on") | {"for": {"hours": 5}},
            {"condition": "time", "after": "00:00:00", "before": "00:00:01"},
            {"condition": "template", "value_template": "{{ 1 > 2 }}"},
        ]
    }
    reasons = (
        await trigger_and_diagnose(
            ha, client, await save_automation(conditions=[passing_condition, failing_condition])
        )
    )["runs"][0]["why"]
    assert len(reasons) == 5
    assert reasons[0].endswith("(lock.front_door): 'locked' is not 'unlocked'")
    assert reasons[1].endswith("(switch.nas): 'on' is 'on'")
    assert "it is 'on', but has not been since" in reasons[2]
    assert "false, after 00:00:00, now_time " in reasons[3]
    assert reasons[4].endswith("({{ 1 > 2 }}): false")


async def test_skipped_branch_and_failed_action_are_reported(ha, client, save_automation):
    branch = {
        "choose": [
            {"conditions": [make_state_condition("light.no_room", "on")], "sequence": [TURN_ON_ACTION]}
        ]
    }
    failing_action = {"action": "switch.turn_on", "target": {"entity_id": "switch.failing"}}
    config_id = await save_automation(actions=[branch, {"sequence": [failing_action]}])
    [run] = (await trigger_and_diagnose(ha, client, config_id))["runs"]
    assert (run["outcome"], run["step"]) == ("error", "action/1/sequence/0")
    assert run["why"] == [
        "action/0/choose/0/conditions/0/entity_id/0 (light.no_room): 'off' is not 'on'",
        "action/1/sequence/0 (switch.turn_on): The device did not answer",
    ]


async def test_failed_condition_inside_branch_is_reported(ha, client, save_automation):
    actions = [
        {
            "if": [make_state_condition("light.no_room", "off")],
            "then": [make_state_condition("switch.nas", "off"), TURN_ON_ACTION],
        }
    ]
    [run] = (await trigger_and_diagnose(ha, client, await save_automation(actions=actions)))["runs"]
    assert run["why"] == ["action/0/then/0/entity_id/0 (switch.nas): 'on' is not 'off'"]


async def test_latest_run_shows_trigger_branches_calls_and_error(ha, client, save_automation):
    set_temperature = {
        "action": "climate.set_temperature",
        "target": {"entity_id": "climate.wohnzimmer"},
        "data": {"temperature": "{{ 10 + repeat.index + 2 }}"},
    }
    options = [
        {"conditions": "{{ false }}", "sequence": []},
        {
            "conditions": [],
            "alias": "Away",
            "sequence": {"repeat": {"count": 2, "sequence": set_temperature}},
        },
    ]
    actions = [
        {"choose": options},
        {"if": "{{ false }}", "then": [TURN_ON_ACTION]},
        {"sequence": [{"action": "switch.turn_on", "entity_id": "switch.failing"}]},
    ]
    trigger = {"trigger": "state", "entity_id": "input_boolean.guest_mode", "id": "guest"}
    config_id = await save_automation(triggers=[trigger], actions=actions)
    await ha.call_service("input_boolean", "turn_on", entity_id="input_boolean.guest_mode")
    [run] = (await trigger_and_diagnose(ha, client, config_id))["runs"]
    call = {
        "step": "action/0/choose/1/sequence/0/repeat/sequence/0",
        "action": "climate.set_temperature",
        "target": {"entity_id": ["climate.wohnzimmer"]},
    }
    assert run["steps"] == [
        {
            "step": "trigger/0",
            "trigger": "guest",
            "entity_id": trigger["entity_id"],
            "from": "off",
            "to": "on",
        },
        {"step": "action/0", "branch": "choose/1 (Away)"},
        call | {"data": {"temperature": 13}},
        call | {"data": {"temperature": 14}},
        {"step": "action/1", "branch": "none"},
        {
            "step": "action/2/sequence/0",
            "action": "switch.turn_on",
            "target": {"entity_id": ["switch.failing"]},
            "error": "The device did not answer",
        },
    ]


async def test_run_id_selects_an_earlier_run(ha, client, save_automation):
    config_id = await save_automation(
        actions=[TURN_ON_ACTION | {"data": {"transition": "{{ trigger.event.data.seconds | default(2) }}"}}],
        mode="queued",
    )
    await ha.fire_event(config_id, seconds=1)
    latest_run, earlier_run = (await trigger_and_diagnose(ha, client, config_id))["runs"]
    assert latest_run["steps"][-1]["data"] == {"transition": 2}
    assert "steps" not in earlier_run
    reply = await client.call_tool("diagnose_automation", automation=config_id, run_id=earlier_run["run_id"])
    assert reply["runs"][0]["steps"][-1]["data"] == {"transition": 1}
    error = await client.call_failing_tool("diagnose_automation", automation=config_id, run_id="0")
    assert (error["code"], error["run_ids"]) == ("not_found", [latest_run["run_id"], earlier_run["run_id"]])


async def test_code_is_redacted_in_all_rendered_data(ha, client, save_automation):
    disarm_action = {"action": "alarm_control_panel.alarm_disarm", "entity_id": "alarm_control_panel.home"}
    actions = [
        {"event": "copied", "event_data": {"text": f"It is {ALARM_CODE}", "number": int(ALARM_CODE)}},
        disarm_action | {"data": {"code": ALARM_CODE}},
    ]
    [run] = (await trigger_and_diagnose(ha, client, await save_automation(actions=actions)))["runs"]
    assert run["steps"][1]["event_data"] == {"text": "It is ***", "number": "***"}
    assert run["steps"][2]["data"] == {"code": "***"}


async def test_rendered_data_with_past_password_is_withheld(ha, client, save_automation):
    await ha.call_service("text", "set_value", entity_id="text.wifi_password", value="a-former-phrase")
    action = {"action": "hassio.addon_stdin", "data": {"input": "{{ states('text.wifi_password') }}"}}
    config_id = await save_automation(actions=[action])
    await trigger_and_diagnose(ha, client, config_id)
    await ha.reset_devices()
    [run] = (await client.call_tool("diagnose_automation", automation=config_id))["runs"]
    assert run["steps"][-1]["action"] == "hassio.addon_stdin"
    assert "a-former-phrase" not in str(run)


async def test_disabled_automation_reports_state_and_missing_references(ha, client, save_automation):
    invalid_action = {
        "action": "light.turn_onn",
        "target": {"entity_id": ["light.porsh", "light.unavailable"]},
    }
    config_id = await save_automation(actions=[invalid_action])
    await ha.call_service("automation", "turn_off", entity_id=f"automation.{config_id}")
    reply = await client.call_tool("diagnose_automation", automation=config_id)
    for fact in ("turned off", "never fired", "problems"):
        assert fact in reply["summary"]
    assert [find_entity_ids(problem) for problem in reply["problems"]] == [
        ["light.turn_onn", "light.turn_on", "light.turn_off"],
        ["light.porsh", "light.porch", "light.no_room"],
        ["light.unavailable"],
    ]
    for problem, fact in zip(reply["problems"], ("no action", "no entity", "is unavailable"), strict=True):
        assert fact in problem
    assert reply["triggers"] == [{"trigger": "event", "event_type": config_id}]


async def test_device_action_is_resolved_to_its_entity(ha, client, save_automation):
    registry_entry = await ha.send_command("config/entity_registry/get", entity_id="light.shu_fang_desk")
    device_action = {
        "type": "turn_on",
        "domain": "light",
        "device_id": registry_entry["device_id"],
        "entity_id": registry_entry["id"],
    }
    config_id = await save_automation(actions=[device_action])
    await ha.set_state("light.shu_fang_desk", "unavailable")
    reply = await client.call_tool("diagnose_automation", automation=config_id)
    assert reply["problems"] == ["light.shu_fang_desk is unavailable."]


async def test_rejected_code_is_redacted_and_state_list_is_complete(ha, client, save_automation):
    disarm_action = {"action": "alarm_control_panel.alarm_disarm", "entity_id": "alarm_control_panel.home"}
    if_action = {"if": [make_state_condition("light.porch", ["on", "unknown"])], "then": []}
    config_id = await save_automation(
        actions=[if_action, disarm_action | {"data": {"code": "{{ 111 ~ 222 }}"}}]
    )
    state_reason, code_reason = (await trigger_and_diagnose(ha, client, config_id))["runs"][0]["why"]
    assert state_reason.endswith("'off' is not one of ['on', 'unknown']")
    assert code_reason.endswith("Invalid code ***")


async def test_disabled_steps_and_runtime_scenes_are_not_problems(ha, client, save_automation):
    config_id = await save_automation(
        actions=[
            {"action": "notify.gone", "enabled": False},
            {"action": "light.turn_on", "target": {"area_id": "gone"}, "data": {"color_temp": 300}},
            {"action": "scene.create", "data": {"scene_id": "earlier", "snapshot_entities": "light.porch"}},
            {"action": "scene.turn_on", "target": {"entity_id": "scene.earlier"}},
        ]
    )
    reply = await trigger_and_diagnose(ha, client, config_id)
    area_problem, field_problem = reply["problems"]
    assert "'gone'" in area_problem
    assert "color_temp_kelvin" in field_problem
    assert "did you mean 'color_temp_kelvin'" in reply["runs"][0]["why"][-1]


async def test_past_passwords_and_codes_in_trace_are_withheld(ha, client, save_automation):
    await ha.call_service("text", "set_value", entity_id="text.wifi_password", value="a-former-phrase")
    conditions = [
        make_state_condition("text.wifi_password", "x"),
        make_state_condition("light.no_room", "on"),
        {"condition": "numeric_state", "entity_id": "text.wifi_password", "above": 1},
    ]
    disarm_action = {"action": "alarm_control_panel.alarm_disarm", "data": {"code": ALARM_CODE}}
    config_id = await save_automation(conditions=[{"or": conditions}], actions=[disarm_action])
    await trigger_and_diagnose(ha, client, config_id)
    await ha.reset_devices()
    text = await client.call_tool_text("diagnose_automation", automation=config_id)
    assert "withheld" in text
    assert "'off' is not 'on'" in text
    assert "a-former-phrase" not in text
    assert ALARM_CODE not in text


async def test_change_that_did_not_fire_trigger_is_reported(ha, client, save_automation):
    options = {"threshold": {"type": "above", "value": {"number": 90}}}
    sensor_id = "sensor.wo_shi_humidity"
    config_id = await save_automation(
        triggers=[
            {"trigger": "humidity.crossed_threshold", "target": {"entity_id": sensor_id}, "options": options}
        ]
    )
    await ha.set_state(sensor_id, "damp", (await ha.get_state(sensor_id))["attributes"])
    await wait_until(lambda: ha.send_command("trace/list", domain="automation", item_id=config_id))
    [run] = (await client.call_tool("diagnose_automation", automation=config_id))["runs"]
    assert run["outcome"] == "the trigger saw a change and did not fire"
    assert "damp" in run["why"][0]


async def test_blueprint_inputs_are_checked(ha, client):
    inputs = {"motion_entity": "binary_sensor.no_motion", "light_target": {"entity_id": "light.porch"}}
    config = {
        "alias": "planned",
        "use_blueprint": {"path": "homeassistant/motion_light.yaml", "input": inputs},
    }
    await ha.send_command("blueprint/list", domain="automation")
    await ha.send_request("POST", "/api/config/automation/config/planned", config)
    try:
        await ha.wait_for_state("automation.planned", "on")
        reply = await client.call_tool("diagnose_automation", automation="planned")
    finally:
        await ha.send_request("DELETE", "/api/config/automation/config/planned")
    assert "no entity binary_sensor.no_motion" in reply["problems"][0]
    assert reply["entities"] == {"light.porch": "off"}


async def test_waiting_script_is_reported_as_running(ha, client):
    await ha.call_service("script", "turn_on", entity_id="script.long_running")
    await ha.wait_for_state("counter.coffees", "1")
    run = (await client.call_tool("diagnose_automation", automation="Water the Garden"))["runs"][0]
    assert (run["outcome"], run["step"], run["why"]) == ("running", "sequence/1", ["sequence/1: is waiting"])


async def test_unknown_or_non_automation_entity_returns_error(client):
    error = await client.call_failing_tool("diagnose_automation", automation="automation.fan_when_hat")
    assert "fan_when_hot" in str(error)
    error = await client.call_failing_tool("diagnose_automation", automation="light.porch")
    assert error["code"] == "not_found"


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("diagnose_automation", {"automation": "script.good_night"}),
        ("get_health", {}),
        ("render_template", {"template": "{{ 1 }}"}),
        ("get_camera_image", {"entity_id": "camera.demo_camera"}),
    ],
)
async def test_diagnostic_tools_are_refused_at_home_level(home_client, tool, arguments):
    assert (await home_client.call_failing_tool(tool, **arguments))["code"] == "refused"
