"""The base class of the domain handlers. Its defaults describe a domain that only turns on and off."""

from collections.abc import Collection, Mapping
from typing import Any, ClassVar

from addon_core.json_tree import JsonObject
from hass_mcp.domains.choices import ChoiceControl, FlagControl
from hass_mcp.domains.controls import NumericControl
from hass_mcp.domains.models import (
    OFF_STATES,
    STATE_READBACK,
    FieldReadback,
    PercentAttribute,
    RestorableField,
    RestoreStep,
    ServiceEffect,
    Setting,
)
from hass_mcp.domains.value_parser import ValueParser, parse_combination
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import UnsupportedError

_COMMON_EFFECTS = {"turn_off": ServiceEffect(OFF_STATES), "pause": ServiceEffect(("paused",))}
_COMMON_READBACKS = {"value": STATE_READBACK, "option": STATE_READBACK}


class DomainHandler:
    """Everything that is specific to one entity domain. Subclasses override only what differs."""

    # Verbs

    on_services: ClassVar[tuple[str, ...]] = ("turn_on",)
    """The services for `on`, `open`, `start` and `run`, in order of preference."""
    off_services: ClassVar[tuple[str, ...]] = ("turn_off",)
    """The services for `off` and `close`, in order of preference."""
    verb_services: ClassVar[Mapping[str, tuple[str, ...]]] = frozendict()
    """The services for other verbs, and exceptions to `on_services` and `off_services`."""
    verb_data: ClassVar[Mapping[str, JsonObject]] = frozendict()
    """The service data that a verb implies."""
    service_prefix: ClassVar[str] = ""
    """A prefix of service names that verbs omit."""
    service_domain: ClassVar[str | None] = None
    """The domain that provides the services, if it is not the entity's own."""
    on_states: ClassVar[tuple[str, ...]] = ()
    """The states in which `toggle` means `off` if there is no `toggle` service. Default: the active ones."""
    required_features: ClassVar[Mapping[str, int]] = frozendict()
    """The feature flag of each service whose description has no filter for it."""
    area_service: ClassVar[str | None] = None
    """The service that starts the entity in the areas that a value names."""

    # Values

    numeric_controls: ClassVar[tuple[NumericControl, ...]] = ()
    """A number goes to the first control that accepts its unit and quantity."""
    choice_controls: ClassVar[tuple[ChoiceControl, ...]] = ()
    flag_controls: ClassVar[tuple[FlagControl, ...]] = ()
    parses_text: ClassVar[bool] = False
    """Whether an override of `find_setting` accepts values without a control."""
    settings_service: ClassVar[str | None] = None
    """The service that sets every field, if the domain has no separate setter services."""
    off_accepts_value: ClassVar[bool] = False
    """Whether `off` and `close` may have a value, such as a position or a code."""
    value_replaces_switching: ClassVar[bool] = False
    """Whether a value that accompanies `on` or `off` is sent instead of that verb's service."""

    # Static checks

    valid_states: ClassVar[tuple[str, ...]] = ()
    """Every state besides `unknown` and `unavailable`, if the domain has a fixed set."""
    state_options_attribute: ClassVar[str | None] = None
    """The attribute in which an entity lists its own states."""
    fixed_ranges: ClassVar[Mapping[str, tuple[float, float]]] = frozendict()
    """The ranges of the service fields that no control describes in the service's own unit."""

    # Snapshots

    restore_verbs: ClassVar[Mapping[str, str]] = frozendict()
    """The verb that restores each state. An entity in another state cannot be restored."""
    restorable_fields: ClassVar[tuple[RestorableField, ...]] = ()
    """In the order of restoring. A field for the state replaces `restore_verbs`."""
    settings_turn_on: ClassVar[bool] = False
    """Whether restoring a field turns the entity on, so that a snapshot of `off` has no fields."""

    # Groups and bulk requests

    allows_batching: ClassVar[bool] = True
    """Whether one service call may target several entities."""
    has_mixed_members: ClassVar[bool] = False
    """Whether an entity is a group whose members may be of any domain."""
    needs_own_group_call: ClassVar[bool] = False
    """Whether `homeassistant.turn_on` and `turn_off` on a mixed group skip members of this domain."""
    is_generic_service_target: ClassVar[bool] = True
    """Whether `homeassistant.turn_on`, `turn_off` and `toggle` reach it through an area, device or label."""
    generic_service_error: ClassVar[str | None] = None
    """Why those three services are refused even for an entity that is named by id."""

    # Safety

    securing_services: ClassVar[tuple[str, ...]] = ("turn_off",)
    """The services that never open, unlock or disarm what an entity controls."""

    # Verification

    service_effects: ClassVar[Mapping[str, ServiceEffect]] = frozendict()
    """By `domain.service`, or by service name alone to include other integrations' services."""
    field_readbacks: ClassVar[Mapping[str, FieldReadback]] = frozendict()
    """For the service fields that are not reported in an attribute of the same name."""
    is_momentary: ClassVar[bool] = False
    """Whether `turn_on` runs the entity once and does not leave it on."""
    running_states: ClassVar[tuple[str, ...]] = ()
    """The states of a momentary entity that is still running."""
    transitional_states: ClassVar[tuple[str, ...]] = ()
    """The states between a command and its result."""
    has_slow_transitions: ClassVar[bool] = False
    """Whether a transition outlasts a reply, so that entering a transitional state confirms a call."""
    failure_states: ClassVar[tuple[str, ...]] = ("unavailable",)

    # Presentation

    active_states: ClassVar[frozenset[str]] = frozenset(
        {"on", "open", "opening", "unlocked", "jammed", "playing", "cleaning", "mowing", "triggered"}
    )
    """The states that a status overview lists. Sensors and helpers can have any domain's states."""
    state_is_timestamp: ClassVar[bool] = False
    summary_attributes: ClassVar[tuple[str, ...]] = ("device_class", "unit_of_measurement")
    """The attributes in an entity list."""
    speech_attributes: ClassVar[tuple[str, ...]] = ()
    """The attributes in a reply to a spoken request."""
    percent_attributes: ClassVar[Mapping[str, PercentAttribute]] = frozendict()
    """Those of `speech_attributes` that are spoken as a percentage."""

    def __init__(self, domain: str) -> None:
        self.domain = domain

    def get_service_names(self, verb: str) -> tuple[str, ...]:
        """Return the services that `verb` may mean, in order of preference. They need not exist."""
        if verb in self.verb_services:
            return self.verb_services[verb]
        if verb in ("on", "open", "start", "run"):
            return self.on_services
        if verb in ("off", "close"):
            return self.off_services
        if verb == "stop":
            return ("stop", "turn_off")
        names = (verb, f"{self.service_prefix}{verb}", f"{verb}_{self.domain}", f"set_{verb}")
        return tuple(dict.fromkeys(names))

    def resolve_verb(self, entity: Entity, verb: str) -> str:
        """Return the verb that `verb`, without a value, means for `entity`."""
        return verb

    def supports_service(self, entity: Entity, service: str) -> bool:
        """Return whether `entity` has the `required_features` of `service`."""
        feature = self.required_features.get(service, 0)
        return entity.features & feature == feature

    def is_on(self, entity: Entity) -> bool:
        """Return whether `toggle` means `off` for `entity`."""
        if self.on_states:
            return entity.state in self.on_states
        return self.is_active(entity)

    def get_switch_fallback(self, entity: Entity, *, turn_on: bool) -> Setting | None:
        """Return the setting that switches an entity that supports none of the verb's services."""
        return None

    def may_open(self, entity: Entity, service: str, data: JsonObject) -> bool:
        """Return whether a call may open, unlock or disarm what `entity` controls. Unknown services may."""
        return service not in self.securing_services

    def prepare_service_data(self, data: JsonObject) -> JsonObject:
        """Return the caller's `data` in the form that the domain's services expect."""
        return data

    @property
    def is_settable(self) -> bool:
        """Whether the verb `set` applies to the domain."""
        return bool(self.numeric_controls or self.choice_controls or self.parses_text)

    def has_value_parser(self, service: str) -> bool:
        """Return whether `parse_setting` converts the values for `service`."""
        return any(control.service == service for control in self.numeric_controls) or any(
            control.service == service for control in self.choice_controls
        )

    def parse_settings(self, entity: Entity, value: str) -> list[Setting]:
        """Parse all of `value` into one setting or several ("cool 26"). Raises `UnsupportedError`."""
        if setting := self.find_setting(entity, value):
            return [setting]
        if settings := parse_combination(value, lambda part: self.find_setting(entity, part)):
            return settings
        raise self._make_invalid_value_error(entity, value, None)

    def parse_setting(self, entity: Entity, value: str, service: str | None = None) -> Setting:
        """Parse all of `value` for `service`, or for any service. Raises `UnsupportedError`."""
        if setting := self.find_setting(entity, value, service):
            return setting
        raise self._make_invalid_value_error(entity, value, service)

    def find_setting(self, entity: Entity, value: str, service: str | None = None) -> Setting | None:
        """Return the setting that `value` means, or `None`. Raises if it is a number that is out of range."""
        return self._make_parser(entity, service).parse_setting(value)

    def complete_settings(self, entity: Entity, settings: list[Setting]) -> list[Setting]:
        """Return the settings of one request in the order of sending, with those that they depend on."""
        return settings

    def _make_parser(self, entity: Entity, service: str | None) -> ValueParser:
        return ValueParser(
            entity,
            [control for control in self.numeric_controls if service in (None, control.service)],
            [control for control in self.choice_controls if service in (None, control.service)],
            [control for control in self.flag_controls if service in (None, control.service)],
        )

    def _make_invalid_value_error(self, entity: Entity, value: str, service: str | None) -> UnsupportedError:
        hint = self._make_parser(entity, service).describe_valid_values()
        return UnsupportedError(f"{entity.name} cannot be set to {value[:60]!r}. It takes: {hint}.")

    def get_valid_states(self, entity: Entity) -> tuple[str, ...] | None:
        """Return the states that `entity` can have besides `unknown` and `unavailable`; `None` if any."""
        if self.state_options_attribute and (options := entity.attributes.get(self.state_options_attribute)):
            return tuple(map(str, options))
        return self.valid_states or None

    def get_field_options(self, entity: Entity, field: str) -> tuple[Any, ...] | None:
        """Return the values that `entity` lists for the service field `field`, or `None` if it lists none."""
        for control in self.choice_controls:
            if control.field == field:
                return tuple(control.get_options(entity)) or None
        return None

    def get_field_range(self, entity: Entity, field: str) -> tuple[float, float] | None:
        """Return the minimum and maximum of the service field `field`. An unknown bound is infinite."""
        if field in self.fixed_ranges:
            return self.fixed_ranges[field]
        for control in self.numeric_controls:
            if control.field == field:
                return control.get_range(entity)
        return None

    def take_snapshot(self, entity: Entity) -> JsonObject | None:
        """Return the controllable state of `entity` as JSON, or `None` if it cannot be restored."""
        has_state_field = any(field.attribute is None for field in self.restorable_fields)
        if entity.state not in self.restore_verbs and not has_state_field:
            return None
        if entity.state in ("unknown", "unavailable") or entity.is_secret:
            return None
        snapshot: JsonObject = {"state": entity.state}
        if not (self.settings_turn_on and entity.state in OFF_STATES):
            for field in self.restorable_fields:
                if field.attribute and entity.attributes.get(field.attribute) is not None:
                    snapshot[field.attribute] = entity.attributes[field.attribute]
        return snapshot

    def get_restore_steps(self, entity: Entity, snapshot: JsonObject) -> list[RestoreStep]:
        """Return the steps that restore the values of `snapshot` that `entity` no longer has."""
        if snapshot == self.take_snapshot(entity):
            return []
        state_steps: list[RestoreStep] = []
        verb = self.restore_verbs.get(snapshot["state"])
        if verb and verb != self.restore_verbs.get(entity.state):
            state_steps.append(verb)
        field_steps: list[RestoreStep] = []
        for attribute, service, field in self.restorable_fields:
            if attribute is None:
                if entity.state != snapshot["state"]:
                    state_steps.append(Setting(service, {field: snapshot["state"]}))
            elif attribute in snapshot and snapshot[attribute] != entity.attributes.get(attribute):
                field_steps.append(Setting(service, {field: snapshot[attribute]}))
        # A device that is off may ignore a setting.
        if snapshot["state"] in OFF_STATES:
            return field_steps + state_steps
        return state_steps + field_steps

    def find_service_effect(self, domain: str, service: str) -> ServiceEffect | None:
        """Return the effect of `domain.service` on an entity of this domain, if it is known."""
        effects = self.service_effects
        return effects.get(f"{domain}.{service}") or effects.get(service) or _COMMON_EFFECTS.get(service)

    def get_field_readback(self, entity: Entity, field: str) -> FieldReadback:
        """Return where `entity` reports the value of the service field `field`."""
        return self.field_readbacks.get(field) or _COMMON_READBACKS.get(field) or FieldReadback(field)

    def may_be_active(self, states: Collection[str]) -> bool:
        """Return whether any of `states` counts as on, open or running."""
        return not self.active_states.isdisjoint(states)

    def is_active(self, entity: Entity) -> bool:
        """Return whether `entity` counts as on, open or running."""
        return self.may_be_active((entity.state,))

    def get_speech_values(self, entity: Entity) -> JsonObject:
        """Return the `speech_attributes` that `entity` reports, by reply key."""
        values: dict[str, Any] = {}
        for name in self.speech_attributes:
            value = entity.attributes.get(name)
            if value is None or value is False:
                continue
            percent = self.percent_attributes.get(name)
            if percent and isinstance(value, int | float):
                values[percent.reply_key] = round(value * percent.scale)
            else:
                values[name] = value
        return values
