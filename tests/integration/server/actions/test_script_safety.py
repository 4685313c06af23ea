"""At level `home`, a script that could unlock runs only when it is named by itself, whatever its name."""

import pytest

SCRIPT = "script.unlock_everything"
LOCK = "lock.back_door"
GROUP = "group.arrival"
NAME = "Welcome"


@pytest.fixture(scope="module")
async def voice(anyio_backend, ha, programs):
    """The script has a harmless name, and the lock that it unlocks is unexposed."""
    await ha.send_command("config/entity_registry/update", entity_id=SCRIPT, name=NAME, area_id="empty_room")
    await ha.call_service("group", "set", object_id="arrival", entities=[SCRIPT, "light.porch"])
    await ha.expose_entities(SCRIPT, GROUP)
    async with (
        programs.run_server(http=True) as server,
        server.connect(access="home") as client,
    ):
        yield client
    await ha.expose_entities(SCRIPT, GROUP, exposed=False)
    await ha.call_service("group", "remove", object_id="arrival")
    await ha.send_command("config/entity_registry/update", entity_id=SCRIPT, name=None, area_id=None)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("entity_action", {"entity_id": f"{SCRIPT},light.porch", "action": "on"}),
        ("entity_action", {"entity_id": SCRIPT, "action": "toggle"}),
        ("entity_action", {"entity_id": GROUP, "action": "on"}),
        ("control", {"action": "on", "name": [NAME, "Porch Light"]}),
        ("control", {"action": "on", "name": GROUP, "when": "in 1 hour"}),
        ("call_service_tool", {"domain": "script", "service": "turn_on", "data": {"area_id": "Empty Room"}}),
        (
            "call_service_tool",
            {"domain": "homeassistant", "service": "turn_on", "data": {"entity_id": SCRIPT}},
        ),
    ],
)
async def test_indirect_start_is_refused_without_naming_the_lock(ha, voice, tool, arguments):
    text = (await voice.call_tool_raw(tool, **arguments)).content[0].text
    assert '"refused"' in text
    assert "back" not in text.lower()
    assert await ha.get_calls(LOCK) == []


async def test_script_that_is_named_by_itself_runs(ha, voice):
    await voice.call_tool("control", action="run", name=NAME)
    await ha.wait_for_state(LOCK, "unlocked")


async def test_harmless_script_runs_in_a_list(ha, voice):
    reply = await voice.call_tool("entity_action", entity_id="script.good_night,light.porch", action="on")
    assert reply["success"]
    await ha.wait_for_state("light.ke_ting_floor_lamp", "off")
