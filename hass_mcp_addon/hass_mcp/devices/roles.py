"""Assign each entity of one registry device its role: a control, a setting or a sensor."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hass_mcp.devices.categories import find_named_category
from hass_mcp.devices.models import ControlLayout, LogicalDevice
from hass_mcp.devices.naming import get_own_name, is_placeholder_name
from hass_mcp.hass.models import DeviceEntry, Entity
from hass_mcp.language.concepts import Category
from hass_mcp.language.lexicon import Term, TermType, iter_concepts, split_name

SENSOR_DOMAINS = frozenset({"sensor", "binary_sensor", "event", "image", "device_tracker"})
MAIN_FUNCTION = "heat_function"
"""The concept of the function that starts a device with `has_functions`."""

_HARDWARE_DOMAINS = frozenset(
    {
        *("alarm_control_panel", "camera", "climate", "cover", "fan", "humidifier", "lawn_mower"),
        *("light", "lock", "media_player", "vacuum", "valve", "water_heater"),
    }
)
"""An entity of these domains is a device's main control."""
_ACCESSORY_DOMAINS = frozenset(
    {"button", "date", "datetime", "notify", "number", "remote", "select", "siren", "text", "time", "update"}
)
"""An entity of these domains is a setting, unless it is all that the device has."""


@dataclass(slots=True)
class ControlGroup:
    """The controls of one logical device."""

    entities: tuple[Entity, ...]
    layout: ControlLayout = ControlLayout.SINGLE
    is_channel: bool = False
    """Whether it is one output of a relay, named after its load."""


@dataclass(slots=True)
class Roles:
    """The entities of one registry device by role."""

    groups: list[ControlGroup] = field(default_factory=list)
    settings: list[Entity] = field(default_factory=list)
    sensors: list[Entity] = field(default_factory=list)


def assign_roles(
    entities: Sequence[Entity], hardware: DeviceEntry | None, appliance: Category | None
) -> Roles:
    """Sort `entities` into roles. `appliance` is the category that the name of `hardware` gives, if any."""
    roles = Roles()
    switches, accessories = [], []
    # The thermostat of a ceiling fan only adjusts its speed.
    is_fan = (
        appliance is not None
        and "fan" in appliance.family
        and any(entity.domain == "fan" for entity in entities)
    )
    for entity in entities:
        if entity.domain in SENSOR_DOMAINS:
            roles.sensors.append(entity)
        elif _is_setting(entity, hardware, appliance) or (entity.domain == "climate" and is_fan):
            roles.settings.append(entity)
        elif entity.domain == "switch":
            switches.append(entity)
        elif entity.domain in _ACCESSORY_DOMAINS:
            accessories.append(entity)
        else:
            roles.groups.append(ControlGroup((entity,)))
    domains = {group.entities[0].domain for group in roles.groups} & _HARDWARE_DOMAINS
    if hardware is None:
        roles.groups += [ControlGroup((entity,)) for entity in switches]
    else:
        roles.groups += _group_switches(switches, hardware, appliance, domains)
    if not roles.groups:
        roles.groups = _group_accessories(accessories, hardware)
    controls = {*group.entities for group in roles.groups}
    roles.settings += [entity for entity in switches + accessories if entity not in controls]
    return roles


def _get_own_terms(entity: Entity, hardware: DeviceEntry | None) -> tuple[Term, ...]:
    return split_name(get_own_name(entity, hardware))


def _is_setting(entity: Entity, hardware: DeviceEntry | None, appliance: Category | None) -> bool:
    if not entity.is_primary:
        return True
    if (
        entity.domain == "lock"
        and appliance
        and not (appliance.is_security_sensitive or appliance.is_generic)
    ):
        return appliance.name not in ("doorbell", "camera")
    if entity.domain not in ("switch", "light", "lock"):
        return False
    settings = [term for term in _get_own_terms(entity, hardware) if term.type is TermType.SETTING]
    if entity.domain == "switch":
        return bool(settings)
    return any(term.concept for term in settings)


