"""The safety policy for the steps of scripts and triggered automations."""

from collections.abc import Iterator

from addon_core.entity_ids import find_entity_ids
from addon_core.errors import PermissionDeniedError
from addon_core.json_tree import JsonObject, iter_strings
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.groups import expand_groups
from hass_mcp.actions.results import ActionStatus, EntityPlan
from hass_mcp.actions.security import may_open_secured_entity
from hass_mcp.configuration.references import ACTION_KEYS, is_template
from hass_mcp.configuration.script_actions import TARGET_CONTAINER_KEYS, iter_steps
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import TARGET_KEYS, ServiceCall, ServiceDescription

_INDIRECT_REFUSAL = (
    "Nothing was sent, because its steps could open, unlock or disarm something. Request it by its own name."
)
_UNREADABLE_REFUSAL = "Only an administrator's token can check that its steps unlock or open nothing."
_TEMPLATED_SERVICE = "unknown"


async def refuse_indirect_scripts(client: ScopedClient, plans: list[EntityPlan]) -> None:
    """At level `home`, refuse the `plans` that run a script which could open and was not named by itself."""
    if not client.is_restricted:
        return
    for plan in plans:
        is_named = plan.is_explicit and not plan.entity.member_ids
        if plan.outcome or is_named or not _find_started_scripts(client, plan):
            continue
        if refusal := await find_opening_refusal(client, plan, _INDIRECT_REFUSAL):
            plan.outcome, plan.reason = ActionStatus.REFUSED, refusal


async def find_opening_refusal(client: ScopedClient, plan: EntityPlan, refusal: str) -> str | None:
    """Return `refusal` if `plan` or a step that it runs could open, unlock or disarm anything.

    Steps that cannot be read are refused too, with another message.
    """
    try:
        if await _may_open(client.create_policy_client(), plan, set()):
            return refusal
    except PermissionDeniedError, RequestRejectedError:
        return _UNREADABLE_REFUSAL
    return None


async def _may_open(client: ScopedClient, plan: EntityPlan, visited_ids: set[str]) -> bool:
    if may_open_secured_entity(client, plan):
        return True
    for script in _find_started_scripts(client, plan):
        if script.id not in visited_ids and await _steps_may_open(client, script, visited_ids):
            return True
    return False


async def _steps_may_open(client: ScopedClient, script: Entity, visited_ids: set[str]) -> bool:
    visited_ids.add(script.id)
    config = await client.api.automation.get_loaded_config(script)
    if blueprint := config.get("use_blueprint"):
        config = await client.api.automation.substitute_blueprint(
            script.domain, blueprint["path"], blueprint.get("input", {})
        )
    for step in iter_steps(config):
        if step.role == "action":
            for step_plan in _iter_step_plans(client, step.config):
                if await _may_open(client, step_plan, visited_ids):
                    return True
    return False


def _find_started_scripts(client: ScopedClient, plan: EntityPlan) -> list[Entity]:
    """Return the scripts and automations whose steps `plan` runs, also as members of a group."""
    return [
        entity
        for entity in expand_groups(client, {plan.entity})
        if any(_runs_steps(entity, call.action) for call in plan.calls)
    ]


def _runs_steps(entity: Entity, action: ServiceDescription) -> bool:
    if entity.domain == "script":
        return action.domain in ("script", "homeassistant") and action.service != "turn_off"
    return entity.domain == "automation" and action.service in ("trigger", _TEMPLATED_SERVICE)


def _iter_step_plans(client: ScopedClient, step: JsonObject) -> Iterator[EntityPlan]:
    """Yield the step's call for each entity that it may reach."""
    action_name = next((step[key] for key in ACTION_KEYS if isinstance(step.get(key), str)), None)
    if "scene" in step:
        action_name = "scene.turn_on"
    elif "device_id" in step and "type" in step:
        action_name = f"{step.get('domain')}.{_get_device_action_service(step)}"
    if action_name is None:
        return
    domain, _, service = action_name.partition(".")
    if is_template(action_name):
        domain, service = "homeassistant", _TEMPLATED_SERVICE
    data = step.get("data")
    call = ServiceCall(ServiceDescription(domain, service, {}), data if isinstance(data, dict) else {})
    for entity in _find_step_targets(client, step, call.action):
        yield EntityPlan(entity, [call])


def _get_device_action_service(step: JsonObject) -> str:
    """A device action's `type` is its service without the domain: `close` is `close_cover`."""
    if step["type"] == "close":
        return f"close_{step.get('domain')}"
    if step.get("domain") == "alarm_control_panel":
        return f"alarm_{step['type']}"
    return str(step["type"])


def _find_step_targets(client: ScopedClient, step: JsonObject, action: ServiceDescription) -> list[Entity]:
    """Return the step's targets. A template, a floor, a label or `all` may reach the whole domain."""
    containers = [step, *(step[key] for key in TARGET_CONTAINER_KEYS if isinstance(step.get(key), dict))]
    keys = {*TARGET_KEYS, "scene", "entities"}
    targets = [{key: container[key]} for container in containers for key in keys & container.keys()]
    texts = set(iter_strings(targets))
    if isinstance(step.get("target"), str):
        texts.add(step["target"])
    candidates = client.get_entities(None if action.domain == "homeassistant" else action.domain)
    if any(map(is_template, texts)) or not texts.isdisjoint(("all", "floor_id", "label_id")):
        return list(candidates)
    named_entities = map(client.find_entity, {*find_entity_ids(text.lower()) for text in texts})
    return [
        *filter(None, named_entities),
        *(entity for entity in candidates if _is_reached(entity, texts, action)),
    ]


def _is_reached(entity: Entity, target_ids: set[str], action: ServiceDescription) -> bool:
    """Return whether an area or a device in `target_ids` has `entity`, or `action` is that script itself."""
    if entity.area_id in target_ids:
        return True
    if entity.entry is None:
        return False
    is_called_script = entity.domain == "script" and action.service in (
        entity.entry.unique_id,
        _TEMPLATED_SERVICE,
    )
    return is_called_script or entity.entry.device_id in target_ids
