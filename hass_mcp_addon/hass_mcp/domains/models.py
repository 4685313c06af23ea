"""The values with which a handler describes its domain."""

from typing import NamedTuple

from addon_core.json_tree import JsonObject

ON_OFF_STATES = ("on", "off")
OFF_STATES = ("off", "standby")
ON_OFF_VERBS = frozendict({"on": "on", "off": "off"})


class Setting(NamedTuple):
    """The name of a service of the entity's own domain, and its service data."""

    service: str
    data: JsonObject


class ServiceEffect(NamedTuple):
    """What a successful call of a service does to an entity."""

    states: tuple[str, ...]
    """The entity ends in one of these states."""
    implied_data: tuple[tuple[str, float], ...] = ()
    """Fields and values that the service sets without being passed them."""
    is_repeatable: bool = False
    """Whether the service has an effect even if the entity is already in one of `states`."""


class FieldReadback(NamedTuple):
    """Where an entity reports the value of a service field."""

    attribute: str | None
    """`None` selects the state."""
    tolerance: float = 0.05
    """How far a device may round the value, in the attribute's unit."""
    scale: float = 1
    """Attribute units per field unit."""
    requires_on: bool = False
    """Whether the entity reports the attribute only while it is on."""


STATE_READBACK = FieldReadback(None, tolerance=1e-6)


class PercentAttribute(NamedTuple):
    """The reply key under which an attribute is spoken as a percentage, and the factor that converts it."""

    reply_key: str
    scale: float = 1


class RestorableField(NamedTuple):
    """A value in a snapshot, and the service field that restores it."""

    attribute: str | None
    """`None` selects the state."""
    service: str
    field: str


type RestoreStep = Setting | str
"""A setting, or a verb for the planner."""
