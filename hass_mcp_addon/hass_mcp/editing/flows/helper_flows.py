"""Run the config flow or the options flow of a helper with one flat configuration."""

from dataclasses import dataclass, field
from typing import Literal

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.flows import forms
from hass_mcp.editing.flows.descriptions import FlowTexts
from hass_mcp.editing.flows.forms import MENU_KEY
from hass_mcp.editing.flows.validation import validate_input
from hass_mcp.hass.api.config_entries import ConfigEntry
from hass_mcp.hass.api.flows import FlowStep, FlowType, is_flow_finished

FLOW_HELPER_DOMAINS = (
    *("compensation", "derivative", "filter", "generic_hygrostat", "generic_thermostat", "group"),
    *("history_stats", "integration", "min_max", "mold_indicator", "otp", "random", "statistics"),
    *("switch_as_x", "template", "threshold", "tod", "trend", "utility_meter"),
)
"""The result of `flow_handlers?type=helper` without custom integrations. A test compares the two."""

type FlowMode = Literal["read", "validate", "commit"]
"""`read` and `validate` stop before the last form is submitted. `read` ignores missing and invalid values."""

_MAX_STEPS = 10


@dataclass(slots=True)
class HelperFlow:
    """One pass through a flow of the helper type `domain`: its config flow, unless `entry_id` is set."""

    client: ScopedClient
    domain: str
    entry_id: str | None = None
    menu_entry: str | None = None
    """The helper's `type`, if its config flow begins with a menu."""
    steps: list[FlowStep] = field(default_factory=list)
    """The forms that were visited."""
    config: JsonObject = field(default_factory=dict)
    """The input of those forms."""
    warnings: list[str] = field(default_factory=list)

    @property
    def schema(self) -> forms.FormSchema:
        """The fields of all visited forms, named as in `config`."""
        fields = [*forms.get_schema(step) for step in self.steps]
        return [item | {"name": self._get_config_key(item["name"])} for item in fields]

    async def run(self, values: JsonObject, mode: FlowMode) -> FlowStep:
        """Fill the forms with `values`, and return the last step. A commit clears omitted fields."""
        flow_type = FlowType.OPTIONS if self.entry_id else FlowType.CONFIG
        api = self.client.api.flows
        async with api.open_flow(flow_type, self.entry_id or self.domain) as step:
            for _ in range(_MAX_STEPS):
                if step["type"] == "menu":
                    user_input = {"next_step_id": await self._select_menu_entry(step, values)}
                else:
                    user_input = await self._fill_form(step, values, mode)
                    is_incomplete = forms.list_missing_fields(forms.get_schema(step), user_input)
                    if mode != "commit" and (is_incomplete or self._may_finish(step)):
                        return step
                step = await api.submit_step(flow_type, step, user_input)
                if step["type"] == "create_entry":
                    return step
                if step.get("errors") or is_flow_finished(step):
                    raise await self._make_rejection_error(step)
        raise InvalidInputError(f"The flow of {self.domain} does not finish. Use configure_integration.")

    async def make_input_error(self, message: str) -> InvalidInputError:
        """Return an error that lists the fields of the visited forms."""
        texts = await self._load_texts()
        rows: dict[str, JsonObject] = {}
        for step in self.steps:
            for row in texts.describe_fields(step):
                key = self._get_config_key(row["name"])
                rows.setdefault(key, row | {"name": key})
        return InvalidInputError(message, fields=list(rows.values()))

    async def make_unknown_key_error(self, key: str) -> InvalidInputError:
        """Return the error for `key`, which no visited form has."""
        suggestion = format_suggestion(key, sorted(forms.list_field_names(self.schema)))
        return await self.make_input_error(f"The {self.domain} has no field {key[:60]!r}.{suggestion}")

    def _get_config_key(self, field_name: str) -> str:
        """`type` selects the menu entry, so the field `type` of a sensor group becomes `sensor_type`."""
        if field_name == MENU_KEY and self.menu_entry:
            return f"{self.menu_entry}_{MENU_KEY}"
        return field_name

    def _may_finish(self, step: FlowStep) -> bool:
        """Return whether submitting `step` may save the helper."""
        if step.get("last_step") is not None:
            return bool(step["last_step"])
        # A config flow does not say so if its next form depends on a choice in this one.
        return bool(self.entry_id) or not any(map(forms.get_choices, forms.get_schema(step)))

    async def _select_menu_entry(self, step: FlowStep, values: JsonObject) -> str:
        self.menu_entry = forms.select_menu_entry(step, values.get(MENU_KEY))
        if self.menu_entry is None:
            raise InvalidInputError(
                f"The {self.domain} needs {MENU_KEY}, one of types.", types=list(step["menu_options"])
            )
        return self.menu_entry

    async def _fill_form(self, step: FlowStep, values: JsonObject, mode: FlowMode) -> JsonObject:
        # The options flow of a helper with a menu continues with the step that is named after the menu entry.
        if self.entry_id and not self.steps and step["step_id"] in await self._list_menu_entries():
            self.menu_entry = step["step_id"]
        self.steps.append(step)
        schema = forms.get_schema(step)
        form_values = {key: value for key, value in values.items() if key != MENU_KEY}
        if (type_key := self._get_config_key(MENU_KEY)) in values:
            form_values[MENU_KEY] = values[type_key]
        try:
            user_input = forms.build_input(schema, form_values, keep_omitted=mode != "commit")
            if mode == "validate":
                if missing_names := forms.list_missing_fields(schema, user_input):
                    names = " and ".join(map(self._get_config_key, missing_names))
                    raise InvalidInputError(f"The {self.domain} needs {names}.")
                self.warnings += await validate_input(self.client, schema, user_input, check_templates=True)
        except InvalidInputError as error:
            raise await self.make_input_error(str(error)) from None
        self.config |= {self._get_config_key(name): value for name, value in user_input.items()}
        return user_input

    async def _list_menu_entries(self) -> list[str]:
        async with self.client.api.flows.open_flow(FlowType.CONFIG, self.domain) as step:
            return list(step.get("menu_options", ()))

    async def _load_texts(self) -> FlowTexts:
        return await FlowTexts.load(self.client, self.domain, "options" if self.entry_id else "config")

    async def _make_rejection_error(self, step: FlowStep) -> InvalidInputError:
        texts = await self._load_texts()
        reasons = [f"{name}: {text}" for name, text in texts.describe_errors(step).items()]
        if step["type"] == "abort":
            reasons = [texts.get_text(step, f"abort.{step['reason']}") or step["reason"]]
        message = " ".join(reason.removeprefix("base: ") for reason in reasons)
        return await self.make_input_error(f"Home Assistant rejected the {self.domain}. {message}")


async def run_options_flow(
    client: ScopedClient, entry: ConfigEntry, values: JsonObject, mode: FlowMode
) -> HelperFlow:
    """Run the options flow of a helper with `values`. Without such a flow, the result has no fields."""
    flow = HelperFlow(client, entry["domain"], entry["entry_id"])
    if entry["supports_options"]:
        await flow.run(values, mode)
    return flow
