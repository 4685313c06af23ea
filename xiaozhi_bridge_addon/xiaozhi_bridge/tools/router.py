"""Dispatch the three router tools. Every call returns one JSON object with `ok`, even on failure."""

import logging
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Any

from mcp.types import Tool

from addon_core.coercion import coerce_value, is_blank
from addon_core.errors import AddonError, InvalidInputError, OutcomeUnknownError, UnavailableError
from addon_core.json_tree import dump_json, exceeds_max_depth
from addon_core.redaction import REDACTED
from xiaozhi_bridge.adapters.allowlist import HOME_ACCESS_HINT
from xiaozhi_bridge.responses.pagination import CONTINUE_TOOL_NAME, Paginator, Reply
from xiaozhi_bridge.schemas.summary import get_required_names, summarize_description, summarize_parameters
from xiaozhi_bridge.settings import BridgeSettings, Endpoint
from xiaozhi_bridge.tools.background_calls import CURSOR_PREFIX, BackgroundCalls, StillRunningError
from xiaozhi_bridge.tools.call_log import CallLog, CallRecord, get_error_code
from xiaozhi_bridge.tools.definitions import ToolDefinition, build_tool_list, format_signatures
from xiaozhi_bridge.tools.executor import ToolExecutor
from xiaozhi_bridge.tools.request_redaction import RequestRedactor
from xiaozhi_bridge.upstream.catalog import ToolCatalog
from xiaozhi_bridge.upstream.client import CATALOG_LOAD_TIMEOUT, CATALOG_REFRESH_TIMEOUT, UpstreamClient

log = logging.getLogger(__name__)

MAX_TEXT_LENGTH = 1000

_DEFAULT_CANDIDATE_COUNT = 5
_MAX_CANDIDATE_COUNT = 8
_BEST_SUMMARY_LENGTH = 300
_OTHER_SUMMARY_LENGTH = 100
_MAX_TOOL_NAME_LENGTH = 200
_STARTUP_LIST_TIMEOUT = 3
_LIST_TIMEOUT = 0.5
_TOOL_ALIASES = {"ha_search_tools": "ha_discover", "ha_call_tool": "ha_execute"}
_INJECTED_ARGUMENT = "mac_address"  # Some self-hosted backends add it to every call.


