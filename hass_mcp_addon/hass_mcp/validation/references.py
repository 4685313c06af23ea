"""Check that the entities, actions, devices, areas, floors and labels in a configuration exist."""

from collections.abc import Collection
from typing import Any, NamedTuple

from addon_core.errors import AddonError, InvalidInputError
from addon_core.json_tree import JsonObject, JsonPath, iter_leaves
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.problems import MAX_PROBLEMS
from hass_mcp.configuration.references import find_referenced_entity_ids, get_last_key
from hass_mcp.configuration.script_actions import (
    PAYLOAD_KEYS,
    find_action_names,
    is_literal,
    remove_disabled_steps,
)
from hass_mcp.hass.services import iter_all_services
from hass_mcp.matching.areas import find_grouping

_NON_SERVICE_PAYLOAD_KEYS = PAYLOAD_KEYS - {"data"}
_REGISTRY_TYPES = {"area_id": "area", "floor_id": "floor", "label_id": "label", "device_id": "device"}


class Reference(NamedTuple):
    """An id in a configuration. `target_type` is `entity`, `action` or a registry type."""

    target_type: str
    id: str


def validate_references(
    client: ScopedClient, config: JsonObject, before: JsonObject | None, ignored_ids: Collection[str] = ()
) -> list[str]:
    """Raise for a missing target. Only warn if its reference is uncertain, disabled or also in `before`."""
    missing = [
        reference for reference in find_missing_references(client, config) if reference.id not in ignored_ids
    ]
    uncertain_ids = find_referenced_entity_ids(config) - find_referenced_entity_ids(config, certain_only=True)
    added = find_references(remove_disabled_steps(config)) - find_references(before)
    invalid = [reference for reference in missing if reference in added and reference.id not in uncertain_ids]
    if invalid:
        descriptions = " ".join(
            describe_missing_reference(client, reference) for reference in invalid[:MAX_PROBLEMS]
        )
        raise InvalidInputError(f"Nothing was saved. {descriptions}")
    return [describe_missing_reference(client, reference) for reference in missing[:MAX_PROBLEMS]]


def find_references(config: Any, *, certain_only: bool = False) -> set[Reference]:
    """Return the references in `config` that do not depend on a template's result."""
    references = {
        Reference("entity", entity_id)
        for entity_id in find_referenced_entity_ids(config, certain_only=certain_only)
    }
    references |= {Reference("action", name) for name in find_action_names(config) if is_literal(name)}
    for path, value in iter_leaves(config):
        if (
            _is_target_path(path)
            and isinstance(value, str)
            and value not in ("", "none")
            and is_literal(value)
        ):
            references.add(Reference(_REGISTRY_TYPES[get_last_key(path)], value))
    return references


def find_missing_references(client: ScopedClient, config: JsonObject) -> list[Reference]:
    """Return the references without a target, except for scenes that `config` creates at run time."""
    created_scenes = find_created_scene_ids(config)
    return sorted(
        reference
        for reference in find_references(config)
        if reference.id not in created_scenes and not has_target(client, reference)
    )


def find_created_scene_ids(config: JsonObject) -> set[str]:
    """Return the entity ids of the scenes that `config` creates with `scene.create`."""
    return {f"scene.{value}" for path, value in iter_leaves(config) if path[-1:] == ("scene_id",)}


def describe_missing_entities(client: ScopedClient, config: Any) -> list[str]:
    """Return warnings for the entity ids in `config` that do not exist."""
    missing_ids = sorted(
        entity_id for entity_id in find_referenced_entity_ids(config) if not client.find_entity(entity_id)
    )
    warnings = [
        describe_missing_reference(client, Reference("entity", entity_id))
        for entity_id in missing_ids[:MAX_PROBLEMS]
    ]
    if len(missing_ids) > MAX_PROBLEMS:
        warnings.append(f"{len(missing_ids) - MAX_PROBLEMS} more entities are missing.")
    return warnings


def describe_missing_reference(client: ScopedClient, reference: Reference) -> str:
    """Return a message that names the missing target and suggests a correction."""
    target_type, target_id = reference
    if target_type == "action":
        suggestion = format_suggestion(target_id, map(str, iter_all_services(client.services)), 2)
        return f"There is no action {target_id[:80]}.{suggestion}"
    if target_type == "device":
        return f"There is no device {target_id[:80]}."
    try:
        if target_type == "entity":
            correct_id = client.get_entity(target_id).id
        else:
            correct_id = find_grouping(client, target_type, target_id).id
    except AddonError as error:
        return str(error)
    return f"{target_type}_id takes an id: write {correct_id} for {target_id[:80]}."


def _is_target_path(path: JsonPath) -> bool:
    key = get_last_key(path)
    if key == "device_id":  # In service data it may be an id that only the integration knows.
        return PAYLOAD_KEYS.isdisjoint(path)
    return key in _REGISTRY_TYPES and _NON_SERVICE_PAYLOAD_KEYS.isdisjoint(path)


def has_target(client: ScopedClient, reference: Reference) -> bool:
    """Return whether the target of `reference` exists."""
    if reference.target_type == "entity" and client.find_entity(reference.id):
        return True
    # A variable may contain an action name, which has the syntax of an entity id.
    if reference.target_type in ("entity", "action"):
        domain, _, service = reference.id.partition(".")
        return service in client.services.get(domain, ())
    if reference.target_type == "device":
        return reference.id in client.devices
    return reference.id in client.get_groupings(reference.target_type)
