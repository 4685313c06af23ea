"""The safety policy: which service calls need an option, and which ones level `home` allows."""

from addon_core.entity_ids import find_entity_ids
from addon_core.json_tree import JsonObject, iter_strings
from addon_core.permissions import Permission
from hass_mcp.access.permissions import check_dangerous_action, make_dangerous_action_error
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.groups import expand_groups
from hass_mcp.actions.security import check_scene_states
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import GENERIC_SERVICES, TARGET_KEYS, ServiceDescription, iter_all_services

_ADMINISTRATIVE_SERVICES = frozenset(
    {
        "camera.record",
        "camera.snapshot",
        "image.snapshot",
        "input_select.set_options",
        "remote.delete_command",
        "remote.learn_command",
        "scene.delete",
        "update.clear_skipped",
        "update.install",
        "update.skip",
    }
)
"""Entity services that write files or change the configuration, which level `home` refuses."""
_CROSS_DOMAIN_SERVICES = frozenset(
    {
        *GENERIC_SERVICES,
        "music_assistant.get_library",
        "music_assistant.get_queue",
        "music_assistant.play_announcement",
        "music_assistant.play_media",
        "music_assistant.search",
        "scene.apply",
    }
)
"""The services that level `home` allows besides those of an exposed entity's own domain."""


def refuse_dangerous_action(client: ScopedClient, action: str) -> None:
    """Raise `PermissionDeniedError` if `action` needs `ALLOW_DANGEROUS_ACTIONS` and that option is off."""
    check_dangerous_action(action, allow_dangerous=client.allow_dangerous)


def find_script_entity(client: ScopedClient, action: ServiceDescription) -> Entity | None:
    """Return the script that a service such as `script.good_night` runs, even if its entity id changed."""
    if action.domain != "script" or action.takes_target:
        return None
    for script in client.get_entities("script"):
        if script.entry and script.entry.unique_id == action.service:
            return script
    return None


def is_service_permitted(client: ScopedClient, action: ServiceDescription) -> bool:
    """Return whether the caller's access level allows `action` on visible entities."""
    if not client.is_restricted or str(action) in _CROSS_DOMAIN_SERVICES:
        return True
    if not action.takes_target:
        return find_script_entity(client, action) is not None
    targets_own_domain = action.domains == {action.domain} and client.is_entity_domain(action.domain)
    return targets_own_domain and str(action) not in _ADMINISTRATIVE_SERVICES


def get_permitted_services(client: ScopedClient) -> list[ServiceDescription]:
    """Return the services that the caller's access level allows."""
    return [action for action in iter_all_services(client.services) if is_service_permitted(client, action)]


def check_service_call(
    client: ScopedClient, action: ServiceDescription, entities: list[Entity], data: JsonObject
) -> None:
    """Raise unless the caller may run `action` on `entities` with `data`."""
    client.require_permission(Permission.OPERATE)
    refuse_dangerous_action(client, str(action))
    if action.domain == "script" or str(action) == "automation.trigger":
        # A variable can hold the name of the action that a step calls.
        for text in iter_strings(data):
            refuse_dangerous_action(client, text)
    if not client.allow_dangerous and action.service != "turn_on":
        _refuse_addon_switches(client, entities)
    if not client.is_restricted:
        return
    if not is_service_permitted(client, action) or not data.keys().isdisjoint(TARGET_KEYS):
        client.require_permission(Permission.ADMINISTER)
    _require_exposure(client, entities, data)
    if str(action) == "scene.apply" and isinstance(data.get("entities"), dict):
        check_scene_states(client, data["entities"])


def _refuse_addon_switches(client: ScopedClient, entities: list[Entity]) -> None:
    for entity in expand_groups(client, set(entities)):
        if entity.is_addon_switch:
            # A group's member may be unexposed, so the message does not name it.
            name = entity.name if entity in entities else "that group"
            raise make_dangerous_action_error(f"Switching {name}")


def _require_exposure(client: ScopedClient, entities: list[Entity], data: JsonObject) -> None:
    """Raise `NotFoundError` unless `entities`, and all entities that `data` names, are exposed."""
    for entity in entities:
        client.get_entity(entity.id)
    for text in iter_strings(data):
        for entity_id in find_entity_ids(text.lower()):
            if client.is_entity_domain(entity_id.partition(".")[0]):
                client.get_entity(entity_id)
