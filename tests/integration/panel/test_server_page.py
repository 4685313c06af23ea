"""The voice, timers, changes and status tabs of the server's page."""

import asyncio
import re
import shutil
from pathlib import Path

import httpx2
import pytest
from playwright.async_api import expect

from addon_core.supervisor import PAIRING_PATH
from tests.support import editing


@pytest.fixture
async def open_tab(server, supervisor, open_page):
    return lambda path, **options: open_page(supervisor.get_ingress_url(server) + path, **options)


async def search_device(page, query):
    await page.get_by_role("searchbox").fill(query)
    await page.get_by_role("button", name="Search").click()
    await expect(page.locator("#devices details")).to_have_count(1)
    return page.locator("#devices details")


async def test_search_shows_spoken_names_flags_and_why_voice_cannot_reach_device(open_tab):
    page = await open_tab("voice")
    for query, expected_texts in {
        "broken": ["Offline"],
        "floodlight GARDEN": ["Not exposed"],
        "disabled light": ["Disabled"],
        "阅读灯": ["客厅落地灯", "Reachable"],
        "燃气阀": ["Security-sensitive"],
        "热水器": ["Always on"],
    }.items():
        row = await search_device(page, query)
        for text in expected_texts:
            await expect(row.locator("summary")).to_contain_text(text)


async def test_listed_names_are_those_that_voice_refuses_as_ambiguous(open_tab, home_client):
    page = await open_tab("voice")
    names = await page.locator("#ambiguous summary > :first-child").all_inner_texts()
    assert {"吸顶灯", "窗帘"} <= set(names)
    for name in names:
        assert (await home_client.call_failing_tool("control", action="on", name=name))["code"] == "ambiguous"


async def test_each_fix_is_applied_and_can_be_undone(ha, open_tab, home_client):
    async def read_registries():
        entry = await ha.send_command("config/entity_registry/get", entity_id="light.security_flood")
        fields = {key: entry[key] for key in ("aliases", "area_id", "labels", "options")}
        return fields, await ha.send_command("config/label_registry/list")

    original_registries = await read_registries()
    page = await open_tab("voice?q=floodlight")
    await page.get_by_role("button", name="Expose to voice").click()
    await page.get_by_label("Another name").fill("{{ 1 }}")
    await page.get_by_role("button", name="Add alias").click()
    await expect(page.locator("main .alert")).to_contain_text("The alias was not added")
    await page.get_by_label("Another name").fill(" Fox  Scarer ")
    await page.get_by_role("button", name="Add alias").click()
    await expect(page.locator("#devices summary")).to_contain_text("“Fox Scarer”")
    await page.get_by_label("Choose a room").select_option(label="Garage")
    await page.get_by_role("button", name="Assign room").click()
    await expect(page.locator("#devices summary")).to_contain_text("Garage")
    await page.get_by_role("button", name="Mark as always on").click()
    await expect(page.locator("#devices summary")).to_contain_text("Always on")
    await home_client.call_tool("control", action="on", name="fox scarer", area="Garage")
    assert await ha.get_value("light.security_flood") == "on"

    await page.get_by_role("link", name="Changes").click()
    for field in ("labels", "room", "aliases", "exposure to voice"):
        title = re.compile(rf"^\s*Changed entity “Security Floodlight”: {field}")
        row = page.locator("details", has=page.locator(".title", has_text=title))
        await row.evaluate("details => details.open = true")
        await row.get_by_role("button", name="Undo").click()
        await expect(row).to_contain_text("The change has been undone.")
    assert await read_registries() == original_registries


async def test_double_submission_of_undo_succeeds_once_and_stays_on_older_page(ha, server, open_tab):
    async with server.connect() as client:
        change = await client.call_tool("update_entity", entity_id="light.porch", icon="mdi:bulb")
        newer_change = await client.call_tool("update_entity", entity_id="light.no_room", icon="mdi:bulb")
        page = await open_tab(f"changes?start={change['change_id']}")
        csrf_token = await page.locator("[name=csrf_token]").first.input_value()
        form = {"undo": change["change_id"], "csrf_token": csrf_token}
        responses = await asyncio.gather(*(page.request.post(page.url, form=form) for _ in range(2)))
        for response in responses:
            assert "The change has been undone." in await response.text()
        await page.get_by_role("button", name="Undo").first.click()
        await expect(page.locator("details").first).to_contain_text("The change has been undone.")
        await expect(page.locator("main")).not_to_contain_text("Fairy Lights")
        assert (await client.call_tool("list_changes"))["changes"][1]["change_id"] == newer_change[
            "change_id"
        ]
        await client.call_tool("undo_change", change_id=newer_change["change_id"])
    assert await ha.get_value("light.porch", "icon") is None


