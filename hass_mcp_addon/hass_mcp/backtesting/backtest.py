"""Backtest a draft or a stored automation."""

import asyncio
import time
from contextlib import suppress

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.backtesting.clock import HomeClock
from hass_mcp.backtesting.downtime import find_downtimes
from hass_mcp.backtesting.loading import HistoryLoader
from hass_mcp.backtesting.recording import Interval, Recording
from hass_mcp.backtesting.report import serialize_simulation
from hass_mcp.backtesting.simulation import Simulation
from hass_mcp.configuration.parser import parse_config
from hass_mcp.configuration.script_actions import remove_disabled_steps
from hass_mcp.hass.models import Entity
from hass_mcp.language.datetimes import make_recent_range, parse_time_range
from hass_mcp.language.durations import parse_duration
from hass_mcp.validation.automations import validate_blocks
from hass_mcp.validation.blueprints import expand_blueprint

_MAX_DAYS = 366
_SECONDS_PER_DAY = 86_400
_MAX_SECONDS = _MAX_DAYS * _SECONDS_PER_DAY


async def backtest_automation(
    client: ScopedClient, source: Entity | JsonObject | str, period: Interval, offset: int
) -> JsonObject:
    """Return when the stored automation or the draft `source` would have run during `period`."""
    config = await _load_config(client, source)
    location = (client.config[key] for key in ("latitude", "longitude", "elevation"))
    recording = Recording(client.find_entity, HomeClock(client.time_zone, *location))
    simulation = Simulation(recording, config)
    if simulation.lookback > _MAX_SECONDS:
        raise InvalidInputError(f"A `for` of more than {_MAX_DAYS} days cannot be backtested.")
    await HistoryLoader(client, period).load_histories(recording.histories.values())
    # Only the start that follows reveals a downtime, and that can be after the period.
    search_interval = Interval(period.start - simulation.lookback, period.end + _SECONDS_PER_DAY)
    downtimes = await find_downtimes(client, search_interval)
    await asyncio.to_thread(simulation.replay, period, downtimes)
    return serialize_simulation(client, simulation, period, downtimes, offset)


def parse_backtest_period(client: ScopedClient, period: str, end_time: str | None) -> Interval:
    """Return the interval of a duration that ends at `end_time`, of a day or a week, or from a time on."""
    now = time.time()
    if (seconds := _parse_length(client, period, int(now))) is not None:
        if seconds <= 0:
            raise InvalidInputError("period must be longer than 0 seconds.")
        end = parse_time_range("2000-01-01", end_time, client.time_zone, now).end
        time_range = make_recent_range(seconds / 3600, end)
    else:
        try:
            time_range = parse_time_range(period, end_time, client.time_zone, now)
        except InvalidInputError as error:
            raise InvalidInputError(
                f"period must be a duration such as `7 days`, or a start time: {error}"
            ) from None
        if not end_time:
            with suppress(InvalidInputError):  # An instant has no end of its own.
                time_range = parse_time_range(period, period, client.time_zone, now)
    if time_range.end - time_range.start > _MAX_SECONDS:
        raise InvalidInputError(f"period must be at most {_MAX_DAYS} days.")
    return Interval(time_range.start, min(time_range.end, now))


def _parse_length(client: ScopedClient, period: str, now: int) -> float | None:
    """Return the seconds in a duration. Only a relative time, such as `2 weeks ago`, has the unit week."""
    with suppress(InvalidInputError):
        return now - parse_time_range(f"{period} ago", None, client.time_zone, now).start
    return parse_duration(period)


async def _load_config(client: ScopedClient, source: Entity | JsonObject | str) -> JsonObject:
    """Return the validated configuration, with its blueprint substituted and disabled steps emptied."""
    if not isinstance(source, Entity):
        config = await asyncio.to_thread(parse_config, source, "automation")
    elif source.domain == "automation":
        config = await client.api.automation.get_loaded_config(source)
    else:
        raise InvalidInputError(f"{source.id} is not an automation, so it has no triggers.")
    config = await expand_blueprint(client, "automation", config, config)
    # A draft needs no actions yet.
    await validate_blocks(
        client, "automation", config | {"actions": config.get("actions", config.get("action")) or []}
    )
    enabled_config: JsonObject = remove_disabled_steps(config)
    return enabled_config
