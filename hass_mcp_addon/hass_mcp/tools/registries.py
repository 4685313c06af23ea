"""The entity and device registries."""

from typing import Annotated, Literal

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from addon_core.permissions import Permission
from hass_mcp.editing import entity_updates, removals, replacements
from hass_mcp.editing.entity_settings import EntityUpdate
from hass_mcp.queries import devices
from hass_mcp.serialization.pagination import paginate
from hass_mcp.tools.definition import Effect, ToolContext, tool

type Names = list[str] | None


@tool(Permission.READ_EXPOSED, name="list_devices")
async def list_devices(
    ctx: ToolContext,
    query: Annotated[str | None, "name or id"] = None,
    area: str | None = None,
    label: str | None = None,
    integration: str | None = None,
    manufacturer: str | None = None,
    model: str | None = None,
    offset: int = 0,
) -> JsonObject:
    """Find devices, with their entities."""
    device_filter = devices.DeviceFilter(query, area, label, integration, manufacturer, model)
    return paginate("devices", await devices.list_devices(ctx.client, device_filter), offset=offset)


@tool(Permission.ADMINISTER, Effect.CHANGES, name="update_entity")
async def update_entity(
    ctx: ToolContext,
    entity_id: Names = None,
    device_id: Annotated[Names, "instead: ids, names or entities of devices"] = None,
    name: str | None = None,
    aliases: Names = None,
    add_aliases: Names = None,
    remove_aliases: Names = None,
    area: str | None = None,
    labels: Names = None,
    add_labels: Names = None,
    remove_labels: Names = None,
    icon: str | None = None,
    show_as: str | None = None,
    category: str | None = None,
    exposed: Annotated[bool | None, "to Assist"] = None,
    hidden: bool | None = None,
    enabled: bool | None = None,
    new_entity_id: str | None = None,
    clear: list[Literal["name", "aliases", "area", "labels", "icon", "show_as", "category"]] | None = None,
    remove: Annotated[bool, "stale ones; needs confirm"] = False,
    confirm: bool = False,
    dry_run: bool = False,
) -> JsonObject:
    """Rename, move, label, hide, expose or disable entities or devices. aliases and labels replace the old
    ones; `clear` empties settings. new_entity_id also rewrites what refers to it."""
    update = EntityUpdate(
        name=name,
        aliases=aliases,
        add_aliases=add_aliases,
        remove_aliases=remove_aliases,
        area=area,
        labels=labels,
        add_labels=add_labels,
        remove_labels=remove_labels,
        icon=icon,
        show_as=show_as,
        category=category,
        exposed=exposed,
        hidden=hidden,
        enabled=enabled,
        new_entity_id=new_entity_id,
        clear=clear or (),
    )
    if bool(entity_id) == bool(device_id):
        raise InvalidInputError("update_entity needs either entity_id or device_id.")
    identifiers = entity_id or device_id or []
    if not remove:
        apply_update = entity_updates.update_entities if entity_id else entity_updates.update_devices
        return await apply_update(ctx.client, ctx.change_store, identifiers, update, dry_run)
    if update.get_setting_names():
        raise InvalidInputError("remove cannot be combined with settings.")
    remove_entries = removals.remove_entities if entity_id else removals.remove_devices
    return await remove_entries(ctx.client, ctx.change_store, identifiers, confirm=confirm, dry_run=dry_run)


@tool(Permission.ADMINISTER, Effect.CHANGES, name="replace_entity")
async def replace_entity(
    ctx: ToolContext,
    old_entity_id: str | None = None,
    new_entity_id: str | None = None,
    old_device_id: str | None = None,
    new_device_id: str | None = None,
    dry_run: bool = False,
) -> JsonObject:
    """A new entity or device takes over an old one's references, name, aliases, area, labels and exposure."""
    client, store = ctx.client, ctx.change_store
    if old_entity_id and new_entity_id and not (old_device_id or new_device_id):
        return await replacements.replace_entity(client, store, old_entity_id, new_entity_id, dry_run)
    if old_device_id and new_device_id and not (old_entity_id or new_entity_id):
        return await replacements.replace_device(client, store, old_device_id, new_device_id, dry_run)
    raise InvalidInputError("replace_entity needs either both entity ids or both device ids.")
