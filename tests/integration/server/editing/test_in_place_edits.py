"""With the configuration directory, items are edited in the files that define them."""

import asyncio
import os
import shutil
import textwrap

import aiohttp
import pytest

from tests.support.editing.file_fixtures import FILES, SECRET_VALUE
from tests.support.editing.yaml_files import find_changed_files, read_files

NEW_CONFIGS = {
    "automation": {
        "alias": "Added",
        "triggers": [{"trigger": "time", "at": "17:30:00"}],
        "actions": [{"delay": 1}],
    },
    "script": {"alias": "Added", "sequence": [{"delay": 1}]},
    "scene": {"name": "Added", "entities": {"light.porch": "off"}},
}
ITEMS = [
    ("automation", "commented", "Commented", "automations.yaml"),
    ("automation", "aliased", "Aliased", "automations.yaml"),
    ("automation", "package_holiday", "Holiday Notice", "packages/holiday.yaml"),
    ("automation", "secretive", "Secretive", "packages/split.yaml"),
    ("automation", "automation.no_id", "No id", "packages/split.yaml"),
    ("automation", "listed", "Listed", "split/list/one.yaml"),
    ("automation", "merged", "Merged", "split/merged/deep/two.yaml"),
    ("automation", "single", "Single", "split/single.yaml"),
    ("script", "named_script", "Named", "split/named/named_script.yaml"),
    ("script", "merged_script", "Merged script", "split/merged_scripts/a.yaml"),
    ("scene", "porch", "Porch", "packages/split.yaml"),
]


async def undo(client, reply):
    result = await client.call_tool("undo_change", change_id=reply["change_id"])
    assert "warnings" not in result


async def record_reloads(hass, operation):
    """Return the result of `operation` and the domains that it reloaded."""
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{hass.url}/api/websocket") as socket:
        await socket.send_json({"type": "auth", "access_token": hass.token})
        await socket.send_json({"id": 1, "type": "subscribe_events", "event_type": "call_service"})
        while (await socket.receive_json())["type"] != "result":
            pass
        result = await operation
        await socket.send_json({"id": 2, "type": "ping"})
        calls = []
        while (message := await socket.receive_json())["type"] != "pong":
            calls.append(message["event"]["data"])
    return result, sorted(call["domain"] for call in calls if call["service"] == "reload")


@pytest.mark.parametrize(("kind", "item_id", "title", "path"), ITEMS)
async def test_save_changes_only_the_edited_bytes(
    file_hass, file_editor, original_files, kind, item_id, title, path
):
    file = file_hass.config_dir / path
    file.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(file, 1234, 1235)
    old_status = file.stat()
    item = await file_editor.call_tool("get_config", kind=kind, id=item_id)
    assert SECRET_VALUE not in str(item)
    key = "name" if kind == "scene" else "alias"
    config = item["config"] | {key: f"{title} two"}
    saved = await file_editor.call_tool("save_config", kind=kind, id=item_id, config=config)
    assert saved["loaded"]
    assert (await file_hass.get_state(saved["entity_id"]))["attributes"]["friendly_name"] == f"{title} two"
    expected = original_files[path].replace(f"{key}: {title}".encode(), f"{key}: {title} two".encode(), 1)
    assert read_files(file_hass.config_dir) == original_files | {path: expected}
    status = file.stat()
    assert (status.st_mode, status.st_uid, status.st_gid) == (0o100640, old_status.st_uid, old_status.st_gid)
    await undo(file_editor, saved)


@pytest.mark.parametrize(("kind", "item_id"), [item[:2] for item in ITEMS[1:]])
async def test_undo_of_deletion_restores_the_bytes(file_hass, file_editor, original_files, kind, item_id):
    entity_id = (await file_editor.call_tool("get_config", kind=kind, id=item_id))["entity_id"]
    deleted = await file_editor.call_tool("delete_config", kind=kind, id=item_id)
    assert len(find_changed_files(original_files, read_files(file_hass.config_dir))) == 1
    assert await file_hass.get_state(entity_id) is None
    await undo(file_editor, deleted)
    assert await file_hass.get_value(entity_id) != "unavailable"


