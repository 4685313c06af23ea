"""A write or an undo never removes what a person did since, and never edits another item."""

import json

import pytest

CARD = {"type": "button", "name": "ours"}
CONDITION = {"condition": "template", "value_template": "{{ by_person }}"}


async def insert_card_as_person(dashboard):
    config = await dashboard.load_config()
    config["views"][0]["cards"].insert(0, {"type": "button", "name": "theirs"})
    await dashboard.save_config(config)
    return config


async def assert_conflict(editor, tool, expected_text, **arguments):
    error = await editor.call_failing_tool(tool, **arguments)
    assert (error["code"], expected_text in error["diff"]) == ("conflict", True)


async def test_script_edited_by_a_person_is_neither_replaced_nor_deleted_until_read_again(
    editor, editing_hass
):
    created = await editor.call_tool(
        "save_config", kind="script", config={"alias": "Stale", "sequence": [{"delay": 1}]}
    )
    item = {"kind": "script", "id": created["id"]}
    config = (await editor.call_tool("get_config", **item))["config"]
    await editing_hass.send_request(
        "POST", f"/api/config/script/config/{created['id']}", config | {"sequence": [CONDITION, {"delay": 1}]}
    )
    for dry_run in (True, False, False):
        await assert_conflict(editor, "save_config", "by_person", **item, config=config, dry_run=dry_run)
    await assert_conflict(editor, "delete_config", "by_person", **item)
    config = (await editor.call_tool("get_config", **item))["config"]
    assert config["sequence"][0] == CONDITION
    for alias in ("First", "Second"):
        await editor.call_tool("save_config", **item, config=config | {"alias": alias})
    await editor.call_tool("delete_config", **item)


async def test_revision_of_a_patch_does_not_cover_a_persons_unread_edit(editor, editing_hass):
    config = {"alias": "Patched", "sequence": [{"delay": 1}]}
    item = {
        "kind": "script",
        "id": (await editor.call_tool("save_config", kind="script", config=config))["id"],
    }
    await editing_hass.send_request(
        "POST", f"/api/config/script/config/{item['id']}", config | {"sequence": [CONDITION, {"delay": 1}]}
    )
    patch = [{"op": "replace", "path": "/alias", "value": "Patched twice"}]
    revision = (await editor.call_tool("save_config", **item, patch=patch))["revision"]
    patch = [{"op": "remove", "path": "/sequence/0"}]
    await assert_conflict(editor, "save_config", "by_person", **item, patch=patch, revision=revision)
    await assert_conflict(editor, "save_config", "by_person", **item, config=config, revision=revision)


async def test_field_edited_by_a_person_blocks_only_a_save_of_that_field(editor, editing_hass):
    created = await editor.call_tool("save_config", kind="label", config={"name": "Stale label"})
    item = {"kind": "label", "id": created["id"]}
    await editing_hass.send_command("config/label_registry/update", label_id=item["id"], name="Theirs")
    for icon in ("mdi:sofa", "mdi:bed"):
        await editor.call_tool("save_config", **item, config={"icon": icon})
    await assert_conflict(editor, "save_config", "Theirs", **item, config=created["config"])


async def test_sidebar_title_edited_by_a_person_is_not_replaced(editor, editing_hass, dashboard):
    item = {"kind": "dashboard", "id": dashboard.path}
    config = (await editor.call_tool("get_config", **item))["config"]
    await editing_hass.send_command(
        "lovelace/dashboards/update", dashboard_id=dashboard.path.replace("-", "_"), title="Theirs"
    )
    await assert_conflict(editor, "save_config", "Theirs", **item, config=config)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("update_card", {"view": 0, "card_index": 0, "card": CARD}),
        ("remove_card", {"view": "main", "card_index": 0}),
        ("move_card", {"view": 0, "card_index": 0, "new_index": 1}),
        ("add_card", {"card": CARD, "position": 1}),
        ("add_view", {"view_config": {"title": "New"}, "position": 0}),
        ("update_view", {"view": 0, "changes": {"cards": []}}),
        ("remove_view", {"view": 0}),
        ("set_dashboard_config", {"config": {"views": []}}),
    ],
)
async def test_dashboard_edit_after_a_persons_edit_is_refused_until_read_again(
    editor, dashboard, tool, arguments
):
    await editor.call_tool("get_dashboard_config", url_path=dashboard.path)
    expected = await insert_card_as_person(dashboard)
    await assert_conflict(editor, tool, "theirs", url_path=dashboard.path, **arguments)
    assert await dashboard.load_config() == expected
    await editor.call_tool("get_dashboard_config", url_path=dashboard.path, view=0)
    await editor.call_tool(tool, url_path=dashboard.path, **arguments)


