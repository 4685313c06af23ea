"""Covers, valves, locks, alarm panels and sirens."""

from types import MappingProxyType

from homeassistant.components import alarm_control_panel, cover, lock, siren, valve

from .base import FixtureEntity, ToggleFixture


class Cover(FixtureEntity, cover.CoverEntity):
    """A cover that reaches its position immediately."""

    feature_enum = cover.CoverEntityFeature
    default_features = "open close stop set_position"
    default_attributes = MappingProxyType({"current_cover_position": 0})

    @property
    def is_closed(self):
        if self.current_cover_position is not None:
            return self.current_cover_position == 0
        if self.current_cover_tilt_position is not None:
            return self.current_cover_tilt_position == 0
        return None

    async def async_open_cover(self, **kwargs):
        self.change_attributes(current_cover_position=100)

    async def async_close_cover(self, **kwargs):
        self.change_attributes(current_cover_position=0)

    async def async_set_cover_position(self, position, **kwargs):
        self.change_attributes(current_cover_position=position)

    async def async_stop_cover(self, **kwargs):
        self.change_attributes()

    async def async_open_cover_tilt(self, **kwargs):
        self.change_attributes(current_cover_tilt_position=100)

    async def async_close_cover_tilt(self, **kwargs):
        self.change_attributes(current_cover_tilt_position=0)

    async def async_set_cover_tilt_position(self, tilt_position, **kwargs):
        self.change_attributes(current_cover_tilt_position=tilt_position)

    async def async_stop_cover_tilt(self, **kwargs):
        self.change_attributes()


class Valve(FixtureEntity, valve.ValveEntity):
    """A valve, with a position if `reports_position` is set."""

    feature_enum = valve.ValveEntityFeature
    default_features = "open close"
    default_attributes = MappingProxyType(
        {"reports_position": False, "is_closed": True, "current_valve_position": 0}
    )

    async def async_open_valve(self):
        self.change_attributes(is_closed=False)

    async def async_close_valve(self):
        self.change_attributes(is_closed=True)

    async def async_set_valve_position(self, position):
        self.change_attributes(current_valve_position=position)

    async def async_stop_valve(self):
        self.change_attributes()


class Lock(FixtureEntity, lock.LockEntity):
    """A lock, with a latch if it has the feature `open`."""

    feature_enum = lock.LockEntityFeature
    default_attributes = MappingProxyType({"is_locked": True})

    async def async_lock(self, **kwargs):
        self.change_attributes(is_locked=True, is_open=False)

    async def async_unlock(self, **kwargs):
        self.change_attributes(is_locked=False, is_open=False)

    async def async_open(self, **kwargs):
        self.change_attributes(is_locked=False, is_open=True)


class AlarmPanel(FixtureEntity, alarm_control_panel.AlarmControlPanelEntity):
    """An alarm panel without a code."""

    feature_enum = alarm_control_panel.AlarmControlPanelEntityFeature
    default_features = "arm_home arm_away"
    default_attributes = MappingProxyType({"alarm_state": "disarmed", "code_arm_required": False})

    async def async_alarm_disarm(self, code=None):
        self.change_attributes(alarm_state="disarmed")

    async def async_alarm_arm_home(self, code=None):
        self.change_attributes(alarm_state="armed_home")

    async def async_alarm_arm_away(self, code=None):
        self.change_attributes(alarm_state="armed_away")

    async def async_alarm_arm_night(self, code=None):
        self.change_attributes(alarm_state="armed_night")

    async def async_alarm_arm_vacation(self, code=None):
        self.change_attributes(alarm_state="armed_vacation")

    async def async_alarm_arm_custom_bypass(self, code=None):
        self.change_attributes(alarm_state="armed_custom_bypass")

    async def async_alarm_trigger(self, code=None):
        self.change_attributes(alarm_state="triggered")


class Siren(ToggleFixture, siren.SirenEntity):
    """A siren that sounds until it is turned off."""

    feature_enum = siren.SirenEntityFeature
    default_features = "turn_on turn_off"
