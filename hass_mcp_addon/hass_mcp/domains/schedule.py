"""The `schedule` domain."""

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.models import ON_OFF_STATES


class ScheduleHandler(DomainHandler):
    """A helper that is on or off."""

    valid_states = ON_OFF_STATES
