"""Reduce an automation to what triggers it and what it then does for certain."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from addon_core.json_tree import JsonObject, JsonPath, transform_tree
from hass_mcp.configuration.script_actions import (
    Step,
    get_action_name,
    get_service_data,
    get_step_type,
    iter_steps,
    list_literals,
)
from hass_mcp.domains import get_handler
from hass_mcp.editing.models import Referrer
from hass_mcp.validation.targets import TargetExpander

ANY_CHANGE = "*"
"""The state of an effect that changes its entity each time, and of a trigger that fires on any change."""

_STATE_BY_OPERATION = {
    **dict.fromkeys(("turn_on", "turned_on"), "on"),
    **dict.fromkeys(("turn_off", "turned_off"), "off"),
    **dict.fromkeys(("open", "open_cover", "open_valve"), "open"),
    **dict.fromkeys(("close", "close_cover", "close_valve"), "closed"),
    **dict.fromkeys(("lock", "locked"), "locked"),
    **dict.fromkeys(("unlock", "unlocked"), "unlocked"),
    **dict.fromkeys(
        ("changed_states", "decrement", "increment", "press", "select_next", "toggle"), ANY_CHANGE
    ),
}
"""By the name of a service, the type of a device step, or the name of a trigger such as `light.turned_on`."""
_STATE_FIELDS = {"select_option": "option", "set_hvac_mode": "hvac_mode"}
_CONDITIONAL_KEYS = frozenset({"choose", "default", "else", "if", "repeat", "then"})
_BLOCKING_KEYS = frozenset({"delay", "stop", "wait_for_trigger", "wait_template"})
_COSMETIC_KEYS = frozenset({"alias", "enabled", "id", "metadata", "note", "platform", "trigger", "variables"})


class Signal(NamedTuple):
    """A change of an entity to `state`, or an event, whose `source` is `event` followed by its type."""

    source: str
    state: str


@dataclass(slots=True, eq=False)
class Behavior:
    """An automation's triggers, and the effects of the steps that follow them at once and unconditionally."""

    item: Referrer
    trigger_keys: set[bytes] = field(default_factory=set)
    """Equal for triggers that fire together."""
    condition_keys: set[bytes] = field(default_factory=set)
    inputs: set[Signal] = field(default_factory=set)
    effects: dict[Signal, JsonPath] = field(default_factory=dict)
    """In the order of their last occurrence."""


def describe_behavior(item: Referrer, expander: TargetExpander) -> Behavior:
    """Return the behavior of the automation `item`."""
    behavior = Behavior(item)
    is_blocked = False
    for step in iter_steps(item.config):
        is_unconditional = _CONDITIONAL_KEYS.isdisjoint(step.path)
        if step.path[0] in ("trigger", "triggers"):
            _add_trigger(behavior, step, expander)
        elif step.role == "condition" or not _BLOCKING_KEYS.isdisjoint(step.config):
            is_blocked |= step.path[0] in ("action", "actions") and (
                is_unconditional or step.role == "action"
            )
        elif is_unconditional and not is_blocked:
            for signal in _iter_effects(step.config, expander):
                behavior.effects.pop(signal, None)
                behavior.effects[signal] = step.path
    conditions = item.config.get("conditions", item.config.get("condition")) or []
    behavior.condition_keys = set(
        map(_make_key, conditions if isinstance(conditions, list) else [conditions])
    )
    return behavior


def _add_trigger(behavior: Behavior, step: Step, expander: TargetExpander) -> None:
    trigger = step.config
    trigger_type = get_step_type(step)
    if trigger_type is None:
        return
    operation = str(trigger.get("type")) if trigger_type == "device" else trigger_type.partition(".")[2]
    entity_ids = list_literals(trigger.get("entity_id"), split_commas=True)
    if trigger_type == "state":
        states = list_literals(trigger.get("to")) or [ANY_CHANGE]
    elif operation in _STATE_BY_OPERATION:
        states = [_STATE_BY_OPERATION[operation]]
        entity_ids = entity_ids or [entity.id for entity in expander.expand_step(trigger)]
    else:
        _add_other_trigger(behavior, trigger_type, trigger)
        return
    options = {key: trigger[key] for key in ("attribute", "for", "not_to", "options") if trigger.get(key)}
    if "to" not in trigger and trigger.get("from"):  # Together with `to`, `from` only excludes rare changes.
        options["from"] = trigger["from"]
    signals = [Signal(entity_id, state) for entity_id in entity_ids for state in states]
    behavior.trigger_keys.update(_make_key([*signal, options]) for signal in signals)
    if not options:
        behavior.inputs.update(signals)


def _add_other_trigger(behavior: Behavior, trigger_type: str, trigger: JsonObject) -> None:
    list_key = {"event": "event_type", "time": "at"}.get(trigger_type, "entity_id")
    values = trigger.get(list_key)
    for value in values if isinstance(values, list) else [values]:
        lacks_seconds = list_key == "at" and isinstance(value, str) and value.count(":") == 1
        single_trigger = trigger | {list_key: f"{value}:00" if lacks_seconds else value}
        behavior.trigger_keys.add(_make_key([trigger_type, single_trigger]))
        if trigger_type == "event" and not trigger.get("event_data"):
            behavior.inputs.add(Signal(f"event {value}", ANY_CHANGE))


def _iter_effects(step: JsonObject, expander: TargetExpander) -> Iterator[Signal]:
    if "event" in step:
        yield Signal(f"event {step['event']}", ANY_CHANGE)
        return
    action_name = get_action_name(step)
    operation = action_name.partition(".")[2] if action_name else str(step.get("type"))
    state = _STATE_BY_OPERATION.get(operation)
    data = get_service_data(step)
    if operation in _STATE_FIELDS:
        state = next(iter(list_literals(data.get(_STATE_FIELDS[operation]))), None)
    elif state == "on" and 0 in (data.get("brightness"), data.get("brightness_pct")):
        state = "off"
    if state:
        # A device action's `device_id` only qualifies its entity.
        for entity in expander.expand_step(step if action_name else {"entity_id": step.get("entity_id")}):
            if not get_handler(entity.domain).is_momentary:
                yield Signal(entity.id, state)


def _make_key(value: Any) -> bytes:
    return orjson.dumps(transform_tree(value, _remove_cosmetic_keys), option=orjson.OPT_SORT_KEYS)


def _remove_cosmetic_keys(node: Any) -> Any:
    """Remove labels from a trigger. In a condition or in event data, `id` selects something."""
    if isinstance(node, dict) and ("trigger" in node or "platform" in node):
        return {key: value for key, value in node.items() if key not in _COSMETIC_KEYS}
    return node
