"""The `lawn_mower` domain."""

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.models import ServiceEffect


class LawnMowerHandler(DomainHandler):
    """`on` starts mowing and `off` returns to the dock."""

    valid_states = ("mowing", "docked", "idle", "paused", "returning", "error")
    on_services = ("start_mowing",)
    off_services = ("dock", "stop", "pause")
    verb_services = frozendict({"play": ("start_mowing",), "stop": ("stop", "pause", "dock")})
    on_states = ("mowing",)
    service_effects = frozendict(
        {
            "lawn_mower.start_mowing": ServiceEffect(("mowing",)),
            "lawn_mower.dock": ServiceEffect(("returning", "docked")),
        }
    )
    restore_verbs = frozendict(
        {"mowing": "on", "docked": "dock", "returning": "dock", "paused": "pause", "idle": "stop"}
    )
