"""List and search Home Assistant's services, with descriptions in its configured language."""

from typing import NamedTuple

from addon_core.errors import NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_cached_lookup_key, make_lookup_key, normalize_text
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.policy import get_permitted_services
from hass_mcp.hass.services import ServiceDescription
from hass_mcp.serialization.entities import remove_unexposed_references
from hass_mcp.serialization.pagination import paginate

_MAX_DETAILED_SERVICES = 6
_PAGE_SIZE = 40
_MAX_LISTED_OPTIONS = 30
_SELECTOR_CONSTRAINTS = ("min", "max", "unit_of_measurement", "multiple")


class _ServiceTexts:
    """Translated texts. Scripts and older integrations have theirs in the service description."""

    def __init__(self, translations: dict[str, str]) -> None:
        self._translations = translations

    def get_service_text(self, action: ServiceDescription, key: str) -> str:
        """Return the `name` or `description` of `action`."""
        return self._translate(action, key) or action.description.get(key) or ""

    def get_field_description(self, action: ServiceDescription, name: str, field: JsonObject) -> str:
        """Return the description of the field `name`."""
        return self._translate(action, f"fields.{name}.description") or field.get("description") or ""

    def _translate(self, action: ServiceDescription, key: str) -> str | None:
        return self._translations.get(f"component.{action.domain}.services.{action.service}.{key}")


class _SearchResult(NamedTuple):
    action: ServiceDescription
    match_count: int
    """The number of query words anywhere in the service's texts."""
    title_match_count: int


async def list_services(
    client: ScopedClient, query: str | None, domain: str | None, offset: int
) -> JsonObject:
    """Return the matching services. Up to `_MAX_DETAILED_SERVICES` matches include field descriptions."""
    actions = [action for action in get_permitted_services(client) if _has_visible_target(client, action)]
    if not query and not domain:
        return _serialize_overview(actions)
    actions = _filter_by_domain(actions, query, domain)
    domains = sorted({action.domain for action in actions})
    texts = _ServiceTexts(
        await client.api.system.get_translations(client.config["language"], "services", domains)
    )
    if query:
        actions = _search_services(actions, texts, query)
    is_detailed = len(actions) <= _MAX_DETAILED_SERVICES
    reply = paginate(
        "actions",
        actions,
        lambda action: _serialize_service(action, texts, is_detailed=is_detailed),
        offset=offset,
        limit=_PAGE_SIZE,
    )
    return dict(remove_unexposed_references(client, reply))


def _has_visible_target(client: ScopedClient, action: ServiceDescription) -> bool:
    return not client.is_restricted or not action.domains or any(map(client.get_entities, action.domains))


def _serialize_overview(actions: list[ServiceDescription]) -> JsonObject:
    names_by_domain: dict[str, list[str]] = {}
    for action in sorted(actions, key=lambda action: action.domain):
        names_by_domain.setdefault(action.domain, []).append(action.service)
    return {"actions": names_by_domain, "total": len(actions)}


def _filter_by_domain(
    actions: list[ServiceDescription], query: str | None, domain: str | None
) -> list[ServiceDescription]:
    """Filter by `domain`, or else by the domain of a `query` such as `light.turn`."""
    valid_domains = sorted({action.domain for action in actions})
    requested_domain, separator, _ = (domain or query or "").strip().lower().partition(".")
    if requested_domain in valid_domains and (domain or separator):
        return [action for action in actions if action.domain == requested_domain]
    if domain:
        suggestion = format_suggestion(requested_domain, valid_domains)
        raise NotFoundError(
            f"No actions have the domain {requested_domain[:60]!r}.{suggestion}", domains=valid_domains
        )
    return actions


def _search_services(
    actions: list[ServiceDescription], texts: _ServiceTexts, query: str
) -> list[ServiceDescription]:
    """Return the services that contain the most words of `query`, ordered by matches in the title."""
    if exact_matches := [action for action in actions if str(action) == query.strip().lower()]:
        return exact_matches
    words = [make_lookup_key(word) for word in normalize_text(query).split()]
    results = [_count_matches(action, texts, words) for action in actions]
    best_count = max((result.match_count for result in results), default=0)
    if best_count == 0:
        return []
    results.sort(key=lambda result: -result.title_match_count)
    return [result.action for result in results if result.match_count == best_count]


def _count_matches(action: ServiceDescription, texts: _ServiceTexts, words: list[str]) -> _SearchResult:
    title = make_cached_lookup_key(f"{action} {texts.get_service_text(action, 'name')}")
    body = make_cached_lookup_key(" ".join([texts.get_service_text(action, "description"), *action.fields]))
    return _SearchResult(
        action,
        match_count=sum(word in title or word in body for word in words),
        title_match_count=sum(word in title for word in words),
    )


def _serialize_service(action: ServiceDescription, texts: _ServiceTexts, *, is_detailed: bool) -> JsonObject:
    row: JsonObject = {
        "action": str(action),
        "description": texts.get_service_text(action, "description")
        or texts.get_service_text(action, "name"),
    }
    if action.takes_target:
        row["target"] = sorted(action.domains) or True
    if is_detailed:
        row["fields"] = {
            name: serialize_field(field, texts.get_field_description(action, name, field))
            for name, field in action.fields.items()
        }
    else:
        row["fields"] = [
            f"{name}*" if field.get("required") else name for name, field in action.fields.items()
        ]
    row["returns_data"] = action.supports_response
    return {key: value for key, value in row.items() if value}


def serialize_field(field: JsonObject, description: str) -> JsonObject:
    """Return the type and the limits of a field of an action, a trigger or a condition."""
    row = {"description": description, "required": field.get("required")}
    if selector := field.get("selector"):
        row |= _serialize_selector(selector)
    # A limit of 0 is retained, although it equals `False`.
    return {key: value for key, value in row.items() if value is not False and value not in (None, "", [])}


def _serialize_selector(selector: JsonObject) -> JsonObject:
    selector_type = next(iter(selector))
    config = selector[selector_type] or {}
    options = [
        option["value"] if isinstance(option, dict) else option for option in config.get("options", ())
    ]
    row: JsonObject = {"type": selector_type, "options": options[:_MAX_LISTED_OPTIONS]}
    if len(options) > _MAX_LISTED_OPTIONS:
        row["total_options"] = len(options)
    return row | {key: config[key] for key in _SELECTOR_CONSTRAINTS if key in config}
