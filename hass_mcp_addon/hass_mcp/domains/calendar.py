"""The `calendar` domain."""

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.models import ON_OFF_STATES


class CalendarHandler(DomainHandler):
    """`on` means that an event is in progress, not that a device is running."""

    valid_states = ON_OFF_STATES
    active_states = frozenset()