async def test_change_titles_are_translated_and_use_display_names(server, open_tab):
    automation = {
        "alias": "夜灯",
        "triggers": [{"trigger": "event", "event_type": "never"}],
        "actions": [{"action": "light.turn_on", "target": {"entity_id": "light.porch"}}],
    }
    dashboard = {"url_path": "my-home", "title": "我的家", "views": [{"title": "楼上", "cards": []}]}
    patch = [{"op": "add", "path": "/views/0/cards/-", "value": {"type": "markdown", "content": "x"}}]
    async with server.connect() as client:
        created = await client.call_tool("save_config", kind="automation", config=automation)
        await client.call_tool("undo_change", change_id=created["change_id"])
        await client.call_tool("save_config", kind="dashboard", config=dashboard)
        await client.call_tool("save_config", kind="dashboard", id="my-home", patch=patch)
        await client.call_tool("delete_config", kind="dashboard", id="my-home")
    page = await open_tab("changes", locale="zh-CN")
    titles = await page.locator(".title").all_inner_texts()
    assert titles[:5] == [
        "删除了仪表盘 “我的家”",
        "修改了仪表盘 “我的家”：视图 “楼上”",
        "创建了仪表盘 “我的家”",
        "撤销：创建了自动化 “夜灯”",
        "创建了自动化 “夜灯”",
    ]


async def test_released_change_files_get_translated_titles(server, open_tab):
    directory = server.data_dir / "dashboard-backups"
    directory.mkdir(exist_ok=True)
    paths = sorted(Path(editing.__file__).with_name("released_change_files").glob("change_*.json"))
    for path in paths:
        shutil.copy(path, directory)
    titles = []
    for path in paths[::-10]:
        page = await open_tab(f"changes?start={path.stem.removeprefix('change_')}", locale="zh-CN")
        titles += await page.locator(".title").all_inner_texts()
    assert {"修改了默认仪表盘", "创建了脚本 “released”", "创建了仪表盘 “Released”"} <= set(titles)
    assert len(titles) == len(paths)
    assert all(re.match("(撤销：)?(创建|修改|删除)了", title) for title in titles), titles


@pytest.mark.parametrize(("access", "expected_aliases"), [("home", 1), ("read_only", 0)])
async def test_fixes_follow_access_level(ha, supervisor, start_server, open_page, access, expected_aliases):
    server = await start_server(addon=True, options={"HASS_MCP_ACCESS": access})
    await server.wait_for_log("Connected to Home Assistant")
    url = supervisor.get_ingress_url(server)
    page = await open_page(url + "clients")
    csrf_token = await page.locator("[name=csrf_token]").first.input_value()
    form = {"csrf_token": csrf_token, "action": "add_alias", "entity_id": "light.porch", "value": "Stoop"}
    await page.request.post(url + "voice", form=form)
    entry = await ha.send_command("config/entity_registry/get", entity_id="light.porch")
    assert entry["aliases"].count("Stoop") == expected_aliases
    if expected_aliases:
        await page.goto(url + "changes")
        await page.get_by_role("button", name="Undo").click()
        await expect(page.locator("main")).to_contain_text("The change has been undone.")


async def test_timer_is_listed_in_page_language_and_can_be_cancelled(server, open_tab):
    async with server.connect() as client:
        await client.call_tool("control", action="turn_off", name="Kaffeemaschine", when="every day at 7:00")
        page = await open_tab("timers", locale="de-DE")
        await expect(page.locator("#pending li")).to_contain_text("Kaffeemaschine: ausschalten")
        await expect(page.locator("#pending li")).to_contain_text("täglich 07:00")
        await page.get_by_role("button", name="Abbrechen").click()
        await expect(page.locator("#recent")).to_contain_text("Abgebrochen")
        assert (await client.call_tool("list_timers"))["timers"] == []


async def test_status_shows_partial_and_unconfirmed_calls(server, open_tab):
    async with server.connect() as client:
        await client.call_tool("entity_action", entity_id="light.porch,light.unavailable", action="on")
        await client.call_tool("control", action="on", name="Deaf Switch")
    page = await open_tab("")
    await expect(page.locator("li", has_text="entity_action").first).to_contain_text("Partly done")
    await expect(page.locator("li:has(code)").first).to_contain_text("Sent, not confirmed")


async def test_bridge_state_follows_supervisor_and_contact(server, supervisor, open_tab, monkeypatch):
    page = await open_tab("")
    await expect(page.locator("#bridge .badge")).to_have_text("Connecting")
    async with httpx2.AsyncClient(trust_env=False) as http:
        (await http.get(f"http://127.0.0.1:{server.pairing_port}{PAIRING_PATH}")).raise_for_status()
    await page.reload()
    await expect(page.locator("#bridge .badge")).to_have_text("Paired")
    monkeypatch.setattr(supervisor.addons["xiaozhi_bridge"], "state", "stopped")
    await page.reload()
    await expect(page.locator("#bridge .badge")).to_have_text("Stopped")
