"""The `date` domain."""

from hass_mcp.domains.models import RestorableField
from hass_mcp.domains.text import TextHandler


class DateHandler(TextHandler):
    """A date, which Home Assistant parses."""

    value_field = "date"
    restorable_fields = (RestorableField(None, "set_value", "date"),)
