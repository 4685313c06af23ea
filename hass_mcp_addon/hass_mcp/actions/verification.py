"""Determine the outcome of an entity's service calls from the mirror."""

from typing import Any

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.results import ActionStatus, EntityPlan
from hass_mcp.domains import get_handler
from hass_mcp.domains.expected_state import ExpectedState


class StateVerifier:
    """Compares an entity with its expected state and an earlier snapshot. Create it before sending."""

    def __init__(self, client: ScopedClient, plan: EntityPlan) -> None:
        self._plan = plan
        self._entity = plan.entity
        self._handler = get_handler(plan.entity.domain)
        self._members = client.get_affected_members(plan.entity)
        self._expected = ExpectedState.from_calls(plan.entity, plan.calls)
        self._initial_snapshot = self._take_snapshot()
        self._initial_update_time = plan.entity.last_updated

    def _take_snapshot(self) -> tuple[Any, ...]:
        return self._expected.read_affected_values(self._entity), [member.state for member in self._members]

    @property
    def _has_changed(self) -> bool:
        return self._take_snapshot() != self._initial_snapshot

    @property
    def _is_in_transition(self) -> bool:
        return self._entity.state in self._handler.transitional_states

    @property
    def _is_in_failure_state(self) -> bool:
        return self._entity.state in self._handler.failure_states

    @property
    def _is_confirmed(self) -> bool:
        if not self._expected.is_known:
            return False
        if self._handler.has_slow_transitions and self._is_in_transition and self._has_changed:
            return True
        return self._expected.matches(self._entity) and (not self._expected.is_partial or self._has_changed)

    @property
    def is_settled(self) -> bool:
        """Whether the outcome is final, so that there is no reason to wait for further state changes."""
        if self._plan.reason or not self._expected.is_known or self._is_confirmed:
            return True
        return self._is_in_failure_state and self._entity.last_updated != self._initial_update_time

    def record_outcome(self) -> None:
        """Set the plan's `outcome` and `reason` from the entity's current state."""
        self._plan.outcome, self._plan.reason = self._determine_outcome()

    def _determine_outcome(self) -> tuple[ActionStatus, str | None]:
        # The error of a batch does not identify an entity, so it does not apply to a confirmed one.
        if self._plan.reason and not (self._plan.failed_in_batch and self._is_confirmed):
            return ActionStatus.FAILED, self._plan.reason
        if self._is_in_failure_state:
            return ActionStatus.FAILED, f"It is {self._entity.state}."
        if self._entity.attributes.get("assumed_state"):
            return ActionStatus.SENT, "This device does not report its state."
        if not self._expected.is_known:
            return self._determine_unverified_status(), None
        if self._is_confirmed:
            return ActionStatus.CHANGED if self._has_changed else ActionStatus.ALREADY, None
        if self._has_changed and not self._is_in_transition and self._expected.matches_state(self._entity):
            return ActionStatus.CHANGED, "Not exactly as asked."
        return ActionStatus.SENT, "The device has not confirmed it yet."

    def _determine_unverified_status(self) -> ActionStatus:
        if self._has_changed:
            return ActionStatus.CHANGED
        if self._entity.state in self._handler.running_states:
            return ActionStatus.ALREADY
        return ActionStatus.SENT
