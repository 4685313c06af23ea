"""Behavior during Home Assistant outages. The timeouts are the limits stated in docs/troubleshooting.md."""

import asyncio
import json

import pytest
from mcp import MCPError

from tests.support.polling import wait_until

TOOL_CALLS = {
    "get_version": {},
    "get_entity": {"entity_id": "light.porch"},
    "list_entities": {"domain": "light"},
    "search_entities_tool": {"query": "porch"},
    "get_entities_by_area": {"area": "Garden"},
    "domain_summary_tool": {"domain": "light"},
    "system_overview": {},
    "list_automations": {},
    "get_status": {"name": "Porch Light"},
    "entity_action": {"entity_id": "light.porch", "action": "off"},
    "call_service_tool": {"domain": "light", "service": "turn_off", "data": {"entity_id": "light.porch"}},
    "get_history": {"entity_id": "light.porch"},
    "list_dashboards": {},
    "add_view": {"view_config": {"title": "New"}, "url_path": "yaml-board", "dry_run": True},
}


async def is_available(client):
    return not (await client.call_tool_raw("get_version")).is_error


async def wait_until_available(clients):
    await asyncio.gather(
        *(wait_until(lambda client=client: is_available(client), timeout=3) for client in clients)
    )


async def assert_all_unavailable(clients):
    async with asyncio.timeout(5):
        errors = await asyncio.gather(
            *(
                client.call_failing_tool(tool, **arguments)
                for client in clients
                for tool, arguments in TOOL_CALLS.items()
            )
        )
    assert {error["code"] for error in errors} == {"unavailable"}
    assert all("Home Assistant" in error["error"] for error in errors)


async def test_calls_are_unavailable_until_stopped_hass_has_started(fault_environment):
    await wait_until_available(fault_environment.clients)
    await fault_environment.ha.stop()
    resource_task = asyncio.create_task(fault_environment.standalone.session.read_resource("hass://entities"))
    await assert_all_unavailable(fault_environment.clients)
    with pytest.raises(MCPError, match="Home Assistant"):
        await resource_task
    assert "list_entities" in await fault_environment.standalone.list_tools()

    async def poll_entity_count(client):
        while (result := await client.call_tool_raw("list_entities", limit=1)).is_error:
            assert json.loads(result.content[0].text)["code"] == "unavailable"
        return json.loads(result.content[0].text)["total"]

    polling = asyncio.gather(*map(poll_entity_count, fault_environment.clients))
    await fault_environment.ha.start()
    entity_counts = await asyncio.wait_for(polling, 3)
    assert entity_counts == [len(await fault_environment.ha.get_states())] * 2


async def test_calls_are_unavailable_while_supervisor_returns_502(fault_environment):
    fault_environment.supervisor.status = 502
    await fault_environment.supervisor.close_websockets()
    await assert_all_unavailable(fault_environment.clients[1:])
    assert "502" in fault_environment.addon.log
    fault_environment.supervisor.status = None
    await wait_until_available(fault_environment.clients)


async def test_call_to_suspended_hass_reports_outcome_unknown(fault_environment):
    await wait_until_available(fault_environment.clients)
    await fault_environment.ha.reset_devices()
    fault_environment.ha.suspend_process()
    try:
        async with asyncio.timeout(10):
            errors = await asyncio.gather(
                *(
                    client.call_failing_tool("entity_action", entity_id="button.kitchen_feeder", action="on")
                    for client in fault_environment.clients
                )
            )
        for error in errors:
            assert error["code"] == "outcome_unknown"
            assert "may still run" in error["error"]
        await assert_all_unavailable(fault_environment.clients)
    finally:
        fault_environment.ha.resume_process()
    await wait_until_available(fault_environment.clients)
    assert len(await fault_environment.ha.get_calls("button.kitchen_feeder")) <= len(
        fault_environment.clients
    )


async def test_restart_requires_valid_configuration(fault_environment):
    path = fault_environment.ha.config_dir / "configuration.yaml"
    valid_configuration = path.read_text()
    path.write_text(valid_configuration + "\nbroken: [")
    error = await fault_environment.standalone.call_failing_tool("restart_ha")
    path.write_text(valid_configuration)
    assert "configuration is invalid" in error["error"]
    assert await fault_environment.ha.is_running()
    await fault_environment.ha.set_state("sensor.lost_on_restart", 1)
    assert (await fault_environment.clients[1].call_tool("restart_ha"))["success"]

    async def has_restarted():
        return (
            await fault_environment.ha.is_running()
            and await fault_environment.ha.get_state("sensor.lost_on_restart") is None
        )

    await wait_until(has_restarted, timeout=60)
    await wait_until_available(fault_environment.clients)
