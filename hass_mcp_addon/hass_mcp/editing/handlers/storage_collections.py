"""The base handler for items with the commands list, create, update and delete."""

import re
from dataclasses import replace
from typing import override

from addon_core.errors import ConflictError, InvalidInputError
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.errors import format_yaml_reason, make_later_edit_error
from hass_mcp.editing.handlers.base import ConfigHandler
from hass_mcp.editing.identifiers import select_row
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem, SaveResult
from hass_mcp.editing.pending import overlay_configs
from hass_mcp.hass.api.collections import StorageCollection

type ConfigsById = dict[str, JsonObject]

UNORDERED_LIST_KEYS = ("aliases", "labels")

_METADATA_KEYS = frozenset({"created_at", "modified_at"})
_LISTED_KEYS = ("aliases", "floor_id")


class CollectionHandler(ConfigHandler):
    """The items of one storage collection. A save retains omitted fields, and `null` clears a field."""

    is_public = True
    _title_key = "name"

    def __init__(self, name: str, collection: StorageCollection) -> None:
        self.name = name
        self._collection = collection

    async def load_all(self, client: ScopedClient) -> ConfigsById:
        """Return the configuration of every item."""
        items = await client.api.collections.list_items(self._collection)
        configs = {self._get_item_id(item): self._extract_config(item) for item in items}
        return overlay_configs(client, self.name, configs)

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        if not item_id:
            return None
        return (await self.load_all(client)).get(item_id)

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        if edit.after is None:
            await client.api.collections.delete_item(self._collection, edit.id)
            return SaveResult(edit)
        if edit.before is None:
            item = await self._create_item(client, edit.id, edit.after)
        else:
            fields = self._build_update(edit.before, edit.after)
            item = await client.api.collections.update_item(self._collection, edit.id, fields)
        stored_config = self._extract_config(item)
        stored_edit = replace(edit, id=self._get_item_id(item), after=stored_config)
        uncleared_keys = [
            key for key in edit.before or () if key not in edit.after and stored_config.get(key)
        ]
        if uncleared_keys:
            return SaveResult(stored_edit, f"Home Assistant keeps a value for {', '.join(uncleared_keys)}.")
        return SaveResult(stored_edit)

    @override
    async def plan_inverse(
        self, client: ScopedClient, edit: ConfigEdit, *, is_finished: bool
    ) -> ConfigEdit | None:
        configs = await self.load_all(client)
        item_id = edit.id or self._find_same_title(configs, edit.after or {}) or ""
        current = configs.get(item_id)
        if current == edit.before:
            return None
        if current != edit.after and (is_finished or not _is_result_of(edit, current)):
            raise make_later_edit_error(edit)
        return ConfigEdit(edit.kind, item_id, current, edit.before)

    @override
    async def list_items(self, client: ScopedClient) -> list[JsonObject]:
        return self._build_rows(client, await self.load_all(client))

    @override
    async def find_item(self, client: ScopedClient, identifier: str) -> ConfigItem:
        configs = await self.load_all(client)
        row = select_row(self.name, self._build_rows(client, configs), identifier)
        if row.get("editable", True):
            return ConfigItem(row["id"], configs[row["id"]], row.get("entity_id"))
        return self._build_read_only_item(client, row, configs)

    @override
    async def plan_save(
        self, client: ScopedClient, item: ConfigItem | None, config: JsonObject, *, dry_run: bool
    ) -> ChangePlan:
        fields = {self._get_writable_key(key): value for key, value in config.items() if key != "id"}
        # These two would override the fields of the WebSocket command that carries them.
        id_argument = self._collection.id_argument
        if "type" in fields or (id_argument in fields and id_argument != self._collection.id_key):
            raise InvalidInputError(f"The {self.name} has no field type or {id_argument}.")
        before = item.config if item else None
        after = self._extract_config((before or {}) | fields)
        title = after.get(self._title_key)
        if not isinstance(title, str) or not title.strip():
            raise InvalidInputError(f"The {self.name} needs {self._title_key}, as a string.")
        if not item and (existing_id := self._find_same_title(await self.load_all(client), after)):
            raise ConflictError(
                f"The {self.name} {existing_id} has the same {self._title_key}. To change it, pass its id."
            )
        plan = ChangePlan(title, [ConfigEdit(self.name, item.id if item else "", before, after)])
        if dry_run:
            plan.warnings.append(f"Home Assistant validates the fields of the {self.name} only on saving.")
        return plan

    @override
    async def describe_saved(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject:
        return {"config": edit.after}

    def _get_item_id(self, item: JsonObject) -> str:
        return str(item[self._collection.id_key])

    def _get_writable_key(self, listed_key: str) -> str:
        """Return the name that `create` and `update` use for a field of `list`."""
        return listed_key

    def _extract_config(self, item: JsonObject) -> JsonObject:
        """Omit metadata and empty fields, so that a cleared field equals one that was never set."""
        config = {}
        for key, value in item.items():
            if value in (None, []) or key == self._collection.id_key or key in _METADATA_KEYS:
                continue
            if key in UNORDERED_LIST_KEYS and isinstance(value, list):
                config[key] = sorted(value, key=str)
            else:
                config[self._get_writable_key(key)] = value
        return config

    async def _create_item(self, client: ScopedClient, requested_id: str, config: JsonObject) -> JsonObject:
        api = client.api.collections
        name = config.get("name")
        if not requested_id or name is None or re.sub("[ -]", "_", name.lower()) == requested_id:
            return await api.create_item(self._collection, config)
        # Home Assistant derives the id from the name, so `requested_id` is the initial name.
        item = await api.create_item(self._collection, config | {"name": requested_id})
        return await api.update_item(self._collection, self._get_item_id(item), config)

    def _build_update(self, before: JsonObject, after: JsonObject) -> JsonObject:
        """Return `after` with an empty value for each removed field, which `update` would retain."""
        removed_keys = [key for key in before if key not in after]
        return {key: [] if key in UNORDERED_LIST_KEYS else None for key in removed_keys} | after

    def _find_same_title(self, configs: ConfigsById, config: JsonObject) -> str | None:
        title_key = make_lookup_key(str(config.get(self._title_key)))
        for item_id, existing_config in configs.items():
            if make_lookup_key(str(existing_config[self._title_key])) == title_key:
                return item_id
        return None

    def _build_rows(self, client: ScopedClient, configs: ConfigsById) -> list[JsonObject]:
        return [
            {"id": item_id, "name": config[self._title_key]}
            | {key: config[key] for key in _LISTED_KEYS if key in config}
            for item_id, config in configs.items()
        ]

    def _build_read_only_item(
        self, client: ScopedClient, row: JsonObject, configs: ConfigsById
    ) -> ConfigItem:
        return ConfigItem(row["id"], configs[row["id"]], read_only_reason=format_yaml_reason(row["name"]))


def _is_result_of(edit: ConfigEdit, current: JsonObject | None) -> bool:
    """Return whether Home Assistant may have stored `current` for the unfinished `edit`.

    It adds defaults and stores `00:05:00` as `0:05:00`. `_create_item` may have set only the initial name.
    """
    if current is None or edit.after is None:
        return False
    for key, value in edit.after.items():
        accepted_values = [value, str(value).removeprefix("0")]
        if key == "name":
            accepted_values.append(edit.id)
        if current.get(key) not in accepted_values:
            return False
    return True
