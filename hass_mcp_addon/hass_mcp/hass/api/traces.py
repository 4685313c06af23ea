"""Traces of automation and script runs."""

from typing import Any, NotRequired, TypedDict

from addon_core.json_tree import JsonObject
from hass_mcp.hass.api.base import ApiArea
from hass_mcp.hass.models import Entity


class TraceTimestamps(TypedDict):
    """When a run started and finished, as ISO 8601 in UTC."""

    start: str
    finish: str | None


class TraceSummary(TypedDict):
    """The fields of `trace/list` that the server reads. Only automations have `trigger`."""

    run_id: str
    item_id: str
    state: str
    script_execution: str | None
    last_step: str | None
    timestamp: TraceTimestamps
    trigger: NotRequired[str | None]
    not_triggered: NotRequired[bool]
    error: NotRequired[str]


class TraceStep(TypedDict, total=False):
    """One execution of a trigger, condition or action."""

    timestamp: str
    changed_variables: JsonObject
    result: JsonObject
    error: str
    template_errors: list[str]


class Trace(TraceSummary):
    """The result of `trace/get`. `trace` holds the executions of each step, by the step's path."""

    trace: dict[str, list[TraceStep]]
    config: NotRequired[Any]


class TracesApi(ApiArea):
    """Traces of a visible automation or script, at any access level. Show none to a restricted caller."""

    async def list_traces(self, entity: Entity) -> list[TraceSummary]:
        """Return the stored traces of `entity`."""
        if entity.entry is None:
            return []  # Home Assistant stores no trace for an automation without an id.
        summaries: list[TraceSummary] = await self._send_trace_query(entity, "trace/list")
        return summaries

    async def list_domain_traces(self, domain: str) -> list[TraceSummary]:
        """Return the stored traces of all automations or all scripts. This requires `READ_ALL`."""
        summaries: list[TraceSummary] = await self._transport.send_query("trace/list", domain=domain)
        return summaries

    async def get_trace(self, entity: Entity, run_id: str) -> Trace:
        """Return one trace with its steps and the configuration that ran."""
        trace: Trace = await self._send_trace_query(entity, "trace/get", run_id=run_id)
        return trace

    async def _send_trace_query(self, entity: Entity, command_type: str, **fields: str) -> Any:
        item_id = entity.entry and entity.entry.unique_id
        return await self._transport.send_entity_query(
            [entity], command_type, domain=entity.domain, item_id=item_id, **fields
        )
