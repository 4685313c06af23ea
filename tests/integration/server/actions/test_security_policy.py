"""At level `home`, only an explicit request for one device opens, unlocks or disarms it."""

import random

import pytest

from tests.support.home_assistant.process import ALARM_CODE

GATE = "cover.wohnzimmer_rollladen"
RELAY = "switch.kaffeemaschine"
OPENER = "button.kitchen_feeder"
LOCK_RELAY = "switch.shu_fang_socket"
NAMES = {
    GATE: "Hoftor",
    LOCK_RELAY: "Maglock",
    RELAY: "大门开关",
    OPENER: "Door Opener",
    "switch.server_rack": "Garage Relay",
}
GROUPS = {
    "policy_inner": ["switch.server_rack", "cover.garage_door", "lock.back_door", "valve.chu_fang_gas"],
    "policy_outer": ["group.policy_inner", "light.porch"],
    "policy_locks": ["lock.front_door", "light.porch"],
}
SENSITIVE_IDS = [
    *NAMES,
    *("cover.garage_door", "valve.chu_fang_gas", "valve.yang_tai_water", "alarm_control_panel.home"),
    *("lock.front_door", "lock.yang_tai", "lock.back_door"),
]
SECURING_METHODS = {"turn_off", "lock", "close_cover", "stop_cover", "close_valve", "alarm_arm_away"}


@pytest.fixture(scope="module", autouse=True)
async def _rename_entities_and_create_groups(anyio_backend, ha):
    """Make ordinary devices sensitive by name alone. `switch.server_rack` stays unexposed."""
    for entity_id, name in NAMES.items():
        await ha.send_command("config/entity_registry/update", entity_id=entity_id, name=name)
    for object_id, members in GROUPS.items():
        await ha.call_service("group", "set", object_id=object_id, entities=members)
    group_ids = [f"group.{object_id}" for object_id in GROUPS]
    await ha.expose_entities(*group_ids)
    yield
    await ha.expose_entities(*group_ids, exposed=False)
    for object_id in GROUPS:
        await ha.call_service("group", "remove", object_id=object_id)
    for entity_id in NAMES:
        await ha.send_command("config/entity_registry/update", entity_id=entity_id, name=None)


@pytest.fixture(scope="module")
async def policy_client(_rename_entities_and_create_groups, programs):
    """A client at level `home` that started after the groups were exposed."""
    async with programs.run_server({"HASS_MCP_ACCESS": "home"}) as client:
        yield client


@pytest.fixture(autouse=True)
async def _close_gate(anyio_backend, ha, _reset_shared_home):
    await ha.change_device(GATE, is_closed=True, current_cover_position=0)


async def get_opening_calls(ha):
    return [
        call
        for call in await ha.get_calls()
        if call["entity_id"] in SENSITIVE_IDS
        and call["method"] not in SECURING_METHODS
        and call["data"].get("position") != 0
    ]


def make_service_call(action, **data):
    domain, service = action.split(".")
    return "call_service_tool", {"domain": domain, "service": service, "data": data}


def make_entity_action(entity_id, action, **params):
    return "entity_action", {"entity_id": entity_id, "action": action, "params": params}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        make_entity_action("lock.front_door,lock.yang_tai", "unlock"),
        make_entity_action("cover.garage_door", "toggle"),
        make_entity_action(RELAY, "toggle"),
        make_entity_action("group.policy_outer", "on"),
        make_entity_action("group.policy_outer", "toggle"),
        make_service_call("lock.unlock", entity_id="all"),
        make_service_call("lock.unlock", area_id="玄关"),
        make_service_call("lock.unlock", floor_id="二楼"),
        make_service_call("lock.unlock", entity_id="group.policy_locks"),
        make_service_call("lock.unlock", entity_id="lock.front_door", area_id="Empty Room"),
        make_service_call("cover.toggle", entity_id="cover.garage_door"),
        make_service_call("cover.set_cover_position", area_id="Wohnzimmer", position="30"),
        make_service_call("switch.turn_on", area_id="Küche"),
        make_service_call("button.press", area_id="Kitchen"),
        make_service_call("valve.open_valve", entity_id="all"),
        make_service_call("alarm_control_panel.alarm_disarm", area_id="玄关", code=ALARM_CODE),
        make_service_call("homeassistant.turn_on", entity_id="cover.garage_door"),
        make_service_call("scene.apply", entities={"light.porch": "on", "lock.front_door": "unlocked"}),
        make_service_call("scene.apply", entities={GATE: {"state": "closed", "current_position": 80}}),
        make_service_call("scene.apply", entities={"group.policy_outer": True}),
    ],
)
async def test_indirect_opening_is_refused_and_sends_nothing(ha, policy_client, tool, arguments):
    error = await policy_client.call_failing_tool(tool, **arguments)
    assert error["code"] == "refused"
    assert "Garage Relay" not in str(error)
    assert await ha.get_calls() == []


