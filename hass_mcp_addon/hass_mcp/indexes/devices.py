"""The logical devices of the mirror, by entity, name, area and category."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter

from addon_core.normalization import make_lookup_key
from hass_mcp.devices.builder import BuildContext, build_devices
from hass_mcp.devices.models import LogicalDevice
from hass_mcp.devices.owner_labels import get_owner_settings
from hass_mcp.hass.mirror import Mirror
from hass_mcp.hass.models import Entity, Grouping
from hass_mcp.language.concepts import get_concepts
from hass_mcp.language.lexicon import Term, TermType, get_search_patterns, split_name
from hass_mcp.language.phonetics import PhoneticIndex, get_approximate_keys


class DeviceIndex:
    """Unfiltered. A change rebuilds only the logical devices of the registry device that it concerns."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self.by_entity_id: dict[str, LogicalDevice] = {}
        self.by_name: PhoneticIndex[LogicalDevice] = PhoneticIndex()
        """Only by the names that are not also the name or an alias of their main entity."""
        self.by_area: dict[str | None, dict[LogicalDevice, None]] = {}
        self.words: PhoneticIndex[None] = PhoneticIndex(make_keys=get_approximate_keys)
        """The words of the devices' names that the lexicon lacks, for correcting a misheard one."""
        self.stale_source_ids: set[str] = set()
        """A source is a registry device, or an entity without one."""
        self._exposed_views: dict[LogicalDevice, LogicalDevice | None] = {}
        self._derived_keys: dict[LogicalDevice, str] = {}
        self._word_counts: Counter[str] = Counter()
        self._by_source_id: dict[str, tuple[LogicalDevice, ...]] = {}
        self._signatures: dict[str, int] = {}
        self._areas: Mapping[str, Grouping] = {}
        self._labels = mirror.labels
        self._context = BuildContext(
            {}, lambda entity, hardware: get_owner_settings(entity, hardware, mirror.labels)
        )

    def find_candidates(self, area_ids: Iterable[str] | None, terms: Sequence[Term]) -> list[LogicalDevice]:
        """Return the devices of `area_ids` that have each of `terms` somewhere. A property is not checked."""
        buckets = self.by_area.values() if area_ids is None else map(self.by_area.get, sorted(area_ids))
        devices = list(chain.from_iterable(filter(None, buckets)))
        # The rarest kinds of term come first.
        for term in sorted(terms, key=lambda term: (term.type is TermType.CATEGORY, term.text.isdigit())):
            if term.type is not TermType.PROPERTY:
                devices = _filter_by_term(devices, term, is_only_term=len(terms) == 1)
        return sorted(devices, key=attrgetter("sequence_number"))

    def get_exposed_view(self, device: LogicalDevice) -> LogicalDevice | None:
        """Return `device` with only its exposed entities, or `None` if it has none."""
        # The exposure of an entity without a registry entry changes without a rebuild, so it is not cached.
        if device.hardware is None:
            return device if device.main_entity.exposed else None
        if device not in self._exposed_views:
            self._exposed_views[device] = device.restrict_to_exposed()
        return self._exposed_views[device]

    def track_entity(self, entity_id: str) -> None:
        """Mark the source of the entity as stale if anything changed that the builder reads."""
        entity = self._mirror.entities.get(entity_id)
        signature = self._compute_signature(entity) if entity else None
        if signature == self._signatures.get(entity_id):
            return
        if old_device := self.by_entity_id.get(entity_id):
            self.stale_source_ids.add(_get_source_id(old_device))
        if entity is None or signature is None:
            del self._signatures[entity_id]
            return
        self._signatures[entity_id] = signature
        hardware = self._mirror.get_device(entity)
        self.stale_source_ids.add(hardware.id if hardware else entity_id)

    def _compute_signature(self, entity: Entity) -> int:
        attributes = entity.attributes
        return hash(
            (
                entity.sequence_number,
                entity.name,
                entity.entry,
                entity.area_id,
                self._mirror.get_device(entity),
                str(attributes.get("device_class")),
                str(attributes.get("hvac_modes")),
            )
        )

    def track_areas(self) -> None:
        """Mark the devices as stale whose name contains that of an added, changed or removed area."""
        # The mirror replaces the mapping on every change.
        if self._areas is self._mirror.areas:
            return
        self._areas = self._mirror.areas
        area_ids = {
            make_lookup_key(name): area.id
            for area in self._areas.values()
            for name in (*area.aliases, area.name)
        }
        changed_keys = {key for key, _ in area_ids.items() ^ self._context.area_ids.items()}
        self._context = replace(self._context, area_ids=area_ids)
        if not changed_keys:
            return
        for device in chain.from_iterable(self.by_area.values()):
            name_key = make_lookup_key(device.name)
            if any(key in name_key for key in changed_keys):
                self.stale_source_ids.add(_get_source_id(device))

    def track_labels(self) -> None:
        """Mark the labelled devices as stale if the label registry changed, since names carry the meaning."""
        if self._labels is self._mirror.labels:
            return
        self._labels = self._mirror.labels
        for device in chain.from_iterable(self.by_area.values()):
            entry = device.main_entity.entry
            if (entry and entry.labels) or (device.hardware and device.hardware.labels):
                self.stale_source_ids.add(_get_source_id(device))

    def rebuild_source(self, source_id: str) -> None:
        """Replace the logical devices of one registry device, or of one entity without a device."""
        for device in self._by_source_id.pop(source_id, ()):
            self._remove_device(device)
        hardware = self._mirror.devices.get(source_id)
        entities: Collection[Entity] = ()
        if hardware:
            entities = self._mirror.by_device.get(source_id, {}).values()
        elif (entity := self._mirror.entities.get(source_id)) and not self._mirror.get_device(entity):
            entities = [entity]
        if entities:
            ordered = sorted(entities, key=lambda entity: entity.sequence_number)
            devices = self._by_source_id[source_id] = tuple(build_devices(ordered, hardware, self._context))
            for device in devices:
                self._add_device(device)

    def _add_device(self, device: LogicalDevice) -> None:
        self.by_area.setdefault(device.area_id, {})[device] = None
        for entity in device.iter_entities():
            self.by_entity_id[entity.id] = device
        if key := _get_derived_key(device):
            self.by_name.add(key, device)
            self._derived_keys[device] = key
        for word in _iter_unknown_words(device):
            self._word_counts[word] += 1
            if self._word_counts[word] == 1:
                self.words.add(word, None)

    def _remove_device(self, device: LogicalDevice) -> None:
        del self.by_area[device.area_id][device]
        self._exposed_views.pop(device, None)
        for entity in device.iter_entities():
            # An entity that moved may already belong to its new device.
            if self.by_entity_id.get(entity.id) is device:
                del self.by_entity_id[entity.id]
        if key := self._derived_keys.pop(device, None):
            self.by_name.remove(key, device)
        for word in _iter_unknown_words(device):
            self._word_counts[word] -= 1
            if not self._word_counts[word]:
                del self._word_counts[word]
                self.words.remove(word, None)


def _filter_by_term(devices: list[LogicalDevice], term: Term, *, is_only_term: bool) -> list[LogicalDevice]:
    # One comprehension per pattern is several times faster than a function call per device.
    matches: list[LogicalDevice] = []
    if term.type is TermType.CATEGORY and not term.is_subtype:
        names = (term.concept, get_concepts().categories[str(term.concept)].fallback)
        matches += [device for device in devices if not device.categories.isdisjoint(names)]
        if is_only_term:  # A category's word alone never matches a name that merely contains it.
            return matches
    for pattern in get_search_patterns(term):
        matches += [
            device for device in devices if pattern in device.search_text or pattern in device.parts_text
        ]
    return list(dict.fromkeys(matches))


def _get_source_id(device: LogicalDevice) -> str:
    return device.hardware.id if device.hardware else device.main_entity.id


def _get_derived_key(device: LogicalDevice) -> str:
    return "" if device.name == device.main_entity.name else make_lookup_key(device.name)


def _iter_unknown_words(device: LogicalDevice) -> Iterator[str]:
    for name in (*device.names, device.hardware.manufacturer if device.hardware else ""):
        for term in split_name(name):
            if term.type is TermType.UNKNOWN and not term.text.isdigit():
                yield term.text
