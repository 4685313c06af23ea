"""Persistent notifications, and the details that `get_health` returns on request."""

import asyncio

from addon_core.errors import InvalidInputError, NotFoundError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.api.maintenance import Notification
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity
from hass_mcp.matching.matcher import match_single_entity
from hass_mcp.queries.backups import list_backups
from hass_mcp.serialization.entities import localize_time
from hass_mcp.serialization.pagination import paginate

_RELEASE_NOTES_FEATURE = 16
_MAX_SHORT_TEXT_LENGTH = 300
_MAX_LONG_TEXT_LENGTH = 8000
_MAX_LISTED_NOTES_LENGTH = 1500
_UPDATE_PAGE_SIZE = 5


async def get_health_details(client: ScopedClient, details: str, offset: int) -> JsonObject:
    """Return the backups, the whole notifications, or the release notes of one update or of all."""
    match details.lower().removesuffix("s"):
        case "backup":
            return await list_backups(client, offset)
        case "notification":
            notifications = await list_notifications(client, _MAX_LONG_TEXT_LENGTH)
            return paginate("notifications", notifications, offset=offset)
        case "update":
            page = paginate(
                "updates",
                list_pending_updates(client),
                lambda entity: entity.id,
                offset=offset,
                limit=_UPDATE_PAGE_SIZE,
            )
            entities = map(client.get_entity, page["updates"])
            requests = (_describe_update(client, entity, _MAX_LISTED_NOTES_LENGTH) for entity in entities)
            return page | {"updates": await asyncio.gather(*requests)}
    try:
        entity = match_single_entity(client, details, domains=("update",))
    except NotFoundError:
        raise InvalidInputError(
            f"details must be backups, notifications, updates or an update entity. Got {details[:80]!r}.",
            updates=[entity.id for entity in list_pending_updates(client)],
        ) from None
    return await _describe_update(client, entity, _MAX_LONG_TEXT_LENGTH)


async def list_notifications(
    client: ScopedClient, max_length: int = _MAX_SHORT_TEXT_LENGTH
) -> list[JsonObject]:
    """Return the persistent notifications, newest first, with messages cut to `max_length` characters."""
    notifications = client.redact_secrets(await client.api.maintenance.list_notifications())
    notifications.sort(key=lambda notification: notification["created_at"], reverse=True)
    return [_serialize_notification(client, notification, max_length) for notification in notifications]


def list_pending_updates(client: ScopedClient) -> list[Entity]:
    """Return the `update` entities that have a newer version."""
    return [entity for entity in client.get_entities("update") if entity.state == "on"]


def serialize_update(entity: Entity) -> JsonObject:
    """Return the name and the versions of an `update` entity."""
    return {
        "entity_id": entity.id,
        "name": entity.name,
        "installed": entity.attributes.get("installed_version"),
        "latest": entity.attributes.get("latest_version"),
    }


def _serialize_notification(client: ScopedClient, notification: Notification, max_length: int) -> JsonObject:
    fields = {
        "id": notification["notification_id"],
        "title": _truncate_text(notification["title"], max_length),
        "message": _truncate_text(notification["message"], max_length),
        "created": localize_time(client, notification["created_at"]),
    }
    return {key: value for key, value in fields.items() if value}


async def _describe_update(client: ScopedClient, entity: Entity, max_length: int) -> JsonObject:
    fields = {key: entity.attributes.get(key) for key in ("release_summary", "release_url")}
    if entity.features & _RELEASE_NOTES_FEATURE:
        try:
            notes = await client.api.maintenance.get_release_notes(entity)
            fields["release_notes"] = _truncate_text(client.redact_secrets(notes), max_length)
        except RequestRejectedError as error:
            fields["note"] = f"The release notes could not be loaded: {client.redact_secrets(str(error))}"
    details = {key: value for key, value in fields.items() if value}
    return serialize_update(entity) | (details or {"note": "Its integration provides no release notes."})


def _truncate_text(text: str | None, max_length: int) -> str | None:
    if text and len(text) > max_length:
        return f"{text[:max_length]}… ({len(text) - max_length} more characters)"
    return text
