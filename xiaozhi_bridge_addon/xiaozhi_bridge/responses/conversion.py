"""Convert an upstream result to a reply. XiaoZhi ends the turn on `isError` or a top-level `action` key."""

import json
from contextlib import suppress
from typing import Any

import orjson
from mcp.types import CallToolResult, TextContent, Tool

from addon_core.json_tree import exceeds_max_depth
from xiaozhi_bridge.responses.pagination import Reply
from xiaozhi_bridge.schemas.summary import summarize_parameters


def extract_payload(result: CallToolResult) -> Any:
    """Merge all content blocks, since XiaoZhi reads only the first. Binary blocks are omitted."""
    blocks = [
        _parse_json(block.text) if isinstance(block, TextContent) else f"[{block.type} left out]"
        for block in result.content
    ]
    if not blocks:
        blocks = [_parse_json(json.dumps(result.structured_content or {}))]
    payload = blocks[0] if len(blocks) == 1 else blocks
    if isinstance(payload, dict) and payload.keys() == {"result"}:
        return payload["result"]
    return payload


def build_error_reply(payload: Any) -> Reply:
    """Convert the `payload` of a failed call to a reply with `ok`, `error` and `code`."""
    if isinstance(payload, str):
        details = {"error": payload}
    elif isinstance(payload, dict):
        details = dict(payload)
    else:
        details = {"result": payload}
    return _flatten_error(details)


def describe_usage(tool: Tool) -> Reply:
    """Return the reply fields that show the model how to call `tool`."""
    return {"tool": {"name": tool.name, **summarize_parameters(tool)}}


def _flatten_error(details: dict[str, Any]) -> Reply:
    if isinstance(details.get("error"), dict):
        details = details.pop("error") | details
    if "action" in details:
        details["attempted_action"] = details.pop("action")
    message = (
        details.pop("error", None) or details.pop("message", None) or "Home Assistant reported a failure."
    )
    details.pop("ok", None)
    details.pop("success", None)
    return {"ok": False, "error": message, "code": "failed"} | details


def _parse_json(text: str) -> Any:
    """Parse `text` if it is a JSON object or array within the depth limit; otherwise return it unchanged."""
    with suppress(orjson.JSONDecodeError):
        if text.lstrip()[:1] in ("{", "[") and not exceeds_max_depth(value := orjson.loads(text)):
            return value
    return text
