import pytest

UNLOCK = {"action": "lock.unlock", "target": {"entity_id": "{{ lock }}"}, "data": {"code": "918273"}}


@pytest.fixture
async def script_id(anyio_backend, editor):
    config = {"alias": "Patched", "description": "old", "sequence": [{"delay": 1}, UNLOCK]}
    reply = await editor.call_tool("save_config", kind="script", config=config)
    yield reply["id"]
    await editor.call_tool("get_config", kind="script", id=reply["id"])
    await editor.call_tool("delete_config", kind="script", id=reply["id"])


async def load_script(hass, script_id):
    return await hass.send_request("GET", f"/api/config/script/config/{script_id}")


async def test_patch_changes_part_of_a_script_and_retains_its_secret(editor, editing_hass, script_id):
    patch = [
        {"op": "replace", "path": "/sequence/0/delay", "value": 5},
        {"op": "move", "from": "/sequence/1", "path": "/sequence/0"},
        {"op": "remove", "path": "/description"},
    ]
    await editor.call_tool("save_config", kind="script", id=script_id, patch=patch)
    assert await load_script(editing_hass, script_id) == {
        "alias": "Patched",
        "sequence": [UNLOCK, {"delay": 5}],
    }


@pytest.mark.parametrize(
    ("operation", "code"),
    [
        ({"op": "test", "path": "/sequence/1/data/code", "value": "918273"}, "conflict"),
        ({"op": "copy", "from": "/sequence/1/data/code", "path": "/description"}, "invalid_input"),
        ({"op": "replace", "path": "/sequence/7/delay", "value": 1}, "invalid_input"),
        ({"op": "replace", "path": "sequence", "value": 1}, "invalid_input"),
        ({"op": "add", "path": "/alias/x", "value": 1}, "invalid_input"),
        ({"op": "replace", "path": "", "value": 1}, "invalid_input"),
        ({"op": "copy", "from": 1, "path": "/x"}, "invalid_input"),
        ({"op": [], "path": None}, "invalid_input"),
        ({"path": "/alias"}, "invalid_input"),
    ],
)
async def test_invalid_or_revealing_patch_is_rejected(editor, script_id, operation, code):
    error = await editor.call_failing_tool("save_config", kind="script", id=script_id, patch=operation)
    assert error["code"] == code


async def test_patch_of_an_unread_edit_is_rejected(editor, editing_hass, script_id):
    config = {"alias": "Patched", "sequence": [{"delay": 9}, {"delay": 1}]}
    await editing_hass.send_request("POST", f"/api/config/script/config/{script_id}", config)
    patch = [{"op": "remove", "path": "/sequence/0"}]
    error = await editor.call_failing_tool("save_config", kind="script", id=script_id, patch=patch)
    assert error["code"] == "conflict"


async def test_patch_edits_and_removes_dashboard_keys(editor, create_dashboard):
    dashboard = await create_dashboard({"background": "red", "views": [{"cards": []}]})
    patch = [
        {"op": "remove", "path": "/background"},
        {"op": "add", "path": "/views/0/cards/-", "value": {"type": "button"}},
    ]
    await editor.call_tool("save_config", kind="dashboard", id=dashboard.path, patch=patch)
    assert await dashboard.load_config() == {"views": [{"cards": [{"type": "button"}]}]}


async def test_card_moves_between_views_and_sections(editor, dashboard):
    path = dashboard.path
    await editor.call_tool(
        "move_card", url_path=path, view=0, card_index=1, new_view="Rooms", new_section="Lamps"
    )
    await editor.call_tool(
        "move_card", url_path=path, view=1, section="Lamps", card_index=0, new_section="Küche", new_index=0
    )
    sections = (await dashboard.load_config())["views"][1]["sections"]
    assert [[card["type"] for card in section["cards"]] for section in sections] == [
        ["button", "heading"],
        [],
    ]
    assert await dashboard.get_card_names() == ["a", "c"]
    error = await editor.call_failing_tool("move_card", url_path=path, view=0, card_index=0, new_view="Rooms")
    assert len(error["sections"]) == 2


@pytest.mark.parametrize(
    ("operation", "expected_codes"),
    [
        ({"op": "move", "from": "/sequence/0", "path": "/sequence/1"}, ["9923", "8812"]),
        ({"op": "remove", "path": "/sequence/0"}, ["9923"]),
        ({"op": "add", "path": "/sequence/0", "value": {"delay": 1}}, ["8812", "9923"]),
    ],
)
async def test_patch_tracks_steps_that_differ_only_in_a_secret(
    editor, editing_hass, operation, expected_codes
):
    steps = [
        {"action": "lock.unlock", "target": {"entity_id": "lock.front_door"}, "data": {"code": code}}
        for code in ("8812", "9923")
    ]
    created = await editor.call_tool(
        "save_config", kind="script", config={"alias": "Codes", "sequence": steps}
    )
    item = {"kind": "script", "id": created["id"]}
    await editor.call_tool("save_config", **item, patch=[operation])
    stored = await load_script(editing_hass, created["id"])
    await editor.call_tool("delete_config", **item)
    assert [step["data"]["code"] for step in stored["sequence"] if "data" in step] == expected_codes
