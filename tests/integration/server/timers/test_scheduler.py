"""The scheduler with an injected clock, against the real Home Assistant."""

import asyncio
import json
from datetime import datetime
from pathlib import Path

import pytest

from addon_core.errors import InvalidInputError
from addon_core.permissions import AccessLevel
from addon_core.redaction import Redactor
from hass_mcp.access.runtime import RuntimeData
from hass_mcp.hass.client import open_hass_client
from hass_mcp.matching.models import MatchConstraints
from hass_mcp.settings import ServerSettings
from hass_mcp.timers.clock import Clock, Uptime
from hass_mcp.timers.management import list_timers
from hass_mcp.timers.models import ControlRequest
from hass_mcp.timers.requests import run_control_request
from hass_mcp.timers.scheduler import Scheduler
from hass_mcp.timers.store import MAX_TIMERS, StoreError, TimerStore
from tests.support.home_assistant.process import HomeAssistant
from tests.support.polling import wait_until

PERMISSIONS = AccessLevel.HOME.permissions
FEEDER = "button.kitchen_feeder"
HOUR = 3600


class FakeClock(Clock):
    """Assigning `time` sets the wall clock; `advance` lets time pass."""

    def __init__(self):
        self.time = datetime.fromisoformat("2027-01-07T12:00+01:00").timestamp()
        self.uptime = Uptime("first boot", 1000)

    def get_time(self):
        return self.time

    def get_uptime(self):
        return self.uptime

    def advance(self, seconds):
        self.time += seconds
        self.uptime = Uptime(self.uptime.boot_id, self.uptime.seconds + seconds)


class Harness:
    """A store whose scheduler runs only in `run_due_timers`, so any other time is downtime."""

    def __init__(self, runtime, directory):
        self.runtime = runtime
        self.clock = FakeClock()
        self.path = directory / "timers.json"
        self.store = TimerStore(directory, self.clock, has_scheduler=True)

    async def run_control(self, action, name, when=None, duration=None):
        client = await self.runtime.create_scoped_client(PERMISSIONS)
        request = ControlRequest(action, MatchConstraints(name))
        return await run_control_request(client, self.store, request, when=when, duration=duration)

    async def run_due_timers(self):
        """Run a restarted server's scheduler until it has nothing more to do."""
        store = TimerStore(self.path.parent, self.clock, has_scheduler=True)
        for _ in range(3):
            async with asyncio.TaskGroup() as tasks:
                await Scheduler(store, self.runtime, PERMISSIONS).start_due_timers(tasks)

    async def list_timers(self):
        return await list_timers(await self.runtime.create_scoped_client(PERMISSIONS), self.store)

    async def get_outcomes(self):
        return [record["outcome"] for record in reversed((await self.list_timers())["recent"])]


@pytest.fixture(scope="module")
async def ha(anyio_backend, tmp_path_factory):
    """A Home Assistant with daylight saving time, which a test may stop."""
    async with HomeAssistant(
        tmp_path_factory.mktemp("home"), time_zone="Europe/Berlin", language="de"
    ) as instance:
        yield instance


@pytest.fixture
async def harness(ha, tmp_path):
    async with open_hass_client(
        ServerSettings(HA_URL=ha.url, HA_TOKEN=ha.token, DATA_DIR=tmp_path), Redactor()
    ) as hass:
        await wait_until(lambda: hass.is_connected)
        yield Harness(RuntimeData(hass, allow_dangerous=False), tmp_path)


@pytest.mark.parametrize(("lateness", "outcome", "call_count"), [(290, "done", 1), (310, "missed", 0)])
async def test_late_start_runs_only_within_five_minutes(ha, harness, lateness, outcome, call_count):
    timer = (await harness.run_control("press", FEEDER, when="in 10 minutes"))["timer"]
    harness.clock.advance(600 + lateness)
    await harness.run_due_timers()
    assert (await harness.get_outcomes(), len(await ha.get_calls(FEEDER))) == ([outcome], call_count)
    notifications = await ha.send_command("persistent_notification/get")
    messages = [item["message"] for item in notifications if item["notification_id"].endswith(timer["id"])]
    assert ["verpasst" in message for message in messages] == [True] * (outcome == "missed")


async def test_end_of_duration_runs_after_days_and_a_reboot(ha, harness):
    await harness.run_control("on", "fan.wo_shi", duration="30 minutes")
    harness.clock.advance(72 * HOUR)
    harness.clock.uptime = Uptime("second boot", 20)
    await harness.run_due_timers()
    assert (await harness.get_outcomes(), await ha.get_value("fan.wo_shi")) == (["done"], "off")


async def test_interrupted_end_of_duration_runs_again(ha, harness):
    await harness.run_control("on", "fan.wo_shi", duration="30 minutes")
    harness.path.write_text(harness.path.read_text().replace('"pending"', '"running"'))
    harness.clock.advance(HOUR)
    await harness.run_due_timers()
    assert await ha.get_value("fan.wo_shi") == "off"


