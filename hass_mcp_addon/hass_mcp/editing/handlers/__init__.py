"""The registry of handlers. To add an editable kind, subclass `ConfigHandler` and list it here."""

import re

from addon_core.errors import InvalidInputError
from hass_mcp.editing.flows.helper_flows import FLOW_HELPER_DOMAINS
from hass_mcp.editing.handlers.assist_pipelines import AssistPipelineHandler
from hass_mcp.editing.handlers.automations import AutomationHandler
from hass_mcp.editing.handlers.base import ConfigHandler
from hass_mcp.editing.handlers.blueprints import BlueprintHandler
from hass_mcp.editing.handlers.calendar_events import CalendarEventHandler
from hass_mcp.editing.handlers.categories import CategoryHandler
from hass_mcp.editing.handlers.config_entries import GroupHandler, HelperOptionsHandler
from hass_mcp.editing.handlers.dashboard_settings import (
    DASHBOARD_ENTRY_HANDLER,
    DashboardResourceHandler,
    StartPageHandler,
)
from hass_mcp.editing.handlers.dashboards import DashboardHandler
from hass_mcp.editing.handlers.energy import EnergyHandler
from hass_mcp.editing.handlers.files import FILE_HANDLER
from hass_mcp.editing.handlers.flow_helpers import FlowHelperHandler
from hass_mcp.editing.handlers.groupings import AREA_HANDLER, FloorHandler, LabelHandler
from hass_mcp.editing.handlers.helpers import HELPER_DOMAINS, HelperHandler
from hass_mcp.editing.handlers.integrations import ENTRY_HANDLER, OPTIONS_HANDLER, REPAIR_HANDLER
from hass_mcp.editing.handlers.persons import PersonHandler
from hass_mcp.editing.handlers.registries import DEVICE_HANDLER, ENTITY_HANDLER
from hass_mcp.editing.handlers.scenes import SceneHandler
from hass_mcp.editing.handlers.scripts import ScriptHandler
from hass_mcp.editing.handlers.yaml_sections import YamlSectionHandler

# References are listed and rewritten in this order.
_ALL_HANDLERS: tuple[ConfigHandler, ...] = (
    AutomationHandler(),
    ScriptHandler(),
    SceneHandler(),
    YamlSectionHandler(),
    *map(HelperHandler, HELPER_DOMAINS),
    EnergyHandler(),
    DashboardHandler(),
    DashboardResourceHandler(),
    DASHBOARD_ENTRY_HANDLER,
    StartPageHandler(),
    HelperOptionsHandler(),
    AREA_HANDLER,
    FloorHandler(),
    LabelHandler(),
    GroupHandler(),
    *(FlowHelperHandler(domain) for domain in FLOW_HELPER_DOMAINS if domain != "group"),
    BlueprintHandler(),
    CategoryHandler(),
    PersonHandler(),
    AssistPipelineHandler(),
    ENTRY_HANDLER,
    OPTIONS_HANDLER,
    REPAIR_HANDLER,
    ENTITY_HANDLER,
    DEVICE_HANDLER,
    FILE_HANDLER,
    CalendarEventHandler(),
)

HANDLERS = {handler.name: handler for handler in _ALL_HANDLERS}


def get_public_handler(kind: str) -> ConfigHandler:
    """Return the handler for a tool's `kind` argument, ignoring case and a plural ending."""
    name = kind.lower().replace(" ", "_")
    handler = HANDLERS.get(name) or HANDLERS.get(re.sub("ies$", "y", name).removesuffix("s"))
    if handler is None or not handler.is_public:
        public_kinds = [name for name, candidate in HANDLERS.items() if candidate.is_public]
        raise InvalidInputError(f"There is no kind {kind[:60]!r}.", kinds=public_kinds)
    return handler
