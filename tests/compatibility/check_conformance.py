"""Run the official MCP conformance suite and Inspector against the HTTP endpoint (scripts/conformance)."""

import asyncio
import re
from asyncio.subprocess import PIPE, STDOUT

import pytest

CONFORMANCE_PACKAGE = "@modelcontextprotocol/conformance@0.2.0-alpha.12"
INSPECTOR_PACKAGE = "@modelcontextprotocol/inspector@2.19.0"
COMMON_SCENARIOS = (
    "tools-list",
    "resources-list",
    "prompts-list",
    "completion-complete",
    "dns-rebinding-protection",
)
# The other scenarios need fixture tools, or pass without proving anything.
SCENARIOS = [
    *((name, "2025-11-25") for name in ("server-initialize", "ping", *COMMON_SCENARIOS)),
    *(
        (name, "2026-07-28")
        for name in ("caching", "http-header-validation", "sep-2164-resource-not-found", *COMMON_SCENARIOS)
    ),
]


@pytest.fixture(scope="module")
async def server_url(programs):
    async with programs.run_server(http=True) as server:
        yield server.url


async def run_npx(working_directory, *command):
    process = await asyncio.create_subprocess_exec(
        "npx", "--yes", *command, stdout=PIPE, stderr=STDOUT, cwd=working_directory
    )
    output = (await process.communicate())[0].decode()
    return process.returncode, output


async def run_scenario(working_directory, server_url, name, version):
    exit_code, output = await run_npx(
        working_directory,
        CONFORMANCE_PACKAGE,
        "server",
        "--url",
        server_url,
        "--scenario",
        name,
        "--spec-version",
        version,
    )
    print(name, version, re.findall(r"Passed: .*", output))
    return exit_code, output


@pytest.mark.parametrize(("name", "version"), SCENARIOS)
async def test_conformance_scenario_passes(tmp_path, server_url, name, version):
    exit_code, output = await run_scenario(tmp_path, server_url, name, version)
    assert exit_code == 0, output
    assert re.search(r"Passed: ([1-9]\d*)/\1, 0 failed", output), output


async def test_stateless_scenario_fails_only_checks_that_need_fixture_tools(tmp_path, server_url):
    _, output = await run_scenario(tmp_path, server_url, "server-stateless", "2026-07-28")
    failures = [line for line in output.splitlines() if "FAILURE" in line]
    assert "Passed: " in output
    assert all("capabilit" in line.lower() for line in failures), failures


async def test_inspector_lists_and_calls_tools(ha, tmp_path, server_url):
    base_command = (INSPECTOR_PACKAGE, "--cli", server_url, "--transport", "http", "--method")
    assert '"entity_action"' in (await run_npx(tmp_path, *base_command, "tools/list"))[1]
    await run_npx(
        tmp_path,
        *base_command,
        "tools/call",
        "--tool-name",
        "control",
        "--tool-arg",
        "action=on",
        "name=Porch Light",
    )
    assert await ha.get_value("light.porch") == "on"
