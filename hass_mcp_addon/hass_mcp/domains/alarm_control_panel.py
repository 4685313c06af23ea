"""The `alarm_control_panel` domain."""

from typing import override

from addon_core.json_tree import JsonObject
from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.models import ServiceEffect
from hass_mcp.hass.models import Entity

_ARM_MODES = ("home", "away", "night", "vacation", "custom_bypass")


class AlarmControlPanelHandler(DomainHandler):
    """Arming and disarming."""

    valid_states = (
        "disarmed",
        "armed_home",
        "armed_away",
        "armed_night",
        "armed_vacation",
        "armed_custom_bypass",
        "arming",
        "disarming",
        "pending",
        "triggered",
    )
    verb_services = frozendict({"arm": ("alarm_arm_away", "alarm_arm_home")})
    service_prefix = "alarm_"
    # One panel that requires a code would fail the call for the others.
    allows_batching = False
    securing_services = tuple(f"alarm_arm_{mode}" for mode in _ARM_MODES)
    service_effects = frozendict(
        {
            "alarm_disarm": ServiceEffect(("disarmed",)),
            **{f"alarm_arm_{mode}": ServiceEffect((f"armed_{mode}",)) for mode in _ARM_MODES},
        }
    )
    transitional_states = ("arming", "disarming", "pending")
    restore_verbs = frozendict(
        {"disarmed": "disarm"} | {f"armed_{mode}": f"arm_{mode}" for mode in _ARM_MODES}
    )

    @override
    def may_open(self, entity: Entity, service: str, data: JsonObject) -> bool:
        if service not in self.securing_services:
            return True
        # A change from one armed mode to another can disarm zones, unless the new mode covers all of them.
        harmless_states = ("disarmed", service.replace("alarm_arm_", "armed_"))
        return service != "alarm_arm_away" and entity.state not in harmless_states
