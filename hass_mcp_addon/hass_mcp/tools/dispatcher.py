"""Tool dispatch and long replies.

The dispatcher checks permissions, parses arguments, reports errors, and redacts and paginates the reply.
"""

import base64
import logging
import time
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import mcp_types as types

from addon_core.errors import AddonError, PermissionDeniedError
from addon_core.json_tree import JsonObject, dump_json
from addon_core.pagination import TtlCache, generate_cache_key, iter_pages, split_object
from addon_core.permissions import Permission
from hass_mcp.access.caller import get_current_caller
from hass_mcp.access.permissions import check_permission
from hass_mcp.access.runtime import RuntimeData
from hass_mcp.actions.recording import collect_restore_points
from hass_mcp.actions.results import classify_reply
from hass_mcp.actions.undo import ActionHistory
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.serialization.pagination import MAX_PART_BYTES, MAX_REPLY_BYTES
from hass_mcp.timers.store import TimerStore
from hass_mcp.tools.definition import Image, Reply, Tool, ToolContext, tool
from hass_mcp.tools.dialogue import undo_action

_LOGGER = logging.getLogger(__name__)

_MAX_RECENT_CALLS = 50
_PAGE_CACHE_BYTES = 8 * 2**20
_MAX_UTF8_BYTES_PER_CHARACTER = 4
_INTERNAL_ERROR = {
    "error": "The server failed unexpectedly; its log has the details. Check the state before you retry.",
    "code": "internal",
}


class Speaker(NamedTuple):
    """The voice device of a call, as far as the caller identified it."""

    id: str | None = None
    area: str | None = None


_UNKNOWN_SPEAKER = Speaker()


class ToolCallRecord(NamedTuple):
    """A completed tool call. It omits the arguments, which may contain a lock's code."""

    time: float
    tool: str
    outcome: str
    """`ok`, `partial`, `sent`, or the error code."""
    milliseconds: float


@tool(Permission.READ_EXPOSED, name="get_more", from_mirror=True, offline=True)
async def get_next_part(ctx: ToolContext, cursor: str) -> JsonObject:
    """The next part of a reply that was too long and ended with `more`."""
    caller_id, required_permission, part = ctx.page_cache.get_page(cursor)
    if caller_id != get_current_caller().id:
        raise PermissionDeniedError("The cursor belongs to another client.")
    ctx.client.require_permission(Permission(required_permission))
    return dict(part)


