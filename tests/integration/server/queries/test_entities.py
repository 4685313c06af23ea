import json

import pytest

from tests.support.polling import wait_until


def get_entity_ids(reply, key="entities"):
    return [entity["entity_id"] for entity in reply[key]]


async def test_get_version_returns_hass_version(ha, client):
    assert (
        await client.call_tool_text("get_version") == (await ha.send_request("GET", "/api/config"))["version"]
    )


async def test_light_summary_includes_color_temperature(ha, client):
    reply = await client.call_tool("get_entity", entity_id=" Light.Wo_Shi_Ceiling ")
    assert (reply["entity_id"], reply["state"], reply["area"]) == ("light.wo_shi_ceiling", "on", "卧室")
    assert reply["attributes"]["color_temp_kelvin"] == 4000


async def test_weather_summary_includes_temperature(client):
    reply = await client.call_tool("get_entity", entity_id="weather.demo_weather_south")
    assert (reply["attributes"]["temperature"], reply["attributes"]["temperature_unit"]) == (21.6, "°C")


async def test_detailed_entity_equals_hass_state_in_local_time(ha, client):
    await client.call_tool("entity_action", entity_id="light.porch", action="on")
    reply = await client.call_tool("get_entity", entity_id="light.porch", detailed="true", fields=["state"])
    hass_state = await ha.get_state("light.porch")
    assert (reply["attributes"], reply["context"]) == (hass_state["attributes"], hass_state["context"])
    assert reply["last_changed"].endswith("+08:00")


@pytest.mark.parametrize(
    "fields", [["state", "attr.brightness"], '["state","brightness"]', "State, brightness"]
)
async def test_get_entity_returns_only_requested_fields(ha, client, fields):
    reply = await client.call_tool("get_entity", entity_id="light.wo_shi_ceiling", fields=fields)
    assert reply == {"entity_id": "light.wo_shi_ceiling", "state": "on", "attributes": {"brightness": 128}}


async def test_unknown_field_and_unknown_entity_have_different_error_codes(client):
    field = await client.call_failing_tool("get_entity", entity_id="light.porch", fields=["brightnes"])
    entity = await client.call_failing_tool("get_entity", entity_id="switch.kafeemaschine")
    assert (field["code"], entity["code"]) == ("invalid_input", "not_found")
    assert "attr.brightness" in field["error"]
    assert "switch.kaffeemaschine" in entity["error"]


async def test_list_entities_reports_total_and_paginates_all_entities(ha, client):
    first_page = await client.call_tool("list_entities")
    second_page = await client.call_tool("list_entities", offset=first_page["next_offset"])
    states = await ha.get_states()
    assert (first_page["count"], first_page["total"]) == (100, len(states))
    assert sorted(get_entity_ids(first_page) + get_entity_ids(second_page)) == sorted(states)


async def test_empty_arguments_are_treated_as_omitted(client):
    expected = await client.call_tool("list_entities", domain="light")
    assert (
        await client.call_tool("list_entities", domain=" Lights", search_query="", fields=[], limit=None)
        == expected
    )


async def test_unknown_domain_error_suggests_close_match(client):
    assert "light" in (await client.call_failing_tool("list_entities", domain="ligth"))["error"]


async def test_unknown_argument_error_suggests_close_match(ha, client):
    error = await client.call_failing_tool(
        "entity_action", entity_id="light.porch", action="on", param={"brightness": 1}
    )
    assert error["code"] == "invalid_input"
    assert "params?" in error["error"]
    assert await ha.get_calls() == []


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("阅读灯", "light.ke_ting_floor_lamp"),
        ("月读灯", "light.ke_ting_floor_lamp"),
        ("书房吸顶等", "light.shu_fang_ceiling"),
        ("Kuechenfenster", "binary_sensor.kuche_fenster"),
        ("ceiling living", "light.living_room_ceiling"),
        ("light.porch", "light.porch"),
        ("Blue in Green", "media_player.living_room_speaker"),
    ],
)
async def test_search_ranks_expected_entity_first(ha, client, query, expected):
    reply = await client.call_tool("search_entities_tool", query=query)
    assert get_entity_ids(reply, "results")[0] == expected
    assert "note" not in reply


async def test_search_with_only_similar_names_adds_note(client):
    reply = await client.call_tool("search_entities_tool", query="Deckenlciht")
    assert get_entity_ids(reply, "results")[0] == "light.kuche_decke"
    assert reply["note"].startswith("Nothing matched")


@pytest.mark.parametrize("query", ["temperature", "°C"])
async def test_search_finds_sensors_by_class_and_unit(ha, client, query):
    states = (await ha.get_states()).values()
    expected_ids = {
        item["entity_id"] for item in states if item["attributes"].get("device_class") == "temperature"
    }
    reply = await client.call_tool("search_entities_tool", query=query, limit=100)
    assert expected_ids <= set(get_entity_ids(reply, "results"))
    assert reply["total"] < 20


