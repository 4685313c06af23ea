"""Search by state. The mirror's state counts rule out most domains without a scan of their entities."""

from hass_mcp.domains import get_handler
from hass_mcp.hass.mirror import Mirror
from hass_mcp.hass.models import Entity


def find_active(mirror: Mirror) -> list[Entity]:
    """Return the entities that are on, open or running."""
    matches: list[Entity] = []
    for domain, entities in mirror.by_domain.items():
        handler = get_handler(domain)
        if handler.may_be_active(mirror.state_counts[domain].states):
            matches += filter(handler.is_active, entities.values())
    return matches


def find_by_state_substring(mirror: Mirror, substring: str) -> list[Entity]:
    """Return the entities whose state, in lower case, contains `substring`."""
    matches: list[Entity] = []
    for domain, entities in mirror.by_domain.items():
        if substring in "\n".join(mirror.state_counts[domain].states).lower():
            matches += [entity for entity in entities.values() if substring in entity.state.lower()]
    return matches
