import pytest


async def get_entry(hass, entity_id):
    return await hass.send_command("config/entity_registry/get", entity_id=entity_id)


async def test_aliases_and_labels_are_added_and_removed_for_several_entities(editor, editing_hass):
    lights = ["light.ke_ting_floor_lamp", "light.chu_fang_counter"]
    original = [await get_entry(editing_hass, light) for light in lights]
    reply = await editor.call_tool(
        "update_entity",
        entity_id=lights,
        add_aliases=["Lampe", " LAMPE"],
        add_labels="Critical",
        remove_labels=["night"],
    )
    assert (reply["total"], reply["changed_items"]) == (2, 2)
    entries = [await get_entry(editing_hass, light) for light in lights]
    assert [entry["aliases"] for entry in entries] == [[None, "阅读灯", "Lampe"], [None, "Lampe"]]
    assert [entry["labels"] for entry in entries] == [["critical"], ["critical"]]

    removal = await editor.call_tool("update_entity", entity_id=",".join(lights), remove_aliases="lampe")
    assert (await get_entry(editing_hass, lights[0]))["aliases"] == [None, "阅读灯"]
    for change in (removal, reply):
        await editor.call_tool("undo_change", change_id=change["change_id"])
    for light, entry in zip(lights, original, strict=True):
        assert await get_entry(editing_hass, light) | {"modified_at": 0} == entry | {"modified_at": 0}


async def test_replacing_lists_names_the_removed_items(editor):
    light = "light.ke_ting_floor_lamp"
    reply = await editor.call_tool(
        "update_entity", entity_id=light, aliases=["x"], labels=["Critical"], dry_run=True
    )
    assert (reply["removed_aliases"], reply["removed_labels"]) == ({light: ["阅读灯"]}, {light: ["Night"]})


async def test_icon_device_class_category_and_disabling_are_set_and_undone(editor, editing_hass):
    cover = "cover.ke_ting_curtain"
    keys = ("icon", "device_class", "categories", "disabled_by")
    category = await editing_hass.send_command(
        "config/category_registry/create", scope="helpers", name="Licht"
    )
    reply = await editor.call_tool(
        "update_entity", entity_id=cover, icon="Blinds", show_as="Shutter", category="licht"
    )
    entry = await get_entry(editing_hass, cover)
    assert [entry[key] for key in keys] == [
        "mdi:blinds",
        "shutter",
        {"helpers": category["category_id"]},
        None,
    ]
    await editor.call_tool("undo_change", change_id=reply["change_id"])
    entry = await get_entry(editing_hass, cover)
    assert [entry[key] for key in keys] == [None, None, {}, None]

    helper = await editor.call_tool("save_config", kind="counter", config={"name": "Disabled counter"})
    reply = await editor.call_tool("update_entity", entity_id=helper["entity_id"], enabled=False)
    assert (await get_entry(editing_hass, helper["entity_id"]))["disabled_by"] == "user"
    await editor.call_tool("update_entity", entity_id=helper["entity_id"], enabled=True)
    assert (await get_entry(editing_hass, helper["entity_id"]))["disabled_by"] is None


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"entity_id": ["light.porch", "light.ke_ting_strip"], "name": "x"}, "invalid"),
        ({"entity_id": ["light.porch", "light.missing_one"], "hidden": True}, "not_found"),
        ({"entity_id": "cover.ke_ting_curtain", "show_as": "motion"}, "invalid"),
        ({"entity_id": "light.porch", "icon": "a lamp"}, "invalid"),
        ({"entity_id": "light.porch", "category": "missing"}, "not_found"),
    ],
)
async def test_invalid_update_changes_no_entity(editor, editing_hass, arguments, code):
    original = await get_entry(editing_hass, "light.porch")
    assert code in (await editor.call_failing_tool("update_entity", **arguments))["code"]
    assert await get_entry(editing_hass, "light.porch") == original
