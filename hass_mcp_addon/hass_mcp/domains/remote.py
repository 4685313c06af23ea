"""The `remote` domain."""

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.choices import ChoiceControl
from hass_mcp.domains.models import (
    ON_OFF_STATES,
    ON_OFF_VERBS,
    FieldReadback,
    RestorableField,
)


class RemoteHandler(DomainHandler):
    """A value is an activity, which `turn_on` starts."""

    valid_states = ON_OFF_STATES
    choice_controls = (ChoiceControl("activity_list", "turn_on", "activity"),)
    settings_service = "turn_on"
    field_readbacks = frozendict({"activity": FieldReadback("current_activity")})
    speech_attributes = ("current_activity",)
    restore_verbs = ON_OFF_VERBS
    restorable_fields = (RestorableField("current_activity", "turn_on", "activity"),)
    settings_turn_on = True
