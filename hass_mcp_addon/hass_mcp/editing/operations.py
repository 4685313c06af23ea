"""Get, save and delete the configuration of an item of any public kind."""

import asyncio
import copy

from addon_core.errors import InvalidInputError, NotFoundError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.json_patch import apply_json_patch
from hass_mcp.configuration.parser import parse_config
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.dashboards.lookup import DASHBOARD_KIND
from hass_mcp.editing.diff import format_diff_in_thread
from hass_mcp.editing.handlers import get_public_handler
from hass_mcp.editing.handlers.base import ConfigHandler
from hass_mcp.editing.handlers.dashboard_settings import DASHBOARD_ENTRY_HANDLER
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem
from hass_mcp.editing.partial_configs import reject_partial_config
from hass_mcp.editing.pending import find_new_item, overlay_item
from hass_mcp.editing.reference_search import (
    MAX_LISTED_REFERRERS,
    search_item_references,
)
from hass_mcp.editing.revisions import check_implicit_revisions, check_revision, compute_revision
from hass_mcp.editing.secret_placeholders import restore_secrets
from hass_mcp.editing.transaction import run_transaction
from hass_mcp.serialization.pagination import paginate

_MAX_TITLE_LENGTH = 100


async def get_config(
    client: ScopedClient, store: ChangeStore, kind: str, identifier: str | None, offset: int
) -> JsonObject:
    """Return one item with its revision, or a page of all items if `identifier` is `None`."""
    handler = get_public_handler(kind)
    identifier = identifier or handler.default_identifier
    if identifier is None:
        return {"kind": handler.name} | paginate("items", await handler.list_items(client), offset=offset)
    item = await handler.find_item(client, identifier)
    await _record_read(client, store, handler, item)
    reply: JsonObject = {"kind": handler.name, "id": item.id}
    if item.entity_id:
        reply["entity_id"] = item.entity_id
    if item.read_only_reason:
        reply["read_only"] = item.read_only_reason
    return reply | {"revision": compute_revision(client, item.config), "config": item.config}


async def save_config(
    client: ScopedClient,
    store: ChangeStore,
    kind: str,
    raw_config: JsonObject | str,
    identifier: str | None,
    revision: str | None,
    dry_run: bool,
) -> JsonObject:
    """Change the item `identifier`, or create an item if `identifier` is `None`."""
    handler = get_public_handler(kind)
    keep_tags = handler.accepts_tags(client)
    config = dict(await asyncio.to_thread(parse_config, raw_config, handler.name, keep_tags=keep_tags))
    reject_partial_config(config, None)
    embedded_revision = config.pop("revision", None)
    if embedded_revision and isinstance(config.get("config"), dict):  # The complete reply of get_config.
        config = config["config"]
    revision = revision or embedded_revision
    identifier = identifier or handler.default_identifier
    if identifier is None and revision:
        raise InvalidInputError(
            "revision applies to an existing item, so pass id too. To create a copy, leave revision out."
        )
    return await _run_save(client, store, handler, identifier, config, revision, dry_run)


async def patch_config(
    client: ScopedClient,
    store: ChangeStore,
    kind: str,
    patch: list[JsonObject],
    identifier: str | None,
    revision: str | None,
    dry_run: bool,
) -> JsonObject:
    """Apply the JSON Patch `patch` to the item `identifier`."""
    handler = get_public_handler(kind)
    identifier = identifier or handler.default_identifier
    if identifier is None:
        raise InvalidInputError("patch changes an existing item, so pass id too.")
    return await _run_save(client, store, handler, identifier, patch, revision, dry_run)


async def _run_save(
    client: ScopedClient,
    store: ChangeStore,
    handler: ConfigHandler,
    identifier: str | None,
    config_or_patch: JsonObject | list[JsonObject],
    revision: str | None,
    dry_run: bool,
) -> JsonObject:
    result = await run_transaction(
        client,
        store,
        lambda: _plan_save(client, store, handler, identifier, config_or_patch, revision, dry_run),
        dry_run=dry_run,
    )
    if dry_run:
        return result.build_reply(
            change=result.plan.summary, diff=await format_diff_in_thread(client, result.plan.edits)
        )
    if not result.plan.edits:
        return result.build_reply()
    edit = result.plan.edits[-1]
    fields = {"id": edit.id, "revision": compute_revision(client, edit.after)}
    if store.known_versions.is_outdated(edit.key, edit.after):
        # The reply does not show others' edits, so a save with its revision must not overwrite them.
        fields["revision"] = compute_revision(client, store.known_versions.get_config(edit.key))
        fields["note"] = "It was also modified elsewhere. Read it again before the next edit."
    return result.build_reply(**fields | await handler.describe_saved(client, edit))


