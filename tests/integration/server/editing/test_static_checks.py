import pytest

from tests.support.polling import wait_until

MOTION_INPUTS = {"motion_entity": "binary_sensor.front_door", "light_target": {"entity_id": "light.porch"}}


def make_trigger(entity_id, trigger="state", **fields):
    return {"triggers": [{"trigger": trigger, "entity_id": entity_id, **fields}]}


def make_condition(entity_id, condition="state", **fields):
    return {"conditions": [{"condition": condition, "entity_id": entity_id, **fields}]}


def make_call(action, entity_id, **data):
    target = entity_id if isinstance(entity_id, dict) else {"entity_id": entity_id}
    return {"actions": [{"action": action, "target": target, "data": data}]}


def make_automation(blocks):
    return {"triggers": [{"trigger": "event", "event_type": "never"}], "actions": [{"delay": 0}]} | blocks


def make_blueprint_automation(**inputs):
    return {"use_blueprint": {"path": "homeassistant/motion_light.yaml", "input": MOTION_INPUTS | inputs}}


@pytest.mark.parametrize(
    ("blocks", "expected_text"),
    [
        (make_trigger("binary_sensor.front_door", to="open"), "on, off"),
        (make_trigger("lock.front_door", **{"from": ["on", "off"]}), "unlocked"),
        (make_trigger("input_button.doorbell", to="on"), "time"),
        (make_trigger("sensor.wo_shi_temperature", to="hot"), "numeric_state"),
        (make_trigger("climate.wohnzimmer", "numeric_state", above=20), "current_temperature"),
        (make_condition("cover.garage_door", state="on"), "open, closed"),
        (make_condition("input_number.target_humidity", state="50"), "50.0"),
        (make_condition(["light.porch", "cover.garage_door"], state="on"), "cover.garage_door"),
        (make_condition("input_select.house_mode", state="度假"), "在家, 离家, 睡眠"),
        (make_call("climate.set_hvac_mode", "climate.wohnzimmer", hvac_mode="cool"), "off, heat"),
        (
            make_call("climate.set_temperature", "climate.wohnzimmer", temperature=20, hvac_mode="cool"),
            "heat",
        ),
        (
            make_call("climate.set_temperature", {"area_id": "wohnzimmer"}, temperature="45"),
            "climate.wohnzimmer",
        ),
        (make_call("light.turn_on", "light.porch", brightness_pct=150), "0 to 100"),
        (make_call("light.turn_on", "{{ trigger.entity_id }}", brightness_pct=150), "0 to 100"),
        (make_call("climate.set_temperature", "climate.ke_ting", target_temp_high=99), "climate.ke_ting"),
        (make_call("media_player.volume_set", "media_player.ke_ting_tv", volume_level=30), "0 to 1."),
        (make_call("input_number.set_value", "input_number.target_humidity", value=101), "0 to 100"),
        (make_call("select.select_option", "select.wo_shi_purifier_mode", option="静音"), "自动"),
        (
            {"actions": [{"choose": [make_condition("vacuum.robot", state="on") | {"sequence": []}]}]},
            "actions[0].choose[0].conditions[0].state",
        ),
    ],
)
async def test_step_that_can_never_work_is_refused_with_the_valid_values(client, blocks, expected_text):
    config = make_automation(blocks)
    error = await client.call_failing_tool("save_config", kind="automation", config=config, dry_run=True)
    assert (error["code"], expected_text in error["error"]) == ("invalid_input", True), error


@pytest.mark.parametrize(
    ("blocks", "expected_text"),
    [
        (make_trigger("light.porch", attribute="brightnes"), "brightness"),
        (make_trigger("binary_sensor.front_door", to=["on", "open"]), "'open'"),
        (make_trigger(["light.porch", "cover.garage_door"], to="on"), "cover.garage_door"),
        (make_trigger("binary_sensor.front_door", not_to="open"), "'open'"),
        (make_trigger("weather.demo_weather_south", to="rain"), "rainy"),
        (make_trigger("text.bedroom_display", "numeric_state", above=1), "not a number"),
        ({"conditions": ["{{ is_state('cover.garage_door', 'on') }}"]}, "open, closed"),
        (make_call("light.turn_on", "light.kitchen_island", brightness_pct=50), "brightness_pct"),
        (make_call("climate.set_hvac_mode", "all", hvac_mode="cool"), "climate.wohnzimmer"),
        ({"actions": []}, "no actions"),
    ],
)
async def test_likely_mistake_produces_a_warning(client, blocks, expected_text):
    reply = await client.call_tool(
        "save_config", kind="automation", config=make_automation(blocks), dry_run=True
    )
    assert expected_text in reply["warnings"][0]


