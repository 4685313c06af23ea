"""Classify a control with the evidence from the other entities of its registry device."""

from collections.abc import Sequence

from addon_core import safety
from hass_mcp.devices.categories import classify_entity, find_named_category
from hass_mcp.devices.models import ControlLayout
from hass_mcp.devices.naming import get_own_name
from hass_mcp.devices.roles import ControlGroup, Roles, has_concept
from hass_mcp.hass.models import DeviceEntry, Entity
from hass_mcp.language.concepts import Category, expand_categories, get_concepts
from hass_mcp.language.lexicon import contains_concept, split_name

_APPLIANCE_DOMAINS = ("climate", "humidifier", "media_player", "vacuum", "water_heater")

type Classification = tuple[Category | None, frozenset[str]]


def classify_control(
    group: ControlGroup,
    names: Sequence[str],
    roles: Roles,
    hardware: DeviceEntry | None,
    appliance: Category | None,
) -> Classification:
    """Return the main category of the device that `group` operates, and the names of all that fit."""
    entity = group.entities[0]
    categories = get_concepts().categories
    if hardware is None or group.is_channel:
        classification = classify_entity(entity, names)
    elif entity.domain == "light":
        return _classify_light(entity, names, roles, hardware, appliance)
    else:
        own_names = [get_own_name(entity, hardware)] if group.layout is ControlLayout.SINGLE else []
        # The model counts last: owners name a purifier "Bedroom".
        models = [hardware.model] if entity.domain in ("fan", "media_player", "switch", "button") else []
        classification = classify_entity(entity, [*own_names, *names, hardware.name, *models])
    category = classification[0]
    if category is categories["fan"] and entity.domain == "fan":
        fan_category = categories[_classify_fan(roles, hardware)]
        return fan_category, fan_category.family
    if (
        category
        and category.is_generic
        and safety.is_irrigation(entity.domain, names, hardware.name if hardware else "")
    ):
        return _refine_classification(classification, categories["irrigation"])
    return classification


def _refine_classification(classification: Classification, category: Category) -> Classification:
    return category, expand_categories(classification[1] | {category.name})


def _classify_light(
    entity: Entity, names: Sequence[str], roles: Roles, hardware: DeviceEntry, appliance: Category | None
) -> Classification:
    own_name = get_own_name(entity, hardware)
    accessory = get_concepts().categories["appliance_light"]
    if is_secondary_light(entity, roles, hardware):
        return _refine_classification(classify_entity(entity, [own_name, *names[1:]]), accessory)
    evidence = [own_name, *names, hardware.name]
    model_category = find_named_category(split_name(hardware.model), "light")
    # Makers call any bulb a lamp, wherever it ends up.
    if model_category and model_category.name != "lamp":
        evidence.append(hardware.model)
    classification = classify_entity(entity, evidence)
    if _is_appliance_light(own_name, appliance, roles):
        return _refine_classification(classification, accessory)
    return classification


def is_secondary_light(entity: Entity, roles: Roles, hardware: DeviceEntry) -> bool:
    """Return whether `entity` is an extra, such as the night light, of a lamp that has a main light."""

    def is_main_light(light: Entity) -> bool:
        return all(term.concept in ("light", "main") for term in split_name(get_own_name(light, hardware)))

    lights = [group.entities[0] for group in roles.groups if group.entities[0].domain == "light"]
    is_renamed = entity.entry is not None and entity.entry.is_renamed
    return not is_renamed and not is_main_light(entity) and any(map(is_main_light, lights))


def _is_appliance_light(own_name: str, appliance: Category | None, roles: Roles) -> bool:
    """Return whether a light only belongs to an appliance, as a range hood's or a speaker's does."""
    if appliance and (appliance.has_room_light or appliance.has_domain("light")):
        return False
    domains = {group.entities[0].domain for group in roles.groups}
    if appliance and not appliance.is_generic:
        # A bulb that is named "Fireplace" has no name of its own and no other controls.
        return bool(own_name or domains - {"light", "scene"})
    return not domains.isdisjoint(_APPLIANCE_DOMAINS) or (
        "fan" in domains and has_concept(own_name, "night_light")
    )


def _classify_fan(roles: Roles, hardware: DeviceEntry | None) -> str:
    """Return the category of a `fan` entity whose names give none."""
    if any(sensor.device_class in ("pm25", "aqi") for sensor in roles.sensors):
        return "purifier"
    has_room_light = any(
        group.entities[0].domain == "light"
        and not has_concept(get_own_name(group.entities[0], hardware), "night_light")
        for group in roles.groups
    )
    return "ceiling_fan" if has_room_light else "fan"


def has_special_purpose(categories: frozenset[str], search_text: str) -> bool:
    """Return whether a heater, light or player serves something other than the room, such as a pool."""
    return any(
        contains_concept(search_text, concept)
        for category_name, concepts in get_concepts().special_purposes.items()
        if category_name in categories
        for concept in concepts
    )
