"""Fifty callers, a hundred state changes a second and two hundred reconnects, for ten minutes."""

import asyncio
import json
import os
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest

from tests.support.mirror import assert_mirrors_match

DURATION_SECONDS = int(os.environ.get("SOAK_SECONDS", 600))
CALLER_COUNT = 50
TASK_COUNTER_COMMAND = (sys.executable, Path(__file__).with_name("count_tasks.py"))


def measure_resource_usage(program):
    process = psutil.Process(program.pid)
    task_count = int(Path(program.environment["HOME"], "tasks").read_text())
    return process.memory_info().rss / 2**20, process.num_fds(), task_count


@pytest.mark.timeout(DURATION_SECONDS + 180)
async def test_sustained_load_loses_no_calls_and_leaks_no_resources(
    ha, supervisor, start_server, start_bridge, xiaozhi, enter_context
):
    server = await start_server(addon=True, command=(*TASK_COUNTER_COMMAND, "hass_mcp"))
    bridge = await start_bridge(
        xiaozhi=xiaozhi, upstream=server, command=(*TASK_COUNTER_COMMAND, "xiaozhi_bridge")
    )
    await xiaozhi.wait_for_session()
    direct_client = await enter_context(server.connect())
    exposed_entities = (await ha.send_command("homeassistant/expose_entity/list"))["exposed_entities"]
    entity_ids = sorted(
        entity_id
        for entity_id in exposed_entities.keys() & await ha.get_states()
        if entity_id.startswith(("light.", "sensor.", "cover.", "lock."))
    )
    deadline = time.monotonic() + DURATION_SECONDS
    outcomes = Counter()
    samples = {"server": [], "bridge": []}

    async def call_tool(caller_index, tool, **arguments):
        if caller_index % 2:
            result = await direct_client.call_tool_raw(tool, **arguments)
            return json.loads(result.content[0].text)
        reply = await xiaozhi.execute_tool(tool, **arguments)
        return reply.get("result", reply)

    async def run_caller(caller_index):
        iteration = 0
        while time.monotonic() < deadline:
            iteration += 1
            entity_id = entity_ids[(caller_index + iteration) % len(entity_ids)]
            operation = "read" if iteration % 10 else "press"
            if operation == "read":
                reply = await call_tool(caller_index, "get_status", name=entity_id)
            else:
                entity_id = "button.kitchen_feeder"
                reply = await call_tool(caller_index, "control", action="press", name=entity_id)
            if "entities" in reply:
                assert [row["entity_id"] for row in reply["entities"]] == [entity_id], reply
            outcomes[operation, reply.get("code", "ok")] += 1
            await asyncio.sleep(0.2)

    async def disconnect_and_sample():
        for _ in range(DURATION_SECONDS // 3):
            await asyncio.sleep(3)
            await supervisor.close_websockets()
            for name, program in (("server", server), ("bridge", bridge)):
                samples[name].append(measure_resource_usage(program))

    await asyncio.gather(
        ha.emit_state_burst(DURATION_SECONDS * 100, per_second=100),
        disconnect_and_sample(),
        *map(run_caller, range(CALLER_COUNT)),
    )
    await assert_mirrors_match(ha, [direct_client])
    print(dict(outcomes), "connections:", server.log.count("Connected to Home Assistant"))
    assert {code for _, code in outcomes} <= {"ok", "unavailable", "outcome_unknown"}
    press_count = len(await ha.get_calls("button.kitchen_feeder"))
    assert (
        0
        < outcomes["press", "ok"]
        <= press_count
        <= outcomes["press", "ok"] + outcomes["press", "outcome_unknown"]
    )
    for name, series in samples.items():
        quarter = len(series) // 4
        early_medians, late_medians = (
            [statistics.median(column) for column in zip(*window, strict=True)]
            for window in (series[quarter : 2 * quarter], series[-quarter:])
        )
        print(name, "MB, descriptors, tasks:", early_medians, "then", late_medians)
        assert late_medians[0] - early_medians[0] < 5
        assert late_medians[1] - early_medians[1] < 25
        assert late_medians[2] - early_medians[2] < CALLER_COUNT * 2  # A leak would add thousands of tasks.
    assert "Traceback" not in server.log + bridge.log
