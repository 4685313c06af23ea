"""The deferred imports of the MCP SDK. Each test needs an interpreter that has not imported it."""

import subprocess
import sys

import pytest

PREAMBLE = """
import sys
from addon_core.runner import import_sdk_lazily

import_sdk_lazily(sys.argv[1])
"""
SERVER_MODULE = "mcp.server.lowlevel.server"
CLIENT_MODULE = "mcp.client.client"


def run_script(sdk_module, source):
    return subprocess.check_output([sys.executable, "-c", PREAMBLE + source, sdk_module], text=True).split()


@pytest.mark.parametrize(
    ("sdk_module", "application", "unused_modules"),
    [
        (SERVER_MODULE, "hass_mcp.app", ["mcp.client", "cryptography", "uvicorn", "jinja2"]),
        (CLIENT_MODULE, "xiaozhi_bridge.app", ["mcp.server.mcpserver", "cryptography", "uvicorn", "jinja2"]),
    ],
)
def test_importing_application_does_not_load_unused_modules(sdk_module, application, unused_modules):
    loaded_modules = run_script(sdk_module, f"import {application}; print(*sys.modules)")
    assert application in loaded_modules
    assert set(unused_modules).isdisjoint(loaded_modules)


def test_deferred_names_resolve_on_first_use():
    source = """
from mcp import Client
from mcp.server import MCPServer
print(Client.__module__, MCPServer("example").name)
"""
    assert run_script(SERVER_MODULE, source) == ["mcp.client.client", "example"]
