"""Pairing tests. Each add-on has a loopback address, and the bridge connects from 127.0.0.1."""

import asyncio

import httpx2
import pytest

from tests.support.polling import wait_until
from tests.support.processes import find_free_port, is_listening

BRIDGE, OTHER_ADDON, LAN = "127.0.0.1", "127.0.0.7", "127.0.9.9"
LIST_TOOLS_REQUEST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def create_http_client(address):
    transport = httpx2.AsyncHTTPTransport(local_address=address)
    return httpx2.AsyncClient(transport=transport, headers={"Accept": "application/json, text/event-stream"})


def get_pairing_url(server, path="/mcp"):
    return f"http://127.0.0.1:{server.pairing_port}{path}"


async def post_list_tools(address, url, headers=None):
    async with create_http_client(address) as http:
        return await http.post(url, json=LIST_TOOLS_REQUEST, headers=headers)


async def can_read_entity(xiaozhi):
    return (await xiaozhi.execute_tool("get_entity", entity_id="light.porch"))["ok"]


@pytest.fixture(scope="module")
async def server(anyio_backend, programs):
    async with programs.run_server(addon=True) as program:
        await program.wait_until(lambda: is_listening(program.pairing_port))
        yield program


async def test_only_bridge_address_is_accepted_and_only_on_pairing_port(server):
    assert (await post_list_tools(BRIDGE, get_pairing_url(server))).json()["result"]["tools"]
    forwarding_headers = {"X-Forwarded-For": BRIDGE, "X-Real-IP": BRIDGE, "Forwarded": f"for={BRIDGE}"}
    for address in (OTHER_ADDON, LAN):
        assert (
            await post_list_tools(address, get_pairing_url(server), forwarding_headers)
        ).status_code == 403
    assert (await post_list_tools(BRIDGE, server.url)).status_code == 401
    assert (await post_list_tools(BRIDGE, get_pairing_url(server, "/sse"))).status_code == 404


@pytest.mark.parametrize("fault", ["moved", "stopped", "uninstalled", "outside", "no supervisor"])
async def test_new_connection_does_not_use_cached_address(server, supervisor, fault):
    async def is_accepted():
        return (await post_list_tools(BRIDGE, get_pairing_url(server))).status_code == 200

    await wait_until(is_accepted)
    bridge = supervisor.addons["xiaozhi_bridge"]
    if fault == "uninstalled":
        del supervisor.addons["xiaozhi_bridge"]
    bridge.ip_address = {"moved": OTHER_ADDON, "outside": LAN}.get(fault, BRIDGE)
    bridge.state = "stopped" if fault == "stopped" else "started"
    supervisor.status = 502 if fault == "no supervisor" else None
    assert not await is_accepted()
    assert (await post_list_tools(LAN, get_pairing_url(server))).status_code == 403


async def test_persistent_connection_caches_address_and_revalidates(server, supervisor):
    async with create_http_client(BRIDGE) as http:

        async def returns_status(status):
            return (await http.post(get_pairing_url(server), json=LIST_TOOLS_REQUEST)).status_code == status

        await wait_until(lambda: returns_status(200))
        supervisor.requests.clear()
        assert all([await returns_status(200) for _ in range(20)])
        assert len(supervisor.requests) < 10
        supervisor.addons["xiaozhi_bridge"].ip_address = OTHER_ADDON
        await wait_until(lambda: returns_status(403))


async def test_bridge_reports_each_failure_cause_then_pairs_at_its_access_level(
    ha, supervisor, xiaozhi, start_bridge, start_server
):
    env = {"PAIRING_PORT": find_free_port()}
    addon = supervisor.addons.pop("hass_mcp")
    await start_bridge(env, addon=True, xiaozhi=xiaozhi)

    async def error_contains(*fragments):
        error = (await xiaozhi.execute_tool("get_version")).get("error", "")
        return all(fragment in error for fragment in fragments)

    await wait_until(lambda: error_contains("is not installed", "ha-mcp", "built-in"), timeout=30)
    supervisor.addons["hass_mcp"], addon.state = addon, "stopped"
    await wait_until(lambda: error_contains("is not running"))
    addon.state = "started"
    await wait_until(lambda: error_contains("does not answer yet"))
    server = await start_server(env, addon=True, options={"PAIRING": False})
    await wait_until(lambda: error_contains("pairing turned off", "HA_MCP_ENDPOINT"))
    assert (await post_list_tools(BRIDGE, get_pairing_url(server))).status_code == 403
    await server.stop()

    await start_server(env, addon=True)
    await wait_until(lambda: can_read_entity(xiaozhi))
    assert (await xiaozhi.execute_tool("entity_action", entity_id="light.porch", action="on"))["ok"]
    assert await ha.get_value("light.porch") == "on"
    assert not (await xiaozhi.execute_tool("get_entity", entity_id="switch.nas"))["ok"]
    # Unlike an invalid token, a temporary rejection must not stop the bridge from reconnecting.
    supervisor.addons["xiaozhi_bridge"].ip_address = OTHER_ADDON
    await wait_until(lambda: error_contains("does not recognise"))
    supervisor.addons["xiaozhi_bridge"].ip_address = BRIDGE
    await wait_until(lambda: can_read_entity(xiaozhi))


async def test_server_limits_bridge_access_and_reassigned_address_gets_no_connection(
    ha, supervisor, xiaozhi, start_bridge, start_server, enter_context
):
    server = await start_server(addon=True, options={"HASS_MCP_ACCESS": "read_only"})
    env = {"PAIRING_PORT": server.pairing_port}
    await start_bridge(env, addon=True, xiaozhi=xiaozhi, options={"VOICE_ACCESS": "full"})
    await wait_until(lambda: can_read_entity(xiaozhi), timeout=30)
    assert (await xiaozhi.execute_tool("get_entity", entity_id="switch.nas"))["ok"]
    assert not (await xiaozhi.execute_tool("entity_action", entity_id="light.porch", action="on"))["ok"]
    assert await ha.get_value("light.porch") == "off"

    supervisor.addons["hass_mcp"].state = "stopped"
    await server.stop()
    connections = []

    def record_connection(_reader, writer):
        connections.append(writer)
        writer.close()

    await enter_context(await asyncio.start_server(record_connection, "127.0.0.1", server.pairing_port))
    reply = await xiaozhi.execute_tool("get_entity", entity_id="light.porch")
    assert (reply["code"], reply["cause"], connections) == ("unavailable", "addon_stopped", [])
