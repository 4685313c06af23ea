"""Describe timers in replies, without naming what the caller cannot see."""

from collections.abc import Iterable
from datetime import timedelta

from addon_core.json_tree import JsonObject
from addon_core.permissions import AccessLevel
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.language.calendar_phrases import EVERY_DAY
from hass_mcp.language.schedules import Recurrence, format_time_of_day
from hass_mcp.timers.models import ControlJob, RestoreJob, Timer, TimerRecord, TimerStatus, TimerSummary

_MAX_NAMES = 3
_MAX_VALUE_LENGTH = 80
_WEEKDAY_NAMES = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_HIDDEN_NAME = "(no longer exposed)"


def create_summary(
    client: ScopedClient, action: str, entity_ids: Iterable[str], value: str | None = None
) -> TimerSummary:
    """Return the summary of a timer that `client` creates."""
    names = {entity_id: client.get_entity(entity_id).name for entity_id in entity_ids}
    access_level = AccessLevel.HOME if client.is_restricted else AccessLevel.FULL
    return TimerSummary(action, names, access_level, value and value[:_MAX_VALUE_LENGTH])


def is_visible(client: ScopedClient, summary: TimerSummary) -> bool:
    """Return whether the caller may see and cancel the timer."""
    return summary.access_level is AccessLevel.HOME or not _has_hidden_entity(client, summary)


def format_names(names: Iterable[str]) -> str:
    """Join the first of `names`, and count the others."""
    all_names = list(names)
    text = ", ".join(all_names[:_MAX_NAMES])
    if len(all_names) > _MAX_NAMES:
        text += f" +{len(all_names) - _MAX_NAMES}"
    return text


def serialize_timer(client: ScopedClient, timer: Timer) -> JsonObject:
    """Return a timer with its next expiry in Home Assistant's time zone."""
    row = _serialize_summary(client, timer.id, timer.summary, timer.due_at)
    if timer.recurrence:
        row["repeat"] = _format_recurrence(timer.recurrence)
    if isinstance(timer.job, ControlJob) and timer.job.duration:
        row["duration"] = str(timedelta(seconds=round(timer.job.duration)))
    if isinstance(timer.job, RestoreJob):
        states = (point.before["state"] for point in timer.job.points if point.before)
        row["restores"] = format_names(dict.fromkeys(states))
    if timer.status is not TimerStatus.PENDING:
        row["status"] = timer.status
    return row


def serialize_record(client: ScopedClient, record: TimerRecord) -> JsonObject:
    """Return how a timer ended."""
    row = _serialize_summary(client, record.timer_id, record.summary, record.due_at)
    row["outcome"] = record.outcome
    if record.reason and _has_hidden_entity(client, record.summary):
        row["reason"] = "A device no longer exists or is no longer exposed."
    elif record.reason:
        row["reason"] = record.reason
    return row


def _serialize_summary(
    client: ScopedClient, timer_id: str, summary: TimerSummary, due_at: float
) -> JsonObject:
    names, area_names = [], set()
    for entity_id, stored_name in summary.names.items():
        if entity := client.find_entity(entity_id):
            names.append(entity.name)
            area_names.add(client.get_area_name(entity))
        else:
            names.append(_HIDDEN_NAME if client.is_restricted else stored_name)
    row: JsonObject = {"id": timer_id, "action": summary.action, "device": format_names(names)}
    if len(area_names) == 1 and (area_name := area_names.pop()):
        row["area"] = area_name
    if summary.value:
        row["value"] = summary.value
    return row | {"at": client.format_local_time(due_at)}


def _has_hidden_entity(client: ScopedClient, summary: TimerSummary) -> bool:
    return client.is_restricted and not all(map(client.find_entity, summary.names))


def _format_recurrence(recurrence: Recurrence) -> str:
    days = "daily"
    if recurrence.weekdays != EVERY_DAY:
        days = ",".join(_WEEKDAY_NAMES[weekday] for weekday in recurrence.weekdays)
    return f"{days} {format_time_of_day(recurrence.seconds)}"
