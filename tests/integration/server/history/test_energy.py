from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.home_assistant.statistics import import_hourly_statistics

DAY_COUNT = 59
"""January and February 2025."""


@pytest.fixture
def import_meter(ha):
    """Import a meter that changes by `amount` each hour from 1 January 2025, plus `extra` by hour index."""

    async def import_meter(statistic_id, amount, unit="kWh", extra=None, first_day=1, name=None):
        first_hour = datetime(2025, 1, 1, tzinfo=ZoneInfo(ha.time_zone)) + timedelta(days=first_day - 1)
        rows, total = [], 0
        for index in range((DAY_COUNT - first_day + 1) * 24):
            total += amount + (extra or {}).get(index, 0)
            rows.append({"sum": total})
        unit_class = {"kWh": "energy", "Wh": "energy", "L": "volume", "m³": "volume"}.get(unit)
        await import_hourly_statistics(ha, statistic_id, first_hour, rows, unit, unit_class, name)

    return import_meter


@pytest.fixture
async def save_preferences(anyio_backend, ha):
    async def save_preferences(*sources, devices=(), water_devices=()):
        await ha.send_command(
            "energy/save_prefs",
            energy_sources=sources,
            device_consumption=devices,
            device_consumption_water=water_devices,
        )

    yield save_preferences
    await save_preferences()


async def test_month_has_all_sources_costs_devices_and_the_previous_month(
    client, import_meter, save_preferences
):
    amounts = {"import": 1, "export": 0.25, "solar": 0.5, "charge": 0.2, "discharge": 0.1, "cellar": 0.5}
    for key, amount in amounts.items():
        await import_meter(f"home:{key}", amount)
    await import_meter("home:freezer", 100, "Wh", name="Freezer")
    await import_meter("home:import_cost", 0.3, "CNY")
    await import_meter("home:compensation", 0.05, "CNY")
    await import_meter("home:gas", 0.1, "m³")
    await import_meter("home:water", 10, "L")
    await import_meter("home:garden", 4, "L")
    await save_preferences(
        {
            "type": "grid",
            "stat_energy_from": "home:import",
            "stat_energy_to": "home:export",
            "stat_cost": "home:import_cost",
            "stat_compensation": "home:compensation",
        },
        {"type": "solar", "stat_energy_from": "home:solar"},
        {"type": "battery", "stat_energy_from": "home:discharge", "stat_energy_to": "home:charge"},
        {"type": "gas", "stat_energy_from": "home:gas"},
        {"type": "water", "stat_energy_from": "home:water"},
        devices=[
            {"stat_consumption": "home:freezer", "included_in_stat": "home:cellar"},
            {"stat_consumption": "home:cellar", "name": "Cellar"},
            {"stat_consumption": "home:never_imported"},
        ],
        water_devices=[{"stat_consumption": "home:garden", "name": "Garden"}],
    )
    reply = await client.call_tool("get_energy", period="2025-02")
    assert (reply["from"], reply["to"]) == ("2025-02-01 00:00", "2025-03-01 00:00")
    assert reply["electricity"] == {
        "unit": "kWh",
        "grid_import": 672,
        "grid_export": 168,
        "solar": 336,
        "battery_discharge": 67.2,
        "battery_charge": 134.4,
        "consumption": 772.8,
        "cost": 201.6,
        "compensation": 33.6,
        "devices": [
            {"name": "Cellar", "amount": 336, "previous": 372},
            {"name": "Freezer", "amount": 67.2, "previous": 74.4, "included_in": "Cellar"},
        ],
        "untracked": 436.8,
    }
    assert reply["gas"] == {"unit": "m³", "consumption": 67.2}
    assert (reply["water"]["consumption"], reply["water"]["untracked"]) == (6.72, 4.032)
    assert (reply["total_cost"], reply["currency"]) == (168, "CNY")
    assert reply["no_data"] == ["home:never_imported"]
    assert reply["previous"]["from"] == "2025-01-01 00:00"
    assert (reply["previous"]["electricity"]["grid_import"], reply["previous"]["total_cost"]) == (744, 186)
    assert "spikes" not in reply

    day_reply = await client.call_tool("get_energy", period="2025年1月1日")
    assert day_reply["electricity"]["grid_import"] == 24
    assert "no_data" in day_reply["previous"]
    assert "electricity" not in day_reply["previous"]


async def test_spike_is_flagged_but_car_charging_is_not(client, import_meter, save_preferences):
    await import_meter("spiky:grid", 0.5, extra={40 * 24 + 3: 9000, 45 * 24: 22})
    await import_meter("spiky:factory", 80)
    await save_preferences(
        *({"type": "grid", "stat_energy_from": f"spiky:{key}"} for key in ("grid", "factory"))
    )
    reply = await client.call_tool("get_energy", period="February 2025")
    assert reply["spikes"] == [
        {
            "statistic_id": "spiky:grid",
            "hour": "2025-02-10 03:00",
            "amount": 9000.5,
            "typical": 0.5,
            "unit": "kWh",
        }
    ]
    assert "Statistics" in reply["spike_advice"]
    assert "spikes" not in await client.call_tool("get_energy", period="2025-02-20")


async def test_hours_without_a_recorded_cost_use_the_fixed_price(client, import_meter, save_preferences):
    await import_meter("sensor.priced_meter", 1, first_day=15)
    await save_preferences(
        {"type": "grid", "stat_energy_from": "sensor.priced_meter", "number_energy_price": 0.5}
    )
    reply = await client.call_tool("get_energy", period="2025-02")
    assert (reply["electricity"]["cost"], reply["electricity"]["cost_estimated"]) == (336, True)
    assert reply["previous"]["no_data_before"] == {"sensor.priced_meter": "2025-01-15 00:00"}
    assert "no_data" in await client.call_tool("get_energy")


async def test_empty_dashboard_and_unknown_period_are_errors(client, save_preferences):
    await save_preferences()
    assert (await client.call_failing_tool("get_energy"))["code"] == "not_found"
    assert (await client.call_failing_tool("get_energy", period="next month"))["code"] == "invalid_input"


async def test_statistics_take_several_ids_and_names_of_imports(client, home_client, import_meter):
    await import_meter("works:gas", 2, name="Stadtwerke Gas, Haus")
    await import_meter("works:power", 1, name="Stadtwerke Strom")
    arguments = {"start_time": "2025-01", "end_time": "2025-01", "period": "month"}
    for identifiers in ("works:gas, stadtwerke strom", ["works:gas", "Strom Stadtwerke"]):
        reply = await client.call_tool("get_statistics_range", entity_id=identifiers, **arguments)
        totals = {series["entity_id"]: series["total_change"] for series in reply["series"]}
        assert (reply["period"], totals) == ("month", {"works:gas": 1488, "works:power": 744})
    reply = await client.call_tool("get_statistics_range", entity_id="Stadtwerke Gas, Haus", **arguments)
    assert reply["entity_id"] == "works:gas"
    error = await client.call_failing_tool("get_statistics_range", entity_id="Stadtwerke", **arguments)
    assert (error["code"], len(error["candidates"])) == ("ambiguous", 2)
    error = await home_client.call_failing_tool(
        "get_statistics_range", entity_id="Stadtwerke Strom", **arguments
    )
    assert error["code"] == "not_found"

    reply = await client.call_tool(
        "get_statistics_range", entity_id="works:gas,works:power", start_time="2025"
    )
    assert [sum(row["change"] for row in series["statistics"]) for series in reply["series"]] == [2832, 1416]
