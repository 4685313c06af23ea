"""The `input_datetime` domain."""

from typing import override

from addon_core.json_tree import JsonObject
from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.models import RestorableField, RestoreStep, Setting
from hass_mcp.hass.models import Entity


class InputDatetimeHandler(DomainHandler):
    """A date, a time or both. The format of the value selects the service field."""

    parses_text = True
    restorable_fields = (RestorableField(None, "set_datetime", "datetime"),)

    @override
    def get_restore_steps(self, entity: Entity, snapshot: JsonObject) -> list[RestoreStep]:
        if entity.state == snapshot["state"]:
            return []
        return [self.parse_setting(entity, snapshot["state"])]

    @override
    def find_setting(self, entity: Entity, value: str, service: str | None = None) -> Setting:
        if "-" not in value:
            return Setting("set_datetime", {"time": value})
        if ":" not in value:
            return Setting("set_datetime", {"date": value})
        return Setting("set_datetime", {"datetime": value})
