import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

BLUEPRINT = """\
blueprint:
  name: Lamp at dusk
  domain: automation
  input:
    lamp: {name: Lamp, selector: {entity: {domain: light}}}
    timing:
      input:
        offset: {default: "00:10:00"}
triggers: [{trigger: sun, event: sunset, offset: !input offset}]
actions: [{action: light.turn_on, target: {entity_id: !input lamp}}]
"""
SENSOR = "sensor.wo_shi_temperature"


@pytest.fixture
async def publish_blueprint(anyio_backend, enter_context):
    """Serve a text on loopback, and return its URL."""
    texts = {}

    async def send_text(request):
        return web.Response(text=texts[request.match_info["name"]])

    app = web.Application()
    app.router.add_get("/{name}.yaml", send_text)
    server = await enter_context(TestServer(app, host="127.0.0.1"))

    def publish_text(name, text):
        texts[name] = text
        return str(server.make_url(f"/{name}.yaml"))

    return publish_text


@pytest.mark.parametrize(
    ("kind", "config", "edit"),
    [
        ("category", {"name": "照明", "scope": "automation", "icon": "mdi:lamp"}, {"icon": None}),
        ("person", {"name": "Jörg", "picture": "/local/a.png"}, {"picture": None, "name": "Jo"}),
        ("assist_pipeline", {"name": "Deutsch", "language": "de"}, {"prefer_local_intents": True}),
    ],
)
async def test_item_is_created_updated_and_deleted_and_each_change_is_undone(editor, kind, config, edit):
    async def get_config(name):
        return (await editor.call_tool("get_config", kind=kind, id=name))["config"]

    listed = await editor.call_tool("get_config", kind=kind)
    assert (await editor.call_tool("save_config", kind=kind, config=config, dry_run=True))["diff"]
    created = await editor.call_tool("save_config", kind=kind, config=config)
    first = await get_config(config["name"])
    assert first | config == first
    changed = await editor.call_tool("save_config", kind=kind, id=created["id"], config=edit)
    second = {key: value for key, value in (first | edit).items() if value is not None}
    assert await get_config(created["id"]) == second
    deleted = await editor.call_tool("delete_config", kind=kind, id=created["id"])
    assert await editor.call_tool("get_config", kind=kind) == listed

    await editor.call_tool("undo_change", change_id=deleted["change_id"])
    assert await get_config(second["name"]) == second
    await editor.call_tool("undo_change", change_id=changed["change_id"])
    assert await get_config(first["name"]) == first
    await editor.call_tool("undo_change", change_id=created["change_id"])
    assert await editor.call_tool("get_config", kind=kind) == listed


async def test_undone_category_deletion_restores_its_members(editor, editing_hass):
    created = await editor.call_tool("save_config", kind="category", config={"name": "A", "scope": "Scripts"})
    await editing_hass.send_command(
        "config/entity_registry/update", entity_id="script.greet", categories={"script": created["id"]}
    )
    error = await editor.call_failing_tool("undo_change", change_id=created["change_id"])
    assert error["assigned"] == ["script.greet"]
    deleted = await editor.call_tool("delete_config", kind="categories", id="A")
    await editor.call_tool("undo_change", change_id=deleted["change_id"])
    restored = await editor.call_tool("get_config", kind="category", id="A")
    entry = await editing_hass.send_command("config/entity_registry/get", entity_id="script.greet")
    assert entry["categories"] == {"script": restored["id"]}
    await editor.call_tool("delete_config", kind="category", id="A")


@pytest.mark.parametrize(
    ("kind", "config"),
    [
        ("person", {"name": "Lost", "device_trackers": "device_tracker.missing"}),
        ("assist_pipeline", {"name": "Mute", "tts_engine": "tts.missing"}),
        ("energy", {"device_consumption": [{"stat_consumption": "sensor.missing"}]}),
    ],
)
async def test_missing_entity_is_refused(editor, kind, config):
    error = await editor.call_failing_tool("save_config", kind=kind, config=config)
    assert (error["code"], ".missing" in error["error"]) == ("invalid_input", True)


