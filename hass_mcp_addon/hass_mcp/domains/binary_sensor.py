"""The `binary_sensor` domain."""

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.models import ON_OFF_STATES


class BinarySensorHandler(DomainHandler):
    """The device class says what `on` and `off` mean."""

    valid_states = ON_OFF_STATES
    speech_attributes = ("device_class",)
