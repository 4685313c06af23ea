"""The `input_select` domain."""

from hass_mcp.domains.select import SelectHandler


class InputSelectHandler(SelectHandler):
    """The helper equivalent of a select."""
