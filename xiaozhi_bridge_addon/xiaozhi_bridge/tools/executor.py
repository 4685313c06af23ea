"""Execute an upstream tool: look it up, coerce its arguments, authorize the call, run it at most once."""

import re
from typing import Any

from mcp.types import Tool

from addon_core.errors import InvalidInputError, NotFoundError, UnavailableError
from xiaozhi_bridge.adapters import CallContext, UpstreamAdapter
from xiaozhi_bridge.adapters.allowlist import HOME_ACCESS_HINT
from xiaozhi_bridge.responses.conversion import describe_usage
from xiaozhi_bridge.responses.pagination import Reply
from xiaozhi_bridge.schemas.arguments import coerce_arguments
from xiaozhi_bridge.settings import Endpoint
from xiaozhi_bridge.upstream.client import CATALOG_LOAD_TIMEOUT, CATALOG_REFRESH_TIMEOUT, UpstreamClient
from xiaozhi_bridge.upstream.session import NotDeliveredError

_MAX_ATTEMPTS = 3
_UNKNOWN_TOOL_PATTERN = re.compile(r"(?i)(?:unknown|no such|no) tool|tool\b.{0,120}not found")


class ToolExecutor:
    """Executes upstream tools, and retries only calls that are known not to have run."""

    def __init__(self, upstream: UpstreamClient) -> None:
        self._upstream = upstream

    async def execute_tool(self, name: str, raw_arguments: dict[str, Any], endpoint: Endpoint) -> Reply:
        """Execute tool `name`. Each attempt repeats every step, since the catalog may have changed."""
        for _ in range(_MAX_ATTEMPTS):
            session = await self._upstream.get_session()
            catalog = self._upstream.catalog
            assert catalog is not None
            try:
                tool = catalog.get_tool(name)
                arguments = _prepare_arguments(catalog.adapter, tool, raw_arguments)
            except NotFoundError, InvalidInputError:
                await self._upstream.reload_catalog(CATALOG_REFRESH_TIMEOUT)
                if self._upstream.catalog is catalog:
                    raise
                continue
            context = CallContext(
                session.call_tool, session.read_resource, endpoint.room, endpoint.speaker_id
            )
            try:
                reply = await catalog.adapter.call_tool(context, tool, arguments)
            except NotDeliveredError:
                continue
            if not await self._was_tool_removed(tool, reply):
                return reply
        raise UnavailableError(
            "The Home Assistant MCP server keeps dropping the connection. Nothing was done."
        )

    async def _was_tool_removed(self, tool: Tool, reply: Reply) -> bool:
        """Return True only if `reply` reports an unknown tool and the server no longer lists `tool`."""
        if reply["ok"] or not _UNKNOWN_TOOL_PATTERN.search(str(reply["error"])):
            return False
        await self._upstream.reload_catalog(CATALOG_LOAD_TIMEOUT)
        catalog = self._upstream.catalog
        return catalog is not None and tool.name not in catalog.tools_by_name


def _prepare_arguments(adapter: UpstreamAdapter, tool: Tool, raw_arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        return coerce_arguments(tool, raw_arguments, strict_types=not adapter.validates_argument_types)
    except InvalidInputError as error:
        # The adapter may have withheld the parameter that the error reports as unknown.
        hint = f" {HOME_ACCESS_HINT}" if adapter.is_restricted(tool) else ""
        raise InvalidInputError(f"{error}{hint}", **describe_usage(tool)) from None
