"""The `climate` domain."""

from collections.abc import Collection
from dataclasses import replace
from typing import override

from addon_core.coercion import coerce_value
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.choices import ChoiceControl, FlagControl, match_choice
from hass_mcp.domains.controls import TARGET_HUMIDITY, TemperatureControl
from hass_mcp.domains.models import (
    STATE_READBACK,
    RestorableField,
    RestoreStep,
    Setting,
)
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import UnsupportedError
from hass_mcp.language.number_words import prepare_number_text
from hass_mcp.language.numbers import Amount, parse_amount, parse_range
from hass_mcp.language.value_words import get_value_words

_FEATURE_TARGET_TEMPERATURE = 1
_FEATURE_TURN_ON = 256
_HVAC_MODE = ChoiceControl("hvac_modes", "set_hvac_mode", "hvac_mode")
_PRESET_MODE = ChoiceControl("preset_modes", "set_preset_mode", "preset_mode")
_SET_TEMPERATURE = "set_temperature"
_BOUND_CONTROLS = {
    field: TemperatureControl(_SET_TEMPERATURE, field, field)
    for field in ("target_temp_low", "target_temp_high")
}
_INACTIVE_STATES = ("off", "unavailable", "unknown")


class ThermostatControl(TemperatureControl):
    """The target temperature. A relative value moves both ends of a target range."""

    @override
    def _apply_amount(self, entity: Entity, amount: Amount) -> Setting:
        if not (amount.is_relative and _has_target_range(entity)):
            return super()._apply_amount(entity, amount)
        return Setting(
            self.service,
            {
                field: self.clamp_value(entity, entity.attributes[field] + amount.number)
                for field in _BOUND_CONTROLS
            },
        )


class ClimateHandler(DomainHandler):
    """Thermostats and air conditioners. The state is the HVAC mode."""

    state_options_attribute = "hvac_modes"
    valid_states = ("off", "heat", "cool", "heat_cool", "auto", "dry", "fan_only")
    numeric_controls = (
        ThermostatControl(_SET_TEMPERATURE, "temperature", "temperature"),
        replace(TARGET_HUMIDITY, requires_quantity=True),
        *_BOUND_CONTROLS.values(),
    )
    choice_controls = (
        _HVAC_MODE,
        _PRESET_MODE,
        ChoiceControl("fan_modes", "set_fan_mode", "fan_mode", is_ordered=True),
        ChoiceControl("swing_modes", "set_swing_mode", "swing_mode"),
        ChoiceControl("swing_horizontal_modes", "set_swing_horizontal_mode", "swing_horizontal_mode"),
    )
    flag_controls = (
        FlagControl(
            "oscillate",
            "set_swing_mode",
            "swing_mode",
            ("on", "vertical", "both", "horizontal"),
            "off",
            "swing_modes",
        ),
    )
    field_readbacks = frozendict({"hvac_mode": STATE_READBACK})
    summary_attributes = (
        "hvac_mode",
        "current_temperature",
        "temperature",
        "temperature_unit",
        "hvac_action",
    )
    speech_attributes = (
        "current_temperature",
        "temperature",
        "target_temp_low",
        "target_temp_high",
        "fan_mode",
        "preset_mode",
    )
    restorable_fields = (
        RestorableField(None, "set_hvac_mode", "hvac_mode"),
        RestorableField("preset_mode", "set_preset_mode", "preset_mode"),
        RestorableField("temperature", "set_temperature", "temperature"),
        RestorableField("target_temp_low", "set_temperature", "target_temp_low"),
        RestorableField("target_temp_high", "set_temperature", "target_temp_high"),
        RestorableField("humidity", "set_humidity", "humidity"),
        RestorableField("fan_mode", "set_fan_mode", "fan_mode"),
        RestorableField("swing_mode", "set_swing_mode", "swing_mode"),
        RestorableField("swing_horizontal_mode", "set_swing_horizontal_mode", "swing_horizontal_mode"),
    )

    @override
    def get_restore_steps(self, entity: Entity, snapshot: JsonObject) -> list[RestoreStep]:
        steps = super().get_restore_steps(entity, snapshot)
        indexes = [
            index
            for index, step in enumerate(steps)
            if isinstance(step, Setting) and not step.data.keys().isdisjoint(_BOUND_CONTROLS)
        ]
        if indexes:
            # Home Assistant takes both ends of a range in one call.
            bounds = {field: snapshot.get(field) for field in _BOUND_CONTROLS}
            steps[indexes[0] : indexes[-1] + 1] = [Setting(_SET_TEMPERATURE, bounds)]
        return steps

    @override
    def supports_service(self, entity: Entity, service: str) -> bool:
        return service != "turn_on" or not _is_standby_preset(entity)

    @override
    def get_switch_fallback(self, entity: Entity, *, turn_on: bool) -> Setting:
        """Select a mode, since older thermostats support neither `turn_on` nor `turn_off`."""
        if not (turn_on and _is_standby_preset(entity)):
            return _HVAC_MODE.select_switch_option(entity, turn_on=turn_on)
        if setting := match_choice(entity, [_PRESET_MODE], "heat"):
            return setting
        raise UnsupportedError(
            f"{entity.name} needs a preset: {', '.join(_PRESET_MODE.get_options(entity))}."
        )

    @override
    def find_setting(self, entity: Entity, value: str, service: str | None = None) -> Setting | None:
        if service in (None, _SET_TEMPERATURE) and (setting := _parse_target_range(entity, value)):
            return setting
        return super().find_setting(entity, value, service)

    @override
    def complete_settings(self, entity: Entity, settings: list[Setting]) -> list[Setting]:
        """Set the mode first, since each mode may have its own target, and start an entity that is off."""
        data = {**setting.data for setting in settings}
        settings = sorted(settings, key=lambda setting: setting.service != _HVAC_MODE.service)
        if not any(setting.service == _SET_TEMPERATURE for setting in settings):
            return settings
        if "temperature" in data:
            _require_single_target(entity, data.get("hvac_mode"))
        else:
            settings.append(Setting(_SET_TEMPERATURE, _complete_target_range(entity, data)))
        if entity.state == "off" and "hvac_mode" not in data and not _is_standby_preset(entity):
            settings.insert(0, self._make_start_setting(entity, data.get("temperature")))
        return settings

    def _make_start_setting(self, entity: Entity, target: object) -> Setting:
        if entity.features & _FEATURE_TURN_ON:
            return Setting("turn_on", {})
        current = entity.attributes.get("current_temperature")
        if isinstance(target, int | float) and isinstance(current, int | float):
            mode = "cool" if target < current else "heat"
            if mode in _HVAC_MODE.get_options(entity):
                return Setting(_HVAC_MODE.service, {_HVAC_MODE.field: mode})
        return self.get_switch_fallback(entity, turn_on=True)

    @override
    def may_be_active(self, states: Collection[str]) -> bool:
        return any(state not in _INACTIVE_STATES for state in states)


