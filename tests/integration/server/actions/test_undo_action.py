"""`undo_action` at level `home`, against a real Home Assistant."""

import json

import pytest


def get_outcomes(reply):
    return {row["entity_id"]: row["outcome"] for row in reply["entities"]}


@pytest.mark.parametrize(
    ("entity_id", "attribute", "first_value", "second_value"),
    [
        ("light.wo_shi_ceiling", "brightness", "30", "90"),
        ("light.ke_ting_strip", "hs_color", "red", "blue"),
        ("light.ke_ting_strip", "color_temp_kelvin", "3000K", "blue"),
        ("cover.ke_ting_curtain", "current_position", "30", "80"),
        ("climate.wohnzimmer", "temperature", "19", "24"),
        ("climate.ke_ting", None, "cool", "heat"),
        ("media_player.living_room_speaker", "volume_level", "20", "70"),
        ("fan.wo_shi", "percentage", "100", "33"),
        ("select.wo_shi_purifier_mode", None, "睡眠", "强力"),
    ],
)
async def test_undo_restores_previous_value(ha, home_client, entity_id, attribute, first_value, second_value):
    await home_client.call_tool("control", action="set", name=entity_id, value=first_value)
    expected = await ha.get_value(entity_id, attribute)
    await home_client.call_tool("control", action="set", name=entity_id, value=second_value)
    assert await ha.get_value(entity_id, attribute) != expected
    assert get_outcomes(await home_client.call_tool("undo_action")) == {entity_id: "changed"}
    assert await ha.get_value(entity_id, attribute) == expected


async def test_undo_of_area_restores_only_what_changed_and_skips_later_change(ha, home_client):
    await home_client.call_tool("control", action="on", name="电视灯带")
    await home_client.call_tool("control", action="off", area="客厅", domain="light")
    await ha.call_service("light", "turn_on", entity_id="light.ke_ting_strip", brightness=7)
    reply = await home_client.call_tool("undo_action")
    assert get_outcomes(reply) == {"light.ke_ting_floor_lamp": "changed", "light.ke_ting_strip": "skipped"}
    assert reply["partial"]
    assert await ha.get_value("light.ke_ting_strip", "brightness") == 7
    assert await ha.get_value("light.ke_ting_ceiling") == "off"


async def test_undo_of_scene_restores_its_members(ha, home_client):
    await home_client.call_tool("control", action="on", name="Movie Time")
    assert (await home_client.call_tool("undo_action"))["success"]
    assert await ha.get_value("light.ke_ting_ceiling") == "off"
    assert await ha.get_value("light.ke_ting_floor_lamp") == "on"


async def test_undo_restores_device_that_confirmed_late(ha, home_client):
    reply = await home_client.call_tool("control", action="on", name="Slow Light")
    assert get_outcomes(reply) == {"light.slow": "sent"}
    await ha.wait_for_state("light.slow", "on")
    await home_client.call_tool("undo_action")
    await ha.wait_for_state("light.slow", "off")


async def test_undo_of_group_restores_each_member(ha, client):
    await ha.call_service("light", "turn_on", entity_id="light.porch")
    await client.call_tool("control", action="on", name="light.outdoor_lights")
    assert await ha.get_value("light.security_flood") == "on"
    await client.call_tool("undo_action")
    assert [await ha.get_value(f"light.{name}") for name in ("porch", "security_flood")] == ["on", "off"]


async def test_undo_of_group_with_differing_unexposed_member_leaves_that_member(ha, home_client):
    await ha.call_service("light", "turn_on", entity_id="light.porch")
    await home_client.call_tool("entity_action", entity_id="light.outdoor_lights", action="off")
    reply = await home_client.call_tool("undo_action")
    assert get_outcomes(reply) == {"light.porch": "changed", "light.outdoor_lights": "unsupported"}
    assert await ha.get_value("light.security_flood") == "off"


