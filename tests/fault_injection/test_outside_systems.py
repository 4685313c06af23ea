"""Malformed registry entries, a token without administrator rights, and a failing Supervisor."""

import pytest

from tests.support.polling import wait_until


async def test_malformed_registry_entries_do_not_affect_other_entities(start_ha, start_server):
    # Home Assistant cannot store such a registry, so the session's instance must not get one.
    ha = await start_ha(music_assistant=False)
    settings = {"HA_URL": ha.url, "HA_TOKEN": ha.token}
    running_client = await start_server(settings)
    await running_client.call_tool_text("get_version")
    await ha.call_service("test_home", "malformed_entries")
    area = await ha.send_command("config/area_registry/create", name="Attic")
    devices = await ha.send_command("config/device_registry/list")
    device_id = next(device["id"] for device in devices if device["name"] == 42)
    await ha.send_command("config/device_registry/update", device_id=device_id, area_id=area["area_id"])
    await ha.expose_entities("switch.malformed")
    await ha.set_state(
        "sensor.malformed", 1, device_class=[1], unit_of_measurement={}, supported_features="x"
    )

    home_client = await start_server(settings | {"HASS_MCP_ACCESS": "home"})
    for client in (running_client, home_client):
        assert "switch.malformed" in await client.call_tool_text("get_entities_by_area", area="Attic")
        assert "light.ke_ting_floor_lamp" in await client.call_tool_text("list_entities", domain="light")
        await client.call_tool("system_overview")
        await client.call_tool("search_entities_tool", query="malformed")
    await home_client.call_failing_tool("get_entity", entity_id="switch.nas")
    await ha.expose_entities("switch.malformed", exposed=False)
    await home_client.call_failing_tool("get_entity", entity_id="switch.malformed")

    await running_client.call_tool("update_entity", entity_id="switch.nas", name="Storage")
    await running_client.call_tool("find_references", entity_id="switch.nas")
    await running_client.call_tool("get_health")
    error = await running_client.call_failing_tool("update_entity", entity_id="switch.malformed", name="A")
    assert "switch.malformed" in error["error"]
    assert "serialize" in error["error"]


async def test_non_admin_token_causes_no_failed_login_and_is_named(ha, start_server):
    client = await start_server({"HA_TOKEN": ha.user_token})
    failed_login_count = ha.log_file.read_text().count("invalid authentication")
    script = {"alias": "New", "sequence": [{"delay": 1}]}
    for tool, arguments in [
        ("get_error_log", {}),
        ("save_config", {"kind": "script", "config": script}),
        ("delete_config", {"kind": "automation", "id": "missing"}),
        ("call_service_tool", {"domain": "automation", "service": "reload"}),
        ("restart_ha", {}),
    ]:
        error = await client.call_failing_tool(tool, **arguments)
        assert (error["code"], "HA_TOKEN" in error["error"]) == ("refused", True), (tool, error)
    assert "administrator" in await client.call_tool_text("find_references", entity_id="switch.nas")
    assert not (await client.call_tool_raw("get_camera_image", entity_id="camera.demo_camera")).is_error
    assert ha.log_file.read_text().count("invalid authentication") == failed_login_count


async def test_entity_hidden_by_non_admin_token_names_the_token(ha, start_server):
    client = await start_server({"HA_TOKEN": ha.user_token, "HASS_MCP_ACCESS": "home"})
    assert "HA_TOKEN" in (await client.call_failing_tool("get_entity", entity_id="sun.sun"))["error"]


@pytest.fixture
async def addon_client(start_server, enter_context):
    return await enter_context((await start_server(addon=True)).connect())


async def test_log_falls_back_to_all_runs_and_reports_plain_text_reason(
    ha, supervisor, addon_client, start_server
):
    await ha.write_log("Before the epoch")
    await ha.write_log("Filler", count=150)
    await wait_until(lambda: "Before the epoch" in ha.log_file.read_text())
    for client in (addon_client, await start_server({"HA_URL": supervisor.os_url})):
        supervisor.has_journal_gateway, supervisor.has_core_log_epoch = True, False
        assert (await client.call_tool("get_error_log", search_term="before the epoch"))["error_count"] == 1
        supervisor.has_journal_gateway = False
        assert "journal-gatewayd" in (await client.call_failing_tool("get_error_log"))["error"]


async def test_id_blocked_by_url_filter_is_not_blamed_on_secret(addon_client):
    script = {"alias": "Reunion hall select", "sequence": [{"delay": 1}]}
    error = await addon_client.call_failing_tool(
        "save_config", kind="script", id="reunion_hall_select", config=script
    )
    assert "URL filter" in error["error"]
    assert "!secret" not in error["error"]
