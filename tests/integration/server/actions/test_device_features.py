"""What one entity does with a verb and a value, for devices with unusual combinations of features."""

import json
from types import SimpleNamespace

import pytest

from hass_mcp.actions.restoration import plan_restoration
from hass_mcp.domains import get_handler
from hass_mcp.hass.models import Entity
from tests.evaluation.homes.instance import reset_home, start_home_assistant
from tests.evaluation.homes.loader import Case, load_home

HOME_YAML = """
settings: {language: en, country: US, time_zone: America/Chicago, unit_system: us_customary}
devices:
  test:
    area: Hall
    entities:
      cover.tilt: {features: open_tilt close_tilt set_tilt_position,
        current_cover_position: null, current_cover_tilt_position: 0}
      cover.position: {features: set_position, device_class: shade, current_cover_position: 40}
      cover.awning: {device_class: awning, current_cover_position: 40}
      climate.range: {features: target_temperature target_temperature_range target_humidity turn_on turn_off,
        hvac_modes: ["off", heat, cool, heat_cool], hvac_mode: heat_cool, native_temperature_unit: °F,
        native_target_temperature_low: 65, native_target_temperature_high: 75, target_humidity: 40}
      climate.cooler: {features: target_temperature fan_mode swing_mode, hvac_modes: ["off", heat, cool],
        native_temperature_unit: °F, native_target_temperature: 70, native_current_temperature: 80,
        fan_modes: [auto, low, medium, high], fan_mode: medium,
        swing_modes: ["off", vertical], swing_mode: "off"}
      climate.bath: {behavior: bath_heater, features: preset_mode, hvac_modes: [auto, "off"],
        preset_modes: [吹风, 暖风, 待机], preset_mode: 待机}
      water_heater.modes: {features: operation_mode away_mode, operation_list: [gas, "off"],
        current_operation: gas, is_away_mode_on: false}
      water_heater.switched: {features: on_off}
      fan: {features: set_speed direction oscillate, speed_count: 3, percentage: 33, is_on: true,
        current_direction: forward}
      light: {supported_color_modes: [color_temp, hs], color_mode: color_temp, is_on: true, brightness: 26}
      media_player: {features: volume_step volume_mute shuffle_set play pause, state: playing, shuffle: false}
      humidifier: {features: modes, available_modes: [low, high], mode: low, target_humidity: 40}
      vacuum: {features: state start return_home clean_area fan_speed,
        fan_speed_list: [quiet, turbo], fan_speed: quiet}
      number: {native_unit_of_measurement: °C, native_max_value: 110}
      select: null
      switch: null
      lock: {is_locked: false}
      todo: {features: update_todo_item delete_todo_item,
        todo_items: [{summary: Milk, status: completed}, Milk, {summary: Tea, status: completed}]}
"""
EMPTY_CASE = Case(0, "", "", [])
# The entity id, action and value of a request, then an attribute (`None` for the state) and its new value.
REQUESTS = [
    ("cover.test_tilt", "open", None, "current_tilt_position", 100),
    ("cover.test_tilt", "toggle", None, "current_tilt_position", 100),
    ("cover.test_tilt", "set", "half", "current_tilt_position", 50),
    ("cover.test_position", "close", None, "current_position", 0),
    ("cover.test_position", "hochfahren", None, "current_position", 100),
    ("cover.test_position", "set", "etwas runter", "current_position", 30),
    ("cover.test_position", "set", "下降", "current_position", 0),
    ("cover.test_awning", "ausfahren", None, "current_position", 100),
    ("cover.test_awning", "up", None, "current_position", 0),
    ("climate.test_range", "set", "heat 68", "target_temp_low", 68),
    ("climate.test_range", "set", "between 66 and 78", "target_temp_high", 78),
    ("climate.test_range", "up", "two degrees", "target_temp_high", 77),
    ("climate.test_range", "set", "humidity 45%", "humidity", 45),
    ("climate.test_cooler", "set", "22摄氏度", "temperature", 72),
    ("climate.test_cooler", "set", "72", None, "cool"),
    ("climate.test_cooler", "on", "heat 85", None, "heat"),
    ("climate.test_cooler", "set", "风小一点", "fan_mode", "low"),
    ("climate.test_cooler", "set", "swing on", "swing_mode", "vertical"),
    ("climate.test_range", "set", "aus", None, "off"),
    ("cover.test_position", "set", "再开一点", "current_position", 50),
    ("climate.test_bath", "on", None, "preset_mode", "暖风"),
    ("water_heater.test_modes", "off", None, None, "off"),
    ("water_heater.test_modes", "set", "away", "away_mode", "on"),
    ("water_heater.test_switched", "toggle", None, None, "off"),
    ("fan.test", "off", None, None, "off"),
    ("fan.test", "set", "faster", "percentage", 66),
    ("fan.test", "set", "反转", "direction", "reverse"),
    ("fan.test", "set", "摇头", "oscillating", True),
    ("light.test", "down", None, "brightness", 3),
    ("light.test", "set", "etwas wärmer", "color_temp_kelvin", 3500),
    ("light.test", "set", "blue 50%", "hs_color", [240, 100]),
    ("media_player.test", "set", "静音", "is_volume_muted", True),
    ("media_player.test", "on", "shuffle", "shuffle", True),
    ("media_player.test", "off", None, None, "paused"),
    ("humidifier.test", "set", "fifty percent", "humidity", 50),
    ("vacuum.test", "clean", "Hall", "rooms", "Hall"),
    ("vacuum.test", "set", "max", "fan_speed", "turbo"),
    ("number.test", "set", "104°F", None, "40.0"),
    ("select.test", "set", "打开", None, "打开"),
    ("switch.test", "aktivieren", None, None, "on"),
]


