"""The exposed areas and device names, which the bridge puts into its tool description."""

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.devices.models import LogicalDevice
from hass_mcp.hass.models import Entity

_CODE_DOMAINS = ("lock", "alarm_control_panel")


def build_home_overview(client: ScopedClient) -> JsonObject:
    """Return the exposed devices by area, at any access level, and the visible names that take a secret."""
    names_by_area_id: dict[str, list[str]] = {}
    # Sensors are last, since the bridge shortens a list from its end.
    for device in sorted(
        _list_exposed_devices(client), key=lambda device: (not device.controls, device.name)
    ):
        names_by_area_id.setdefault(device.area_id or "", []).append(device.name)
    secret_names = {
        *_get_all_names(client, entity)
        for entity in client.get_entities()
        if entity.is_secret or entity.domain in _CODE_DOMAINS
    }
    # A stable order keeps the bridge from reporting a changed tool list after each restart.
    areas = [_describe_area(client, area_id, names) for area_id, names in sorted(names_by_area_id.items())]
    return {"areas": areas, "secret_names": sorted(secret_names)}


def _list_exposed_devices(client: ScopedClient) -> list[LogicalDevice]:
    """Return the devices with an exposed control or sensor. Settings are not listed."""
    devices = filter(None, map(LogicalDevice.restrict_to_exposed, client.logical_devices.list_devices()))
    return [device for device in devices if device.controls or device.sensors]


def _describe_area(client: ScopedClient, area_id: str, device_names: list[str]) -> JsonObject:
    unique_names = list(dict.fromkeys(device_names))
    if area := client.areas.get(area_id):
        return {"name": area.name, "aliases": area.aliases, "devices": unique_names}
    return {"name": "", "devices": unique_names}


def _get_all_names(client: ScopedClient, entity: Entity) -> list[str]:
    names = [entity.name]
    if entity.entry:
        names += entity.entry.aliases
    device = client.logical_devices.find_by_entity(entity)
    if device and entity in device.controls:
        names += device.names
    return names
