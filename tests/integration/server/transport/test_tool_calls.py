"""Valid and malformed `tools/call` requests over HTTP, in every protocol version."""

import asyncio
import json
import re
from typing import NamedTuple

import aiohttp
import pytest
from mcp_types import CLIENT_CAPABILITIES_META_KEY, PROTOCOL_VERSION_META_KEY
from mcp_types.version import KNOWN_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from tests.support.polling import wait_until

MODERN_VERSION = MODERN_PROTOCOL_VERSIONS[0]
MODERN_META = {PROTOCOL_VERSION_META_KEY: MODERN_VERSION, CLIENT_CAPABILITIES_META_KEY: {}}
GET_ENTITY = {"name": "get_entity", "arguments": {"entity_id": "light.ke_ting_floor_lamp"}}
VALID_REQUESTS = [
    {"params": GET_ENTITY},
    {"params": GET_ENTITY, "id": "七"},
    {"params": GET_ENTITY, "id": 10**30},
    {"params": {"name": "get_version"}},
    {"params": {"name": "get_version", "arguments": None, "other": 1}},
    {"params": {"name": "get_entity", "arguments": {"entity_id": 10**30}}},
    {"params": {"name": "get_status", "arguments": {"name": "窗帘"}, "_meta": {"hass-mcp/room": "卧室"}}},
]
MALFORMED_REQUESTS = [
    {"params": GET_ENTITY, "id": None},
    {"params": GET_ENTITY, "id": True},
    {"params": GET_ENTITY, "id": 1.5},
    {"params": GET_ENTITY, "jsonrpc": "1.0"},
    {"params": GET_ENTITY, "method": "tools/Call"},
    {"params": {"arguments": {}}},
    {"params": {"name": 5}},
    {"params": {"name": "get_version", "arguments": "{}"}},
    {"params": {"name": "get_version", "_meta": {"progressToken": []}}},
]


class Response(NamedTuple):
    status: int
    content_type: str
    body: dict


@pytest.fixture(scope="module")
async def server(programs):
    async with programs.run_server(http=True) as program:
        yield program


def build_request(fields, version):
    """Return the message and the headers of a tool call in which `fields` replace the defaults."""
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"} | fields
    params = message["params"]
    headers = {"mcp-protocol-version": version}
    if version in MODERN_PROTOCOL_VERSIONS:
        message["params"] = params | {"_meta": MODERN_META | params.get("_meta", {})}
        headers |= {"mcp-method": message["method"], "mcp-name": str(params.get("name"))}
    return message, headers


async def post_message(server, message, headers):
    """Send `message` with an explicit and a wildcard Accept header, and return the identical response."""
    responses = []
    for accept in ("application/json, text/event-stream", "*/*"):
        async with aiohttp.request(
            "POST", server.url, json=message, headers=headers | {"accept": accept}
        ) as response:
            body = json.loads(await response.read() or "{}")
            responses.append(Response(response.status, response.content_type, body))
    assert responses[0] == responses[1]
    return responses[0]


@pytest.mark.parametrize("version", KNOWN_PROTOCOL_VERSIONS)
async def test_valid_call_returns_result_with_request_id(server, version):
    for fields in VALID_REQUESTS:
        message, headers = build_request(fields, version)
        response = await post_message(server, message, headers)
        assert "result" in response.body, fields
        assert response.body["id"] == message["id"]


@pytest.mark.parametrize("version", KNOWN_PROTOCOL_VERSIONS)
async def test_malformed_call_returns_no_result(server, version):
    for fields in MALFORMED_REQUESTS:
        response = await post_message(server, *build_request(fields, version))
        assert "result" not in response.body, fields


async def test_access_header_hides_unexposed_entity(server):
    params = {"name": "get_entity", "arguments": {"entity_id": "switch.nas"}}
    message, headers = build_request({"params": params}, MODERN_VERSION)
    unrestricted = await post_message(server, message, headers)
    restricted = await post_message(server, message, headers | {"x-hass-access": "home"})
    assert not unrestricted.body["result"]["isError"]
    assert restricted.body["result"]["isError"]


@pytest.mark.parametrize(
    "mismatched_header",
    [{"mcp-name": "get_version"}, {"mcp-method": "tools/list"}, {"mcp-protocol-version": "2099-01-01"}],
)
async def test_header_that_contradicts_body_returns_400(server, mismatched_header):
    message, headers = build_request({"params": GET_ENTITY}, MODERN_VERSION)
    assert (await post_message(server, message, headers | mismatched_header)).status == 400


@pytest.mark.parametrize("version", ["2025-11-25", MODERN_VERSION])
async def test_sigterm_during_call_returns_503_and_exits_cleanly(ha, start_server, version):
    server = await start_server(http=True)
    params = {"name": "entity_action", "arguments": {"entity_id": "switch.blocking", "action": "toggle"}}
    message, headers = build_request({"params": params}, version)
    async with aiohttp.ClientSession(headers=headers) as session:
        blocked_call = asyncio.ensure_future(session.post(server.url, json=message))
        await wait_until(lambda: ha.get_calls("switch.blocking"))
        assert await server.stop(timeout=10) == 0
        assert (await blocked_call).status == 503
    assert "ERROR" not in server.log
    assert "Traceback" not in server.log


@pytest.mark.parametrize("version", KNOWN_PROTOCOL_VERSIONS)
async def test_unknown_tool_returns_json_rpc_error_with_suggestion(server, version):
    response = await post_message(server, *build_request({"params": {"name": "get_versoin"}}, version))
    assert response.body["error"]["code"] == -32602
    assert "get_version" in response.body["error"]["message"]


@pytest.mark.parametrize("version", KNOWN_PROTOCOL_VERSIONS)
@pytest.mark.parametrize("accept", [{}, {"Accept": "text/event-stream"}])
async def test_call_without_json_in_accept_header_is_served(server, version, accept):
    message, headers = build_request({"params": GET_ENTITY}, version)
    async with aiohttp.request(
        "POST", server.url, json=message, headers=headers | accept, skip_auto_headers=["Accept"]
    ) as response:
        assert not (await response.json())["result"]["isError"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_instructions_name_only_existing_tools(server, mode):
    async with server.connect(mode=mode) as client:
        mentioned_names = set(re.findall(r"\w+_\w+", client.session.instructions))
        assert "get_status" in mentioned_names
        assert mentioned_names <= set(await client.list_tools())


async def test_each_tool_has_distinct_title(client):
    titles = {name: tool.title for name, tool in (await client.list_tools()).items()}
    assert len(set(titles.values())) == len(titles)
    assert (titles["call_service_tool"], titles["restart_ha"]) == ("Call service", "Restart Home Assistant")
