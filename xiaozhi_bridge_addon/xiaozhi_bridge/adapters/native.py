"""The adapter for this project's server, which enforces the access level and redacts its own replies."""

import logging
from collections.abc import Sequence
from typing import override

from mcp.types import CallToolResult, Tool

from addon_core.errors import PermissionDeniedError
from addon_core.permissions import (
    ACCESS_HEADER,
    HOME_RESOURCE_URI,
    PREFERRED_AREA_META_KEY,
    SERVER_NAME,
    SPEAKER_META_KEY,
)
from xiaozhi_bridge.adapters.allowlist import HOME_ACCESS_HINT, Arguments
from xiaozhi_bridge.adapters.base import CallContext, UpstreamAdapter
from xiaozhi_bridge.adapters.home import HomeOverview
from xiaozhi_bridge.responses.conversion import build_error_reply, extract_payload
from xiaozhi_bridge.responses.pagination import Reply, build_continuation
from xiaozhi_bridge.responses.redaction import find_codes, redact_secrets

log = logging.getLogger(__name__)

# The server does not list this tool at the `home` access level.
_ADMIN_TOOL = "restart_ha"
_PAGINATION_TOOL = "get_more"


class NativeAdapter(UpstreamAdapter):
    """Adapter for the `hass_mcp` server."""

    forwards_preferred_area = True
    validates_argument_types = True
    provides_home = True
    supports_preview = True

    @classmethod
    @override
    def supports_server(cls, server_name: str, tools: Sequence[Tool]) -> bool:
        return server_name == SERVER_NAME

    @override
    async def call_tool(self, context: CallContext, tool: Tool, arguments: Arguments) -> Reply:
        reply = await self._send_call(context, tool, arguments)
        # No schema is added to an error, because the server's errors list the valid values.
        if self.home_access and not reply["ok"] and reply["code"] == PermissionDeniedError.code:
            return reply | {"hint": HOME_ACCESS_HINT}
        return reply

    @override
    async def fetch_home(self, context: CallContext) -> HomeOverview:
        return HomeOverview.model_validate_json(await context.read_resource(HOME_RESOURCE_URI))

    async def _send_call(self, context: CallContext, tool: Tool, arguments: Arguments) -> Reply:
        secrets = find_codes(arguments)
        meta = {SPEAKER_META_KEY: context.speaker_id}
        if context.preferred_area:
            meta[PREFERRED_AREA_META_KEY] = context.preferred_area
        reply = _convert_result(await context.send_request(tool.name, arguments, meta))
        # The server redacts the secrets that it knows, so most replies need no second pass.
        if secrets:
            reply = redact_secrets(reply, secrets)
        return reply

    @override
    def _server_enforces_access(self, tools: Sequence[Tool]) -> bool:
        if any(tool.name == _ADMIN_TOOL for tool in tools):
            log.warning(
                "The server did not receive the %s header. Configure your proxy to forward it.", ACCESS_HEADER
            )
            return False
        return True


def _convert_result(result: CallToolResult) -> Reply:
    payload = extract_payload(result)
    if result.is_error:
        return build_error_reply(payload)
    reply = {"ok": True, "result": payload}
    next_page = payload.get("more") if isinstance(payload, dict) else None
    if isinstance(next_page, dict) and "cursor" in next_page:
        # As `next`, the server's cursor follows the bridge's own pages, so the model cannot skip them.
        del payload["more"]
        reply["next"] = build_continuation(next_page["cursor"], _PAGINATION_TOOL)
    return reply
