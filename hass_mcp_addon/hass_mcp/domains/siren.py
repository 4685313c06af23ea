"""The `siren` domain."""

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.choices import ChoiceControl
from hass_mcp.domains.models import ON_OFF_STATES, ON_OFF_VERBS


class SirenHandler(DomainHandler):
    """A value is a tone, which `turn_on` plays."""

    valid_states = ON_OFF_STATES
    choice_controls = (ChoiceControl("available_tones", "turn_on", "tone"),)
    settings_service = "turn_on"
    restore_verbs = ON_OFF_VERBS
