"""The everyday requests. Each builder changes the home and returns a `Request` for one round."""

import asyncio
import copy
import re
import time
from datetime import UTC, datetime, timedelta

from bench.checks import expect_states, expect_texts
from bench.comparison import Request, compare_servers
from bench.dataset import (
    DASHBOARD_PATH,
    INTEGRATIONS,
    LARGE_HOME_SIZE,
    SETTLE_SECONDS,
    SMALL_HOME_SIZE,
    build_switch_command,
)
from bench.environment import ASSIST, BUILT_IN, HA_MCP, HASS_MCP, OURS, SDK_SERVER, get_rss_mib
from bench.report import format_target
from bench.scenarios import Section

GET_LOG_COMMAND = {"path": "/api/error_log"}
LIVE_CONTEXT = "homeassistant__GetLiveContext"


def build_shared_calls(tool, **arguments):
    """Return the call for our server and for hass-mcp, whose names and arguments we share."""
    return [(OURS, tool, arguments), (HASS_MCP, tool, arguments)]


def build_template_calls(template, **variables):
    """Return the calls for the two peers that render templates. `variables` keep `template` cacheable."""
    arguments = {"template": template, "variables": variables}
    return [(BUILT_IN, "homeassistant__render_template", arguments), (HA_MCP, "ha_eval_template", arguments)]


def get_domain_entities(dataset, domain):
    """Return the ids of all entities in `domain`."""
    return [entity_id for entity_id in dataset.states if entity_id.startswith(f"{domain}.")]


async def build_state_request(dataset, _clients):
    """Request the state of one light."""
    light = await dataset.toggle_random_entity()
    calls = [
        *build_shared_calls("get_entity", entity_id=light),
        (HA_MCP, "ha_get_state", {"entity_id": light}),
        (ASSIST, LIVE_CONTEXT, {"name": dataset.names[light]}),
        *build_template_calls("{{ id }} state={{ states(id) }} {{ states[id].attributes }}", id=light),
    ]
    return Request(calls, expect_states(dataset, [light]))


async def build_search_request(dataset, _clients):
    """Search for part of a name that has at most five matches."""
    matches = []
    while not 0 < len(matches) <= 5:  # the built-in server's page
        query = dataset.names[await dataset.toggle_random_entity()].rpartition(" ")[0]
        matches = [entity_id for entity_id, name in dataset.names.items() if query in name]
    calls = [
        *build_shared_calls("search_entities_tool", query=query),
        (
            HA_MCP,
            "ha_search",
            {"query": query, "domain_filter": "light"},
        ),  # or it searches configurations too
        (BUILT_IN, "search__search", {"query": query, "type": "entity"}),
        *build_template_calls(
            "{% for s in states | selectattr('name', 'contains', query) %}"
            "{{ s.entity_id }} {{ s.name }} state={{ s.state }}; {% endfor %}",
            query=query,
        ),
    ]
    return Request(
        calls, lambda reply: all(re.search(rf"{entity_id}\b", reply.text) for entity_id in matches)
    )


async def build_area_request(dataset, _clients):
    """Request the entities of one area with their states."""
    area = dataset.get_area_name(await dataset.toggle_random_entity())
    calls = [
        *build_shared_calls("get_entities_by_area", area=area),
        (HA_MCP, "ha_search", {"area_filter": area, "limit": 100}),
        *build_template_calls(
            "{% for id in area_entities(area) %}{% set s = states[id] %}"
            "{{ id }} {{ s.name }} state={{ s.state }}; {% endfor %}",
            area=area,
        ),
    ]
    return Request(calls, expect_states(dataset, dataset.entities_by_area[area]))


async def build_list_request(dataset, _clients):
    """List 100 lights or switches with their states."""
    domain = dataset.rng.choice(["light", "switch"])
    members = get_domain_entities(dataset, domain)
    await dataset.toggle_random_entity([entity_id for entity_id in members[:100] if ".filler_" in entity_id])
    calls = [
        *build_shared_calls("list_entities", domain=domain, limit=100),
        (HA_MCP, "ha_search", {"domain_filter": domain, "limit": 100}),
        (ASSIST, LIVE_CONTEXT, {"domain": domain}),
        *build_template_calls(
            "{% for s in states[domain] %}{% if loop.index > 100 %}{% break %}{% endif %}"
            "{{ s.entity_id }} {{ s.name }} state={{ s.state }}; {% endfor %}",
            domain=domain,
        ),
    ]
    return Request(calls, expect_states(dataset, members, min_count=min(100, len(members))))


