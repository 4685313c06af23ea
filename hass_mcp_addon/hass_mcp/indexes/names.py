"""Indexes of entity names, entity texts and grouping names that follow the mirror's changes."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

lazy from rapidfuzz import fuzz, process

from addon_core.entity_ids import remove_entity_ids
from addon_core.normalization import HAN_PATTERN, make_cached_lookup_key, make_lookup_key
from hass_mcp.hass.mirror import Mirror
from hass_mcp.hass.models import Entity, Grouping
from hass_mcp.indexes.areas import AreaIndex
from hass_mcp.indexes.devices import DeviceIndex
from hass_mcp.indexes.full_text import FullTextIndex
from hass_mcp.language.corrections import iter_preload_steps
from hass_mcp.language.phonetics import PhoneticIndex

BATCH_SIZE = 100
"""The number of changes that are indexed without yielding to the event loop."""

_MAX_ATTRIBUTE_LENGTH = 255

_DEVICE_COST = 10
"""Building a device takes about as long as indexing this many names."""

_MAX_SIMILAR_NAMES = 200
_MIN_SIMILARITY = 60
_MIN_HAN_SIMILARITY = 50
"""Lower, because one different character in a name of two already halves the score."""
_SUBSTRING_BASE_SCORE = 40
_SUBSTRING_BONUS = 30
_MIN_SUBSTRING_LENGTH = 3


class _IndexEntry(NamedTuple):
    entity: Entity
    keys: tuple[str, ...]


class NameIndex:
    """Unfiltered indexes over `mirror`. Each lookup first applies the pending changes."""

    def __init__(self, mirror: Mirror) -> None:
        self.mirror = mirror
        self._names: PhoneticIndex[Entity] = PhoneticIndex()
        self._areas: AreaIndex | None = None
        self._entries: dict[str, _IndexEntry] = {}
        self._devices = DeviceIndex(mirror)
        self._texts = FullTextIndex()
        self._stale_texts: set[Entity] = set()
        self._groupings: dict[str, tuple[Mapping[str, Grouping], PhoneticIndex[Grouping]]] = {}
        self._preload_steps = self._iter_preload_steps()

    def get_names(self) -> PhoneticIndex[Entity]:
        """Return the entities by their names and aliases."""
        _drain_set(self.mirror.dirty_entity_ids, self._update_names)
        return self._names

    def get_areas(self) -> AreaIndex:
        """Return the areas and floors by the words of their names."""
        areas, floors = self.mirror.areas, self.mirror.floors
        if self._areas is None or self._areas.areas is not areas or self._areas.floors is not floors:
            self._areas = AreaIndex(areas, floors)
        return self._areas

    def get_devices(self) -> DeviceIndex:
        """Return the logical devices."""
        _drain_set(self.mirror.dirty_entity_ids, self._update_names)
        self._rebuild_devices()
        return self._devices

    def _rebuild_devices(self, limit: int | None = None) -> bool:
        self._devices.track_areas()
        self._devices.track_labels()
        return _drain_set(self._devices.stale_source_ids, self._devices.rebuild_source, limit)

    def get_grouping_names(self, registry_type: str) -> PhoneticIndex[Grouping]:
        """Return the entries of the `area`, `floor` or `label` registry by name, alias and id."""
        groupings = self.mirror.get_groupings(registry_type)
        cached = self._groupings.get(registry_type)
        # The mirror replaces the mapping on every change.
        if cached is None or cached[0] is not groupings:
            cached = self._groupings[registry_type] = groupings, _build_grouping_index(groupings)
        return cached[1]

    def find_by_name(self, name: str) -> list[Entity]:
        """Return the entities that have `name` as their name or alias."""
        return self.get_names().get(make_lookup_key(name))

    def find_similar(self, key: str) -> list[Entity]:
        """Return the entities whose name or alias resembles the lookup key `key`, best first."""
        entities_by_name = self.get_names().values_by_key
        names = list(entities_by_name)
        cutoff = _MIN_HAN_SIMILARITY if HAN_PATTERN.search(key) else _MIN_SIMILARITY
        matches = process.extract(
            key, names, scorer=fuzz.ratio, score_cutoff=cutoff, limit=_MAX_SIMILAR_NAMES
        )
        scores = {name: score for name, score, _ in matches}
        for name in names:
            if key in name or (len(name) >= _MIN_SUBSTRING_LENGTH and name in key):
                scores[name] = scores.get(name, _SUBSTRING_BASE_SCORE) + _SUBSTRING_BONUS
        return [*entities_by_name[name] for name in sorted(scores, key=lambda name: -scores[name])]

    def find_containing(self, key: str) -> list[Entity]:
        """Return the entities with the lookup key `key` in their id, names, area or scalar attributes."""
        _drain_set(self.mirror.dirty_entity_ids, self._update_names)
        _drain_set(self._stale_texts, self._update_text)
        return self._texts.find_containing(key)

    def process_pending_updates(self, limit: int) -> bool:
        """Apply up to `limit` pending changes ahead of the next lookup. Return whether there were any."""
        if self._update_devices(limit) or _drain_set(self._stale_texts, self._update_text, limit):
            return True
        if preload := next(self._preload_steps, None):
            preload()
        return preload is not None

    async def process_backlog(self) -> None:
        """Apply a large backlog of changes to names and devices in batches, so that other calls can run."""
        while len(self.mirror.dirty_entity_ids) + len(self._devices.stale_source_ids) > BATCH_SIZE:
            self._update_devices(BATCH_SIZE)
            await asyncio.sleep(0)

    def _update_devices(self, limit: int) -> bool:
        if _drain_set(self.mirror.dirty_entity_ids, self._update_names, limit):
            return True
        return self._rebuild_devices(limit // _DEVICE_COST + 1)

    def _iter_preload_steps(self) -> Iterator[Callable[[], object]]:
        yield self.get_areas
        yield from iter_preload_steps()
        yield self.get_areas().by_name.build_phonetic_keys
        yield self._devices.words.build_phonetic_keys

    def _update_names(self, entity_id: str) -> None:
        self._devices.track_entity(entity_id)
        entity = self.mirror.entities.get(entity_id)
        new_entry = None
        if entity:
            new_entry = _IndexEntry(entity, _get_name_keys(entity))
        old_entry = self._entries.get(entity_id)
        if old_entry != new_entry:
            if old_entry:
                self._remove_entry(old_entry)
            if new_entry:
                self._add_entry(new_entry)
        if entity:
            self._stale_texts.add(entity)

    def _add_entry(self, entry: _IndexEntry) -> None:
        self._entries[entry.entity.id] = entry
        for key in entry.keys:
            self._names.add(key, entry.entity)

    def _remove_entry(self, entry: _IndexEntry) -> None:
        del self._entries[entry.entity.id]
        self._texts.set_text(entry.entity, None)
        self._stale_texts.discard(entry.entity)
        for key in entry.keys:
            self._names.remove(key, entry.entity)

    def _get_area_keys(self, entity: Entity) -> list[str]:
        area = self.mirror.areas.get(entity.area_id or "")
        if area is None:
            return []
        return [make_cached_lookup_key(name) for name in (area.name, *area.aliases)]

    def _update_text(self, entity: Entity) -> None:
        self._texts.set_text(entity, "\n".join(dict.fromkeys(self._iter_text_lines(entity))))

    def _iter_text_lines(self, entity: Entity) -> Iterator[str]:
        yield make_lookup_key(entity.id)
        yield from self._entries[entity.id].keys
        if device := self.mirror.get_device(entity):
            yield make_cached_lookup_key(device.name)
        yield from self._get_area_keys(entity)
        for attribute, value in entity.attributes.items():
            if attribute == "friendly_name" or not isinstance(value, str | int | float):
                continue
            # An entity id in an attribute would let a search confirm that an unexposed entity exists.
            yield make_cached_lookup_key(remove_entity_ids(str(value)[:_MAX_ATTRIBUTE_LENGTH]))


def _get_name_keys(entity: Entity) -> tuple[str, ...]:
    names = (entity.name, *(entity.entry.aliases if entity.entry else ()))
    return tuple(dict.fromkeys(filter(None, map(make_lookup_key, names))))


def _build_grouping_index(groupings: Mapping[str, Grouping]) -> PhoneticIndex[Grouping]:
    items = [
        (make_lookup_key(name), grouping)
        for grouping in groupings.values()
        for name in (grouping.name, *grouping.aliases)
    ]
    name_keys = {key for key, _ in items}
    for grouping in groupings.values():
        # An id keeps its value after a rename, so it must not compete with a current name.
        id_key = make_lookup_key(grouping.id)
        if id_key not in name_keys:
            items.append((id_key, grouping))
    return PhoneticIndex((key, grouping) for key, grouping in dict.fromkeys(items) if key)


def _drain_set[T](pending: set[T], handle_item: Callable[[T], None], limit: int | None = None) -> bool:
    """Pop and handle up to `limit` items of `pending`. Return whether it had any."""
    if not pending:
        return False
    for _ in range(min(len(pending), limit or len(pending))):
        handle_item(pending.pop())
    if not pending:
        pending.clear()  # Unlike `pop`, this frees the set's hash table.
    return True