@pytest.fixture(scope="module")
async def feature_home(programs, tmp_path_factory):
    directory = tmp_path_factory.mktemp("features")
    (directory / "home.yaml").write_text(HOME_YAML)
    (directory / "cases.json").write_text("[]")
    async with (
        start_home_assistant(load_home(directory), directory / "home") as ha,
        programs.run_server({"HA_URL": ha.url, "HA_TOKEN": ha.token}) as client,
    ):
        yield ha, client


@pytest.fixture
async def home(feature_home):
    await reset_home(feature_home[0], EMPTY_CASE)
    return feature_home


async def fetch_entity(ha, entity_id):
    state = await ha.get_state(entity_id)
    return Entity(entity_id, entity_id.partition(".")[0], state["state"], state["attributes"], 0, 0, "", 0)


@pytest.mark.parametrize(("entity_id", "action", "value", "attribute", "expected"), REQUESTS)
async def test_request_uses_the_features_of_the_device(home, entity_id, action, value, attribute, expected):
    ha, client = home
    reply = await client.call_tool("control", action=action, name=entity_id, value=value)
    assert await ha.get_value(entity_id, attribute) == expected
    assert (reply["entities"][0]["outcome"], reply["entities"][0].get("reason")) == ("changed", None)


async def test_one_bound_in_data_keeps_the_other(home):
    ha, client = home
    await client.call_tool(
        "control", action="set", name="climate.test_range", data={"target_temp_low": "20 °C"}
    )
    attributes = (await ha.get_state("climate.test_range"))["attributes"]
    assert (attributes["target_temp_low"], attributes["target_temp_high"]) == (68, 75)


async def test_relative_volume_on_player_without_volume_level_presses_a_step_key(home):
    ha, client = home
    await client.call_tool("control", action="set", name="media_player.test", value="a bit louder")
    assert await ha.get_value("media_player.test", "volume_level") == 0.4


@pytest.mark.parametrize(
    ("entity_id", "action", "value", "error_code"),
    [
        ("light.test", "off", "in 10 minutes", "invalid_input"),
        ("light.test", "set", "50% in ten minutes", "invalid_input"),
        ("lock.test", "lock", "十分钟后", "invalid_input"),
        ("lock.test", "lock", "when I leave", "invalid_input"),
        ("cover.test_position", "open", "7:00", "invalid_input"),
        ("vacuum.test", "start", "in einer Stunde", "invalid_input"),
        ("cover.test_position", "off", "100%", "unsupported"),
        ("light.test", "set", "louder", "unsupported"),
        ("climate.test_range", "set", "70", "unsupported"),
        ("climate.test_range", "set", "heat 80", "unsupported"),
        ("number.test", "set", "5 kg", "unsupported"),
    ],
)
async def test_value_that_is_not_understood_whole_changes_nothing(home, entity_id, action, value, error_code):
    ha, client = home
    initial_state = await ha.get_state(entity_id)
    error = await client.call_failing_tool("control", action=action, name=entity_id, value=value)
    assert error["code"] == error_code
    assert await ha.get_state(entity_id) == initial_state


