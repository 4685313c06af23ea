"""Random edits to a home, and a comparison of a server's mirror with Home Assistant."""

from tests.support.polling import wait_until


async def apply_random_edit(ha, rng):
    """Apply one state or registry change, chosen by `rng`, to Home Assistant."""
    entries = await ha.send_command("config/entity_registry/list")
    enabled_ids = [entry["entity_id"] for entry in entries if not entry["disabled_by"]]
    entity_id = rng.choice(sorted(entity_id for entity_id in enabled_ids if entity_id.startswith("light.")))
    areas = sorted(area["area_id"] for area in await ha.send_command("config/area_registry/list"))
    device_entries = await ha.send_command("config/device_registry/list")
    devices = sorted((device["name"] or "", device["id"]) for device in device_entries)
    number = rng.randrange(10**6)
    area = rng.choice([*areas, None])
    unregistered_id = f"sensor.loose_{number % 4}"

    def update_entry(**changes):
        return ha.send_command("config/entity_registry/update", entity_id=entity_id, **changes)

    async def add_and_remove():
        await ha.set_state(unregistered_id, 1)
        await ha.remove_state(unregistered_id)

    edits = [
        lambda: ha.call_service("light", "toggle", entity_id=entity_id),
        lambda: ha.set_state(unregistered_id, number, {rng.choice("abc"): number}),
        add_and_remove,
        lambda: update_entry(name=f"名字{number}"),
        lambda: update_entry(aliases=[None, f"别名{number}"]),
        lambda: update_entry(area_id=area),
        lambda: update_entry(new_entity_id=f"light.renamed_{number}"),
        lambda: ha.send_command(
            "config/device_registry/update", device_id=rng.choice(devices)[1], area_id=area
        ),
        lambda: ha.send_command(
            "config/area_registry/update", area_id=rng.choice(areas), name=f"Room {number}"
        ),
        lambda: ha.send_command("config/area_registry/create", name=f"New {number}"),
        lambda: (
            ha.send_command("config/area_registry/delete", area_id=area) if area else update_entry(name=None)
        ),
    ]
    await rng.choice(edits)()


async def _list_mirrored_entities(client):
    mirrored_entities = {}
    offset = 0
    while offset is not None:
        page = await client.call_tool("list_entities", detailed=True, limit=0, offset=offset)
        mirrored_entities |= {entity["entity_id"]: entity for entity in page["entities"]}
        offset = page.get("next_offset")
    return mirrored_entities


async def _get_area_names(ha, entries):
    names = {area["area_id"]: area["name"] for area in await ha.send_command("config/area_registry/list")}
    devices = {device["id"]: device for device in await ha.send_command("config/device_registry/list")}

    def get_area_name(entry):
        device = devices.get(entry["device_id"], {})
        parent = devices.get(device.get("parent_device_id"), {})
        return names.get(entry["area_id"] or device.get("area_id") or parent.get("area_id"))

    return {entity_id: get_area_name(entry) for entity_id, entry in entries.items() if entry}


async def _assert_mirror_matches(ha, client):
    states = await ha.get_states()
    mirrored_entities = await _list_mirrored_entities(client)
    entries = await ha.send_command("config/entity_registry/get_entries", entity_ids=list(states))
    areas = await _get_area_names(ha, entries)
    assert mirrored_entities.keys() == states.keys()
    for entity_id, state in states.items():
        assert mirrored_entities[entity_id]["area"] == areas.get(entity_id), entity_id
        if entity_id.startswith(("light.", "switch.", "sensor.loose", "cover.", "climate.")):
            actual = mirrored_entities[entity_id]
            assert (actual["state"], actual["attributes"]) == (state["state"], state["attributes"]), entity_id
    for entity_id, entry in entries.items():
        if entry and entity_id.startswith("light."):
            for name in filter(None, [*entry["aliases"], states[entity_id]["attributes"]["friendly_name"]]):
                matches = (await client.call_tool("get_status", name=name))["entities"]
                assert entity_id in [match["entity_id"] for match in matches], name
    return True


async def assert_mirrors_match(ha, clients):
    """Wait until each of `clients` reports the same states, areas and names as Home Assistant."""
    for client in clients:
        await wait_until(lambda client=client: _assert_mirror_matches(ha, client), timeout=15)
