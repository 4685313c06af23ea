"""Entity and device registry entries."""

from dataclasses import replace
from typing import override

from addon_core.entity_ids import is_valid_entity_id
from addon_core.errors import ConflictError, InvalidInputError, NotFoundError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.errors import make_later_edit_error
from hass_mcp.editing.handlers.base import ConfigHandler
from hass_mcp.editing.models import ConfigEdit, SaveResult
from hass_mcp.editing.pending import PendingClient, get_pending_edits, is_new_entity
from hass_mcp.hass.api.registries import ASSIST, get_config_entry_ids
from hass_mcp.hass.errors import RequestRejectedError

ENTRY_ID_KEY = "entry_id"
"""The key in an entity edit's metadata of its registry entry's id, which is `None` without an entry."""

_RENAME_TIMEOUT = 5
_REMOVAL_KEYS = (
    "name",
    "name_by_user",
    "aliases",
    "area_id",
    "labels",
    "platform",
    "config_entry_id",
    "config_entries",
)
_PENDING_ENTRY_ID = "pending"
_PENDING_ENTRY: JsonObject = {
    "id": _PENDING_ENTRY_ID,
    "aliases": [],
    "labels": [],
    "categories": {},
    **dict.fromkeys(
        ("name", "area_id", "device_id", "icon", "device_class", "hidden_by", "disabled_by", "exposed")
    ),
}
"""The entry of an entity that an earlier edit of the same transaction creates."""


