"""The states and attributes that an entity can have."""

import math
import tomllib
from collections.abc import Collection
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.problems import format_choices
from hass_mcp.domains import get_handler
from hass_mcp.hass.models import NO_VALUE_STATES, Entity

_TIME_DEVICE_CLASSES = ("date", "timestamp")
_TIME_DOMAINS = ("date", "datetime", "input_datetime", "time")


class StateSet(NamedTuple):
    """The states of an entity: `values`, or any number, or any date or time."""

    values: Collection[str] = ()
    is_numeric: bool = False
    is_float: bool = False
    """Whether a whole number has a decimal point, so that `50` never equals the state `50.0`."""
    is_temporal: bool = False
    is_exhaustive: bool = True
    """False if another state is only unlikely."""

    def includes(self, state: str) -> bool:
        """Return whether the entity can have `state`."""
        if state in NO_VALUE_STATES or state in self.values:
            return True
        if self.is_temporal:
            return state[0].isdigit()
        number = parse_number(state)
        return self.is_numeric and number is not None and (not self.is_float or state == str(number))

    @property
    def has_numbers(self) -> bool:
        """Whether any of the states is a number."""
        return self.is_numeric or any(parse_number(value) is not None for value in self.values)

    def format_fix(self) -> str:
        """Return a sentence that names the valid states."""
        if self.is_float:
            return (
                "Its state is a number with a decimal point, such as 50.0: write that, or use numeric_state."
            )
        if self.is_numeric:
            return "Its state is a number: use numeric_state."
        if self.is_temporal:
            return "Its state is a date or a time: to react to each change, name no state."
        return format_choices(self.values)


@cache
def load_entity_data() -> dict[str, Any]:
    """Return the tables of `data/entities.toml`."""
    return tomllib.loads(files(__package__).joinpath("data/entities.toml").read_text())


def parse_number(value: Any) -> float | None:
    """Return `value` as a finite number, or `None` if it is not one."""
    try:
        number = float(value)
    except TypeError, ValueError, OverflowError:
        return None
    return number if math.isfinite(number) else None


def get_state_set(client: ScopedClient, entity: Entity) -> StateSet | None:
    """Return the states that `entity` can have, or `None` if it can have any."""
    states = _get_declared_states(client, entity)
    # An entity that already violates its declaration, as some custom integrations do, can have any state.
    if states is None or not states.includes(entity.state):
        return None
    return states


def can_have_attribute(entity: Entity, attribute: str) -> bool:
    """Return false if `entity` lacks `attribute` and is not expected to gain it in another state."""
    if attribute in entity.attributes or entity.state in NO_VALUE_STATES:
        return True
    if entity.domain == "event":  # Each event type has its own attributes.
        return True
    return attribute in load_entity_data()["transient_attributes"].get(entity.domain, ())


def _get_declared_states(client: ScopedClient, entity: Entity) -> StateSet | None:
    data = load_entity_data()
    domain = entity.domain
    if states := get_handler(domain).get_valid_states(entity):
        # A water heater reports its current operation, which integrations do not always list.
        return StateSet(states, is_exhaustive=domain != "water_heater")
    if domain in data["usual_states"]:
        return StateSet(data["usual_states"][domain], is_exhaustive=False)
    if domain in data["numeric_domains"]:
        return StateSet(is_numeric=True, is_float=domain == "input_number")
    if domain in _TIME_DOMAINS or get_handler(domain).state_is_timestamp:
        return StateSet(is_temporal=True)
    if domain in ("person", "device_tracker"):
        zone_names = [zone.name for zone in client.get_entities("zone") if zone.id != "zone.home"]
        return StateSet(["home", "not_home", *zone_names], is_exhaustive=False)
    if domain == "sensor":
        return _get_sensor_states(entity)
    return None


def _get_sensor_states(entity: Entity) -> StateSet | None:
    if entity.device_class in _TIME_DEVICE_CLASSES:
        return StateSet(is_temporal=True)
    if entity.unit or entity.attributes.get("state_class"):
        return StateSet(is_numeric=True)
    return None
