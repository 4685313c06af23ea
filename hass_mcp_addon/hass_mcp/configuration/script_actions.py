"""Traverse the steps of an automation or a script."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from addon_core.entity_ids import is_valid_entity_id
from addon_core.json_tree import JsonObject, JsonPath, get_value_at, iter_leaves, transform_tree
from hass_mcp.configuration.references import ACTION_KEYS, is_template

PAYLOAD_KEYS = frozenset(
    {
        "data",
        "data_template",
        "event_data",
        "event_data_template",
        "fields",
        "for_each",
        "trigger_variables",
        "variables",
    }
)
"""Keys whose values are arbitrary data, in which a key such as `action` has no special meaning."""
TARGET_CONTAINER_KEYS = ("target", "data", "data_template", "service_data")
"""The keys of a service call that may contain its targets, which the call may also contain directly."""

BLOCK_KEYS: dict[str, dict[str, tuple[str, ...]]] = {
    "automation": {
        "triggers": ("triggers", "trigger"),
        "conditions": ("conditions", "condition"),
        "actions": ("actions", "action"),
    },
    "script": {"actions": ("sequence",)},
}
"""For each domain and each block of `validate_config`, the keys that may contain it, the preferred first."""

SECRET_PREFIX = "!secret "

type StepRole = Literal["trigger", "condition", "action"]

_ROOT_BLOCKS: dict[str, StepRole] = {
    "triggers": "trigger",
    "trigger": "trigger",
    "conditions": "condition",
    "condition": "condition",
    "actions": "action",
    "action": "action",
    "sequence": "action",
}
_NESTED_BLOCKS: dict[str, StepRole] = {
    **dict.fromkeys(("triggers", "wait_for_trigger"), "trigger"),
    **dict.fromkeys(("and", "condition", "conditions", "if", "not", "or", "until", "while"), "condition"),
    **dict.fromkeys(("choose", "default", "else", "parallel", "repeat", "sequence", "then"), "action"),
}


class Step(NamedTuple):
    """A trigger, a condition or an action. A `choose` option and a `repeat` body count as actions."""

    role: StepRole
    path: JsonPath
    config: JsonObject


def iter_steps(config: JsonObject) -> Iterator[Step]:
    """Yield the enabled steps of an automation or a script, each before the steps nested in it."""
    return _iter_block_steps(config, (), _ROOT_BLOCKS)


def _iter_block_steps(parent: JsonObject, path: JsonPath, blocks: dict[str, StepRole]) -> Iterator[Step]:
    for key, block in parent.items():
        if key in blocks:
            yield from _iter_node_steps(block, (*path, key), blocks[key])


def _iter_node_steps(node: Any, path: JsonPath, role: StepRole) -> Iterator[Step]:
    if isinstance(node, list):
        for index, child in enumerate(node):
            yield from _iter_node_steps(child, (*path, index), role)
    elif isinstance(node, dict) and not _is_disabled(node):
        if role == "action" and "condition" in node:
            role = "condition"
        yield Step(role, path, node)
        yield from _iter_block_steps(node, path, _NESTED_BLOCKS)


def remove_disabled_steps(config: Any) -> Any:
    """Return a copy of `config` with an empty object for each disabled trigger, condition and step."""
    return transform_tree(config, _empty_if_disabled)


def iter_action_calls(config: Any) -> Iterator[tuple[str, JsonObject]]:
    """Yield the action name and the step of each service call."""
    for path, value in iter_leaves(config):
        if isinstance(value, str) and path and path[-1] in ACTION_KEYS and PAYLOAD_KEYS.isdisjoint(path):
            yield _normalize_action_name(value), get_value_at(config, path[:-1])


def find_action_names(config: Any) -> set[str]:
    """Return the action names of all service calls, including templates."""
    return {action_name for action_name, _ in iter_action_calls(config)}


def get_action_name(step: JsonObject) -> str | None:
    """Return the action name of a service call, or `None` for another step."""
    # A card's `action` is `perform-action`, and another key has the name.
    for key in ("perform_action", "service", "service_template", "action"):
        if isinstance(step.get(key), str):
            return _normalize_action_name(step[key])
    return None


def get_step_type(step: Step) -> str | None:
    """Return the type of a trigger or a condition, such as `state`."""
    step_type = step.config.get(step.role, step.config.get("platform"))
    return step_type if isinstance(step_type, str) and step.role != "action" else None


def get_service_data(step: JsonObject) -> JsonObject:
    """Return the service data of a call, unless a template generates all of it."""
    blocks = [step.get("data"), step.get("data_template")]
    return {**block for block in blocks if isinstance(block, dict)}


def list_target_entity_ids(step: JsonObject) -> list[str]:
    """Return the entity ids that a service call names as its targets."""
    containers = [step, *(step.get(key) for key in TARGET_CONTAINER_KEYS)]
    values = [container.get("entity_id") for container in containers if isinstance(container, dict)]
    return list(filter(is_valid_entity_id, [*list_literals(value, split_commas=True) for value in values]))


def is_literal(text: str) -> bool:
    """Return whether `text` is neither a template nor a `!secret` reference from a YAML file."""
    return not is_template(text) and not text.startswith(SECRET_PREFIX)


def list_literals(value: Any, *, split_commas: bool = False) -> list[str]:
    """Return the strings in a string or a list, without templates."""
    items = value if isinstance(value, list) else [value]
    literals = [item for item in items if isinstance(item, str) and is_literal(item)]
    if split_commas:
        return [part.strip().lower() for literal in literals for part in literal.split(",")]
    return literals


def _normalize_action_name(name: str) -> str:
    """Lower the case as Home Assistant does, except in a template, whose variables are case-sensitive."""
    if is_template(name):
        return name.strip()
    return name.strip().lower()


def _empty_if_disabled(node: Any) -> Any:
    if isinstance(node, dict) and _is_disabled(node):
        return {}
    return node


def _is_disabled(step: JsonObject) -> bool:
    return "enabled" in step and str(step["enabled"]).lower() in ("false", "off", "no", "0")
