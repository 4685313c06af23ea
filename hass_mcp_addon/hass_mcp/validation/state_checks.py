"""Check the states and attributes that triggers, conditions, templates and scenes name."""

import re
from collections.abc import Collection, Iterator
from typing import Any
lazy from difflib import get_close_matches

from addon_core.entity_ids import is_valid_entity_id
from addon_core.json_tree import JsonObject, JsonPath, iter_leaves
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.problems import Problem, Severity, format_choices, quote_value
from hass_mcp.configuration.script_actions import SECRET_PREFIX, Step, get_step_type, list_literals
from hass_mcp.domains import get_handler
from hass_mcp.hass.models import NO_VALUE_STATES, Entity
from hass_mcp.validation.entity_values import StateSet, can_have_attribute, get_state_set, parse_number

_MIN_TYPO_SIMILARITY = 0.85
_STATE_KEYS = {"trigger": ("to", "from", "not_to", "not_from"), "condition": ("state",)}
_TEMPLATE_STATE = re.compile(
    r"""\b(?:is_state\(\s*['"](\w+\.\w+)['"]\s*,|states\(\s*['"](\w+\.\w+)['"]\s*\)\s*[=!]=)"""
    r"""\s*['"]([^'"]*)['"](?!\s*[~+|.%])"""
)
_TEMPLATE_ATTRIBUTE = re.compile(r"""state_attr\(\s*['"](\w+\.\w+)['"]\s*,\s*['"]([^'"]+)['"]\s*[,)]""")


class StateChecker:
    """Compares the states in a configuration with those that its entities can have."""

    def __init__(self, client: ScopedClient, dynamic_entity_ids: Collection[str]) -> None:
        self._client = client
        self._dynamic_entity_ids = dynamic_entity_ids

    def check_step(self, step: Step) -> Iterator[Problem]:
        """Yield the problems of a `state` or `numeric_state` trigger or condition."""
        step_type = get_step_type(step)
        if step_type not in ("state", "numeric_state"):
            return
        entity_ids = list_literals(step.config.get("entity_id"), split_commas=True)
        entities = list(filter(None, map(self._client.find_entity, entity_ids)))
        # A condition needs all of its entities to match, and a trigger only one.
        needs_all = step.role == "condition" and step.config.get("match") != "any"
        if isinstance(step.config.get("attribute"), str):
            for entity in entities:
                yield from _check_attribute(step, entity)
        elif step_type == "state":
            for key in _STATE_KEYS[step.role]:
                yield from self._check_states(step, key, entities, len(entity_ids), needs_all=needs_all)
        elif "value_template" not in step.config:
            yield from self._check_numeric(step, entities, len(entity_ids), needs_all=needs_all)

    def check_templates(self, config: JsonObject) -> Iterator[Problem]:
        """Yield warnings for the comparisons with an impossible state and for misspelled attributes."""
        for path, value in iter_leaves(config):
            if not isinstance(value, str) or "state" not in value or path[-1:] == ("description",):
                continue
            for first_id, second_id, state in _TEMPLATE_STATE.findall(value):
                entity = self._client.find_entity(first_id or second_id)
                states = entity and self._get_states(entity)
                # Templates often guard against these spellings of a missing value.
                if entity and states and not states.includes(state) and state.lower() != "none":
                    yield _make_state_problem("warning", path, entity, [state], states)
            for entity_id, attribute in _TEMPLATE_ATTRIBUTE.findall(value):
                entity = self._client.find_entity(entity_id)
                # A template may expect an absent attribute, so only a similar name is evidence.
                if (
                    entity
                    and not can_have_attribute(entity, attribute)
                    and get_close_matches(attribute, entity.attributes, cutoff=_MIN_TYPO_SIMILARITY)
                ):
                    yield _make_attribute_problem(path, entity, attribute)

    def check_scene(self, config: JsonObject) -> Iterator[Problem]:
        """Yield a problem for each state that a scene cannot restore."""
        if not isinstance(config.get("entities"), dict):
            return
        for entity_id, value in config["entities"].items():
            state = value.get("state") if isinstance(value, dict) else value
            entity = self._client.find_entity(entity_id)
            states = entity and self._get_states(entity)
            if not (entity and states and isinstance(state, str)):
                continue
            # A scene sets a number by its value, so 40 restores the state 40.0.
            states = states._replace(is_float=False)
            if not states.includes(state):
                severity: Severity = "error" if states.is_exhaustive else "warning"
                yield _make_state_problem(severity, ("entities", entity_id), entity, [state], states)

    def _get_states(self, entity: Entity) -> StateSet | None:
        if entity.id in self._dynamic_entity_ids:
            return None
        return get_state_set(self._client, entity)

    def _check_states(
        self, step: Step, key: str, entities: list[Entity], entity_count: int, *, needs_all: bool
    ) -> Iterator[Problem]:
        raw_value = step.config.get(key)
        values = [
            value
            for value in (raw_value if isinstance(raw_value, list) else [raw_value])
            if isinstance(value, str)
        ]
        # A condition compares with the state of a helper that it names, and `*` matches any state.
        if not values or "*" in values or (key == "state" and any(map(is_valid_entity_id, values))):
            return
        if any(value.startswith(SECRET_PREFIX) for value in values):
            return
        state_sets = {entity: states for entity in entities if (states := self._get_states(entity))}
        unmatched = [entity for entity, states in state_sets.items() if not any(map(states.includes, values))]
        certain_count = sum(state_sets[entity].is_exhaustive for entity in unmatched)
        never_matches = certain_count == entity_count or (needs_all and certain_count > 0)
        severity: Severity = "error" if never_matches and not key.startswith("not_") else "warning"
        for entity in unmatched:
            yield _make_state_problem(severity, (*step.path, key), entity, values, state_sets[entity])
        if unmatched or len(state_sets) < entity_count or not entities:
            return
        unused_values = [
            value for value in values if not any(states.includes(value) for states in state_sets.values())
        ]
        if unused_values:
            entity = entities[0]
            yield _make_state_problem("warning", (*step.path, key), entity, unused_values, state_sets[entity])

    def _check_numeric(
        self, step: Step, entities: list[Entity], entity_count: int, *, needs_all: bool
    ) -> Iterator[Problem]:
        non_numeric = {}
        for entity in entities:
            states = self._get_states(entity)
            if states and not states.has_numbers:
                non_numeric[entity] = True
            elif not states and entity.state not in NO_VALUE_STATES and parse_number(entity.state) is None:
                non_numeric[entity] = False
        certain_count = sum(non_numeric.values())
        never_matches = certain_count == entity_count or (needs_all and certain_count > 0)
        for entity in non_numeric:
            attributes = [name for name, value in entity.attributes.items() if type(value) in (int, float)]
            attributes = [name for name in attributes if name != "supported_features"]
            fix = f"Use a state {step.role}."
            if attributes:
                fix = f"Use a state {step.role}, or set attribute. {format_choices(attributes)}"
            message = f"The state of {entity.id} is not a number."
            yield Problem("error" if never_matches else "warning", "not_numeric", step.path, message, fix)


