"""Add up the meters of each utility for one period. No I/O."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from addon_core.json_tree import JsonObject
from hass_mcp.hass.api.recorder import StatisticsRow
from hass_mcp.history.energy.meters import DEVICE_ROLE, Meter

type RowsById = Mapping[str, list[StatisticsRow]]

_CONSUMPTION_SIGNS = {
    "grid_import": 1,
    "solar": 1,
    "battery_discharge": 1,
    "grid_export": -1,
    "battery_charge": -1,
}
_COST_KEYS = {"grid_import": "cost", "consumption": "cost", "grid_export": "compensation"}
_AMOUNT_DECIMALS = 3
_MONEY_DECIMALS = 2


@dataclass(slots=True)
class UtilityTotals:
    """The sums of the meters that share a utility and a unit. A meter without rows adds no key."""

    amounts: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    costs: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    device_amounts: dict[str, float] = field(default_factory=dict)
    """By statistic id."""
    is_cost_estimated: bool = False
    is_cost_incomplete: bool = False

    @property
    def net_cost(self) -> float:
        """The cost less the compensation for exported energy."""
        return self.costs.get("cost", 0) - self.costs.get("compensation", 0)

    def serialize(self) -> JsonObject:
        """Return the amounts and costs, without the devices."""
        fields: JsonObject = {key: round_amount(amount) for key, amount in self.amounts.items()}
        fields |= {key: round_money(cost) for key, cost in self.costs.items()}
        if self.is_cost_estimated:
            fields["cost_estimated"] = True
        if self.is_cost_incomplete and self.costs:
            fields["cost_incomplete"] = True
        return fields


def compute_totals(meters: Iterable[Meter], rows_by_id: RowsById) -> UtilityTotals:
    """Return the sums of `meters`, and the consumption that follows from them."""
    totals = UtilityTotals()
    for meter in meters:
        if not (rows := rows_by_id.get(meter.statistic_id)):
            continue
        if meter.role == DEVICE_ROLE:
            totals.device_amounts[meter.statistic_id] = _sum_changes(rows)
            continue
        totals.amounts[meter.role] += _sum_changes(rows)
        if meter.role in _COST_KEYS:
            _add_cost(totals, meter, rows, rows_by_id.get(meter.cost_id or "", []))
    amounts = totals.amounts
    if flows := [sign * amounts[role] for role, sign in _CONSUMPTION_SIGNS.items() if role in amounts]:
        amounts["consumption"] = sum(flows)
    elif "home_meter" in amounts:
        amounts["consumption"] = amounts["home_meter"]
    return totals


def _add_cost(
    totals: UtilityTotals, meter: Meter, rows: list[StatisticsRow], cost_rows: list[StatisticsRow]
) -> None:
    """Home Assistant records costs only from the time when a price was set."""
    key = _COST_KEYS[meter.role]
    if cost_rows:
        totals.costs[key] += _sum_changes(cost_rows)
        rows = [row for row in rows if row["start"] < cost_rows[0]["start"]]
    if not (unpriced_amount := _sum_changes(rows)):
        return
    if meter.fixed_price is not None:
        totals.costs[key] += unpriced_amount * meter.fixed_price
        totals.is_cost_estimated = True
    elif key == "cost" or meter.cost_id:
        totals.is_cost_incomplete = True


def _sum_changes(rows: Iterable[StatisticsRow]) -> float:
    return sum(row.get("change") or 0 for row in rows)


def round_amount(amount: float) -> float:
    """Round kWh or m³ to Wh or liters. A whole number becomes an `int`."""
    return _round_number(amount, _AMOUNT_DECIMALS)


def round_money(amount: float) -> float:
    """Round to hundredths. A whole number becomes an `int`."""
    return _round_number(amount, _MONEY_DECIMALS)


def _round_number(value: float, decimals: int) -> float:
    rounded = round(value, decimals)
    return int(rounded) if rounded % 1 == 0 else rounded
