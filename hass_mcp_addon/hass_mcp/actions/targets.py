"""Resolve a call's targets (entities, devices, areas, floors and labels, minus `exclude`) to entities."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from addon_core.coercion import coerce_value, is_blank
from addon_core.errors import AmbiguousError, InvalidInputError
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.groups import expand_groups, get_group_members, get_remaining_members
from hass_mcp.hass.models import DeviceEntry, Entity
from hass_mcp.hass.services import TARGET_KEYS, ServiceDescription
from hass_mcp.matching.areas import find_grouping, get_area_entities, make_area_scope


@dataclass(slots=True)
class Targets:
    """The entities that a call's targets refer to."""

    explicit_entities: list[Entity] = field(default_factory=list)
    """Targeted by id, so each gets an outcome even if it does not support the service."""
    indirect_entities: list[Entity] = field(default_factory=list)
    """Targeted through a device, an area, a floor, a label or `all`."""
    ids: JsonObject = field(default_factory=dict)
    """The targets by key, with each name replaced by its id."""

    @property
    def is_single_entity(self) -> bool:
        """Whether the only target is the id of one entity."""
        return len(self.explicit_entities) == 1 and self.ids == {"entity_id": [self.explicit_entities[0].id]}


def split_service_data(action: ServiceDescription, arguments: JsonObject) -> tuple[JsonObject, JsonObject]:
    """Split `arguments` into the targets and the service data."""
    data = _flatten_arguments(action, arguments)
    raw_targets = {}
    for key in TARGET_KEYS:
        value = data.pop(key, None)
        if not is_blank(value):
            raw_targets[key] = value
    if raw_targets and (exclude := data.pop("exclude", None)):
        raw_targets["exclude"] = exclude
    return raw_targets, data


def _flatten_arguments(action: ServiceDescription, arguments: JsonObject) -> JsonObject:
    """Drop null values, and unnest `target` and `data`, which models send as in an automation."""
    data = {key: value for key, value in arguments.items() if value is not None}
    target = coerce_value(data.get("target"), {"object"})
    has_nested_target = isinstance(target, dict) and target.keys() <= {*TARGET_KEYS, "exclude"}
    is_automation_syntax = has_nested_target and data.keys() == {"target", "data"}
    # Some services, such as notifications, have their own field named `data`.
    lacks_data_field = action.takes_target and action.fields and "data" not in action.fields
    if has_nested_target:
        del data["target"]
    if (is_automation_syntax or lacks_data_field) and isinstance(data.get("data"), dict):
        _merge_arguments(data, data.pop("data"))
    if has_nested_target:
        _merge_arguments(data, target)
    return data


def _merge_arguments(outer: JsonObject, nested: JsonObject) -> None:
    for key, value in nested.items():
        if is_blank(outer.get(key)):
            outer[key] = value
        elif outer[key] != value:
            raise InvalidInputError(f"{key} is given twice, with different values.")


def resolve_targets(client: ScopedClient, raw_targets: JsonObject) -> Targets:
    """Resolve the ids and names in `raw_targets`. Raises if one of them does not exist."""
    targets = _resolve_target_keys(client, raw_targets)
    if exclude := coerce_value(raw_targets.get("exclude"), {"object"}):
        _remove_excluded(client, targets, _resolve_exclude(client, exclude))
    explicit_entities = set(targets.explicit_entities)
    targets.indirect_entities = [
        entity for entity in dict.fromkeys(targets.indirect_entities) if entity not in explicit_entities
    ]
    return targets


def _resolve_exclude(client: ScopedClient, exclude: Any) -> Targets:
    if not isinstance(exclude, dict):
        exclude = {"entity_id": exclude}
    if unknown_keys := exclude.keys() - set(TARGET_KEYS):
        raise InvalidInputError(f"exclude takes {', '.join(TARGET_KEYS)}; not {', '.join(unknown_keys)}.")
    return _resolve_target_keys(client, exclude)


