"""Kill the server at a selected request of an operation, and check that the change can be undone."""

import asyncio
import json
from contextlib import suppress

from tests.support.editing.reference_fixtures import ReferencedLight
from tests.support.fakes.intercepting_proxy import start_proxy

REQUEST_COUNTS = {"write": 7, "create": 5, "rename": 45, "undo": 45}
"""The approximate number of requests of each operation."""


class CrashInjector:
    """Runs operations on one server, restarting it after each SIGKILL."""

    def __init__(self, hass, proxy, server, light):
        self._hass = hass
        self._proxy = proxy
        self._server = server
        self._light = light

    @classmethod
    async def start(cls, hass, programs, enter_context, dashboard, light_id):
        """Start a server behind a proxy, and create the references to `light_id`."""
        proxy = await enter_context(start_proxy(hass))
        server = await enter_context(programs.run_server({"HA_URL": proxy.url}, http=True))
        light = ReferencedLight(hass, light_id, dashboard)
        await light.create_references()
        return cls(hass, proxy, server, light)

    async def crash_and_recover(self, operation, request_number, delay=0):
        """Kill the server `delay` seconds after request `request_number` of `operation`, then undo it."""
        expected_snapshot = await self._take_snapshot()
        async with self._server.connect() as client:
            old_change_ids = {row["change_id"] for row in (await client.call_tool("list_changes"))["changes"]}
            await client.call_tool("list_dashboards")
            tool, arguments = await self._prepare_call(client, operation)
        await self._kill_during_call(tool, arguments, request_number, delay)
        await self._server.start()
        for path in (self._server.data_dir / "dashboard-backups").glob("*.json"):
            assert json.loads(path.read_text())["version"] == 2
        await self._undo_first_new_change(old_change_ids)
        assert await self._take_snapshot() == expected_snapshot, (operation, request_number, delay)
        await self._light.assert_references_work(self._light.id)

    async def _take_snapshot(self):
        return await self._light.take_snapshot(), await self._hass.send_command("timer/list")

    async def _prepare_call(self, client, operation):
        if operation == "write":
            return "add_card", {"url_path": self._light.dashboard.path, "card": {"type": "clock"}}
        if operation == "create":
            return "save_config", {"kind": "timer", "config": {"name": "面", "duration": "00:05:00"}}
        rename_arguments = {"entity_id": self._light.id, "new_entity_id": "light.half_renamed"}
        if operation == "rename":
            return "update_entity", rename_arguments
        renamed = await client.call_tool("update_entity", **rename_arguments)
        return "undo_change", {"change_id": renamed["change_id"]}

    async def _kill_during_call(self, tool, arguments, request_number, delay):
        request_reached = asyncio.Event()

        async def handle_request():
            if not delay:
                self._server.kill()
            request_reached.set()

        async def call_tool():
            with suppress(Exception):  # The SDK's exception for a killed server is unspecified.
                async with self._server.connect() as client:
                    self._proxy.intercept(request_number, handle_request)
                    await client.call_tool_raw(tool, **arguments)
            request_reached.set()

        call_task = asyncio.create_task(call_tool())
        await request_reached.wait()
        await asyncio.sleep(delay)
        self._server.kill()
        self._proxy.clear_interception()
        await call_task

    async def _undo_first_new_change(self, old_change_ids):
        """Undo it as a user would, whether or not it or a later undo of it was interrupted."""
        async with self._server.connect() as client:
            rows = (await client.call_tool("list_changes", limit=3))["changes"]
            new_rows = [row for row in rows if row["change_id"] not in old_change_ids]
            if new_rows and new_rows[-1]["status"] != "undone":
                result = await client.call_tool_raw("undo_change", change_id=new_rows[-1]["change_id"])
                reply = json.loads(result.content[0].text)
                assert reply.get("success") or "already been undone" in reply["error"], reply
                assert "warnings" not in reply, reply
