"""The services that tests control the home with, and `hassio` services that only record their calls."""

import asyncio
import logging
from unittest.mock import patch

from homeassistant.components import recorder
from homeassistant.core import SupportsResponse
from homeassistant.helpers import device_registry, entity_platform, entity_registry, issue_registry

from .base import get_home
from .devices import DEVICES

HASSIO_SERVICES = """
    addon_start addon_restart addon_stdin addon_stop app_start app_restart app_stdin app_stop host_reboot
    host_shutdown backup_full backup_partial restore_full restore_partial mount_reload
""".split()  # noqa: SIM905
RECORDER_BATCH_SIZE = 100


class Actions:
    """Each public method is a `test_home` service. `HassApi` documents them."""

    def __init__(self, hass, reset_steps):
        self._hass = hass
        self._home = get_home(hass)
        self._reset_steps = reset_steps

    async def reset(self):
        for action, data in self._reset_steps:
            await self._hass.services.async_call(*action.split("."), dict(data), blocking=True)
        self._home.calls.clear()
        await self.release()
        for entity in self._home.entities:
            entity.reset()

    async def release(self):
        self._home.released.set()
        self._home.released = asyncio.Event()

    async def calls(self):
        return {"calls": self._home.calls}

    async def change(self, entity, attributes):
        next(device for device in self._home.entities if device.entity_id == entity).change(attributes)

    async def burst(self, count, entity, padding, per_second, at_once):
        for index in range(count):
            self._hass.states.async_set(
                entity, str(index), {"padding": f"{index:>{padding}}"} if padding else {}
            )
            if not at_once:
                await asyncio.sleep(1 / per_second if per_second else 0)

    async def record(self, entity, rows, attributes):
        for index, (timestamp, state) in enumerate(rows):
            self._hass.states.async_set(entity, str(state), attributes, timestamp=timestamp)
            # A commit of many states of one entity takes much longer than several small commits.
            if index % RECORDER_BATCH_SIZE == 0:
                await self.flush()
        await self.flush()
        # The recorder returns no history from before its oldest known state.
        states = recorder.get_instance(self._hass).states_manager
        states._oldest_ts = min(states.oldest_ts, rows[0][0])

    async def play(self, changes):
        for entity, state, attributes, pause in changes:
            if state is None:
                self._hass.states.async_remove(entity)
            else:
                self._hass.states.async_set(entity, state, attributes)
            await asyncio.sleep(pause)
        await self.flush()

    async def flush(self):
        await recorder.get_instance(self._hass).async_block_till_done()

    async def log(self, message, level, logger, traceback, count):
        for _ in range(count):
            try:
                raise RuntimeError(traceback)
            except RuntimeError:
                logging.getLogger(logger).log(
                    getattr(logging, level.upper()), message, exc_info=bool(traceback)
                )

    async def addon_switch(self, name):
        entry = entity_registry.async_get(self._hass).async_get_or_create(
            "switch", "hassio", name, suggested_object_id=name
        )
        self._hass.states.async_set(entry.entity_id, "on")

    async def malformed_entries(self):
        """Add a device named 42 and its switch, whose unique id JSON cannot represent."""
        devices, entities = device_registry.async_get(self._hass), entity_registry.async_get(self._hass)
        config_entry = self._hass.config_entries.async_entries("test_home")[0]
        # Home Assistant validates new names, but not those that it loads from storage.
        with patch.object(device_registry, "_validate_str", lambda _name, value: value):
            device = devices.async_get_or_create(
                config_entry_id=config_entry.entry_id, identifiers={("test_home", "malformed")}, name=42
            )
        entities.async_get_or_create(
            "switch", "test_home", b"bytes", suggested_object_id="malformed", device_id=device.id
        )
        self._hass.states.async_set("switch.malformed", "on")

    async def add_device(self, key, info, entities):
        platforms = {
            platform.domain: platform
            for platform in entity_platform.async_get_platforms(self._hass, "test_home")
        }
        for entity_id, spec in entities.items():
            domain = entity_id.partition(".")[0]
            entity = DEVICES[domain](entity_id, spec)
            entity._attr_device_info = device_registry.DeviceInfo(identifiers={("test_home", key)}, **info)
            await platforms[domain].async_add_entities([entity])
        return {"device_id": entity_registry.async_get(self._hass).async_get(entity_id).device_id}

    async def repair(self, issue_id, present):
        if present:
            issue_registry.async_create_issue(
                self._hass,
                "test_home",
                issue_id,
                is_fixable=False,
                severity="warning",
                translation_key=issue_id,
            )
        else:
            issue_registry.async_delete_issue(self._hass, "test_home", issue_id)


def register_actions(hass, reset_steps):
    """Register the `test_home` and `hassio` services."""
    actions = Actions(hass, reset_steps)

    async def dispatch_call(call):
        return await getattr(actions, call.service)(**call.data) or {}

    async def record_call(call):
        get_home(hass).calls.append({"entity_id": "hassio", "method": call.service, "data": dict(call.data)})

    for name in vars(Actions):
        if not name.startswith("_"):
            hass.services.async_register(
                "test_home", name, dispatch_call, supports_response=SupportsResponse.OPTIONAL
            )
    for name in HASSIO_SERVICES:
        hass.services.async_register("hassio", name, record_call)