async def delete_config(
    client: ScopedClient, store: ChangeStore, kind: str, identifier: str, dry_run: bool
) -> JsonObject:
    """Delete an item, and report the references to it that remain."""
    handler = get_public_handler(kind)

    async def create_plan() -> ChangePlan:
        item = await _find_writable_item(client, handler, identifier)
        plan = await handler.plan_delete(client, item)
        deletions = [edit for edit in plan.edits if edit.after is None]
        await check_implicit_revisions(client, store.known_versions, deletions, revision=None)
        references = await _list_remaining_references(client, handler, item, plan.edits)
        plan.summary = f"Delete {handler.name} {plan.summary[:_MAX_TITLE_LENGTH]}"
        plan.reply_fields = {"id": item.id} | references | plan.reply_fields
        return plan

    result = await run_transaction(client, store, create_plan, dry_run=dry_run)
    return result.build_reply(change=result.plan.summary)


async def _record_read(
    client: ScopedClient, store: ChangeStore, handler: ConfigHandler, item: ConfigItem
) -> None:
    """Record `item` in the form of its edits. A dashboard has one for its views and one for its entry."""
    if handler.name != DASHBOARD_KIND:
        store.known_versions.set_config((handler.name, item.id), item.config)
        return
    [content] = item.alternate_configs
    store.known_versions.set_config((DASHBOARD_KIND, item.id), content)
    entry = await DASHBOARD_ENTRY_HANDLER.load(client, item.id)
    store.known_versions.set_config((DASHBOARD_ENTRY_HANDLER.name, item.id), entry)


async def _find_writable_item(client: ScopedClient, handler: ConfigHandler, identifier: str) -> ConfigItem:
    if new_item := find_new_item(client, handler.name, identifier):
        return new_item
    item = overlay_item(client, handler.name, await handler.find_item(client, identifier))
    if item.read_only_reason:
        raise InvalidInputError(item.read_only_reason)
    return item


async def _plan_save(
    client: ScopedClient,
    store: ChangeStore,
    handler: ConfigHandler,
    identifier: str | None,
    config_or_patch: JsonObject | list[JsonObject],
    revision: str | None,
    dry_run: bool,
) -> ChangePlan:
    item = None
    if identifier:
        try:
            item = await _find_writable_item(client, handler, identifier)
        except NotFoundError as error:
            message = f"{error} To create one, leave the argument id out."
            raise NotFoundError(message, **error.details) from None
    stored_config = item.config if item else None
    if item:
        configs = (item.config, *item.alternate_configs)
        await check_revision(client, store.known_versions, (handler.name, item.id), revision, configs)
    if isinstance(config_or_patch, list):
        config = await asyncio.to_thread(_apply_patch, client, handler, stored_config or {}, config_or_patch)
    else:
        reject_partial_config(config_or_patch, stored_config)
        config = restore_secrets(config_or_patch, stored_config, client.redact_secrets)
    plan = await handler.plan_save(client, item, config, dry_run=dry_run)
    if item:
        await check_implicit_revisions(client, store.known_versions, plan.edits, revision)
    verb = "Change" if item else "Create"
    plan.summary = f"{verb} {handler.name} {plan.summary[:_MAX_TITLE_LENGTH]}".strip()
    return plan


def _apply_patch(
    client: ScopedClient, handler: ConfigHandler, stored_config: JsonObject, patch: list[JsonObject]
) -> JsonObject:
    """Patch the redacted form, so that `test` cannot confirm a guessed secret nor `copy` reveal one."""
    redacted_config = client.redact_secrets(stored_config)
    config = apply_json_patch(redacted_config, copy.deepcopy(patch))
    patched_config = None
    if redacted_config != stored_config:  # Steps that differ only in a secret are told apart by their paths.
        patched_config = apply_json_patch(stored_config, [step for step in patch if step["op"] != "test"])
    config = restore_secrets(config, stored_config, client.redact_secrets, patched_config)
    if handler.retains_omitted_fields:
        return config | {key: None for key in stored_config if key not in config}
    return config


async def _list_remaining_references(
    client: ScopedClient, handler: ConfigHandler, item: ConfigItem, edits: list[ConfigEdit]
) -> JsonObject:
    search = await search_item_references(client, handler, item)
    if search is None:
        return {}
    referrers = search.exclude_edited(edits)
    fields: JsonObject = {
        "still_referenced_by": [referrer.serialize() for referrer in referrers[:MAX_LISTED_REFERRERS]],
        "not_scanned": search.describe_unscanned(),
    }
    if len(referrers) > MAX_LISTED_REFERRERS:
        fields["total_references"] = len(referrers)
    return fields
