"""The arguments `domain` and `device_class`, as filters on devices and entities."""

from collections.abc import Collection
from dataclasses import dataclass
from operator import attrgetter

from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.devices.models import LogicalDevice
from hass_mcp.devices.sensors import find_property_entities
from hass_mcp.hass.models import Entity
from hass_mcp.language.concepts import Category, get_concepts
from hass_mcp.language.lexicon import Term, TermType, split_name

_MAX_ECHOED_LENGTH = 60
_CLASS_DOMAINS = ("cover", "binary_sensor", "media_player", "switch", "humidifier")


@dataclass(frozen=True, slots=True)
class KindFilter:
    """Accepts the entities of a domain or a device class, or those that a word such as "blinds" means."""

    domain: str | None = None
    device_class: str | None = None
    category: Category | None = None
    property_name: str | None = None

    def accepts(self, device: LogicalDevice, entity: Entity) -> bool:
        """Return whether `entity`, which belongs to `device`, is of this kind."""
        if entity.domain == self.domain or (self.device_class and entity.device_class == self.device_class):
            return True
        if self.property_name:
            return entity in find_property_entities(device, self.property_name)
        if self.category is None or self.category.name not in device.categories:
            return False
        if self.category.name == "sensor":
            return self.domain is None and entity in device.sensors
        return entity in device.controls or (entity is device.main_entity and self.domain is None)


def parse_domain(client: ScopedClient, text: str) -> KindFilter:
    """Return the filter for a domain, or for a word such as "Lights" or 窗帘. Raises `NotFoundError`."""
    name = text.strip().lower().rstrip(".")
    category = get_concepts().get_domain_category(name)
    if client.get_entities(name) or (not client.is_restricted and name in client.config["components"]):
        return KindFilter(name, category=category)
    if word_filter := _parse_word(name):
        return word_filter
    if category and client.logical_devices.find_candidates(terms=[make_category_term(category)]):
        return KindFilter(name, category=category)
    domains = sorted(client.get_domains())
    hint = format_suggestion(name, domains)
    raise client.make_not_found_error(
        f"There are no entities of domain {name[:_MAX_ECHOED_LENGTH]!r}.{hint}", domains=domains
    )


def parse_device_class(text: str) -> KindFilter:
    """Return the filter for a device class, or for a word for one."""
    name = text.strip().lower().replace(" ", "_")
    concepts = get_concepts()
    properties = [key for key, rule in concepts.properties.items() if name in rule.sensor_classes]
    if properties:
        narrowest = min(properties, key=lambda key: len(concepts.properties[key].sensor_classes))
        return KindFilter(device_class=name, property_name=narrowest)
    for category in concepts.categories.values():
        if any(f"{domain}.{name}" in category.classes for domain in _CLASS_DOMAINS):
            # Integrations and models use the classes of blinds, shades and shutters interchangeably.
            broader = concepts.categories["blind"] if "blind" in category.family else category
            return KindFilter(device_class=name, category=broader)
    return _parse_word(name) or KindFilter(device_class=name)


def _parse_word(word: str) -> KindFilter | None:
    terms = split_name(word[:_MAX_ECHOED_LENGTH])
    if len(terms) != 1 or terms[0].concept is None:
        return None
    if terms[0].type is TermType.CATEGORY:
        return KindFilter(category=get_concepts().categories[terms[0].concept])
    if terms[0].type is TermType.PROPERTY:
        return KindFilter(property_name=terms[0].concept)
    return None


def make_category_term(category: Category) -> Term:
    """Return a term for `category` that has no word."""
    return Term(f"#{category.name}", TermType.CATEGORY, category.name)


def filter_entities(
    client: ScopedClient, kind: KindFilter, entities: Collection[Entity] | None = None
) -> list[Entity]:
    """Return those of `entities`, or of all visible ones, that are of `kind`. A domain is taken literally."""
    if kind.domain:
        if entities is None:
            return list(client.get_entities(kind.domain))
        return [entity for entity in entities if entity.domain == kind.domain]
    devices = client.logical_devices
    if entities is None:
        terms = [make_category_term(kind.category)] if kind.category else []
        matches = [
            entity
            for device in devices.find_candidates(terms=terms)
            for entity in device.iter_entities()
            if kind.accepts(device, entity)
        ]
        return sorted(matches, key=attrgetter("sequence_number"))
    return [
        entity
        for entity in entities
        if (device := devices.find_by_entity(entity)) and kind.accepts(device, entity)
    ]
