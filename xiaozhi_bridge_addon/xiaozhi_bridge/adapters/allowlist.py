"""The service calls that `home` allows through a generic tool. The lists are in data/policy.toml."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from addon_core.coercion import coerce_value
from addon_core.entity_ids import is_valid_entity_id
from addon_core.errors import InvalidInputError, PermissionDeniedError
from addon_core.json_tree import iter_strings
from xiaozhi_bridge import data
from xiaozhi_bridge.adapters.entities import Entity

type Arguments = dict[str, Any]

HOME_ACCESS_HINT = (
    "Only everyday use of exposed devices is allowed "
    "while the bridge's option VOICE_ACCESS is home, not full."
)

_IDENTIFIER_PATTERN = re.compile(r"[a-z0-9_]+")
_GENERIC_SERVICES = ("turn_on", "turn_off", "toggle")
_INDIRECT_TARGET_KEYS = frozenset({"area_id", "device_id", "floor_id", "label_id", "target"})
_REFERENCE_KEYS = ("group_members", "source_player")
_CAMERA_SOURCE_PATTERN = re.compile(r"(?i)media-source://(?:camera|image)/([^\s?/]*)")


@dataclass(frozen=True, slots=True)
class ServiceCall:
    """The entities that one allowed service call uses."""

    service: str
    target_ids: list[str]
    referenced_ids: list[str]
    """Entities that the service data names besides the targets."""
    is_explicit: bool
    """Whether the call names one entity and a service of that entity's own domain, other than a toggle."""


def make_denied_error(operation: str) -> PermissionDeniedError:
    """Build the error for an `operation` that the `home` access level forbids."""
    return PermissionDeniedError(
        f"{operation} is not allowed by voice, and nothing was done. {HOME_ACCESS_HINT}"
    )


def is_service_allowed(domain: str, service: str) -> bool:
    """Return whether the allowlist has `domain.service`."""
    allowed_services = data.load_toml("policy")["actions"].get(domain, ())
    return "*" in allowed_services or service in allowed_services


def parse_entity_ids(value: Any) -> list[str]:
    """Return the entity ids in a list or a comma-separated string. Other text, such as `all`, is denied."""
    items = coerce_value(value or [], {"array"})
    if not isinstance(items, list):
        items = [items]
    entity_ids = [part.strip().lower() for item in items for part in str(item).split(",")]
    if not all(map(is_valid_entity_id, entity_ids)):
        raise make_denied_error("A target that is not an entity id")
    return entity_ids


def parse_service_call(arguments: Arguments) -> ServiceCall:
    """Validate the `domain`, `service`, `entity_id` and `data` of a generic service call."""
    domain = _parse_identifier(arguments.get("domain"))
    service = _parse_identifier(arguments.get("service"))
    service_data = _parse_service_data(arguments.get("data"))
    is_generic = domain == "homeassistant" and service in _GENERIC_SERVICES
    if not is_generic:
        _require_allowed_service(domain, service)
    target_ids = [*parse_entity_ids(source.get("entity_id")) for source in (arguments, service_data)]
    if not target_ids and f"{domain}.{service}" not in data.load_toml("policy")["untargeted_actions"]:
        raise make_denied_error(f"{domain}.{service} without an entity_id")
    if is_generic:
        for entity_id in target_ids:
            _require_allowed_service(entity_id.partition(".")[0], service)
    is_explicit = len(set(target_ids)) == 1 and not is_generic and not service.startswith("toggle")
    return ServiceCall(service, target_ids, _find_referenced_ids(service_data), is_explicit)


def parse_bulk_operations(arguments: Arguments) -> list[ServiceCall]:
    """Validate the `operations` of ha-mcp's bulk tool."""
    operations = coerce_value(arguments.get("operations"), {"array"})
    if not isinstance(operations, list) or not all(isinstance(item, dict) for item in operations):
        raise InvalidInputError("operations must be a list of objects.")
    return [_parse_operation(operation) for operation in operations]


def require_safe_call(call: ServiceCall, entities_by_id: Mapping[str, Entity]) -> None:
    """Deny `call` if it may open a security-sensitive entity that it does not name alone and explicitly."""
    for entity_id in call.target_ids:
        entity = entities_by_id.get(entity_id)
        if entity is None:
            raise make_denied_error(f"Using {entity_id}, which has no state,")
        if entity.may_open(call.service) and (entity.is_group or not call.is_explicit):
            raise make_denied_error(
                f"{entity_id} is or contains a door, gate, valve, lock or alarm. Name such a device alone, "
                "with its own service such as cover.open_cover. Using it in a list, group or toggle"
            )


def _parse_operation(operation: Arguments) -> ServiceCall:
    entity_ids = parse_entity_ids(operation.get("entity_id"))
    if len(entity_ids) != 1:
        raise InvalidInputError(f"Each operation needs one entity_id. {HOME_ACCESS_HINT}")
    domain = entity_ids[0].partition(".")[0]
    action = _parse_identifier(operation.get("action"))
    services_by_action = data.load_toml("policy")["bulk_services"]
    service = services_by_action.get(f"{domain}.{action}") or services_by_action.get(action, action)
    _require_allowed_service(domain, service)
    parameters = _parse_service_data(operation.get("parameters"))
    referenced_ids = _find_referenced_ids(parameters)
    if "entity_id" in parameters:
        raise make_denied_error("An entity_id in parameters")
    return ServiceCall(service, entity_ids, referenced_ids, is_explicit=False)


def _parse_identifier(value: Any) -> str:
    identifier = str(value or "").strip().lower()
    # ha-mcp puts the domain and the service into a URL.
    if not _IDENTIFIER_PATTERN.fullmatch(identifier):
        raise InvalidInputError(
            f"The domain and the action must be identifiers, such as light and turn_on. {HOME_ACCESS_HINT}"
        )
    return identifier


def _parse_service_data(value: Any) -> Arguments:
    service_data = coerce_value(value or {}, {"object"})
    if not isinstance(service_data, dict):
        raise InvalidInputError("data and parameters must be JSON objects.")
    if indirect_keys := service_data.keys() & _INDIRECT_TARGET_KEYS:
        raise make_denied_error(
            f"Pass the entity ids that ha_search finds with area_filter. A target by {min(indirect_keys)}"
        )
    return service_data


def _find_referenced_ids(service_data: Arguments) -> list[str]:
    values = [service_data.get(key) for key in _REFERENCE_KEYS]
    values += [*_CAMERA_SOURCE_PATTERN.findall(text) for text in iter_strings(service_data)]
    return [*parse_entity_ids(value) for value in values]


def _require_allowed_service(domain: str, service: str) -> None:
    if not is_service_allowed(domain, service):
        raise make_denied_error(f"{domain}.{service}")
