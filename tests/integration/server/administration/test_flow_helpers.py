import pytest

from hass_mcp.editing.flows.helper_flows import FLOW_HELPER_DOMAINS

SENSOR = "sensor.wo_shi_temperature"
OTHER_SENSOR = "sensor.bedroom_fahrenheit"
SWITCH = "switch.server_rack"
TOGGLE = {"action": "input_boolean.toggle", "target": {"entity_id": "input_boolean.guest_mode"}}
POINTS = [
    {"uncompensated_value": 1.0, "compensated_value": 2.0},
    {"uncompensated_value": 2.0, "compensated_value": 4.0},
]
HELPER_CASES = [
    (
        "compensation",
        {"entity_id": SENSOR, "polynomial_config": {"data_points": POINTS, "degree": 1}},
        {"precision": 1},
    ),
    ("derivative", {"source": SENSOR, "time_window": {"minutes": 5}}, {"round": 1}),
    ("filter", {"entity_id": SENSOR, "filter": "lowpass"}, {"time_constant": 4}),
    (
        "generic_hygrostat",
        {"device_class": "humidifier", "target_sensor": SENSOR, "humidifier": SWITCH},
        {"dry_tolerance": 4},
    ),
    (
        "generic_thermostat",
        {"ac_mode": False, "target_sensor": SENSOR, "heater": SWITCH, "away_temp": 16},
        {"hot_tolerance": 1},
    ),
    ("group", {"type": "light", "entities": ["light.porch"]}, {"all": True}),
    ("group", {"type": "sensor", "entities": [SENSOR], "sensor_type": "mean"}, {"sensor_type": "max"}),
    (
        "history_stats",
        {"entity_id": SWITCH, "type": "count", "state": ["on"], "start": "{{ 0 }}", "end": "{{ now() }}"},
        {"start": "{{ today_at() }}"},
    ),
    ("integration", {"source": SENSOR, "unit_prefix": "k", "method": "left"}, {"round": 1}),
    ("min_max", {"entity_ids": [SENSOR, OTHER_SENSOR], "type": "max"}, {"type": "min"}),
    ("random", {"type": "sensor", "maximum": 5}, {"minimum": 2}),
    (
        "statistics",
        {"entity_id": SENSOR, "state_characteristic": "mean", "sampling_size": 5},
        {"sampling_size": 9},
    ),
    ("switch_as_x", {"entity_id": SWITCH, "target_domain": "fan"}, {"invert": True}),
    (
        "template",
        {"type": "sensor", "state": "{{ 1 }}", "unit_of_measurement": "°C", "device_class": "temperature"},
        {"state": "{{ 2 }}"},
    ),
    ("template", {"type": "button", "press": [TOGGLE]}, {"press": [TOGGLE, TOGGLE]}),
    ("threshold", {"entity_id": SENSOR, "upper": 25}, {"lower": 10}),
    ("tod", {"after_time": "08:00:00", "before_time": "09:00:00"}, {"before_time": "10:00:00"}),
    ("trend", {"entity_id": SENSOR}, {"max_samples": 5}),
    ("utility_meter", {"source": SENSOR, "cycle": "daily", "tariffs": ["a", "b"]}, {"source": OTHER_SENSOR}),
]


@pytest.fixture
async def create_helper(anyio_backend, editor, editing_hass):
    """Call `save_config`, and remove the helper after the test."""
    known_ids = {entry["entry_id"] for entry in await editing_hass.send_command("config_entries/get")}
    yield lambda kind, /, **config: editor.call_tool("save_config", kind=kind, config=config)
    for entry in await editing_hass.send_command("config_entries/get"):
        if entry["entry_id"] not in known_ids:
            await editing_hass.send_request("DELETE", f"/api/config/config_entries/entry/{entry['entry_id']}")


async def test_helper_domains_equal_those_of_home_assistant(editing_hass):
    domains = await editing_hass.send_request("GET", "/api/config/config_entries/flow_handlers?type=helper")
    assert set(FLOW_HELPER_DOMAINS) == set(domains)


