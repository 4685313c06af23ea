"""Both panels in Chromium, under an ingress prefix."""

import json
import re

import httpx2
import pytest
from playwright.async_api import expect

from tests.support.client import Client, open_http_transport

MARKUP = "<img src=x onerror=alert(1)>{{7*7}}"
PHONE_VIEWPORT = {"width": 360, "height": 740}


def read_stored_token(server):
    return (server.data_dir / "auth-token").read_text().strip()


async def send_request(url, form=None, headers=None, source="127.0.0.1"):
    async with httpx2.AsyncClient(transport=httpx2.AsyncHTTPTransport(local_address=source)) as http:
        return await http.request("POST" if form else "GET", url, data=form, headers=headers)


async def test_status_page_shows_new_calls(server, supervisor, open_page):
    page = await open_page(supervisor.get_ingress_url(server))
    await expect(page.locator("main")).to_contain_text("2026.12.2")
    async with server.connect() as client:
        await client.call_failing_tool("get_entity", entity_id="light.nowhere")
    await expect(page.locator("li", has_text="get_entity")).to_contain_text("Not found", timeout=15_000)


@pytest.mark.parametrize(("locale", "tab"), [("de-DE", "Änderungen"), ("zh-CN", "更改记录")])
async def test_each_page_fits_phone_viewport_and_hides_token(server, supervisor, open_page, locale, tab):
    page = await open_page(
        supervisor.get_ingress_url(server), locale=locale, viewport=PHONE_VIEWPORT, color_scheme="dark"
    )
    for link in await page.locator("nav a").all():
        await link.click()
        await expect(link).to_have_attribute("aria-current", "page")
        await expect(page.locator("nav")).to_contain_text(tab)
        await page.wait_for_load_state()
        assert await page.evaluate("document.documentElement.scrollWidth") == PHONE_VIEWPORT["width"]
        assert server.token not in await page.content()


async def test_page_in_iframe_uses_home_assistant_theme(server, supervisor, open_page):
    page = await open_page(supervisor.os_url + "/api/error_log")  # Any URL of Home Assistant's origin.
    frame = f'<iframe src="{supervisor.get_ingress_url(server)}"></iframe>'
    await page.set_content(f'<html style="--card-background-color: rgb(1, 2, 3)">{frame}')
    await expect(page.frame_locator("iframe").locator("header")).to_have_css(
        "background-color", "rgb(1, 2, 3)"
    )


async def test_copied_snippet_connects_to_server(server, supervisor, open_page, tmp_path):
    supervisor.addons["hass_mcp"].network = {"8000/tcp": server.port}
    page = await open_page(supervisor.get_ingress_url(server) + "clients", permissions=["clipboard-read"])
    await page.get_by_role("button", name="Show the token").click()
    await page.locator("summary", has_text="Cursor").click()
    await page.locator("[data-client=Cursor]").get_by_role("button", name="Copy", exact=True).click()
    entry = json.loads(await page.evaluate("navigator.clipboard.readText()"))["mcpServers"]["hass-mcp"]
    assert entry["url"] == server.url
    async with Client(open_http_transport(entry["url"], entry["headers"]), tmp_path / "replies") as client:
        assert "2026.12.2" in await client.call_tool_text("get_version")
    supervisor.addons["hass_mcp"].network = {"8000/tcp": None}
    await page.reload()
    await expect(page.locator("main")).to_contain_text("it has no port")
    assert server.token not in await page.content()


async def test_replacing_token_ends_sessions_of_old_token(server, supervisor, open_page):
    page = await open_page(supervisor.get_ingress_url(server) + "clients")
    old_headers = {"Authorization": f"Bearer {server.token}"}
    async with (
        httpx2.AsyncClient(headers=old_headers, trust_env=False, timeout=20) as http,
        http.stream("GET", f"{server.base_url}/sse") as stream,
    ):
        await page.get_by_text("Replace the token").click()
        await page.get_by_role("button", name="Replace it now").click()
        # `aread` returns only when the server ends the stream.
        message_path = re.search(r"data: (\S+)", (await stream.aread()).decode())[1]
    server.token = await page.locator("#token pre").inner_text()
    await page.wait_for_load_state()  # Until panel.js has run, a reload submits the form again.
    await page.reload()
    assert server.token == read_stored_token(server)
    assert (await send_request(server.base_url + message_path, {"a": "b"}, old_headers)).status_code == 401
    async with server.connect() as client:
        assert await client.list_tools()
    assert not re.search(f"ERROR|{server.token}", server.log)


async def test_change_is_escaped_and_can_be_undone(ha, server, supervisor, open_page):
    original_name = await ha.get_value("light.porch", "friendly_name")
    async with server.connect() as client:
        await client.call_tool("update_entity", entity_id="light.porch", name=MARKUP)
    page = await open_page(supervisor.get_ingress_url(server) + "voice?q=light.porch")
    await expect(page.locator("#devices")).to_contain_text(MARKUP)
    await page.get_by_role("link", name="Changes").click()
    await expect(page.locator(".diff .success")).to_contain_text(MARKUP)
    await page.get_by_role("button", name="Undo").click()
    await expect(page.locator("main")).to_contain_text("The change has been undone.")
    await ha.wait_for_state("light.porch", original_name, "friendly_name")


async def test_request_without_admin_or_csrf_token_is_rejected(ha, server, supervisor):
    url, admin = f"{server.panel_url}/clients", ("X-Remote-User-Id", ha.admin_id)
    page = await send_request(url, headers=[admin])
    assert "default-src 'none'" in page.headers["content-security-policy"]
    form = {"action": "replace", "csrf_token": re.search(r'name="csrf_token" value="(\w+)"', page.text)[1]}
    rejected_responses = [
        await send_request(supervisor.get_ingress_url(server, ha.user_id)),
        await send_request(supervisor.get_ingress_url(server, ha.user_id) + "clients", form),
        await send_request(url),
        await send_request(url, form, [admin, ("X-Remote-User-Id", ha.user_id)]),
        await send_request(url, form, [admin, ("X-Forwarded-For", "127.0.0.1")], source="127.0.0.7"),
        await send_request(url, form | {"csrf_token": "错"}, [admin]),
        await send_request(url, form, [admin, ("Sec-Fetch-Site", "cross-site")]),
        await send_request(f"{server.panel_url}/health", source="127.0.0.7"),
    ]
    assert [response.status_code for response in rejected_responses] == [403] * len(rejected_responses)
    assert (await send_request(url, form | {"more": "x" * 20_000}, [admin])).status_code == 413
    assert server.token not in (await send_request(f"{url}?action=replace", headers=[admin])).text
    assert read_stored_token(server) == server.token


async def test_disconnected_page_shows_cause_and_ignores_form(server, supervisor, open_page):
    page = await open_page(supervisor.get_ingress_url(server) + "clients")
    await page.get_by_text("Replace the token").click()
    supervisor.status = 502
    await supervisor.close_websockets()
    await server.wait_for_log("is not running")
    await page.get_by_role("button", name="Replace it now").click()
    await expect(page.locator("main")).to_contain_text(
        re.compile("Nothing was done.*is not running", re.DOTALL)
    )
    assert server.token == read_stored_token(server)
    assert server.token not in await page.content()
    assert (await send_request(f"{server.panel_url}/health")).text == "ok"
    supervisor.status = None
    await expect(page.get_by_role("button", name="Show the token")).to_be_visible(timeout=20_000)
