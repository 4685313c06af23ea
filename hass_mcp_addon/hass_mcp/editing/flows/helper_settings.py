"""Read the configuration of a helper that is a config entry. No command returns it."""

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.flows import forms
from hass_mcp.editing.flows.entries import fetch_registry_entries
from hass_mcp.editing.flows.forms import MENU_KEY
from hass_mcp.editing.flows.helper_flows import run_options_flow
from hass_mcp.hass.api.config_entries import ConfigEntry
from hass_mcp.hass.api.flows import FlowType

_OPTIONS_DOMAIN = "hass_mcp_helper_v1"
"""The key in an entity registry entry's options for the fields that only the config flow has."""


async def read_helper_config(client: ScopedClient, entry: ConfigEntry) -> JsonObject:
    """Return the helper's `type`, `name`, options, and those creation-only fields that can be determined."""
    config: JsonObject = {"name": entry["title"]}
    if not entry["supports_options"]:
        return config
    flow = await run_options_flow(client, entry, {}, "read")
    if flow.menu_entry:
        config = {MENU_KEY: flow.menu_entry} | config
    registry_entries = await fetch_registry_entries(client, entry["entry_id"])
    creation_values = await _read_recorded_values(client, entry, registry_entries)
    # A choice in the first form may have become the name of the options step or the entity's domain.
    hints = [flow.steps[0]["step_id"], *(item["entity_id"].partition(".")[0] for item in registry_entries)]
    async with client.api.flows.open_flow(FlowType.CONFIG, entry["domain"]) as first_step:
        for field in forms.get_schema(first_step):
            if choice := next((hint for hint in hints if hint in forms.get_choices(field)), None):
                creation_values.setdefault(field["name"], choice)
    excluded_names = {"name", *forms.list_field_names(flow.schema)}
    config |= {key: value for key, value in creation_values.items() if key not in excluded_names}
    return config | forms.get_current_values(flow.schema)


async def record_creation_values(client: ScopedClient, entry_id: str, values: JsonObject) -> None:
    """Store `values`, the fields that the options flow lacks, so that a deletion can be undone."""
    if not values:
        return
    for entry in await fetch_registry_entries(client, entry_id):
        await client.api.registries.update_entity_entry(
            entry["entity_id"], {"options_domain": _OPTIONS_DOMAIN, "options": values}
        )


async def _read_recorded_values(
    client: ScopedClient, entry: ConfigEntry, registry_entries: list[JsonObject]
) -> JsonObject:
    """Return the values in the entity registry and in the diagnostics, the most current source last."""
    values: JsonObject = {}
    for item in registry_entries:
        values |= item["options"].get(_OPTIONS_DOMAIN, {}) | item["options"].get(entry["domain"], {})
    if entry["state"] == "loaded":
        diagnostics = await client.api.config_entries.fetch_diagnostics(entry["entry_id"]) or {}
        values |= diagnostics.get("config_entry", {}).get("options", {})
    return values
