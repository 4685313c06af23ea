"""List the integrations that are set up, discovered or waiting for credentials."""

from collections.abc import Mapping, Sequence
from typing import Any

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient

_FIELDS = ("domain", "title", "entry_id", "state", "reason", "disabled_by")
_RESTRICTED_FIELDS = ("domain", "entry_id", "state")
"""The fields for level `home`. A title can be the name of an account."""


async def list_config_entries(client: ScopedClient, domain: str | None) -> list[JsonObject]:
    """Return the entries whose domain contains `domain`; at level `home`, those of exposed entities."""
    domain_part = normalize_domain(domain)
    entries = [
        entry
        for entry in await client.api.config_entries.list_entries()
        if entry["source"] != "ignore" and domain_part in entry["domain"]
    ]
    if not client.is_restricted:
        return [_select_fields(entry, _FIELDS) for entry in entries]
    visible_ids = {entity.entry.config_entry_id for entity in client.get_entities() if entity.entry}
    return [
        _select_fields(entry, _RESTRICTED_FIELDS) for entry in entries if entry["entry_id"] in visible_ids
    ]


async def list_pending_flows(client: ScopedClient, domain: str | None) -> JsonObject:
    """Return `discovered` and `needs_reauthentication`, each if it is not empty and the caller may see it."""
    if client.is_restricted or not client.is_admin:
        return {}
    sections: JsonObject = {}
    for flow in await client.api.flows.list_pending_flows():
        if normalize_domain(domain) not in flow["handler"]:
            continue
        context = flow["context"]
        placeholders = context.get("title_placeholders") or {}
        row = {
            "domain": flow["handler"],
            "name": placeholders.get("name") or placeholders.get("host"),
            "flow_id": flow["flow_id"],
            "entry_id": context.get("entry_id"),
        }
        section = "needs_reauthentication" if context["source"] == "reauth" else "discovered"
        sections.setdefault(section, []).append(_select_fields(row, list(row)))
    return sections


def normalize_domain(domain: str | None) -> str:
    """Return a domain as typed, such as `Music Assistant`, in the form of an integration's domain."""
    return (domain or "").lower().replace(" ", "_").replace("-", "_")


def _select_fields(entry: Mapping[str, Any], fields: Sequence[str]) -> JsonObject:
    return {field: entry[field] for field in fields if entry.get(field)}
