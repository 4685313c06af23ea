"""The entities that Home Assistant creates for automations, scripts and scenes."""

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.yaml_index import NAME_ID_PREFIX
from hass_mcp.hass.models import Entity


def list_loaded_entities(client: ScopedClient, domain: str) -> list[Entity]:
    """Return the entities of `domain`, without restored states, which are the remainders of removed items."""
    return [entity for entity in client.get_entities(domain) if not entity.attributes.get("restored")]


def get_config_id(entity: Entity) -> str | None:
    """Return the id of the item that defines `entity`, if it has one."""
    if entity.domain == "script":
        return entity.entry.unique_id if entity.entry else entity.id.partition(".")[2]
    if "id" not in entity.attributes:
        return None
    return str(entity.attributes["id"])


def map_entities_by_item_id(client: ScopedClient, domain: str) -> dict[str, Entity]:
    """Return the loaded entities by their id in a `ConfigIndex`, except those that share one."""
    entities: dict[str, list[Entity]] = {}
    for entity in list_loaded_entities(client, domain):
        if not (entity.entry and entity.entry.config_entry_id):
            entities.setdefault(get_config_id(entity) or NAME_ID_PREFIX + entity.name, []).append(entity)
    return {item_id: matches[0] for item_id, matches in entities.items() if len(matches) == 1}


async def list_registry_entries(client: ScopedClient, domain: str) -> dict[str, JsonObject]:
    """Return the registry entries of the items of `domain` by item id, including disabled ones."""
    platform = "homeassistant" if domain == "scene" else domain
    return {
        str(entry["unique_id"]): entry
        for entry in await client.api.registries.list_entity_entries()
        if entry["platform"] == platform and entry["entity_id"].startswith(f"{domain}.")
    }
