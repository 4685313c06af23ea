"""Check the entities, templates and actions in a form's input, which Home Assistant accepts unchecked."""

from typing import Any

from addon_core.errors import InvalidInputError, NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.redaction import REDACTED
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.flows import forms
from hass_mcp.queries.templates import render_template
from hass_mcp.validation.automations import validate_config
from hass_mcp.validation.references import validate_references

# A template entity passes its own state, which does not exist yet.
_TEMPLATE_VARIABLES = {"this": {"entity_id": "sensor.this", "state": "0", "attributes": {}}}


async def validate_input(
    client: ScopedClient, schema: forms.FormSchema, user_input: JsonObject, *, check_templates: bool
) -> list[str]:
    """Raise `InvalidInputError` for a changed value that cannot work, and return warnings.

    Only a helper's templates can be checked: an integration passes variables that are not known here.
    """
    warnings = []
    for field, value in forms.pair_values(schema, user_input):
        current = forms.get_current_value(field)
        selector_type, options = forms.get_selector(field)
        if value == current:
            continue
        if selector_type == "entity":
            for entity_id in _make_list(value):
                if entity_id not in _make_list(current):
                    _check_entity(client, field["name"], entity_id, options)
        elif selector_type == "device":
            warnings += validate_references(client, {"device_id": value}, {"device_id": current})
        elif selector_type == "action":
            before = {"sequence": current} if current else None
            warnings += await validate_config(
                client, "script", {"sequence": value}, before, pending_entity_ids=set()
            )
        elif selector_type == "template" and check_templates:
            warnings += await _check_template(client, field["name"], value, current)
    return warnings


def _make_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _check_entity(client: ScopedClient, name: str, entity_id: str, options: JsonObject) -> None:
    try:
        entity = client.get_entity(entity_id)
    except NotFoundError as error:
        raise InvalidInputError(f"{name}: {error}") from None
    domains = _make_list(options.get("domain") or [])
    if domains and entity.domain not in domains:
        raise InvalidInputError(f"{name} takes entities of {' or '.join(domains)}, not {entity_id}.")


async def _check_template(client: ScopedClient, name: str, template: str, current: Any) -> list[str]:
    warnings = validate_references(client, {"value_template": template}, {"value_template": current})
    try:
        rendering = await render_template(client, template, _TEMPLATE_VARIABLES)
    except InvalidInputError as error:
        raise InvalidInputError(f"{name}: {error}") from None
    if rendering["result"] == REDACTED:
        raise InvalidInputError(f"{name} reads a password or an access token, which the helper would reveal.")
    return warnings + [f"{name}: {warning}" for warning in rendering.get("warnings", ())]
