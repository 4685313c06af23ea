"""The behaviour that covers and valves share."""

from collections.abc import Mapping
from typing import ClassVar, override

from addon_core.coercion import coerce_value
from addon_core.json_tree import JsonObject
from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.controls import NumericControl
from hass_mcp.domains.models import RestoreStep, Setting
from hass_mcp.hass.models import Entity
from hass_mcp.language.numbers import Amount

FEATURE_SET_POSITION = 4
FEATURES_OF_MOVEMENT = 1 | 2 | FEATURE_SET_POSITION
"""Opening, closing and setting a position, as opposed to tilting."""


class PositionControl(NumericControl):
    """The position of a cover or valve. Without position support, 0 closes it and 100 opens it."""

    @override
    def make_setting(self, entity: Entity, amount: Amount) -> Setting | None:
        if amount.is_vertical and entity.device_class == "awning":
            # An awning opens downwards.
            amount = amount._replace(number=-amount.number if amount.is_relative else 100 - amount.number)
        return super().make_setting(entity, amount)

    @override
    def _encode_value(self, entity: Entity, number: float) -> Setting:
        if not entity.features & FEATURE_SET_POSITION:
            if number == 0:
                return Setting(f"close_{entity.domain}", {})
            if number == 100:
                return Setting(f"open_{entity.domain}", {})
        return super()._encode_value(entity, number)


class PositionHandler(DomainHandler):
    """What covers and valves share."""

    valid_states = ("open", "closed", "opening", "closing")
    position_fields: ClassVar[Mapping[str, str]]
    """The field with the position, by service."""
    off_accepts_value = True
    # Opening first would move the entity past the requested position.
    value_replaces_switching = True
    transitional_states = ("opening", "closing")
    has_slow_transitions = True
    restore_verbs = frozendict({"open": "open", "closed": "close"})

    @override
    def take_snapshot(self, entity: Entity) -> JsonObject | None:
        snapshot = super().take_snapshot(entity)
        is_partly_open = snapshot is not None and 0 < snapshot.get("current_position", 0) < 100
        if is_partly_open and not entity.features & FEATURE_SET_POSITION:
            return None
        return snapshot

    @override
    def get_restore_steps(self, entity: Entity, snapshot: JsonObject) -> list[RestoreStep]:
        steps = super().get_restore_steps(entity, snapshot)
        settings: list[RestoreStep] = [
            step
            for step in steps
            if isinstance(step, Setting) and self.supports_service(entity, step.service)
        ]
        verbs: list[RestoreStep] = [step for step in steps if isinstance(step, str)]
        sets_position = entity.features & FEATURE_SET_POSITION and "current_position" in snapshot
        if sets_position or not entity.features & FEATURES_OF_MOVEMENT:
            # `open` would move it past the position.
            return settings or verbs
        return verbs + settings

    @override
    def resolve_verb(self, entity: Entity, verb: str) -> str:
        if verb not in ("up", "down"):
            return verb
        opens_upwards = entity.device_class != "awning"
        return "open" if (verb == "up") == opens_upwards else "close"

    @override
    def get_switch_fallback(self, entity: Entity, *, turn_on: bool) -> Setting | None:
        if entity.features & FEATURE_SET_POSITION:
            return Setting(f"set_{self.domain}_position", {"position": 100 if turn_on else 0})
        return None

    @override
    def may_open(self, entity: Entity, service: str, data: JsonObject) -> bool:
        if service not in self.position_fields:
            return super().may_open(entity, service, data)
        field = self.position_fields[service]
        position = coerce_value(data.get(field), {"number"})
        if not isinstance(position, int | float):
            return True
        return bool(position > (entity.attributes.get(f"current_{field}") or 0))
