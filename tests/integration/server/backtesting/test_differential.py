"""Compare backtests with the runs of the same automations, live in Home Assistant."""

import json
import math
import random
import time
from collections import defaultdict
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.home_assistant.process import HomeAssistant
from tests.support.polling import wait_until
from tests.support.programs import Programs

TIME_ZONE = ZoneInfo("Europe/Berlin")
# With `for`, changes come in short bursts, and every timer ends well inside the pause after one. Few
# automations keep a burst short, so no result depends on the latency of a timer.
BURST_LENGTH, CHANGE_INTERVAL, PAUSE = 12, 0.001, 1.1
TRIGGER_DURATION, CONDITION_DURATION = {"milliseconds": 800}, {"milliseconds": 400}
MODES = ["a", "b", "c", "unavailable"]
READINGS = ["10", "15", "20", "20.0", "25", "30", "unavailable", "unknown", "text"]
MODE_IDS, READING_IDS = ["sensor.mode_0", "sensor.mode_1"], ["sensor.reading_0", "sensor.reading_1"]
LIMIT_ID, TRACKER_ID = "sensor.limit", "device_tracker.phone"
ENTITY_IDS = [*MODE_IDS, *READING_IDS, LIMIT_ID, TRACKER_ID]


@pytest.fixture(scope="module")
async def berlin_hass(anyio_backend, tmp_path_factory):
    async with HomeAssistant(tmp_path_factory.mktemp("berlin"), time_zone=TIME_ZONE.key) as instance:
        yield instance


@pytest.fixture(scope="module")
async def berlin_client(anyio_backend, berlin_hass, tmp_path_factory, log_dir):
    async with Programs(
        berlin_hass, None, tmp_path_factory.mktemp("programs"), log_dir
    ).run_server() as client:
        yield client


def generate_state(rng, entity_id):
    if entity_id == TRACKER_ID:
        position = {"latitude": 31.24 + rng.choice([0, 0.0008, 0.001, 0.01]), "longitude": 121.5}
        located = position | {"gps_accuracy": rng.choice([0, 50])}
        attributes = rng.choice(
            [located, located, {"in_zones": ["zone.office"]}, position | {"in_zones": []}, {}]
        )
        return rng.choice(["not_home", "not_home", "Office", "unavailable"]), attributes
    attributes = rng.choice([{"level": 10}, {"level": 20}, {"level": 30}, {"level": None}, {"other": 1}])
    return rng.choice(MODES if entity_id in MODE_IDS else READINGS), attributes


def generate_changes(rng, change_count, has_durations):
    changes = []
    for index in range(1, change_count + 1):
        entity_id = rng.choice(ENTITY_IDS)
        state, attributes = generate_state(rng, entity_id)
        pause = PAUSE if has_durations and index % BURST_LENGTH == 0 else CHANGE_INTERVAL
        changes.append((entity_id, None if rng.random() < 0.04 else state, attributes, pause))
    return changes


def generate_range(rng):
    limits = rng.choice(
        [{"above": 20}, {"below": "20"}, {"above": 10, "below": 30}, {"above": LIMIT_ID}, {"below": LIMIT_ID}]
    )
    return limits | rng.choice([{}, {}, {"attribute": "level"}]) | {"entity_id": choose_ids(rng, READING_IDS)}


def choose_ids(rng, entity_ids):
    return rng.choice([*entity_ids, entity_ids])


def generate_trigger(rng, has_durations):
    trigger_type = rng.choice(["state", "state", "state", "numeric_state", "numeric_state", "zone"])
    if trigger_type == "zone":
        event = rng.choice(["enter", "leave"])
        return {"trigger": "zone", "entity_id": TRACKER_ID, "zone": "zone.office", "event": event}
    trigger = {"trigger": trigger_type}
    if has_durations and rng.random() < 0.8:
        trigger["for"] = TRIGGER_DURATION
    if trigger_type == "numeric_state":
        return trigger | generate_range(rng)
    values = MODES
    if rng.random() < 0.25:
        trigger["attribute"], values = "level", [10, 20, 30]
    for key in ("from", "to"):
        if rng.random() < 0.55:
            value = rng.choice([rng.choice(values), rng.sample(values, 2), rng.sample(values, 2), None])
            trigger[rng.choice([key, key, f"not_{key}"])] = value
    return trigger | {"entity_id": choose_ids(rng, MODE_IDS)}


