"""Refuse a delay in service data, which a script or a lenient service would ignore and run at once."""

import re
from collections.abc import Iterable

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.service_data import get_entity_services
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import find_service

_DELAY_KEY_PATTERN = re.compile(
    r"delay|schedule|timer|countdown|duration|timeout|^(after|wait)|^(when|at|in|for|time|later|repeat)$"
    r"|^(in_)?(hours|minutes|seconds)$|^(run|start|execute)_(at|in|time)$",
    re.IGNORECASE,
)


def refuse_delay_fields(client: ScopedClient, data: JsonObject, entities: Iterable[Entity]) -> None:
    """Raise `InvalidInputError` for a key such as `delay` that one of `entities` does not declare."""
    delay_keys = set(filter(_DELAY_KEY_PATTERN.search, data))
    if not delay_keys:
        return
    for entity in entities:
        if unknown_keys := delay_keys - _get_field_names(client, entity):
            raise InvalidInputError(
                f"Nothing was done: {entity.name} has no field {min(unknown_keys)[:60]!r}. "
                "To act later, use the argument when; to act for a time, use duration."
            )


def _get_field_names(client: ScopedClient, entity: Entity) -> set[str]:
    actions = get_entity_services(client, entity)
    if entity.domain == "script" and entity.entry:
        actions += filter(None, [find_service(client.services, "script", entity.entry.unique_id or "")])
    return {*action.fields for action in actions}
