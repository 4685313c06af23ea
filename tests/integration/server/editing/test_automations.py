import json

import pytest

from tests.support.home_assistant.process import LOCK_CODE
from tests.support.programs import Programs

SUNSET = """\
Here is mine:
```yaml
- alias: 日落开门灯
  trigger:
    - platform: sun
      event: sunset
    - platform: time
      at: 17:30:00
    - platform: state
      entity_id: input_boolean.guest_mode
      to: on
  action:
    - service: light.turn_on
      target:
        entity_id: light.yang_tai_1
```
"""


def make_automation(*actions, alias="Test", **extra_fields):
    return {
        "alias": alias,
        "triggers": [{"trigger": "event", "event_type": alias}],
        "actions": list(actions),
        **extra_fields,
    }


async def get_stored_config(editing_hass, kind, item_id):
    return await editing_hass.send_request("GET", f"/api/config/{kind}/config/{item_id}")


async def test_pasted_automation_is_saved_loaded_and_undone(editor, editing_hass):
    text = await editor.call_tool_text("save_config", kind="automation", config=SUNSET)
    reply = json.loads(text)
    assert len(text.encode()) < 1000
    assert (reply["entity_id"], reply["loaded"]) == ("automation.ri_luo_kai_men_deng", True)
    await editing_hass.call_service("input_boolean", "turn_on", entity_id="input_boolean.guest_mode")
    await editing_hass.wait_for_state("light.yang_tai_1", "on")

    for name in (reply["id"], reply["entity_id"], "日落开门灯", " AUTOMATION.ri_luo_kai_men_deng"):
        loaded = await editor.call_tool("get_config", kind="Automations", id=name)
        assert (loaded["config"]["triggers"][1]["at"], loaded["revision"]) == ("17:30:00", reply["revision"])
    assert reply["id"] in [
        row["id"] for row in (await editor.call_tool("get_config", kind="automation"))["items"]
    ]
    await editor.call_tool("undo_change", change_id=reply["change_id"])
    assert await editing_hass.get_state(reply["entity_id"]) is None


async def test_saved_automation_with_failing_condition_is_diagnosed(editor, editing_hass):
    condition = {"condition": "numeric_state", "entity_id": "sensor.wo_shi_temperature", "above": 50}
    config = make_automation({"delay": 0}, alias="too_cold", conditions=[condition])
    reply = await editor.call_tool("save_config", kind="automation", config=config)
    await editing_hass.fire_event("too_cold")
    assert "22.5 is not above 50" in await editor.call_tool_text(
        "diagnose_automation", automation=reply["entity_id"]
    )


@pytest.mark.parametrize(
    ("action", "expected_text"),
    [
        ({"action": "light.turn_on", "target": {"entity_id": "light.porhc"}}, "Did you mean light.porch"),
        ({"action": "light.turn_on", "target": {"entity_id": "ligth.porch"}}, "light.porch"),
        ({"condition": "template", "value_template": "{{ is_state('light.porhc', 'on') }}"}, "light.porch"),
        ({"action": "light.turn_onn"}, "Did you mean light.turn_on"),
        ({"action": "light.turn_on", "target": {"area_id": "厨房"}}, "write chu_fang"),
        ({"action": "light.turn_on", "target": {"area_id": ["garaje"]}}, "Garage"),
        ({"action": "light.turn_on", "target": {"label_id": "nihgt"}}, "Night"),
        ({"action": "light.turn_on", "targett": {}}, "targett"),
        ({"delay": "soon"}, "invalid"),
    ],
)
async def test_invalid_action_is_rejected_and_the_file_is_unchanged(
    editor, editing_hass, action, expected_text
):
    before = (editing_hass.config_dir / "automations.yaml").read_text()
    for dry_run in (True, False):
        error = await editor.call_failing_tool(
            "save_config", kind="automation", config=make_automation(action), dry_run=dry_run
        )
        assert expected_text in error["error"]
    assert (editing_hass.config_dir / "automations.yaml").read_text() == before


