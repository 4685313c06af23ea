"""Near misses for a name without a match. They are offered as candidates, and are never targets."""

from collections.abc import Callable

from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.devices.sensors import find_property_entities
from hass_mcp.hass.models import Entity
from hass_mcp.matching.errors import MAX_SUGGESTIONS
from hass_mcp.matching.models import AreaScope, MatchPreferences, Phrase, Purpose, Target
from hass_mcp.matching.phrases import parse_narrowest_phrase
from hass_mcp.matching.ranking import CandidateRanker, ParsedConstraints
from hass_mcp.matching.scopes import ScopeFinder

_MAX_SIMILAR_ENTITIES = 50


def find_similar_entities(client: ScopedClient, name: str) -> list[Entity]:
    """Return the entities with names that resemble `name`, best first."""
    key = make_lookup_key(name)
    if not key:
        return []
    entities = list(client.index.find_similar(key))[:_MAX_SIMILAR_ENTITIES]
    return sorted(entities, key=lambda entity: not entity.is_primary)


def find_near_misses(
    client: ScopedClient,
    name: str,
    finder: ScopeFinder,
    constraints: ParsedConstraints,
    preferences: MatchPreferences,
) -> tuple[str, list[Entity]]:
    """Return a sentence for the error about `name`, and the candidates that it refers to."""
    terms = finder.split_text(name)
    phrase = parse_narrowest_phrase(terms, constraints.scope, finder)
    property_name = phrase.property_name or constraints.property_name
    is_room_question = preferences.purpose is Purpose.QUERY and not phrase.naming_terms
    if (
        property_name
        and is_room_question
        and (sensors := _find_internal_sensors(client, property_name, phrase.scope))
    ):
        return "The candidates measure a device, not the room.", sensors
    if (constraints.scope or constraints.filters) and (phrase.naming_terms or phrase.category):
        hint = "That name exists in another area or category."
        if entity := client.find_entity(name):
            return hint, [entity]
        if ranking := CandidateRanker(client, finder, ParsedConstraints(), preferences).rank_terms(terms):
            return hint, [*target.entities[:1] for target in ranking[0]]
    scope = phrase.scope or constraints.speaker_scope
    suggestions = _suggest_entities(client, name, phrase, scope, preferences.supports_action)
    return "Ask if a candidate is meant.", suggestions[:MAX_SUGGESTIONS]


def _suggest_entities(
    client: ScopedClient,
    name: str,
    phrase: Phrase,
    scope: AreaScope | None,
    supports_action: Callable[[Target], bool],
) -> list[Entity]:
    """Return entities with a similar name and devices of a related category, those in `scope` first."""
    devices = client.logical_devices
    targets = [
        Target(device, (entity,))
        for entity in find_similar_entities(client, name)
        if (device := devices.find_by_entity(entity))
    ]
    if phrase.category and scope:
        family = phrase.category.family
        targets += [
            Target(device, device.controls[:1])
            for device in devices.find_candidates(scope.area_ids)
            if not device.categories.isdisjoint(family)
        ]
    targets.sort(
        key=lambda target: (
            not target.is_whole_device,
            scope is not None and target.device.area_id not in scope.area_ids,
        )
    )
    return list(dict.fromkeys(*target.entities for target in targets if supports_action(target)))


def _find_internal_sensors(client: ScopedClient, property_name: str, scope: AreaScope | None) -> list[Entity]:
    """Return all entities in `scope` that report the property, also those that do not measure the room."""
    devices = client.logical_devices.find_candidates(scope.area_ids if scope else None)
    return [*find_property_entities(device, property_name) for device in devices]
