"""Parse the fields of a trigger or a condition that Home Assistant has validated. No I/O."""

from datetime import datetime, time, timedelta
from typing import Any

from addon_core.json_tree import JsonObject, iter_strings
from hass_mcp.configuration.references import is_template

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_CLOCK_UNIT_SECONDS = (3600, 60, 1)


class NotEvaluableError(Exception):
    """Recorded history cannot decide a trigger or a condition. The message is the reason."""


def ensure_list(value: Any) -> list[Any]:
    """Return `value` as a list, which is empty for `None`."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def get_step_fields(config: JsonObject) -> JsonObject:
    """Return the fields of a step, including its `options`. Raise if one of them is a template."""
    fields: JsonObject = config | (config.get("options") or {})
    for key, value in fields.items():
        if key not in ("alias", "note", "variables"):
            reject_template(key, value)
    return fields


def reject_template(key: str, value: Any) -> None:
    """Raise `NotEvaluableError` if the `value` of the field `key` contains a template."""
    if any(map(is_template, iter_strings([value]))):
        raise NotEvaluableError(f"`{key}` is a template, which cannot be rendered for a past time.")


def parse_period(value: Any) -> float:
    """Return the seconds in a number, `[-]HH:MM[:SS]` or a mapping of units. `None` is 0."""
    if isinstance(value, dict):
        return timedelta(**{unit: float(amount) for unit, amount in value.items()}).total_seconds()
    if isinstance(value, str) and ":" in value:
        parts = value.lstrip("+-").split(":")
        seconds = sum(float(part) * unit for part, unit in zip(parts, _CLOCK_UNIT_SECONDS, strict=False))
        return -seconds if value.startswith("-") else seconds
    return float(value or 0)


def parse_time_of_day(text: str) -> time | None:
    """Return the time in `H:MM[:SS]`, or `None` for other text."""
    try:
        hour, minute, second, *_ = *map(int, text.split(":")), 0
        return time(hour, minute, second)
    except ValueError:
        return None


def parse_datetime(text: str) -> datetime | None:
    """Return the date and time in ISO 8601 `text`, or `None` for other text."""
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def parse_weekdays(value: Any) -> set[int]:
    """Return the indexes of the weekdays in `value`, or of all weekdays for `None`. Monday is 0."""
    return set(map(_WEEKDAYS.index, _WEEKDAYS if value is None else ensure_list(value)))
