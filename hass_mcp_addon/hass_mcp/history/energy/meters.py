"""Convert the energy dashboard's preferences to a flat list of meters. No I/O."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from addon_core.json_tree import JsonObject
from hass_mcp.hass.api.recorder import StatisticMetadata

ENERGY_UNIT = "kWh"
VOLUME_UNIT = "m³"
DEVICE_ROLE = "device"

_ROLES_BY_SOURCE_TYPE = {
    "grid": {"stat_energy_from": "grid_import", "stat_energy_to": "grid_export"},
    "solar": {"stat_energy_from": "solar"},
    "battery": {
        "stat_energy_from": "battery_discharge",
        "stat_energy_to": "battery_charge",
        # These are named from the battery's point of view.
        "stat_energy_from_grid": "battery_charge",
        "stat_energy_from_solar": "battery_charge",
        "stat_energy_to_home": "battery_discharge",
        "stat_energy_to_grid": "battery_discharge",
    },
    "home": {"stat_energy_to": "home_meter"},
    "gas": {"stat_energy_from": "consumption"},
    "water": {"stat_energy_from": "consumption"},
}
_DEVICE_KEYS = {
    "electricity": "device_consumption",
    "gas": "device_consumption_gas",
    "water": "device_consumption_water",
}


@dataclass(frozen=True, slots=True)
class Meter:
    """One statistic of the energy dashboard."""

    statistic_id: str
    utility: str
    """`electricity`, `gas` or `water`."""
    role: str
    """The reply key that its amount adds to, or `DEVICE_ROLE`."""
    unit: str
    name: str | None = None
    parent_id: str | None = None
    """The device whose amount includes this device's."""
    cost_id: str | None = None
    fixed_price: float | None = None
    """The price per `unit`."""


def list_meters(
    preferences: JsonObject,
    cost_sensors: Mapping[str, str],
    metadata: Mapping[str, StatisticMetadata],
    *,
    is_metric: bool,
) -> list[Meter]:
    """Return the meters of all sources and devices. `cost_sensors` are those that Home Assistant created."""
    meters = []
    for source in _iter_sources(preferences):
        utility = source["type"] if source["type"] in _DEVICE_KEYS else "electricity"
        for key, role in _ROLES_BY_SOURCE_TYPE.get(source["type"], {}).items():
            if not (statistic_id := source.get(key)):
                continue
            unit = _get_unit(utility, metadata.get(statistic_id))
            cost_id, price = source.get("stat_cost"), source.get("number_energy_price")
            if key != "stat_energy_from":
                cost_id, price = source.get("stat_compensation"), source.get("number_energy_price_export")
            # A price applies only without a cost statistic, and Home Assistant ignores it otherwise.
            if cost_id or _get_price_unit(utility, metadata.get(statistic_id), is_metric) != unit:
                price = None
            cost_id = cost_id or cost_sensors.get(statistic_id)
            meters.append(Meter(statistic_id, utility, role, unit, source.get("name"), None, cost_id, price))
    for utility, key in _DEVICE_KEYS.items():
        for device in preferences.get(key, ()):
            statistic_id, parent_id = device["stat_consumption"], device.get("included_in_stat")
            unit = _get_unit(utility, metadata.get(statistic_id))
            meters.append(Meter(statistic_id, utility, DEVICE_ROLE, unit, device.get("name"), parent_id))
    return meters


def _iter_sources(preferences: JsonObject) -> Iterator[JsonObject]:
    """Older versions of Home Assistant list the grid's meters under `flow_from` and `flow_to`."""
    for source in preferences["energy_sources"]:
        yield source
        for flow in (*source.get("flow_from", ()), *source.get("flow_to", ())):
            yield flow | {"type": "grid", "number_energy_price_export": flow.get("number_energy_price")}


def _get_unit(utility: str, metadata: StatisticMetadata | None) -> str:
    """Gas is measured either by volume or by energy."""
    if utility == "electricity" or (metadata and metadata.get("unit_class") == "energy"):
        return ENERGY_UNIT
    return VOLUME_UNIT


def _get_price_unit(utility: str, metadata: StatisticMetadata | None, is_metric: bool) -> str | None:
    if utility == "electricity":
        return ENERGY_UNIT
    if utility == "water":
        return VOLUME_UNIT if is_metric else "gal"
    return metadata["display_unit_of_measurement"] if metadata else None
