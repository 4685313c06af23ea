"""The tool calls that produced the change files of commit e801833 in `released_change_files/`.

The files are unmodified output of that release. `instance_ids.json` has the random ids of the Home Assistant
instance that it ran against.
"""

from tests.support.polling import wait_until

SOURCE_ENTITY_ID = "sensor.released_source"
RENAMED_ENTITY_ID = "sensor.released_renamed"
DEVICE_ENTITY_ID = "light.shu_fang_desk"
RESOURCE_URL = "/local/released.js"

_CONDITION = {"condition": "state", "entity_id": SOURCE_ENTITY_ID, "state": "1"}
_NEW_CONFIGS = {
    "automation": {
        "id": "released",
        "alias": "Released",
        "triggers": [{"trigger": "state", "entity_id": SOURCE_ENTITY_ID}],
        "actions": [{"delay": 0}],
    },
    "script": {"id": "released", "sequence": [_CONDITION]},
    "scene": {"id": "released", "name": "Released", "entities": {DEVICE_ENTITY_ID: "on"}},
    "input_boolean": {"name": "Released"},
    "input_button": {"name": "Released"},
    "input_datetime": {"name": "Released", "has_time": True},
    "input_number": {"name": "Released", "min": 0, "max": 10},
    "input_select": {"name": "Released", "options": ["甲", "乙"]},
    "input_text": {"name": "Released"},
    "counter": {"name": "Released"},
    "timer": {"name": "Released", "duration": "00:05:00"},
    "schedule": {"name": "Released", "monday": [{"from": "07:30:00", "to": "08:00:00"}]},
    "zone": {"name": "Released", "latitude": 1.5, "longitude": 2.5},
    "floor": {"name": "Released"},
    "label": {"name": "Released"},
    "area": {"name": "Released", "floor": "Released", "labels": ["Released"]},
    "dashboard_resource": {"url": RESOURCE_URL},
    "dashboard": {"title": "Released", "views": [{"cards": [{"type": "tile", "entity": SOURCE_ENTITY_ID}]}]},
}

TOOL_CALLS = [
    *(("save_config", {"kind": kind, "config": config}) for kind, config in _NEW_CONFIGS.items()),
    ("save_config", {"kind": "counter", "id": "released", "config": {"step": 2}}),
    ("add_card", {"card": {"type": "clock"}}),
    ("update_entity", {"entity_id": SOURCE_ENTITY_ID, "labels": ["Released"], "exposed": True}),
    ("update_entity", {"device_id": DEVICE_ENTITY_ID, "name": "Released"}),
    ("update_entity", {"entity_id": SOURCE_ENTITY_ID, "new_entity_id": RENAMED_ENTITY_ID}),
    ("delete_config", {"kind": "label", "id": "released"}),
    ("delete_config", {"kind": "timer", "id": "released"}),
]


async def create_prerequisites(hass):
    """Create what `TOOL_CALLS` edit but cannot create. Return the random ids by a stable name."""
    flows = {
        "source_entry": ("template", {"name": "Released source", "state": "{{ 1 }}"}),
        "helper_entry": (
            "template",
            {"name": "Released helper", "state": f"{{{{ states('{SOURCE_ENTITY_ID}') | int(0) }}}}"},
        ),
        "group_entry": ("group", {"name": "Released group", "entities": [SOURCE_ENTITY_ID], "type": "max"}),
    }
    instance_ids = {}
    for name, (domain, options) in flows.items():
        flow = await hass.send_request("POST", "/api/config/config_entries/flow", {"handler": domain})
        flow_path = f"/api/config/config_entries/flow/{flow['flow_id']}"
        await hass.send_request("POST", flow_path, {"next_step_id": "sensor"})
        instance_ids[name] = (await hass.send_request("POST", flow_path, options))["result"]["entry_id"]
    await wait_until(lambda: hass.get_state("sensor.released_group"))
    await hass.send_command("energy/save_prefs", device_consumption=[{"stat_consumption": SOURCE_ENTITY_ID}])
    source = await hass.send_command("config/entity_registry/get", entity_id=SOURCE_ENTITY_ID)
    light = await hass.send_command("config/entity_registry/get", entity_id=DEVICE_ENTITY_ID)
    return instance_ids | {"source_registry_entry": source["id"], "device": light["device_id"]}


async def get_resource_id(hass):
    """Return the random id of the dashboard resource that `TOOL_CALLS` create."""
    resources = await hass.send_command("lovelace/resources/list")
    return next(resource["id"] for resource in resources if resource["url"] == RESOURCE_URL)