@pytest.mark.parametrize(("kind", "fields", "edit"), HELPER_CASES, ids=[case[0] for case in HELPER_CASES])
async def test_helper_is_created_updated_and_deleted_and_each_change_is_undone(
    editor, editing_hass, create_helper, kind, fields, edit
):
    async def get_config():
        return (await editor.call_tool("get_config", kind=kind, id="Prüf Helfer"))["config"]

    config = {"name": "Prüf Helfer"} | fields
    listed = await editor.call_tool("get_config", kind=kind)
    assert (await editor.call_tool("save_config", kind=kind, config=config, dry_run=True))["diff"]
    assert await editor.call_tool("get_config", kind=kind) == listed
    created = await create_helper(kind, **config)
    assert await editing_hass.get_state(created["entity_id"])
    first = await get_config()
    assert first | config == first
    assert (await editor.call_failing_tool("save_config", kind=kind, config=config))["code"] == "conflict"
    assert (await editor.call_tool("save_config", kind=kind, id=created["id"], config=first))["unchanged"]

    await editor.call_tool("save_config", kind=kind, id=created["entity_id"], config=edit, dry_run=True)
    assert await get_config() == first
    changed = await editor.call_tool("save_config", kind=kind, id=created["entity_id"], config=edit)
    assert await get_config() == first | edit
    deleted = await editor.call_tool("delete_config", kind=kind, id=created["id"])
    assert await editor.call_tool("get_config", kind=kind) == listed

    await editor.call_tool("undo_change", change_id=deleted["change_id"])
    assert await get_config() == first | edit
    assert await editing_hass.get_state(created["entity_id"])
    await editor.call_tool("undo_change", change_id=changed["change_id"])
    assert await get_config() == first
    await editor.call_tool("undo_change", change_id=created["change_id"])
    assert await editor.call_tool("get_config", kind=kind) == listed


@pytest.mark.parametrize(
    ("kind", "config", "expected_text"),
    [
        ("group", {"type": "light", "entities": ["light.porhc"]}, "light.porch"),
        ("group", {"type": "light", "entities": [SWITCH]}, SWITCH),
        ("template", {"type": "sensor", "state": "{{ 1 / 0 }}"}, "division"),
        ("template", {"type": "sensor", "state": "{{ 1 "}, "state"),
        ("template", {"type": "sensor", "state": "{{ states('sensor.missing') }}"}, "sensor.missing"),
        ("template", {"type": "sensor"}, "state"),
        ("template", {"type": "sensor", "state": "1", "device_clas": "power"}, "device_class"),
        (
            "template",
            {"type": "sensor", "state": "1", "unit_of_measurement": "W", "device_class": "Energy"},
            "unit",
        ),
        ("threshold", {"entity_id": SENSOR}, "limit"),
        ("utility_meter", {"source": SENSOR, "cycle": "dayly"}, "daily"),
    ],
)
async def test_invalid_helper_is_refused_with_its_fields(editor, kind, config, expected_text):
    listed = await editor.call_tool("get_config", kind=kind)
    error = await editor.call_failing_tool("save_config", kind=kind, config={"name": "Wrong"} | config)
    assert error["code"] == "invalid_input"
    assert expected_text in error["error"]
    assert {"name": "name", "label": "Name", "type": "text", "required": True} in error["fields"]
    assert await editor.call_tool("get_config", kind=kind) == listed


async def test_helper_without_type_is_refused_with_the_types(editor):
    error = await editor.call_failing_tool("save_config", kind="template", config={"name": "Wrong"})
    assert {"sensor", "switch"} <= set(error["types"])


async def test_template_helper_with_dangerous_action_is_refused(editor):
    config = {"type": "button", "name": "Stop", "press": {"action": "homeassistant.stop"}}
    assert (await editor.call_failing_tool("save_config", kind="template", config=config))[
        "code"
    ] == "refused"


