"""Parse a spoken name: 二楼卧室的灯 consists of a floor, an area and a category."""

from collections.abc import Iterator, Sequence

from hass_mcp.devices.categories import find_named_category
from hass_mcp.language.lexicon import Term, TermType, get_significant_terms, iter_concepts
from hass_mcp.matching.models import AreaScope, Phrase
from hass_mcp.matching.scopes import ScopeFinder

_MAX_SCOPE_NAMES = 2
"""A floor and an area."""
_MAX_SCOPE_TERMS = 4
_MAX_TERM_COUNT = 16
_MAX_PHRASES = 6
_SCOPE_ONLY_TYPES = (TermType.QUANTIFIER, TermType.WHOLE_HOME)


def make_phrase(terms: Sequence[Term], scope: AreaScope | None = None) -> Phrase:
    """Return the interpretation in which all `terms` describe the device."""
    significant_terms = tuple(
        term
        for term in get_significant_terms(terms)
        if term.type not in (*_SCOPE_ONLY_TYPES, TermType.GENERIC_NOUN)
    )
    if any(term.type is TermType.PROPERTY for term in terms):
        # A question about the room is about the indoors anyway.
        significant_terms = tuple(term for term in significant_terms if term.concept != "indoor")
    return Phrase(
        terms=significant_terms,
        scope=scope,
        category=find_named_category(significant_terms),
        property_name=[None, *iter_concepts(significant_terms, TermType.PROPERTY)][-1],
        selects_all=any(term.type in _SCOPE_ONLY_TYPES for term in terms),
    )


def parse_scoped_phrases(
    terms: Sequence[Term], scope: AreaScope | None, finder: ScopeFinder, *, partial: bool = False
) -> list[Phrase]:
    """Return the interpretations in which some `terms` name an area within `scope`, the narrowest first.

    With `partial`, a part of an area's name is enough.
    """
    if len(terms) > _MAX_TERM_COUNT:
        return []
    splits: list[tuple[tuple[Term, ...], AreaScope | None]] = [(tuple(terms), scope)]
    phrases: list[Phrase] = []
    for _ in range(1 if partial else _MAX_SCOPE_NAMES):
        splits = [*_extract_scopes(*split, finder, partial=partial) for split in splits]
        del splits[_MAX_PHRASES:]
        phrases += [make_phrase(*split) for split in splits]
    return sorted(dict.fromkeys(phrases), key=lambda phrase: len(phrase.terms))[:_MAX_PHRASES]


def parse_narrowest_phrase(terms: Sequence[Term], scope: AreaScope | None, finder: ScopeFinder) -> Phrase:
    """Return the interpretation in which the most `terms` name an area."""
    return (parse_scoped_phrases(terms, scope, finder) or [make_phrase(terms, scope)])[0]


def _extract_scopes(
    terms: tuple[Term, ...], within: AreaScope | None, finder: ScopeFinder, *, partial: bool
) -> Iterator[tuple[tuple[Term, ...], AreaScope]]:
    for length in range(min(len(terms), _MAX_SCOPE_TERMS), 0, -1):
        for start in range(len(terms) - length + 1):
            span = terms[start : start + length]
            if TermType.FILLER in (span[0].type, span[-1].type):
                continue
            if partial and any(term.type is TermType.CATEGORY or term.text.isdigit() for term in span):
                continue
            if scope := finder.find_scope(span, within, partial=partial):
                yield terms[:start] + terms[start + length :], scope


def split_list(terms: Sequence[Term]) -> list[tuple[Term, ...]]:
    """Return the parts of `terms` between conjunctions."""
    parts: list[list[Term]] = [[]]
    for term in terms:
        if term.type is TermType.CONJUNCTION:
            parts.append([])
        else:
            parts[-1].append(term)
    return [tuple(part) for part in parts if part]
