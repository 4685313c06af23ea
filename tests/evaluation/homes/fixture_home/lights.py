"""Lights."""

from types import MappingProxyType

from homeassistant.components import light

from .base import ToggleFixture

COLOR_MODES = {
    "color_temp_kelvin": light.ColorMode.COLOR_TEMP,
    "hs_color": light.ColorMode.HS,
    "xy_color": light.ColorMode.XY,
    "rgb_color": light.ColorMode.RGB,
    "rgbw_color": light.ColorMode.RGBW,
    "rgbww_color": light.ColorMode.RGBWW,
}


class Light(ToggleFixture, light.LightEntity):
    """A light that retains its brightness and color while it is off."""

    feature_enum = light.LightEntityFeature
    default_attributes = MappingProxyType(
        {
            "is_on": False,
            "color_mode": "onoff",
            "supported_color_modes": ["onoff"],
            "brightness": 128,
            "color_temp_kelvin": 4000,
            "hs_color": (30, 20),
            "min_color_temp_kelvin": 2700,
            "max_color_temp_kelvin": 6500,
        }
    )

    def convert_attribute(self, name, value):
        if name == "supported_color_modes":
            return set(map(light.ColorMode, value))
        return value

    def apply_attributes(self, values):
        # A member of a group ignores a color mode that it does not support.
        if "color_mode" in values and values["color_mode"] not in self.supported_color_modes:
            values = {name: value for name, value in values.items() if name != "color_mode"}
        super().apply_attributes(values)

    async def async_turn_on(self, **kwargs):
        values = {name: kwargs[name] for name in ("brightness", "effect") if name in kwargs}
        for name, color_mode in COLOR_MODES.items():
            if name in kwargs:
                values |= {name: kwargs[name], "color_mode": color_mode}
        if "color_temp_kelvin" in values:
            kelvin = max(values["color_temp_kelvin"], self.min_color_temp_kelvin)
            values["color_temp_kelvin"] = min(kelvin, self.max_color_temp_kelvin)
        if "white" in kwargs:
            values |= {"brightness": kwargs["white"], "color_mode": light.ColorMode.WHITE}
        self.change_attributes(is_on=True, **values)