async def test_loosely_typed_values_are_coerced_and_null_clears_a_field(editor, create_helper):
    created = await create_helper(
        "template", type="Binary Sensor", name="Loose", state=True, delay_on="90 s", availability="{{ true }}"
    )
    await editor.call_tool("save_config", kind="template", id=created["id"], config={"availability": None})
    config = (await editor.call_tool("get_config", kind="template", id=created["id"]))["config"]
    assert config["additional_options"] == {"delay_on": {"hours": 0, "minutes": 1, "seconds": 30}}


async def test_renamed_helper_renames_its_entity(editor, editing_hass, create_helper):
    created = await create_helper("template", type="sensor", name="Before", state="1")
    changed = await editor.call_tool("save_config", kind="template", id="Before", config={"name": "After"})
    await editing_hass.wait_for_state(created["entity_id"], "After", "friendly_name")
    await editor.call_tool("undo_change", change_id=changed["change_id"])
    await editing_hass.wait_for_state(created["entity_id"], "Before", "friendly_name")


async def test_undone_deletion_restores_the_entity_settings(editor, editing_hass, create_helper):
    created = await create_helper("template", type="sensor", name="Customized", state="1")
    settings = {"name": "Eigen", "aliases": ["别名"], "icon": "mdi:cat", "hidden_by": "user"}
    await editing_hass.send_command(
        "config/entity_registry/update",
        entity_id=created["entity_id"],
        new_entity_id="sensor.own",
        **settings,
    )
    await editing_hass.expose_entities("sensor.own")
    deleted = await editor.call_tool("delete_config", kind="template", id=created["id"])
    await editor.call_tool("undo_change", change_id=deleted["change_id"])
    entry = await editing_hass.send_command("config/entity_registry/get", entity_id="sensor.own")
    assert entry | settings == entry
    assert entry["options"]["conversation"]["should_expose"]


async def test_creation_only_field_cannot_be_changed(editor, create_helper):
    created = await create_helper("utility_meter", name="Fixed", source=SENSOR, cycle="daily")
    error = await editor.call_failing_tool(
        "save_config", kind="utility_meter", id=created["id"], config={"cycle": "monthly"}
    )
    assert (error["code"], "cycle" in error["error"]) == ("invalid_input", True)


@pytest.mark.parametrize(
    ("kind", "user_input", "is_deletable"),
    [
        ("utility_meter", {"name": "By hand", "source": SENSOR, "cycle": "weekly"}, True),
        ("switch_as_x", {"entity_id": SWITCH, "target_domain": "light"}, True),
        ("integration", {"name": "By hand", "source": SENSOR, "unit_prefix": "k"}, False),
    ],
)
async def test_helper_from_the_frontend_is_deleted_only_if_an_undo_can_restore_it(
    editor, editing_hass, create_helper, kind, user_input, is_deletable
):
    path = "/api/config/config_entries/flow"
    flow = await editing_hass.send_request("POST", path, {"handler": kind})
    entry = (await editing_hass.send_request("POST", f"{path}/{flow['flow_id']}", user_input))["result"]
    if not is_deletable:
        error = await editor.call_failing_tool("delete_config", kind=kind, id=entry["entry_id"])
        assert "unit_prefix" in error["error"]
        return
    deleted = await editor.call_tool("delete_config", kind=kind, id=entry["entry_id"])
    await editor.call_tool("undo_change", change_id=deleted["change_id"])
    config = (await editor.call_tool("get_config", kind=kind, id=entry["title"]))["config"]
    assert config | user_input == config


async def test_patch_adds_a_group_member(editor, create_helper):
    created = await create_helper("group", type="light", name="Patched", entities=["light.porch"])
    patch = [{"op": "add", "path": "/entities/-", "value": "light.security_flood"}]
    await editor.call_tool("save_config", kind="group", id=created["id"], patch=patch)
    config = (await editor.call_tool("get_config", kind="group", id=created["id"]))["config"]
    assert config["entities"] == ["light.porch", "light.security_flood"]
