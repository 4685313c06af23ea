"""The areas and floors by the words of their names."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from addon_core.normalization import make_lookup_key
from hass_mcp.hass.models import Grouping
from hass_mcp.language.concepts import get_concepts
from hass_mcp.language.lexicon import (
    Term,
    TermType,
    get_search_patterns,
    get_significant_terms,
    get_stem,
    iter_concepts,
    join_terms,
    make_search_text,
    split_name,
)
from hass_mcp.language.phonetics import PhoneticIndex, get_approximate_keys


class _Entry(NamedTuple):
    grouping: Grouping
    meaning: frozenset[str]
    search_text: str


class AreaIndex:
    """Built for one version of the area and floor registries."""

    def __init__(self, areas: Mapping[str, Grouping], floors: Mapping[str, Grouping]) -> None:
        self.areas = areas
        self.floors = floors
        self.by_name: PhoneticIndex[Grouping] = PhoneticIndex(make_keys=get_approximate_keys)
        self._entries: list[_Entry] = []
        for grouping in (*areas.values(), *floors.values()):
            names_by_key = {make_lookup_key(name): name for name in (grouping.name, *grouping.aliases)}
            for key, name in names_by_key.items():
                self.by_name.add(key, grouping)
                terms = split_name(name)
                search_text = make_search_text([name], _get_broader_types(terms))
                self._entries.append(_Entry(grouping, _get_meaning(terms), search_text))

    def find_synonyms(self, terms: Sequence[Term]) -> list[Grouping]:
        """Return the areas and floors whose name means the same as `terms`: "Flur OG" for "oberer Flur"."""
        meaning = _get_meaning(terms)
        entries = [entry for entry in self._entries if meaning and entry.meaning == meaning]
        # An inflection of a name is closer than a synonym: "Küchen" in "Küchenlicht".
        stem = f" {get_stem(join_terms(terms))} "
        entries = [entry for entry in entries if stem in entry.search_text] or entries
        return list(dict.fromkeys(entry.grouping for entry in entries))

    def find_containing(self, terms: Sequence[Term]) -> list[Grouping]:
        """Return the areas and floors whose name or type has all `terms`: each bedroom for "bedroom"."""
        significant_terms = get_significant_terms(terms)
        entries = self._entries if significant_terms else []
        for term in significant_terms:
            patterns = get_search_patterns(term)
            entries = [entry for entry in entries for pattern in patterns if pattern in entry.search_text]
        return list(dict.fromkeys(entry.grouping for entry in entries))


def _get_meaning(terms: Iterable[Term]) -> frozenset[str]:
    return frozenset(term.concept or get_stem(term.text) for term in get_significant_terms(terms))


def _get_broader_types(terms: Iterable[Term]) -> list[str]:
    parents = get_concepts().area_parents
    return [*parents.get(concept, ()) for concept in iter_concepts(terms, TermType.AREA)]
