"""Home Assistant's API: one typed class per area."""

from hass_mcp.hass.api.automation import AutomationApi
from hass_mcp.hass.api.base import ApiTransport
from hass_mcp.hass.api.blueprints import BlueprintsApi
from hass_mcp.hass.api.calendars import CalendarsApi
from hass_mcp.hass.api.collections import CollectionsApi
from hass_mcp.hass.api.config_entries import ConfigEntriesApi
from hass_mcp.hass.api.core_config import CoreConfigApi
from hass_mcp.hass.api.energy import EnergyApi
from hass_mcp.hass.api.flows import FlowsApi
from hass_mcp.hass.api.logs import LogsApi
from hass_mcp.hass.api.lovelace import LovelaceApi
from hass_mcp.hass.api.maintenance import MaintenanceApi
from hass_mcp.hass.api.recorder import RecorderApi
from hass_mcp.hass.api.registries import RegistriesApi
from hass_mcp.hass.api.services import ServicesApi
from hass_mcp.hass.api.system import SystemApi
from hass_mcp.hass.api.traces import TracesApi


class HomeAssistantApi:
    """All API areas over one transport."""

    def __init__(self, transport: ApiTransport) -> None:
        self.automation = AutomationApi(transport)
        self.blueprints = BlueprintsApi(transport)
        self.calendars = CalendarsApi(transport)
        self.collections = CollectionsApi(transport)
        self.config_entries = ConfigEntriesApi(transport)
        self.core_config = CoreConfigApi(transport)
        self.energy = EnergyApi(transport)
        self.flows = FlowsApi(transport)
        self.logs = LogsApi(transport)
        self.lovelace = LovelaceApi(transport)
        self.maintenance = MaintenanceApi(transport)
        self.recorder = RecorderApi(transport)
        self.registries = RegistriesApi(transport)
        self.services = ServicesApi(transport)
        self.system = SystemApi(transport)
        self.traces = TracesApi(transport)
