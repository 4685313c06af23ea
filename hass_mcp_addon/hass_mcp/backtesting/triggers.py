"""Build the triggers of an automation from its configuration. No I/O."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from addon_core.json_tree import JsonObject
from hass_mcp.backtesting.fields import NotEvaluableError, ensure_list, get_step_fields
from hass_mcp.backtesting.recording import Interval, Recording
from hass_mcp.backtesting.state_triggers import NumericStateTrigger, StateTrigger, ZoneTrigger
from hass_mcp.backtesting.time_triggers import SunTrigger, TimePatternTrigger, TimeTrigger
from hass_mcp.configuration.script_actions import list_literals


class Listener(Protocol):
    """The part of a trigger that watches one entity or one time."""

    def iter_times(self, uptime: Interval) -> Iterator[float]:
        """Yield the times at which it fires if attached during `uptime`. The caller drops later times."""


_ENTITY_LISTENERS: dict[str, Callable[[Recording, JsonObject, str], Listener]] = {
    "state": StateTrigger,
    "numeric_state": NumericStateTrigger,
    "zone": ZoneTrigger,
}


@dataclass(slots=True, eq=False)
class Trigger:
    """An enabled trigger. `index` and `id` are those of Home Assistant's `trigger` variable."""

    index: int
    id: str
    type: str
    listeners: list[tuple[str | None, Listener]] = field(default_factory=list)
    """Each with the id of the entity that it watches."""
    skip_reasons: list[str] = field(default_factory=list)
    """Why it, or a part of it, is not evaluated."""


def build_triggers(recording: Recording, block: Any) -> list[Trigger]:
    """Return the triggers in `block`, in which a disabled trigger is an empty object."""
    configs = [*ensure_list(item.get("triggers", item)) for item in ensure_list(block)]
    return [_build_trigger(recording, index, config) for index, config in enumerate(configs) if config]


def _build_trigger(recording: Recording, index: int, config: JsonObject) -> Trigger:
    trigger = Trigger(index, str(config.get("id", index)), config.get("trigger") or config["platform"])
    try:
        factories = _list_listener_factories(recording, trigger.type, config)
    except NotEvaluableError as error:
        trigger.skip_reasons.append(str(error))
        return trigger
    for entity_id, create_listener in factories:
        try:
            trigger.listeners.append((entity_id, create_listener()))
        except NotEvaluableError as error:
            trigger.skip_reasons.append(str(error))
    return trigger


def _list_listener_factories(
    recording: Recording, trigger_type: str, config: JsonObject
) -> list[tuple[str | None, Callable[[], Listener]]]:
    if trigger_type not in (*_ENTITY_LISTENERS, "time", "time_pattern", "sun"):
        raise NotEvaluableError(f"A trigger of type {trigger_type} is not supported.")
    fields = get_step_fields(config)
    if trigger_type == "time":
        return [(None, partial(TimeTrigger, recording, fields, at)) for at in ensure_list(fields["at"])]
    if trigger_type == "time_pattern":
        return [(None, partial(TimePatternTrigger, recording, fields))]
    if trigger_type == "sun":
        return [(None, partial(SunTrigger, recording, fields))]
    return [
        (entity_id, partial(_ENTITY_LISTENERS[trigger_type], recording, fields, entity_id))
        for entity_id in list_literals(fields["entity_id"], split_commas=True)
    ]
