"""Check the targets, fields and values of service calls, which Home Assistant checks only at run time."""

from collections.abc import Collection, Iterator
from typing import Any

from addon_core.json_tree import JsonObject
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.problems import Problem, Severity, format_choices, quote_value
from hass_mcp.configuration.script_actions import (
    Step,
    get_action_name,
    get_service_data,
    is_literal,
    list_target_entity_ids,
)
from hass_mcp.domains import get_handler
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import (
    GENERIC_SERVICES,
    TARGET_KEYS,
    ServiceDescription,
    UnsupportedError,
    find_service,
)
from hass_mcp.validation.entity_values import parse_number
from hass_mcp.validation.targets import TargetExpander

# Home Assistant accepts these fields, although its service descriptions omit them.
_UNDOCUMENTED_FIELDS = {*TARGET_KEYS, "media_content_id", "media_content_type", "extra", "variables"}
_ENFORCED_CHOICE_FIELDS = frozenset(
    {"fan_mode", "hvac_mode", "mode", "operation_mode", "option", "preset_mode", "swing_mode"}
)
"""Home Assistant passes any value of another field, such as `source` or `effect`, on to the device."""
_PERCENT_RANGE = (0, 100)
_ENFORCED_RANGE_FIELDS = frozenset(
    {
        "brightness_pct",
        "humidity",
        "percentage",
        "position",
        "target_temp_high",
        "target_temp_low",
        "temperature",
        "tilt_position",
        "value",
        "volume_level",
    }
)
"""Home Assistant or the device clamps the value of another field, such as `color_temp_kelvin`."""


class ServiceCallChecker:
    """Compares service calls with the service descriptions and with what each target supports."""

    def __init__(
        self, client: ScopedClient, expander: TargetExpander, dynamic_entity_ids: Collection[str]
    ) -> None:
        self._client = client
        self._expander = expander
        self._dynamic_entity_ids = dynamic_entity_ids

    def check_step(self, step: Step) -> Iterator[Problem]:
        """Yield the problems of `step` if it calls an entity service."""
        domain, _, service = (get_action_name(step.config) or "").partition(".")
        action = find_service(self._client.services, domain, service)
        if not action or not (action.domains or str(action) in GENERIC_SERVICES):
            return
        data = get_service_data(step.config)
        entity_ids = list_target_entity_ids(step.config)
        for entity_id in entity_ids:
            yield from self._check_target(step, action, entity_id, data)
        for field, value in data.items():
            if action.fields and field not in action.fields and field not in _UNDOCUMENTED_FIELDS:
                fix = format_suggestion(field, action.fields).strip() or format_choices(action.fields)
                yield Problem(
                    "warning", "unknown_field", step.path, f"{action} lists no field {field[:60]}.", fix
                )
            elif isinstance(value, str | int | float) and is_literal(str(value)):
                yield from self._check_value(step, action, field, value, entity_ids)

    def _check_target(
        self, step: Step, action: ServiceDescription, entity_id: str, data: JsonObject
    ) -> Iterator[Problem]:
        domain = entity_id.partition(".")[0]
        if domain == "group":
            return
        entity = self._client.find_entity(entity_id)
        if domain in action.domains:
            supports_domain = True
        elif action.domains:  # An integration's filter is only a hint for the frontend.
            supports_domain = action.may_affect(entity) if entity else action.domain not in action.domains
        else:  # A generic service is forwarded to the entity's domain, and a cover has no `turn_on`.
            supports_domain = find_service(self._client.services, domain, action.service) is not None
        if not supports_domain:
            message = f"{action} does nothing to {entity_id}, which is in another domain."
            yield Problem("warning", "wrong_domain", step.path, message, "Use an action of that domain.")
        # The features of a media player depend on what it plays.
        elif entity and entity.is_available and domain == action.domain != "media_player":
            try:
                action.validate_call(entity, data)
            except UnsupportedError as error:
                yield Problem(
                    "warning", "unsupported", step.path, str(error), "Remove it, or change the target."
                )

    def _check_value(
        self, step: Step, action: ServiceDescription, field: str, value: Any, named_ids: list[str]
    ) -> Iterator[Problem]:
        if field in _ENFORCED_RANGE_FIELDS and (limits := _get_fixed_range(action.domain, field)):
            if fix := _check_range(value, *limits):
                message = f"{action} cannot take {field} {quote_value(value)}."
                yield Problem("error", "invalid_value", step.path, message, fix)
            return
        if field in TARGET_KEYS or "temperature_unit" in get_service_data(step.config):
            return
        entities = self._expander.expand_step(step.config)
        fixes = {
            entity: fix
            for entity in entities
            if entity.domain == action.domain
            and entity.id not in self._dynamic_entity_ids
            and (fix := _check_entity_value(entity, field, value))
        }
        if not fixes:
            return
        named_entities = [entity for entity in fixes if entity.id in named_ids]
        is_enforced = field in _ENFORCED_CHOICE_FIELDS or field in _ENFORCED_RANGE_FIELDS
        severity: Severity = "warning"
        if is_enforced and (named_entities or len(fixes) == len(entities)):
            severity = "error"
        for entity in named_entities or list(fixes)[:1]:
            message = f"{entity.id} cannot take {field} {quote_value(value)}."
            yield Problem(severity, "invalid_value", step.path, message, fixes[entity])


def _get_fixed_range(domain: str, field: str) -> tuple[float, float] | None:
    """Return the range of `field` if it is the same for all entities, so that any target can be checked."""
    handler = get_handler(domain)
    if field in handler.fixed_ranges:
        return handler.fixed_ranges[field]
    if any(
        control.field == field and control.range_attributes is None for control in handler.numeric_controls
    ):
        return _PERCENT_RANGE
    return None


def _check_entity_value(entity: Entity, field: str, value: Any) -> str | None:
    """Return a fix that names the valid values if `entity` does not accept `value`."""
    handler = get_handler(entity.domain)
    if field in _ENFORCED_RANGE_FIELDS and (limits := handler.get_field_range(entity, field)):
        return _check_range(value, *limits)
    options = list(map(str, handler.get_field_options(entity, field) or ()))
    if options and str(value) not in options:
        return format_choices(options)
    return None


def _check_range(value: Any, minimum: float, maximum: float) -> str | None:
    number = parse_number(value)
    if number is not None and minimum <= number <= maximum:
        return None
    return f"Use a number from {minimum:g} to {maximum:g}."