async def test_repeat_after_downtime_records_one_miss_and_continues(ha, harness):
    await harness.run_control("press", FEEDER, when="daily 13:00")
    harness.clock.advance(5 * 24 * HOUR + HOUR + 60)
    await harness.run_due_timers()
    assert (await harness.get_outcomes(), len(await ha.get_calls(FEEDER))) == (["missed", "done"], 1)
    assert (await harness.list_timers())["timers"][0]["at"] == "2027-01-13T13:00:00+01:00"


@pytest.mark.parametrize(
    ("start", "expected_times"),
    [
        ("2027-03-27T00:00+01:00", ["03-27T02:30:00+01:00", "03-28T03:30:00+02:00", "03-29T02:30:00+02:00"]),
        ("2027-10-30T00:00+02:00", ["10-30T02:30:00+02:00", "10-31T02:30:00+02:00", "11-01T02:30:00+01:00"]),
    ],
)
async def test_repeat_fires_once_a_day_across_daylight_saving_time(ha, harness, start, expected_times):
    harness.clock.time = datetime.fromisoformat(start).timestamp()
    await harness.run_control("press", FEEDER, when="täglich um 2:30")
    for _ in range(2 * 60):
        harness.clock.advance(HOUR / 2)
        await harness.run_due_timers()
    recent = (await harness.list_timers())["recent"]
    assert [record["at"][5:] for record in reversed(recent)] == expected_times
    assert len(await ha.get_calls(FEEDER)) == 3


@pytest.mark.parametrize("clock_change", [-24 * HOUR, 24 * HOUR])
async def test_delay_counts_elapsed_time_when_the_clock_is_set(harness, clock_change):
    await harness.run_control("press", FEEDER, when="in 10 minutes")
    harness.clock.time += clock_change
    harness.clock.advance(599)
    await harness.run_due_timers()
    assert await harness.get_outcomes() == []
    harness.clock.advance(1)
    await harness.run_due_timers()
    assert await harness.get_outcomes() == ["done"]


async def test_repeat_does_not_fire_again_when_the_clock_is_set_back(harness):
    await harness.run_control("press", FEEDER, when="daily 13:00")
    for clock_change in (HOUR, -HOUR, HOUR):
        harness.clock.time += clock_change
        await harness.run_due_timers()
    assert await harness.get_outcomes() == ["done"]


async def test_repeat_recovers_from_a_clock_that_was_years_ahead(harness):
    await harness.run_control("press", FEEDER, when="daily 13:00")
    for clock_change in (1095 * 24 * HOUR, -1095 * 24 * HOUR, HOUR):
        harness.clock.time += clock_change
        await harness.run_due_timers()
    assert await harness.get_outcomes() == ["missed", "done"]


async def test_timer_past_the_limit_is_refused_before_acting(ha, harness):
    for _ in range(MAX_TIMERS):
        await harness.run_control("press", FEEDER, when="in 1 hour")
    with pytest.raises(InvalidInputError, match=str(MAX_TIMERS)):
        await harness.run_control("on", "fan.wo_shi", duration="1 hour")
    assert await ha.get_calls() == []


async def test_file_of_version_1_still_runs(ha, harness):
    harness.path.write_bytes(Path(__file__).with_name("timers_version_1.json").read_bytes())
    await ha.call_service("fan", "turn_on", entity_id="fan.wo_shi")
    harness.clock.advance(HOUR)
    await harness.run_due_timers()
    assert await harness.get_outcomes() == ["done", "done"]
    assert (await ha.get_value("fan.wo_shi"), len(await ha.get_calls(FEEDER))) == ("off", 1)


async def test_file_of_another_version_is_left_unchanged(harness):
    content = json.dumps({"version": 2, "timers": []})
    harness.path.write_text(content)
    with pytest.raises(StoreError, match="version 2"):
        await harness.run_control("press", FEEDER, when="in 1 hour")
    assert harness.path.read_text() == content


async def test_corrupt_file_is_kept_and_reported(ha, harness):
    harness.path.write_text('{"version": 1, "tim')
    await harness.run_due_timers()
    notifications = await ha.send_command("persistent_notification/get")
    assert "hass_mcp_timer_store" in [item["notification_id"] for item in notifications]
    assert [path.read_text() for path in harness.path.parent.glob("*.corrupt-*")] == ['{"version": 1, "tim']
    assert "timer" in await harness.run_control("press", FEEDER, when="in 1 hour")


async def test_timer_that_expires_while_home_assistant_is_down_runs_afterwards(ha, harness):
    await harness.run_control("press", FEEDER, when="in 10 minutes")
    await ha.stop()
    await wait_until(lambda: not harness.runtime.is_connected)
    harness.clock.advance(700)
    await harness.run_due_timers()
    await ha.start()
    await wait_until(lambda: harness.runtime.is_connected)
    await harness.run_due_timers()
    assert (await harness.get_outcomes(), len(await ha.get_calls(FEEDER))) == (["done"], 1)
