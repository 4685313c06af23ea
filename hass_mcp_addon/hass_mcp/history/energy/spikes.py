"""Find hours in which a meter changed implausibly. No I/O."""

from statistics import median
from typing import NamedTuple

from hass_mcp.hass.api.recorder import StatisticsRow
from hass_mcp.history.energy.meters import ENERGY_UNIT, Meter

_MAX_HOURLY_ENERGY = 25
"""kWh; more than a 22 kW car charger."""
_MAX_HOURLY_AMOUNTS = {"gas": 10, "water": 3}
"""m³; more than the pipes of a house deliver."""
_KWH_PER_GAS_VOLUME = 10
_MIN_SPIKE_RATIO = 20


class Spike(NamedTuple):
    """An implausible hour. `start` is a Unix time in seconds."""

    start: float
    amount: float
    typical_amount: float


def get_hourly_limit(meter: Meter) -> float:
    """Return the amount per hour that is plausible in any home."""
    if meter.utility == "electricity":
        return _MAX_HOURLY_ENERGY
    limit = _MAX_HOURLY_AMOUNTS[meter.utility]
    return limit * _KWH_PER_GAS_VOLUME if meter.unit == ENERGY_UNIT else limit


def find_spikes(meter: Meter, hourly_rows: list[StatisticsRow]) -> list[Spike]:
    """Return the hours that exceed both the hourly limit and a multiple of the meter's median.

    The median exempts large buildings, and imports with one row per day or month.
    """
    limit = get_hourly_limit(meter)
    amounts = {row["start"] / 1000: amount for row in hourly_rows if (amount := row.get("change"))}
    # The largest amount is left out, so that a spike is not the median of a meter that is otherwise idle.
    other_amounts = sorted(map(abs, amounts.values()))[:-1]
    typical_amount = median(other_amounts) if other_amounts else 0
    threshold = max(limit, _MIN_SPIKE_RATIO * (typical_amount or limit))
    return [
        Spike(start, amount, typical_amount) for start, amount in amounts.items() if abs(amount) > threshold
    ]
