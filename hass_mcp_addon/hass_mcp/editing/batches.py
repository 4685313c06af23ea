"""Group the edits of a plan into the units that are saved together."""

from collections.abc import Sequence
from dataclasses import dataclass

from addon_core.errors import OutcomeUnknownError, UnavailableError
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.errors import make_concurrent_edit_error
from hass_mcp.editing.handlers import HANDLERS
from hass_mcp.editing.handlers.base import BatchWriter
from hass_mcp.editing.models import ConfigEdit, SaveResult


@dataclass(frozen=True, slots=True)
class EditBatch:
    """All edits of one `BatchWriter`, or a single edit that its handler saves."""

    writer: BatchWriter | None
    edits: list[ConfigEdit]
    indexes: list[int]
    """The index of each edit in its plan."""

    async def check_destination(self, client: ScopedClient) -> None:
        """Raise if the writer may not save."""
        if self.writer:
            await self.writer.check_destination(client)

    async def save_edits(self, client: ScopedClient) -> list[SaveResult]:
        """Save the edits, unless an item differs from what they expect."""
        if self.writer:
            return await self.writer.save_edits(client, self.edits)
        return [await _apply_edit(client, self.edits[0])]


async def prepare_batches(client: ScopedClient, edits: Sequence[ConfigEdit]) -> list[EditBatch]:
    """Return the batches of the effective `edits`. Each is saved in the position of its last edit."""
    batches = []
    indexes_by_writer: dict[BatchWriter, list[int]] = {}
    for index, edit in enumerate(edits):
        if not edit.has_effect:
            continue
        if writer := HANDLERS[edit.kind].get_batch_writer(client):
            indexes_by_writer.setdefault(writer, []).append(index)
        else:
            batches.append(EditBatch(None, [edit], [index]))
    for writer, indexes in indexes_by_writer.items():
        prepared_edits = await writer.prepare_edits(client, [edits[index] for index in indexes])
        batches.append(EditBatch(writer, prepared_edits, indexes))
    return sorted(batches, key=lambda batch: batch.indexes[-1])


async def _apply_edit(client: ScopedClient, edit: ConfigEdit) -> SaveResult:
    handler = HANDLERS[edit.kind]
    edit = await handler.rebase_edit(client, edit)
    current = await handler.load_current(client, edit)
    if not handler.is_equivalent(current, edit.before):
        if handler.is_already_applied(edit, current):
            return SaveResult(edit)
        raise make_concurrent_edit_error()
    try:
        return await handler.save(client, edit)
    except UnavailableError as error:
        # A save takes several requests, and an earlier one may have succeeded.
        raise OutcomeUnknownError(
            f"{error} The {edit} may have been saved: check before you repeat."
        ) from None
