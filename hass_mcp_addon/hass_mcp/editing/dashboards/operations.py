"""List and read dashboards, and edit their views and cards."""

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.dashboard import (
    Selector,
    find_view_index,
    has_sections,
    list_sections,
    reject_strategy,
    replace_config,
    summarize_dashboard,
    update_view,
)
from hass_mcp.configuration.parser import parse_config
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.dashboards.lookup import (
    DASHBOARD_KIND,
    find_dashboard,
    get_url_path,
    load_dashboard_config,
    load_entries,
    normalize_path,
)
from hass_mcp.editing.dashboards.planning import DashboardMutation, plan_dashboard_edit
from hass_mcp.editing.dashboards.staleness import (
    EditScope,
    apply_to_known_config,
    record_view_read,
    reject_unread_edit,
    require_writable,
)
from hass_mcp.editing.models import ChangePlan, ConfigEdit
from hass_mcp.editing.partial_configs import reject_partial_config
from hass_mcp.editing.revisions import compute_revision
from hass_mcp.editing.transaction import TransactionResult, run_transaction

_NEVER_SAVED_NOTE = "This dashboard has never been saved, so Home Assistant generates what it shows."
_OUTDATED_NOTE = "This dashboard was also modified elsewhere. Read it again before you use an index."
_LISTED_ENTRY_KEYS = ("title", "mode", "id", "icon")


async def list_dashboards(client: ScopedClient) -> list[JsonObject]:
    """Return one row for each dashboard, the default dashboard first."""
    return [
        {"url_path": get_url_path(path)} | {key: entry[key] for key in _LISTED_ENTRY_KEYS if key in entry}
        for path, entry in (await load_entries(client)).items()
    ]


async def get_dashboard_config(
    client: ScopedClient, store: ChangeStore, url_path: str | None, view: Selector
) -> JsonObject:
    """Return a dashboard's configuration, or only `view`, with the revision."""
    path, config = await _load_config(client, url_path)
    revision = compute_revision(client, config)
    if view is not None:
        config = config or {}
        view_index = find_view_index(config, view)
        record_view_read(store.known_versions, path, config, view_index)
        return {"revision": revision, "index": view_index, "view": config["views"][view_index]}
    store.known_versions.set_config((DASHBOARD_KIND, path), config)
    if config is None:
        return {"views": [], "note": _NEVER_SAVED_NOTE, "revision": revision}
    return config | {"revision": revision}


async def list_view_sections(
    client: ScopedClient, store: ChangeStore, url_path: str | None, view: Selector
) -> JsonObject:
    """Return the sections of `view`, by default of the first view."""
    path, stored_config = await _load_config(client, url_path)
    store.known_versions.set_default((DASHBOARD_KIND, path), stored_config)
    config = stored_config or {}
    view_index = find_view_index(config, 0 if view is None else view)
    view_config = config["views"][view_index]
    reject_strategy(view_config, "view")
    rows = list_sections(view_config) if has_sections(view_config) else []
    reply = {
        "count": len(rows),
        "total": len(rows),
        "sections": rows,
        "revision": compute_revision(client, config),
    }
    if not has_sections(view_config):
        reply["note"] = "Not a sections view: leave section out."
    return reply


async def edit_dashboard(
    client: ScopedClient,
    store: ChangeStore,
    url_path: str | None,
    mutate_config: DashboardMutation,
    revision: str | None,
    dry_run: bool,
    scope: EditScope,
    view: Selector,
) -> JsonObject:
    """Apply `mutate_config` in a transaction. Without `revision`, `scope` must be as last read or written."""
    versions = store.known_versions
    unread_edit: ConfigEdit | None = None

    async def create_plan() -> ChangePlan:
        nonlocal unread_edit
        dashboard = await find_dashboard(client, url_path)
        await require_writable(client, versions, dashboard, revision)
        key = (DASHBOARD_KIND, dashboard.path)
        if revision or key not in versions:
            versions.set_config(key, dashboard.config)
        elif versions.is_outdated(key, dashboard.config):
            unread_edit = ConfigEdit(*key, versions.get_config(key), dashboard.config)
            await reject_unread_edit(client, unread_edit, scope, view)
        return await plan_dashboard_edit(client, dashboard, mutate_config)

    result = await run_transaction(client, store, create_plan, dry_run=dry_run)
    if unread_edit is None or result.change_id is None:
        return build_dashboard_reply(client, result)
    # The reply does not show others' edits, so neither kind of revision may include them.
    expected_config = apply_to_known_config(unread_edit.before, mutate_config)
    versions.set_config(unread_edit.key, expected_config)
    reply = build_dashboard_reply(client, result, compute_revision(client, expected_config))
    return reply | {"note": _OUTDATED_NOTE}


def parse_replacement(raw_config: JsonObject | str) -> tuple[DashboardMutation, str | None]:
    """Return the mutation that replaces a whole configuration, and the revision embedded in `raw_config`."""
    new_config = dict(parse_config(raw_config, "dashboard"))
    embedded_revision = new_config.pop("revision", None)
    if new_config.get("note") == _NEVER_SAVED_NOTE:
        del new_config["note"]

    def mutate_config(config: JsonObject) -> str:
        reject_partial_config(new_config, config)
        return replace_config(config, new_config)

    return mutate_config, embedded_revision


def parse_view_update(raw_changes: JsonObject | str, view: Selector) -> tuple[DashboardMutation, str | None]:
    """Return the mutation that sets keys of `view`, and the revision embedded in `raw_changes`."""
    changes = dict(parse_config(raw_changes, "view"))
    reject_partial_config(changes, None)
    embedded_revision = changes.pop("revision", None)
    if embedded_revision and isinstance(changes.get("view"), dict):  # A reply of get_dashboard_config.
        changes = changes["view"]

    def mutate_config(config: JsonObject) -> str:
        view_index = find_view_index(config, view)
        old_view = config["views"][view_index]
        reject_partial_config(old_view | changes, old_view)
        return update_view(config, view_index, changes)

    return mutate_config, embedded_revision


def build_dashboard_reply(
    client: ScopedClient, result: TransactionResult, revision: str | None = None
) -> JsonObject:
    """Return the reply of a tool that edits one dashboard. `revision` defaults to that of the result."""
    edit = next(edit for edit in result.plan.edits if edit.kind == DASHBOARD_KIND)
    fields = {
        "url_path": get_url_path(edit.id),
        "change": result.plan.summary,
        "summary": summarize_dashboard(edit.after),
    }
    if result.dry_run:
        return result.build_reply(**fields, revision=compute_revision(client, edit.before), config=edit.after)
    return result.build_reply(
        **fields, backup_id=result.change_id, revision=revision or compute_revision(client, edit.after)
    )


async def _load_config(client: ScopedClient, url_path: str | None) -> tuple[str, JsonObject | None]:
    """Return a dashboard's path and configuration, with one request if `url_path` is an exact path."""
    path = normalize_path(url_path)
    if config := await load_dashboard_config(client, path):
        return path, config
    dashboard = await find_dashboard(client, url_path)
    return dashboard.path, dashboard.config
