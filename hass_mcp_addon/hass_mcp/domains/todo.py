"""The `todo` domain."""

from hass_mcp.domains.base import DomainHandler


class TodoHandler(DomainHandler):
    """To-do lists."""

    verb_services = frozendict({"complete_item": ("update_item",)})
    verb_data = frozendict({"complete_item": {"status": "completed"}})
