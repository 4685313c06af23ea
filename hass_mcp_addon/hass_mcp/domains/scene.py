"""The `scene` domain."""

from hass_mcp.domains.base import DomainHandler


class SceneHandler(DomainHandler):
    """`on` activates the scene. The state is the time of the last activation."""

    is_momentary = True
    state_is_timestamp = True
