"""Run the static checks on an automation, a script or a scene."""

import asyncio
from collections.abc import Collection, Iterable
from itertools import batched

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.problems import Problem
from hass_mcp.configuration.script_actions import (
    BLOCK_KEYS,
    get_action_name,
    iter_steps,
    list_target_entity_ids,
    remove_disabled_steps,
)
from hass_mcp.validation.service_checks import ServiceCallChecker
from hass_mcp.validation.state_checks import StateChecker
from hass_mcp.validation.targets import TargetExpander

_MAX_CONCURRENT_LOADS = 100


class ConfigChecker:
    """Checks configurations against the mirror. The options of `dynamic_entity_ids` change at run time."""

    def __init__(self, client: ScopedClient, dynamic_entity_ids: Collection[str]) -> None:
        self.expander = TargetExpander(client)
        self._state_checker = StateChecker(client, dynamic_entity_ids)
        self._service_checker = ServiceCallChecker(client, self.expander, dynamic_entity_ids)

    def check_config(self, domain: str, config: JsonObject) -> list[Problem]:
        """Return the problems of the enabled steps of `config`, whose blueprint must be substituted."""
        if domain == "scene":
            return list(self._state_checker.check_scene(config))
        problems: list[Problem] = []
        if any(key in config and not config[key] for key in BLOCK_KEYS[domain]["actions"]):
            problems.append(Problem("warning", "no_actions", (), f"The {domain} has no actions.", "Add one."))
        for step in iter_steps(config):
            if step.role == "action":
                problems += self._service_checker.check_step(step)
            else:
                problems += self._state_checker.check_step(step)
        problems += self._state_checker.check_templates(remove_disabled_steps(config))
        return problems


def find_dynamic_entity_ids(configs: Iterable[JsonObject]) -> set[str]:
    """Return the `input_select` entities whose options one of `configs` replaces."""
    return {
        *list_target_entity_ids(step.config)
        for config in configs
        for step in iter_steps(config)
        if get_action_name(step.config) == "input_select.set_options"
    }


async def check_single_config(
    client: ScopedClient, domain: str, config: JsonObject
) -> tuple[ConfigChecker, list[Problem]]:
    """Return a checker and the problems of `config`. Other items are loaded only if they could matter."""
    dynamic_entity_ids = find_dynamic_entity_ids([config])
    checker = ConfigChecker(client, dynamic_entity_ids)
    problems = checker.check_config(domain, config)
    if not any("input_select." in problem.message for problem in problems):
        return checker, problems
    entities = [*client.get_entities("automation"), *client.get_entities("script")]
    for batch in batched(entities, _MAX_CONCURRENT_LOADS, strict=False):
        requests = (
            client.api.automation.get_loaded_config(entity) for entity in batch if entity.is_available
        )
        dynamic_entity_ids |= find_dynamic_entity_ids(await asyncio.gather(*requests))
    checker = ConfigChecker(client, dynamic_entity_ids)
    return checker, checker.check_config(domain, config)