class Router:
    """Serves the router tools to all endpoints."""

    def __init__(
        self,
        upstream: UpstreamClient,
        settings: BridgeSettings,
        call_log: CallLog,
        redact: Callable[[str], str],
    ) -> None:
        self._upstream = upstream
        self._settings = settings
        self._call_log = call_log
        self._executor = ToolExecutor(upstream)
        self._paginator = Paginator(settings.max_message_bytes, redact)
        self._background_calls = BackgroundCalls()
        self._request_redactor = RequestRedactor(upstream.home)

    async def refresh_tools(self) -> None:
        """Refresh the catalog and the home. The timeout is longer at startup: XiaoZhi may list only once."""
        is_starting = self._upstream.status.cause == "starting"
        await self._upstream.refresh_home(_STARTUP_LIST_TIMEOUT if is_starting else _LIST_TIMEOUT)

    def list_tools(self, endpoint: Endpoint) -> list[ToolDefinition]:
        """Return the tool definitions for `endpoint`."""
        catalog = self._upstream.catalog
        adapter = catalog.adapter if catalog else None
        return build_tool_list(
            adapter,
            self._upstream.home,
            self._settings.language,
            endpoint.room,
            self._settings.max_message_bytes,
        )

    def list_signatures(self) -> list[str]:
        """Return the part of the tool definitions that does not depend on the home's device names."""
        catalog = self._upstream.catalog
        return format_signatures(catalog.adapter, self._settings.language) if catalog else []

    async def call_tool(self, endpoint: Endpoint, raw_name: Any, raw_arguments: Any) -> str:
        """Handle `tools/call`, record it in the call log and return the first page of the reply."""
        started_at = datetime.now(UTC)
        name = str(raw_name).strip()
        name = _TOOL_ALIASES.get(name, name)
        arguments: dict[str, Any] = {}

        async def parse_and_dispatch() -> Reply:
            arguments.update(_parse_arguments(raw_arguments))
            arguments.pop(_INJECTED_ARGUMENT, None)
            return await self._dispatch_call(endpoint, name, arguments)

        reply = await _convert_errors(parse_and_dispatch())
        first_page = self._paginator.serialize_reply(reply)
        self._record_call(endpoint, name, arguments, reply, started_at)
        return first_page

    async def discover_tools(
        self, query: str, context: str = "", limit: int = _DEFAULT_CANDIDATE_COUNT
    ) -> Reply:
        """Return up to `limit` tools for `query`, and the workflows that apply to it."""
        catalog = await self._get_catalog()
        tools = catalog.index.rank_tools(query, context, limit)
        workflows = catalog.index.find_workflows(query, context, self._settings.language)
        log.info(
            "Capability discovery '%s' returned %d recipe(s) and %d tool(s): %s",
            self._get_request_redactor().redact_text(query),
            len(workflows),
            len(tools),
            ", ".join(tool.name for tool in tools),
        )
        candidates = [_describe_candidate(tool, is_best=rank == 0) for rank, tool in enumerate(tools)]
        reply: Reply = {"ok": True, "candidates": candidates}
        if workflows:
            reply["recipes"] = [{"name": workflow.name, "steps": workflow.steps} for workflow in workflows]
        if tools:
            hint = "Call ha_execute. For any candidate but the first, ha_get_tool_help gives the parameters."
        else:
            hint = "No tool matches. Try other words, or a tool that ha_execute lists."
        if catalog.adapter.home_access:
            hint += f" {HOME_ACCESS_HINT}"
        return reply | {"next_action": hint}

    def _record_call(
        self, endpoint: Endpoint, name: str, arguments: dict[str, Any], reply: Reply, started_at: datetime
    ) -> None:
        """Add the call to the call log. If it is still running, its record is replaced when it ends."""

        def create_record(reply: Reply) -> CallRecord:
            request = self._redact_request(name, arguments, reply)
            return self._call_log.create_record(endpoint.name or "", name, request, reply, started_at)

        record = create_record(reply)
        self._call_log.add_record(record)
        match reply:
            case {"code": StillRunningError.code, "next": {"arguments": {"cursor": str(cursor)}}}:
                self._background_calls.add_result_listener(
                    cursor, lambda result: self._call_log.replace_record(record, create_record(result))
                )

    async def _dispatch_call(self, endpoint: Endpoint, name: str, arguments: dict[str, Any]) -> Reply:
        if name == "ha_discover":
            query = _get_text_argument(arguments, "query")
            context = _get_text_argument(arguments, "context", default="")
            return await self.discover_tools(query, context, _get_limit_argument(arguments))
        if name == "ha_get_tool_help":
            return await self._get_tool_help(_get_text_argument(arguments, "tool_name"))
        if name == "ha_execute":
            tool_arguments = _merge_tool_arguments(arguments)
            tool_name = _get_text_argument(arguments, "tool_name")
            purpose = str(arguments.get("purpose") or "")
            return await self._execute_tool(endpoint, tool_name, tool_arguments, purpose)
        return await self._execute_tool(endpoint, name[:_MAX_TOOL_NAME_LENGTH], arguments, purpose="")

    async def _get_tool_help(self, name: str) -> Reply:
        tool = (await self._get_catalog()).get_tool(name)
        log.info("Serving full help for HA tool: %s", tool.name)
        return {
            "ok": True,
            "tool": {
                "name": tool.name,
                "inputSchema": tool.input_schema,
                "description": tool.description or "",
            },
            "required": get_required_names(tool),
        }

    async def _execute_tool(
        self, endpoint: Endpoint, name: str, arguments: dict[str, Any], purpose: str
    ) -> Reply:
        if name == CONTINUE_TOOL_NAME:
            cursor = _get_text_argument(arguments, "cursor")
            if cursor.startswith(CURSOR_PREFIX):
                return await self._background_calls.wait_for_result(cursor)
            return self._paginator.get_page(cursor)

        async def execute_and_log() -> Reply:
            reply = await _convert_errors(self._executor.execute_tool(name, arguments, endpoint))
            # Logged afterwards, because only the reply tells which entity an inexact name matched.
            _, redacted_purpose = self._get_request_redactor().redact_call(arguments, purpose, reply)
            outcome = "" if reply["ok"] else f": {get_error_code(reply)}"
            log.info(
                "Agent loop executing HA tool: %s (%s)%s",
                self._resolve_tool_name(name),
                redacted_purpose,
                outcome,
            )
            return reply

        return await self._background_calls.run_call(
            dump_json([endpoint.name, name, arguments]), execute_and_log
        )

    def _resolve_tool_name(self, name: str) -> str:
        """Return the upstream's own name for `name`. The model's text may contain a code."""
        full_names = self._upstream.catalog.find_matching_names(name) if self._upstream.catalog else []
        return full_names[0] if len(full_names) == 1 else "(unknown)"

    def _get_request_redactor(self) -> RequestRedactor:
        if self._request_redactor.home is not self._upstream.home:
            self._request_redactor = RequestRedactor(self._upstream.home)
        return self._request_redactor

    def _redact_request(self, name: str, arguments: dict[str, Any], reply: Reply) -> dict[str, Any]:
        """Return the `arguments` of the router tool `name` as the call log may store them."""
        redactor = self._get_request_redactor()
        if name in ("ha_discover", "ha_get_tool_help"):
            # `context` may hold the code for the lock that `query` names.
            texts = [str(value) for value in arguments.values() if not is_blank(value)]
            return {"query": redactor.redact_text(" ".join(texts))}
        if name != "ha_execute":
            return redactor.redact_call(arguments, "", reply)[0]
        request: dict[str, Any] = {"tool_name": redactor.redact_text(str(arguments.get("tool_name", "")))}
        try:
            tool_arguments = _merge_tool_arguments(arguments)
        except InvalidInputError:
            return request | {"arguments": REDACTED}
        purpose = str(arguments.get("purpose") or "")
        request["arguments"], purpose = redactor.redact_call(tool_arguments, purpose, reply)
        if purpose:
            request["purpose"] = purpose
        return request

    async def _get_catalog(self) -> ToolCatalog:
        timeout = CATALOG_REFRESH_TIMEOUT if self._upstream.catalog else CATALOG_LOAD_TIMEOUT
        await self._upstream.refresh_catalog(timeout)
        if self._upstream.catalog is None:
            raise UnavailableError(str(self._upstream.status), cause=self._upstream.status.cause)
        return self._upstream.catalog


