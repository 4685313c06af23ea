"""The `fan` domain."""

from typing import override

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.choices import ChoiceControl, FlagControl
from hass_mcp.domains.controls import NumericControl
from hass_mcp.domains.models import (
    ON_OFF_STATES,
    ON_OFF_VERBS,
    FieldReadback,
    PercentAttribute,
    RestorableField,
    Setting,
)
from hass_mcp.hass.models import Entity
from hass_mcp.language.numbers import Amount, Quantity, Unit

_FEATURE_SET_SPEED = 1
_FEATURES_ON_OFF = 16 | 32
_MIN_LEVEL_STEP = 10
"""A fan with a smaller `percentage_step` has too many speeds for people to number them."""


class SpeedControl(NumericControl):
    """Speed in percent, or by level: 3 on a fan with four speeds is the third."""

    @override
    def _get_step(self, entity: Entity) -> float:
        step = _get_percentage_step(entity)
        return step if step >= _MIN_LEVEL_STEP else self.step

    @override
    def _convert_unit(self, entity: Entity, amount: Amount) -> float | None:
        step = _get_percentage_step(entity)
        may_be_level = step >= _MIN_LEVEL_STEP and amount.unit in (Unit.NONE, Unit.SPEED_LEVEL)
        # The margin allows for an inexact step such as 33.33.
        if may_be_level and 1 <= abs(amount.number) <= 100.5 / step:
            return amount.number * step
        return super()._convert_unit(entity, amount)

    @override
    def _encode_value(self, entity: Entity, number: float) -> Setting:
        # A percentage is rounded up to a speed: 66 is the second of three, and 67 the third.
        step = _get_percentage_step(entity)
        nearest_speed = round(number / step) * step
        if step >= _MIN_LEVEL_STEP and nearest_speed and abs(number - nearest_speed) < 1:
            number = int(nearest_speed + 0.05)
        return super()._encode_value(entity, number)


class FanHandler(DomainHandler):
    """Speed, presets, oscillation and direction."""

    valid_states = ON_OFF_STATES
    verb_services = frozendict({"up": ("increase_speed",), "down": ("decrease_speed",)})
    required_features = frozendict({"toggle": _FEATURES_ON_OFF})
    numeric_controls = (
        SpeedControl("set_percentage", "percentage", "percentage", Quantity.SPEED, step=25, zero_is_off=True),
    )
    choice_controls = (
        ChoiceControl("preset_modes", "set_preset_mode", "preset_mode", is_ordered=True),
        ChoiceControl("direction", "set_direction", "direction", fixed_options=("forward", "reverse")),
    )
    flag_controls = (FlagControl("oscillate", "oscillate", "oscillating"),)
    summary_attributes = ("percentage", "preset_mode")
    speech_attributes = ("percentage", "preset_mode", "oscillating")
    percent_attributes = frozendict({"percentage": PercentAttribute("speed_pct")})
    restore_verbs = ON_OFF_VERBS
    restorable_fields = (
        RestorableField("percentage", "set_percentage", "percentage"),
        RestorableField("preset_mode", "set_preset_mode", "preset_mode"),
        RestorableField("oscillating", "oscillate", "oscillating"),
        RestorableField("direction", "set_direction", "direction"),
    )
    settings_turn_on = True

    @override
    def get_switch_fallback(self, entity: Entity, *, turn_on: bool) -> Setting | None:
        if not entity.features & _FEATURE_SET_SPEED:
            return None
        percentage = (entity.attributes.get("percentage") or 50) if turn_on else 0
        return Setting("set_percentage", {"percentage": percentage})

    @override
    def find_setting(self, entity: Entity, value: str, service: str | None = None) -> Setting | None:
        has_only_presets = entity.attributes.get("preset_modes") and not entity.features & _FEATURE_SET_SPEED
        if has_only_presets and (
            setting := super().find_setting(entity, value, service or "set_preset_mode")
        ):
            return setting
        return super().find_setting(entity, value, service)

    @override
    def get_field_readback(self, entity: Entity, field: str) -> FieldReadback:
        if field != "percentage":
            return super().get_field_readback(entity, field)
        # A fan rounds a percentage to one of its speeds.
        return FieldReadback(field, tolerance=max(1, _get_percentage_step(entity) - 1))


def _get_percentage_step(entity: Entity) -> float:
    return entity.attributes.get("percentage_step") or 1
