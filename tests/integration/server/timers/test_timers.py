"""Timers through a real client and the real clock. test_scheduler.py covers what needs another clock."""

import asyncio
import re

import pytest

from tests.support.polling import wait_until

FAN = "fan.wo_shi"
PORCH = "light.porch"


@pytest.fixture(scope="module")
async def server(programs):
    async with programs.run_server(http=True) as program:
        yield program


@pytest.fixture
async def admin(ha, server):
    async with server.connect() as client:
        yield client
        # The call is refused while the test's last timer is still finishing.
        await wait_until(lambda: client.call_tool("cancel_timer", name="all"))


@pytest.fixture
async def voice(server, admin, enter_context):
    return await enter_context(server.connect(access="home"))


async def set_timer(client, action, name, **arguments):
    return (await client.call_tool("control", action=action, name=name, **arguments))["timer"]


async def list_timers(client):
    return (await client.call_tool("list_timers"))["timers"]


async def wait_for_record(client, timer):
    async def find_record():
        recent = (await client.call_tool("list_timers"))["recent"]
        return next((record for record in recent if record["id"] == timer["id"]), None)

    return await wait_until(find_record, timeout=20, interval=0.1)


async def wait_for_notification(ha, timer):
    async def find_notification():
        notifications = await ha.send_command("persistent_notification/get")
        return next((item for item in notifications if item["notification_id"].endswith(timer["id"])), None)

    notification = await wait_until(find_notification)
    await ha.call_service(
        "persistent_notification", "dismiss", notification_id=notification["notification_id"]
    )
    return notification["message"]


async def test_delayed_action_runs_once_on_expiry(ha, voice):
    timer = await set_timer(voice, "on", "Porch Light", when="两秒后")
    assert (timer["device"], await ha.get_value(PORCH)) == ("Porch Light", "off")
    assert await list_timers(voice) == [timer]
    assert (await wait_for_record(voice, timer))["outcome"] == "done"
    assert (await ha.get_value(PORCH), len(await ha.get_calls(PORCH)), await list_timers(voice)) == (
        "on",
        1,
        [],
    )


async def test_repeat_reply_has_local_time_as_digits(voice):
    timer = await set_timer(voice, "on", "Kaffeemaschine", when="werktags um halb sieben morgens")
    assert re.fullmatch(r"[\d-]{10}T06:30:00\+08:00", timer["at"])
    assert timer["repeat"] == "Mon,Tue,Wed,Thu,Fri 06:30"


async def test_relative_value_applies_to_the_state_on_expiry(ha, voice):
    timer = await set_timer(voice, "set", "Heizung", value="+1", when="in 2 seconds")
    await ha.call_service("climate", "set_temperature", entity_id="climate.wohnzimmer", temperature=18)
    await wait_for_record(voice, timer)
    assert await ha.get_value("climate.wohnzimmer", "temperature") == 19


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"name": "窗帘", "when": "十分钟后"}, "ambiguous"),
        ({"name": "Spaceship", "when": "十分钟后"}, "not_found"),
        ({"name": "NAS", "when": "十分钟后"}, "not_found"),
        ({"name": "Porch Light", "when": "in ten minutes if it is dark"}, "invalid_input"),
        ({"name": "Porch Light", "duration": "30"}, "invalid_input"),
        ({"name": "Fairy Lights", "action": "set", "value": "red", "when": "7:00"}, "unsupported"),
        ({"name": "Feed the Cat", "duration": "1 hour"}, "unsupported"),
    ],
)
async def test_unclear_request_is_refused_at_once(ha, voice, arguments, code):
    error = await voice.call_failing_tool("control", **{"action": "on"} | arguments)
    assert (error["code"], await list_timers(voice), await ha.get_calls()) == (code, [], [])


