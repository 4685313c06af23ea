"""Find the best candidates for one name, by trying each kind of evidence in order of strength."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.devices.duplicates import find_live_duplicate, remove_duplicates
from hass_mcp.devices.models import LogicalDevice
from hass_mcp.devices.sensors import is_contact
from hass_mcp.hass.models import Entity
from hass_mcp.language.concepts import get_concepts
from hass_mcp.language.lexicon import Term, TermType, join_terms
from hass_mcp.matching.evidence import (
    has_category_domain,
    has_name_suffix,
    make_device_target,
    match_device,
    match_fallback,
    match_parts,
)
from hass_mcp.matching.filters import KindFilter, make_category_term
from hass_mcp.matching.models import AreaScope, MatchPreferences, MatchType, Phrase, Purpose, Target
from hass_mcp.matching.phrases import make_phrase, parse_scoped_phrases
from hass_mcp.matching.scopes import ScopeFinder

type Ranking = tuple[list[Target], Phrase, MatchType]


@dataclass(frozen=True, slots=True)
class ParsedConstraints:
    """The constraints other than the name."""

    scope: AreaScope | None = None
    area_terms: tuple[Term, ...] = ()
    """The words of the argument `area`, which a device may have in its name instead."""
    is_area_unknown: bool = False
    selects_all: bool = False
    speaker_scope: AreaScope | None = None
    filters: tuple[KindFilter, ...] = ()

    @property
    def property_name(self) -> str | None:
        """The property that one of `filters` stands for."""
        return next(filter(None, (kind.property_name for kind in self.filters)), None)


class CandidateRanker:
    """Ranks the devices for the names of one request."""

    def __init__(
        self,
        client: ScopedClient,
        finder: ScopeFinder,
        constraints: ParsedConstraints,
        preferences: MatchPreferences,
    ) -> None:
        self._client = client
        self._devices = client.logical_devices
        self._finder = finder
        self._constraints = constraints
        self._preferences = preferences
        self._purpose = preferences.purpose
        self._candidates: dict[Phrase, list[LogicalDevice]] = {}

    def rank_entity(self, entity: Entity) -> Ranking | None:
        """Return the ranking for an entity id."""
        phrase = make_phrase((), self._constraints.scope)
        targets = self._filter_targets(self._make_entity_targets([entity]), phrase, is_named=True)
        return (
            (targets, phrase, MatchType.NAME) if targets and not self._constraints.is_area_unknown else None
        )

    def rank_terms(self, terms: Sequence[Term]) -> Ranking | None:
        """Return the best candidates that support the action, or else the best that do not."""
        unsupported: Ranking | None = None
        for targets, phrase, match_type in self._iter_rankings(terms):
            if match_type is MatchType.AREA:
                return targets, phrase, match_type
            if supported := list(filter(self._preferences.supports_action, targets)):
                return supported, phrase, match_type
            if not phrase.is_local:
                unsupported = unsupported or (targets, phrase, match_type)
        return unsupported

    def _iter_rankings(self, terms: Sequence[Term]) -> Iterator[Ranking]:
        """Yield the non-empty sets of equally good candidates, best first."""
        literal = self._complete_phrase(make_phrase(terms, self._constraints.scope))
        if not literal.terms:
            yield from self._rank_nameless(literal, terms)
            return
        yield from self._rank_whole_home_names(literal, terms)
        named = self._rank_names(join_terms(terms), literal)
        if named and self._is_decisive(named[0], literal, terms):
            yield named
        scoped = self._parse_scoped(terms, partial=False)
        if scoped and not scoped[0].terms:
            yield from self._rank_area(scoped[0])
        elif named or not literal.naming_terms or not self._is_name_unexposed(join_terms(terms)):
            yield from self._rank_descriptions(terms, literal, scoped, named)

    def _rank_whole_home_names(self, phrase: Phrase, terms: Sequence[Term]) -> Iterator[Ranking]:
        """Rank the devices with a word for the home in their name: "Whole House Fan" is not every fan."""
        home_terms = tuple(term for term in terms if term.type is TermType.WHOLE_HOME)
        if not home_terms or self._purpose is Purpose.EXCLUSION or self._constraints.is_area_unknown:
            return
        phrase = phrase._replace(selects_all=False)
        targets = [
            match_device(phrase, device, self._purpose)
            for device in self._get_candidates(phrase._replace(terms=(*home_terms, *phrase.terms)))
            if not device.main_entity.member_ids and has_name_suffix(device, terms)
        ]
        if accepted := self._filter_targets(filter(None, targets), phrase, is_named=True):
            yield accepted, phrase, MatchType.TERMS

    def _rank_descriptions(
        self, terms: Sequence[Term], literal: Phrase, scoped: list[Phrase], named: Ranking | None
    ) -> Iterator[Ranking]:
        """Rank by the meaning of `terms`. The exact match `named` yields only to an area or a category."""
        phrases = (
            [] if self._constraints.is_area_unknown else [*scoped, *self._get_local_phrases(literal), literal]
        )
        if self._constraints.area_terms:
            phrases.append(self._complete_phrase(make_phrase((*self._constraints.area_terms, *terms))))
        for phrase in phrases:
            if named and phrase is literal and literal.naming_terms:
                yield named
            yield from self._rank_phrase(phrase, MatchType.TERMS)
            if phrase.is_local and phrase.category and phrase.category.prefers_local_fallback and not named:
                yield from self._rank_phrase(phrase, MatchType.FALLBACK)
        if named:
            yield named
        for phrase in [] if scoped else self._parse_scoped(terms, partial=True):
            if phrase.terms:
                phrases.append(phrase)
                yield from self._rank_phrase(phrase, MatchType.TERMS)
            elif self._purpose is Purpose.EXCLUSION:
                yield from self._rank_area(phrase)
        for match_type, phrase in product((MatchType.FALLBACK, MatchType.PART), phrases):
            yield from self._rank_phrase(phrase, match_type)

    def _parse_scoped(self, terms: Sequence[Term], *, partial: bool) -> list[Phrase]:
        if self._constraints.is_area_unknown:
            return []
        phrases = parse_scoped_phrases(terms, self._constraints.scope, self._finder, partial=partial)
        return list(map(self._complete_phrase, phrases))

    def _complete_phrase(self, phrase: Phrase) -> Phrase:
        """Add what the arguments other than the name say."""
        property_name = phrase.property_name or self._constraints.property_name
        return phrase._replace(
            property_name=property_name,
            selects_all=phrase.selects_all or self._constraints.selects_all,
            has_sensor_domain=any(kind.domain == "sensor" for kind in self._constraints.filters),
        )

    def _is_decisive(self, targets: list[Target], phrase: Phrase, terms: Sequence[Term]) -> bool:
        """Return whether an exact name needs no comparison with an area, a category or a nearer device."""
        if not phrase.naming_terms:
            return self._is_queried_alias(targets, phrase, join_terms(terms))
        if join_terms(terms) in self._finder.names:
            # Integrations name a speaker after its room, but "turn off the kitchen" means more than that.
            is_speaker = any(target.device.main_entity.domain == "media_player" for target in targets)
            is_action = self._purpose is Purpose.ACTION
            return bool(self._constraints.filters) or (is_action and not is_speaker)
        if self._purpose is Purpose.EXCLUSION and phrase.category:
            return False
        if phrase.category is None or not self._get_local_phrases(phrase):
            return True
        return any(term.type is TermType.AREA for term in terms) or any(
            target.device.area_id is None for target in targets
        )

    def _is_queried_alias(self, targets: list[Target], phrase: Phrase, key: str) -> bool:
        """Return whether a question uses a category's word, such as 大灯, as the alias of one device."""
        category, scope = phrase.category, self._constraints.speaker_scope
        if self._purpose is not Purpose.QUERY or category is None or len(targets) > 1:
            return False
        if category.is_collective or phrase.is_plural or phrase.selects_all:
            return False
        device = targets[0].device
        is_remote = scope and device.area_id not in scope.area_ids
        if scope and is_remote and self._devices.has_control(scope.area_ids, category.name):
            return False
        return key in map(make_lookup_key, device.names[1:])

    def _is_name_unexposed(self, key: str) -> bool:
        """If 厨房灯 is the name of an unexposed entity, it does not refer to the kitchen's other lights."""
        return self._purpose is Purpose.ACTION and self._client.index.is_unexposed_light_name(key)

    def _get_local_phrases(self, phrase: Phrase) -> list[Phrase]:
        speaker_scope = self._constraints.speaker_scope
        if speaker_scope is None or phrase.scope or phrase.selects_all or self._purpose is Purpose.EXCLUSION:
            return []
        if self._purpose is Purpose.QUERY and not phrase.naming_terms:
            return []  # Any window may be the open one.
        return [phrase._replace(scope=speaker_scope, is_local=True)]

    def _rank_names(self, key: str, phrase: Phrase) -> Ranking | None:
        if self._constraints.is_area_unknown:
            return None
        devices = self._devices.find_by_derived_name(key)
        parts = []
        for target in self._make_entity_targets(self._client.index.find_by_name(key)):
            if _stands_for_device(target):
                devices.append(target.device)
            else:
                parts.append(target)
        live_devices = dict.fromkeys(map(self._resolve_stale_copy, devices))
        targets = [make_device_target(device, self._purpose) for device in live_devices]
        targets += [part for part in parts if part.device not in devices]
        if phrase.category is None and len(targets) == 1 and self._purpose is Purpose.ACTION:
            # The area that accompanies a vacuum's own name is where to clean.
            category = targets[0].device.category
            phrase = phrase._replace(category=category) if category and category.is_mobile else phrase
        targets = self._filter_targets(targets, phrase, is_named=True)
        if not targets:
            return None
        for local_phrase in self._get_local_phrases(phrase):
            local_targets = self._filter_targets(targets, local_phrase, is_named=True)
            if any(map(self._preferences.supports_action, local_targets)):
                return local_targets, local_phrase, MatchType.NAME
        return targets, phrase, MatchType.NAME

    def _resolve_stale_copy(self, device: LogicalDevice) -> LogicalDevice:
        if device.main_entity.is_available or device.area_id is None or device.is_security_sensitive:
            return device
        return find_live_duplicate(device, self._devices.find_candidates([device.area_id])) or device

    def _make_entity_targets(self, entities: Iterable[Entity]) -> list[Target]:
        return [
            Target(device, (entity,))
            for entity in entities
            if (device := self._devices.find_by_entity(entity))
        ]

    def _rank_nameless(self, phrase: Phrase, terms: Sequence[Term]) -> Iterator[Ranking]:
        """Rank a request that has only an area, a domain or a word such as "everything"."""
        if terms and (named := self._rank_names(join_terms(terms), phrase)) and not phrase.selects_all:
            yield named
        is_bulk_noun = any(term.type is TermType.GENERIC_NOUN for term in terms)
        if terms and not (phrase.selects_all or is_bulk_noun):
            return  # "That one" names nothing, and must not become a request for everything.
        for local_phrase in [] if self._constraints.is_area_unknown else self._get_local_phrases(phrase):
            for ranking in self._rank_area(local_phrase):
                if any(map(self._preferences.supports_action, ranking[0])):
                    yield ranking
        if not self._constraints.is_area_unknown and (
            phrase.scope or phrase.selects_all or self._constraints.filters
        ):
            yield from self._rank_area(phrase)
        if self._constraints.area_terms and self._constraints.filters:
            area_phrase = self._complete_phrase(make_phrase(self._constraints.area_terms))
            yield from self._rank_phrase(area_phrase, MatchType.TERMS)

    def _rank_area(self, phrase: Phrase) -> Iterator[Ranking]:
        """Rank the devices of the phrase's scope, with the category that a filter implies if there is one."""
        if not self._constraints.filters:
            yield from self._rank_phrase(phrase, MatchType.AREA)
            return
        categories = [kind.category for kind in self._constraints.filters if kind.category]
        category = categories[-1] if categories else None
        if category and self._purpose is not Purpose.QUERY:
            terms = (make_category_term(category),)
            yield from self._rank_phrase(phrase._replace(terms=terms, category=category), MatchType.TERMS)
        if not (category and phrase.is_local):
            yield from self._rank_phrase(phrase, MatchType.TERMS)

    def _rank_phrase(self, phrase: Phrase, match_type: MatchType) -> Iterator[Ranking]:
        if match_type is MatchType.PART and len(phrase.terms) == 1 and not phrase.naming_terms:
            return  # "The light" never means a setting that merely mentions a light.
        devices = self._get_candidates(phrase)
        targets: Iterable[Target | None]
        if match_type is MatchType.PART:
            targets = [*match_parts(phrase, device, self._purpose) for device in devices]
        elif match_type is MatchType.FALLBACK:
            targets = [match_fallback(phrase, device, self._purpose) for device in devices]
        elif phrase.terms or phrase.property_name:
            targets = [match_device(phrase, device, self._purpose) for device in devices]
            if self._purpose is Purpose.QUERY and phrase.property_name and phrase.naming_terms:
                targets = _add_outdoor_sensors(phrase, devices, list(filter(None, targets)))
        else:
            targets = self._make_bulk_targets(devices)
        is_named = bool(phrase.terms) and not phrase.terms[0].text.startswith("#")
        if accepted := self._filter_targets(filter(None, targets), phrase, is_named=is_named):
            yield accepted, phrase, match_type

    def _make_bulk_targets(self, devices: list[LogicalDevice]) -> list[Target]:
        is_domain_only = any(kind.domain and not kind.category for kind in self._constraints.filters)
        if self._purpose is not Purpose.QUERY and not is_domain_only:
            return [Target(device, device.controls) for device in devices if device.controls]
        return [self._make_bulk_target(device, is_domain_only=is_domain_only) for device in devices]

    def _make_bulk_target(self, device: LogicalDevice, *, is_domain_only: bool) -> Target:
        entities = device.controls + tuple(sensor for sensor in device.sensors if sensor.is_primary)
        if is_domain_only:
            entities += tuple(setting for setting in device.settings if setting.is_primary)
        return Target(device, entities)

    def _get_candidates(self, phrase: Phrase) -> list[LogicalDevice]:
        if phrase not in self._candidates:
            area_ids = phrase.scope.area_ids if phrase.scope else None
            devices = self._devices.find_candidates(area_ids, phrase.terms)
            if phrase.scope and not phrase.is_local and phrase.category and phrase.category.is_mobile:
                # The area is where to clean. Only of several vacuums does it also select one.
                devices = devices or self._devices.find_candidates(None, phrase.terms)
            if phrase.property_name and not (phrase.naming_terms or phrase.category):
                domains = get_concepts().properties[phrase.property_name].controls
                devices = [
                    device for device in devices if device.sensors or device.main_entity.domain in domains
                ]
            self._candidates[phrase] = remove_duplicates(devices)
        return self._candidates[phrase]

    def _filter_targets(self, targets: Iterable[Target], phrase: Phrase, *, is_named: bool) -> list[Target]:
        """Apply the scope and the filters, and remove duplicates."""
        accepted = []
        scope = (
            phrase.scope if not (phrase.category and phrase.category.is_mobile) or phrase.is_local else None
        )
        for target in targets:
            if scope and not _is_in_scope(target, scope):
                continue
            entities = target.entities
            for kind in self._constraints.filters:
                entities = tuple(
                    entity
                    for entity in entities
                    if kind.accepts(target.device, entity)
                    or (
                        is_named
                        and kind.domain
                        and has_category_domain(target.device.category, kind.domain, entity)
                    )
                )
            if entities is target.entities and (entities or is_named):
                accepted.append(target)
            elif entities:
                accepted.append(target._replace(entities=entities))
        return accepted


def _add_outdoor_sensors(phrase: Phrase, devices: list[LogicalDevice], targets: list[Target]) -> list[Target]:
    """Put a measurement, such as an air conditioner's outdoor temperature, before a weather service's."""
    if not targets or any("weather" not in target.device.categories for target in targets):
        return targets
    others = [device for device in devices if "weather" not in device.categories]
    return [*match_parts(phrase, device, Purpose.QUERY) for device in others] + targets


def _stands_for_device(target: Target) -> bool:
    """Return whether the name of the target's entity is also the name of its whole device."""
    device, entity = target.device, target.entities[0]
    if device.controls:
        return device.controls == (entity,)
    return entity is device.main_entity and (entity.name == device.name or is_contact(entity))


def _is_in_scope(target: Target, scope: AreaScope) -> bool:
    return target.device.area_id in scope.area_ids or any(
        entity.area_id in scope.area_ids and entity not in target.device.controls
        for entity in target.entities
    )
