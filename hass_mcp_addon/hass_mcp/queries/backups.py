"""List Home Assistant's backups, and identify the one that an action creates."""

from collections.abc import Awaitable, Callable
from datetime import datetime

from addon_core.errors import OutcomeUnknownError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.api.maintenance import Backup
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.serialization.entities import localize_time
from hass_mcp.serialization.pagination import paginate

BACKUP_ACTIONS = frozenset(
    {"backup.create", "backup.create_automatic", "hassio.backup_full", "hassio.backup_partial"}
)

_BYTES_PER_MEGABYTE = 1_000_000
_LISTING_HINT = "get_health(details='backups') lists it when it is finished. Do not repeat the call."


async def list_backups(client: ScopedClient, offset: int) -> JsonObject:
    """Return a page of the backups, newest first."""
    info = await client.api.maintenance.get_backup_info()
    backups = sorted(info["backups"], key=lambda backup: datetime.fromisoformat(backup["date"]), reverse=True)
    fields = {
        "in_progress": info.get("state", "idle") != "idle" and info["state"],
        "next_automatic": localize_time(client, info["next_automatic_backup"]),
        "unreachable_locations": client.redact_secrets(info["agent_errors"]),
    }
    page = paginate("backups", backups, lambda backup: _serialize_backup(client, backup), offset=offset)
    return page | {key: value for key, value in fields.items() if value}


async def create_backup(client: ScopedClient, call_action: Callable[[], Awaitable[JsonObject]]) -> JsonObject:
    """Run one of `BACKUP_ACTIONS`, and add the new backup to its reply: the actions return no size."""
    old_backups = await _try_list_backups(client)
    try:
        reply = await call_action()
    except OutcomeUnknownError as error:
        raise OutcomeUnknownError(f"{error} A backup can take minutes. {_LISTING_HINT}") from None
    backups = await _try_list_backups(client)
    if old_backups is None or backups is None:
        return reply
    new_ids = backups.keys() - old_backups.keys()
    if len(new_ids) != 1:
        return reply | {"note": f"The new backup could not be identified. {_LISTING_HINT}"}
    return reply | {"backup": _serialize_backup(client, backups[new_ids.pop()])}


async def _try_list_backups(client: ScopedClient) -> dict[str, Backup] | None:
    try:
        info = await client.api.maintenance.get_backup_info()
    except RequestRejectedError:
        return None
    return {backup["backup_id"]: backup for backup in info["backups"]}


def _serialize_backup(client: ScopedClient, backup: Backup) -> JsonObject:
    size = max((copy["size"] for copy in backup["agents"].values()), default=0)
    fields = {
        "id": backup["backup_id"],
        "name": backup["name"],
        "date": localize_time(client, backup["date"]),
        "size_mb": float(f"{size / _BYTES_PER_MEGABYTE:.4g}"),
        "version": backup["homeassistant_version"],
        "locations": list(backup["agents"]),
        "failed_locations": backup["failed_agent_ids"],
        "automatic": backup["with_automatic_settings"],
    }
    return {key: value for key, value in fields.items() if value}