class RegistryEntryHandler(ConfigHandler):
    """An edit contains only the fields that it changes, so a later edit of another never blocks its undo."""

    def create_edit(self, item_id: str, entry: JsonObject, fields: JsonObject) -> ConfigEdit:
        """Return the edit that sets those of `fields` that differ from `entry`."""
        after = {key: value for key, value in fields.items() if entry[key] != value}
        return ConfigEdit(self.name, item_id, {key: entry[key] for key in after}, after)

    def create_removal(self, item_id: str, entry: JsonObject) -> ConfigEdit:
        """Return the edit that removes `entry`. It records the user's settings, but cannot be reverted."""
        return ConfigEdit(
            self.name, item_id, {key: entry[key] for key in _REMOVAL_KEYS if entry.get(key)}, None
        )

    @override
    def project_edit(self, client: PendingClient, edit: ConfigEdit) -> None:
        if edit.after is None:
            raise InvalidInputError("A removal cannot be rolled back. Call update_entity separately.")

    @override
    def merge_edits(self, first: ConfigEdit, second: ConfigEdit) -> ConfigEdit:
        after = (first.after or {}) | (second.after or {})
        before = (second.before or {}) | (first.before or {})
        return replace(first, before={key: before[key] for key in after}, after=after)

    def _overlay_entries(
        self, client: ScopedClient, entries: list[JsonObject], id_key: str
    ) -> list[JsonObject]:
        """Return `entries` with sorted labels, as they are after the pending edits."""
        pending_fields = {edit.id: edit.after or {} for edit in get_pending_edits(client, self.name).values()}
        return [_sort_labels(entry) | pending_fields.get(entry[id_key], {}) for entry in entries]

    @override
    async def load_current(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject | None:
        entry = await self.load(client, edit.id)
        if entry is None:
            return None
        return _select_edited_fields(edit, entry)

    @override
    async def plan_inverse(
        self, client: ScopedClient, edit: ConfigEdit, *, is_finished: bool
    ) -> ConfigEdit | None:
        current = await self.load_current(client, edit)
        if edit.after is None and current is None:
            raise ConflictError(
                f"Home Assistant cannot restore the removed {edit}. list_changes shows its settings."
            )
        if edit.after is None:
            return None
        before = edit.before or {}
        after = edit.after
        if current is None or any(
            value not in (before[key], after.get(key)) for key, value in current.items()
        ):
            raise make_later_edit_error(edit)
        if current == before:
            return None
        return replace(edit, before=current, after=before)


class EntityHandler(RegistryEntryHandler):
    """An entity's registry entry plus `exposed`. Without an entry, it has only `entity_id` and `exposed`."""

    name = "entity"

    @override
    def create_edit(self, item_id: str, entry: JsonObject, fields: JsonObject) -> ConfigEdit:
        edit = super().create_edit(item_id, entry, fields)
        if self.get_replaced_entity_id(edit):
            # Distinguishes a renamed entity from a later one with its old id.
            entry_id = {"id": entry["id"]}
            edit = replace(edit, before=(edit.before or {}) | entry_id, after=(edit.after or {}) | entry_id)
        return replace(edit, metadata={ENTRY_ID_KEY: entry.get("id")})

    @override
    async def plan_inverse(
        self, client: ScopedClient, edit: ConfigEdit, *, is_finished: bool
    ) -> ConfigEdit | None:
        """Follow the registry entry, whose entity id may have changed and passed to another entity."""
        if edit.metadata.get(ENTRY_ID_KEY) == _PENDING_ENTRY_ID:  # The same undo deletes the entity.
            return None
        if ENTRY_ID_KEY in edit.metadata and not self.get_replaced_entity_id(edit):
            edit = replace(edit, id=await self._find_current_entity_id(client, edit))
        return await super().plan_inverse(client, edit, is_finished=is_finished)

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        pending_edits = get_pending_edits(client, self.name)
        if edit := pending_edits.get(item_id):
            entry = await self._load_stored(client, edit.id)
            return entry and entry | (edit.after or {})
        if any(edit.id == item_id for edit in pending_edits.values()):  # A pending edit renames it.
            return None
        return await self._load_stored(client, item_id)

    async def list_entries(self, client: ScopedClient) -> list[JsonObject]:
        """Return all entity registry entries, without their aliases and exposure."""
        return self._overlay_entries(client, await client.api.registries.list_entity_entries(), "entity_id")

    @override
    def project_edit(self, client: PendingClient, edit: ConfigEdit) -> None:
        super().project_edit(client, edit)
        fields = edit.after or {}
        if (entity := client.find_entity(edit.id)) and fields.keys() & {"entity_id", "name"}:
            new_id = fields.get("entity_id", edit.id)
            attributes = entity.attributes | {"friendly_name": fields.get("name") or entity.name}
            client.pending_entities[edit.id] = None
            client.pending_entities[new_id] = replace(entity, id=new_id, attributes=attributes)

    @override
    async def rebase_edit(self, client: ScopedClient, edit: ConfigEdit) -> ConfigEdit:
        if edit.metadata.get(ENTRY_ID_KEY) != _PENDING_ENTRY_ID:
            return edit
        entry = await self.load(client, edit.id)
        if entry is None or "id" not in entry:
            raise NotFoundError(f"The new entity {edit.id} has no registry entry.")
        fields = {key: value for key, value in (edit.after or {}).items() if key != "id"}
        if "aliases" in fields:
            fields["aliases"] = list(dict.fromkeys(entry["aliases"] + fields["aliases"]))
        return self.create_edit(edit.id, entry, fields)

    async def _load_stored(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        if not is_valid_entity_id(item_id):
            return None
        if is_new_entity(client, item_id):
            return _PENDING_ENTRY | {"entity_id": item_id}
        entries = await client.api.registries.get_entity_entries([item_id])
        if item_id not in entries:
            raise RequestRejectedError(
                f"Home Assistant cannot serialize the registry entry of {item_id}, so it cannot be read or "
                "edited. That is a fault of its integration; Home Assistant's log has the details.",
                "unserializable",
            )
        if entry := entries[item_id]:
            is_exposed = bool(entry["options"].get(ASSIST, {}).get("should_expose"))
            return _sort_labels(entry) | {"exposed": is_exposed}
        if not client.find_entity(item_id):
            return None
        return {"entity_id": item_id, "exposed": await client.api.registries.is_exposed(item_id)}

    @override
    async def load_current(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject | None:
        if not (edit.before and edit.after and "id" in edit.before):
            return await super().load_current(client, edit)
        # A rename: the entry is under either entity id.
        for entity_id in (edit.before["entity_id"], edit.after["entity_id"]):
            entry = await self.load(client, entity_id)
            if entry and entry.get("id") == edit.before["id"]:
                return _select_edited_fields(edit, entry)
        return None

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        if edit.after is None:
            await client.api.core_config.remove_entity(edit.id)
            return SaveResult(edit)
        fields = _get_changed_fields(edit)
        old_id = self.get_replaced_entity_id(edit) or edit.id
        new_id = fields.pop("entity_id", old_id)
        is_exposed = fields.pop("exposed", None)
        if new_id != old_id:
            fields["new_entity_id"] = new_id
        if "categories" in fields:  # The command retains the scopes that it is not given.
            fields["categories"] = dict.fromkeys((edit.before or {})["categories"]) | fields["categories"]
        if fields:
            await client.api.registries.update_entity_entry(old_id, fields)
        has_state = client.find_entity(old_id) or client.find_entity(new_id)
        if is_exposed is not None:
            await client.api.registries.set_exposure(new_id, exposed=is_exposed)
            client.invalidate_exposure()  # No event reports this for an entity without a registry entry.
        if new_id != old_id and has_state and not fields.get("disabled_by"):
            await client.wait_until(lambda: client.find_entity(new_id), _RENAME_TIMEOUT)
        return SaveResult(replace(edit, after=await self.load_current(client, edit)))

    @override
    def get_replaced_entity_id(self, edit: ConfigEdit) -> str | None:
        return (edit.before or {}).get("entity_id")

    async def _find_current_entity_id(self, client: ScopedClient, edit: ConfigEdit) -> str:
        entry_id = edit.metadata[ENTRY_ID_KEY]
        current = await self.load(client, edit.id)
        if current and current.get("id") == entry_id:
            return edit.id
        for entry in await client.api.registries.list_entity_entries():
            if entry["id"] == entry_id:
                return str(entry["entity_id"])
        raise ConflictError(f"The entity that was {edit.id} at the time of this change no longer exists.")


class DeviceHandler(RegistryEntryHandler):
    """A device's registry entry."""

    name = "device"

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        return next((entry for entry in await self.list_entries(client) if entry["id"] == item_id), None)

    async def list_entries(self, client: ScopedClient) -> list[JsonObject]:
        """Return all device registry entries."""
        return self._overlay_entries(client, await client.api.registries.list_device_entries(), "id")

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        if edit.after is None:
            await client.api.registries.remove_device_entry(edit.id, get_config_entry_ids(edit.before or {}))
            return SaveResult(edit)
        entry = await client.api.registries.update_device_entry(edit.id, _get_changed_fields(edit))
        return SaveResult(replace(edit, after=_select_edited_fields(edit, _sort_labels(entry))))


ENTITY_HANDLER = EntityHandler()
DEVICE_HANDLER = DeviceHandler()


def _select_edited_fields(edit: ConfigEdit, entry: JsonObject) -> JsonObject:
    return {key: entry.get(key) for key in edit.before or ()}


def _get_changed_fields(edit: ConfigEdit) -> JsonObject:
    before = edit.before or {}
    fields = {key: value for key, value in (edit.after or {}).items() if before[key] != value}
    # An undo may restore `integration`, which the commands reject.
    return fields | {key: "user" for key in ("hidden_by", "disabled_by") if fields.get(key)}


def _sort_labels(entry: JsonObject) -> JsonObject:
    return entry | {"labels": sorted(entry["labels"])}
