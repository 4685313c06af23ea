"""The `camera` domain."""

from hass_mcp.domains.base import DomainHandler


class CameraHandler(DomainHandler):
    """Cameras, whose attributes are left out of entity lists."""

    valid_states = ("idle", "recording", "streaming")
    summary_attributes = ()
