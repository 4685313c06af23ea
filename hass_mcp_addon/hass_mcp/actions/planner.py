"""Convert a verb such as `off` or `pause`, with its value and data, into the service calls for one entity."""

import re

from addon_core.errors import InvalidInputError, NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.groups import get_group_members
from hass_mcp.actions.results import ActionStatus, EntityPlan
from hass_mcp.actions.security import is_security_sensitive
from hass_mcp.actions.service_data import (
    convert_value,
    get_entity_services,
    make_service_call,
    parse_field,
    refuse_delay,
)
from hass_mcp.domains import get_handler
from hass_mcp.domains.models import Setting
from hass_mcp.domains.value_parser import parse_flag
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import (
    TARGET_KEYS,
    ServiceCall,
    ServiceDescription,
    UnsupportedError,
    find_service,
)
from hass_mcp.language.numbers import parse_amount
from hass_mcp.language.value_words import get_value_words

_ON_VERBS = ("on", "open")
_SWITCH_VERBS = (*_ON_VERBS, "off", "close")
_START_VERBS = (*_ON_VERBS, "start", "run", "play", "set")
_STEP_WORDS = {"volume_up": "louder", "volume_down": "quieter", "up": "up", "down": "down"}


def parse_verb(text: str) -> str:
    """Return the canonical verb for a synonym in any language, or for a service name."""
    name = re.sub(r"[\s-]+", "_", text.strip().lower().rpartition(".")[2])
    return get_value_words().verbs.get(make_lookup_key(name), name)


def parse_request(action: str, value: str | None, data: JsonObject | None = None) -> tuple[str, str | None]:
    """Return the canonical verb and its value. An action that is a value ("louder", "heat") becomes `set`."""
    words = get_value_words()
    key = make_lookup_key(action)
    verb = parse_verb(action)
    if key in words.verbs or verb in words.verbs.values() or verb in _STEP_WORDS:
        if value or data:
            return verb, value
        return verb, words.default_values.get(key, value)
    is_mode = len(words.get_mode_synonyms(words.remove_mode_suffix(key))) > 1
    amount = parse_amount(action)
    if is_mode or parse_flag(action) or (amount and amount.is_word):
        return "set", f"{action} {value or ''}".strip()
    return verb, value


def validate_service_data(data: JsonObject | None) -> JsonObject:
    """Return `data` without null values. Raises `InvalidInputError` if it contains a target."""
    service_data = {key: value for key, value in (data or {}).items() if value is not None}
    for key in (*TARGET_KEYS, "target"):
        if service_data.pop(key, None):
            raise InvalidInputError(f"{key} is not allowed in the service data: it would change the target.")
    return service_data


def find_verb_services(client: ScopedClient, domain: str, verb: str) -> list[ServiceDescription]:
    """Return the existing services that `verb` may mean for an entity of `domain`, in order of preference."""
    handler = get_handler(domain)
    service_domain = handler.service_domain or domain
    actions = (
        find_service(client.services, service_domain, name) for name in handler.get_service_names(verb)
    )
    return [action for action in actions if action and action.takes_target]


def supports_action(client: ScopedClient, domain: str, verb: str) -> bool:
    """Return whether `verb` applies to entities of `domain`."""
    if verb == "set":
        return get_handler(domain).is_settable
    if verb in ("up", "down") and get_handler(domain).numeric_controls:
        return True
    if verb == "toggle":
        verb = "off"
    return bool(find_verb_services(client, domain, verb))


def plan_service_calls(
    client: ScopedClient, entity: Entity, verb: str, value: str | None = None, data: JsonObject | None = None
) -> EntityPlan:
    """Return the calls that apply `verb` to `entity`, or a plan with the outcome `unsupported`."""
    try:
        return EntityPlan(entity, _EntityPlanner(client, entity).plan_verb(verb, value, data or {}))
    except UnsupportedError as error:
        refuse_delay(value)
        return EntityPlan(entity, outcome=ActionStatus.UNSUPPORTED, reason=str(error))


