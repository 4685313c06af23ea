"""The behaviour that the entities of all domains share."""

from annotationlib import Format, get_annotations
from functools import cache
from types import MappingProxyType

from homeassistant.const import EntityCategory
from homeassistant.exceptions import ServiceValidationError

DOMAIN = "fixture_home"


class FixtureEntity:
    """A mixin for an entity whose state consists of its `_attr_` values."""

    _attr_should_poll = False
    _attr_has_entity_name = True
    default_attributes = MappingProxyType({})
    feature_enum = None
    default_features = ""

    def __init__(self, spec):
        super().__init__()
        self.entity_id = self._attr_unique_id = spec["entity_id"]
        self.fixture_options = spec["options"]
        if spec["device"]:
            self._attr_device_info = {"identifiers": {(DOMAIN, spec["device"])}}
        if category := self.fixture_options.get("entity_category"):
            self._attr_entity_category = EntityCategory(category)
        if self.feature_enum or "features" in self.fixture_options:
            names = self.fixture_options.get("features", self.default_features).split()
            flags = sum(self.feature_enum[name.upper()] for name in names)
            self._attr_supported_features = self.feature_enum(flags)
        self._linked_ids = spec["linked_ids"]
        self._initial_values = {}
        self._set_attributes(self.default_attributes | spec["attributes"])

    def convert_attribute(self, name, value):
        """Convert a JSON `value` to the type that Home Assistant requires for the attribute `name`."""
        return value

    def require_option(self, option, options):
        """Reject an `option` that Home Assistant passes to the device without validation."""
        if option not in (options or ()):
            raise ServiceValidationError(f"{self.entity_id} has no option {option!r}")

    def change_attributes(self, **values):
        """Apply `values` to this entity, to its duplicates and, for a group, to its members."""
        self.apply_attributes(values)
        for entity_id in self._linked_ids:
            self.hass.data[DOMAIN][entity_id].apply_attributes(values)

    def apply_attributes(self, values):
        """Apply `values` to this entity only, until the next reset."""
        for name in values:
            self._initial_values.setdefault(name, getattr(self, f"_attr_{name}", None))
        self._set_attributes(values)
        self.async_write_ha_state()

    def reset_attributes(self, overrides):
        """Restore the initial attributes, then apply `overrides`."""
        if self._initial_values or overrides:
            initial_values, self._initial_values = self._initial_values, {}
            for name, value in initial_values.items():
                setattr(self, f"_attr_{name}", value)
            self.apply_attributes(overrides)

    def _set_attributes(self, values):
        for name, value in values.items():
            if f"_attr_{name}" not in _get_declared_names(type(self)):
                raise ValueError(f"{self.entity_id} has no attribute {name!r}")
            setattr(self, f"_attr_{name}", self.convert_attribute(name, value))


class ToggleFixture(FixtureEntity):
    """An entity that can be turned on and off."""

    default_attributes = MappingProxyType({"is_on": False})

    async def async_turn_on(self, **kwargs):
        self.change_attributes(is_on=True)

    async def async_turn_off(self, **kwargs):
        self.change_attributes(is_on=False)


@cache
def _get_declared_names(entity_class):
    names = set(dir(entity_class))
    for base_class in entity_class.__mro__:
        names.update(get_annotations(base_class, format=Format.FORWARDREF))
    return names