def generate_condition(rng, has_durations, depth=0):
    types = ["state", "state", "numeric_state", "zone", "trigger", "time", "sun"]
    condition_type = rng.choice(types if depth == 2 else [*types, "and", "or", "not", "not"])
    if condition_type not in types:
        operands = [generate_condition(rng, has_durations, depth + 1) for _ in range(rng.randint(1, 2))]
        return rng.choice([{condition_type: operands}, {"condition": condition_type, "conditions": operands}])
    state_options = [
        {"state": rng.sample(MODES, 3)},
        {"state": rng.choice(MODES), "for": CONDITION_DURATION if has_durations else 0},
        {"state": [10, 20], "attribute": "level"},
        {"state": rng.sample(MODES, 2), "match": "any"},
        {"state": "a", "enabled": False},
    ]
    times = [f"{datetime.now(TIME_ZONE) + timedelta(hours=hours):%H:%M}" for hours in (-5, -2, 2, 5)]
    fields = {
        "state": rng.choice(state_options) | {"entity_id": choose_ids(rng, MODE_IDS)},
        "numeric_state": generate_range(rng),
        "zone": {"entity_id": TRACKER_ID, "zone": "zone.office"},
        "trigger": {"id": rng.choice([0, "1"])},
        "time": dict(zip(("after", "before"), rng.sample(times, 2), strict=True)),
        "sun": {
            key: rng.choice(["sunrise", "sunset"])
            for key in rng.sample(["after", "before"], rng.randint(1, 2))
        },
    }
    return {"condition": condition_type} | fields[condition_type]


def build_automation(index, triggers, conditions=()):
    data = {"index": index, "trigger": "id {{ trigger.id }}", "time": "{{ now().timestamp() }}"}
    return {
        "id": f"generated_{index}",
        "alias": f"Generated {index}",
        "mode": "parallel",
        "triggers": triggers,
        "conditions": list(conditions),
        "actions": [{"action": "hassio.addon_stdin", "data": data}],
    }


async def load_automations(hass, automations):
    (hass.config_dir / "automations.yaml").write_text(json.dumps(automations))
    await hass.call_service("automation", "reload")


async def get_live_runs(hass):
    runs = defaultdict(list)
    for call in await hass.get_calls("hassio"):
        runs[call["data"]["index"]].append(
            (call["data"]["trigger"].removeprefix("id "), call["data"]["time"])
        )
    return runs


def assert_same_runs(reply, live_runs, automation):
    runs = sorted((run["trigger"], datetime.fromisoformat(run["time"]).timestamp()) for run in reply["runs"])
    assert reply["run_count"] == len(live_runs), automation
    # A reply has whole seconds, and at most one page of runs.
    for (trigger_id, run_time), (live_trigger_id, live_time) in zip(runs, sorted(live_runs), strict=True):
        assert trigger_id == live_trigger_id, automation
        assert -1 < live_time - run_time < 2, automation


@pytest.mark.parametrize(
    ("seed", "automation_count", "change_count", "has_durations"), [(1, 60, 100, False), (2, 40, 60, True)]
)
async def test_generated_automations_have_the_same_runs_as_live(
    berlin_hass, berlin_client, seed, automation_count, change_count, has_durations
):
    rng = random.Random(seed)
    automations = [
        build_automation(
            index,
            [generate_trigger(rng, has_durations) for _ in range(rng.randint(1, 2))],
            [generate_condition(rng, has_durations) for _ in range(rng.choice([0, 1, 1, 2]))],
        )
        for index in range(automation_count)
    ]
    initial_states = [(entity_id, *generate_state(rng, entity_id)) for entity_id in ENTITY_IDS]
    await load_automations(berlin_hass, [])
    await berlin_hass.play_states([(*state, 0) for state in initial_states])
    await load_automations(berlin_hass, automations)
    await berlin_hass.reset_devices()
    start = math.ceil(time.time() + PAUSE)
    await wait_until(lambda: time.time() > start)
    # The last changes restore entities that were removed.
    final_changes = [(*state, CHANGE_INTERVAL) for state in initial_states]
    await berlin_hass.play_states(
        [*generate_changes(rng, change_count, has_durations), *final_changes, (*initial_states[-1], PAUSE)]
    )
    live_runs = await get_live_runs(berlin_hass)
    assert sum(map(len, live_runs.values())) > automation_count
    for index, automation in enumerate(automations):
        reply = await berlin_client.call_tool(
            "backtest_automation", automation=automation["id"], period=str(start)
        )
        assert reply["is_complete"], (reply, automation)
        assert_same_runs(reply, live_runs[index], automation)


