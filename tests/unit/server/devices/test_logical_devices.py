"""Registry devices become the logical devices that people name, and the index follows each change."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addon_core.redaction import Redactor
from hass_mcp.access.scoped_devices import ScopedDevices
from hass_mcp.devices.builder import BuildContext, build_devices
from hass_mcp.devices.models import OwnerSettings
from hass_mcp.hass.mirror import Mirror
from hass_mcp.hass.redaction import StateRedactor
from hass_mcp.indexes.names import NameIndex


class Home:
    """A mirror that is filled without Home Assistant."""

    def __init__(self):
        self.mirror = Mirror({}, StateRedactor(Redactor()))
        self.index = NameIndex(self.mirror)
        self._device_payloads = {}
        self.set_areas(kitchen="厨房", dining="餐厅")

    def set_areas(self, **names):
        payloads = [{"area_id": area_id, "name": name, "floor_id": None} for area_id, name in names.items()]
        self.mirror.set_groupings("area", payloads)

    def set_device(self, device_id, name, area_id=None, model=None):
        fields = {"name": name, "name_by_user": None, "area_id": area_id, "labels": [], "model": model}
        self._device_payloads[device_id] = {"id": device_id} | fields
        self.mirror.set_devices(self._device_payloads.values())

    def set_entity(self, entity_id, name, device_id=None, *, state="on", exposed=True, aliases=()):
        self.mirror.apply_states(
            {"a": {entity_id: {"s": state, "a": {"friendly_name": name}, "lc": 1, "c": "c"}}}
        )
        entry = dict.fromkeys(("config_entry_id", "area_id", "entity_category", "hidden_by")) | {
            "platform": "test",
            "unique_id": entity_id,
            "device_id": device_id,
            "aliases": aliases,
            "labels": [],
            "options": {"conversation": {"should_expose": exposed}},
        }
        self.mirror.set_entries({entity_id: entry})

    def add_device(self, name, own_names, area_id="dining", model=None, state="on"):
        device_id = f"device{len(self._device_payloads)}"
        self.set_device(device_id, name, area_id, model)
        for entity_id, own_name in own_names.items():
            self.set_entity(entity_id, f"{name} {own_name}".strip(), device_id, state=state)

    def list_devices(self, *, is_restricted=False):
        return ScopedDevices(self.index.get_devices(), is_restricted=is_restricted).list_devices()


def describe_devices(devices):
    return {
        (device.name, device.category and device.category.name, *(entity.id for entity in device.controls))
        for device in devices
        if device.controls
    }


@pytest.mark.parametrize(
    ("device_name", "own_names", "expected"),
    [
        (
            "米家台灯1S",
            {"light.a": "灯", "switch.b": "灯 凌动开关"},
            {("米家台灯1S", "desk_lamp", "light.a")},
        ),
        (
            "双键开关",
            {"switch.a": "壁灯 左键", "switch.b": "开关 右键", "switch.c": "童锁"},
            {("壁灯", "wall_light", "switch.a"), ("双键开关 开关 右键", "switch", "switch.b")},
        ),
        (
            "Dishwasher",
            {"switch.a": "Half load", "switch.b": "Power"},
            {("Dishwasher", "dishwasher", "switch.b")},
        ),
        (
            "Range Hood",
            {"fan.a": "", "light.b": "Light"},
            {("Range Hood", "range_hood", "fan.a"), ("Range Hood Light", "appliance_light", "light.b")},
        ),
        (
            "Den Fan",
            {"fan.a": "", "light.b": ""},
            {("Den Fan", "ceiling_fan", "fan.a"), ("Den Fan", "light", "light.b")},
        ),
        (
            "风扇",
            {"button.a": "关机", "button.b": "开机", "button.c": "摇头"},
            {("风扇", "fan", "button.b", "button.a")},
        ),
        ("浴霸", {"switch.a": "换气", "switch.b": "取暖"}, {("浴霸", "bath_heater", "switch.b", "switch.a")}),
        ("Licht Haustür", {"switch.a": ""}, {("Licht Haustür", "light", "switch.a")}),
        ("车库门", {"cover.a": "窗帘"}, {("车库门", "garage_door", "cover.a")}),
        (
            "浴霸",
            {"switch.a": "照明", "switch.b": "风暖"},
            {("照明", "light", "switch.a"), ("浴霸", "bath_heater", "switch.b")},
        ),
        (
            "Echo",
            {"media_player.a": "", "light.b": "Ring"},
            {("Echo", "speaker", "media_player.a"), ("Echo Ring", "appliance_light", "light.b")},
        ),
        ("电视插排", {"switch.a": "总开关"}, {("电视插排", "power_strip", "switch.a")}),
        ("Wallbox", {"lock.a": "Schloss"}, set()),
    ],
)
def test_registry_device_yields_its_logical_devices(device_name, own_names, expected):
    home = Home()
    home.add_device(device_name, own_names)
    assert describe_devices(home.list_devices()) == expected


def test_area_in_name_places_a_switch_key_and_an_unassigned_entity():
    home = Home()
    home.add_device("双键开关", {"switch.a": "厨房灯 左键", "switch.b": "吊灯 右键"})
    home.set_entity("light.c", "厨房灯带")
    assert {device.name: device.area_id for device in home.list_devices()} == {
        "厨房灯": "kitchen",
        "吊灯": "dining",
        "厨房灯带": "kitchen",
    }


@pytest.mark.parametrize(
    ("model", "state", "expected_count"),
    [("old", "unavailable", 1), ("new", "unavailable", 2), ("new", "on", 2)],
)
def test_namesake_is_a_duplicate_only_if_stale_and_from_another_source(model, state, expected_count):
    home = Home()
    home.add_device("Spot", {"light.a": ""}, model="new")
    home.add_device("Spot", {"light.b": ""}, model=model, state=state)
    assert len(home.list_devices()) == expected_count


@pytest.mark.parametrize(
    ("name", "owner_settings", "expected"),
    [
        ("Garage Relay", OwnerSettings(), (True, False)),
        ("Freezer", OwnerSettings(), (False, True)),
        ("Pool Heater", OwnerSettings(), (False, True)),
        ("紫外线灯", OwnerSettings(), (False, True)),
        ("Freezer", OwnerSettings(is_always_on=False), (False, False)),
        ("Relay", OwnerSettings(is_security_sensitive=True), (True, False)),
    ],
)
def test_owner_settings_override_the_flags_from_names(name, owner_settings, expected):
    home = Home()
    home.set_entity("switch.a", name)
    context = BuildContext({}, lambda _entity, _hardware: owner_settings)
    (device,) = build_devices([home.mirror.entities["switch.a"]], None, context)
    assert (device.is_security_sensitive, device.is_always_on) == expected


def test_restricted_device_has_neither_entities_nor_names_that_are_unexposed():
    home = Home()
    home.set_device("plug", "Plug")
    home.set_entity("switch.a", "Secret Lamp", "plug", exposed=False, aliases=["Hideout"])
    home.set_entity("sensor.b", "Plug Power", "plug")
    (device,) = home.list_devices(is_restricted=True)
    assert (device.names, [entity.id for entity in device.iter_entities()]) == (("Plug",), ["sensor.b"])
    assert "secret" not in device.search_text


def test_change_rebuilds_only_its_own_device():
    home = Home()
    home.add_device("Lamp", {"light.a": ""})
    home.add_device("Fan", {"fan.b": ""})
    lamp, fan = home.list_devices()
    home.mirror.apply_states({"c": {"light.a": {"+": {"s": "off", "a": {"brightness": 3}}}}})
    assert home.list_devices() == [lamp, fan]
    home.set_device("device0", "Lamp", "kitchen")
    new_lamp, same_fan = home.list_devices()
    assert (new_lamp.area_id, same_fan) == ("kitchen", fan)


NAMES = st.sampled_from(["厨房灯", "开关", "Hall Lamp", "Plug 童锁", "Fridge"])
DEVICE_IDS = st.sampled_from(["one", "two"])
ENTITY_IDS = st.sampled_from(["light.a", "switch.b", "switch.c", "sensor.d"])
EDITS = st.one_of(
    st.builds(lambda *arguments: lambda home: home.set_device(*arguments), DEVICE_IDS, NAMES),
    st.builds(
        lambda *arguments: lambda home: home.set_entity(*arguments), ENTITY_IDS, NAMES, st.none() | DEVICE_IDS
    ),
    st.builds(lambda entity_id: lambda home: home.mirror.apply_states({"r": [entity_id]}), ENTITY_IDS),
    st.builds(lambda name: lambda home: home.set_areas(kitchen=name), st.sampled_from(["厨房", "Hall"])),
)


@given(st.lists(st.tuples(EDITS, st.integers(0, 3)), max_size=20))
def test_incrementally_updated_devices_equal_rebuilt_devices(edits):
    def describe_index(index):
        devices = index.get_devices()
        by_entity_id = {
            entity_id: (device.names, device.area_id) for entity_id, device in devices.by_entity_id.items()
        }
        return by_entity_id, len(devices.find_candidates(None, ())), set(devices.words.values_by_key)

    home = Home()
    for edit, batch_count in edits:
        edit(home)
        for _ in range(batch_count):
            home.index.process_pending_updates(1)
    updated = describe_index(home.index)
    home.mirror.dirty_entity_ids.update(home.mirror.entities)
    assert updated == describe_index(NameIndex(home.mirror))
    assert updated[0].keys() == home.mirror.entities.keys()
