"""The `input_button` domain."""

from hass_mcp.domains.button import ButtonHandler


class InputButtonHandler(ButtonHandler):
    """The helper equivalent of a button."""
