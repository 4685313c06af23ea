"""One test device for each everyday domain."""

from dataclasses import replace
from uuid import uuid4

from homeassistant.components import (
    alarm_control_panel,
    binary_sensor,
    button,
    climate,
    cover,
    fan,
    humidifier,
    lawn_mower,
    light,
    lock,
    media_player,
    number,
    select,
    sensor,
    siren,
    switch,
    text,
    todo,
    vacuum,
    valve,
    water_heater,
)
from homeassistant.exceptions import ServiceValidationError

from .base import Device, ToggleDevice, make_command_method, make_setter_method
from .music import find_item_by_uri, search_items


def combine_flags(flag_type, names):
    """Return the union of the members of `flag_type` in the space-separated `names`."""
    return flag_type(sum(flag_type[name] for name in names.split()))


class Light(ToggleDevice, light.LightEntity):
    def get_defaults(self):
        modes = [light.ColorMode(mode) for mode in self.spec.get("modes", ["brightness"])]
        return {
            "is_on": False,
            "supported_color_modes": set(modes),
            "color_mode": modes[0],
            "brightness": 128,
            "color_temp_kelvin": 4000,
            "min_color_temp_kelvin": 2700,
            "max_color_temp_kelvin": 6500,
            "hs_color": (30, 50),
        }

    async def async_turn_on(self, **data):
        changes = {key: data[key] for key in ("brightness", "color_temp_kelvin", "hs_color") if key in data}
        if "hs_color" in data:
            changes["color_mode"] = light.ColorMode.HS
        elif "color_temp_kelvin" in data:
            changes["color_mode"] = light.ColorMode.COLOR_TEMP
        await self.handle_call("turn_on", data, is_on=True, **changes)


class Switch(ToggleDevice, switch.SwitchEntity):
    def get_defaults(self):
        return {"is_on": False}


class Siren(ToggleDevice, siren.SirenEntity):
    def get_defaults(self):
        return {
            "is_on": False,
            "supported_features": combine_flags(siren.SirenEntityFeature, "TURN_ON TURN_OFF"),
        }


class Cover(Device, cover.CoverEntity):
    def get_defaults(self):
        positions = self.spec.get("positions", True)
        features = combine_flags(cover.CoverEntityFeature, "OPEN CLOSE STOP")
        if positions:
            features |= cover.CoverEntityFeature.SET_POSITION
        return {
            "is_closed": True,
            "current_cover_position": 0 if positions else None,
            "supported_features": features,
        }

    async def async_open_cover(self, **data):
        await self._move("open_cover", data, 100)

    async def async_close_cover(self, **data):
        await self._move("close_cover", data, 0)

    async def async_set_cover_position(self, **data):
        await self._move("set_cover_position", data, data["position"])

    async_stop_cover = make_command_method()

    async def _move(self, method, data, position):
        if "reports_after" in self.spec:
            self.change({"is_opening" if position > self.current_cover_position else "is_closing": True})
        shown = position if self.spec.get("positions", True) else None
        await self.handle_call(
            method,
            data,
            is_closed=not position,
            current_cover_position=shown,
            is_opening=False,
            is_closing=False,
        )


class Valve(Device, valve.ValveEntity):
    def get_defaults(self):
        features = combine_flags(valve.ValveEntityFeature, "OPEN CLOSE")
        return {"is_closed": True, "reports_position": False, "supported_features": features}

    async_open_valve = make_command_method(is_closed=False)
    async_close_valve = make_command_method(is_closed=True)


class CodeProtectedDevice(Device):
    def check(self, code):
        if "code" in self.spec and code != self.spec["code"]:
            # Real integrations echo a wrong code too, so our programs have to mask it.
            raise ServiceValidationError(f"Invalid code {code}")


class Lock(CodeProtectedDevice, lock.LockEntity):
    def get_defaults(self):
        return {"is_locked": True, "code_format": r"^\d+$" if "code" in self.spec else None}

    async def async_lock(self, code=None):
        await self._turn("lock", code, locked=True)

    async def async_unlock(self, code=None):
        await self._turn("unlock", code, locked=False)

    async def _turn(self, method, code, locked):
        self.check(code)
        if self.spec.get("jams"):
            await self.handle_call(method, is_jammed=True)
        else:
            await self.handle_call(method, is_locked=locked)


class Alarm(CodeProtectedDevice, alarm_control_panel.AlarmControlPanelEntity):
    def get_defaults(self):
        return {
            "alarm_state": "armed_home",
            "code_format": alarm_control_panel.CodeFormat.NUMBER,
            "supported_features": combine_flags(
                alarm_control_panel.AlarmControlPanelEntityFeature, "ARM_HOME ARM_AWAY"
            ),
        }

    async def async_alarm_disarm(self, code=None):
        self.check(code)
        await self.handle_call("alarm_disarm", alarm_state="disarmed")

    async def async_alarm_arm_home(self, code=None):
        self.check(code)
        await self.handle_call("alarm_arm_home", alarm_state="armed_home")

    async def async_alarm_arm_away(self, code=None):
        self.check(code)
        await self.handle_call("alarm_arm_away", alarm_state="armed_away")


