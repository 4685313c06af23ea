import pytest

ITEM_CASES = [
    ("input_boolean", {"name": "度假", "icon": "mdi:beach"}, {"icon": None}),
    ("input_button", {"name": "Klingel Süd"}, {"icon": "mdi:bell"}),
    ("input_datetime", {"name": "Wecker", "has_time": True}, {"has_date": True}),
    ("input_number", {"name": "Limit", "min": 0, "max": 10}, {"max": 20}),
    ("input_select", {"name": "Pick", "options": ["b", "a"]}, {"options": ["c"]}),
    ("input_text", {"name": "Memo"}, {"name": "Memo 2"}),
    ("counter", {"name": "Teas"}, {"step": 2}),
    ("timer", {"name": "Egg", "duration": "0:05:00"}, {"restore": True}),
    ("schedule", {"name": "Quiet", "monday": [{"from": "07:30:00", "to": "08:00:00"}]}, {"monday": None}),
    ("zone", {"name": "Schule", "latitude": 1.5, "longitude": 2.5}, {"radius": 50}),
    ("area", {"name": "储藏室", "aliases": ["仓库"]}, {"floor_id": "yi_lou", "aliases": None}),
    ("floor", {"name": "Keller", "level": -1}, {"name": "Souterrain"}),
    ("label", {"name": "Weihnachten"}, {"color": "red"}),
    ("dashboard_resource", {"url": "/local/card.js"}, {"res_type": "css"}),
    ("dashboard", {"title": "能源", "icon": "mdi:flash"}, {"title": "Strom", "views": [{"title": "A"}]}),
]


@pytest.mark.parametrize(("kind", "config", "edit"), ITEM_CASES, ids=[row[0] for row in ITEM_CASES])
async def test_item_is_created_updated_and_deleted_and_each_change_is_undone(
    editor, editing_hass, kind, config, edit
):
    async def get_item():
        return await editor.call_tool("get_config", kind=kind, id=created["id"])

    listed = await editor.call_tool("get_config", kind=kind)
    assert (await editor.call_tool("save_config", kind=kind, config=config, dry_run=True))["diff"]
    created = await editor.call_tool("save_config", kind=kind, config=config)
    first = await get_item()
    assert (first["config"] | config, first["revision"]) == (first["config"], created["revision"])
    if "entity_id" in first:
        assert (created["entity_id"], created["loaded"]) == (first["entity_id"], True)
        assert await editing_hass.get_state(created["entity_id"])
    error = await editor.call_failing_tool("save_config", kind=kind, config=config)
    assert error["code"] == "conflict"
    assert (await editor.call_tool("save_config", kind=kind, id=created["id"], config=first))["unchanged"]

    changed = await editor.call_tool("save_config", kind=kind, id=created["id"], config=edit)
    second = await get_item()
    assert second["config"] == {
        key: value for key, value in (first["config"] | edit).items() if value is not None
    }
    deleted = await editor.call_tool("delete_config", kind=kind, id=created["id"])
    assert await editor.call_tool("get_config", kind=kind) == listed

    await editor.call_tool("undo_change", change_id=deleted["change_id"])
    if kind == "dashboard_resource":  # A recreated resource has a new random id.
        assert (await editor.call_tool("get_config", kind=kind, id=config["url"]))["config"] == second[
            "config"
        ]
        return
    assert await get_item() == second
    await editor.call_tool("undo_change", change_id=changed["change_id"])
    assert await get_item() == first
    await editor.call_tool("undo_change", change_id=created["change_id"])
    assert await editor.call_tool("get_config", kind=kind) == listed


@pytest.mark.parametrize(
    ("kind", "config", "expected_text"),
    [
        ("input_number", {"name": "Upside down", "min": 5, "max": 1}, "not greater"),
        ("input_boolean", {"name": "Odd", "colour": "red"}, "colour"),
        ("input_boolean", {"name": "Odd", "type": "call_service"}, "no field type"),
        ("counter", {"step": 2}, "needs name"),
        ("area", {"name": "Attic", "floor_id": "Top Flor"}, "Top Floor"),
        ("dashboard", {"title": "One", "url_path": "one"}, "hyphens"),
        ("helper", {"name": "x"}, "no kind"),
    ],
)
async def test_rejected_save_records_no_change(editor, kind, config, expected_text):
    before = await editor.call_tool("list_changes", limit=1)
    error = await editor.call_failing_tool("save_config", kind=kind, config=config)
    assert expected_text in error["error"]
    assert (await editor.call_tool("list_changes", limit=1))["changes"] == before["changes"]


