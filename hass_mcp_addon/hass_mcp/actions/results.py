"""The plan and outcome for each entity, and the reply that reports them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from addon_core.errors import AddonError, PermissionDeniedError
from addon_core.json_tree import JsonObject
from addon_core.pagination import take_within_bytes
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import ServiceCall, UnsupportedError
from hass_mcp.serialization.entities import serialize_for_speech

_DEFAULT_MAX_BYTES = 28_000


class ActionStatus(StrEnum):
    """The `outcome` of an entity in a reply."""

    CHANGED = "changed"
    ALREADY = "already"
    SENT = "sent"
    UNAVAILABLE = "unavailable"
    UNSUPPORTED = "unsupported"
    SKIPPED = "skipped"
    REFUSED = "refused"
    FAILED = "failed"


@dataclass(slots=True)
class EntityPlan:
    """The service calls for one entity, in order, and their outcome once it is known."""

    entity: Entity
    calls: Sequence[ServiceCall] = ()
    outcome: ActionStatus | None = None
    reason: str | None = None
    failed_in_batch: bool = False
    """The failed call had several targets, so `reason` may concern another entity."""
    is_explicit: bool = False
    """The request named this entity by itself, with an explicit verb. See `mark_explicit`."""

    @property
    def has_succeeded(self) -> bool:
        """Whether `outcome` counts as a success."""
        return self.outcome in (ActionStatus.CHANGED, ActionStatus.ALREADY, ActionStatus.SENT)


@dataclass(slots=True)
class ExecutionReport:
    """The executed plans, and the merged response data of their service calls."""

    plans: list[EntityPlan]
    response: JsonObject = field(default_factory=dict)


def mark_explicit(plans: Sequence[EntityPlan], verb: str) -> None:
    """Record that the request named one device by its name or id, which level `home` requires for opening.

    Do not call it for an area, a floor, a label, a list or "all", even if only one entity matched.
    """
    if len(plans) == 1 and not verb.startswith("toggle"):
        plans[0].is_explicit = True


def serialize_results(
    client: ScopedClient,
    plans: Sequence[EntityPlan],
    key: str = "entities",
    max_bytes: int = _DEFAULT_MAX_BYTES,
) -> JsonObject:
    """Return a reply with the outcomes under `key`, failures first. Raises if every plan failed."""
    ordered_plans = sorted(plans, key=lambda plan: (plan.has_succeeded, plan.outcome is ActionStatus.ALREADY))
    rows = take_within_bytes((_serialize_outcome(client, plan) for plan in ordered_plans), max_bytes)
    reply: JsonObject = {key: rows}
    if len(rows) < len(plans):
        reply |= {"total": len(plans), "outcomes": Counter(str(plan.outcome) for plan in plans)}
    failures = [plan for plan in plans if not plan.has_succeeded]
    if not failures:
        return {"success": True} | reply
    if len(failures) < len(plans):
        return {"success": False, "partial": True} | reply
    first_failure = failures[0]
    if first_failure.outcome is ActionStatus.UNSUPPORTED:
        raise UnsupportedError(str(first_failure.reason), **reply)
    message = f"{first_failure.entity.name}: {first_failure.reason}"
    if first_failure.outcome is ActionStatus.REFUSED:
        raise PermissionDeniedError(message, **reply)
    raise AddonError(message, **reply)


def classify_reply(reply: JsonObject) -> str:
    """Return `ok`, `partial`, `failed`, or `sent` if the effect of an action was not confirmed."""
    if reply.get("partial"):
        return "partial"
    if reply.get("success") is False:
        return "failed"
    rows = [reply, *(row for value in reply.values() if isinstance(value, list) for row in value)]
    outcomes = [row.get("outcome") for row in rows if isinstance(row, dict)]
    if ActionStatus.SENT in outcomes or ActionStatus.SENT in reply.get("outcomes", ()):
        return "sent"
    return "ok"


def _serialize_outcome(client: ScopedClient, plan: EntityPlan) -> JsonObject:
    row = serialize_for_speech(client, plan.entity)
    row["outcome"] = plan.outcome
    if plan.reason:
        row["reason"] = plan.reason
    return row
