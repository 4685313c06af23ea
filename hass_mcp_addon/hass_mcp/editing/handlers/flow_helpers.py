"""Helpers that are config entries, such as `template` and `utility_meter`. The id is the config entry id."""

from dataclasses import replace
from typing import override

from addon_core.errors import ConflictError, InvalidInputError
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from addon_core.redaction import REDACTED
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.errors import make_later_edit_error, make_repeated_edit_error
from hass_mcp.editing.flows import forms
from hass_mcp.editing.flows.entries import back_up_entities, get_entry, group_entities_by_entry
from hass_mcp.editing.flows.forms import MENU_KEY
from hass_mcp.editing.flows.helper_flows import HelperFlow, run_options_flow
from hass_mcp.editing.flows.helper_saving import NewHelperConfig, create_helper, update_helper
from hass_mcp.editing.flows.helper_settings import read_helper_config
from hass_mcp.editing.handlers.base import ConfigHandler
from hass_mcp.editing.handlers.registries import ENTITY_HANDLER
from hass_mcp.editing.identifiers import select_row, slugify_title
from hass_mcp.editing.known_versions import find_changed_fields
from hass_mcp.editing.models import ChangePlan, ConfigEdit, ConfigItem, SaveResult
from hass_mcp.editing.pending import PendingClient, get_pending_edits
from hass_mcp.hass.api.config_entries import ConfigEntry

_ENTITIES_KEY = "entities"
"""The key in a deletion's metadata of the settings of the helper's entities."""
_MULTI_DOMAIN_HELPERS = ("group", "random", "template")
_ENTITY_DOMAINS = {
    "generic_hygrostat": "humidifier",
    "generic_thermostat": "climate",
    **dict.fromkeys(("bayesian", "threshold", "tod", "trend"), "binary_sensor"),
}


