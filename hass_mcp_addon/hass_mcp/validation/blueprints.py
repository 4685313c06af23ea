"""Substitute a blueprint and check its inputs."""

from collections.abc import Mapping
from dataclasses import replace

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject, dump_json
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.problems import Problem, format_choices, quote_value
from hass_mcp.configuration.script_actions import BLOCK_KEYS, iter_steps
from hass_mcp.hass.errors import RequestRejectedError


async def expand_blueprint(
    client: ScopedClient, domain: str, config: JsonObject, before: JsonObject | None
) -> JsonObject:
    """Return `config` with its blueprint substituted, or `config` itself if it uses none."""
    blueprint = config.get("use_blueprint")
    if blueprint is None or domain == "scene":
        return config
    if not isinstance(blueprint, dict) or "path" not in blueprint:
        raise InvalidInputError("use_blueprint needs path and input.")
    api = client.api.automation
    try:
        substituted = await api.substitute_blueprint(domain, blueprint["path"], blueprint.get("input") or {})
    except RequestRejectedError as error:
        message = f"The blueprint cannot be used: {error}"
        blueprints = await api.list_blueprints(domain)
        if inputs := _list_inputs(blueprints.get(str(blueprint["path"]), {})):
            raise InvalidInputError(message, inputs=inputs) from None
        raise InvalidInputError(message, blueprints=list(blueprints)) from None
    _reject_empty_overrides(domain, config, substituted, before or {})
    return substituted | {key: value for key, value in config.items() if key != "use_blueprint"}


def check_blueprint_inputs(config: JsonObject, blueprints: Mapping[str, JsonObject]) -> list[Problem]:
    """Return an error for each input of `config` that its blueprint lacks, which Home Assistant ignores."""
    usage = config.get("use_blueprint")
    if not isinstance(usage, dict) or "metadata" not in blueprints.get(str(usage.get("path")), {}):
        return []
    inputs = _list_inputs(blueprints[usage["path"]])
    return [
        Problem(
            "error",
            "unknown_input",
            ("use_blueprint", "input"),
            f"The blueprint has no input {quote_value(name)}.",
            format_choices(inputs) if inputs else "Remove it.",
        )
        for name in usage.get("input") or ()
        if name not in inputs
    ]


def downgrade_blueprint_errors(
    problems: list[Problem], expanded_config: JsonObject, config: JsonObject
) -> list[Problem]:
    """Turn the errors in a blueprint's own steps into warnings: it may have branches for other devices."""
    inputs_json = dump_json(config)
    own_paths = {step.path for step in iter_steps(expanded_config) if dump_json(step.config) in inputs_json}
    return [
        problem if {problem.path, problem.path[:-1]} & own_paths else replace(problem, severity="warning")
        for problem in problems
    ]


def _reject_empty_overrides(
    domain: str, config: JsonObject, blueprint_config: JsonObject, before: JsonObject
) -> None:
    """Raise for a new empty block next to `use_blueprint`, which would replace the blueprint's block."""
    for keys in BLOCK_KEYS[domain].values():
        for key in keys:
            is_new = "use_blueprint" not in before or before.get(key, True)
            if key in config and not config[key] and is_new and any(map(blueprint_config.get, keys)):
                raise InvalidInputError(
                    f"The empty `{key}` would replace the blueprint's {keys[0]}. Remove `{key}` from config."
                )


def _list_inputs(blueprint: JsonObject) -> list[str]:
    """Return the names of a blueprint's inputs. A section only groups inputs in the frontend."""
    names: list[str] = []
    for name, definition in blueprint.get("metadata", {}).get("input", {}).items():
        if definition and "input" in definition:
            names += definition["input"]
        else:
            names.append(name)
    return names
