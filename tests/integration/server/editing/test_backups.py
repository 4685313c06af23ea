import asyncio
import json
import stat

import pytest

from tests.support.home_assistant.api_client import CommandFailedError
from tests.support.programs import Programs


def make_card(name):
    return {"type": "button", "name": str(name)}


async def test_concurrent_add_card_calls_lose_no_card(editor, start_editor, backup_directory, dashboard):
    second = await start_editor({"HASS_MCP_BACKUP_DIR": backup_directory})
    for first_index, clients in ((0, [editor]), (20, [editor, second])):
        await asyncio.gather(
            *(
                clients[index % len(clients)].call_tool(
                    "add_card", url_path=dashboard.path, card=make_card(index)
                )
                for index in range(first_index, first_index + 20)
            )
        )
    assert sorted((await dashboard.get_card_names())[3:], key=int) == [str(index) for index in range(40)]
    assert (await second.call_tool("list_dashboard_backups", url_path=dashboard.path))["total"] == 40


async def test_backups_are_private_versioned_and_oldest_first(editor, backup_directory, dashboard):
    original = await dashboard.load_config()
    backup_ids = [
        (await editor.call_tool("add_card", url_path=dashboard.path, card=make_card(index)))["backup_id"]
        for index in range(5)
    ]
    listed = (await editor.call_tool("list_dashboard_backups", url_path=dashboard.path))["backups"]
    assert [row["backup_id"] for row in listed] == backup_ids
    backup_path = backup_directory / listed[0]["path"]
    assert (stat.S_IMODE(backup_path.stat().st_mode), stat.S_IMODE(backup_directory.stat().st_mode)) == (
        0o600,
        0o700,
    )
    stored = json.loads(backup_path.read_text())
    assert (stored["version"], stored["steps"][0]["before"]) == (2, original)


async def test_restore_is_idempotent_and_reversible(editor, dashboard):
    added = await editor.call_tool("add_card", url_path=dashboard.path, card=make_card("d"))
    preview = await editor.call_tool("restore_dashboard", url_path=dashboard.path, dry_run=True)
    assert (len(preview["config"]["views"][0]["cards"]), len(await dashboard.get_card_names())) == (3, 4)
    restored = await editor.call_tool("restore_dashboard", url_path=dashboard.path)
    assert restored["restored_from"] == added["backup_id"]
    assert (await editor.call_tool("restore_dashboard", url_path=dashboard.path))["unchanged"]
    assert await dashboard.get_card_names() == ["a", "b", "c"]
    await editor.call_tool("restore_dashboard", url_path=dashboard.path, backup_id=restored["backup_id"])
    assert await dashboard.get_card_names() == ["a", "b", "c", "d"]


async def test_restore_rejects_backup_ids_of_other_dashboards_and_paths(
    editor, backup_directory, dashboard, create_dashboard
):
    other = await create_dashboard({"views": []})
    foreign_backup_id = (await editor.call_tool("add_card", url_path=other.path, card=make_card(1)))[
        "backup_id"
    ]
    (backup_directory.parent / "afile").write_text('{"views": []}')
    for backup_id in (
        foreign_backup_id,
        "../afile",
        str(backup_directory.parent / "afile"),
        "",
        "备份",
        "x\0",
    ):
        error = await editor.call_failing_tool(
            "restore_dashboard", url_path=dashboard.path, backup_id=backup_id
        )
        assert error["code"] == "not_found"
    for change_id in ("../afile", f"{foreign_backup_id}/../../afile", "x\0"):
        error = await editor.call_failing_tool("undo_change", change_id=change_id)
        assert error["code"] == "not_found"
        error = await editor.call_failing_tool("list_changes", change_id=change_id)
        assert error["code"] == "not_found"


