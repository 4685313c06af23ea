from datetime import UTC, datetime, timedelta

import pytest

from tests.support.home_assistant.calendars import create_local_calendar

CALENDAR = "calendar.family"
TODAY = datetime.now(UTC).date()


@pytest.fixture
async def edit_event(anyio_backend, editing_hass, editor):
    _, entry_id = await create_local_calendar(editing_hass, "Family")

    async def edit_event(*, fails=False, **arguments):
        call_tool = editor.call_failing_tool if fails else editor.call_tool
        return await call_tool("edit_calendar_event", calendar=CALENDAR, **arguments)

    yield edit_event
    await editing_hass.send_request("DELETE", f"/api/config/config_entries/entry/{entry_id}")


@pytest.fixture
def list_events(editor):
    async def list_events(*keys):
        data = {"entity_id": CALENDAR, "start_date_time": "2020-01-01", "end_date_time": "2040-01-01"}
        reply = await editor.call_tool(
            "call_service_tool", domain="calendar", service="get_events", data=data
        )
        events = sorted(reply["response"][CALENDAR]["events"], key=lambda event: event["start"])
        return [tuple(event.get(key) for key in keys) for event in events]

    return list_events


def format_time(day_offset, hour):
    return f"{TODAY + timedelta(days=day_offset)}T{hour:02}:00:00+08:00"


async def test_event_is_created_moved_deleted_and_each_step_is_undone(editor, edit_event, list_events):
    event = {"summary": "牙医", "start": format_time(3, 9)[:16], "end": "11:00", "location": "Clinic"}
    assert "牙医" in (await edit_event(event=event, dry_run=True))["diff"]
    assert await list_events("uid") == []
    created = await edit_event(event=event)
    assert await list_events("uid", "end") == [(created["uid"], format_time(3, 11))]
    assert created["uid"] in await editor.call_tool_text("get_status", name=CALENDAR)

    moved = await edit_event(uid="牙医", event={"start": format_time(500, 14), "location": None})
    assert await list_events("uid", "end", "location") == [(created["uid"], format_time(500, 16), "")]
    deleted = await edit_event(uid=created["uid"], delete=True)
    assert await list_events("uid") == []

    for reply in (deleted, moved):
        await editor.call_tool("undo_change", change_id=reply["change_id"])
    assert await list_events("start", "location") == [(format_time(3, 9), "Clinic")]
    await editor.call_tool("undo_change", change_id=created["change_id"])
    assert await list_events("uid") == []


async def test_undo_retains_a_later_edit(editor, edit_event):
    created = await edit_event(event={"summary": "Trip", "start": format_time(3, 0)[:10]})
    await edit_event(uid=created["uid"], event={"summary": "Long trip"})
    error = await editor.call_failing_tool("undo_change", change_id=created["change_id"])
    assert error["code"] == "conflict"


async def test_single_event_is_repeated_and_the_undo_removes_the_rule(editor, edit_event, list_events):
    await edit_event(event={"summary": "Bins", "start": format_time(1, 7)})
    until = format_time(15, 0)[:10].replace("-", "")
    repeated = await edit_event(uid="bins", event={"rrule": f"rrule:freq=weekly;until={until}"})
    assert await list_events("start") == [(format_time(offset, 7),) for offset in (1, 8, 15)]
    await editor.call_tool("undo_change", change_id=repeated["change_id"])
    assert await list_events("start", "rrule") == [(format_time(1, 7), None)]


async def test_one_occurrence_is_moved_or_deleted_with_undo(editor, edit_event, list_events):
    created = await edit_event(
        event={"summary": "Yoga", "start": format_time(1, 18), "rrule": "FREQ=WEEKLY;COUNT=3"}
    )
    original = await list_events("start")
    [_, (uid, recurrence_id), _] = await list_events("uid", "recurrence_id")
    moved = await edit_event(uid=uid, recurrence_id=recurrence_id, event={"start": format_time(9, 19)})
    deleted = await edit_event(uid="Yoga", recurrence_id=format_time(15, 0)[:10], delete=True)
    assert await list_events("start") == [(format_time(1, 18),), (format_time(9, 19),)]
    error = await editor.call_failing_tool("undo_change", change_id=created["change_id"])
    assert error["code"] == "conflict"
    for reply in (deleted, moved):
        await editor.call_tool("undo_change", change_id=reply["change_id"])
    assert await list_events("start") == original


async def test_series_edit_needs_confirm_and_retains_past_occurrences(edit_event, list_events):
    await edit_event(
        event={"summary": "Rent", "start": format_time(-90, 8), "rrule": "FREQ=DAILY;INTERVAL=60;COUNT=4"}
    )
    for arguments in ({"delete": True}, {"event": {"summary": "Lease"}}):
        assert "confirm=true" in (await edit_event(uid="Rent", **arguments, fails=True))["error"]
    assert (await edit_event(uid="Rent", delete=True, dry_run=True))["needs_confirm"]
    await edit_event(uid="Rent", event={"summary": "Lease"}, confirm=True)
    assert await list_events("summary", "start") == [
        ("Lease", format_time(day, 8)) for day in (-90, -30, 30, 90)
    ]
    occurrence = {
        "uid": "Lease",
        "recurrence_id": format_time(30, 0)[:10],
        "following": True,
        "confirm": True,
    }
    await edit_event(**occurrence, event={"start": format_time(30, 10)})
    expected_times = [(-90, 8), (-30, 8), (30, 10), (90, 10)]
    assert await list_events("start") == [(format_time(*time),) for time in expected_times]
    error = await edit_event(uid="Lease", event={"summary": "Rent"}, confirm=True, fails=True)
    assert "discard" in error["error"]
    await edit_event(uid="Lease", delete=True, confirm=True)
    assert await list_events("start") == []


async def test_rule_of_a_series_is_changed_and_its_later_part_is_deleted(edit_event, list_events):
    await edit_event(event={"summary": "Swim", "start": format_time(1, 8), "rrule": "weekly"})
    await edit_event(uid="Swim", event={"rrule": "FREQ=DAILY;COUNT=4"}, confirm=True)
    await edit_event(
        uid="Swim", recurrence_id=format_time(4, 0)[:10], following=True, delete=True, confirm=True
    )
    assert await list_events("start") == [(format_time(day, 8),) for day in (1, 2, 3)]


async def test_invalid_requests_change_nothing(editor, edit_event, list_events):
    for offset in (1, 2):
        await edit_event(event={"summary": "Twin", "start": format_time(offset, 8)})
    event = {"summary": "New", "start": format_time(1, 8)}
    for code, arguments in [
        ("ambiguous", {"uid": "Twin", "delete": True}),
        ("not_found", {"uid": "Nobody", "delete": True}),
        ("invalid_input", {"delete": True}),
        ("invalid_input", {"event": event | {"end": format_time(1, 7)}}),
        ("invalid_input", {"event": event | {"start": "soon"}}),
        ("invalid_input", {"event": event | {"rrule": "FREQ=SECONDLY"}}),
        ("invalid_input", {"event": event | {"colour": "red"}}),
    ]:
        assert (await edit_event(**arguments, fails=True))["code"] == code, arguments
    assert await list_events("summary") == [("Twin",), ("Twin",)]
    error = await editor.call_failing_tool("edit_calendar_event", calendar="calendar.calendar_1", event=event)
    assert "calendar.calendar_1" in error["error"]
