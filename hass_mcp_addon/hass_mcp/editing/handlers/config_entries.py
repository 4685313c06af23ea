"""The helpers whose references to entities are searched and rewritten."""

from dataclasses import replace
from functools import partial
from typing import override

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.errors import format_yaml_reason
from hass_mcp.editing.handlers.base import ConfigHandler
from hass_mcp.editing.handlers.flow_helpers import FlowHelperHandler
from hass_mcp.editing.handlers.yaml_sections import list_yaml_group_members
from hass_mcp.editing.models import ConfigEdit, Referrer, SaveResult
from hass_mcp.hass.api.flows import FlowType
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity

_MULTI_SOURCE_PLATFORMS = ("template", "min_max")
"""Home Assistant follows a rename only in helpers that have a single source entity."""


class HelperOptionsHandler(ConfigHandler):
    """The options of a helper with several source entities. The id is its config entry id."""

    name = "helper"

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        async with client.api.flows.open_flow(FlowType.OPTIONS, item_id) as form:
            return _get_suggested_values(form["data_schema"])

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        async with client.api.flows.open_flow(FlowType.OPTIONS, edit.id) as form:
            result = await client.api.flows.submit_step(FlowType.OPTIONS, form, edit.after or {})
        if result["type"] != "create_entry":
            raise RequestRejectedError(
                f"Home Assistant rejected the helper's options: {result.get('errors')}", "invalid"
            )
        return SaveResult(replace(edit, after=await self.load(client, edit.id)))

    @override
    async def list_referrers(self, client: ScopedClient) -> list[Referrer]:
        entities_by_entry_id = {
            entry_id: entity for entity in client.get_entities() if (entry_id := _get_helper_entry_id(entity))
        }
        return [
            Referrer(
                self.name,
                entry_id,
                entity.name,
                load_config=partial(self.load, client, entry_id),
                entity=entity,
            )
            for entry_id, entity in entities_by_entry_id.items()
        ]


class GroupHandler(FlowHelperHandler):
    """Groups that were created as helpers. Others are read-only, unless a YAML section covers them."""

    def __init__(self) -> None:
        super().__init__("group")

    @override
    async def load_current(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject | None:
        if _has_only_options(edit):
            return await HelperOptionsHandler().load(client, edit.id)
        return await super().load_current(client, edit)

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        if _has_only_options(edit):
            return await HelperOptionsHandler().save(client, edit)
        return await super().save(client, edit)

    @override
    async def list_referrers(self, client: ScopedClient) -> list[Referrer]:
        yaml_members = await list_yaml_group_members(client)
        return [
            self._create_referrer(entity)
            for entity in client.get_entities()
            if entity.member_ids
            and not _get_helper_entry_id(entity)
            and (
                (entity.entry and entity.entry.config_entry_id) or not yaml_members >= set(entity.member_ids)
            )
        ]

    def _create_referrer(self, group: Entity) -> Referrer:
        referrer = Referrer(self.name, group.id, group.name, {"entities": group.member_ids}, entity=group)
        entry = group.entry
        if entry is None or not entry.config_entry_id:
            referrer.read_only_reason = format_yaml_reason(group.id)
        elif entry.platform == "group":
            referrer.id = entry.config_entry_id
        else:
            referrer.read_only_reason = f"{group.id} belongs to the integration {entry.platform}."
        return referrer


def _has_only_options(edit: ConfigEdit) -> bool:
    """Return whether `edit` has the form of a version 1 change file, without the group's name and type."""
    return edit.before is not None and "name" not in edit.before


def _get_helper_entry_id(entity: Entity) -> str | None:
    """Return the config entry id if `entity` belongs to a helper with several source entities."""
    if entity.entry and entity.entry.platform in _MULTI_SOURCE_PLATFORMS:
        return entity.entry.config_entry_id
    return None


def _get_suggested_values(schema: list[JsonObject]) -> JsonObject:
    """Return a form's current values, including collapsed sections: a submit clears omitted fields."""
    values = {}
    for form_field in schema:
        if "schema" in form_field:
            values[form_field["name"]] = _get_suggested_values(form_field["schema"])
        elif (value := form_field.get("description", {}).get("suggested_value")) is not None:
            values[form_field["name"]] = value
    return values
