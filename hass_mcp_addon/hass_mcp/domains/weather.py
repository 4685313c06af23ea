"""The `weather` domain."""

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.models import PercentAttribute


class WeatherHandler(DomainHandler):
    """Current weather conditions."""

    summary_attributes = ("temperature", "temperature_unit", "humidity")
    speech_attributes = ("temperature", "humidity", "wind_speed", "wind_speed_unit")
    percent_attributes = frozendict({"humidity": PercentAttribute("humidity_pct")})
