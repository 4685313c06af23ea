"""Every device with its spoken names, and whether voice reaches it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.devices.categories import VIRTUAL_DOMAINS
from hass_mcp.devices.models import LogicalDevice
from hass_mcp.hass.models import Entity

_DOMAINS_WITHOUT_AREA = frozenset({*VIRTUAL_DOMAINS, "calendar", "group", "person", "todo", "weather"})
_REACH_ORDER = ("unavailable", "reachable", "not_exposed", "disabled", "owner_disabled")


@dataclass(frozen=True, slots=True)
class DeviceRow:
    """A logical device, or a disabled entity."""

    entity_id: str
    names: tuple[str, ...]
    """The display name, then the other names that voice understands."""
    area_name: str
    reach: str
    """One of `_REACH_ORDER`. `owner_disabled` means that its registry device or integration is disabled."""
    device: LogicalDevice | None = None

    @property
    def is_missing_area(self) -> bool:
        """Whether it is exposed without an area, although devices of its domain usually have one."""
        is_exposed = self.reach in ("reachable", "unavailable")
        domain = self.entity_id.partition(".")[0]
        return is_exposed and not self.area_name and domain not in _DOMAINS_WITHOUT_AREA

    @property
    def unexposed_parts(self) -> list[Entity]:
        """The unexposed sensors and settings of an exposed device."""
        if self.device is None or self.reach == "not_exposed":
            return []
        return [entity for entity in self.device.iter_entities() if not entity.exposed]


ROW_FILTERS: dict[str, Callable[[DeviceRow], bool]] = {
    "all": lambda _row: True,
    "reachable": lambda row: row.reach == "reachable",
    "unavailable": lambda row: row.reach == "unavailable",
    "not_exposed": lambda row: row.reach == "not_exposed",
    "disabled": lambda row: row.device is None,
    "missing_area": lambda row: row.is_missing_area,
    "security_sensitive": lambda row: row.device is not None and row.device.is_security_sensitive,
    "always_on": lambda row: row.device is not None and row.device.is_always_on,
}


async def list_device_rows(client: ScopedClient) -> list[DeviceRow]:
    """Return all rows, with the exposed devices first. `client` must see unexposed entities."""
    entries = await client.api.registries.list_entity_entries()
    rows = [_build_device_row(client, device) for device in client.logical_devices.find_candidates()]
    rows += [_build_disabled_row(client, entry) for entry in entries if entry["disabled_by"]]
    return sorted(
        rows, key=lambda row: (_REACH_ORDER.index(row.reach), not row.area_name, row.area_name, row.names)
    )


def search_rows(rows: Iterable[DeviceRow], query: str) -> list[DeviceRow]:
    """Return the rows that have each word of `query` in a name, the area or an entity id."""
    keys = [make_lookup_key(word) for word in query.split()]
    if not keys:
        return list(rows)
    texts = ((row, _make_search_text(row)) for row in rows)
    return [row for row, text in texts if all(key in text for key in keys)]


def list_spoken_names(device: LogicalDevice) -> tuple[str, ...]:
    """Return the device's names, and the name and aliases of its main entity."""
    entity = device.main_entity
    aliases = entity.entry.aliases if entity.entry else ()
    return tuple(dict.fromkeys((*device.names, entity.name, *aliases)))


def _make_search_text(row: DeviceRow) -> str:
    texts = [*(row.area_name + name for name in row.names), row.entity_id]
    for entity in row.device.iter_entities() if row.device else ():
        texts += [entity.name, entity.id]
    return "\n".join(map(make_lookup_key, texts))


def _build_device_row(client: ScopedClient, device: LogicalDevice) -> DeviceRow:
    area = client.areas.get(device.area_id or "")
    names = list_spoken_names(device)
    return DeviceRow(device.main_entity.id, names, area.name if area else "", _get_reach(device), device)


def _get_reach(device: LogicalDevice) -> str:
    view = device.restrict_to_exposed()
    # An exposed power meter does not make its plug switchable.
    if view is None or (device.controls and not view.controls):
        return "not_exposed"
    if any(entity.is_available for entity in view.controls or view.iter_entities()):
        return "reachable"
    return "unavailable"


def _build_disabled_row(client: ScopedClient, entry: JsonObject) -> DeviceRow:
    hardware = client.devices.get(entry["device_id"])
    name = entry["name"] or entry.get("original_name") or ""
    if hardware and not entry["name"] and not name.startswith(hardware.name):
        name = f"{hardware.name} {name}".strip()
    area = client.areas.get(entry["area_id"] or (hardware and hardware.area_id) or "")
    reach = "owner_disabled" if entry["disabled_by"] in ("device", "config_entry") else "disabled"
    return DeviceRow(entry["entity_id"], (name or entry["entity_id"],), area.name if area else "", reach)
