"""Build the home of home.yaml. Registries are filled at the first start only, so edits outlive a restart."""

import asyncio
import json
from datetime import timedelta
from pathlib import Path

from homeassistant.components.homeassistant.exposed_entities import async_expose_entity, async_should_expose
from homeassistant.const import EVENT_HOMEASSISTANT_STARTED
from homeassistant.helpers import (
    area_registry,
    device_registry,
    entity_registry,
    floor_registry,
    label_registry,
)
from homeassistant.util import slugify
from homeassistant.util.yaml import load_yaml

from .actions import register_actions
from .base import get_home
from .devices import DEVICES
from .filler import add_filler_entities

DOMAIN = "test_home"
HOME_SPEC = load_yaml(Path(__file__).with_name("home.yaml"))
OTHER_ENTITY_COUNT = 58  # about as many as the other integrations add


def make_platform_setup(domain):
    """Return the `async_setup_entry` of the platform `domain`."""

    async def add_entities(hass, entry, async_add_entities):
        async_add_entities([entity for entity in get_home(hass).entities if entity.platform_domain == domain])

    return add_entities


async def async_setup_entry(hass, entry):
    """Create the devices and entities, and at the first start the registries and accounts."""
    accounts = Path(hass.config.path("accounts.json"))
    first_start = not await hass.async_add_executor_job(accounts.exists)
    add_filler_entities(
        HOME_SPEC, entry.data["size"] - len(HOME_SPEC["entities"]) - OTHER_ENTITY_COUNT, entry.data["seed"]
    )
    if first_start:
        _create_floors_areas_and_labels(hass)
    devices = _create_devices(hass, entry, first_start)
    for entity_id, spec in HOME_SPEC["entities"].items():
        domain = entity_id.partition(".")[0]
        entity = DEVICES[domain](entity_id, spec)
        entity.platform_domain = domain
        entity._attr_device_info = devices.get(spec.get("device"))
        get_home(hass).entities.append(entity)
    await hass.config_entries.async_forward_entry_setups(entry, list(DEVICES))
    register_actions(hass, HOME_SPEC["reset"])

    async def finish_first_start(_event):
        await _update_registry_entries(hass, HOME_SPEC["others"])
        text = json.dumps(await _create_accounts(hass, entry.data["password"]))
        await hass.async_add_executor_job(accounts.with_suffix(".new").write_text, text)
        await hass.async_add_executor_job(accounts.with_suffix(".new").rename, accounts)

    if first_start:
        await _update_registry_entries(hass, HOME_SPEC["entities"])
        hass.bus.async_listen_once(EVENT_HOMEASSISTANT_STARTED, finish_first_start)
    return True


async def async_remove_config_entry_device(hass, entry, device):
    """Allow the removal of any device."""
    return True


def _create_floors_areas_and_labels(hass):
    for floor in HOME_SPEC["floors"]:
        aliases = set(floor.get("aliases", ()))
        floor_registry.async_get(hass).async_create(floor["name"], level=floor.get("level"), aliases=aliases)
    for area in HOME_SPEC["areas"]:
        floor_id = area.get("floor_id") or slugify(area.get("floor")) or None
        aliases = set(area.get("aliases", ()))
        area_registry.async_get(hass).async_create(area["name"], floor_id=floor_id, aliases=aliases)
    for label in HOME_SPEC["labels"]:
        label_registry.async_get(hass).async_create(label)


def _create_devices(hass, entry, first_start):
    registry = device_registry.async_get(hass)
    ids, infos = {}, {}
    for key, spec in HOME_SPEC["devices"].items():
        info = {"identifiers": {(DOMAIN, key)}, "name": spec["name"]}
        if "parent" in spec:
            infos[key] = device_registry.ChildDeviceInfo(**info, parent_device_id=ids[spec["parent"]])
            continue
        infos[key] = device_registry.DeviceInfo(**info, manufacturer="Test", model=key)
        ids[key] = registry.async_get_or_create(config_entry_id=entry.entry_id, **info).id
        if first_start:
            registry.async_update_device(ids[key], area_id=spec["area"])
    return infos


async def _update_registry_entries(hass, specs):
    registry = entity_registry.async_get(hass)
    for entity_id, spec in specs.items():
        await asyncio.sleep(0)
        if registry.async_get(entity_id):
            registry.async_update_entity(
                entity_id,
                area_id=slugify(spec.get("area")) or None,
                aliases=[entity_registry.COMPUTED_NAME, *spec.get("aliases", ())],
                labels=set(spec.get("labels", ())),
            )
        if spec.get("filler"):
            # Stores the default now: at start-up, a large home would pass the limit of 10,000 queued events.
            async_should_expose(hass, "conversation", entity_id)
        else:
            async_expose_entity(hass, "conversation", entity_id, spec.get("exposed", True))


async def _create_accounts(hass, password):
    accounts = {}
    for name, group in (("admin", "system-admin"), ("user", "system-users")):
        user = await hass.auth.async_create_user(name.title(), group_ids=[group])
        refresh_token = await hass.auth.async_create_refresh_token(
            user,
            client_name="tests",
            token_type="long_lived_access_token",
            access_token_expiration=timedelta(days=30),
        )
        accounts[name] = {"id": user.id, "token": hass.auth.async_create_access_token(refresh_token)}
        if password:
            provider = hass.auth.get_auth_provider("homeassistant", None)
            await provider.async_add_auth(name, password)
            await hass.auth.async_link_user(
                user, await provider.async_get_or_create_credentials({"username": name})
            )
    return accounts