@pytest.mark.parametrize(("kind", "name"), [("area", "书房"), ("floor", "楼上"), ("label", "节能")])
async def test_undoing_a_grouping_deletion_restores_its_assignments(editor, editing_hass, kind, name):
    async def get_assignments():
        return {
            (registry, entry.get("id") or entry["area_id"]): [
                entry.get(key) for key in ("area_id", "floor_id", "labels")
            ]
            for registry in ("entity", "device", "area")
            for entry in await editing_hass.send_command(f"config/{registry}_registry/list")
        }

    before = await get_assignments()
    deleted = await editor.call_tool("delete_config", kind=kind, id=name)
    assert deleted["unassigned"]["total"] >= 2
    assert await get_assignments() != before
    await editor.call_tool("undo_change", change_id=deleted["change_id"])
    assert await get_assignments() == before


async def test_undoing_a_creation_is_refused_after_the_item_is_used(editor, editing_hass):
    area = await editor.call_tool("save_config", kind="area", config={"name": "Loft", "floor": "upstairs"})
    assert area["config"]["floor_id"] == "top_floor"
    await editing_hass.send_command(
        "config/entity_registry/update", entity_id="vacuum.robot", area_id=area["id"]
    )
    error = await editor.call_failing_tool("undo_change", change_id=area["change_id"])
    assert error["assigned"] == ["entity vacuum.robot"]
    dashboard = await editor.call_tool("save_config", kind="dashboard", config={"title": "Loft"})
    await editor.call_tool("add_card", url_path=dashboard["id"], card={"type": "clock"})
    error = await editor.call_failing_tool("undo_change", change_id=dashboard["change_id"])
    assert error["code"] == "conflict"


async def test_password_helper_value_is_retained_and_redacted(editor, editing_hass):
    config = {"name": "Tor", "mode": "password", "initial": "sesam-4711"}
    assert "sesam" not in await editor.call_tool_text("save_config", kind="input_text", config=config)
    loaded = (await editor.call_tool("get_config", kind="input_text", id="Tor"))["config"]
    await editor.call_tool("save_config", kind="input_text", id="Tor", config=loaded | {"icon": "mdi:gate"})
    assert [
        helper["initial"]
        for helper in await editing_hass.send_command("input_text/list")
        if helper["name"] == "Tor"
    ] == ["sesam-4711"]
    error = await editor.call_failing_tool(
        "save_config", kind="input_text", id="Tor", config=loaded | {"mode": "text"}
    )
    assert "hidden secret" in error["error"]
    assert "sesam" not in await editor.call_tool_text("list_changes", diffs=True)


async def test_helper_pasted_from_configuration_yaml_retains_its_id(editor, editing_hass):
    pasted_yaml = "input_boolean:\n  party_mode:\n    name: Feier\n    initial: on"
    created = await editor.call_tool("save_config", kind="input_boolean", config=pasted_yaml)
    assert (created["entity_id"], created["config"]["name"]) == ("input_boolean.party_mode", "Feier")
    assert await editing_hass.get_value("input_boolean.party_mode") == "on"
    error = await editor.call_failing_tool("save_config", kind="input_boolean", config=pasted_yaml)
    assert error["code"] == "conflict"
    await editor.call_tool("undo_change", change_id=created["change_id"])
    assert not await editing_hass.get_state("input_boolean.party_mode")


async def test_timer_duration_object_is_not_treated_as_an_id(editor):
    created = await editor.call_tool(
        "save_config", kind="timer", config={"duration": {"minutes": 5}, "name": "Egg"}
    )
    assert (created["id"], created["config"]["duration"]) == ("egg", "0:05:00")
