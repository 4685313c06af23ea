"""Convert a value, or an item of `data`, into the service data for one entity."""

import re
from typing import Any

from addon_core.coercion import coerce_value
from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.domains import get_handler
from hass_mcp.domains.models import Setting
from hass_mcp.domains.value_parser import parse_switch_word
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import (
    ServiceCall,
    ServiceDescription,
    UnsupportedError,
    find_service,
    iter_domain_services,
)
from hass_mcp.language.durations import mentions_time
from hass_mcp.language.numbers import Unit, parse_amount
from hass_mcp.matching.areas import find_grouping

_SETTER_PATTERN = re.compile("set|select|mute|oscillate")
_LIST_SEPARATOR_PATTERN = re.compile("[,，、和]| and | und ")
_VALUE_ALIASES = ("color", "colour", "mode", "volume", "speed", "level", "value")
"""Keys that models put in `data` in place of the argument `value`."""
_MIN_KELVIN = 1000


def parse_field(client: ScopedClient, entity: Entity, key: str, value: Any) -> Setting:
    """Return the setting for one item of `data`. A value as a person says it ("72 °F") is converted."""
    handler = get_handler(entity.domain)
    for choice in handler.choice_controls:
        if choice.field == key:
            return handler.parse_setting(entity, str(value), choice.service)
    if _needs_value_parser(key, value):
        return handler.parse_setting(entity, str(value))
    if isinstance(value, str) and (setting := _parse_numeric_field(entity, key, value)):
        return setting
    return Setting(handler.settings_service or _get_setter_name(client, entity, key), {key: value})


def _parse_numeric_field(entity: Entity, key: str, value: str) -> Setting | None:
    amount = parse_amount(value)
    # A bare number is in the unit of the service field, which may differ from the spoken unit.
    if amount is None or (amount.unit is Unit.NONE and not value.startswith("+")):
        return None
    for control in get_handler(entity.domain).numeric_controls:
        if key in (control.field, control.attribute):
            return control.make_setting(entity, amount._replace(quantity=amount.quantity or control.quantity))
    return None


def _get_setter_name(client: ScopedClient, entity: Entity, field: str) -> str:
    """Return the most specific service that sets `field`, such as `set_fan_mode` for `fan_mode`."""
    setters = [
        action for action in get_entity_services(client, entity) if _SETTER_PATTERN.search(action.service)
    ]
    if matches := [action for action in setters if field in action.fields]:
        return min(matches, key=lambda action: len(action.fields)).service
    valid_fields = ", ".join(dict.fromkeys(*action.fields for action in setters)) or "none"
    raise UnsupportedError(f"{entity.name} has no setting {field[:60]!r}. Its settings: {valid_fields}.")


def convert_value(client: ScopedClient, entity: Entity, action: ServiceDescription, value: str) -> JsonObject:
    """Return service data with `value` in the main field of `action`."""
    if get_handler(entity.domain).has_value_parser(action.service):
        return get_handler(entity.domain).parse_setting(entity, value, action.service).data
    fields = action.fields
    names = [name for name, field in fields.items() if field.get("required")]
    if not names:
        # An optional field such as a lock's `code` would swallow the value, and the call would run now.
        refuse_delay(value)
        names = list(fields)
        if names == ["code"] and not value.isdecimal() and not entity.attributes.get("code_format"):
            raise InvalidInputError(f"{entity.name} needs no code, so {action} takes no value.")
    if action.service in ("turn_on", "turn_off", "toggle") or len(names) != 1:
        raise InvalidInputError(
            f"{action} takes no single value. Put its fields in data: {', '.join(fields) or 'none'}."
        )
    return {names[0]: _coerce_for_selector(client, value, fields[names[0]].get("selector", {}))}


def _coerce_for_selector(client: ScopedClient, value: str, selector: JsonObject) -> Any:
    if "area" in selector:
        return [find_grouping(client, "area", name).id for name in _LIST_SEPARATOR_PATTERN.split(value)]
    if "boolean" in selector and (is_on := parse_switch_word(value)) is not None:
        return is_on
    for json_type in ("number", "boolean"):
        if json_type in selector:
            return coerce_value(value, {json_type})
    return value


def make_service_call(client: ScopedClient, entity: Entity, setting: Setting) -> ServiceCall:
    """Return the call for `setting`. Raises `UnsupportedError` if `entity` lacks its service."""
    action = find_service(client.services, entity.domain, setting.service)
    if action and get_handler(entity.domain).supports_service(entity, setting.service):
        return ServiceCall(action, setting.data)
    raise UnsupportedError(f"{entity.name} does not support {setting.service}.")


def get_entity_services(client: ScopedClient, entity: Entity) -> list[ServiceDescription]:
    """Return the services of the domain of `entity` that take a target."""
    actions = iter_domain_services(client.services, entity.domain)
    return [action for action in actions if action.takes_target]


def refuse_delay(value: str | None) -> None:
    """Raise if `value`, which no setting accepts, is a delay or a time."""
    if value and mentions_time(value):
        raise InvalidInputError(
            f"The value {value[:60]!r} contains a delay or a time. Nothing was done. "
            "To act later, use when of control; to act for a time, use its duration."
        )


def _needs_value_parser(key: str, value: Any) -> bool:
    """Return whether an item of `data` is a value as a person says it, which the service would reject."""
    if key in _VALUE_ALIASES:
        return True
    if key == "color_temp":
        return str(value).isdecimal() and int(value) >= _MIN_KELVIN
    return key == "volume_level" and isinstance(value, int) and value > 1
