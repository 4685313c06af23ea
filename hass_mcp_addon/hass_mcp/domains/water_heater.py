"""The `water_heater` domain."""

from typing import override

from addon_core.json_tree import JsonObject
from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.choices import ChoiceControl, FlagControl
from hass_mcp.domains.controls import TemperatureControl
from hass_mcp.domains.models import (
    STATE_READBACK,
    RestorableField,
    RestoreStep,
    Setting,
)
from hass_mcp.hass.models import Entity

_OPERATION_MODE = ChoiceControl("operation_list", "set_operation_mode", "operation_mode")
_FEATURE_ON_OFF = 8


class WaterHeaterHandler(DomainHandler):
    """Target temperature, operation mode and away mode. The state is the operation mode."""

    required_features = frozendict(
        {
            "set_temperature": 1,
            "set_operation_mode": 2,
            "set_away_mode": 4,
            "turn_on": _FEATURE_ON_OFF,
            "turn_off": _FEATURE_ON_OFF,
        }
    )
    numeric_controls = (TemperatureControl("set_temperature", "temperature", "temperature"),)
    choice_controls = (_OPERATION_MODE,)
    flag_controls = (FlagControl("away", "set_away_mode", "away_mode"),)
    field_readbacks = frozendict({"operation_mode": STATE_READBACK})
    summary_attributes = ("current_temperature", "temperature", "temperature_unit")
    speech_attributes = ("current_temperature", "temperature")
    restorable_fields = (
        RestorableField(None, "set_operation_mode", "operation_mode"),
        RestorableField("temperature", "set_temperature", "temperature"),
        RestorableField("away_mode", "set_away_mode", "away_mode"),
    )

    @override
    def get_restore_steps(self, entity: Entity, snapshot: JsonObject) -> list[RestoreStep]:
        steps = super().get_restore_steps(entity, snapshot)
        if snapshot["state"] in _OPERATION_MODE.get_options(entity):
            return steps
        mode_step = Setting(_OPERATION_MODE.service, {_OPERATION_MODE.field: snapshot["state"]})
        verb = "off" if snapshot["state"] == "off" else "on"
        return [verb if step == mode_step else step for step in steps]

    @override
    def is_on(self, entity: Entity) -> bool:
        return entity.state != "off"

    @override
    def get_switch_fallback(self, entity: Entity, *, turn_on: bool) -> Setting:
        return _OPERATION_MODE.select_switch_option(entity, turn_on=turn_on)
