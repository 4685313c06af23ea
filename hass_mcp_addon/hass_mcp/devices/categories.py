"""Determine the categories of a device from its domain, its class and the words of its names."""

from collections.abc import Collection, Iterable, Sequence

from hass_mcp.hass.models import Entity
from hass_mcp.language.concepts import Category, expand_categories, get_concepts
from hass_mcp.language.lexicon import Term, TermType, iter_concepts, split_name

VIRTUAL_DOMAINS = ("scene", "script", "automation", "todo", "calendar")
"""An entity of these domains is no hardware, whatever device it belongs to and whatever its name mentions."""

_RELAY_DOMAINS = ("switch", "button", "input_boolean")
"""An entity of these domains can operate a device of any category."""

_MOTORIZED_CATEGORIES = ("garage_door", "gate", "projector_screen", "clothes_airer")
"""These take precedence over the other words in a cover's names, because Tuya calls any motor a curtain."""


def get_named_categories(terms: Iterable[Term], domain: str | None = None) -> list[Category]:
    """Return the categories in `terms` that an entity of `domain` can have."""
    categories = get_concepts().categories
    return [
        categories[name]
        for name in iter_concepts(terms, TermType.CATEGORY)
        if domain is None or domain in _RELAY_DOMAINS or categories[name].has_domain(domain)
    ]


def find_named_category(terms: Sequence[Term], domain: str | None = None) -> Category | None:
    """Return the category that `terms` name: the pump in "aquarium pump", the light in "Licht Haustür"."""
    categories = get_named_categories(terms, domain)
    if not categories:
        return None
    if categories[-1].name == "power_strip":  # It powers more than the device that it is named after.
        return categories[-1]
    return min(reversed(categories), key=lambda category: (category.is_generic, category.is_landmark))


def classify_entity(entity: Entity, names: Sequence[str]) -> tuple[Category | None, frozenset[str]]:
    """Return the main category of `entity` and the names of all that fit. `names` are in order of weight."""
    default = get_concepts().get_default_category(entity.domain, entity.device_class)
    terms_by_name = [] if entity.domain in VIRTUAL_DOMAINS else [split_name(name) for name in names]
    named = [category for terms in terms_by_name if (category := find_named_category(terms, entity.domain))]
    main = _choose_main_category(entity, named, default)
    if main is None:
        return None, frozenset()
    family = main.family
    if default and _keeps_default(entity, main, default):
        family |= default.family
    terms = [*terms for terms in terms_by_name]
    categories = {*family, *_get_subcategories(entity, main, family, terms)}
    if entity.domain == "climate" and "hvac" in family:
        modes = entity.attributes.get("hvac_modes") or ()
        categories.add("air_conditioner" if "cool" in modes else "heating")
        if "heat" in modes and main.name != "air_conditioner":
            categories.add("heating")
        if main.family.isdisjoint(("air_conditioner", "heater")):
            categories.add("thermostat")
        # "Spa heat" is also the hot tub.
        purposes = get_concepts().special_purposes["hvac"]
        categories.update(name for name in iter_concepts(terms, TermType.CATEGORY) if name in purposes)
    return main, expand_categories(frozenset(categories))


def _choose_main_category(entity: Entity, named: list[Category], default: Category | None) -> Category | None:
    specific = [category for category in named if not category.is_generic]
    if entity.device_class and default and "window_covering" in default.family:
        # A shade is often named after its window.
        specific = [
            category for category in specific if category.name not in ("window", "door", "front_door")
        ]
    if entity.domain == "cover":
        specific.sort(key=lambda category: category.name not in _MOTORIZED_CATEGORIES)
    if specific:
        related = [category for category in specific if specific[0].name in category.family]
        # The model "xiaomi.fan.p45" does not turn a standing fan into a plain fan.
        return next(
            category
            for category in reversed(related)
            if not any(category.family < other.family for other in related)
        )
    # A room air conditioner can dehumidify, and a central thermostat cannot.
    if entity.domain == "climate" and "dry" in (entity.attributes.get("hvac_modes") or ()):
        return get_concepts().categories["air_conditioner"]
    if default and not default.is_generic:
        return default
    return named[0] if named else default


def _keeps_default(entity: Entity, main: Category, default: Category) -> bool:
    """Return whether the category from the domain and class still holds beside the one from the name."""
    if default.is_generic or entity.domain in ("light", "lock", "valve"):
        return True
    # Some integrations give every contact the class `door`.
    if entity.device_class is None or entity.domain == "binary_sensor":
        return False
    return default.is_security_sensitive or not main.family.isdisjoint(default.family - {"opening"})


def _get_subcategories(
    entity: Entity, main: Category, family: Collection[str], terms: list[Term]
) -> list[str]:
    """Return the further categories in `terms`: a bedside desk lamp has two, and a lamp's plug is a plug."""
    modifiers = {term.concept for term in terms}
    categories = get_named_categories(terms, entity.domain) + [
        category
        for category in get_concepts().modified_categories
        if category.modifier in modifiers and (main.name in category.family or entity.domain == "lock")
    ]
    return [
        category.name
        for category in categories
        if category.is_generic or not (category.family - {"opening"}).isdisjoint(family)
    ]
