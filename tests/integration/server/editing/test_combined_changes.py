import pytest

from tests.support.editing.yaml_files import read_files

NEVER = [{"trigger": "event", "event_type": "never"}]


def make_change(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


def make_save(kind, **config):
    return make_change("save_config", kind=kind, config=config)


async def get_entry(hass, entity_id):
    return (await hass.send_command("config/entity_registry/get_entries", entity_ids=[entity_id]))[entity_id]


async def list_names(hass, registry_type):
    return {row["name"] for row in await hass.send_command(f"config/{registry_type}_registry/list")}


@pytest.mark.parametrize("has_files", [False, True])
async def test_later_changes_use_new_items_and_one_undo_reverts_all(
    editor, editing_hass, file_editor, file_hass, has_files
):
    client, hass = (file_editor, file_hass) if has_files else (editor, editing_hass)
    files = read_files(hass.config_dir)
    lamp = "light.chu_fang_counter"
    actions = [
        {
            "action": "input_select.select_option",
            "entity_id": "input_select.attic_mode",
            "data": {"option": "b"},
        },
        {"action": "script.attic_off"},
    ]
    changes = [
        make_change("update_entity", entity_id=lamp, name="Attic lamp"),
        make_save("area", name="阁楼"),
        make_save("floor", name="Roof"),
        make_save("label", name="Batch label"),
        make_change("save_config", kind="area", id="阁楼", config={"floor": "Roof"}),
        make_change("update_entity", entity_id="Attic lamp", area="阁楼", add_labels="batch label"),
        make_save("input_select", name="Attic mode", options=["a", "b"]),
        make_save("script", alias="Attic off", sequence=[{"action": "light.turn_off", "entity_id": lamp}]),
        make_save("automation", alias="Attic one", triggers=NEVER, actions=actions),
        make_change("update_entity", entity_id="automation.attic_one", area="阁楼", add_aliases="Uno"),
        make_save("automation", alias="Attic two", triggers=NEVER, actions=actions),
        make_change(
            "save_config",
            kind="automation",
            id="Attic two",
            patch=[{"op": "add", "path": "/mode", "value": "queued"}],
        ),
        make_save("dashboard", title="Attic board"),
        make_change("add_card", url_path="Attic board", card={"type": "tile", "entity": lamp}),
        make_change("update_entity", entity_id=lamp, new_entity_id="attic_lamp"),
    ]
    preview = await client.call_tool("apply_changes", changes=changes, dry_run=True)
    assert "+mode: queued" in preview["diff"]
    assert "阁楼" not in await list_names(hass, "area")

    reply = await client.call_tool("apply_changes", changes=changes)
    assert "warnings" not in reply
    created = {row["name"]: row for row in reply["created"]}
    entry = await get_entry(hass, "light.attic_lamp")
    area_id = created["阁楼"]["id"]
    assert (entry["name"], entry["area_id"], entry["labels"]) == ("Attic lamp", area_id, ["batch_label"])
    entry = await get_entry(hass, created["Attic one"]["entity_id"])
    assert (entry["area_id"], entry["aliases"]) == (area_id, [None, "Uno"])
    assert await hass.get_value("automation.attic_two", "mode") == "queued"
    assert (await client.call_tool("get_config", kind="area", id=area_id))["config"]["floor_id"] == "roof"
    for kind, name in (("script", "Attic off"), ("dashboard", "Attic board")):
        assert "light.attic_lamp" in await client.call_tool_text("get_config", kind=kind, id=name)

    await client.call_tool("undo_change", change_id=reply["change_id"])
    entry = await get_entry(hass, lamp)
    assert (entry["name"], entry["area_id"], entry["labels"]) == (None, "chu_fang", [])
    assert "阁楼" not in await list_names(hass, "area")
    assert await hass.get_state("input_select.attic_mode") is None
    if has_files:
        assert read_files(hass.config_dir) == files


@pytest.mark.parametrize(
    ("failing_change", "is_found_in_planning"),
    [
        (make_change("update_entity", entity_id="light.missing_one", hidden=True), True),
        (make_change("call_service_tool", domain="light", service="turn_on"), True),
        (make_change("add_card", card={"type": "button"}, dry_run=True), True),
        (make_save("input_number", name="Inverted", min=5, max=1), False),
    ],
)
async def test_failing_change_leaves_nothing_applied(
    editor, editing_hass, failing_change, is_found_in_planning
):
    changes = [
        make_save("label", name="Discarded"),
        make_change("update_entity", entity_id="light.porch", add_labels="Discarded"),
        failing_change,
    ]
    labels = (await get_entry(editing_hass, "light.porch"))["labels"]
    error = await editor.call_failing_tool("apply_changes", changes=changes)
    assert error.get("change_index") == (2 if is_found_in_planning else None)
    assert "Discarded" not in await list_names(editing_hass, "label")
    assert (await get_entry(editing_hass, "light.porch"))["labels"] == labels


async def test_area_is_deleted_after_its_members_move(editor, editing_hass):
    setup = [
        make_save("area", name="Old room"),
        make_change("update_entity", device_id="NAS", area="Old room"),
    ]
    first = await editor.call_tool("apply_changes", changes=setup)
    changes = [
        make_change("update_entity", device_id="NAS", area="Garage"),
        make_change("delete_config", kind="area", id="Old room"),
    ]
    second = await editor.call_tool("apply_changes", changes=changes)
    assert (await editor.call_tool("get_entity", entity_id="switch.nas"))["area"] == "Garage"
    for reply, area in ((second, "Old room"), (first, "书房")):
        await editor.call_tool("undo_change", change_id=reply["change_id"])
        assert (await editor.call_tool("get_entity", entity_id="switch.nas"))["area"] == area


async def test_entity_takes_the_id_that_an_earlier_change_frees(editor, editing_hass):
    first, second = "light.chu_fang_ceiling", "light.chu_fang_counter"
    changes = [
        make_change("update_entity", entity_id=second, icon="lamp"),
        make_change("update_entity", entity_id=first, new_entity_id="retired"),
        make_change("update_entity", entity_id=second, new_entity_id=first),
    ]
    reply = await editor.call_tool("apply_changes", changes=changes)
    assert (await get_entry(editing_hass, first))["unique_id"] == second
    await editor.call_tool("undo_change", change_id=reply["change_id"])
    assert (await get_entry(editing_hass, first))["unique_id"] == first


async def test_card_edits_share_one_revision_and_respect_unread_edits(editor, dashboard):
    revision = (await editor.call_tool("get_dashboard_config", url_path=dashboard.path))["revision"]
    arguments = {"url_path": dashboard.path, "view": 0}
    removals = [make_change("remove_card", card_index=0, revision=revision, **arguments)] * 2
    await editor.call_tool("apply_changes", changes=removals)
    assert await dashboard.get_card_names() == ["c"]

    await dashboard.save_config({"views": [{"cards": [{"type": "button", "name": "manual"}]}]})
    changes = [
        make_change("add_card", card={"type": "button", "name": "d"}, **arguments),
        make_change("remove_card", card_index=0, **arguments),
    ]
    error = await editor.call_failing_tool("apply_changes", changes=changes)
    assert (error["code"], error["change_index"]) == ("conflict", 1)
    assert await dashboard.get_card_names() == ["manual"]


async def test_ids_that_home_assistant_assigns_reach_later_changes(editor, editing_hass):
    sensor = "sensor.batch_sum"
    changes = [
        make_save("category", name="Batch category", scope="helpers"),
        make_save("template", type="sensor", name="Batch sum", state="{{ 1 + 2 }}"),
        make_save("threshold", name="Batch limit", entity_id=sensor, upper=2),
        make_change("update_entity", entity_id=sensor, category="Batch category"),
    ]
    reply = await editor.call_tool("apply_changes", changes=changes)
    assert (await get_entry(editing_hass, sensor))["categories"] == {"helpers": reply["created"][0]["id"]}
    await editing_hass.wait_for_state("binary_sensor.batch_limit", "on")

    saves = [
        make_change("save_config", kind="threshold", id="Batch limit", config={key: 1})
        for key in ("lower", "hysteresis")
    ]
    assert (await editor.call_failing_tool("apply_changes", changes=saves))["change_index"] == 1
    await editor.call_tool("undo_change", change_id=reply["change_id"])
    assert await get_entry(editing_hass, sensor) is None


async def test_mispredicted_entity_id_is_corrected(editor, editing_hass):
    device_id = await editing_hass.add_device({"switch.boiler_relay": {"name": None}}, name="Boiler")
    changes = [
        make_save("template", type="sensor", name="Runtime", state="{{ 1 }}", device_id=device_id),
        make_save(
            "script", alias="Log runtime", sequence=[{"variables": {"x": "{{ states('sensor.runtime') }}"}}]
        ),
    ]
    reply = await editor.call_tool("apply_changes", changes=changes)
    assert reply["created"][0]["entity_id"] == "sensor.boiler_runtime"
    assert "'sensor.boiler_runtime'" in await editor.call_tool_text(
        "get_config", kind="script", id="log_runtime"
    )
    await editor.call_tool("undo_change", change_id=reply["change_id"])
