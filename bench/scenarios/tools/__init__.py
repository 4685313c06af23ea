"""Time every tool of ours through stdio, HTTP and the bridge.

This directory has one YAML file per module of `hass_mcp.tools`. It maps each tool to its arguments and to a
text that its reply must contain. Entries run in file order. A file must not depend on another: its optional
`setup` entry lists untimed `[tool, arguments]` calls instead. A tool without an entry fails the run.
`_generate_variables` defines the `$variables`, and `$change_id` is that of the last reply that had one.
"""

import asyncio
import json
import re
import time
from collections import defaultdict
from pathlib import Path
from string import Template

import yaml

from bench.checks import expect_texts
from bench.dataset import DASHBOARD_PATH, LARGE_HOME_SIZE, SETTLE_SECONDS, SMALL_HOME_SIZE
from bench.environment import OURS, Environment, get_rss_mib
from bench.report import WARM_UP_ROUNDS, Timing
from bench.scenarios import Section
from tests.support.home_assistant.calendars import create_local_calendar

UNTIMED_TOOLS = {"announce", "restart_ha"}
LARGE_ENTITY_ID = "sensor.long_table"


def load_entry_files():
    """Return the parsed YAML files of this directory."""
    return [yaml.safe_load(path.read_text()) for path in sorted(Path(__file__).parent.glob("*.yaml"))]


async def measure_tools(dataset, options, report):
    """Report each tool's duration per transport, and the resident memory afterwards."""
    entry_files = load_entry_files()
    timed_tools = {*entries for entries in entry_files}
    timings = defaultdict(dict)
    await dataset.ha.set_state(LARGE_ENTITY_ID, 1, rows=[f"row {index}" for index in range(5000)])
    await create_local_calendar(dataset.ha, "Bench")
    settings = {"HASS_CONFIG_DIR": dataset.ha.config_dir, "ALLOW_FILE_ACCESS": "true"}
    async with Environment(dataset.ha, settings) as environment:
        clients = {transport: await environment.connect(OURS, transport) for transport in ("stdio", "HTTP")}
        clients["bridge"] = await environment.start_bridge("full")
        if missing_tools := set(environment.tool_names[OURS]) - UNTIMED_TOOLS - timed_tools:
            raise SystemExit(f"bench/scenarios/tools/ has no entry for {', '.join(sorted(missing_tools))}.")
        for _ in range(WARM_UP_ROUNDS + max(1, options.rounds // 2)):
            for transport, client in clients.items():
                server_client = clients["HTTP"] if transport == "bridge" else client
                variables = await _generate_variables(dataset, server_client)
                for entries in entry_files:
                    await _time_entries(client, transport, entries, variables, timings)
        memory = {f"Server, {name}": f"{get_rss_mib(clients[name]):.0f}" for name in ("stdio", "HTTP")}
        memory["Bridge"] = f"{get_rss_mib(clients['bridge']):.0f}"
    await dataset.ha.remove_state(LARGE_ENTITY_ID)
    for tool, row in timings.items():
        report.require_correct(*row.values())
        if options.is_selected(tool):
            report.add_row(f"Every tool at {dataset.size:,} entities (ms)", {"Tool": f"`{tool}`"} | row)
    report.add_row("Resident memory after every tool (MiB)", {"Entities": f"{dataset.size:,}"} | memory)


async def _generate_variables(dataset, server_client):
    light = await dataset.toggle_random_entity()
    await dataset.ha.call_service("media_player", "media_stop", entity_id="media_player.ke_ting_speaker")
    await dataset.ha.flush_recorder()  # The logbook contains only what the recorder has committed.
    first_part = await server_client.call_tool("get_entity", {"entity_id": LARGE_ENTITY_ID, "detailed": True})
    return {
        "light": light,
        "name": dataset.names[light],
        "area": dataset.get_area_name(light),
        "history": dataset.rng.choice(list(dataset.histories)),
        "meter": dataset.rng.choice(list(dataset.meters)),
        "month_ago": time.strftime("%Y-%m-%d", time.gmtime(time.time() - 30 * 86400)),
        "text": f"Bench {dataset.rng.getrandbits(32):x}",
        "dashboard": DASHBOARD_PATH,
        "cursor": first_part.data["more"]["cursor"],
        "change_id": "none yet",
    }


async def _time_entries(client, transport, entries, variables, timings):
    for tool, entry in entries.items():
        if tool == "setup":
            for setup_tool, arguments in entry:
                await _call_tool(client, setup_tool, arguments, variables)
            continue
        arguments, expected_text = entry
        expected_text = Template(expected_text).substitute(variables)
        timing = timings[tool].setdefault(transport, Timing(f"{tool} through {transport}"))
        await timing.add_reply(
            await _call_tool(client, tool, arguments, variables), expect_texts(expected_text)
        )


async def _call_tool(client, tool, arguments, variables):
    arguments = json.loads(Template(json.dumps(arguments)).substitute(variables))
    await asyncio.sleep(SETTLE_SECONDS)
    reply = await client.call_tool(tool, arguments)
    if match := re.search(r'"change_id": ?"([^"]+)', reply.text):
        variables["change_id"] = match[1]
    return reply


SECTION = Section("tools", measure_tools, (SMALL_HOME_SIZE, LARGE_HOME_SIZE), order=1)
