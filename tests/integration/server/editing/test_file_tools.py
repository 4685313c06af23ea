"""`read_file` and `edit_file`."""

import pytest

from tests.support.editing.yaml_files import read_files

PASSWORDS = ("plain-hunter2", "old-hunter3", "url-hunter4", "block-hunter5", "90817263", "flow-hunter6")
FILE_WITH_SECRETS = f"""\
camera:
  name: Door
  password: {PASSWORDS[0]}  # current
  # password: {PASSWORDS[1]}
  url: rtsp://me:{PASSWORDS[2]}@camera.invalid/
  token: !secret hidden_text
  api_key: >
    {PASSWORDS[3]}
  data:
    code: {PASSWORDS[4]}
  other: {{secret: "{PASSWORDS[5]}", port: 1}}
"""


@pytest.fixture
def secret_file(file_hass):
    file = file_hass.config_dir / "unused.yaml"
    file.write_text(FILE_WITH_SECRETS)
    yield file
    file.unlink()


async def test_edit_keeps_line_breaks_reloads_and_is_undone_after_a_later_edit(
    file_hass, file_editor, original_files
):
    text = (await file_editor.call_tool("read_file", path="/config/automations.yaml"))["text"]
    assert text.startswith("# My automations\n- id:")
    arguments = {"old_text": "  alias: Commented", "new_text": "  alias: Edited\n  mode: queued"}
    preview = await file_editor.call_tool("edit_file", path="automations.yaml", dry_run=True, **arguments)
    assert "\n+  mode: queued\n" in preview["diff"]
    assert read_files(file_hass.config_dir) == original_files
    first = await file_editor.call_tool("edit_file", path="automations.yaml", **arguments)
    assert (first["reloads"], first["restart_required"]) == (["automation.reload"], False)
    assert await file_hass.get_value("automation.commented", "mode") == "queued"
    assert (file_hass.config_dir / "automations.yaml").read_bytes() == original_files[
        "automations.yaml"
    ].replace(b"alias: Commented", b"alias: Edited\r\n  mode: queued")
    second = await file_editor.call_tool(
        "edit_file", path="automations.yaml", old_text="#   alias: Retired\n", new_text=""
    )
    for reply in (first, second):
        await file_editor.call_tool("undo_change", change_id=reply["change_id"])
    assert await file_hass.get_value("automation.commented", "mode") == "single"


async def test_created_files_are_loaded_and_removed_by_undo(file_hass, file_editor, original_files):
    macro = "{% macro answer() %}42{% endmacro %}\n"
    state = "{% from 'a.jinja' import answer %}{{ answer() }}"
    package = f'template:\n  - sensor:\n      - name: Answer\n        state: "{state}"\n'
    replies = [
        await file_editor.call_tool(
            "edit_file", path="custom_templates/a.jinja", old_text="", new_text=macro
        ),
        await file_editor.call_tool("edit_file", path="packages/new/answer.yaml", new_text=package),
    ]
    await file_hass.wait_for_state("sensor.answer", "42")
    for reply in reversed(replies):
        await file_editor.call_tool("undo_change", change_id=reply["change_id"])
    assert await file_hass.get_state("sensor.answer") is None


async def test_edit_of_an_integration_without_reload_asks_for_a_restart(file_editor, original_files):
    reply = await file_editor.call_tool(
        "edit_file", path="configuration.yaml", old_text="commit_interval: 0", new_text="commit_interval: 1"
    )
    assert reply["restart_required"]
    assert "recorder" in reply["warnings"][0]
    await file_editor.call_tool("undo_change", change_id=reply["change_id"])


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected_text"),
    [
        ("min: 0, max: 100", "min: 0, maximum: 100", "configuration check"),
        ("sun:\n", "sun:\nno_such_integration:\n", "no_such_integration"),
        ("sun:\n", "sun: [\n", "not valid YAML"),
        ("scenes.yaml", "missing.yaml", "missing.yaml"),
        ("sun:\n", "sun:\nautomation broken: [{id: broken, alias: Broken, triggers: 1}]\n", "broken"),
        ("name:", "title:", "more than once"),
        ("absent", "x", "not in the file"),
    ],
)
async def test_invalid_edit_changes_nothing(file_editor, original_files, old_text, new_text, expected_text):
    error = await file_editor.call_failing_tool(
        "edit_file", path="configuration.yaml", old_text=old_text, new_text=new_text
    )
    assert error["code"] == "invalid_input"
    assert expected_text in error["error"]


async def test_empty_old_text_does_not_overwrite_a_file(file_editor, original_files):
    error = await file_editor.call_failing_tool("edit_file", path="scenes.yaml", old_text="", new_text="# x")
    assert error["code"] == "conflict"


async def test_undo_does_not_delete_a_file_that_is_now_included(file_editor, original_files):
    created = await file_editor.call_tool("edit_file", path="more.yaml", new_text="[]\n")
    included = await file_editor.call_tool(
        "edit_file",
        path="configuration.yaml",
        old_text="sun:",
        new_text="sun:\nscene more: !include more.yaml",
    )
    error = await file_editor.call_failing_tool("undo_change", change_id=created["change_id"])
    assert error["code"] == "conflict"
    for reply in (included, created):
        await file_editor.call_tool("undo_change", change_id=reply["change_id"])


async def test_secrets_are_redacted_and_survive_an_edit(file_editor, secret_file):
    text = (await file_editor.call_tool("read_file", path=secret_file.name))["text"]
    assert "token: !secret hidden_text" in text
    new_text = text.replace("Door", "Gate") + "added: 1\n"
    reply = await file_editor.call_tool("edit_file", path=secret_file.name, old_text=text, new_text=new_text)
    assert secret_file.read_text() == FILE_WITH_SECRETS.replace("Door", "Gate") + "added: 1\n"
    diff = (await file_editor.call_tool("list_changes", change_id=reply["change_id"]))["diff"]
    assert "+  name: Gate" in diff
    assert [password for password in PASSWORDS if password in text + diff] == []


@pytest.mark.parametrize(
    ("old_text", "new_text"),
    [
        ("password: plain", "password: x"),
        ("password: ***  # current", "name2: ***  # current"),
        ("@camera.invalid", "@other.invalid"),
        ("api_key: >", "note: >"),
    ],
)
async def test_edit_neither_confirms_nor_moves_a_secret(file_editor, secret_file, old_text, new_text):
    error = await file_editor.call_failing_tool(
        "edit_file", path=secret_file.name, old_text=old_text, new_text=new_text, dry_run=True
    )
    assert error["code"] == "invalid_input"
