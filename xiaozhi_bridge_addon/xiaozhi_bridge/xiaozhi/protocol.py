"""XiaoZhi's dialect of MCP, without socket I/O.

The SDK's server cannot be used: many devices share one socket, so handshakes and request ids repeat,
and a call can precede the handshake.
"""

import asyncio
import re
import time
from typing import Any

import orjson
from mcp.types import INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR

from addon_core import __version__
from addon_core.json_tree import MAX_DEPTH, exceeds_max_depth, get_json_size
from xiaozhi_bridge.responses.pagination import MAX_ID_BYTES
from xiaozhi_bridge.settings import Endpoint
from xiaozhi_bridge.tools.router import Router

MAX_REQUEST_BYTES = 256 * 1024
PROTOCOL_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
LIST_CHANGED_NOTIFICATION = b'{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}'

_ID_SEARCH_BYTES = 300
_ID_REGEX = rb'"id"\s*:\s*("[\w.:-]{1,100}"|-?(?:0|[1-9]\d{0,17}))'
_LEADING_ID_PATTERN = re.compile(rb"\s*\{[^{\[]*?" + _ID_REGEX + rb"\s*,")
_TRAILING_ID_PATTERN = re.compile(_ID_REGEX + rb"\s*(?:,[^{}]*)?\}\s*$")


class ProtocolSession:
    """The protocol state of one socket."""

    def __init__(self, router: Router, endpoint: Endpoint) -> None:
        self._router = router
        self._endpoint = endpoint
        self._listed_tools: list[dict[str, Any]] | None = None
        self._listed_signatures: list[str] | None = None
        self._last_request_at = time.monotonic()
        self._active_call_count = 0
        self.has_received_message = False
        self.has_received_ping = False
        self.has_used_tools = False
        """Whether the peer has listed or called a tool."""
        self.is_relayed = False
        """The self-hosted relay rewrites ids as strings. Its devices list the tools as they connect."""

    @property
    def has_outdated_tools(self) -> bool:
        """Whether the tool list has changed since the peer fetched it."""
        return self._listed_tools is not None and self._listed_tools != self._router.list_tools(
            self._endpoint
        )

    @property
    def has_outdated_signatures(self) -> bool:
        """Whether more than the device names has changed since the peer fetched the tool list."""
        return self.has_outdated_tools and self._listed_signatures != self._router.list_signatures()

    @property
    def idle_seconds(self) -> float:
        """The time since the last tool call or listing ended."""
        return 0 if self._active_call_count else time.monotonic() - self._last_request_at

    async def wait_until_idle(self, seconds: float) -> None:
        """Wait until `idle_seconds` reaches `seconds`."""
        while True:
            remaining_seconds = seconds - self.idle_seconds
            if remaining_seconds <= 0:
                return
            await asyncio.sleep(remaining_seconds)

    async def build_tool_announcement(self) -> bytes:
        """Build an unsolicited `tools/list` response. Relay 0.0.7 routes calls only to tools it has seen."""
        await self._router.refresh_tools()
        return orjson.dumps(
            {"jsonrpc": "2.0", "id": None, "result": {"tools": self._router.list_tools(self._endpoint)}}
        )

    async def handle_frame(self, frame: bytes) -> bytes | None:
        """Return the response to `frame`, or None if it is not a request."""
        self.has_received_message = True
        if len(frame) > MAX_REQUEST_BYTES:
            return _encode_error(
                _find_request_id(frame), INVALID_REQUEST, f"The request exceeds {MAX_REQUEST_BYTES} bytes."
            )
        try:
            message = orjson.loads(frame)
        except orjson.JSONDecodeError:
            return _encode_error(_find_request_id(frame), PARSE_ERROR, "The message is not valid JSON.")
        if not isinstance(message, dict):
            return _encode_error(None, INVALID_REQUEST, "A message must be one JSON object.")
        request_id = message.get("id")
        if request_id is None or "result" in message or "error" in message:
            return None
        if type(request_id) not in (str, int, float) or get_json_size(request_id) > MAX_ID_BYTES:
            return _encode_error(None, INVALID_REQUEST, "The id must be a number or a short string.")
        params = message.get("params") or {}
        if not isinstance(params, dict) or exceeds_max_depth(params):
            return _encode_error(
                request_id, INVALID_PARAMS, f"params must be an object at most {MAX_DEPTH} levels deep."
            )
        self.is_relayed = isinstance(request_id, str)
        result = await self._handle_request(message.get("method"), params)
        if result is None:
            return _encode_error(
                request_id, METHOD_NOT_FOUND, "The method is not supported. This server has only tools."
            )
        return orjson.dumps({"jsonrpc": "2.0", "id": request_id, "result": result})

    async def _handle_request(self, method: Any, params: dict[str, Any]) -> dict[str, Any] | None:
        self.has_used_tools |= method in ("tools/call", "tools/list")
        if method == "tools/call":
            self._active_call_count += 1
            try:
                text = await self._router.call_tool(
                    self._endpoint, params.get("name"), params.get("arguments")
                )
            finally:
                self._active_call_count -= 1
                self._last_request_at = time.monotonic()
            return {"content": [{"type": "text", "text": text}], "isError": False}
        if method == "tools/list":
            await self._router.refresh_tools()
            self._listed_tools = self._router.list_tools(self._endpoint)
            self._listed_signatures = self._router.list_signatures()
            self._last_request_at = time.monotonic()
            return {"tools": self._listed_tools}
        if method == "initialize":
            requested_version = params.get("protocolVersion")
            return {
                "protocolVersion": requested_version
                if requested_version in PROTOCOL_VERSIONS
                else PROTOCOL_VERSIONS[0],
                "capabilities": {"tools": {"listChanged": True}},
                "serverInfo": {"name": "xiaozhi-bridge", "version": __version__},
            }
        if method == "ping":
            self.has_received_ping = True
            return {}
        return None


def _find_request_id(frame: bytes) -> Any:
    """Extract the id from an unparsed frame, so that its sender gets an error instead of a timeout."""
    match = _LEADING_ID_PATTERN.match(frame[:_ID_SEARCH_BYTES]) or _TRAILING_ID_PATTERN.search(
        frame[-_ID_SEARCH_BYTES:]
    )
    return orjson.loads(match[1]) if match else None


def _encode_error(request_id: Any, code: int, message: str) -> bytes:
    return orjson.dumps({"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}})
