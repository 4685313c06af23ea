"""History labels each row with the unit in which it was recorded."""

from datetime import timedelta

import pytest


@pytest.fixture
def record_runs(ha, record_history, yesterday):
    async def record(entity_id, runs):
        timestamp = yesterday
        for unit, values in runs:
            rows = [(timestamp + timedelta(minutes=index), value) for index, value in enumerate(values)]
            # Only the first run registers the entity for removal.
            record_rows = record_history if timestamp == yesterday else ha.record_history
            await record_rows(entity_id, rows, unit_of_measurement=unit)
            timestamp += timedelta(minutes=len(values))

    return record


async def test_short_series_labels_each_row_with_its_unit(client, record_runs, yesterday):
    await record_runs(
        "sensor.switched_unit",
        [("W", [61, "unavailable", 62]), ("kW", [0.063]), ("W", [64]), ("kW", [0.065])],
    )
    reply = await client.call_tool("get_history", entity_id="sensor.switched_unit", hours=72)
    assert "unit" not in reply
    assert [row["unit"] for row in reply["states"]] == ["W", "W", "W", "kW", "W", "kW"]
    earlier_reply = await client.call_tool(
        "get_history_range",
        entity_id="sensor.switched_unit",
        start_time=(yesterday + timedelta(seconds=10)).isoformat(),
        end_time=(yesterday + timedelta(seconds=150)).isoformat(),
    )
    assert earlier_reply["unit"] == "W"


async def test_downsampled_series_does_not_mix_units(client, record_runs):
    watts = [61 + index % 2 for index in range(290)]
    await record_runs(
        "sensor.long_switched_unit", [("W", watts[:230]), ("kW", [0.061, 0.062, 0.063]), ("W", watts)]
    )
    reply = await client.call_tool("get_history", entity_id="sensor.long_switched_unit", hours=72)
    assert [(run["unit"], run["min"]["state"], run["max"]["state"]) for run in reply["by_unit"]] == [
        ("W", "61", "62"),
        ("kW", "0.061", "0.063"),
        ("W", "61", "62"),
    ]
    for row in reply["states"]:
        assert (row["min"] > 1) == (row["max"] > 1) == (row["unit"] == "W")
