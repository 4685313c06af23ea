import pkgutil

import pytest

from addon_core.errors import InvalidInputError
from hass_mcp import domains
from hass_mcp.domains import get_handler
from hass_mcp.domains.base import DomainHandler
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import UnsupportedError

SUPPORT_MODULES = {"base", "choices", "controls", "expected_state", "models", "units", "value_parser"}
FREEZER = {"min": -30, "max": 0, "unit_of_measurement": "°C"}
KETTLE = {"min": 30, "max": 110, "step": 1, "unit_of_measurement": "°C"}
THERMOSTAT = {
    "hvac_modes": ["off", "cool"],
    "min_temp": 7,
    "max_temp": 35,
    "temperature": 20,
    "temperature_unit": "°C",
}


def parse_settings(domain, attributes, value):
    entity = Entity(f"{domain}.test", domain, "off", attributes, 0, 0, "", 0)
    return get_handler(domain).parse_settings(entity, value)


def test_every_domain_module_provides_its_own_handler():
    names = {module.name for module in pkgutil.iter_modules(domains.__path__)} - SUPPORT_MODULES
    assert {"light", "input_select"} <= names
    for name in names:
        assert type(get_handler(name)).__module__ == f"hass_mcp.domains.{name}"


@pytest.mark.parametrize("domain", ["zone", "", "os.path", *sorted(SUPPORT_MODULES)])
def test_domain_without_handler_gets_defaults(domain):
    assert type(get_handler(domain)) is DomainHandler


@pytest.mark.parametrize(
    ("domain", "attributes", "value", "expected"),
    [
        ("light", {}, "百分之五十", [("turn_on", {"brightness_pct": 50})]),
        ("light", {}, "min", [("turn_on", {"brightness_pct": 1})]),
        ("light", {}, "heller", [("turn_on", {"brightness_pct": 20})]),
        ("light", {}, "2700", [("turn_on", {"color_temp_kelvin": 2700})]),
        ("light", {}, "Grün", [("turn_on", {"rgb_color": [0, 255, 0]})]),
        ("fan", {"percentage_step": 25}, "三档", [("set_percentage", {"percentage": 75})]),
        ("cover", {}, "100%", [("open_cover", {})]),
        ("valve", {"supported_features": 4}, "0", [("set_valve_position", {"position": 0})]),
        ("media_player", {}, "0.4", [("volume_set", {"volume_level": 0.4})]),
        ("climate", THERMOSTAT, "68 °F", [("set_temperature", {"temperature": 20})]),
        ("climate", THERMOSTAT, "二十二点五度", [("set_temperature", {"temperature": 22.5})]),
        (
            "climate",
            THERMOSTAT,
            "制冷模式26度",
            [("set_hvac_mode", {"hvac_mode": "cool"}), ("set_temperature", {"temperature": 26})],
        ),
        ("climate", THERMOSTAT, "19 Grad Celsius", [("set_temperature", {"temperature": 19})]),
        ("climate", THERMOSTAT, "zwei Grad wärmer", [("set_temperature", {"temperature": 22})]),
        ("climate", THERMOSTAT, "调高到26度", [("set_temperature", {"temperature": 26})]),
        ("climate", THERMOSTAT, "humidity 45%", [("set_humidity", {"humidity": 45})]),
        (
            "climate",
            THERMOSTAT | {"temperature_unit": "°F", "max_temp": 90},
            "22摄氏度",
            [("set_temperature", {"temperature": 72})],
        ),
        (
            "climate",
            THERMOSTAT | {"fan_modes": ["auto", "low", "high"]},
            "26度制冷，风速最大",
            [
                ("set_temperature", {"temperature": 26}),
                ("set_hvac_mode", {"hvac_mode": "cool"}),
                ("set_fan_mode", {"fan_mode": "high"}),
            ],
        ),
        (
            "light",
            {},
            "warm white 30%",
            [("turn_on", {"color_temp_kelvin": 2700}), ("turn_on", {"brightness_pct": 30})],
        ),
        ("light", {}, "255, 0, 10", [("turn_on", {"rgb_color": [255, 0, 10]})]),
        ("light", {}, "#FF0010", [("turn_on", {"rgb_color": [255, 0, 16]})]),
        ("fan", {"percentage_step": 100 / 3}, "Stufe 2", [("set_percentage", {"percentage": 66})]),
        ("fan", {"percentage_step": 100 / 3}, "Stufe 3", [("set_percentage", {"percentage": 100})]),
        ("fan", {}, "关闭摇头", [("oscillate", {"oscillating": False})]),
        (
            "climate",
            THERMOSTAT,
            "22 humidity 30",
            [("set_temperature", {"temperature": 22}), ("set_humidity", {"humidity": 30})],
        ),
        ("light", {}, "blue light", [("turn_on", {"rgb_color": [0, 0, 255]})]),
        ("cover", {"supported_features": 4}, "30% open", [("set_cover_position", {"position": 30})]),
        ("media_player", {"source_list": ["HDMI 2"]}, "hdmi two", [("select_source", {"source": "HDMI 2"})]),
        ("fan", {}, "不摇头", [("oscillate", {"oscillating": False})]),
        ("number", KETTLE, "104°F", [("set_value", {"value": 40})]),
        ("number", FREEZER, "零下十八度", [("set_value", {"value": -18})]),
        ("number", {"unit_of_measurement": "min"}, "1.5 hours", [("set_value", {"value": 90})]),
        ("number", {"unit_of_measurement": "W"}, "1,5 kW", [("set_value", {"value": 1500})]),
        ("number", {"unit_of_measurement": "ppm"}, "800 ppm", [("set_value", {"value": 800})]),
        ("number", {}, "0.125", [("set_value", {"value": 0.125})]),
        ("select", {"options": ["高档", "低档"]}, "最小", [("select_option", {"option": "低档"})]),
        ("timer", {}, "5 minutes more", [("change", {"duration": 300})]),
        ("input_number", {"min": -30, "max": 0}, "=-18", [("set_value", {"value": -18})]),
        ("timer", {}, "1 Stunde 30 s", [("start", {"duration": 3630})]),
        ("timer", {}, "两个小时", [("start", {"duration": 7200})]),
    ],
)
def test_value_is_parsed_into_domain_settings(domain, attributes, value, expected):
    assert parse_settings(domain, attributes, value) == expected


