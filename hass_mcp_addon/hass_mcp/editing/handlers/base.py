"""The interface between the editing engine and one kind of item."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.errors import make_later_edit_error, make_repeated_edit_error
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem, Referrer, SaveResult
from hass_mcp.editing.pending import PendingClient


class BatchWriter(ABC):
    """Saves all of a transaction's edits of some kinds together, in place of `ConfigHandler.save`."""

    @abstractmethod
    async def prepare_edits(self, client: ScopedClient, edits: Sequence[ConfigEdit]) -> list[ConfigEdit]:
        """Return `edits` with the metadata to back up, or raise if they cannot be saved. Never writes."""

    @abstractmethod
    async def check_destination(self, client: ScopedClient) -> None:
        """Raise if nothing may be saved. A dry run skips this."""

    @abstractmethod
    async def save_edits(self, client: ScopedClient, edits: Sequence[ConfigEdit]) -> list[SaveResult]:
        """Compare and save all `edits`. After any error but `OutcomeUnknownError`, none is saved."""


class ConfigHandler(ABC):
    """Loads and saves the items of one kind. The engine adds locking, backups, dry runs and undo.

    Every handler implements `load` and `save`. A public one also implements `list_items`, `find_item` and
    `plan_save`. A `plan_*` method never writes, and may return edits of other kinds.
    """

    name: str
    """The `kind` in tool arguments and change files. It must never change."""
    is_public = False
    """Whether `get_config`, `save_config` and `delete_config` accept this kind."""
    retains_omitted_fields = True
    """Whether `plan_save` merges `config` into the item, and `None` removes a field."""
    default_identifier: str | None = None
    """The item that a call without `id` addresses, if the kind has only one."""
    reference_keys: frozenset[str] = frozenset()
    """The keys under which other configurations contain the id of an item that has no entity."""

    # Transactions

    @abstractmethod
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        """Return the stored configuration, or `None` if the item does not exist."""

    @abstractmethod
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        """Create, replace or delete the item, so that it equals `edit.after`."""

    def get_batch_writer(self, client: ScopedClient) -> BatchWriter | None:
        """Return the writer that saves this kind's edits together with others, if there is one."""
        return None

    async def load_current(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject | None:
        """Return the item's current value, in the form of `edit.before` and `edit.after`."""
        return await self.load(client, edit.id)

    def is_equivalent(self, first: JsonObject | None, second: JsonObject | None) -> bool:
        """Return whether two configurations mean the same to Home Assistant."""
        return first == second

    def is_already_applied(self, edit: ConfigEdit, current: JsonObject | None) -> bool:
        """Return whether `edit` can be skipped: Home Assistant updates some references itself on a rename."""
        return current == edit.after

    def get_replaced_entity_id(self, edit: ConfigEdit) -> str | None:
        """Return the old entity id if `edit` renames an entity."""
        return None

    def format_lines(self, client: ScopedClient, config: JsonObject | None) -> list[str] | None:
        """Return the redacted lines of `config` for a diff, or `None` to show it as YAML."""
        return None

    # Several changes in one transaction

    def predict_id(self, client: PendingClient, edit: ConfigEdit) -> str | None:
        """Return the id for a new item whose `edit` has none, if `save` can assign one."""
        return None

    def project_edit(self, client: PendingClient, edit: ConfigEdit) -> None:
        """Show `client` the entities, actions and groupings that saving `edit` will change in the mirror."""
        return

    def merge_edits(self, first: ConfigEdit, second: ConfigEdit) -> ConfigEdit:
        """Return one edit with the effect of two consecutive edits of an item."""
        if first.after != second.before:
            raise make_repeated_edit_error(str(second))
        return replace(first, after=second.after, metadata=first.metadata | second.metadata)

    async def rebase_edit(self, client: ScopedClient, edit: ConfigEdit) -> ConfigEdit:
        """Return `edit` with its actual `before`, if that was unknown until an earlier edit was saved."""
        return edit

    # Undo

    async def plan_inverse(
        self, client: ScopedClient, edit: ConfigEdit, *, is_finished: bool
    ) -> ConfigEdit | None:
        """Return the edit that reverts `edit`, or `None` if none is needed. Raise after a later edit.

        Unless `is_finished`, `edit.after` is the requested value and may differ from the stored one.
        """
        current = await self.load_current(client, edit)
        if self.is_equivalent(current, edit.before):
            return None
        if not self.is_equivalent(current, edit.after):
            raise make_later_edit_error(edit)
        return ConfigEdit(edit.kind, edit.id, current, edit.before)

    async def plan_cleanup(self, client: ScopedClient, undo_edits: Sequence[ConfigEdit]) -> list[ConfigEdit]:
        """Return edits that remove what Home Assistant itself added because of the change being undone."""
        return []

    async def check_undo(
        self, client: ScopedClient, edit: ConfigEdit, undo_edits: Sequence[ConfigEdit]
    ) -> None:
        """Raise `ConflictError` if `edit`, one of `undo_edits`, would discard later edits of other items."""
        return

    async def recover_interrupted_save(self, client: ScopedClient) -> None:
        """Make Home Assistant's loaded state match its stored state before an undo is planned."""
        return

    # Reference search

    async def list_referrers(self, client: ScopedClient) -> list[Referrer]:
        """Return the items whose configuration can contain references."""
        return []

    # Public kinds

    def accepts_tags(self, client: ScopedClient) -> bool:
        """Return whether pasted YAML may contain tags such as `!secret`."""
        return False

    async def list_items(self, client: ScopedClient) -> list[JsonObject]:
        """Return one row for each item, with at least `id` and `name`."""
        raise NotImplementedError

    async def find_item(self, client: ScopedClient, identifier: str) -> ConfigItem:
        """Return the item with this id, entity id or name, or raise `NotFoundError` or `AmbiguousError`."""
        raise NotImplementedError

    async def plan_save(
        self, client: ScopedClient, item: ConfigItem | None, config: JsonObject, *, dry_run: bool
    ) -> ChangePlan:
        """Validate `config` for `item`, or for a new item if `None`. The plan's summary is the title."""
        raise NotImplementedError

    async def plan_delete(self, client: ScopedClient, item: ConfigItem) -> ChangePlan:
        """Plan the deletion of `item`. The plan's summary is the title."""
        return ChangePlan(item.title, [ConfigEdit(self.name, item.id, item.config, None)])

    async def describe_saved(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject:
        """Return the fields that the reply of `save_config` adds for the saved `edit`."""
        return {}
