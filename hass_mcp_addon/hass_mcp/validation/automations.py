"""Validate automations, scripts and scenes: Home Assistant's checks, plus those that it lacks."""

import re
from contextlib import suppress

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject, dump_json
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.problems import MAX_PROBLEMS, Problem, format_problems, reject_new_errors
from hass_mcp.configuration.script_actions import BLOCK_KEYS, remove_disabled_steps
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity
from hass_mcp.validation.blueprints import (
    check_blueprint_inputs,
    downgrade_blueprint_errors,
    expand_blueprint,
)
from hass_mcp.validation.checker import ConfigChecker, check_single_config
from hass_mcp.validation.dangerous_actions import reject_dangerous_config
from hass_mcp.validation.references import (
    describe_missing_reference,
    find_missing_references,
    find_references,
    validate_references,
)

_MAX_ERROR_LENGTH = 1500
_UNKNOWN_COMPONENT = re.compile(r"""Invalid (?P<kind>trigger|condition) ["'](?P<name>\w+\.\w+)["']""")


async def validate_config(
    client: ScopedClient,
    domain: str,
    config: JsonObject,
    before: JsonObject | None,
    *,
    pending_entity_ids: set[str],
) -> list[str]:
    """Raise if `config` cannot work, and return warnings. Saving it will create `pending_entity_ids`."""
    expanded_config = await expand_blueprint(client, domain, config, before)
    if domain == "scene" and not (config.get("name") and isinstance(config.get("entities"), dict)):
        raise InvalidInputError("A scene needs name, and entities as {entity id: state}.")
    reject_dangerous_config(client, domain, expanded_config, config, before)
    if domain in BLOCK_KEYS:
        await validate_blocks(client, domain, expanded_config)
    ignored_ids = set(pending_entity_ids)
    if expanded_config is not config:
        # The caller cannot correct a blueprint's own defaults, such as `sensor.none`.
        serialized = dump_json(config).lower()
        ignored_ids |= {
            reference.id
            for reference in find_references(expanded_config)
            if reference.id.lower() not in serialized
        }
    warnings = validate_references(client, expanded_config, before, ignored_ids)
    checker, problems = await check_single_config(client, domain, expanded_config)
    if expanded_config is not config:
        problems = downgrade_blueprint_errors(problems, expanded_config, config)
        problems += check_blueprint_inputs(config, await client.api.automation.list_blueprints(domain))
    old_problems = await _find_old_problems(client, checker, domain, before) if before and problems else []
    return warnings + reject_new_errors(problems, old_problems)


async def find_problems(client: ScopedClient, entity: Entity, config: JsonObject) -> list[str]:
    """Return the missing references and the other problems in the loaded `config` of `entity`."""
    missing = find_missing_references(client, remove_disabled_steps(config))[:MAX_PROBLEMS]
    descriptions = [describe_missing_reference(client, reference) for reference in missing]
    _, problems = await check_single_config(client, entity.domain, config)
    with suppress(RequestRejectedError):  # The config API fails for a file that contains `!secret`.
        # Only the stored configuration has the inputs, and reading it makes Home Assistant parse the file.
        if entity.entry and await client.api.automation.find_blueprint_path(entity):
            stored = await client.api.automation.get_stored_config(entity.domain, entity.entry.unique_id)
            problems += check_blueprint_inputs(
                stored or {}, await client.api.automation.list_blueprints(entity.domain)
            )
    return descriptions + format_problems(problems)


async def _find_old_problems(
    client: ScopedClient, checker: ConfigChecker, domain: str, before: JsonObject
) -> list[Problem]:
    problems = []
    if "use_blueprint" in before and domain != "scene":
        problems = check_blueprint_inputs(before, await client.api.automation.list_blueprints(domain))
    with suppress(InvalidInputError):  # The stored version may name a blueprint that no longer exists.
        before = await expand_blueprint(client, domain, before, before)
    return problems + checker.check_config(domain, before)


async def validate_blocks(client: ScopedClient, domain: str, config: JsonObject) -> None:
    blocks = {}
    for block_name, keys in BLOCK_KEYS[domain].items():
        value = next((config[key] for key in keys if key in config), None)
        if value is not None:
            blocks[block_name] = value
        elif block_name != "conditions":
            raise InvalidInputError(f"The {domain} needs {keys[0]}.")
    results = await client.api.automation.validate_config(blocks)
    errors = " ".join(f"{name}: {result['error']}" for name, result in results.items() if not result["valid"])
    if errors:
        suggestion = await _suggest_component(client, errors)
        raise InvalidInputError(
            f"Home Assistant finds the {domain} invalid. {errors[:_MAX_ERROR_LENGTH]}{suggestion}"
        )


async def _suggest_component(client: ScopedClient, errors: str) -> str:
    """Return a suggestion if `errors` names an unknown trigger or condition, such as `door.open`."""
    if match := _UNKNOWN_COMPONENT.search(errors):
        with suppress(RequestRejectedError):  # Older versions of Home Assistant do not describe them.
            names = await client.api.automation.get_component_descriptions(match["kind"])
            return format_suggestion(match["name"], names, limit=2)
    return ""
