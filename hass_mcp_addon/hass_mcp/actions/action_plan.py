"""The result of planning: service calls by entity id, which can be stored, shown or executed."""

from dataclasses import dataclass
from typing import Self

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.results import ActionStatus, EntityPlan
from hass_mcp.hass.services import ServiceCall, find_service


@dataclass(frozen=True, slots=True)
class PlannedCall:
    """One service call, without its target."""

    domain: str
    service: str
    data: JsonObject


@dataclass(frozen=True, slots=True)
class PlanStep:
    """The calls for one entity, in order."""

    entity_id: str
    calls: tuple[PlannedCall, ...]
    unsupported_reason: str | None = None
    is_explicit: bool = False
    """Whether the request named the entity by itself, which the safety policy requires for opening."""

    @classmethod
    def from_entity_plan(cls, plan: EntityPlan) -> Self:
        """Replace the live objects of a plan that has not been executed with their ids."""
        calls = tuple(PlannedCall(action.domain, action.service, data) for action, data in plan.calls)
        return cls(plan.entity.id, calls, plan.reason, plan.is_explicit)

    def resolve_ids(self, client: ScopedClient) -> EntityPlan:
        """Return the plan for the executor. Raises `NotFoundError` if the entity is no longer visible."""
        entity = client.get_entity(self.entity_id)
        if self.unsupported_reason:
            return EntityPlan(entity, outcome=ActionStatus.UNSUPPORTED, reason=self.unsupported_reason)
        calls = []
        for call in self.calls:
            action = find_service(client.services, call.domain, call.service)
            if action is None:
                reason = f"The service {call.domain}.{call.service} no longer exists."
                return EntityPlan(entity, outcome=ActionStatus.UNSUPPORTED, reason=reason)
            calls.append(ServiceCall(action, dict(call.data)))
        return EntityPlan(entity, calls, is_explicit=self.is_explicit)


@dataclass(frozen=True, slots=True)
class ActionPlan:
    """Everything that one request will do."""

    steps: tuple[PlanStep, ...]
    skipped_names: tuple[str, ...] = ()
    """The devices that a bulk request deliberately leaves as they are."""
