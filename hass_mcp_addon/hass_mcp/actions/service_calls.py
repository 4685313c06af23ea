"""Run an action that the caller identifies by entity id or service name, after validating its targets."""

from addon_core.coercion import coerce_value
from addon_core.errors import (
    AddonError,
    InvalidInputError,
    NotFoundError,
    OutcomeUnknownError,
    PermissionDeniedError,
)
from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.executor import execute_plan, send_service_call
from hass_mcp.actions.groups import get_group_members, remove_group_overlap
from hass_mcp.actions.planner import parse_verb, plan_service_calls, validate_service_data
from hass_mcp.actions.policy import (
    check_service_call,
    find_script_entity,
    get_permitted_services,
    is_service_permitted,
    refuse_dangerous_action,
)
from hass_mcp.actions.refinement import refine_plans
from hass_mcp.actions.reloads import is_reload, run_reload
from hass_mcp.actions.results import ActionStatus, EntityPlan, mark_explicit, serialize_results
from hass_mcp.actions.security import refuse_always_on_loads
from hass_mcp.actions.targets import Targets, resolve_targets, split_service_data
from hass_mcp.domains import get_handler
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import (
    GENERIC_SERVICES,
    ServiceCall,
    ServiceDescription,
    UnsupportedError,
    find_service,
)
from hass_mcp.matching.areas import find_grouping


async def run_entity_action(
    client: ScopedClient, entity_id: str, verb: str, params: JsonObject | None
) -> JsonObject:
    """Apply `verb` to `entity_id`, which may be several ids separated by commas."""
    entities = dict.fromkeys(client.get_entity(single_id) for single_id in entity_id.split(","))
    data = dict(params or {})
    if data.get("entity_id") == entity_id:
        del data["entity_id"]
    data = validate_service_data(data)
    plans = [plan_service_calls(client, entity, parse_verb(verb), data=data) for entity in entities]
    mark_explicit(plans, parse_verb(verb))
    await refine_plans(client, plans)
    report = await execute_plan(client, plans)
    reply = serialize_results(client, plans)
    if report.response:
        reply["response"] = report.response
    return reply


async def call_service(client: ScopedClient, domain: str, service: str, arguments: JsonObject) -> JsonObject:
    """Call `domain.service`. `arguments` holds both the targets and the service data."""
    action = _get_service(client, domain, service)
    reply: JsonObject = {
        "success": True,
        "domain": action.domain,
        "service": action.service,
        "affected_entities": [],
    }
    if str(action) == "homeassistant.restart":
        return reply | await restart_home_assistant(client, arguments)
    raw_targets, data = split_service_data(action, arguments)
    call = ServiceCall(action, _normalize_service_data(client, action, data))
    check_service_call(client, action, [], call.data)
    targets = resolve_targets(client, raw_targets)
    plans = _plan_entity_calls(client, call, targets)
    if plans is None:
        return reply | await _forward_call(client, call, targets)
    if not plans:
        raise client.make_not_found_error(
            f"No target has an entity that supports {action}, so nothing was done."
        )
    if action.domain in ("homeassistant", "switch"):
        indirect_entities = set(targets.indirect_entities)
        refuse_always_on_loads(client, [plan for plan in plans if plan.entity in indirect_entities])
    report = await execute_plan(client, plans)
    for plan in plans:
        if plan.outcome is ActionStatus.SENT and not plan.reason and not action.accepts(plan.entity):
            plan.reason = f"It did not change, and {action} is not documented for it, so it may be ignored."
    results = serialize_results(client, plans, "affected_entities")
    # A service that only returns data affects no entity.
    if not (action.is_response_only and results["success"]):
        reply |= results
    if report.response:
        reply["response"] = report.response
    return reply