class Fan(Device, fan.FanEntity):
    def get_defaults(self):
        return {
            "percentage": 0,
            "oscillating": False,
            "preset_modes": ["sleep", "nature"],
            "preset_mode": None,
            "supported_features": combine_flags(
                fan.FanEntityFeature, "TURN_ON TURN_OFF SET_SPEED OSCILLATE PRESET_MODE"
            ),
        }

    async def async_turn_on(self, percentage=None, preset_mode=None):
        await self.handle_call(
            "turn_on", percentage=percentage or self.percentage or 50, preset_mode=preset_mode
        )

    async_turn_off = make_command_method(percentage=0, preset_mode=None)
    async_set_percentage = make_setter_method("percentage")
    async_set_preset_mode = make_setter_method("preset_mode")
    async_oscillate = make_setter_method("oscillating")


class Climate(Device, climate.ClimateEntity):
    def get_defaults(self):
        return {
            "hvac_modes": ["off", "cool", "heat", "dry", "fan_only", "auto"],
            "hvac_mode": "off",
            "fan_modes": ["auto", "low", "high"],
            "fan_mode": "auto",
            "native_temperature_unit": "°C",
            "native_current_temperature": 24,
            "native_target_temperature": 26,
            "supported_features": combine_flags(
                climate.ClimateEntityFeature, "TURN_ON TURN_OFF TARGET_TEMPERATURE FAN_MODE"
            ),
        }

    async def async_turn_on(self):
        await self.handle_call(
            "turn_on", hvac_mode=self.hvac_modes[1] if self.hvac_mode == "off" else self.hvac_mode
        )

    async def async_set_temperature(self, temperature, hvac_mode=None, **_):
        data = {"temperature": temperature}
        await self.handle_call(
            "set_temperature",
            data,
            native_target_temperature=temperature,
            hvac_mode=hvac_mode or self.hvac_mode,
        )

    async_turn_off = make_command_method(hvac_mode="off")
    async_set_hvac_mode = make_setter_method("hvac_mode")
    async_set_fan_mode = make_setter_method("fan_mode")


class Humidifier(ToggleDevice, humidifier.HumidifierEntity):
    def get_defaults(self):
        return {
            "is_on": False,
            "target_humidity": 50,
            "current_humidity": 48,
            "available_modes": ["normal", "sleep"],
            "mode": "normal",
            "supported_features": humidifier.HumidifierEntityFeature.MODES,
        }

    async_set_humidity = make_setter_method("target_humidity")
    async_set_mode = make_setter_method("mode")


class WaterHeater(Device, water_heater.WaterHeaterEntity):
    def get_defaults(self):
        features = combine_flags(
            water_heater.WaterHeaterEntityFeature, "ON_OFF TARGET_TEMPERATURE OPERATION_MODE"
        )
        return {
            "operation_list": ["off", "eco", "performance"],
            "current_operation": "eco",
            "native_temperature_unit": "°C",
            "min_temp": 35,
            "max_temp": 75,
            "native_current_temperature": 48,
            "native_target_temperature": 50,
            "supported_features": features,
        }

    async def async_set_temperature(self, temperature, **_):
        await self.handle_call(
            "set_temperature", {"temperature": temperature}, native_target_temperature=temperature
        )

    async_turn_on = make_command_method(current_operation="eco")
    async_turn_off = make_command_method(current_operation="off")
    async_set_operation_mode = make_setter_method("current_operation")


class Vacuum(Device, vacuum.StateVacuumEntity):
    def get_defaults(self):
        return {
            "activity": vacuum.VacuumActivity.DOCKED,
            "fan_speed_list": ["quiet", "standard", "max"],
            "fan_speed": "standard",
            "supported_features": combine_flags(
                vacuum.VacuumEntityFeature, "STATE START STOP PAUSE RETURN_HOME FAN_SPEED"
            ),
        }

    async_start = make_command_method(activity=vacuum.VacuumActivity.CLEANING)
    async_stop = make_command_method(activity=vacuum.VacuumActivity.IDLE)
    async_pause = make_command_method(activity=vacuum.VacuumActivity.PAUSED)
    async_return_to_base = make_command_method(activity=vacuum.VacuumActivity.RETURNING)
    async_set_fan_speed = make_setter_method("fan_speed")


class LawnMower(Device, lawn_mower.LawnMowerEntity):
    def get_defaults(self):
        features = combine_flags(lawn_mower.LawnMowerEntityFeature, "START_MOWING PAUSE DOCK")
        return {"activity": lawn_mower.LawnMowerActivity.DOCKED, "supported_features": features}

    async_start_mowing = make_command_method(activity=lawn_mower.LawnMowerActivity.MOWING)
    async_pause = make_command_method(activity=lawn_mower.LawnMowerActivity.PAUSED)
    async_dock = make_command_method(activity=lawn_mower.LawnMowerActivity.DOCKED)


