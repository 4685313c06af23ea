"""The MCP resources: Markdown views of entities under `hass://`."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple
from urllib.parse import unquote

import mcp_types as types

from addon_core.errors import InvalidInputError, NotFoundError
from addon_core.json_tree import JsonObject, dump_json, get_json_size
from addon_core.pagination import split_value, take_within_bytes
from addon_core.permissions import HOME_RESOURCE_URI
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.models import Entity
from hass_mcp.queries.home_overview import build_home_overview
from hass_mcp.queries.search import search_entities
from hass_mcp.serialization.entities import format_state, serialize_details, serialize_summary
from hass_mcp.serialization.pagination import MAX_PAGE_BYTES

MIME_TYPE = "text/plain"

_HEADING_BYTES = 60
# C0 and C1 controls, bidirectional overrides and isolates, zero-width spaces and invisible tag characters.
_CONTROL_CHARACTER_PATTERN = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
)


def _sanitize_line(text: str) -> str:
    """Return `text` on one line, so that a name cannot start a heading, a list item or an escape sequence."""
    return " ".join(_CONTROL_CHARACTER_PATTERN.sub(" ", text).split())


def _format_list_item(client: ScopedClient, entity: Entity) -> str:
    state = " ".join(part for part in (format_state(client, entity), entity.unit) if part)
    label = entity.name
    if entity.area_id:
        label += f", {client.get_area_name(entity)}"
    return _sanitize_line(f"- {entity.id}: {state} ({label})")


def _format_entity_list(
    client: ScopedClient, title: str, entities: Collection[Entity], limit: int = 0
) -> str:
    """Format `entities` by domain. Each gets a share of `PAGE_BYTES`, so that none displaces the rest."""
    selected = list(entities)
    if limit > 0:
        selected = selected[:limit]
    by_domain: dict[str, list[Entity]] = {}
    for entity in selected:
        by_domain.setdefault(entity.domain, []).append(entity)

    remaining_bytes = MAX_PAGE_BYTES - _HEADING_BYTES * len(by_domain)
    sections: dict[str, str] = {}
    listed_count = 0
    # The smallest domains come first, so that the larger ones get the bytes that they leave unused.
    for index, domain in enumerate(sorted(by_domain, key=lambda domain: len(by_domain[domain]))):
        members = by_domain[domain]
        max_bytes = remaining_bytes // (len(by_domain) - index)
        lines = take_within_bytes((_format_list_item(client, entity) for entity in members), max_bytes)
        remaining_bytes -= get_json_size(lines)
        listed_count += len(lines)
        count_label = str(len(members))
        if len(lines) < len(members):
            count_label = f"{len(lines)} of {len(members)}"
        sections[domain] = "\n".join([f"## {domain} ({count_label})", *lines])

    header = f"# {_sanitize_line(title)}\n\nTotal: {len(entities)}."
    if listed_count < len(entities):
        header += f" Showing {listed_count}; the tool list_entities pages through all."
    return "\n\n".join([header, *(sections[domain] for domain in sorted(sections))])


def _format_fields(fields: JsonObject) -> Iterator[str]:
    for key, value in fields.items():
        if value is not None:
            text = value if isinstance(value, str) else dump_json(value)
            yield _sanitize_line(f"- {key}: {text}")


def _format_entity(entity: Entity, fields: JsonObject) -> str:
    attributes = fields.pop("attributes")
    heading = f"# {_sanitize_line(entity.name)}"
    text = "\n".join([heading, "", *_format_fields(fields), "", "## Attributes", *_format_fields(attributes)])
    first_part: str = next(split_value(text, MAX_PAGE_BYTES))
    if first_part == text:
        return text
    return f"{first_part}\n\nCut here; the tool get_entity gives the rest."


def _read_all_entities(client: ScopedClient) -> str:
    return _format_entity_list(client, "Entities", client.get_entities())


def _read_domain(client: ScopedClient, domain: str) -> str:
    return _format_entity_list(client, f"Domain {domain}", search_entities(client, None, domain).entities)


def _read_search_results(client: ScopedClient, query: str, limit: str) -> str:
    if not re.fullmatch(r"-?\d{1,15}", limit.strip()):
        raise InvalidInputError(f"limit must be a whole number, not {limit[:60]!r}.")
    result = search_entities(client, query)
    title = f"Nothing matches {query}; similar names" if result.is_approximate else f"Search for {query}"
    return _format_entity_list(client, title, result.entities, int(limit))


def _read_entity_summary(client: ScopedClient, entity_id: str) -> str:
    entity = client.get_entity(entity_id)
    return _format_entity(entity, serialize_summary(client, entity))


def _read_entity_details(client: ScopedClient, entity_id: str) -> str:
    entity = client.get_entity(entity_id)
    return _format_entity(entity, serialize_details(client, entity))


class _Route(NamedTuple):
    name: str
    description: str
    read: Callable[..., str]


_ROUTES = {
    "hass://entities": _Route("get_all_entities_resource", "All entities by domain", _read_all_entities),
    "hass://entities/domain/{domain}": _Route(
        "list_states_by_domain_resource", "A domain's entities", _read_domain
    ),
    "hass://entities/{entity_id}": _Route("get_entity_resource", "An entity's state", _read_entity_summary),
    "hass://entities/{entity_id}/detailed": _Route(
        "get_entity_resource_detailed", "All of an entity", _read_entity_details
    ),
    "hass://search/{query}/{limit}": _Route(
        "search_entities_resource_with_limit", "Matching entities", _read_search_results
    ),
}

RESOURCES = [
    types.Resource(uri=uri, name=route.name, description=route.description, mime_type=MIME_TYPE)
    for uri, route in _ROUTES.items()
    if "{" not in uri
]
RESOURCE_TEMPLATES = [
    types.ResourceTemplate(
        uri_template=uri, name=route.name, description=route.description, mime_type=MIME_TYPE
    )
    for uri, route in _ROUTES.items()
    if "{" in uri
]


def read_resource(client: ScopedClient, uri: str) -> str:
    """Return the text of the resource at `uri`, or raise `NotFoundError`."""
    normalized_uri = uri.strip().rstrip("/")
    # Not listed: it is for the bridge, and a model has list_entities.
    if normalized_uri == HOME_RESOURCE_URI:
        return dump_json(build_home_overview(client))
    for uri_template, route in _ROUTES.items():
        pattern = re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", uri_template)
        if match := re.fullmatch(pattern, normalized_uri):
            return route.read(client, **{name: unquote(value) for name, value in match.groupdict().items()})
    raise NotFoundError(f"There is no such resource. Valid URIs: {', '.join(_ROUTES)}.")
