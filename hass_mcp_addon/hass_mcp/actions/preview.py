"""The reply of a dry run: what a plan would do, after the same checks as an execution."""

from collections import Counter

from addon_core.json_tree import JsonObject
from addon_core.pagination import take_within_bytes
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.action_plan import ActionPlan
from hass_mcp.actions.control import serialize_skipped
from hass_mcp.actions.executor import check_plans
from hass_mcp.actions.refinement import refine_plans
from hass_mcp.actions.results import EntityPlan
from hass_mcp.serialization.entities import serialize_for_speech

_PLANNED = "planned"
_MAX_REPLY_BYTES = 3000


async def preview_action_plan(client: ScopedClient, plan: ActionPlan) -> JsonObject:
    """Return each entity's services, or why it would get none, failures first. Changes nothing."""
    entity_plans = [step.resolve_ids(client) for step in plan.steps]
    await refine_plans(client, entity_plans)
    await check_plans(client, entity_plans)
    entity_plans.sort(key=lambda entity_plan: entity_plan.outcome is None)
    rows = [_serialize_plan(client, entity_plan) for entity_plan in entity_plans]
    reply: JsonObject = {"dry_run": True, "entities": take_within_bytes(rows, _MAX_REPLY_BYTES)}
    if len(reply["entities"]) < len(rows):
        reply |= {"total": len(rows), "outcomes": Counter(row["outcome"] for row in rows)}
    return reply | serialize_skipped(plan.skipped_names)


def _serialize_plan(client: ScopedClient, plan: EntityPlan) -> JsonObject:
    row = serialize_for_speech(client, plan.entity)
    row["outcome"] = str(plan.outcome or _PLANNED)
    if plan.reason:
        row["reason"] = plan.reason
    if plan.outcome is None:
        # The service data is omitted, because it may contain a code.
        row["services"] = [str(call.action) for call in plan.calls]
    return row
