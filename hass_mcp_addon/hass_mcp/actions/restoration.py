"""Plan the service calls that return an entity to a snapshot."""

from dataclasses import dataclass, replace
from typing import Self

from addon_core.errors import UnavailableError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.action_plan import ActionPlan, PlanStep
from hass_mcp.actions.groups import expand_groups, get_group_members
from hass_mcp.actions.planner import plan_service_calls
from hass_mcp.actions.results import ActionStatus, EntityPlan
from hass_mcp.actions.service_data import make_service_call
from hass_mcp.domains import get_handler
from hass_mcp.domains.expected_state import ExpectedState
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import ServiceCall, UnsupportedError


@dataclass(frozen=True, slots=True)
class RestorePoint:
    """An entity's snapshots before and after an action."""

    step: PlanStep
    """The action's calls. For a member of a group, it has the member's id."""
    before: JsonObject | None
    """`None` if the entity cannot be restored."""
    after: JsonObject | None = None
    confirmed_at: float | None = None
    """The entity's `last_changed`, if it had finished the action when `after` was taken."""
    context_id: str | None = None
    """The action's context, which Home Assistant also gives to a device's updates in the next seconds."""

    @property
    def entity_id(self) -> str:
        """The id of the entity to restore."""
        return self.step.entity_id

    def record_result(self, client: ScopedClient) -> Self:
        """Return a copy with the entity's state after the action, if that is known."""
        try:
            entity = client.find_entity(self.entity_id)
        except UnavailableError:  # It would replace `OutcomeUnknownError` and claim that nothing was sent.
            return self
        if entity is None:
            return self
        is_confirmed = self._get_expected_state(client, entity).matches(entity) and not _is_moving(entity)
        confirmed_at = entity.last_changed if is_confirmed else None
        return replace(
            self,
            after=_take_snapshot(entity),
            confirmed_at=confirmed_at,
            context_id=_get_user_context_id(entity),
        )

    def has_changed_since(self, client: ScopedClient, entity: Entity) -> bool:
        """Return whether anything but the action itself, which may finish late, has changed `entity`."""
        expected = self._get_expected_state(client, entity)
        if self.confirmed_at is None:
            if _is_moving(entity) or expected.matches(entity):
                return False
        elif entity.last_changed != self.confirmed_at and _get_user_context_id(entity) not in (
            None,
            self.context_id,
        ):
            return True  # Switched off and on again. A restart also resets `last_changed`, without a user.
        current = _take_snapshot(entity)
        if current is None or self.after is None:
            return True
        # A fading light reaches its brightness late, and a device may report more attributes later.
        reached_names = {item.attribute for item in expected.attributes if item.matches(entity)}
        return any(current.get(name) != self.after[name] for name in self.after.keys() - reached_names)

    def _get_expected_state(self, client: ScopedClient, entity: Entity) -> ExpectedState:
        return ExpectedState.from_calls(entity, self.step.resolve_ids(client).calls)


def create_restore_points(client: ScopedClient, plan: ActionPlan) -> list[RestorePoint]:
    """Take the snapshots before `plan` runs. A group's members may differ, so each gets its own."""
    points: dict[str, RestorePoint] = {}
    for step in plan.steps:
        if step.unsupported_reason:
            continue
        target = client.get_entity(step.entity_id)
        points |= {point.entity_id: point for point in _create_target_points(client, target, step)}
    return list(points.values())


def _create_target_points(client: ScopedClient, target: Entity, step: PlanStep) -> list[RestorePoint]:
    members: set[Entity] = set()
    member_calls = step.calls
    if target.domain == "scene":
        members, member_calls = expand_groups(client, set(client.get_scene_members(target))), ()
    elif target.domain != "media_player":  # Its members are the speakers that play along with it.
        members = get_group_members(client, target)
    leaves = sorted((member for member in members if not member.member_ids), key=lambda leaf: leaf.id)
    points = [
        RestorePoint(replace(step, entity_id=leaf.id, calls=member_calls), _take_snapshot(leaf))
        for leaf in client.filter_exposed(leaves)
    ]
    if leaves and len(points) == len(leaves):
        return points
    # Unexposed members can be reached only through their group, which gives them all one state.
    snapshot = _take_snapshot(target)
    if snapshot and all(_take_snapshot(leaf) == _take_snapshot(leaves[0]) for leaf in leaves):
        return [RestorePoint(step, snapshot)]
    return [*points, RestorePoint(step, None)]


def plan_restoration_unless_changed(client: ScopedClient, point: RestorePoint) -> EntityPlan:
    """Return the plan that restores `point`, or one with the outcome `skipped` if it has changed since.

    Raises `NotFoundError` if the entity is no longer visible.
    """
    entity = client.get_entity(point.entity_id)
    if not entity.is_available:
        return EntityPlan(entity, outcome=ActionStatus.UNAVAILABLE, reason="It is unavailable.")
    if point.before is None:
        return EntityPlan(entity, outcome=ActionStatus.UNSUPPORTED, reason="Its state cannot be restored.")
    if _take_snapshot(entity) != point.before and point.has_changed_since(client, entity):
        return EntityPlan(entity, outcome=ActionStatus.SKIPPED, reason="It has been changed since.")
    return plan_restoration(client, entity, point.before)


def plan_restoration(client: ScopedClient, entity: Entity, snapshot: JsonObject) -> EntityPlan:
    """Return the plan that restores `snapshot`, a result of `DomainHandler.take_snapshot`.

    The plan is never explicit, so the safety policy applies as to a bulk request.
    """
    calls: list[ServiceCall] = []
    for step in get_handler(entity.domain).get_restore_steps(entity, snapshot):
        if isinstance(step, str):
            verb_plan = plan_service_calls(client, entity, step)
            if verb_plan.outcome:
                return verb_plan
            calls += verb_plan.calls
            continue
        try:
            calls.append(make_service_call(client, entity, step))
        except UnsupportedError as error:
            return EntityPlan(entity, outcome=ActionStatus.UNSUPPORTED, reason=str(error))
    if not calls:
        return EntityPlan(entity, outcome=ActionStatus.ALREADY)
    return EntityPlan(entity, calls)


def _take_snapshot(entity: Entity) -> JsonObject | None:
    return get_handler(entity.domain).take_snapshot(entity)


def _is_moving(entity: Entity) -> bool:
    return entity.state in get_handler(entity.domain).transitional_states


def _get_user_context_id(entity: Entity) -> str | None:
    """Return the context id of the entity's last update, if a user caused it."""
    if isinstance(entity.context, dict) and entity.context.get("user_id"):
        return str(entity.context["id"])
    return None
