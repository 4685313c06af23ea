"""Build the conditions of an automation from its configuration. No I/O."""

import re
from collections.abc import Callable, Iterable
from datetime import time, timedelta
from functools import partial
from typing import Any, NamedTuple

from addon_core.json_tree import JsonObject
from hass_mcp.backtesting.comparisons import NumericRange, Result, ZoneMembership
from hass_mcp.backtesting.fields import (
    NotEvaluableError,
    ensure_list,
    get_step_fields,
    parse_datetime,
    parse_period,
    parse_time_of_day,
    parse_weekdays,
    reject_template,
)
from hass_mcp.backtesting.recording import MissingHistoryError, Recording
from hass_mcp.backtesting.time_triggers import TIMESTAMP_DEVICE_CLASSES
from hass_mcp.backtesting.triggers import Trigger
from hass_mcp.configuration.references import is_template
from hass_mcp.configuration.script_actions import list_literals

_INPUT_ENTITY_ID = re.compile(r"input_(?:select|text|number|boolean|datetime)\.[\da-z_]+")
_NEGATIONS = {Result.TRUE: Result.FALSE, Result.FALSE: Result.TRUE}
_LOGICAL_TYPES = ("and", "or", "not")


class Firing(NamedTuple):
    """One time at which a trigger fired."""

    time: float
    trigger: Trigger
    entity_id: str | None


type Check = Callable[[Firing], Result]


class Condition:
    """One enabled top-level condition. `skip_reasons` says why parts of it are not evaluated."""

    def __init__(self, recording: Recording, index: int, config: Any) -> None:
        self._recording = recording
        self.index = index
        self.type = _split_condition(config)[0]
        self.alias = config.get("alias") if isinstance(config, dict) else None
        self.entity_ids: list[str] = []
        self.skip_reasons: list[str] = []
        self.check = self._build_guarded(partial(self._build_check, config))

    def _build_guarded(self, build_check: Callable[[], Check]) -> Check:
        """Return the built check, with the result `UNKNOWN` wherever the history cannot decide it."""
        try:
            check = build_check()
        except NotEvaluableError as error:
            self._add_skip_reason(error)
            return lambda _: Result.UNKNOWN

        def check_or_skip(firing: Firing) -> Result:
            try:
                return check(firing)
            except NotEvaluableError as error:
                self._add_skip_reason(error)
            except MissingHistoryError:
                pass
            return Result.UNKNOWN

        return check_or_skip

    def _add_skip_reason(self, error: NotEvaluableError) -> None:
        if str(error) not in self.skip_reasons:
            self.skip_reasons.append(str(error))

    def _build_check(self, config: Any) -> Check:
        condition_type, operands = _split_condition(config)
        if condition_type in _LOGICAL_TYPES:
            reject_template("enabled", config.get("enabled"))
            checks = [self._build_guarded(partial(self._build_check, item)) for item in operands if item]
            return _combine_checks(condition_type, checks)
        if condition_type in _BUILDERS:
            return _BUILDERS[condition_type](self._recording, get_step_fields(config))
        if condition_type not in _ENTITY_BUILDERS:
            raise NotEvaluableError(f"A condition of type {condition_type} is not supported.")
        fields = get_step_fields(config)
        entity_ids = list_literals(fields["entity_id"], split_commas=True)
        self.entity_ids += entity_ids
        build_check = partial(_ENTITY_BUILDERS[condition_type], self._recording, fields)
        checks = [self._build_guarded(partial(build_check, entity_id)) for entity_id in entity_ids]
        if fields.get("match") == "any":
            return partial(_check_any_entity, checks)
        return _combine_checks("and", checks)


def build_conditions(recording: Recording, block: Any) -> list[Condition]:
    """Return the conditions in `block`, in which a disabled condition is an empty object."""
    return [Condition(recording, index, config) for index, config in enumerate(ensure_list(block)) if config]


def _split_condition(config: Any) -> tuple[str, list[Any]]:
    """Return the type and the operands of a condition in any of its shorthand forms."""
    if isinstance(config, str):
        return "template", []
    for key in _LOGICAL_TYPES:
        if key in config:
            return key, ensure_list(config[key])
    if isinstance(config["condition"], list):
        return "and", config["condition"]
    if is_template(config["condition"]):
        return "template", []
    return config["condition"], ensure_list(config.get("conditions"))


def _combine_checks(operator: str, checks: list[Check]) -> Check:
    def check(firing: Firing) -> Result:
        results = (operand(firing) for operand in checks)
        if operator == "and":
            return _reduce_results(results, Result.FALSE)
        result = _reduce_results(results, Result.TRUE)
        return result if operator == "or" else _NEGATIONS.get(result, result)

    return check


def _check_any_entity(checks: list[Check], firing: Firing) -> Result:
    """Unlike `or`, `match: any` fails for an entity that does not exist, even if another one matches."""
    results = [check(firing) for check in checks]
    return Result.ERROR if Result.ERROR in results else _reduce_results(results, Result.TRUE)


def _reduce_results(results: Iterable[Result], decisive_result: Result) -> Result:
    combined = _NEGATIONS[decisive_result]
    for result in results:
        if result is decisive_result:
            return result
        if result in (Result.UNKNOWN, Result.ERROR) and combined is not Result.UNKNOWN:
            combined = result
    return combined


