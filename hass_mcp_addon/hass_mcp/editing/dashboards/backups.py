"""List and restore a dashboard's backups: its values before each change, and the files of hass-mcp."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass

from addon_core.errors import NotFoundError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.change_ids import is_single_item_change, parse_timestamp
from hass_mcp.editing.change_store import ChangeStore, get_file_name
from hass_mcp.editing.dashboards.lookup import DASHBOARD_KIND, DEFAULT_PATH, Dashboard, find_dashboard
from hass_mcp.editing.dashboards.operations import build_dashboard_reply
from hass_mcp.editing.dashboards.planning import START_PAGE_KIND, plan_dashboard_save
from hass_mcp.editing.dashboards.staleness import require_writable
from hass_mcp.editing.errors import StoreError
from hass_mcp.editing.handlers import HANDLERS
from hass_mcp.editing.models import ChangePlan, ConfigEdit
from hass_mcp.editing.revisions import check_implicit_revisions, make_unread_edit_error
from hass_mcp.editing.transaction import plan_rollback, run_transaction
from hass_mcp.serialization.pagination import paginate


@dataclass(frozen=True, slots=True)
class DashboardBackup:
    """An earlier configuration of a dashboard. `config` is `None` if it had never been saved."""

    id: str
    file_name: str
    config: JsonObject | None = None
    change_summary: str | None = None
    saved_config: JsonObject | None = None
    """The configuration that replaced `config`. It is unknown for a backup of hass-mcp."""
    is_from_undo: bool = False
    """Whether the change that made this backup was a restore or an undo."""
    start_page_edits: tuple[ConfigEdit, ...] = ()
    error: StoreError | None = None
    """Why the file is unusable."""


async def list_backups(
    client: ScopedClient, store: ChangeStore, url_path: str | None, offset: int
) -> JsonObject:
    """Return a page of a dashboard's backups, oldest first."""
    path = (await find_dashboard(client, url_path)).path

    def serialize_backup(backup: DashboardBackup) -> JsonObject:
        row: JsonObject = {
            "backup_id": backup.id,
            "path": str(store.directory / backup.file_name),
            "time": client.format_local_time(parse_timestamp(backup.id)),
        }
        if backup.change_summary:
            row["before"] = backup.change_summary
        if backup.error:
            row["damaged"] = True
        return row

    rows = await asyncio.to_thread(
        lambda: [serialize_backup(backup) for backup in _iter_backups(store, path)]
    )
    return paginate("backups", rows[::-1], offset=offset)


async def restore_backup(
    client: ScopedClient,
    store: ChangeStore,
    url_path: str | None,
    backup_id: str | None,
    revision: str | None,
    dry_run: bool,
) -> JsonObject:
    """Restore `backup_id`, or else the backup from before the last edit."""

    async def create_plan() -> ChangePlan:
        dashboard = await find_dashboard(client, url_path)
        await require_writable(client, store.known_versions, dashboard, revision)
        if backup_id is None:
            backup = await _select_default_backup(client, store, dashboard)
        else:
            backup = await asyncio.to_thread(_select_backup, store, dashboard.path, backup_id)
        plan = await plan_dashboard_save(client, dashboard, backup.config, "Restore a backup")
        if backup_id is not None:
            await check_implicit_revisions(client, store.known_versions, plan.edits[-1:], revision)
        plan.edits += await HANDLERS[DASHBOARD_KIND].plan_cleanup(client, plan.edits)
        if backup.config is None:
            plan.edits += await plan_rollback(client, backup.start_page_edits, is_finished=True)
        plan.undoes = f"backup {backup.id}"
        plan.reply_fields = {"restored_from": backup.id}
        return plan

    return build_dashboard_reply(client, await run_transaction(client, store, create_plan, dry_run=dry_run))


async def _select_default_backup(
    client: ScopedClient, store: ChangeStore, dashboard: Dashboard
) -> DashboardBackup:
    """Return the backup from before the last edit. Raise if restoring it would remove an edit by others."""
    backups = await asyncio.to_thread(_list_backups_since_last_edit, store, dashboard.path)
    backup = backups[-1]
    if backup.config == dashboard.config:
        return backup
    next_configs = [dashboard.config, *(newer.config for newer in backups[:-1])]
    for older, next_config in zip(backups, next_configs, strict=True):
        if older.saved_config != next_config:
            later_edit = ConfigEdit(
                DASHBOARD_KIND, dashboard.path, older.saved_config or older.config, next_config
            )
            advice = f"To discard that too, read the dashboard and pass backup_id {backup.id}."
            raise await make_unread_edit_error(client, later_edit, advice)
    return backup


def _list_backups_since_last_edit(store: ChangeStore, path: str) -> list[DashboardBackup]:
    """Return the backups, newest first, down to that of the last change that was no restore or undo."""
    backups = []
    for backup in _iter_backups(store, path):
        if backup.error:
            raise backup.error
        backups.append(backup)
        # Restoring the backup that a restore made would alternate between two configurations.
        if not backup.is_from_undo:
            return backups
    raise _make_no_backup_error(path, "backup")


def _select_backup(store: ChangeStore, path: str, backup_id: str) -> DashboardBackup:
    for backup in _iter_backups(store, path):
        if backup_id in (backup.id, backup.file_name, backup.file_name.removesuffix(".json")):
            if backup.error:
                raise backup.error
            return backup
    raise _make_no_backup_error(path, f"backup {backup_id[:80]!r}")


def _make_no_backup_error(path: str, description: str) -> NotFoundError:
    return NotFoundError(f"The dashboard {path} has no {description}. Call list_dashboard_backups.")


def _iter_backups(store: ChangeStore, path: str) -> Iterator[DashboardBackup]:
    """Yield the backups, newest first, opening each file only when it is reached."""
    imported_names = store.list_imported_backups(path)
    if path == DEFAULT_PATH:
        imported_names += store.list_imported_backups(None)
    for change_id in store.list_item_change_ids(DASHBOARD_KIND, path):
        yield from _load_change_backups(store, change_id, path)
    for file_name in sorted(imported_names, key=parse_timestamp, reverse=True):
        yield _load_imported_backup(store, file_name)


def _load_imported_backup(store: ChangeStore, file_name: str) -> DashboardBackup:
    try:
        return DashboardBackup(file_name, file_name, store.load_imported_backup(file_name))
    except StoreError as error:
        return DashboardBackup(file_name, file_name, error=error)


def _load_change_backups(store: ChangeStore, change_id: str, path: str) -> list[DashboardBackup]:
    try:
        change = store.load_change(change_id)
    except NotFoundError:  # Another process pruned it after the listing.
        return []
    except StoreError as error:
        if not is_single_item_change(change_id):  # It may not concern this dashboard.
            return []
        return [DashboardBackup(change_id, get_file_name(change_id, is_finished=True), error=error)]
    return [
        DashboardBackup(
            change_id,
            get_file_name(change_id, is_finished=change.is_finished),
            edit.before,
            change.summary,
            edit.after,
            is_from_undo=bool(change.undoes),
            start_page_edits=tuple(other for other in change.edits if other.kind == START_PAGE_KIND),
        )
        for edit in change.edits
        if edit.key == (DASHBOARD_KIND, path)
    ]
