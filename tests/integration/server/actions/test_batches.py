"""Calls for more entities than `MAX_WAVE_ENTITIES`, which is lowered to 2."""

import asyncio
import sys

import pytest

from tests.support.fakes.intercepting_proxy import start_proxy
from tests.support.polling import wait_until

SERVER_SOURCE = """
import runpy
from hass_mcp.actions import executor
from hass_mcp.hass.api import services
executor.MAX_WAVE_ENTITIES = 2
services.SERVICE_CALL_TIMEOUT = 5
runpy.run_module("hass_mcp", run_name="__main__")
"""
LIGHT_IDS = ["light.no_room", "light.porch", "light.wo_shi_bedside"]
TOGGLE_ARGUMENTS = {"domain": "light", "service": "toggle", "data": {"entity_id": LIGHT_IDS}}


@pytest.fixture(scope="module")
async def proxy(anyio_backend, ha):
    async with start_proxy(ha) as intercepting_proxy:
        yield intercepting_proxy


@pytest.fixture(scope="module")
async def proxied_client(programs, proxy):
    command = (sys.executable, "-c", SERVER_SOURCE)
    async with programs.run_server({"HA_URL": proxy.url}, command=command) as client:
        yield client


async def test_each_entity_is_called_once_across_batches(ha, proxy, proxied_client):
    proxy.intercept(0, None, "call_service")
    text = await proxied_client.call_tool_text("call_service_tool", **TOGGLE_ARGUMENTS)
    assert len(proxy.requests) == 2
    assert sorted(call["entity_id"] for call in await ha.get_calls()) == LIGHT_IDS
    assert text.count('"outcome":"changed"') == len(LIGHT_IDS)


async def test_unanswered_batch_stops_request_and_counts_unsent_entities(ha, proxy, proxied_client):
    may_forward = asyncio.Event()
    proxy.intercept(1, may_forward.wait, "call_service")
    try:
        error = await proxied_client.call_failing_tool("call_service_tool", **TOGGLE_ARGUMENTS)
    finally:
        may_forward.set()
    assert (error["code"], error["not_sent"]) == ("outcome_unknown", 1)
    await wait_until(ha.get_calls)
    assert len(proxy.requests) == 1
