"""Home Assistant as one caller may see and use it."""

import asyncio
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

from addon_core.entity_ids import MAX_ENTITY_ID_LENGTH
from addon_core.errors import AddonError, NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from addon_core.suggestions import format_suggestion
from hass_mcp.access.config_files import ConfigFiles
from hass_mcp.access.permissions import check_permission
from hass_mcp.access.scoped_devices import ScopedDevices
from hass_mcp.access.scoped_index import ScopedIndex
from hass_mcp.access.scoped_transport import ScopedTransport
from hass_mcp.hass.api import HomeAssistantApi
from hass_mcp.hass.client import HomeAssistantClient
from hass_mcp.hass.mirror import Mirror
from hass_mcp.hass.models import DeviceEntry, Entity, Grouping
from hass_mcp.hass.state_counts import StateCounts
from hass_mcp.indexes.names import NameIndex

EXPOSE_HINT = "Only what is exposed to Assist can be reached: Settings > Voice assistants > Expose."
_EXPOSURE_MAX_AGE = 1
_EXPOSURE_LIST_MAX_AGE = 10


class ScopedClient:
    """The only source of entities and API calls. Without `READ_ALL`, only exposed entities are visible."""

    def __init__(
        self,
        hass: HomeAssistantClient,
        get_name_index: Callable[[], NameIndex],
        permissions: Permission,
        *,
        allow_dangerous: bool,
    ) -> None:
        self._hass = hass
        self._get_name_index = get_name_index
        self.permissions = permissions
        self.is_restricted = Permission.READ_ALL not in permissions
        self.allow_dangerous = allow_dangerous
        self.caller_input: Any = None
        """The arguments of the tool call, for `redact_secrets` to recognize the caller's own text."""

    @property
    def _mirror(self) -> Mirror:
        return self._hass.synchronizer.mirror

    # Permissions and the connection

    @property
    def api(self) -> HomeAssistantApi:
        """Home Assistant's API, limited to this caller's permissions."""
        return HomeAssistantApi(ScopedTransport(self._hass, self.permissions, self.get_entity))

    @cached_property
    def config_files(self) -> ConfigFiles | None:
        """The configuration directory, if there is one. Like the config API, it is for administrators."""
        if self._hass.config_directory is None or not self.is_admin:
            return None
        return ConfigFiles(self._hass.config_directory, self.permissions, self.config["version"])

    @property
    def is_admin(self) -> bool:
        """Whether the server's own token belongs to an administrator."""
        return self._hass.synchronizer.is_admin

    @property
    def has_supervisor(self) -> bool:
        """Whether the server runs as an add-on."""
        return self._hass.supervisor is not None

    def require_permission(self, permission: Permission) -> None:
        """Raise `PermissionDeniedError` unless this caller has `permission`."""
        check_permission(self.permissions, permission)

    def create_alias_editor(self) -> ScopedClient:
        """Return a client with all permissions, only for `add_alias` to save an alias that it has checked."""
        self.require_permission(Permission.OPERATE)
        editor = ScopedClient(self._hass, self._get_name_index, ~Permission(0), allow_dangerous=False)
        editor.caller_input = self.caller_input
        return editor

    def create_policy_client(self) -> ScopedClient:
        """Return a read-only client that sees unexposed entities. Only for the safety policy's decisions."""
        permissions = Permission.READ_EXPOSED | Permission.READ_ALL
        return ScopedClient(self._hass, self._get_name_index, permissions, allow_dangerous=False)

    def require_connection(self) -> None:
        """Raise `UnavailableError` if the connection to Home Assistant is lost."""
        self._hass.require_connection()

    async def refresh_mirror(self) -> None:
        """Wait until the mirror has every registry change that Home Assistant has announced."""
        await self._hass.wait_until_ready()
        synchronizer = self._hass.synchronizer
        exposure_age = time.monotonic() - synchronizer.exposure_fetched_at
        if self.is_restricted and exposure_age > _EXPOSURE_MAX_AGE:
            unregistered = synchronizer.mirror.unregistered
            await self.refresh_exposure(unregistered.values())
            if exposure_age > _EXPOSURE_LIST_MAX_AGE and unregistered:
                self.invalidate_exposure()  # Finds newly exposed entities without delaying this call.

    async def refresh_exposure(self, entities: Iterable[Entity]) -> None:
        """Fetch exposure again if one of `entities` has no registry entry: no event reports its change."""
        if self.is_restricted and any(entity.exposed and entity.entry is None for entity in entities):
            self.invalidate_exposure()
            await self._hass.synchronizer.refresh_stale()

    def invalidate_exposure(self) -> None:
        """Mark the exposure of entities without a registry entry as stale."""
        self._hass.synchronizer.mark_stale("exposure")

    async def wait_until(self, condition: Callable[[], object], timeout: float) -> bool:
        """Wait until the mirror meets `condition`. Return false after `timeout` seconds."""
        if condition():
            return True
        mirror_changed = asyncio.Event()
        listeners = self._mirror.listeners
        listeners.add(mirror_changed.set)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    while not condition():
                        mirror_changed.clear()
                        await mirror_changed.wait()
        finally:
            listeners.discard(mirror_changed.set)
        return bool(condition())

    # Entities

    @property
    def index(self) -> ScopedIndex:
        """Lookups of visible entities by name, text and state."""
        return ScopedIndex(self._get_name_index(), self.filter_exposed)

    @property
    def logical_devices(self) -> ScopedDevices:
        """Lookups of the visible logical devices."""
        return ScopedDevices(self._get_name_index().get_devices(), is_restricted=self.is_restricted)

    def filter_exposed(self, entities: Collection[Entity]) -> Collection[Entity]:
        """Return those of `entities` that are visible to this caller."""
        if self.is_restricted:
            return [entity for entity in entities if entity.exposed]
        return entities

    def get_entities(self, domain: str | None = None) -> Collection[Entity]:
        """Return the visible entities of `domain`, or of all domains."""
        if domain is None:
            return self.filter_exposed(self._mirror.entities.values())
        return self.filter_exposed(self._mirror.by_domain.get(domain, {}).values())

    def get_area_entities(self, area_id: str | None) -> Collection[Entity]:
        """Return the visible entities of an area. `None` selects those without an area."""
        return self.filter_exposed(self._mirror.by_area.get(area_id, {}).values())

    def get_entities_by_area(self) -> dict[str | None, Collection[Entity]]:
        """Return the visible entities by area id, for the areas that have any."""
        return {
            area_id: entities
            for area_id in self._mirror.by_area
            if (entities := self.get_area_entities(area_id))
        }

    def get_device_entities(self, device_id: str | None) -> Collection[Entity]:
        """Return the visible entities of a device."""
        return self.filter_exposed(self._mirror.by_device.get(device_id, {}).values())

    def get_domains(self) -> list[str]:
        """Return the domains that have a visible entity."""
        return [
            domain
            for domain, entities in self._mirror.by_domain.items()
            if not self.is_restricted or any(entity.exposed for entity in entities.values())
        ]

    def is_entity_domain(self, domain: str) -> bool:
        """Return whether any entity, visible or not, has `domain`."""
        return domain in self._mirror.by_domain

    def get_state_counts(self, domain: str) -> StateCounts:
        """Count the states and attribute names of the visible entities of `domain`."""
        if not self.is_restricted and domain in self._mirror.state_counts:
            return self._mirror.state_counts[domain]
        return StateCounts(self.get_entities(domain))

    def find_entity(self, entity_id: str) -> Entity | None:
        """Return the entity if it exists and is visible."""
        entity = self._mirror.entities.get(entity_id.strip().lower())
        if entity and (entity.exposed or not self.is_restricted):
            return entity
        return None

    def get_entity(self, entity_id: str) -> Entity:
        """Return the entity or raise `NotFoundError`, which is the same for unexposed and missing ones."""
        if entity := self.find_entity(entity_id):
            return entity
        requested_id = entity_id.strip().lower()[:MAX_ENTITY_ID_LENGTH]
        same_name = self.filter_exposed(self._get_name_index().find_by_name(entity_id[:MAX_ENTITY_ID_LENGTH]))
        if same_name:
            hint = f" The id of that name is {' or '.join(entity.id for entity in list(same_name)[:3])}."
        else:
            candidates = self.get_entities(requested_id.partition(".")[0]) or self.get_entities()
            hint = format_suggestion(requested_id, (entity.id for entity in candidates), limit=2)
        raise self.make_not_found_error(f"There is no entity {requested_id}, or it is disabled.{hint}")

    def is_unexposed(self, entity_id: str) -> bool:
        """Return whether `entity_id` exists but is not visible, so that a reply must not name it."""
        return entity_id in self._mirror.entities and self.find_entity(entity_id) is None

    def get_affected_members(self, group: Entity) -> list[Entity]:
        """Return the direct members of `group`, including unexposed ones.

        A service call on a group reaches them all, so the safety policy and verification need them all.
        Pass the result through `filter_exposed` before targeting or serializing it.
        """
        entities = self._mirror.entities
        return [entities[member_id] for member_id in group.member_ids if member_id in entities]

    def get_scene_members(self, scene: Entity) -> list[Entity]:
        """Return the entities that `scene` sets, including unexposed ones. Only for the safety policy."""
        entities = self._mirror.entities
        member_ids = scene.attributes.get("entity_id") or ()
        return [entities[member_id] for member_id in member_ids if member_id in entities]

    def find_tts_entity_id(self) -> str | None:
        """Return the text-to-speech engine for announcements, exposed or not. A reply must not name it."""
        engines = [engine for engine in self._mirror.by_domain.get("tts", {}).values() if engine.is_available]
        # Home Assistant prefers its cloud too.
        cloud_engines = [engine for engine in engines if engine.entry and engine.entry.platform == "cloud"]
        return next((engine.id for engine in cloud_engines or engines), None)

    def make_not_found_error(self, message: str, **details: Any) -> AddonError:
        """Return a `NotFoundError` that mentions exposure if this caller is limited by it."""
        if self.is_restricted:
            message += f" {EXPOSE_HINT}"
            if not self.is_admin:
                message += " HA_TOKEN is not an administrator's, which hides entities without a unique id."
        return NotFoundError(message, **details)

    # Registries and the core configuration

    @property
    def config(self) -> Mapping[str, Any]:
        """The result of `get_config`."""
        return self._mirror.config

    @property
    def services(self) -> Mapping[str, Mapping[str, JsonObject]]:
        """Service descriptions by domain and service name."""
        return self._mirror.services

    @property
    def devices(self) -> Mapping[str, DeviceEntry]:
        """Device registry entries by id."""
        return self._mirror.devices

    @property
    def areas(self) -> Mapping[str, Grouping]:
        """Area registry entries by id."""
        return self._mirror.areas

    @property
    def floors(self) -> Mapping[str, Grouping]:
        """Floor registry entries by id."""
        return self._mirror.floors

    def get_groupings(self, registry_type: str) -> Mapping[str, Grouping]:
        """Return the entries of the `area`, `floor` or `label` registry by id."""
        return self._mirror.get_groupings(registry_type)

    def get_device(self, entity: Entity) -> DeviceEntry | None:
        """Return the device that `entity` belongs to."""
        return self._mirror.get_device(entity)

    def get_area_name(self, entity: Entity) -> str | None:
        """Return the name of the area that `entity` is in."""
        area = self._mirror.areas.get(entity.area_id or "")
        return area.name if area else None

    @cached_property
    def time_zone(self) -> ZoneInfo:
        """Home Assistant's time zone."""
        return self._mirror.time_zone

    def format_local_time(self, timestamp: float) -> str:
        """Format `timestamp` as ISO 8601 in `time_zone`, in whole seconds."""
        return datetime.fromtimestamp(timestamp // 1, self.time_zone).isoformat()

    # Secrets

    def redact_secrets(self, value: Any, *, echoed: Any = None, match_passwords: bool = True) -> Any:
        """Return a copy of `value` with `***` for each secret. See `StateRedactor.redact_secrets`."""
        return self._hass.redactor.redact_secrets(value, echoed=echoed, match_passwords=match_passwords)

    def may_contain_secret(self, serialized: str) -> bool:
        """Return false if `redact_secrets` would certainly leave the value of this JSON text unchanged."""
        return self._hass.redactor.may_contain_secret(serialized)
