"""The `sun` domain."""

from hass_mcp.domains.base import DomainHandler


class SunHandler(DomainHandler):
    """The position of the sun."""

    valid_states = ("above_horizon", "below_horizon")