async def test_unusual_valid_actions_are_saved_without_warnings(editor):
    config = make_automation(
        {"action": "scene.create", "data": {"scene_id": "before", "snapshot_entities": ["light.porch"]}},
        {"action": "scene.turn_on", "target": {"entity_id": "scene.before"}},
        {"action": "light.turn_{{ trigger.id }}", "target": {"entity_id": "{{ 'light.yang_tai_' ~ 1 }}"}},
        {"action": "{{ 'light.turn_on' if true else 'light.turn_off' }}", "target": {"entity_id": "all"}},
        {"action": "{% if true %} fan.turn_on {% else %} fan.turn_off {% endif %}"},
        {"event": "x", "event_data": {"action": "OPEN", "device_id": "7", "file": "a.png"}},
        {"action": "automation.turn_off", "target": {"entity_id": "automation.looks_wrong"}},
        {"action": "{{ 'light.turn_' ~ trigger.to_state.state }}"},
        {"repeat": {"for_each": [{"action": "open", "area_id": "Küche"}], "sequence": []}},
        {"action": "light.turn_on", "entity_id": "group.night_devices", "data": {"rgbw_color": [1, 2, 3, 4]}},
        {"action": "media_player.play_media", "data": {"media_content_id": "a", "media_content_type": "b"}},
        {"variables": {"how": "light.turn_on"}},
        alias="Looks wrong",
    )
    assert "warnings" not in await editor.call_tool("save_config", kind="automation", config=config)


@pytest.mark.parametrize(
    ("action", "expected_text"),
    [
        ({"action": "light.turn_on", "target": {"entity_id": "switch.nas"}}, "does nothing to switch.nas"),
        ({"action": "light.turn_on", "data": {"color_temp": 300}}, "color_temp_kelvin"),
        ({"action": "homeassistant.turn_off", "entity_id": "light.porch, lock.safe"}, "nothing to lock.safe"),
        ({"action": "notify.gone", "enabled": False}, "no action notify.gone"),
    ],
)
async def test_ineffective_step_produces_a_warning(editor, action, expected_text):
    reply = await editor.call_tool(
        "save_config", kind="automation", config=make_automation(action), dry_run=True
    )
    assert expected_text in reply["warnings"][0]


async def test_saving_a_turned_off_automation_adds_a_note(editor):
    config = make_automation({"delay": 0}, alias="Asleep", initial_state=False)
    assert "turned off" in (await editor.call_tool("save_config", kind="automation", config=config))["note"]


async def test_scene_accepts_numeric_states(editor, editing_hass):
    config = "name: Damp\nentities:\n  input_number.target_humidity: 40\n  counter.coffees: {state: 3}"
    created = await editor.call_tool("save_config", kind="scene", config=config)
    await editing_hass.call_service("scene", "turn_on", entity_id=created["entity_id"])
    assert [
        await editing_hass.get_value(entity_id)
        for entity_id in ("input_number.target_humidity", "counter.coffees")
    ] == [
        "40.0",
        "3",
    ]


async def test_uncertain_entity_reference_produces_a_warning(editor):
    config = make_automation({"variables": {"picture": "image.png"}})
    reply = await editor.call_tool("save_config", kind="automation", config=config, dry_run=True)
    assert "image.png" in reply["warnings"][0]


async def test_existing_missing_reference_only_warns(editor, editing_hass):
    config = make_automation({"action": "light.turn_on", "target": {"entity_id": "light.gone"}})
    await editing_hass.send_request("POST", "/api/config/automation/config/old_fault", config)
    reply = await editor.call_tool(
        "save_config", kind="automation", id="old_fault", config=config | {"mode": "queued"}
    )
    assert "light.gone" in reply["warnings"][0]


@pytest.mark.parametrize(
    "action",
    [
        {"action": "homeassistant.stop"},
        {"service": "HASSIO.host_reboot"},
        {"if": "{{ true }}", "then": [{"parallel": [{"action": "hassio.host_shutdown"}]}]},
        {"action": "{{ 'homeassistant.' ~ 'stop' }}"},
        {"action": "hassio.{{ what }}"},
        {"action": "{{ 'hassio.host_' ~ what }}"},
        {"action": "{{ 'light.turn_' ~ what if false else other }}"},
        {"service_template": "{% if true %}light.turn_on{% else %}homeassistant.stop{% endif %}"},
    ],
)
async def test_config_with_dangerous_action_is_refused(editor, action):
    inputs = {"notify_device": "x", "message": "m", "confirm_action": [action]}
    for kind, config in (("automation", make_automation(action)), ("script", {"sequence": [action]})):
        error = await editor.call_failing_tool("save_config", kind=kind, config=config)
        assert (error["code"], "ALLOW_DANGEROUS_ACTIONS" in error["error"]) == ("refused", True)
    blueprint = {"use_blueprint": {"path": "homeassistant/confirmable_notification.yaml", "input": inputs}}
    error = await editor.call_failing_tool("save_config", kind="script", config=blueprint)
    assert error["code"] == "refused"


async def test_existing_templated_action_is_accepted_unless_redirected(editor, editing_hass):
    config = make_automation({"action": "{{ notifier }}"}, alias="Templated") | {
        "variables": {"notifier": "x"}
    }
    await editing_hass.send_request("POST", "/api/config/automation/config/templated", config)
    await editing_hass.wait_for_state("automation.templated", "on")
    await editor.call_tool(
        "save_config", kind="automation", id="templated", config=config | {"mode": "queued"}
    )
    assert (await get_stored_config(editing_hass, "automation", "templated"))["mode"] == "queued"
    redirected_config = config | {"variables": {"notifier": "hassio.host_shutdown"}}
    error = await editor.call_failing_tool(
        "save_config", kind="automation", id="templated", config=redirected_config
    )
    assert error["code"] == "refused"


