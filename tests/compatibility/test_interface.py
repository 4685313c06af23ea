"""Compare the tools, prompts and resources with those of hass-mcp and with strict clients' limits."""

import json
import re
from pathlib import Path

import pytest
import yaml

from addon_core.json_schema import get_schema_types
from hass_mcp.tools import TOOLS

ACCEPTED_SCHEMAS = {tool.name: tool.accepted_schema for tool in TOOLS}
HASS_MCP_INTERFACE = yaml.safe_load(Path(__file__).with_name("hass_mcp_interface.yaml").read_text())

# Intentional differences; docs/switching.md lists them.
ARGUMENTS_WITHOUT_DEFAULT = {
    ("update_card", "view"),
    ("update_card", "card_index"),
    ("remove_card", "view"),
    ("remove_card", "card_index"),
    ("move_card", "view"),
    ("move_card", "card_index"),
    ("move_card", "new_index"),
    ("remove_view", "view"),
    ("update_view", "view"),
}
# Optional in the schemas of hass-mcp, which nevertheless rejects calls without them.
EFFECTIVELY_REQUIRED_ARGUMENTS = {"config", "card", "view_config", "changes"}


@pytest.mark.parametrize("name", HASS_MCP_INTERFACE["tools"])
async def test_schema_accepts_every_hass_mcp_call(client, name):
    schema = (await client.list_tools())[name].input_schema
    expected_arguments = HASS_MCP_INTERFACE["tools"][name]
    for argument, expected in expected_arguments.items():
        actual = schema["properties"][argument]
        # The listed schema declares one type, for strict clients. The server accepts the others too.
        types = set(get_schema_types(ACCEPTED_SCHEMAS[name]["properties"][argument]))
        assert actual["type"] in types, argument
        if "number" in types:
            types.add("integer")
        assert set(expected["types"]) <= types, argument
        if expected.get("default"):
            assert actual["default"] == expected["default"], argument
    for argument in schema.get("required", []):
        assert (
            expected_arguments[argument]["required"]
            or (name, argument) in ARGUMENTS_WITHOUT_DEFAULT
            or argument in EFFECTIVELY_REQUIRED_ARGUMENTS
        )


async def test_prompts_and_resources_equal_those_of_hass_mcp(client):
    prompts = (await client.session.list_prompts()).prompts
    prompt_arguments = {
        prompt.name: {argument.name: bool(argument.required) for argument in prompt.arguments or []}
        for prompt in prompts
    }
    assert prompt_arguments == HASS_MCP_INTERFACE["prompts"]
    resources = (await client.session.list_resources()).resources
    templates = (await client.session.list_resource_templates()).resource_templates
    names_by_uri = {resource.uri: resource.name for resource in resources}
    names_by_uri |= {template.uri_template: template.name for template in templates}
    assert names_by_uri == HASS_MCP_INTERFACE["resources"]


async def test_tool_list_suits_strict_clients_and_is_under_32_kb(client):
    tools = (await client.list_tools()).values()
    definitions = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools]
    text = json.dumps(definitions, ensure_ascii=False)
    assert len(text.encode()) < 32_000
    assert not re.search(r"\$ref|anyOf|outputSchema", text)
    for tool in tools:
        assert re.fullmatch("[a-z_]{1,32}", tool.name)
        assert tool.description
        assert tool.annotations.read_only_hint is not None
        assert all("type" in schema for schema in tool.input_schema["properties"].values())
