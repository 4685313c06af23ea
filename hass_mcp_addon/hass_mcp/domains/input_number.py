"""The `input_number` domain."""

from hass_mcp.domains.number import NumberHandler


class InputNumberHandler(NumberHandler):
    """The helper equivalent of a number."""
