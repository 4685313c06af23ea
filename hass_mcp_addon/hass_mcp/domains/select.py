"""The `select` domain."""

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.choices import ChoiceControl
from hass_mcp.domains.models import RestorableField


class SelectHandler(DomainHandler):
    """The state is one of a list of options."""

    state_options_attribute = "options"
    verb_services = frozendict({"next": ("select_next",), "previous": ("select_previous",)})
    choice_controls = (ChoiceControl("options", "select_option", "option", is_ordered=True),)
    restorable_fields = (RestorableField(None, "select_option", "option"),)
