"""The safety policy for locks, gates, garage doors, valves and alarms.

At level `home`, only an explicit plan may open, unlock or disarm one of them, and never through a group.
"""

from typing import Any

from addon_core.errors import PermissionDeniedError
from addon_core.json_tree import JsonObject
from addon_core.safety import SecurityKind, get_security_kind, is_always_on, is_irrigation
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.groups import expand_groups, get_group_members
from hass_mcp.actions.results import ActionStatus, EntityPlan
from hass_mcp.devices.models import OwnerSettings
from hass_mcp.devices.owner_labels import get_owner_settings
from hass_mcp.domains import get_handler
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import GENERIC_SERVICES, ServiceCall, ServiceDescription, find_service

_RULE = "That needs a request for the one device by its own name, with unlock, open or on."
_RELAY_DOMAINS = ("switch", "input_boolean")
"""Whether one of these locks or arms when it is on, or when it is off, depends on its wiring."""
_POSITION_ATTRIBUTES = ("current_position", "current_tilt_position")


def find_security_refusal(client: ScopedClient, plan: EntityPlan) -> str | None:
    """Return why the calls of `plan` must not be sent, or `None` if they may be."""
    entity = plan.entity
    members = get_group_members(client, entity)
    for call in plan.calls:
        if (members or not plan.is_explicit) and _is_forbidden(client, entity, call):
            return f"Nothing was sent, because this could open, unlock or disarm it. {_RULE}"
        reached_members = (member for member in members if _reaches_member(client, call.action, member))
        if any(_is_forbidden(client, member, call) for member in reached_members):
            # The member may be unexposed, so the message does not name it.
            return f"Nothing was sent, because this could open, unlock or disarm a member of it. {_RULE}"
    return None


def may_open_secured_entity(client: ScopedClient, plan: EntityPlan) -> bool:
    """Return whether `plan` could open, unlock or disarm anything, whatever the caller's level allows."""
    members = get_group_members(client, plan.entity)
    for call in plan.calls:
        reached_members = (member for member in members if _reaches_member(client, call.action, member))
        if any(_call_may_open(client, entity, call) for entity in (plan.entity, *reached_members)):
            return True
    return False


def state_may_open(client: ScopedClient, entity: Entity, state: Any) -> bool:
    """Return whether reproducing a scene's `state` or a snapshot could open, unlock or disarm anything."""
    for affected in expand_groups(client, {entity}):
        kind = _get_kind(client, affected)
        if kind and _may_open(affected, kind, _get_scene_service(affected, state), {}):
            return True
    return False


def check_scene_states(client: ScopedClient, states: JsonObject) -> None:
    """Raise `PermissionDeniedError` if `scene.apply` with `states` could open, unlock or disarm anything."""
    for entity_id, state in states.items():
        entity = client.get_entity(entity_id)
        if state_may_open(client, entity, state):
            raise PermissionDeniedError(
                f"Nothing was done: scene.apply could open, unlock or disarm {entity.name}. {_RULE}"
            )


def is_security_sensitive(client: ScopedClient, entity: Entity) -> bool:
    """Return whether the owner's label, or else the domain, class or names, mark `entity` as sensitive."""
    return _get_kind(client, entity) is not None


def reaches_sensitive_entity(client: ScopedClient, entity: Entity) -> bool:
    """Return whether `entity`, or a member of it as a group or a scene, is security-sensitive."""
    entities = {entity}
    if entity.domain == "scene":
        entities.update(client.get_scene_members(entity))
    return any(_get_kind(client, affected) for affected in expand_groups(client, entities))


def refuse_always_on_loads(client: ScopedClient, plans: list[EntityPlan]) -> None:
    """At level `home`, refuse the `plans` of a bulk request that reach an always-on load or irrigation."""
    if not client.is_restricted:
        return
    for plan in plans:
        if any(_is_always_on(client, entity) for entity in expand_groups(client, {plan.entity})):
            plan.outcome = ActionStatus.REFUSED
            plan.reason = "Skipped: an always-on load or irrigation is switched only when it is named."


def _is_always_on(client: ScopedClient, entity: Entity) -> bool:
    override = _get_owner_settings(client, entity).is_always_on
    if override is not None:
        return override
    names = _get_names(client, entity)
    return is_always_on(entity.domain, *names) or is_irrigation(entity.domain, *names)


def _get_kind(client: ScopedClient, entity: Entity) -> SecurityKind | None:
    override = _get_owner_settings(client, entity).is_security_sensitive
    if override is False:
        return None
    kind = get_security_kind(entity.domain, entity.device_class, *_get_names(client, entity))
    if override and kind is None:
        return SecurityKind.LOCK  # The strictest kind: a relay may open in either direction.
    return kind


def _get_owner_settings(client: ScopedClient, entity: Entity) -> OwnerSettings:
    return get_owner_settings(entity, client.get_device(entity), client.get_groupings("label"))


def _get_names(client: ScopedClient, entity: Entity) -> tuple[list[str], str]:
    """Return the entity's name and aliases, and the name of its device."""
    names = [entity.name]
    if entity.entry:
        names += entity.entry.aliases
    device = client.get_device(entity)
    return names, device.name if device else ""


def _is_forbidden(client: ScopedClient, entity: Entity, call: ServiceCall) -> bool:
    """Return whether the caller's level forbids `call` on an `entity` that was not named by itself."""
    service = call.action.service
    if not client.is_restricted:
        # `off` and `toggle` never unlock. For the `lock` domain, the planner ensures that.
        is_switched_relay = entity.domain in _RELAY_DOMAINS and service in ("turn_off", "toggle")
        return is_switched_relay and _get_kind(client, entity) is SecurityKind.LOCK
    return _call_may_open(client, entity, call)


def _call_may_open(client: ScopedClient, entity: Entity, call: ServiceCall) -> bool:
    # A scene's attributes list its entities, but not the states that it gives them.
    if entity.domain == "scene" and any(
        reaches_sensitive_entity(client, member) for member in client.get_scene_members(entity)
    ):
        return True
    kind = _get_kind(client, entity)
    return kind is not None and _may_open(entity, kind, call.action.service, call.data)


def _may_open(entity: Entity, kind: SecurityKind, service: str, data: JsonObject) -> bool:
    if entity.domain in _RELAY_DOMAINS and kind in (SecurityKind.LOCK, SecurityKind.ALARM):
        return True
    return get_handler(entity.domain).may_open(entity, service, data)


def _reaches_member(client: ScopedClient, action: ServiceDescription, member: Entity) -> bool:
    """Return whether Home Assistant forwards `action` from a group to `member`."""
    if str(action) in GENERIC_SERVICES:
        return find_service(client.services, member.domain, action.service) is not None
    return not action.domains or member.domain in action.domains


def _get_scene_service(entity: Entity, state: Any) -> str:
    """Return the securing service that reproduces a scene's `state`, or `apply` for any other state."""
    if isinstance(state, dict):
        # A position overrides the state `closed`.
        if any(state.get(attribute) for attribute in _POSITION_ATTRIBUTES):
            return "apply"
        state = state.get("state")
    match state:
        case "locked":
            return "lock"
        case "closed":
            return f"close_{entity.domain}"
        case "off" | False:
            return "turn_off"
        case str() if state.startswith("armed_"):
            return state.replace("armed_", "alarm_arm_")
    return "apply"
