import json
from datetime import UTC, timedelta

from tests.support.home_assistant.process import WIFI_PASSWORD


def get_state_changes(reply):
    return [(row["state"], row["last_changed"]) for row in reply["states"] if not row.get("at_start")]


async def test_history_range_is_identical_for_all_time_formats(client, record_history, yesterday):
    opened_at = yesterday + timedelta(hours=20, minutes=1)
    closed_at = opened_at + timedelta(minutes=4)
    rows = [
        (yesterday, "off"),
        (opened_at, "on"),
        (closed_at, "off"),
        (yesterday + timedelta(hours=23), "on"),
    ]
    await record_history("binary_sensor.past_door", rows, friendly_name="旧门")
    day = yesterday.date()
    for entity_id, start, end in [
        ("binary_sensor.past_door", f"{day}T19:00:00", f"{day}T21:00:00"),
        (" Binary_Sensor.Past_Door ", f"{day}T19:00:00+08:00", f"{day}T21:00:00+08:00"),
        ("旧门", f"{day}T11:00:00Z", f"{day}T13:00:00Z"),
        ("旧门", "昨晚七点", "21:00"),
        ("旧门", f"{day:%d.%m.%Y} 19:00", "gestern 21 Uhr"),
    ]:
        reply = await client.call_tool(
            "get_history_range", entity_id=entity_id, start_time=start, end_time=end
        )
        assert reply["states"][0] == {
            "state": "off",
            "last_changed": f"{day}T19:00:00+08:00",
            "at_start": True,
        }
        assert get_state_changes(reply) == [("on", f"{day}T20:01:00+08:00"), ("off", f"{day}T20:05:00+08:00")]
        assert (reply["count"], reply["last_changed"]) == (3, closed_at.isoformat())

    full_day_reply = await client.call_tool(
        "get_history_range", entity_id="旧门", start_time=str(day), end_time=str(day)
    )
    assert full_day_reply["start_time"] == yesterday.isoformat()
    assert [row["state"] for row in full_day_reply["states"]][-3:] == ["on", "off", "on"]


async def test_history_includes_uncommitted_change_and_unit(ha, client):
    await ha.change_device("sensor.kuche_temperatur", native_value=19.25)
    reply = await client.call_tool("get_history", entity_id="sensor.kuche_temperatur", hours="100000")
    assert (reply["unit"], reply["states"][-1]["state"]) == ("°C", "19.25")


async def test_climate_history_includes_temperatures(ha, client):
    await ha.call_service("climate", "set_temperature", entity_id="climate.wohnzimmer", temperature=23)
    await ha.flush_recorder()
    reply = await client.call_tool("get_history", entity_id="climate.wohnzimmer", hours=1)
    assert [row["attributes"]["temperature"] for row in reply["states"][-2:]] == [21, 23]
    assert reply["unit"] == "°C"


async def test_invalid_arguments_return_errors_and_empty_range_has_note(client):
    not_found_error = await client.call_failing_tool("get_history", entity_id="light.porsh")
    assert not_found_error["code"] == "not_found"
    assert "light.porch" in not_found_error["error"]
    hours_error = await client.call_failing_tool("get_history", entity_id="light.porch", hours=-5)
    assert hours_error["code"] == "invalid_input"
    assert "hours must be more than 0" in hours_error["error"]
    reversed_range = {"entity_id": "light.porch", "start_time": "2020-02-02", "end_time": "2020-02-01T10:00"}
    range_error = await client.call_failing_tool("get_history_range", **reversed_range)
    assert range_error["code"] == "invalid_input"
    assert "after start_time" in range_error["error"]
    ambiguous_error = await client.call_failing_tool(
        "get_history_range", entity_id="light.porch", start_time="01/02/2026"
    )
    assert ambiguous_error["code"] == "ambiguous"
    empty_reply = await client.call_tool("get_history_range", **reversed_range | {"end_time": "2020-02-02"})
    assert (empty_reply["count"], empty_reply["states"]) == (0, [])
    assert "10 days" in empty_reply["note"]


async def test_long_numeric_series_is_downsampled_with_extremes(client, record_history, yesterday):
    values = [100 + index % 7 for index in range(20_000)]
    values[7_777], values[15_000], values[9_000] = 9999.5, -3, "unavailable"
    start = yesterday.timestamp()
    await record_history(
        "sensor.past_power",
        [(start + 4 * index, value) for index, value in enumerate(values)],
        unit_of_measurement="W",
    )
    text = await client.call_tool_text("get_history", entity_id="sensor.past_power", hours=72)
    reply = json.loads(text)
    assert len(text.encode()) < 12_000
    assert (reply["total"], reply["unit"]) == (20_000, "W")
    assert "buckets of 15 min" in reply["note"]
    assert reply["max"] == {
        "state": "9999.5",
        "last_changed": (yesterday + timedelta(seconds=31_108)).isoformat(),
    }
    assert max(row["max"] for row in reply["states"]) == 9999.5
    assert min(row["min"] for row in reply["states"]) == -3
    assert sum(row.get("no_value_seconds", 0) for row in reply["states"]) == 4


