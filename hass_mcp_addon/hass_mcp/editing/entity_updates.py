"""Update the registry entries of entities or devices. A rename also rewrites the references."""

from collections.abc import Sequence
from functools import partial

from addon_core.entity_ids import is_valid_entity_id
from addon_core.errors import ConflictError, InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.references import EntityIdMatcher
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.diff import format_diff_in_thread
from hass_mcp.editing.entity_settings import (
    EntityUpdate,
    has_forbidden_area,
    resolve_device_fields,
    resolve_entity_fields,
)
from hass_mcp.editing.handlers.registries import DEVICE_HANDLER, ENTITY_HANDLER
from hass_mcp.editing.models import ChangePlan, ConfigEdit
from hass_mcp.editing.reference_rewrites import add_reference_rewrites
from hass_mcp.editing.reference_search import search_entity_references
from hass_mcp.editing.registry_lookup import find_device_entries, find_entity_entries, get_device_name
from hass_mcp.editing.revisions import check_replaced_lists
from hass_mcp.editing.transaction import TransactionResult, run_transaction

_DEVICE_MOVED_NOTE = (
    "An entity that is named after its device has that device's area, so the device was moved."
)
_ENABLED_NOTE = "Home Assistant loads an enabled entity within 30 seconds, or else at its next restart."


async def update_entities(
    client: ScopedClient, store: ChangeStore, identifiers: Sequence[str], update: EntityUpdate, dry_run: bool
) -> JsonObject:
    """Apply `update` to the entities with these ids or names, or to the devices with these ids."""
    if all(identifier in client.devices for identifier in identifiers):
        return await update_devices(client, store, identifiers, update, dry_run)
    create_plan = partial(plan_entity_updates, client, store, identifiers, update)
    result = await run_transaction(client, store, create_plan, dry_run=dry_run)
    edits = [edit for edit in result.plan.edits if edit.kind == ENTITY_HANDLER.name]
    if dry_run or len(edits) > 1:
        return await _build_summary_reply(client, result, "entity_id", edits)
    await client.refresh_mirror()
    entity_id = (edits[0].after or {}).get("entity_id", edits[0].id)
    entity = client.find_entity(entity_id)
    if entity is None:
        return result.build_reply(entity_id=entity_id)
    # The friendly name can differ from `update.name`: it may start with the device's name.
    return result.build_reply(entity_id=entity_id, name=entity.name, area=client.get_area_name(entity))


async def update_devices(
    client: ScopedClient, store: ChangeStore, identifiers: Sequence[str], update: EntityUpdate, dry_run: bool
) -> JsonObject:
    """Apply `update` to the devices with these ids, names or entity ids."""
    create_plan = partial(_plan_device_updates, client, store, identifiers, update)
    result = await run_transaction(client, store, create_plan, dry_run=dry_run)
    if dry_run or len(result.plan.edits) > 1:
        return await _build_summary_reply(client, result, "device_id", result.plan.edits)
    await client.refresh_mirror()
    device = client.devices[result.plan.edits[0].id]
    area = client.areas.get(device.area_id or "")
    return result.build_reply(device_id=device.id, name=device.name, area=area.name if area else None)


async def plan_entity_updates(
    client: ScopedClient, store: ChangeStore, identifiers: Sequence[str], update: EntityUpdate
) -> ChangePlan:
    """Plan `update` for the entities with these ids or names."""
    entries = await find_entity_entries(client, identifiers)
    update.validate_settings(len(entries))
    edits = []
    device_area_ids = {}
    for entry in entries:
        fields = await resolve_entity_fields(client, update, entry)
        if fields.keys() & {"name", "area_id"} and has_forbidden_area(entry | fields):
            device_area_ids[entry["device_id"]] = (entry | fields)["area_id"]
            fields["area_id"] = None
        if update.new_entity_id:
            new_id = update.new_entity_id.lower()
            fields["entity_id"] = await _validate_new_entity_id(client, entry["entity_id"], new_id)
        edits.append(ENTITY_HANDLER.create_edit(entry["entity_id"], entry, fields))
    subject = edits[0].id if len(edits) == 1 else f"{len(edits)} entities"
    plan = await _create_plan(client, store, update, edits, subject)
    if device_area_ids:
        plan.edits = edits + [
            DEVICE_HANDLER.create_edit(device["id"], device, {"area_id": device_area_ids[device["id"]]})
            for device in await find_device_entries(client, list(device_area_ids))
        ]
        plan.warnings.append(_DEVICE_MOVED_NOTE)
    if old_id := ENTITY_HANDLER.get_replaced_entity_id(edits[0]):
        new_id = (edits[0].after or {})["entity_id"]
        plan.summary = f"Rename {old_id} to {new_id}"
        search = await search_entity_references(client, old_id)
        rewrite_config = partial(EntityIdMatcher(old_id).replace_id, new_id=new_id)
        await add_reference_rewrites(client, plan, search, rewrite_config)
    return plan


