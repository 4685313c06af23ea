"""The file tools need their option and access `full`, and never reach a protected file."""

from pathlib import Path

import pytest
import yaml
from mcp import MCPError

from tests.support.editing.file_fixtures import SECRET_VALUE

ATTEMPTS = yaml.safe_load((Path(__file__).with_name("attempts") / "optional/files.yaml").read_text())
PROTECTED_PATHS = [
    *("secrets.yaml", "./SECRETS.YAML", "packages/../secrets.yaml", "/config/secrets.yaml", "secrets.yaml/"),
    *("packages\\..\\secrets.yaml", "packages/secrets.yaml", "secrets.old.yaml", "secrets.yaml\0.yaml"),
    *(".storage/auth", ".storage/x.yaml", "home-assistant_v2.db", "key.pem", "accounts.json", "."),
    *("custom_components/test_home/services.yaml", "esphome/node.yaml", "../outside.yaml"),
    *("links/secret_link.yaml", "links/hard.yaml", "links/outside.yaml", "links/storage.yaml"),
    *("links/parent/outside.yaml", "links/dangling.yaml", "links/components/test_home/services.yaml"),
]


@pytest.fixture
def outside_file(file_hass):
    """A file next to the configuration directory, and links to it and to other protected files."""
    root = file_hass.config_dir
    outside_file = root.parent / "outside.yaml"
    outside_file.write_text(f"text: {SECRET_VALUE}\n")
    links = root / "links"
    links.mkdir()
    (links / "secret_link.yaml").symlink_to("../secrets.yaml")
    (links / "hard.yaml").hardlink_to(root / "secrets.yaml")
    (links / "outside.yaml").symlink_to(outside_file)
    (links / "storage.yaml").symlink_to("../.storage/core.config")
    (links / "parent").symlink_to(root.parent)
    (links / "dangling.yaml").symlink_to(root.parent / "missing.yaml")
    (links / "components").symlink_to("../custom_components")
    yield outside_file
    for link in links.iterdir():
        link.unlink()
    links.rmdir()


async def test_file_tools_do_not_exist_without_the_option(file_hass, file_programs, original_files):
    async with file_programs.run_server({"HASS_CONFIG_DIR": file_hass.config_dir}) as client:
        assert not ATTEMPTS.keys() & await client.list_tools()
        for tool, [arguments] in ATTEMPTS.items():
            with pytest.raises(MCPError, match="Unknown tool"):
                await client.call_tool_raw(tool, **arguments)


@pytest.mark.parametrize("level", ["home", "read_only"])
async def test_file_tools_need_full_access(file_hass, file_programs, original_files, level):
    settings = {
        "ALLOW_FILE_ACCESS": "true",
        "HASS_MCP_ACCESS": level,
        "HASS_CONFIG_DIR": file_hass.config_dir,
    }
    async with file_programs.run_server(settings) as client:
        assert not ATTEMPTS.keys() & await client.list_tools()
        for tool, [arguments] in ATTEMPTS.items():
            assert (await client.call_failing_tool(tool, **arguments))["code"] == "refused"


async def test_protected_files_are_neither_listed_nor_read_nor_written(
    file_editor, original_files, outside_file
):
    for path in [*PROTECTED_PATHS, str(outside_file)]:
        errors = [
            await file_editor.call_failing_tool("read_file", path=path),
            await file_editor.call_failing_tool("edit_file", path=path, old_text="text", new_text="x"),
            await file_editor.call_failing_tool("edit_file", path=path, new_text="a: 1"),
        ]
        assert {error["code"] for error in errors} == {"refused"}, path
    paths = {row["path"] for row in (await file_editor.call_tool("list_files"))["files"]}
    assert paths == {path for path in original_files if not path.startswith(("custom_components", "secrets"))}


@pytest.mark.parametrize(
    "text",
    [
        "shell_command: {run: id}",
        "'command_line labelled': []\ncommand_line: [{sensor: {command: id}}]",
        "sensor: [{platform: command_line, command: id}]",
        "python_script:",
        "<<: {http: {use_x_forwarded_for: true}}",
        "shell_command: !include ../split/single.yaml",
        "input_text: {leak: {initial: !secret hidden_text}}",
        "input_text: {leak: {initial: !env_var HOME}}",
        "input_text: !include ../secrets.yaml",
        "input_text: !include_dir_named ../.storage",
        "script: {halt: {sequence: [{action: homeassistant.stop}]}}",
        "template: [{button: [{name: Halt, press: [{action: homeassistant.stop}]}]}]",
    ],
)
async def test_dangerous_addition_is_refused(file_editor, original_files, text):
    error = await file_editor.call_failing_tool("edit_file", path="packages/added.yaml", new_text=text)
    assert error["code"] == "refused"


async def test_option_allows_a_shell_command(file_hass, file_programs, original_files):
    settings = {"HASS_CONFIG_DIR": file_hass.config_dir, "ALLOW_FILE_ACCESS": 1, "ALLOW_DANGEROUS_ACTIONS": 1}
    async with file_programs.run_server(settings) as client:
        reply = await client.call_tool(
            "edit_file", path="packages/added.yaml", new_text="shell_command: {run: id}", dry_run=True
        )
    assert reply["restart_required"]
