"""The `counter` domain."""

from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.controls import NumericControl
from hass_mcp.domains.models import RestorableField


class CounterHandler(DomainHandler):
    """The state is an integer whose bounds are optional."""

    verb_services = frozendict({"up": ("increment",), "down": ("decrement",)})
    numeric_controls = (
        NumericControl("set_value", "value", None, range_attributes=("minimum", "maximum"), units=(), step=1),
    )
    restorable_fields = (RestorableField(None, "set_value", "value"),)
