"""Remove the registry entries of stale entities and devices. Home Assistant cannot restore them."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.handlers.registries import DEVICE_HANDLER, ENTITY_HANDLER
from hass_mcp.editing.models import ChangePlan
from hass_mcp.editing.reference_search import MAX_LISTED_REFERRERS, search_registry_references
from hass_mcp.editing.registry_lookup import find_device_entries, find_entity_entries, get_device_name
from hass_mcp.editing.transaction import run_transaction

_MAX_SUMMARY_LENGTH = 200


async def remove_entities(
    client: ScopedClient, store: ChangeStore, identifiers: Sequence[str], *, confirm: bool, dry_run: bool
) -> JsonObject:
    """Remove entities that are disabled or that their integration no longer provides."""
    create_plan = partial(_plan_entity_removal, client, identifiers)
    return await _run_removal(client, store, create_plan, confirm=confirm, dry_run=dry_run)


async def remove_devices(
    client: ScopedClient, store: ChangeStore, identifiers: Sequence[str], *, confirm: bool, dry_run: bool
) -> JsonObject:
    """Remove devices that have no available entity, with their entities."""
    create_plan = partial(_plan_device_removal, client, identifiers)
    return await _run_removal(client, store, create_plan, confirm=confirm, dry_run=dry_run)


async def _run_removal(
    client: ScopedClient,
    store: ChangeStore,
    create_plan: Callable[[], Awaitable[ChangePlan]],
    *,
    confirm: bool,
    dry_run: bool,
) -> JsonObject:
    async def create_confirmed_plan() -> ChangePlan:
        plan = await create_plan()
        if not confirm and not dry_run:
            raise InvalidInputError(
                "A removal cannot be undone. Ask the user, then repeat the call with confirm=true.",
                change=plan.summary,
                **plan.reply_fields,
            )
        return plan

    result = await run_transaction(client, store, create_confirmed_plan, dry_run=dry_run)
    return result.build_reply(change=result.plan.summary)


async def _plan_entity_removal(client: ScopedClient, identifiers: Sequence[str]) -> ChangePlan:
    entries = await find_entity_entries(client, identifiers)
    for entry in entries:
        entity = client.find_entity(entry["entity_id"])
        if entity and not entity.attributes.get("restored"):
            raise InvalidInputError(
                f"{entity.id} is still provided by its integration, so it would come back. "
                "Disable it, remove its device, or delete a helper with delete_config."
            )
    edits = [ENTITY_HANDLER.create_removal(entry["entity_id"], entry) for entry in entries]
    plan = ChangePlan(f"Remove {', '.join(edit.id for edit in edits)}"[:_MAX_SUMMARY_LENGTH], edits)
    if any(entry["disabled_by"] for entry in entries):
        plan.warnings.append("A disabled entity comes back if its integration still provides it.")
    await _add_remaining_references(client, plan, entries, [])
    return plan


async def _plan_device_removal(client: ScopedClient, identifiers: Sequence[str]) -> ChangePlan:
    devices = await find_device_entries(client, identifiers)
    device_ids = [device["id"] for device in devices]
    device_ids += [child.id for child in client.devices.values() if child.parent_id in device_ids]
    for device_id in device_ids:
        for entity in client.get_device_entities(device_id):
            if entity.is_available:
                raise InvalidInputError(
                    f"The device {client.devices[device_id].name} is not stale: {entity.id} is available. "
                    "Disable it instead."
                )
    edits = [DEVICE_HANDLER.create_removal(device["id"], device) for device in devices]
    plan = ChangePlan(
        f"Remove the device {', '.join(map(get_device_name, devices))}"[:_MAX_SUMMARY_LENGTH], edits
    )
    entries = [
        entry for entry in await ENTITY_HANDLER.list_entries(client) if entry["device_id"] in device_ids
    ]
    plan.reply_fields["entities"] = [entry["entity_id"] for entry in entries]
    await _add_remaining_references(client, plan, entries, device_ids)
    return plan


async def _add_remaining_references(
    client: ScopedClient, plan: ChangePlan, entries: Sequence[JsonObject], device_ids: Sequence[str]
) -> None:
    entity_ids = [entry["entity_id"] for entry in entries]
    search = await search_registry_references(
        client, entity_ids, [*device_ids, *(entry["id"] for entry in entries)]
    )
    plan.reply_fields |= {
        "still_referenced_by": [referrer.serialize() for referrer in search.referrers[:MAX_LISTED_REFERRERS]],
        "not_scanned": search.describe_unscanned(),
    }
