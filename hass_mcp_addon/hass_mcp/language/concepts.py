"""The concepts that occur in names: device categories, properties and types of area."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Literal


@dataclass(frozen=True, slots=True, eq=False)
class Category:
    """A kind of device that people refer to with one word."""

    name: str
    classes: Sequence[str] = ()
    """Each `domain` or `domain.device_class` whose entities have this category by default."""
    domains: Sequence[str] = ()
    """Further domains whose entities have it if their name says so. A switch can have any category."""
    implies: Sequence[str] = ()
    """The broader categories that its devices also have."""
    modifier: str | None = None
    """The synonym that gives this category to a device of the broader one: a light named "Ceiling"."""
    fallback: str | None = None
    """The category that the word means if no device has this one."""
    fallback_condition: Literal["named", "unnamed"] | None = None
    """Limits `fallback` to a device that another word identifies, or to one whose name is only generic."""
    prefers_local_fallback: bool = False
    """Whether `fallback` in the speaker's area outranks this category in another area."""
    hvac_mode: str | None = None
    """The mode in which the word starts a thermostat that can both heat and cool."""
    bulk: Literal["on_off", "off"] | None = None
    """Whether "everything on" and "everything off" include it, or only the latter."""
    is_collective: bool = False
    """Whether the singular, with an area, means all such devices there."""
    is_area_bound: bool = False
    """Whether the word alone means a device in the speaker's area, and never one elsewhere."""
    is_generic: bool = False
    """Whether the word says nothing about what the device does, as with "plug"."""
    is_mobile: bool = False
    """Whether an area in a request is where the device works, and not where it stands."""
    has_ambient_sensors: bool = False
    """Whether its thermometer and hygrometer measure the room."""
    is_landmark: bool = False
    """Whether other devices are often named after it, as in "door light"."""
    is_security_sensitive: bool = False
    has_room_light: bool = False
    """Whether a light that is built into such a device lights the room."""
    has_functions: bool = False
    """Whether such a device runs only through its presets or switches, which people name by themselves."""

    @property
    def family(self) -> frozenset[str]:
        """Its own name and the names of all categories that it implies."""
        return expand_categories(frozenset({self.name}))

    def has_domain(self, domain: str) -> bool:
        """Return whether `classes` or `domains` includes `domain`."""
        return domain in self.domains or any(name.partition(".")[0] == domain for name in self.classes)


@dataclass(frozen=True, slots=True, eq=False)
class Property:
    """A quantity that a request reads or sets, such as a temperature."""

    sensor_classes: Sequence[str] = ()
    controls: Mapping[str, str] = field(default_factory=dict)
    """The quantity that a value must name to set it, by domain. `""` stands for the domain's main value."""
    is_ambient: bool = False
    """Whether a question without a device asks about the room, and not about a device's inside."""


class Concepts:
    """The contents of `data/concepts.toml`."""

    def __init__(self) -> None:
        rules = tomllib.loads(files(__package__).joinpath("data/concepts.toml").read_text())
        self.categories = {name: Category(name, **rule) for name, rule in rules["categories"].items()}
        self.properties = {name: Property(**rule) for name, rule in rules["properties"].items()}
        self.area_parents: dict[str, list[str]] = rules["area_parents"]
        self.special_purposes: dict[str, list[str]] = rules["special_purposes"]
        self._domain_categories: dict[str, str] = rules["domain_categories"]
        self._categories_by_class = {
            name: category for category in self.categories.values() for name in category.classes
        }
        self.modified_categories = [category for category in self.categories.values() if category.modifier]

    def get_domain_category(self, domain: str) -> Category | None:
        """Return the category that a spoken request means by `domain`."""
        return self.categories.get(self._domain_categories.get(domain, ""))

    def get_default_category(self, domain: str, device_class: str | None = None) -> Category | None:
        """Return the category of an entity whose name has none."""
        categories = self._categories_by_class
        return categories.get(f"{domain}.{device_class}") or categories.get(domain)


@cache
def get_concepts() -> Concepts:
    """Return the concepts, which are loaded on first use."""
    return Concepts()


@cache
def expand_categories(names: frozenset[str]) -> frozenset[str]:
    """Return the category `names` and all that they imply. Equal results share one object."""
    categories = get_concepts().categories
    expanded = names.union(*(categories[name].implies for name in names))
    if expanded == names:
        return names
    return expand_categories(expanded)