async def test_backups_of_hass_mcp_are_listed_and_restored(editor, backup_directory, dashboard):
    own_backup_id = (await editor.call_tool("add_card", url_path=dashboard.path, card=make_card("d")))[
        "backup_id"
    ]
    valid_file, truncated_file = (
        f"lovelace_path_{dashboard.path.encode().hex()}_2025010{index}T120120_019891Z.json"
        for index in (1, 2)
    )
    (backup_directory / valid_file).write_text(
        json.dumps({"views": [{"cards": [make_card("旧")]}]}, indent=2)
    )
    (backup_directory / truncated_file).write_text('{"views": [{"car')
    listed = (await editor.call_tool("list_dashboard_backups", url_path=dashboard.path))["backups"]
    assert [(row["backup_id"], row.get("damaged")) for row in listed] == [
        (valid_file, None),
        (truncated_file, True),
        (own_backup_id, None),
    ]
    error = await editor.call_failing_tool(
        "restore_dashboard", url_path=dashboard.path, backup_id=truncated_file
    )
    assert "damaged" in error["error"]
    await editor.call_tool("restore_dashboard", url_path=dashboard.path, backup_id=valid_file)
    assert await dashboard.get_card_names() == ["旧"]


async def test_restore_reverts_the_first_save_of_a_dashboard(editor, create_dashboard):
    dashboard = await create_dashboard()
    await editor.call_tool("add_view", url_path=dashboard.path, view_config={"title": "First"})
    await editor.call_tool("restore_dashboard", url_path=dashboard.path)
    with pytest.raises(CommandFailedError, match="config_not_found"):
        await dashboard.load_config()


async def test_default_dashboard_changes_can_be_undone_after_a_restart(
    start_ha, enter_context, tmp_path, log_dir
):
    hass = await start_ha()
    programs = Programs(hass, None, tmp_path, log_dir)
    settings = {"HASS_MCP_BACKUP_DIR": tmp_path / "backups"}

    async def get_start_page():
        return ((await hass.send_command("frontend/get_system_data", key="core"))["value"] or {}).get(
            "default_panel"
        )

    async with programs.run_server(settings) as client:
        await client.call_tool("add_view", view_config={"title": "Stub"})
        await client.call_tool("restore_dashboard")
        assert ("note" in await client.call_tool("get_dashboard_config"), await get_start_page()) == (
            True,
            None,
        )
        earlier = [row["backup_id"] for row in (await client.call_tool("list_dashboard_backups"))["backups"]]
        first = await client.call_tool("add_card", card=make_card(1))
        assert "start page stays" in first["warnings"][0]
        second = await client.call_tool("add_card", url_path="lovelace", card=make_card(2))
    await hass.restart()
    assert await get_start_page() == "home"

    client = await enter_context(programs.run_server(settings))
    third = await client.call_tool("add_card", url_path="lovelace", card=make_card(3))
    paths = [row["url_path"] for row in (await client.call_tool("list_dashboards"))["dashboards"]]
    assert (paths.count(None), paths.count("lovelace")) == (1, 0)
    old = "lovelace_default_20250101T120120_019891Z.json"
    (tmp_path / "backups" / old).write_text('{"views": []}')
    for path in (None, "lovelace"):
        listed = (await client.call_tool("list_dashboard_backups", url_path=path))["backups"]
        assert [row["backup_id"] for row in listed] == [
            old,
            *earlier,
            *(reply["backup_id"] for reply in (first, second, third)),
        ]

    error = await client.call_failing_tool("undo_change", change_id=first["change_id"])
    assert error["code"] == "conflict"
    for change in (third, second, first):
        undone = await client.call_tool("undo_change", change_id=change["change_id"])
    assert "note" in await client.call_tool("get_dashboard_config")
    assert await get_start_page() is None
    assert "lovelace" not in [
        entry["url_path"] for entry in await hass.send_command("lovelace/dashboards/list")
    ]
    await client.call_tool("undo_change", change_id=undone["change_id"])
    assert await hass.send_command("lovelace/config") == {"views": [{"cards": [make_card(1)]}]}
