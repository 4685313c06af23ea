"""The base of all test devices, which record their calls, simulate faults and can be reset."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from homeassistant.const import EntityCategory
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.entity import Entity


@dataclass
class Home:
    """The state that the test devices share."""

    entities: list = field(default_factory=list)
    calls: list = field(default_factory=list)
    released: asyncio.Event = field(default_factory=asyncio.Event)


def get_home(hass):
    """Return the shared `Home`."""
    return hass.data.setdefault("test_home", Home())


class Device(Entity):
    """An entity that `spec`, its entry in home.yaml, configures."""

    _attr_should_poll = False
    _attr_has_entity_name = True

    def __init__(self, entity_id, spec):
        self.entity_id = self._attr_unique_id = entity_id
        self._attr_name = spec["name"]
        self.spec = spec
        self._initial_attributes = {}
        self._report_timer = None
        if "category" in spec:
            self._attr_entity_category = EntityCategory(spec["category"])
        self._assign(self.get_defaults() | spec.get("has", {}))

    def get_defaults(self):
        """Return the initial attributes that `spec` may override."""
        return {}

    async def handle_call(self, method, data=None, /, **changes):
        """Record the call `method`, then apply `changes` or simulate the fault in `spec`."""
        home = get_home(self.hass)
        home.calls.append({"entity_id": self.entity_id, "method": method, "data": data or {}})
        if "fails" in self.spec:
            raise HomeAssistantError(self.spec["fails"])
        if "blocks" in self.spec:
            with suppress(TimeoutError):
                await asyncio.wait_for(home.released.wait(), self.spec["blocks"])
            if not home.calls:  # released by a reset
                return
        if "reports_after" in self.spec:
            self._cancel_report()
            self._report_timer = self.hass.loop.call_later(self.spec["reports_after"], self.change, changes)
        elif not self.spec.get("deaf"):
            self.change(changes)

    def change(self, changes):
        """Apply `changes` to the attributes and write the state."""
        for key in changes:
            self._initial_attributes.setdefault(key, getattr(self, f"_attr_{key}", None))
        self._assign(changes)
        self.async_write_ha_state()

    def reset(self):
        """Restore the initial attributes."""
        self._cancel_report()
        # Writing an unchanged state also undoes a state that a test set from outside.
        if self.hass and self.enabled and (self._initial_attributes or not self.spec.get("filler")):
            self._assign(self._initial_attributes)
            self._initial_attributes = {}
            self._context = None
            self.async_write_ha_state()

    def _assign(self, attributes):
        for key, value in attributes.items():
            setattr(self, f"_attr_{key}", value)

    def _cancel_report(self):
        if self._report_timer:
            self._report_timer.cancel()


class ToggleDevice(Device):
    """A device that turns on and off."""

    async def async_turn_on(self, **data):
        await self.handle_call("turn_on", data, is_on=True)

    async def async_turn_off(self, **data):
        await self.handle_call("turn_off", data, is_on=False)


def make_command_method(**changes):
    """Return a method that takes no value and applies `changes`."""

    class Method:
        def __set_name__(self, owner, name):
            async def method(device, **data):
                await device.handle_call(name.removeprefix("async_"), data, **changes)

            setattr(owner, name, method)

    return Method()


def make_setter_method(attribute):
    """Return a method that stores its only argument in `attribute`."""

    class Method:
        def __set_name__(self, owner, name):
            async def method(device, *values, **data):
                value = (*values, *data.values())[0]
                await device.handle_call(
                    name.removeprefix("async_"), {attribute: value}, **{attribute: value}
                )

            setattr(owner, name, method)

    return Method()
