import json

import pytest

from tests.support.tokens import generate_secret

CARD = {"type": "button", "name": "new"}


async def test_default_dashboard_is_listed_first(editor, dashboard):
    listed = await editor.call_tool("list_dashboards")
    assert listed["dashboards"][0] == {"url_path": None, "title": "Overview", "mode": "storage"}
    modes = {row["url_path"]: row["mode"] for row in listed["dashboards"]}
    assert (modes[dashboard.path], modes["yaml-board"], listed["total"]) == ("storage", "yaml", len(modes))


async def test_cards_are_added_replaced_moved_and_removed(editor, dashboard):
    location = {"url_path": dashboard.path, "view": "main"}
    added = await editor.call_tool("add_card", **location, card=CARD, position=1)
    assert added["summary"] == {"views": 3, "total_cards": 5, "cards_per_view": [4, 1, 0]}
    assert (added["success"], added["url_path"], added["backup_id"]) == (
        True,
        dashboard.path,
        added["change_id"],
    )
    assert await dashboard.get_card_names() == ["a", "new", "b", "c"]
    await editor.call_tool("update_card", **location, card_index="0", card="type: button\nname: A")
    await editor.call_tool("move_card", **location, card_index=0, new_index=3)
    removed = await editor.call_tool("remove_card", **location, card_index=1)
    assert await dashboard.get_card_names() == ["new", "c", "A"]
    assert "button b" in removed["change"]


async def test_views_are_added_changed_and_removed(editor, dashboard):
    await editor.call_tool(
        "add_view", url_path=dashboard.path, view_config={"title": "N", "icon": "mdi:a"}, position=0
    )
    await editor.call_tool(
        "update_view", url_path=dashboard.path, view="N", changes={"path": "n", "icon": None}
    )
    await editor.call_tool("remove_view", url_path=dashboard.path, view="Auto")
    views = (await dashboard.load_config())["views"]
    assert views[0] == {"title": "N", "path": "n"}
    assert [view["title"] for view in views] == ["N", "客厅", "Rooms"]


@pytest.mark.parametrize("view", [1, "1", "rooms", "Rooms", " ROOMS "])
@pytest.mark.parametrize(("section", "index"), [(1, 1), ("0", 0), ("Lamps", 1), ("kueche", 0)])
async def test_view_and_section_are_selected_by_index_or_name(editor, dashboard, view, section, index):
    reply = await editor.call_tool(
        "add_card", url_path=dashboard.path, view=view, section=section, card=CARD, dry_run=True
    )
    assert reply["config"]["views"][1]["sections"][index]["cards"][-1] == CARD


async def test_add_card_to_sections_view_without_section_lists_the_sections(editor, dashboard):
    listed = await editor.call_tool("list_view_sections", url_path=dashboard.path, view="rooms")
    assert listed["sections"] == [
        {"index": 0, "title": None, "heading": "Küche", "card_count": 1},
        {"index": 1, "title": "Lamps", "heading": None, "card_count": 0},
    ]
    error = await editor.call_failing_tool("add_card", url_path=dashboard.path, view="rooms", card=CARD)
    assert error["sections"] == listed["sections"]


@pytest.mark.parametrize(
    ("tool", "arguments", "expected_text"),
    [
        ("remove_card", {"view": 0}, "needs card_index"),
        ("remove_card", {"card_index": 0}, "view is required"),
        ("remove_card", {"view": 0, "index": 2}, "no argument 'index'"),
        ("remove_card", {"view": 0, "card_index": -1}, "from 0 to 2"),
        ("remove_card", {"view": 0, "card_index": 99}, "from 0 to 2"),
        ("update_card", {"view": 0, "card": CARD}, "needs card_index"),
        ("update_card", {"view": 0, "card": CARD, "card_index": 3}, "from 0 to 2"),
        ("move_card", {"view": 0, "card_index": 1}, "needs new_index"),
        ("move_card", {"view": 0, "card_index": 1, "new_index": 3}, "from 0 to 2"),
        ("remove_view", {}, "needs view"),
        ("remove_view", {"view": ""}, "needs view"),
        ("remove_view", {"view": -1}, "from 0 to 2"),
        ("remove_view", {"view": "Roms"}, "Did you mean"),
        ("remove_view", {"view": 0, "dryRun": True}, "dry_run"),
        ("update_view", {"changes": {"title": "x"}}, "view is required"),
        ("update_view", {"view": 0, "changes": {"path": "rooms"}}, "Two views"),
        ("update_view", {"view": 0, "changes": {"type": "sections"}}, "inside its sections"),
        ("update_view", {"view": 2, "changes": {"cards": [CARD]}}, "strategy"),
        ("add_card", {"card": CARD, "position": -1}, "from 0 to 3"),
        ("add_card", {"card": CARD, "position": 99}, "from 0 to 3"),
        ("add_card", {"card": CARD, "section": 0}, "no sections"),
        ("add_card", {"card": CARD, "view": "Auto"}, "strategy"),
        ("add_card", {"card": {"entity": "light.porch"}}, "with a type"),
        ("add_view", {"view_config": {"cards": "none"}}, "must be lists"),
        ("set_dashboard_config", {"config": {"title": "No views"}}, "needs views"),
        ("set_dashboard_config", {"config": {"views": ["a"]}}, "must be an object"),
        ("set_dashboard_config", {"config": {}}, "not empty"),
    ],
)
async def test_invalid_edit_is_rejected_and_the_dashboard_is_unchanged(
    editor, dashboard, tool, arguments, expected_text
):
    before = await dashboard.load_config()
    error = await editor.call_failing_tool(tool, url_path=dashboard.path, **arguments)
    assert expected_text in error["error"]
    assert await dashboard.load_config() == before


