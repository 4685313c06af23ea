"""The edits that the voice page offers. Each is one recorded change."""

from collections.abc import Mapping
from functools import partial

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.devices.models import LogicalDevice
from hass_mcp.devices.owner_labels import LABEL_NAMES, FlagOverride, parse_label_name
from hass_mcp.editing.aliases import parse_alias
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.combined_changes import ToolCall, apply_changes
from hass_mcp.editing.entity_settings import EntityUpdate
from hass_mcp.editing.entity_updates import update_entities
from hass_mcp.editing.operations import save_config


async def apply_fix(
    client: ScopedClient, store: ChangeStore, form: Mapping[str, str], language: str
) -> JsonObject:
    """Apply the form's `action` with its `value` to its `entity_id`. A new label is named in `language`."""
    entity_id, value = form.get("entity_id", ""), form.get("value", "")
    identifiers = [entity_id]
    match form.get("action"):
        case "enable":
            update = EntityUpdate(enabled=True)
        case "expose":
            identifiers = [entity.id for entity in _get_device(client, entity_id).controls] or identifiers
            update = EntityUpdate(exposed=True)
        case "expose_part":
            identifiers = [value]
            update = EntityUpdate(exposed=True)
        case "add_alias":
            update = EntityUpdate(add_aliases=[parse_alias(value)])
        case "assign_area":
            identifiers = _list_area_targets(client, _get_device(client, entity_id))
            update = EntityUpdate(area=value)
        case str(flag) if (override := FlagOverride(flag, value == "true")) in LABEL_NAMES:
            return await _assign_label(client, store, _get_device(client, entity_id), override, language)
        case _:
            raise InvalidInputError("The form has no valid action.")
    return await update_entities(client, store, identifiers, update, dry_run=False)


def _get_device(client: ScopedClient, entity_id: str) -> LogicalDevice:
    device = client.logical_devices.find_by_entity(client.get_entity(entity_id))
    if device is None:
        raise client.make_not_found_error(f"{entity_id} belongs to no device.")
    return device


def _list_area_targets(client: ScopedClient, device: LogicalDevice) -> list[str]:
    """Return the registry device if that moves exactly the entities of `device`, or else those entities."""
    entities = set(device.iter_entities())
    has_own_area = any(entity.entry and entity.entry.area_id for entity in entities)
    hardware = device.hardware
    if hardware and not has_own_area and entities == set(client.get_device_entities(hardware.id)):
        return [hardware.id]
    return [entity.id for entity in device.iter_entities()]


async def _assign_label(
    client: ScopedClient, store: ChangeStore, device: LogicalDevice, override: FlagOverride, language: str
) -> JsonObject:
    """Give the controls the label of `override` in place of its opposite, creating the label if needed."""
    labels = client.get_groupings("label").values()
    opposite = override._replace(value=not override.value)
    opposite_names = [label.name for label in labels if parse_label_name(label.name) == opposite]
    name = next((label.name for label in labels if parse_label_name(label.name) == override), None)
    calls: list[ToolCall] = []
    if name is None:
        name = LABEL_NAMES[override][language]
        calls.append(
            partial(
                save_config,
                kind="label",
                raw_config={"name": name},
                identifier=None,
                revision=None,
                dry_run=False,
            )
        )
    update = EntityUpdate(add_labels=[name], remove_labels=opposite_names)
    entity_ids = [entity.id for entity in device.controls]
    calls.append(partial(update_entities, identifiers=entity_ids, update=update, dry_run=False))
    return await apply_changes(client, store, calls, dry_run=False)