class MediaPlayer(Device, media_player.MediaPlayerEntity):
    def get_defaults(self):
        features = (
            "TURN_ON TURN_OFF PLAY PAUSE STOP NEXT_TRACK PREVIOUS_TRACK VOLUME_SET VOLUME_STEP VOLUME_MUTE"
        )
        features += " SELECT_SOURCE PLAY_MEDIA" + " SEARCH_MEDIA" * self.spec.get("searches", False)
        return {
            "state": "idle",
            "device_class": "speaker",
            "volume_level": 0.3,
            "is_volume_muted": False,
            "source_list": ["HDMI 1", "Bluetooth"],
            "source": "HDMI 1",
            "supported_features": combine_flags(media_player.MediaPlayerEntityFeature, features),
        }

    async def async_search_media(self, query):
        kinds = query.media_filter_classes
        return media_player.SearchMedia(
            result=[
                media_player.BrowseMedia(
                    media_class=item.kind,
                    media_content_id=item.uri,
                    media_content_type=item.kind,
                    title=item.name,
                    can_play=True,
                    can_expand=False,
                )
                for item in search_items(query.search_query)
                if item.kind != "radio" and (not kinds or item.kind in kinds)
            ]
        )

    async def async_play_media(self, media_type, media_id, **data):
        await self.play(
            find_item_by_uri(media_id), media_id, data | {"media_type": media_type, "media_id": media_id}
        )

    async def play(self, item, media_id, data):
        await self.handle_call(
            "play_media",
            data,
            state="playing",
            media_content_id=item.uri if item else media_id,
            media_title=item.name if item else media_id,
            media_artist=item.artist if item else None,
        )

    async_turn_on = make_command_method(state="idle")
    async_turn_off = make_command_method(state="off")
    async_media_play = make_command_method(state="playing")
    async_media_pause = make_command_method(state="paused")
    async_media_stop = make_command_method(state="idle")
    async_media_next_track = make_command_method(media_title="Next Track")
    async_media_previous_track = make_command_method(media_title="Previous Track")
    async_set_volume_level = make_setter_method("volume_level")
    async_mute_volume = make_setter_method("is_volume_muted")
    async_select_source = make_setter_method("source")


class Number(Device, number.NumberEntity):
    def get_defaults(self):
        return {"native_value": 20, "native_min_value": 0, "native_max_value": 100, "native_step": 1}

    async_set_native_value = make_setter_method("native_value")


class Select(Device, select.SelectEntity):
    async_select_option = make_setter_method("current_option")


class Text(Device, text.TextEntity):
    def get_defaults(self):
        return {"native_value": "Hello"}

    async_set_value = make_setter_method("native_value")


class Button(Device, button.ButtonEntity):
    async_press = make_command_method()


class BinarySensor(Device, binary_sensor.BinarySensorEntity):
    def get_defaults(self):
        return {"is_on": False}


class Sensor(Device, sensor.SensorEntity):
    def get_defaults(self):
        kind = self.spec["kind"]
        units = {"temperature": "°C", "humidity": "%", "battery": "%", "power": "W", "energy": "kWh"}
        return {
            "device_class": kind,
            "native_value": self.spec["value"],
            "native_unit_of_measurement": units[kind],
            "state_class": "total_increasing" if kind == "energy" else "measurement",
        }


class TodoList(Device, todo.TodoListEntity):
    def get_defaults(self):
        status = todo.TodoItemStatus.NEEDS_ACTION
        features = combine_flags(
            todo.TodoListEntityFeature, "CREATE_TODO_ITEM UPDATE_TODO_ITEM DELETE_TODO_ITEM"
        )
        items = [todo.TodoItem(summary=name, uid=name, status=status) for name in self.spec["items"]]
        return {"todo_items": items, "supported_features": features}

    async def async_create_todo_item(self, item):
        await self.handle_call(
            "create_todo_item", todo_items=[*self.todo_items, replace(item, uid=uuid4().hex)]
        )

    async def async_update_todo_item(self, item):
        await self.handle_call(
            "update_todo_item", todo_items=[item if old.uid == item.uid else old for old in self.todo_items]
        )

    async def async_delete_todo_items(self, uids):
        await self.handle_call(
            "delete_todo_items", todo_items=[item for item in self.todo_items if item.uid not in uids]
        )


DEVICES = {
    "alarm_control_panel": Alarm,
    "binary_sensor": BinarySensor,
    "button": Button,
    "climate": Climate,
    "cover": Cover,
    "fan": Fan,
    "humidifier": Humidifier,
    "lawn_mower": LawnMower,
    "light": Light,
    "lock": Lock,
    "media_player": MediaPlayer,
    "number": Number,
    "select": Select,
    "sensor": Sensor,
    "siren": Siren,
    "switch": Switch,
    "text": Text,
    "todo": TodoList,
    "vacuum": Vacuum,
    "valve": Valve,
    "water_heater": WaterHeater,
}
