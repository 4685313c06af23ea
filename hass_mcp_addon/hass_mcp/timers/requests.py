"""The requests that take `when` and `duration`: `control` and `announce`."""

from dataclasses import replace
from datetime import datetime

from addon_core.errors import InvalidInputError, PermissionDeniedError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.action_plan import ActionPlan
from hass_mcp.actions.announcements import plan_announcement, send_announcement
from hass_mcp.actions.control import execute_action_plan
from hass_mcp.actions.device_planner import is_supported
from hass_mcp.actions.policy import check_service_call
from hass_mcp.actions.preview import preview_action_plan
from hass_mcp.actions.restoration import create_restore_points
from hass_mcp.actions.results import serialize_results
from hass_mcp.hass.services import UnsupportedError
from hass_mcp.language.schedules import Schedule, parse_duration_argument, parse_when
from hass_mcp.matching.models import MatchConstraints
from hass_mcp.timers.durations import check_restore_points, restore_afterwards
from hass_mcp.timers.jobs import plan_request
from hass_mcp.timers.models import AnnouncementJob, ControlJob, ControlRequest, Job, TimerSummary
from hass_mcp.timers.safety import find_timer_refusal
from hass_mcp.timers.store import TimerStore
from hass_mcp.timers.summaries import create_summary, format_names, serialize_timer


async def run_control_request(
    client: ScopedClient,
    store: TimerStore,
    request: ControlRequest,
    *,
    when: str | None,
    duration: str | None,
    dry_run: bool = False,
) -> JsonObject:
    """Match the targets now. Store the plan for `when`, or else execute it, for `duration` if given."""
    await client.index.wait_until_built()
    schedule = _parse_schedule(client, store, when)
    seconds = parse_duration_argument(duration) if duration else None
    if schedule or seconds:
        store.require_scheduler()
    plan = plan_request(client, request)
    if dry_run:
        return await _preview_control(client, ControlJob(request, plan, seconds), schedule)
    if schedule:
        return await _schedule_control(client, store, ControlJob(request, plan, seconds), schedule)
    if seconds is None or all(step.unsupported_reason for step in plan.steps):
        return await execute_action_plan(client, plan)
    async with restore_afterwards(client, store, plan, seconds) as timer:
        reply = await execute_action_plan(client, plan)
    return reply | {"timer": serialize_timer(client, timer)}


async def run_announcement_request(
    client: ScopedClient, store: TimerStore, message: str, constraints: MatchConstraints, when: str | None
) -> JsonObject:
    """Speak `message` on the devices that meet `constraints`, now or at `when`."""
    schedule = _parse_schedule(client, store, when)
    if schedule:
        store.require_scheduler()
    speakers = plan_announcement(client, message, constraints)
    if schedule is None:
        return serialize_results(client, await send_announcement(client, speakers, message))
    summary = create_summary(client, "announce", (speaker.id for speaker in speakers), message)
    return await _add_timer(client, store, summary, AnnouncementJob(message), schedule)


def _parse_schedule(client: ScopedClient, store: TimerStore, when: str | None) -> Schedule | None:
    if not when:
        return None
    return parse_when(when, datetime.fromtimestamp(store.clock.get_time(), client.time_zone))


async def _preview_control(client: ScopedClient, job: ControlJob, schedule: Schedule | None) -> JsonObject:
    if schedule:
        return await preview_action_plan(client, await _check_scheduled_job(client, job, schedule))
    if job.duration and not all(step.unsupported_reason for step in job.plan.steps):
        check_restore_points(client, create_restore_points(client, job.plan), starts_later=False)
    return await preview_action_plan(client, job.plan)


async def _check_scheduled_job(client: ScopedClient, job: ControlJob, schedule: Schedule) -> ActionPlan:
    """Raise if `job` cannot be scheduled. Return its plan without the unsupported steps."""
    plan = await _check_plan(client, job.plan)
    if job.duration:
        if schedule.recurrence and job.duration >= 86_400:
            raise InvalidInputError("Nothing was done: the duration of a repeat must be under 24 hours.")
        check_restore_points(client, create_restore_points(client, plan), starts_later=True)
    return plan


async def _schedule_control(
    client: ScopedClient, store: TimerStore, job: ControlJob, schedule: Schedule
) -> JsonObject:
    plan = await _check_scheduled_job(client, job, schedule)
    has_secret_value = any(
        client.get_entity(step.entity_id).is_secret or any("code" in call.data for call in step.calls)
        for step in plan.steps
    )
    entity_ids = (step.entity_id for step in plan.steps)
    value = None if has_secret_value else job.request.value
    summary = create_summary(client, job.request.action, entity_ids, value)
    reply = await _add_timer(client, store, summary, replace(job, plan=plan), schedule)
    if plan.skipped_names:
        reply["left_alone"] = format_names(plan.skipped_names)
    return reply


async def _check_plan(client: ScopedClient, plan: ActionPlan) -> ActionPlan:
    """Raise now what would be refused on expiry. Return `plan` without its unsupported steps."""
    steps, skipped_names = [], list(plan.skipped_names)
    for step in plan.steps:
        entity_plan = step.resolve_ids(client)
        if not is_supported([entity_plan]):
            skipped_names.append(entity_plan.entity.name)
            continue
        if refusal := await find_timer_refusal(client, entity_plan):
            raise PermissionDeniedError(f"Nothing was done for {entity_plan.entity.name}. {refusal}")
        for action, data in entity_plan.calls:
            check_service_call(client, action, [entity_plan.entity], data)
        steps.append(step)
    if not steps:
        reason = plan.steps[0].unsupported_reason or f"{skipped_names[-1]} does not support that."
        raise UnsupportedError(f"No timer was set. {reason}")
    return ActionPlan(tuple(steps), tuple(skipped_names))


async def _add_timer(
    client: ScopedClient, store: TimerStore, summary: TimerSummary, job: Job, schedule: Schedule
) -> JsonObject:
    timer = store.create_timer(summary, job, schedule)
    await store.add_timer(timer)
    return {"success": True, "timer": serialize_timer(client, timer)}
