import pytest

from tests.support.editing.reference_fixtures import ReferencedLight
from tests.support.polling import wait_until


async def get_registry_entry(editing_hass, entity_id):
    return await editing_hass.send_command("config/entity_registry/get", entity_id=entity_id)


async def test_settings_are_set_cleared_and_undone(editor, editing_hass):
    light = "light.ke_ting_floor_lamp"
    keys = ("name", "aliases", "area_id", "labels", "hidden_by", "options")

    async def get_settings():
        return [(await get_registry_entry(editing_hass, light))[key] for key in keys]

    original = await get_settings()
    arguments = {"name": "Leselampe", "aliases": ["夜灯"], "area": "Küche", "labels": ["节能", "critical"]}
    assert (
        "+name: Leselampe"
        in (await editor.call_tool("update_entity", entity_id=light, **arguments, dry_run=True))["diff"]
    )
    assert await get_settings() == original
    changed = await editor.call_tool(
        "update_entity", entity_id="阅读灯", **arguments, hidden=True, exposed=False
    )
    assert (changed["name"], changed["area"]) == ("Leselampe", "Küche")
    name, aliases, area, labels, hidden, options = await get_settings()
    assert (name, aliases, area, hidden) == ("Leselampe", [None, "夜灯"], "kuche", "user")
    assert (sorted(labels), options["conversation"]["should_expose"]) == (["critical", "jie_neng"], False)

    error = await editor.call_failing_tool("update_entity", entity_id=light, aliases=[], name="")
    assert "clear" in error["error"]
    cleared = await editor.call_tool(
        "update_entity", entity_id=light, clear=["name", "aliases", "area", "labels"]
    )
    assert (await get_settings())[:4] == [None, [None], None, []]
    await editing_hass.send_command("config/entity_registry/update", entity_id=light, icon="mdi:lamp")
    for change in (cleared, changed):
        await editor.call_tool("undo_change", change_id=change["change_id"])
    assert await get_settings() == original
    error = await editor.call_failing_tool("undo_change", change_id=changed["change_id"])
    assert "already been undone" in error["error"]
    listed = (await editor.call_tool("list_changes", limit=2, offset=2))["changes"]
    assert [(row["change_id"], row["status"]) for row in listed] == [
        (change["change_id"], "undone") for change in (cleared, changed)
    ]


async def test_device_update_is_applied_and_undone(editor, editing_hass):
    changed = await editor.call_tool("update_entity", device_id="书房台灯", name="工作灯", area="Workshop")
    assert (changed["name"], changed["area"]) == ("工作灯", "Workshop")
    await editing_hass.wait_for_state("light.shu_fang_desk", "工作灯", "friendly_name")
    error = await editor.call_failing_tool("update_entity", device_id="light.shu_fang_desk", hidden=True)
    assert "only name" in error["error"]
    await editor.call_tool("undo_change", change_id=changed["change_id"])
    await editing_hass.wait_for_state("light.shu_fang_desk", "书房台灯", "friendly_name")


async def test_entity_without_registry_entry_supports_only_exposure(editor, editing_hass):
    await editing_hass.set_state("sensor.loose", 1)
    error = await editor.call_failing_tool("update_entity", entity_id="sensor.loose", name="x")
    assert "no unique id" in error["error"]
    changed = await editor.call_tool("update_entity", entity_id="sensor.loose", exposed=True)
    assert (
        "sensor.loose"
        in (await editing_hass.send_command("homeassistant/expose_entity/list"))["exposed_entities"]
    )
    await editor.call_tool("undo_change", change_id=changed["change_id"])
    assert (
        "sensor.loose"
        not in (await editing_hass.send_command("homeassistant/expose_entity/list"))["exposed_entities"]
    )


@pytest.mark.parametrize(
    ("new_id", "expected_text"),
    [
        ("light.porch", "taken"),
        ("light.disabled", "taken"),
        ("switch.x", "light."),
        ("灯", "a-z"),
        ("../x", "a-z"),
    ],
)
async def test_invalid_or_used_new_entity_id_is_rejected(editor, new_id, expected_text):
    error = await editor.call_failing_tool(
        "update_entity", entity_id="light.ke_ting_strip", new_entity_id=new_id
    )
    assert expected_text in error["error"]