def _build_state_check(recording: Recording, fields: JsonObject, entity_id: str) -> Check:
    attribute = fields.get("attribute")
    duration = parse_period(fields.get("for"))
    history = recording.register_history(entity_id, attribute, lookback=duration)
    expected_values = fields["state"] if isinstance(fields["state"], list) else [fields["state"]]
    helper_ids = [value for value in expected_values if _INPUT_ENTITY_ID.fullmatch(str(value))]
    literals = [value for value in expected_values if value not in helper_ids]
    helpers = [recording.register_history(helper_id) for helper_id in helper_ids]

    def check(firing: Firing) -> Result:
        history.require_recorded(attribute)
        row = history.get_row(firing.time)
        if row.state is None:
            return Result.ERROR
        if attribute is not None and attribute not in row.attributes:
            return Result.FALSE
        value = row.get_value(attribute)
        if value not in literals and all(helper.get_row(firing.time).state != value for helper in helpers):
            return Result.FALSE
        if row.last_changed + duration <= firing.time:
            return Result.TRUE
        # The state in the first row may be older than that row.
        return Result.UNKNOWN if row.last_changed == history.known_since else Result.FALSE

    return check


def _build_numeric_check(recording: Recording, fields: JsonObject, entity_id: str) -> Check:
    numeric_range = NumericRange(recording, fields, entity_id)

    def check(firing: Firing) -> Result:
        numeric_range.history.require_recorded(numeric_range.attribute)
        return numeric_range.compare_row(numeric_range.history.get_row(firing.time), firing.time)

    return check


def _build_zone_check(recording: Recording, fields: JsonObject, entity_id: str) -> Check:
    zone_ids = list_literals(fields["zone"], split_commas=True)
    zones = [ZoneMembership(recording, zone_id, entity_id) for zone_id in zone_ids]
    return lambda firing: _reduce_results(
        (zone.compare_row(zone.history.get_row(firing.time)) for zone in zones), Result.TRUE
    )


def _build_trigger_check(_: Recording, fields: JsonObject) -> Check:
    trigger_ids = set(map(str, ensure_list(fields["id"])))
    return lambda firing: Result.from_bool(firing.trigger.id in trigger_ids)


def _build_time_check(recording: Recording, fields: JsonObject) -> Check:
    get_after = _build_time_getter(recording, fields.get("after"), time.min)
    get_before = _build_time_getter(recording, fields.get("before"), time.max)
    weekdays = parse_weekdays(fields.get("weekday"))

    def check(firing: Firing) -> Result:
        now = recording.clock.localize(firing.time)
        after, before = get_after(firing.time), get_before(firing.time)
        if after is None or before is None or now.weekday() not in weekdays:
            return Result.FALSE
        if after < before:
            return Result.from_bool(after <= now.time() < before)
        return Result.from_bool(not before <= now.time() < after)

    return check


def _build_time_getter(
    recording: Recording, value: str | None, default: time
) -> Callable[[float], time | None]:
    """Return a function from a Unix time to the time of day that `value` then stood for."""
    constant = default if value is None else parse_time_of_day(value)
    if constant is not None:
        return lambda _: constant
    history = recording.register_history(str(value), "device_class")

    def get_time(timestamp: float) -> time | None:
        row = history.get_row(timestamp)
        state = row.state or ""
        if history.entity.domain == "input_datetime":
            return parse_time_of_day(state.rpartition(" ")[2]) or time(23, 59, 59)
        if history.entity.domain == "time":
            return parse_time_of_day(state)
        if row.attributes.get("device_class") in TIMESTAMP_DEVICE_CLASSES and (
            parsed := parse_datetime(state)
        ):
            return parsed.astimezone(recording.clock.time_zone).time()
        return None

    return get_time


def _build_sun_check(recording: Recording, fields: JsonObject) -> Check:
    clock = recording.clock
    events = {key: fields[key].lower() for key in ("before", "after") if fields.get(key)}
    offsets = {key: parse_period(fields.get(f"{key}_offset")) for key in events}
    spans_midnight = events == {"before": "sunrise", "after": "sunset"}

    def check(firing: Firing) -> Result:
        today = clock.localize(firing.time).date()
        comparisons = []
        for key, event in events.items():
            event_time = clock.get_sun_time(event, today)
            if event_time is not None and clock.localize(event_time).date() < today:
                event_time = clock.get_sun_time(event, today + timedelta(days=1))
            if event_time is None:
                return Result.FALSE
            comparisons.append((firing.time < event_time + offsets[key]) == (key == "before"))
        return Result.from_bool(any(comparisons) if spans_midnight else all(comparisons))

    return check


_BUILDERS: dict[str, Callable[[Recording, JsonObject], Check]] = {
    "sun": _build_sun_check,
    "time": _build_time_check,
    "trigger": _build_trigger_check,
}
_ENTITY_BUILDERS: dict[str, Callable[[Recording, JsonObject, str], Check]] = {
    "numeric_state": _build_numeric_check,
    "state": _build_state_check,
    "zone": _build_zone_check,
}
