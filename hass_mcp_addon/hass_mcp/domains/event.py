"""The `event` domain."""

from hass_mcp.domains.base import DomainHandler


class EventHandler(DomainHandler):
    """The state is the time of the last event."""

    state_is_timestamp = True