async def test_time_and_sun_triggers_have_the_same_runs_as_live(berlin_hass, berlin_client):
    await load_automations(berlin_hass, [])
    sun = (await berlin_hass.get_state("sun.sun"))["attributes"]
    start = int(time.time())
    due = datetime.fromtimestamp(start + 5, TIME_ZONE)
    await berlin_hass.set_state(
        "sensor.alarm", (due + timedelta(hours=1)).isoformat(), device_class="timestamp"
    )
    await berlin_hass.call_service(
        "input_datetime", "set_datetime", entity_id="input_datetime.wake_up", time=f"{due:%T}"
    )
    at_due = {"trigger": "time", "at": f"{due:%T}"}
    sun_offsets = {
        event: (due - datetime.fromisoformat(sun[attribute])).total_seconds()
        for event, attribute in (("sunrise", "next_rising"), ("sunset", "next_setting"))
    }
    cases = [
        ([at_due], []),
        ([at_due | {"weekday": f"{due:%a}".lower()}], []),
        ([at_due | {"weekday": [f"{due + timedelta(days=1):%a}".lower()]}], []),
        ([at_due], [{"condition": "time", "after": f"{due:%T}"}]),
        ([at_due], [{"condition": "time", "before": "input_datetime.wake_up"}]),
        (
            [
                {
                    "trigger": "time",
                    "at": ["input_datetime.wake_up", {"entity_id": "sensor.alarm", "offset": "-01:00"}],
                }
            ],
            [],
        ),
        ([{"trigger": "time_pattern", "minutes": due.minute, "seconds": str(due.second)}], []),
        *(
            ([{"trigger": "sun", "event": event, "offset": offset}], [])
            for event, offset in sun_offsets.items()
        ),
    ]
    automations = [build_automation(index, *case) for index, case in enumerate(cases)]
    await load_automations(berlin_hass, automations)
    await wait_until(lambda: time.time() > due.timestamp() + 1)
    await berlin_hass.flush_recorder()
    live_runs = await get_live_runs(berlin_hass)
    live_runs = {index: [run for run in runs if run[1] > start + 2] for index, runs in live_runs.items()}
    assert [len(live_runs.get(index, ())) for index in range(len(cases))] == [1, 1, 0, 1, 0, 2, 1, 1, 1]
    for index, automation in enumerate(automations):
        reply = await berlin_client.call_tool("backtest_automation", config=automation, period=str(start))
        assert_same_runs(reply, live_runs.get(index, []), automation)


@pytest.mark.parametrize(
    ("day", "expected_times", "hour_count"),
    [("2026-03-29", [], 23), ("2026-10-25", ["02:30:00+02:00", "02:30:00+01:00"], 25)],
)
async def test_daylight_saving_time_skips_or_repeats_a_time(berlin_client, day, expected_times, hour_count):
    triggers = [{"trigger": "time", "at": "02:30"}, {"trigger": "time_pattern", "minutes": 5}]
    reply = await berlin_client.call_tool("backtest_automation", config={"triggers": triggers}, period=day)
    assert [run["time"][11:] for run in reply["runs"] if run["trigger"] == "0"] == expected_times
    assert reply["triggers"][1]["run_count"] == hour_count


async def test_restart_is_named_and_fires_no_trigger(berlin_hass, berlin_client):
    await load_automations(berlin_hass, [])
    start = int(time.time())
    await berlin_hass.restart()
    started_at = time.time()
    await berlin_hass.flush_recorder()
    triggers = [{"trigger": "state", "entity_id": "light.porch"}, {"trigger": "time_pattern", "seconds": "*"}]

    async def run_backtest():
        return await berlin_client.call_tool(
            "backtest_automation", config={"triggers": triggers}, period=str(start)
        )

    reply = await wait_until(run_backtest, 60)
    [gap] = reply["missing_history"]
    assert (
        start
        <= datetime.fromisoformat(gap["from"]).timestamp()
        < datetime.fromisoformat(gap["to"]).timestamp()
        <= started_at
    )
    assert reply["triggers"][0]["fired_count"] == 0
    assert not [run for run in reply["runs"] if gap["from"] < run["time"] < gap["to"]]
