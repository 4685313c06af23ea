"""Match the names, areas and kinds of a request to devices. An uncertain match is never returned."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from addon_core.errors import AddonError, InvalidInputError, NotFoundError
from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.devices.duplicates import remove_duplicates
from hass_mcp.hass.models import Entity
from hass_mcp.language.corrections import generate_corrections
from hass_mcp.language.lexicon import Term, TermType, get_significant_terms, join_terms, split_terms
from hass_mcp.matching.areas import make_unknown_area_error
from hass_mcp.matching.errors import make_ambiguous_error, serialize_candidates
from hass_mcp.matching.evidence import is_fully_named
from hass_mcp.matching.filters import parse_device_class, parse_domain
from hass_mcp.matching.models import (
    MatchConstraints,
    MatchPreferences,
    MatchResult,
    MatchType,
    Purpose,
    Target,
)
from hass_mcp.matching.phrases import make_phrase, parse_narrowest_phrase, split_list
from hass_mcp.matching.ranking import CandidateRanker, ParsedConstraints, Ranking
from hass_mcp.matching.scopes import ScopeFinder
from hass_mcp.matching.suggestions import find_near_misses

MAX_NAME_LENGTH = 255
_MAX_LIST_LENGTH = 20
_COMMA_PATTERN = re.compile("[,，、;；&]")
_WHOLE_HOME_TYPES = {TermType.WHOLE_HOME, TermType.QUANTIFIER}


def match_targets(
    client: ScopedClient, constraints: MatchConstraints, preferences: MatchPreferences | None = None
) -> list[MatchResult]:
    """Return a result for each name in each area of `constraints`, or raise `NotFoundError`."""
    matcher = _RequestMatcher(client, constraints, preferences or MatchPreferences())
    areas = [*matcher.split_areas(area) for area in _get_items("area", constraints.area)]
    names = _get_items("name", constraints.name)
    if max(len(names), 1) * len(areas) > _MAX_LIST_LENGTH:
        raise InvalidInputError(f"A request has at most {_MAX_LIST_LENGTH} combinations of name and area.")
    return [*matcher.match_name(name, area) for area in areas or [""] for name in names or [""]]


def _get_items(argument_name: str, value: str | Sequence[str] | None) -> list[str]:
    items = [value] if isinstance(value, str) else list(value or ())
    if len(items) > _MAX_LIST_LENGTH or any(len(item) > MAX_NAME_LENGTH for item in items):
        raise InvalidInputError(
            f"{argument_name} has at most {_MAX_LIST_LENGTH} items of at most {MAX_NAME_LENGTH} characters."
        )
    stripped_items = [item.strip() for item in items if item.strip()]
    if items and not stripped_items:
        raise InvalidInputError(f"{argument_name} is blank.")
    return stripped_items


def match_single_entity(
    client: ScopedClient, identifier: str, domains: Collection[str] | None = None
) -> Entity:
    """Return the entity of `domains` with `identifier` as its id or its unambiguous name."""

    def has_accepted_domain(entity: Entity) -> bool:
        return domains is None or entity.domain in domains

    if (entity := client.find_entity(identifier)) and has_accepted_domain(entity):
        return entity
    key = make_lookup_key(identifier[:MAX_NAME_LENGTH])
    entities = list(filter(has_accepted_domain, client.index.find_by_name(key)))
    if not entities:
        preferences = MatchPreferences(
            Purpose.QUERY, lambda target: any(map(has_accepted_domain, target.entities))
        )
        matches = match_targets(client, MatchConstraints(identifier), preferences)
        entities = list(filter(has_accepted_domain, _get_named_entities(client, matches)))
        if not entities:
            raise NotFoundError(
                f"{identifier!r} is not the name of one {' or '.join(domains or ('entity',))}.",
                candidates=serialize_candidates(client, matches[0].entities),
            )
    if len(entities) > 1:
        raise make_ambiguous_error(client, repr(identifier), entities, "Give its entity id.")
    return entities[0]


def _get_named_entities(client: ScopedClient, matches: list[MatchResult]) -> list[Entity]:
    """Return the entities that `matches` name whole, and not only by their category or area."""
    match = matches[0]
    if len(matches) > 1 or match.match_type in (MatchType.AREA, MatchType.FALLBACK):
        return []
    if match.match_type is not MatchType.TERMS or match.phrase.property_name:
        return match.entities
    return [*target.entities for target in get_fully_named(client, match, match.targets)]


def get_fully_named(client: ScopedClient, match: MatchResult, targets: list[Target]) -> list[Target]:
    """Return those of `targets` that have no word in their name beyond their area and the request's."""
    return [
        target
        for target in targets
        if is_fully_named(
            match.phrase,
            target.device,
            area.name if (area := client.areas.get(target.device.area_id or "")) else "",
        )
    ]


