"""Compare one phrase with one device: every term must be explained by something that the device has."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from addon_core.normalization import make_lookup_key
from hass_mcp.devices.classification import has_special_purpose
from hass_mcp.devices.models import ControlLayout, LogicalDevice
from hass_mcp.devices.naming import get_own_name
from hass_mcp.devices.roles import get_function_presets
from hass_mcp.devices.sensors import find_property_entities, is_ambient, is_contact
from hass_mcp.hass.models import Entity
from hass_mcp.language.concepts import Category, get_concepts
from hass_mcp.language.lexicon import (
    Term,
    TermType,
    contains_concept,
    contains_term,
    get_significant_terms,
    get_stem,
    is_han,
    join_terms,
    make_search_text,
    split_atoms,
    split_name,
)
from hass_mcp.matching.models import Phrase, Purpose, Target

_OUTPUT_TYPES = (TermType.CHANNEL, TermType.POWER_SWITCH)


def make_device_target(device: LogicalDevice, purpose: Purpose) -> Target:
    """Return the target that the name of `device` stands for."""
    if device.controls and purpose is not Purpose.QUERY:
        return Target(device, device.controls)
    if device.controls or is_contact(device.main_entity):
        contacts = filter(
            is_contact, device.sensors if "door" in device.categories or not device.controls else ()
        )
        return Target(device, (*device.controls, *contacts))
    sensors = tuple(sensor for sensor in device.sensors if sensor.is_primary)
    settings = device.settings
    if purpose is Purpose.ACTION and device.hardware and device.hardware.name:
        # The name of a doorbell does not stand for its chime or its motion detection.
        settings = tuple(setting for setting in settings if not get_own_name(setting, device.hardware))
    return Target(device, sensors or device.sensors or settings)


def match_device(phrase: Phrase, device: LogicalDevice, purpose: Purpose) -> Target | None:
    """Match if `device` has the phrase's category, and its names have the other terms."""
    if phrase.category and phrase.category.name not in device.categories:
        return None
    return _match_terms(phrase, phrase.naming_terms, device, purpose)


def match_fallback(phrase: Phrase, device: LogicalDevice, purpose: Purpose) -> Target | None:
    """Match if `device` has the fallback of the phrase's category, and its names have the other terms."""
    category, terms = phrase.category, phrase.naming_terms
    if category is None or category.fallback not in device.categories:
        return None
    if category.fallback_condition == "named" and all(term.type is TermType.AREA for term in terms):
        return None
    if category.fallback_condition == "unnamed" and not _is_unnamed(device, category):
        return None
    return _match_terms(phrase, terms, device, purpose)


def _is_unnamed(device: LogicalDevice, category: Category) -> bool:
    """Return whether the name of `device` gives only its area and its broadest category: "Kitchen Light"."""
    return not device.main_entity.member_ids and all(
        term.type is TermType.AREA or term.concept in (category.fallback, "luminaire", "main", "master")
        for term in get_significant_terms(split_name(device.name))
    )


def _match_terms(phrase: Phrase, terms: list[Term], device: LogicalDevice, purpose: Purpose) -> Target | None:
    if terms and (_find_unexplained(terms, device) or _is_too_short(phrase.terms)):
        return None
    if terms and all(term.text.isdigit() for term in terms) and not _has_numbers(device, terms):
        return None
    if purpose is Purpose.ACTION and _requires_qualifier(phrase, device):
        return None
    if phrase.property_name is None:
        if purpose is Purpose.ACTION and not device.controls and device.settings:
            return None if phrase.category is None else Target(device, ())
        return make_device_target(device, purpose)
    if purpose is Purpose.QUERY:
        entities = find_property_entities(device, phrase.property_name)
        is_about_room = not terms and (phrase.category is None or phrase.category.is_generic)
        is_ambient_property = get_concepts().properties[phrase.property_name].is_ambient
        if is_about_room and is_ambient_property and not phrase.includes_internal_sensors:
            entities = [entity for entity in entities if is_ambient(device, entity)]
        return Target(device, tuple(entities)) if entities else None
    domains = get_concepts().properties[phrase.property_name].controls
    is_in_name = contains_concept(device.search_text, phrase.property_name)
    if not device.controls or not (device.controls[0].domain in domains or is_in_name):
        return None
    if not terms and phrase.category is None:
        # "The temperature" is that of the room, and not that of a blanket or a boiler.
        category = get_concepts().get_domain_category(device.controls[0].domain)
        is_room_device = category is not None and category.name in device.categories
        if device.controls[0].domain not in domains or not (
            is_room_device or "humidifier" in device.categories
        ):
            return None
    return Target(device, device.controls)


