"""Chromium fixtures. Pages can contain the token, so their content is never written to `log_dir`."""

import shutil

import pytest
from playwright.async_api import async_playwright

from tests.support.programs import Programs

DISABLED_FEATURES = "gpu quic background-networking component-update sync"


@pytest.fixture(scope="module")
async def server(anyio_backend, ha, supervisor, tmp_path_factory):
    """An add-on with a generated token. It logs outside `log_dir`, which is searched for secrets."""
    programs = Programs(ha, supervisor, tmp_path_factory.mktemp("panel"))
    async with programs.run_server(addon=True, options={"MCP_AUTH_TOKEN": None}) as program:
        await program.wait_for_log("Connected to Home Assistant")
        program.token = (program.data_dir / "auth-token").read_text().strip()
        yield program


@pytest.fixture(scope="package")
async def browser(anyio_backend):
    chromium = shutil.which("chromium")
    assert chromium, "The panels' tests need chromium on PATH."
    flags = ["--no-first-run", *(f"--disable-{feature}" for feature in DISABLED_FEATURES.split())]
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
async def open_page(browser):
    """`await open_page(url, locale=...)`. A script error or a blocked or missing asset fails the test."""
    contexts, errors = [], []

    def record_csp_violation(message):
        if "Content Security" in message.text:
            errors.append(message.text)

    def record_missing_asset(response):
        if response.url.endswith((".css", ".js")) and not response.ok:
            errors.append(response.url)

    async def open_in_new_context(url, **options):
        context = await browser.new_context(**{"locale": "en-US"} | options)
        contexts.append(context)
        page = await context.new_page()
        page.on("pageerror", errors.append)
        page.on("console", record_csp_violation)
        page.on("response", record_missing_asset)
        await page.goto(url)
        return page

    yield open_in_new_context
    for context in contexts:
        await context.close()
    assert not errors
