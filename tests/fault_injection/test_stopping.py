import asyncio
from contextlib import suppress

import pytest

from tests.support.polling import wait_until


@pytest.mark.parametrize("path", ["/mcp", "/sse"])
@pytest.mark.parametrize("first_stopped", ["server", "bridge"])
async def test_sigterm_under_load_stops_both_programs_cleanly(
    ha, xiaozhi, start_server, start_bridge, path, first_stopped
):
    server = await start_server(addon=True)
    bridge = await start_bridge({"HA_MCP_ENDPOINT": server.base_url + path}, xiaozhi=xiaozhi, upstream=server)
    await xiaozhi.wait_for_session()

    async def send_requests():
        with suppress(Exception):  # The socket closes during a request.
            while True:
                await xiaozhi.execute_tool("control", action="toggle", name="Porch Light")

    request_tasks = [asyncio.create_task(send_requests()) for _ in range(10)]
    await wait_until(lambda: bridge.log.count("executing") > 30)
    for program in (server, bridge) if first_stopped == "server" else (bridge, server):
        assert await program.stop(timeout=10) == 0
        assert "Traceback" not in program.log
    if first_stopped == "bridge":
        assert "WARNING" not in bridge.log
    for task in request_tasks:
        task.cancel()
