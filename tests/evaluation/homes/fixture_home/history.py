"""Recorder data for questions about the past."""

from datetime import timedelta

from homeassistant.components.recorder import get_instance
from homeassistant.components.recorder.models import StatisticMeanType
from homeassistant.components.recorder.statistics import async_import_statistics
from homeassistant.util import dt

DOOR_OPEN_SECONDS = 20
METER_HOURS = 72
METER_KWH_PER_HOUR = 0.5


def record_door_history(hass, entity_id):
    """Record that the door was opened at 22:47 yesterday."""
    opened_at = (dt.start_of_local_day() - timedelta(days=1)).replace(hour=22, minute=47).timestamp()
    attributes = hass.states.get(entity_id).attributes
    hass.states.async_set(entity_id, "on", attributes, timestamp=opened_at)
    hass.states.async_set(entity_id, "off", attributes, timestamp=opened_at + DOOR_OPEN_SECONDS)
    # The recorder returns no history for a period that ends before the first state that it received.
    get_instance(hass).states_manager._oldest_ts = opened_at


def record_meter_statistics(hass, entity_id):
    """Import hourly statistics that end at the meter's current value."""
    first_hour = dt.utcnow().replace(minute=0, second=0, microsecond=0) - timedelta(hours=METER_HOURS)
    first_value = float(hass.states.get(entity_id).state) - (METER_HOURS - 1) * METER_KWH_PER_HOUR
    metadata = {
        "source": "recorder",
        "statistic_id": entity_id,
        "name": None,
        "has_sum": True,
        "mean_type": StatisticMeanType.NONE,
        "unit_class": "energy",
        "unit_of_measurement": "kWh",
    }
    rows = [
        {
            "start": first_hour + timedelta(hours=hour),
            "sum": hour * METER_KWH_PER_HOUR,
            "state": first_value + hour * METER_KWH_PER_HOUR,
        }
        for hour in range(METER_HOURS)
    ]
    async_import_statistics(hass, metadata, rows)
