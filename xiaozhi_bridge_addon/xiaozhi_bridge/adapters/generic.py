"""The adapter for third-party servers, which neither enforce the access level nor redact secrets."""

import re
from collections.abc import Sequence
from typing import Any, override

from mcp.types import Tool

from addon_core.errors import InvalidInputError
from addon_core.redaction import REDACTED
from xiaozhi_bridge.adapters.allowlist import Arguments
from xiaozhi_bridge.adapters.base import CallContext, UpstreamAdapter
from xiaozhi_bridge.responses.conversion import build_error_reply, describe_usage, extract_payload
from xiaozhi_bridge.responses.pagination import Reply
from xiaozhi_bridge.responses.redaction import find_codes, redact_secrets

_INVALID_ARGUMENTS_PATTERN = re.compile(
    r"(?i)validation|invalid (?:slot|param|arg)|required|expected|extra keys"
)


class GenericAdapter(UpstreamAdapter):
    """Adapter for any unknown server. Its exposure is unknown, so `home` offers none of its tools."""

    @classmethod
    @override
    def supports_server(cls, server_name: str, tools: Sequence[Tool]) -> bool:
        return True

    @override
    async def call_tool(self, context: CallContext, tool: Tool, arguments: Arguments) -> Reply:
        reply = await self._run_tool(context, tool, arguments)
        if not reply["ok"] and _INVALID_ARGUMENTS_PATTERN.search(str(reply["error"])):
            return reply | describe_usage(tool)
        return reply

    async def _run_tool(self, context: CallContext, tool: Tool, arguments: Arguments) -> Reply:
        """Send the requests of one call. Subclasses may send several."""
        return await self._send_call(context, tool, arguments)

    async def _send_call(self, context: CallContext, tool: Tool, arguments: Arguments) -> Reply:
        """Send one request and return its converted, redacted result."""
        secrets = find_codes(arguments)
        if REDACTED in secrets:
            raise InvalidInputError(
                f"{REDACTED} is the placeholder of a redacted secret. Saving it would destroy the real value."
            )
        reply: Reply = redact_secrets(await self._send_unredacted_call(context, tool, arguments), secrets)
        return reply

    async def _send_unredacted_call(self, context: CallContext, tool: Tool, arguments: Arguments) -> Reply:
        """Send one request whose result is for the bridge, not for the model."""
        result = await context.send_request(tool.name, arguments, None)
        payload = extract_payload(result)
        if result.is_error or _is_error_payload(payload):
            return build_error_reply(payload)
        return {"ok": True, "result": payload}


def _is_error_payload(payload: Any) -> bool:
    """Detect a failure that the server reports in the payload, without setting `isError`."""
    if not isinstance(payload, dict):
        return False
    nested_payload = payload.get("data")
    return (
        payload.get("success") is False
        or (isinstance(nested_payload, dict) and nested_payload.get("success") is False)
        or (bool(payload.get("error")) and not payload.get("success"))
        or payload.get("response_type") == "error"
        or (payload.get("successful_commands") == 0 and bool(payload.get("failed_commands")))
    )
