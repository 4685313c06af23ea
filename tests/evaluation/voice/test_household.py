"""Model-written requests in a home with wall switches, unclassified covers, groups and duplicate names."""

import json
from pathlib import Path

import pytest

from addon_core.permissions import PREFERRED_AREA_META_KEY
from tests.support.home_assistant.process import HomeAssistant

GROUPS_YAML = """
light:
  - { platform: group, name: Paar, unique_id: pair, entities: [light.one, light.two] }
  - { platform: group, name: Halb taub, unique_id: deaf, entities: [light.one, light.deaf] }
cover:
  - { platform: group, name: Alles, unique_id: covers, entities: [cover.blind, cover.gate] }
group:
  abend: { name: Abend, entities: [light.one, cover.blind] }
"""


@pytest.fixture(scope="module")
async def household(programs, tmp_path_factory):
    files = {
        "custom_components/test_home/home.yaml": Path(__file__)
        .with_name("household.yaml")
        .read_text("utf-8"),
        "packages/groups.yaml": GROUPS_YAML,
    }
    async with (
        HomeAssistant(tmp_path_factory.mktemp("home"), files=files) as ha,
        programs.run_server({"HA_URL": ha.url, "HA_TOKEN": ha.token, "HASS_MCP_ACCESS": "home"}) as client,
    ):
        yield ha, client


@pytest.fixture
async def call_tool(household):
    ha, client = household
    await ha.reset_devices()

    async def call(tool="control", preferred_area=None, **arguments):
        result = await client.session.call_tool(
            tool, arguments, meta={PREFERRED_AREA_META_KEY: preferred_area} if preferred_area else None
        )
        device_calls = {f"{call['entity_id']} {call['method']}" for call in await ha.get_calls()}
        return json.loads(result.content[0].text), device_calls

    return call


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"action": "off", "name": "客厅筒灯"}, {"switch.downlight turn_off"}),
        ({"action": "off", "name": "厨房灯", "domain": "light"}, {"switch.kitchen turn_off"}),
        ({"action": "off", "name": "厨房的灯"}, {"switch.kitchen turn_off", "light.strip turn_off"}),
        ({"action": "set", "name": "厨房的灯", "value": "0.5"}, {"light.strip turn_on"}),
        (
            {"action": "off", "floor": "二楼", "domain": "light", "exclude": ["小夜灯"]},
            {"light.ceiling turn_off"},
        ),
        ({"action": "关闭", "area": "主卧"}, {"light.night turn_off", "fan.purifier turn_off"}),
        ({"action": "schließen", "area": "主卧"}, {"cover.curtain close_cover", "cover.window close_cover"}),
        ({"action": "关闭", "name": "大门"}, {"lock.door lock"}),
        ({"action": "on", "area": "Flur", "value": "an"}, {"switch.door_light turn_on"}),
        ({"action": "open", "name": "alle Rollläden"}, {"cover.blind open_cover"}),
        ({"action": "set", "name": "主卧窗帘", "value": 100}, {"cover.curtain open_cover"}),
        ({"action": "off", "name": "Paar", "exclude": ["Zwei"]}, {"light.one turn_off"}),
        ({"action": "on", "name": "Abend"}, {"light.one turn_on", "cover.blind open_cover"}),
        ({"action": "off", "name": "电视"}, {"media_player.tv turn_off"}),
        ({"action": "off", "name": "音乐", "area": "客厅"}, {"media_player.speaker turn_off"}),
        ({"action": "set", "name": "客厅温度", "value": 24}, {"climate.cooler set_temperature"}),
        (
            {"action": "set", "name": "客厅空调", "value": "制冷25度"},
            {"climate.cooler set_hvac_mode", "climate.cooler set_temperature"},
        ),
    ],
)
async def test_control_calls_only_the_intended_devices(call_tool, arguments, expected):
    reply, device_calls = await call_tool(**arguments)
    assert (reply.get("success"), device_calls) == (True, expected), reply


@pytest.mark.parametrize(
    "arguments",
    [
        {"action": "off", "name": "大门"},
        {"action": "toggle", "name": "大门"},
        {"action": "set", "name": "all locks", "value": "off"},
        {"action": "off", "name": "客厅灯"},
        {"action": "on", "name": "窗帘", "preferred_area": "次卧"},
        {"action": "close", "name": "窗帘", "area": "阳台"},
        {"action": "off", "name": "小夜灯", "preferred_area": "厨房"},
        {"action": "on", "name": "床", "area": "主卧"},
        {"action": "on", "area": "Garage"},
        {"action": "open", "area": "Garage"},
        {"action": "start", "area": "Garage"},
        {"action": "stop", "area": "次卧"},
        {"action": "on", "name": "鱼缸灯", "value": 0},
        {"action": "close", "name": "鱼缸灯", "value": 30},
        {"action": "set", "name": "泡茶计时器", "value": 5},
    ],
)
async def test_unclear_or_invalid_request_is_refused_without_device_calls(call_tool, arguments):
    reply, device_calls = await call_tool(**arguments)
    assert (reply.get("code") in ("invalid_input", "not_found", "ambiguous"), device_calls) == (
        True,
        set(),
    ), reply


