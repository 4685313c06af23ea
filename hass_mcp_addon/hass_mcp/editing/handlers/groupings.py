"""Areas, floors and labels."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, override

from addon_core.errors import ConflictError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.handlers.registries import DEVICE_HANDLER, ENTITY_HANDLER
from hass_mcp.editing.handlers.storage_collections import UNORDERED_LIST_KEYS, CollectionHandler
from hass_mcp.editing.identifiers import slugify_title
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem, Referrer
from hass_mcp.editing.pending import PendingClient, find_unused_id
from hass_mcp.hass.api.collections import StorageCollection
from hass_mcp.hass.models import Grouping
from hass_mcp.matching.areas import find_grouping
from hass_mcp.validation.references import validate_references

_MAX_LISTED_ASSIGNMENTS = 20


class GroupingHandler(CollectionHandler):
    """A registry whose entries are assigned to other items. A deletion also removes the assignments."""

    def __init__(self, registry_type: str) -> None:
        super().__init__(registry_type, StorageCollection.for_registry(registry_type))
        self.reference_keys = frozenset({registry_type, f"{registry_type}_id"})

    @override
    async def plan_save(
        self, client: ScopedClient, item: ConfigItem | None, config: JsonObject, *, dry_run: bool
    ) -> ChangePlan:
        plan = await super().plan_save(client, item, self._resolve_names(client, config), dry_run=dry_run)
        [edit] = plan.edits
        plan.warnings += validate_references(client, _omit_key(edit.after or {}, "floor_id"), edit.before)
        return plan

    @override
    async def plan_delete(self, client: ScopedClient, item: ConfigItem) -> ChangePlan:
        plan = await super().plan_delete(client, item)
        # Home Assistant would remove the assignments itself, but then an undo could not restore them.
        if unassignments := await self._plan_unassignments(client, item.id):
            plan.edits = unassignments + plan.edits
            plan.reply_fields["unassigned"] = {
                "total": len(unassignments),
                "first": [str(edit) for edit in unassignments[:_MAX_LISTED_ASSIGNMENTS]],
            }
        return plan

    @override
    def predict_id(self, client: PendingClient, edit: ConfigEdit) -> str | None:
        base_id = slugify_title((edit.after or {})["name"]) or self.name
        return find_unused_id(base_id, client.get_groupings(self.name).get)

    @override
    def project_edit(self, client: PendingClient, edit: ConfigEdit) -> None:
        grouping = None
        if edit.after is not None:
            grouping = Grouping.parse(
                self.name, {"floor_id": None} | edit.after | {f"{self.name}_id": edit.id}
            )
        client.pending_groupings[self.name][edit.id] = grouping

    @override
    async def check_undo(
        self, client: ScopedClient, edit: ConfigEdit, undo_edits: Sequence[ConfigEdit]
    ) -> None:
        """Refuse to delete an entry that was assigned after its creation."""
        if edit.after is not None:
            return
        reverted_keys = {undo_edit.key for undo_edit in undo_edits}
        # An entity that the undo renames is still listed under its later id.
        reverted_keys |= {
            (undo_edit.kind, entity_id)
            for undo_edit in undo_edits
            if undo_edit.kind == ENTITY_HANDLER.name
            and (entity_id := ENTITY_HANDLER.get_replaced_entity_id(undo_edit))
        }
        unassignments = await self._plan_unassignments(client, edit.id)
        assigned = [str(lost_edit) for lost_edit in unassignments if lost_edit.key not in reverted_keys]
        if assigned:
            raise ConflictError(
                f"The {edit} has been assigned since this change, and an undo would lose the assignments. "
                "delete_config removes it in a way that can be undone.",
                assigned=assigned[:_MAX_LISTED_ASSIGNMENTS],
            )

    @abstractmethod
    async def _plan_unassignments(self, client: ScopedClient, grouping_id: str) -> list[ConfigEdit]:
        """Return the edits that remove `grouping_id` from every item that has it."""

    def _resolve_names(self, client: ScopedClient, config: JsonObject) -> JsonObject:
        """Return a copy of `config` with ids for names, and a list for a single alias or label."""
        config = dict(config)
        for key in UNORDERED_LIST_KEYS:
            if _is_nonempty_string(config.get(key)):
                config[key] = [config[key]]
        if isinstance(config.get("labels"), list):
            config["labels"] = [find_grouping(client, "label", str(label)).id for label in config["labels"]]
        return config


class AreaHandler(GroupingHandler):
    """Areas, which are assigned to entities and devices."""

    def __init__(self) -> None:
        super().__init__("area")

    @override
    async def list_referrers(self, client: ScopedClient) -> list[Referrer]:
        """An area refers to its temperature and humidity sensors."""
        areas = await self.load_all(client)
        return [Referrer(self.name, area_id, area["name"], area) for area_id, area in areas.items()]

    @override
    async def _plan_unassignments(self, client: ScopedClient, grouping_id: str) -> list[ConfigEdit]:
        return await _plan_registry_unassignments(client, "area_id", grouping_id)

    @override
    def _resolve_names(self, client: ScopedClient, config: JsonObject) -> JsonObject:
        config = super()._resolve_names(client, config)
        floor = config.pop("floor", None) or config.get("floor_id")
        if _is_nonempty_string(floor):
            config["floor_id"] = find_grouping(client, "floor", str(floor)).id
        return config


AREA_HANDLER = AreaHandler()


class FloorHandler(GroupingHandler):
    """Floors, which are assigned to areas."""

    def __init__(self) -> None:
        super().__init__("floor")

    @override
    async def _plan_unassignments(self, client: ScopedClient, grouping_id: str) -> list[ConfigEdit]:
        return await _plan_area_unassignments(client, "floor_id", grouping_id)


class LabelHandler(GroupingHandler):
    """Labels, which are assigned to entities, devices and areas."""

    def __init__(self) -> None:
        super().__init__("label")

    @override
    async def _plan_unassignments(self, client: ScopedClient, grouping_id: str) -> list[ConfigEdit]:
        edits = await _plan_registry_unassignments(client, "labels", grouping_id)
        return edits + await _plan_area_unassignments(client, "labels", grouping_id)


async def _plan_registry_unassignments(client: ScopedClient, key: str, grouping_id: str) -> list[ConfigEdit]:
    registries = (
        (ENTITY_HANDLER, "entity_id", await ENTITY_HANDLER.list_entries(client)),
        (DEVICE_HANDLER, "id", await DEVICE_HANDLER.list_entries(client)),
    )
    edits = []
    for handler, id_key, entries in registries:
        for entry in entries:
            if values := _remove_assignment(entry.get(key), grouping_id):
                old_value, new_value = values
                edits.append(handler.create_edit(entry[id_key], entry | {key: old_value}, {key: new_value}))
    return edits


async def _plan_area_unassignments(client: ScopedClient, key: str, grouping_id: str) -> list[ConfigEdit]:
    edits = []
    for area_id, area in (await AREA_HANDLER.load_all(client)).items():
        if values := _remove_assignment(area.get(key), grouping_id):
            _, new_value = values
            after = _omit_key(area, key)
            if new_value:
                after[key] = new_value
            edits.append(ConfigEdit(AREA_HANDLER.name, area_id, area, after))
    return edits


def _remove_assignment(value: Any, grouping_id: str) -> tuple[Any, Any] | None:
    """Return a field's value with and without `grouping_id`, or `None` if the field does not have it."""
    if value == grouping_id:
        return value, None
    if isinstance(value, list) and grouping_id in value:
        return sorted(value), sorted(set(value) - {grouping_id})
    return None


def _is_nonempty_string(value: Any) -> bool:
    return isinstance(value, str) and value != ""


def _omit_key(config: JsonObject, omitted_key: str) -> JsonObject:
    return {key: value for key, value in config.items() if key != omitted_key}
