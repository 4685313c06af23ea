"""Lookup of areas, floors and labels by id, name, alias or pronunciation."""

from collections.abc import Iterable, Sequence
from itertools import product

from addon_core.errors import AddonError, AmbiguousError, NotFoundError
from addon_core.normalization import make_lookup_key
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.models import Entity, Grouping
from hass_mcp.language.lexicon import Term, TermType, join_terms, split_name
from hass_mcp.matching.models import AreaScope

_MAX_IDENTIFIER_LENGTH = 100
_MAX_CHOICES = 25


def make_area_scope(client: ScopedClient, grouping: Grouping) -> AreaScope:
    """Return the scope of an area or a floor."""
    areas = client.areas
    if areas.get(grouping.id) is grouping:
        return AreaScope(grouping.name, frozenset({grouping.id}))
    area_ids = frozenset(area.id for area in areas.values() if area.floor_id == grouping.id)
    return AreaScope(grouping.name, area_ids)


def find_grouping(
    client: ScopedClient,
    registry_type: str,
    identifier: str,
    *,
    fallback_type: str | None = None,
    preferred_scope: AreaScope | None = None,
) -> Grouping:
    """Return the area, floor or label with `identifier` as its id, name or alias.

    The registry `fallback_type` is searched second, and `preferred_scope` selects among several matches.
    Raises `NotFoundError` or `AmbiguousError`.
    """
    key = make_lookup_key(identifier[:_MAX_IDENTIFIER_LENGTH])
    matches = client.index.find_groupings(registry_type, key)
    id_match = client.get_groupings(registry_type).get(identifier.strip())
    if id_match and not any(match.name == identifier.strip() for match in matches):
        return id_match

    registry_types = [registry_type]
    if fallback_type:
        registry_types.append(fallback_type)
    if not matches:
        matches = _look_up_variants(client, registry_types, identifier[:_MAX_IDENTIFIER_LENGTH])
    if not matches:
        raise make_unknown_area_error(client, registry_types, identifier)
    if preferred_scope:
        matches = [match for match in matches if match.id in preferred_scope.area_ids] or matches
    if len(matches) > 1:
        raise AmbiguousError(
            f"The {registry_type} {identifier!r} has several matches.",
            choices=[match.name for match in matches],
        )
    return matches[0]


def _look_up_variants(client: ScopedClient, registry_types: list[str], identifier: str) -> list[Grouping]:
    """Try `identifier` with and without its articles, first exactly and then phonetically."""
    terms = split_name(identifier)
    keys = (
        make_lookup_key(identifier),
        join_terms(term for term in terms if term.type is not TermType.FILLER),
    )
    for phonetic, key, registry_type in product((False, True), keys, registry_types):
        if matches := client.index.find_groupings(registry_type, key, phonetic=phonetic):
            return matches
    if "floor" in registry_types:
        return find_floors_by_level(client, terms)
    return []


def find_floors_by_level(client: ScopedClient, terms: Sequence[Term]) -> list[Grouping]:
    """Resolve "upstairs" and "downstairs" from the floors' levels. Neither includes a basement."""
    concepts = [term.concept for term in terms]
    if concepts not in (["upper"], ["lower"], ["ground_floor"]):
        return []
    floors = [
        floor
        for floor in client.floors.values()
        if floor.level is not None
        and floor.level >= 0
        and all(term.concept != "basement" for term in split_name(floor.name))
    ]
    ground_level = min((floor.level or 0 for floor in floors), default=0)
    return [floor for floor in floors if (floor.level != ground_level) == (concepts == ["upper"])]


def make_unknown_area_error(client: ScopedClient, registry_types: list[str], identifier: str) -> AddonError:
    """Return a `NotFoundError` with the visible entries of `registry_types` as its choices."""
    groupings = [*client.get_groupings(registry_type).values() for registry_type in registry_types]
    names = [
        grouping.name
        for grouping in groupings
        if not client.is_restricted or get_area_entities(client, make_area_scope(client, grouping).area_ids)
    ]
    hint = format_suggestion(identifier, names, limit=2)
    return client.make_not_found_error(
        f"There is no {registry_types[0]} {identifier[:_MAX_IDENTIFIER_LENGTH]!r}.{hint}",
        choices=names[:_MAX_CHOICES],
        total=len(names),
    )


def find_area_scope(client: ScopedClient, area: str | None, floor: str | None) -> AreaScope | None:
    """Resolve the arguments `area` and `floor`. Models confuse them, so each accepts both types."""
    floor_scope = None
    if floor:
        floor_scope = make_area_scope(client, find_grouping(client, "floor", floor, fallback_type="area"))
    if not area:
        return floor_scope
    grouping = find_grouping(client, "area", area, fallback_type="floor", preferred_scope=floor_scope)
    area_scope = make_area_scope(client, grouping)
    if floor_scope and not area_scope.area_ids <= floor_scope.area_ids:
        raise client.make_not_found_error(f"{area_scope.name} is not on {floor_scope.name}.")
    return area_scope


def find_preferred_scope(client: ScopedClient, preferred_area: str | None) -> AreaScope | None:
    """Resolve the speaker's area. An invalid setting is ignored, so that it cannot fail a request."""
    try:
        return find_area_scope(client, preferred_area, None)
    except NotFoundError, AmbiguousError:
        return None


def get_area_entities(client: ScopedClient, area_ids: Iterable[str]) -> list[Entity]:
    """Return the visible entities of `area_ids`, ordered by area id."""
    return [*client.get_area_entities(area_id) for area_id in sorted(area_ids)]