async def restart_home_assistant(client: ScopedClient, data: JsonObject | None = None) -> JsonObject:
    """Restart Home Assistant if its configuration is valid."""
    client.require_permission(Permission.ADMINISTER)
    try:
        await client.api.services.check_config()
    except RequestRejectedError as error:
        raise PermissionDeniedError(f"Not restarted, because the configuration is invalid: {error}") from None
    except OutcomeUnknownError:
        raise PermissionDeniedError(
            "Not restarted, because the configuration check did not finish."
        ) from None
    try:
        await client.api.services.restart_core(data or {})
    except OutcomeUnknownError:
        # A restart often closes the connection before the result is sent.
        return {
            "success": True,
            "note": "The restart was sent and Home Assistant disconnected. Do not repeat it.",
        }
    return {"success": True, "note": "The configuration is valid and Home Assistant is restarting."}


def normalize_action_name(domain: str, service: str) -> tuple[str, str]:
    """Return both in lower case, and `service` without a repeated `domain`."""
    domain = domain.strip().lower()
    return domain, service.strip().lower().removeprefix(f"{domain}.")


def _get_service(client: ScopedClient, domain: str, service: str) -> ServiceDescription:
    domain, service = normalize_action_name(domain, service)
    refuse_dangerous_action(client, f"{domain}.{service}")
    action = find_service(client.services, domain, service)
    # Refusing a script's service, and not reporting it as unknown, would reveal an unexposed script.
    if action is None or (domain == "script" and not is_service_permitted(client, action)):
        raise _make_unknown_service_error(client, domain, service)
    return action


def _make_unknown_service_error(client: ScopedClient, domain: str, service: str) -> AddonError:
    name = f"{domain}.{service}"
    message = f"There is no action {name[:100]}."
    permitted_actions = get_permitted_services(client)
    domain_services = [action.service for action in permitted_actions if action.domain == domain]
    if not domain_services:
        return NotFoundError(message + format_suggestion(name, map(str, permitted_actions)))
    if service in ("turn_on", "turn_off"):
        hint = f" entity_action maps on and off to the actions of a {domain}."
    else:
        hint = format_suggestion(service, domain_services)
    return NotFoundError(message + hint, actions=domain_services)


def _normalize_service_data(client: ScopedClient, action: ServiceDescription, data: JsonObject) -> JsonObject:
    """Drop the empty optional fields that models send, and replace area names with ids."""
    fields = action.fields
    normalized: JsonObject = {}
    for key, value in data.items():
        field = fields.get(key, {})
        if value in ("", []) and not field.get("required"):
            continue
        selector = field.get("selector") or {}
        if "area" in selector and value and not isinstance(value, dict):
            area_ids = [
                find_grouping(client, "area", str(name)).id for name in coerce_value(value, {"array"})
            ]
            is_multiple = (selector["area"] or {}).get("multiple")
            normalized[key] = area_ids if is_multiple else area_ids[0]
        elif str(action) == "scene.apply" and key == "entities":
            normalized[key] = coerce_value(value, {"object"})
        else:
            normalized[key] = value
    return normalized


def _plan_entity_calls(client: ScopedClient, call: ServiceCall, targets: Targets) -> list[EntityPlan] | None:
    """Return one plan per targeted entity, or `None` if the service is not an entity service."""
    action = call.action
    if script := find_script_entity(client, action):
        return [EntityPlan(script, [_add_targets_to_data(call, targets)], is_explicit=True)]
    if str(action) in GENERIC_SERVICES:
        _require_targets(action, targets)
        return _plan_generic_service(client, call, targets)
    if not action.takes_target or not action.domains:
        return None
    _require_targets(action, targets)
    explicit_entities = [*_expand_mixed_group(client, action, entity) for entity in targets.explicit_entities]
    indirect_entities = [
        entity for entity in targets.indirect_entities if _is_indirect_target(action, entity)
    ]
    entities = dict.fromkeys(explicit_entities + remove_group_overlap(client, indirect_entities))
    plans = [EntityPlan(entity, [call]) for entity in entities]
    # A mixed group has been replaced by its members, which were not named.
    if targets.is_single_entity and explicit_entities == targets.explicit_entities:
        mark_explicit(plans, action.service)
    return plans


