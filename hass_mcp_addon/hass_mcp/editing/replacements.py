"""Let a new entity or device take over the references and settings of an old one."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Sequence
from functools import partial

from addon_core.entity_ids import is_valid_entity_id
from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.diff import format_diff_in_thread
from hass_mcp.editing.entity_settings import has_forbidden_area, merge_aliases
from hass_mcp.editing.handlers.registries import DEVICE_HANDLER, ENTITY_HANDLER
from hass_mcp.editing.models import ChangePlan, ConfigEdit
from hass_mcp.editing.reference_search import search_key_references
from hass_mcp.editing.registry_lookup import find_device_entries, find_entity_entry, get_device_name
from hass_mcp.editing.replacement_references import EntryPair, ReferenceReplacer
from hass_mcp.editing.transaction import run_transaction

_PAIRING_KEYS = (
    ("original_device_class", "translation_key", "original_name"),
    ("original_device_class", "original_name"),
    ("original_device_class", "translation_key", "entity_category"),
    ("original_device_class", "entity_category"),
)
"""The fields besides the domain that identify corresponding entities of two devices, strictest first."""


async def replace_entity(
    client: ScopedClient, store: ChangeStore, old_identifier: str, new_identifier: str, dry_run: bool
) -> JsonObject:
    """Replace an entity, which may have been removed already. Two device ids replace a device."""
    if old_identifier in client.devices and new_identifier in client.devices:
        return await replace_device(client, store, old_identifier, new_identifier, dry_run)
    create_plan = partial(_plan_entity_replacement, client, old_identifier, new_identifier)
    return await _run_replacement(client, store, create_plan, dry_run)


async def replace_device(
    client: ScopedClient, store: ChangeStore, old_identifier: str, new_identifier: str, dry_run: bool
) -> JsonObject:
    """Replace a device, and each of its entities that the new device has a counterpart for."""
    create_plan = partial(_plan_device_replacement, client, old_identifier, new_identifier)
    return await _run_replacement(client, store, create_plan, dry_run)


def pair_entities(old_entries: Sequence[JsonObject], new_entries: Sequence[JsonObject]) -> list[EntryPair]:
    """Pair the entries that are the only ones of both devices with the same domain and `_PAIRING_KEYS`."""
    pairs: list[EntryPair] = []
    for keys in _PAIRING_KEYS:
        paired_ids = {entry["entity_id"] for pair in pairs for entry in pair}
        groups: dict[Hashable, tuple[list[JsonObject], list[JsonObject]]] = defaultdict(lambda: ([], []))
        for side, entries in enumerate((old_entries, new_entries)):
            for entry in entries:
                if entry["entity_id"] not in paired_ids:
                    groups[_get_domain(entry), *map(entry.get, keys)][side].append(entry)
        # Without a device class, two sensors or two settings may have nothing in common but their domain.
        pairs += [
            EntryPair(old[0], new[0])
            for old, new in groups.values()
            if len(old) == len(new) == 1 and ("original_name" in keys or _has_evident_role(old[0], keys))
        ]
    return pairs


def _has_evident_role(entry: JsonObject, keys: Sequence[str]) -> bool:
    if entry.get("original_device_class") or ("translation_key" in keys and entry.get("translation_key")):
        return True
    return not entry.get("entity_category") and _get_domain(entry) not in ("sensor", "binary_sensor")


async def _run_replacement(
    client: ScopedClient, store: ChangeStore, create_plan: Callable[[], Awaitable[ChangePlan]], dry_run: bool
) -> JsonObject:
    result = await run_transaction(client, store, create_plan, dry_run=dry_run)
    if dry_run:
        return result.build_reply(diff=await format_diff_in_thread(client, result.plan.edits))
    return result.build_reply(change=result.plan.summary)


async def _plan_entity_replacement(
    client: ScopedClient, old_identifier: str, new_identifier: str
) -> ChangePlan:
    new = await find_entity_entry(client, new_identifier)
    old_id = old_identifier.lower()
    is_removed = is_valid_entity_id(old_id) and not await ENTITY_HANDLER.load(client, old_id)
    old = {"entity_id": old_id} if is_removed else await find_entity_entry(client, old_identifier)
    if old["entity_id"] == new["entity_id"] or _get_domain(old) != _get_domain(new):
        raise InvalidInputError(
            f"{new['entity_id']} cannot replace {old['entity_id']}: it must be another entity of that domain."
        )
    _reject_disabled(new, new["entity_id"])
    pair = EntryPair(old, new)
    plan = ChangePlan(f"Replace {old['entity_id']} with {new['entity_id']}", [])
    device_ids = {}
    if is_removed:
        plan.warnings.append(f"{old_id} does not exist, so it has only references to take over.")
    elif "id" not in old or "id" not in new:
        plan.edits += _plan_exposure_transfer(pair)
        plan.warnings.append(
            "An entity without a unique id has no name, aliases, area or labels to transfer."
        )
    else:
        device_ids = await _add_entity_transfer(client, plan, pair)
    await ReferenceReplacer([pair], device_ids).add_rewrites(client, plan)
    if is_removed and not (plan.edits or plan.reply_fields["not_rewritten"]):
        raise client.make_not_found_error(f"There is no entity {old_id}, and nothing refers to it.")
    return plan


async def _add_entity_transfer(client: ScopedClient, plan: ChangePlan, pair: EntryPair) -> dict[str, str]:
    """Add the edits that move the settings. Return the device id to replace, if the entity is all of it."""
    old, new = pair
    devices = {entry["id"]: entry for entry in await DEVICE_HANDLER.list_entries(client)}
    old_device, new_device = devices.get(old["device_id"]), devices.get(new["device_id"])
    own_name = old["name"] or old.get("original_name")
    device_name = get_device_name(old_device) if old_device else None
    full_name = " ".join(filter(None, [device_name, own_name]))
    area_id = old["area_id"] or _get_device_area_id(devices, old_device)
    if entity := client.find_entity(old["entity_id"]):
        full_name = entity.name
    if new_device is None:
        fields = {"name": full_name or None, "area_id": area_id or new["area_id"]}
    elif old_device is not new_device and _is_whole_device(client, new) and not new.get("original_name"):
        # The entity has the name and the area of its device.
        fields = {"name": None, "area_id": None}
        area_id = area_id or new["area_id"] or new_device["area_id"]
        device_fields = {"name_by_user": full_name or None, "area_id": area_id}
        plan.edits.append(DEVICE_HANDLER.create_edit(new_device["id"], new_device, device_fields))
    else:
        fields = {"name": own_name or full_name or None, "area_id": area_id or new["area_id"]}
        if old_device is not new_device and full_name:  # The name will start with that of the new device.
            fields["aliases"] = merge_aliases(new["aliases"], [full_name])
    plan.edits += _plan_settings_transfer(pair, fields)
    if old_device is None or old_device is new_device:
        return {}
    if new_device and _is_whole_device(client, old) and _is_whole_device(client, new):
        return {old_device["id"]: new_device["id"]}
    if (await search_key_references(client, {"device_id"}, old_device["id"])).referrers:
        plan.warnings.append("References to its device as a whole remain. old_device_id replaces those too.")
    return {}


async def _plan_device_replacement(
    client: ScopedClient, old_identifier: str, new_identifier: str
) -> ChangePlan:
    devices = await find_device_entries(client, [old_identifier, new_identifier])
    if len(devices) == 1:
        raise InvalidInputError("old_device_id and new_device_id are the same device.")
    old, new = devices
    _reject_disabled(new, get_device_name(new))
    fields = {
        "name_by_user": get_device_name(old) or None,
        "area_id": old["area_id"] or new["area_id"],
        "labels": sorted({*old["labels"], *new["labels"]}),
    }
    edits = [
        DEVICE_HANDLER.create_edit(new["id"], new, fields),
        DEVICE_HANDLER.create_edit(old["id"], old, {"name_by_user": None, "labels": []}),
    ]
    plan = ChangePlan(f"Replace the device {get_device_name(old)} with {get_device_name(new)}", edits)
    all_entries = await ENTITY_HANDLER.list_entries(client)
    old_entries, new_entries = [
        [
            await find_entity_entry(client, entry["entity_id"])
            for entry in all_entries
            if entry["device_id"] == device["id"]
        ]
        for device in devices
    ]
    pairs = pair_entities(old_entries, new_entries)
    for pair in pairs:
        entity_fields = {"name": pair.old["name"] or pair.new["name"], "area_id": pair.old["area_id"]}
        plan.edits += _plan_settings_transfer(pair, entity_fields)
        if pair.new["disabled_by"] and not pair.old["disabled_by"]:
            plan.warnings.append(f"{pair.new['entity_id']} is disabled. Enable it with update_entity.")
    replaced = {pair.old["entity_id"]: pair.new["entity_id"] for pair in pairs}
    plan.reply_fields["replaced"] = replaced
    if unmatched := [entry["entity_id"] for entry in old_entries if entry["entity_id"] not in replaced]:
        plan.reply_fields["unmatched"] = unmatched
        plan.warnings.append("The unmatched entities have no evident counterpart. Replace each by its id.")
    await ReferenceReplacer(pairs, {old["id"]: new["id"]}).add_rewrites(client, plan)
    return plan


def _plan_settings_transfer(pair: EntryPair, fields: JsonObject) -> list[ConfigEdit]:
    """Set `fields` and the old entity's settings on the new one. Names and targets no longer find the old."""
    old, new = pair
    new_fields = fields | {
        "aliases": merge_aliases((new | fields)["aliases"], filter(None, old["aliases"])),
        "labels": sorted({*old["labels"], *new["labels"]}),
        "icon": old["icon"] or new["icon"],
        "device_class": old["device_class"] or new["device_class"],
        "exposed": old["exposed"],
    }
    old_fields = {
        "name": None,
        "aliases": [alias for alias in old["aliases"] if alias is None],
        "labels": [],
        "exposed": False,
        "hidden_by": old["hidden_by"] or "user",
    }
    if has_forbidden_area(new | new_fields):
        new_fields["name"] = old["original_name"]
    if has_forbidden_area(old | old_fields):
        old_fields["area_id"] = None
    return [
        ENTITY_HANDLER.create_edit(new["entity_id"], new, new_fields),
        ENTITY_HANDLER.create_edit(old["entity_id"], old, old_fields),
    ]


def _plan_exposure_transfer(pair: EntryPair) -> list[ConfigEdit]:
    old, new = pair
    return [
        ENTITY_HANDLER.create_edit(new["entity_id"], new, {"exposed": old["exposed"]}),
        ENTITY_HANDLER.create_edit(old["entity_id"], old, {"exposed": False}),
    ]


def _is_whole_device(client: ScopedClient, entry: JsonObject) -> bool:
    """Return whether the device of `entry` has no other primary entity."""
    siblings = client.get_device_entities(entry["device_id"])
    return not any(sibling.is_primary and sibling.id != entry["entity_id"] for sibling in siblings)


def _get_device_area_id(devices: dict[str, JsonObject], device: JsonObject | None) -> str | None:
    if device is None:
        return None
    area_id: str | None = (
        device["area_id"] or devices.get(device.get("parent_device_id", ""), device)["area_id"]
    )
    return area_id


def _reject_disabled(entry: JsonObject, name: str) -> None:
    if entry.get("disabled_by"):
        raise InvalidInputError(f"The replacement {name} is disabled. Enable it with update_entity first.")


def _get_domain(entry: JsonObject) -> str:
    return str(entry["entity_id"]).partition(".")[0]
