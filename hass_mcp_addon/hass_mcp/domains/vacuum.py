"""The `vacuum` domain."""

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.choices import ChoiceControl
from hass_mcp.domains.models import (
    RestorableField,
    ServiceEffect,
)


class VacuumHandler(DomainHandler):
    """`on` starts cleaning and `off` returns to the dock."""

    valid_states = ("cleaning", "docked", "idle", "paused", "returning", "error")
    on_services = ("turn_on", "start")
    off_services = ("turn_off", "return_to_base", "stop")
    area_service = "clean_area"
    verb_services = frozendict(
        {
            "play": ("start",),
            "dock": ("return_to_base",),
            "stop": ("stop", "pause", "turn_off"),
            "pause": ("pause", "stop"),
        }
    )
    on_states = ("cleaning",)
    choice_controls = (ChoiceControl("fan_speed_list", "set_fan_speed", "fan_speed", is_ordered=True),)
    service_effects = frozendict(
        {
            "vacuum.start": ServiceEffect(("cleaning",)),
            "vacuum.clean_area": ServiceEffect(("cleaning",), is_repeatable=True),
            "vacuum.return_to_base": ServiceEffect(("returning", "docked")),
        }
    )
    speech_attributes = ("fan_speed",)
    restore_verbs = frozendict(
        {"cleaning": "start", "docked": "dock", "returning": "dock", "paused": "pause", "idle": "stop"}
    )
    restorable_fields = (RestorableField("fan_speed", "set_fan_speed", "fan_speed"),)