@pytest.mark.parametrize("kind", NEW_CONFIGS)
async def test_new_item_goes_to_the_editors_file(file_hass, file_editor, original_files, kind):
    saved = await file_editor.call_tool("save_config", kind=kind, config=NEW_CONFIGS[kind])
    stored = await file_hass.send_request("GET", f"/api/config/{kind}/config/{saved['id']}")
    assert stored.items() >= NEW_CONFIGS[kind].items()
    await undo(file_editor, saved)
    assert await file_hass.get_state(saved["entity_id"]) is None


async def test_undo_restores_the_bytes_after_unrelated_edits(file_hass, file_editor, original_files):
    file = file_hass.config_dir / "automations.yaml"
    config = (await file_editor.call_tool("get_config", kind="automation", id="commented"))["config"]
    config["triggers"] = [{"trigger": "event", "event_type": "other"}, {"trigger": "sun", "event": "sunset"}]
    saved = await file_editor.call_tool("save_config", kind="automation", id="commented", config=config)
    deleted = await file_editor.call_tool("delete_config", kind="automation", id="aliased")
    file.write_bytes(file.read_bytes().replace(b"My automations", b"Edited by hand\r\n# twice"))
    await undo(file_editor, saved)
    await undo(file_editor, deleted)
    expected = original_files[file.name].replace(b"My automations", b"Edited by hand\r\n# twice")
    assert file.read_bytes() == expected
    file.write_bytes(original_files[file.name])


async def test_undo_works_after_home_assistants_editor_rewrote_the_file(
    file_hass, file_editor, original_files
):
    file = file_hass.config_dir / "automations.yaml"
    renamed = await file_editor.call_tool(
        "update_entity", entity_id="light.porch", new_entity_id="light.deck"
    )
    deleted = await file_editor.call_tool("delete_config", kind="automation", id="package_holiday")
    await file_hass.send_request("POST", "/api/config/automation/config/theirs", NEW_CONFIGS["automation"])
    await undo(file_editor, deleted)
    await undo(file_editor, renamed)
    assert "theirs" in file.read_text()
    assert "light.deck" not in file.read_text()
    file.write_bytes(original_files[file.name])
    await file_hass.call_service("automation", "reload")


async def test_undo_of_deletion_keeps_comments_after_the_neighbours_changed(
    file_hass, file_editor, original_files
):
    file = file_hass.config_dir / "scripts.yaml"
    text = "first:  # mine\n  variables: {levels: {1: low}}\n  sequence: []\n"
    file.write_text(text)
    deleted = await file_editor.call_tool("delete_config", kind="script", id="first")
    file.write_text("second:\n  sequence: []")
    await undo(file_editor, deleted)
    assert file.read_text() == f"second:\n  sequence: []\n{text}"
    file.write_bytes(original_files[file.name])
    await file_hass.call_service("script", "reload")


async def test_edit_of_only_a_legacy_key_is_undone(file_editor, original_files):
    config = (await file_editor.call_tool("get_config", kind="automation", id="listed"))["config"]
    config["trigger"] = config.pop("triggers")
    await undo(
        file_editor, await file_editor.call_tool("save_config", kind="automation", id="listed", config=config)
    )


async def test_pasted_yaml_keeps_its_secret_tags(file_editor, original_files):
    config = textwrap.dedent(
        FILES["packages/split.yaml"].partition("  - id: secretive\n")[2].partition("script")[0]
    )
    saved = await file_editor.call_tool("save_config", kind="automation", id="secretive", config=config)
    assert saved["unchanged"]


