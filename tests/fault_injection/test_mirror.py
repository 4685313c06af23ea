"""The mirror converges to Home Assistant's state after disconnects."""

import os
import random
import signal

from tests.support.mirror import apply_random_edit, assert_mirrors_match
from tests.support.polling import wait_until


async def test_mirror_recovers_after_state_burst_closes_socket(fault_environment):
    await assert_mirrors_match(fault_environment.ha, fault_environment.clients)
    await fault_environment.ha.emit_state_burst(6000, at_once=True)
    await wait_until(lambda: fault_environment.standalone.log_path.read_text().count("Connected to") == 2)
    await assert_mirrors_match(fault_environment.ha, fault_environment.clients)
    entity = await fault_environment.standalone.call_tool("get_entity", entity_id="sensor.burst")
    assert entity["state"] == await fault_environment.ha.get_value("sensor.burst")


async def test_mirror_includes_edits_made_while_disconnected(fault_environment):
    rng = random.Random(1)
    fault_environment.supervisor.status = 502
    await fault_environment.supervisor.close_websockets()
    os.kill(fault_environment.standalone.pid, signal.SIGSTOP)
    try:
        for _ in range(25):
            await apply_random_edit(fault_environment.ha, rng)
    finally:
        os.kill(fault_environment.standalone.pid, signal.SIGCONT)
        fault_environment.supervisor.status = None
    await assert_mirrors_match(fault_environment.ha, fault_environment.clients)


async def test_mirror_matches_after_random_edits_and_disconnects(fault_environment):
    rng = random.Random(2)
    for step in range(1, 121):
        await apply_random_edit(fault_environment.ha, rng)
        if rng.random() < 0.05:
            await fault_environment.supervisor.close_websockets()
        if step % 40 == 0:
            await assert_mirrors_match(fault_environment.ha, fault_environment.clients)
