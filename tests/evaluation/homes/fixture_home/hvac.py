"""Climate devices, fans, humidifiers and water heaters."""

from math import ceil
from types import MappingProxyType

from homeassistant.components import climate, fan, humidifier, water_heater

from .base import FixtureEntity, ToggleFixture

BATH_HEATER_STANDBY = "待机"


class Climate(FixtureEntity, climate.ClimateEntity):
    """A thermostat or an air conditioner. Setting its temperature does not turn it on."""

    feature_enum = climate.ClimateEntityFeature
    default_attributes = MappingProxyType(
        {"hvac_mode": "off", "native_temperature_unit": "°C", "target_temperature_step": 1}
    )
    _attr_last_hvac_mode = None

    async def async_turn_on(self):
        if self.hvac_mode != "off":
            return
        candidates = [self._attr_last_hvac_mode, "heat", *self.hvac_modes]
        await self.async_set_hvac_mode(
            next(mode for mode in candidates if mode in self.hvac_modes and mode != "off")
        )

    async def async_turn_off(self):
        await self.async_set_hvac_mode("off")

    async def async_set_hvac_mode(self, hvac_mode):
        if hvac_mode != self.hvac_mode:
            self.change_attributes(hvac_mode=hvac_mode, last_hvac_mode=self.hvac_mode)

    async def async_set_temperature(self, **kwargs):
        # Some integrations apply `hvac_mode` here (Midea), and others ignore it (Xiaomi Home).
        if "hvac_mode" in kwargs and self.fixture_options.get("mode_with_temperature"):
            await self.async_set_hvac_mode(kwargs["hvac_mode"])
        if "temperature" in kwargs:
            self.change_attributes(native_target_temperature=kwargs["temperature"])
        else:
            self.change_attributes(
                native_target_temperature_low=kwargs["target_temp_low"],
                native_target_temperature_high=kwargs["target_temp_high"],
            )

    async def async_set_humidity(self, humidity):
        self.change_attributes(target_humidity=humidity)

    async def async_set_fan_mode(self, fan_mode):
        self.change_attributes(fan_mode=fan_mode)

    async def async_set_preset_mode(self, preset_mode):
        self.change_attributes(preset_mode=preset_mode)

    async def async_set_swing_mode(self, swing_mode):
        self.change_attributes(swing_mode=swing_mode)

    async def async_set_swing_horizontal_mode(self, swing_horizontal_mode):
        self.change_attributes(swing_horizontal_mode=swing_horizontal_mode)


class BathHeater(Climate):
    """Xiaomi Home's bath heater: the HVAC mode `auto` has no effect, and only a preset starts it."""

    async def async_set_hvac_mode(self, hvac_mode):
        if hvac_mode == "off":
            await self.async_set_preset_mode(BATH_HEATER_STANDBY)

    async def async_set_preset_mode(self, preset_mode):
        hvac_mode = "off" if preset_mode == BATH_HEATER_STANDBY else "auto"
        self.change_attributes(preset_mode=preset_mode, hvac_mode=hvac_mode)


class Fan(ToggleFixture, fan.FanEntity):
    """A fan that rounds a percentage up to one of its `speed_count` speeds."""

    feature_enum = fan.FanEntityFeature
    default_attributes = MappingProxyType(
        {"is_on": False, "percentage": 25, "speed_count": 4, "oscillating": False}
    )

    @property
    def is_on(self):
        return self._attr_is_on

    async def async_turn_on(self, percentage=None, preset_mode=None, **kwargs):
        if percentage is not None:
            await self.async_set_percentage(percentage)
        if preset_mode is not None:
            await self.async_set_preset_mode(preset_mode)
        if percentage != 0:
            self.change_attributes(is_on=True, percentage=self.percentage or 100 // self.speed_count)

    async def async_set_percentage(self, percentage):
        speed = ceil(percentage * self.speed_count / 100)
        self.change_attributes(is_on=speed > 0, percentage=speed * 100 // self.speed_count)

    async def async_set_preset_mode(self, preset_mode):
        self.change_attributes(is_on=True, preset_mode=preset_mode)

    async def async_oscillate(self, oscillating):
        self.change_attributes(oscillating=oscillating)

    async def async_set_direction(self, direction):
        self.change_attributes(current_direction=direction)


class Humidifier(ToggleFixture, humidifier.HumidifierEntity):
    """A humidifier or a dehumidifier."""

    feature_enum = humidifier.HumidifierEntityFeature

    async def async_set_humidity(self, humidity):
        self.change_attributes(target_humidity=humidity)

    async def async_set_mode(self, mode):
        self.change_attributes(mode=mode)


class WaterHeater(FixtureEntity, water_heater.WaterHeaterEntity):
    """A water heater whose state is its operation mode."""

    feature_enum = water_heater.WaterHeaterEntityFeature
    default_attributes = MappingProxyType({"native_temperature_unit": "°C", "current_operation": "on"})

    async def async_turn_on(self, **kwargs):
        if self.current_operation == "off":
            modes = [mode for mode in self.operation_list or () if mode != "off"]
            self.change_attributes(current_operation=modes[0] if modes else "on")

    async def async_turn_off(self, **kwargs):
        self.change_attributes(current_operation="off")

    async def async_set_temperature(self, temperature, **kwargs):
        self.change_attributes(native_target_temperature=temperature)

    async def async_set_operation_mode(self, operation_mode):
        self.change_attributes(current_operation=operation_mode)

    async def async_turn_away_mode_on(self):
        self.change_attributes(is_away_mode_on=True)

    async def async_turn_away_mode_off(self):
        self.change_attributes(is_away_mode_on=False)
