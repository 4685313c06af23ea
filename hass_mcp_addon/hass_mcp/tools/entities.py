"""Entities."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Annotated

from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.access.scoped_client import EXPOSE_HINT, ScopedClient
from hass_mcp.hass.models import Entity
from hass_mcp.matching.areas import find_grouping, get_area_entities, make_area_scope
from hass_mcp.matching.filters import filter_entities, parse_domain
from hass_mcp.queries import summary
from hass_mcp.queries.devices import get_entity_details
from hass_mcp.queries.search import SearchResult, search_entities
from hass_mcp.serialization.entities import (
    build_field_serializer,
    format_state,
    get_temperature_unit,
    localize_time,
    serialize_details,
    serialize_summary,
)
from hass_mcp.serialization.pagination import paginate
from hass_mcp.tools.definition import Offset, ToolContext, tool

Fields = Annotated[
    list[str] | None, "state, area, attributes, attr.NAME, context, last_changed, last_updated"
]

_SEARCH_RESULT_ATTRIBUTES = {
    "brightness": "brightness",
    "unit_of_measurement": "unit",
    "temperature": "temperature",
    "media_title": "media_title",
}
"""The reply key of each attribute that a search result includes."""


@tool(Permission.READ_EXPOSED, from_mirror=True, name="get_entity")
async def get_entity(
    ctx: ToolContext, entity_id: str, fields: Fields = None, detailed: bool = False
) -> JsonObject:
    """One entity's state and main attributes. detailed: all, and its device, aliases, labels and exposure."""
    if detailed:
        return await get_entity_details(ctx.client, entity_id)
    entity = ctx.client.get_entity(entity_id)
    if fields:
        return build_field_serializer(ctx.client, [entity], fields)(entity)
    return serialize_summary(ctx.client, entity)


@tool(Permission.READ_EXPOSED, from_mirror=True, name="list_entities")
async def list_entities(
    ctx: ToolContext,
    domain: str | None = None,
    search_query: str | None = None,
    limit: int = 100,
    fields: Fields = None,
    detailed: bool = False,
    offset: Offset = 0,
) -> JsonObject:
    """List entities with their states, by domain or search text."""
    client = ctx.client
    result = search_entities(client, search_query, domain)
    if fields:
        serialize = build_field_serializer(client, list(result.entities), fields)
    else:
        serialize = _get_serializer(client, detailed=detailed)
    page = paginate("entities", result.entities, serialize, offset=offset, limit=limit)
    return page | _make_result_note(client, result)


@tool(Permission.READ_EXPOSED, from_mirror=True, name="search_entities_tool")
async def find_entities(
    ctx: ToolContext, query: str = "*", limit: int = 20, offset: Offset = 0
) -> JsonObject:
    """Search entities by name, alias, room, id, label, manufacturer, state or attribute. Forgives typos."""
    await ctx.client.index.wait_until_built()
    result = search_entities(ctx.client, query)
    reply = paginate(
        "results", result.entities, partial(_serialize_search_result, ctx.client), offset=offset, limit=limit
    )
    domains = Counter(map(attrgetter("domain"), result.entities))
    return reply | {"domains": domains, "query": query} | _make_result_note(ctx.client, result)


@tool(Permission.READ_EXPOSED, from_mirror=True, name="get_entities_by_area")
async def get_entities_by_area(
    ctx: ToolContext, area: str, domain: str | None = None, lean: bool = True, offset: Offset = 0
) -> JsonObject:
    """List the entities in a room or on a floor, given by name, alias or id."""
    client = ctx.client
    area_scope = make_area_scope(client, find_grouping(client, "area", area, fallback_type="floor"))
    entities = get_area_entities(client, area_scope.area_ids)
    if domain:
        entities = filter_entities(client, parse_domain(client, domain), entities)
    page = paginate("entities", entities, _get_serializer(client, detailed=not lean), offset=offset)
    return {"area": area_scope.name} | page | _make_result_note(client, SearchResult(entities))


@tool(Permission.READ_EXPOSED, from_mirror=True, name="domain_summary_tool")
async def get_domain_summary(ctx: ToolContext, domain: str, example_limit: int = 3) -> JsonObject:
    """Summarise a domain such as light or climate: counts by state, with examples."""
    return summary.get_domain_summary(ctx.client, parse_domain(ctx.client, domain), example_limit)


@tool(Permission.READ_EXPOSED, from_mirror=True, name="system_overview")
async def get_system_overview(ctx: ToolContext) -> JsonObject:
    """An overview of the whole home: domains, rooms, floors and the local time."""
    return summary.get_overview(ctx.client)


@tool(Permission.READ_EXPOSED, from_mirror=True, name="list_automations")
async def list_automations(ctx: ToolContext, offset: Offset = 0) -> JsonObject:
    """List automations: config id, name, whether on, and when each last ran."""
    client = ctx.client
    automations = client.get_entities("automation")
    page = paginate("automations", automations, partial(_serialize_automation, client), offset=offset)
    return page | _make_result_note(client, SearchResult(automations))


def _get_serializer(client: ScopedClient, *, detailed: bool) -> Callable[[Entity], JsonObject]:
    if detailed:
        return partial(serialize_details, client)
    return partial(serialize_summary, client)


def _serialize_automation(client: ScopedClient, entity: Entity) -> JsonObject:
    return {
        "id": entity.attributes.get("id"),
        "entity_id": entity.id,
        "state": entity.state,
        "alias": entity.name,
        "last_triggered": localize_time(client, entity.attributes.get("last_triggered")),
    }


def _serialize_search_result(client: ScopedClient, entity: Entity) -> JsonObject:
    row = {
        "entity_id": entity.id,
        "state": format_state(client, entity),
        "domain": entity.domain,
        "friendly_name": entity.name,
    }
    if area := client.get_area_name(entity):
        row["area"] = area
    for attribute, key in _SEARCH_RESULT_ATTRIBUTES.items():
        if (value := entity.attributes.get(attribute)) is not None:
            row[key] = value
    if "temperature" in row:
        row.setdefault("unit", get_temperature_unit(client, entity))
    return row


def _make_result_note(client: ScopedClient, result: SearchResult) -> JsonObject:
    if result.is_approximate:
        return {"note": "Nothing matched. These have similar names."}
    if client.is_restricted and not result.entities:
        return {"note": EXPOSE_HINT}
    return {}
