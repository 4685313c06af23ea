"""The `humidifier` domain."""

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.choices import ChoiceControl
from hass_mcp.domains.controls import TARGET_HUMIDITY
from hass_mcp.domains.models import (
    ON_OFF_STATES,
    ON_OFF_VERBS,
    PercentAttribute,
    RestorableField,
)


class HumidifierHandler(DomainHandler):
    """Target humidity and mode."""

    valid_states = ON_OFF_STATES
    numeric_controls = (TARGET_HUMIDITY,)
    choice_controls = (ChoiceControl("available_modes", "set_mode", "mode", is_ordered=True),)
    summary_attributes = ("current_humidity", "humidity", "mode")
    speech_attributes = summary_attributes
    percent_attributes = frozendict(
        {
            "humidity": PercentAttribute("humidity_pct"),
            "current_humidity": PercentAttribute("current_humidity_pct"),
        }
    )
    restore_verbs = ON_OFF_VERBS
    restorable_fields = (
        RestorableField("mode", "set_mode", "mode"),
        RestorableField("humidity", "set_humidity", "humidity"),
    )
