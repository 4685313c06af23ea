"""The `switch` domain."""

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.models import ON_OFF_STATES, ON_OFF_VERBS


class SwitchHandler(DomainHandler):
    """Relays, plugs and device settings."""

    valid_states = ON_OFF_STATES
    restore_verbs = ON_OFF_VERBS
