"""Load and explain the stored runs of an automation or a script."""

import asyncio

from addon_core.errors import NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.pagination import take_within_bytes
from addon_core.permissions import Permission
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.trace_explanations import create_trace_explainer
from hass_mcp.hass.api.traces import Trace, TraceSummary
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity
from hass_mcp.serialization.traces import TraceExplainer

_MAX_RUNS = 5
_MAX_NOT_TRIGGERED_TRACES = 2
_MAX_LISTED_RUN_IDS = 50
_MAX_LATEST_STEP_BYTES = 4000
_MAX_SELECTED_STEP_BYTES = 24_000


async def explain_recent_runs(client: ScopedClient, entity: Entity) -> list[JsonObject]:
    """Return the latest runs and changes that did not fire a trigger, newest first.

    The latest run that passed its conditions has its steps.
    """
    summaries = await _list_traces(client, entity)
    triggered = [summary for summary in summaries if not summary.get("not_triggered")]
    not_triggered = [summary for summary in summaries if summary.get("not_triggered")]
    recent_summaries = triggered[-_MAX_RUNS:] + not_triggered[-_MAX_NOT_TRIGGERED_TRACES:]
    recent_summaries.sort(key=lambda summary: summary["timestamp"]["start"], reverse=True)
    explainers = await asyncio.gather(
        *(_load_explainer(client, entity, summary) for summary in recent_summaries)
    )
    runs = [explainer.explain_run() for explainer in explainers]
    for run, explainer, summary in zip(runs, explainers, recent_summaries, strict=True):
        if (summary["last_step"] or "").startswith(("action", "sequence")):
            run |= _serialize_steps(explainer, _MAX_LATEST_STEP_BYTES)
            break
    return runs


async def explain_selected_run(client: ScopedClient, entity: Entity, run_id: str) -> JsonObject:
    """Return the run `run_id` with its steps."""
    summaries = {summary["run_id"]: summary for summary in await _list_traces(client, entity)}
    summary = summaries.get(run_id.strip().lower())
    if summary is None:
        raise NotFoundError(
            f"{entity.id} has no stored run with this run_id. Home Assistant keeps 5 runs by default.",
            run_ids=list(reversed(summaries))[:_MAX_LISTED_RUN_IDS],
        )
    explainer = await _load_explainer(client, entity, summary)
    run = explainer.explain_run() | _serialize_steps(explainer, _MAX_SELECTED_STEP_BYTES)
    return {"entity_id": entity.id, "name": entity.name, "runs": [run]}


def _serialize_steps(explainer: TraceExplainer, max_bytes: int) -> JsonObject:
    steps = explainer.list_executed_steps()
    fields: JsonObject = {"steps": take_within_bytes(steps, max_bytes)}
    if len(fields["steps"]) < len(steps):
        fields["steps_total"] = len(steps)
    return fields


async def _list_traces(client: ScopedClient, entity: Entity) -> list[TraceSummary]:
    client.require_permission(Permission.READ_ALL)
    return await client.api.traces.list_traces(entity)


async def _load_explainer(client: ScopedClient, entity: Entity, summary: TraceSummary) -> TraceExplainer:
    return await create_trace_explainer(client, entity, await _load_trace(client, entity, summary))


async def _load_trace(client: ScopedClient, entity: Entity, summary: TraceSummary) -> Trace:
    try:
        return await client.api.traces.get_trace(entity, summary["run_id"])
    except RequestRejectedError as error:
        if error.reason != "not_found":
            raise
        # A newer run evicted this trace after it was listed.
        return {**summary, "trace": {}, "config": None, "error": "Its steps are no longer kept."}
