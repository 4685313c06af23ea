"""Narrow equally good candidates by their features and states."""

from collections.abc import Callable

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.requests import ADJUSTING_VERBS, ON_VERBS, ActionRequest
from hass_mcp.language.lexicon import split_name
from hass_mcp.language.numbers import parse_amount
from hass_mcp.matching.matcher import get_fully_named
from hass_mcp.matching.models import MatchResult, MatchType, Target

type TargetFilter = Callable[[Target], bool]


def prefer_targets(targets: list[Target], condition: TargetFilter) -> list[Target]:
    """Return those of `targets` that meet `condition`, or all if none does."""
    return list(filter(condition, targets)) or targets


def is_player(target: Target) -> bool:
    """Return whether `target` is a media player."""
    return target.device.main_entity.domain == "media_player"


def _is_running(target: Target) -> bool:
    return target.device.main_entity.state not in ("off", "standby", "unavailable")


def narrow_targets(
    client: ScopedClient,
    match: MatchResult,
    targets: list[Target],
    request: ActionRequest,
    can_perform: TargetFilter,
) -> list[Target]:
    """Drop the candidates that a person would not mean, given their features and states."""
    if len(targets) <= 1:
        return targets
    phrase = match.phrase
    if phrase.category:  # A fan and its light often share a name, such as "Ceiling Fan".
        category_name = phrase.category.name
        targets = prefer_targets(targets, lambda target: category_name in target.device.categories)
    if request.verb != "off" and not phrase.naming_terms:
        targets = prefer_targets(targets, lambda target: "appliance_light" not in target.device.categories)
    is_generic = not phrase.naming_terms and match.match_type is not MatchType.NAME
    is_one_area = len({target.device.area_id for target in targets}) == 1
    if (
        (is_generic and (phrase.scope or phrase.selects_all))
        or is_one_area
        or (phrase.is_plural and not is_generic)
    ):
        targets = prefer_targets(targets, can_perform)
    if phrase.selects_all:
        return targets
    if phrase.is_plural and phrase.naming_terms and is_one_area:
        # "The main lights" means the dimmer of that name, and not also the pendants.
        plurals = [
            target for target in targets if any(term.is_plural for term in split_name(target.device.name))
        ]
        targets = get_fully_named(client, match, plurals) or targets
    if all(map(is_player, targets)):
        return prefer_active_players(targets, request)
    if is_generic and phrase.scope and _applies_to_running_devices(match, targets, request):
        return prefer_targets(targets, _is_running)
    return targets


def prefer_active_players(targets: list[Target], request: ActionRequest) -> list[Target]:
    """Return the players that are playing, or for `play` those that are paused, if there are any."""
    if request.verb in ON_VERBS or request.verb == "toggle":
        return targets
    state = "paused" if request.verb == "play" else "playing"
    return prefer_targets(
        prefer_targets(targets, _is_running), lambda target: target.device.main_entity.state == state
    )


def _applies_to_running_devices(match: MatchResult, targets: list[Target], request: ActionRequest) -> bool:
    """Return whether the request leaves off what is off: "darker" does not switch on the other lamps."""
    if is_mixed_climate(targets):
        return request.verb not in ON_VERBS
    if request.verb not in ADJUSTING_VERBS or "light" not in targets[0].device.categories:
        return False
    amount = parse_amount(request.value or "")
    if request.verb != "set" or (amount and amount.is_relative):
        return True
    return match.phrase.is_local and not match.phrase.is_plural


def is_mixed_climate(targets: list[Target]) -> bool:
    """Return whether `targets` are different systems, such as an air conditioner and floor heating."""
    if any("hvac" not in target.device.categories for target in targets):
        return False
    return len({target.device.categories & {"air_conditioner", "heater"} for target in targets}) > 1
