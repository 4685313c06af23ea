"""Load logbook entries with their causes, filtered by what the caller may see."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from addon_core.errors import InvalidInputError, PermissionDeniedError
from addon_core.redaction import REDACTED
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.api.recorder import LogbookEvent
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import NO_VALUE_STATES, Entity
from hass_mcp.history.windows import SHORT_WINDOW_SECONDS, TimeWindows, select_first_window
from hass_mcp.language.datetimes import TimeRange

MIN_COUNTED_ENTRIES = 1000
"""Reading continues past the page up to this count, so that a short logbook has an exact total."""

_MAX_PAGE_LENGTH = 1000
"""More entries than fit in a reply."""
_CAUSE_LOOKBACK_SECONDS = 900
"""Home Assistant finds the causes of a whole home's events only within the queried time."""
_GENERIC_MESSAGES = {"automation": "triggered", "script": "started"}
_PASSWORD_DOMAINS = ("text", "input_text")


@dataclass(slots=True)
class LogbookCause:
    """The user, entity, action or trigger that caused an entry. Unknown and withheld fields are `None`."""

    user: str | None = None
    entity_id: str | None = None
    action: str | None = None
    name: str | None = None
    trigger: str | None = None


@dataclass(slots=True)
class LogbookEntry:
    """One state change or event."""

    timestamp: float
    entity_id: str
    name: str | None
    state: str | None
    event_type: str | None
    message: str | None
    cause: LogbookCause


@dataclass(slots=True)
class EventPage:
    """At most `limit` events from `offset` on, newest first."""

    offset: int
    limit: int
    events: list[LogbookEvent] = field(default_factory=list)
    read_count: int = 0
    """The number of events that were read, including those before and after the page."""
    has_unread_time: bool = False

    def add_events(self, events: list[LogbookEvent]) -> None:
        """Count `events`, which are older than all previous ones, and keep those on the page."""
        start = self.offset - self.read_count
        self.events += events[max(start, 0) : max(start + self.limit, 0)]
        self.read_count += len(events)


class Logbook:
    """The entries of `time_range`, newest first. Only those of `page` can be accessed."""

    def __init__(
        self, client: ScopedClient, time_range: TimeRange, page: EventPage, user_names: dict[str, str | None]
    ) -> None:
        self.time_range = time_range
        self.page = page
        self._client = client
        self._user_names = user_names

    def __len__(self) -> int:
        return self.page.read_count

    def __getitem__(self, index: int) -> LogbookEntry:
        event = self.page.events[index - self.page.offset]
        entity_id = str(event.get("entity_id") or "")
        entity = self._client.find_entity(entity_id)
        domain = entity_id.partition(".")[0]
        # A text entity that has been deleted may have been a password.
        is_secret = entity.is_secret if entity else domain in _PASSWORD_DOMAINS
        state = event.get("state")
        if is_secret and state and state not in NO_VALUE_STATES:
            state = REDACTED
        message = event.get("message")
        if message and self._client.is_restricted:
            # Free text, such as "triggered by state of ...", can name an unexposed entity.
            message = _GENERIC_MESSAGES.get(domain, "logged")
        return LogbookEntry(
            timestamp=event["when"],
            entity_id=entity_id,
            name=entity.name if entity else event.get("name"),
            state=state,
            event_type=event.get("attributes", {}).get("event_type"),
            message=message,
            cause=self._get_cause(event, domain),
        )

    def _get_cause(self, event: LogbookEvent, domain: str) -> LogbookCause:
        client = self._client
        cause = LogbookCause()
        if user_id := event.get("context_user_id"):
            cause.user = self._user_names.get(user_id) or "a user"
        source_id = event.get("context_entity_id")
        if source_id and (not client.is_restricted or client.find_entity(source_id)):
            cause.entity_id = source_id
        if service := event.get("context_service"):
            action = f"{event['context_domain']}.{service}"
            # The action of a script is its entity id, which would reveal an unexposed script.
            is_generic = event["context_domain"] in (domain, "homeassistant") and domain != "script"
            if not client.is_restricted or is_generic or client.find_entity(action):
                cause.action = action
        if not client.is_restricted:
            cause.name = event.get("context_name")
            cause.trigger = event.get("context_source")
        return cause


async def load_logbook(
    client: ScopedClient, entities: Collection[Entity] | None, time_range: TimeRange, offset: int, limit: int
) -> Logbook:
    """Return a page of the logbook of `entities`, or of all visible entities if `entities` is `None`."""
    if offset < 0:
        raise InvalidInputError("offset must not be negative.")
    first_seconds = SHORT_WINDOW_SECONDS if entities is None else select_first_window(entities)
    if entities is None and client.is_restricted:
        entities = client.get_entities()
    if entities is not None and not entities:
        raise client.make_not_found_error("There are no entities to query the logbook for.")
    page = EventPage(offset, limit if 0 < limit < _MAX_PAGE_LENGTH else _MAX_PAGE_LENGTH)
    windows = TimeWindows(time_range.start, time_range.end, first_seconds)
    for start, end in windows.iter_newest_first():
        if page.read_count > max(offset + page.limit, MIN_COUNTED_ENTRIES):
            page.has_unread_time = True
            break
        lookback = min(_CAUSE_LOOKBACK_SECONDS, end - start)
        events = await _load_events(client, entities, max(start - lookback, time_range.start), end)
        events = [event for event in reversed(events) if event["when"] >= start]
        windows.adapt_length(len(events))
        page.add_events(events)
    user_ids = {user_id for event in page.events if (user_id := event.get("context_user_id"))}
    return Logbook(client, time_range, page, await _load_user_names(client, user_ids))


async def _load_events(
    client: ScopedClient, entities: Collection[Entity] | None, start: float, end: float
) -> list[LogbookEvent]:
    if entities is None:
        return await client.api.recorder.get_all_logbook_events(start, end)
    events = await client.api.recorder.get_logbook_events(entities, start, end)
    if client.is_restricted:
        entity_ids = {entity.id for entity in entities}
        return [event for event in events if event.get("entity_id") in entity_ids]
    return events


async def _load_user_names(client: ScopedClient, user_ids: set[str]) -> dict[str, str | None]:
    """Return names by user id. The name of a person entity takes precedence over that of the account."""
    names: dict[str, str | None] = {
        person.attributes.get("user_id", ""): person.name for person in client.get_entities("person")
    }
    if user_ids - names.keys():
        # Listing users requires `READ_ALL` and an administrator's token.
        with suppress(PermissionDeniedError, RequestRejectedError):
            for user in await client.api.system.list_users():
                names.setdefault(user["id"], user["name"])
    return names
