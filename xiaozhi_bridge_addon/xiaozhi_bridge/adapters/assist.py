"""The adapter for Home Assistant's built-in server. It adds the safety policy and the speaker's area."""

import re
from collections.abc import Sequence
from itertools import batched
from typing import override

from mcp.types import Tool

from addon_core.entity_ids import is_valid_entity_id
from addon_core.errors import AddonError, AmbiguousError, NotFoundError
from addon_core.suggestions import find_close_matches
from xiaozhi_bridge import data
from xiaozhi_bridge.adapters import intent_policy
from xiaozhi_bridge.adapters.allowlist import Arguments, make_denied_error
from xiaozhi_bridge.adapters.base import CallContext
from xiaozhi_bridge.adapters.entities import (
    Entity,
    build_template_arguments,
    make_lookup_error,
    parse_template_reply,
)
from xiaozhi_bridge.adapters.generic import GenericAdapter
from xiaozhi_bridge.adapters.home import HomeOverview
from xiaozhi_bridge.adapters.live_context import build_home_overview, parse_live_context
from xiaozhi_bridge.responses.pagination import Reply
from xiaozhi_bridge.schemas.summary import get_base_name, get_parameters

_SERVER_NAME = "home-assistant"
_LIVE_CONTEXT_TOOL = "GetLiveContext"
_TEMPLATE_TOOL = "render_template"
_EXPOSURE_HINT = (
    "Voice reaches only what is exposed in Home Assistant under Settings > Voice assistants > Expose."
)
_SKIPPED_NOTE = "Doors, gates, valves, always-on loads and unknown switches move only when named alone."
_NAMES_PER_TEMPLATE = 40  # The server limits a template's output to 16 KiB.
_MAX_DUPLICATES = 8
_MAX_SUGGESTIONS = 5
_AREA_KEYS = frozenset({"area", "floor"})
_CATEGORY_KEYS = frozenset({"domain", "device_class"})

# Home Assistant matches targets before it acts, so no state has changed after these errors.
_DUPLICATE_PATTERN = re.compile("Multiple entities (?:share|matched)|DUPLICATE_NAME|MULTIPLE_TARGETS")
_MATCH_FAILED_PATTERN = re.compile(
    f"{_DUPLICATE_PATTERN.pattern}|No (?:matching |exposed )?entities"
    "|The (?:area|floor) does not exist|MatchFailed"
)
_NO_ENTITIES_PATTERN = re.compile(r"(?i)no (?:exposed |matching )?entities|not exist|expose entities")