class ToolDispatcher:
    """List and call tools on behalf of callers with different permissions."""

    def __init__(
        self, tools: Iterable[Tool], runtime: RuntimeData, change_store: ChangeStore, timer_store: TimerStore
    ) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.runtime = runtime
        self.change_store = change_store
        self.timer_store = timer_store
        self.recent_calls: deque[ToolCallRecord] = deque(maxlen=_MAX_RECENT_CALLS)
        self._page_cache = TtlCache(max_bytes=_PAGE_CACHE_BYTES)
        self._action_history = ActionHistory()

    def list_tools(self, permissions: Permission) -> list[types.Tool]:
        """Return the definitions of the tools that `permissions` allows."""
        return [tool.definition for tool in self.tools.values() if tool.required_permission in permissions]

    async def call_tool(
        self,
        name: str,
        arguments: Mapping[str, Any],
        permissions: Permission,
        speaker: Speaker = _UNKNOWN_SPEAKER,
    ) -> JsonObject:
        """Call `tools[name]` and return a `CallToolResult` as JSON. Every failure becomes a result."""
        start_time = time.perf_counter()
        is_error = True
        # The outer handler also covers a failure to serialize an AddonError.
        try:
            try:
                content, outcome = await self._run_tool(name, arguments, permissions, speaker)
                is_error = False
            except AddonError as error:
                outcome = error.code
                content = self._build_error_content(error, name, arguments, permissions)
        except Exception:
            _LOGGER.exception("The tool %s failed", name)
            outcome = _INTERNAL_ERROR["code"]
            content = {"type": "text", "text": dump_json(_INTERNAL_ERROR)}
        self._record_call(name, outcome, time.perf_counter() - start_time)
        return {"content": [content], "isError": is_error}

    def _record_call(self, name: str, outcome: str, elapsed_seconds: float) -> None:
        self.recent_calls.append(ToolCallRecord(time.time(), name, outcome, elapsed_seconds * 1000))
        _LOGGER.debug("%s: %s", name, outcome)

    def _get_permitted_tool(self, name: str, permissions: Permission) -> Tool:
        tool = self.tools[name]
        if tool.required_permission not in permissions:
            check_permission(permissions, tool.required_permission)
        return tool

    async def _run_tool(
        self, name: str, raw_arguments: Mapping[str, Any], permissions: Permission, speaker: Speaker
    ) -> tuple[JsonObject, str]:
        """Return the content block, and the outcome for `recent_calls`."""
        tool = self._get_permitted_tool(name, permissions)
        arguments = tool.parse_arguments(raw_arguments)
        if tool.offline:
            client = self.runtime.create_offline_client(permissions)
        else:
            client = await self.runtime.create_scoped_client(permissions)
        client.caller_input = [raw_arguments, arguments]
        context = ToolContext(
            client,
            self.change_store,
            self.timer_store,
            self._page_cache,
            self._action_history,
            (speaker, get_current_caller()),
            speaker.area,
        )
        reply = await self._call_handler(tool, context, arguments)
        if isinstance(reply, Image):
            data = base64.b64encode(reply.content).decode()
            return {"type": "image", "data": data, "mimeType": reply.mime_type}, "ok"
        text = _serialize_reply(reply)
        if not tool.from_mirror and self.runtime.redactor.may_contain_secret(text):
            # A restricted caller cannot read logs, traces or templates. A password in its reply would be
            # text that it stored itself, and redacting that would confirm the guess.
            reply = client.redact_secrets(
                reply, echoed=client.caller_input, match_passwords=not client.is_restricted
            )
            text = _serialize_reply(reply)
        outcome = "ok" if tool.is_read_only or isinstance(reply, str) else classify_reply(reply)
        return self._build_text_content(reply, text, permissions), outcome

    async def _call_handler(self, tool: Tool, context: ToolContext, arguments: JsonObject) -> Reply:
        """Call the handler, and record the call as the speaker's last action if it had an effect."""
        if tool.is_read_only or tool is undo_action:
            return await tool.handler(context, **arguments)
        has_succeeded = False
        with collect_restore_points() as points:
            try:
                reply = await tool.handler(context, **arguments)
                has_succeeded = True
                return reply
            finally:
                # A success without changes counts too, so that an undo never reverts an earlier request.
                if points or has_succeeded:
                    self._action_history.record_action(context.speaker_key, tool.name, points)

    def _build_error_content(
        self, error: AddonError, name: str, arguments: Mapping[str, Any], permissions: Permission
    ) -> JsonObject:
        # Only a tool that reads beyond the mirror can quote a password. Any other match is the caller's text.
        match_passwords = not self.tools[name].from_mirror
        reply = self.runtime.redactor.redact_secrets(
            error.as_dict(), echoed=arguments, match_passwords=match_passwords
        )
        return self._build_text_content(reply, dump_json(reply), permissions)

    def _build_text_content(self, reply: JsonObject | str, text: str, permissions: Permission) -> JsonObject:
        """Return `text`, the serialized `reply`, or the first part of `reply` if it is too long."""
        if _exceeds_max_reply_bytes(text):
            if isinstance(reply, str):
                reply = {"text": reply}
            text = dump_json(self._paginate_reply(reply, permissions))
        return {"type": "text", "text": text}

    def _paginate_reply(self, reply: JsonObject, permissions: Permission) -> JsonObject:
        """Split `reply`, cache its parts for `get_more`, and return the first part."""
        parts = list(split_object(reply, MAX_PART_BYTES))
        cache_key = generate_cache_key()
        for part, number, next_cursor in iter_pages(parts, cache_key):
            part["part"] = f"{number} of {len(parts)}"
            if next_cursor:
                part["more"] = {"tool": get_next_part.name, "cursor": next_cursor}
        # Only the same client, with at least the same permissions, may read the other parts.
        caller_id = get_current_caller().id
        if not self._page_cache.put([[caller_id, permissions.value, part] for part in parts], cache_key):
            parts[0]["more"] = "The reply is too long to paginate. Request less data."
        return parts[0]


def _serialize_reply(reply: JsonObject | str) -> str:
    if isinstance(reply, str):
        return reply
    return dump_json(reply)


def _exceeds_max_reply_bytes(text: str) -> bool:
    # The character count rules out most replies without encoding them.
    if len(text) * _MAX_UTF8_BYTES_PER_CHARACTER <= MAX_REPLY_BYTES:
        return False
    return len(text.encode()) > MAX_REPLY_BYTES
