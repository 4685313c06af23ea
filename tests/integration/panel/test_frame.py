"""What both panels share: the language, contrast, the poll's timeout and forms across a restart."""

import pytest
from playwright.async_api import expect

from tests.support.processes import is_listening

# Returns the texts whose contrast with their composited background is below WCAG AA's 4.5:1.
FIND_LOW_CONTRAST = """() => {
  const canvas = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
  const paint = (color) => { canvas.fillStyle = color; canvas.fillRect(0, 0, 1, 1); };
  const toLinear = (value) => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  const readLuminance = () => {
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(value => toLinear(value / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  return [...document.body.querySelectorAll("*")].filter((element) => {
    if (![...element.childNodes].some(node => node.nodeType === 3 && node.data.trim())) return false;
    const ancestors = [];
    for (let node = element; node; node = node.parentElement) ancestors.unshift(node);
    ancestors.forEach(node => paint(getComputedStyle(node).backgroundColor));
    const background = readLuminance();
    paint(getComputedStyle(element).color);
    const ratio = background / readLuminance();
    return Math.max(ratio, 1 / ratio) < 4.5;
  }).map(element => element.textContent);
}"""


async def test_language_follows_profile_until_user_chooses_another(server, supervisor, open_page):
    page = await open_page(supervisor.os_url + "/api/error_log")  # Any URL of Home Assistant's origin.
    await page.set_content(
        f'<html lang="zh-Hant"><iframe src="{supervisor.get_ingress_url(server)}"></iframe>'
    )
    frame = page.frame_locator("iframe")
    await expect(frame.locator("nav")).to_contain_text("更改记录")
    await page.frames[1].wait_for_load_state()
    await frame.locator("#language").select_option("de")
    await frame.get_by_role("link", name="Änderungen").click()
    await expect(frame.locator("[aria-current]")).to_have_text("Änderungen")
    await expect(frame.locator("#language")).to_have_value("de")
    await frame.locator("#language").select_option("")
    await expect(frame.locator("[aria-current]")).to_have_text("更改记录")


@pytest.mark.parametrize("color_scheme", ["light", "dark"])
async def test_text_of_each_page_meets_wcag_aa_contrast(server, supervisor, open_page, color_scheme):
    page = await open_page(supervisor.get_ingress_url(server), color_scheme=color_scheme)
    for url in await page.locator("nav a").evaluate_all("links => links.map(link => link.href)"):
        await page.goto(url)
        assert await page.evaluate(FIND_LOW_CONTRAST) == []


async def test_frozen_addon_is_not_shown_as_connected(server, supervisor, open_page):
    page = await open_page(supervisor.get_ingress_url(server))
    badge = page.get_by_text("Connected", exact=True).first
    await expect(badge).to_be_visible()
    server.suspend_process()
    try:
        await expect(page.locator("#offline")).to_be_visible(timeout=15_000)
        await expect(badge).to_be_hidden()
    finally:
        server.resume_process()
    await expect(badge).to_be_visible(timeout=15_000)


async def test_form_works_after_restart(server, supervisor, open_page):
    page = await open_page(supervisor.get_ingress_url(server) + "clients")
    await server.stop()
    await server.start()
    await server.wait_for_log("Connected to Home Assistant", count=2)
    await server.wait_until(lambda: is_listening(int(server.environment["PANEL_PORT"])))
    await page.get_by_role("button", name="Show the token").click()
    await expect(page.locator("#token pre")).to_have_text(server.token)
