"""What the servers cost without requests: starting, and following a home with many state changes."""

import statistics
import time
from collections import defaultdict

import psutil

from bench.dataset import ALL_HOME_SIZES, LARGE_HOME_SIZE
from bench.environment import HA_MCP, HASS_MCP, OURS, SERVERS_BY_TRANSPORT, Environment, get_rss_mib
from bench.report import format_number, format_target
from bench.scenarios import Section

START_COUNT = 3
START_METRICS = ("First tool list, ms", "First search, ms", "Memory then, MiB")
CHANGE_COUNT = 1000
CHANGES_PER_SECOND = 100


async def measure_start(dataset, _options, report):
    """Report each server's time to its first tool list and first search, and its memory at that point."""
    samples = defaultdict(list)
    async with Environment(dataset.ha) as environment:
        for server in SERVERS_BY_TRANSPORT["stdio"] * (1 + START_COUNT):
            samples[server].append(await _time_start(environment, server))
    for index, metric in enumerate(START_METRICS):
        # The first start of each server writes bytecode and fills the disk cache, so it is not counted.
        medians = {
            server: statistics.median(sample[index] for sample in server_samples[1:])
            for server, server_samples in samples.items()
        }
        row = {"Entities": f"{dataset.size:,}", "Measure": metric}
        row |= {server: format_number(median) for server, median in medians.items()}
        if index == 0:
            ratio = medians[OURS] / medians[HA_MCP]
            row["Target"] = format_target(f"{ratio:.0%} of ha-mcp's, at most 50%", ratio <= 0.5)
        elif metric in report.figures:
            previous_size, previous_median = report.figures[metric]
            growth = medians[OURS] / previous_median
            max_growth = dataset.size / previous_size
            target = f"grew {growth:.1f}x, the home {max_growth:.0f}x"
            row["Target"] = format_target(target, growth <= max_growth)
        report.figures[metric] = dataset.size, medians[OURS]
        report.add_row("Start over stdio", row)


async def _time_start(environment, server):
    launch = environment.make_launcher(server)
    start_time = time.perf_counter()
    with launch() as client:
        client.initialize()
        tool_list_ms = 1000 * (time.perf_counter() - start_time)
        await environment.wait_until_ready(client, server)
        search_ms = 1000 * (time.perf_counter() - start_time)
        return tool_list_ms, search_ms, get_rss_mib(client)


async def measure_idle_cpu(dataset, _options, report):
    """Report each program's CPU share while states change at `CHANGES_PER_SECOND`."""
    async with Environment(dataset.ha) as environment:
        clients = {server: await environment.connect(server, "HTTP") for server in (OURS, HASS_MCP, HA_MCP)}
        for server, client in clients.items():
            await environment.wait_until_ready(client, server)
        clients["our bridge"] = await environment.start_bridge()
        shares = await _measure_cpu_shares(dataset, clients)
        reply = await clients[OURS].call_tool("get_entity", {"entity_id": "sensor.burst"})
    # Measured separately: of two processes that wake for one change, the first pays for waking the core.
    async with Environment(dataset.ha) as environment:
        shares |= await _measure_cpu_shares(dataset, {"Baseline": await environment.start_event_subscriber()})
    if reply.data.get("state") != str(CHANGE_COUNT - 1):
        report.failures.append("idle, the last change")
    row = {"Entities": f"{dataset.size:,}"} | {name: f"{share:.1%}" for name, share in shares.items()}
    row["Target"] = format_target("under 2%", shares[OURS] < 0.02)
    report.add_row(f"Share of a core at {CHANGES_PER_SECOND} state changes a second", row)


async def _measure_cpu_shares(dataset, programs):
    initial_seconds = {name: _get_cpu_seconds(program) for name, program in programs.items()}
    await dataset.ha.emit_state_burst(CHANGE_COUNT, padding=8, per_second=CHANGES_PER_SECOND)
    # The changes arrive slightly slower than requested, so the divisor is the nominal duration.
    duration = CHANGE_COUNT / CHANGES_PER_SECOND
    return {
        name: (_get_cpu_seconds(program) - initial_seconds[name]) / duration
        for name, program in programs.items()
    }


def _get_cpu_seconds(program):
    times = psutil.Process(program.pid).cpu_times()
    return times.user + times.system


START_SECTION = Section("start", measure_start, ALL_HOME_SIZES)
IDLE_SECTION = Section("idle", measure_idle_cpu, (LARGE_HOME_SIZE,))
