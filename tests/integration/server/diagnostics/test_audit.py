import json
import time

import pytest

from tests.support.home_assistant.process import HomeAssistant
from tests.support.programs import Programs


def make_trigger(entity_id, to=None, **fields):
    return {"trigger": "state", "entity_id": entity_id, **fields} | ({"to": to} if to else {})


def make_call(action, entity_id=None, **target):
    return {"action": action, "target": target or {"entity_id": entity_id}}


def make_automation(trigger, *actions, **fields):
    return {"triggers": [trigger], "actions": list(actions), **fields}


def make_event_automation(event_type, *actions, **fields):
    return make_automation({"trigger": "event", "event_type": event_type}, *actions, **fields)


def make_condition(state):
    return [{"condition": "state", "entity_id": "input_boolean.guest_mode", "state": state}]


PORCH_ON = make_call("light.turn_on", "light.porch")
PORCH_OFF = make_call("light.turn_off", "light.porch")
BLUEPRINT = """
blueprint: {name: Wait, domain: automation, input: {timing: {input: {seconds: {default: 1}}}}}
triggers: [{trigger: event, event_type: wait}]
actions: [{delay: !input seconds}]
"""
FAULTY_AUTOMATIONS = {
    "deleted_trigger": make_automation(make_trigger("binary_sensor.front_dor"), PORCH_ON),
    "deleted_service": make_event_automation("a", {"action": "notify.old_phone"}),
    "deleted_area": make_event_automation("b", make_call("light.turn_on", area_id="attic")),
    "disabled": make_event_automation("c", make_call("light.turn_on", "light.disabled")),
    "long_unavailable": make_automation(make_trigger("sensor.dead"), PORCH_ON),
    "unavailable_before_restart": make_automation(make_trigger("sensor.dead_and_restarted"), PORCH_ON),
    "impossible_state": make_automation(make_trigger("cover.garage_door", "on"), PORCH_ON),
    "invalid": make_automation({"trigger": "no_such_trigger"}, PORCH_ON),
    "failing": make_event_automation("fail", make_call("switch.turn_on", "switch.failing")),
    "conflict_a": make_automation({"trigger": "time", "at": "03:21"}, PORCH_ON),
    "conflict_b": make_automation(
        {"platform": "time", "at": ["03:21:00"], "id": "night"}, make_call("light.turn_off", area_id="garden")
    ),
    "loop_a": make_automation(
        make_trigger("light.yang_tai_1"), make_call("light.toggle", "light.yang_tai_2")
    ),
    "loop_b": make_automation(
        make_trigger("light.yang_tai_2"), make_call("light.toggle", area_id="yang_tai")
    ),
    "unknown_input": {"use_blueprint": {"path": "wait.yaml", "input": {"wait": 1}}},
}
HEALTHY_AUTOMATIONS = {
    "guests": make_event_automation("d", PORCH_ON, conditions=make_condition("on")),
    "no_guests": make_event_automation("d", PORCH_OFF, conditions=make_condition("off")),
    "at_once": make_event_automation("e", PORCH_ON),
    "later": make_event_automation("e", {"delay": 60}, PORCH_OFF),
    "in_a_branch": make_event_automation("e", {"if": make_condition("on"), "then": [PORCH_OFF]}),
    "turned_off": make_event_automation("e", PORCH_OFF, initial_state=False),
    "mirror_a": make_automation(make_trigger("fan.wo_shi", "on"), make_call("switch.turn_on", "switch.nas")),
    "mirror_b": make_automation(make_trigger("switch.nas", "on"), make_call("fan.turn_on", "fan.wo_shi")),
    "starts_heater": make_event_automation("i", make_call("climate.turn_on", "climate.wohnzimmer")),
    "sets_mode": make_event_automation(
        "i", make_call("climate.set_hvac_mode", "climate.wohnzimmer") | {"data": {"hvac_mode": "heat"}}
    ),
    "briefly_unavailable": make_automation(make_trigger("light.unavailable"), PORCH_ON),
    "creates_scene": make_event_automation("f", {"action": "scene.create", "data": {"scene_id": "before"}}),
    "uses_created_scene": make_event_automation("g", make_call("scene.turn_on", "scene.before")),
    "disabled_step": make_event_automation("h", PORCH_ON, {"action": "notify.gone", "enabled": False}),
    "input_in_a_section": {"use_blueprint": {"path": "wait.yaml", "input": {"seconds": 2}}},
    "recovered": make_event_automation("recover", {"delay": "{{ trigger.event.data.seconds }}"}),
}
SCENES = [{"id": "bad_scene", "name": "Bad", "entities": {"cover.garage_door": "on"}}]
CARDS = [
    {"type": "button", "entity": "light.porch", "tap_action": {"action": "toggle"}},
    {"type": "vertical-stack", "cards": [{"type": "tiel"}, {"type": "tile", "entity": "light.gone"}]},
]


