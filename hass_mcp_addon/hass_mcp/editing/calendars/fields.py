"""Validate the fields of a calendar event as a caller wrote them."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.calendars.events import EVENT_FIELDS, extract_config, is_all_day
from hass_mcp.language.schedules import parse_when
from hass_mcp.queries.calendar_events import parse_event_time

_FIELD_ALIASES = {
    "title": "summary",
    "start_date": "start",
    "start_date_time": "start",
    "dtstart": "start",
    "end_date": "end",
    "end_date_time": "end",
    "dtend": "end",
}
_FREQUENCIES = ("DAILY", "WEEKLY", "MONTHLY", "YEARLY")
_RULE = re.compile(r"[A-Z]+=[A-Z0-9,+-]+(;[A-Z]+=[A-Z0-9,+-]+)*")
_YEARS = range(1900, 2200)
_DAY = timedelta(days=1)
_DEFAULT_DURATION = timedelta(hours=1)


def merge_event_fields(client: ScopedClient, before: JsonObject | None, raw_fields: JsonObject) -> JsonObject:
    """Apply `raw_fields` to `before`. `None` clears a field, and a new `start` retains the duration."""
    fields = _normalize_fields(raw_fields)
    after = (before or {}) | fields
    if missing_keys := [key for key in ("summary", "start") if not after.get(key)]:
        raise InvalidInputError(f"event needs {' and '.join(missing_keys)}.")
    after["start"] = _parse_time(client, "start", after["start"])
    is_date = is_all_day(after["start"])
    start = parse_event_time(client, after["start"])
    if fields.get("end"):
        end_text = _parse_time(client, "end", fields["end"], start)
        if is_all_day(end_text) != is_date:
            raise InvalidInputError("event.start and event.end must both be dates, or both have a time.")
        end = parse_event_time(client, end_text)
        if is_date and end == start:
            end += _DAY  # The end of an all-day event is exclusive.
    elif before and is_all_day(before["start"]) == is_date:
        end = start + (parse_event_time(client, before["end"]) - parse_event_time(client, before["start"]))
    else:
        end = start + (_DAY if is_date else _DEFAULT_DURATION)
    if end <= start:
        raise InvalidInputError(
            f"event.end ({end.isoformat()}) must be after event.start ({after['start']})."
        )
    after["end"] = end.date().isoformat() if is_date else end.isoformat()
    if fields.get("rrule"):
        after["rrule"] = _parse_rule(fields["rrule"], is_date=is_date)
    return extract_config(client, after)


def _normalize_fields(raw_fields: JsonObject) -> JsonObject:
    fields: JsonObject = {}
    for raw_key, value in raw_fields.items():
        key = _FIELD_ALIASES.get(raw_key.strip().lower(), raw_key.strip().lower())
        if key not in EVENT_FIELDS:
            raise InvalidInputError(
                f"event has no field {raw_key[:60]!r}.{format_suggestion(key, EVENT_FIELDS)}",
                fields=EVENT_FIELDS,
            )
        if isinstance(value, dict | list | bool):
            raise InvalidInputError(f"event.{key} must be a string or null.")
        fields[key] = None if value is None else str(value).strip()
    return fields


def _parse_time(client: ScopedClient, key: str, text: str, start: datetime | None = None) -> str:
    """Return an ISO 8601 date or time. A phrase such as `15:00` for an end is relative to `start`."""
    with suppress(ValueError):
        if (day := date.fromisoformat(text)).year in _YEARS:
            return day.isoformat()
    with suppress(ValueError, OverflowError):
        if (value := parse_event_time(client, text)).year in _YEARS:
            return value.isoformat()
    # Without a day, "15:00" could mean today or the day of the event, so only an end may omit it.
    if start and re.fullmatch(r"\d\d?:\d\d(:\d\d)?", text):
        with suppress(InvalidInputError):
            if schedule := parse_when(text.zfill(len("00:00")), start):
                return client.format_local_time(schedule.due_at)
    raise InvalidInputError(
        f"event.{key} {text[:60]!r} must be a date (2027-01-31) or a local time (2027-01-31 19:00). "
        f"It is now {datetime.now(client.time_zone):%A %Y-%m-%d %H:%M}."
    )


def _parse_rule(text: str, *, is_date: bool) -> str:
    rule = "".join(text.upper().split()).removeprefix("RRULE:").rstrip(";")
    if rule in _FREQUENCIES:
        return f"FREQ={rule}"
    if not _RULE.fullmatch(rule) or not any(f"FREQ={name}" in rule.split(";") for name in _FREQUENCIES):
        raise InvalidInputError(
            f"event.rrule {text[:100]!r} must be an RFC 5545 rule such as FREQ=WEEKLY;BYDAY=MO,TH;COUNT=10, "
            f"with FREQ one of {', '.join(_FREQUENCIES)}."
        )
    if is_date:
        return rule
    # RFC 5545 requires a time in UNTIL if the event has one.
    return re.sub(r"(UNTIL=\d{8})(?=;|$)", r"\1T235959", rule)
