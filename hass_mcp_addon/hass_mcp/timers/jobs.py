"""Run the job of an expired timer, with exposure and the safety policy as they are now."""

from collections.abc import Iterable
from contextlib import AsyncExitStack, suppress
from dataclasses import replace

from addon_core.errors import AddonError
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.action_plan import ActionPlan
from hass_mcp.actions.announcements import send_announcement
from hass_mcp.actions.control import plan_control
from hass_mcp.actions.executor import execute_plan
from hass_mcp.actions.refinement import refine_plans
from hass_mcp.actions.restoration import plan_restoration_unless_changed
from hass_mcp.actions.results import ActionStatus, EntityPlan
from hass_mcp.timers.durations import restore_afterwards
from hass_mcp.timers.models import (
    AnnouncementJob,
    ControlJob,
    ControlRequest,
    Outcome,
    RestoreJob,
    RunResult,
    Timer,
)
from hass_mcp.timers.safety import find_timer_refusal
from hass_mcp.timers.store import TimerStore

_MAX_REASONS = 3


def plan_request(client: ScopedClient, request: ControlRequest) -> ActionPlan:
    """Match and plan `request`, without I/O."""
    return plan_control(
        client, request.action, request.constraints, request.value, request.data, request.exclude
    )


async def run_job(client: ScopedClient, store: TimerStore, timer: Timer) -> RunResult:
    """Run the job of `timer` on those of its entities that are still visible."""
    names = timer.summary.names
    await client.refresh_exposure(filter(None, map(client.find_entity, names)))
    plans: list[EntityPlan] = []
    match timer.job:
        case ControlJob() as job:
            plans = await _run_control_job(client, store, job)
        case RestoreJob(points):
            plans = [
                plan_restoration_unless_changed(client, point)
                for point in points
                if client.find_entity(point.entity_id)
            ]
            await _execute_safely(client, plans)
        case AnnouncementJob(message):
            plans = await send_announcement(
                client, list(filter(None, map(client.find_entity, names))), message
            )
    planned_ids = {plan.entity.id for plan in plans}
    return _summarize_plans(
        plans, [name for entity_id, name in names.items() if entity_id not in planned_ids]
    )


async def _run_control_job(client: ScopedClient, store: TimerStore, job: ControlJob) -> list[EntityPlan]:
    plan = _refresh_plan(client, job)
    plans = [step.resolve_ids(client) for step in plan.steps]
    async with AsyncExitStack() as stack:
        if job.duration and plans:
            await stack.enter_async_context(
                restore_afterwards(client, store, plan, job.duration, is_limited=False)
            )
        await _execute_safely(client, plans)
    return plans


def _refresh_plan(client: ScopedClient, job: ControlJob) -> ActionPlan:
    """Plan the stored entities again, because the calls for "+10" or "toggle" depend on the current state.

    If the words no longer match an entity, for example after a rename, its stored calls apply.
    """
    current_steps = {}
    with suppress(AddonError):
        current_steps = {step.entity_id: step for step in plan_request(client, job.request).steps}
    steps = (current_steps.get(step.entity_id, step) for step in job.plan.steps)
    return ActionPlan(
        tuple(replace(step, is_explicit=False) for step in steps if client.find_entity(step.entity_id))
    )


async def _execute_safely(client: ScopedClient, plans: list[EntityPlan]) -> None:
    await refine_plans(client, plans)
    for plan in plans:
        if refusal := await find_timer_refusal(client, plan):
            plan.outcome, plan.reason = ActionStatus.REFUSED, refusal
    await execute_plan(client, plans)


def _summarize_plans(plans: list[EntityPlan], missing_names: list[str]) -> RunResult:
    failures = [plan for plan in plans if not plan.has_succeeded and plan.outcome is not ActionStatus.SKIPPED]
    if failures or missing_names:
        reasons = [f"{name}: It no longer exists or is no longer exposed." for name in missing_names]
        return RunResult(Outcome.FAILED, " ".join([*reasons, *_format_reasons(failures)][:_MAX_REASONS]))
    reason = " ".join(_format_reasons(plans)[:_MAX_REASONS]) or None
    if all(plan.outcome is ActionStatus.SKIPPED for plan in plans):
        return RunResult(Outcome.SKIPPED, reason)
    if any(plan.outcome is ActionStatus.SENT and plan.reason for plan in plans):
        return RunResult(Outcome.UNCONFIRMED, reason)
    return RunResult(Outcome.DONE, reason)


def _format_reasons(plans: Iterable[EntityPlan]) -> list[str]:
    return [f"{plan.entity.name}: {plan.reason}" for plan in plans if plan.reason]
