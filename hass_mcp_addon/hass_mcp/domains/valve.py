"""The `valve` domain."""

from hass_mcp.domains.models import (
    FieldReadback,
    PercentAttribute,
    RestorableField,
    ServiceEffect,
)
from hass_mcp.domains.position import (
    FEATURE_SET_POSITION,
    PositionControl,
    PositionHandler,
)
from hass_mcp.language.numbers import Quantity


class ValveHandler(PositionHandler):
    """Water and gas valves: `on` opens and `off` closes."""

    on_services = ("open_valve",)
    off_services = ("close_valve",)
    verb_services = frozendict({"stop": ("stop_valve",)})
    numeric_controls = (
        PositionControl("set_valve_position", "position", "current_position", Quantity.POSITION),
    )
    securing_services = ("close_valve", "stop_valve")
    position_fields = frozendict({"set_valve_position": "position"})
    service_effects = frozendict(
        {
            "open_valve": ServiceEffect(("open",), implied_data=(("position", 100),)),
            "close_valve": ServiceEffect(("closed",)),
        }
    )
    field_readbacks = frozendict({"position": FieldReadback("current_position", tolerance=0.5)})
    speech_attributes = ("current_position",)
    percent_attributes = frozendict({"current_position": PercentAttribute("open_pct")})
    restorable_fields = (RestorableField("current_position", "set_valve_position", "position"),)
    required_features = frozendict({"set_valve_position": FEATURE_SET_POSITION})
