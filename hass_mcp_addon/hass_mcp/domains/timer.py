"""The `timer` domain."""

from typing import override

from addon_core.errors import InvalidInputError
from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.models import (
    ServiceEffect,
    Setting,
)
from hass_mcp.hass.models import Entity
from hass_mcp.language.durations import parse_duration, parse_duration_change


class TimerHandler(DomainHandler):
    """`on` starts and `off` cancels. A value is a duration."""

    valid_states = ("idle", "active", "paused")
    on_services = ("start",)
    off_services = ("cancel",)
    verb_services = frozendict({"stop": ("cancel",), "play": ("start",), "add_item": ("change",)})
    on_states = ("active",)
    parses_text = True
    value_replaces_switching = True
    service_effects = frozendict(
        {
            "timer.start": ServiceEffect(("active",), is_repeatable=True),
            "timer.cancel": ServiceEffect(("idle",)),
        }
    )
    speech_attributes = ("finishes_at",)
    restore_verbs = frozendict({"idle": "off"})

    @override
    def has_value_parser(self, service: str) -> bool:
        return service in ("start", "change")

    @override
    def find_setting(self, entity: Entity, value: str, service: str | None = None) -> Setting:
        if (seconds := parse_duration(value)) is not None:
            return Setting(service or "start", {"duration": round(seconds)})
        if service != "start" and (seconds := parse_duration_change(value)) is not None:
            return Setting("change", {"duration": round(seconds)})
        raise InvalidInputError(
            f'{value[:60]!r} is not a duration. Pass one with its unit, as in "5 minutes" or 00:05:00.'
        )
