import itertools
import json

import pytest

COUNTER = itertools.count(1)


async def get_entry(hass, entity_id):
    return (await hass.send_command("config/entity_registry/get_entries", entity_ids=[entity_id]))[entity_id]


async def load_automation(hass, config_id):
    return await hass.send_request("GET", f"/api/config/automation/config/{config_id}")


class Bulb:
    """A device with a light, a power sensor and a disabled battery sensor."""

    async def create(self, hass, name, manufacturer, **light_attributes):
        key = f"bulb_{next(COUNTER)}"
        self.light, self.power, self.battery = f"light.{key}", f"sensor.{key}_power", f"sensor.{key}_battery"
        sensor = {"value": 1, "category": "diagnostic"}
        disabled = {"entity_registry_enabled_default": False}
        entities = {
            self.light: {"name": None, "has": light_attributes},
            self.power: sensor | {"name": f"Watt {key}", "kind": "power", "has": light_attributes},
            self.battery: sensor | {"name": "Battery", "kind": "battery", "has": disabled},
        }
        self.id = await hass.add_device(entities, name=name, manufacturer=manufacturer, model=f"Model {key}")
        self.registry_id = (await get_entry(hass, self.light))["id"]
        return self

    def build_automation(self):
        step = {"device_id": self.id, "domain": "light", "entity_id": self.registry_id}
        return {
            "triggers": [step | {"trigger": "device", "type": "turned_off"}],
            "conditions": [step | {"condition": "device", "type": "is_off"}],
            "actions": [
                step | {"type": "turn_on"},
                {"action": "light.turn_on", "target": {"device_id": [self.id]}},
                {"action": "light.turn_on", "target": {"entity_id": [self.light]}},
            ],
        }


@pytest.fixture
def create_bulb(editing_hass):
    return lambda *args, **attributes: Bulb().create(editing_hass, *args, **attributes)


@pytest.mark.parametrize("replaces_device", [False, True])
async def test_replacement_takes_over_references_and_settings(
    editor, editing_hass, create_bulb, replaces_device
):
    name = f"Flurlicht {'Nord' if replaces_device else 'Süd'}"
    old, new = await create_bulb(name, "IKEA", available=False), await create_bulb("LCA001", "Signify")
    await editor.call_tool("update_entity", device_id=old.id, area="Garage")
    await editor.call_tool(
        "update_entity", entity_id=old.light, aliases=[old.id], labels=["Night"], exposed=True
    )
    await editor.call_tool("update_entity", entity_id=new.light, exposed=False)
    config = old.build_automation() | {"alias": name}
    config["actions"][2]["target"]["entity_id"].append(new.light)
    saved = await editor.call_tool("save_config", kind="automation", config=config)
    entries = [await get_entry(editing_hass, bulb.light) | {"modified_at": 0} for bulb in (old, new)]

    arguments = {"old_entity_id": old.light, "new_entity_id": new.light}
    if replaces_device:
        arguments = {"old_device_id": name, "new_device_id": new.id}
    reply = await editor.call_tool("replace_entity", **arguments)
    assert (reply["rewritten"], reply.get("warnings")) == ([f"automation {name}"], None)
    if replaces_device:
        assert reply["replaced"] == {old.light: new.light, old.power: new.power, old.battery: new.battery}
    expected = new.build_automation() | {"alias": name, "id": saved["id"]}
    assert await load_automation(editing_hass, saved["id"]) == expected
    details = await editor.call_tool("get_entity", entity_id=new.light, detailed=True)
    assert (details["attributes"]["friendly_name"], details["area"]) == (name, "Garage")
    assert (details["aliases"], details["labels"], details["exposed"]) == ([old.id], ["Night"], True)
    await editor.call_tool("control", name=name, action="on")
    await editing_hass.wait_for_state(new.light, "on")

    await editor.call_tool("undo_change", change_id=reply["change_id"])
    assert await load_automation(editing_hass, saved["id"]) == config | {"id": saved["id"]}
    assert [await get_entry(editing_hass, bulb.light) | {"modified_at": 0} for bulb in (old, new)] == entries


async def test_device_step_without_counterpart_is_retained_and_reported(editor, editing_hass, create_bulb):
    old = await create_bulb("Unmatched bulb", "IKEA")
    new_id = await editing_hass.add_device({"switch.unmatched_plug": {"name": None}}, name="Unmatched plug")
    config = {"alias": "Unmatched"} | old.build_automation()
    saved = await editor.call_tool("save_config", kind="automation", config=config)
    reply = await editor.call_tool("replace_entity", old_device_id=old.id, new_device_id=new_id)
    assert old.light in reply["unmatched"]
    assert (await load_automation(editing_hass, saved["id"]))["triggers"] == config["triggers"]
    assert any("turned_off" in warning for warning in reply["warnings"])


async def test_removed_entity_is_replaced_in_its_references(editor, create_dashboard):
    dashboard = await create_dashboard(
        {"views": [{"cards": [{"type": "tile", "entity": "light.long_gone"}]}]}
    )
    await editor.call_tool("replace_entity", old_entity_id="light.long_gone", new_entity_id="light.porch")
    assert (await dashboard.load_config())["views"][0]["cards"][0]["entity"] == "light.porch"
    for old_id, code in (("light.long_gone", "not_found"), ("switch.nas", "invalid_input")):
        error = await editor.call_failing_tool(
            "replace_entity", old_entity_id=old_id, new_entity_id="light.porch"
        )
        assert error["code"] == code


