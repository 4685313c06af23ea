"""Classification of security-sensitive entities, always-on loads and irrigation."""

import pytest

from addon_core.safety import get_security_kind, is_always_on, is_irrigation, is_security_sensitive


@pytest.mark.parametrize(
    ("domain", "device_class", "name", "device_name", "expected"),
    [
        ("lock", None, "Anything", "", "lock"),
        ("valve", None, "Anything", "", "valve"),
        ("alarm_control_panel", None, "Anything", "", "alarm"),
        ("cover", "garage", "Left", "", "gate"),
        ("cover", "shutter", "Garage Door", "", "gate"),
        ("cover", "shutter", "Rollladen Garage", "", "gate"),
        ("cover", "blind", "Channel 1", "Hoftor", "gate"),
        ("cover", "curtain", "車庫捲簾門", "", "gate"),
        ("cover", None, "Side door", "", "gate"),
        ("switch", None, "Garage Relay", "", "gate"),
        ("switch", "outlet", "GATE2", "", "gate"),
        ("switch", None, "大门开关", "", "gate"),
        ("switch", None, "Switch 0", "Garagentor", "gate"),
        ("switch", None, "燃气阀门", "", "valve"),
        ("switch", None, "Magnetventil Garten", "", "valve"),
        ("switch", None, "Haustürschloss", "", "lock"),
        ("button", None, "Türöffner", "", "gate"),
        ("button", None, "Front Door Camera Unlock", "Front Door Camera", "lock"),
        ("button", None, "猫眼开锁", "", "lock"),
        ("switch", None, "Torkamera Türöffner", "", "gate"),
        ("switch", None, "Gate Camera Relay", "", "gate"),
        ("button", None, "Intercom Open", "", "gate"),
        ("light", None, "Door opener", "", "gate"),
        ("light", None, "Gate Relay", "", "gate"),
        ("switch", None, "Werkstatttor", "", "gate"),
        ("script", None, "Open gate & turn on lights", "", "gate"),
        ("input_boolean", None, "Alarmanlage", "", "alarm"),
        ("input_boolean", None, "离家布防", "", "alarm"),
    ],
)
def test_one_piece_of_evidence_gives_security_kind(domain, device_class, name, device_name, expected):
    assert get_security_kind(domain, device_class, [name], device_name) == expected


@pytest.mark.parametrize(
    ("domain", "device_class", "name", "device_name"),
    [
        ("switch", None, "Garage Light", "Garage"),
        ("switch", None, "Freezer", "Garage"),
        ("switch", None, "Garage Door Opener Camera", "Garage Door Opener"),
        ("switch", None, "猫眼开门提醒", ""),
        ("light", None, "Front Door", ""),
        ("light", None, "Garage Door Opener Light", "Garage Door Opener"),
        ("cover", None, "Rollladen Terrassentür", ""),
        ("cover", "shutter", "Balkontür", ""),
        ("cover", None, "Garage Window Blind", ""),
        ("cover", None, "阳台门窗帘", ""),
        ("switch", None, "门厅灯", ""),
        ("switch", None, "门厅开关", ""),
        ("switch", None, "Washer Child lock", "Washer"),
        ("switch", None, "净化器 童锁", ""),
        ("climate", None, "Radiator Valve", "Radiator Valve"),
        ("switch", None, "Ventilator Motor Monitor Projektor", ""),
        ("switch", None, "Outdoor gateway clock", ""),
        ("binary_sensor", "garage_door", "Garage Door", ""),
    ],
)
def test_similar_name_is_not_security_sensitive(domain, device_class, name, device_name):
    assert not is_security_sensitive(domain, device_class, [name], device_name)


def test_alias_is_evidence():
    assert is_security_sensitive("switch", None, ["Shelly 1", "Gartentor"])


@pytest.mark.parametrize(
    "name", ["Chest Freezer", "Gefriertruhe", "Wärmepumpe", "NAS插座", "冰箱插座", "FRITZ!Box"]
)
def test_entity_or_device_name_marks_always_on_load(name):
    assert is_always_on("switch", [name])
    assert is_always_on("switch", ["Power"], name)


@pytest.mark.parametrize("domain", ["light", "switch"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Coop Heat Lamp", True),
        ("Basking Light", True),
        ("Wärmelampe Stall", True),
        ("龟缸加热灯", True),
        ("Bathroom Heat Lamp", False),
        ("Turtle Night Light", False),
    ],
)
def test_lamp_that_heats_an_animal_is_always_on(domain, name, expected):
    assert is_always_on(domain, [name]) is expected


def test_alias_of_a_lamp_does_not_override_the_name_of_an_always_on_device():
    assert is_always_on("switch", ["Power", "Cellar lamp"], "Chest Freezer")
    assert not is_always_on("switch", ["Interior light"], "Chest Freezer")


@pytest.mark.parametrize("name", ["Fridge Light", "Jonas Steckdose", "Pumpkin", "鱼缸灯", "Wasserkocher"])
def test_similar_name_is_not_always_on(name):
    assert not is_always_on("switch", [name])


@pytest.mark.parametrize(
    ("name", "expected"), [("Sprinklers", True), ("Bewässerung", True), ("浇花", True), ("Garden", False)]
)
def test_name_marks_irrigation(name, expected):
    assert is_irrigation("switch", [name]) is expected