async def make_device_automation(ha):
    entry = await ha.send_command("config/entity_registry/get", entity_id="light.shu_fang_desk")
    step = {"device_id": entry["device_id"], "entity_id": entry["id"], "domain": "light", "type": "turn_on"}
    return make_event_automation("j", step, alias="device_steps")


@pytest.fixture(scope="module")
async def faulty_client(anyio_backend, tmp_path_factory, log_dir):
    automations = [
        {"id": name, "alias": name} | config
        for name, config in (FAULTY_AUTOMATIONS | HEALTHY_AUTOMATIONS).items()
    ]
    files = {
        "automations.yaml": json.dumps(automations),
        "blueprints/automation/wait.yaml": BLUEPRINT,
        "scenes.yaml": json.dumps(SCENES),
        "packages/group.yaml": "group: {leftovers: {entities: [light.porch, light.removed]}}",
    }
    async with HomeAssistant(tmp_path_factory.mktemp("audit-home"), files=files) as ha:
        two_days_ago = time.time() - 2 * 86400
        for entity_id in ("sensor.dead", "sensor.dead_and_restarted"):
            await ha.record_history(entity_id, [(two_days_ago, "unavailable")])
        await ha.record_history(
            "sensor.dead_and_restarted", [(time.time(), "unknown"), (time.time(), "unavailable")]
        )
        await ha.send_command("lovelace/config/save", config={"views": [{"cards": CARDS}]})
        await ha.send_request(
            "POST", "/api/config/automation/config/device_steps", await make_device_automation(ha)
        )
        await ha.wait_for_state("automation.device_steps", "on")
        await ha.send_command(
            "config/entity_registry/update", entity_id="light.shu_fang_desk", disabled_by="user"
        )
        await ha.fire_event("fail")
        for seconds in ("soon", 0):
            await ha.send_command("fire_event", event_type="recover", event_data={"seconds": seconds})
        async with Programs(
            ha, None, tmp_path_factory.mktemp("audit-programs"), log_dir
        ).run_server() as client:
            yield client


async def test_healthy_home_has_no_findings(client):
    reply = await client.call_tool("audit_config")
    assert (reply["findings"], reply["checked"]["script"] > 0) == ([], True)


async def test_each_fault_is_found_once_with_its_location(faulty_client):
    findings = (await faulty_client.call_tool("audit_config"))["findings"]
    assert sorted((row["id"], row["code"], row.get("at", "")) for row in findings) == [
        ("bad_scene", "invalid_state", "entities.cover.garage_door"),
        ("conflict_b", "conflict", "actions[0]"),
        ("deleted_area", "missing_reference", "actions[0].target.area_id"),
        ("deleted_service", "missing_reference", "actions[0].action"),
        ("deleted_trigger", "missing_reference", "triggers[0].entity_id"),
        ("device_steps", "disabled_entity", "actions[0].entity_id"),
        ("disabled", "disabled_entity", "actions[0].target.entity_id"),
        ("failing", "run_failed", ""),
        ("group.leftovers", "missing_reference", "entities[1]"),
        ("impossible_state", "invalid_state", "triggers[0].to"),
        ("invalid", "not_loaded", ""),
        ("long_unavailable", "unavailable_entity", "triggers[0].entity_id"),
        ("loop_a", "loop", "actions[0]"),
        ("lovelace", "invalid_card", "views[0].cards[1].cards[0]"),
        ("lovelace", "missing_reference", "views[0].cards[1].cards[1].entity"),
        ("unavailable_before_restart", "unavailable_entity", "triggers[0].entity_id"),
        ("unknown_input", "unknown_input", "use_blueprint.input"),
    ]
    problems = {row["id"]: row["problem"] for row in findings if row["fix"]}
    assert "binary_sensor.front_door" in problems["deleted_trigger"]
    assert "automation.conflict_a" in problems["conflict_b"]
    assert "The device did not answer" in problems["failing"]


async def test_findings_are_ranked_paged_and_counted_by_get_health(faulty_client):
    reply = await faulty_client.call_tool("audit_config")
    findings = reply["findings"]
    assert findings[0]["code"] == "not_loaded"
    assert [row["severity"] for row in findings] == ["error"] * reply["errors"] + ["warning"] * reply[
        "warnings"
    ]
    assert (await faulty_client.call_tool("audit_config", offset=3))["findings"] == findings[3:]
    health = await faulty_client.call_tool("get_health")
    assert health["config_findings"] == {"errors": reply["errors"], "warnings": reply["warnings"]}
