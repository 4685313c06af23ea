"""Decide which of the matching devices to act on, or ask."""

import re

from addon_core.errors import AddonError
from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.bulk import Selection, select_bulk_targets
from hass_mcp.actions.groups import get_group_members, get_remaining_members
from hass_mcp.actions.narrowing import (
    TargetFilter,
    is_mixed_climate,
    is_player,
    narrow_targets,
    prefer_active_players,
    prefer_targets,
)
from hass_mcp.actions.proximity import format_exposure_hint, require_nearby
from hass_mcp.actions.requests import OFF_VERBS, PLAYBACK_VERBS, ActionRequest
from hass_mcp.devices.naming import get_own_name
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import UnsupportedError
from hass_mcp.language.concepts import get_concepts
from hass_mcp.language.lexicon import join_terms
from hass_mcp.matching.errors import make_ambiguous_error, serialize_candidates
from hass_mcp.matching.matcher import get_fully_named
from hass_mcp.matching.models import MatchResult, MatchType, Target

_NUMBER_PATTERN = re.compile(r"\d+")


def select_targets(
    client: ScopedClient,
    match: MatchResult,
    request: ActionRequest,
    excluded: set[Entity],
    can_perform: TargetFilter,
) -> Selection:
    """Return the targets in `match` without `excluded`, or raise `AmbiguousError`.

    `can_perform` tells whether a target has the features that `request` needs.
    """
    targets = [target for target in match.targets if excluded.isdisjoint(target.entities)]
    _require_single_area(client, match, targets)
    if match.match_type is MatchType.AREA:
        return _select_area_targets(client, match, targets, request, excluded, can_perform)
    targets = narrow_targets(client, match, targets, request, can_perform)
    if _selects_several(match, targets, request):
        targets = [target for target in targets if target.entities]
        return select_bulk_targets(client, match, targets, request, excluded)
    if not targets:
        return Selection([])
    target = _choose_single_target(client, match, targets)
    _require_whole_strip(client, match, target)
    require_nearby(client, match, target, request)
    is_explicit = _is_named_by_itself(match, target, request)
    if target.device.is_security_sensitive and not (is_explicit or request.is_securing):
        raise UnsupportedError(
            f"Nothing was done: {match.description} is not the name of a lock, door, gate, valve or alarm. "
            "Ask if this one is meant, and then give its name.",
            candidates=serialize_candidates(client, target.entities),
        )
    return Selection(_remove_excluded_members(client, target, excluded), is_explicit=is_explicit)


def _make_question(
    client: ScopedClient, match: MatchResult, targets: list[Target], advice: str
) -> AddonError:
    entities = [target.entities[0] if target.entities else target.device.main_entity for target in targets]
    return make_ambiguous_error(client, match.description, entities, advice)


def _require_single_area(client: ScopedClient, match: MatchResult, targets: list[Target]) -> None:
    phrase = match.phrase
    if phrase.scope and phrase.scope.is_ambiguous and not phrase.selects_all:
        is_mobile = phrase.category and phrase.category.is_mobile
        if is_mobile or len({target.device.area_id for target in targets}) > 1:
            raise _make_question(client, match, targets, f"Ask which area: {phrase.scope.name}.")


def _select_area_targets(
    client: ScopedClient,
    match: MatchResult,
    targets: list[Target],
    request: ActionRequest,
    excluded: set[Entity],
    can_perform: TargetFilter,
) -> Selection:
    selection = select_bulk_targets(client, match, targets, request, excluded)
    if request.verb in ("on", "off", "toggle"):
        return selection._replace(targets=prefer_targets(selection.targets, can_perform))
    targets = list(filter(can_perform, selection.targets)) or selection.targets[:1]
    if request.verb in PLAYBACK_VERBS:
        targets = prefer_active_players(prefer_targets(targets, is_player), request)
    # "Set the bedroom to 22" fits a thermostat and a lamp.
    domains = sorted({target.entities[0].domain for target in targets})
    if len(domains) > 1:
        raise _make_question(client, match, targets, f"Give the domain: {', '.join(domains)}.")
    return selection._replace(targets=targets)


def _selects_several(match: MatchResult, targets: list[Target], request: ActionRequest) -> bool:
    """Return whether the words mean every one of `targets`."""
    phrase, category = match.phrase, match.phrase.category
    if match.match_type in (MatchType.NAME, MatchType.PART):
        return False
    if phrase.selects_all:
        return True
    if not match.has_name and phrase.scope and all(target.device.is_security_sensitive for target in targets):
        return True
    if category is None:
        if phrase.scope and phrase.terms and phrase.terms[-1].is_plural and len(targets) > 1:
            # "The nightstands" are lights that are named after where they stand.
            return all("light" in target.device.categories for target in targets)
        # "The temperature" of an area is that of all its radiators.
        is_property = phrase.property_name is not None and not phrase.naming_terms
        return is_property and phrase.scope is not None and _is_one_system(targets)
    if (category.is_security_sensitive or category.name == "irrigation") and not request.is_securing:
        return False
    if phrase.scope is None:
        return len(targets) > 1 and phrase.is_plural and _is_one_set(match, targets)
    if len(targets) == 1:
        return category.is_generic and category.is_collective and not phrase.naming_terms
    if phrase.is_plural or (all(map(is_player, targets)) and request.verb in ("pause", "stop")):
        return True
    if not category.is_collective or (is_mixed_climate(targets) and request.verb not in OFF_VERBS):
        return False
    return (
        not phrase.naming_terms
        or len({_NUMBER_PATTERN.sub("", target.device.name) for target in targets}) == 1
    )


