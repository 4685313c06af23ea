"""The `notify` domain."""

from hass_mcp.domains.base import DomainHandler


class NotifyHandler(DomainHandler):
    """The state is the time of the last notification."""

    state_is_timestamp = True
