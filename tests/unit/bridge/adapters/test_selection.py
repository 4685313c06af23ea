"""Selection of the adapter, and the tools that it offers."""

import pytest
from mcp.types import Tool

from addon_core.permissions import SERVER_NAME
from xiaozhi_bridge.adapters import create_adapter
from xiaozhi_bridge.adapters.assist import AssistAdapter
from xiaozhi_bridge.adapters.generic import GenericAdapter
from xiaozhi_bridge.adapters.ha_mcp import HaMcpAdapter
from xiaozhi_bridge.adapters.native import NativeAdapter


def make_tools(names):
    return [Tool(name=name, input_schema={"type": "object"}) for name in names]


@pytest.mark.parametrize(
    ("server_name", "tool_names", "expected_type"),
    [
        (SERVER_NAME, ["control"], NativeAdapter),
        ("home-assistant", [], AssistAdapter),
        ("proxy", ["villa__intent__HassTurnOff"], AssistAdapter),
        ("ha-mcp", ["ha_get_entity_exposure", "ha_eval_template"], HaMcpAdapter),
        ("ha-mcp", ["ha_call_service"], GenericAdapter),
        ("", [], GenericAdapter),
    ],
)
def test_adapter_type_follows_server_name_and_tools(server_name, tool_names, expected_type):
    assert type(create_adapter(server_name, make_tools(tool_names), home_access=True)) is expected_type


@pytest.mark.parametrize(
    ("server_name", "home_access", "expected_names"),
    [
        ("home-assistant", True, ["HassLightSet", "script__greet"]),
        ("proxy", True, ["HassLightSet"]),
        ("proxy", False, ["HassLightSet", "script__greet", "script__delete_script"]),
    ],
)
def test_home_access_offers_script_tools_only_for_built_in_server(server_name, home_access, expected_names):
    tools = make_tools(["HassLightSet", "script__greet", "script__delete_script"])
    assert list(create_adapter(server_name, tools, home_access=home_access).offered_tools) == expected_names
