"""Energy, statistics, calendar events, notifications, release notes, backups and triggers."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from bench.scenarios.jobs import Job
from tests.support.home_assistant.calendars import create_local_calendar
from tests.support.home_assistant.statistics import import_hourly_statistics

HOURLY_AMOUNTS = {"grid": 1, "solar": 0.5, "cost": 0.25, "fridge": 0.125, "dryer": 0.375}
STATISTIC_IDS = [f"job:{key}" for key in HOURLY_AMOUNTS]
MARCH = {"start_time": "2025-03-01T00:00:00+08:00", "end_time": "2025-03-31T23:59:59+08:00"}
UPDATE_ID = "update.demo_update_with_progress"


def make_text_check(*expected_texts):
    """Return a `verify` function for a job whose replies must contain all of `expected_texts`."""

    async def verify(ha, name, text):
        return all(expected in text for expected in expected_texts)

    return verify


async def prepare_energy(ha, name):
    first_hour = datetime(2025, 2, 1, tzinfo=ZoneInfo(ha.time_zone))
    for key, amount in HOURLY_AMOUNTS.items():
        rows = [{"sum": amount * (index + 1)} for index in range(59 * 24)]
        unit = ("CNY", None) if key == "cost" else ("kWh", "energy")
        await import_hourly_statistics(ha, f"job:{key}", first_hour, rows, *unit)
    await ha.send_command(
        "energy/save_prefs",
        energy_sources=[
            {"type": "grid", "stat_energy_from": "job:grid", "stat_cost": "job:cost"},
            {"type": "solar", "stat_energy_from": "job:solar"},
        ],
        device_consumption=[{"stat_consumption": "job:fridge"}, {"stat_consumption": "job:dryer"}],
    )


async def get_energy(call, ha, name):
    await call("get_energy", period="2025-03")


async def get_energy_with_ha_mcp(call, ha, name):
    await call("ha_manage_energy_prefs", mode="get")
    await get_statistics_with_ha_mcp(call, ha, name, STATISTIC_IDS, start_time="2025-02-01T00:00:00+08:00")


async def get_statistics(call, ha, name):
    await call("get_statistics_range", entity_id=",".join(STATISTIC_IDS[3:]), period="month", **MARCH)


async def get_statistics_with_ha_mcp(call, ha, name, statistic_ids=STATISTIC_IDS[3:], **times):
    arguments = {"source": "statistics", "period": "month", "statistic_types": ["change"]}
    await call("ha_get_history", entity_ids=statistic_ids, **arguments, **MARCH | times)


def get_calendar_id(name):
    return f"calendar.{name.lower().replace(' ', '_')}"


def make_event(hour):
    day = datetime.now(UTC).date() + timedelta(days=2)
    return {"summary": "Dentist", "start": f"{day}T{hour}:00:00", "end": f"{day}T{hour + 1}:00:00"}


async def prepare_event(ha, name):
    entity_id, _ = await create_local_calendar(ha, name)
    event = make_event(10)
    times = {"start_date_time": event["start"], "end_date_time": event["end"]}
    await ha.call_service("calendar", "create_event", entity_id=entity_id, summary=event["summary"], **times)


async def move_event(call, ha, name):
    event = {"start": make_event(15)["start"]}
    await call("edit_calendar_event", calendar=get_calendar_id(name), uid="Dentist", event=event)


async def move_event_with_ha_mcp(call, ha, name):
    entity_id = get_calendar_id(name)
    [event] = (await call("ha_config_get_calendar_events", entity_id=entity_id))["events"]
    await call("ha_config_set_calendar_event", entity_id=entity_id, uid=event["uid"], **make_event(15))


async def verify_event(ha, name, text):
    return (await ha.get_value(get_calendar_id(name), "start_time")).endswith("15:00:00")


async def prepare_notification(ha, name):
    await ha.call_service("persistent_notification", "create", notification_id="job", message="Filter is due")


async def prepare_backup(ha, name):
    if not (await ha.send_command("backup/info"))["backups"]:
        await ha.call_service("backup", "create")


async def verify_backups(ha, name, text):
    backups = (await ha.send_command("backup/info"))["backups"]
    return all(backup["backup_id"] in text for backup in backups) and "size" in text


JOBS = (
    Job(
        "A month's energy, cost and devices, beside the month before",
        get_energy,
        get_energy_with_ha_mcp,
        make_text_check("744", "672", "186", "279"),
        prepare_energy,
    ),
    Job(
        "The monthly consumption of two meters",
        get_statistics,
        get_statistics_with_ha_mcp,
        make_text_check("93", "279"),
        prepare_energy,
    ),
    Job("Move a calendar event", move_event, move_event_with_ha_mcp, verify_event, prepare_event),
    Job(
        "Read the notifications",
        lambda call, ha, name: call("get_health", details="notifications"),
        lambda call, ha, name: call("ha_get_overview", fields=["notifications"]),
        make_text_check("Filter is due"),
        prepare_notification,
    ),
    Job(
        "Read an update's release notes",
        lambda call, ha, name: call("get_health", details=UPDATE_ID),
        lambda call, ha, name: call("ha_manage_updates", action="get", entity_ids=[UPDATE_ID]),
        make_text_check("markdown support"),
    ),
    Job(
        "List the backups",
        lambda call, ha, name: call("get_health", details="backups"),
        lambda call, ha, name: call("ha_manage_backup", scope="snapshot", action="list"),
        verify_backups,
        prepare_backup,
    ),
    Job(
        "Find the triggers of a door",
        lambda call, ha, name: call("list_actions", target="binary_sensor.front_door"),
        None,
        make_text_check("door.opened"),
    ),
)
