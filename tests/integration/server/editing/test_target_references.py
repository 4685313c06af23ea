import pytest

from tests.support.polling import wait_until

LAMP = "light.shu_fang_desk"
BEDSIDE = "light.wo_shi_bedside"
OUTLET = "switch.gastezimmer_ladegerat"


@pytest.fixture(scope="module")
async def target_script(anyio_backend, editing_hass):
    """A script with one step for each form of target."""
    devices = await editing_hass.send_command("config/device_registry/list")
    device_ids = {device["name"]: device["id"] for device in devices}
    sequence = [
        {"action": "light.turn_on", "target": {"device_id": device_ids["书房台灯"]}},
        {"action": "light.turn_on", "target": {"area_id": ["garden", "shu_fang"]}},
        {"action": "homeassistant.turn_off", "target": {"floor_id": "er_lou"}},
        {"action": "light.turn_on", "data": {"label_id": "night"}},
        {"action": "light.turn_on", "target": {"floor_id": "er_lou", "exclude": {"area_id": "shu_fang"}}},
        {"action": "switch.turn_on", "target": {"device_id": device_ids["Steckdosenleiste"]}},
        {"action": "light.turn_on", "target": {"entity_id": "{{ area_entities('书房') }}"}},
        {"wait_for_trigger": [{"trigger": "light.turned_on", "target": {"area_id": "wo_shi"}}]},
        {"event": "pressed", "event_data": {"device_id": device_ids["书房台灯"]}},
    ]
    path = "/api/config/script/config/all_targets"
    await editing_hass.send_request("POST", path, {"sequence": sequence})
    await wait_until(lambda: editing_hass.get_state("script.all_targets"))
    yield "all_targets"
    await editing_hass.send_request("DELETE", path)


@pytest.mark.parametrize(
    ("entity_id", "expected_steps"),
    [
        (LAMP, [0, 1, 2, 6]),
        (BEDSIDE, [2, 3, 4, 7]),
        (OUTLET, [5]),
        ("switch.shu_fang_socket", [2, 6]),
        ("sensor.wo_shi_humidity", []),
        ("cover.wo_shi_curtain", []),
    ],
)
async def test_find_references_lists_the_targets_that_select_the_entity(
    editor, target_script, entity_id, expected_steps
):
    rows = (await editor.call_tool("find_references", entity_id=entity_id))["references"]
    paths = [path for row in rows if row["id"] == target_script for path in row["at"]]
    assert [path.partition(".")[0] for path in paths] == [f"sequence[{index}]" for index in expected_steps]
