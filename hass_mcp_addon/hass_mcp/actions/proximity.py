"""Decide whether a request without an area may operate a device outside the speaker's area."""

from collections.abc import Iterable

from addon_core.errors import AmbiguousError
from hass_mcp.access.scoped_client import EXPOSE_HINT, ScopedClient
from hass_mcp.actions.narrowing import is_player
from hass_mcp.actions.requests import ON_VERBS, ActionRequest
from hass_mcp.devices.models import LogicalDevice
from hass_mcp.language.lexicon import Term, contains_term
from hass_mcp.matching.errors import serialize_candidates
from hass_mcp.matching.models import MatchResult, MatchType, Target

_RELATIVE_CONCEPTS = ("left", "right", "main", "ceiling")
"""Like a number, these distinguish the devices within an area, and identify none in the whole home."""
_BROAD_CATEGORIES = frozenset({"light", "fan", "heating", "window_covering"})
"""People use the words for the subcategories of these interchangeably."""


def require_nearby(client: ScopedClient, match: MatchResult, target: Target, request: ActionRequest) -> None:
    """Raise `AmbiguousError` if `target` is in another area, and the name may mean one in the speaker's."""
    scope = match.speaker_scope
    if scope is None or _may_be_anywhere(match, target, request):
        return
    local_categories = _get_competing_categories(match, target.device)
    # The speaker's area may have one that is not exposed, or that cannot perform the action.
    if _is_area_bound(match, target.device) or any(
        client.logical_devices.has_control(scope.area_ids, name) for name in local_categories
    ):
        raise AmbiguousError(
            f"{scope.name} has no {match.description} that can do that, so nothing was done. "
            f"Ask if this one is meant.{format_exposure_hint(client, match, [target])}",
            candidates=serialize_candidates(client, target.entities),
        )


def format_exposure_hint(client: ScopedClient, match: MatchResult, targets: list[Target]) -> str:
    """Return the hint on exposure if the name means a local device and all `targets` are in other areas."""
    scope = match.speaker_scope
    if not client.is_restricted or scope is None or match.phrase.scope:
        return ""
    is_miss = all(
        target.device.area_id not in scope.area_ids and _is_area_bound(match, target.device)
        for target in targets
    )
    return f" {EXPOSE_HINT}" if is_miss else ""


def _may_be_anywhere(match: MatchResult, target: Target, request: ActionRequest) -> bool:
    phrase, device = match.phrase, target.device
    if phrase.scope or device.category is None or device.area_id is None:
        return True
    if not match.named_entities.isdisjoint(target.entities):
        return True
    if phrase.naming_terms and not _is_weak_match(match, device):
        return True
    if device.category.name in ("thermostat", "heat_pump"):  # One thermostat serves the whole house.
        return True
    return is_player(target) and device.main_entity.state == "playing" and request.verb not in ON_VERBS


def _is_weak_match(match: MatchResult, device: LogicalDevice) -> bool:
    """Return whether the phrase's `naming_terms` fail to identify `device` in the whole home."""
    phrase = match.phrase
    if match.match_type is MatchType.NAME:
        return False
    if match.match_type is MatchType.PART:
        return _is_part_synonym(match, device)
    if match.match_type is MatchType.FALLBACK and phrase.category and device.category:
        # A "table lamp" may be the light "Table", but hardly the "Table Pendant".
        is_other_light = "light" in device.categories and device.category.name not in phrase.category.family
        if is_other_light:
            return True
    return all(term.concept in _RELATIVE_CONCEPTS or term.text.isdigit() for term in phrase.naming_terms)


def _is_part_synonym(match: MatchResult, device: LogicalDevice) -> bool:
    """Return whether the name is only a synonym of a setting: "good night" for a speaker's sleep mode."""
    terms = match.phrase.terms
    return match.match_type is MatchType.PART and len(terms) == 1 and not _has_words(device.parts_text, terms)


def _is_area_bound(match: MatchResult, device: LogicalDevice) -> bool:
    """Return whether the name, such as "the fan", never means a device in another area."""
    category = match.phrase.category
    if match.phrase.naming_terms:
        return _is_part_synonym(match, device)
    if category and category.is_area_bound:
        return True
    is_broad_word = category is None or category.is_collective
    return is_broad_word and device.category is not None and device.category.is_area_bound


def _get_competing_categories(match: MatchResult, device: LogicalDevice) -> set[str]:
    """Return the categories of the devices that the name may mean as well as `device`."""
    category = match.phrase.category
    if category is None:
        return set()
    if _has_words(device.search_text, match.phrase.terms):
        return {category.name}
    return {category.name, *(category.family & _BROAD_CATEGORIES)}


def _has_words(search_text: str, terms: Iterable[Term]) -> bool:
    """Return whether `search_text` has `terms` themselves, and not only synonyms."""
    return all(contains_term(search_text, term._replace(concept=None)) for term in terms)
