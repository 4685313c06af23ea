"""Helpers and zones: storage collections whose items each have an entity."""

from dataclasses import replace
from typing import override

from addon_core.errors import ConflictError, InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.errors import format_yaml_reason
from hass_mcp.editing.handlers.storage_collections import CollectionHandler, ConfigsById
from hass_mcp.editing.identifiers import slugify_title
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem
from hass_mcp.editing.pending import PendingClient, find_unused_id
from hass_mcp.hass.api.collections import StorageCollection
from hass_mcp.hass.models import Entity

HELPER_DOMAINS = (
    "input_boolean",
    "input_button",
    "input_datetime",
    "input_number",
    "input_select",
    "input_text",
    "counter",
    "timer",
    "schedule",
    "zone",
)

_NON_CONFIG_ATTRIBUTES = ("editable", "friendly_name")


class HelperHandler(CollectionHandler):
    """The helpers of one domain. A helper that is defined in YAML has an entity but no collection item."""

    def __init__(self, domain: str) -> None:
        super().__init__(domain, StorageCollection.for_helper(domain))

    @override
    async def plan_save(
        self, client: ScopedClient, item: ConfigItem | None, config: JsonObject, *, dry_run: bool
    ) -> ChangePlan:
        if item and item.config.get("mode") == "password" and config.get("mode", "password") != "password":
            raise InvalidInputError(
                "A mode other than password would reveal the hidden secret. Change it in Home Assistant."
            )
        key, body = next(iter(config.items()), ("", None))
        if not isinstance(body, dict) or key == "duration":
            return await super().plan_save(client, item, config, dry_run=dry_run)

        # `config` was copied from configuration.yaml with its key, which copied automations use as the id.
        if len(config) > 1:
            raise InvalidInputError(f"config has {len(config)} entries. Save one {self.name} at a time.")
        if item:
            return await super().plan_save(client, item, body, dry_run=dry_run)
        is_in_use = key in self._get_entities_by_item_id(client) or client.find_entity(f"{self.name}.{key}")
        if is_in_use or key != slugify_title(key):
            raise ConflictError(f"The id {key[:60]} is taken or not valid. Pass only the fields below it.")
        plan = await super().plan_save(client, None, {"name": key} | body, dry_run=dry_run)
        return replace(plan, edits=[replace(plan.edits[0], id=key)])

    @override
    def predict_id(self, client: PendingClient, edit: ConfigEdit) -> str | None:
        entities = self._get_entities_by_item_id(client)
        base_id = slugify_title((edit.after or {})["name"]) or self.name
        return find_unused_id(
            base_id, lambda item_id: item_id in entities or client.find_entity(f"{self.name}.{item_id}")
        )

    @override
    def project_edit(self, client: PendingClient, edit: ConfigEdit) -> None:
        if edit.before is None:
            client.add_item_entity(edit, f"{self.name}.{edit.id}")
        else:
            client.update_item_entity(edit, self._get_entities_by_item_id(client).get(edit.id))

    @override
    async def describe_saved(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject:
        await client.refresh_mirror()
        entity = self._get_entities_by_item_id(client).get(edit.id)
        if entity is None:
            return {"loaded": False, "config": edit.after}
        return {"entity_id": entity.id, "loaded": True, "config": edit.after}

    @override
    def _build_update(self, before: JsonObject, after: JsonObject) -> JsonObject:
        """Return `after`: an update replaces all fields of a helper."""
        return after

    @override
    def _build_rows(self, client: ScopedClient, configs: ConfigsById) -> list[JsonObject]:
        rows = {row["id"]: row for row in super()._build_rows(client, configs)}
        for item_id, entity in self._get_entities_by_item_id(client).items():
            row = rows.setdefault(item_id, {"id": item_id, "name": entity.name, "editable": False})
            row["entity_id"] = entity.id
        return list(rows.values())

    @override
    def _build_read_only_item(
        self, client: ScopedClient, row: JsonObject, configs: ConfigsById
    ) -> ConfigItem:
        entity = client.get_entity(row["entity_id"])
        fields = {key: value for key, value in entity.attributes.items() if key not in _NON_CONFIG_ATTRIBUTES}
        reason = format_yaml_reason(entity.id)
        if entity.id == "zone.home":
            reason = "The home zone is set under Settings > System > General."
        return ConfigItem(row["id"], {"name": entity.name} | fields, entity.id, reason)

    def _get_entities_by_item_id(self, client: ScopedClient) -> dict[str, Entity]:
        return {
            entity.entry.unique_id if entity.entry else entity.id: entity
            for entity in client.get_entities(self.name)
            if not entity.attributes.get("restored")
        }
