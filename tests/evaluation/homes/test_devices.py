"""The features that no scored home uses yet work, and a reset reverts their effects."""

import pytest

from tests.evaluation.homes.instance import reset_home, start_home_assistant
from tests.evaluation.homes.loader import Case, load_home

HOME_YAML = """
settings: {language: en, country: US, time_zone: America/Chicago, unit_system: us_customary}
devices:
  test:
    name: Test
    area: Hall
    entities:
      light: {supported_color_modes: [rgb], color_mode: rgb, rgb_color: [1, 2, 3]}
      cover: {features: open_tilt close_tilt stop_tilt,
        current_cover_position: null, current_cover_tilt_position: 0}
      valve: {features: open close set_position stop, reports_position: true}
      lock: {features: open}
      alarm_control_panel: null
      siren: null
      lawn_mower: null
      climate: {features: target_temperature_range target_humidity turn_on, hvac_modes: ["off", heat_cool],
        native_temperature_unit: °F, native_target_temperature_low: 65, native_target_temperature_high: 75}
      fan: {features: set_speed direction, speed_count: 3}
      water_heater: {features: operation_mode away_mode, operation_list: [eco, gas], current_operation: eco}
      media_player: {features: volume_step shuffle_set play_media grouping}
      vacuum: {features: state clean_spot}
      todo: {features: update_todo_item delete_todo_item,
        todo_items: [Milk, {summary: Tea, status: completed}]}
"""
EMPTY_CASE = Case(0, "", "", [])


@pytest.fixture(scope="module")
async def device_ha(anyio_backend, tmp_path_factory):
    directory = tmp_path_factory.mktemp("devices")
    (directory / "home.yaml").write_text(HOME_YAML)
    (directory / "cases.json").write_text("[]")
    async with start_home_assistant(load_home(directory), directory / "home") as ha:
        yield ha


@pytest.mark.parametrize(
    ("action", "data", "attribute", "expected"),
    [
        ("light.turn_on", {"color_name": "red"}, "rgb_color", [255, 0, 0]),
        ("cover.open_cover_tilt", {}, None, "open"),
        ("valve.set_valve_position", {"position": 40}, "current_position", 40),
        ("valve.open_valve", {}, None, "open"),
        ("lock.open", {}, None, "open"),
        ("alarm_control_panel.alarm_arm_away", {}, None, "armed_away"),
        ("siren.turn_on", {}, None, "on"),
        ("lawn_mower.start_mowing", {}, None, "mowing"),
        ("climate.turn_on", {}, None, "heat_cool"),
        ("climate.set_temperature", {"target_temp_low": 68, "target_temp_high": 75}, "target_temp_low", 68),
        ("climate.set_humidity", {"humidity": 45}, "humidity", 45),
        ("fan.set_percentage", {"percentage": 50}, "percentage", 66),
        ("fan.set_direction", {"direction": "reverse"}, "direction", "reverse"),
        ("water_heater.set_operation_mode", {"operation_mode": "gas"}, None, "gas"),
        ("water_heater.set_away_mode", {"away_mode": True}, "away_mode", "on"),
        ("media_player.volume_up", {}, "volume_level", 0.4),
        ("media_player.shuffle_set", {"shuffle": True}, "shuffle", True),
        (
            "media_player.play_media",
            {"media_content_id": "Song", "media_content_type": "music"},
            None,
            "playing",
        ),
        ("vacuum.clean_spot", {}, "rooms", "spot"),
        ("todo.update_item", {"item": "Tea", "status": "needs_action"}, None, "2"),
        ("todo.remove_item", {"item": "Milk"}, None, "0"),
    ],
)
async def test_service_changes_device_until_reset(device_ha, action, data, attribute, expected):
    domain, service = action.split(".")
    entity_id = f"{domain}.test"
    initial_state = await device_ha.get_state(entity_id)
    assert await device_ha.get_value(entity_id, attribute) != expected
    await device_ha.call_service(domain, service, entity_id=entity_id, **data)
    assert await device_ha.get_value(entity_id, attribute) == expected
    await reset_home(device_ha, EMPTY_CASE)
    state = await device_ha.get_state(entity_id)
    assert (state["state"], state["attributes"]) == (initial_state["state"], initial_state["attributes"])


async def test_reset_reverts_exposure_and_empty_area(device_ha):
    async def get_setup():
        exposure = await device_ha.send_command("homeassistant/expose_entity/list")
        areas = await device_ha.send_command("config/area_registry/list")
        return "lock.test" in exposure["exposed_entities"], {area["name"] for area in areas}

    await reset_home(device_ha, Case(0, "", "", [], exposed_entities=["lock.test"], empty_area="Bedroom"))
    assert await get_setup() == (True, {"Hall", "Bedroom"})
    await reset_home(device_ha, EMPTY_CASE)
    assert await get_setup() == (False, {"Hall"})
