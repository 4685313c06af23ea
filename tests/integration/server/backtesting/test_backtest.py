from datetime import timedelta

import pytest

from tests.support.home_assistant.process import WIFI_PASSWORD

DOOR_OPENS = {"trigger": "state", "entity_id": "binary_sensor.backtest_door", "to": "on"}
AT_NOON = {"trigger": "time", "at": "12:00"}


@pytest.fixture
def record_day(record_history, yesterday):
    """Record states by hour of yesterday."""

    async def record_states(entity_id, states_by_hour, **attributes):
        rows = [(yesterday + timedelta(hours=hour), state) for hour, state in states_by_hour.items()]
        await record_history(entity_id, rows, **attributes)

    return record_states


async def run_backtest(client, triggers, conditions=(), **config):
    config |= {"triggers": triggers, "conditions": list(conditions)}
    return await client.call_tool("backtest_automation", config=config, period="yesterday")


def get_clock_times(rows):
    return [row["time"][11:16] for row in rows]


async def test_reply_has_runs_triggers_and_blocked_counts(read_only_client, record_day):
    await record_day(
        "binary_sensor.backtest_door", {-1: "off", 1: "on", 2: "off", 8: "on", 9: "off", 20: "on"}
    )
    await record_day("sensor.backtest_lux", {-1: 5, 7: 500, 18: 5})
    conditions = [
        {"condition": "numeric_state", "entity_id": "sensor.backtest_lux", "below": 50},
        {"condition": "time", "after": "06:00", "alias": "Awake"},
    ]
    reply = await run_backtest(read_only_client, [DOOR_OPENS | {"id": "door"}, AT_NOON], conditions)
    assert (reply["run_count"], reply["is_complete"], get_clock_times(reply["runs"])) == (1, True, ["20:00"])
    assert (reply["runs"][0]["trigger"], reply["runs"][0]["entity_id"]) == ("door", DOOR_OPENS["entity_id"])
    assert [(item["fired_count"], item["run_count"]) for item in reply["triggers"]] == [(3, 1), (1, 0)]
    assert [item["blocked_count"] for item in reply["conditions"]] == [2, 1]


async def test_duration_that_begins_before_period_fires_inside_it(client, record_day):
    await record_day("binary_sensor.backtest_window", {-9: "off", -1: "on", 5: "off", 6: "on", 7: "off"})
    trigger = {"platform": "state", "entity_id": "binary_sensor.backtest_window", "to": "on", "for": "02:00"}
    reply = await run_backtest(client, trigger)
    assert (get_clock_times(reply["runs"]), reply["is_complete"]) == (["01:00"], True)


async def test_changes_at_window_bounds_are_counted_once(client, record_history, yesterday):
    # The windows begin one second before the period, and the first is an hour long.
    rows = [(yesterday + timedelta(seconds=second), second) for second in (-60, 3598, 3599, 3600, 86_399)]
    await record_history("sensor.backtest_bounds", rows)
    reply = await run_backtest(client, {"trigger": "state", "entity_id": "sensor.backtest_bounds"})
    assert reply["run_count"] == 4


async def test_missing_history_is_named_and_decides_nothing(client, record_day, yesterday):
    await record_day("sensor.backtest_new", {10: "on", 15: "off"})
    condition = {"condition": "state", "entity_id": "sensor.backtest_new", "state": "on"}
    triggers = [
        {"trigger": "time", "at": ["08:00", "12:00", "16:00"]},
        DOOR_OPENS | {"entity_id": "sensor.backtest_new"},
    ]
    for conditions, expected_times in (([condition], ["12:00"]), ([{"not": [condition]}], ["16:00"])):
        reply = await run_backtest(client, triggers, conditions)
        assert (get_clock_times(reply["runs"]), get_clock_times(reply["undecided"])) == (
            expected_times,
            ["08:00"],
        )
        assert (reply["conditions"][0]["blocked_count"], reply["is_complete"]) == (1, False)
    gap_end = (yesterday + timedelta(hours=10)).isoformat()
    assert reply["missing_history"] == [
        {"entity_id": "sensor.backtest_new", "from": yesterday.isoformat(), "to": gap_end}
    ]


async def test_removed_entity_blocks_match_any(client, record_day):
    await record_day("sensor.backtest_present", {-1: "on"})
    await record_day("sensor.backtest_removed", {-1: "off", 10: "", 14: "off"})
    entity_ids = ["sensor.backtest_present", "sensor.backtest_removed"]
    condition = {"condition": "state", "entity_id": entity_ids, "state": "on", "match": "any"}
    reply = await run_backtest(client, {"trigger": "time", "at": ["08:00", "12:00"]}, [condition])
    assert get_clock_times(reply["runs"]) == ["08:00"]


