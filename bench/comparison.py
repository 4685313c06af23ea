"""Time the same request on every server in interleaved rounds, and compare the results."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from bench.dataset import LARGE_HOME_SIZE
from bench.environment import (
    ASSIST,
    BASELINE,
    BUILT_IN,
    BUILT_IN_APIS,
    OURS,
    SDK_SERVER,
    SERVERS_BY_TRANSPORT,
    Environment,
)
from bench.report import WARM_UP_ROUNDS, Timing, format_number, format_target

DEFAULT_SPEEDUP_TARGET = 2
# In a large home, the mirror saves fetching every state for these requests.
MIRRORED_REQUESTS = {"search", "area", "list", "summary"}
MIRRORED_SPEEDUP_TARGET = 10


class Request(NamedTuple):
    """One round of one request: each server's calls, and the check of a reply."""

    calls: list
    """(server, tool, arguments). If a server has several calls, its fastest correct one counts."""
    is_correct: Callable
    baseline_commands: tuple = ()
    """The minimal Home Assistant commands that our reply requires."""
    reset_state: Callable | None = None
    """Runs before each call of a request that writes, so that all calls start from the same state."""


async def compare_servers(request_builders, title, dataset, options, report):
    """Add one table per transport. Yield `(transport, clients)` after each, while its servers still run."""
    for transport, servers in SERVERS_BY_TRANSPORT.items():
        extra_servers = [SDK_SERVER, BASELINE]
        if BUILT_IN in servers:
            extra_servers.append(ASSIST)
        async with Environment(dataset.ha) as environment:
            clients = {
                server: await environment.connect(server, transport) for server in (*servers, *extra_servers)
            }
            await environment.wait_until_ready(clients[OURS])
            hass_client = await environment.connect_to_hass()
            for name in filter(options.is_selected, request_builders):
                build_request = request_builders[name]
                timings = await _time_request(name, build_request, clients, hass_client, dataset, options)
                row = _build_row(report, name, dataset.size, transport, timings)
                report.add_row(f"{title} over {transport} (ms)", row)
            yield transport, clients


async def _time_request(name, build_request, clients, hass_client, dataset, options):
    """Return the timings of each server's calls, including those of `BASELINE`."""
    timings_by_server = defaultdict(dict)
    for _ in range(WARM_UP_ROUNDS + options.rounds):
        request = await build_request(dataset, clients)
        all_calls = [*request.calls, (BASELINE, "nothing", {})]
        indexed_calls = [(index, call) for index, call in enumerate(all_calls) if call[0] in clients]
        for index, (server, tool, arguments) in dataset.rng.sample(indexed_calls, len(indexed_calls)):
            timings = timings_by_server[BUILT_IN if server in BUILT_IN_APIS else server]
            timing = timings.setdefault(index, Timing(f"{name}, {server}, {tool}"))
            if request.reset_state:
                await request.reset_state()
            reply = await clients[server].call_tool(tool, arguments)
            is_correct = request.is_correct
            if server == BASELINE:
                hass_ms = await hass_client.time_commands(*request.baseline_commands)
                reply = reply._replace(ms=reply.ms + hass_ms)
                # The baseline's reply is empty, so only the effect of a write can be checked.
                if not request.reset_state:
                    is_correct = bool
            await timing.add_reply(reply, is_correct)
    return {server: list(timings.values()) for server, timings in timings_by_server.items()}


def _find_fastest(timings):
    return min(timings, key=lambda timing: (bool(timing.wrong_count), timing.median))


def _is_template(timing):
    return timing.label.endswith("template")


def _format_timing(timing):
    if _is_template(timing):
        return f"{timing} T"
    return str(timing)


def _get_speedup_target(name, size):
    if name in MIRRORED_REQUESTS and size >= LARGE_HOME_SIZE:
        return MIRRORED_SPEEDUP_TARGET
    return DEFAULT_SPEEDUP_TARGET


def _build_row(report, name, size, transport, timings_by_server):
    [baseline] = timings_by_server.pop(BASELINE)
    [ours] = timings_by_server.pop(OURS)
    report.require_correct(ours, baseline)
    fastest_by_server = {server: _find_fastest(timings) for server, timings in timings_by_server.items()}
    fastest_by_server[OURS] = ours
    report.figures["requests", size, transport, name] = fastest_by_server

    peer_timings = [*timings for timings in timings_by_server.values()]
    correct_timings = [timing for timing in peer_timings if not timing.wrong_count]
    fastest_peer = _find_fastest(correct_timings)
    speedup = fastest_peer.median / ours.median
    target = _get_speedup_target(name, size)

    row = {"Request": name} | dict.fromkeys(SERVERS_BY_TRANSPORT[transport], "no call")
    row |= {server: _format_timing(timing) for server, timing in fastest_by_server.items()}
    row |= {
        "Speedup": f"{speedup:.2f}x",
        "Target": format_target(f"{target}x", speedup >= target and not ours.wrong_count),
        "Speedup without templates": "",
        "Baseline": format_number(baseline.median),
        "Ours / baseline": f"{ours.median / baseline.median:.1f}x",
        "Highest possible speedup": "",
    }
    if _is_template(fastest_peer):
        fastest_tool = _find_fastest(timing for timing in correct_timings if not _is_template(timing))
        row["Speedup without templates"] = f"{fastest_tool.median / ours.median:.1f}x"
    if speedup < target:
        row["Highest possible speedup"] = f"{fastest_peer.median / baseline.median:.1f}x"
    return row
