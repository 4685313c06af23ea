"""Verify a run of an automation or script from its trace. Home Assistant reports no failure to the caller."""

import asyncio

from addon_core.errors import AddonError
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.policy import find_script_entity
from hass_mcp.actions.results import ActionStatus, EntityPlan
from hass_mcp.actions.trace_explanations import create_trace_explainer
from hass_mcp.hass.api.traces import Trace, TraceSummary

RUN_TIMEOUT = 0.5
"""Seconds to wait for a script that runs in the background. A longer run is reported as still running."""

_RUN_SERVICES = ("automation.trigger", "script.turn_on")
_FAILURE_REASONS = frozendict(
    {
        "failed_conditions": "It did not run, because a condition is false.",
        "failed_max_runs": "It did not run, because too many runs are in progress.",
        "disallowed_recursion_detected": "It did not run, because it would call itself.",
        "cancelled": "The run was stopped before its end.",
    }
)


class RunVerifier:
    """Finds the trace that a plan's call adds, and corrects the plan's outcome with it."""

    def __init__(self, client: ScopedClient, plan: EntityPlan) -> None:
        self._client = client
        self._plan = plan
        self._entity = plan.entity
        self._initial_run_count = self._get_run_count()
        self._known_run_ids: set[str] | None = None

    async def record_known_runs(self) -> None:
        """Remember the existing traces. Call it before sending."""
        if self._client.is_admin:
            summaries = await self._client.api.traces.list_traces(self._entity)
            self._known_run_ids = {summary["run_id"] for summary in summaries}

    async def correct_outcome(self) -> None:
        """Replace a successful outcome, which only says that the run started, with the run's result."""
        plan = self._plan
        if not plan.has_succeeded:
            return
        if self._known_run_ids is None:
            plan.outcome = ActionStatus.SENT
            plan.reason = "Reading the run's result needs the token of an administrator."
            return
        try:
            plan.outcome, plan.reason = await self._determine_outcome(self._known_run_ids)
        except AddonError as error:
            # The call was sent, so the request must not fail in a way that invites a retry.
            plan.outcome, plan.reason = ActionStatus.SENT, f"The run's result is unknown: {error}"

    def _get_run_count(self) -> int:
        return int(self._entity.attributes.get("current") or 0)

    async def _determine_outcome(self, known_run_ids: set[str]) -> tuple[ActionStatus, str | None]:
        await self._client.wait_until(lambda: self._get_run_count() <= self._initial_run_count, RUN_TIMEOUT)
        summaries = await self._client.api.traces.list_traces(self._entity)
        new_runs = [run for run in summaries if run["run_id"] not in known_run_ids and _is_manual_run(run)]
        if len(new_runs) != 1:
            return ActionStatus.SENT, "It was started, but no trace shows the run's result."
        run = new_runs[0]
        execution = run["script_execution"]
        if run["state"] != "stopped":
            return ActionStatus.CHANGED, "It has started and is still running."
        if execution == "failed_single":
            return ActionStatus.ALREADY, "It is already running, so it was not started again."
        if execution in _FAILURE_REASONS:
            return ActionStatus.FAILED, _FAILURE_REASONS[execution]
        if execution == "finished" and "error" not in run:
            return ActionStatus.CHANGED, None
        trace = await self._client.api.traces.get_trace(self._entity, run["run_id"])
        location = f" at {run['last_step']}" if run["last_step"] else ""
        explanation = await self._explain_trace(trace)
        if _has_failed(trace):
            return ActionStatus.FAILED, f"The run failed{location}.{explanation}"
        return ActionStatus.CHANGED, f"The run stopped early{location}.{explanation}"

    async def _explain_trace(self, trace: Trace) -> str:
        if self._client.is_restricted:
            return ""  # A trace quotes the configuration and unexposed entities.
        try:
            run = (await create_trace_explainer(self._client, self._entity, trace)).explain_run()
        except AddonError:
            return ""  # The outcome is known, even if the secrets that its explanation may quote are not.
        return "".join(f" {reason}" for reason in run.get("why", [])[-1:])


async def create_run_verifiers(client: ScopedClient, plans: list[EntityPlan]) -> list[RunVerifier]:
    """Return a verifier for each plan that runs an automation or a script. Call it before sending."""
    verifiers = [RunVerifier(client, plan) for plan in plans if _starts_run(client, plan)]
    await asyncio.gather(*(verifier.record_known_runs() for verifier in verifiers))
    return verifiers


def _starts_run(client: ScopedClient, plan: EntityPlan) -> bool:
    return any(
        str(action) in _RUN_SERVICES
        or (str(action) == "script.toggle" and plan.entity.state == "off")
        or find_script_entity(client, action)
        for action, _ in plan.calls
    )


def _is_manual_run(run: TraceSummary) -> bool:
    return not run.get("trigger") and not run.get("not_triggered")


def _has_failed(trace: Trace) -> bool:
    """Tell an error, a timeout and a `stop` with `error` from a false condition, which also aborts a run."""
    if "error" in trace:
        return True
    last_executions = trace["trace"].get(trace["last_step"] or "") or [{}]
    return "error" in last_executions[-1] or bool(last_executions[-1].get("result", {}).get("error"))