async def test_rename_rewrites_five_referrers_and_undo_restores_them(editor, editing_hass, create_dashboard):
    old = "light.chu_fang_counter"
    new = "light.2nd_counter"
    light = ReferencedLight(editing_hass, old, await create_dashboard())
    await light.create_references()
    before = await light.take_snapshot()

    reply = await editor.call_tool("find_references", entity_id=old)
    assert sorted(row["kind"] for row in reply["references"]) == [
        *("automation", "automation", "dashboard", "scene", "script")
    ]
    assert "template entities" in reply["not_scanned"]
    preview = await editor.call_tool("update_entity", entity_id=old, new_entity_id=new, dry_run=True)
    assert (len(preview["rewritten"]), new in preview["diff"]) == (5, True)
    assert await light.take_snapshot() == before

    renamed = await editor.call_tool("update_entity", entity_id=old, new_entity_id=new)
    assert (renamed["entity_id"], renamed["not_rewritten"]) == (new, [])
    await light.assert_references_work(new)
    assert (await editor.call_tool("find_references", entity_id=old))["total"] == 0

    later = await create_dashboard({"views": [{"cards": [{"type": "tile", "entity": new}]}]})
    undone = await editor.call_tool("undo_change", change_id=renamed["change_id"])
    assert later.path[6:] in undone["warnings"][0]
    assert await light.take_snapshot() == before
    await light.assert_references_work(old)


async def test_rename_reports_read_only_referrers(editor, editing_hass):
    flow = await editing_hass.send_request("POST", "/api/config/config_entries/flow", {"handler": "group"})
    for user_input in (
        {"next_step_id": "light"},
        {"name": "Made in the UI", "entities": ["light.porch"], "all": True},
    ):
        await editing_hass.send_request(
            "POST", f"/api/config/config_entries/flow/{flow['flow_id']}", user_input
        )
    await editing_hass.wait_for_state("light.made_in_the_ui", ["light.porch"], "entity_id")

    renamed = await editor.call_tool("update_entity", entity_id="light.porch", new_entity_id="veranda")
    read_only_ids = {
        row.get("entity_id", row["id"]) for row in renamed["not_rewritten"] if "YAML" in row["reason"]
    }
    assert read_only_ids == {
        "automation.holiday_notice",
        "yaml-board",
        "group.night_devices",
        "light.outdoor_lights",
    }
    await editing_hass.wait_for_state("light.made_in_the_ui", ["light.veranda"], "entity_id")
    await editor.call_tool("undo_change", change_id=renamed["change_id"])
    await editing_hass.wait_for_state("light.made_in_the_ui", ["light.porch"], "entity_id")


async def test_rename_rewrites_a_template_helper(editor, editing_hass):
    old = "light.kitchen_island"
    new = "light.pendant"
    flow = await editing_hass.send_request("POST", "/api/config/config_entries/flow", {"handler": "template"})
    options = {
        "name": "Proxy",
        "value_template": f"{{{{ is_state('{old}', 'on') }}}}",
        "turn_on": [{"action": "light.turn_on", "target": {"entity_id": old}}],
        "additional_options": {"availability": f"{{{{ has_value('{old}') }}}}"},
    }
    for user_input in ({"next_step_id": "switch"}, options):
        created = await editing_hass.send_request(
            "POST", f"/api/config/config_entries/flow/{flow['flow_id']}", user_input
        )
    await editing_hass.wait_for_state("switch.proxy", "on")

    async def assert_helper_uses(entity_id):
        (reply,) = (await editor.call_tool("find_references", entity_id=entity_id))["references"]
        assert reply["at"] == [
            "value_template",
            "turn_on[0].target.entity_id",
            "additional_options.availability",
        ]
        await editing_hass.call_service("light", "turn_off", entity_id=entity_id)
        await editing_hass.wait_for_state("switch.proxy", "off")
        await editing_hass.call_service("switch", "turn_on", entity_id="switch.proxy")
        await editing_hass.wait_for_state("switch.proxy", "on")

    renamed = await editor.call_tool("update_entity", entity_id=old, new_entity_id=new)
    assert renamed["rewritten"] == ["helper Proxy"]
    await assert_helper_uses(new)
    await editor.call_tool("undo_change", change_id=renamed["change_id"])
    await assert_helper_uses(old)
    await editing_hass.send_request(
        "DELETE", f"/api/config/config_entries/entry/{created['result']['entry_id']}"
    )


