"""Serialize an entity for a reply: as a summary, in detail, by selected fields or for speech."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from addon_core.entity_ids import find_entity_ids
from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject, transform_tree
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.domains import get_handler
from hass_mcp.hass.models import Entity

_TIMESTAMP_ATTRIBUTES = ("last_triggered", "finishes_at")
_ENTITY_FIELDS = ("state", "area", "attributes", "context", "last_updated", "last_changed", "entity_id")
_ATTRIBUTE_PREFIX_PATTERN = re.compile(r"^attr(ibutes)?\.")
_MAX_SAMPLED_ENTITIES = 200
_MAX_LISTED_FIELDS = 60


def localize_time(client: ScopedClient, value: Any) -> Any:
    """Convert an ISO 8601 string with an offset to Home Assistant's time zone. Return other values as is."""
    with suppress(TypeError, ValueError, OverflowError):
        if (parsed_time := datetime.fromisoformat(value)).tzinfo:
            return client.format_local_time(parsed_time.timestamp())
    return value


def format_state(client: ScopedClient, entity: Entity) -> str:
    """Return the state of `entity`, in local time if it is a timestamp."""
    if get_handler(entity.domain).state_is_timestamp or entity.attributes.get("device_class") == "timestamp":
        return str(localize_time(client, entity.state))
    return entity.state


def get_temperature_unit(client: ScopedClient, entity: Entity) -> str:
    """Return the temperature unit of `entity`, or that of Home Assistant if it has none."""
    return str(entity.attributes.get("temperature_unit") or client.config["unit_system"]["temperature"])


def serialize_summary(client: ScopedClient, entity: Entity) -> JsonObject:
    """Return the state and the main attributes of `entity`."""
    attributes = {"friendly_name": entity.name}
    for name in get_handler(entity.domain).summary_attributes:
        if (value := entity.attributes.get(name)) is not None:
            attributes[name] = value
    _localize_timestamps(client, attributes)
    return {
        "entity_id": entity.id,
        "state": format_state(client, entity),
        "area": client.get_area_name(entity),
        "attributes": _remove_unexposed_source(client, attributes),
    }


def serialize_details(client: ScopedClient, entity: Entity) -> JsonObject:
    """Return the state, all attributes, the timestamps and the context of `entity`."""
    context = {"id": entity.context} if isinstance(entity.context, str) else entity.context
    attributes = entity.attributes.copy()
    _localize_timestamps(client, attributes)
    return {
        "entity_id": entity.id,
        "state": format_state(client, entity),
        "area": client.get_area_name(entity),
        "attributes": remove_unexposed_references(client, attributes),
        "last_changed": client.format_local_time(entity.last_changed),
        "last_updated": client.format_local_time(entity.last_updated),
        "context": {"parent_id": None, "user_id": None} | context,
    }


def serialize_for_speech(client: ScopedClient, entity: Entity) -> JsonObject:
    """Return the values of `entity` that a voice assistant reads out, in everyday units."""
    reply: JsonObject = {"entity_id": entity.id, "name": entity.name}
    if area := client.get_area_name(entity):
        reply["area"] = area
    if entity.unit:
        reply["state"] = _round_state(entity)
        reply["unit"] = entity.unit
    else:
        reply["state"] = format_state(client, entity)
    reply |= get_handler(entity.domain).get_speech_values(entity)
    _localize_timestamps(client, reply)
    if "temperature" in reply or "current_temperature" in reply:
        reply["unit"] = get_temperature_unit(client, entity)
    return _remove_unexposed_source(client, reply)


def _localize_timestamps(client: ScopedClient, attributes: JsonObject) -> None:
    for name in _TIMESTAMP_ATTRIBUTES:
        if name in attributes:
            attributes[name] = localize_time(client, attributes[name])


def _round_state(entity: Entity) -> str:
    """Round the state to the display precision that Home Assistant's frontend uses."""
    if entity.entry is None or (precision := entity.entry.precision) is None:
        return entity.state
    decimal_places = len(entity.state.partition(".")[2])
    with suppress(ValueError):
        if decimal_places > precision and math.isfinite(number := float(entity.state)):
            return f"{number:.{precision}f}"
    return entity.state


def has_unexposed_reference(client: ScopedClient, value: Any) -> bool:
    """Return whether `value` is a string with the id of an entity that the caller cannot see."""
    return isinstance(value, str) and any(map(client.is_unexposed, find_entity_ids(value)))


def remove_unexposed_references(client: ScopedClient, value: Any) -> Any:
    """At level `home`, return a copy of `value` without the items that name an unexposed entity."""
    if not client.is_restricted:
        return value
    is_hidden = partial(has_unexposed_reference, client)

    def filter_children(node: Any) -> Any:
        if isinstance(node, list):
            return [item for item in node if not is_hidden(item)]
        if isinstance(node, dict):
            return {key: item for key, item in node.items() if not is_hidden(key) and not is_hidden(item)}
        return node

    return transform_tree(value, filter_children)


def _remove_unexposed_source(client: ScopedClient, values: JsonObject) -> JsonObject:
    """Of the summary and speech attributes only `source` names entities, so other rows skip the scan."""
    if "source" in values:
        return dict(remove_unexposed_references(client, values))
    return values


def build_field_serializer(
    client: ScopedClient, entities: Sequence[Entity], fields: Sequence[str]
) -> Callable[[Entity], JsonObject]:
    """Return a serializer for `fields`, such as `state` and `attr.brightness`.

    Raises `InvalidInputError` for an attribute that none of `entities` has.
    """
    entity_fields = []
    attribute_names = []
    for field in (part.strip() for field_list in fields for part in field_list.split(",")):
        if field.lower() in _ENTITY_FIELDS:
            entity_fields.append(field.lower())
        else:
            attribute_names.append(_ATTRIBUTE_PREFIX_PATTERN.sub("", field))
    for name in attribute_names:
        if entities and not any(name in entity.attributes for entity in entities):
            raise _make_unknown_field_error(name, entities)
    return partial(_serialize_fields, client, entity_fields, attribute_names)


def _make_unknown_field_error(field: str, entities: Sequence[Entity]) -> InvalidInputError:
    sample = entities[:_MAX_SAMPLED_ENTITIES]
    attribute_fields = dict.fromkeys(f"attr.{name}" for entity in sample for name in entity.attributes)
    valid_fields = [*_ENTITY_FIELDS, *attribute_fields]
    return InvalidInputError(
        f"There is no field {field[:60]!r}.{format_suggestion(field, valid_fields)}",
        fields=valid_fields[:_MAX_LISTED_FIELDS],
    )


def _serialize_fields(
    client: ScopedClient, entity_fields: list[str], attribute_names: list[str], entity: Entity
) -> JsonObject:
    details = serialize_details(client, entity)
    reply = {field: details[field] for field in ("entity_id", *entity_fields)}
    if attribute_names and "attributes" not in entity_fields:
        attributes = details["attributes"]
        reply["attributes"] = {name: attributes[name] for name in attribute_names if name in attributes}
    return reply
