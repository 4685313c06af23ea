"""Home Assistant 2025.10, simulated by rejecting the commands that it lacks."""

import pytest

from tests.support.fakes.intercepting_proxy import start_proxy

MISSING_COMMANDS = {"frontend/get_system_data", "frontend/set_system_data", "lovelace/info"}


@pytest.fixture
async def old_client(anyio_backend, editing_hass, enter_context, start_editor):
    proxy = await enter_context(start_proxy(editing_hass))
    proxy.unknown_commands = MISSING_COMMANDS
    return await start_editor({"HA_URL": proxy.url})


async def test_dashboards_and_resources_are_editable_without_newer_commands(
    old_client, editing_hass, dashboard
):
    saved = await old_client.call_tool("add_card", card={"type": "tile", "entity": "light.porch"})
    assert "start page" in saved["warnings"][0]
    assert "light.porch" in str(await editing_hass.send_command("lovelace/config"))
    await old_client.call_tool("undo_change", change_id=saved["change_id"])

    await old_client.call_tool("delete_config", kind="dashboard", id=dashboard.path)
    assert dashboard.path not in str(await editing_hass.send_command("lovelace/dashboards/list"))

    saved = await old_client.call_tool(
        "save_config", kind="dashboard_resource", config={"url": "/local/old.js"}
    )
    assert "/local/old.js" in str(await editing_hass.send_command("lovelace/resources/list"))
    await old_client.call_tool("undo_change", change_id=saved["change_id"])
