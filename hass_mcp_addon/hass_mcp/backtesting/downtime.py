"""Find the times at which Home Assistant was not running."""

from itertools import pairwise

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.backtesting.recording import Interval
from hass_mcp.hass.api.recorder import LogbookEvent
from hass_mcp.hass.errors import RequestRejectedError

_MARKER_ENTITY_IDS = ("sun.sun", "zone.home", "conversation.home_assistant")
"""These rarely change, and a start of Home Assistant records their unchanged state as a change."""
_MAX_STARTUP_SECONDS = 900
_EARLY_STARTUP_SECONDS = 120
"""Events this shortly before a marker can belong to the new process."""
_FIRST_WINDOW_SECONDS = 900
_MAX_WINDOW_SECONDS = 21_600


async def find_downtimes(client: ScopedClient, interval: Interval) -> list[Interval]:
    """Return the sorted intervals from each stop or crash to the end of the following startup."""
    downtimes: list[Interval] = []
    for marker_time in await _find_marker_times(client, interval):
        earliest = downtimes[-1].end if downtimes else interval.start
        if marker_time <= earliest:
            continue
        try:
            end = await _find_startup_end(client, marker_time)
            start = await _find_stop_time(client, earliest, marker_time)
        except RequestRejectedError:  # The logbook is not loaded, so only the marker is known.
            start, end = marker_time, marker_time + _EARLY_STARTUP_SECONDS
        if end is not None:
            downtimes.append(Interval(start, end))
    return downtimes


async def _find_marker_times(client: ScopedClient, interval: Interval) -> list[float]:
    times = []
    for entity in filter(None, map(client.find_entity, _MARKER_ENTITY_IDS)):
        rows = await client.api.recorder.get_state_events(
            entity, *interval, include_attributes=False, include_initial_state=True, state_changes_only=True
        )
        times += [row["lu"] for old_row, row in pairwise(rows) if row["s"] == old_row["s"]]
    return sorted(times)


async def _find_startup_end(client: ScopedClient, marker_time: float) -> float | None:
    """Return the time of the `started` event, at which automations attach their triggers."""
    events = await client.api.recorder.get_all_logbook_events(marker_time, marker_time + _MAX_STARTUP_SECONDS)
    return next((event["when"] for event in events if _is_core_event(event, "started")), None)


async def _find_stop_time(client: ScopedClient, earliest: float, marker_time: float) -> float:
    """Return the time of the `stopped` event, or after a crash that of the last event."""
    end: float = marker_time
    window_seconds = _FIRST_WINDOW_SECONDS
    while end > earliest:
        start = max(end - window_seconds, earliest)
        for event in reversed(await client.api.recorder.get_all_logbook_events(start, end)):
            if _is_core_event(event, "stopped") or event["when"] < marker_time - _EARLY_STARTUP_SECONDS:
                return float(event["when"])
        end, window_seconds = start, min(2 * window_seconds, _MAX_WINDOW_SECONDS)
    return earliest


def _is_core_event(event: LogbookEvent, message: str) -> bool:
    return event.get("domain") == "homeassistant" and event.get("message") == message
