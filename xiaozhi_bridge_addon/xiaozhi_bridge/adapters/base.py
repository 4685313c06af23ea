"""The interface between the bridge and one type of upstream server."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from mcp.types import CallToolResult, Tool

from xiaozhi_bridge.adapters.allowlist import Arguments
from xiaozhi_bridge.adapters.home import HomeOverview
from xiaozhi_bridge.responses.pagination import Reply
from xiaozhi_bridge.schemas.summary import get_base_name


@dataclass(frozen=True, slots=True)
class CallContext:
    """The session and the speaker of one tool call."""

    send_request: Callable[[str, Arguments, Any], Awaitable[CallToolResult]]
    """Sends `tools/call` with a tool name, arguments and `_meta`."""
    read_resource: Callable[[str], Awaitable[str]]
    """Sends `resources/read` with a URI, and returns the text."""
    preferred_area: str | None = None
    speaker_id: str | None = None


class UpstreamAdapter(ABC):
    """Decides which tools of a server are offered, and authorizes, sends and converts their calls."""

    forwards_preferred_area: ClassVar[bool] = False
    """Whether each call carries the speaker's area, so that the model does not need to know it."""
    validates_argument_types: ClassVar[bool] = False
    """Whether the server accepts more types than its schemas declare, and reports a wrong type itself."""
    provides_home: ClassVar[bool] = False
    """Whether `fetch_home` asks Home Assistant, so that an empty overview means that nothing is exposed."""
    supports_preview: ClassVar[bool] = False
    """Whether the `dry_run` argument of a `control` tool is known to change nothing."""

    def __init__(self, server_name: str, tools: Sequence[Tool], *, home_access: bool) -> None:
        self.server_name = server_name
        self.home_access = home_access
        """Whether `VOICE_ACCESS` is `home`."""
        self._uses_allowlist = home_access and not self._server_enforces_access(tools)
        self._server_tools_by_base_name = {get_base_name(tool.name): tool for tool in tools}
        offered_tools = filter(None, map(self._restrict_tool, tools)) if self._uses_allowlist else tools
        self.offered_tools = {tool.name: tool for tool in offered_tools}
        self.tools_by_base_name = {get_base_name(name): tool for name, tool in self.offered_tools.items()}

    @classmethod
    @abstractmethod
    def supports_server(cls, server_name: str, tools: Sequence[Tool]) -> bool:
        """Return whether this adapter handles the server."""

    @abstractmethod
    async def call_tool(self, context: CallContext, tool: Tool, arguments: Arguments) -> Reply:
        """Authorize and run a call, and return the reply for the model."""

    async def fetch_home(self, context: CallContext) -> HomeOverview:
        """Return the exposed areas and device names. Raises `AddonError` if the server cannot tell now."""
        return HomeOverview()

    def is_restricted(self, tool: Tool) -> bool:
        """Return whether the offered `tool` differs from the server's own definition."""
        return self._uses_allowlist and tool is not self._server_tools_by_base_name[get_base_name(tool.name)]

    def _server_enforces_access(self, tools: Sequence[Tool]) -> bool:
        """Return whether the server applies the `home` access level itself."""
        return False

    def _restrict_tool(self, tool: Tool) -> Tool | None:
        """Return `tool` as `home` offers it, or None if the adapter cannot limit it to exposed entities."""
        return None
