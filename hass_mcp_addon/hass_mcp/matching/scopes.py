"""Resolve the words for an area or a floor, as people say them."""

from collections.abc import Container, Sequence

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.models import Grouping
from hass_mcp.language.corrections import generate_corrections
from hass_mcp.language.lexicon import (
    Term,
    TermType,
    get_significant_terms,
    is_han,
    join_terms,
    split_atoms,
    split_name,
    split_terms,
)
from hass_mcp.matching.areas import find_floors_by_level, find_preferred_scope, make_area_scope
from hass_mcp.matching.models import AreaScope, Purpose

_PERSONAL_ROOM_TYPES = ("kids_room", "nursery", "parents_room")


class ScopeFinder:
    """Finds the scope that some terms name. Of several areas that fit, the speaker's is preferred."""

    def __init__(self, client: ScopedClient, preferred_area: str | None, purpose: Purpose) -> None:
        self._client = client
        self._index = client.index.areas
        self._devices = client.logical_devices
        self._purpose = purpose
        self.speaker_scope = find_preferred_scope(client, preferred_area)

    @property
    def names(self) -> Container[str]:
        """The lookup keys of all names and aliases of areas and floors."""
        return self._index.by_name.values_by_key.keys()

    def find_homophones(self, word: str) -> list[str]:
        """Return those of `names` that sound like `word`."""
        return self._index.by_name.find_homophones(word)

    def split_text(self, text: str) -> tuple[Term, ...]:
        """Return the terms of `text`, in which the name of an area stays whole."""
        return split_terms(split_atoms(text), self.names)

    def find_argument_scope(self, text: str, within: AreaScope | None) -> AreaScope | None:
        """Return the scope for the argument `area` or `floor`, which may also be an id or a homophone."""
        terms = self.split_text(text)
        grouping = self._client.areas.get(text) or self._client.floors.get(text)
        # An id keeps its value after a rename, so it must not compete with a current name.
        if grouping and join_terms(terms) not in self.names:
            return self._make_scope(self._keep_within([grouping], within))
        if scope := self.find_scope(terms, within, partial=True) or self._find_nested_scope(terms, within):
            return scope
        corrections = generate_corrections(terms, self.find_homophones, self.names)
        scopes = {self.find_scope(split_terms(atoms, self.names), within) for atoms in corrections} - {None}
        return scopes.pop() if len(scopes) == 1 else None

    def _find_nested_scope(self, terms: Sequence[Term], within: AreaScope | None) -> AreaScope | None:
        """Resolve a floor and an area in one argument: "upstairs bathroom"."""
        for index in range(1, len(terms)):
            for outer, inner in ((terms[:index], terms[index:]), (terms[index:], terms[:index])):
                if (floor := self.find_scope(outer, within)) and (scope := self.find_scope(inner, floor)):
                    return scope
        return None

    def find_scope(
        self, terms: Sequence[Term], within: AreaScope | None, *, partial: bool = False
    ) -> AreaScope | None:
        """Return the scope in `within` that `terms` name. With `partial`, any part of a name is enough."""
        if [term.type for term in terms] == [TermType.HERE]:
            return self.speaker_scope
        significant_terms = get_significant_terms(terms)
        keys = dict.fromkeys((join_terms(terms), join_terms(significant_terms)))
        exact = self._keep_within([*self._index.by_name.get(key) for key in keys], within)
        if any(map(self._has_devices, exact)):
            return self._make_scope(exact)
        is_area_type = any(_is_location(term) for term in significant_terms)
        if not (is_area_type or partial):
            return self._make_scope(exact)
        synonyms = self._keep_within(self._index.find_synonyms(terms), within)
        synonyms = list(filter(self._has_devices, synonyms))
        if not synonyms and (
            floors := self._keep_within(find_floors_by_level(self._client, significant_terms), within)
        ):
            return self._make_scope(floors)
        fitting = self._keep_within(
            self._index.find_containing(terms) or self._find_personal_rooms(terms), within
        )
        fitting = list(filter(self._has_devices, fitting))
        concepts = [term.concept for term in significant_terms]
        if concepts == ["outdoors"] and fitting:
            return self._merge_scopes(fitting)._replace(is_ambiguous=False)
        if self._purpose is Purpose.EXCLUSION:
            return self._merge_scopes(fitting) if fitting else self._make_scope(exact)
        is_own_bedroom = concepts == ["bedroom"] and within is None and self._is_speaker_in_personal_room()
        if is_own_bedroom or self._includes_speaker(fitting):
            return self.speaker_scope
        return self._make_scope(synonyms or fitting or exact)

    def _find_personal_rooms(self, terms: Sequence[Term]) -> list[Grouping]:
        """Find "Chloe's Room" for "Chloe's bedroom"."""
        owner_terms = [term for term in get_significant_terms(terms) if term.concept != "bedroom"]
        if any(term.type is not TermType.UNKNOWN for term in owner_terms):
            return []
        return [
            area
            for area in self._index.find_containing(owner_terms)
            if all(term.type is not TermType.AREA for term in split_name(area.name))
        ]

    def _is_speaker_in_personal_room(self) -> bool:
        """Return whether the speaker's area is a bedroom by another name, such as 儿童房 or "Kim's Room"."""
        terms = split_name(self.speaker_scope.name) if self.speaker_scope else ()
        if any(term.concept in _PERSONAL_ROOM_TYPES for term in terms):
            return True
        types = [term.type for term in terms]
        is_possessive = types == [TermType.UNKNOWN, TermType.FILLER, TermType.OPTIONAL]
        # Chinese needs no particle, but a one-character noun marks a room's purpose, as in 琴房.
        return is_possessive or (
            types == [TermType.UNKNOWN, TermType.OPTIONAL]
            and is_han(terms[1].text)
            and len(terms[1].text) > 1
        )

    def _has_devices(self, grouping: Grouping) -> bool:
        area_ids = make_area_scope(self._client, grouping).area_ids
        return any(map(self._devices.has_devices, area_ids))

    def _keep_within(self, groupings: list[Grouping], within: AreaScope | None) -> list[Grouping]:
        return [
            grouping
            for grouping in dict.fromkeys(groupings)
            if within is None or make_area_scope(self._client, grouping).area_ids <= within.area_ids
        ]

    def _make_scope(self, groupings: list[Grouping]) -> AreaScope | None:
        if not groupings:
            return None
        scope = self._merge_scopes(groupings)
        if (
            scope.is_ambiguous
            and self._purpose is not Purpose.EXCLUSION
            and self._includes_speaker(groupings)
        ):
            return self.speaker_scope
        return scope

    def _includes_speaker(self, groupings: list[Grouping]) -> bool:
        scope = self.speaker_scope
        return scope is not None and any(grouping.id in scope.area_ids for grouping in groupings)

    def _merge_scopes(self, groupings: list[Grouping]) -> AreaScope:
        scopes = [make_area_scope(self._client, grouping) for grouping in groupings]
        area_ids = frozenset({*scope.area_ids for scope in scopes})
        # A floor and an area on it may share a name, as a basement often does.
        is_ambiguous = all(scope.area_ids != area_ids for scope in scopes)
        name = " or ".join(dict.fromkeys(scope.name for scope in scopes))
        return AreaScope(name, area_ids, is_ambiguous)


def _is_location(term: Term) -> bool:
    return term.type is TermType.AREA or term.concept in ("upper", "lower")
