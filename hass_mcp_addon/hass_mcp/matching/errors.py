"""The errors of matching, with the candidates that a model can offer to the speaker."""

from collections.abc import Collection, Iterable
from itertools import islice

from addon_core.errors import AddonError, AmbiguousError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.models import Entity

MAX_SUGGESTIONS = 3
_MAX_CANDIDATES = 5


def serialize_candidates(
    client: ScopedClient, entities: Iterable[Entity], limit: int = _MAX_CANDIDATES
) -> list[JsonObject]:
    """Serialize the first `limit` of `entities` for the `candidates` of an error."""
    return [
        {"name": entity.name, "area": client.get_area_name(entity), "entity_id": entity.id}
        for entity in islice(entities, limit)
    ]


def make_ambiguous_error(
    client: ScopedClient, description: str, entities: Collection[Entity], advice: str = "Ask which one."
) -> AddonError:
    """Return an `AmbiguousError` with `entities` as its candidates, one of each area first."""
    first_by_area = {entity.area_id: entity for entity in reversed(list(entities))}
    ordered = sorted(entities, key=lambda entity: first_by_area[entity.area_id] is not entity)
    message = f"{description} matches {len(entities)} entities, so nothing was done. {advice}"
    return AmbiguousError(message, candidates=serialize_candidates(client, ordered))