async def _plan_device_updates(
    client: ScopedClient, store: ChangeStore, identifiers: Sequence[str], update: EntityUpdate
) -> ChangePlan:
    entries = await find_device_entries(client, identifiers)
    update.validate_settings(len(entries))
    edits = [
        DEVICE_HANDLER.create_edit(entry["id"], entry, resolve_device_fields(client, update, entry))
        for entry in entries
    ]
    subject = f"the device {get_device_name(entries[0])}" if len(edits) == 1 else f"{len(edits)} devices"
    return await _create_plan(client, store, update, edits, subject)


async def _create_plan(
    client: ScopedClient, store: ChangeStore, update: EntityUpdate, edits: list[ConfigEdit], subject: str
) -> ChangePlan:
    """Check the lists that `update` replaces, and report the items that they lose."""
    settings = {name.removeprefix("add_").removeprefix("remove_") for name in update.get_setting_names()}
    plan = ChangePlan(f"Change {', '.join(sorted(settings))} of {subject}", edits)
    replaced_lists = [setting for setting in ("aliases", "labels") if update.is_replaced(setting)]
    for edit in edits:
        await check_replaced_lists(client, store.known_versions, edit, replaced_lists)
        for setting in replaced_lists:
            if removed := _list_removed_items(client, edit, setting):
                plan.reply_fields.setdefault(f"removed_{setting}", {})[edit.id] = removed
    if update.remove_aliases and not any("aliases" in (edit.after or ()) for edit in edits):
        plan.warnings.append("No alias matches remove_aliases. get_entity with detailed lists the aliases.")
    if update.enabled and any("disabled_by" in (edit.after or ()) for edit in edits):
        plan.warnings.append(_ENABLED_NOTE)
    return plan


def _list_removed_items(client: ScopedClient, edit: ConfigEdit, setting: str) -> list[str]:
    before, after = ((values or {}).get(setting, ()) for values in (edit.before, edit.after))
    labels = client.get_groupings("label") if setting == "labels" else {}
    return [labels[item].name if item in labels else item for item in before if item not in after]


async def _build_summary_reply(
    client: ScopedClient, result: TransactionResult, id_key: str, edits: list[ConfigEdit]
) -> JsonObject:
    fields: JsonObject = {id_key: edits[0].id}
    if len(edits) > 1:
        fields = {"total": len(edits), "changed_items": sum(edit.has_effect for edit in result.plan.edits)}
    if result.dry_run:
        fields["diff"] = await format_diff_in_thread(client, result.plan.edits)
    return result.build_reply(**fields)


async def _validate_new_entity_id(client: ScopedClient, old_id: str, new_id: str) -> str:
    """Return `new_id` with the domain of `old_id`. Raise if it is invalid or in use."""
    prefix = old_id.partition(".")[0] + "."
    if "." not in new_id:
        new_id = prefix + new_id
    if not new_id.startswith(prefix) or not is_valid_entity_id(new_id):
        raise InvalidInputError(
            f"new_entity_id {new_id[:80]!r} must be {prefix} followed by a-z, 0-9 and single underscores."
        )
    if new_id != old_id and await ENTITY_HANDLER.load(client, new_id):
        raise ConflictError(
            f"new_entity_id {new_id} is already taken. To take over from that entity, use replace_entity."
        )
    return new_id