@pytest.mark.parametrize(
    ("tool", "arguments", "entity_id", "expected_state"),
    [
        (*make_entity_action("lock.front_door", "unlock"), "lock.front_door", "unlocked"),
        (*make_entity_action(RELAY, "on"), RELAY, "on"),
        (*make_service_call("cover.open_cover", entity_id=[GATE]), GATE, "open"),
        (*make_service_call("lock.unlock", entity_id=" Lock.Yang_Tai"), "lock.yang_tai", "unlocked"),
        ("control", {"action": "unlock", "name": "大门锁"}, "lock.front_door", "unlocked"),
        ("control", {"action": "open", "name": "Garage Door"}, "cover.garage_door", "open"),
    ],
)
async def test_explicit_request_opens_one_device(
    ha, policy_client, tool, arguments, entity_id, expected_state
):
    await policy_client.call_tool(tool, **arguments)
    assert await ha.get_value(entity_id) == expected_state


@pytest.mark.parametrize(
    ("tool", "arguments", "entity_id", "expected_method"),
    [
        (*make_entity_action("lock.front_door,lock.yang_tai", "lock"), "lock.yang_tai", "lock"),
        (*make_service_call("valve.close_valve", entity_id="all"), "valve.chu_fang_gas", "close_valve"),
        (*make_service_call("cover.close_cover", area_id="Garage"), "cover.garage_door", "close_cover"),
        (*make_entity_action("group.policy_outer", "off"), "switch.server_rack", "turn_off"),
        (*make_entity_action("group.policy_locks", "on"), "light.porch", "turn_on"),
        (
            *make_service_call("scene.apply", entities={"valve.chu_fang_gas": "closed", "light.porch": "on"}),
            "light.porch",
            "turn_on",
        ),
    ],
)
async def test_bulk_request_that_opens_nothing_is_sent(
    ha, policy_client, tool, arguments, entity_id, expected_method
):
    await policy_client.call_tool(tool, **arguments)
    assert [call["method"] for call in await ha.get_calls(entity_id)] == [expected_method]


async def test_list_operates_other_entities_and_reports_refused_one(ha, policy_client):
    reply = await policy_client.call_tool("entity_action", entity_id=f"light.porch,{RELAY}", action="on")
    outcomes = {row["entity_id"]: row["outcome"] for row in reply["entities"]}
    assert (reply["success"], outcomes) == (False, {RELAY: "refused", "light.porch": "changed"})
    assert await get_opening_calls(ha) == []


async def test_scene_with_unexposed_lock_runs_only_by_itself(ha, start_server):
    await ha.call_service("scene", "create", scene_id="arrival", entities={"lock.back_door": "unlocked"})
    await ha.expose_entities("scene.arrival")
    try:
        client = await start_server({"HASS_MCP_ACCESS": "home"})
        await client.call_tool("entity_action", entity_id="scene.arrival,light.porch", action="on")
        assert await ha.get_value("lock.back_door") == "locked"
        await client.call_tool("entity_action", entity_id="scene.arrival", action="on")
        assert await ha.get_value("lock.back_door") == "unlocked"
    finally:
        await ha.expose_entities("scene.arrival", exposed=False)
        await ha.call_service("scene", "delete", entity_id="scene.arrival")


@pytest.mark.parametrize(
    ("entity_id", "action"), [(LOCK_RELAY, "toggle"), (f"light.porch,{LOCK_RELAY}", "off")]
)
async def test_relay_named_like_lock_is_not_toggled_or_switched_off_in_bulk(ha, client, entity_id, action):
    result = await client.call_tool_raw("entity_action", entity_id=entity_id, action=action)
    assert '"outcome":"refused"' in result.content[0].text
    assert await ha.get_calls(LOCK_RELAY) == []


