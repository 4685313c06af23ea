"""The upstream server's tools, with lookup by name."""

import re
from collections.abc import Sequence
from functools import cached_property

from mcp.types import Tool

from addon_core.errors import AmbiguousError, NotFoundError
from addon_core.suggestions import find_close_matches
from xiaozhi_bridge.adapters import create_adapter
from xiaozhi_bridge.adapters.allowlist import HOME_ACCESS_HINT, make_denied_error
from xiaozhi_bridge.discovery import ToolIndex

_MAX_AMBIGUOUS_NAMES = 8
_OPTIONAL_PREFIXES = ("ha_", "hass_", "ha_config_")


class ToolCatalog:
    """One `tools/list` result, with the adapter for the server that returned it."""

    def __init__(self, server_name: str, tools: Sequence[Tool], *, home_access: bool) -> None:
        self.tools = tools
        self.tools_by_name = {tool.name: tool for tool in tools}
        self.adapter = create_adapter(server_name, tools, home_access=home_access)

    @cached_property
    def index(self) -> ToolIndex:
        """The search index over the offered tools."""
        return ToolIndex(list(self.adapter.offered_tools.values()))

    def get_tool(self, name: str) -> Tool:
        """Return the offered tool `name`, ignoring letter case, separators and namespace prefixes."""
        offered_tools = self.adapter.offered_tools
        matching_names = self.find_matching_names(name)
        if len(matching_names) > 1:
            raise AmbiguousError(
                "tool_name matches several tools. Pass the full name.",
                candidates=matching_names[:_MAX_AMBIGUOUS_NAMES],
            )
        if not matching_names:
            message = "There is no such tool. Use ha_discover to find a valid tool_name."
            if self.adapter.home_access:
                message += f" {HOME_ACCESS_HINT}"
            raise NotFoundError(message, candidates=find_close_matches(name, offered_tools))
        full_name = matching_names[0]
        if full_name not in offered_tools:
            raise make_denied_error(full_name)
        return offered_tools[full_name]

    def find_matching_names(self, name: str) -> list[str]:
        """Return the names of the server's tools that `name` may mean, whether offered or not."""
        if name in self.tools_by_name:
            return [name]
        requested_key = _normalize_name(name)
        keys = {tool_name: _normalize_name(tool_name) for tool_name in self.tools_by_name}
        if equal_names := [tool_name for tool_name, key in keys.items() if key == requested_key]:
            return equal_names
        return [
            tool_name
            for tool_name, key in keys.items()
            if _is_namespaced_name(key, requested_key) or _is_namespaced_name(requested_key, key)
        ]


def _normalize_name(name: str) -> str:
    return re.sub(r"[.:/]", "__", re.sub(r"[\s-]+", "_", name.strip().lower()))


def _is_namespaced_name(full_name: str, short_name: str) -> bool:
    """Accept only a namespace as the prefix, not a verb: `entity` must not match `remove_entity`."""
    prefix = full_name.removesuffix(short_name)
    return prefix != full_name and (prefix.endswith("__") or prefix in _OPTIONAL_PREFIXES)
