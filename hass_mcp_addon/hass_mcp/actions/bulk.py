"""The rules for a request that selects devices by area or category, and not by name."""

from functools import cache
from typing import NamedTuple

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.groups import get_group_members, remove_group_overlap
from hass_mcp.actions.planner import find_verb_services
from hass_mcp.actions.requests import ADJUSTING_VERBS, PLAYBACK_VERBS, SWITCHING_VERBS, ActionRequest
from hass_mcp.devices.models import LogicalDevice
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import find_service
from hass_mcp.language.concepts import get_concepts
from hass_mcp.matching.models import MatchResult, MatchType, Target

_GENERIC_SERVICES = ("turn_on", "turn_off", "press", "trigger", "open_cover")
_COVER_CATEGORIES = ("window_covering", "window", "awning")


class Selection(NamedTuple):
    """The targets to act on."""

    targets: list[Target]
    skipped: tuple[LogicalDevice, ...] = ()
    """Deliberately omitted devices, which the reply lists."""
    is_explicit: bool = False
    """Whether the request named the one target by itself."""


def select_bulk_targets(
    client: ScopedClient,
    match: MatchResult,
    targets: list[Target],
    request: ActionRequest,
    excluded: set[Entity],
) -> Selection:
    """Return those of `targets` that a person means, without what must stay as it is."""
    if match.match_type is MatchType.AREA:
        targets = [target for target in targets if _is_affected(client, target.device, request.verb)]
    # Owners do not expose a NAS or a freezer to Assist. A bulk request respects that at every level.
    respects_exposure = not client.is_restricted and any(entity.exposed for entity in client.get_entities())
    are_all_always_on = all(target.device.is_always_on for target in targets)
    selected, skipped = [], []
    for target in targets:
        is_unexposed = respects_exposure and not target.entities[0].exposed
        if _is_protected(target.device, match, request, are_all_always_on=are_all_always_on) or (
            is_unexposed and (match.match_type is MatchType.AREA or target.entities[0].domain == "switch")
        ):
            skipped.append(target.device)
        else:
            selected.append(target)
    protected = excluded.union(*(device.controls for device in skipped))
    selected = [target for target in selected if _stays_within(client, target.entities[0], match, protected)]
    retained = set(remove_group_overlap(client, [target.entities[0] for target in selected]))
    if request.verb == "off":
        skipped = [device for device in skipped if device.main_entity.state != "off"]
    return Selection([target for target in selected if target.entities[0] in retained], tuple(skipped))


def _is_affected(client: ScopedClient, device: LogicalDevice, verb: str) -> bool:
    """Return whether `verb` on a whole area concerns `device`, even if only to report that it was skipped."""
    domain = device.main_entity.domain
    if verb == "off" and _is_idle_speaker(client, device.main_entity):
        return False
    if verb in SWITCHING_VERBS:
        is_load = domain in ("switch", "climate", "fan", "humidifier", "water_heater")
        return is_load or device.is_security_sensitive or _get_bulk_rule(device.categories) is not None
    is_cover = domain == "cover" and (
        device.is_security_sensitive or not device.categories.isdisjoint(_COVER_CATEGORIES)
    )
    if verb in ("open", "close"):
        return is_cover
    if verb in ADJUSTING_VERBS:
        return is_cover or (verb not in ("up", "down") and _get_bulk_rule(device.categories) == "on_off")
    if verb in PLAYBACK_VERBS and domain == "media_player":
        return True
    # "Start the study" may refer to the vacuum, but never to a lamp or a button.
    services = find_verb_services(client, domain, verb)
    return bool(services) and services[0].service not in _GENERIC_SERVICES


def _is_idle_speaker(client: ScopedClient, entity: Entity) -> bool:
    """Return whether `entity` is a player without a power control that has no playback to pause."""
    if entity.domain != "media_player" or entity.state not in ("idle", "paused"):
        return False
    turn_off = find_service(client.services, entity.domain, "turn_off")
    return turn_off is None or not turn_off.accepts(entity)


@cache
def _get_bulk_rule(category_names: frozenset[str]) -> str | None:
    if "appliance_light" in category_names:
        return "off"
    categories = get_concepts().categories
    return max(filter(None, (categories[name].bulk for name in category_names)), default=None, key=len)


def _is_protected(
    device: LogicalDevice, match: MatchResult, request: ActionRequest, *, are_all_always_on: bool
) -> bool:
    category = match.phrase.category
    is_specific = category is not None and not category.is_generic
    if device.is_security_sensitive:
        if device.main_entity.domain in ("switch", "button", "input_boolean"):
            # One pulse of a relay moves a door in either direction.
            return not (category and category.name in ("valve", "irrigation"))
        if category and (category.is_security_sensitive or category.name == "irrigation"):
            return False
        return is_specific or request.verb == "off" or not request.is_securing
    if device.is_always_on:
        return not (is_specific and are_all_always_on)
    if category and category.is_generic and request.verb != "off" and match.match_type is not MatchType.AREA:
        # "All switches on" must not start a fireplace or a coffee maker.
        return not (device.category is None or device.category.is_generic or "light" in device.categories)
    if match.match_type is not MatchType.AREA or request.verb not in SWITCHING_VERBS:
        return False
    if device.category and device.category.name == "thermostat" and "air_conditioner" in device.categories:
        return True  # A central thermostat runs the furnace of the whole house.
    rule = _get_bulk_rule(device.categories)
    return rule is None or (rule == "off" and request.verb != "off")


def _stays_within(client: ScopedClient, entity: Entity, match: MatchResult, protected: set[Entity]) -> bool:
    """Return whether a call on `entity`, if it is a group, reaches only what the request selects."""
    if not entity.member_ids:
        return True
    scope, category = match.phrase.scope, match.phrase.category
    for member in get_group_members(client, entity):
        if member in protected or (scope and member.area_id and member.area_id not in scope.area_ids):
            return False
        device = client.logical_devices.find_by_entity(member)
        if device and (device.is_security_sensitive or device.is_always_on):
            return False
        if device and device.controls and category and category.name not in device.categories:
            return False
    return True