@pytest.mark.parametrize(
    "arguments",
    [
        {"action": "on", "name": "客厅电视"},
        {"action": "pause", "name": "Living Room Speaker"},
        {"action": "set", "name": "客厅空调", "value": "28"},
        {"action": "off", "name": "Heizung"},
        {"action": "close", "name": "Rollladen"},
        {"action": "set", "name": "卧室风扇", "value": "66"},
        {"action": "toggle", "name": "Kaffeemaschine"},
        {"action": "off", "floor": "楼上"},
    ],
)
async def test_undo_returns_home_to_its_initial_status(home_client, arguments):
    target = {key: arguments[key] for key in ("name", "floor") if key in arguments}
    initial_status = await home_client.call_tool("get_status", **target)
    await home_client.call_tool("control", **arguments)
    assert await home_client.call_tool("get_status", **target) != initial_status
    assert (await home_client.call_tool("undo_action"))["success"]
    assert await home_client.call_tool("get_status", **target) == initial_status


async def test_undo_covers_other_tools_and_ignores_questions_and_refusals(ha, home_client):
    await home_client.call_tool("entity_action", entity_id="light.porch", action="on")
    await home_client.call_tool("get_status", name="Porch Light")
    await home_client.call_failing_tool("control", action="on", name="no such device")
    await home_client.call_tool("undo_action")
    assert await ha.get_value("light.porch") == "off"
    assert (await home_client.call_failing_tool("undo_action"))["code"] == "not_found"


async def test_undo_after_request_without_effect_leaves_earlier_action(ha, home_client):
    await home_client.call_tool("control", action="on", name="Porch Light")
    await home_client.call_tool("control", action="off", name="Fairy Lights")
    assert (await home_client.call_failing_tool("undo_action"))["code"] == "not_found"
    assert await ha.get_value("light.porch") == "on"


async def test_undo_names_what_cannot_be_restored(home_client):
    await home_client.call_tool("control", action="on", name="Feed the Cat")
    reply = await home_client.call_failing_tool("undo_action")
    assert get_outcomes(reply) == {"button.kitchen_feeder": "unsupported"}


async def test_undo_locks_but_never_unlocks(ha, home_client):
    await home_client.call_tool("control", action="unlock", name="大门锁")
    await home_client.call_tool("undo_action")
    assert await ha.get_value("lock.front_door") == "locked"
    await home_client.call_tool("control", action="unlock", name="大门锁")
    await home_client.call_tool("control", action="lock", name="大门锁")
    assert (await home_client.call_failing_tool("undo_action"))["code"] == "refused"
    assert await ha.get_value("lock.front_door") == "locked"


async def test_undo_of_unavailable_device_can_be_repeated(ha, home_client):
    await home_client.call_tool("control", action="on", name="Porch Light")
    await ha.change_device("light.porch", available=False)
    for _ in range(2):
        reply = await home_client.call_failing_tool("undo_action")
        assert get_outcomes(reply) == {"light.porch": "unavailable"}


async def test_undo_restores_device_that_was_briefly_unavailable(ha, home_client):
    await home_client.call_tool("control", action="on", name="Porch Light")
    await ha.change_device("light.porch", available=False)
    await ha.change_device("light.porch", available=True)
    assert get_outcomes(await home_client.call_tool("undo_action")) == {"light.porch": "changed"}
    assert await ha.get_value("light.porch") == "off"


async def test_undo_neither_names_nor_changes_entity_that_is_no_longer_exposed(ha, home_client):
    await home_client.call_tool("control", action="on", name="Porch Light")
    await ha.expose_entities("light.porch", exposed=False)
    try:
        assert "porch" not in str(await home_client.call_failing_tool("undo_action")).lower()
    finally:
        await ha.expose_entities("light.porch")
    assert await ha.get_value("light.porch") == "on"


async def test_speakers_in_one_room_undo_only_own_actions(ha, start_server, start_bridge, start_xiaozhi):
    first, second = await start_xiaozhi(), await start_xiaozhi()
    endpoints = [{"url": speaker.url, "room": "Garden"} for speaker in (first, second)]
    bridge = await start_bridge({"ENDPOINTS": json.dumps(endpoints)}, upstream=await start_server(http=True))
    await bridge.wait_for_log("Agentic tool router ready")
    await first.execute_tool("control", action="on", name="Porch Light")
    assert not (await second.execute_tool("undo_action"))["ok"]
    await second.execute_tool("control", action="on", name="Fairy Lights")
    assert (await first.execute_tool("undo_action"))["ok"]
    assert await ha.get_value("light.porch") == "off"
    assert await ha.get_value("light.no_room") == "on"