@pytest.mark.parametrize(
    "arguments",
    [
        {"value": "10分钟后"},
        {"value": "in zehn Minuten"},
        {"value": "7:00"},
        {"action": "off", "value": "30"},
        {"delay": 600},
        {"data": {"delay": 600}},
        {"data": {"duration": 600}},
        {"name": "script.good_night", "data": {"delay_minutes": 10}},
        {"name": "script.good_night", "value": "in 10 minutes"},
        {"name": "Kaffeemaschine", "value": "morgen um 7"},
    ],
)
async def test_misplaced_delay_names_when_and_runs_nothing(ha, voice, arguments):
    error = await voice.call_failing_tool("control", **{"action": "on", "name": "Porch Light"} | arguments)
    assert "when" in str(error)
    assert await ha.get_calls() == []


@pytest.mark.parametrize(
    "arguments",
    [
        {"action": "unlock", "name": "大门锁", "when": "十分钟后"},
        {"action": "open", "name": "Garage Door", "when": "daily 07:00"},
        {"action": "toggle", "name": "Garage Door", "when": "in 1 hour"},
        {"action": "disarm", "name": "家庭安防", "value": "739146", "when": "in 1 hour"},
        {"action": "close", "name": "燃气阀", "duration": "1 hour"},
        {"action": "lock", "name": "大门锁", "when": "22:00", "duration": "1 hour"},
    ],
)
async def test_timer_that_would_open_is_refused_at_every_level(ha, voice, admin, arguments):
    for client in (voice, admin):
        error = await client.call_failing_tool("control", **arguments)
        assert error["code"] in ("refused", "unsupported")
    assert (await list_timers(admin), await ha.get_calls()) == ([], [])


@pytest.fixture
async def save_script(ha):
    async def save_steps(*steps):
        await ha.send_request("POST", "/api/config/script/config/timed", {"sequence": steps})
        await ha.call_service("script", "reload")
        await ha.expose_entities("script.timed")

    yield save_steps
    await ha.send_request("DELETE", "/api/config/script/config/timed")


@pytest.mark.parametrize(
    ("step", "is_refused"),
    [
        ({"action": "lock.unlock", "target": {"entity_id": "lock.back_door"}}, True),
        ({"action": "script.unlock_everything"}, True),
        ({"action": "{{ 'script.unlock_' ~ 'everything' }}"}, True),
        ({"action": "script.turn_on", "target": {"entity_id": "script.unlock_everything"}}, True),
        (
            {"if": "{{ true }}", "then": [{"action": "cover.open_cover", "target": {"area_id": "garage"}}]},
            True,
        ),
        ({"action": "lock.unlock", "target": {"entity_id": "{{ 'lock.safe' }}"}}, True),
        ({"action": "lock.lock", "target": {"entity_id": "lock.back_door"}}, False),
        ({"action": "cover.open_cover", "target": {"area_id": "wo_shi"}}, False),
        ({"action": "light.turn_on", "target": {"entity_id": "{{ 'light.porch' }}"}}, False),
    ],
)
async def test_script_timer_is_refused_only_if_a_step_could_open(voice, save_script, step, is_refused):
    await save_script(step)
    result = await voice.call_tool_raw("control", action="run", name="script.timed", when="22:00")
    assert ('"refused"' in result.content[0].text, result.is_error) == (is_refused, is_refused)
    assert "back_door" not in result.content[0].text


async def test_entity_that_became_security_sensitive_is_not_switched(ha, admin):
    entity_id = "switch.kaffeemaschine"
    timer = await set_timer(admin, "on", entity_id, when="in 2 seconds")
    await ha.send_command("config/entity_registry/update", entity_id=entity_id, name="Garage Door Opener")
    record = await wait_for_record(admin, timer)
    await ha.send_command("config/entity_registry/update", entity_id=entity_id, name=None)
    assert (record["outcome"], await ha.get_calls()) == ("failed", [])
    await wait_for_notification(ha, timer)


async def test_entity_that_was_unexposed_is_neither_switched_nor_named(ha, voice):
    timer = await set_timer(voice, "on", "Porch Light", when="in 2 seconds")
    await ha.expose_entities(PORCH, exposed=False)
    record = await wait_for_record(voice, timer)
    await ha.expose_entities(PORCH)
    assert (record["outcome"], await ha.get_calls()) == ("failed", [])
    assert "Porch" not in str(record)
    assert "Porch Light" in await wait_for_notification(ha, timer)