def _check_attribute(step: Step, entity: Entity) -> Iterator[Problem]:
    """Yield only warnings: an integration may add an attribute, or change its options, at any time."""
    attribute = step.config["attribute"]
    path = (*step.path, "attribute")
    value = entity.attributes.get(attribute)
    if not can_have_attribute(entity, attribute):
        yield _make_attribute_problem(path, entity, attribute)
    elif get_step_type(step) == "numeric_state":
        if value and parse_number(value) is None and "value_template" not in step.config:
            message = f"The attribute {attribute} of {entity.id} is not a number."
            yield Problem("warning", "not_numeric", path, message, f"Use a state {step.role}.")
    elif options := _get_attribute_options(entity, attribute):
        for key in _STATE_KEYS[step.role]:
            for expected in list_literals(step.config.get(key)):
                if expected not in (*options, value) and not is_valid_entity_id(expected):
                    message = f"The {attribute} of {entity.id} is never {quote_value(expected)}."
                    yield Problem(
                        "warning", "invalid_state", (*step.path, key), message, format_choices(options)
                    )


def _get_attribute_options(entity: Entity, attribute: str) -> Collection[Any]:
    if entity.domain == "event" and attribute == "event_type":
        return entity.attributes.get("event_types") or ()
    return get_handler(entity.domain).get_field_options(entity, attribute) or ()


def _make_state_problem(
    severity: Severity, path: JsonPath, entity: Entity, values: list[str], states: StateSet
) -> Problem:
    verb = "never has" if states.is_exhaustive else "is unlikely to have"
    message = f"{entity.id} {verb} the state {' or '.join(map(quote_value, values[:5]))}."
    return Problem(severity, "invalid_state", path, message, states.format_fix())


def _make_attribute_problem(path: JsonPath, entity: Entity, attribute: str) -> Problem:
    message = f"{entity.id} has no attribute {quote_value(attribute)}."
    return Problem("warning", "unknown_attribute", path, message, format_choices(entity.attributes))
