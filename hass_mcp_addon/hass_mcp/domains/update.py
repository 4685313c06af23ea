"""The `update` domain."""

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.models import ON_OFF_STATES


class UpdateHandler(DomainHandler):
    """`on` means that an update is available, not that a device is running."""

    valid_states = ON_OFF_STATES
    active_states = frozenset()