class _EntityPlanner:
    """Combines an entity's domain handler with the services that Home Assistant has."""

    def __init__(self, client: ScopedClient, entity: Entity) -> None:
        self._client = client
        self._entity = entity
        self._handler = get_handler(entity.domain)

    def plan_verb(self, verb: str, value: str | None, data: JsonObject) -> list[ServiceCall]:
        """Return the calls for `verb`, in order. Raises `UnsupportedError` if the entity has none."""
        if verb == "toggle" and not self._find_verb_service(verb):
            verb = "off" if self._handler.is_on(self._entity) else "on"
        if not value:
            verb = self._handler.resolve_verb(self._entity, verb)
        if verb in _STEP_WORDS and (value or not self._find_verb_service(verb)) and self._handler.is_settable:
            return self._plan_set(f"{_STEP_WORDS[verb]} {value or ''}".strip(), data)
        if value and verb in _START_VERBS and (call := self._find_area_call(value)):
            return [*(self._plan_set(None, data) if data else ()), call]
        if verb == "set":
            return self._plan_set(value, data)
        if verb in _SWITCH_VERBS:
            if _is_redundant_value(verb, value):
                value = None
            return self._plan_switch(verb, value, data)
        if verb in ("start", "run") and self._handler.is_settable and verb not in self._handler.verb_services:
            return self._plan_switch("on", value, data)
        action = self._get_verb_service(verb)
        if value:
            data = convert_value(self._client, self._entity, action, value) | data
        data = self._handler.verb_data.get(verb, {}) | data
        return [ServiceCall(action, self._handler.prepare_service_data(data))]

    def _find_area_call(self, value: str) -> ServiceCall | None:
        """Return the call that starts the entity in the areas that `value` names, unless it is a setting."""
        service = self._handler.area_service
        if (
            not service
            or self._handler.find_setting(self._entity, value)
            or self._is_own_verb(parse_verb(value))
        ):
            return None
        action = find_service(self._client.services, self._entity.domain, service)
        if action is None:
            return None
        try:
            return ServiceCall(action, convert_value(self._client, self._entity, action, value))
        except NotFoundError:
            return None

    def _is_own_verb(self, verb: str) -> bool:
        return verb in _SWITCH_VERBS or verb in self._handler.verb_services

    def _plan_switch(self, verb: str, value: str | None, data: JsonObject) -> list[ServiceCall]:
        """Switch the entity, and then apply the settings in `value` and `data`."""
        turn_on = verb in _ON_VERBS
        if value and not turn_on:
            if parse_flag(value) and self._handler.flag_controls:
                return self._plan_set(f"{value} off", data)
            if not self._handler.off_accepts_value:
                refuse_delay(value)
                raise InvalidInputError(
                    f"The action {verb} takes no value. To change a setting, use set. For a delay, use when."
                )
        if not self._handler.is_settable or (verb == "off" and not value):
            call = self._make_switch_call(
                verb, self._handler.prepare_service_data(dict(data)), turn_on=turn_on
            )
            if value:
                call = ServiceCall(
                    call.action, convert_value(self._client, self._entity, call.action, value) | call.data
                )
            return [call, *self._plan_skipped_members(turn_on=turn_on)]
        return self._plan_switch_with_settings(verb, value, data)

    def _plan_switch_with_settings(self, verb: str, value: str | None, data: JsonObject) -> list[ServiceCall]:
        turn_on = verb in _ON_VERBS
        action = self._find_verb_service(verb)
        switch_data = {key: item for key, item in data.items() if action and key in action.fields}
        other_data = {key: item for key, item in data.items() if key not in switch_data}
        if not value and not other_data:
            return [self._make_switch_call(verb, switch_data, turn_on=turn_on)]
        setting_calls = self._plan_set(value, other_data)
        if self._handler.value_replaces_switching:
            if not turn_on and any(self._may_open(setting_call) for setting_call in setting_calls):
                raise UnsupportedError(
                    f"{verb} with this value would open {self._entity.name}. "
                    "Omit the value to close it, or use set with the percentage open."
                )
            return setting_calls
        if action is None and any(self._selects_mode(call) for call in setting_calls):
            return setting_calls
        return _merge_calls([self._make_switch_call(verb, switch_data, turn_on=turn_on), *setting_calls])

    def _selects_mode(self, call: ServiceCall) -> bool:
        """Return whether `call` replaces the mode with which `get_switch_fallback` would start the entity."""
        return not call.data.keys().isdisjoint(("hvac_mode", "preset_mode", "operation_mode"))

    def _may_open(self, call: ServiceCall) -> bool:
        return self._handler.may_open(self._entity, call.action.service, call.data)

    def _make_switch_call(self, verb: str, data: JsonObject, *, turn_on: bool) -> ServiceCall:
        if action := self._find_verb_service(verb):
            return ServiceCall(action, data)
        if setting := self._handler.get_switch_fallback(self._entity, turn_on=turn_on):
            return make_service_call(
                self._client, self._entity, Setting(setting.service, setting.data | data)
            )
        raise self._make_unsupported_verb_error(verb)

    def _plan_skipped_members(self, *, turn_on: bool) -> list[ServiceCall]:
        """Add calls for the members of a mixed group that the generic services silently skip.

        A domain with a security-sensitive member stays skipped.
        """
        if not self._handler.has_mixed_members:
            return []
        members = get_group_members(self._client, self._entity)
        members = {member for member in members if get_handler(member.domain).needs_own_group_call}
        domains = {member.domain for member in members}
        domains -= {member.domain for member in members if is_security_sensitive(self._client, member)}
        verb = "on" if turn_on else "off"
        return [
            ServiceCall(action, {})
            for domain in sorted(domains)
            for action in find_verb_services(self._client, domain, verb)[:1]
        ]

    def _plan_set(self, value: str | None, data: JsonObject) -> list[ServiceCall]:
        if value is None and not data:
            raise InvalidInputError("The action set needs a value.")
        settings = []
        if value is not None:
            verb = parse_verb(value)
            # A cover that is set to "down" closes; only "a bit down" is a step.
            if (resolved_verb := self._handler.resolve_verb(self._entity, verb)) != verb:
                return self.plan_verb(resolved_verb, None, data)
            # "On" switches an air conditioner, although it is also one of its swing modes.
            if verb in _SWITCH_VERBS and find_verb_services(self._client, self._entity.domain, verb):
                return self.plan_verb(verb, None, data)
            try:
                settings = self._handler.parse_settings(self._entity, value)
            except UnsupportedError:
                if verb in _STEP_WORDS or not self._is_own_verb(verb):
                    raise
                return self.plan_verb(verb, None, data)
        settings += [parse_field(self._client, self._entity, key, item) for key, item in data.items()]
        settings = self._handler.complete_settings(self._entity, settings)
        return _merge_calls([make_service_call(self._client, self._entity, setting) for setting in settings])

    def _find_verb_service(self, verb: str) -> ServiceDescription | None:
        actions = find_verb_services(self._client, self._entity.domain, verb)
        return next(filter(self._is_supported, actions), None)

    def _is_supported(self, action: ServiceDescription) -> bool:
        return action.accepts(self._entity) and self._handler.supports_service(self._entity, action.service)

    def _get_verb_service(self, verb: str) -> ServiceDescription:
        if action := self._find_verb_service(verb):
            return action
        raise self._make_unsupported_verb_error(verb)

    def _make_unsupported_verb_error(self, verb: str) -> UnsupportedError:
        names = [
            action.service
            for action in get_entity_services(self._client, self._entity)
            if self._is_supported(action)
        ]
        hint = f"Its actions: {', '.join(names)}." if names else "It can only be read."
        return UnsupportedError(f"{self._entity.name} does not support {verb[:60]!r}. {hint}")


def _is_redundant_value(verb: str, value: str | None) -> bool:
    """Return whether `value` only repeats `verb`, as models often send it."""
    canonical_value = parse_verb(value or "")
    if verb == "on" and canonical_value in ("0", "false", "off"):
        raise InvalidInputError(f"The action on and the value {canonical_value!r} contradict each other.")
    if verb in _ON_VERBS:
        return canonical_value in ("on", "open", "true", "1")
    return canonical_value in ("off", "close", "false", "true", "0")


def _merge_calls(calls: list[ServiceCall]) -> list[ServiceCall]:
    """Combine the calls of each service into one, in order of first use."""
    calls_by_service: dict[str, ServiceCall] = {}
    for action, data in calls:
        calls_by_service.setdefault(action.service, ServiceCall(action, {})).data.update(data)
    return list(calls_by_service.values())
