"""List and cancel timers, for the tools and the ingress page."""

from addon_core.errors import AmbiguousError, ConflictError, NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from addon_core.permissions import Permission
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.groups import expand_groups
from hass_mcp.language.schedule_words import load_schedule_words
from hass_mcp.matching.matcher import match_targets
from hass_mcp.matching.models import MatchConstraints, MatchPreferences, Purpose
from hass_mcp.timers.models import (
    AnnouncementJob,
    Outcome,
    RestoreJob,
    RunResult,
    Timer,
    TimerFile,
    TimerStatus,
)
from hass_mcp.timers.store import TimerStore
from hass_mcp.timers.summaries import is_visible, serialize_record, serialize_timer

_MAX_LISTED_RECORDS = 10
_MAX_CANDIDATES = 5


async def list_timers(client: ScopedClient, store: TimerStore) -> JsonObject:
    """Return the caller's timers, soonest first, and how the latest ones ended."""
    file = await store.read_file()
    records = [record for record in file.records if is_visible(client, record.summary)]
    return {
        "now": client.format_local_time(store.clock.get_time()),
        "timers": [serialize_timer(client, timer) for timer in _get_visible_timers(client, file)],
        "recent": [serialize_record(client, record) for record in records[:_MAX_LISTED_RECORDS]],
    }


async def cancel_timer(
    client: ScopedClient, store: TimerStore, *, timer_id: str | None = None, name: str | None = None
) -> JsonObject:
    """Cancel the one timer that `timer_id` or `name` identifies. A name such as "all" cancels several."""
    client.require_permission(Permission.OPERATE)
    timers = _select_timers(client, _get_visible_timers(client, await store.read_file()), timer_id, name)
    cancelled = await store.update_file(lambda file: _remove_timers(file, timers))
    if timers and not cancelled:
        raise ConflictError("The timer has just fired, so it was not cancelled.")
    rows = [serialize_timer(client, timer) for timer in cancelled[:_MAX_CANDIDATES]]
    reply: JsonObject = {"success": len(cancelled) == len(timers), "cancelled": rows, "total": len(cancelled)}
    if any(isinstance(timer.job, RestoreJob) for timer in cancelled):
        reply["note"] = "The device stays as it is now."
    return reply


def _get_visible_timers(client: ScopedClient, file: TimerFile) -> list[Timer]:
    timers = (timer for timer in file.timers.values() if is_visible(client, timer.summary))
    return sorted(timers, key=lambda timer: timer.due_at)


def _select_timers(
    client: ScopedClient, timers: list[Timer], timer_id: str | None, name: str | None
) -> list[Timer]:
    key = make_lookup_key(timer_id or name or "")
    if any(key in map(make_lookup_key, words.all_timers) for words in load_schedule_words()):
        return timers
    matches, selects_all = timers, False
    if timer_id or name:
        matches = [timer for timer in timers if timer.id == key]
    if name and not timer_id and not matches:
        matches, selects_all = _match_name(client, timers, name)
    if not matches:
        raise NotFoundError("There is no such timer.", timers=_serialize_candidates(client, timers))
    if len(matches) > 1 and not selects_all:
        raise AmbiguousError(
            f"{len(matches)} timers match, so none was cancelled. Ask which one, and give its timer_id.",
            candidates=_serialize_candidates(client, matches),
        )
    return matches


def _match_name(client: ScopedClient, timers: list[Timer], name: str) -> tuple[list[Timer], bool]:
    """Return the timers of the devices or the reminders that `name` means, and whether it says "all"."""
    key = make_lookup_key(name)
    reminders = [
        timer
        for timer in timers
        if key and isinstance(timer.job, AnnouncementJob) and key in make_lookup_key(timer.job.message)
    ]
    try:
        matches = match_targets(client, MatchConstraints(name), MatchPreferences(Purpose.EXCLUSION))
    except NotFoundError:
        matches = []
    entities = expand_groups(client, {*match.entities for match in matches})
    entity_ids = {entity.id for entity in entities}
    device_timers = [
        timer
        for timer in timers
        if not entity_ids.isdisjoint(timer.summary.names)
        or any(
            entity and make_lookup_key(entity.name) == key
            for entity in map(client.find_entity, timer.summary.names)
        )
    ]
    if not device_timers:
        return reminders, False
    other_reminders = [timer for timer in reminders if timer not in device_timers]
    return device_timers + other_reminders, any(match.phrase.selects_all for match in matches)


def _serialize_candidates(client: ScopedClient, timers: list[Timer]) -> list[JsonObject]:
    return [serialize_timer(client, timer) for timer in timers[:_MAX_CANDIDATES]]


def _remove_timers(file: TimerFile, timers: list[Timer]) -> list[Timer]:
    """Remove those of `timers` that have not begun their last run, and return them."""
    removed_timers = []
    for timer in filter(None, (file.timers.get(timer.id) for timer in timers)):
        if timer.recurrence or timer.status is not TimerStatus.RUNNING:
            file.add_record(timer, RunResult(Outcome.CANCELLED))
            removed_timers.append(file.timers.pop(timer.id))
    return removed_timers
