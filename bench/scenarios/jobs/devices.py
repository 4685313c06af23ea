"""Jobs with devices, entities, batches and partial edits."""

from bench.scenarios.jobs import Job
from tests.support.polling import wait_until

DEVICE_COUNT = 30
AREAS = ("kitchen", "garage", "bedroom")
WITHOUT_GUIDE = {"MandatoryBPS": False}
"""Keeps ha-mcp from attaching its guide to the reply of a write."""


def get_key(name):
    """Return the prefix of the ids that the job `name` creates."""
    return name.lower().replace(" ", "_")


def list_lights(name):
    """Return the entity ids that `add_bulbs` creates."""
    return [f"light.{get_key(name)}_{index}" for index in range(DEVICE_COUNT)]


async def add_bulbs(ha, name, count=DEVICE_COUNT):
    """Add `count` devices of the manufacturer `name`, each with one light."""
    for index, light in enumerate(list_lights(name)[:count]):
        await ha.add_device({light: {"name": None}}, name=f"Bulb {index}", manufacturer=name, model="E27")


async def list_device_entries(ha, name):
    """Return the registry entries of the devices of the manufacturer `name`."""
    return [
        entry
        for entry in await ha.send_command("config/device_registry/list")
        if entry.get("manufacturer") == name
    ]


def get_tidy_settings(index):
    """Return the name and the area id that the device `index` should get."""
    return f"Spot {index}", AREAS[index % len(AREAS)]


async def tidy_with_ours(call, _ha, name):
    """List the new devices, then name them and assign their areas."""
    changes = []
    for index, device in enumerate((await call("list_devices", manufacturer=name))["devices"]):
        new_name, area = get_tidy_settings(index)
        changes.append(
            {
                "tool": "update_entity",
                "arguments": {"device_id": device["id"], "name": new_name, "area": area},
            }
        )
    await call("apply_changes", changes=changes)


async def tidy_with_ha_mcp(call, _ha, name):
    """List the new devices, then name them and assign their areas."""
    for index, device in enumerate((await call("ha_get_device", manufacturer=name))["devices"]):
        new_name, area = get_tidy_settings(index)
        await call("ha_set_device", device_id=device["device_id"], name=new_name, area_id=area)


async def are_devices_tidy(ha, name, _text):
    """Return whether the devices have the settings of `get_tidy_settings`."""
    settings = {(entry["name_by_user"], entry["area_id"]) for entry in await list_device_entries(ha, name)}
    return settings == set(map(get_tidy_settings, range(DEVICE_COUNT)))


async def are_devices_listed(ha, name, text):
    """Return whether `text` has the id of each device."""
    return all(entry["id"] in text for entry in await list_device_entries(ha, name))


async def are_lights_labelled(ha, name, _text):
    """Return whether each light has the label `night`."""
    entries = await ha.send_command("config/entity_registry/get_entries", entity_ids=list_lights(name))
    return all(entry["labels"] == ["night"] for entry in entries.values())


def get_automation_path(name):
    """Return the config API's path of the automation that `add_automation` creates."""
    return f"/api/config/automation/config/{get_key(name)}"


async def add_automation(ha, name):
    """Add two bulbs, and an automation that uses the first. That one has an area and an alias."""
    await add_bulbs(ha, name, 2)
    light = list_lights(name)[0]
    await ha.send_command("config/entity_registry/update", entity_id=light, aliases=[name])
    device_id = (await list_device_entries(ha, name))[0]["id"]
    await ha.send_command("config/device_registry/update", device_id=device_id, area_id="garage")
    config = {
        "alias": name,
        "triggers": [{"trigger": "state", "entity_id": light, "to": "on"}],
        "actions": [{"delay": 60}, {"action": "light.turn_off", "target": {"entity_id": light}}],
    }
    await ha.send_request("POST", get_automation_path(name), config)
    await wait_until(lambda: ha.get_state(f"automation.{get_key(name)}"))


async def replace_with_ha_mcp(call, ha, name):
    """Give the new bulb the old one's id and settings. ha-mcp's rename leaves the references as they are."""
    old, new = list_lights(name)[:2]
    await call("ha_get_entity", entity_id=old)
    await call("ha_set_entity", entity_id=old, new_entity_id=f"{old}_old", aliases=[], hidden=True)
    await call("ha_set_entity", entity_id=new, new_entity_id=old, aliases=[name])
    await call(
        "ha_set_device",
        device_id=(await list_device_entries(ha, name))[1]["id"],
        name="Bulb 0",
        area_id="garage",
    )


async def is_bulb_replaced(ha, name, _text):
    """Return whether the automation uses the second bulb, and that has the alias, the name and the area."""
    entity_id = (await ha.send_request("GET", get_automation_path(name)))["triggers"][0]["entity_id"]
    entry = await ha.send_command("config/entity_registry/get", entity_id=entity_id)
    device = (await list_device_entries(ha, name))[1]
    has_settings = (device["name_by_user"], device["area_id"]) == ("Bulb 0", "garage")
    return entry["device_id"] == device["id"] and name in entry["aliases"] and has_settings


async def patch_with_ours(call, _ha, name):
    """Read the automation and change its delay."""
    await call("get_config", kind="automation", id=name)
    patch = [{"op": "replace", "path": "/actions/0/delay", "value": 300}]
    await call("save_config", kind="automation", id=name, patch=patch)


async def patch_with_ha_mcp(call, _ha, name):
    """Read the automation and change its delay."""
    reply = await call("ha_config_get_automation", identifier=get_key(name))
    await call(
        "ha_config_set_automation",
        identifier=get_key(name),
        config_hash=reply["config_hash"],
        python_transform='config["actions"][0]["delay"] = 300',
        **WITHOUT_GUIDE,
    )


async def has_new_delay(ha, name, _text):
    """Return whether the automation has the new delay."""
    return (await ha.send_request("GET", get_automation_path(name)))["actions"][0]["delay"] == 300


async def has_alias(_ha, name, text):
    """Return whether `text` has the alias of the first bulb."""
    return name in text


JOBS = (
    Job(
        f"Name {DEVICE_COUNT} devices and assign their areas",
        tidy_with_ours,
        tidy_with_ha_mcp,
        are_devices_tidy,
        add_bulbs,
    ),
    Job(
        "List the devices of a manufacturer",
        lambda call, _, name: call("list_devices", manufacturer=name),
        lambda call, _, name: call("ha_get_device", manufacturer=name),
        are_devices_listed,
        add_bulbs,
    ),
    Job(
        f"Add a label to {DEVICE_COUNT} entities",
        lambda call, _, name: call("update_entity", entity_id=list_lights(name), add_labels=["night"]),
        lambda call, _, name: call(
            "ha_set_entity", entity_id=list_lights(name), labels=["night"], label_operation="add"
        ),
        are_lights_labelled,
        add_bulbs,
    ),
    Job(
        "Read an entity's settings",
        lambda call, _, name: call("get_entity", entity_id=list_lights(name)[0], detailed=True),
        lambda call, _, name: call("ha_get_entity", entity_id=list_lights(name)[0]),
        has_alias,
        add_automation,
    ),
    Job(
        "Replace a bulb",
        lambda call, _, name: call(
            "replace_entity", old_entity_id=list_lights(name)[0], new_entity_id=list_lights(name)[1]
        ),
        replace_with_ha_mcp,
        is_bulb_replaced,
        add_automation,
    ),
    Job(
        "Change one step of an automation", patch_with_ours, patch_with_ha_mcp, has_new_delay, add_automation
    ),
)
