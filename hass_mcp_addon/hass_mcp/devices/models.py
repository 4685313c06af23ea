"""The logical device: what a person names and operates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

from hass_mcp.hass.models import DeviceEntry, Entity
from hass_mcp.language.concepts import Category
from hass_mcp.language.lexicon import make_search_text


class ControlLayout(Enum):
    """How the `controls` of a device switch it."""

    SINGLE = auto()
    """One entity, or none for a device that only has sensors or settings."""
    BUTTONS = auto()
    """An on button and an off button, as on an infrared remote."""
    FUNCTIONS = auto()
    """One switch per function, as on a bath heater. The first is the main function."""


@dataclass(frozen=True, slots=True)
class OwnerSettings:
    """The owner's corrections to a device's flags. `None` leaves a flag to the other evidence."""

    is_security_sensitive: bool | None = None
    is_always_on: bool | None = None


@dataclass(frozen=True, slots=True, eq=False)
class LogicalDevice:
    """One lamp, appliance or sensor. A registry device has several if it is, say, a three-key wall switch."""

    names: tuple[str, ...]
    """The display name, then the aliases."""
    category: Category | None
    categories: frozenset[str]
    """The names of `category` and of every other category that fits."""
    area_id: str | None
    """From the registry, or from an area's name in the device's name."""
    search_text: str
    """The terms of its names, manufacturer and model."""
    sequence_number: int
    """That of its main entity. It gives results an order that does not depend on when they were built."""
    hardware: DeviceEntry | None = None
    parts_text: str = ""
    """The terms of its settings, sensors and functions."""
    controls: tuple[Entity, ...] = ()
    layout: ControlLayout = ControlLayout.SINGLE
    settings: tuple[Entity, ...] = ()
    """Entities such as a child lock, which are matched only by their own name."""
    sensors: tuple[Entity, ...] = ()
    is_security_sensitive: bool = False
    is_always_on: bool = False
    """Whether bulk requests skip it: a freezer, a router, a pump, irrigation or a pool heater."""
    has_ambient_sensors: bool = False
    """Whether its thermometer measures the room, and not a chip or an appliance's inside."""
    is_partly_visible: bool = False
    """Whether the caller cannot see one of its controls or sensors."""

    @property
    def name(self) -> str:
        """The best name to show or to say."""
        return self.names[0]

    @property
    def main_entity(self) -> Entity:
        """The first control, or else the first sensor or setting."""
        return (self.controls or self.sensors or self.settings)[0]

    def iter_entities(self) -> Iterator[Entity]:
        """Yield its controls, sensors and settings."""
        yield from self.controls
        yield from self.sensors
        yield from self.settings

    def restrict_to_exposed(self) -> Self | None:
        """Return the device with only its exposed entities, or `None` if it has none."""
        exposed = [entity for entity in self.iter_entities() if entity.exposed]
        if not exposed:
            return None
        if len(exposed) == len(self.controls) + len(self.sensors) + len(self.settings):
            return self
        controls = tuple(entity for entity in self.controls if entity.exposed)
        if self.layout is ControlLayout.BUTTONS and controls != self.controls:
            controls = ()
        device = replace(
            self,
            controls=controls,
            layout=self.layout if controls else ControlLayout.SINGLE,
            sensors=tuple(entity for entity in self.sensors if entity.exposed),
            settings=tuple(entity for entity in exposed if entity not in (*controls, *self.sensors)),
            is_partly_visible=any(
                entity.is_primary and not entity.exposed for entity in (*self.controls, *self.sensors)
            ),
        )
        if self.main_entity.exposed or self.hardware is None:
            return device
        # The other names come from an unexposed entity. That of the hardware is part of every entity's name.
        names = (self.hardware.name,)
        return replace(device, names=names, search_text=make_search_text(names))
