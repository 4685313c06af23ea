"""Automations and the base of scripts and scenes: edited in their files, or else through the config API."""

import copy
import re
import time
from dataclasses import replace
from functools import partial
from typing import Any, override

from addon_core.errors import ConflictError, InvalidInputError, NotFoundError
from addon_core.json_tree import JsonObject, transform_tree
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.access.tagged_secrets import find_tagged_secrets
from hass_mcp.configuration.yaml_alignment import is_identical
from hass_mcp.configuration.yaml_index import NAME_ID_PREFIX
from hass_mcp.editing.errors import format_yaml_reason
from hass_mcp.editing.files.drafts import find_definition
from hass_mcp.editing.files.tags import find_new_tags, reject_revealing_tag, remove_tagged_steps
from hass_mcp.editing.files.writer import FILE_WRITER, add_undo_metadata, require_config_files
from hass_mcp.editing.handlers.base import BatchWriter, ConfigHandler
from hass_mcp.editing.identifiers import select_row, slugify_title
from hass_mcp.editing.loaded_items import get_config_id, list_loaded_entities, map_entities_by_item_id
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem, Referrer, SaveResult
from hass_mcp.editing.pending import PendingClient
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity
from hass_mcp.validation.automations import validate_config
from hass_mcp.validation.dangerous_actions import reject_dangerous_config

_RELOAD_TIMEOUT = 5
_CONFIG_ID = re.compile(r"\w[\w .:-]{0,199}")
_CANONICAL_KEYS = {
    "service": "action",
    "actions": "action",
    "platform": "trigger",
    "triggers": "trigger",
    "conditions": "condition",
}


