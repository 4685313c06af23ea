"""Change or delete several occurrences of a repeating event.

Home Assistant does not return a series' exceptions, so no backup could restore it and there is no undo.
"""

import re
from datetime import datetime, timedelta

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.calendars.events import EventId, extract_config, is_all_day, list_nearby_events
from hass_mcp.editing.diff import format_diff_in_thread
from hass_mcp.editing.handlers.calendar_events import build_update
from hass_mcp.editing.models import ConfigEdit
from hass_mcp.queries.calendar_events import parse_event_time

_RANGE_FIELD = {"recurrence_range": "THISANDFUTURE"}
_COUNT = re.compile(r"COUNT=\d+")
_COMPLETE_HORIZON = timedelta(days=3 * 366)
"""A series whose last listed occurrence is later may continue past the end of `list_all_events`."""


async def edit_series(
    client: ScopedClient, edit: ConfigEdit, occurrences: list[JsonObject], *, confirm: bool, dry_run: bool
) -> JsonObject:
    """Apply `edit` to all `occurrences`, or to those from its `recurrence_id` on if it has one."""
    event_id = EventId.parse(edit.id)
    scope = "this and all later occurrences" if event_id.recurrence_id else "all occurrences"
    change = f"{'Change' if edit.after else 'Delete'} {scope}"
    first = _find_first_occurrence(event_id, occurrences)
    if edit.after:
        _check_update(edit.before or {}, edit.after, first, occurrences)
    if dry_run:
        diff = await format_diff_in_thread(client, [edit])
        return {"dry_run": True, "change": change, "needs_confirm": True, "diff": diff}
    if not confirm:
        raise InvalidInputError(
            f"This would {change.lower()} of a repeating event, and cannot be undone. "
            "Repeat it with confirm=true, or pass only the recurrence_id or date of one occurrence."
        )
    reply: JsonObject = {"success": True, "change": change, "previous": extract_config(client, first)}
    if edit.after:
        return reply | await _update_series(client, event_id, edit.after, first, occurrences)
    selector = event_id.selector
    if event_id.recurrence_id:
        selector |= _RANGE_FIELD
    await client.api.calendars.delete_event(event_id.entity_id, selector)
    return reply


def _find_first_occurrence(event_id: EventId, occurrences: list[JsonObject]) -> JsonObject:
    if event_id.recurrence_id:
        return next(event for event in occurrences if event.get("recurrence_id") == event_id.recurrence_id)
    return next((event for event in occurrences if event.get("rrule")), occurrences[0])


def _check_update(
    before: JsonObject, after: JsonObject, first: JsonObject, occurrences: list[JsonObject]
) -> None:
    if "rrule" in before and "rrule" not in after:
        raise InvalidInputError("rrule cannot be removed. Delete the later occurrences with following=true.")
    regular = _filter_same_rule(first, occurrences)
    # Home Assistant's local calendar would delete every other part that has the same `uid`.
    if first is regular[0] and len(regular) < len(occurrences):
        raise InvalidInputError(
            "Some occurrences were edited separately, and this change would discard them. Pass the "
            "recurrence_id of a later occurrence with following=true, or delete and recreate the series."
        )


def _filter_same_rule(first: JsonObject, occurrences: list[JsonObject]) -> list[JsonObject]:
    return [event for event in occurrences if event.get("rrule") == first.get("rrule")]


async def _update_series(
    client: ScopedClient,
    event_id: EventId,
    after: JsonObject,
    first: JsonObject,
    occurrences: list[JsonObject],
) -> JsonObject:
    """Return the first occurrence as stored: a calendar may ignore a field, such as a new duration."""
    update = build_update(extract_config(client, first), after)
    if "rrule" not in update and first.get("rrule"):
        update["rrule"] = _replace_count(client, first, _filter_same_rule(first, occurrences)[-1], after)
    # A rule can be changed only for a range, so the whole series is the range from its first occurrence.
    selector = event_id._replace(recurrence_id=first.get("recurrence_id") or "").selector | _RANGE_FIELD
    await client.api.calendars.update_event(event_id.entity_id, selector, update)
    events = await list_nearby_events(client, event_id.entity_id, [after])
    configs = (extract_config(client, event) for event in events if event.get("uid") == event_id.uid)
    stored = next((config for config in configs if config["start"] == after["start"]), {})
    if ignored_keys := [key for key, value in after.items() if key != "rrule" and stored.get(key) != value]:
        return {"event": stored, "warnings": [f"The calendar did not store: {', '.join(ignored_keys)}."]}
    return {"event": stored}


def _replace_count(client: ScopedClient, first: JsonObject, last: JsonObject, after: JsonObject) -> str:
    """Return the rule with `UNTIL`: the local calendar miscounts `COUNT` if the later part is postponed."""
    first_start, last_start, new_start = (
        parse_event_time(client, item["start"]) for item in (first, last, after)
    )
    if last_start > datetime.now(client.time_zone) + _COMPLETE_HORIZON:
        return str(first["rrule"])
    until = f"UNTIL={last_start + (new_start - first_start):%Y%m%d}"
    if not is_all_day(after["start"]):
        until += "T235959"
    return _COUNT.sub(until, first["rrule"])