async def test_allow_dangerous_actions_permits_a_dangerous_config(start_editor):
    client = await start_editor({"ALLOW_DANGEROUS_ACTIONS": "true"})
    config = make_automation({"action": "hassio.host_reboot"})
    assert (await client.call_tool("save_config", kind="automation", config=config, dry_run=True))["dry_run"]


async def test_lock_code_is_retained_and_redacted_in_every_reply(editor, editing_hass):
    unlock = {"action": "lock.unlock", "target": {"entity_id": "lock.safe"}, "data": {"code": LOCK_CODE}}
    created = await editor.call_tool(
        "save_config", kind="automation", config=make_automation(unlock, alias="Safe")
    )
    loaded = await editor.call_tool("get_config", kind="automation", id="Safe")
    redacted_action = loaded["config"]["actions"][0]
    assert redacted_action["data"] == {"code": "***"}
    loaded["config"]["actions"].insert(0, {"delay": 1})
    assert LOCK_CODE not in await editor.call_tool_text(
        "save_config", kind="automation", id="Safe", config=loaded, dry_run=True
    )
    await editor.call_tool("save_config", kind="automation", id="Safe", config=loaded)
    assert (await get_stored_config(editing_hass, "automation", created["id"]))["actions"] == [
        {"delay": 1},
        unlock,
    ]
    assert LOCK_CODE not in await editor.call_tool_text("list_changes", diffs=True)

    revision = (await editor.call_tool("get_config", kind="automation", id="Safe"))["revision"]
    config_with_new_code = json.loads(
        json.dumps(await get_stored_config(editing_hass, "automation", created["id"])).replace(
            LOCK_CODE, "1111"
        )
    )
    reply = await editor.call_tool("save_config", kind="automation", id="Safe", config=config_with_new_code)
    assert reply["revision"] == revision, "a revision must not depend on the code"
    assert "hidden value" in (await editor.call_tool("list_changes", change_id=reply["change_id"]))["diff"]

    other_lock = redacted_action | {"target": {"entity_id": "lock.front_door"}}
    for item_id, action in (("Safe", other_lock), (None, redacted_action)):
        error = await editor.call_failing_tool(
            "save_config", kind="automation", id=item_id, config=make_automation(action)
        )
        assert "hidden secret" in error["error"]


async def test_replacement_requires_the_id_and_a_current_revision(editor, editing_hass):
    created = await editor.call_tool(
        "save_config", kind="automation", config=make_automation({"delay": 1}, alias="Mine")
    )
    loaded = await editor.call_tool("get_config", kind="automation", id="Mine")
    error = await editor.call_failing_tool("save_config", kind="automation", config=loaded["config"])
    assert error["code"] == "conflict"
    error = await editor.call_failing_tool(
        "save_config", kind="automation", id="Mien", config=loaded["config"]
    )
    assert "leave the argument id out" in error["error"]
    external_config = loaded["config"] | {"description": "theirs"}
    await editing_hass.send_request("POST", f"/api/config/automation/config/{created['id']}", external_config)
    stale = {"id": "Mine", "config": loaded["config"], "revision": loaded["revision"]}
    error = await editor.call_failing_tool("save_config", kind="automation", **stale)
    assert error["code"] == "conflict"
    error = await editor.call_failing_tool("undo_change", change_id=created["change_id"])
    assert error["code"] == "conflict"
    assert await get_stored_config(editing_hass, "automation", created["id"]) == external_config


async def test_item_in_a_package_is_read_only(editor):
    loaded = await editor.call_tool("get_config", kind="automation", id="Holiday Notice")
    assert (loaded["config"]["triggers"][0]["to"], "YAML" in loaded["read_only"]) == ("on", True)
    assert "YAML" in (await editor.call_tool("get_config", kind="input_boolean", id="Holiday"))["read_only"]
    for kind, name in (("automation", "package_holiday"), ("input_boolean", "input_boolean.holiday")):
        error = await editor.call_failing_tool("save_config", kind=kind, id=name, config=loaded["config"])
        assert "YAML" in error["error"]
        error = await editor.call_failing_tool("delete_config", kind=kind, id=name)
        assert "YAML" in error["error"]


