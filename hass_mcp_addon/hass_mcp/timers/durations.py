"""Store the timer that ends a duration."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from addon_core.errors import AddonError, OutcomeUnknownError, PermissionDeniedError
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.action_plan import ActionPlan
from hass_mcp.actions.restoration import RestorePoint, create_restore_points
from hass_mcp.actions.security import state_may_open
from hass_mcp.hass.services import UnsupportedError
from hass_mcp.language.schedules import Schedule
from hass_mcp.timers.models import Outcome, RestoreJob, RunResult, Timer, TimerFile
from hass_mcp.timers.safety import SECURITY_REFUSAL
from hass_mcp.timers.store import TimerStore
from hass_mcp.timers.summaries import create_summary


def check_restore_points(client: ScopedClient, points: list[RestorePoint], *, starts_later: bool) -> None:
    """Raise unless a timer can and may restore `points`."""
    for point in points:
        entity = client.get_entity(point.entity_id)
        # The state before a later start is unknown, so it may be open.
        if state_may_open(client, entity, None if starts_later else point.before):
            raise PermissionDeniedError(
                f"Nothing was done: the end of the duration could open {entity.name}. {SECURITY_REFUSAL}"
            )
        if point.before is None and entity.is_available:
            raise UnsupportedError(
                f"Nothing was done: the state of {entity.name} cannot be restored, so it takes no duration. "
                "Send the action without duration, and the opposite action with when."
            )


@asynccontextmanager
async def restore_afterwards(
    client: ScopedClient, store: TimerStore, plan: ActionPlan, seconds: float, *, is_limited: bool = True
) -> AsyncIterator[Timer]:
    """Yield the timer that reverts `plan` after `seconds`. The body must execute `plan`.

    The timer is stored first, so that a crash cannot leave a device running.
    """
    points = _inherit_snapshots(client, create_restore_points(client, plan), await store.read_file())
    check_restore_points(client, points, starts_later=False)
    points = [point for point in points if point.before is not None]
    if not points:
        raise AddonError("Nothing was done: the device is unavailable.")
    summary = create_summary(client, "restore", (point.entity_id for point in points))
    schedule = Schedule(store.clock.get_time() + seconds, is_delay=True)
    timer = store.create_timer(summary, RestoreJob(tuple(points)), schedule)
    await store.add_timer(timer, is_limited=is_limited)
    with store.lock_timer(timer.id):  # A short duration must not end while its action is running.
        try:
            yield timer
        except OutcomeUnknownError:
            raise
        except AddonError:
            await store.update_file(lambda file: file.timers.pop(timer.id, None))
            raise
        job = RestoreJob(tuple(point.record_result(client) for point in points))
        await store.update_file(lambda file: _replace_earlier_durations(file, timer.id, job))


def _inherit_snapshots(
    client: ScopedClient, points: list[RestorePoint], file: TimerFile
) -> list[RestorePoint]:
    """Make a second duration extend a running one, by returning to the state from before the first."""
    earlier_points = {
        point.entity_id: point
        for timer in file.timers.values()
        if isinstance(timer.job, RestoreJob)
        for point in timer.job.points
    }
    inherited_points = []
    for point in points:
        earlier = earlier_points.get(point.entity_id)
        if earlier and not earlier.has_changed_since(client, client.get_entity(point.entity_id)):
            inherited_points.append(replace(point, before=earlier.before))
        else:
            inherited_points.append(point)
    return inherited_points


def _replace_earlier_durations(file: TimerFile, timer_id: str, job: RestoreJob) -> None:
    entity_ids = {point.entity_id for point in job.points}
    for timer in list(file.timers.values()):
        if timer.id == timer_id:
            timer.job = job
        elif isinstance(timer.job, RestoreJob):
            if points := tuple(point for point in timer.job.points if point.entity_id not in entity_ids):
                set_restore_points(timer, points)
            else:
                file.add_record(timer, RunResult(Outcome.CANCELLED, f"Replaced by {timer_id}."))
                del file.timers[timer.id]


def set_restore_points(timer: Timer, points: tuple[RestorePoint, ...]) -> None:
    """Limit the end of a duration to `points`, which are some of its own."""
    timer.job = RestoreJob(points)
    names = {point.entity_id: timer.summary.names[point.entity_id] for point in points}
    timer.summary = replace(timer.summary, names=names)
