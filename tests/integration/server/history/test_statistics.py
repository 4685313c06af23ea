import json
from datetime import timedelta

from tests.support.home_assistant.statistics import import_hourly_statistics


def make_meter_rows(hour_count):
    return [{"sum": 0.1 * (index + 1), "state": 500 + 0.1 * (index + 1)} for index in range(hour_count)]


async def test_daily_change_equals_daily_consumption(ha, client, record_history, yesterday):
    first_hour = yesterday - timedelta(days=30)
    await record_history(
        "sensor.past_meter", [(yesterday, 570)], unit_of_measurement="kWh", friendly_name="旧电表"
    )
    await import_hourly_statistics(ha, "sensor.past_meter", first_hour, make_meter_rows(31 * 24))
    text = await client.call_tool_text("get_statistics", entity_id="旧电表", hours=24 * 40, period="Daily")
    month_reply = json.loads(text)
    assert (month_reply["entity_id"], month_reply["period"], month_reply["unit"]) == (
        "sensor.past_meter",
        "day",
        "kWh",
    )
    assert [row["change"] for row in month_reply["statistics"]] == [2.4] * 31
    assert month_reply["total_change"] == 74.4
    assert len(text.encode()) < 5_151 / 2  # hass-mcp's reply for a month has 5,151 bytes.

    day, next_midnight = first_hour.date(), (first_hour + timedelta(days=1)).isoformat()
    for start, end in [(str(day), str(day)), (f"{day}T00:00:00", next_midnight), (f"{day} 08:00", "09:00")]:
        day_reply = await client.call_tool(
            "get_statistics_range",
            entity_id="sensor.past_meter",
            start_time=start,
            end_time=end,
            period="day",
        )
        assert day_reply["statistics"] == [{"start": str(day), "change": 2.4, "state": 502.4}]
        assert (day_reply["start_time"], day_reply["end_time"]) == (first_hour.isoformat(), next_midnight)


async def test_meter_reading_is_included_at_both_ends_and_after_reset(ha, client, yesterday):
    readings = [101, 102, 103, 1, 2, 3]
    await import_hourly_statistics(
        ha,
        "utility:swapped",
        yesterday,
        [{"sum": index + 1, "state": reading} for index, reading in enumerate(readings)],
    )
    rows = (await client.call_tool("get_statistics", entity_id="utility:swapped", hours=72))["statistics"]
    assert [row["change"] for row in rows] == [1] * 6
    assert [row.get("state") for row in rows] == [101, None, None, 1, None, 3]


async def test_exposed_sensor_has_hourly_statistics_at_home_level(ha, home_client, yesterday):
    rows = [{"mean": 20 + index / 3, "min": 19, "max": 30} for index in range(24)]
    await import_hourly_statistics(ha, "sensor.living_room_temperature", yesterday, rows, "°C", "temperature")
    reply = await home_client.call_tool(
        "get_statistics_range",
        entity_id="sensor.living_room_temperature",
        start_time="昨天19:00",
        end_time="21:00",
    )
    assert reply["unit"] == "°C"
    assert reply["statistics"] == [
        {"start": f"{yesterday.date()}T19:00:00+08:00", "mean": 26.3333, "min": 19, "max": 30},
        {"start": f"{yesterday.date()}T20:00:00+08:00", "mean": 26.6667, "min": 19, "max": 30},
    ]


async def test_long_external_statistic_is_downsampled(ha, client, home_client, yesterday):
    rows = [{"sum": index + 1 + 50 * (index >= 700)} for index in range(1_200)]
    await import_hourly_statistics(ha, "utility:past_gas", yesterday - timedelta(days=60), rows)
    reply = await client.call_tool("get_statistics", entity_id="Utility:Past_Gas", hours=100_000)
    assert (reply["total"], reply["total_change"]) == (1_200, 1_250)
    assert "buckets of 12 h" in reply["note"]
    assert sum(row["change"] for row in reply["statistics"]) == 1_250
    assert max(row["max_change"] for row in reply["statistics"]) == 51
    typo_error = await client.call_failing_tool("get_statistics", entity_id="utility:past_gaz")
    assert "utility:past_gas" in typo_error["error"]
    restricted_error = await home_client.call_failing_tool("get_statistics", entity_id="utility:past_gas")
    assert restricted_error["code"] == "not_found"


async def test_empty_range_is_distinguished_from_invalid_arguments(client):
    error = await client.call_failing_tool("get_statistics", entity_id="sensor.nope")
    assert error["code"] == "not_found"
    assert "statistic sensor.nope" in error["error"]
    error = await client.call_failing_tool("get_statistics", entity_id="light.porch")
    assert error["code"] == "not_found"
    assert "get_history" in error["error"]
    arguments = {"entity_id": "sensor.wo_shi_temperature"}
    error = await client.call_failing_tool("get_statistics", **arguments, period="minute")
    assert error["code"] == "invalid_input"
    assert "5minute, hour" in error["error"]
    empty_reply = await client.call_tool(
        "get_statistics_range", **arguments, start_time="2020", end_time="2020", period="5 min"
    )
    assert (empty_reply["period"], empty_reply["statistics"]) == ("5minute", [])
    assert "No statistics" in empty_reply["note"]
