"""Categories of automations, scripts, scenes and helpers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import override

from addon_core.errors import ConflictError, InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.handlers.random_id_collections import RandomIdCollectionHandler
from hass_mcp.editing.handlers.storage_collections import ConfigsById
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem, SaveResult
from hass_mcp.editing.pending import overlay_configs
from hass_mcp.hass.api.collections import StorageCollection

_SCOPES = ("automation", "script", "scene", "helpers")
_MEMBERS_KEY = "entry_ids"
"""The key in a deletion's metadata of the entity registry entries that had the category."""
_MAX_LISTED_MEMBERS = 20


class CategoryHandler(RandomIdCollectionHandler):
    """The categories of all scopes. Every command needs the scope, which is a field of the configuration."""

    def __init__(self) -> None:
        super().__init__("category", StorageCollection.for_registry("category"))

    @override
    async def load_all(self, client: ScopedClient) -> ConfigsById:
        configs = {
            self._get_item_id(item): self._extract_config(item) | {"scope": scope}
            for scope in _SCOPES
            for item in await client.api.registries.list_categories(scope)
        }
        return overlay_configs(client, self.name, configs)

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        scope = (edit.after or edit.before or {})["scope"]
        if edit.after is None:
            await client.api.collections.delete_item(self._collection, edit.id, scope=scope)
            return SaveResult(edit)
        stored_edit = (await super().save(client, edit)).edit
        if member_ids := edit.metadata.get(_MEMBERS_KEY):
            for entry in await client.api.registries.list_entity_entries():
                if entry["id"] in member_ids and scope not in entry["categories"]:
                    fields = {"categories": {scope: stored_edit.id}}
                    await client.api.registries.update_entity_entry(entry["entity_id"], fields)
        return SaveResult(replace(stored_edit, after=(stored_edit.after or {}) | {"scope": scope}))

    @override
    async def plan_save(
        self, client: ScopedClient, item: ConfigItem | None, config: JsonObject, *, dry_run: bool
    ) -> ChangePlan:
        requested = str(config.get("scope") or (item and item.config["scope"])).strip().lower()
        scope = next(
            (name for name in _SCOPES if name.removesuffix("s") == requested.removesuffix("s")), None
        )
        if scope is None:
            raise InvalidInputError(f"The category needs scope: {', '.join(_SCOPES)}.")
        if item and scope != item.config["scope"]:
            raise InvalidInputError("Home Assistant cannot change the scope of a category. Create a new one.")
        return await super().plan_save(client, item, config | {"scope": scope}, dry_run=dry_run)

    @override
    async def plan_delete(self, client: ScopedClient, item: ConfigItem) -> ChangePlan:
        members = await _list_members(client, item.id)
        metadata = {_MEMBERS_KEY: list(members)}
        plan = ChangePlan(item.title, [ConfigEdit(self.name, item.id, item.config, None, metadata)])
        if members:
            first_members = list(members.values())[:_MAX_LISTED_MEMBERS]
            plan.reply_fields["unassigned"] = {"total": len(members), "first": first_members}
        return plan

    @override
    async def check_undo(
        self, client: ScopedClient, edit: ConfigEdit, undo_edits: Sequence[ConfigEdit]
    ) -> None:
        """Refuse to delete a category that was assigned after its creation."""
        if edit.after is not None:
            return
        reverted_ids = {undo_edit.id for undo_edit in undo_edits}
        assigned = [
            entity_id
            for entry_id, entity_id in (await _list_members(client, edit.id)).items()
            if entry_id not in edit.metadata.get(_MEMBERS_KEY, ()) and entity_id not in reverted_ids
        ]
        if assigned:
            raise ConflictError(
                f"An undo would delete the {edit}, which is in use. delete_config can, and keeps a backup.",
                assigned=assigned[:_MAX_LISTED_MEMBERS],
            )

    @override
    def _find_same_title(self, configs: ConfigsById, config: JsonObject) -> str | None:
        same_scope = {key: other for key, other in configs.items() if other["scope"] == config.get("scope")}
        return super()._find_same_title(same_scope, config)

    @override
    def _build_rows(self, client: ScopedClient, configs: ConfigsById) -> list[JsonObject]:
        return [row | {"scope": configs[row["id"]]["scope"]} for row in super()._build_rows(client, configs)]


async def _list_members(client: ScopedClient, category_id: str) -> dict[str, str]:
    """Return the entity id of each registry entry that has the category, by entry id."""
    entries = await client.api.registries.list_entity_entries()
    return {
        entry["id"]: entry["entity_id"] for entry in entries if category_id in entry["categories"].values()
    }
