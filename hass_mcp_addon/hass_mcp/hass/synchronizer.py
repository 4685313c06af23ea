"""Load the mirror over one connection, and keep it in step with the registries."""

import asyncio
import logging
import time
from functools import partial
from itertools import batched
from typing import Any

from addon_core.errors import PermissionDeniedError
from addon_core.json_tree import JsonObject
from hass_mcp.hass.entity_entries import fetch_entity_entries, fetch_partial_entries
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.mirror import Mirror
from hass_mcp.hass.websocket import EventListener, WebSocketConnection

_LOGGER = logging.getLogger(__name__)

_ENTRY_BATCH_SIZE = 100
"""Registry entries are large. Small batches limit peak memory and keep both event loops responsive."""

_REFRESH_DEBOUNCE = 0.25

_COMMAND_BY_SECTION = {
    "config": "get_config",
    "services": "get_services",
    **{name: f"config/{name}_registry/list" for name in ("area", "floor", "label", "device")},
}
_SECTION_BY_EVENT_TYPE = {
    "area_registry_updated": "area",
    "floor_registry_updated": "floor",
    "label_registry_updated": "label",
    "device_registry_updated": "device",
    "service_registered": "services",
    "service_removed": "services",
    "core_config_updated": "config",
    "component_loaded": "config",
}


class Synchronizer:
    """Registry events carry old values, so each marks a section of the mirror as stale, to be fetched."""

    def __init__(self, connection: WebSocketConnection, mirror: Mirror) -> None:
        self.connection = connection
        self.mirror = mirror
        self.is_admin = True
        self.exposure_fetched_at = 0.0
        self._stale_sections = {*_SECTION_BY_EVENT_TYPE.values(), "exposure"}
        self._stale_entity_ids: dict[str, None] = {}
        self._refresh_requested = asyncio.Event()
        self._refresh_lock = asyncio.Lock()

    @property
    def is_stale(self) -> bool:
        """Whether an event has been received that the mirror does not reflect yet."""
        return self._refresh_requested.is_set() or self._refresh_lock.locked()

    async def load_mirror(self) -> None:
        """Subscribe to states and registry events, and fetch every section."""
        listeners: dict[str, EventListener] = {
            event_type: partial(self._on_section_event, section)
            for event_type, section in _SECTION_BY_EVENT_TYPE.items()
        }
        listeners["entity_registry_updated"] = self._on_entity_registry_event
        await asyncio.gather(
            *(
                self.connection.subscribe("subscribe_events", {"event_type": event_type}, listener)
                for event_type, listener in listeners.items()
            )
        )
        await self.connection.subscribe("subscribe_entities", {}, self._on_states_event)
        # Messages keep their order, so the snapshot has arrived by the time the ping is answered.
        await self.connection.send_command("ping")
        await self.refresh_stale()

    async def run_refresh_loop(self) -> None:
        """Refresh stale sections in the background until cancelled."""
        while True:
            await self._refresh_requested.wait()
            await self.refresh_stale()
            # A loading integration fires hundreds of events. A caller still refreshes without this delay.
            await asyncio.sleep(_REFRESH_DEBOUNCE)

    def mark_stale(self, section: str) -> None:
        """Schedule `section` to be fetched again."""
        self._stale_sections.add(section)
        self._refresh_requested.set()

    async def refresh_stale(self) -> None:
        """Return once the mirror reflects every event received so far."""
        async with self._refresh_lock:
            self._refresh_requested.clear()
            sections, self._stale_sections = self._stale_sections, set()
            entity_ids, self._stale_entity_ids = self._stale_entity_ids, {}
            try:
                await self._fetch_sections(sections, list(entity_ids))
            except BaseException:  # After a cancelled call the sections are still stale.
                self._stale_sections |= sections
                self._stale_entity_ids |= entity_ids
                self._refresh_requested.set()
                raise
            self.mirror.notify_listeners()

    def _on_section_event(self, section: str, _event: JsonObject) -> None:
        self.mark_stale(section)

    def _on_entity_registry_event(self, event: JsonObject) -> None:
        self._stale_entity_ids[event["data"]["entity_id"]] = None
        self._refresh_requested.set()

    def _on_states_event(self, event: JsonObject) -> None:
        if "a" in event:
            self._stale_entity_ids |= dict.fromkeys(event["a"])
            self._refresh_requested.set()
        self.mirror.apply_states(event)

    async def _fetch_sections(self, sections: set[str], entity_ids: list[str]) -> None:
        for section, command_type in _COMMAND_BY_SECTION.items():
            if section not in sections:
                continue
            try:
                self._apply_section(section, await self.connection.send_command(command_type))
            except RequestRejectedError as error:  # The other sections are still worth serving.
                _LOGGER.warning("Home Assistant failed %s: %s", command_type, error)
        await self._fetch_entries(entity_ids)
        if "exposure" in sections or any(entity_id in self.mirror.unregistered for entity_id in entity_ids):
            self.exposure_fetched_at = time.monotonic()
            self.mirror.set_exposed(await self._fetch_exposure())

    def _apply_section(self, section: str, result: Any) -> None:
        match section:
            case "config":
                self.mirror.config = result
            case "services":
                self.mirror.services = result
            case "device":
                self.mirror.set_devices(result)
            case _:
                self.mirror.set_groupings(section, result)

    async def _fetch_entries(self, entity_ids: list[str]) -> None:
        send_command = self.connection.send_command
        unserializable_ids: set[str] = set()
        for batch in batched(entity_ids, _ENTRY_BATCH_SIZE, strict=False):
            entries = await fetch_entity_entries(send_command, batch)
            self.mirror.set_entries(entries)
            unserializable_ids |= set(batch) - entries.keys()
        if unserializable_ids:
            _LOGGER.warning(
                "Home Assistant cannot serialize the registry entries of %s. Their aliases are ignored.",
                ", ".join(sorted(unserializable_ids)),
            )
            exposure = await self._fetch_exposure()
            self.mirror.set_entries(await fetch_partial_entries(send_command, unserializable_ids, exposure))

    async def _fetch_exposure(self) -> JsonObject:
        """Return the exposure settings by entity id. They are empty unless `is_admin`."""
        if not self.is_admin:
            return {}
        try:
            result = await self.connection.send_command("homeassistant/expose_entity/list")
        except PermissionDeniedError:
            self.is_admin = False
            _LOGGER.warning(
                "HA_TOKEN is not the token of an administrator. Editing, traces and the log are unavailable, "
                "and entities without a unique id count as not exposed."
            )
            return {}
        exposure: JsonObject = result["exposed_entities"]
        return exposure
