"""Undo the last action of a speaker."""

import time
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

from addon_core.errors import NotFoundError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.executor import execute_plan
from hass_mcp.actions.restoration import RestorePoint, plan_restoration_unless_changed
from hass_mcp.actions.results import ActionStatus, serialize_results

UNDO_TIMEOUT = 600
"""Seconds for which an action can be undone."""
_MAX_SPEAKER_COUNT = 100
_MAX_REPLY_BYTES = 2000
_RETRYABLE_OUTCOMES = (ActionStatus.UNAVAILABLE, ActionStatus.FAILED, None)
"""An outcome is `None` after a timeout or a lost connection."""


@dataclass(frozen=True, slots=True)
class RecordedAction:
    """One tool call, and what it changed."""

    tool_name: str
    points: tuple[RestorePoint, ...]
    recorded_at: float
    """On the monotonic clock."""


class ActionHistory:
    """The last action of each speaker, in memory."""

    def __init__(self) -> None:
        self._actions: dict[Hashable, RecordedAction] = {}

    def record_action(self, speaker_key: Hashable, tool_name: str, points: Iterable[RestorePoint]) -> None:
        """Replace the last action of the speaker."""
        self._actions.pop(speaker_key, None)
        self._actions[speaker_key] = RecordedAction(tool_name, tuple(points), time.monotonic())
        if len(self._actions) > _MAX_SPEAKER_COUNT:
            del self._actions[next(iter(self._actions))]

    def pop_action(self, speaker_key: Hashable) -> RecordedAction | None:
        """Remove and return the last action of the speaker, unless it is older than `UNDO_TIMEOUT`."""
        action = self._actions.pop(speaker_key, None)
        if action and time.monotonic() - action.recorded_at <= UNDO_TIMEOUT:
            return action
        return None

    def requeue_action(self, speaker_key: Hashable, action: RecordedAction) -> None:
        """Return a popped action for another attempt, unless the speaker has a newer one."""
        self._actions.setdefault(speaker_key, action)


async def undo_last_action(client: ScopedClient, history: ActionHistory, speaker_key: Hashable) -> JsonObject:
    """Restore what the speaker's last action changed, under the safety policy, and report each entity."""
    action = history.pop_action(speaker_key)
    if action is None:
        raise NotFoundError(
            f"Nothing was undone: this speaker has no action to undo (limit: {UNDO_TIMEOUT // 60} minutes)."
        )
    if not action.points:
        raise NotFoundError(
            f"Nothing was undone: the last call, {action.tool_name}, changed no device's state. "
            "A timer needs cancel_timer, and an edit or an alias needs undo_change."
        )
    all_points = {point.entity_id: point for point in action.points}
    points = {entity_id: point for entity_id, point in all_points.items() if client.find_entity(entity_id)}
    if not points:
        raise client.make_not_found_error("Nothing was undone: the devices can no longer be reached.")
    plans = [plan_restoration_unless_changed(client, point) for point in points.values()]
    try:
        await execute_plan(client, plans)
    finally:
        retryable = tuple(points[plan.entity.id] for plan in plans if plan.outcome in _RETRYABLE_OUTCOMES)
        if retryable:
            history.requeue_action(speaker_key, replace(action, points=retryable))
    reply = serialize_results(client, plans, max_bytes=_MAX_REPLY_BYTES)
    if missing_count := len(all_points) - len(points):
        reply |= {"success": False, "partial": True, "no_longer_reachable": missing_count}
    return reply