def find_entities(client: ScopedClient, name: str) -> list[Entity]:
    """Return the entities that a spoken name means, or none. It builds no error, which is costly."""
    return _RequestMatcher(client, MatchConstraints(name), MatchPreferences()).find_entities(name)


class _RequestMatcher:
    """Matches the names of one request."""

    def __init__(
        self, client: ScopedClient, constraints: MatchConstraints, preferences: MatchPreferences
    ) -> None:
        self._client = client
        self._constraints = constraints
        self._preferences = preferences
        self._finder = ScopeFinder(client, constraints.preferred_area, preferences.purpose)
        filters = []
        if constraints.domain:
            filters.append(parse_domain(client, constraints.domain))
        if constraints.device_class:
            filters.append(parse_device_class(constraints.device_class[:MAX_NAME_LENGTH]))
        self._base = ParsedConstraints(speaker_scope=self._finder.speaker_scope, filters=tuple(filters))

    def split_areas(self, text: str) -> list[str]:
        """Return the areas that `text` lists, unless it is the name of one area."""
        if make_lookup_key(text) in self._finder.names:
            return [text]
        parts = self._split_list(text)
        return [" ".join(term.text for term in part) for part in parts] if len(parts) > 1 else [text]

    def _split_list(self, text: str) -> list[tuple[Term, ...]]:
        parts = split_list(self._finder.split_text(_COMMA_PATTERN.sub(" and ", text)))
        if len(parts) > _MAX_LIST_LENGTH:
            raise InvalidInputError(f"A list has at most {_MAX_LIST_LENGTH} items.")
        return parts

    def match_name(self, name: str, area: str) -> list[MatchResult]:
        """Return the result for `name` in `area`, or one result for each item if `name` is a list."""
        parsed = self._parse_location(area)
        description = repr(
            name
            or self._constraints.device_class
            or self._constraints.domain
            or area
            or self._constraints.floor
        )
        if self._is_entity_id(name):
            ranker = CandidateRanker(self._client, self._finder, parsed, self._preferences)
            if ranking := ranker.rank_entity(self._client.get_entity(name)):
                return [MatchResult(description, *ranking, parsed.speaker_scope)]
            raise self._make_not_found_error(name, area, parsed)
        terms = self._finder.split_text(name)
        parts = self._split_list(name) if name else []
        if len(parts) > 1 and not self._is_whole_name(terms):
            return self._match_list(name, parts, area, parsed)
        # A name of only punctuation must not select every entity.
        if (terms or not name) and (match := self._match_terms(description, terms, parsed)):
            return [match]
        raise self._make_not_found_error(name, area, parsed)

    def find_entities(self, name: str) -> list[Entity]:
        """Return the entities that `name`, which is no list and no id, means."""
        terms = self._finder.split_text(name)
        if not terms or self._is_entity_id(name):
            return []
        match = self._match_terms(name, terms, self._base)
        return match.entities if match else []

    def _is_entity_id(self, name: str) -> bool:
        """An unknown id is not parsed as words: light.garden is not the garden's lights."""
        domain, dot, object_id = name.lower().partition(".")
        is_id = bool(dot) and " " not in object_id and self._client.is_entity_domain(domain)
        return is_id and not _COMMA_PATTERN.search(name)

    def _is_whole_name(self, terms: Sequence[Term]) -> bool:
        key = join_terms(terms)
        return bool(
            self._client.index.find_by_name(key) or self._client.logical_devices.find_by_derived_name(key)
        )

    def _parse_location(self, area: str) -> ParsedConstraints:
        parsed = self._base
        for text, is_area in ((self._constraints.floor, False), (area, True)):
            if not text:
                continue
            text = text.strip()[:MAX_NAME_LENGTH]
            terms = self._finder.split_text(text)
            types = {term.type for term in get_significant_terms(terms)}
            if scope := self._finder.find_argument_scope(text, parsed.scope):
                parsed = replace(
                    parsed, scope=scope, area_terms=terms if is_area and not parsed.scope else ()
                )
            elif types and types <= _WHOLE_HOME_TYPES:
                parsed = replace(parsed, selects_all=True)
            elif parsed.scope and (scope := self._finder.find_argument_scope(text, None)):
                raise self._client.make_not_found_error(f"{scope.name} is not on {parsed.scope.name}.")
            elif is_area and TermType.AREA in types and not parsed.scope:
                parsed = replace(parsed, area_terms=terms, is_area_unknown=True)
            else:
                raise make_unknown_area_error(
                    self._client, ["area", "floor"] if is_area else ["floor", "area"], text
                )
        return parsed

    def _match_list(
        self, name: str, parts: list[tuple[Term, ...]], area: str, parsed: ParsedConstraints
    ) -> list[MatchResult]:
        if all(map(self._is_entity_id, items := [item.strip() for item in _COMMA_PATTERN.split(name)])):
            return [*self.match_name(item, area) for item in items]
        phrases = [parse_narrowest_phrase(part, None, self._finder) for part in parts]
        # In "kitchen and hall lights", the kitchen shares the noun of the hall.
        shared_terms = next((phrase.terms for phrase in phrases if phrase.scope and phrase.terms), ())
        matches = []
        for part, phrase in zip(parts, phrases, strict=True):
            terms = part + shared_terms if phrase.scope and not phrase.terms else part
            text = " ".join(term.text for term in terms)
            match = self._match_terms(repr(text), terms, parsed)
            if match is None:
                raise self._make_not_found_error(text, area, parsed)
            matches.append(match)
            # In 客厅的灯和空调, the air conditioner is that of the living room if it has one.
            parsed = replace(parsed, speaker_scope=phrase.scope or parsed.speaker_scope)
        return matches

    def _match_terms(
        self, description: str, terms: Sequence[Term], parsed: ParsedConstraints
    ) -> MatchResult | None:
        ranker = CandidateRanker(self._client, self._finder, parsed, self._preferences)
        ranking = ranker.rank_terms(terms)
        key = join_terms(terms)
        is_approximate = ranking is None
        # An existing name, even of an unexposed entity, is never treated as a homophone of another.
        if ranking is None and not self._client.index.is_entity_name(key):
            ranking = self._rank_corrections(ranker, terms)
        if ranking is None:
            return None
        targets, phrase, match_type = ranking
        if match_type is MatchType.NAME:
            originals = remove_duplicates([target.device for target in targets])
            targets = [target for target in targets if target.device in originals]
        named_entities = frozenset(self._client.index.find_by_name(key))
        return MatchResult(
            description,
            targets,
            phrase,
            match_type,
            parsed.speaker_scope,
            named_entities,
            is_approximate,
            has_name=bool(terms),
        )

    def _rank_corrections(self, ranker: CandidateRanker, terms: Sequence[Term]) -> Ranking | None:
        """Rank each corrected name. If they disagree, all their candidates are returned."""
        devices = self._client.logical_devices
        corrections = generate_corrections(
            terms,
            lambda word: self._finder.find_homophones(word) + devices.find_homophones(word),
            devices.words,
        )
        rankings = [
            ranking
            for atoms in corrections
            if (ranking := ranker.rank_terms(split_terms(atoms, self._finder.names)))
        ]
        if not rankings:
            return None
        targets = {target.entities: target for ranking in rankings for target in ranking[0]}
        if len(targets) == len(rankings[0][0]):
            return rankings[0]
        return list(targets.values()), make_phrase(terms), MatchType.NAME

    def _make_not_found_error(self, name: str, area: str, parsed: ParsedConstraints) -> AddonError:
        client, constraints = self._client, self._constraints
        if parsed.is_area_unknown:
            return make_unknown_area_error(client, ["area", "floor"], area)
        description = repr(name) if name else constraints.device_class or constraints.domain or "device"
        if name and constraints.domain:
            description += f" of domain {constraints.domain}"
        if parsed.scope:
            description += f" in {parsed.scope.name}"
        hint, candidates = find_near_misses(client, name, self._finder, parsed, self._preferences)
        if not candidates:
            return client.make_not_found_error(f"Found no {description}.")
        return client.make_not_found_error(
            f"Found no {description}. {hint}", candidates=serialize_candidates(client, candidates)
        )


def find_area_scene(client: ScopedClient, match: MatchResult, name: str) -> Entity | None:
    """Return the one scene called `name` in the area whose lights `match` refers to."""
    first = match.targets[0].device
    if len(name) > MAX_NAME_LENGTH or any(target.device.area_id != first.area_id for target in match.targets):
        return None
    is_room_light = "light" in first.categories and (
        first.main_entity.member_ids or not match.phrase.naming_terms
    )
    if first.area_id is None or not (is_room_light or match.match_type is MatchType.AREA):
        return None
    key = make_lookup_key(name)
    scenes = [
        device.main_entity
        for device in client.logical_devices.find_candidates([first.area_id])
        if device.main_entity.domain == "scene" and key in map(make_lookup_key, device.names)
    ]
    return scenes[0] if len(scenes) == 1 else None
