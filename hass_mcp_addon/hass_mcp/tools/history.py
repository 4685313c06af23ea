"""History, statistics and the logbook."""

import asyncio
import time
from collections.abc import Collection
from typing import Annotated

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.models import Entity
from hass_mcp.history.energy.report import get_energy_report
from hass_mcp.history.logbook import load_logbook
from hass_mcp.history.replies import serialize_logbook, serialize_state_series, serialize_statistics
from hass_mcp.history.states import load_state_series
from hass_mcp.history.statistics import load_statistics
from hass_mcp.language.datetimes import TimeRange, make_recent_range, parse_time_range
from hass_mcp.matching.areas import find_area_scope, get_area_entities
from hass_mcp.matching.matcher import match_single_entity
from hass_mcp.tools.definition import NameList, Offset, ToolContext, tool

StartTime = Annotated[str, "Local time: 2026-12-31 19:00, a date, yesterday"]
EndTime = Annotated[str | None, "Default now; a date includes that day"]
Period = Annotated[str, "5minute, hour, day, week, month or year"]

_DEFAULT_HOURS = 24
_MAX_INLINE_STATES = 5000
"""A longer series is summarized in a thread."""


@tool(Permission.READ_EXPOSED, name="get_history")
async def get_history(ctx: ToolContext, entity_id: str, hours: float = _DEFAULT_HOURS) -> JsonObject:
    """An entity's state changes in the last hours. Long series are summarised or paged."""
    entity = match_single_entity(ctx.client, entity_id)
    return await _build_history_reply(ctx.client, entity, make_recent_range(hours, time.time()))


@tool(Permission.READ_EXPOSED, name="get_history_range")
async def get_history_range(
    ctx: ToolContext, entity_id: str, start_time: StartTime, end_time: EndTime = None, offset: Offset = 0
) -> JsonObject:
    """An entity's state changes between two times."""
    time_range = _parse_local_range(ctx.client, start_time, end_time)
    return await _build_history_reply(
        ctx.client, match_single_entity(ctx.client, entity_id), time_range, offset
    )


@tool(Permission.READ_EXPOSED, name="get_statistics")
async def get_statistics(
    ctx: ToolContext, entity_id: NameList, hours: float = _DEFAULT_HOURS, period: Period = "hour"
) -> JsonObject:
    """A sensor's mean, min and max, or its consumption (energy, water), per period in the last hours."""
    series = await load_statistics(ctx.client, entity_id, make_recent_range(hours, time.time()), period)
    return serialize_statistics(ctx.client, series)


@tool(Permission.READ_EXPOSED, name="get_statistics_range")
async def get_statistics_range(
    ctx: ToolContext,
    entity_id: NameList,
    start_time: StartTime,
    end_time: EndTime = None,
    period: Period = "hour",
) -> JsonObject:
    """A sensor's statistics or consumption per period between two times. Reaches back years."""
    time_range = _parse_local_range(ctx.client, start_time, end_time)
    series = await load_statistics(ctx.client, entity_id, time_range, period)
    return serialize_statistics(ctx.client, series)


@tool(Permission.READ_ALL, name="get_energy")
async def get_energy(
    ctx: ToolContext, period: Annotated[str, "e.g. last month, 2026-12, last 7 days"] = "today"
) -> JsonObject:
    """The home's electricity (grid, solar, battery), gas and water: totals, cost, top devices, and the
    previous period."""
    return await get_energy_report(ctx.client, period)


@tool(Permission.READ_EXPOSED, name="get_logbook")
async def get_logbook(
    ctx: ToolContext,
    entity_id: str | None = None,
    area: str | None = None,
    hours: float | None = None,
    start_time: str | None = None,
    end_time: str | None = None,
    limit: int = 50,
    offset: int = 0,
) -> JsonObject:
    """What happened and who or what caused it, newest first, for an entity, an area or the whole home.
    Default: the last 24 hours."""
    client = ctx.client
    if start_time and hours is None:
        time_range = _parse_local_range(client, start_time, end_time)
    elif start_time or end_time:
        raise InvalidInputError("Pass either hours, or start_time with an optional end_time.")
    else:
        time_range = make_recent_range(_DEFAULT_HOURS if hours is None else hours, time.time())
    logbook = await load_logbook(client, _select_entities(client, entity_id, area), time_range, offset, limit)
    return serialize_logbook(client, logbook)


async def _build_history_reply(
    client: ScopedClient, entity: Entity, time_range: TimeRange, offset: int = 0
) -> JsonObject:
    series = await load_state_series(client, entity, time_range)
    if len(series.states) > _MAX_INLINE_STATES:
        return await asyncio.to_thread(serialize_state_series, client, series, offset)
    return serialize_state_series(client, series, offset)


def _parse_local_range(client: ScopedClient, start_time: str, end_time: str | None) -> TimeRange:
    return parse_time_range(start_time, end_time, client.time_zone, time.time())


def _select_entities(
    client: ScopedClient, entity_id: str | None, area: str | None
) -> Collection[Entity] | None:
    """Return `None` if neither argument restricts the logbook."""
    if entity_id:
        return [match_single_entity(client, entity_id)]
    if area_scope := find_area_scope(client, area, None):
        return get_area_entities(client, area_scope.area_ids)
    return None