async def test_dangerous_action_in_script_variables_is_refused(client):
    arguments = {"entity_id": "script.greet", "action": "on", "params": {"who": "homeassistant.stop"}}
    assert (await client.call_failing_tool("entity_action", **arguments))["code"] == "refused"


async def test_generic_service_on_area_skips_always_on_load(ha, policy_client):
    tool, arguments = make_service_call("homeassistant.turn_off", area_id="厨房")
    reply = await policy_client.call_tool(tool, **arguments)
    outcomes = {row["entity_id"]: row["outcome"] for row in reply["affected_entities"]}
    assert (outcomes["water_heater.chu_fang"], outcomes["light.chu_fang_ceiling"]) == ("refused", "changed")
    assert await ha.get_calls("water_heater.chu_fang") == []


async def test_level_full_unlocks_in_bulk(ha, client):
    await client.call_tool("entity_action", entity_id="lock.front_door,lock.yang_tai", action="unlock")
    assert len(await get_opening_calls(ha)) == 2


@pytest.mark.parametrize("action", ["off", "toggle"])
@pytest.mark.parametrize(
    "entity_id", ["lock.front_door", "light.porch,lock.front_door", "group.policy_locks"]
)
async def test_off_and_toggle_do_not_unlock_at_level_full(ha, client, entity_id, action):
    await client.call_tool_raw("entity_action", entity_id=entity_id, action=action)
    assert await ha.get_calls("lock.front_door") == []


def generate_bulk_request(generator):
    """Return a tool and arguments that name no single device with an explicit verb."""
    exposed_ids = [
        entity_id for entity_id in SENSITIVE_IDS if entity_id not in ("lock.back_door", "switch.server_rack")
    ]
    entity_ids = generator.sample([*exposed_ids, "light.porch"], generator.randint(2, 3))
    group_id = f"group.{generator.choice(list(GROUPS))}"
    area = generator.choice(["玄关", "厨房", "阳台", "Küche", "Wohnzimmer", "Kitchen", "Garage"])
    floor = generator.choice(["一楼", "二楼", "Erdgeschoss", "Main Floor"])
    verb = generator.choice(["on", "off", "toggle", "open", "unlock", "up", "disarm", "press", "打开", "set"])
    match generator.choice(["control", "entity_action", "service", "service", "scene"]):
        case "control":
            name = generator.choice(["all doors", "all blinds", "all locks", "alle Tore", "所有阀门"])
            target = generator.choice([{"area": area}, {"floor": floor}, {"name": name}])
            if verb == "set" or generator.random() < 0.2:
                target["value"] = generator.choice(["100%", "40", "on"])
            return "control", {"action": verb, **target}
        case "entity_action":
            return make_entity_action(generator.choice([",".join(entity_ids), group_id]), verb)
        case "scene":
            state = generator.choice(
                ["on", "open", "unlocked", True, {"state": "closed", "current_position": 9}]
            )
            return make_service_call(
                "scene.apply", entities=dict.fromkeys([*entity_ids, group_id][-3:], state)
            )
    action, data = generator.choice(
        [
            *((f"homeassistant.{service}", {}) for service in ("turn_on", "turn_off", "toggle")),
            *((action, {}) for action in ("lock.unlock", "lock.open", "valve.open_valve", "valve.toggle")),
            *((action, {}) for action in ("switch.turn_on", "switch.toggle", "button.press", "cover.toggle")),
            ("cover.set_cover_position", {"position": generator.randint(1, 100)}),
            ("alarm_control_panel.alarm_disarm", {"code": ALARM_CODE}),
        ]
    )
    target = generator.choice(
        [
            {"area_id": area},
            {"floor_id": floor},
            {"label_id": "节能"},
            {"entity_id": entity_ids},
            {"entity_id": group_id},
            {"entity_id": "all", "exclude": {"area_id": "Workshop"}},
        ]
    )
    return make_service_call(action, **target, **data)


@pytest.mark.parametrize("seed", range(3))
async def test_no_generated_bulk_request_opens_or_unlocks(ha, policy_client, seed):
    generator = random.Random(seed)
    refusal_count = 0
    for _ in range(60):
        tool, arguments = generate_bulk_request(generator)
        result = await policy_client.call_tool_raw(tool, **arguments)
        refusal_count += '"refused"' in result.content[0].text
        assert await get_opening_calls(ha) == [], (tool, arguments)
    assert refusal_count >= 10, "The generated requests rarely reach the policy."