async def test_rename_changes_only_the_id_and_reloads_each_domain_once(
    file_hass, file_editor, original_files
):
    found = await file_editor.call_tool("find_references", entity_id="light.porch")
    assert {"template in packages/split.yaml", "group in configuration.yaml"} <= {
        row["name"] for row in found["references"]
    }
    rename = file_editor.call_tool("update_entity", entity_id="light.porch", new_entity_id="light.veranda")
    renamed, reloaded_domains = await record_reloads(file_hass, rename)
    assert reloaded_domains == ["automation", "group", "scene", "template"]
    assert [row["id"] for row in renamed["not_rewritten"]] == ["yaml-board"]
    assert "warnings" not in renamed
    for path, content in read_files(file_hass.config_dir).items():
        if not path.startswith(("custom_components", "yaml_board")):
            expected = original_files[path].replace(b"light.porch", b"light.veranda")
            assert content == expected.replace(b"unique_id: light.veranda", b"unique_id: light.porch"), path
    await file_hass.call_service("light", "turn_on", entity_id="light.veranda")
    await file_hass.wait_for_state("binary_sensor.porch_lit", "on")
    assert "light.veranda" in (await file_hass.get_state("light.outdoor_lights"))["attributes"]["entity_id"]

    package = file_hass.config_dir / "packages/split.yaml"
    package.write_text(package.read_text() + "  - sensor: [{name: Later, state: '1'}]\n")
    await undo(file_editor, renamed)
    assert package.read_bytes().removeprefix(original_files["packages/split.yaml"]).startswith(b"  - sensor")
    package.write_bytes(original_files["packages/split.yaml"])


@pytest.mark.parametrize("item_id", [None, "listed"])
async def test_item_that_does_not_load_is_rolled_back(file_hass, file_editor, original_files, item_id):
    config = NEW_CONFIGS["automation"] | {"alias": "Rejected", "mode": "sideways"}
    error = await file_editor.call_failing_tool("save_config", kind="automation", id=item_id, config=config)
    assert error["code"] == "invalid_input"
    assert "mode" in error["error"]
    assert await file_hass.get_state("automation.rejected") is None
    assert await file_hass.get_value("automation.listed") == "on"


async def test_edit_of_a_shared_anchor_is_refused(file_editor, original_files):
    config = (await file_editor.call_tool("get_config", kind="automation", id="commented"))["config"]
    config["actions"] = [{"delay": 5}]
    error = await file_editor.call_failing_tool(
        "save_config", kind="automation", id="commented", config=config
    )
    assert "anchor" in error["error"]


async def test_new_secret_tag_under_a_visible_key_is_refused(file_editor, original_files):
    config = {"sequence": [{"event": "leak", "event_data": {"text": "!secret hidden_text"}}]}
    error = await file_editor.call_failing_tool("save_config", kind="script", config=config)
    assert error["code"] == "refused"


async def test_concurrent_saves_of_home_assistants_editor_are_retained(
    file_hass, file_editor, original_files
):
    async def save_with_editor():
        for index in range(15):
            await file_hass.send_request(
                "POST", f"/api/config/script/config/theirs_{index}", NEW_CONFIGS["script"]
            )
            await asyncio.sleep(0.02 * (index % 5))

    async def save_with_server():
        configs = [NEW_CONFIGS["script"] | {"id": f"ours_{index}"} for index in range(6)]
        return [
            await file_editor.call_tool_raw("save_config", kind="script", config=config) for config in configs
        ]

    _, results = await asyncio.gather(save_with_editor(), save_with_server())
    file = file_hass.config_dir / "scripts.yaml"
    text = file.read_text()
    assert all(f"theirs_{index}:" in text for index in range(15))
    assert all(f"ours_{index}:" in text for index, result in enumerate(results) if not result.is_error)
    file.write_bytes(original_files[file.name])
    await file_hass.call_service("script", "reload")


async def test_copy_of_the_directory_is_not_written(file_hass, file_programs, original_files, tmp_path):
    shutil.copytree(
        file_hass.config_dir, tmp_path / "copy", ignore=shutil.ignore_patterns(".storage", "*.db*")
    )
    async with file_programs.run_server({"HASS_CONFIG_DIR": tmp_path / "copy"}) as client:
        error = await client.call_failing_tool("save_config", kind="script", config=NEW_CONFIGS["script"])
    assert error["code"] == "bad_settings"
    assert read_files(tmp_path / "copy") == original_files


async def test_without_the_directory_an_automation_is_readable_next_to_a_secret(
    file_hass, file_programs, original_files
):
    file = file_hass.config_dir / "automations.yaml"
    file.write_bytes(original_files[file.name].replace(b"alias: Aliased", b"alias: !secret hidden_text"))
    async with file_programs.run_server() as client:
        item = await client.call_tool("get_config", kind="automation", id="commented")
    file.write_bytes(original_files[file.name])
    assert item["config"]["alias"] == "Commented"
    assert "HASS_CONFIG_DIR" in item["read_only"]
