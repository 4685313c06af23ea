"""The recorded states that a backtest reads. No I/O."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

from addon_core.redaction import REDACTED, is_secret_key
from hass_mcp.backtesting.clock import HomeClock
from hass_mcp.backtesting.fields import NotEvaluableError
from hass_mcp.hass.models import Entity

_GET_TIME = attrgetter("time")


class MissingHistoryError(Exception):
    """The recorder has no state of an entity at the requested time."""


class Interval(NamedTuple):
    """Unix times in seconds."""

    start: float
    end: float


class StateRow(NamedTuple):
    """The state after one `state_changed` event. `state` is `None` if the entity was removed."""

    time: float
    state: str | None
    attributes: Mapping[str, Any]
    last_changed: float

    def get_value(self, attribute: str | None) -> Any:
        """Return the value of `attribute`, or the state for `None`."""
        return self.state if attribute is None else self.attributes.get(attribute)


@dataclass(slots=True, eq=False)
class EntityHistory:
    """The rows of one entity, oldest first. The first row is an initial state, not a change."""

    entity: Entity
    attribute_names: set[str] = field(default_factory=set)
    """The attributes to load."""
    lookback: float = 0
    """The seconds before the period to load, which is the longest `for` that refers to the entity."""
    rows: list[StateRow] = field(default_factory=list)
    unrecorded_attribute_names: set[str] = field(default_factory=set)

    @property
    def known_since(self) -> float:
        """The time of the first row."""
        return self.rows[0].time if self.rows else math.inf

    def get_row(self, time: float) -> StateRow:
        """Return the row that was current at `time`."""
        index = bisect_right(self.rows, time, key=_GET_TIME)
        if index == 0:
            raise MissingHistoryError
        return self.rows[index - 1]

    def iter_changes(self, interval: Interval) -> Iterator[tuple[StateRow, StateRow]]:
        """Yield the old and the new row of each event in `interval`."""
        first_index = max(bisect_right(self.rows, interval.start, key=_GET_TIME), 1)
        for index in range(first_index, bisect_right(self.rows, interval.end, key=_GET_TIME)):
            yield self.rows[index - 1], self.rows[index]

    def require_recorded(self, attribute: str | None) -> None:
        """Raise `NotEvaluableError` if no row has `attribute`: integrations exclude some from recording."""
        if attribute in self.unrecorded_attribute_names:
            raise NotEvaluableError(f"The recorder has no attribute {attribute!r} of {self.entity.id}.")


@dataclass(slots=True)
class Recording:
    """Triggers and conditions register the histories that they need here, before these are loaded."""

    find_entity: Callable[[str], Entity | None]
    clock: HomeClock
    histories: dict[str, EntityHistory] = field(default_factory=dict)

    def get_entity(self, entity_id: str) -> Entity:
        """Return the current entity, or raise `NotEvaluableError`."""
        if entity := self.find_entity(entity_id):
            return entity
        raise NotEvaluableError(f"There is no entity {entity_id}, or it is disabled.")

    def register_history(self, entity_id: str, *attributes: str | None, lookback: float = 0) -> EntityHistory:
        """Return the history of `entity_id`, which will have `attributes` and `lookback` once loaded."""
        entity = self.get_entity(entity_id)
        names = {str(name) for name in attributes if name is not None}
        # The result of a comparison with a secret would confirm a guess.
        if entity.is_secret or any(
            is_secret_key(name) or entity.attributes.get(name) == REDACTED for name in names
        ):
            raise NotEvaluableError(f"It compares a secret of {entity.id}.")
        history = self.histories.setdefault(entity.id, EntityHistory(entity))
        history.attribute_names |= names
        history.lookback = max(history.lookback, lookback)
        return history
