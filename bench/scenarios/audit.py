"""Audit a home with many automations, while timing a concurrent read."""

import json

from bench.concurrent_reads import time_with_concurrent_reads
from bench.dataset import LARGE_HOME_SIZE
from bench.report import format_number, format_target
from bench.scenarios import Section

AUTOMATION_COUNT = 2000
FAULT_INTERVAL = 40
TARGET_MS = 5000


def _build_automation(dataset, index):
    trigger_light, condition_light, target_light = dataset.rng.sample(dataset.lights, 3)
    state = "open" if index % FAULT_INTERVAL == 0 else "on"
    turn_on = {"action": "light.turn_on", "target": {"entity_id": target_light}}
    turn_off = {"action": "light.turn_off", "target": {"floor_id": "er_lou"}}
    return {
        "id": f"audit_{index}",
        "alias": f"Audit {index}",
        "triggers": [{"trigger": "state", "entity_id": trigger_light, "to": state, "for": 3600}],
        "conditions": [
            {"condition": "template", "value_template": f"{{{{ is_state('{condition_light}', 'off') }}}}"}
        ],
        "actions": [turn_on | {"data": {"brightness_pct": 50}}, {"delay": 60}, turn_off],
    }


async def measure_audit(dataset, options, report):
    """Time `audit_config`, which must find each planted fault."""
    path = dataset.ha.config_dir / "automations.yaml"
    original_text = path.read_text()
    path.write_text(json.dumps([_build_automation(dataset, index) for index in range(AUTOMATION_COUNT)]))
    await dataset.ha.call_service("automation", "reload")
    timing, slowest_read_ms = await time_with_concurrent_reads(
        dataset,
        options,
        "audit_config",
        {},
        lambda reply: reply.data["errors"] == AUTOMATION_COUNT // FAULT_INTERVAL,
    )
    path.write_text(original_text)
    await dataset.ha.call_service("automation", "reload")
    report.require_correct(timing)
    row = {
        "Automations": f"{AUTOMATION_COUNT:,}",
        "`audit_config`": timing,
        "Slowest concurrent read": format_number(slowest_read_ms),
        "Target": format_target(f"{TARGET_MS:,}", timing.median < TARGET_MS),
    }
    report.add_row("Audit (ms)", row)


SECTION = Section("audit", measure_audit, (LARGE_HOME_SIZE,), order=3)