@pytest.mark.parametrize(
    "blocks",
    [
        make_trigger("lock.front_door", to=["jammed", "open", "unavailable"]),
        make_trigger(["light.porch", "cover.garage_door"], to=["on", "opening"]),
        make_trigger("media_player.ke_ting_tv", attribute="media_title", to="News"),
        make_trigger("light.unavailable", attribute="brightness"),
        make_trigger("cover.wo_shi_curtain", "numeric_state", attribute="current_position", above=5),
        make_trigger("light.porch", "numeric_state", value_template="{{ 1 }}", above=0),
        make_trigger("zone.home", to="0"),
        make_trigger("input_number.target_humidity", to="40.0"),
        make_trigger("light.porch", to="open", enabled=False),
        make_condition("input_select.house_mode", state="input_text.note"),
        make_call("light.turn_on", "light.porch", brightness_pct="{{ 150 / 2 }}", transition=900),
        make_call("climate.set_temperature", "climate.wohnzimmer", temperature="21.5"),
    ],
)
async def test_rare_but_valid_step_is_accepted_without_warnings(client, blocks):
    reply = await client.call_tool(
        "save_config", kind="automation", config=make_automation(blocks), dry_run=True
    )
    assert "warnings" not in reply


async def test_scene_with_an_impossible_state_is_refused(client):
    config = {"name": "Closed", "entities": {"cover.garage_door": "off"}}
    error = await client.call_failing_tool("save_config", kind="scene", config=config, dry_run=True)
    assert "open, closed" in error["error"]


async def test_unknown_blueprint_input_is_refused_and_a_blueprints_own_step_only_warns(client):
    config = make_blueprint_automation(wait_time=5)
    error = await client.call_failing_tool("save_config", kind="automation", config=config, dry_run=True)
    assert "no_motion_wait" in error["error"]
    config = make_blueprint_automation(motion_entity="cover.garage_door")
    reply = await client.call_tool("save_config", kind="automation", config=config, dry_run=True)
    assert "cover.garage_door" in reply["warnings"][0]


@pytest.mark.parametrize(
    ("config", "expected_text"),
    [
        (make_automation(make_condition("cover.garage_door", state="on")), "open, closed"),
        (make_blueprint_automation(wait_time=5), "no_motion_wait"),
    ],
)
async def test_stored_fault_is_diagnosed_and_does_not_block_an_edit(
    editor, editing_hass, config, expected_text
):
    path = "/api/config/automation/config/stored_fault"
    await editing_hass.send_request("POST", path, config | {"alias": "Stored fault"})
    await editing_hass.wait_for_state("automation.stored_fault", "on")
    await wait_until(lambda: editor.call_tool("get_entity", entity_id="automation.stored_fault"))
    assert (
        expected_text
        in (await editor.call_tool("diagnose_automation", automation="stored_fault"))["problems"][0]
    )
    stored = (await editor.call_tool("get_config", kind="automation", id="stored_fault"))["config"]
    edited = stored | {"description": "Edited"}
    reply = await editor.call_tool("save_config", kind="automation", id="stored_fault", config=edited)
    assert expected_text in reply["warnings"][0]
    await editor.call_tool("delete_config", kind="automation", id="stored_fault")


async def test_option_that_a_script_sets_at_run_time_is_accepted(editor, editing_hass):
    path = "/api/config/script/config/sets_options"
    call = make_call("input_select.set_options", "input_select.house_mode", options=["度假"])
    await editing_hass.send_request("POST", path, {"sequence": call["actions"]})
    await wait_until(lambda: editing_hass.get_state("script.sets_options"))
    config = make_automation(make_trigger("input_select.house_mode", to="度假"))
    assert "warnings" not in await editor.call_tool(
        "save_config", kind="automation", config=config, dry_run=True
    )
    await editing_hass.send_request("DELETE", path)


@pytest.mark.parametrize(
    ("card", "expected_text"),
    [
        ({"type": "tiel", "entity": "light.porch"}, "tile"),
        ({"type": "gauge"}, "entity"),
        ({"type": "entities", "entities": "light.porch"}, "list"),
        ({"type": "grid", "cards": [{"type": "thermostat", "entity": "light.porch"}]}, "climate"),
        ({"type": "conditional", "conditions": [], "card": {"entity": "light.porch"}}, "no type"),
    ],
)
async def test_card_that_cannot_render_is_refused(editor, dashboard, card, expected_text):
    error = await editor.call_failing_tool("add_card", url_path=dashboard.path, card=card)
    assert (error["code"], expected_text in error["error"]) == ("invalid_input", True)


async def test_custom_card_warns_until_its_resource_is_installed(editor, editing_hass, dashboard):
    card = {"type": "custom:toadstool-light-card", "card": {"type": "entities"}}
    assert (
        "toadstool" in (await editor.call_tool("add_card", url_path=dashboard.path, card=card))["warnings"][0]
    )
    resource = await editing_hass.send_command(
        "lovelace/resources/create", res_type="module", url="/local/lovelace-toadstool/toadstool.js"
    )
    reply = await editor.call_tool("add_card", url_path=dashboard.path, card=card | {"name": "Second"})
    await editing_hass.send_command("lovelace/resources/delete", resource_id=resource["id"])
    assert "warnings" not in reply


async def test_stored_fault_in_a_stack_does_not_block_its_edit(editor, create_dashboard):
    stack = {"type": "vertical-stack", "cards": [{"type": "tiel"}]}
    dashboard = await create_dashboard({"views": [{"cards": [stack]}]})
    stack["cards"].insert(0, {"type": "tile", "entity": "light.porch"})
    reply = await editor.call_tool("update_card", url_path=dashboard.path, card_index=0, card=stack)
    assert "tiel" in reply["warnings"][0]
