"""Count the states and attribute names of a set of entities."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain
from operator import attrgetter
from typing import Any

from hass_mcp.hass.models import Entity


class StateCounts:
    """The mirror maintains one per domain, so that a summary does not iterate over thousands of sensors."""

    def __init__(self, entities: Collection[Entity] = ()) -> None:
        self.states = Counter(map(attrgetter("state"), entities))
        self.attributes = Counter(chain.from_iterable(map(attrgetter("attributes"), entities)))

    def add_entity(self, entity: Entity) -> None:
        """Count `entity`."""
        _adjust_counts(self.states, (entity.state,), 1)
        _adjust_counts(self.attributes, entity.attributes, 1)

    def remove_entity(self, entity: Entity) -> None:
        """Stop counting `entity`."""
        _adjust_counts(self.states, (entity.state,), -1)
        _adjust_counts(self.attributes, entity.attributes, -1)

    def update_entity(self, entity: Entity, old_state: str, old_attributes: dict[str, Any]) -> None:
        """Move the counts of `entity` from its old state and attributes to the current ones."""
        if entity.state != old_state:
            _adjust_counts(self.states, (entity.state,), 1)
            _adjust_counts(self.states, (old_state,), -1)
        if entity.attributes is not old_attributes and entity.attributes.keys() != old_attributes.keys():
            _adjust_counts(self.attributes, entity.attributes, 1)
            _adjust_counts(self.attributes, old_attributes, -1)


def _adjust_counts(counts: Counter[str], keys: Iterable[str], delta: int) -> None:
    for key in keys:
        if total := counts.get(key, 0) + delta:
            counts[key] = total
        else:
            counts.pop(key)