async def test_valid_states_and_field_values_match_what_home_assistant_accepts(home):
    ha, _ = home
    for entity_id in {request[0] for request in REQUESTS}:
        entity = await fetch_entity(ha, entity_id)
        states = get_handler(entity.domain).get_valid_states(entity)
        assert states is None if entity.domain in ("number", "water_heater") else entity.state in states
    entity, handler = await fetch_entity(ha, "climate.test_cooler"), get_handler("climate")
    assert handler.get_field_options(entity, "hvac_mode") == ("off", "heat", "cool")
    for mode in handler.get_field_options(entity, "fan_mode"):
        await ha.call_service("climate", "set_fan_mode", entity_id=entity.id, fan_mode=mode)
    minimum, maximum = handler.get_field_range(entity, "temperature")
    await ha.call_service("climate", "set_temperature", entity_id=entity.id, temperature=maximum)
    with pytest.raises(Exception, match="temperature"):
        await ha.call_service("climate", "set_temperature", entity_id=entity.id, temperature=minimum - 1)


@pytest.mark.parametrize(("entity_id", "action", "value"), [request[:3] for request in REQUESTS])
async def test_restoration_plan_reverts_the_request(home, entity_id, action, value):
    ha, client = home
    handler = get_handler(entity_id.partition(".")[0])
    snapshot = json.loads(json.dumps(handler.take_snapshot(await fetch_entity(ha, entity_id))))
    await client.call_tool("control", action=action, name=entity_id, value=value)
    entity = await fetch_entity(ha, entity_id)
    assert handler.take_snapshot(entity) != snapshot
    planner_client = SimpleNamespace(services=await ha.send_command("get_services"))
    for description, data in plan_restoration(planner_client, entity, snapshot).calls:
        await ha.call_service(description.domain, description.service, entity_id=entity_id, **data)
    assert plan_restoration(planner_client, await fetch_entity(ha, entity_id), snapshot).outcome == "already"
    restored_snapshot = handler.take_snapshot(await fetch_entity(ha, entity_id))
    # The vacuum is still on its way to the dock.
    assert restored_snapshot in (snapshot, snapshot | {"state": "returning"})


@pytest.mark.parametrize(
    "entity_id",
    ["scene.movie_time", "script.greet", "button.kitchen_feeder", "light.unavailable", "todo.shopping"],
)
async def test_entity_without_restorable_state_has_no_snapshot(ha, entity_id):
    entity = await fetch_entity(ha, entity_id)
    assert get_handler(entity.domain).take_snapshot(entity) is None


@pytest.mark.parametrize(
    ("action", "value", "attribute", "expected"),
    [("darker", None, "brightness", 3), ("亮一点", None, "brightness", 77), ("dim", None, "brightness", 3)],
)
async def test_action_that_is_a_value_is_set(home, action, value, attribute, expected):
    ha, client = home
    await client.call_tool("control", action=action, name="light.test", value=value)
    assert await ha.get_value("light.test", attribute) == pytest.approx(expected, abs=1)


@pytest.mark.parametrize(
    ("action", "item", "outcome", "open_count"),
    [
        ("complete", "milk", "changed", "0"),
        ("remove", "Milk", "changed", "0"),
        ("complete", "tea", "already", "1"),
    ],
)
async def test_todo_action_selects_the_open_item_of_that_name(home, action, item, outcome, open_count):
    ha, client = home
    reply = await client.call_tool("control", action=action, name="todo.test", value=item)
    assert (reply["entities"][0]["outcome"], await ha.get_value("todo.test")) == (outcome, open_count)


async def test_script_with_response_returns_it(client):
    replies = [
        await client.call_tool("control", action="run", name="Begrüßung", data={"who": "Welt"}),
        await client.call_tool(
            "entity_action", entity_id="script.greet", action="on", params={"who": "Welt"}
        ),
    ]
    assert [reply["response"] for reply in replies] == [{"greeting": "Hallo Welt"}] * 2


async def test_timer_value_starts_and_changes_it_but_fits_no_other_service(ha, client):
    await client.call_tool("control", action="start", name="timer.tea", value="2 hours and a half")
    assert await ha.get_value("timer.tea", "duration") == "2:30:00"
    await client.call_tool("control", action="set", name="timer.tea", value="30 minutes less")
    assert (await ha.get_value("timer.tea", "remaining")).startswith(("2:00:00", "1:59:"))
    error = await client.call_failing_tool("control", action="pause", name="timer.tea", value="5 minutes")
    assert (error["code"], await ha.get_value("timer.tea")) == ("invalid_input", "active")
    await ha.call_service("timer", "cancel", entity_id="timer.tea")