async def test_unsupported_steps_are_named_and_decide_nothing(client):
    triggers = [
        {"trigger": "event", "event_type": "ring"},
        {"trigger": "time", "at": "09:00", "enabled": False},
        {"triggers": [{"trigger": "time", "at": ["06:00", "12:00", "22:00"]}]},
        {"trigger": "state", "entity_id": "light.porch", "for": "{{ 5 }}"},
        {"trigger": "state", "entity_id": "light.no_such_light"},
        {"trigger": "numeric_state", "entity_id": "light.porch", "value_template": "{{ 1 }}", "above": 0},
    ]
    conditions = [
        {"or": ["{{ true }}", {"condition": "time", "after": "11:00"}]},
        {"condition": "time", "before": "20:00"},
    ]
    reply = await run_backtest(client, triggers, conditions)
    steps = [item["step"] for item in reply["not_evaluated"]]
    assert steps == ["trigger/0", "trigger/3", "trigger/4", "trigger/5", "condition/0"]
    assert (get_clock_times(reply["runs"]), get_clock_times(reply["undecided"])) == (["12:00"], ["06:00"])
    assert (await run_backtest(client, triggers[0]))["run_count"] is None


async def test_attribute_that_recorder_excludes_is_not_evaluated(ha, client):
    await ha.flush_recorder()
    trigger = {"trigger": "numeric_state", "entity_id": "sun.sun", "attribute": "elevation", "below": 4}
    reply = await client.call_tool("backtest_automation", config={"triggers": trigger})
    assert reply["run_count"] is None
    assert "elevation" in reply["not_evaluated"][0]["reason"]


async def test_guessed_password_is_not_confirmed(client):
    condition = {"condition": "state", "entity_id": "text.wifi_password"}
    right, wrong = [
        await run_backtest(client, AT_NOON, [condition | {"state": guess}]) for guess in (WIFI_PASSWORD, "x")
    ]
    assert right == wrong
    assert right["not_evaluated"][0]["step"] == "condition/0"


@pytest.mark.parametrize(
    ("config", "run_count"),
    [
        ({}, 8),
        ({"mode": "restart"}, 24),
        ({"mode": "parallel", "max": 2}, 16),
        ({"mode": "queued", "max": 2}, 11),
    ],
)
async def test_mode_skips_runs_during_a_delay(client, config, run_count):
    trigger = {"trigger": "time_pattern", "hours": "*"}
    reply = await run_backtest(client, trigger, actions=[{"delay": {"minutes": 149}}], **config)
    assert (reply["run_count"], reply.get("already_running_count", 0)) == (run_count, 24 - run_count)


async def test_wait_of_unknown_duration_is_named(client):
    reply = await run_backtest(client, AT_NOON, actions=[{"wait_template": "{{ false }}"}])
    assert [item["step"] for item in reply["not_evaluated"]] == ["mode"]


async def test_blueprint_in_yaml_is_expanded(client, record_day):
    await record_day("binary_sensor.backtest_motion", {-1: "off", 3: "on", 4: "unavailable", 5: "on"})
    config = """
use_blueprint:
  path: homeassistant/motion_light.yaml
  input: {motion_entity: binary_sensor.backtest_motion, light_target: {entity_id: light.porch}}
"""
    reply = await client.call_tool("backtest_automation", config=config, period="yesterday")
    assert get_clock_times(reply["runs"]) == ["03:00"]


@pytest.mark.parametrize(
    ("period", "run_count"),
    [
        ("7 days", 7),
        (" 48H ", 2),
        ("2 weeks", 14),
        ("a week", 7),
        ("last 3 days", 3),
        ("三天", 3),
        ("一周", 7),
        ("eine Woche", 7),
    ],
)
async def test_period_accepts_durations(client, period, run_count):
    reply = await client.call_tool(
        "backtest_automation", config={"triggers": AT_NOON}, period=period, end_time="2026-06-30"
    )
    assert (reply["run_count"], reply["runs"][-1]["time"]) == (run_count, "2026-06-30T12:00:00+08:00")


async def test_runs_are_paged(client):
    arguments = {"config": {"triggers": {"trigger": "time_pattern", "minutes": "/10"}}, "period": "yesterday"}
    first_page = await client.call_tool("backtest_automation", **arguments)
    last_page = await client.call_tool("backtest_automation", **arguments, offset=first_page["next_offset"])
    assert first_page["run_count"] == len(first_page["runs"] + last_page["runs"]) == 144


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"config": {"triggers": AT_NOON}, "automation": "fan_when_hot"},
        {"automation": "script.good_night"},
        {"config": {"alias": "No triggers"}},
        {"config": {"triggers": {"trigger": "time", "at": "noon"}}},
        {"config": {"triggers": AT_NOON, "mode": "parallel", "max": "many"}},
        {"config": {"triggers": AT_NOON, "mode": "serial"}},
        {"config": {"triggers": AT_NOON}, "period": "7"},
        {"config": {"triggers": AT_NOON}, "period": "0 days"},
        {"config": {"triggers": AT_NOON}, "period": "400 days"},
        {"config": {"triggers": {"trigger": "time_pattern", "seconds": "*"}}},
    ],
)
async def test_invalid_arguments_are_refused(client, arguments):
    assert (await client.call_failing_tool("backtest_automation", **arguments))["code"] == "invalid_input"
