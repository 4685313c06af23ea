"""The adapter for ha-mcp. At `home` it limits each call, and each reply, to entities exposed to Assist."""

from collections.abc import Collection, Sequence, Set
from typing import Any, override

from mcp.types import Tool

from addon_core.entity_ids import is_valid_entity_id
from xiaozhi_bridge import data
from xiaozhi_bridge.adapters import allowlist
from xiaozhi_bridge.adapters.allowlist import Arguments, make_denied_error
from xiaozhi_bridge.adapters.base import CallContext
from xiaozhi_bridge.adapters.entities import (
    Entity,
    build_template_arguments,
    make_lookup_error,
    parse_template_reply,
)
from xiaozhi_bridge.adapters.generic import GenericAdapter
from xiaozhi_bridge.responses.pagination import Reply
from xiaozhi_bridge.schemas.summary import get_base_name, get_parameters

_EXPOSURE_TOOL = "ha_get_entity_exposure"
_TEMPLATE_TOOL = "ha_eval_template"
_ASSISTANT = "conversation"
_MUSIC_DOMAIN = "music_assistant"
_CONFIG_ENTRY_KEYS = ("entry_id", "domain", "title", "state")
_TEXT_ID_PREFIXES = ("text.", "input_text.")
_DEFAULT_SEARCH_LIMIT = 10
_UNFILTERED_SEARCH_LIMIT = 100_000
_UNFILTERED_SERVICE_LIMIT = 200
_EXPOSURE_NOTE = "This covers only entities that are exposed to Assist."


