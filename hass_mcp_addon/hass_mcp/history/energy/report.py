"""Load the statistics of the energy dashboard and build the reply of `get_energy`."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Collection, Mapping

from addon_core.errors import NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.pagination import take_within_bytes
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.api.recorder import StatisticMetadata, StatisticsRow
from hass_mcp.history.energy.meters import DEVICE_ROLE, ENERGY_UNIT, VOLUME_UNIT, Meter, list_meters
from hass_mcp.history.energy.periods import parse_compared_periods
from hass_mcp.history.energy.spikes import find_spikes, get_hourly_limit
from hass_mcp.history.energy.totals import RowsById, UtilityTotals, compute_totals, round_amount, round_money
from hass_mcp.history.measurements import format_minute, split_statistics_range
from hass_mcp.language.datetimes import TimeRange

_UNITS = {"energy": ENERGY_UNIT, "volume": VOLUME_UNIT}
_MAX_DEVICE_BYTES = 6000
_MAX_SPIKE_COUNT = 5
_MAX_CANDIDATE_COUNT = 20
_COVERAGE_TOLERANCE = 86400
_SPIKE_ADVICE = (
    "The totals include these implausible hours. Unless the meter was offline and caught up, correct each in "
    "Developer tools > Statistics: click the Adjust sum icon of statistic_id (and of cost_statistic_id), "
    "select the hour and enter the real amount."
)


async def get_energy_report(client: ScopedClient, period: str) -> JsonObject:
    """Return the totals, costs and devices of `period`, and the totals of the preceding period."""
    time_range, previous_range = parse_compared_periods(period, client.time_zone, time.time())
    meters, metadata = await _load_meters(client)
    statistic_ids = {meter.statistic_id for meter in meters} | {
        meter.cost_id for meter in meters if meter.cost_id
    }
    rows, previous_rows = await asyncio.gather(
        _load_rows(client, statistic_ids, time_range), _load_rows(client, statistic_ids, previous_range)
    )
    names = {meter.statistic_id: _get_meter_name(client, meter, metadata) for meter in meters}
    sections = _group_meters(meters)
    totals = {key: compute_totals(group, rows) for key, group in sections.items()}
    previous_totals = {key: compute_totals(group, previous_rows) for key, group in sections.items()}

    reply = _serialize_period(client, time_range, totals, meters, rows)
    for key, group in sections.items():
        devices = _serialize_devices(group, names, totals[key], previous_totals[key])
        if fields := reply.get(key, {}) | devices:
            reply[key] = {"unit": group[0].unit} | fields
    sources = [meter for meter in meters if meter.role != DEVICE_ROLE]
    reply["previous"] = _serialize_period(client, previous_range, previous_totals, sources, previous_rows)
    if "total_cost" in reply or "total_cost" in reply["previous"]:
        reply["currency"] = client.config["currency"]
    if notes := _list_notes(list(totals.values())):
        reply["note"] = " ".join(notes)
    suspects = [meter for meter in meters if _may_have_spike(meter, rows, previous_rows)]
    if spikes := await _list_spikes(client, suspects, time_range, previous_range):
        reply |= {"spikes": spikes[:_MAX_SPIKE_COUNT], "spike_advice": _SPIKE_ADVICE}
        if len(spikes) > _MAX_SPIKE_COUNT:
            reply["spikes_total"] = len(spikes)
    return reply


async def _load_meters(client: ScopedClient) -> tuple[list[Meter], dict[str, StatisticMetadata]]:
    preferences, statistics = await asyncio.gather(
        client.api.energy.get_preferences(), client.api.recorder.list_statistics()
    )
    metadata = {statistic["statistic_id"]: statistic for statistic in statistics}
    if preferences:
        cost_sensors = await client.api.energy.get_cost_sensors()
        is_metric = client.config["unit_system"]["volume"] == "L"
        if meters := list_meters(preferences, cost_sensors, metadata, is_metric=is_metric):
            return meters, metadata
    candidates = [key for key, item in metadata.items() if item["has_sum"] and item["unit_class"] in _UNITS]
    raise NotFoundError(
        "The energy dashboard has no meters. Add them with save_config(kind='energy'), or read single "
        "meters with get_statistics_range.",
        meters=candidates[:_MAX_CANDIDATE_COUNT],
    )


async def _load_rows(client: ScopedClient, statistic_ids: Collection[str], time_range: TimeRange) -> RowsById:
    rows_by_id: dict[str, list[StatisticsRow]] = defaultdict(list)
    for request in split_statistics_range(client, time_range):
        result = await client.api.recorder.get_statistic_changes(statistic_ids, *request, units=_UNITS)
        for statistic_id, rows in result.items():
            rows_by_id[statistic_id] += rows
    return rows_by_id


def _get_meter_name(client: ScopedClient, meter: Meter, metadata: Mapping[str, StatisticMetadata]) -> str:
    if meter.name:
        return meter.name
    if entity := client.find_entity(meter.statistic_id):
        return entity.name
    statistic = metadata.get(meter.statistic_id)
    return (statistic and statistic["name"]) or meter.statistic_id


def _group_meters(meters: list[Meter]) -> dict[str, list[Meter]]:
    """Group by utility. Gas meters in a second unit get a key of their own, since units cannot be added."""
    sections: dict[str, list[Meter]] = {}
    for meter in meters:
        key = meter.utility
        if key in sections and sections[key][0].unit != meter.unit:
            key = f"{key}_in_{meter.unit}"
        sections.setdefault(key, []).append(meter)
    return sections


def _serialize_period(
    client: ScopedClient,
    time_range: TimeRange,
    totals: dict[str, UtilityTotals],
    meters: list[Meter],
    rows_by_id: RowsById,
) -> JsonObject:
    """Name those of `meters` whose statistics are missing or begin late, so that no gap reads as zero."""
    fields: JsonObject = {
        "from": format_minute(client, time_range.start),
        "to": format_minute(client, time_range.end),
    }
    fields |= {key: utility.serialize() for key, utility in totals.items() if utility.amounts}
    if any(utility.costs for utility in totals.values()):
        fields["total_cost"] = round_money(sum(utility.net_cost for utility in totals.values()))
    if not rows_by_id:
        return fields | {"no_data": "No finished hour of this period has statistics."}
    for meter in meters:
        if not (rows := rows_by_id.get(meter.statistic_id)):
            fields.setdefault("no_data", []).append(meter.statistic_id)
        elif (start := rows[0]["start"] / 1000) > time_range.start + _COVERAGE_TOLERANCE:
            fields.setdefault("no_data_before", {})[meter.statistic_id] = format_minute(client, start)
    return fields


def _serialize_devices(
    meters: list[Meter], names: dict[str, str], totals: UtilityTotals, previous_totals: UtilityTotals
) -> JsonObject:
    amounts = totals.device_amounts
    if not amounts:
        return {}
    parent_ids = {meter.statistic_id: meter.parent_id for meter in meters if meter.parent_id in amounts}
    rows = []
    for statistic_id in sorted(amounts, key=lambda key: -amounts[key]):
        row: JsonObject = {"name": names[statistic_id], "amount": round_amount(amounts[statistic_id])}
        if statistic_id in previous_totals.device_amounts:
            row["previous"] = round_amount(previous_totals.device_amounts[statistic_id])
        if parent_id := parent_ids.get(statistic_id):
            row["included_in"] = names[parent_id]
        rows.append(row)
    fields: JsonObject = {"devices": take_within_bytes(rows, _MAX_DEVICE_BYTES)}
    if len(fields["devices"]) < len(rows):
        fields["devices_total"] = len(rows)
    if "consumption" in totals.amounts:
        tracked_amount = sum(amount for key, amount in amounts.items() if key not in parent_ids)
        fields["untracked"] = round_amount(totals.amounts["consumption"] - tracked_amount)
    return fields


def _list_notes(totals: list[UtilityTotals]) -> list[str]:
    notes = []
    if any(utility.is_cost_estimated for utility in totals):
        notes.append("cost_estimated: today's fixed price was applied to hours before any recorded cost.")
    if any(utility.is_cost_incomplete for utility in totals):
        notes.append("Some consumption has no recorded cost and no fixed price, so its cost is not included.")
    return notes


def _may_have_spike(meter: Meter, *periods: RowsById) -> bool:
    limit = get_hourly_limit(meter)
    rows = (*rows_by_id.get(meter.statistic_id, ()) for rows_by_id in periods)
    return any(abs(row.get("change") or 0) > limit for row in rows)


async def _list_spikes(client: ScopedClient, meters: list[Meter], *ranges: TimeRange) -> list[JsonObject]:
    """Return the spikes within `ranges`, largest first. Daily rows hide them, so this loads hourly ones."""
    if not meters:
        return []
    start, end = min(item.start for item in ranges), max(item.end for item in ranges)
    statistic_ids = {meter.statistic_id for meter in meters}
    rows_by_id = await client.api.recorder.get_statistic_changes(
        statistic_ids, start, end, "hour", units=_UNITS
    )
    rows: list[JsonObject] = []
    for meter in meters:
        for spike in find_spikes(meter, rows_by_id.get(meter.statistic_id, [])):
            if not any(item.start <= spike.start < item.end for item in ranges):
                continue
            row = {
                "statistic_id": meter.statistic_id,
                "hour": format_minute(client, spike.start),
                "amount": round_amount(spike.amount),
                "typical": round_amount(spike.typical_amount),
                "unit": meter.unit,
            }
            if meter.cost_id:
                row["cost_statistic_id"] = meter.cost_id
            rows.append(row)
    return sorted(rows, key=lambda row: -abs(row["amount"]))