async def test_yaml_and_strategy_dashboards_are_read_but_not_edited(editor, create_dashboard):
    generated = await create_dashboard({"strategy": {"type": "map"}})
    assert (await editor.call_tool("get_dashboard_config", url_path="yaml-board"))["views"][0][
        "title"
    ] == "From YAML"
    assert (await editor.call_tool("get_dashboard_config", url_path=generated.path))["strategy"] == {
        "type": "map"
    }
    edits = [("add_card", {"card": CARD}), ("add_view", {"view_config": {"title": "x"}})]
    for tool, arguments in [*edits, ("set_dashboard_config", {"config": {"views": []}})]:
        for path, reason in (("yaml-board", "yaml_board.yaml"), (generated.path, "strategy")):
            error = await editor.call_failing_tool(tool, url_path=path, dry_run=True, **arguments)
            assert reason in error["error"]


async def test_unknown_path_is_not_found_but_an_unsaved_dashboard_is_empty(
    editor, editing_hass, create_dashboard
):
    empty = await create_dashboard()
    loaded = await editor.call_tool("get_dashboard_config", url_path=empty.path)
    assert (loaded["views"], "never been saved" in loaded["note"]) == ([], True)
    before = await editing_hass.send_command("lovelace/dashboards/list")
    for path in ("bord-1", f"{empty.path}/9999", "../lovelace-x", "没有", "a" * 1000):
        for tool, arguments in (("get_dashboard_config", {}), ("add_card", {"card": CARD, "dry_run": True})):
            error = await editor.call_failing_tool(tool, url_path=path, **arguments)
            assert (error["code"], empty.path in error["dashboards"]) == ("not_found", True)
    assert await editing_hass.send_command("lovelace/dashboards/list") == before
    await editor.call_tool(
        "set_dashboard_config", url_path=empty.path, config=loaded | {"views": [{"title": "x"}]}
    )
    assert await empty.load_config() == {"views": [{"title": "x"}]}


async def test_url_path_accepts_spelling_variants_and_the_title(editor, dashboard):
    number = dashboard.path.removeprefix("board-")
    for path in (
        f" board-{number}",
        f"/board-{number}/",
        f"Board-{number}",
        f"board_{number}",
        f"Tafel {number}",
    ):
        assert (await editor.call_tool("add_card", url_path=path, card=CARD))["url_path"] == dashboard.path
    assert (await dashboard.get_card_names()).count("new") == 5


async def test_dry_run_changes_nothing_and_warns_of_missing_entities(editor, dashboard):
    before = await dashboard.load_config()
    card = {"type": "entities", "entities": ["light.porch", "light.porhc"]}
    reply = await editor.call_tool("add_card", url_path=dashboard.path, card=card, dry_run=True)
    assert reply["dry_run"]
    assert reply["config"]["views"][0]["cards"][-1] == card
    assert reply["change"].startswith("Add card 3")
    [warning] = reply["warnings"]
    assert "light.porhc" in warning
    assert "Did you mean light.porch" in warning
    assert await dashboard.load_config() == before
    assert (await editor.call_tool("list_dashboard_backups", url_path=dashboard.path))["total"] == 0
    assert (await editor.call_tool("add_card", url_path=dashboard.path, card=card))["warnings"] == [warning]


async def test_edit_with_stale_revision_is_a_conflict(editor, dashboard):
    loaded = await editor.call_tool("get_dashboard_config", url_path=dashboard.path)
    assert (await editor.call_tool("set_dashboard_config", url_path=dashboard.path, config=loaded))[
        "unchanged"
    ]
    external_config = await dashboard.load_config()
    external_config["views"][0]["cards"].insert(0, {"type": "button", "name": "theirs"})
    await dashboard.save_config(external_config)
    for tool, arguments in (
        ("set_dashboard_config", {"config": loaded}),
        ("remove_card", {"view": 0, "card_index": 0, "revision": loaded["revision"]}),
    ):
        error = await editor.call_failing_tool(tool, url_path=dashboard.path, **arguments)
        assert error["code"] == "conflict"
    assert await dashboard.load_config() == external_config
    revision = (await editor.call_tool("get_dashboard_config", url_path=dashboard.path))["revision"]
    for _ in range(2):
        reply = await editor.call_tool("add_card", url_path=dashboard.path, card=CARD, revision=revision)
        revision = reply["revision"]


