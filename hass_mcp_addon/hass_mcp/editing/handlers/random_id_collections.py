"""The base handler for collections whose items have random ids."""

from dataclasses import replace
from typing import override

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.handlers.storage_collections import CollectionHandler
from hass_mcp.editing.models import ConfigEdit


class RandomIdCollectionHandler(CollectionHandler):
    """An item whose deletion was undone has a new id, so an undo finds it by its name."""

    @override
    async def plan_inverse(
        self, client: ScopedClient, edit: ConfigEdit, *, is_finished: bool
    ) -> ConfigEdit | None:
        configs = await self.load_all(client)
        if edit.id not in configs:
            edit = replace(
                edit, id=self._find_same_title(configs, edit.after or edit.before or {}) or edit.id
            )
        inverse_edit = await super().plan_inverse(client, edit, is_finished=is_finished)
        return inverse_edit and replace(inverse_edit, metadata=edit.metadata)

    @override
    async def describe_saved(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject:
        """Home Assistant stores the fields as given, so the reply need not repeat them."""
        return {}

    @override
    async def _create_item(self, client: ScopedClient, requested_id: str, config: JsonObject) -> JsonObject:
        return await client.api.collections.create_item(self._collection, self._build_update({}, config))
