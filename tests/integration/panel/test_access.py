"""OAuth with the SDK's client and Chromium through a TLS proxy, and named tokens."""

import re
import sys
from contextlib import asynccontextmanager

import pytest
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from playwright.async_api import expect

from tests.support.client import Client
from tests.support.oauth import OAuthFlow, parse_redirect, run_public_server
from tests.support.polling import wait_until

CLIENT_NAME = "<img src=x onerror=alert(1)>{{7*7}}"


@pytest.fixture(scope="module")
async def addon(anyio_backend, programs):
    async with run_public_server(programs, addon=True) as server:
        yield server
        assert "Traceback" not in server.log


def create_auth(server, open_page, give_consent):
    """Return the SDK's OAuth client, which opens a browser and passes the page to `give_consent`."""

    async def open_url(url):
        page = await open_page(url, ignore_https_errors=True)
        await expect(page.locator("#request")).to_contain_text(CLIENT_NAME)
        await expect(page.locator("#request strong")).to_have_text("127.0.0.1")
        await give_consent(page)

    return BrowserAuth(CLIENT_NAME, http_client_factory=server.create_http_client, open_url=open_url)


@asynccontextmanager
async def connect_with_oauth(server, auth):
    async with server.create_http_client(auth=auth) as http:
        transport = streamable_http_client(f"{server.public_url}/mcp", http_client=http)
        async with Client(transport, server.log_path.with_suffix(".replies")) as client:
            yield client


async def enter_user_code(page, user_code):
    await page.get_by_label("Code").fill(user_code)
    await page.get_by_role("button", name="Continue").click()


async def create_token(page, name, level):
    await page.get_by_label("Name", exact=True).fill(name)
    await page.locator(f"[value={level}]").check()
    await page.get_by_role("button", name="Create the token").click()
    await expect(page.locator("#clients")).to_contain_text(name)
    return {"Authorization": f"Bearer {await page.locator('#token pre').inner_text()}"}


async def test_administrator_approves_client_that_survives_restart(ha, addon, supervisor, open_page):
    panel = await open_page(supervisor.get_ingress_url(addon) + "access")
    user_codes = []

    async def approve_on_panel(page):
        user_codes.append(await page.locator("#user-code").inner_text())
        await enter_user_code(panel, "BBBB-BBBB")
        await expect(panel.locator(".alert.error")).to_be_visible()
        assert user_codes[0] not in await panel.content()
        await enter_user_code(panel, f" {user_codes[0].lower().replace('-', ' ')}")
        await expect(panel.locator("#request")).to_contain_text(CLIENT_NAME)
        await panel.locator("form", has_text="Approve").locator("[value=full]").check()
        await panel.get_by_role("button", name="Approve").click()

    auth = create_auth(addon, open_page, approve_on_panel)
    async with connect_with_oauth(addon, auth) as client:
        await client.call_tool("update_entity", entity_id="light.porch", name="Renamed over OAuth")
    await addon.stop()
    await addon.start()
    await wait_until(lambda: addon.log.count("Connected to Home Assistant") == 2)
    await panel.reload()
    row = panel.locator("#clients li", has_text=CLIENT_NAME)
    await expect(row).to_contain_text("Full")
    await expect(row.locator("time")).to_be_visible()
    await panel.get_by_role("link", name="Changes").click()
    await expect(panel.locator("summary").first).to_contain_text(CLIENT_NAME)
    await panel.get_by_role("button", name="Undo").first.click()
    await expect(panel.locator("summary").first).to_contain_text("This page")
    async with connect_with_oauth(addon, auth) as client:
        changes = (await client.call_tool("list_changes"))["changes"]
    assert [change["client"] for change in changes[:2]] == ["Add-on page", f"{CLIENT_NAME} (127.0.0.1)"]
    assert len(user_codes) == 1


async def test_standalone_consent_takes_server_token(ha, programs, open_page):
    async with run_public_server(programs) as server:

        async def approve_with_token(page):
            await page.locator("[value=home]").check()
            await page.get_by_label("The server's token").fill(server.token)
            await page.get_by_role("button", name="Approve").click()

        async with connect_with_oauth(server, create_auth(server, open_page, approve_with_token)) as client:
            await client.call_tool("control", action="on", name="Porch Light")
            assert "restart_ha" not in await client.list_tools()
    assert await ha.get_value("light.porch") == "on"