async def build_summary_request(dataset, _clients):
    """Count the lights or switches by state."""
    domain = dataset.rng.choice(["light", "switch"])
    members = get_domain_entities(dataset, domain)
    await dataset.toggle_random_entity([entity_id for entity_id in members if ".filler_" in entity_id])
    counts = [(state, sum(dataset.states[member] == state for member in members)) for state in ("on", "off")]
    overview = {"domains": domain, "fields": ["domain_stats"], "include_notifications": False}
    calls = [
        *build_shared_calls("domain_summary_tool", domain=domain),
        (HA_MCP, "ha_get_overview", overview),
        *build_template_calls(
            "{% for state, all in states[domain] | groupby('state') %} {{ state }}: {{ all | length }}"
            " {{ all[:3] | map(attribute='name') | list }}{% endfor %}",
            domain=domain,
        ),
    ]
    patterns = [rf"\b{state}\W+{count}\b" for state, count in counts]
    return Request(calls, lambda reply: all(re.search(pattern, reply.text) for pattern in patterns))


async def build_action_request(dataset, _clients):
    """Switch one light."""
    light = dataset.rng.choice(dataset.lights)
    initial_state = dataset.states[light]
    expected = dataset.get_opposite_state(light)
    call = {"domain": "light", "service": f"turn_{expected}", "entity_id": light}
    target = {"action": f"light.turn_{expected}", "target": {"entity_id": light}}
    calls = [
        *build_shared_calls("entity_action", entity_id=light, action=expected),
        (HA_MCP, "ha_call_service", call | {"wait": False}),
        (BUILT_IN, "homeassistant__call_action", target),
        (ASSIST, f"intent__HassTurn{expected.title()}", {"name": dataset.names[light]}),
    ]
    baseline = (build_switch_command(light, expected),)
    return Request(
        calls,
        lambda _: dataset.has_state(light, expected),
        baseline,
        lambda: dataset.set_switch_state(light, initial_state),
    )


async def build_history_request(dataset, _clients):
    """Request one hour of a sensor's history."""
    sensor, values = dataset.rng.choice(list(dataset.histories.items()))
    values.append(dataset.generate_reading())
    # hass-mcp rounds the end of its hour down to a second, so the row is two seconds old.
    await dataset.ha.record_history(sensor, [(time.time() - 2, values[-1])], unit_of_measurement="W")
    start = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    recorder = {"action": "recorder.get_history", "data": {"entity_id": sensor, "start_time": start}}
    calls = [
        *build_shared_calls("get_history", entity_id=sensor, hours=1),
        (HA_MCP, "ha_get_history", {"entity_ids": sensor, "start_time": "1h"}),
        (BUILT_IN, "homeassistant__call_action", recorder),
    ]
    baseline = {"type": "history/history_during_period", "start_time": start, "entity_ids": [sensor]}
    return Request(
        calls, expect_texts(*values), (baseline | {"minimal_response": True, "no_attributes": True},)
    )


async def build_statistics_request(dataset, _clients):
    """Request 30 days of a meter's statistics by day."""
    meter, kwh_per_hour = dataset.rng.choice(list(dataset.meters.items()))
    start = (datetime.now(UTC) - timedelta(days=30)).isoformat()
    period_arguments = {"start_time": start, "period": "day"}
    calls = [
        *build_shared_calls("get_statistics_range", entity_id=meter, **period_arguments),
        (HA_MCP, "ha_get_history", {"entity_ids": meter, "source": "statistics", **period_arguments}),
        (BUILT_IN, "history__get_history", {"statistic_ids": [meter], **period_arguments}),
    ]
    baseline = {
        "type": "recorder/statistics_during_period",
        "statistic_ids": [meter],
        "types": ["change"],
        **period_arguments,
    }
    return Request(
        calls, lambda reply: len(re.findall(rf"\b{24 * kwh_per_hour}\b", reply.text)) >= 29, (baseline,)
    )