@pytest.mark.parametrize(
    ("domain", "attributes", "value", "error_type"),
    [
        ("light", {}, "101", UnsupportedError),
        ("climate", THERMOSTAT, "20%", UnsupportedError),
        ("climate", THERMOSTAT, "max", UnsupportedError),
        ("number", {"min": -30, "max": 0}, "-18", InvalidInputError),
        ("number", {"min": 0, "max": 5000}, "1.000", UnsupportedError),
        ("climate", THERMOSTAT, "louder", UnsupportedError),
        ("climate", THERMOSTAT, "20 22", UnsupportedError),
        ("climate", THERMOSTAT, "22 in 10 minutes", UnsupportedError),
        ("light", {}, "50% in 10 minutes", UnsupportedError),
        ("cover", {}, "7点30", UnsupportedError),
        ("number", KETTLE, "50%", UnsupportedError),
        ("number", KETTLE, "40 minutes", UnsupportedError),
        ("number", {"unit_of_measurement": "m"}, "5 min", UnsupportedError),
        ("timer", {}, "in 10 minutes", InvalidInputError),
        ("timer", {}, "5", InvalidInputError),
    ],
)
def test_invalid_or_ambiguous_value_is_refused(domain, attributes, value, error_type):
    with pytest.raises(error_type):
        parse_settings(domain, attributes, value)


@pytest.mark.parametrize(
    ("state", "action", "data", "expected"),
    [
        ("locked", "lock.open", {}, True),
        ("unlocked", "lock.lock", {}, False),
        ("open", "cover.toggle", {}, True),
        ("open", "cover.close_cover", {}, False),
        ("open", "cover.set_cover_position", {"position": "41"}, True),
        ("open", "cover.set_cover_position", {"position": 10}, False),
        ("open", "cover.set_cover_tilt_position", {"tilt_position": 10}, True),
        ("open", "valve.set_valve_position", {"position": "{{ 100 }}"}, True),
        ("armed_away", "alarm_control_panel.alarm_arm_home", {}, True),
        ("disarmed", "alarm_control_panel.alarm_arm_home", {}, False),
        ("off", "switch.turn_on", {}, True),
        ("on", "switch.turn_off", {}, False),
    ],
)
def test_may_open_identifies_calls_that_reduce_security(state, action, data, expected):
    domain, service = action.split(".")
    entity = Entity(f"{domain}.test", domain, state, {"current_position": 40}, 0, 0, "", 0)
    assert get_handler(domain).may_open(entity, service, data) is expected