def _describe_candidate(tool: Tool, *, is_best: bool) -> dict[str, Any]:
    """Include the parameters only for the best candidate, to keep the reply small."""
    if is_best:
        return {
            "name": tool.name,
            "summary": summarize_description(tool.description, _BEST_SUMMARY_LENGTH),
        } | summarize_parameters(tool)
    return {
        "name": tool.name,
        "summary": summarize_description(tool.description, _OTHER_SUMMARY_LENGTH),
        "required": get_required_names(tool),
    }


async def _convert_errors(operation: Awaitable[Reply]) -> Reply:
    """Await `operation`, and convert any exception to an error reply."""
    try:
        return await operation
    except AddonError as error:
        return {"ok": False} | error.as_dict()
    except Exception:
        log.exception("A call failed inside the bridge")
        failure = OutcomeUnknownError("The bridge failed; its log has the details. The call may have run.")
        return {"ok": False} | failure.as_dict()


def _merge_tool_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    """Include tool arguments that a model put at the top level. Dropping them could widen the target."""
    top_level = {
        key: value
        for key, value in arguments.items()
        if key not in ("tool_name", "arguments", "purpose") and not is_blank(value)
    }
    nested = _parse_arguments(arguments.get("arguments"))
    if any(nested[key] != top_level[key] for key in nested.keys() & top_level.keys()):
        raise InvalidInputError("Pass each of the tool's arguments once, inside arguments.")
    return nested | top_level


def _parse_arguments(value: Any) -> dict[str, Any]:
    if is_blank(value):
        return {}
    arguments = coerce_value(value, {"object"})
    if not isinstance(arguments, dict) or exceeds_max_depth(arguments):
        raise InvalidInputError('arguments must be a JSON object, such as {"name": "lamp"}.')
    return arguments


def _get_limit_argument(arguments: dict[str, Any]) -> int:
    limit = coerce_value(arguments.get("limit"), {"integer"})
    if not isinstance(limit, int):
        return _DEFAULT_CANDIDATE_COUNT
    return min(max(limit, 1), _MAX_CANDIDATE_COUNT)


def _get_text_argument(arguments: dict[str, Any], key: str, default: str | None = None) -> str:
    value = arguments.get(key)
    value = default if is_blank(value) else coerce_value(value, {"string"})
    if value is None:
        raise InvalidInputError(f"{key} is required.")
    text = value if isinstance(value, str) else dump_json(value)
    if len(text) > MAX_TEXT_LENGTH:
        raise InvalidInputError(
            f"{key} has {len(text)} characters; the limit is {MAX_TEXT_LENGTH} characters."
        )
    return text.strip()