async def test_rename_rewrites_the_temperature_sensor_of_an_area(editor, editing_hass):
    async def get_temperature_sensor():
        return next(
            area
            for area in await editing_hass.send_command("config/area_registry/list")
            if area["area_id"] == "kuche"
        )[key]

    key = "temperature_entity_id"
    old = "sensor.kuche_temperatur"
    await editor.call_tool("save_config", kind="area", id="Küche", config={key: old})
    renamed = await editor.call_tool("update_entity", entity_id=old, new_entity_id="sensor.warm")
    assert await get_temperature_sensor() == "sensor.warm"
    await editor.call_tool("undo_change", change_id=renamed["change_id"])
    assert await get_temperature_sensor() == old


async def test_rename_rolls_back_when_an_edit_fails(editor, editing_hass, create_dashboard):
    light = ReferencedLight(editing_hass, "light.shu_fang_ceiling", await create_dashboard())
    await light.create_references()
    # A script that was made invalid in its file still loads, as unavailable, but cannot be saved.
    with (editing_hass.config_dir / "scripts.yaml").open("a") as file:
        file.write("broken:\n  sequence: [{entity_id: light.shu_fang_ceiling, nonsense: 1}]\n")
    await editing_hass.call_service("script", "reload")
    await wait_until(lambda: editing_hass.get_state("script.broken"))
    before = await light.take_snapshot()
    changes = await editor.call_tool("list_changes", limit=1)

    error = await editor.call_failing_tool("update_entity", entity_id=light.id, new_entity_id="light.study")
    assert "rolled back" in error["error"]
    assert "script broken" in error["error"]
    assert await light.take_snapshot() == before
    await light.assert_references_work(light.id)
    assert (await editor.call_tool("list_changes", limit=1))["changes"] == changes["changes"]


async def test_renamed_script_remains_callable_and_its_references_are_found(editor, editing_hass):
    light = await get_registry_entry(editing_hass, "light.shu_fang_desk")
    by_device = {
        "device_id": light["device_id"],
        "domain": "light",
        "entity_id": light["id"],
        "type": "turn_on",
    }
    sequence = [{"action": "script.good_night"}, by_device]
    await editor.call_tool("save_config", kind="script", config={"id": "bedtime", "sequence": sequence})
    await editor.call_tool("update_entity", entity_id="script.good_night", new_entity_id="script.wan_an")
    await editing_hass.call_service("script", "bedtime")
    assert await editing_hass.get_value("light.ke_ting_floor_lamp") == "off"
    for entity_id, path in (("script.wan_an", "sequence[0].action"), ("书房台灯", "sequence[1].entity_id")):
        [row] = (await editor.call_tool("find_references", entity_id=entity_id))["references"]
        assert (row["id"], row["at"]) == ("bedtime", [path])
    assert (await editor.call_tool("get_config", kind="script", id="script.wan_an"))["id"] == "good_night"


async def test_rename_rewrites_the_energy_preferences(editor, editing_hass):
    await editing_hass.send_command(
        "energy/save_prefs", device_consumption=[{"stat_consumption": "sensor.nas_temperature"}]
    )
    await editor.call_tool("update_entity", entity_id="sensor.nas_temperature", new_entity_id="sensor.cpu")
    assert (await editing_hass.send_command("energy/get_prefs"))["device_consumption"] == [
        {"stat_consumption": "sensor.cpu"}
    ]
