"""Refine the plans for a verb with data that the mirror lacks: to-do items and a script's configuration."""

from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.results import ActionStatus, EntityPlan
from hass_mcp.hass.services import ServiceCall, find_service


async def refine_plans(client: ScopedClient, plans: list[EntityPlan]) -> None:
    """Update `plans` in place. Call it between `plan_service_calls` and `execute_plan`."""
    for plan in plans:
        if plan.outcome or len(plan.calls) != 1 or not plan.entity.is_available:
            continue
        action = str(plan.calls[0].action)
        if action in ("todo.update_item", "todo.remove_item"):
            await _select_todo_item(client, plan)
        elif action == "script.turn_on":
            await _request_script_response(client, plan)


async def _select_todo_item(client: ScopedClient, plan: EntityPlan) -> None:
    """Address the item by its id. Home Assistant takes the first of that text, even a completed one."""
    action, data = plan.calls[0]
    name = data.get("item")
    if not isinstance(name, str):
        return
    response = await client.api.services.call_query_service(plan.entity, "todo.get_items", {})
    items = _find_todo_items(response["items"], name)
    if not items:
        return
    new_status = data.get("status")
    preferred_status = "completed" if new_status == "needs_action" else "needs_action"
    item = min(items, key=lambda item: (item.get("status") != preferred_status, item["summary"] != name))
    if item.get("status") == new_status and data.keys() == {"item", "status"}:
        plan.outcome = ActionStatus.ALREADY
    plan.calls = [ServiceCall(action, data | {"item": item.get("uid") or item["summary"]})]


def _find_todo_items(items: list[JsonObject], name: str) -> list[JsonObject]:
    key = make_lookup_key(name) or name
    return [item for item in items if (make_lookup_key(item["summary"]) or item["summary"]) == key]


async def _request_script_response(client: ScopedClient, plan: EntityPlan) -> None:
    """Call a script that returns a response through its own service, which waits for the response."""
    entity = plan.entity
    action = entity.entry and find_service(client.services, "script", entity.entry.unique_id)
    if action and await client.api.automation.has_script_response(entity):
        plan.calls = [ServiceCall(action, plan.calls[0].data.get("variables", {}))]