def _group_switches(
    switches: list[Entity], hardware: DeviceEntry, appliance: Category | None, main_domains: set[str]
) -> list[ControlGroup]:
    """Return the groups of those `switches` that power a load. The others are settings."""
    is_relay = appliance is None or appliance.is_generic
    unnamed = [entity for entity in switches if is_placeholder_name(get_own_name(entity, hardware), hardware)]
    named = [entity for entity in switches if entity not in unnamed]
    if appliance and not is_relay and any(map(appliance.has_domain, main_domains - {"camera"})):
        return []
    if is_relay and main_domains - {"light"}:
        return []
    if appliance and appliance.has_functions and not unnamed and named:
        return _group_functions(named, hardware)
    has_main_control = bool(main_domains) or any(not _has_number(entity, hardware) for entity in unnamed)
    is_lighting = appliance is not None and appliance.has_domain("light")
    channels = [
        entity
        for entity in named
        if (is_relay and not has_main_control)
        or ((is_relay or is_lighting) and _names_load(entity, hardware))
    ]
    if is_relay and main_domains:
        unnamed = [entity for entity in unnamed if _has_number(entity, hardware)]
    return [
        *(ControlGroup((entity,)) for entity in unnamed),
        *(ControlGroup((entity,), is_channel=True) for entity in channels),
    ]


def _group_functions(switches: list[Entity], hardware: DeviceEntry) -> list[ControlGroup]:
    """Return a group for each switch of a built-in light, and one for all other functions."""
    lights = [entity for entity in switches if has_concept(get_own_name(entity, hardware), "light")]
    functions = [entity for entity in switches if entity not in lights]
    functions.sort(key=lambda entity: not has_concept(get_own_name(entity, hardware), MAIN_FUNCTION))
    groups = [ControlGroup((entity,), is_channel=True) for entity in lights]
    if functions:
        groups.append(ControlGroup(tuple(functions), ControlLayout.FUNCTIONS))
    return groups


def get_function_presets(device: LogicalDevice) -> list[str]:
    """Return the presets that people name as if they were devices, such as a bath heater's ventilation."""
    if not (device.controls and device.category and device.category.has_functions):
        return []
    return list(map(str, device.controls[0].attributes.get("preset_modes") or ()))


def has_concept(name: str, concept: str) -> bool:
    """Return whether `name` has a word for `concept`."""
    return any(term.concept == concept for term in split_name(name))


def _has_number(entity: Entity, hardware: DeviceEntry) -> bool:
    """Return whether the name of `entity` marks it as one of several outputs."""
    return any(
        term.type is TermType.CHANNEL or term.text.isdigit() or term.concept in ("left", "right")
        for term in _get_own_terms(entity, hardware)
    )


def _names_load(entity: Entity, hardware: DeviceEntry) -> bool:
    terms = _get_own_terms(entity, hardware)
    category = find_named_category(terms, "switch")
    if category and not category.is_generic:
        return True
    is_named_by_owner = entity.entry is not None and entity.entry.is_renamed
    return is_named_by_owner or _has_number(entity, hardware) or any(iter_concepts(terms, TermType.AREA))


def _group_accessories(accessories: list[Entity], hardware: DeviceEntry | None) -> list[ControlGroup]:
    """Return the on and off buttons of an infrared remote, or the accessory that is the device itself."""
    buttons: dict[TermType, Entity] = {}
    for entity in accessories:
        terms = _get_own_terms(entity, hardware)
        if entity.domain == "button" and terms:
            last_type = TermType.ON_BUTTON if terms[-1].text == "on" else terms[-1].type
            buttons.setdefault(last_type, entity)
    if TermType.ON_BUTTON in buttons and TermType.OFF_BUTTON in buttons:
        pair = (buttons[TermType.ON_BUTTON], buttons[TermType.OFF_BUTTON])
        return [ControlGroup(pair, ControlLayout.BUTTONS)]
    return [
        ControlGroup((entity,))
        for entity in accessories
        if hardware is None or (entity.domain != "update" and not get_own_name(entity, hardware))
    ]
