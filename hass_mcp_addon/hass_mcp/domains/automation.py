"""The `automation` domain."""

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.models import ON_OFF_STATES, ON_OFF_VERBS


class AutomationHandler(DomainHandler):
    """`on` enables the automation and `run` triggers it."""

    valid_states = ON_OFF_STATES
    verb_services = frozendict({"run": ("trigger", "turn_on")})
    is_generic_service_target = False
    active_states = frozenset()
    summary_attributes = ("last_triggered",)
    restore_verbs = ON_OFF_VERBS
