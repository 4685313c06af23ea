import asyncio
import stat
from collections.abc import Mapping
from typing import NamedTuple

import aiohttp
import pytest
from mcp import MCPError

from tests.support.client import Client, open_http_transport, open_sse_transport
from tests.support.processes import find_free_port
from tests.support.tokens import generate_secret

VERSION_CALL = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "tools/call",
    "params": {"name": "get_version", "arguments": {}},
}


class Response(NamedTuple):
    status: int
    text: str
    headers: Mapping[str, str]


async def post_json(url, headers=None, **body):
    headers = {"Accept": "application/json", "Content-Type": "application/json"} | (headers or {})
    async with aiohttp.request("POST", url, headers=headers, **(body or {"json": VERSION_CALL})) as response:
        return Response(response.status, await response.text(), response.headers)


@pytest.fixture(scope="module")
async def tokenless_server(programs):
    async with programs.run_server(http=True) as server:
        yield server


@pytest.fixture(scope="module")
async def authenticated_server(programs):
    env = {"MCP_AUTH_TOKEN": generate_secret(), "ALLOWED_ORIGINS": "https://Chat.example/"}
    async with programs.run_server(env, http=True) as server:
        yield server


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}, {"sse": True}])
async def test_each_transport_turns_on_light(ha, authenticated_server, options):
    async with authenticated_server.connect(**options) as client:
        await client.call_tool("entity_action", entity_id="light.porch", action="on")
    assert await ha.get_value("light.porch") == "on"


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
async def test_initialize_negotiates_requested_version(tokenless_server, version):
    params = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    _, text, headers = await post_json(
        tokenless_server.url, json=VERSION_CALL | {"method": "initialize", "params": params}
    )
    assert f'"protocolVersion":"{version}"' in text
    assert headers["Content-Type"] == "application/json"
    assert "Mcp-Session-Id" not in headers
    assert (
        "2026.12.2" in (await post_json(tokenless_server.url + "/", {"MCP-Protocol-Version": version})).text
    )


async def test_default_client_negotiates_latest_version(tokenless_server, client):
    async with tokenless_server.connect() as http_client:
        assert http_client.session.protocol_version == client.session.protocol_version == "2026-07-28"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost"}, 200),
        ({"Origin": "http://localhost:6274"}, 200),
        ({"Host": "rebound.example"}, 421),
        ({"Host": "127.0.0.1.rebound.example"}, 421),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "https://claude.ai"}, 403),
        ({"X-Hass-Access": "root"}, 400),
    ],
)
async def test_tokenless_server_validates_host_and_origin(tokenless_server, headers, status):
    assert (await post_json(tokenless_server.url, headers)).status == status


async def test_request_without_valid_token_returns_401(authenticated_server):
    base_url, token = authenticated_server.base_url, authenticated_server.token
    for path in (
        "/mcp",
        "/sse",
        "/messages/",
        "/private_",
        f"/private_{token[:-1]}",
        f"/private_{token}x/mcp",
    ):
        assert (await post_json(base_url + path)).status == 401, path
    for header in ("Bearer", f"Bearer {token}x", f"Basic {token}", "Bearer ü"):
        assert (await post_json(authenticated_server.url, {"Authorization": header})).status == 401, header
    bearer = {"Authorization": f"bearer {token}", "Host": "homeassistant.example:9585"}
    assert (await post_json(authenticated_server.url, bearer)).status == 200
    assert (
        await post_json(authenticated_server.url, bearer | {"Origin": "https://other.example"})
    ).status == 403
    status, _, headers = await post_json(
        authenticated_server.url, bearer | {"Origin": "https://chat.example"}
    )
    assert (status, headers["Access-Control-Allow-Origin"]) == (200, "https://chat.example")


async def send_preflight(url, origin):
    headers = {
        "Origin": origin,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization, content-type",
    }
    async with aiohttp.request("OPTIONS", url, headers=headers) as response:
        return response.status, response.headers.get("Access-Control-Allow-Origin")


@pytest.mark.parametrize("origin", ["https://chat.example", "https://claude.ai", "http://localhost:6274"])
async def test_preflight_from_allowed_origin_needs_no_token(authenticated_server, origin):
    assert await send_preflight(authenticated_server.url, origin) == (200, origin)


async def test_preflight_from_other_origin_is_refused(authenticated_server, tokenless_server):
    assert await send_preflight(authenticated_server.url, "https://claude.ai.example") == (403, None)
    assert (await send_preflight(tokenless_server.url, "http://localhost:6274"))[1] is None