def _requires_qualifier(phrase: Phrase, device: LogicalDevice) -> bool:
    """Return whether the phrase is only "the thermostat" or the like, and `device` heats a pool or a spa."""
    if phrase.naming_terms or phrase.scope or phrase.selects_all or phrase.category is None:
        return False
    return "hvac" in phrase.category.family and has_special_purpose(device.categories, device.search_text)


def _has_numbers(device: LogicalDevice, numbers: list[Term]) -> bool:
    """Return whether the names of `device`, and not only a model such as "P1", have all `numbers`."""
    atoms = {*split_atoms(name) for name in (*device.names, device.main_entity.name)}
    return all(number.text in atoms for number in numbers)


def _is_too_short(terms: Sequence[Term]) -> bool:
    """Return whether `terms` are only characters, numbers and words that many names contain by chance."""
    return all(
        term.concept is None and (len(term.text) == 1 or term.text.isdigit() or term.type in _OUTPUT_TYPES)
        for term in terms
    )


def _find_unexplained(terms: Iterable[Term], device: LogicalDevice) -> list[Term]:
    return [
        term
        for term in terms
        if not (term.type is TermType.CATEGORY and term.concept in device.categories and not term.is_subtype)
        and not contains_term(device.search_text, term)
    ]


def match_parts(phrase: Phrase, device: LogicalDevice, purpose: Purpose) -> list[Target]:
    """Match the settings, sensors and functions whose own names have the terms that the device's lack."""
    terms = _find_unexplained(phrase.terms, device)
    is_device_named = len(terms) < len(phrase.terms)
    if not terms and not device.controls:
        terms = list(phrase.terms)
    if _is_too_short(terms):
        return []
    if not (is_device_named or phrase.naming_terms or _names_compartment(phrase, purpose)):
        return []
    complete: list[Target] = []
    partial: list[Target] = []
    for target, own_name in _list_parts(device, purpose):
        own_text = _make_part_text(own_name)
        reported = phrase.property_name and target.entities[0] in find_property_entities(
            device, phrase.property_name
        )
        if all(
            contains_term(own_text, term) or (reported and term.concept == phrase.property_name)
            for term in terms
        ):
            is_complete = _covers_name(phrase.terms, _find_unexplained(split_name(own_name), device))
            (complete if is_complete else partial).append(target)
    if purpose is Purpose.QUERY:
        return complete + partial
    return complete or (partial if is_device_named else [])


def _names_compartment(phrase: Phrase, purpose: Purpose) -> bool:
    """Return whether the category may be a part of another device, as in "freezer temperature"."""
    is_specific = phrase.category is not None and not phrase.category.is_area_bound
    return purpose is Purpose.QUERY and is_specific and phrase.property_name is not None


@lru_cache(maxsize=512)
def _make_part_text(own_name: str) -> str:
    return make_search_text([own_name])


def _list_parts(device: LogicalDevice, purpose: Purpose) -> list[tuple[Target, str]]:
    entities = list(device.settings)
    if purpose is Purpose.QUERY:
        entities += device.sensors
    if device.layout is ControlLayout.FUNCTIONS:
        entities += device.controls
    parts = [(Target(device, (entity,)), get_own_name(entity, device.hardware)) for entity in entities]
    return parts + [
        (Target(device, device.controls, preset), preset) for preset in get_function_presets(device)
    ]


def has_name_suffix(device: LogicalDevice, terms: Sequence[Term]) -> bool:
    """Return whether a name of `device` ends with the significant ones of `terms`."""
    key = join_terms(get_significant_terms(terms))
    return any(make_lookup_key(name).endswith(key) for name in device.names)


def is_fully_named(phrase: Phrase, device: LogicalDevice, area_name: str) -> bool:
    """Return whether the phrase has every term of one of the device's names, apart from `area_name`."""
    terms = (*phrase.terms, *split_name(area_name))
    return any(_covers_name(terms, split_name(name)) for name in device.names)


def _covers_name(terms: Sequence[Term], name_terms: Iterable[Term]) -> bool:
    meanings = {term.concept or get_stem(term.text) for term in terms}
    han_text = "".join(term.text for term in terms if is_han(term.text))
    return all(
        (term.concept or get_stem(term.text)) in meanings
        or term.text in han_text
        or term.type in _OUTPUT_TYPES
        or term.concept in ("switch", "wifi")
        for term in get_significant_terms(name_terms)
    )


def has_category_domain(category: Category | None, domain: str, entity: Entity) -> bool:
    """Return whether a switch or a button stands in for an entity of `domain`, as on a bath heater."""
    if entity.domain not in ("switch", "button") or category is None:
        return False
    return category.is_generic or category.has_domain(domain)