def _is_standby_preset(entity: Entity) -> bool:
    """Return whether `entity` is a bath heater in standby, which only another preset starts."""
    preset_key = make_lookup_key(str(entity.attributes.get("preset_mode")))
    return entity.state == "off" and preset_key in get_value_words().get_mode_synonyms("standby")


def _has_target_range(entity: Entity) -> bool:
    """Return whether `entity` follows a range now. Some report both a range and a single target."""
    if any(entity.attributes.get(field) is None for field in _BOUND_CONTROLS):
        return False
    return entity.attributes.get("temperature") is None or entity.state == "heat_cool"


def _parse_target_range(entity: Entity, value: str) -> Setting | None:
    """Parse both ends ("68 to 75") or one end ("heat 68") of a target range."""
    if "target_temp_low" not in entity.attributes:
        return None
    if amounts := parse_range(value):
        low = _BOUND_CONTROLS["target_temp_low"].make_setting(entity, amounts[0])
        high = _BOUND_CONTROLS["target_temp_high"].make_setting(entity, amounts[1])
        return Setting(_SET_TEMPERATURE, low.data | high.data) if low and high else None
    bounds = get_value_words().bounds
    word, remainder = bounds.split_affix(prepare_number_text(value))
    if word and _has_target_range(entity) and (amount := parse_amount(remainder)):
        return _BOUND_CONTROLS[bounds.meanings[word]].make_setting(entity, amount)
    return None


def _require_single_target(entity: Entity, new_mode: str | None) -> None:
    has_single_target = new_mode not in (None, "heat_cool") and entity.features & _FEATURE_TARGET_TEMPERATURE
    if _has_target_range(entity) and not has_single_target:
        low, high = (entity.attributes[field] for field in _BOUND_CONTROLS)
        raise UnsupportedError(
            f"{entity.name} has the target range {low:g} to {high:g}. Pass one end as the value "
            f'("heat {low:g}" or "cool {high:g}"), or both ("{low:g} to {high:g}").'
        )


def _complete_target_range(entity: Entity, data: JsonObject) -> JsonObject:
    """Return both ends of the range, as Home Assistant requires. A missing end keeps its value."""
    bounds = {field: data.get(field, entity.attributes.get(field)) for field in _BOUND_CONTROLS}
    low, high = (coerce_value(bound, {"number"}) for bound in bounds.values())
    if not (isinstance(low, int | float) and isinstance(high, int | float)):
        raise UnsupportedError(f"{entity.name} reports no target range. Pass both ends, or a temperature.")
    if low > high:
        raise UnsupportedError(
            f"{entity.name} cannot have the target range {low:g} to {high:g}. Pass both ends."
        )
    return bounds
