"""The test home does what the other tests rely on."""

import asyncio
import ipaddress
import time

import psutil
import pytest

from tests.support.client import Client, open_http_transport
from tests.support.home_assistant.api_client import CommandFailedError
from tests.support.home_assistant.process import ALARM_CODE, LOCK_CODE
from tests.support.polling import wait_until

ACTIONS = [
    ("light.turn_on", "ke_ting_strip", {"color_name": "red"}, "rgb_color", [255, 0, 0]),
    ("light.turn_on", "ke_ting_ceiling", {"color_temp_kelvin": 3000}, "color_temp_kelvin", 3000),
    ("cover.set_cover_position", "wo_shi_curtain", {"position": 40}, "current_position", 40),
    ("cover.open_cover", "garage_door", {}, None, "open"),
    ("valve.close_valve", "chu_fang_gas", {}, None, "closed"),
    ("lock.unlock", "safe", {"code": LOCK_CODE}, None, "unlocked"),
    ("lock.lock", "jammed", {}, None, "jammed"),
    ("alarm_control_panel.alarm_disarm", "home", {"code": ALARM_CODE}, None, "disarmed"),
    ("fan.set_percentage", "wo_shi", {"percentage": 30}, "percentage", 30),
    ("fan.turn_on", "wo_shi", {}, None, "on"),
    ("climate.set_temperature", "ke_ting", {"temperature": 23}, "temperature", 23),
    ("climate.turn_on", "ke_ting", {}, None, "cool"),
    ("humidifier.set_humidity", "wo_shi", {"humidity": 60}, "humidity", 60),
    ("water_heater.set_temperature", "chu_fang", {"temperature": 60}, "temperature", 60),
    ("vacuum.set_fan_speed", "robot", {"fan_speed": "max"}, "fan_speed", "max"),
    ("lawn_mower.start_mowing", "garden", {}, None, "mowing"),
    ("media_player.volume_mute", "ke_ting_speaker", {"is_volume_muted": True}, "is_volume_muted", True),
    ("number.set_value", "wo_shi_mist", {"value": 40}, None, "40.0"),
    ("select.select_option", "wo_shi_purifier_mode", {"option": "睡眠"}, None, "睡眠"),
    ("text.set_value", "bedroom_display", {"value": "Hi"}, None, "Hi"),
    ("todo.add_item", "shopping", {"item": "Tee"}, None, "3"),
]


async def test_service_calls_change_devices_and_reset_restores_them(ha):
    for action, name, data, attribute, expected in ACTIONS:
        domain, service = action.split(".")
        entity_id = f"{domain}.{name}"
        before = await ha.get_state(entity_id)
        await ha.call_service(domain, service, entity_id=entity_id, **data)
        assert await ha.get_value(entity_id, attribute) == expected, action
        assert len(await ha.get_calls(entity_id)) == 1
        await ha.reset_devices()
        after = await ha.get_state(entity_id)
        assert (after["state"], after["attributes"]) == (before["state"], before["attributes"])


async def test_home_assistant_has_only_loopback_sockets(ha):
    sockets = psutil.Process(ha.process.pid).net_connections()
    addresses = {address.ip for socket in sockets for address in (socket.laddr, socket.raddr) if address}
    assert addresses
    assert all(ipaddress.ip_address(address).is_loopback for address in addresses)


async def test_faulty_devices_delay_fail_and_block(ha):
    await ha.call_service("cover", "open_cover", entity_id="cover.slow")
    assert await ha.get_value("cover.slow") == "opening"
    with pytest.raises(CommandFailedError, match="did not answer"):
        await ha.call_service("switch", "turn_on", entity_id="switch.failing")
    blocked = asyncio.create_task(ha.call_service("switch", "turn_on", entity_id="switch.blocking"))
    await wait_until(lambda: ha.get_calls("switch.blocking"))
    assert not blocked.done()
    await ha.release_blocked_calls()
    await blocked
    assert await ha.get_value("switch.blocking") == "on"
    assert await ha.get_state("light.disabled") is None


async def test_registries_have_areas_aliases_and_exposure(ha):
    template = "{{ floor_areas('楼上') | sort }} {{ area_id('switch.gastezimmer_ladegerat') }}"
    rendered = await ha.send_request("POST", "/api/template", {"template": template})
    assert rendered == "['shu_fang', 'wo_shi', 'yang_tai'] gastezimmer"
    lamp = await ha.send_command("config/entity_registry/get", entity_id="light.ke_ting_floor_lamp")
    assert lamp["aliases"] == [None, "阅读灯"]
    exposed = (await ha.send_command("homeassistant/expose_entity/list"))["exposed_entities"]
    assert {"lock.front_door", "script.good_night", "group.night_devices"} <= exposed.keys()
    assert not {"switch.nas", "lock.back_door", "switch.server_rack"} & exposed.keys()


async def test_music_assistant_plays_search_result(ha):
    entry = {"config_entry_id": "music_assistant_entry", "return_response": True}
    matches = await ha.call_service("music_assistant", "search", name="晴天", artist="刘瑞琦", **entry)
    player = "media_player.ke_ting_speaker"
    await ha.call_service(
        "music_assistant", "play_media", entity_id=player, media_id=matches["tracks"][0]["uri"]
    )
    assert await ha.get_value(player, "media_artist") == "刘瑞琦"
    albums = await ha.call_service(
        "music_assistant", "get_library", media_type="album", search="blue", **entry
    )
    assert [album["name"] for album in albums["items"]] == ["Kind of Blue"]
    radio = "media_player.wohnzimmer_radio"
    search_response = await ha.call_service(
        "media_player", "search_media", entity_id=radio, search_query="Weg", return_response=True
    )
    assert [item["title"] for item in search_response[radio]["result"]] == ["Der Weg"]


async def test_recorded_rows_appear_in_history(ha):
    start = time.time() - 5 * 86400
    await ha.record_history("sensor.support_past", [(start + hour * 3600, hour) for hour in range(3)])
    window = {"start_time": _format_timestamp(start - 1), "end_time": _format_timestamp(start + 86400)}
    history = await ha.send_command(
        "history/history_during_period", entity_ids=["sensor.support_past"], **window
    )
    await ha.remove_state("sensor.support_past")
    assert [row["s"] for row in history["sensor.support_past"]] == ["0", "1", "2"]


async def test_built_in_mcp_server_lists_tools(ha, tmp_path):
    transport = open_http_transport(f"{ha.url}/api/mcp", {"Authorization": f"Bearer {ha.token}"})
    async with Client(transport, tmp_path / "replies") as client:
        assert any(name.endswith("HassTurnOn") for name in await client.list_tools())


async def test_generated_home_retains_tokens_and_edits_across_restart(start_ha):
    ha = await start_ha(size=300, time_zone="Europe/Berlin", language="de")
    config = await ha.send_request("GET", "/api/config")
    assert (config["time_zone"], config["language"]) == ("Europe/Berlin", "de")
    await ha.send_command(
        "config/entity_registry/update", entity_id="light.porch", new_entity_id="light.veranda"
    )
    await ha.restart()
    states = await ha.get_states()
    assert len(states) == 300
    assert "light.veranda" in states
    token = await ha.create_token()
    await ha.revoke_token(token)
    with pytest.raises(Exception, match="401"):
        await ha.send_request("GET", "/api/config", token=token)


def _format_timestamp(timestamp):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(timestamp))
