"""The input and the output of matching."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from hass_mcp.devices.models import LogicalDevice
from hass_mcp.hass.models import Entity
from hass_mcp.language.concepts import Category
from hass_mcp.language.lexicon import Term


class Purpose(Enum):
    """Why a name is matched."""

    ACTION = auto()
    """To operate a device. The speaker's area is searched first."""
    QUERY = auto()
    """To read it, so sensors match too."""
    EXCLUSION = auto()
    """To leave it out of a bulk request, so the widest meaning applies."""


class Target(NamedTuple):
    """A device, and those of its entities that a request refers to."""

    device: LogicalDevice
    entities: tuple[Entity, ...]
    preset: str | None = None
    """The function that the request named in place of the device, such as a bath heater's ventilation."""

    @property
    def is_whole_device(self) -> bool:
        """Whether the request refers to the device's controls, and not to one of its parts."""
        return self.entities == self.device.controls


@dataclass(frozen=True, slots=True)
class MatchConstraints:
    """The arguments of a request that identify its targets. `name` and `area` may be lists."""

    name: str | Sequence[str] | None = None
    area: str | Sequence[str] | None = None
    floor: str | None = None
    domain: str | None = None
    device_class: str | None = None
    preferred_area: str | None = None
    """The speaker's area."""

    @property
    def is_empty(self) -> bool:
        """Whether no argument identifies a target."""
        return not (self.name or self.area or self.floor or self.domain or self.device_class)


@dataclass(frozen=True, slots=True)
class MatchPreferences:
    """What selects among the devices that meet the constraints."""

    purpose: Purpose = Purpose.QUERY
    supports_action: Callable[[Target], bool] = lambda _: True
    """Targets for which this is false match only if nothing else does."""


class AreaScope(NamedTuple):
    """An area or a floor, as a name and a set of area ids."""

    name: str
    area_ids: frozenset[str]
    is_ambiguous: bool = False
    """Whether it is the union of several areas that one word fits."""


class Phrase(NamedTuple):
    """One interpretation of a spoken name."""

    terms: tuple[Term, ...]
    """The significant terms that are not part of `scope`."""
    scope: AreaScope | None = None
    category: Category | None = None
    """The category that `terms` name."""
    property_name: str | None = None
    selects_all: bool = False
    """Whether a quantifier such as "all" selects every match."""
    is_local: bool = False
    """Whether `scope` is the speaker's area, which the request did not name."""
    has_sensor_domain: bool = False
    """Whether the argument `domain` is `sensor`."""

    @property
    def includes_internal_sensors(self) -> bool:
        """Whether the request lists the sensors of the whole home, so that a chip's temperature counts."""
        return self.has_sensor_domain and self.scope is None

    @property
    def is_plural(self) -> bool:
        """Whether the word for `category` is a plural."""
        return self.category is not None and any(
            term.is_plural and term.concept == self.category.name for term in self.terms
        )

    @property
    def naming_terms(self) -> list[Term]:
        """The terms other than the general words for `category` and the property."""
        concepts = (self.category.name if self.category else "", self.property_name or "")
        return [term for term in self.terms if term.concept not in concepts or term.is_subtype]


class MatchType(Enum):
    """The evidence for a match."""

    NAME = auto()
    """An entity id, or a whole name or alias."""
    TERMS = auto()
    """Each term is in the device's names or is one of its categories."""
    FALLBACK = auto()
    """Like `TERMS`, but with a related category."""
    PART = auto()
    """The name of a setting, a sensor or a function."""
    AREA = auto()
    """No name: everything in the area, or of the domain."""


@dataclass(frozen=True, slots=True)
class MatchResult:
    """The best candidates for one name. They are equally good, so several may need a question."""

    description: str
    """The request's own words, for messages."""
    targets: list[Target]
    phrase: Phrase
    match_type: MatchType
    speaker_scope: AreaScope | None = None
    named_entities: frozenset[Entity] = frozenset()
    """The entities whose own name or alias is exactly the requested name."""
    is_approximate: bool = False
    """Whether a word matched only by its sound."""
    has_name: bool = True
    """False if the request had only an area, a domain or a device class."""

    @property
    def entities(self) -> list[Entity]:
        """The entities of all `targets`."""
        return [*target.entities for target in self.targets]
