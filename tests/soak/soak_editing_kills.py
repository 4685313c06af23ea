"""SIGKILL at seeded random points of writes, renames and undos.

SOAK_SECONDS=120 SOAK_SEED=1 .venv/bin/pytest tests/soak/soak_editing_kills.py
"""

import itertools
import os
import random
import time

import pytest

from tests.support.editing.crash_injection import REQUEST_COUNTS, CrashInjector
from tests.support.editing.dashboards import DashboardClient
from tests.support.programs import Programs

SECONDS = float(os.environ.get("SOAK_SECONDS", 120))


@pytest.mark.timeout(SECONDS + 120)
async def test_changes_interrupted_at_random_requests_can_be_undone(
    start_ha, enter_context, tmp_path, log_dir
):
    hass = await start_ha()
    await hass.send_command("lovelace/dashboards/create", url_path="soak-board", title="Soak")
    programs = Programs(hass, None, tmp_path, log_dir)
    dashboard = DashboardClient(hass, "soak-board")
    injector = await CrashInjector.start(hass, programs, enter_context, dashboard, "light.wo_shi_ceiling")
    generator = random.Random(int(os.environ.get("SOAK_SEED", 1)))
    deadline = time.monotonic() + SECONDS
    for count, operation in enumerate(itertools.cycle(REQUEST_COUNTS), 1):
        await injector.crash_and_recover(
            operation,
            generator.randint(1, REQUEST_COUNTS[operation]),
            generator.choice([0, generator.uniform(0, 0.003)]),
        )
        if time.monotonic() > deadline:
            print(f"{count} kills")
            break