async def test_search_reflects_state_and_attribute_changes(ha, client):
    await client.call_tool("search_entities_tool", query="warm-up")
    await ha.change_device("media_player.living_room_speaker", media_title="Zebra Crossing")
    await ha.change_device("sensor.ke_ting_temperature", native_value=31.75)
    for query, entity_id in (
        ("zebra", "media_player.living_room_speaker"),
        ("31.75", "sensor.ke_ting_temperature"),
    ):
        assert get_entity_ids(await client.call_tool("search_entities_tool", query=query), "results") == [
            entity_id
        ]


@pytest.mark.parametrize("area", ["Gästezimmer", "gastezimmer", " GAESTEZIMMER "])
async def test_area_includes_entities_of_devices_and_child_devices(client, area):
    reply = await client.call_tool("get_entities_by_area", area=area)
    assert reply["area"] == "Gästezimmer"
    assert set(get_entity_ids(reply)) == {
        "light.gastezimmer_nachttisch",
        "switch.gastezimmer_ladegerat",
        "sensor.gastezimmer_leistung",
    }


async def test_area_argument_accepts_floor_and_rejects_unknown_name(client):
    upstairs = await client.call_tool("get_entities_by_area", area="楼上", domain="cover")
    assert get_entity_ids(upstairs) == ["cover.wo_shi_curtain"]
    assert "Wohnzimmer" in (await client.call_failing_tool("get_entities_by_area", area="Wonzimmer"))["error"]
    assert (await client.call_tool("get_entities_by_area", area="Empty Room"))["total"] == 0


async def test_parent_device_area_change_applies_immediately(ha, client):
    devices = await ha.send_command("config/device_registry/list")
    power_strip_id = next(device["id"] for device in devices if device["name"] == "Steckdosenleiste")
    await ha.send_command("config/device_registry/update", device_id=power_strip_id, area_id="garage")
    try:
        assert (await client.call_tool("get_entity", entity_id="switch.gastezimmer_ladegerat"))[
            "area"
        ] == "Garage"
    finally:
        await ha.send_command(
            "config/device_registry/update", device_id=power_strip_id, area_id="gastezimmer"
        )


async def test_non_admin_token_resolves_areas_and_exposure(ha, start_server):
    user = await start_server({"HA_TOKEN": ha.user_token, "HASS_MCP_ACCESS": "home"})
    entity_ids = get_entity_ids(await user.call_tool("get_entities_by_area", area="书房", domain="switch"))
    assert "switch.shu_fang_socket" in entity_ids
    assert "switch.nas" not in entity_ids


async def test_climate_summary_includes_temperatures(ha, client):
    reply = await client.call_tool("domain_summary_tool", domain="climate")
    assert (reply["total_count"], reply["state_distribution"]) == (2, {"off": 1, "heat": 1})
    example = reply["examples"]["heat"][0]
    assert (example["friendly_name"], example["temperature"], example["unit"]) == ("Heizung", 21, "°C")


async def test_overview_counts_all_entities(ha, client):
    reply = await client.call_tool("system_overview")
    total = len(await ha.get_states())
    assert reply["total_entities"] == total
    assert sum(sum(domain["states"].values()) for domain in reply["domains"].values()) == total
    assert sum(sum(area.values()) for area in reply["area_distribution"].values()) == total
    assert set(reply["floors"]["二楼"]) == {"卧室", "书房", "阳台"}


async def test_list_automations_returns_config_id_and_last_trigger(ha, client):
    await ha.fire_event("test_sunset")
    await ha.wait_for_state("light.ke_ting_ceiling", "on")
    automations = {
        item["entity_id"]: item for item in (await client.call_tool("list_automations"))["automations"]
    }
    sunset = automations["automation.ri_luo_kai_deng"]
    assert (sunset["id"], sunset["alias"], sunset["state"]) == ("1700000000001", "日落开灯", "on")
    assert sunset["last_triggered"].endswith("+08:00")


async def test_reply_over_size_limit_is_split_into_parts(ha, client):
    rows = [f"第{index}行" * 5 for index in range(2000)]
    await ha.set_state("sensor.huge", "1", rows=rows)
    try:
        await wait_until(lambda: client.call_tool("get_entity", entity_id="sensor.huge"))
        texts = [await client.call_tool_text("get_entity", entity_id="sensor.huge", detailed=True)]
        while more := json.loads(texts[-1]).get("more"):
            texts.append(await client.call_tool_text(more["tool"], cursor=more["cursor"]))
    finally:
        await ha.remove_state("sensor.huge")
    assert all(len(text.encode()) <= 32_000 for text in texts)
    assert [row for text in texts for row in json.loads(text).get("attributes", {}).get("rows", [])] == rows


@pytest.mark.parametrize("key", ["wifi_password", "client_secret", "refreshToken", "API-Key", "PASSWORD"])
async def test_attribute_with_secret_key_suffix_is_redacted(ha, client, key):
    secret = "s3cr3t-v4lue"
    await ha.set_state("sensor.router", 1, {key: secret, "token_count": 12})
    reply = await client.call_tool("get_entity", entity_id="sensor.router", detailed=True)
    assert reply["attributes"] == {key: "***", "token_count": 12}
    rendered = await client.call_tool(
        "render_template", template="{{ states.sensor.router.attributes | to_json }}"
    )
    assert secret not in str(rendered)
    await ha.remove_state("sensor.router")
