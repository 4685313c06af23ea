"""A view of the mirror as it will be after changes that are planned but not saved."""

from collections import ChainMap, defaultdict
from collections.abc import Collection, Mapping
from typing import override

from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.access.scoped_index import ScopedIndex
from hass_mcp.hass.models import Entity, Grouping


class OverlayClient(ScopedClient):
    """A copy of `client` whose lookups prefer the pending values. A pending `None` is a deletion."""

    def __init__(self, client: ScopedClient) -> None:
        vars(self).update(vars(client))
        self.pending_entities: dict[str, Entity | None] = {}
        self.pending_groupings: dict[str, dict[str, Grouping | None]] = defaultdict(dict)
        self.pending_services: dict[str, Mapping[str, JsonObject]] = {}

    @override
    def find_entity(self, entity_id: str) -> Entity | None:
        return self.pending_entities.get(entity_id.strip().lower(), super().find_entity(entity_id))

    @override
    def get_entities(self, domain: str | None = None) -> Collection[Entity]:
        entities = {entity.id: entity for entity in super().get_entities(domain)} | self.pending_entities
        return [entity for entity in entities.values() if entity and domain in (None, entity.domain)]

    @override
    def get_groupings(self, registry_type: str) -> Mapping[str, Grouping]:
        groupings = {**super().get_groupings(registry_type), **self.pending_groupings[registry_type]}
        return {grouping_id: grouping for grouping_id, grouping in groupings.items() if grouping}

    @property
    @override
    def areas(self) -> Mapping[str, Grouping]:
        return self.get_groupings("area")

    @property
    @override
    def floors(self) -> Mapping[str, Grouping]:
        return self.get_groupings("floor")

    @property
    @override
    def services(self) -> Mapping[str, Mapping[str, JsonObject]]:
        return ChainMap(self.pending_services, dict(super().services))

    @property
    @override
    def index(self) -> ScopedIndex:
        return _OverlayIndex(super().index, self)


class _OverlayIndex(ScopedIndex):
    """Finds pending areas, floors and labels by their exact names."""

    def __init__(self, index: ScopedIndex, client: OverlayClient) -> None:
        vars(self).update(vars(index))
        self._pending_groupings = client.pending_groupings

    @override
    def find_groupings(self, registry_type: str, key: str, *, phonetic: bool = False) -> list[Grouping]:
        pending = self._pending_groupings[registry_type]
        stored_matches = super().find_groupings(registry_type, key, phonetic=phonetic)
        return [grouping for grouping in stored_matches if grouping.id not in pending] + [
            grouping
            for grouping in pending.values()
            if grouping and key in map(make_lookup_key, (grouping.name, *grouping.aliases))
        ]