async def test_blueprint_automation_is_validated_saved_and_rewritten_on_rename(editor, editing_hass):
    inputs = {"motion_entity": "binary_sensor.front_door", "light_target": {"entity_id": "light.yang_tai_2"}}
    blueprint = {"path": "homeassistant/motion_light.yaml", "input": inputs}
    for invalid_fields, key in (({"path": "nope.yaml"}, "blueprints"), ({"input": {}}, "inputs")):
        assert (
            await editor.call_failing_tool(
                "save_config", kind="automation", config={"use_blueprint": blueprint | invalid_fields}
            )
        )[key]
    config = {"alias": "Motion", "use_blueprint": blueprint}
    assert (await editor.call_tool("save_config", kind="automation", config=config))["loaded"]
    assert (await editor.call_tool("get_config", kind="automation", id="Motion"))["config"][
        "use_blueprint"
    ] == blueprint
    renamed = await editor.call_tool("update_entity", entity_id="light.yang_tai_2", new_entity_id="balkon")
    assert renamed["rewritten"] == ["automation Motion"]
    await editing_hass.change_device("binary_sensor.front_door", is_on=True)
    await editing_hass.wait_for_state("light.balkon", "on")
    inputs["motion_entity"] = "binary_sensor.front_dor"
    error = await editor.call_failing_tool("save_config", kind="automation", config=config)
    assert "front_door" in error["error"]


async def test_deleting_a_script_reports_its_callers_and_can_be_undone(editor, editing_hass):
    script = await editor.call_tool(
        "save_config", kind="script", config="alias: 起床 Küche\nsequence:\n- delay: 0"
    )
    assert (script["entity_id"], script["loaded"]) == ("script.qi_chuang_kuche", True)
    keyed_yaml = "caller:\n  sequence:\n    - action: script.qi_chuang_kuche\n"
    assert (await editor.call_tool("save_config", kind="script", config=keyed_yaml))[
        "entity_id"
    ] == "script.caller"
    await editor.call_tool("update_entity", entity_id=script["entity_id"], area="Garage")
    deleted = await editor.call_tool("delete_config", kind="script", id="起床 Küche")
    assert [row["entity_id"] for row in deleted["still_referenced_by"]] == ["script.caller"]
    assert await editing_hass.get_state(script["entity_id"]) is None
    await editor.call_tool("undo_change", change_id=deleted["change_id"])
    assert (await editing_hass.send_command("config/entity_registry/get", entity_id=script["entity_id"]))[
        "area_id"
    ] == "garage"
    await editing_hass.call_service("script", "caller")


async def test_scene_is_usable_immediately_after_saving(editor, editing_hass):
    for state in ("on", "off"):
        config = f"name: Abend\nentities:\n  light.wo_shi_bedside: {state}"
        reply = await editor.call_tool(
            "save_config", kind="scene", config=config, id="Abend" * (state == "off")
        )
        await editing_hass.call_service("scene", "turn_on", entity_id=reply["entity_id"])
        assert await editing_hass.get_value("light.wo_shi_bedside") == state


async def test_turned_off_automation_stays_off_after_saving(editor, editing_hass):
    await editing_hass.call_service("automation", "turn_off", entity_id="automation.fan_when_hot")
    config = (await editor.call_tool("get_config", kind="automation", id="Fan When Hot"))["config"]
    await editor.call_tool(
        "save_config", kind="automation", id="Fan When Hot", config=config | {"mode": "queued"}
    )
    assert await editing_hass.get_value("automation.fan_when_hot") == "off"


@pytest.mark.parametrize("item_id", ["../core", "..", "a/../../states", "%2e%2e/x", "a\\b"])
async def test_id_with_path_traversal_is_rejected(editor, item_id):
    for kind in ("automation", "script", "area", "dashboard"):
        error = await editor.call_failing_tool("get_config", kind=kind, id=item_id)
        assert error["code"] == "not_found"
        error = await editor.call_failing_tool("delete_config", kind=kind, id=item_id)
        assert error["code"] == "not_found"
    error = await editor.call_failing_tool(
        "save_config", kind="automation", config=make_automation({"delay": 1}, id=item_id)
    )
    assert "not a valid id" in error["error"]


async def test_save_without_include_reports_not_loaded(
    start_ha, enter_context, tmp_path, log_dir, editing_hass
):
    settings = (
        (editing_hass.config_dir / "configuration.yaml").read_text().replace("automation: !include", "# ")
    )
    hass = await start_ha(files={"configuration.yaml": settings})
    client = await enter_context(Programs(hass, None, tmp_path, log_dir).run_server())
    reply = await client.call_tool("save_config", kind="automation", config=make_automation({"delay": 1}))
    assert reply["loaded"] is False
    assert "automation: !include automations.yaml" in reply["warnings"][0]
    assert (await client.call_tool("delete_config", kind="automation", id=reply["id"]))["success"]
