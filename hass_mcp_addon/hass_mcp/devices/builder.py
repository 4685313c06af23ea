"""Turn one registry device, with its entities, into logical devices."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from addon_core import safety
from hass_mcp.devices.categories import VIRTUAL_DOMAINS, classify_entity, find_named_category
from hass_mcp.devices.classification import classify_control, has_special_purpose, is_secondary_light
from hass_mcp.devices.models import ControlLayout, LogicalDevice, OwnerSettings
from hass_mcp.devices.naming import clean_name, get_load_name, get_own_name, is_placeholder_name
from hass_mcp.devices.roles import ControlGroup, Roles, assign_roles, get_function_presets, has_concept
from hass_mcp.devices.sensors import is_contact
from hass_mcp.hass.models import DeviceEntry, Entity
from hass_mcp.language.concepts import Category, expand_categories, get_concepts
from hass_mcp.language.lexicon import (
    TermType,
    join_terms,
    make_search_text,
    split_atoms,
    split_name,
    split_terms,
)

_NUMBER_PATTERN = re.compile(r"(?<![A-Za-z\d])\d(?!\d)|(?<=\d[A-Za-z])\d(?!\d)")
"""A single digit, unless it belongs to a model name such as S8."""
_NO_OWNER_SETTINGS = OwnerSettings()


@dataclass(frozen=True, slots=True)
class BuildContext:
    """What the builder needs besides the device's own registry entries."""

    area_ids: Mapping[str, str]
    """Area ids by the lookup key of each name and alias."""
    get_owner_settings: Callable[[Entity, DeviceEntry | None], OwnerSettings] = lambda *_: _NO_OWNER_SETTINGS


def build_devices(
    entities: Sequence[Entity], hardware: DeviceEntry | None, context: BuildContext
) -> list[LogicalDevice]:
    """Return the logical devices of `hardware`, or of one entity without a device. Each entity is in one."""
    appliance = _find_appliance_category(hardware)
    roles = assign_roles(entities, hardware, appliance)
    devices = [_build_controlled_device(group, roles, hardware, appliance, context) for group in roles.groups]
    if roles.settings or roles.sensors:
        index = _find_main_index(devices, roles, appliance)
        if index is None:
            devices.append(_build_passive_device(roles, hardware, appliance, context))
        else:
            devices[index] = replace(
                devices[index], settings=tuple(roles.settings), sensors=tuple(roles.sensors)
            )
    return [_describe_parts(device, roles) for device in devices]


def _describe_parts(device: LogicalDevice, roles: Roles) -> LogicalDevice:
    """Add the fields that depend on the settings and sensors."""
    parts = [*device.settings, *device.sensors]
    if device.layout is ControlLayout.FUNCTIONS:
        parts += device.controls
    names = [get_own_name(entity, device.hardware) for entity in parts] + get_function_presets(device)
    has_ambient_sensors = _has_ambient_sensors(device, roles)
    if not (names or has_ambient_sensors):
        return device
    parts_text = make_search_text(names) if device.hardware or device.controls else device.search_text
    return replace(device, parts_text=parts_text, has_ambient_sensors=has_ambient_sensors)


def _has_ambient_sensors(device: LogicalDevice, roles: Roles) -> bool:
    categories = get_concepts().categories
    if any(categories[name].has_ambient_sensors for name in device.categories):
        return not device.is_always_on
    if device.category and not device.category.is_generic and "light" not in device.categories:
        return False
    # A relay reports the temperature of its chip, unless it also measures the humidity.
    is_relay = any(group.entities[0].domain in ("switch", "light", "cover") for group in roles.groups)
    return not is_relay or any(sensor.device_class == "humidity" for sensor in device.sensors)


def _find_appliance_category(hardware: DeviceEntry | None) -> Category | None:
    if hardware is None:
        return None
    return find_named_category(split_name(hardware.name)) or find_named_category(split_name(hardware.model))


def _find_main_index(devices: list[LogicalDevice], roles: Roles, appliance: Category | None) -> int | None:
    """Return the index of the device that the settings and sensors belong to, if there is one."""
    indexes = [
        index for index, device in enumerate(devices) if device.main_entity.domain not in VIRTUAL_DOMAINS
    ]
    if len(indexes) == 1 and "appliance_light" not in devices[indexes[0]].categories:
        return indexes[0]
    indexes = [index for index in indexes if not roles.groups[index].is_channel]
    if appliance and not appliance.is_generic:
        return next((index for index in indexes if appliance.name in devices[index].categories), None)
    return next((index for index in indexes if devices[index].main_entity.domain != "switch"), None)


def _build_controlled_device(
    group: ControlGroup,
    roles: Roles,
    hardware: DeviceEntry | None,
    appliance: Category | None,
    context: BuildContext,
) -> LogicalDevice:
    entity = group.entities[0]
    names = _get_names(group, roles, hardware, appliance)
    category, categories = classify_control(group, names, roles, hardware, appliance)
    search_text = _make_device_text(names, entity, hardware, categories)
    is_security_sensitive, is_always_on = get_safety_flags(
        entity, hardware, context, is_special=has_special_purpose(categories, search_text)
    )
    if is_security_sensitive and "door" not in categories and has_concept(entity.name, "garage"):
        category = get_concepts().categories["garage_door"]
        categories = category.family
    area_id = entity.area_id
    has_own_area = entity.entry is not None and entity.entry.area_id is not None
    if area_id is None or (group.is_channel and not has_own_area):
        area_id = _find_area_in_name(names[0], context) or area_id
    return LogicalDevice(
        names=names,
        category=category,
        categories=categories,
        area_id=area_id,
        search_text=search_text,
        sequence_number=entity.sequence_number,
        hardware=hardware,
        controls=group.entities,
        layout=group.layout,
        is_security_sensitive=is_security_sensitive,
        is_always_on=is_always_on,
    )


