"""The only write path: lock, plan, back up, then compare, save and verify each edit."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace

from addon_core.errors import AddonError, OutcomeUnknownError
from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.batches import prepare_batches
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.handlers import HANDLERS
from hass_mcp.editing.label_protection import refuse_owner_label_edits
from hass_mcp.editing.models import Change, ChangePlan, ConfigEdit
from hass_mcp.editing.pending import PendingClient, PlanCreated
from hass_mcp.editing.predicted_ids import PredictedIds
from hass_mcp.hass.errors import RequestRejectedError

_MAX_WARNINGS = 20


@dataclass(frozen=True, slots=True)
class TransactionResult:
    """The result of a transaction or a dry run."""

    plan: ChangePlan
    """After a commit, its edits have the ids and values that Home Assistant stored."""
    dry_run: bool
    change_id: str | None = None

    def build_reply(self, **fields: object) -> JsonObject:
        """Return the reply of an editing tool, including `fields`."""
        reply: JsonObject = {"success": True, "change_id": self.change_id}
        if self.dry_run:
            reply = {"dry_run": True}
        if not self.plan.has_effect:
            reply["unchanged"] = True
        reply |= fields | self.plan.reply_fields
        if self.plan.warnings:
            reply["warnings"] = self.plan.warnings[:_MAX_WARNINGS]
        return reply


async def run_transaction(
    client: ScopedClient,
    store: ChangeStore,
    create_plan: Callable[[], Awaitable[ChangePlan]],
    *,
    dry_run: bool = False,
) -> TransactionResult:
    """Apply all edits of a plan or none. `create_plan` runs under the lock and must not write."""
    client.require_permission(Permission.ADMINISTER)
    if isinstance(client, PendingClient):
        raise PlanCreated(await create_plan())
    if dry_run:
        plan = await create_plan()
        refuse_owner_label_edits(client, plan.edits)
        await prepare_batches(client, plan.edits)
        return TransactionResult(plan, dry_run=True)
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(store.acquire_lock())
        plan = await create_plan()
        refuse_owner_label_edits(client, plan.edits)
        if not plan.has_effect:
            return TransactionResult(plan, dry_run=False)
        # Cancellation must not leave a partial change, so the commit continues and takes over the lock.
        return await asyncio.shield(_commit_plan(client, store, plan, stack.pop_all()))


async def plan_rollback(
    client: ScopedClient, edits: Sequence[ConfigEdit], *, is_finished: bool
) -> list[ConfigEdit]:
    """Return the edits that revert `edits`. Raise `ConflictError` if one would overwrite a later edit."""
    renames = []
    other_edits = []
    for edit in reversed(edits):
        handler = HANDLERS[edit.kind]
        inverse_edit = await handler.plan_inverse(client, edit, is_finished=is_finished)
        if inverse_edit is None:
            continue
        if handler.get_replaced_entity_id(inverse_edit):
            renames.append(inverse_edit)
        else:
            other_edits.append(inverse_edit)
    # Entity ids are restored first, because Home Assistant validates some references to them.
    return renames + other_edits


async def _commit_plan(
    client: ScopedClient, store: ChangeStore, plan: ChangePlan, lock: AsyncExitStack
) -> TransactionResult:
    async with lock:
        batches = await prepare_batches(client, plan.edits)
        for batch in batches:
            await batch.check_destination(client)
        effective_edits = [*batch.edits for batch in batches]
        summary = client.redact_secrets(plan.summary, echoed=client.caller_input)
        change = await asyncio.to_thread(
            store.begin_change, summary, effective_edits, plan.undoes, plan.metadata
        )
        result_edits = list(plan.edits)
        stored_edits: list[ConfigEdit] = []
        predicted_ids = PredictedIds()
        for batch in batches:
            edits = list(map(predicted_ids.resolve_edit, batch.edits))
            try:
                results = await replace(batch, edits=edits).save_edits(client)
                stored_edits += [result.edit for result in results]
                for result in results:
                    await predicted_ids.record_creation(client, result.edit, stored_edits)
            except AddonError as error:
                raise await _abort_change(client, store, change, stored_edits, edits[0], error) from None
            for index, result in zip(batch.indexes, results, strict=True):
                result_edits[index] = result.edit
                if result.warning:
                    plan.warnings.append(result.warning)
        store.finish_change(change, stored_edits)
    return TransactionResult(replace(plan, edits=result_edits), dry_run=False, change_id=change.id)


async def _abort_change(
    client: ScopedClient,
    store: ChangeStore,
    change: Change,
    stored_edits: list[ConfigEdit],
    failed_edit: ConfigEdit,
    error: AddonError,
) -> AddonError:
    """Roll back if the outcome of `failed_edit` is known. Return an error that states the resulting state."""
    if isinstance(error, OutcomeUnknownError):
        return _make_unfinished_error(str(error), change)
    edits_to_revert = [edit for edit in stored_edits if edit.has_effect]
    if isinstance(error, RequestRejectedError):
        edits_to_revert.append(failed_edit)  # Its requests before the rejected one took effect.
    try:
        inverse_edits = await plan_rollback(client, edits_to_revert, is_finished=False)
        for batch in await prepare_batches(client, inverse_edits):
            await batch.save_edits(client)
    except AddonError as rollback_error:
        message = f"{error} Rolling back the earlier steps failed too: {rollback_error}"
        return _make_unfinished_error(message, change)
    store.delete_change(change.id)
    outcome = "The earlier steps were rolled back." if inverse_edits else "Nothing was changed."
    error.args = (f"The {failed_edit} was not saved: {str(error).rstrip('.')}. {outcome}",)
    return error


def _make_unfinished_error(message: str, change: Change) -> OutcomeUnknownError:
    return OutcomeUnknownError(
        f"{message} undo_change with this change_id reverts the steps that were applied.", change_id=change.id
    )