async def test_redacted_token_is_retained_in_a_round_trip(editor, create_dashboard):
    secret = generate_secret()
    frame = {"type": "iframe", "url": f"http://127.0.0.1:1/cam?token={secret}"}
    dashboard = await create_dashboard(
        {"views": [{"cards": [frame, {"type": "markdown", "content": "***Hi***\n***\nx"}]}]}
    )
    loaded = await editor.call_tool("get_dashboard_config", url_path=dashboard.path)
    assert secret not in json.dumps(loaded)
    loaded["views"][0]["cards"].reverse()
    loaded["views"][0]["cards"][0]["content"] += " ***more***"
    saved = await editor.call_tool("set_dashboard_config", url_path=dashboard.path, config=loaded)
    assert (await dashboard.load_config())["views"][0]["cards"][1] == frame
    assert secret not in await editor.call_tool_text("list_changes", change_id=saved["change_id"])
    other_card = {"type": "iframe", "url": "http://127.0.0.1:2/other?token=***"}
    error = await editor.call_failing_tool(
        "update_card", url_path=dashboard.path, card_index=1, card=other_card
    )
    assert "hidden secret" in error["error"]


async def test_partial_reply_of_a_large_dashboard_cannot_replace_it(editor, create_dashboard):
    views = [
        {
            "title": f"V{view}",
            "cards": [{"type": "markdown", "content": f"{view}.{index} " * 30} for index in range(50)],
        }
        for view in range(8)
    ]
    dashboard = await create_dashboard({"views": views})
    first = await editor.call_tool("get_dashboard_config", url_path=dashboard.path)
    second = await editor.call_tool("get_more", cursor=first["more"]["cursor"])
    view_reply = await editor.call_tool("get_dashboard_config", url_path=dashboard.path, view="V5")
    assert view_reply["view"] == views[5]
    for config in (first, second, {"views": first["views"]}, {"views": first["views"] + second["views"]}):
        error = await editor.call_failing_tool("set_dashboard_config", url_path=dashboard.path, config=config)
        assert "only part" in error["error"]
    await editor.call_failing_tool("set_dashboard_config", url_path=dashboard.path, config=view_reply)
    assert await dashboard.load_config() == {"views": views}

    view_reply["view"]["title"] = views[5]["title"] = "Five"
    await editor.call_tool("update_view", url_path=dashboard.path, view=5, changes=view_reply)
    assert await dashboard.load_config() == {"views": views}
    await editor.call_tool("set_dashboard_config", url_path=dashboard.path, config={"views": views[1:]})
    await editor.call_tool(
        "set_dashboard_config", url_path=dashboard.path, config={"views": [{"title": "Fresh"}]}
    )


async def test_save_config_retains_omitted_keys(editor, create_dashboard):
    other_keys = {"title": "Own", "button_card_templates": {"red": {"color": "red"}}}
    dashboard = await create_dashboard(other_keys | {"kiosk_mode": {"kiosk": True}, "views": []})
    await editor.call_tool(
        "save_config", kind="dashboard", id=dashboard.path, config={"views": [{"title": "New"}]}
    )
    await editor.call_tool("save_config", kind="dashboard", id=dashboard.path, config={"kiosk_mode": None})
    assert await dashboard.load_config() == other_keys | {"views": [{"title": "New"}]}

    generated = await create_dashboard({"strategy": {"type": "map"}})
    error = await editor.call_failing_tool(
        "save_config", kind="dashboard", id=generated.path, config={"views": [{}]}
    )
    assert "strategy" in error["error"]


async def test_revision_is_valid_for_both_config_and_dashboard_tools(editor, dashboard):
    first = (await editor.call_tool("get_config", kind="dashboard", id=dashboard.path))["revision"]
    card = {"type": "tile", "entity": "this.entity_id"}
    added = await editor.call_tool("add_card", url_path=dashboard.path, card=card, revision=first)
    assert "warnings" not in added
    edit = {"kind": "dashboard", "id": dashboard.path, "config": {"icon": "mdi:sofa"}}
    error = await editor.call_failing_tool("save_config", **edit, revision=first)
    assert error["code"] == "conflict"
    await editor.call_tool("save_config", **edit, revision=added["revision"])


async def test_panel_view_rejects_a_second_card(editor, create_dashboard):
    dashboard = await create_dashboard({"views": [{"type": "panel"}]})
    await editor.call_tool("add_card", url_path=dashboard.path, card={"type": "map"})
    error = await editor.call_failing_tool("add_card", url_path=dashboard.path, card={"type": "map"})
    assert "stack" in error["error"]
