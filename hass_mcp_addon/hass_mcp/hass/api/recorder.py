"""History, statistics and the logbook."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import Any, NotRequired, TypedDict

from hass_mcp.hass.api.base import ApiArea
from hass_mcp.hass.models import Entity


class CompressedState(TypedDict):
    """A row of `history/history_during_period`: state, times of last update and change, attributes."""

    s: str
    lu: float
    lc: NotRequired[float]
    a: NotRequired[Mapping[str, Any]]


class StatisticMetadata(TypedDict):
    """The fields of a statistic's metadata that the server reads."""

    statistic_id: str
    name: str | None
    unit_class: str | None
    display_unit_of_measurement: str | None
    has_sum: bool
    mean_type: NotRequired[int]


class StatisticsRow(TypedDict):
    """A row of `recorder/statistics_during_period`. `start` and `end` are Unix times in milliseconds."""

    start: int
    end: int
    mean: NotRequired[float | None]
    min: NotRequired[float | None]
    max: NotRequired[float | None]
    change: NotRequired[float | None]
    state: NotRequired[float | None]


class LogbookEvent(TypedDict):
    """A row of `logbook/get_events`. The `context_` fields describe its cause."""

    when: float
    entity_id: NotRequired[str | None]
    domain: NotRequired[str]
    name: NotRequired[str]
    state: NotRequired[str]
    message: NotRequired[str]
    attributes: NotRequired[Mapping[str, Any]]
    context_user_id: NotRequired[str]
    context_entity_id: NotRequired[str]
    context_domain: NotRequired[str]
    context_service: NotRequired[str]
    context_name: NotRequired[str]
    context_source: NotRequired[str]


class RecorderApi(ApiArea):
    """History, statistics and the logbook. `start` and `end` are Unix times in seconds."""

    async def get_history(
        self, entity: Entity, start: float, end: float, *, include_attributes: bool
    ) -> list[CompressedState]:
        """Return the recorded states of `entity`, oldest first, beginning with its state at `start`."""
        return await self._query_history(
            entity, start, end, minimal_response=not include_attributes, no_attributes=not include_attributes
        )

    async def get_state_events(
        self,
        entity: Entity,
        start: float,
        end: float,
        *,
        include_attributes: bool,
        include_initial_state: bool,
        state_changes_only: bool = False,
    ) -> list[CompressedState]:
        """Return one row per `state_changed` event of `entity`, even if it repeats the previous state."""
        return await self._query_history(
            entity,
            start,
            end,
            no_attributes=not include_attributes,
            include_start_time_state=include_initial_state,
            significant_changes_only=state_changes_only,
        )

    async def list_statistics(self) -> list[StatisticMetadata]:
        """Return the metadata of all statistics."""
        statistics: list[StatisticMetadata] = await self._transport.send_query("recorder/list_statistic_ids")
        return statistics

    async def get_statistic_metadata(self, source: Entity | str) -> StatisticMetadata | None:
        """Return the metadata of an entity's statistic or of a statistic id, or `None` if there is none."""
        result: list[StatisticMetadata] = await self._query_statistic(
            source, "recorder/get_statistics_metadata"
        )
        return result[0] if result else None

    async def get_statistics(
        self, source: Entity | str, start: float, end: float, period: str
    ) -> list[StatisticsRow]:
        """Return one row per `period` of an entity's statistic or of a statistic id, oldest first."""
        result: dict[str, list[StatisticsRow]] = await self._query_statistic(
            source,
            "recorder/statistics_during_period",
            **_format_time_fields(start, end),
            period=period,
            types=["change", "max", "mean", "min", "state"],
        )
        return result.get(source if isinstance(source, str) else source.id, [])

    async def get_statistic_changes(
        self,
        statistic_ids: Collection[str],
        start: float,
        end: float,
        period: str,
        *,
        units: Mapping[str, str],
    ) -> dict[str, list[StatisticsRow]]:
        """Return the `change` per `period` of each statistic that has rows. `units` is by unit class."""
        rows_by_id: dict[str, list[StatisticsRow]] = await self._transport.send_query(
            "recorder/statistics_during_period",
            **_format_time_fields(start, end),
            statistic_ids=list(statistic_ids),
            period=period,
            types=["change"],
            units=units,
        )
        return rows_by_id

    async def get_all_logbook_events(self, start: float, end: float) -> list[LogbookEvent]:
        """Return the logbook events of the whole instance, oldest first."""
        events: list[LogbookEvent] = await self._transport.send_query(
            "logbook/get_events", **_format_time_fields(start, end)
        )
        return events

    async def get_logbook_events(
        self, entities: Collection[Entity], start: float, end: float
    ) -> list[LogbookEvent]:
        """Return the logbook events that involve `entities`, oldest first. Some belong to other entities."""
        if not entities:  # Home Assistant treats an empty `entity_ids` as no filter.
            return []
        events: list[LogbookEvent] = await self._transport.send_entity_query(
            entities,
            "logbook/get_events",
            **_format_time_fields(start, end),
            entity_ids=list({entity.id for entity in entities}),
        )
        return events

    async def _query_history(
        self, entity: Entity, start: float, end: float, **fields: bool
    ) -> list[CompressedState]:
        result: dict[str, list[CompressedState]] = await self._transport.send_entity_query(
            [entity],
            "history/history_during_period",
            **_format_time_fields(start, end),
            entity_ids=[entity.id],
            **fields,
        )
        return result.get(entity.id, [])

    async def _query_statistic(self, source: Entity | str, command_type: str, **fields: Any) -> Any:
        """Send a statistics command. A bare statistic id has no exposure, so it requires `READ_ALL`."""
        if isinstance(source, str):
            return await self._transport.send_query(command_type, statistic_ids=[source], **fields)
        return await self._transport.send_entity_query(
            [source], command_type, statistic_ids=[source.id], **fields
        )


def _format_time_fields(start: float, end: float) -> dict[str, str]:
    return {
        "start_time": datetime.fromtimestamp(start, UTC).isoformat(),
        "end_time": datetime.fromtimestamp(end, UTC).isoformat(),
    }
