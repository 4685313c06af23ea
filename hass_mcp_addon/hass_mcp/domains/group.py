"""The `group` domain."""

from hass_mcp.domains.base import DomainHandler


class GroupHandler(DomainHandler):
    """A group of entities of any domain, switched through the generic services."""

    service_domain = "homeassistant"
    has_mixed_members = True
    active_states = frozenset()