async def test_undo_restores_the_preferred_pipeline(editor, editing_hass):
    async def get_preferred_id():
        return (await editing_hass.send_command("assist_pipeline/pipeline/list"))["preferred_pipeline"]

    previous_id = await get_preferred_id()
    created = await editor.call_tool(
        "save_config", kind="assist_pipeline", config={"name": "Favorite", "preferred": True}
    )
    assert await get_preferred_id() == created["id"]
    await editor.call_tool("undo_change", change_id=created["change_id"])
    assert await get_preferred_id() == previous_id


async def test_energy_save_keeps_omitted_lists_and_names_removed_meters(editor, editing_hass):
    original = (await editor.call_tool("get_config", kind="energy"))["config"]
    source = {"type": "grid", "stat_energy_from": SENSOR, "number_energy_price": 0.32}
    devices = [{"stat_consumption": "sensor.bedroom_fahrenheit"}]
    first = await editor.call_tool("save_config", kind="energy", config={"energy_sources": [source]})
    second = await editor.call_tool("save_config", kind="energy", config={"device_consumption": devices})
    preferences = await editing_hass.send_command("energy/get_prefs")
    assert preferences["energy_sources"][0]["number_energy_price"] == 0.32
    assert preferences["device_consumption"] == devices
    preview = await editor.call_tool(
        "save_config", kind="energy", config={"energy_sources": []}, dry_run=True
    )
    assert preview["removed"] == [SENSOR]
    for change in (second, first):
        await editor.call_tool("undo_change", change_id=change["change_id"])
    restored = (await editor.call_tool("get_config", kind="energy"))["config"]
    assert restored | original == restored


async def test_blueprint_is_imported_read_and_deleted_and_the_deletion_is_undone(
    editor, editing_hass, publish_blueprint
):
    config = {"url": publish_blueprint("dusk", BLUEPRINT)}
    listed = await editor.call_tool("get_config", kind="blueprint")
    await editor.call_tool("save_config", kind="blueprint", config=config, dry_run=True)
    assert await editor.call_tool("get_config", kind="blueprint") == listed
    imported = await editor.call_tool("save_config", kind="blueprint", config=config)
    assert list(imported["inputs"]) == ["lamp", "offset"]
    item = await editor.call_tool("get_config", kind="blueprint", id=imported["path"])
    assert item["config"]["inputs"]["offset"]["default"] == "00:10:00"
    assert (await editor.call_failing_tool("save_config", kind="blueprint", config=config))[
        "code"
    ] == "conflict"

    file = editing_hass.config_dir / "blueprints" / imported["id"]
    text = file.read_text()
    deleted = await editor.call_tool("delete_config", kind="blueprint", id="Lamp at dusk")
    assert not file.exists()
    await editor.call_tool("undo_change", change_id=deleted["change_id"])
    assert file.read_text().partition("triggers:")[1:] == text.partition("triggers:")[1:]
    assert await editor.call_tool("get_config", kind="blueprint", id=imported["id"]) == item

    usage = {"alias": "Dusk", "use_blueprint": {"path": imported["path"], "input": {"lamp": "light.porch"}}}
    automation = await editor.call_tool("save_config", kind="automation", config=usage)
    error = await editor.call_failing_tool("delete_config", kind="blueprint", id=imported["id"])
    assert error["used_by"] == [automation["entity_id"]]
    for change in (automation, imported):
        await editor.call_tool("undo_change", change_id=change["change_id"])
    assert not file.exists()


async def test_blueprint_is_replaced_unless_it_has_a_dangerous_action(
    editor, editing_hass, publish_blueprint
):
    config = {"url": publish_blueprint("replaced", BLUEPRINT)}
    imported = await editor.call_tool("save_config", kind="blueprint", config=config)
    file = editing_hass.config_dir / "blueprints" / imported["id"]
    publish_blueprint("replaced", BLUEPRINT.replace("light.turn_on", "homeassistant.stop"))
    error = await editor.call_failing_tool("save_config", kind="blueprint", id=imported["id"], config=config)
    assert error["code"] == "refused"
    publish_blueprint("replaced", BLUEPRINT.replace("turn_on", "toggle"))
    replaced = await editor.call_tool("save_config", kind="blueprint", id=imported["id"], config=config)
    assert "light.toggle" in file.read_text()
    await editor.call_tool("undo_change", change_id=replaced["change_id"])
    assert "light.turn_on" in file.read_text()
    await editor.call_tool("undo_change", change_id=imported["change_id"])