async def test_long_text_series_is_paginated_without_loss(client, record_history, yesterday):
    states = [f"状态 {index}" for index in range(1_200)]
    await record_history(
        "sensor.past_words", [(yesterday.timestamp() + index, state) for index, state in enumerate(states)]
    )
    pages = [await client.call_tool("get_history", entity_id="sensor.past_words", hours=72)]
    assert "Paged" in pages[0]["note"]
    range_arguments = {key: pages[0][key] for key in ("entity_id", "start_time", "end_time")}
    while offset := pages[-1].get("next_offset"):
        pages.append(await client.call_tool("get_history_range", **range_arguments, offset=offset))
    assert [row["state"] for page in pages for row in page["states"]] == states
    assert all(page["total"] == 1_200 and "more" not in page for page in pages)


async def test_past_passwords_are_redacted(ha, client):
    await ha.call_service("text", "set_value", entity_id="text.wifi_password", value="an-old-passphrase")
    await ha.reset_devices()
    await ha.flush_recorder()
    for tool, arguments in [
        ("get_history", {"entity_id": "text.wifi_password"}),
        ("get_logbook", {"entity_id": "text.wifi_password"}),
        ("get_logbook", {"limit": 0}),
    ]:
        text = await client.call_tool_text(tool, **arguments)
        assert '"state":"***"' in text
        assert "an-old-passphrase" not in text
        assert WIFI_PASSWORD not in text


async def test_unexposed_entity_is_not_found_at_home_level(home_client):
    assert (await home_client.call_tool("get_history", entity_id="light.porch"))["states"]
    for tool in ("get_history", "get_history_range", "get_statistics", "get_statistics_range", "get_logbook"):
        time_arguments = {"start_time": "today"} if tool.endswith("range") else {}
        for entity_id in ("sensor.energy_total", "Total Energy", "sensor.no_such_total", "grid:power"):
            error = await home_client.call_failing_tool(tool, entity_id=entity_id, **time_arguments)
            assert error["code"] == "not_found"
            assert "exposed to Assist" in error["error"]
            assert "energy_total" not in str(error).replace(entity_id, "")


async def test_daylight_saving_end_yields_distinct_offsets_and_25_hour_day(start_ha, start_server, yesterday):
    ha = await start_ha(time_zone="Europe/Berlin", music_assistant=False)
    client = await start_server({"HA_URL": ha.url, "HA_TOKEN": ha.token})
    transition_midnight = yesterday.replace(2025, 10, 26, tzinfo=UTC)
    await ha.record_history(
        "switch.past",
        [
            (transition_midnight + timedelta(minutes=30), "on"),
            (transition_midnight + timedelta(minutes=90), "off"),
        ],
    )
    day_range = {"start_time": "26.10.2025", "end_time": "26.10.2025"}
    reply = await client.call_tool("get_history_range", entity_id="switch.past", **day_range)
    repeated_times = ["2025-10-26T02:30:00+02:00", "2025-10-26T02:30:00+01:00"]
    assert get_state_changes(reply) == [("on", repeated_times[0]), ("off", repeated_times[1])]
    ambiguous_error = await client.call_failing_tool(
        "get_history_range", entity_id="switch.past", start_time="2025-10-26 02:30"
    )
    assert ambiguous_error["choices"] == repeated_times

    hourly_rows = [
        {"start": (transition_midnight + timedelta(hours=index - 30)).isoformat(), "sum": index}
        for index in range(80)
    ]
    metadata = {"statistic_id": "grid:use", "source": "grid", "name": None, "unit_of_measurement": "kWh"}
    await ha.send_command(
        "recorder/import_statistics",
        metadata=metadata | {"has_sum": True, "mean_type": 0, "unit_class": "energy"},
        stats=hourly_rows,
    )
    await ha.flush_recorder()
    statistics_reply = await client.call_tool(
        "get_statistics_range", entity_id="grid:use", period="day", **day_range
    )
    assert [(row["start"], row["change"]) for row in statistics_reply["statistics"]] == [("2025-10-26", 25)]


async def test_changes_at_window_bounds_appear_once(client, record_history, yesterday):
    times = [yesterday - timedelta(hours=hours) for hours in (120, 96, 49, 48, 24, 1)]
    await record_history(
        "sensor.windowed_mode", [(time, f"mode {index}") for index, time in enumerate(times)]
    )
    start_time = yesterday - timedelta(hours=100)
    reply = await client.call_tool(
        "get_history_range",
        entity_id="sensor.windowed_mode",
        start_time=start_time.isoformat(),
        end_time=yesterday.isoformat(),
    )
    assert [(row["state"], row["last_changed"]) for row in reply["states"]] == [
        (f"mode {index}", max(time, start_time).isoformat()) for index, time in enumerate(times)
    ]
