"""The state and attributes that an entity should report after its service calls."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from addon_core.coercion import coerce_value
from hass_mcp.domains import get_handler
from hass_mcp.domains.models import OFF_STATES, ServiceEffect
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import ServiceCall

_NOT_ON_STATES = (*OFF_STATES, "unknown", "unavailable")
_COMMAND_OPTIONS = ("transition", "code", "flash", "duration")
"""Service fields that affect how a command runs, not the resulting state."""
_LEVEL_FIELDS = ("brightness", "brightness_pct", "percentage")
"""`turn_on` with 0 in one of these turns the entity off. A mixed group forwards them to its members."""


class ExpectedAttribute(NamedTuple):
    """The expected value of an attribute, or of the state if `attribute` is `None`."""

    attribute: str | None
    value: Any
    tolerance: float

    def read_value(self, entity: Entity) -> Any:
        """Return the value that `entity` reports now."""
        if self.attribute is None:
            return entity.state
        return entity.attributes.get(self.attribute)

    def matches(self, entity: Entity) -> bool:
        """Return whether `entity` reports `value`, within `tolerance`."""
        return _is_close(self.read_value(entity), self.value, self.tolerance)


@dataclass(slots=True)
class ExpectedState:
    """The condition that confirms an entity's service calls."""

    states: tuple[str, ...] = ()
    accepts_any_on_state: bool = False
    """A thermostat turns on as `heat` and a media player as `idle`."""
    attributes: list[ExpectedAttribute] = field(default_factory=list)
    is_partial: bool = False
    """Part of the request cannot be read back, so a match alone does not confirm it."""

    @classmethod
    def from_calls(cls, entity: Entity, calls: Iterable[ServiceCall]) -> ExpectedState:
        """Return the state that is expected after `calls` have run on `entity` in order."""
        expected = cls()
        for call in calls:
            effect = _find_effect(entity, call)
            expected.states = effect.states or expected.states
            expected.is_partial |= effect.is_repeatable
            if not get_handler(entity.domain).is_momentary:
                expected._add_switching(call)
            for name, value in (dict(effect.implied_data) | call.data).items():
                expected._add_field(entity, name, value, is_implied=name not in call.data)
        return expected

    def _add_switching(self, call: ServiceCall) -> None:
        if call.action.service == "toggle":
            self.accepts_any_on_state = self.is_partial = True
            self.states = (*OFF_STATES, "closed")
        elif call.action.service == "turn_on":
            turns_off = any(call.data.get(name) in (0, "0") for name in _LEVEL_FIELDS)
            self.accepts_any_on_state = not turns_off
            self.states = OFF_STATES if turns_off else ()
            self.is_partial |= any("step" in name for name in call.data)
            if self.is_partial:
                # A step down can end at zero.
                self.states += OFF_STATES

    def _add_field(self, entity: Entity, name: str, value: Any, *, is_implied: bool) -> None:
        readback = get_handler(entity.domain).get_field_readback(entity, name)
        if name in _COMMAND_OPTIONS or (readback.requires_on and self.states == OFF_STATES):
            return
        is_readable_state = readback.attribute is None and not entity.is_secret
        if is_readable_state or readback.attribute in entity.attributes:
            number = coerce_value(value, {"number"})
            if isinstance(number, int | float) and readback.scale != 1:
                value = number * readback.scale
            self.attributes.append(ExpectedAttribute(readback.attribute, value, readback.tolerance))
        elif not is_implied:
            self.is_partial = True

    @property
    def _constrains_state(self) -> bool:
        return bool(self.states) or self.accepts_any_on_state

    @property
    def is_known(self) -> bool:
        """Whether there is any expectation to verify."""
        return self._constrains_state or bool(self.attributes)

    def matches_state(self, entity: Entity) -> bool:
        """Return whether the state of `entity` is as expected, ignoring `attributes`."""
        if not self._constrains_state or entity.state in self.states:
            return True
        return self.accepts_any_on_state and entity.state not in _NOT_ON_STATES

    def matches(self, entity: Entity) -> bool:
        """Return whether the state and attributes of `entity` are as expected."""
        return self.matches_state(entity) and all(attribute.matches(entity) for attribute in self.attributes)

    def read_affected_values(self, entity: Entity) -> tuple[Any, ...]:
        """Return the values that the calls should change, without unrelated ones such as measurements."""
        if self.is_partial or not self.is_known:
            return entity.last_changed, entity.attributes
        values = [attribute.read_value(entity) for attribute in self.attributes]
        if self._constrains_state or get_handler(entity.domain).has_slow_transitions:
            values.append(entity.state)
        return tuple(values)


def _find_effect(entity: Entity, call: ServiceCall) -> ServiceEffect:
    # The domains differ for a mixed group, and for an integration's own service on an entity.
    for domain in (entity.domain, call.action.domain):
        if effect := get_handler(domain).find_service_effect(call.action.domain, call.action.service):
            return effect
    return ServiceEffect(())


def _is_close(actual: Any, expected: Any, tolerance: float) -> bool:
    if isinstance(actual, list) and isinstance(expected, list):
        if len(actual) != len(expected):
            return False
        return all(_is_close(left, right, tolerance) for left, right in zip(actual, expected, strict=True))
    if isinstance(expected, bool) and actual in ("on", "off"):
        return (actual == "on") is expected
    try:
        return abs(float(actual) - float(expected)) <= tolerance
    except TypeError, ValueError:
        return str(actual) == str(expected)
