"""Call an action, and add the results that Home Assistant reports only through other commands."""

from functools import partial

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.service_calls import call_service, normalize_action_name
from hass_mcp.queries.backups import BACKUP_ACTIONS, create_backup
from hass_mcp.queries.calendar_events import add_event_ids


async def call_service_with_details(
    client: ScopedClient, domain: str, service: str, arguments: JsonObject
) -> JsonObject:
    """Return the reply of `call_service`, with a created backup or the ids of calendar events."""
    action = ".".join(normalize_action_name(domain, service))
    call_action = partial(call_service, client, domain, service, arguments)
    if action in BACKUP_ACTIONS and not client.is_restricted:
        return await create_backup(client, call_action)
    reply = await call_action()
    if action == "calendar.get_events":
        for entity_id, response in reply.get("response", {}).items():
            await add_event_ids(client, entity_id, response["events"])
    return reply
