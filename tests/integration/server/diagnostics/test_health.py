INVALID_AUTOMATIONS = """
- {id: broken, alias: Broken, triggers: [{trigger: no_such_trigger}], actions: []}
- {alias: Nameless, triggers: [{trigger: event, event_type: x}], actions: []}
"""
FAILING_INTEGRATION = """
from homeassistant.exceptions import ConfigEntryError

async def async_setup_entry(hass, entry):
    raise ConfigEntryError("The server is gone")
"""


async def test_health_reports_repairs_unavailable_entities_batteries_and_updates(ha, client):
    await ha.set_repair_issue("leaky_roof")
    try:
        for entity_id in ("switch.nas", "sensor.nas_temperature"):
            await ha.change_device(entity_id, available=False)
        reply = await client.call_tool("get_health")
    finally:
        await ha.set_repair_issue("leaky_roof", present=False)
    repair = {"id": "test_home/leaky_roof", "title": "leaky_roof", "integration": "test_home"}
    assert repair | {"severity": "warning", "fixable": False} in reply["repairs"]
    entity_ids_by_cause = {group["cause"]: set(group["entities"]) for group in reply["unavailable"]}
    assert entity_ids_by_cause["the device NAS (test_home) is offline"] == {
        "switch.nas",
        "sensor.nas_temperature",
    }
    assert "light.unavailable" in entity_ids_by_cause["reported as unavailable by test_home"]
    battery_levels = {battery["entity_id"]: battery["level"] for battery in reply["low_batteries"]}
    assert battery_levels["sensor.front_door_battery"] == "8 %"
    assert "sensor.wo_shi_battery" not in battery_levels
    states = await ha.get_states()
    pending_update_ids = {
        entity_id
        for entity_id, state in states.items()
        if entity_id.startswith("update.") and state["state"] == "on"
    }
    assert {update["entity_id"] for update in reply["updates"]} == pending_update_ids != set()
    assert reply["failed_integrations"] == []


async def test_health_reports_failed_integration_and_invalid_automation(start_ha, start_server):
    ha = await start_ha(
        files={
            "automations.yaml": INVALID_AUTOMATIONS,
            "custom_components/music_assistant/__init__.py": FAILING_INTEGRATION,
        }
    )
    client = await start_server({"HA_URL": ha.url, "HA_TOKEN": ha.token})
    reply = await client.call_tool("get_health")
    [failed_entry] = reply["failed_integrations"]
    assert (failed_entry["integration"], failed_entry["reason"]) == ("music_assistant", "The server is gone")
    assert reply["repairs"][0]["title"] == "Automation Broken failed to set up"
    expected_group = {"cause": "invalid configuration", "total": 1, "entities": ["automation.broken"]}
    assert expected_group in reply["unavailable"]

    diagnosis = await client.call_tool("diagnose_automation", automation="Broken")
    assert "no_such_trigger" in diagnosis["problems"][0]
    assert "no id" in (await client.call_tool("diagnose_automation", automation="Nameless"))["summary"]
