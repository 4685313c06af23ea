"""The `text` domain."""

from typing import override

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.models import RestorableField, Setting
from hass_mcp.hass.models import Entity


class TextHandler(DomainHandler):
    """A value is passed to `set_value` unchanged, in the field `value_field`."""

    parses_text = True
    value_field = "value"
    restorable_fields = (RestorableField(None, "set_value", "value"),)

    @override
    def find_setting(self, entity: Entity, value: str, service: str | None = None) -> Setting:
        return Setting("set_value", {self.value_field: value})
