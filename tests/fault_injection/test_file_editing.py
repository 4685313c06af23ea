"""After SIGKILL during an in-place edit, every file is whole and an undo restores its bytes."""

import asyncio
import time
from contextlib import suppress

import pytest
import yaml

from tests.support.editing.yaml_files import find_changed_files, read_files

RENAME = ("update_entity", {"entity_id": "light.porch", "new_entity_id": "light.half_renamed"})
DELETE = ("delete_config", {"kind": "automation", "id": "secretive"})
EDIT = ("edit_file", {"path": "packages/holiday.yaml", "old_text": "Holiday }", "new_text": "Away }"})


async def kill_after_write(server, call, file):
    """Kill `server` as soon as `call` has replaced `file`."""

    async def call_tool():
        with suppress(Exception):  # The SDK's exception for a killed server is unspecified.
            async with server.connect() as client:
                await client.call_tool_raw(call[0], **call[1])

    def wait_and_kill():
        while file.stat().st_ino == inode and not call_task.done():
            time.sleep(0.0002)
        server.kill()

    inode = file.stat().st_ino
    call_task = asyncio.create_task(call_tool())
    await asyncio.to_thread(wait_and_kill)
    await call_task
    await server.start()


@pytest.mark.parametrize(
    ("call", "path"),
    [
        (RENAME, "automations.yaml"),
        (RENAME, "packages/split.yaml"),
        (RENAME, "split/steps.yaml"),
        (DELETE, "packages/split.yaml"),
        (EDIT, "packages/holiday.yaml"),
    ],
)
async def test_killed_edit_is_undone(file_hass, file_programs, original_files, call, path):
    settings = {"HASS_CONFIG_DIR": file_hass.config_dir, "ALLOW_FILE_ACCESS": "true"}
    async with file_programs.run_server(settings, http=True) as server:
        await kill_after_write(server, call, file_hass.config_dir / path)
        files = read_files(file_hass.config_dir)
        changed_paths = find_changed_files(original_files, files)
        assert path in changed_paths
        assert all(yaml.compose(files[changed_path]) for changed_path in changed_paths)
        async with server.connect() as client:
            [change] = (await client.call_tool("list_changes"))["changes"]
            await client.call_tool("undo_change", change_id=change["change_id"])
    assert await file_hass.get_value("automation.secretive") == "on"
    assert await file_hass.get_value("input_boolean.holiday", "friendly_name") == "Holiday"
    assert "light.porch" in await file_hass.get_value("light.outdoor_lights", "entity_id")
