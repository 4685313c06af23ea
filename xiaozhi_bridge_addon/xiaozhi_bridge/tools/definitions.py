"""Definitions of the three router tools. XiaoZhi drops server instructions, so descriptions carry them."""

from collections.abc import Iterator
from typing import Any

from mcp.types import Tool

from addon_core.json_tree import dump_json, get_json_size
from xiaozhi_bridge import data
from xiaozhi_bridge.adapters import UpstreamAdapter
from xiaozhi_bridge.adapters.home import HomeOverview
from xiaozhi_bridge.responses.pagination import ENVELOPE_BYTES
from xiaozhi_bridge.schemas.summary import format_signature, get_parameters
from xiaozhi_bridge.tools.device_list import format_device_list

type ToolDefinition = dict[str, Any]

MAX_TOOL_LIST_BYTES = 7000
_MAX_AREA_NAME_LENGTH = 40


def build_tool_list(
    adapter: UpstreamAdapter | None,
    home: HomeOverview,
    language: str,
    preferred_area: str | None,
    max_bytes: int,
) -> list[ToolDefinition]:
    """Build the `tools/list` result. Without an `adapter`, it directs the model to `ha_discover`."""
    texts = data.load_toml("texts")[language]
    lines = [texts["execute"]]
    if preferred_area and not (adapter and adapter.forwards_preferred_area):
        lines.append(texts["room"].format(room=preferred_area[:_MAX_AREA_NAME_LENGTH]))
    if adapter is None:
        return _build_definitions(texts, "\n".join([*lines, texts["indirect"]]))
    if not adapter.offered_tools and adapter.home_access:
        return _build_definitions(texts, "\n".join([*lines, texts["withheld"]]))
    max_bytes = min(max_bytes, MAX_TOOL_LIST_BYTES) - ENVELOPE_BYTES
    signatures = format_signatures(adapter, language)
    # Signatures are dropped only for a `MAX_MESSAGE_BYTES` that is too small even without device names.
    while signatures:
        description = "\n".join([*lines, texts["direct"], *signatures, *_format_example(adapter, language)])
        remaining_bytes = max_bytes - get_json_size(_build_definitions(texts, description))
        if remaining_bytes >= 0:
            device_list = format_device_list(home.areas, preferred_area, texts, remaining_bytes)
            return _build_definitions(texts, f"{description}\n{device_list}".strip())
        signatures.pop()
    return _build_definitions(texts, "\n".join([*lines, texts["indirect"]]))


def format_signatures(adapter: UpstreamAdapter, language: str) -> list[str]:
    """Return the signature and the hint of each everyday tool that `adapter` offers."""
    return [
        f"{format_signature(tool, entry.get('optional_parameters'))} {entry.get(language, '')}".strip()
        for tool, entry in _iter_everyday_tools(adapter)
    ]


def _format_example(adapter: UpstreamAdapter, language: str) -> list[str]:
    """Return one line with a whole `ha_execute` call, if an everyday tool has an example."""
    for tool, entry in _iter_everyday_tools(adapter):
        if "example" in entry:
            call = dump_json({"tool_name": tool.name, "arguments": entry["example"][language]})
            return [data.load_toml("texts")[language]["example"] + call]
    return []


def _iter_everyday_tools(adapter: UpstreamAdapter) -> Iterator[tuple[Tool, dict[str, Any]]]:
    for name, entry in data.load_toml("everyday").items():
        tool = adapter.tools_by_base_name.get(name)
        if not tool or entry.get("superseded_by") in adapter.tools_by_base_name:
            continue
        if "requires_parameter" not in entry or entry["requires_parameter"] in get_parameters(tool):
            yield tool, entry


def _build_definitions(texts: dict[str, str], execute_description: str) -> list[ToolDefinition]:
    def define_tool(
        name: str, description: str, required_names: list[str], **schemas: dict[str, Any]
    ) -> ToolDefinition:
        properties = {key: schema | {"description": texts[key]} for key, schema in schemas.items()}
        input_schema = {"type": "object", "properties": properties, "required": required_names}
        return {"name": name, "description": description, "inputSchema": input_schema}

    # Some model providers reject keywords such as `minimum` and `additionalProperties`.
    string_schema = {"type": "string"}
    return [
        define_tool(
            "ha_discover",
            texts["discover"],
            ["query"],
            query=string_schema,
            limit={"type": "integer"},
            context=string_schema,
        ),
        define_tool("ha_get_tool_help", texts["help"], ["tool_name"], tool_name=string_schema),
        define_tool(
            "ha_execute",
            execute_description,
            ["tool_name", "arguments"],
            tool_name=string_schema,
            arguments={"type": "object"},
            purpose=string_schema,
        ),
    ]
