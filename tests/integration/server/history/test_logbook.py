from datetime import timedelta

from tests.support.polling import wait_until


async def get_newest_entry(ha, client, entity_id):
    await ha.wait_for_state(entity_id, "on")
    await ha.flush_recorder()
    return (await client.call_tool("get_logbook", entity_id=entity_id))["entries"][0]


async def test_entry_names_user_and_action(ha, client, home_client):
    await ha.call_service("light", "turn_on", entity_id="light.wo_shi_bedside")
    user_name = next(
        user["name"] for user in await ha.send_command("config/auth/list") if user["id"] == ha.admin_id
    )
    entry = await get_newest_entry(ha, client, "light.wo_shi_bedside")
    assert (entry["name"], entry["state"]) == ("床头灯", "on")
    assert entry["by"] == {"user": user_name, "action": "light.turn_on"}
    assert entry["when"].endswith("+08:00")
    restricted_entry = await get_newest_entry(ha, home_client, "light.wo_shi_bedside")
    assert restricted_entry["by"] == {"user": "a user", "action": "light.turn_on"}


async def test_entry_names_automation_except_at_home_level(ha, client, home_client):
    await ha.call_service("input_boolean", "turn_on", entity_id="input_boolean.holiday")
    cause = (await get_newest_entry(ha, client, "light.porch"))["by"]
    assert cause["entity_id"] == "automation.holiday_notice"
    assert cause["trigger"] == "state of input_boolean.holiday"

    await ha.change_device("switch.nas", is_on=False)
    await ha.call_service("script", "unlock_everything")
    await ha.call_service("logbook", "log", name="NAS", message="switch.nas did it", entity_id="light.porch")
    await ha.flush_recorder()
    for arguments in ({"limit": 0}, {"entity_id": "light.porch"}, {"area": "Garden"}):
        text = (await home_client.call_tool_text("get_logbook", **arguments)).lower()
        assert "light.porch" in text
        assert not [
            word for word in ("holiday", "nas", "back_door", "unlock_e", "security_flood") if word in text
        ]


async def test_unexposed_script_is_not_revealed_by_its_action(ha, client, home_client):
    sequence = [{"action": "light.turn_on", "target": {"entity_id": "light.no_room"}}]
    await ha.send_request("POST", "/api/config/script/config/hidden_plan", {"sequence": sequence})
    try:
        await wait_until(lambda: ha.get_state("script.hidden_plan"))
        await ha.call_service("script", "hidden_plan")
        assert "hidden_plan" in str(await get_newest_entry(ha, client, "light.no_room"))
        assert "hidden_plan" not in str(await get_newest_entry(ha, home_client, "light.no_room"))
    finally:
        await ha.send_request("DELETE", "/api/config/script/config/hidden_plan")


async def test_pages_are_ordered_newest_first(client, record_history, yesterday):
    await record_history(
        "switch.past_pump",
        [(yesterday + timedelta(minutes=minute), ("off", "on")[minute % 2]) for minute in range(61)],
    )
    arguments = {"entity_id": "switch.past_pump", "start_time": "yesterday", "end_time": "yesterday"}
    first_page = await client.call_tool("get_logbook", **arguments)
    second_page = await client.call_tool("get_logbook", **arguments, offset=first_page["next_offset"])
    assert (first_page["count"], first_page["total"]) == (50, 60)
    entry_times = [entry["when"] for entry in first_page["entries"] + second_page["entries"]]
    assert entry_times == [(yesterday + timedelta(minutes=minute)).isoformat() for minute in range(60, 0, -1)]


async def test_empty_selection_does_not_return_all_entries(client):
    reply = await client.call_tool("get_logbook", entity_id="sensor.wo_shi_temperature")
    assert "get_history" in reply["note"]
    assert (await client.call_failing_tool("get_logbook", area="Empty Room"))["code"] == "not_found"
    error = await client.call_failing_tool("get_logbook", hours=2, start_time="today")
    assert error["code"] == "invalid_input"


async def test_long_logbook_stops_reading_and_pages_across_windows(client, record_history, yesterday):
    # One change every 2 minutes, so that one is exactly at each bound of the day-long windows.
    times = [yesterday - timedelta(minutes=2 * index) for index in range(1, 1600)]
    rows = [(time, ("off", "on")[index % 2]) for index, time in enumerate(reversed(times))]
    await record_history("switch.busy_pump", rows)
    arguments = {
        "entity_id": "switch.busy_pump",
        "start_time": (yesterday - timedelta(days=5)).isoformat(),
        "end_time": yesterday.isoformat(),
    }
    first_page = await client.call_tool("get_logbook", **arguments, limit=5)
    assert "total" not in first_page
    assert 1000 < first_page["total_at_least"] < len(times) - 1
    assert first_page["next_offset"] == 5
    for offset in (0, 700, 1420):
        page = await client.call_tool("get_logbook", **arguments, offset=offset)
        expected_times = [time.isoformat() for time in times[offset : offset + 50]]
        assert [entry["when"] for entry in page["entries"]] == expected_times
    last_page = await client.call_tool("get_logbook", **arguments, offset=1590)
    assert last_page["total"] == len(times) - 1  # The entity's creation is not an entry.
    for offset in (-1, 5000):
        assert (await client.call_failing_tool("get_logbook", **arguments, offset=offset))[
            "code"
        ] == "invalid_input"