async def test_failing_device_raises_a_notification(ha, voice):
    timer = await set_timer(voice, "on", "Failing Switch", when="in 1 second")
    assert (await wait_for_record(voice, timer))["outcome"] == "failed"
    assert "The device did not answer" in await wait_for_notification(ha, timer)


async def test_blocking_device_does_not_delay_another_timer(ha, voice):
    blocked_timer = await set_timer(voice, "on", "Blocking Switch", when="in 1 second")
    await wait_for_record(voice, await set_timer(voice, "on", "Porch Light", when="in 2 seconds"))
    assert [timer["status"] for timer in await list_timers(voice)] == ["running"]
    assert (await voice.call_failing_tool("cancel_timer", timer_id=blocked_timer["id"]))["code"] == "conflict"
    await ha.release_blocked_calls()
    await wait_for_record(voice, blocked_timer)


@pytest.mark.parametrize(
    ("request_arguments", "entity_id", "attribute"),
    [
        ({"action": "on", "name": "卧室风扇"}, FAN, None),
        ({"action": "set", "name": "Kitchen Spots", "value": "10"}, "light.kitchen_spots", "brightness"),
        ({"action": "set", "name": "Heizung", "value": "25"}, "climate.wohnzimmer", "temperature"),
        ({"action": "close", "name": "Rollladen"}, "cover.wohnzimmer_rollladen", None),
        ({"action": "on", "name": "Outdoor Lights"}, PORCH, None),
        ({"action": "unlock", "name": "大门锁"}, "lock.front_door", None),
    ],
)
async def test_duration_acts_now_and_restores(ha, voice, request_arguments, entity_id, attribute):
    original = await ha.get_value(entity_id, attribute)
    timer = await set_timer(voice, **request_arguments, duration="2 seconds")
    assert await ha.get_value(entity_id, attribute) != original
    assert (await wait_for_record(voice, timer))["outcome"] == "done"
    assert await ha.get_value(entity_id, attribute) == original


async def test_valve_is_opened_now_and_closed_by_the_timer(ha, voice):
    await ha.call_service("valve", "close_valve", entity_id="valve.yang_tai_water")
    await ha.wait_for_state("valve.yang_tai_water", "closed")
    await wait_for_record(voice, await set_timer(voice, "open", "浇花水阀", duration="1秒"))
    assert len(await ha.get_calls("valve.yang_tai_water")) == 3
    await ha.wait_for_state("valve.yang_tai_water", "closed")


async def test_duration_restores_a_device_that_confirms_late(ha, voice):
    timer = await set_timer(voice, "on", "Slow Light", duration="5 seconds")
    await ha.wait_for_state("light.slow", "on")
    await wait_for_record(voice, timer)
    await ha.wait_for_state("light.slow", "off")


async def test_duration_skips_only_what_a_person_changed(ha, voice):
    timer = await set_timer(voice, "on", ["Porch Light", "床头灯", "卧室风扇"], duration="3 seconds")
    await ha.call_service("light", "turn_on", entity_id=PORCH, brightness=7)
    await ha.call_service("fan", "turn_off", entity_id=FAN)
    await ha.call_service("fan", "turn_on", entity_id=FAN)
    assert "Porch Light" in (await wait_for_record(voice, timer))["reason"]
    assert [await ha.get_value(name) for name in (PORCH, FAN, "light.wo_shi_bedside")] == ["on", "on", "off"]


async def test_second_duration_replaces_the_first(ha, voice):
    await set_timer(voice, "on", "卧室风扇", duration="1 hour")
    timer = await set_timer(voice, "on", "卧室风扇", duration="1 second")
    await wait_for_record(voice, timer)
    assert (await ha.get_value(FAN), await list_timers(voice)) == ("off", [])


async def test_later_start_with_duration_runs_and_restores(ha, voice):
    await set_timer(voice, "on", "卧室风扇", when="in 1 second", duration="2 seconds")
    await ha.wait_for_state(FAN, "on")
    await ha.wait_for_state(FAN, "off")


