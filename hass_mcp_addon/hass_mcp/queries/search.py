"""Entity search by any text: names first, then ids, states and attributes."""

from collections.abc import Collection
from operator import attrgetter
from typing import NamedTuple

from addon_core.errors import InvalidInputError
from addon_core.normalization import make_lookup_key, normalize_text
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.models import Entity
from hass_mcp.language.lexicon import TermType, split_name
from hass_mcp.matching.filters import KindFilter, filter_entities, parse_domain
from hass_mcp.matching.matcher import MAX_NAME_LENGTH, find_entities
from hass_mcp.matching.suggestions import find_similar_entities
from hass_mcp.queries.devices import find_by_label_or_manufacturer

_UNIT_SYMBOLS = frozenset("%°µμ²³€$¥£")
_MAX_SIMILAR_ENTITIES = 5


class SearchResult(NamedTuple):
    """The matching entities, best first."""

    entities: Collection[Entity]
    is_approximate: bool = False
    """Whether nothing matched, so that `entities` only have similar names."""


def search_entities(client: ScopedClient, query: str | None, domain: str | None = None) -> SearchResult:
    """Return the entities of `domain` that match `query`. An empty query or `*` matches all."""
    kind = parse_domain(client, domain) if domain else None
    if not query or not query.strip("* "):
        return SearchResult(filter_entities(client, kind) if kind else client.get_entities())
    if len(query) > MAX_NAME_LENGTH:
        raise InvalidInputError(f"query has at most {MAX_NAME_LENGTH} characters.")

    named = [*filter(None, [client.find_entity(query)]), *client.index.find_by_name(make_lookup_key(query))]
    named = _filter_by_kind(client, named, kind)
    text_matches = _filter_and_sort(client, _find_containing(client, query), kind)
    label_matches = _filter_and_sort(client, find_by_label_or_manufacturer(client, query), kind)
    if named:
        return SearchResult(dict.fromkeys(named + text_matches + label_matches))
    # Phrases and homophones are relevant only if no text matches, but "lights" also means the category.
    if not text_matches or [term.type for term in split_name(query)] == [TermType.CATEGORY]:
        text_matches += _filter_by_kind(client, find_entities(client, query), kind)
    if text_matches or label_matches:
        return SearchResult(dict.fromkeys(text_matches + label_matches))
    if word_matches := _filter_and_sort(client, _find_containing_all_words(client, query), kind):
        return SearchResult(word_matches)
    suggestions = _filter_by_kind(client, find_similar_entities(client, query), kind)[:_MAX_SIMILAR_ENTITIES]
    return SearchResult(suggestions, is_approximate=bool(suggestions))


def _filter_by_kind(
    client: ScopedClient, entities: Collection[Entity], kind: KindFilter | None
) -> list[Entity]:
    if kind is None:
        return list(entities)
    return filter_entities(client, kind, entities)


def _filter_and_sort(
    client: ScopedClient, entities: Collection[Entity], kind: KindFilter | None
) -> list[Entity]:
    return sorted(_filter_by_kind(client, entities, kind), key=attrgetter("sequence_number"))


def _find_containing(client: ScopedClient, text: str) -> set[Entity]:
    key, substring = make_lookup_key(text), text.strip().lower()
    if key and _UNIT_SYMBOLS.isdisjoint(substring):
        return {*client.index.find_containing(key), *client.index.find_by_state_substring(substring)}
    # The index holds normalized text, which has no symbols.
    return {
        entity
        for entity in client.get_entities()
        if substring in f"{entity.name}\n{entity.state}\n{entity.unit or ''}".lower()
    }


def _find_containing_all_words(client: ScopedClient, text: str) -> set[Entity]:
    words = normalize_text(text).split()
    if len(words) <= 1:
        return set()
    matches = _find_containing(client, words[0]) | find_by_label_or_manufacturer(client, words[0])
    for word in words[1:]:
        if not matches:
            break
        matches &= _find_containing(client, word) | find_by_label_or_manufacturer(client, word)
    return matches
