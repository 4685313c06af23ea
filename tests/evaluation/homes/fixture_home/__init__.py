"""Create the devices of the home in the config entry's data. Runs inside the test Home Assistant."""

from homeassistant.components.homeassistant.exposed_entities import async_expose_entity, async_should_expose
from homeassistant.helpers import area_registry, device_registry, entity_registry, floor_registry

from .base import DOMAIN
from .history import record_door_history, record_meter_statistics
from .platforms import create_entity


async def async_setup_entry(hass, entry):
    """Create the areas, devices and entities, and register the service `fixture_home.reset`."""
    home = entry.data
    _create_floors(hass, home["floors"])
    _create_devices(hass, entry, home["devices"])
    entities = hass.data[DOMAIN] = {spec["entity_id"]: create_entity(spec) for spec in home["entities"]}
    domains = {entity_id.partition(".")[0] for entity_id in entities}
    await hass.config_entries.async_forward_entry_setups(entry, sorted(domains))
    if missing_ids := [entity_id for entity_id in entities if hass.states.get(entity_id) is None]:
        raise RuntimeError(f"Home Assistant rejected the entities {missing_ids}")
    for spec in home["entities"]:
        _apply_registry_settings(hass, spec["entity_id"], spec["registry"])
    _map_vacuum_areas(hass, [entity_id for entity_id in entities if entity_id.startswith("vacuum.")])
    if door_id := home["history"].get("door"):
        record_door_history(hass, door_id)
    if meter_id := home["history"].get("meter"):
        record_meter_statistics(hass, meter_id)
    _register_reset_service(hass, entities)
    return True


def make_platform_setup(domain):
    """Return the `async_setup_entry` of the platform `domain`."""

    async def add_entities(hass, entry, async_add_entities):
        entities = hass.data[DOMAIN].values()
        async_add_entities([entity for entity in entities if entity.entity_id.startswith(f"{domain}.")])

    return add_entities


def _create_floors(hass, floors):
    for level, (floor_name, area_names) in enumerate(floors.items()):
        floor = floor_registry.async_get(hass).async_create(floor_name, level=level)
        for area_name in area_names:
            area_registry.async_get(hass).async_create(area_name, floor_id=floor.floor_id)


def _create_devices(hass, entry, devices):
    registry = device_registry.async_get(hass)
    for key, spec in devices.items():
        device = registry.async_get_or_create(
            config_entry_id=entry.entry_id,
            identifiers={(DOMAIN, key)},
            name=spec["name"],
            manufacturer=spec.get("manufacturer"),
            model=spec.get("model"),
        )
        if area_name := spec.get("area"):
            area = area_registry.async_get(hass).async_get_or_create(area_name)
            registry.async_update_device(device.id, area_id=area.id)


def _apply_registry_settings(hass, entity_id, settings):
    registry = entity_registry.async_get(hass)
    changes = {}
    if "name" in settings:
        changes["name"] = settings["name"]
    if "aliases" in settings:
        changes["aliases"] = [*registry.async_get(entity_id).aliases, *settings["aliases"]]
    if "area" in settings:
        changes["area_id"] = area_registry.async_get(hass).async_get_or_create(settings["area"]).id
    if settings.get("hidden"):
        changes["hidden_by"] = entity_registry.RegistryEntryHider.USER
    registry.async_update_entity(entity_id, **changes)
    if "exposed" in settings:
        async_expose_entity(hass, "conversation", entity_id, settings["exposed"])


def _map_vacuum_areas(hass, vacuum_ids):
    """Give each vacuum one segment per area, with the area's name as its id."""
    mapping = {area.id: [area.name] for area in area_registry.async_get(hass).async_list_areas()}
    for entity_id in vacuum_ids:
        entity_registry.async_get(hass).async_update_entity_options(
            entity_id, "vacuum", {"area_mapping": mapping}
        )


def _register_reset_service(hass, entities):
    areas = area_registry.async_get(hass)
    initial_area_ids = {area.id for area in areas.async_list_areas()}
    # This call also stores Home Assistant's default exposure in each registry entry.
    initial_exposure = {
        entity_id: async_should_expose(hass, "conversation", entity_id) for entity_id in entities
    }

    async def reset_home(call):
        for entity_id, entity in entities.items():
            entity.reset_attributes(call.data["initial_attributes"].get(entity_id, {}))
            is_exposed = initial_exposure[entity_id] or entity_id in call.data["exposed_entities"]
            async_expose_entity(hass, "conversation", entity_id, is_exposed)
        for area_id in {area.id for area in areas.async_list_areas()} - initial_area_ids:
            areas.async_delete(area_id)
        if area_name := call.data["empty_area"]:
            areas.async_create(area_name)

    hass.services.async_register(DOMAIN, "reset", reset_home)