async def test_failed_action_leaves_no_timer(voice):
    await voice.call_failing_tool("control", action="on", name="Failing Switch", duration="1 hour")
    assert await list_timers(voice) == []


async def test_end_of_duration_waits_for_an_unavailable_device(ha, voice):
    timer = await set_timer(voice, "on", "卧室风扇", duration="2 seconds")
    await ha.change_device(FAN, available=False)
    await wait_for_notification(ha, timer)
    await ha.change_device(FAN, available=True)
    await ha.wait_for_state(FAN, "off")


async def test_cancel_by_name_asks_if_several_match(voice):
    first = await set_timer(voice, "on", "卧室风扇", when="in 1 hour")
    second = await set_timer(voice, "off", "卧室风扇", when="in 2 hours")
    other = await set_timer(voice, "on", "Porch Light", when="in 3 hours")
    error = await voice.call_failing_tool("cancel_timer", name="风扇")
    assert (error["code"], error["candidates"]) == ("ambiguous", [first, second])
    await voice.call_tool("cancel_timer", timer_id=f" {first['id'].upper()} ")
    await voice.call_tool("cancel_timer", name="风扇")
    assert await list_timers(voice) == [other]
    assert (await wait_for_record(voice, second))["outcome"] == "cancelled"
    assert (await voice.call_failing_tool("cancel_timer", name="风扇"))["code"] == "not_found"


async def test_home_level_cannot_see_or_cancel_a_timer_of_an_unexposed_entity(voice, admin):
    timer = await set_timer(admin, "off", "switch.nas", when="in 1 hour")
    assert await list_timers(voice) == []
    assert (await voice.call_failing_tool("cancel_timer", timer_id=timer["id"]))["code"] == "not_found"
    await voice.call_tool("cancel_timer", name="all")
    assert await list_timers(admin) == [timer]


async def test_code_is_not_listed(voice):
    await set_timer(voice, "arm_away", "家庭安防", value="739146", when="22:00")
    assert "739146" not in await voice.call_tool_text("list_timers")


@pytest.mark.parametrize("arguments", [{"when": "in 1 hour"}, {"duration": "1 hour"}])
async def test_stdio_server_refuses_timers(ha, client, arguments):
    error = await client.call_failing_tool("control", action="on", name="Porch Light", **arguments)
    assert (error["code"], "stdio" in error["error"], await ha.get_calls()) == ("unsupported", True, [])


async def test_timers_survive_kill_and_an_interrupted_one_is_not_repeated(ha, start_server):
    server = await start_server(http=True)
    async with server.connect() as client:
        interrupted = await set_timer(client, "on", "Blocking Switch", when="in 1 second")
        await wait_until(lambda: ha.get_calls("switch.blocking"))
        pending = await set_timer(client, "on", "Porch Light", when="in 2 seconds")
        await set_timer(client, "on", "卧室风扇", duration="2 seconds")
    server.kill()
    await ha.release_blocked_calls()
    await server.start()
    async with server.connect() as client:
        assert (await wait_for_record(client, interrupted))["outcome"] == "unknown"
        assert (await wait_for_record(client, pending))["outcome"] == "done"
    await ha.wait_for_state(FAN, "off")
    await wait_for_notification(ha, interrupted)
    assert [len(await ha.get_calls(name)) for name in ("switch.blocking", PORCH)] == [1, 1]


async def test_two_servers_on_one_directory_fire_each_timer_once(
    ha, server, admin, start_server, enter_context
):
    second_server = await start_server({"DATA_DIR": server.data_dir}, http=True)
    second_client = await enter_context(second_server.connect())
    timers = await asyncio.gather(
        *(
            set_timer(client, "press", "Feed the Cat", when="in 2 seconds")
            for client in [admin, second_client] * 5
        )
    )
    assert [(await wait_for_record(admin, timer))["outcome"] for timer in timers] == ["done"] * 10
    assert len(await ha.get_calls("button.kitchen_feeder")) == 10
