"""`get_status` with `period` at level `home`, against a real recorder."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.home_assistant.statistics import import_hourly_statistics
from tests.support.polling import wait_until

METER_ATTRIBUTES = {"unit_of_measurement": "kWh", "state_class": "total_increasing", "device_class": "energy"}


@pytest.fixture
def record_exposed_history(ha, home_client, record_history):
    async def record_and_expose(entity_id, rows, **attributes):
        await record_history(entity_id, rows, **attributes)
        await ha.expose_entities(entity_id)

        async def is_visible():
            return not (await home_client.call_tool_raw("get_status", name=entity_id)).is_error

        await wait_until(is_visible, 20)

    return record_and_expose


async def get_row(home_client, name, period):
    text = await home_client.call_tool_text("get_status", name=name, period=period)
    assert len(text.encode()) < 1000
    (row,) = json.loads(text)["entities"]
    return row


async def test_consumption_includes_running_hour_and_its_reset(
    ha, home_client, record_exposed_history, yesterday
):
    now = datetime.now(UTC)
    running_hour = now.replace(minute=0, second=0, microsecond=0)
    hours = [running_hour - timedelta(hours=count) for count in range(40 * 24, 0, -1)]
    step = (now - running_hour) / 4
    readings = [(running_hour + step * index, value) for index, value in enumerate([5000.25, 0, 0.5], 1)]
    await record_exposed_history("sensor.spoken_meter", readings, **METER_ATTRIBUTES)
    await import_hourly_statistics(
        ha,
        "sensor.spoken_meter",
        hours[0],
        [{"sum": index + 1, "state": 5000 - len(hours) + index + 1} for index in range(len(hours))],
    )
    assert (await get_row(home_client, "spoken meter", "gestern"))["consumption"] == 24
    earlier_day = yesterday - timedelta(days=20)
    for period, start in (("今天", yesterday + timedelta(days=1)), (f"since {earlier_day:%F}", earlier_day)):
        row = await get_row(home_client, "spoken meter", period)
        assert (row["consumption"], row["unit"]) == (sum(hour >= start for hour in hours) + 0.75, "kWh")
    assert "no_data" in await get_row(home_client, "spoken meter", "2020")


async def test_consumption_without_statistics_comes_from_states(
    home_client, record_exposed_history, yesterday
):
    states = [(-1, 700), (5, 702.5), (6, "unavailable"), (7, 703), (24.001, 790)]
    rows = [(yesterday + timedelta(hours=hour), state) for hour, state in states]
    await record_exposed_history("sensor.plain_meter", rows, unit_of_measurement="m³", device_class="water")
    assert (await get_row(home_client, "plain meter", "yesterday"))["consumption"] == 3


async def test_measurement_has_extremes_and_mean_weighted_by_time(
    home_client, record_exposed_history, yesterday
):
    states = [(-9, 30), (-8, 10), (1, -4), (4.5, 10), (9, 25)]
    rows = [(yesterday + timedelta(hours=hour), state) for hour, state in states]
    await record_exposed_history("sensor.patio", rows, unit_of_measurement="°C", state_class="measurement")
    row = await get_row(home_client, "patio", "the night before last")
    assert (row["min"], row["max"], row["mean"], row["unit"]) == (-4, 10, 6.5, "°C")
    assert row["min_at"] == f"{yesterday:%Y-%m-%d} 01:00"


async def test_measurement_beyond_history_comes_from_statistics(
    ha, home_client, record_exposed_history, yesterday
):
    day = yesterday - timedelta(days=40)
    attributes = {"unit_of_measurement": "°C", "state_class": "measurement"}
    await record_exposed_history("sensor.attic", [(yesterday, 20)], **attributes)
    rows = [{"mean": hour, "min": hour - 1, "max": hour + 1} for hour in range(48)]
    await import_hourly_statistics(ha, "sensor.attic", day, rows, "°C", "temperature")
    row = await get_row(home_client, "attic", f"{day:%Y-%m-%d}")
    assert (row["min"], row["max"], row["mean"]) == (-1, 24, 11.5)


async def test_door_lists_times_and_ignores_outage(home_client, record_exposed_history, yesterday):
    states = [(1, "off"), (19, "unavailable"), (19.5, "off"), (22.5, "on"), (22.75, "off")]
    rows = [(yesterday + timedelta(hours=hour), state) for hour, state in states]
    await record_exposed_history("binary_sensor.shed", rows, device_class="door")
    row = await get_row(home_client, "shed", "昨晚")
    assert row["changes"] == [f"{yesterday:%Y-%m-%d} 22:30 on", f"{yesterday:%Y-%m-%d} 22:45 off"]
    assert (row["count"]["on"], row["minutes"]["on"]) == (1, 15)


async def test_many_changes_keep_latest_and_count_all(home_client, record_exposed_history, yesterday):
    rows = [(yesterday + timedelta(minutes=index + 1), ("on", "off")[index % 2]) for index in range(200)]
    await record_exposed_history("binary_sensor.flap", rows)
    row = await get_row(home_client, "flap", "yesterday")
    assert row["count"] == {"on": 100, "off": 100}
    assert row["changes"][-1].endswith("03:20 off")
    assert row["earlier_changes"] + len(row["changes"]) == 200


async def test_thermostat_has_room_temperature(home_client):
    row = await get_row(home_client, "Heizung", "letzte Stunde")
    assert row["min"] <= row["mean"] <= row["max"]
    assert row["unit"] == "°C"


async def test_weather_has_past_temperatures(ha, home_client, record_exposed_history, yesterday):
    rows = [(yesterday - timedelta(hours=1), "cloudy")]
    await ha.record_history("weather.past", rows, temperature=5, temperature_unit="°C")
    rows = [(yesterday + timedelta(hours=12), "cloudy")]
    await record_exposed_history("weather.past", rows, temperature=-3, temperature_unit="°C")
    row = await get_row(home_client, "weather.past", "yesterday")
    assert (row["min"], row["max"], row["mean"]) == (-3, 5, 1)


async def test_reply_for_many_entities_is_short_and_says_what_is_missing(home_client):
    text = await home_client.call_tool_text("get_status", domain="light", period="today")
    assert len(text.encode()) < 1000
    assert json.loads(text)["not_shown"] > 0


@pytest.mark.parametrize(
    ("name", "period", "key"), [("天气", "明天", "forecast"), ("Porch Light", "now", "state")]
)
async def test_period_that_is_not_past_gives_current_answer(home_client, name, period, key):
    assert key in (await home_client.call_tool("get_status", name=name, period=period))["entities"][0]


async def test_unknown_period_never_gives_current_state(home_client):
    reply = await home_client.call_failing_tool("get_status", name="客厅温度", period="whenever")
    assert reply["code"] == "invalid_input"
