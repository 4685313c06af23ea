"""Render a template once, and withhold results that depend on a secret."""

import asyncio

from addon_core.errors import InvalidInputError, UnavailableError
from addon_core.json_tree import JsonObject
from addon_core.redaction import REDACTED
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.references import EntityIdMatcher
from hass_mcp.hass.api.system import TemplateEvent
from hass_mcp.hass.errors import RequestRejectedError

_RENDER_TIMEOUT = 3
_MAX_TEMPLATE_LENGTH = 100_000
_MAX_ERROR_LENGTH = 1000
_MAX_WARNING_LENGTH = 300
_MAX_WARNINGS = 10
_WITHHELD_REPLY = {
    "result": REDACTED,
    "note": "The template reads a password or an access token, so its result is withheld.",
}


async def render_template(client: ScopedClient, template: str, variables: JsonObject) -> JsonObject:
    """Return the result of `template` and any warnings, redacted."""
    if len(template) > _MAX_TEMPLATE_LENGTH:
        raise InvalidInputError(
            f"template may have at most {_MAX_TEMPLATE_LENGTH:,} characters. Got {len(template):,}."
        )
    # A template can transform a secret in its result or in an error, so redacting the reply is not enough.
    secret_entities = [
        entity
        for domain in ("text", "input_text")
        for entity in client.get_entities(domain)
        if entity.is_secret
    ]
    if "access_token" in template:
        return _WITHHELD_REPLY
    if any(EntityIdMatcher(entity.id).find_paths([template, variables]) for entity in secret_entities):
        return _WITHHELD_REPLY
    try:
        event, warnings = await _wait_for_result(client, template, variables)
    except InvalidInputError as error:
        message, details = client.redact_secrets([str(error), error.details], echoed=[template, variables])
        raise InvalidInputError(message, **details) from None
    listeners = event["listeners"]
    for entity in secret_entities:
        if entity.id in listeners["entities"] or entity.domain in listeners["domains"]:
            return _WITHHELD_REPLY
    reply = {"result": event["result"]}
    if warnings:
        reply["warnings"] = warnings
    # Unless the template iterates over all states, a value that equals a password is the caller's own.
    redacted_reply: JsonObject = client.redact_secrets(reply, match_passwords=listeners["all"])
    return redacted_reply


async def _wait_for_result(
    client: ScopedClient, template: str, variables: JsonObject
) -> tuple[TemplateEvent, list[str]]:
    """Return the first result event and the distinct warnings that preceded it."""
    warnings: list[str] = []
    try:
        async with (
            client.api.system.subscribe_template(template, variables, _RENDER_TIMEOUT) as events,
            asyncio.timeout(_RENDER_TIMEOUT),
        ):
            while "result" not in (event := await events.get()):
                if event["level"] == "ERROR":
                    raise InvalidInputError(f"The template failed: {event['error'][:_MAX_ERROR_LENGTH]}")
                warning = event["error"][:_MAX_WARNING_LENGTH]
                if len(warnings) < _MAX_WARNINGS and warning not in warnings:
                    warnings.append(warning)
    except RequestRejectedError as error:
        raise InvalidInputError(f"The template failed: {error}") from None
    except TimeoutError:
        if warnings:  # They filled the bounded event queue, so the result was dropped.
            raise InvalidInputError("The template produced too many warnings.", warnings=warnings) from None
        raise UnavailableError(
            f"Home Assistant sent no result for the template within {_RENDER_TIMEOUT} seconds."
        ) from None
    return event, warnings
