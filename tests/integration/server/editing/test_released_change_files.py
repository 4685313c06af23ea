"""Change files that commit e801833 wrote are listed and undone."""

import json
from pathlib import Path

import pytest

from tests.support.editing import released_changes
from tests.support.home_assistant.api_client import CommandFailedError

FIXTURE_DIRECTORY = Path(released_changes.__file__).with_name("released_change_files")
CHANGE_FILES = sorted(FIXTURE_DIRECTORY.glob("change_*.json"))
HELPER_KINDS = [
    *("input_boolean", "input_button", "input_datetime", "input_number", "input_select", "input_text"),
    *("counter", "timer", "schedule", "zone"),
]
OTHER_KINDS = [
    *("automation", "script", "scene", "area", "floor", "label", "entity", "device", "group", "helper"),
    *("dashboard", "dashboard_entry", "dashboard_resource", "start_page", "energy"),
]
COLLECTIONS = [
    *HELPER_KINDS,
    *("config/area_registry", "config/floor_registry", "config/label_registry", "config/device_registry"),
    *("lovelace/dashboards", "lovelace/resources"),
]
OPTIONS_FLOW_PATH = "/api/config/config_entries/options/flow"


@pytest.fixture
async def instance_ids(anyio_backend, editing_hass):
    ids = await released_changes.create_prerequisites(editing_hass)
    yield ids
    await editing_hass.send_command("energy/save_prefs", device_consumption=[])
    for name in ("group_entry", "helper_entry", "source_entry"):
        await editing_hass.send_request("DELETE", f"/api/config/config_entries/entry/{ids[name]}")


async def take_snapshot(hass, instance_ids):
    """Return everything that the changes edit, read without the server under test."""
    snapshot = {}
    for collection in COLLECTIONS:
        items = await hass.send_command(f"{collection}/list")
        for item in items:
            item.pop("created_at", None)
            item.pop("modified_at", None)
        snapshot[collection] = sorted(json.dumps(item, sort_keys=True) for item in items)
    for domain in ("automation", "script", "scene"):
        text = (hass.config_dir / f"{domain}s.yaml").read_text()
        snapshot[domain] = "released" in text and await hass.send_request(
            "GET", f"/api/config/{domain}/config/released"
        )
    for url_path in (None, "dashboard-released"):
        try:
            snapshot["dashboard", url_path] = await hass.send_command("lovelace/config", url_path=url_path)
        except CommandFailedError:
            snapshot["dashboard", url_path] = None
    for name in ("group_entry", "helper_entry"):
        form = await hass.send_request("POST", OPTIONS_FLOW_PATH, {"handler": instance_ids[name]})
        await hass.send_request("DELETE", f"{OPTIONS_FLOW_PATH}/{form['flow_id']}")
        # Submitting the form stores the default `False` for a boolean option that was unset.
        snapshot[name] = [
            form_field.get("description", {}).get("suggested_value", False)
            for form_field in form["data_schema"]
        ]
    entity_ids = [released_changes.SOURCE_ENTITY_ID, released_changes.RENAMED_ENTITY_ID]
    entries = await hass.send_command("config/entity_registry/get_entries", entity_ids=entity_ids)
    [entry] = filter(None, entries.values())
    snapshot["entity"] = entry["entity_id"], entry["labels"], entry["options"]["conversation"]
    snapshot["energy"] = await hass.send_command("energy/get_prefs")
    snapshot["start_page"] = (await hass.send_command("frontend/get_system_data", key="core"))["value"] or {}
    return snapshot


def install_change_files(directory, instance_ids):
    """Copy the files to `directory`, replacing the recorded instance's random ids with `instance_ids`."""
    recorded_ids = json.loads((FIXTURE_DIRECTORY / "instance_ids.json").read_text())
    for path in CHANGE_FILES:
        text = path.read_text()
        for name, recorded_id in recorded_ids.items():
            text = text.replace(recorded_id, instance_ids[name])
        (directory / path.name).write_text(text)


def test_fixture_files_contain_every_released_kind():
    kinds = {step["kind"] for path in CHANGE_FILES for step in json.loads(path.read_text())["steps"]}
    assert kinds == {*HELPER_KINDS, *OTHER_KINDS}


async def test_released_change_files_are_listed_and_each_undo_restores_the_previous_state(
    editor, editing_hass, start_editor, instance_ids, tmp_path
):
    snapshots = []
    for tool, arguments in released_changes.TOOL_CALLS:
        snapshots.append(await take_snapshot(editing_hass, instance_ids))
        await editor.call_tool(tool, **arguments)
    resource_id = await released_changes.get_resource_id(editing_hass)
    install_change_files(tmp_path, instance_ids | {"resource": resource_id})
    client = await start_editor({"HASS_MCP_BACKUP_DIR": tmp_path})

    rows = (await client.call_tool("list_changes", limit=50))["changes"]
    assert [(f"change_{row['change_id']}.json", row["summary"], row["status"]) for row in rows] == [
        (path.name, json.loads(path.read_text())["summary"], "done") for path in reversed(CHANGE_FILES)
    ]
    current = await take_snapshot(editing_hass, instance_ids)
    for row, expected in zip(rows, reversed(snapshots), strict=True):
        assert current != expected, row
        assert (await client.call_tool("list_changes", change_id=row["change_id"]))["diff"]
        await client.call_tool("undo_change", change_id=row["change_id"])
        current = await take_snapshot(editing_hass, instance_ids)
        assert current == expected, row

    undone = (await client.call_tool("list_changes", limit=50, offset=len(rows)))["changes"]
    assert [row["status"] for row in undone] == ["undone"] * len(rows)