class AssistAdapter(GenericAdapter):
    """Adapter for the built-in server, and for a proxy that lists its intent tools under another name."""

    provides_home = True

    @classmethod
    @override
    def supports_server(cls, server_name: str, tools: Sequence[Tool]) -> bool:
        return server_name == _SERVER_NAME or any(_is_intent_tool(tool) for tool in tools)

    @override
    async def fetch_home(self, context: CallContext) -> HomeOverview:
        return build_home_overview(await self._fetch_exposed_entities(context))

    @override
    def _restrict_tool(self, tool: Tool) -> Tool | None:
        policy = data.load_toml("policy")
        name = get_base_name(tool.name)
        if name in intent_policy.GUARDED_INTENTS:
            return tool if _LIVE_CONTEXT_TOOL in self._server_tools_by_base_name else None
        if name in policy["assist_tools"]:
            return tool
        # Only the built-in server is known to limit tools of these names to exposed entities.
        is_built_in = self.server_name == _SERVER_NAME
        return tool if is_built_in and re.fullmatch(policy["built_in_tool_pattern"], tool.name) else None

    @override
    async def _run_tool(self, context: CallContext, tool: Tool, arguments: Arguments) -> Reply:
        is_live_context = get_base_name(tool.name) == _LIVE_CONTEXT_TOOL
        if _is_intent_tool(tool) and not is_live_context:
            return await self._run_intent(context, tool, arguments)
        reply = await self._send_call(context, tool, arguments)
        if is_live_context and not reply["ok"]:
            return reply | {"hint": _EXPOSURE_HINT}
        return reply

    async def _run_intent(self, context: CallContext, tool: Tool, arguments: Arguments) -> Reply:
        area = context.preferred_area
        area_arguments = None
        if area and "area" in get_parameters(tool) and not arguments.keys() & _AREA_KEYS:
            area_arguments = arguments | {"area": area}
        if area_arguments and "name" not in arguments and arguments.keys() & _CATEGORY_KEYS:
            # "Open the curtain" has only a device class, so without an area it would open every curtain.
            note = f'This was limited to the room {area}. For the whole home, give the name "all".'
            return await self._send_intent(context, tool, area_arguments) | {"note": note}
        reply = await self._send_intent(context, tool, arguments)
        error = str(reply.get("error"))
        if area_arguments and _DUPLICATE_PATTERN.search(error):
            area_reply = await self._send_intent(context, tool, area_arguments)
            if not _MATCH_FAILED_PATTERN.search(str(area_reply.get("error"))):
                return area_reply
        if _MATCH_FAILED_PATTERN.search(error):
            raise await self._make_match_error(context, tool, str(arguments.get("name", "")), error)
        return reply

    async def _send_intent(self, context: CallContext, tool: Tool, arguments: Arguments) -> Reply:
        """Send an intent under the safety policy."""
        intent = get_base_name(tool.name)
        is_everything = intent_policy.is_everything_request(intent, arguments)
        if is_everything:
            # At every access level, turning off an area or a floor must not unlock doors or close valves.
            arguments = arguments | {"domain": data.load_toml("policy")["bulk_domains"]}
        if not self._uses_allowlist or intent not in intent_policy.GUARDED_INTENTS:
            return await self._send_call(context, tool, arguments)
        arguments = intent_policy.restrict_domains(intent, arguments)
        if intent_policy.has_name(arguments):
            await self._deny_sensitive_group(context, intent, arguments)
            return await self._send_call(context, tool, arguments)
        entities = await self._fetch_intent_targets(context, arguments)
        skipped = intent_policy.find_skipped_entities(intent, arguments, entities)
        if skipped:
            reply = await self._send_partial_intent(context, tool, arguments, entities, skipped)
        else:
            reply = await self._send_call(context, tool, arguments)
        if is_everything and "floor" not in arguments:
            skipped += await self._fetch_exposed_entities(context, arguments | {"domain": ["switch"]})
        if skipped or is_everything:
            reply |= {"skipped": [entity.names[0] for entity in skipped], "hint": _SKIPPED_NOTE}
        return reply

    async def _deny_sensitive_group(self, context: CallContext, intent: str, arguments: Arguments) -> None:
        name = str(arguments["name"]).strip()
        for entity in await self._fetch_intent_targets(context, arguments):
            # The live context also returns partial matches, and it does not show what an entity id matched.
            is_target = is_valid_entity_id(name) or name.casefold() in map(str.casefold, entity.names)
            if is_target and entity.is_group and intent_policy.may_open(intent, arguments, entity):
                raise make_denied_error("Opening a group that contains a door, gate or valve")

    async def _send_partial_intent(
        self,
        context: CallContext,
        tool: Tool,
        arguments: Arguments,
        entities: list[Entity],
        skipped: list[Entity],
    ) -> Reply:
        """Send a bulk intent without `skipped`: their domains' other entities are addressed by name."""
        partial_domains = {entity.domain for entity in skipped}
        calls = []
        if whole_domains := {entity.domain for entity in entities} - partial_domains:
            calls.append(arguments | {"domain": sorted(whole_domains)})
        for entity in entities:
            if entity.domain in partial_domains and entity not in skipped:
                area = {"area": entity.area} if entity.area else {}
                calls.append(area | arguments | {"name": entity.names[0], "domain": [entity.domain]})
        succeeded, failed = [], []
        for call in calls:
            reply = await self._send_call(context, tool, call)
            if reply["ok"]:
                targets = reply["result"].get("data", {})
                succeeded += [target for target in targets.get("success", []) if target["type"] == "entity"]
                failed += targets.get("failed", [])
            # The live context has no floors, so a call for an entity on another floor matches nothing.
            elif "floor" not in arguments or not _NO_ENTITIES_PATTERN.search(str(reply["error"])):
                failed.append({"name": call.get("name", call["domain"]), "error": reply["error"]})
        if succeeded:
            return {"ok": True, "result": {"data": {"success": succeeded, "failed": failed}}}
        if failed:
            return {
                "ok": False,
                "error": "No device confirmed the request.",
                "code": "failed",
                "failed": failed,
            }
        return {"ok": False} | make_denied_error("Operating the skipped devices in bulk").as_dict()

    async def _make_match_error(self, context: CallContext, tool: Tool, name: str, error: str) -> AddonError:
        candidates_by_name: dict[str, list[dict[str, str]]] = {}
        for entity in await self._fetch_exposed_entities(context) if name else []:
            for alias in entity.names:
                candidates_by_name.setdefault(alias.casefold(), []).append(_describe_candidate(alias, entity))
        exact_matches = candidates_by_name.get(name.strip().casefold(), [])
        if _DUPLICATE_PATTERN.search(error):
            return AmbiguousError(
                "Several devices match, so nothing was done. Ask which one, and pass its area.",
                candidates=exact_matches[:_MAX_DUPLICATES],
            )
        is_lock_or_alarm = any(match["domain"] in ("lock", "alarm_control_panel") for match in exact_matches)
        if is_lock_or_alarm and self._uses_allowlist and get_base_name(tool.name) == intent_policy.TURN_OFF:
            return make_denied_error("Unlocking or disarming")
        suggestions = [*candidates_by_name[alias] for alias in find_close_matches(name, candidates_by_name)]
        reason = error.removeprefix("Error calling tool: ").partition(" (given")[0]
        return NotFoundError(
            f"{reason}, so nothing was done. {_EXPOSURE_HINT}", candidates=suggestions[:_MAX_SUGGESTIONS]
        )

    async def _fetch_intent_targets(self, context: CallContext, arguments: Arguments) -> list[Entity]:
        """Return a superset of the entities that an intent matches, with details if the server has them."""
        entities = await self._fetch_exposed_entities(context, arguments)
        template_tool = self._server_tools_by_base_name.get(_TEMPLATE_TOOL)
        if template_tool is None:
            return entities
        names = sorted({*entity.names for entity in entities if entity.domain != "light"})
        detailed_entities = []
        for batch in batched(names, _NAMES_PER_TEMPLATE, strict=False):
            reply = await self._send_unredacted_call(
                context, template_tool, build_template_arguments(names=batch)
            )
            detailed_entities += parse_template_reply(reply)
        return [intent_policy.add_details(entity, detailed_entities) for entity in entities]

    async def _fetch_exposed_entities(
        self, context: CallContext, slots: Arguments | None = None
    ) -> list[Entity]:
        """Return the exposed entities. `slots` narrow them, as far as the server's version can filter."""
        tool = self._server_tools_by_base_name.get(_LIVE_CONTEXT_TOOL)
        if tool is None:
            return []
        slots = slots or {}
        filters = {key: slots[key] for key in get_parameters(tool) if slots.get(key, "all") != "all"}
        reply = await self._send_unredacted_call(context, tool, filters)
        if not reply["ok"] and not _NO_ENTITIES_PATTERN.search(str(reply["error"])):
            raise make_lookup_error()
        result = reply.get("result", "")
        entities = parse_live_context(result["result"] if isinstance(result, dict) else result)
        if domains := intent_policy.get_lowercase_set(slots, "domain"):
            entities = [entity for entity in entities if entity.domain in domains]
        if device_classes := intent_policy.get_lowercase_set(slots, "device_class"):
            entities = [entity for entity in entities if entity.device_class in device_classes]
        return entities


def _is_intent_tool(tool: Tool) -> bool:
    return get_base_name(tool.name).startswith(("Hass", _LIVE_CONTEXT_TOOL))


def _describe_candidate(name: str, entity: Entity) -> dict[str, str]:
    candidate = {"name": name, "domain": entity.domain}
    if entity.area:
        candidate["area"] = entity.area
    return candidate
