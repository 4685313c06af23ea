"""The bridge's page in Chromium, with the real server and Home Assistant."""

import re

import httpx2
import psutil
import pytest
from playwright.async_api import expect

from tests.support.polling import wait_until
from tests.support.processes import is_listening

MARKUP = "<img src=x onerror=alert(1)>{{7*7}}"
PHONE_VIEWPORT = {"width": 360, "height": 740}
POLL_TIMEOUT_MS = 30_000


async def wait_for_panel(bridge):
    await bridge.wait_until(lambda: is_listening(int(bridge.environment["PANEL_PORT"])), timeout=60)


async def expect_state(page, hop_id, state):
    await expect(page.locator(f"#{hop_id}")).to_have_attribute("data-state", state, timeout=POLL_TIMEOUT_MS)


async def preview_sentence(page, sentence):
    await page.locator("[name=sentence]").fill(sentence)
    async with page.expect_navigation(wait_until="load"):
        await page.locator("#try button").click()
    await expect(page.locator("#preview")).to_be_in_viewport()
    return await page.locator("#preview").get_attribute("data-outcome")


@pytest.fixture
def start_paired_bridge(server, xiaozhi, start_bridge):
    async def start_and_wait(**options):
        environment = {"PAIRING_PORT": server.pairing_port}
        bridge = await start_bridge(environment, addon=True, xiaozhi=xiaozhi, options=options)
        await wait_for_panel(bridge)
        await bridge.wait_for_log("router ready", timeout=60)
        return bridge

    return start_and_wait


async def test_addon_with_default_options_shows_checklist(supervisor, start_bridge, open_page):
    bridge = await start_bridge(addon=True, options={"CA_FILE": "missing.pem"})
    await wait_for_panel(bridge)
    page = await open_page(supervisor.get_ingress_url(bridge), locale="de")
    await expect(page.locator("#setup li")).to_contain_text(
        ["MCP-Endpunkt von XiaoZhi", "Zertifizierungsstelle"]
    )
    async with httpx2.AsyncClient(transport=httpx2.AsyncHTTPTransport(local_address="127.0.0.7")) as client:
        assert (await client.get(bridge.panel_url)).status_code == 403


async def test_preview_shows_plan_without_acting(ha, supervisor, start_paired_bridge, open_page):
    bridge = await start_paired_bridge(
        ENDPOINTS=[{"name": "Second", "url": "ws://127.0.0.1:1/mcp/"}, {"url": "x"}]
    )
    page = await open_page(supervisor.get_ingress_url(bridge), viewport=PHONE_VIEWPORT)
    await ha.change_device("switch.kaffeemaschine", available=False)
    for sentence, expected_outcome in {
        "Turn on the unicorn lamp": "not_found",
        "Turn off the server rack": "not_exposed",
        "Kaffeemaschine einschalten": "device_unavailable",
        "Unlock all locks": "refused",
        "打开吸顶灯": "ambiguous",
        "Is it cold outside?": "not_parsed",
    }.items():
        assert await preview_sentence(page, sentence) == expected_outcome, sentence
    await bridge.stop()
    await bridge.start()
    await wait_for_panel(bridge)
    assert await preview_sentence(page, "Turn on the porch light") == "planned"
    await expect(page.locator("#preview strong")).to_contain_text("Turn on Porch")
    assert not await ha.get_calls()
    await page.goto(supervisor.get_ingress_url(bridge, ha.user_id))
    assert await preview_sentence(page, "Turn off the server rack") == "preview_hidden"


async def test_requests_are_translated_and_shown_to_administrators_only(
    ha, supervisor, xiaozhi, start_paired_bridge, open_page
):
    bridge = await start_paired_bridge(ENDPOINTS=[{"name": MARKUP, "url": "ws://127.0.0.1:1/mcp/"}])
    await xiaozhi.call_tool("ha_discover", query=MARKUP)
    await xiaozhi.execute_tool("control", action="on", name="没有的灯", code="918273")
    await xiaozhi.execute_tool("control", action="on", name="吸顶灯")
    await ha.change_device("switch.kaffeemaschine", available=False)
    await xiaozhi.execute_tool("control", action="turn_on", name=["light.porch", "switch.kaffeemaschine"])
    page = await open_page(supervisor.get_ingress_url(bridge), locale="zh-CN", viewport=PHONE_VIEWPORT)
    for expected_text in (MARKUP, "该地址没有应答", "“更多小智智能体”"):
        await expect(page.locator("#connections")).to_contain_text(expected_text)
    requests = page.locator("#requests .list > li")
    await expect(requests).to_contain_text(["只有部分设备", "可能的设备", "打开没有的灯", MARKUP])
    assert not re.search("control|turn_on|ambiguous|invalid_input", await page.locator("main").inner_text())
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE_VIEWPORT["width"]
    assert not re.search(f"918273|{xiaozhi.token}", await page.content())

    async def read_requests(user_id=None):
        await page.goto(supervisor.get_ingress_url(bridge, user_id))
        return await page.locator("#requests").inner_text()

    texts = [await read_requests(ha.user_id)]
    addon = supervisor.addons.pop("hass_mcp")
    try:
        texts.append(await read_requests())
    finally:
        supervisor.addons["hass_mcp"] = addon
    for text in texts:
        assert "只有管理员" in text
        assert "没有的灯" not in text


async def test_health_follows_each_hop(server, supervisor, xiaozhi, start_paired_bridge, open_page):
    xiaozhi.auto_handshake = False
    bridge = await start_paired_bridge(ROOM="Atlantis")
    page = await open_page(supervisor.get_ingress_url(bridge))
    await expect_state(page, "exposure", "ready")
    speaker_alerts = page.locator("#speaker-1 .alert")
    await expect(speaker_alerts).to_contain_text(["not asked for the tools", "not an area"])

    xiaozhi.auto_handshake = True
    await xiaozhi.close_connection(1000, "replaced")
    await wait_until(lambda: len(xiaozhi.connections) > 1)
    await xiaozhi.wait_for_session()
    await page.reload()
    await expect_state(page, "speaker-1", "warning")
    await expect(speaker_alerts).to_contain_text(["took over", "not an area"])

    server_process = psutil.Process(server.pid)
    server_process.suspend()
    try:
        await expect_state(page, "server", "disconnected")
    finally:
        server_process.resume()
    await expect_state(page, "exposure", "ready")
