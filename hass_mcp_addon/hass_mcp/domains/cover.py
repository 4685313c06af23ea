"""The `cover` domain."""

from typing import override

from hass_mcp.domains.controls import NumericControl
from hass_mcp.domains.models import (
    FieldReadback,
    PercentAttribute,
    RestorableField,
    ServiceEffect,
    Setting,
)
from hass_mcp.domains.position import (
    FEATURE_SET_POSITION,
    FEATURES_OF_MOVEMENT,
    PositionControl,
    PositionHandler,
)
from hass_mcp.hass.models import Entity
from hass_mcp.language.numbers import Quantity

_FEATURE_OPEN_TILT = 16
_FEATURE_CLOSE_TILT = 32
_FEATURE_SET_TILT_POSITION = 128
_TILT = NumericControl("set_cover_tilt_position", "tilt_position", "current_tilt_position", Quantity.TILT)


class CoverHandler(PositionHandler):
    """Curtains, blinds, gates and doors: `on` opens and `off` closes."""

    on_services = ("open_cover",)
    off_services = ("close_cover",)
    verb_services = frozendict(
        {
            "stop": ("stop_cover", "stop_cover_tilt"),
            "pause": ("stop_cover", "stop_cover_tilt"),
            "up": ("open_cover",),
            "down": ("close_cover",),
        }
    )
    numeric_controls = (
        PositionControl("set_cover_position", "position", "current_position", Quantity.POSITION),
        _TILT,
    )
    securing_services = ("close_cover", "close_cover_tilt", "stop_cover", "stop_cover_tilt")
    position_fields = frozendict(
        {"set_cover_position": "position", "set_cover_tilt_position": "tilt_position"}
    )
    needs_own_group_call = True
    service_effects = frozendict(
        {
            "open_cover": ServiceEffect(("open",), implied_data=(("position", 100),)),
            "close_cover": ServiceEffect(("closed",)),
            "open_cover_tilt": ServiceEffect((), implied_data=(("tilt_position", 100),)),
            "close_cover_tilt": ServiceEffect((), implied_data=(("tilt_position", 0),)),
        }
    )
    field_readbacks = frozendict(
        {
            "position": FieldReadback("current_position", tolerance=0.5),
            "tilt_position": FieldReadback("current_tilt_position", tolerance=0.5),
        }
    )
    summary_attributes = ("device_class", "current_position", "current_tilt_position")
    speech_attributes = ("current_position", "current_tilt_position")
    percent_attributes = frozendict(
        {
            "current_position": PercentAttribute("open_pct"),
            "current_tilt_position": PercentAttribute("tilt_pct"),
        }
    )
    restorable_fields = (
        RestorableField("current_position", "set_cover_position", "position"),
        RestorableField("current_tilt_position", "set_cover_tilt_position", "tilt_position"),
    )
    required_features = frozendict(
        {"set_cover_position": FEATURE_SET_POSITION, "set_cover_tilt_position": _FEATURE_SET_TILT_POSITION}
    )

    @override
    def get_switch_fallback(self, entity: Entity, *, turn_on: bool) -> Setting | None:
        if setting := super().get_switch_fallback(entity, turn_on=turn_on):
            return setting
        if entity.features & (_FEATURE_OPEN_TILT if turn_on else _FEATURE_CLOSE_TILT):
            return Setting("open_cover_tilt" if turn_on else "close_cover_tilt", {})
        if entity.features & _FEATURE_SET_TILT_POSITION:
            return Setting(_TILT.service, {_TILT.field: 100 if turn_on else 0})
        return None

    @override
    def find_setting(self, entity: Entity, value: str, service: str | None = None) -> Setting | None:
        is_tilt_only = (
            entity.features & _FEATURE_SET_TILT_POSITION and not entity.features & FEATURES_OF_MOVEMENT
        )
        if is_tilt_only and service is None:
            service = _TILT.service
        return super().find_setting(entity, value, service)
