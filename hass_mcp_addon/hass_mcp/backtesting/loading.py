"""Load the histories of a backtest in windows of bounded size."""

import asyncio
import time
from collections.abc import Collection, Mapping
from typing import Any

from addon_core.errors import InvalidInputError
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.backtesting.recording import EntityHistory, Interval, StateRow
from hass_mcp.hass.api.recorder import CompressedState
from hass_mcp.history.windows import BOUND_OVERLAP_SECONDS, SHORT_WINDOW_SECONDS, TimeWindows

MAX_ROWS = 500_000

_MAX_CONCURRENT_QUERIES = 3
_TIMESTAMP_TOLERANCE = 0.001
_MAX_COMMIT_DELAY = 120
_TEXT_DOMAINS = ("input_text", "text")
_NO_ATTRIBUTES: Mapping[str, Any] = {}


class HistoryLoader:
    """Fills the rows of `EntityHistory` objects, up to `MAX_ROWS` in total."""

    def __init__(self, client: ScopedClient, period: Interval) -> None:
        self._client = client
        self._period = period
        self._row_count = 0
        self._query_slots = asyncio.Semaphore(_MAX_CONCURRENT_QUERIES)

    async def load_histories(self, histories: Collection[EntityHistory]) -> None:
        """Load each history from its lookback before the period to the end of the period."""
        await asyncio.gather(*map(self._load_history, histories))

    async def _load_history(self, history: EntityHistory) -> None:
        async with self._query_slots:
            # Read before the queries, so that the mirror is never ahead by a change made during them.
            current_row = _get_current_row(history)
            start = self._period.start - history.lookback - 1
            windows = TimeWindows(start, self._period.end, SHORT_WINDOW_SECONDS)
            for index, window in enumerate(windows.iter_oldest_first()):
                windows.adapt_length(await self._load_window(history, Interval(*window), index == 0))
        if history.rows:
            history.unrecorded_attribute_names = {
                name
                for name in history.attribute_names
                if not any(name in row.attributes for row in history.rows)
            }
        self._add_current_row(history, current_row)

    async def _load_window(self, history: EntityHistory, window: Interval, is_first: bool) -> int:
        if self._row_count > MAX_ROWS:
            raise InvalidInputError(
                f"The entities have more than {MAX_ROWS:,} states. Pass a shorter period."
            )
        payloads = await self._client.api.recorder.get_state_events(
            history.entity,
            window.start - BOUND_OVERLAP_SECONDS,
            window.end,
            include_attributes=bool(history.attribute_names),
            include_initial_state=is_first,
        )
        history.rows += [
            _parse_row(history, payload) for payload in payloads if is_first or payload["lu"] >= window.start
        ]
        self._row_count += len(payloads)
        return len(payloads)

    def _add_current_row(self, history: EntityHistory, current_row: StateRow) -> None:
        """Add what only the mirror has: an uncommitted change, or a state whose row was purged."""
        if current_row.time >= self._period.end:
            return
        if not history.rows:
            known_since = current_row.time if history.attribute_names else current_row.last_changed
            history.rows = [current_row._replace(time=known_since)]
        elif current_row.time > history.rows[-1].time + _TIMESTAMP_TOLERANCE:
            if current_row.time < time.time() - _MAX_COMMIT_DELAY:
                history.rows.clear()  # The entity is no longer recorded, so changes are missing.
            history.rows.append(current_row)


def _get_current_row(history: EntityHistory) -> StateRow:
    entity = history.entity
    attributes = _select_attributes(history, entity.attributes)
    return StateRow(entity.last_updated, entity.state, attributes, entity.last_changed)


def _parse_row(history: EntityHistory, payload: CompressedState) -> StateRow:
    attributes = payload.get("a")
    # The recorder stores the removal of an entity as an empty state without attributes.
    is_removed = not (payload["s"] or attributes or history.entity.domain in _TEXT_DOMAINS)
    return StateRow(
        payload["lu"],
        None if is_removed else payload["s"],
        _select_attributes(history, attributes) if attributes else _NO_ATTRIBUTES,
        payload.get("lc", payload["lu"]),
    )


def _select_attributes(history: EntityHistory, attributes: Mapping[str, Any]) -> Mapping[str, Any]:
    return {name: attributes[name] for name in history.attribute_names if name in attributes}
