"""States, registries and service descriptions in memory. No I/O: `Synchronizer` supplies the data."""

from collections.abc import Callable, Iterable
from itertools import count
from sys import intern
from typing import Any
from zoneinfo import ZoneInfo

from addon_core.json_tree import JsonObject
from hass_mcp.hass.models import DeviceEntry, Entity, Grouping, RegistryEntry
from hass_mcp.hass.redaction import StateRedactor
from hass_mcp.hass.state_counts import StateCounts

type EntityBuckets = dict[Any, dict[str, Entity]]

_MAX_INTERNED_LENGTH = 23
"""Short attribute values (units, device classes, modes) repeat across thousands of entities."""


class Mirror:
    """Home Assistant's current state, unfiltered, with secrets already redacted."""

    def __init__(self, config: JsonObject, redactor: StateRedactor) -> None:
        self.config = config
        self.services: dict[str, dict[str, JsonObject]] = {}
        self.entities: dict[str, Entity] = {}
        self.by_domain: EntityBuckets = {}
        self.by_area: EntityBuckets = {}
        self.by_device: EntityBuckets = {}
        self.state_counts: dict[str, StateCounts] = {}
        self.unregistered: dict[str, Entity] = {}
        self.devices: dict[str, DeviceEntry] = {}
        self.areas: dict[str, Grouping] = {}
        self.floors: dict[str, Grouping] = {}
        self.labels: dict[str, Grouping] = {}
        self.dirty_entity_ids: set[str] = set()
        """Entities whose attributes, names or area changed. The name index drains this set."""
        self.listeners: set[Callable[[], None]] = set()
        self._redactor = redactor
        self._sequence_numbers = count()

    @property
    def time_zone(self) -> ZoneInfo:
        """Home Assistant's time zone."""
        return ZoneInfo(self.config["time_zone"])

    def get_groupings(self, registry_type: str) -> dict[str, Grouping]:
        """Return the entries of the `area`, `floor` or `label` registry by id."""
        return {"area": self.areas, "floor": self.floors, "label": self.labels}[registry_type]

    def get_device(self, entity: Entity) -> DeviceEntry | None:
        """Return the device that `entity` belongs to."""
        if entity.entry and entity.entry.device_id:
            return self.devices.get(entity.entry.device_id)
        return None

    def notify_listeners(self) -> None:
        """Tell `listeners` that the mirror has changed."""
        for listener in self.listeners:
            listener()

    def apply_states(self, event: JsonObject) -> None:
        """Apply one event of `subscribe_entities`: additions (`a`), changes (`c`) and removals (`r`)."""
        for entity_id, compressed_state in event.get("a", {}).items():
            self._add_entity(entity_id, compressed_state)
        for entity_id, diff in event.get("c", {}).items():
            if entity := self.entities.get(entity_id):
                self._apply_diff(entity, diff)
        for entity_id in event.get("r", ()):
            self._remove_entity(entity_id)
        self.notify_listeners()

    def set_entries(self, payloads: dict[str, JsonObject | None]) -> None:
        """Apply a result of `config/entity_registry/get_entries`."""
        for entity_id, payload in payloads.items():
            entity = self.entities.get(entity_id)
            if entity is None:
                continue
            self._unindex_entity(entity)
            entity.entry = RegistryEntry.parse(payload) if payload else None
            if entity.entry:
                entity.exposed = entity.entry.exposed
                self.unregistered.pop(entity_id, None)
            elif entity_id not in self.unregistered:
                entity.exposed = False
                self.unregistered[entity_id] = entity
            self._index_entity(entity)

    def set_exposed(self, exposure: dict[str, dict[str, bool]]) -> None:
        """Set the exposure of the entities that have no registry entry to hold it."""
        for entity in self.unregistered.values():
            entity.exposed = exposure.get(entity.id, {}).get("conversation", False)

    def set_devices(self, payloads: Iterable[JsonObject]) -> None:
        """Replace the device registry, and reindex the entities of the devices that changed."""
        old_devices = self.devices
        self.devices = {device.id: device for device in map(DeviceEntry.parse, payloads)}
        changed_ids = {
            device_id
            for device_id in old_devices.keys() | self.devices.keys()
            if old_devices.get(device_id) != self.devices.get(device_id)
        }
        changed_ids |= {device.id for device in self.devices.values() if device.parent_id in changed_ids}
        for device_id in changed_ids:
            for entity in list(self.by_device.get(device_id, {}).values()):
                self._unindex_entity(entity)
                self._index_entity(entity)

    def set_groupings(self, registry_type: str, payloads: Iterable[JsonObject]) -> None:
        """Replace the `area`, `floor` or `label` registry."""
        entries = [Grouping.parse(registry_type, payload) for payload in payloads]
        entries_by_id = {entry.id: entry for entry in entries}
        if registry_type == "area":
            for area in entries:
                if self.areas.get(area.id) != area:
                    self.dirty_entity_ids.update(self.by_area.get(area.id, ()))
            self.areas = entries_by_id
        elif registry_type == "floor":
            self.floors = entries_by_id
        else:
            self.labels = entries_by_id

    def _add_entity(self, entity_id: str, compressed_state: JsonObject) -> None:
        self._remove_entity(entity_id)
        domain = intern(entity_id.partition(".")[0])
        attributes = _intern_values(compressed_state["a"])
        self._redactor.redact_attributes(entity_id, attributes)
        entity = Entity(
            id=entity_id,
            domain=domain,
            state=compressed_state["s"],
            attributes=attributes,
            last_changed=compressed_state["lc"],
            last_updated=compressed_state.get("lu") or compressed_state["lc"],
            context=compressed_state["c"],
            sequence_number=next(self._sequence_numbers),
        )
        self._redactor.redact_state(entity)
        self.entities[entity_id] = self.unregistered[entity_id] = entity
        self.by_domain.setdefault(domain, {})[entity_id] = entity
        if domain not in self.state_counts:
            self.state_counts[domain] = StateCounts()
        self.state_counts[domain].add_entity(entity)
        self._index_entity(entity)

    def _apply_diff(self, entity: Entity, diff: JsonObject) -> None:
        additions = diff["+"]
        old_state, old_attributes = entity.state, entity.attributes
        if "a" in additions or "-" in diff:
            added_attributes = additions.get("a", {})
            self._redactor.redact_attributes(entity.id, added_attributes)
            entity.attributes = old_attributes | added_attributes
            for key in diff.get("-", {}).get("a", ()):
                entity.attributes.pop(key, None)
            self.dirty_entity_ids.add(entity.id)
        entity.state = additions.get("s", old_state)
        self._redactor.redact_state(entity)
        self.state_counts[entity.domain].update_entity(entity, old_state, old_attributes)
        if "lc" in additions:
            entity.last_changed = entity.last_updated = additions["lc"]
        entity.last_updated = additions.get("lu", entity.last_updated)
        if context := additions.get("c"):
            entity.context = _merge_context(entity.context, context)

    def _remove_entity(self, entity_id: str) -> None:
        if entity := self.entities.pop(entity_id, None):
            _remove_from_bucket(self.by_domain, entity.domain, entity_id)
            self.state_counts[entity.domain].remove_entity(entity)
            self.unregistered.pop(entity_id, None)
            self._unindex_entity(entity)
            self._redactor.forget_entity(entity_id)
            self.dirty_entity_ids.add(entity_id)

    def _index_entity(self, entity: Entity) -> None:
        entity.area_id = entity.entry.area_id if entity.entry else None
        if entity.area_id is None and (device := self.get_device(entity)):
            entity.area_id = device.area_id or self.devices.get(device.parent_id or "", device).area_id
        self.by_area.setdefault(entity.area_id, {})[entity.id] = entity
        if entity.entry and entity.entry.device_id:
            self.by_device.setdefault(entity.entry.device_id, {})[entity.id] = entity
        self.dirty_entity_ids.add(entity.id)

    def _unindex_entity(self, entity: Entity) -> None:
        _remove_from_bucket(self.by_area, entity.area_id, entity.id)
        if entity.entry and entity.entry.device_id:
            _remove_from_bucket(self.by_device, entity.entry.device_id, entity.id)


def _intern_values(attributes: JsonObject) -> JsonObject:
    interned = dict(attributes)
    for key, value in attributes.items():
        if type(value) is str and key != "friendly_name" and len(value) <= _MAX_INTERNED_LENGTH:
            interned[key] = intern(value)
    return interned


def _remove_from_bucket(buckets: EntityBuckets, key: str | None, entity_id: str) -> None:
    del buckets[key][entity_id]
    if not buckets[key]:
        del buckets[key]


def _merge_context(old_context: str | JsonObject, diff: str | JsonObject) -> str | JsonObject:
    """A context is a bare id until it has a user or a parent, and a diff has only the changed keys."""
    if isinstance(old_context, str) and isinstance(diff, str):
        return diff
    return _expand_context(old_context) | _expand_context(diff)


def _expand_context(context: str | JsonObject) -> JsonObject:
    return {"id": context} if isinstance(context, str) else context