class HaMcpAdapter(GenericAdapter):
    """Adapter for a server that has ha-mcp's exposure and template tools, which `home` depends on."""

    @classmethod
    @override
    def supports_server(cls, server_name: str, tools: Sequence[Tool]) -> bool:
        return {_EXPOSURE_TOOL, _TEMPLATE_TOOL} <= {get_base_name(tool.name) for tool in tools}

    @override
    def _restrict_tool(self, tool: Tool) -> Tool | None:
        allowed_names = data.load_toml("policy")["ha_mcp_tools"].get(get_base_name(tool.name))
        if allowed_names is None:
            return None
        properties = {name: schema for name, schema in get_parameters(tool).items() if name in allowed_names}
        input_schema = tool.input_schema | {"properties": properties, "additionalProperties": False}
        return tool.model_copy(update={"input_schema": input_schema})

    @override
    async def _run_tool(self, context: CallContext, tool: Tool, arguments: Arguments) -> Reply:
        if not self._uses_allowlist:
            return await self._send_call(context, tool, arguments)
        name = get_base_name(tool.name)
        if name == "ha_list_services":
            return await self._list_allowed_services(context, tool, arguments)
        if name == "ha_get_integration":
            return await self._list_music_entries(context, tool, arguments)
        exposed_ids = await self._fetch_exposed_ids(context)
        if name == "ha_search":
            return await self._search_exposed_entities(context, tool, arguments, exposed_ids)
        if name == "ha_call_service":
            await self._authorize_calls(context, [allowlist.parse_service_call(arguments)], exposed_ids)
        elif name == "ha_bulk_control":
            await self._authorize_calls(context, allowlist.parse_bulk_operations(arguments), exposed_ids)
        elif name != "ha_get_operation_status":
            entity_ids = allowlist.parse_entity_ids(arguments.get("entity_id") or arguments.get("entity_ids"))
            if not entity_ids:
                raise make_denied_error(f"Find the entity with ha_search. {name} without an entity id")
            _require_exposed(entity_ids, exposed_ids)
        # A service call's reply has every state that changed, and a group's state lists its members.
        reply: Reply = _remove_unexposed(await self._send_call(context, tool, arguments), exposed_ids)
        return reply

    async def _fetch_exposed_ids(self, context: CallContext) -> Set[str]:
        """Return the exposed entity ids, without password entities: ha-mcp does not mask their states."""
        tool = self._server_tools_by_base_name[_EXPOSURE_TOOL]
        # Not `_send_call`, which would redact the entry of an entity id that resembles a secret key.
        reply = await self._send_unredacted_call(context, tool, {"assistant": _ASSISTANT})
        settings_by_id = _get_result_field(reply, "exposed_entities")
        if not isinstance(settings_by_id, dict):
            raise make_lookup_error()
        exposed_ids = {key for key, settings in settings_by_id.items() if settings.get(_ASSISTANT) is True}
        text_ids = [entity_id for entity_id in exposed_ids if entity_id.startswith(_TEXT_ID_PREFIXES)]
        text_entities = await self._fetch_entities(context, text_ids)
        plain_text_ids = {entity.id for entity in text_entities if not entity.is_password}
        return exposed_ids.difference(text_ids) | plain_text_ids

    async def _fetch_entities(self, context: CallContext, entity_ids: Collection[str]) -> list[Entity]:
        if not entity_ids:
            return []
        tool = self._server_tools_by_base_name[_TEMPLATE_TOOL]
        arguments = build_template_arguments(entity_ids)
        return parse_template_reply(await self._send_unredacted_call(context, tool, arguments))

    async def _authorize_calls(
        self, context: CallContext, calls: list[allowlist.ServiceCall], exposed_ids: Set[str]
    ) -> None:
        for call in calls:
            _require_exposed(call.target_ids + call.referenced_ids, exposed_ids)
        entities = await self._fetch_entities(context, {*call.target_ids for call in calls})
        entities_by_id = {entity.id: entity for entity in entities}
        for call in calls:
            allowlist.require_safe_call(call, entities_by_id)

    async def _search_exposed_entities(
        self, context: CallContext, tool: Tool, arguments: Arguments, exposed_ids: Set[str]
    ) -> Reply:
        """Count and page after filtering, since the server's own counts would reveal unexposed entities."""
        reply = await self._send_call(
            context, tool, arguments | {"limit": _UNFILTERED_SEARCH_LIMIT, "offset": 0}
        )
        if not reply["ok"]:
            return reply
        entities = _get_result_field(reply, "entities") or []
        matches = [entity for entity in entities if entity.get("entity_id") in exposed_ids]
        if not entities and _get_result_field(reply, "errors"):
            raise make_lookup_error()
        start = max(arguments.get("offset", 0), 0)
        end = start + max(arguments.get("limit", _DEFAULT_SEARCH_LIMIT), 1)
        result = {
            "entities": matches[start:end],
            "entity_total_matches": len(matches),
            "note": _EXPOSURE_NOTE,
        }
        if end < len(matches):
            result["next_offset"] = end
        return {"ok": True, "result": result}

    async def _list_allowed_services(self, context: CallContext, tool: Tool, arguments: Arguments) -> Reply:
        """Omit the other services, which include one per script, whether exposed or not."""
        reply = await self._send_call(context, tool, arguments | {"limit": _UNFILTERED_SERVICE_LIMIT})
        if not reply["ok"]:
            return reply
        services = {
            action: details
            for action, details in (_get_result_field(reply, "services") or {}).items()
            if allowlist.is_service_allowed(*action.split(".", 1))
        }
        result: dict[str, Any] = {"services": services}
        if _get_result_field(reply, "has_more"):
            result["note"] = "This list is partial. Pass a domain."
        return {"ok": True, "result": result}

    async def _list_music_entries(self, context: CallContext, tool: Tool, arguments: Arguments) -> Reply:
        """Return only the id that `music_assistant.search` needs: config entries can contain passwords."""
        if arguments.get("domain", _MUSIC_DOMAIN).strip().lower() != _MUSIC_DOMAIN:
            raise make_denied_error(f"Reading an integration other than {_MUSIC_DOMAIN}")
        reply = await self._send_call(context, tool, {"domain": _MUSIC_DOMAIN})
        if not reply["ok"]:
            return reply
        entries = [
            {key: entry.get(key) for key in _CONFIG_ENTRY_KEYS}
            for entry in _get_result_field(reply, "entries") or []
        ]
        return {"ok": True, "result": {"entries": entries, "note": f"Only {_MUSIC_DOMAIN} is listed."}}


def _get_result_field(reply: Reply, key: str) -> Any:
    result = reply.get("result")
    return result.get(key) if isinstance(result, dict) else None


def _require_exposed(entity_ids: Collection[str], exposed_ids: Set[str]) -> None:
    """Raise the same error for a missing entity as for an unexposed one, so that it reveals neither."""
    for entity_id in entity_ids:
        if entity_id not in exposed_ids:
            raise make_denied_error(
                f"{entity_id} does not exist, is not exposed to Assist or is a password, so using it"
            )


def _remove_unexposed(value: Any, exposed_ids: Set[str]) -> Any:
    """Return `value` without the list items that are an unexposed entity's id or state."""
    if isinstance(value, dict):
        return {key: _remove_unexposed(child, exposed_ids) for key, child in value.items()}
    if not isinstance(value, list):
        return value
    return [_remove_unexposed(item, exposed_ids) for item in value if not _is_unexposed(item, exposed_ids)]


def _is_unexposed(item: Any, exposed_ids: Set[str]) -> bool:
    entity_id = item.get("entity_id") if isinstance(item, dict) else item
    if not isinstance(entity_id, str) or entity_id in exposed_ids:
        return False
    # An option such as "2.5" has the form of an entity id.
    return is_valid_entity_id(entity_id) and entity_id[0].isalpha()
