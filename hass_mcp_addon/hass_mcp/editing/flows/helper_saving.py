"""Create and update a helper that is a config entry, and verify that it loads."""

from typing import Any

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.flows import forms
from hass_mcp.editing.flows.entries import fetch_registry_entries, get_entry, restore_entities, wait_for_setup
from hass_mcp.editing.flows.helper_flows import HelperFlow, run_options_flow
from hass_mcp.editing.flows.helper_settings import record_creation_values
from hass_mcp.editing.known_versions import find_changed_fields
from hass_mcp.hass.api.config_entries import ConfigEntry
from hass_mcp.hass.errors import RequestRejectedError


class NewHelperConfig(dict[str, Any]):
    """A configuration with `***` for each credential. `credentials` is not serialized to the change file."""

    def __init__(self, config: JsonObject) -> None:
        super().__init__(config)
        self.credentials: JsonObject = {}


async def create_helper(
    client: ScopedClient, domain: str, config: JsonObject, entity_settings: dict[str, JsonObject]
) -> tuple[str, list[str]]:
    """Create a helper, and return its config entry id and warnings. If it does not load, it is removed."""
    values = dict(config)
    if isinstance(config, NewHelperConfig):
        values |= config.credentials
    creation = HelperFlow(client, domain)
    entry_id = (await creation.run(values, "commit"))["result"]["entry_id"]
    try:
        entry = await _verify_setup(client, entry_id)
    except RequestRejectedError:
        await client.api.config_entries.remove_entry(entry_id)
        raise
    if entry["supports_options"]:
        options = await run_options_flow(client, entry, config, "read")
        option_names = forms.list_field_names(options.schema)
        creation_names = forms.list_field_names(creation.schema)
        # A helper that an undo recreates may have options that its config flow lacks.
        if config.keys() & (option_names - creation_names):
            await run_options_flow(client, entry, config, "commit")
            await _verify_setup(client, entry_id)
        creation_values = {name: config.get(name) for name in creation_names - option_names - {"name"}}
        await record_creation_values(client, entry_id, creation_values)
    if (name := config.get("name", entry["title"])) != entry["title"]:  # The flow has no field for it.
        await client.api.config_entries.set_title(entry_id, name)
        for registry_entry in await fetch_registry_entries(client, entry_id):
            await client.api.registries.update_entity_entry(registry_entry["entity_id"], {"name": name})
    return entry_id, await restore_entities(client, entry_id, entity_settings)


async def update_helper(client: ScopedClient, entry_id: str, before: JsonObject, after: JsonObject) -> None:
    """Replace the options and the name of a helper. Raise `RequestRejectedError` if it then fails to load."""
    changed_keys = find_changed_fields(before, after)
    if changed_keys - {"name"}:
        await run_options_flow(client, await get_entry(client, entry_id), after, "commit")
        await _verify_setup(client, entry_id)
    if "name" in changed_keys:
        await client.api.config_entries.set_title(entry_id, after["name"])
        await wait_for_setup(client, entry_id)


async def _verify_setup(client: ScopedClient, entry_id: str) -> ConfigEntry:
    entry = await wait_for_setup(client, entry_id)
    if entry["state"] == "setup_error":
        reason = entry["reason"] or "get_error_log has the cause."
        raise RequestRejectedError(f"Home Assistant could not set up the helper: {reason}", "setup_error")
    return entry
