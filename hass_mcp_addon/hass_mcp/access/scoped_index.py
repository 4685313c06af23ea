"""The indexes as one caller may see them."""

from collections.abc import Callable, Collection

from hass_mcp.hass.models import Entity, Grouping
from hass_mcp.indexes.areas import AreaIndex
from hass_mcp.indexes.names import NameIndex
from hass_mcp.indexes.states import find_active, find_by_state_substring

type EntityFilter = Callable[[Collection[Entity]], Collection[Entity]]


class ScopedIndex:
    """Lookups that return only visible entities. Each `key` is a result of `make_lookup_key`."""

    def __init__(self, index: NameIndex, filter_exposed: EntityFilter) -> None:
        self._index = index
        self._filter_exposed = filter_exposed

    @property
    def areas(self) -> AreaIndex:
        """The areas and floors by the words of their names."""
        return self._index.get_areas()

    async def wait_until_built(self) -> None:
        """Finish the first build without blocking the event loop, as a lookup during start-up would."""
        await self._index.process_backlog()

    def find_by_name(self, key: str) -> Collection[Entity]:
        """Return the entities that have `key` as their name or alias."""
        return self._filter_exposed(self._index.get_names().get(key))

    def is_entity_name(self, key: str) -> bool:
        """Return whether any entity, visible or not, has the name. If so, it is not a misheard other name."""
        return key in self._index.get_names().values_by_key

    def is_unexposed_light_name(self, key: str) -> bool:
        """Return whether `key` names a light or a switch that is not visible and not a group."""
        entities = self._index.get_names().get(key)
        return not self._filter_exposed(entities) and any(
            entity.domain in ("light", "switch") and entity.is_primary and not entity.member_ids
            for entity in entities
        )

    def find_similar(self, key: str) -> Collection[Entity]:
        """Return the entities whose name or alias resembles `key`, best first."""
        return self._filter_exposed(dict.fromkeys(self._index.find_similar(key)))

    def find_containing(self, key: str) -> Collection[Entity]:
        """Return the entities with `key` in their id, names, area or scalar attributes."""
        return self._filter_exposed(self._index.find_containing(key))

    def find_active(self) -> Collection[Entity]:
        """Return the entities that are on, open or running."""
        return self._filter_exposed(find_active(self._index.mirror))

    def find_by_state_substring(self, substring: str) -> Collection[Entity]:
        """Return the entities whose state, in lower case, contains `substring`."""
        return self._filter_exposed(find_by_state_substring(self._index.mirror, substring))

    def find_groupings(self, registry_type: str, key: str, *, phonetic: bool = False) -> list[Grouping]:
        """Return the areas, floors or labels that have `key` as their name, alias or id."""
        return list(dict.fromkeys(self._index.get_grouping_names(registry_type).get(key, phonetic=phonetic)))