async def test_devices_with_one_name_are_found_and_told_apart(editor, create_bulb):
    first, second = await create_bulb("Twin", "Müller Licht"), await create_bulb("Twin", "Aqara")
    await editor.call_tool("update_entity", device_id=first.id, area="Workshop", add_labels="节能")
    for arguments in (
        {"manufacturer": "müller"},
        {"query": "twin müller"},
        {"query": "Twin", "label": "节能"},
    ):
        [row] = (await editor.call_tool("list_devices", **arguments))["devices"]
        assert (row["id"], row["area"], row["integration"]) == (first.id, "Workshop", "test_home")
        assert (row["entities"], row["disabled_entities"]) == ([first.light, first.power], [first.battery])
    assert (await editor.call_tool("list_devices", query="Twin", integration="hue"))["total"] == 0
    error = await editor.call_failing_tool("update_entity", device_id="Twin", area="Garage")
    assert [row["manufacturer"] for row in error["candidates"]] == ["Müller Licht", "Aqara"]

    for query, expected in (("aqara", second.light), ("节能", first.light), ("aqara watt", second.power)):
        assert f'"{expected}"' in await editor.call_tool_text("search_entities_tool", query=query)
    details = await editor.call_tool("get_entity", entity_id=first.battery, detailed=True)
    assert (details["disabled_by"], details["device"]["manufacturer"]) == ("integration", "Müller Licht")


async def test_disabled_device_is_listed_with_its_entities_until_the_undo(editor, create_bulb):
    bulb = await create_bulb("Switched off", "Osram")
    reply = await editor.call_tool("update_entity", device_id=bulb.id, enabled=False)
    [row] = (await editor.call_tool("list_devices", manufacturer="Osram"))["devices"]
    assert (row["disabled_by"], len(row["disabled_entities"])) == ("user", 3)
    error = await editor.call_failing_tool("update_entity", entity_id=bulb.light, enabled=True)
    assert error["code"] == "invalid_input"
    # The device stays disabled: enabling it would reload the whole test integration 30 seconds later.
    preview = await editor.call_tool("undo_change", change_id=reply["change_id"], dry_run=True)
    assert "+disabled_by: null" in preview["diff"]


async def test_home_level_reads_only_exposed_parts_of_devices(start_editor, editing_hass, create_bulb):
    shown, concealed = await create_bulb("Shown", "Ledvance"), await create_bulb("Concealed", "Ledvance")
    await editing_hass.expose_entities(shown.light)
    await editing_hass.expose_entities(shown.power, concealed.light, concealed.power, exposed=False)
    client = await start_editor({"HASS_MCP_ACCESS": "home"})
    [row] = (await client.call_tool("list_devices", manufacturer="Ledvance"))["devices"]
    assert row["entities"] == [shown.light]
    assert shown.battery not in json.dumps(row)
    results = (await client.call_tool("search_entities_tool", query="Ledvance"))["results"]
    assert [result["entity_id"] for result in results] == [shown.light]
    error = await client.call_failing_tool("get_entity", entity_id=shown.battery, detailed=True)
    assert error["code"] == "not_found"


async def test_only_stale_entries_are_removed_and_only_with_confirm(editor, editing_hass, create_bulb):
    live, dead = await create_bulb("Live", "Innr"), await create_bulb("Dead", "Innr", available=False)
    await editor.call_tool(
        "save_config", kind="automation", config={"alias": "Dead"} | dead.build_automation()
    )
    for target in ({"device_id": live.id}, {"entity_id": live.light}):
        await editor.call_failing_tool("update_entity", **target, remove=True, confirm=True)
    error = await editor.call_failing_tool("update_entity", device_id=dead.id, remove=True)
    assert [row["name"] for row in error["still_referenced_by"]] == ["Dead"]
    changes = [{"tool": "update_entity", "arguments": {"device_id": dead.id, "remove": True}}]
    await editor.call_failing_tool("apply_changes", changes=changes, dry_run=True)
    assert await get_entry(editing_hass, dead.light)

    for target, entity_id in (
        ({"device_id": dead.id}, dead.light),
        ({"entity_id": live.battery}, live.battery),
    ):
        reply = await editor.call_tool("update_entity", **target, remove=True, confirm=True)
        assert await get_entry(editing_hass, entity_id) is None
        error = await editor.call_failing_tool("undo_change", change_id=reply["change_id"])
        assert error["code"] == "conflict"


async def test_area_of_an_entity_without_own_name_is_set_on_its_device(editor, editing_hass, create_bulb):
    old, new = await create_bulb("Moved", "Tuya"), await create_bulb("Spare", "Tuya")
    reply = await editor.call_tool("update_entity", entity_id=old.light, area="Garage")
    assert (reply["area"], (await get_entry(editing_hass, old.light))["area_id"]) == ("Garage", None)

    await editor.call_tool("update_entity", entity_id=old.light, name="Own name", area="Bedroom")
    reply = await editor.call_tool("replace_entity", old_entity_id=old.light, new_entity_id=new.light)
    assert (await editor.call_tool("get_entity", entity_id=new.light))["area"] == "Bedroom"
    await editor.call_tool("undo_change", change_id=reply["change_id"])
    assert (await get_entry(editing_hass, old.light))["area_id"] == "bedroom"
