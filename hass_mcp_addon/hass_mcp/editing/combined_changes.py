"""Run several editing tools as one transaction. Each is planned on top of the earlier ones' edits."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

from addon_core.errors import AddonError, InvalidInputError
from addon_core.json_tree import JsonObject, dump_json
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.diff import format_diff_in_thread
from hass_mcp.editing.handlers import HANDLERS
from hass_mcp.editing.known_versions import PendingVersions
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem
from hass_mcp.editing.pending import PendingClient, PlanCreated, is_new_entity
from hass_mcp.editing.predicted_ids import PLACEHOLDER_KEY, PREDICTED_ENTITY_KEY
from hass_mcp.editing.transaction import run_transaction

type ToolCall = Callable[[ScopedClient, ChangeStore], Awaitable[object]]

MAX_CHANGES = 200

_PLACEHOLDER_PREFIX = "pending-"
_MAX_SUMMARIZED_CHANGES = 3


async def apply_changes(
    client: ScopedClient, store: ChangeStore, calls: Sequence[ToolCall], dry_run: bool
) -> JsonObject:
    """Apply the edits of all `calls` or none, and record them as one change."""
    result = await run_transaction(client, store, partial(_plan_calls, client, store, calls), dry_run=dry_run)
    edits = [edit for edit in result.plan.edits if edit.has_effect]
    fields: JsonObject = {"changed_items": len(edits)}
    if dry_run:
        fields["diff"] = await format_diff_in_thread(client, edits)
    elif created := [await _describe_creation(client, edit) for edit in edits if _is_public_creation(edit)]:
        fields["created"] = created
    return result.build_reply(**fields)


def add_change_index(error: AddonError, index: int) -> AddonError:
    """Return `error` with the index of the change that caused it."""
    error.args = (f"changes[{index}] failed, so no change was applied. {error}",)
    error.details["change_index"] = index
    return error


async def _plan_calls(client: ScopedClient, store: ChangeStore, calls: Sequence[ToolCall]) -> ChangePlan:
    pending_client = PendingClient(client)
    pending_store = store.copy_with_versions(PendingVersions(store.known_versions))
    plans = []
    for index, call in enumerate(calls):
        await asyncio.sleep(0)
        try:
            plan = await _create_plan(call, pending_client, pending_store)
            for edit in plan.edits:
                if edit.has_effect:
                    pending_store.known_versions.record_edit(_add_edit(pending_client, edit))
        except AddonError as error:
            raise add_change_index(error, index) from None
        plans.append(plan)
    warnings = list(dict.fromkeys(warning for plan in plans for warning in plan.warnings))
    edits = await asyncio.to_thread(_order_edits, pending_client)
    return ChangePlan(_summarize_plans(plans), edits, warnings, _combine_reply_fields(plans))


async def _create_plan(call: ToolCall, client: PendingClient, store: ChangeStore) -> ChangePlan:
    try:
        await call(client, store)
    except PlanCreated as created:
        return created.plan
    raise InvalidInputError("It is not a configuration edit. Call its tool separately.")


def _add_edit(client: PendingClient, edit: ConfigEdit) -> ConfigEdit:
    """Merge `edit` into the pending edits. Return it with the id by which later changes refer to its item."""
    handler = HANDLERS[edit.kind]
    if edit.before is None and not edit.id:
        item_id = handler.predict_id(client, edit) or _PLACEHOLDER_PREFIX + secrets.token_hex(8)
        edit = replace(edit, id=item_id)
    handler.project_edit(client, edit)
    merged_edit = edit
    if earlier_edit := client.edits.get(edit.key):
        merged_edit = handler.merge_edits(earlier_edit, edit)
    client.edits[edit.key] = merged_edit
    if handler.get_replaced_entity_id(edit):
        new_key = (edit.kind, (edit.after or {})["entity_id"])
        client.edits = {new_key if key == edit.key else key: value for key, value in client.edits.items()}
    return edit


def _order_edits(client: PendingClient) -> list[ConfigEdit]:
    """Return the edits in the order of their first change, but each after those whose ids it uses."""
    edits = list(client.edits.values())
    texts = [dump_json(edit.after) for edit in edits]
    dependencies: list[list[int]] = [[] for _ in edits]
    for index, edit in enumerate(edits):
        entity_id = client.new_entity_ids.get(edit.key)
        for provided_id in _list_provided_ids(edit, entity_id):
            for other_index, text in enumerate(texts):
                if other_index != index and (provided_id in text or provided_id == edits[other_index].id):
                    dependencies[other_index].append(index)
                    if provided_id == entity_id:
                        edit.metadata[PREDICTED_ENTITY_KEY] = entity_id
        if edit.id.startswith(_PLACEHOLDER_PREFIX) and edit.before is None:
            edits[index] = replace(edit, id="", metadata=edit.metadata | {PLACEHOLDER_KEY: edit.id})
    ordered_edits = [edits[index] for index in _sort_topologically(dependencies)]
    # A new entity may exist only after the last edit, because a `BatchWriter` saves its edits together.
    return sorted(ordered_edits, key=lambda edit: is_new_entity(client, edit.id))


def _sort_topologically(dependencies: Sequence[Sequence[int]]) -> list[int]:
    """Return the indexes in ascending order, except that each follows its `dependencies`. Cycles are cut."""
    visited: set[int] = set()
    order = []

    def visit_index(index: int) -> None:
        if index not in visited:
            visited.add(index)
            for dependency in dependencies[index]:
                visit_index(dependency)
            order.append(index)

    for index in range(len(dependencies)):
        visit_index(index)
    return order


def _list_provided_ids(edit: ConfigEdit, entity_id: str | None) -> list[str]:
    """Return the ids that `edit` creates or frees. An item id is quoted, so that it matches only whole."""
    if edit.before is None:
        return [dump_json(edit.id), *filter(None, [entity_id])]
    if old_id := HANDLERS[edit.kind].get_replaced_entity_id(edit):
        return [dump_json(old_id), dump_json((edit.after or {})["entity_id"])]
    return []


def _summarize_plans(plans: Sequence[ChangePlan]) -> str:
    summary = "; ".join(plan.summary for plan in plans[:_MAX_SUMMARIZED_CHANGES])
    if len(plans) > _MAX_SUMMARIZED_CHANGES:
        summary += f"; and {len(plans) - _MAX_SUMMARIZED_CHANGES} more changes"
    return summary


def _combine_reply_fields(plans: Sequence[ChangePlan]) -> JsonObject:
    """Return what each change reports besides its id. They all have the same `not_scanned`."""
    fields: JsonObject = {}
    for index, plan in enumerate(plans):
        report = {key: value for key, value in plan.reply_fields.items() if value and key != "id"}
        if not_scanned := report.pop("not_scanned", None):
            fields["not_scanned"] = not_scanned
        if report:
            fields.setdefault("reports", []).append({"change_index": index} | report)
    return fields


def _is_public_creation(edit: ConfigEdit) -> bool:
    return edit.before is None and HANDLERS[edit.kind].is_public


async def _describe_creation(client: ScopedClient, edit: ConfigEdit) -> JsonObject:
    row = {"kind": edit.kind, "id": edit.id, "name": ConfigItem(edit.id, edit.after or {}).title}
    description = await HANDLERS[edit.kind].describe_saved(client, edit)
    return row | {key: description[key] for key in ("entity_id", "loaded") if key in description}
