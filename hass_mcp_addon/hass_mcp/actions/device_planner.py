"""Plan a request for a whole device, which may involve entities other than its main control."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from addon_core.errors import InvalidInputError
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.planner import parse_verb, plan_service_calls, supports_action
from hass_mcp.actions.requests import OFF_VERBS, ON_VERBS, SWITCHING_VERBS, ActionRequest
from hass_mcp.actions.results import ActionStatus, EntityPlan
from hass_mcp.devices.models import ControlLayout, LogicalDevice
from hass_mcp.devices.roles import MAIN_FUNCTION, has_concept
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import ServiceCall, UnsupportedError
from hass_mcp.language.concepts import get_concepts
from hass_mcp.language.lexicon import split_name
from hass_mcp.language.numbers import parse_amount
from hass_mcp.matching.evidence import match_parts
from hass_mcp.matching.models import Phrase, Purpose, Target
from hass_mcp.matching.phrases import make_phrase

_MAX_SETTING_NAME_LENGTH = 40


class DevicePlanner:
    """Plans one request for any target, without I/O."""

    def __init__(self, client: ScopedClient, request: ActionRequest) -> None:
        self._client = client
        self._request = request
        self._supported_domains: dict[str, bool] = {}
        amount = parse_amount(request.value) if request.verb == "set" and request.value else None
        self._is_named_option = request.verb == "set" and (
            amount is None or (amount.is_word and not amount.is_relative)
        )
        self._is_plain_switching = request.verb in ("on", "off") and not (request.value or request.data)
        self._switch_calls: dict[tuple[str, int], Sequence[ServiceCall]] = {}
        self._verbs = [request.verb]
        if request.verb == "set" and request.value and parse_verb(request.value) in SWITCHING_VERBS:
            self._verbs.append(parse_verb(request.value))

    def supports_target(self, target: Target) -> bool:
        """Return whether the verb applies to the kind of `target`, whatever its features."""
        device = target.device
        if device.layout is not ControlLayout.SINGLE and target.is_whole_device:
            return self._request.verb in (*ON_VERBS, *OFF_VERBS, "toggle", "set")
        is_appliance = target.is_whole_device and device.settings and "light" not in device.categories
        if is_appliance and self._is_named_option:
            return True
        return any(self._supports_domain(entity.domain) for entity in target.entities)

    def _supports_domain(self, domain: str) -> bool:
        if domain not in self._supported_domains:
            self._supported_domains[domain] = any(
                supports_action(self._client, domain, verb) for verb in self._verbs
            )
        return self._supported_domains[domain]

    def plan_target(self, target: Target, phrase: Phrase) -> list[EntityPlan]:
        """Return the plans of the entities that perform the request on `target`."""
        if plan := self._plan_plain_switching(target):
            return [plan]
        if target.preset:
            is_off = self._request.verb in OFF_VERBS
            request = ActionRequest("off") if is_off else ActionRequest("set", target.preset)
            return [self._plan_entity(target.entities[0], request)]
        if not target.is_whole_device:
            return [self._plan_entity(entity, self._request) for entity in target.entities]
        request = self._apply_phrase(target.device, phrase)
        try:
            plans = self._plan_controls(target.device, phrase, request)
        except InvalidInputError:
            if setting_plans := self._plan_setting(target.device, request):
                return setting_plans
            raise
        if is_supported(plans):
            return plans
        return self._plan_setting(target.device, request) or plans

    def _plan_plain_switching(self, target: Target) -> EntityPlan | None:
        """Plan `on` or `off` for a light once per domain and feature set. A bulk request has hundreds."""
        if (
            not self._is_plain_switching
            or len(target.entities) != 1
            or "light" not in target.device.categories
        ):
            return None
        entity = target.entities[0]
        if entity.domain not in ("light", "switch") or target.device.layout is not ControlLayout.SINGLE:
            return None
        key = entity.domain, entity.features
        if key not in self._switch_calls:
            self._switch_calls[key] = self._plan_entity(entity, self._request).calls
        calls = self._switch_calls[key]
        return EntityPlan(entity, calls) if calls else None

    def _apply_phrase(self, device: LogicalDevice, phrase: Phrase) -> ActionRequest:
        """Move into the request what the name implies: the fan of "AC fan speed", the mode of "the heat"."""
        request = self._request
        if not device.controls:
            return request
        control = device.controls[0]
        if phrase.property_name:
            quantity = get_concepts().properties[phrase.property_name].controls.get(control.domain)
            if quantity and request.value:
                return replace(request, value=f"{quantity} {request.value}")
            if quantity == "tilt" and request.verb in ("open", "close"):
                return replace(request, verb=f"{request.verb}_cover_tilt")
        if request.verb not in ON_VERBS or request.value or request.data or device.category is None:
            return request
        if device.category.has_functions:
            presets = control.attributes.get("preset_modes") or ()
            if preset := next(
                (preset for preset in presets if has_concept(str(preset), MAIN_FUNCTION)), None
            ):
                return ActionRequest("set", preset)
        mode = phrase.category.hvac_mode if phrase.category else None
        modes = control.attributes.get("hvac_modes") or ()
        is_named_otherwise = phrase.category is not device.category and {"heat", "cool"} <= set(modes)
        if mode and is_named_otherwise and control.state != "heat_cool":
            return ActionRequest("set", mode)
        return request

    def _plan_controls(
        self, device: LogicalDevice, phrase: Phrase, request: ActionRequest
    ) -> list[EntityPlan]:
        if not device.controls:
            return [_make_unsupported_plan(device.main_entity, f"{device.name} has no power control.")]
        if device.layout is ControlLayout.BUTTONS:
            return self._plan_buttons(device, request)
        if device.layout is ControlLayout.FUNCTIONS:
            if request.value:
                return [_make_unsupported_plan(device.main_entity, f"{device.name} has no such function.")]
            is_running = any(entity.state == "on" for entity in device.controls)
            if request.verb in OFF_VERBS or (request.verb == "toggle" and is_running):
                return [self._plan_entity(entity, ActionRequest("off")) for entity in device.controls]
        if (
            device.category
            and device.category.is_mobile
            and (plan := self._plan_cleaning(device, phrase, request))
        ):
            return [plan]
        return [self._plan_entity(device.controls[0], request)]

    def _plan_buttons(self, device: LogicalDevice, request: ActionRequest) -> list[EntityPlan]:
        on_button, off_button = device.controls
        if request.verb in OFF_VERBS and not request.value:
            return [self._plan_entity(off_button, ActionRequest("press"))]
        if request.verb in ON_VERBS and not request.data:
            setting_plans = self._plan_setting(device, replace(request, verb="set"))
            if setting_plans or not request.value:
                return [self._plan_entity(on_button, ActionRequest("press")), *setting_plans]
        return [_make_unsupported_plan(on_button, f"{device.name} has a remote control that cannot do that.")]

    def _plan_cleaning(
        self, device: LogicalDevice, phrase: Phrase, request: ActionRequest
    ) -> EntityPlan | None:
        """Send a vacuum to the area that the request names."""
        scope = phrase.scope
        if scope is None or phrase.is_local or request.value or request.verb not in (*ON_VERBS, "clean_area"):
            return None
        is_inside = device.area_id in scope.area_ids
        if is_inside and any(floor.name == scope.name for floor in self._client.floors.values()):
            return None
        area_ids = ",".join(sorted(scope.area_ids))
        plan = self._plan_entity(device.controls[0], replace(request, verb="clean_area", value=area_ids))
        return None if is_inside and not is_supported([plan]) else plan

    def _plan_setting(self, device: LogicalDevice, request: ActionRequest) -> list[EntityPlan]:
        """Return the plan for the one setting that the value names, or whose option or number it is."""
        value = request.value
        if not value or request.data or len(value) > _MAX_SETTING_NAME_LENGTH or device.is_security_sensitive:
            return []
        parts = match_parts(make_phrase(split_name(value)), device, Purpose.ACTION)
        switches = [part.entities[0] for part in parts if part.entities[0].domain == "switch"]
        if len(switches) == 1 and request.verb in ("set", *ON_VERBS, *OFF_VERBS):
            return [
                self._plan_entity(switches[0], ActionRequest("off" if request.verb in OFF_VERBS else "on"))
            ]
        if request.verb != "set" or "light" in device.categories:
            return []
        # A bare number could mean a delay as well as a level, unless the remote control has nothing else.
        domains = ("select", "number") if device.layout is ControlLayout.BUTTONS else ("select",)
        plans = []
        for entity in device.settings:
            if entity.domain in domains and entity.is_primary:
                with suppress(InvalidInputError):
                    plans.append(self._plan_entity(entity, request))
        supported_plans = [plan for plan in plans if is_supported([plan])]
        return supported_plans if len(supported_plans) == 1 else []

    def _plan_entity(self, entity: Entity, request: ActionRequest) -> EntityPlan:
        return plan_service_calls(self._client, entity, request.verb, request.value, request.data)


def is_supported(plans: list[EntityPlan]) -> bool:
    """Return whether the entities of `plans` accept all their calls."""
    try:
        for plan in plans:
            for action, data in plan.calls:
                action.validate_call(plan.entity, data)
    except UnsupportedError:
        return False
    return all(plan.outcome is not ActionStatus.UNSUPPORTED for plan in plans)


def _make_unsupported_plan(entity: Entity, reason: str) -> EntityPlan:
    return EntityPlan(entity, outcome=ActionStatus.UNSUPPORTED, reason=reason)
