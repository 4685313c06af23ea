"""Collect the restore points of everything that one request executes, whichever tool it uses."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.action_plan import ActionPlan, PlanStep
from hass_mcp.actions.restoration import RestorePoint, create_restore_points
from hass_mcp.actions.results import ActionStatus, EntityPlan

_collected_points: ContextVar[list[RestorePoint] | None] = ContextVar("collected_points", default=None)


@contextmanager
def collect_restore_points() -> Iterator[list[RestorePoint]]:
    """Yield a list that receives a point for each entity that `execute_plan` changes inside the block."""
    points: list[RestorePoint] = []
    with _collected_points.set(points):
        yield points


@contextmanager
def record_changes(client: ScopedClient, plans: list[EntityPlan]) -> Iterator[None]:
    """Report what `plans` change inside the block to `collect_restore_points`, even if the block raises."""
    collected_points = _collected_points.get()
    if collected_points is None:
        yield
        return
    pending_points = [
        (plan, point)
        for plan in plans
        if not all(call.action.is_response_only for call in plan.calls)
        for point in create_restore_points(client, ActionPlan((PlanStep.from_entity_plan(plan),)))
    ]
    try:
        yield
    finally:
        for plan, point in pending_points:
            finished_point = point.record_result(client)
            if _may_have_changed(plan, finished_point):
                collected_points.append(finished_point)


def _may_have_changed(plan: EntityPlan, point: RestorePoint) -> bool:
    if point.before != point.after:
        return True
    if plan.outcome in (ActionStatus.FAILED, ActionStatus.ALREADY):
        return False
    return point.before is None or point.confirmed_at is None
