"""The MCP prompts: instructions from prompts.toml, followed by context from Home Assistant."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import NotRequired, TypedDict

import mcp_types as types

from addon_core.coercion import (
    MAX_QUOTED_NAME_LENGTH,
    check_required_arguments,
    is_blank,
    make_unknown_argument_error,
)
from addon_core.errors import NotFoundError
from addon_core.json_tree import JsonObject, dump_json
from addon_core.normalization import make_lookup_key
from addon_core.permissions import Permission
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.prompts.context import CONTEXT_BUILDERS


class _PromptDefinition(TypedDict):
    description: str
    permission: str
    text: str
    required: NotRequired[dict[str, str]]
    optional: NotRequired[dict[str, str]]
    extra_text: NotRequired[dict[str, str]]


_DATA = tomllib.loads(files(__name__).joinpath("prompts.toml").read_text())
_PROMPTS: dict[str, _PromptDefinition] = _DATA["prompts"]

MAX_ARGUMENT_LENGTH = 255
TRIGGER_TYPES: tuple[str, ...] = tuple(_DATA["triggers"])


def list_prompts(permissions: Permission) -> list[types.Prompt]:
    """Return the prompts that a caller with `permissions` may use."""
    return [
        types.Prompt(name=name, description=prompt["description"], arguments=_list_arguments(prompt))
        for name, prompt in _PROMPTS.items()
        if Permission[prompt["permission"]] in permissions
    ]


async def render_prompt(
    client: ScopedClient, name: str, raw_arguments: Mapping[str, str]
) -> types.GetPromptResult:
    """Return the prompt `name` as two messages: the instructions, and the context as JSON."""
    prompt = _PROMPTS.get(name)
    if prompt is None:
        valid_names = [available.name for available in list_prompts(client.permissions)]
        raise NotFoundError(
            f"There is no prompt {name[:MAX_QUOTED_NAME_LENGTH]!r}.{format_suggestion(name, valid_names)}",
            prompts=valid_names,
        )
    client.require_permission(Permission[prompt["permission"]])
    arguments = _validate_arguments(name, prompt, raw_arguments)
    context: JsonObject = {}
    if "trigger_type" in arguments:
        context = _describe_trigger(arguments.pop("trigger_type"))
    context |= await CONTEXT_BUILDERS[name](client, **arguments)
    context = client.redact_secrets(context, echoed=arguments)
    texts = [_build_instructions(prompt, client.permissions), dump_json(context)]
    return types.GetPromptResult(
        description=prompt["description"],
        messages=[types.PromptMessage(role="user", content=types.TextContent(text=text)) for text in texts],
    )


def _build_instructions(prompt: _PromptDefinition, permissions: Permission) -> str:
    extra_texts = [
        text for name, text in prompt.get("extra_text", {}).items() if Permission[name] in permissions
    ]
    return "\n".join([prompt["text"], *extra_texts, _DATA["footer"]])


def _list_arguments(prompt: _PromptDefinition) -> list[types.PromptArgument]:
    required = prompt.get("required", {})
    return [
        types.PromptArgument(name=name, description=description, required=name in required)
        for name, description in (required | prompt.get("optional", {})).items()
    ]


def _validate_arguments(
    prompt_name: str, prompt: _PromptDefinition, raw_arguments: Mapping[str, str]
) -> dict[str, str]:
    """Return the non-blank arguments, or raise `InvalidInputError` for an unknown or missing one."""
    valid_names = [argument.name for argument in _list_arguments(prompt)]
    arguments = {
        name: value.strip()[:MAX_ARGUMENT_LENGTH]
        for name, value in raw_arguments.items()
        if not is_blank(value)
    }
    for name in arguments:
        if name not in valid_names:
            raise make_unknown_argument_error(prompt_name, name, valid_names, arguments=valid_names)
    check_required_arguments(prompt_name, {"required": list(prompt.get("required", {}))}, arguments)
    return arguments


def _describe_trigger(requested_type: str) -> JsonObject:
    for trigger_type, questions in _DATA["triggers"].items():
        if make_lookup_key(trigger_type) == make_lookup_key(requested_type):
            return {"trigger": trigger_type, "to_settle": questions}
    # Integrations define their own triggers, so an unknown type is not an error.
    return {"trigger": requested_type, "common_triggers": TRIGGER_TYPES}
