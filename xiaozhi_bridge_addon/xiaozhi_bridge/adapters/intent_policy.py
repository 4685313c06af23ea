"""The safety policy for the built-in server's intents that turn on, turn off or position a device."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from addon_core.errors import InvalidInputError
from addon_core.safety import is_always_on, is_irrigation
from xiaozhi_bridge import data
from xiaozhi_bridge.adapters.allowlist import Arguments, make_denied_error
from xiaozhi_bridge.adapters.entities import Entity

TURN_ON = "HassTurnOn"
TURN_OFF = "HassTurnOff"
SET_POSITION = "HassSetPosition"
GUARDED_INTENTS = (TURN_ON, TURN_OFF, SET_POSITION)
POSITION_DOMAINS = ("cover", "valve")


def has_name(arguments: Arguments) -> bool:
    """Return whether an intent names one device. Home Assistant reads the name `all` as no name."""
    return bool(arguments.get("name", "all") != "all")


def is_everything_request(intent: str, arguments: Arguments) -> bool:
    """Return whether an intent turns on or off a whole area or floor, without a domain or a class."""
    return (
        intent in (TURN_ON, TURN_OFF)
        and not has_name(arguments)
        and not arguments.keys().isdisjoint({"area", "floor"})
        and arguments.keys().isdisjoint({"domain", "device_class"})
    )


def restrict_domains(intent: str, arguments: Arguments) -> Arguments:
    """Return `arguments` with the domains that the intent may match at `home`, or deny the intent."""
    policy = data.load_toml("policy")
    domains = get_lowercase_set(arguments, "domain")
    device_classes = get_lowercase_set(arguments, "device_class")
    if denied_classes := device_classes & set(policy["denied_device_classes"]):
        raise make_denied_error(f"A button of the class {min(denied_classes)}")
    is_named = has_name(arguments)
    if is_named and intent != TURN_OFF:
        return arguments
    if intent == SET_POSITION:
        return {"domain": list(POSITION_DOMAINS)} | arguments
    if not (domains or is_named or device_classes):
        raise InvalidInputError("One of name, area, floor and domain is required.")
    default_domains = policy["switchable_domains"] + (["script"] if is_named else [])
    # For Home Assistant, a lock that is on is locked, and a lock that is off is unlocked.
    allowed_domains = default_domains + (["lock"] if intent == TURN_ON else [])
    if denied_domains := domains.difference(allowed_domains):
        scope = "" if is_named else " without a name"
        raise make_denied_error(f"{intent} on the domain {min(denied_domains)}{scope}")
    return arguments | {"domain": sorted(domains) or default_domains}


def add_details(entity: Entity, detailed_entities: Iterable[Entity]) -> Entity:
    """Return `entity` with the device name and the members of the `detailed_entities` of its name."""
    matches = [
        other
        for other in detailed_entities
        if other.domain == entity.domain and other.names[0] in entity.names
    ]
    return replace(
        entity,
        device_name=" and ".join(other.device_name for other in matches),
        members=tuple(member for other in matches for member in other.members),
    )


def may_open(intent: str, arguments: Arguments, entity: Entity) -> bool:
    """Return whether the intent may open, unlock or disarm `entity` or one of its members."""
    if intent == TURN_OFF or (intent == SET_POSITION and arguments.get("position") == 0):
        return entity.may_open("turn_off")
    return entity.may_open("lock" if entity.domain == "lock" else "turn_on")


def find_skipped_entities(intent: str, arguments: Arguments, entities: list[Entity]) -> list[Entity]:
    """Return the `entities` that a bulk intent must not reach, and those that share a name with one."""
    skipped_names = {
        *entity.names
        for entity in entities
        if may_open(intent, arguments, entity) or _is_protected_load(entity)
    }
    return [entity for entity in entities if not skipped_names.isdisjoint(entity.names)]


def get_lowercase_set(arguments: Arguments, key: str) -> set[str]:
    """Return the value or the values of the argument `key`."""
    value: Any = arguments.get(key, [])
    items = value if isinstance(value, list) else [value]
    return {str(item).strip().lower() for item in items}


def _is_protected_load(entity: Entity) -> bool:
    # A bulk intent reaches these domains only when it asks for them.
    if entity.domain in (*POSITION_DOMAINS, "lock", "water_heater"):
        return False
    return any(
        is_load(candidate.domain, candidate.names, candidate.device_name)
        for candidate in (entity, *entity.members)
        for is_load in (is_always_on, is_irrigation)
    )
