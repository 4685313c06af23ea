"""The `datetime` domain."""

from hass_mcp.domains.models import RestorableField
from hass_mcp.domains.text import TextHandler


class DatetimeHandler(TextHandler):
    """A date with a time, which Home Assistant parses."""

    value_field = "datetime"
    state_is_timestamp = True
    restorable_fields = (RestorableField(None, "set_value", "datetime"),)