class FlowHelperHandler(ConfigHandler):
    """The helpers of one domain. Their fields come from the forms of its flows."""

    is_public = True

    def __init__(self, domain: str) -> None:
        self.name = domain

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        entry = await client.api.config_entries.find_entry(item_id)
        return await read_helper_config(client, entry) if entry else None

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        warnings: list[str] = []
        if edit.after is None:
            await client.api.config_entries.remove_entry(edit.id)
            return SaveResult(edit)
        if edit.before is None:
            entities = edit.metadata.get(_ENTITIES_KEY, {})
            entry_id, warnings = await create_helper(client, self.name, edit.after, entities)
            edit = replace(edit, id=entry_id)
        else:
            await update_helper(client, edit.id, edit.before, edit.after or {})
        stored_edit = replace(edit, after=await self.load_current(client, edit))
        return SaveResult(stored_edit, " ".join(warnings) or None)

    @override
    async def plan_inverse(
        self, client: ScopedClient, edit: ConfigEdit, *, is_finished: bool
    ) -> ConfigEdit | None:
        current = await self.load_current(client, edit)
        # A helper whose deletion was undone has a new id.
        if current is None and (entry_id := await self._find_same(client, edit.after or edit.before or {})):
            edit = replace(edit, id=entry_id)
            current = await self.load_current(client, edit)
        if current == edit.before:
            return None
        if current != edit.after and (is_finished or not _is_partial_result(edit, current)):
            raise make_later_edit_error(edit)
        if edit.before is None:
            return await self._create_deletion(client, edit.id, current)
        return replace(edit, before=current, after=edit.before)

    @override
    async def list_items(self, client: ScopedClient) -> list[JsonObject]:
        entities = group_entities_by_entry(client)
        rows = []
        for entry in await self._list_entries(client):
            row: JsonObject = {"id": entry["entry_id"], "name": entry["title"]}
            if entity_ids := [entity.id for entity in entities.get(entry["entry_id"], ())]:
                row["entity_id"] = entity_ids[0]
            if entry["state"] != "loaded":
                row["state"] = entry["state"]
            rows.append(row)
        return rows

    @override
    async def find_item(self, client: ScopedClient, identifier: str) -> ConfigItem:
        entity = client.find_entity(identifier)
        if entity and entity.entry and entity.entry.platform == self.name:
            identifier = entity.entry.config_entry_id or identifier
        row = select_row(self.name, await self.list_items(client), identifier)
        return ConfigItem(row["id"], await self.load(client, row["id"]) or {}, row.get("entity_id"))

    @override
    async def plan_save(
        self, client: ScopedClient, item: ConfigItem | None, config: JsonObject, *, dry_run: bool
    ) -> ChangePlan:
        values = self._normalize_keys(config)
        name = values.get("name", "unchanged")
        if not isinstance(name, str) or not name.strip():
            raise InvalidInputError(f"The {self.name} needs name, as a string.")
        if item and item.id in get_pending_edits(client, self.name):  # Its forms show only stored values.
            raise make_repeated_edit_error(f"{self.name} {item.title}")
        if item:
            plan = await self._plan_update(client, item, values)
        else:
            plan = await self._plan_creation(client, values)
        edit = plan.edits[-1]
        is_new_name = (edit.after or {}).get("name") != (edit.before or {}).get("name")
        if is_new_name and (other_id := await self._find_same(client, edit.after or {}, edit.id)):
            raise ConflictError(f"The {self.name} {other_id} has the same name. To change it, pass its id.")
        if dry_run:
            plan.warnings.append("Home Assistant checks how the fields combine only on saving.")
        return plan

    @override
    async def plan_delete(self, client: ScopedClient, item: ConfigItem) -> ChangePlan:
        if unknown_names := await self._list_unknown_fields(client, item):
            raise InvalidInputError(
                f"Home Assistant does not reveal {', '.join(unknown_names)} of this {self.name}, so its "
                "deletion cannot be undone. To delete it regardless, call configure_integration with "
                "entry_id, action=remove and confirm=true.",
                entry_id=item.id,
            )
        return ChangePlan(item.title, [await self._create_deletion(client, item.id, item.config)])

    @override
    def project_edit(self, client: PendingClient, edit: ConfigEdit) -> None:
        if edit.after is None:
            for entity in group_entities_by_entry(client).get(edit.id, ()):
                client.update_item_entity(edit, entity)
        elif edit.before is None and (object_id := slugify_title(edit.after.get("name", ""))):
            client.add_item_entity(edit, f"{self._predict_entity_domain(edit.after)}.{object_id}")

    @override
    async def describe_saved(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject:
        await client.refresh_mirror()
        entities = group_entities_by_entry(client).get(edit.id, [])
        if not entities:
            return {"loaded": False}
        fields: JsonObject = {"entity_id": entities[0].id, "state": entities[0].state}
        if len(entities) > 1:
            fields["entity_ids"] = [entity.id for entity in entities]
        return fields

    def _predict_entity_domain(self, config: JsonObject) -> str:
        """No form states the domain. A transaction corrects a wrong prediction, or is rolled back."""
        key = MENU_KEY if self.name in _MULTI_DOMAIN_HELPERS else "target_domain"
        return str(config.get(key) or _ENTITY_DOMAINS.get(self.name, "sensor"))

    def _normalize_keys(self, config: JsonObject) -> JsonObject:
        """Also accept the menu entry under Home Assistant's own keys, such as `group_type`."""
        values = {key: value for key, value in config.items() if key != "id"}
        for key in ("next_step_id", f"{self.name}_{MENU_KEY}"):
            if menu_entry := values.pop(key, None):
                if values.get(MENU_KEY, menu_entry) != menu_entry:
                    values[f"{menu_entry}_{MENU_KEY}"] = values[MENU_KEY]
                values[MENU_KEY] = menu_entry
        return values

    async def _list_entries(self, client: ScopedClient) -> list[ConfigEntry]:
        entries = await client.api.config_entries.list_entries()
        return [entry for entry in entries if entry["domain"] == self.name]

    async def _find_same(self, client: ScopedClient, config: JsonObject, excluded_id: str = "") -> str | None:
        """Return the id of the helper that has the name and the type of `config`."""
        name_key = make_lookup_key(config.get("name", ""))
        for entry in await self._list_entries(client):
            is_candidate = entry["entry_id"] != excluded_id and make_lookup_key(entry["title"]) == name_key
            if is_candidate and (await read_helper_config(client, entry)).get(MENU_KEY) == config.get(
                MENU_KEY
            ):
                return entry["entry_id"]
        return None

    async def _plan_creation(self, client: ScopedClient, values: JsonObject) -> ChangePlan:
        flow = HelperFlow(client, self.name)
        await flow.run(values, "validate")
        after = NewHelperConfig({MENU_KEY: flow.menu_entry} if flow.menu_entry else {})
        if "name" in values:
            after["name"] = values["name"]
        after |= flow.config
        if unknown_keys := values.keys() - after.keys() - forms.list_field_names(flow.schema):
            raise await flow.make_unknown_key_error(min(unknown_keys))
        for field, value in forms.pair_values(flow.schema, flow.config):
            if forms.is_credential(field):
                after.credentials[field["name"]] = value
                after[field["name"]] = REDACTED
        return ChangePlan(after.get("name", ""), [ConfigEdit(self.name, "", None, after)], flow.warnings)

    async def _plan_update(self, client: ScopedClient, item: ConfigItem, values: JsonObject) -> ChangePlan:
        before = item.config
        flow = await run_options_flow(client, await get_entry(client, item.id), values, "validate")
        writable_names = forms.list_field_names(
            [field for field in flow.schema if not forms.is_read_only(field)]
        )
        for key, value in values.items():
            if key == "name" or key in writable_names or value == before.get(key):
                continue
            if key not in before:
                raise await flow.make_unknown_key_error(key)
            raise await flow.make_input_error(
                f"Home Assistant cannot change {key} of an existing {self.name}. Create a new one."
            )
        after = {key: value for key, value in before.items() if key not in writable_names} | flow.config
        after["name"] = values.get("name", before["name"])
        edits = [ConfigEdit(self.name, item.id, before, before if after == before else after)]
        # Most helpers retain the name that their entity was created with.
        entities = group_entities_by_entry(client).get(item.id, [])
        is_renamed = after["name"] != before["name"] and len(entities) == 1
        if is_renamed and (entry := await ENTITY_HANDLER.load(client, entities[0].id)):
            edits.insert(0, ENTITY_HANDLER.create_edit(entities[0].id, entry, {"name": after["name"]}))
        return ChangePlan(after["name"], edits, flow.warnings)

    async def _list_unknown_fields(self, client: ScopedClient, item: ConfigItem) -> list[str]:
        """Return the fields of the config flow whose values an undo could not restore."""
        options = await run_options_flow(client, await get_entry(client, item.id), {}, "read")
        creation = HelperFlow(client, self.name)
        await creation.run(item.config, "read")
        known_names = item.config.keys() | forms.list_field_names(options.schema)
        return sorted(forms.list_field_names(creation.schema) - known_names)

    async def _create_deletion(
        self, client: ScopedClient, entry_id: str, config: JsonObject | None
    ) -> ConfigEdit:
        metadata = {_ENTITIES_KEY: await back_up_entities(client, entry_id)}
        return ConfigEdit(self.name, entry_id, config, None, metadata)


def _is_partial_result(edit: ConfigEdit, current: JsonObject | None) -> bool:
    """Return whether Home Assistant may have stored `current` for the unfinished `edit`."""
    if current is None or edit.after is None:
        return False
    if edit.before is None:
        return True
    return find_changed_fields(edit.before, current) <= find_changed_fields(edit.before, edit.after)
