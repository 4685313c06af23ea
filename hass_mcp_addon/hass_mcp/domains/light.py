"""The `light` domain."""

import math
import re
from typing import override

from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.choices import ChoiceControl
from hass_mcp.domains.controls import NumericControl
from hass_mcp.domains.models import (
    ON_OFF_STATES,
    ON_OFF_VERBS,
    FieldReadback,
    PercentAttribute,
    RestorableField,
    RestoreStep,
    Setting,
)
from hass_mcp.hass.models import Entity
from hass_mcp.language.number_words import prepare_number_text
from hass_mcp.language.numbers import Amount, Quantity, Unit
from hass_mcp.language.value_words import get_value_words

_BRIGHTNESS_PER_PERCENT = 2.55
_MIN_KELVIN = 1000
_HEX_COLOR_PATTERN = re.compile("#([0-9a-fA-F]{6})")
_RGB_COLOR_PATTERN = re.compile(r"\[?(\d{1,3}), *(\d{1,3}), *(\d{1,3})\]?")
_KELVIN_STEP = 500
_COLOR_ATTRIBUTES = {"color_temp": "color_temp_kelvin"} | {
    mode: f"{mode}_color" for mode in ("hs", "xy", "rgb", "rgbw", "rgbww")
}


class ColorTemperatureControl(NumericControl):
    """The colour temperature. It takes a value in kelvin, a bare number in that range, or "warmer"."""

    @override
    def make_setting(self, entity: Entity, amount: Amount) -> Setting | None:
        if amount.quantity is Quantity.TEMPERATURE:
            # Warmer light has a lower colour temperature.
            number = -amount.number if amount.is_relative and not amount.has_bare_sign else amount.number
            amount = amount._replace(number=number, quantity=self.quantity)
        is_kelvin = amount.unit is Unit.KELVIN or (amount.unit is Unit.NONE and amount.number >= _MIN_KELVIN)
        if not is_kelvin and amount.quantity is not self.quantity:
            return None
        return super().make_setting(entity, amount)


_COLOR_TEMPERATURE = ColorTemperatureControl(
    "turn_on",
    "color_temp_kelvin",
    "color_temp_kelvin",
    Quantity.COLOR_TEMPERATURE,
    range_attributes=("min_color_temp_kelvin", "max_color_temp_kelvin"),
    units=(Unit.KELVIN,),
    step=_KELVIN_STEP,
)
_BRIGHTNESS = NumericControl(
    "turn_on",
    "brightness_pct",
    "brightness",
    Quantity.BRIGHTNESS,
    attribute_scale=_BRIGHTNESS_PER_PERCENT,
    step=20,
    zero_is_off=True,
)


class LightHandler(DomainHandler):
    """Brightness, colour, colour temperature and effects, all set through `turn_on`."""

    # A light accepts a colour temperature outside its range and shows the nearest one.
    fixed_ranges = frozendict(
        {"brightness": (0, 255), "brightness_step_pct": (-100, 100), "color_temp_kelvin": (0, math.inf)}
    )
    valid_states = ON_OFF_STATES
    numeric_controls = (_COLOR_TEMPERATURE, _BRIGHTNESS)
    choice_controls = (ChoiceControl("effect_list", "turn_on", "effect"),)
    settings_service = "turn_on"
    field_readbacks = frozendict(
        {
            "brightness": FieldReadback("brightness", tolerance=2, requires_on=True),
            "brightness_pct": FieldReadback(
                "brightness", tolerance=2, scale=_BRIGHTNESS_PER_PERCENT, requires_on=True
            ),
            "color_temp_kelvin": FieldReadback("color_temp_kelvin", tolerance=60, requires_on=True),
            "rgb_color": FieldReadback("rgb_color", tolerance=8, requires_on=True),
        }
    )
    summary_attributes = ("brightness", "color_temp_kelvin", "rgb_color", "supported_color_modes")
    speech_attributes = ("brightness", "color_temp_kelvin", "rgb_color")
    percent_attributes = frozendict({"brightness": PercentAttribute("brightness_pct", 100 / 255)})
    restore_verbs = ON_OFF_VERBS
    restorable_fields = (
        RestorableField("brightness", "turn_on", "brightness"),
        RestorableField("effect", "turn_on", "effect"),
    )
    settings_turn_on = True

    @override
    def take_snapshot(self, entity: Entity) -> JsonObject | None:
        snapshot = super().take_snapshot(entity)
        # The attributes of the other colour modes are approximations.
        attribute = _COLOR_ATTRIBUTES.get(entity.attributes.get("color_mode", ""))
        if snapshot and attribute and entity.attributes.get(attribute) is not None:
            snapshot[attribute] = entity.attributes[attribute]
        return snapshot

    @override
    def get_restore_steps(self, entity: Entity, snapshot: JsonObject) -> list[RestoreStep]:
        if snapshot == self.take_snapshot(entity):
            return []
        if snapshot["state"] == "off":
            return ["off"]
        data = {name: value for name, value in snapshot.items() if name != "state"}
        # Some lights report an effect, such as "none", that they do not accept.
        effect = data.get("effect")
        if effect == entity.attributes.get("effect") or effect not in entity.attributes.get(
            "effect_list", ()
        ):
            data.pop("effect", None)
        return [Setting("turn_on", data)]

    @override
    def find_setting(self, entity: Entity, value: str, service: str | None = None) -> Setting | None:
        words = get_value_words()
        _, name = words.absolute_markers.split_prefix(prepare_number_text(value))
        if make_lookup_key(name) not in words.whites.keys() | words.colors.keys():
            _, name = words.color_suffixes.split_affix(name)
        if kelvin := words.whites.get(make_lookup_key(name)):
            return Setting(
                "turn_on", {"color_temp_kelvin": int(_COLOR_TEMPERATURE.clamp_value(entity, kelvin))}
            )
        if rgb_color := _parse_rgb_color(name):
            return Setting("turn_on", {"rgb_color": rgb_color})
        return super().find_setting(entity, value, service)

    @override
    def get_speech_values(self, entity: Entity) -> JsonObject:
        values = super().get_speech_values(entity)
        if entity.attributes.get("color_mode") == "color_temp":
            # In this mode `rgb_color` only approximates the colour temperature.
            values.pop("rgb_color", None)
        return values


def _parse_rgb_color(value: str) -> list[int] | None:
    if hex_code := get_value_words().colors.get(make_lookup_key(value)):
        return list(bytes.fromhex(hex_code))
    if match := _HEX_COLOR_PATTERN.fullmatch(value):
        return list(bytes.fromhex(match[1]))
    if match := _RGB_COLOR_PATTERN.fullmatch(value):
        return [int(channel) for channel in match.groups()]
    return None
