"""Replace the ids that `apply_changes` predicted for new items with those that Home Assistant assigns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from addon_core.errors import ConflictError
from addon_core.json_tree import transform_tree
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.references import EntityIdMatcher
from hass_mcp.editing.handlers import HANDLERS
from hass_mcp.editing.models import ConfigEdit

PLACEHOLDER_KEY = "placeholder_id"
"""In the metadata of a creation: the id by which other edits refer to the item."""
PREDICTED_ENTITY_KEY = "predicted_entity_id"
"""In the metadata of a creation: the entity id by which other edits refer to the item."""


class PredictedIds:
    """The actual ids of the items that a transaction has created so far."""

    def __init__(self) -> None:
        self._item_ids: dict[str, str] = {}
        self._entity_ids: dict[str, str] = {}

    def resolve_edit(self, edit: ConfigEdit) -> ConfigEdit:
        """Return `edit` with the actual ids."""
        if not self._item_ids and not self._entity_ids:
            return edit
        after = transform_tree(edit.after, self._resolve_item_id)
        for predicted_id, actual_id in self._entity_ids.items():
            after = EntityIdMatcher(predicted_id).replace_id(after, actual_id)
        if after == edit.after:  # The original may be a subclass with data that is not serialized.
            after = edit.after
        return replace(edit, id=self._entity_ids.get(edit.id, edit.id), after=after)

    async def record_creation(
        self, client: ScopedClient, edit: ConfigEdit, stored_edits: Sequence[ConfigEdit]
    ) -> None:
        """Record the ids of the saved `edit`. Raise if one of `stored_edits` has a wrong prediction."""
        if edit.metadata.get("is_undo"):  # It has a copy of the metadata of the edit that it reverts.
            return
        if placeholder := edit.metadata.get(PLACEHOLDER_KEY):
            self._item_ids[placeholder] = edit.id
        predicted_id = edit.metadata.get(PREDICTED_ENTITY_KEY)
        if predicted_id is None:
            return
        actual_id = (await HANDLERS[edit.kind].describe_saved(client, edit)).get("entity_id")
        if actual_id == predicted_id:
            return
        matcher = EntityIdMatcher(predicted_id)
        if actual_id is None or any(matcher.find_paths(stored.after) for stored in stored_edits):
            raise ConflictError(
                f"Other changes refer to the new {edit} as {predicted_id}, but it got "
                f"{actual_id or 'no entity'}. Create it in a separate call first."
            )
        self._entity_ids[predicted_id] = actual_id

    def _resolve_item_id(self, node: Any) -> Any:
        return self._item_ids.get(node, node) if isinstance(node, str) else node
