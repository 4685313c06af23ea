"""Load the long-term statistics of an entity or of an external statistic id."""

import asyncio
import re
from dataclasses import dataclass

from addon_core.entity_ids import MAX_ENTITY_ID_LENGTH
from addon_core.errors import AmbiguousError, InvalidInputError, NotFoundError
from addon_core.normalization import make_lookup_key
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.api.recorder import StatisticMetadata, StatisticsRow
from hass_mcp.hass.models import Entity
from hass_mcp.language.datetimes import TimeRange
from hass_mcp.matching.matcher import match_single_entity

CALENDAR_PERIODS = ("day", "week", "month", "year")
PERIODS = ("5minute", "hour", *CALENDAR_PERIODS)

MAX_SERIES_COUNT = 20

_SEPARATOR = re.compile("[,\N{FULLWIDTH COMMA}]")
_MAX_CANDIDATE_COUNT = 10
_STATISTIC_ID = re.compile(r"[a-z0-9_]+[.:][a-z0-9_]+")
_PERIOD_AFFIXES = re.compile(r"[\s_-]|^1(?=\D)|(ly|s)$")
_CIRCULAR_MEAN_TYPE = 2


@dataclass(frozen=True, slots=True)
class StatisticsSeries:
    """One row per `period`, oldest first. Home Assistant widens `time_range` to whole periods."""

    statistic_id: str
    name: str | None
    """The name of an imported statistic."""
    time_range: TimeRange
    period: str
    unit: str | None
    has_sum: bool
    is_circular: bool
    """Whether the values are angles, such as a wind direction."""
    rows: list[StatisticsRow]

    @property
    def total_change(self) -> float:
        """The consumption over all rows. Meaningful only with `has_sum`."""
        return sum(row.get("change") or 0 for row in self.rows)


async def load_statistics(
    client: ScopedClient, identifiers: str, time_range: TimeRange, period: str
) -> list[StatisticsSeries]:
    """Return one series for each of the comma-separated `identifiers`, unless all of it is one name."""
    parts = list(dict.fromkeys(filter(None, map(str.strip, _SEPARATOR.split(identifiers)))))
    if len(parts) > MAX_SERIES_COUNT:
        raise InvalidInputError(f"entity_id has {len(parts)} ids. One call takes at most {MAX_SERIES_COUNT}.")
    if not parts or (len(parts) > 1 and await _is_whole_name(client, identifiers)):
        parts = [identifiers]
    return await asyncio.gather(*(load_statistics_series(client, part, time_range, period) for part in parts))


async def load_statistics_series(
    client: ScopedClient, identifier: str, time_range: TimeRange, period: str
) -> StatisticsSeries:
    """Return the statistics of `identifier`, which is an entity id, an entity name or a statistic id."""
    period = _parse_period(period)
    source = await _resolve_source(client, identifier)
    statistic_id = source if isinstance(source, str) else source.id
    end = time_range.end
    if period in CALENDAR_PERIODS:
        end -= 1  # For an end at midnight, Home Assistant would include the whole following period.
    recorder = client.api.recorder
    metadata, rows = await asyncio.gather(
        recorder.get_statistic_metadata(source),
        recorder.get_statistics(source, time_range.start, end, period),
    )
    if metadata is None:
        raise await _make_not_found_error(client, statistic_id)
    return StatisticsSeries(
        statistic_id,
        metadata["name"],
        time_range,
        period,
        unit=metadata["display_unit_of_measurement"],
        has_sum=metadata["has_sum"],
        is_circular=metadata.get("mean_type") == _CIRCULAR_MEAN_TYPE,
        rows=rows,
    )


def _parse_period(text: str) -> str:
    """Accept variants such as `Daily`, `1 hour` and `5 min`."""
    prefix = _PERIOD_AFFIXES.sub("", text.lower().replace("daily", "day"))
    matches = [period for period in PERIODS if period.startswith(prefix)]
    if len(matches) != 1 or prefix == "m":  # `m` could also abbreviate minute.
        raise InvalidInputError(f"period must be one of: {', '.join(PERIODS)}. Got {text[:60]!r}.")
    return matches[0]


async def _is_whole_name(client: ScopedClient, text: str) -> bool:
    key = make_lookup_key(text)
    if client.index.find_by_name(key):
        return True
    return any(_get_name_key(statistic) == key for statistic in await _list_named_statistics(client))


async def _resolve_source(client: ScopedClient, identifier: str) -> Entity | str:
    """Return the entity, or else the statistic id: statistics outlive entities, and imports have none."""
    statistic_id = identifier.lower()
    if client.is_restricted or client.find_entity(statistic_id):
        return match_single_entity(client, identifier)
    if _STATISTIC_ID.fullmatch(statistic_id):
        return statistic_id
    key = make_lookup_key(identifier)
    if not key or any("state_class" in entity.attributes for entity in client.index.find_by_name(key)):
        return match_single_entity(client, identifier)
    statistics = await _list_named_statistics(client)
    matches = [statistic for statistic in statistics if _get_name_key(statistic) == key]
    if not matches:
        # An entity's whole name takes precedence over a part of an imported statistic's name.
        matches = [statistic for statistic in statistics if _contains_words(statistic, identifier)]
        if not matches or client.index.find_by_name(key):
            return match_single_entity(client, identifier)
    if len(matches) > 1:
        raise AmbiguousError(
            f"{identifier[:MAX_ENTITY_ID_LENGTH]!r} matches several statistics. Give the statistic id.",
            candidates=[
                {"entity_id": statistic["statistic_id"], "name": statistic["name"]}
                for statistic in matches[:_MAX_CANDIDATE_COUNT]
            ],
        )
    return matches[0]["statistic_id"]


async def _list_named_statistics(client: ScopedClient) -> list[StatisticMetadata]:
    """Only imported statistics have a name. They have no exposure, so a restricted caller sees none."""
    if client.is_restricted:
        return []
    return [statistic for statistic in await client.api.recorder.list_statistics() if statistic["name"]]


def _get_name_key(statistic: StatisticMetadata) -> str:
    return make_lookup_key(statistic["name"] or "")


def _contains_words(statistic: StatisticMetadata, text: str) -> bool:
    name_key = _get_name_key(statistic)
    return all(make_lookup_key(word) in name_key for word in text.split())


async def _make_not_found_error(client: ScopedClient, statistic_id: str) -> NotFoundError:
    if client.find_entity(statistic_id):
        return NotFoundError(
            f"{statistic_id} has no statistics: only sensors with a state_class do. Use get_history."
        )
    valid_ids = [metadata["statistic_id"] for metadata in await client.api.recorder.list_statistics()]
    suggestion = format_suggestion(statistic_id, valid_ids, limit=2)
    return NotFoundError(
        f"There is no entity or statistic {statistic_id[:MAX_ENTITY_ID_LENGTH]}.{suggestion}"
    )
