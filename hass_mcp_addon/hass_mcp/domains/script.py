"""The `script` domain."""

from typing import override

from addon_core.json_tree import JsonObject
from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.models import ON_OFF_STATES


class ScriptHandler(DomainHandler):
    """`on` runs the script, with the service data as its variables."""

    valid_states = ON_OFF_STATES
    is_generic_service_target = False
    is_momentary = True
    running_states = ("on",)
    summary_attributes = ("last_triggered",)

    @override
    def prepare_service_data(self, data: JsonObject) -> JsonObject:
        if data and "variables" not in data:
            return {"variables": data}
        return data
