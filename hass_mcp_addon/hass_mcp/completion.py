"""Completion of prompt and resource template arguments."""

import mcp_types as types

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.prompts import MAX_ARGUMENT_LENGTH, TRIGGER_TYPES
from hass_mcp.queries.search import search_entities

_MAX_VALUES = 100  # The protocol's limit.


def complete_argument(client: ScopedClient, argument_name: str, partial_value: str) -> types.Completion:
    """Return the values of `argument_name` that match `partial_value`."""
    prefix = partial_value.strip().lower()[:MAX_ARGUMENT_LENGTH]
    match argument_name:
        case "domain":
            values = sorted(domain for domain in client.get_domains() if domain.startswith(prefix))
        case "trigger_type":
            values = [trigger_type for trigger_type in TRIGGER_TYPES if trigger_type.startswith(prefix)]
        case "entity_id":
            values = _find_entity_ids(client, prefix)
        case "automation_id":
            entity_ids = _find_entity_ids(client, prefix)
            values = [entity_id for entity_id in entity_ids if entity_id.startswith("automation.")]
        case _:
            values = []
    return types.Completion(
        values=values[:_MAX_VALUES], total=len(values), has_more=len(values) > _MAX_VALUES
    )


def _find_entity_ids(client: ScopedClient, prefix: str) -> list[str]:
    """Return the ids that start with `prefix`, followed by the other search results for it."""
    prefix_matches = [entity.id for entity in client.get_entities() if entity.id.startswith(prefix)]
    search_matches = [entity.id for entity in search_entities(client, prefix).entities]
    return list(dict.fromkeys(prefix_matches + search_matches))
