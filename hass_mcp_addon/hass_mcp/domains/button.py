"""The `button` domain."""

from hass_mcp.domains.base import DomainHandler


class ButtonHandler(DomainHandler):
    """`on` presses the button. The state is the time of the last press."""

    on_services = ("press",)
    state_is_timestamp = True