def _get_names(
    group: ControlGroup, roles: Roles, hardware: DeviceEntry | None, appliance: Category | None
) -> tuple[str, ...]:
    entity = group.entities[0]
    aliases = entity.entry.aliases if entity.entry and group.layout is ControlLayout.SINGLE else ()
    own_name = get_own_name(entity, hardware)
    if hardware is None or not hardware.name:
        name = own_name
    elif group.is_channel:
        name = get_load_name(own_name)
    elif entity.domain in VIRTUAL_DOMAINS:
        name = own_name or hardware.name
    elif group.layout is not ControlLayout.SINGLE or _is_whole_device(entity, roles, hardware, appliance):
        name = hardware.name
    else:
        name = entity.name
    return tuple(dict.fromkeys((clean_name(name) or entity.id, *aliases)))


def _is_whole_device(entity: Entity, roles: Roles, hardware: DeviceEntry, appliance: Category | None) -> bool:
    """Return whether the name of `hardware` is the best name for its control `entity`."""
    if not entity.name.startswith(hardware.name):
        return False
    own_name = get_own_name(entity, hardware)
    has_siblings = sum(group.entities[0].domain == entity.domain for group in roles.groups) > 1
    if not own_name or (not has_siblings and is_placeholder_name(own_name, hardware)):
        return True
    if appliance is None or not appliance.has_domain(entity.domain):
        return False
    if has_siblings and (entity.domain != "light" or is_secondary_light(entity, roles, hardware)):
        return False
    return all(term.type is TermType.CATEGORY for term in split_name(own_name))


def _build_passive_device(
    roles: Roles, hardware: DeviceEntry | None, appliance: Category | None, context: BuildContext
) -> LogicalDevice:
    """Build a device without controls, such as a window contact, or a relay with several channels."""
    sensors = sorted(roles.sensors, key=lambda sensor: (not sensor.is_primary, not is_contact(sensor)))
    entity = (sensors or roles.settings)[0]
    names = [hardware.name] if hardware and hardware.name else [entity.name]
    if hardware is None or is_contact(entity):
        names += entity.entry.aliases if entity.entry else ()
    if hardware and not entity.name.startswith(hardware.name) and is_contact(entity):
        names.insert(0, entity.name)
    category, categories = None, frozenset[str]()
    appliance = appliance or find_named_category(split_name(names[0]))
    # A sensor that is named after a light or a thermostat is not one.
    if appliance and not (appliance.is_generic or appliance.classes or appliance.implies):
        category, categories = appliance, appliance.family
    elif is_contact(entity):
        category, categories = classify_entity(entity, names)
    if sensors:
        categories = expand_categories(categories | {"sensor"})
    return LogicalDevice(
        names=tuple(dict.fromkeys(clean_name(name) or entity.id for name in names)),
        category=category,
        categories=categories,
        area_id=entity.area_id or _find_area_in_name(names[0], context),
        search_text=_make_device_text(names, None, hardware, categories),
        sequence_number=entity.sequence_number,
        hardware=hardware,
        settings=tuple(roles.settings),
        sensors=tuple(sensors),
    )


def _make_device_text(
    names: Sequence[str], control: Entity | None, hardware: DeviceEntry | None, categories: frozenset[str]
) -> str:
    texts = list(names)
    if hardware:
        # The number in the model "Dimmer 2" does not make a lamp "lamp 2".
        details = [hardware.model]
        if control is None or control.name.startswith(hardware.name):
            details.append(hardware.name)
        texts += [_NUMBER_PATTERN.sub(" ", text) for text in details if text not in names]
    rules = get_concepts().categories
    modifiers = [modifier for name in categories if (modifier := rules[name].modifier)]
    search_text = make_search_text(filter(None, dict.fromkeys(texts)), sorted(modifiers))
    if hardware and hardware.manufacturer:
        search_text += _make_manufacturer_text(hardware.manufacturer)
    return search_text


@lru_cache(maxsize=256)
def _make_manufacturer_text(manufacturer: str) -> str:
    """Return the search text of `manufacturer` without categories: an oven by Whirlpool is no hot tub."""
    categories = get_concepts().categories
    tokens = make_search_text([_NUMBER_PATTERN.sub(" ", manufacturer)]).split()
    return "".join(f"{token} " for token in tokens if not (token[0] == "#" and token[1:] in categories))


def _find_area_in_name(name: str, context: BuildContext) -> str | None:
    """Return the area whose name is at the start of `name`, or else at its end."""
    terms = split_terms(split_atoms(name), context.area_ids)
    spans = [terms[:count] for count in range(len(terms), 0, -1)]
    spans += [terms[index:] for index in range(1, len(terms))]
    return next((context.area_ids[key] for key in map(join_terms, spans) if key in context.area_ids), None)


def get_safety_flags(
    entity: Entity, hardware: DeviceEntry | None, context: BuildContext, *, is_special: bool = False
) -> tuple[bool, bool]:
    """Return whether `entity` is security-sensitive and whether it is always on. Owner settings prevail."""
    names = (entity.name, *(entity.entry.aliases if entity.entry else ()))
    device_name = hardware.name if hardware else ""
    owner_settings = context.get_owner_settings(entity, hardware)
    is_security_sensitive, is_always_on = owner_settings.is_security_sensitive, owner_settings.is_always_on
    if is_security_sensitive is None:
        is_security_sensitive = safety.is_security_sensitive(
            entity.domain, entity.device_class, names, device_name
        )
    if is_always_on is None:
        is_always_on = (
            is_special
            or safety.is_always_on(entity.domain, names, device_name)
            or safety.is_irrigation(entity.domain, names, device_name)
        )
    return is_security_sensitive, is_always_on
