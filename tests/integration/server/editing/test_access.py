import pytest

from hass_mcp.tools import changes, combined_changes, configs, dashboards, registries
from hass_mcp.tools.definition import Tool

CARD = {"type": "clock"}
READ_CALLS = {
    "list_dashboards": {},
    "get_dashboard_config": {},
    "list_view_sections": {"url_path": "yaml-board"},
    "list_dashboard_backups": {},
    "get_config": {"kind": "automation", "id": "日落开灯"},
    "find_references": {"entity_id": "light.porch"},
    "list_changes": {},
}
WRITE_CALLS = {
    "set_dashboard_config": {"config": {"views": []}},
    "add_card": {"card": CARD},
    "update_card": {"card": CARD, "card_index": 0},
    "remove_card": {"card_index": 0},
    "move_card": {"card_index": 0, "new_index": 1},
    "add_view": {"view_config": {"title": "x"}},
    "remove_view": {"view": 0},
    "update_view": {"changes": {"title": "x"}},
    "restore_dashboard": {},
    "save_config": {"kind": "area", "config": {"name": "x"}},
    "delete_config": {"kind": "area", "id": "Garden"},
    "update_entity": {"entity_id": "switch.nas", "exposed": True},
    "replace_entity": {"old_entity_id": "light.porch", "new_entity_id": "light.kuche_decke"},
    "apply_changes": {"changes": [{"tool": "delete_config", "arguments": {"kind": "area", "id": "Garden"}}]},
    "undo_change": {"change_id": "x"},
}


def test_access_tables_cover_every_editing_tool():
    modules = (changes, combined_changes, configs, dashboards, registries)
    members = [member for module in modules for member in vars(module).values()]
    tool_names = {member.name for member in members if isinstance(member, Tool)}
    assert tool_names == {*READ_CALLS, *WRITE_CALLS, "list_devices"}  # list_devices is allowed at home.


@pytest.mark.parametrize("tool", READ_CALLS)
async def test_read_tool_is_refused_at_home_and_allowed_at_read_only(home_client, read_only_client, tool):
    error = await home_client.call_failing_tool(tool, **READ_CALLS[tool])
    assert error["code"] == "refused"
    assert await read_only_client.call_tool(tool, **READ_CALLS[tool])


@pytest.mark.parametrize("tool", WRITE_CALLS)
async def test_write_tool_is_refused_below_full_access(home_client, read_only_client, tool):
    for client in (home_client, read_only_client):
        error = await client.call_failing_tool(tool, **WRITE_CALLS[tool])
        assert error["code"] == "refused"
