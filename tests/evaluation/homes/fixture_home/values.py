"""Entities with a single value, to-do lists and weather forecasts."""

from dataclasses import replace
from datetime import timedelta
from types import MappingProxyType
from uuid import uuid4

from homeassistant.components import (
    binary_sensor,
    button,
    number,
    scene,
    select,
    sensor,
    switch,
    todo,
    weather,
)
from homeassistant.util import dt

from .base import FixtureEntity, ToggleFixture

FORECAST_CONDITIONS = ("cloudy", "rainy", "sunny")
FIRST_FORECAST_TEMPERATURE = 9


class Switch(ToggleFixture, switch.SwitchEntity):
    """A switch."""


class Sensor(FixtureEntity, sensor.SensorEntity):
    """A sensor with a constant value."""

    default_attributes = MappingProxyType({"native_value": 0})


class BinarySensor(FixtureEntity, binary_sensor.BinarySensorEntity):
    """A binary sensor with a constant value."""

    default_attributes = MappingProxyType({"is_on": False})


class Button(FixtureEntity, button.ButtonEntity):
    """A button. Its state is the time of the last press."""

    async def async_press(self):
        self.change_attributes()


class Scene(FixtureEntity, scene.Scene):
    """A scene that changes no other entity. Its state is the time of the last activation."""

    async def async_activate(self, **kwargs):
        self.change_attributes()


class Number(FixtureEntity, number.NumberEntity):
    """A numeric setting."""

    default_attributes = MappingProxyType({"native_value": 0})

    async def async_set_native_value(self, value):
        self.change_attributes(native_value=value)


class Select(FixtureEntity, select.SelectEntity):
    """A setting with a list of options."""

    default_attributes = MappingProxyType({"options": ["关闭", "打开"], "current_option": "关闭"})

    async def async_select_option(self, option):
        self.change_attributes(current_option=option)


class TodoList(FixtureEntity, todo.TodoListEntity):
    """A list whose `todo_items` are summaries, or objects with `summary` and `status`."""

    feature_enum = todo.TodoListEntityFeature
    default_features = "create_todo_item"
    default_attributes = MappingProxyType({"todo_items": ["酱油"]})

    def convert_attribute(self, name, value):
        if name == "todo_items":
            return [_parse_todo_item(item) for item in value]
        return value

    async def async_create_todo_item(self, item):
        self.change_attributes(todo_items=[*self.todo_items, replace(item, uid=uuid4().hex)])

    async def async_update_todo_item(self, item):
        self.change_attributes(todo_items=[item if old.uid == item.uid else old for old in self.todo_items])

    async def async_delete_todo_items(self, uids):
        self.change_attributes(todo_items=[item for item in self.todo_items if item.uid not in uids])

    async def async_move_todo_item(self, uid, previous_uid=None):
        items = {item.uid: item for item in self.todo_items}
        uids = [other_uid for other_uid in items if other_uid != uid]
        uids.insert(uids.index(previous_uid) + 1 if previous_uid else 0, uid)
        self.change_attributes(todo_items=[items[item_uid] for item_uid in uids])


class Weather(FixtureEntity, weather.WeatherEntity):
    """A forecast of three periods: cloudy, rainy and sunny."""

    feature_enum = weather.WeatherEntityFeature

    async def async_forecast_daily(self):
        return _make_forecast(timedelta(days=1))

    async def async_forecast_hourly(self):
        return _make_forecast(timedelta(hours=1))

    async def async_forecast_twice_daily(self):
        periods = _make_forecast(timedelta(hours=12))
        return [period | {"is_daytime": index % 2 == 0} for index, period in enumerate(periods)]


def _parse_todo_item(item):
    if isinstance(item, todo.TodoItem):
        return item
    if isinstance(item, str):
        item = {"summary": item}
    return todo.TodoItem(
        item["summary"], uuid4().hex, todo.TodoItemStatus(item.get("status", "needs_action"))
    )


def _make_forecast(interval):
    return [
        {
            "datetime": (dt.now() + index * interval).isoformat(),
            "condition": condition,
            "native_temperature": FIRST_FORECAST_TEMPERATURE - index,
        }
        for index, condition in enumerate(FORECAST_CONDITIONS)
    ]