async def test_addon_request_is_decided_only_by_administrator(ha, addon, supervisor, open_page):
    async with addon.create_http_client() as http:
        flow = OAuthFlow(addon, http)
        await flow.register_client()
        url = await flow.start_consent()
        user_code = url.partition("=")[2]
        assert (await flow.submit_consent(url)).status_code == 405
        assert (await http.post("/access", data={"token": addon.token})).status_code == 401
        user_url = supervisor.get_ingress_url(addon, ha.user_id) + "access"
        assert (await http.get(user_url)).status_code == 403
        assert (await http.get(url)).status_code == 200
        panel = await open_page(supervisor.get_ingress_url(addon) + "access")
        await enter_user_code(panel, user_code)
        await expect(panel.locator("#request")).to_contain_text("assistant.example")
        await panel.get_by_role("button", name="Deny").click()
        await expect(panel.locator(".alert.success")).to_be_visible()
        assert parse_redirect(await http.get(url))["error"] == "access_denied"


async def test_revoking_named_token_ends_only_its_stream(addon, supervisor, open_page):
    panel = await open_page(supervisor.get_ingress_url(addon) + "access")
    headers = await create_token(panel, "客厅 script", "read_only")
    private_url = await panel.locator("#private-address pre").inner_text()
    assert private_url.rpartition("private_")[2] not in (addon.data_dir / "clients.json").read_text()
    async with (
        addon.create_http_client() as http,
        http.stream("GET", f"{private_url}/sse") as stream,
        addon.connect(sse=True) as shared_token_client,
    ):
        assert stream.status_code == 200
        async with addon.connect(headers=headers) as client:
            assert "control" not in await client.list_tools()
        await panel.locator("#clients li", has_text="客厅").get_by_role("button", name="Revoke").click()
        await stream.aread()  # Returns only when the server ends the stream.
        assert (await http.post("/mcp", headers=headers)).status_code == 401
        assert "control" in await shared_token_client.list_tools()


async def test_cursor_session_undo_and_revision_stay_with_their_client(ha, addon, supervisor, open_page):
    panel = await open_page(supervisor.get_ingress_url(addon) + "access")
    headers = await create_token(panel, "Cursor", "full")
    async with addon.connect() as first, addon.connect(headers=headers) as second:
        cursor = (await first.call_tool("render_template", template="{{ 'line\n' * 20000 }}"))["more"][
            "cursor"
        ]
        assert (await second.call_failing_tool("get_more", cursor=cursor))["code"] == "refused"
        async with addon.connect(access="read_only") as restricted:
            assert (await restricted.call_failing_tool("get_more", cursor=cursor))["code"] == "refused"
        await first.call_tool("get_more", cursor=cursor)

        await first.call_tool("control", action="on", name="Porch Light")
        await second.call_failing_tool("undo_action")
        assert await ha.get_value("light.porch") == "on"

        config = {"alias": "Edited by two clients", "sequence": [{"delay": 1}]}
        created = await first.call_tool("save_config", kind="script", config=config)
        item = {"kind": "script", "id": created["id"]}
        await second.call_tool("get_config", **item)
        saved = await second.call_tool("save_config", **item, config={"sequence": [{"delay": 2}]})
        error = await first.call_failing_tool("save_config", **item, config={"sequence": [{"delay": 3}]})
        assert error["code"] == "conflict"
        for change in (saved, created):
            await second.call_tool("undo_change", change_id=change["change_id"])

    async with addon.create_http_client(headers=headers) as http, http.stream("GET", "/sse") as stream:
        chunks = stream.aiter_text()
        message_path = re.search(r"data: (\S+)", await anext(chunks))[1]
        message = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        other_headers = {"Authorization": f"Bearer {addon.token}"}
        assert (await http.post(message_path, json=message, headers=other_headers)).status_code == 404
        assert (await http.post(message_path, json=message)).status_code == 202


async def test_addon_without_public_url_creates_tokens_and_imports_no_oauth(
    start_server, supervisor, open_page
):
    command = (sys.executable, "-X", "importtime", "-m", "hass_mcp")
    server = await start_server({"HASS_MCP_ACCESS": "home"}, addon=True, command=command)
    await server.wait_for_log("Connected to Home Assistant")
    panel = await open_page(supervisor.get_ingress_url(server) + "access")
    await expect(panel.locator("[name=level]")).to_have_count(1)
    async with server.connect(headers=await create_token(panel, "Script", "home")) as client:
        assert "control" in await client.list_tools()
    assert "hass_mcp.auth.client_store" in server.log
    assert not re.search(r"hass_mcp\.auth\.oauth|mcp\.server\.auth\.routes", server.log)
