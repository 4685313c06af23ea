"""Create, change and delete calendar events."""

from dataclasses import dataclass

from addon_core.errors import AmbiguousError, InvalidInputError, NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.calendars.events import (
    EventId,
    find_config,
    list_all_events,
    list_nearby_events,
)
from hass_mcp.editing.calendars.fields import merge_event_fields
from hass_mcp.editing.calendars.series import edit_series
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.diff import format_diff_in_thread
from hass_mcp.editing.handlers.calendar_events import CalendarEventHandler, find_identical_uids
from hass_mcp.editing.models import ChangePlan, ConfigEdit
from hass_mcp.editing.secret_placeholders import restore_secrets
from hass_mcp.editing.transaction import run_transaction
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import UnsupportedError
from hass_mcp.matching.matcher import match_single_entity

_FEATURES = {"Create": 1, "Delete": 2, "Change": 4}
"""`CalendarEntityFeature` by verb."""
_MAX_CANDIDATE_COUNT = 5
_MAX_TITLE_LENGTH = 100


@dataclass(frozen=True, slots=True)
class EventRequest:
    """The arguments of `edit_calendar_event`."""

    calendar: str
    fields: JsonObject | None
    uid: str | None
    recurrence_id: str | None
    following: bool
    delete: bool
    confirm: bool
    dry_run: bool

    @property
    def verb(self) -> str:
        """A key of `_FEATURES`."""
        if self.delete:
            return "Delete"
        return "Change" if self.uid else "Create"


async def edit_event(client: ScopedClient, store: ChangeStore, request: EventRequest) -> JsonObject:
    """Apply `request`. Every edit has an undo, except for one that affects several occurrences."""
    _check_arguments(request)
    calendar = _find_calendar(client, request)
    events = await list_nearby_events(client, calendar.id)
    event_id, before = EventId(calendar.id), None
    is_series = False
    if request.uid:
        event_id, events = await _find_event(client, calendar.id, events, request.uid, request.recurrence_id)
        before = find_config(client, events, event_id)
        is_repeated = any(event.get("rrule") or event.get("recurrence_id") for event in events)
        is_series = is_repeated and (request.following or not event_id.recurrence_id)
    after = None
    if request.fields:
        fields = restore_secrets(request.fields, before, client.redact_secrets)
        after = merge_event_fields(client, before, fields)
    edit = ConfigEdit(CalendarEventHandler.name, str(event_id), before, after)
    if is_series:
        return await edit_series(client, edit, events, confirm=request.confirm, dry_run=request.dry_run)
    if after and "rrule" in after and event_id.recurrence_id:
        raise InvalidInputError("One occurrence has no rrule. Pass following=true, or omit recurrence_id.")
    if after:
        edit.metadata["identical_uids"] = find_identical_uids(client, events, after)
    return await _edit_single_event(client, store, request, edit)


def _check_arguments(request: EventRequest) -> None:
    if request.delete == bool(request.fields):
        raise InvalidInputError("Pass either event or delete=true.")
    if not request.uid and (request.delete or request.recurrence_id):
        raise InvalidInputError("delete and recurrence_id need uid.")
    if request.following and not request.recurrence_id:
        raise InvalidInputError("following needs the recurrence_id of the first occurrence to edit.")


def _find_calendar(client: ScopedClient, request: EventRequest) -> Entity:
    calendar = match_single_entity(client, request.calendar, domains=("calendar",))
    if not calendar.features & _FEATURES[request.verb]:
        raise UnsupportedError(f"{calendar.id} does not let Home Assistant {request.verb.lower()} events.")
    return calendar


async def _find_event(
    client: ScopedClient, entity_id: str, events: list[JsonObject], identifier: str, occurrence: str | None
) -> tuple[EventId, list[JsonObject]]:
    """Return the id of the event with the uid or title `identifier`, and all its occurrences."""
    matches = _filter_events(events, identifier)
    if not matches or any(event.get("rrule") for event in matches):
        # A series begins with its first occurrence, which may be long past.
        all_events = await list_all_events(client, entity_id)
        uids = {event["uid"] for event in matches}
        matches = [event for event in all_events if event.get("uid") in uids]
        matches = matches or _filter_events(all_events, identifier)
    if not matches:
        suggestion = format_suggestion(identifier, {event["summary"] for event in events})
        raise NotFoundError(
            f"{entity_id} has no event with the uid or title {identifier[:100]!r}.{suggestion}"
        )
    selected = matches
    if occurrence:
        selected = [event for event in matches if event.get("recurrence_id") == occurrence] or [
            event for event in matches if event["start"].partition("T")[0] == occurrence
        ]
    if not selected:
        raise NotFoundError(
            f"The event has no occurrence with the recurrence_id or date {occurrence!r}.",
            candidates=_serialize_candidates(_filter_events(events, identifier) or matches),
        )
    events_by_uid = {event["uid"]: event for event in reversed(selected)}
    if len(events_by_uid) > 1 or (occurrence and len(selected) > 1):
        raise AmbiguousError(
            f"Several events match {identifier[:100]!r}. Pass the uid and recurrence_id of one.",
            candidates=_serialize_candidates(selected if occurrence else [*reversed(events_by_uid.values())]),
        )
    uid = selected[0]["uid"]
    recurrence_id = (occurrence and selected[0].get("recurrence_id")) or ""
    return EventId(entity_id, uid, recurrence_id), [event for event in matches if event["uid"] == uid]


def _filter_events(events: list[JsonObject], identifier: str) -> list[JsonObject]:
    if matches := [event for event in events if event.get("uid") == identifier]:
        return matches
    key = make_lookup_key(identifier)
    return [
        event for event in events if key and event.get("uid") and make_lookup_key(event["summary"]) == key
    ]


def _serialize_candidates(events: list[JsonObject]) -> list[JsonObject]:
    keys = ("uid", "recurrence_id", "summary", "start")
    return [{key: event[key] for key in keys if event.get(key)} for event in events[:_MAX_CANDIDATE_COUNT]]


async def _edit_single_event(
    client: ScopedClient, store: ChangeStore, request: EventRequest, edit: ConfigEdit
) -> JsonObject:
    title = (edit.after or edit.before or {}).get("summary", "")[:_MAX_TITLE_LENGTH]

    async def create_plan() -> ChangePlan:
        plan = ChangePlan(f"{request.verb} calendar event {title}", [edit])
        if request.delete:
            plan.warnings.append("An undo creates a new single event, without attendees or reminders.")
        return plan

    result = await run_transaction(client, store, create_plan, dry_run=request.dry_run)
    if request.dry_run:
        return result.build_reply(
            change=result.plan.summary, diff=await format_diff_in_thread(client, [edit])
        )
    [saved] = result.plan.edits
    if saved.after is None:
        return result.build_reply(change=result.plan.summary)
    # The texts are the caller's own, so only what was parsed or derived is repeated.
    times = {key: saved.after[key] for key in ("start", "end", "rrule") if key in saved.after}
    return result.build_reply(**EventId.parse(saved.id).selector, **times)
