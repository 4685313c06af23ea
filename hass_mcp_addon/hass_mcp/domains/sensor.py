"""The `sensor` domain."""

from typing import override

from hass_mcp.domains.base import DomainHandler
from hass_mcp.hass.models import Entity


class SensorHandler(DomainHandler):
    """Read-only measurements."""

    state_options_attribute = "options"
    summary_attributes = ("device_class", "unit_of_measurement", "state_class")

    @override
    def get_valid_states(self, entity: Entity) -> tuple[str, ...] | None:
        # Home Assistant enforces `options` only for this class.
        return super().get_valid_states(entity) if entity.device_class == "enum" else None
