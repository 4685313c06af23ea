"""Find the triggers and conditions that integrations provide, by target or by search text."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from addon_core.entity_ids import is_valid_entity_id
from addon_core.errors import NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_cached_lookup_key, make_lookup_key, normalize_text
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.targets import resolve_targets
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.matching.matcher import match_single_entity
from hass_mcp.queries.services import list_services, serialize_field

_KINDS = ("trigger", "condition")
_MAX_DETAILED_COUNT = 3
_MAX_MATCH_COUNT = 30


class _Component(NamedTuple):
    """A trigger or a condition."""

    name: str
    description: JsonObject
    title: str
    explanation: str


async def list_components(
    client: ScopedClient, query: str | None, domain: str | None, target: str | None, offset: int
) -> JsonObject:
    """Return the matching actions, triggers and conditions. With `target`, only those that apply to it."""
    if target:
        return await _list_target_components(client, _resolve_target(client, target), query, domain)
    can_list_triggers = not client.is_restricted and not offset and bool(query or domain)
    found = await _search_all_kinds(client, query, domain) if can_list_triggers else {}
    try:
        return await list_services(client, query, domain, offset) | found
    except NotFoundError:
        if not found:  # A domain such as `door` has triggers but no actions.
            raise
        return found


def _resolve_target(client: ScopedClient, identifier: str) -> JsonObject:
    """Return the target selector of an entity, area, floor, label or device."""
    if is_valid_entity_id(identifier.lower()):
        return {"entity_id": [client.get_entity(identifier).id]}
    for key in ("area_id", "floor_id", "label_id", "device_id"):
        with suppress(NotFoundError):
            return dict(resolve_targets(client, {key: identifier}).ids)
    return {"entity_id": [match_single_entity(client, identifier).id]}


async def _list_target_components(
    client: ScopedClient, target: JsonObject, query: str | None, domain: str | None
) -> JsonObject:
    *names_by_kind, actions = await asyncio.gather(
        *(client.api.automation.list_target_components(kind, target) for kind in (*_KINDS, "service"))
    )
    reply: JsonObject = {"target": target}
    for kind, names in zip(_KINDS, names_by_kind, strict=True):
        reply[f"{kind}s"] = sorted(names)
        if query or domain:
            components = [item for item in await _load_components(client, kind) if item.name in names]
            # A search without a match keeps the complete list, which is short.
            if matches := _filter_components(components, query, domain):
                reply[f"{kind}s"] = _serialize_components(kind, matches)
    return reply | {"actions": sorted(actions)}


async def _search_all_kinds(client: ScopedClient, query: str | None, domain: str | None) -> JsonObject:
    domain_name, _, service = (query or "").lower().partition(".")
    if service in client.services.get(domain_name, ()):
        return {}  # The exact name of an action asks for its fields.
    try:
        components_by_kind = await asyncio.gather(*(_load_components(client, kind) for kind in _KINDS))
    except RequestRejectedError:
        return {}  # Older versions of Home Assistant do not describe them.
    reply: JsonObject = {}
    for kind, components in zip(_KINDS, components_by_kind, strict=True):
        if matches := _filter_components(components, query, domain):
            reply[f"{kind}s"] = _serialize_components(kind, matches[:_MAX_MATCH_COUNT])
        if len(matches) > _MAX_MATCH_COUNT:
            reply[f"{kind}s_total"] = len(matches)
    return reply


async def _load_components(client: ScopedClient, kind: str) -> list[_Component]:
    descriptions = await client.api.automation.get_component_descriptions(kind)
    domains = sorted({name.partition(".")[0] for name in descriptions})
    texts = await client.api.system.get_translations(client.config["language"], f"{kind}s", domains)
    components = []
    for name, description in sorted(descriptions.items()):
        domain, _, key = name.partition(".")
        prefix = f"component.{domain}.{kind}s.{key or '_'}"
        title, explanation = (texts.get(f"{prefix}.{field}", "") for field in ("name", "description"))
        components.append(_Component(name, description, title, explanation))
    return components


def _filter_components(
    components: list[_Component], query: str | None, domain: str | None
) -> list[_Component]:
    """Return those whose name or title contains every word of `query`."""
    query = (query or "").lower()
    if exact_matches := [item for item in components if item.name == query]:
        return exact_matches
    requested_domain, separator, _ = (domain or query).lower().partition(".")
    in_domain = [item for item in components if item.name.partition(".")[0] == requested_domain]
    is_domain_requested = bool(domain or (separator and in_domain))
    words = [make_lookup_key(word) for word in normalize_text(query).split()]
    matches = [
        item
        for item in (in_domain if is_domain_requested else components)
        if all(word in make_cached_lookup_key(f"{item.name} {item.title}") for word in words)
    ]
    if separator and not matches:
        return in_domain
    return matches


def _serialize_components(kind: str, components: list[_Component]) -> list[JsonObject] | list[str]:
    if len(components) > _MAX_DETAILED_COUNT:
        return [item.name for item in components]
    rows = []
    for item in components:
        fields = item.description.get("fields") or {}
        row = {
            kind: item.name,
            "description": item.explanation,
            "target": "target" in item.description,
            "options": {name: _serialize_option(field) for name, field in fields.items()},
        }
        rows.append({key: value for key, value in row.items() if value})
    return rows


def _serialize_option(field: JsonObject) -> JsonObject:
    """An option with a default may be omitted, although Home Assistant describes it as required."""
    if "default" in field:
        return serialize_field(field | {"required": False}, "") | {"default": field["default"]}
    return serialize_field(field, "")