def _is_one_system(targets: list[Target]) -> bool:
    domains = {target.device.main_entity.domain for target in targets}
    return (
        len(targets) > 1 and domains in ({"climate"}, {"light"}, {"cover"}) and not is_mixed_climate(targets)
    )


def _is_one_set(match: MatchResult, targets: list[Target]) -> bool:
    """Return whether a plural without an area is clear: "Christmas lights" is, "desk lamps" is not."""
    category = match.phrase.category
    modifiers = {category.modifier for category in get_concepts().modified_categories}
    if any(term.concept is None or term.concept not in modifiers for term in match.phrase.naming_terms):
        return True
    if category and (category.is_security_sensitive or category.name == "irrigation"):
        return True
    is_area_bound = category is not None and category.is_area_bound and not match.phrase.naming_terms
    return (
        not (is_area_bound and match.speaker_scope)
        and len({target.device.area_id for target in targets}) == 1
    )


def _choose_single_target(client: ScopedClient, match: MatchResult, targets: list[Target]) -> Target:
    if len(targets) == 1:
        return targets[0]
    targets = prefer_targets(targets, lambda target: _contains_others(client, target, targets))
    category = match.phrase.category
    if len({target.device.area_id for target in targets}) == 1:
        targets = get_fully_named(client, match, targets) or targets
    else:
        targets = _prefer_exact_name(match, targets)
    if len(targets) > 1:
        is_category = category and not match.phrase.scope and not match.phrase.naming_terms
        advice = 'Give an area, or a name like "all lights".' if is_category else "Ask which one."
        raise _make_question(client, match, targets, advice + format_exposure_hint(client, match, targets))
    return targets[0]


def _prefer_exact_name(match: MatchResult, targets: list[Target]) -> list[Target]:
    """Among devices in several areas, prefer the one that is called exactly so, unless that may be chance."""
    named = [target for target in targets if not match.named_entities.isdisjoint(target.entities)]
    category = match.phrase.category
    if not named or (category and category.name in ("light", "luminaire")):
        return targets
    if category is None or match.phrase.naming_terms:
        return named
    if not category.is_area_bound and (match.speaker_scope is None or named[0].device.area_id is None):
        return named
    # "Curtain" is no better than "Bedroom Curtain".
    key = join_terms(match.phrase.terms)
    if any(key in make_lookup_key(target.device.name) for target in targets if target not in named):
        return targets
    return named if match.speaker_scope is None or not category.is_area_bound else targets


def _contains_others(client: ScopedClient, group: Target, targets: list[Target]) -> bool:
    if not group.device.main_entity.member_ids:
        return False
    members = get_group_members(client, group.device.main_entity)
    return all(target is group or members.issuperset(target.entities) for target in targets)


def _require_whole_strip(client: ScopedClient, match: MatchResult, target: Target) -> None:
    """Raise if "the power strip" matched one outlet only because the others are named after their loads."""
    category, device = match.phrase.category, target.device
    if not (category and category.name == "power_strip" and device.hardware):
        return
    number = _NUMBER_PATTERN.search(get_own_name(device.main_entity, device.hardware))
    if number is None or any(term.text == number[0] for term in match.phrase.terms):
        return
    entities = client.get_device_entities(device.hardware.id)
    outlets = [entity for entity in entities if entity.domain == "switch" and entity.is_primary]
    if len(outlets) > 1 and match.named_entities.isdisjoint(target.entities):
        raise make_ambiguous_error(client, match.description, outlets, "Ask which outlet.")


def _is_named_by_itself(match: MatchResult, target: Target, request: ActionRequest) -> bool:
    """Return whether the words identify `target` surely enough to open it."""
    phrase = match.phrase
    if match.is_approximate or not match.has_name:
        return False
    if match.match_type is MatchType.NAME or not match.named_entities.isdisjoint(target.entities):
        return True
    if phrase.is_plural or match.match_type is MatchType.FALLBACK:
        return False
    category = phrase.category
    if target.device.main_entity.domain == "lock" and request.verb != "unlock":
        return category is not None and category.name == "lock"  # "Open the door" may not mean its lock.
    if category is None:
        return not target.device.is_security_sensitive  # "Water" is too little for the main valve.
    if category.name in ("door", "opening"):
        return bool(phrase.naming_terms) or (phrase.scope is not None and not phrase.is_local)
    return category.is_security_sensitive or not category.is_collective


def _remove_excluded_members(client: ScopedClient, target: Target, excluded: set[Entity]) -> list[Target]:
    group = target.device.main_entity
    if not excluded or excluded.isdisjoint(get_group_members(client, group)):
        return [target]
    devices = client.logical_devices
    return [
        Target(device, (member,))
        for member in get_remaining_members(client, group, excluded)
        if (device := devices.find_by_entity(member))
    ]
