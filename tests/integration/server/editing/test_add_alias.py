"""`add_alias` at level `home`, against a real Home Assistant."""

import pytest


async def get_aliases(ha, entity_id):
    return (await ha.send_command("config/entity_registry/get", entity_id=entity_id))["aliases"]


@pytest.fixture
async def server(start_server, tmp_path):
    """A client at level `home` and one at `full`, with the same change log."""
    settings = {"HASS_MCP_BACKUP_DIR": str(tmp_path)}
    return await start_server(settings | {"HASS_MCP_ACCESS": "home"}), await start_server(settings)


async def test_alias_is_kept_with_others_works_in_assist_and_can_be_undone(ha, server):
    speaker, administrator = server
    initial_aliases = await get_aliases(ha, "light.living_room_lamp")
    reply = await speaker.call_tool("add_alias", name="Reading Lamp", alias=" “Old  Faithful” ")
    try:
        assert await get_aliases(ha, "light.living_room_lamp") == [*initial_aliases, "Old Faithful"]
        assert (await speaker.call_tool("add_alias", name="Sofa Lamp", alias="old faithful"))["unchanged"]
        await speaker.call_tool("control", action="on", name="Old Faithful")
        assert await ha.get_value("light.living_room_lamp") == "on"
        await ha.send_command("conversation/process", text="turn off Old Faithful", language="en")
        assert await ha.get_value("light.living_room_lamp") == "off"
        assert reply["change_id"] in await administrator.call_tool_text("list_changes")
    finally:
        await administrator.call_tool("undo_change", change_id=reply["change_id"])
    assert await get_aliases(ha, "light.living_room_lamp") == initial_aliases


@pytest.mark.parametrize(
    ("name", "alias", "entity_id"),
    [
        ("客厅吸顶灯", "小太阳", "light.ke_ting_ceiling"),
        ("Stehlampe", "Omas Lampe", "light.wohnzimmer_stehlampe"),
        ("Living Room Temperature", "Cosiness", "sensor.living_room_temperature"),
    ],
)
async def test_alias_reaches_named_entity(ha, home_client, name, alias, entity_id):
    initial_aliases = await get_aliases(ha, entity_id)
    try:
        await home_client.call_tool("add_alias", name=name, alias=alias)
        reply = await home_client.call_tool("get_status", name=alias)
        assert [row["entity_id"] for row in reply["entities"]] == [entity_id]
    finally:
        await ha.send_command("config/entity_registry/update", entity_id=entity_id, aliases=initial_aliases)


async def test_everyday_word_as_alias_selects_its_device(ha, home_client):
    initial_aliases = await get_aliases(ha, "light.ke_ting_ceiling")
    try:
        await home_client.call_tool("add_alias", name="客厅吸顶灯", alias="大灯")
        reply = await home_client.call_tool("control", action="on", name="大灯")
        assert [row["entity_id"] for row in reply["entities"]] == ["light.ke_ting_ceiling"]
    finally:
        await ha.send_command(
            "config/entity_registry/update", entity_id="light.ke_ting_ceiling", aliases=initial_aliases
        )


@pytest.mark.parametrize(
    ("name", "alias", "code"),
    [
        ("Porch Light", "sofa lamp", "conflict"),
        ("Porch Light", "阅读灯", "conflict"),
        ("Porch Light", "Lounge", "conflict"),
        ("Porch Light", "楼上", "conflict"),
        ("Porch Light", "lights", "conflict"),
        ("Porch Light", "灯", "conflict"),
        ("Porch Light", "everything", "conflict"),
        ("Porch Light", "Server Rack", "conflict"),
        ("大门锁", "小黑", "refused"),
        ("Garage Door", "Batcave", "refused"),
        ("Kaffeemaschine", "Hoftor", "refused"),
        ("窗帘", "小帘", "ambiguous"),
        ("Security Floodlight", "Beacon", "not_found"),
        ("Porch Light", "{{ 1 }}", "invalid_input"),
        ("Porch Light", "x" * 61, "invalid_input"),
    ],
)
async def test_unsafe_or_unclear_alias_is_refused(ha, home_client, name, alias, code):
    initial_aliases = await get_aliases(ha, "light.porch")
    assert (await home_client.call_failing_tool("add_alias", name=name, alias=alias))["code"] == code
    assert await get_aliases(ha, "light.porch") == initial_aliases