def _remove_excluded(client: ScopedClient, targets: Targets, exclusions: Targets) -> None:
    """Remove `exclusions` from `targets`. An explicit group with one is replaced by its other members."""
    excluded = expand_groups(client, {*exclusions.explicit_entities, *exclusions.indirect_entities})

    def is_retained(entity: Entity) -> bool:
        return entity not in excluded and excluded.isdisjoint(get_group_members(client, entity))

    targets.indirect_entities = list(filter(is_retained, targets.indirect_entities))
    for entity in targets.explicit_entities:
        if entity not in excluded and not is_retained(entity):
            targets.indirect_entities += get_remaining_members(client, entity, excluded)
    targets.explicit_entities = list(filter(is_retained, targets.explicit_entities))
    targets.ids["exclude"] = exclusions.ids


def _resolve_target_keys(client: ScopedClient, raw_targets: JsonObject) -> Targets:
    targets = Targets()
    for key in TARGET_KEYS:
        for identifier in _iter_identifiers(key, raw_targets.get(key)):
            if key == "entity_id":
                target_id = identifier.lower()
                _add_entity_target(client, targets, target_id)
            else:
                target_id, entities = _resolve_registry_target(client, key.removesuffix("_id"), identifier)
                targets.indirect_entities += entities
            targets.ids.setdefault(key, []).append(target_id)
    return targets


def _iter_identifiers(key: str, value: Any) -> Iterator[str]:
    if is_blank(value):
        return
    for item in coerce_value(value, {"array"}):
        if not isinstance(item, str | int) or isinstance(value, dict):
            raise InvalidInputError(f"{key} must be a string or a list of strings.")
        # The name of an area, floor, label or device may contain a comma.
        parts = str(item).split(",") if key == "entity_id" else [str(item)]
        yield from (part.strip() for part in parts if part.strip())


def _add_entity_target(client: ScopedClient, targets: Targets, entity_id: str) -> None:
    if entity_id == "all":
        targets.indirect_entities += client.get_entities()
        return
    entity = client.get_entity(entity_id)
    if entity not in targets.explicit_entities:
        targets.explicit_entities.append(entity)


def _resolve_registry_target(
    client: ScopedClient, registry_type: str, identifier: str
) -> tuple[str, list[Entity]]:
    """Return the id and the entities of a device, area, floor or label.

    As in Home Assistant, hidden, configuration and diagnostic entities are left out.
    """
    if registry_type == "device":
        device = _get_device(client, identifier)
        return device.id, _get_device_targets(client, [device])
    grouping = find_grouping(client, registry_type, identifier)
    if registry_type == "label":
        return grouping.id, _get_label_targets(client, grouping.id)
    entities = get_area_entities(client, make_area_scope(client, grouping).area_ids)
    return grouping.id, [entity for entity in entities if entity.is_primary]


def _get_label_targets(client: ScopedClient, label_id: str) -> list[Entity]:
    entities = [
        entity
        for entity in client.get_entities()
        if entity.entry and label_id in entity.entry.labels and not entity.entry.hidden
    ]
    entities += _get_device_targets(
        client, (device for device in client.devices.values() if label_id in device.labels)
    )
    area_ids = [area.id for area in client.areas.values() if label_id in area.labels]
    return entities + [entity for entity in get_area_entities(client, area_ids) if entity.is_primary]


def _get_device_targets(client: ScopedClient, devices: Iterable[DeviceEntry]) -> list[Entity]:
    """Return the primary entities of `devices` and of their child devices."""
    device_ids = [device.id for device in devices]
    device_ids += [device.id for device in client.devices.values() if device.parent_id in device_ids]
    return [
        entity
        for device_id in device_ids
        for entity in client.get_device_entities(device_id)
        if entity.is_primary
    ]


def _get_device(client: ScopedClient, identifier: str) -> DeviceEntry:
    """Return the device whose id or name is `identifier`."""
    if identifier in client.devices:
        matches = [client.devices[identifier]]
    else:
        key = make_lookup_key(identifier)
        matches = [
            device for device in client.devices.values() if key and make_lookup_key(device.name) == key
        ]
    if client.is_restricted:
        matches = [device for device in matches if _get_device_targets(client, [device])]
    if len(matches) > 1:
        raise AmbiguousError(
            f"Several devices are named {identifier!r}.", device_ids=[device.id for device in matches]
        )
    if not matches:
        raise client.make_not_found_error(f"There is no device {identifier[:100]!r}.")
    return matches[0]
