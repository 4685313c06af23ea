"""Single calendar events, occurrences of a series, and the creation of a series."""

from dataclasses import replace
from typing import override

from addon_core.errors import OutcomeUnknownError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.calendars.events import EventId, extract_config, find_config, list_nearby_events
from hass_mcp.editing.errors import make_later_edit_error
from hass_mcp.editing.handlers.base import ConfigHandler
from hass_mcp.editing.models import ConfigEdit, SaveResult
from hass_mcp.queries.calendar_events import parse_event_time

_CLEARABLE_FIELDS = ("description", "location")
_TEXT_FIELDS = ("summary", *_CLEARABLE_FIELDS)


class CalendarEventHandler(ConfigHandler):
    """An item's id is an `EventId`. Creating an event again gives it a new `uid`."""

    name = "calendar_event"

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        return await self.load_current(client, ConfigEdit(self.name, item_id, None, None))

    @override
    async def load_current(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject | None:
        event_id = EventId.parse(edit.id)
        if not event_id.uid:
            return None
        return find_config(client, await _list_edit_events(client, edit), event_id)

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        event_id = EventId.parse(edit.id)
        calendars = client.api.calendars
        if edit.after is None:
            await calendars.delete_event(event_id.entity_id, event_id.selector)
            return SaveResult(edit)
        if edit.before is None:
            return await _create_event(client, edit, edit.after)
        if "rrule" in edit.before and "rrule" not in edit.after:
            # An update cannot remove a rule.
            result = await _create_event(client, edit, edit.after)
            await calendars.delete_event(event_id.entity_id, event_id.selector)
            return result
        await calendars.update_event(
            event_id.entity_id, event_id.selector, build_update(edit.before, edit.after)
        )
        return SaveResult(replace(edit, after=await self.load_current(client, edit) or edit.after))

    @override
    async def plan_inverse(
        self, client: ScopedClient, edit: ConfigEdit, *, is_finished: bool
    ) -> ConfigEdit | None:
        event_id = EventId.parse(edit.id)
        events = await _list_edit_events(client, edit)
        current = find_config(client, events, event_id)
        if current is None and edit.after:
            # The undo of a later deletion, or an interrupted creation, has assigned an unknown `uid`.
            known_uids = edit.metadata.get("identical_uids", ())
            if uids := [
                uid for uid in find_identical_uids(client, events, edit.after) if uid not in known_uids
            ]:
                event_id, current = EventId(event_id.entity_id, uids[0]), edit.after
        if current == edit.before:
            return None
        if current != edit.after or _has_edited_occurrence(client, events, event_id.uid, current):
            raise make_later_edit_error(edit)
        return ConfigEdit(self.name, str(event_id), current, edit.before)


def build_update(before: JsonObject, after: JsonObject) -> JsonObject:
    """Return `after` with an empty string for each removed field: an update retains omitted ones."""
    return {key: "" for key in _CLEARABLE_FIELDS if key in before} | after


def find_identical_uids(client: ScopedClient, events: list[JsonObject], config: JsonObject) -> list[str]:
    """Return the `uid` of each of `events` that has exactly the fields `config`."""
    return [event["uid"] for event in events if event.get("uid") and extract_config(client, event) == config]


def _has_edited_occurrence(
    client: ScopedClient, events: list[JsonObject], uid: str, config: JsonObject | None
) -> bool:
    """Return whether `config` is a series with an occurrence that was moved or has other texts."""
    if not config or "rrule" not in config:
        return False
    for event in events:
        if event.get("uid") != uid or event.get("rrule") == config["rrule"]:
            continue
        is_moved = not _is_original_start(client, event)
        if is_moved or any((event.get(key) or None) != config.get(key) for key in _TEXT_FIELDS):
            return True
    return False


def _is_original_start(client: ScopedClient, event: JsonObject) -> bool:
    try:
        return parse_event_time(client, event.get("recurrence_id") or "") == parse_event_time(
            client, event["start"]
        )
    except ValueError:  # Some integrations use opaque ids.
        return False


async def _list_edit_events(client: ScopedClient, edit: ConfigEdit) -> list[JsonObject]:
    return await list_nearby_events(client, EventId.parse(edit.id).entity_id, (edit.before, edit.after))


async def _create_event(client: ScopedClient, edit: ConfigEdit, config: JsonObject) -> SaveResult:
    entity_id = EventId.parse(edit.id).entity_id
    old_uids = {event.get("uid") for event in await _list_edit_events(client, edit)}
    await client.api.calendars.create_event(entity_id, config)
    events = await _list_edit_events(client, edit)
    for event in events:
        if event.get("uid") and event["uid"] not in old_uids and event["summary"] == config["summary"]:
            event_id = EventId(entity_id, event["uid"])
            return SaveResult(replace(edit, id=str(event_id), after=find_config(client, events, event_id)))
    raise OutcomeUnknownError(
        f"{entity_id} accepted the event but does not list it: check before you repeat."
    )
