"""The logical devices as one caller may see them."""

from collections.abc import Container, Iterable, Sequence

from hass_mcp.devices.duplicates import remove_duplicates
from hass_mcp.devices.models import LogicalDevice
from hass_mcp.hass.models import Entity
from hass_mcp.indexes.devices import DeviceIndex
from hass_mcp.language.lexicon import Term


class ScopedDevices:
    """Lookups of logical devices. For a restricted caller, a device has only its exposed entities."""

    def __init__(self, index: DeviceIndex, *, is_restricted: bool) -> None:
        self._index = index
        self._is_restricted = is_restricted

    def list_devices(self) -> list[LogicalDevice]:
        """Return the visible devices without duplicates."""
        return remove_duplicates(self.find_candidates())

    def find_by_entity(self, entity: Entity) -> LogicalDevice | None:
        """Return the device that has `entity` as a control, a setting or a sensor, if it is visible."""
        device = self._index.by_entity_id.get(entity.id)
        if device and self._is_restricted:
            return self._index.get_exposed_view(device)
        return device

    def find_by_derived_name(self, key: str) -> list[LogicalDevice]:
        """Return the devices that have the lookup key `key` as a name that none of their entities has."""
        devices = self._index.by_name.get(key)
        # The names of a device come from its main entity.
        return self._filter_visible(
            device for device in devices if device.main_entity.exposed or not self._is_restricted
        )

    def find_candidates(
        self, area_ids: Iterable[str] | None = None, terms: Sequence[Term] = ()
    ) -> list[LogicalDevice]:
        """Return the devices of `area_ids` whose names, categories or parts may fit all `terms`."""
        return self._filter_visible(self._index.find_candidates(area_ids, terms))

    def has_devices(self, area_id: str) -> bool:
        """Return whether the area has a device, visible or not."""
        return bool(self._index.by_area.get(area_id))

    def has_control(self, area_ids: Iterable[str], category_name: str) -> bool:
        """Return whether the areas have a controllable device of the category, visible or not."""
        devices = self._index.find_candidates(area_ids, ())
        return any(device.controls and category_name in device.categories for device in devices)

    @property
    def words(self) -> Container[str]:
        """The words of all device names that the lexicon lacks."""
        return self._index.words.values_by_key.keys()

    def find_homophones(self, word: str) -> list[str]:
        """Return those of `words` that sound like `word`."""
        return self._index.words.find_homophones(word)

    def _filter_visible(self, devices: Iterable[LogicalDevice]) -> list[LogicalDevice]:
        if not self._is_restricted:
            return list(devices)
        return list(filter(None, map(self._index.get_exposed_view, devices)))
