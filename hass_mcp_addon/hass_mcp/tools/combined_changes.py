"""Several changes as one transaction."""

from typing import Annotated

from addon_core.coercion import coerce_argument
from addon_core.errors import AddonError, InvalidInputError
from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.editing import combined_changes
from hass_mcp.editing.combined_changes import MAX_CHANGES, ToolCall
from hass_mcp.tools import configs, dashboards, registries
from hass_mcp.tools.definition import Effect, ToolContext, tool

# Each of these writes only through one `run_transaction`, which a `PendingClient` intercepts.
_COMBINABLE_TOOLS = {
    combinable.name: combinable
    for combinable in (
        configs.save_config,
        configs.delete_config,
        registries.update_entity,
        registries.replace_entity,
        dashboards.set_dashboard_config,
        dashboards.add_card,
        dashboards.update_card,
        dashboards.remove_card,
        dashboards.move_card,
        dashboards.add_view,
        dashboards.update_view,
        dashboards.remove_view,
    )
}


@tool(Permission.ADMINISTER, Effect.CHANGES, name="apply_changes")
async def apply_changes(
    ctx: ToolContext,
    changes: Annotated[list[JsonObject], "[{tool, arguments}]"],
    dry_run: bool = False,
) -> JsonObject:
    """Run many config, entity, card and view edits as one: all or nothing, one undo. Later ones see earlier
    ones."""
    if len(changes) > MAX_CHANGES:
        raise InvalidInputError(f"changes has at most {MAX_CHANGES} items.")
    calls = []
    for index, change in enumerate(changes):
        try:
            calls.append(_parse_change(ctx, change, dry_run))
        except AddonError as error:
            raise combined_changes.add_change_index(error, index) from None
    return await combined_changes.apply_changes(ctx.client, ctx.change_store, calls, dry_run)


def _parse_change(ctx: ToolContext, change: JsonObject, dry_run: bool) -> ToolCall:
    if change.keys() != {"tool", "arguments"}:
        raise InvalidInputError("A change has exactly the keys tool and arguments.")
    name = str(change["tool"]).strip().lower()
    if name not in _COMBINABLE_TOOLS:
        raise InvalidInputError(
            f"{name[:60]!r} cannot be part of apply_changes. Call it separately.",
            tools=list(_COMBINABLE_TOOLS),
        )
    inner_tool = _COMBINABLE_TOOLS[name]
    arguments = inner_tool.parse_arguments(coerce_argument("arguments", change["arguments"], {"object"}))
    if arguments.get("dry_run") and not dry_run:
        raise InvalidInputError("dry_run applies to all changes. Pass it to apply_changes.")
    if arguments.get("confirm"):
        raise InvalidInputError(
            "A change that needs confirm cannot be rolled back. Call its tool separately."
        )
    return lambda client, store: inner_tool.handler(
        ctx._replace(client=client, change_store=store), **arguments | {"dry_run": dry_run}
    )
