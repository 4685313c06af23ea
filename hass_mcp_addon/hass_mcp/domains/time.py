"""The `time` domain."""

from hass_mcp.domains.models import RestorableField
from hass_mcp.domains.text import TextHandler


class TimeHandler(TextHandler):
    """A time of day, which Home Assistant parses."""

    value_field = "time"
    restorable_fields = (RestorableField(None, "set_value", "time"),)
