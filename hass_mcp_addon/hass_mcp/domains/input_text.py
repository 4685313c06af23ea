"""The `input_text` domain."""

from hass_mcp.domains.text import TextHandler


class InputTextHandler(TextHandler):
    """The helper equivalent of a text."""
