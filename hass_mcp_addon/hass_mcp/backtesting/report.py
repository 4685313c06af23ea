"""Serialize a finished simulation as a tool reply. No I/O."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.backtesting.conditions import Condition, Firing
from hass_mcp.backtesting.recording import Interval
from hass_mcp.backtesting.simulation import Simulation
from hass_mcp.backtesting.triggers import Trigger
from hass_mcp.serialization.pagination import paginate

_PAGE_SIZE = 100
_MAX_UNDECIDED_FIRINGS = 10
_MAX_ENTITY_IDS = 5


def serialize_simulation(
    client: ScopedClient, simulation: Simulation, period: Interval, downtimes: Sequence[Interval], offset: int
) -> JsonObject:
    """Return the counts, what could not be evaluated, and the page of runs at `offset`."""
    serialize_firing = partial(_serialize_firing, client)
    undecided_firings = simulation.undecided_firings
    limitations = {
        "not_evaluated": _list_skipped_steps(simulation),
        "missing_history": _list_gaps(client, simulation, period, downtimes),
        "undecided_count": len(undecided_firings),
        "undecided": list(map(serialize_firing, undecided_firings[:_MAX_UNDECIDED_FIRINGS])),
    }
    limitations = {key: value for key, value in limitations.items() if value}
    run_counts = Counter(run.trigger for run in simulation.runs)
    is_evaluated = any(trigger.listeners for trigger in simulation.triggers) or not simulation.triggers
    reply: JsonObject = {
        "start_time": client.format_local_time(period.start),
        "end_time": client.format_local_time(period.end),
        "run_count": len(simulation.runs) if is_evaluated else None,
        "is_complete": not limitations,
        **limitations,
        "triggers": [_serialize_trigger(simulation, item, run_counts[item]) for item in simulation.triggers],
        "conditions": [_serialize_condition(simulation, item) for item in simulation.conditions],
    }
    if limitations:
        reply["note"] = "run_count covers only what could be evaluated. The real number may differ."
    if simulation.already_running_count:
        reply["already_running_count"] = simulation.already_running_count
    page = paginate("runs", simulation.runs, serialize_firing, offset=offset, limit=_PAGE_SIZE)
    return reply | {key: page[key] for key in ("runs", "next_offset") if key in page}


def _serialize_firing(client: ScopedClient, firing: Firing) -> JsonObject:
    fields = {"time": client.format_local_time(firing.time), "trigger": firing.trigger.id}
    if firing.entity_id:
        fields["entity_id"] = firing.entity_id
    return fields


def _serialize_trigger(simulation: Simulation, trigger: Trigger, run_count: int) -> JsonObject:
    fields: JsonObject = {"trigger": trigger.id, "type": trigger.type}
    if trigger.listeners:
        fields |= {"fired_count": simulation.fired_counts[trigger], "run_count": run_count}
    return fields


def _serialize_condition(simulation: Simulation, condition: Condition) -> JsonObject:
    optional_fields = {
        "alias": condition.alias,
        "entity_ids": list(dict.fromkeys(condition.entity_ids))[:_MAX_ENTITY_IDS],
        "unknown_count": simulation.unknown_counts[condition],
    }
    return {
        "condition": condition.index,
        "type": condition.type,
        "blocked_count": simulation.blocked_counts[condition],
        **{key: value for key, value in optional_fields.items() if value},
    }


def _list_skipped_steps(simulation: Simulation) -> list[JsonObject]:
    steps = [
        *((f"trigger/{trigger.index}", trigger.skip_reasons) for trigger in simulation.triggers),
        *((f"condition/{condition.index}", condition.skip_reasons) for condition in simulation.conditions),
        ("mode", simulation.mode.skip_reasons),
    ]
    return [{"step": step, "reason": reason} for step, reasons in steps for reason in reasons]


def _list_gaps(
    client: ScopedClient, simulation: Simulation, period: Interval, downtimes: Sequence[Interval]
) -> list[JsonObject]:
    gaps = [
        ({"entity_id": entity_id}, period.start - history.lookback, history.known_since)
        for entity_id, history in simulation.recording.histories.items()
    ]
    gaps += [({"reason": "Home Assistant was not running."}, *downtime) for downtime in downtimes]
    return [
        fields
        | {"from": client.format_local_time(start), "to": client.format_local_time(min(end, period.end))}
        for fields, start, end in gaps
        if start < end and start < period.end
    ]
