"""Describe the steps of a flow in the home's language, without credentials."""

from dataclasses import dataclass
from typing import Any, Self

from addon_core.json_tree import JsonObject
from addon_core.redaction import REDACTED
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.flows import forms
from hass_mcp.hass.api.flows import FlowStep
from hass_mcp.queries.translations import fill_placeholders

_MAX_LISTED_CHOICES = 40
_LISTED_OPTIONS = ("domain", "min", "max", "unit_of_measurement")


@dataclass(frozen=True, slots=True)
class FlowTexts:
    """The translations of one flow. `prefix` starts the keys of its steps, errors and abort reasons."""

    translations: dict[str, str]
    prefix: str

    @classmethod
    async def load(cls, client: ScopedClient, domain: str, path: str) -> Self:
        """Load the texts of `domain` below `path`, such as `config` or `issues.KEY.fix_flow`."""
        category = path.partition(".")[0]
        translations = await client.api.system.get_translations(client.config["language"], category, [domain])
        return cls(translations, f"component.{domain}.{path}")

    def get_text(self, step: FlowStep, key: str) -> str:
        """Return the text `key` with the placeholders of `step`, or an empty string."""
        text = self.translations.get(f"{self.prefix}.{key}", "")
        return fill_placeholders(text, step.get("description_placeholders"))

    def get_step_text(self, step: FlowStep, key: str) -> str:
        """Return the text `key` of `step`, such as `title`."""
        return self.get_text(step, f"step.{step.get('step_id')}.{key}")

    def describe_errors(self, step: FlowStep) -> dict[str, str]:
        """Return the message of each error of a form, by field name or under `base`."""
        return {
            name: self.get_text(step, f"error.{error}") or str(error)
            for name, error in (step.get("errors") or {}).items()
        }

    def describe_menu(self, step: FlowStep) -> dict[str, str]:
        """Return the label of each entry of a menu."""
        entries = step["menu_options"]
        if isinstance(entries, dict):
            return entries
        return {entry: self.get_step_text(step, f"menu_options.{entry}") or entry for entry in entries}

    def describe_fields(self, step: FlowStep) -> list[JsonObject]:
        """Return one row for each field of a form."""
        rows = []
        for field in forms.get_schema(step):
            prefix = f"sections.{field['name']}." if "schema" in field else ""
            rows += [
                _describe_field(child, self.get_step_text(step, f"{prefix}data.{child['name']}"))
                for child in forms.iter_fields([field])
            ]
        return rows


def _describe_field(field: JsonObject, label: str) -> JsonObject:
    selector_type, options = forms.get_selector(field)
    value = forms.get_current_value(field)
    if forms.is_credential(field):
        selector_type = "password"
        value = REDACTED if value else None
    row: dict[str, Any] = {
        "name": field["name"],
        "label": label or None,
        "type": f"{selector_type} list" if forms.accepts_list(field) else selector_type,
        "required": (field.get("required") and "default" not in field) or None,
        "read_only": forms.is_read_only(field) or None,
        "value": value,
    }
    row |= {key: options.get(key) for key in _LISTED_OPTIONS}
    if choices := forms.get_choices(field):
        listed = {str(choice): text for choice, text in list(choices.items())[:_MAX_LISTED_CHOICES]}
        has_labels = any(choice != str(text) for choice, text in listed.items())
        row["choices"] = listed if has_labels else list(listed)
        if len(choices) > len(listed):
            row["total_choices"] = len(choices)
    return {key: value for key, value in row.items() if value is not None}
