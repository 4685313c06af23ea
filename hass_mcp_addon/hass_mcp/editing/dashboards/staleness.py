"""Revisions of dashboards, whose views can be read and edited one at a time."""

from enum import Enum, auto

from addon_core.errors import AddonError, InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.dashboard import Selector, find_view_index, get_list
from hass_mcp.editing.dashboards.lookup import DASHBOARD_KIND, Dashboard
from hass_mcp.editing.dashboards.planning import DashboardMutation
from hass_mcp.editing.known_versions import KnownVersions
from hass_mcp.editing.models import ConfigEdit
from hass_mcp.editing.revisions import check_revision, make_unread_edit_error


class EditScope(Enum):
    """What an edit replaces or addresses by index, and therefore must have read in its current version."""

    NOTHING = auto()
    VIEW = auto()
    DASHBOARD = auto()


async def require_writable(
    client: ScopedClient, versions: KnownVersions, dashboard: Dashboard, revision: str | None
) -> None:
    """Raise if `dashboard` is read-only or `revision` is stale."""
    if dashboard.read_only_reason:
        raise InvalidInputError(dashboard.read_only_reason)
    key = (DASHBOARD_KIND, dashboard.path)
    await check_revision(client, versions, key, revision, (dashboard.config_with_entry, dashboard.config))


def record_view_read(versions: KnownVersions, path: str, config: JsonObject, view_index: int) -> None:
    """Record that the caller has read one view of `config`, but not others' edits of the other views."""
    key = (DASHBOARD_KIND, path)
    if not versions.is_outdated(key, config):
        versions.set_config(key, config)
        return
    known = versions.get_config(key) or {}
    views = get_list(known, "views")
    views += [None] * (view_index + 1 - len(views))
    views[view_index] = config["views"][view_index]
    versions.set_config(key, known | {"views": views})


async def reject_unread_edit(
    client: ScopedClient, unread_edit: ConfigEdit, scope: EditScope, view: Selector
) -> None:
    """Raise `ConflictError` if `unread_edit`, from the known to the current version, is within `scope`."""
    if scope is EditScope.NOTHING:
        return
    if scope is EditScope.VIEW and _is_view_unchanged(
        unread_edit.before or {}, unread_edit.after or {}, view
    ):
        return
    raise await make_unread_edit_error(client, unread_edit)


def apply_to_known_config(known: JsonObject | None, mutate_config: DashboardMutation) -> JsonObject | None:
    """Return what the caller expects after its edit of `known`, which lacks others' edits."""
    config = known or {}
    try:
        mutate_config(config)
    except AddonError:  # The edit addresses a view or a section that the caller has not read.
        return known
    return config


def _is_view_unchanged(known: JsonObject, current: JsonObject, view: Selector) -> bool:
    try:
        index = find_view_index(current, view)
    except AddonError:
        return False
    known_views = get_list(known, "views")
    if isinstance(view, str) and not view.isdecimal():  # A name selects a view wherever it was moved.
        return current["views"][index] in known_views
    return known_views[index : index + 1] == [current["views"][index]]
