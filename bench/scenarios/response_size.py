"""hass-mcp's 13 example requests: the calls that answer each, and the facts that the reply must contain.

tests/compatibility/test_examples.py checks our replies, and the benchmark compares the replies' sizes.
"""

import re
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from string import Template
from zoneinfo import ZoneInfo

import yaml

from bench.dataset import SMALL_HOME_SIZE, import_meter
from bench.environment import HASS_MCP, OURS, Environment
from bench.report import format_target
from bench.scenarios import Section
from tests.support.polling import wait_until

EXAMPLES_YAML = Path(__file__).with_suffix(".yaml").read_text()
MOTION_AUTOMATION = {
    "alias": "Schlafzimmer Bewegung",
    "triggers": [{"trigger": "state", "entity_id": "binary_sensor.bedroom_motion", "to": "on"}],
    "conditions": [{"condition": "numeric_state", "entity_id": "sensor.bedroom_illuminance", "below": 15}],
    "actions": [{"action": "light.turn_on", "target": {"entity_id": "light.bedroom_ceiling"}}],
}


async def prepare_examples(ha):
    """Create the history and log records that the examples ask about, and return the examples by name."""
    today = datetime.combine(datetime.now(ZoneInfo(ha.time_zone)), time(), ZoneInfo(ha.time_zone))
    tuesday = today - timedelta(days=(today.weekday() - 1) % 7 or 7)
    minutes = [-300, -297, 8 * 60 + 15, 8 * 60 + 16, 19 * 60 + 42, 19 * 60 + 44]
    rows = [
        (tuesday + timedelta(minutes=minute), ["on", "off"][index % 2])
        for index, minute in enumerate(minutes)
    ]
    await ha.record_history("binary_sensor.haustur", rows, friendly_name="Haustür", device_class="door")
    await import_meter(ha, "sensor.stromverbrauch", 2)
    await _trigger_failing_automation(ha)
    await _write_log_records(ha)
    days = {
        "tuesday": tuesday,
        "wednesday": tuesday + timedelta(days=1),
        "month_ago": today - timedelta(days=30),
    }
    dates = {name: day.date() for name, day in days.items()}
    dates |= {f"{name}_utc": f"{day.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" for name, day in days.items()}
    table = yaml.safe_load(Template(EXAMPLES_YAML).safe_substitute(dates))
    table["temperature sensors"]["facts"] += [
        rf'{entity_id}"[^}}]*"state": ?"{re.escape(state["state"])}"'
        for entity_id, state in (await ha.get_states()).items()
        if entity_id.startswith("sensor.filler_") and state["attributes"].get("device_class") == "temperature"
    ]
    return table


async def _trigger_failing_automation(ha):
    await ha.set_state("sensor.bedroom_illuminance", 85, unit_of_measurement="lx")
    await ha.set_state("binary_sensor.bedroom_motion", "off", device_class="motion")
    await ha.send_request("POST", "/api/config/automation/config/motion", MOTION_AUTOMATION)
    await ha.wait_for_state("automation.schlafzimmer_bewegung", "on")
    await ha.set_state("binary_sensor.bedroom_motion", "on", device_class="motion")
    await wait_until(lambda: ha.send_command("trace/list", domain="automation", item_id="motion"))


async def _write_log_records(ha):
    problems = ["timed out", "refused the key", "is offline", "sent no data", "lost its route", "is too old"]
    for device in ["Lamp", "Plug", "Blind", "Valve", "Lock", "Fan", "Meter", "Siren", "Relay", "Dimmer"]:
        for problem in problems:
            await ha.write_log(f"{device} {problem}", logger="homeassistant.components.zha")
    await ha.write_log("Cannot connect", logger="homeassistant.components.mqtt", traceback="Broker said no")
    await ha.write_log("Subscription failed", logger="homeassistant.components.mqtt.client")
    await ha.write_log("Payload is not JSON", logger="homeassistant.components.mqtt.sensor")
    await wait_until(lambda: "Payload is not JSON" in ha.log_file.read_text())


async def find_missing_facts(ha, example, text, server=OURS):
    """Return the patterns that `text` does not match, and the entities that are in an unexpected state."""
    patterns = list(example.get("facts", []))
    if server == OURS:
        patterns += example.get("our_facts", [])
    missing_facts = [pattern for pattern in patterns if not re.search(pattern, text, re.DOTALL)]
    for entity_id, expected_state in example.get("states", {}).items():
        if await ha.get_value(entity_id) != expected_state:
            missing_facts.append(entity_id)
    return missing_facts


async def measure_response_sizes(dataset, _options, report):
    """Report the size of our reply and of hass-mcp's to each example, and the totals."""
    title = f"Reply bytes of the example requests at {dataset.size:,} entities"
    all_sizes = []
    async with Environment(dataset.ha) as environment:
        clients = {server: await environment.connect(server, "stdio") for server in (OURS, HASS_MCP)}
        for name, example in (await prepare_examples(dataset.ha)).items():
            row = {"Request": name, OURS: "", HASS_MCP: "no call"}
            sizes = {}
            for server, client in clients.items():
                if server not in example:
                    continue
                await dataset.ha.reset_devices()
                reply = await client.call_tool(*example[server])
                if missing_facts := await find_missing_facts(dataset.ha, example, reply.text, server):
                    row[server] = f"wrong, {reply.size:,}"
                    if server == OURS:
                        report.failures.append(f"{name}, without {missing_facts}")
                else:
                    row[server] = f"{reply.size:,}"
                    sizes[server] = reply.size
            all_sizes.append(sizes)
            report.add_row(title, row)
    _add_totals(report, title, all_sizes)


def _add_totals(report, title, all_sizes):
    shared_sizes = [sizes for sizes in all_sizes if sizes.keys() == {OURS, HASS_MCP}]
    our_total = sum(sizes[OURS] for sizes in shared_sizes)
    peer_total = sum(sizes[HASS_MCP] for sizes in shared_sizes)
    ratio = our_total / peer_total
    row = {
        "Request": f"The {len(shared_sizes)} that both answer",
        OURS: f"{our_total:,}",
        HASS_MCP: f"{peer_total:,}",
        "Target": format_target(f"{ratio:.0%}, at most 50%", ratio <= 0.5),
    }
    report.add_row(title, row)
    our_sizes = [sizes[OURS] for sizes in all_sizes if OURS in sizes]
    report.add_row(title, {"Request": f"The {len(our_sizes)} that we answer", OURS: f"{sum(our_sizes):,}"})


SECTION = Section("examples", measure_response_sizes, (SMALL_HOME_SIZE,), order=3)
