"""Fixtures that run the bridge in the test's event loop, so that tests can read its state."""

import asyncio
import logging
from contextlib import asynccontextmanager, suppress

import pytest

from addon_core.redaction import Redactor
from addon_core.settings import load_settings
from tests.support.fakes.upstream import FakeUpstream
from xiaozhi_bridge.app import Bridge
from xiaozhi_bridge.settings import BridgeSettings


@asynccontextmanager
async def _run_in_process(environment, timeouts):
    settings = load_settings(BridgeSettings, environment)
    bridge = Bridge(settings, Redactor(settings.get_secrets()), timeouts)
    task = asyncio.create_task(bridge.run())
    try:
        yield bridge
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


@pytest.fixture
def run_bridge(enter_context, caplog):
    """`await run_bridge(xiaozhi, upstream, SETTING=...)`; either peer may be a URL.

    `home` offers no tool of an unknown server, so a `FakeUpstream` gets `full` by default.
    """
    caplog.set_level(logging.DEBUG, "xiaozhi_bridge")

    def start_in_process(xiaozhi, upstream, timeouts=None, **settings):
        urls = {
            "XIAOZHI_MCP_ENDPOINT": getattr(xiaozhi, "url", xiaozhi),
            "HA_MCP_ENDPOINT": getattr(upstream, "url", upstream),
        }
        if isinstance(upstream, FakeUpstream):
            settings.setdefault("VOICE_ACCESS", "full")
        return enter_context(_run_in_process(urls | settings, timeouts))

    return start_in_process


@pytest.fixture
def start_upstream(enter_context):
    return lambda *args, **options: enter_context(FakeUpstream(*args, **options))


@pytest.fixture
async def upstream(anyio_backend, start_upstream):
    return await start_upstream()


@pytest.fixture
async def bridge(xiaozhi, upstream, run_bridge):
    return await run_bridge(xiaozhi, upstream)