class ConfigApiHandler(ConfigHandler):
    """An entity domain whose items have an `id` field. The config API reaches only `<domain>s.yaml`."""

    is_public = True
    retains_omitted_fields = False
    _title_key = "alias"
    _new_id_pattern = _CONFIG_ID

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        if client.config_files:
            return await self.load_current(client, ConfigEdit(self.name, item_id, None, None))
        if not _CONFIG_ID.fullmatch(item_id):
            return None
        try:
            return await client.api.automation.get_stored_config(self.name, item_id)
        except RequestRejectedError as error:
            if error.reason != "http_500":
                raise
            message = f"Home Assistant cannot read {self.name}s.yaml, perhaps for a !secret in it: {error}"
            raise RequestRejectedError(message, error.reason) from None

    @override
    async def load_current(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject | None:
        if not client.config_files and "file" not in edit.metadata:
            return await self.load(client, edit.id)
        definition = find_definition(await require_config_files(client).get_index(), edit)
        return copy.deepcopy(definition.config) if definition else None

    @override
    def get_batch_writer(self, client: ScopedClient) -> BatchWriter | None:
        return FILE_WRITER if client.config_files else None

    @override
    async def plan_inverse(
        self, client: ScopedClient, edit: ConfigEdit, *, is_finished: bool
    ) -> ConfigEdit | None:
        # A file keeps legacy key names and key order, so an edit of only those is undone too.
        if "file" in edit.metadata and is_identical(await self.load_current(client, edit), edit.after):
            return add_undo_metadata(replace(edit, before=edit.after, after=edit.before), edit)
        inverse_edit = await super().plan_inverse(client, edit, is_finished=is_finished)
        return add_undo_metadata(inverse_edit, edit) if inverse_edit else None

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        if edit.after is None:
            await client.api.automation.delete_config(self.name, edit.id)
            await client.wait_until(lambda: not self._find_entity(client, edit.id), _RELOAD_TIMEOUT)
            return SaveResult(edit)
        old_entity = self._find_entity(client, edit.id)
        old_last_changed = old_entity.last_changed if old_entity else None
        await client.api.automation.save_config(self.name, edit.id, edit.after)
        stored_config = await self.load(client, edit.id)
        if self.is_equivalent(stored_config, edit.after):
            edit = replace(edit, after=stored_config)

        def is_reloaded() -> bool:
            entity = self._find_entity(client, edit.id)
            return entity is not None and entity.is_available and entity.last_changed != old_last_changed

        # The response precedes the reload, which skips unchanged items.
        if self.is_equivalent(edit.before, edit.after) or await client.wait_until(
            is_reloaded, _RELOAD_TIMEOUT
        ):
            return SaveResult(edit)
        return SaveResult(
            edit,
            f"The {edit} was saved but did not load. configuration.yaml needs the line "
            f"`{self.name}: !include {self.name}s.yaml`; if it has that, get_error_log gives the reason.",
        )

    @override
    def is_equivalent(self, first: JsonObject | None, second: JsonObject | None) -> bool:
        """Ignore legacy key names, which Home Assistant replaces when it saves."""
        if first == second:
            return True
        return bool(transform_tree(first, _canonicalize_keys) == transform_tree(second, _canonicalize_keys))

    @override
    async def recover_interrupted_save(self, client: ScopedClient) -> None:
        """Reload: after an aborted request, Home Assistant may have written the file without reloading."""
        await client.api.automation.reload_domain(self.name)

    @override
    async def list_referrers(self, client: ScopedClient) -> list[Referrer]:
        definitions = (await client.config_files.get_index()).definitions if client.config_files else {}
        entities = map_entities_by_item_id(client, self.name)
        referrers = []
        for (kind, item_id), definition in definitions.items():
            if kind == self.name:
                entity = entities.get(item_id)
                name = entity.name if entity else ConfigItem(item_id, definition.config).title
                referrers.append(Referrer(kind, item_id, name, definition.config, entity=entity))
        defined_entities = {referrer.entity for referrer in referrers}
        referrers += [
            Referrer(self.name, get_config_id(entity) or entity.id, entity.name, entity=entity)
            for entity in list_loaded_entities(client, self.name)
            if entity not in defined_entities
        ]
        get_loaded_config = client.api.automation.get_loaded_config
        for referrer in referrers:
            # Only the loaded configuration contains the steps of a blueprint.
            if referrer.entity and (referrer.config is None or "use_blueprint" in referrer.config):
                referrer.load_config = partial(get_loaded_config, referrer.entity)
        return referrers

    @override
    def accepts_tags(self, client: ScopedClient) -> bool:
        return client.config_files is not None

    @override
    async def list_items(self, client: ScopedClient) -> list[JsonObject]:
        return [
            {
                "id": get_config_id(entity) or entity.id,
                "entity_id": entity.id,
                "name": entity.name,
                "state": entity.state,
            }
            for entity in list_loaded_entities(client, self.name)
        ]

    @override
    async def find_item(self, client: ScopedClient, identifier: str) -> ConfigItem:
        try:
            row = select_row(self.name, await self.list_items(client), identifier)
        except NotFoundError:
            unloaded_config = await self.load(client, identifier)
            if unloaded_config is None:
                raise
            return ConfigItem(identifier, unloaded_config)
        entity = client.get_entity(row["entity_id"])
        item_id = row["id"]
        if (
            map_entities_by_item_id(client, self.name).get(NAME_ID_PREFIX + entity.name) is entity
            and client.config_files
        ):
            item_id = NAME_ID_PREFIX + entity.name
        read_only_reason = _get_read_only_reason(entity)
        try:
            if (stored_config := await self.load(client, item_id)) is not None:
                return ConfigItem(item_id, stored_config, entity.id)
        except RequestRejectedError as error:
            if error.reason != "http_500":
                raise
            read_only_reason = f"{error} Set HASS_CONFIG_DIR to edit the file in place."
        loaded_config = await client.api.automation.get_loaded_config(entity)
        secrets = await find_tagged_secrets(client, entity, loaded_config)
        return ConfigItem(row["id"], secrets.redact_values(loaded_config), entity.id, read_only_reason)

    @override
    async def plan_save(
        self, client: ScopedClient, item: ConfigItem | None, config: JsonObject, *, dry_run: bool
    ) -> ChangePlan:
        config = dict(self._normalize_config(config))
        requested_id = str(config.pop("id", None) or "")
        title = str(config.get(self._title_key) or "")
        if item:
            item_id = item.id
            before = item.config
            warnings = await self._validate_config(client, config, before, set())
        else:
            item_id = await self._allocate_id(client, requested_id, title)
            before = None
            entity_id = f"{self.name}.{self._predict_object_id(item_id, title)}"
            warnings = await self._validate_config(client, config, None, {entity_id})
            if any(entity.name == title for entity in client.get_entities(self.name)):
                warnings.append(f"Another {self.name} has the same name. To replace one, pass its id.")
        edit = ConfigEdit(self.name, item_id, before, self._build_stored_config(item_id, config, before))
        return ChangePlan(title, [edit], warnings)

    @override
    def project_edit(self, client: PendingClient, edit: ConfigEdit) -> None:
        if edit.before is None:
            title = str((edit.after or {}).get(self._title_key) or "")
            object_id = self._predict_object_id(edit.id, title) or f"{self.name}_{edit.id}"
            client.add_item_entity(edit, f"{self.name}.{object_id}")
        else:
            client.update_item_entity(edit, self._find_entity(client, edit.id))

    @override
    async def describe_saved(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject:
        entity = self._find_entity(client, edit.id)
        if entity is None:
            return {"loaded": False}
        return self._describe_entity(entity)

    def _describe_entity(self, entity: Entity) -> JsonObject:
        return {"entity_id": entity.id, "loaded": entity.is_available}

    def _normalize_config(self, config: JsonObject) -> JsonObject:
        return config

    async def _validate_config(
        self, client: ScopedClient, config: JsonObject, before: JsonObject | None, pending_ids: set[str]
    ) -> list[str]:
        if client.config_files:
            for key, tagged_value in find_new_tags(config, before):
                if not tagged_value.startswith("!secret "):
                    raise InvalidInputError(
                        f"save_config cannot add {tagged_value[:80]!r}. Put the value here."
                    )
                reject_revealing_tag(client, key, tagged_value)
            if (untagged_config := remove_tagged_steps(config)) != config:
                reject_dangerous_config(client, self.name, config, config, before)
                config = untagged_config
        return await validate_config(client, self.name, config, before, pending_entity_ids=pending_ids)

    def _build_stored_config(self, item_id: str, config: JsonObject, before: JsonObject | None) -> JsonObject:
        if before is None:
            return {"id": item_id} | config
        return {key: before[key] for key in before.keys() & {"id"}} | config

    def _generate_id(self, title: str) -> str:
        return str(time.time_ns() // 10**6)  # Home Assistant's editor also uses milliseconds.

    def _predict_object_id(self, item_id: str, title: str) -> str:
        return slugify_title(title)

    def _find_entity(self, client: ScopedClient, item_id: str) -> Entity | None:
        return map_entities_by_item_id(client, self.name).get(item_id)

    async def _allocate_id(self, client: ScopedClient, requested_id: str, title: str) -> str:
        if not requested_id:
            base_id = self._generate_id(title)
            candidate_id = base_id
            suffix = 1
            while await self._is_id_in_use(client, candidate_id):
                suffix += 1
                candidate_id = f"{base_id}_{suffix}"
            return candidate_id
        if not self._new_id_pattern.fullmatch(requested_id) or requested_id.startswith(NAME_ID_PREFIX):
            raise InvalidInputError(
                f"{requested_id[:60]!r} is not a valid id. Use a-z, 0-9 and _, or leave it out."
            )
        if await self._is_id_in_use(client, requested_id):
            raise ConflictError(
                f"The {self.name} {requested_id} exists. To replace it, pass it as the argument id; "
                "to create another, remove id from config."
            )
        return requested_id

    async def _is_id_in_use(self, client: ScopedClient, item_id: str) -> bool:
        if self._find_entity(client, item_id) or item_id in client.services.get(self.name, ()):
            return True
        return await self.load(client, item_id) is not None


class AutomationHandler(ConfigApiHandler):
    """Automations."""

    name = "automation"

    @override
    def _describe_entity(self, entity: Entity) -> JsonObject:
        fields = super()._describe_entity(entity)
        if entity.state == "off":
            fields["note"] = "It is turned off, so its triggers are ignored."
        return fields


def _get_read_only_reason(entity: Entity) -> str:
    if entity.entry and entity.entry.config_entry_id:
        return f"{entity.id} belongs to the integration {entity.entry.platform}. Edit it there."
    return format_yaml_reason(entity.id)


def _canonicalize_keys(node: Any) -> Any:
    if isinstance(node, dict):
        return {_CANONICAL_KEYS.get(key, key): value for key, value in node.items()}
    return node