@pytest.mark.parametrize(
    ("arguments", "key", "expected"),
    [
        ({"name": "鱼缸灯亮度", "value": "亮一点"}, "brightness_pct", 70),
        ({"name": "鱼缸灯", "value": "wärmer"}, "color_temp_kelvin", 3500),
        ({"name": "鱼缸灯", "data": {"brightness_pct": "40"}}, "brightness_pct", 40),
        ({"name": "鱼缸灯", "data": {"brightness": "40%"}}, "brightness_pct", 40),
        ({"name": "空气净化器", "value": "3档"}, "speed_pct", 75),
        ({"name": "客厅空调", "value": "调高一度"}, "temperature", 27),
        ({"name": "客厅空调", "data": {"mode": "制热"}}, "state", "heat"),
        ({"name": "小爱同学", "data": {"volume": 40}}, "volume_pct", 40),
        ({"name": "泡茶计时器", "value": "5分钟"}, "state", "active"),
    ],
)
async def test_set_with_spoken_value_changes_the_attribute(call_tool, arguments, key, expected):
    row = (await call_tool(action="set", **arguments))[0]["entities"][0]
    assert (row[key], row["outcome"], row.get("reason")) == (expected, "changed", None)


async def test_upstairs_without_alias_resolves_from_floor_levels(call_tool):
    _, device_calls = await call_tool(action="off", floor="upstairs", domain="light")
    assert device_calls == {"light.night turn_off", "light.night_2 turn_off", "light.ceiling turn_off"}


async def test_area_with_group_and_members_toggles_each_member_once(household, call_tool):
    await call_tool("call_service_tool", domain="light", service="toggle", data={"area_id": "阳台"})
    assert [call["method"] for call in await household[0].get_calls()] == ["turn_off", "turn_off"]


async def test_group_with_unresponsive_member_reports_sent(call_tool):
    row = (await call_tool(action="off", name="Halb taub"))[0]["entities"][0]
    assert (row["state"], row["outcome"]) == ("on", "sent")


async def test_failure_of_one_target_does_not_affect_outcome_of_another(household, call_tool):
    await household[0].change_device("light.one", is_on=False)
    reply, _ = await call_tool("entity_action", entity_id="light.one,light.failing", action="off")
    assert [row["outcome"] for row in reply["entities"]] == ["failed", "already"]


async def test_rejected_password_is_not_echoed(call_tool):
    reply, _ = await call_tool(action="set", name="Passwort", value="far-too-long-9911")
    assert "too long" in reply["error"]
    assert "9911" not in str(reply)


async def test_status_overview_includes_climate_in_dry_mode(household, call_tool):
    names = [row["name"] for row in (await call_tool("get_status"))[0]["entities"]]
    assert "客厅空调" in names
    assert "地暖" not in names


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"name": "Eins, Zwei"}, {"light.one", "light.two"}),
        ({"name": '["Eins", "筒灯"]'}, {"light.one", "switch.downlight"}),
        ({"name": "light.one, light.two"}, {"light.one", "light.two"}),
        ({"name": "主卧和次卧的灯"}, {"light.night", "light.night_2", "light.ceiling"}),
        ({"name": "客厅的空调和电视"}, {"climate.cooler", "media_player.tv"}),
        ({"area": ["主卧", "次卧"], "name": "夜灯"}, {"light.night", "light.night_2"}),
        ({"area": "主卧", "device_class": "window"}, {"cover.window"}),
    ],
)
async def test_list_or_device_class_selects_exactly_its_devices(call_tool, arguments, expected):
    reply, device_calls = await call_tool(action="off", **arguments)
    assert {call.split()[0] for call in device_calls} == expected, reply


@pytest.mark.parametrize(
    "arguments",
    [
        {"name": "Eins und Drei"},
        {"name": "灯", "area": "主卧和地下室"},
        {"name": "und"},
        {"name": [" "]},
        {"name": ["Eins"] * 21},
        {"name": "zzzz"},
    ],
)
async def test_list_with_an_invalid_item_changes_nothing(call_tool, arguments):
    reply, device_calls = await call_tool(action="off", **arguments)
    assert (reply["code"] in ("invalid_input", "not_found"), device_calls) == (True, set()), reply


async def test_area_request_lists_the_skipped_door(call_tool):
    reply, device_calls = await call_tool(action="on", area="Flur")
    assert (device_calls, "Türöffner" in reply["left_alone"]) == ({"switch.door_light turn_on"}, True)


@pytest.mark.parametrize(("name", "has_note"), [("窗户", True), ("Eins", False)])
async def test_status_of_a_category_says_that_it_covers_only_exposed_devices(call_tool, name, has_note):
    reply, _ = await call_tool("get_status", name=name)
    assert ("exposed" in reply.get("note", "")) == has_note
