"""Reject a configuration that calls an action that the caller may not call directly."""

import re
from collections.abc import Iterator
from typing import Any

from addon_core.errors import PermissionDeniedError
from addon_core.json_tree import JsonObject, dump_json, iter_strings
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.groups import expand_groups
from hass_mcp.actions.policy import refuse_dangerous_action
from hass_mcp.configuration.action_names import ActionNameResolver
from hass_mcp.configuration.references import ACTION_KEYS, find_referenced_entity_ids, is_template
from hass_mcp.configuration.script_actions import find_action_names, iter_action_calls
from hass_mcp.hass.services import iter_all_services

_ACTION_NAME = re.compile(r"\b\w+\.\w+")
_DANGEROUS_NAME = re.compile(r"hassio|homeassistant\W+stop")
_NON_STOPPING_ACTION = re.compile(r"(switch|homeassistant)\.turn_on|notify\.\w+")


def reject_dangerous_config(
    client: ScopedClient,
    domain: str,
    expanded_config: JsonObject,
    config: JsonObject,
    before: JsonObject | None,
) -> None:
    """Raise `PermissionDeniedError`. `expanded_config` is `config` with its blueprint substituted."""
    if domain == "scene":
        entity_ids = find_referenced_entity_ids(expanded_config)
    else:
        trusted_templates = _find_trusted_templates(expanded_config, config, before)
        resolver = ActionNameResolver(expanded_config)
        for action_name in find_action_names(expanded_config) - trusted_templates:
            if is_template(action_name):
                _check_template(client, resolver, action_name)
            else:
                refuse_dangerous_action(client, action_name)
        _check_passed_variables(client, expanded_config)
        entity_ids = set(_iter_stoppable_entity_ids(expanded_config))
    entities = {entity for entity_id in entity_ids if (entity := client.find_entity(entity_id))}
    if any(entity.is_addon_switch for entity in expand_groups(client, entities)):
        refuse_dangerous_action(client, "hassio.addon_stop")


def _find_trusted_templates(
    expanded_config: JsonObject, config: JsonObject, before: JsonObject | None
) -> set[str]:
    """Return the templated action names from `before` or a blueprint, unless `config` could redirect them."""
    if _DANGEROUS_NAME.search(dump_json(config).lower()):
        return set()
    blueprint_actions = find_action_names(expanded_config) - find_action_names(config)
    return set(filter(is_template, blueprint_actions | find_action_names(before)))


def _check_template(client: ScopedClient, resolver: ActionNameResolver, template: str) -> None:
    """Raise if `template` could render the name of a dangerous action."""
    all_actions = list(map(str, iter_all_services(client.services)))
    # A variable that is undefined at run time renders as nothing, which leaves the text next to it.
    candidates = set(_ACTION_NAME.findall(template))
    for text in resolver.resolve_template(template):
        if text.is_complete:
            candidates.add(text.prefix)
        else:
            candidates.update(action for action in all_actions if action.startswith(text.prefix))
    try:
        for candidate in sorted(candidates):
            refuse_dangerous_action(client, candidate)
    except PermissionDeniedError as error:
        raise PermissionDeniedError(
            f"The template {template[:80]!r} could name a dangerous action. Start it with a fixed domain, "
            f"as in `notify.{{{{ name }}}}`, or use choose. {error}"
        ) from None


def _check_passed_variables(client: ScopedClient, config: JsonObject) -> None:
    """Raise if a call passes a dangerous action name: it overrides the `variables` of the callee."""
    for action_name, step in iter_action_calls(config):
        if action_name.startswith(("script.", "automation.")):
            for text in iter_strings([step.get("data"), step.get("data_template")]):
                refuse_dangerous_action(client, text)


def _iter_stoppable_entity_ids(node: Any) -> Iterator[str]:
    """Yield the entity ids in each step whose action could turn off a switch."""
    if isinstance(node, list):
        for child in node:
            yield from _iter_stoppable_entity_ids(child)
    elif isinstance(node, dict):
        action_names = [node[key] for key in ACTION_KEYS if isinstance(node.get(key), str)]
        if all(map(_NON_STOPPING_ACTION.fullmatch, action_names)):
            yield from _iter_stoppable_entity_ids(list(node.values()))
        else:
            yield from find_referenced_entity_ids(node)