async def test_appending_and_using_other_views_work_but_do_not_count_as_reading(editor, dashboard):
    location = {"url_path": dashboard.path}
    await editor.call_tool("get_dashboard_config", **location)
    await insert_card_as_person(dashboard)
    added = await editor.call_tool("add_card", **location, card=CARD)
    await editor.call_tool("get_dashboard_config", **location, view="rooms")
    for title in ("First", "Second"):
        await editor.call_tool("update_view", **location, view=1, changes={"title": title})
    await assert_conflict(editor, "remove_card", "theirs", **location, view=0, card_index=0)
    await assert_conflict(
        editor, "remove_card", "theirs", **location, view=0, card_index=0, revision=added["revision"]
    )
    assert await dashboard.get_card_names() == ["theirs", "a", "b", "c", "ours"]


async def test_restore_removes_a_persons_edit_only_with_backup_id_after_a_read(editor, dashboard):
    location = {"url_path": dashboard.path}
    backup_id = (await editor.call_tool("add_card", **location, card=CARD))["backup_id"]
    await insert_card_as_person(dashboard)
    await assert_conflict(editor, "restore_dashboard", "theirs", **location, backup_id=backup_id)
    await editor.call_tool("get_dashboard_config", **location)
    await assert_conflict(editor, "restore_dashboard", "theirs", **location)
    await editor.call_tool("restore_dashboard", **location, backup_id=backup_id)
    assert await dashboard.get_card_names() == ["a", "b", "c"]


async def create_toggle(editor, name):
    return await editor.call_tool("save_config", kind="input_boolean", config={"name": name})


async def test_aliases_edited_by_a_person_are_returned_instead_of_replaced(editor, editing_hass):
    entity_id = (await create_toggle(editor, "Aliased"))["entity_id"]
    await editor.call_tool("update_entity", entity_id=entity_id, aliases=["one"])
    await editing_hass.send_command(
        "config/entity_registry/update", entity_id=entity_id, aliases=["one", "theirs"]
    )
    await editor.call_tool("update_entity", entity_id=entity_id, name="Other field")
    error = await editor.call_failing_tool("update_entity", entity_id=entity_id, aliases=["one", "two"])
    assert (error["code"], error["current"]) == ("conflict", {"aliases": ["one", "theirs"]})
    await editor.call_tool("update_entity", entity_id=entity_id, aliases=["one", "theirs", "two"])


@pytest.mark.parametrize("format_version", [1, 2])
async def test_undo_follows_the_registry_entry_after_its_entity_id_passed_to_another(
    editor, editing_hass, backup_directory, format_version
):
    first_id, second_id = [
        (await create_toggle(editor, f"Follow {name} {format_version}"))["entity_id"] for name in "ab"
    ]
    await editor.call_tool("update_entity", entity_id=first_id, exposed=True)
    change_id = (await editor.call_tool("update_entity", entity_id=first_id, exposed=False))["change_id"]
    if format_version == 1:
        path = backup_directory / f"change_{change_id}.json"
        record = json.loads(path.read_text())
        del record["metadata"], record["steps"][0]["metadata"]
        path.write_text(json.dumps(record | {"version": 1}))
    for old_id, new_id in ((first_id, f"{first_id}_moved"), (second_id, first_id)):
        if format_version == 1:
            await editor.call_tool("update_entity", entity_id=old_id, new_entity_id=new_id)
        else:
            await editing_hass.send_command(
                "config/entity_registry/update", entity_id=old_id, new_entity_id=new_id
            )
    await editor.call_tool("undo_change", change_id=change_id)
    exposed = (await editing_hass.send_command("homeassistant/expose_entity/list"))["exposed_entities"]
    assert (f"{first_id}_moved" in exposed, first_id in exposed) == (True, False)


@pytest.mark.parametrize(
    ("kind", "config", "target_key"),
    [
        ("input_boolean", {"name": "In use"}, "entity_id"),
        ("script", {"alias": "In use", "sequence": [{"delay": 1}]}, "entity_id"),
        ("area", {"name": "In use"}, "area_id"),
    ],
)
async def test_undo_of_a_creation_is_refused_while_an_automation_uses_the_item(
    editor, kind, config, target_key
):
    created = await editor.call_tool("save_config", kind=kind, config=config)
    automation = {
        "alias": f"Uses the {kind}",
        "triggers": [{"trigger": "event", "event_type": "never"}],
        "actions": [
            {
                "action": "homeassistant.turn_on",
                "target": {target_key: created.get(target_key, created["id"])},
            }
        ],
    }
    referrer = await editor.call_tool("save_config", kind="automation", config=automation)
    error = await editor.call_failing_tool("undo_change", change_id=created["change_id"])
    assert (error["code"], automation["alias"] in error["error"]) == ("conflict", True)
    for change in (referrer, created):
        await editor.call_tool("undo_change", change_id=change["change_id"])