def _require_targets(action: ServiceDescription, targets: Targets) -> None:
    if not targets.ids:
        raise InvalidInputError(
            f"{action} needs a target in data: entity_id, area_id, floor_id, device_id or label_id."
        )


def _is_indirect_target(action: ServiceDescription, entity: Entity) -> bool:
    """Include an unavailable entity of the right domain whatever its features, so that it is reported."""
    return action.accepts(entity) or (not entity.is_available and entity.domain in action.domains)


def _expand_mixed_group(client: ScopedClient, action: ServiceDescription, entity: Entity) -> list[Entity]:
    """Replace a mixed group with its members that support `action`: the lights for `light.turn_on`."""
    if not get_handler(entity.domain).has_mixed_members or action.accepts(entity):
        return [entity]
    members = sorted(client.filter_exposed(get_group_members(client, entity)), key=lambda member: member.id)
    if supported_members := [member for member in members if action.accepts(member)]:
        return supported_members
    raise UnsupportedError(f"No member of {entity.name} supports {action}.")


def _plan_generic_service(client: ScopedClient, call: ServiceCall, targets: Targets) -> list[EntityPlan]:
    """Plan `homeassistant.turn_on`, `turn_off` or `toggle` as the verb of each entity's own domain."""
    verb = parse_verb(call.action.service)
    switchable_entities = [
        entity
        for entity in targets.indirect_entities
        if find_service(client.services, entity.domain, "turn_off")
        and get_handler(entity.domain).is_generic_service_target
    ]
    plans = []
    for entity in targets.explicit_entities + remove_group_overlap(client, switchable_entities):
        if reason := get_handler(entity.domain).generic_service_error:
            plans.append(EntityPlan(entity, outcome=ActionStatus.UNSUPPORTED, reason=reason))
        else:
            plans.append(plan_service_calls(client, entity, verb, data=call.data))
    return plans


def _add_targets_to_data(call: ServiceCall, targets: Targets) -> ServiceCall:
    """Return `call` with the target ids as service data, and a single id in place of a list of one."""
    data = dict(call.data)
    for key, ids in targets.ids.items():
        if isinstance(ids, list) and len(ids) == 1:
            data[key] = ids[0]
        else:
            data[key] = ids
    return ServiceCall(call.action, data)


async def _forward_call(client: ScopedClient, call: ServiceCall, targets: Targets) -> JsonObject:
    """Send a call that is not an entity service, and report what happened to the entities that it names."""
    call = _add_targets_to_data(call, targets)
    entities = targets.explicit_entities
    if str(call.action) == "scene.apply" and isinstance(call.data.get("entities"), dict):
        entities = [client.get_entity(entity_id) for entity_id in call.data["entities"]]
    await client.refresh_exposure(entities)
    check_service_call(client, call.action, entities, call.data)
    update_times = [entity.last_updated for entity in entities]
    response = None
    if is_reload(call.action):
        await run_reload(client, call, entities + targets.indirect_entities)
    else:
        response = await send_service_call(client, call)
    plans = list(map(_observe_outcome, entities, update_times, strict=True))
    if call.action.domain != "scene":
        # Updating or reloading an unavailable entity is the usual way to restore it, so it is no failure.
        plans = [plan for plan in plans if plan.outcome is ActionStatus.CHANGED]
    reply = serialize_results(client, plans, "affected_entities")
    if response:
        reply["response"] = response
    return reply


def _observe_outcome(entity: Entity, previous_update_time: float) -> EntityPlan:
    if not entity.is_available:
        return EntityPlan(entity, outcome=ActionStatus.UNAVAILABLE, reason="It is unavailable.")
    if entity.last_updated == previous_update_time:
        return EntityPlan(entity, outcome=ActionStatus.SENT)
    return EntityPlan(entity, outcome=ActionStatus.CHANGED)
