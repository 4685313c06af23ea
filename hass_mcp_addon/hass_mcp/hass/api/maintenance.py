"""Backups, persistent notifications and release notes."""

from typing import NotRequired, TypedDict

from hass_mcp.hass.api.base import ApiArea
from hass_mcp.hass.models import Entity


class BackupCopy(TypedDict):
    """A backup's copy in one location. `size` is in bytes."""

    size: int
    protected: bool


class Backup(TypedDict):
    """The fields of a backup that the server reads."""

    backup_id: str
    name: str
    date: str
    agents: dict[str, BackupCopy]
    failed_agent_ids: list[str]
    homeassistant_version: str | None
    with_automatic_settings: bool | None


class BackupInfo(TypedDict):
    """The fields of `backup/info` that the server reads."""

    backups: list[Backup]
    agent_errors: dict[str, str]
    next_automatic_backup: str | None
    state: NotRequired[str]


class Notification(TypedDict):
    """A persistent notification."""

    notification_id: str
    title: str | None
    message: str
    created_at: str


class MaintenanceApi(ApiArea):
    """Backups, persistent notifications and release notes."""

    async def get_backup_info(self) -> BackupInfo:
        """Return the backups of all locations. Requires an administrator's token."""
        info: BackupInfo = await self._transport.send_query("backup/info")
        return info

    async def list_notifications(self) -> list[Notification]:
        """Return the persistent notifications, oldest first."""
        notifications: list[Notification] = await self._transport.send_query("persistent_notification/get")
        return notifications

    async def get_release_notes(self, entity: Entity) -> str | None:
        """Return the release notes of an `update` entity that supports them."""
        notes: str | None = await self._transport.send_query("update/release_notes", entity_id=entity.id)
        return notes