@pytest.mark.parametrize("origin", ["https://claude.ai", "https://chatgpt.com"])
async def test_hosted_assistant_uses_private_path_and_finds_no_oauth(authenticated_server, origin):
    base_url = authenticated_server.base_url
    response = await post_json(f"{base_url}/private_{authenticated_server.token}", {"Origin": origin})
    assert "2026.12.2" in response.text
    for name in ("oauth-protected-resource/mcp", "oauth-authorization-server", "openid-configuration"):
        async with aiohttp.request(
            "GET", f"{base_url}/.well-known/{name}", headers={"Origin": origin}
        ) as reply:
            assert reply.status == 404


@pytest.mark.parametrize("suffix", ["", "/", "/mcp", "/sse"])
async def test_private_path_authenticates_without_header(authenticated_server, log_dir, suffix):
    url = f"{authenticated_server.base_url}/private_{authenticated_server.token}{suffix}"
    transport = (
        open_sse_transport(url, {})
        if suffix == "/sse"
        else open_http_transport(url, {"Authorization": "Bearer another"})
    )
    async with Client(transport, log_dir / "private.replies", mode="legacy") as client:
        assert await client.call_tool_text("get_version") == "2026.12.2"
    assert authenticated_server.token not in authenticated_server.log


@pytest.mark.parametrize("sse", [False, True])
async def test_access_header_lowers_but_never_raises_permissions(ha, tokenless_server, start_server, sse):
    async with tokenless_server.connect(access="home", sse=sse) as home_client:
        assert "restart_ha" not in await home_client.list_tools()
        await home_client.call_failing_tool("entity_action", entity_id="switch.nas", action="off")
        with pytest.raises(MCPError):
            await home_client.session.read_resource("hass://entities/switch.nas")
    read_only_server = await start_server({"HASS_MCP_ACCESS": " Read-Only "}, http=True)
    for access in ("full", "home"):
        async with read_only_server.connect(access=access, sse=sse) as client:
            error = await client.call_failing_tool("control", action="on", name="Porch Light")
            assert error["code"] == "refused"
    assert await ha.get_calls() == []


async def test_addon_generates_token_once_and_accepts_hand_written_file(start_server):
    server = await start_server(addon=True, options={"MCP_AUTH_TOKEN": None})
    path = server.data_dir / "auth-token"
    token = path.read_text().strip()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert (await post_json(server.url)).status == 401
    assert await server.stop() == 0
    await server.start()
    assert "2026.12.2" in (await post_json(server.url, {"Authorization": f"Bearer {token}"})).text
    await server.stop()
    custom_token = f"a+b/{token}=="
    path.write_text(f'\ufeff"{custom_token}"\r\n')
    await server.start()
    assert (await post_json(server.url, {"Authorization": f"Bearer {custom_token}"})).status == 200
    assert (await post_json(f"{server.base_url}/private_{custom_token}/mcp")).status == 200
    assert token not in server.log


async def test_port_overrides_mcp_port_and_mcp_transport_selects_http(start_server):
    port = find_free_port()
    server = await start_server({"PORT": f" {port}\n", "MCP_TRANSPORT": "Streamable-HTTP"}, http=True)
    assert (await post_json(f"http://127.0.0.1:{port}/mcp")).status == 200
    async with server.connect(sse=True):
        assert await server.stop() == 0
    assert "Traceback" not in server.log


@pytest.mark.parametrize(
    ("body", "status"),
    [(b"{", 400), (b"\xff\xfe\x00", 400), (b"[" * 200_000, 400), (b"[]", 400), (b" " * 5_000_000, 413)],
    ids=["truncated", "binary", "deep", "batch", "oversized"],
)
async def test_invalid_body_is_rejected_without_affecting_concurrent_request(tokenless_server, body, status):
    async def iter_chunks():
        yield body

    invalid_response, valid_response = await asyncio.gather(
        post_json(tokenless_server.url, {"Content-Length": str(len(body))}, data=iter_chunks()),
        post_json(tokenless_server.url),
    )
    assert (invalid_response.status, valid_response.status) == (status, 200)


async def test_arguments_over_limit_are_rejected(ha, client):
    nested_data = {}
    for _ in range(80):
        nested_data = {"a": nested_data}
    error = await client.call_failing_tool(
        "call_service_tool", domain="light", service="turn_on", data=nested_data
    )
    assert "64 levels" in error["error"]
    assert "255" in (await client.call_failing_tool("control", action="on", name="灯" * 256))["error"]
    assert "255" in (await client.call_failing_tool("search_entities_tool", query="a " * 200))["error"]
    error = await client.call_failing_tool(
        "entity_action", entity_id="light.porch", action="on", params={"brightness": 10**30}
    )
    assert "64 bits" in error["error"]
    oversized_data = {"message": "x" * 4_100_000}
    error = await client.call_failing_tool(
        "call_service_tool", domain="persistent_notification", service="create", data=oversized_data
    )
    assert "4,000,000" in error["error"]
    assert await client.call_tool_text("get_version") == "2026.12.2"