async def build_log_request(dataset, _clients):
    """Request one integration's errors from the log."""
    integration, message = (
        dataset.rng.choice(INTEGRATIONS),
        f"No answer after {dataset.generate_reading()} ms",
    )
    await dataset.ha.write_log(message, logger=f"homeassistant.components.{integration}")
    await asyncio.sleep(SETTLE_SECONDS)
    calls = [
        *build_shared_calls("get_error_log", level="ERROR", search_term=integration, lines=20),
        (HA_MCP, "ha_get_logs", {"source": "system", "level": "ERROR", "search": integration}),
        (BUILT_IN, "system_log__get_entries", {"level": "error", "logger": integration}),
    ]
    return Request(calls, expect_texts(message), (GET_LOG_COMMAND,))


async def build_dashboard_read_request(dataset, _clients):
    """Read the dashboard."""
    dataset.dashboard["title"] = f"Bench {dataset.generate_reading()}"
    await dataset.save_dashboard()
    calls = [
        *build_shared_calls("get_dashboard_config", url_path=DASHBOARD_PATH),
        (HA_MCP, "ha_config_get_dashboard", {"url_path": DASHBOARD_PATH}),
    ]
    cards = [card["entity"] for view in dataset.dashboard["views"] for card in view["cards"]]
    return Request(
        calls,
        expect_texts(dataset.dashboard["title"], *cards),
        ({"type": "lovelace/config", "url_path": DASHBOARD_PATH},),
    )


async def build_dashboard_edit_request(dataset, clients):
    """Add one card to the dashboard."""
    view, card = dataset.rng.randrange(3), {"type": "tile", "entity": dataset.rng.choice(dataset.lights)}
    expected = copy.deepcopy(dataset.dashboard)
    dashboard_arguments = {"url_path": DASHBOARD_PATH}
    expected["views"][view]["cards"].append(card)
    await dataset.save_dashboard()
    # ha-mcp has to read the dashboard before it can edit it. That call is not timed.
    read_reply = await clients[HA_MCP].call_tool("ha_config_get_dashboard", dashboard_arguments)
    patch = [{"op": "add", "path": f"/views/{view}/cards/-", "value": card}]
    edit = dashboard_arguments | {"MandatoryBPS": False}
    calls = [
        *build_shared_calls("add_card", **dashboard_arguments, view=view, card=card),
        (
            HA_MCP,
            "ha_config_set_dashboard",
            edit | {"patch": patch, "config_hash": read_reply.data["config_hash"]},
        ),
        (HA_MCP, "ha_config_set_dashboard", edit | {"config": expected}),
    ]

    async def is_correct(_reply):
        return await dataset.ha.send_command("lovelace/config", **dashboard_arguments) == expected

    baseline = (
        {"type": "lovelace/config", **dashboard_arguments},
        {"type": "lovelace/config/save", "config": expected, **dashboard_arguments},
    )
    return Request(calls, is_correct, baseline, dataset.save_dashboard)


REQUESTS = {
    "state": build_state_request,
    "search": build_search_request,
    "area": build_area_request,
    "list": build_list_request,
    "summary": build_summary_request,
    "action": build_action_request,
    "history": build_history_request,
    "statistics": build_statistics_request,
    "log": build_log_request,
    "dashboard read": build_dashboard_read_request,
    "dashboard edit": build_dashboard_edit_request,
}


async def measure_requests(dataset, options, report):
    """Compare the servers on `REQUESTS`, and report their resident memory afterwards."""
    title = f"Requests at {dataset.size:,} entities"
    async for transport, clients in compare_servers(REQUESTS, title, dataset, options, report):
        memory = {server: get_rss_mib(clients[server]) for server in (OURS, HASS_MCP, HA_MCP, SDK_SERVER)}
        row = {"Entities": f"{dataset.size:,}", "Transport": transport}
        row |= {server: f"{mib:.0f}" for server, mib in memory.items()}
        if dataset.size == LARGE_HOME_SIZE:
            row["Against hass-mcp"] = format_target("below", memory[OURS] < memory[HASS_MCP])
            ratio = memory[OURS] / memory[HA_MCP]
            row["Against ha-mcp"] = format_target(f"{ratio:.0%}, at most 55%", ratio <= 0.55)
        report.add_row("Resident memory after the requests (MiB)", row)


SECTION = Section("requests", measure_requests, (SMALL_HOME_SIZE, LARGE_HOME_SIZE))
