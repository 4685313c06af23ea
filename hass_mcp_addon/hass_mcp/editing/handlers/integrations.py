"""The changes of `configure_integration` that can be undone. No edit contains a credential."""

from collections.abc import Sequence
from dataclasses import replace
from typing import override

from addon_core.errors import ConflictError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.references import find_referenced_entity_ids
from hass_mcp.editing.flows import forms
from hass_mcp.editing.flows.entries import group_entities_by_entry, wait_for_setup
from hass_mcp.editing.handlers.base import ConfigHandler
from hass_mcp.editing.models import ConfigEdit, Referrer, SaveResult
from hass_mcp.hass.api.flows import FlowStep, FlowType
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.queries.repairs import get_repair_id

# Lazy, because the search imports all handlers.
lazy from hass_mcp.editing.reference_search import MAX_LISTED_REFERRERS, load_candidates

RESTART_WARNING = "This takes full effect only after a restart of Home Assistant."

_PATH_KEY = "path"
"""The key in an options edit's metadata of its steps: each step id, with the input if it is a menu."""


class ConfigEntryHandler(ConfigHandler):
    """Whether a config entry exists and is disabled. Its title is omitted, since it may name an account."""

    name = "config_entry"

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        entry = await client.api.config_entries.find_entry(item_id)
        return {"domain": entry["domain"], "disabled": bool(entry["disabled_by"])} if entry else None

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        api = client.api.config_entries
        if edit.after is None:
            requires_restart = await api.remove_entry(edit.id)
        else:
            requires_restart = await api.set_disabled(edit.id, disabled=edit.after["disabled"])
        return SaveResult(edit, RESTART_WARNING if requires_restart else None)

    @override
    async def check_undo(
        self, client: ScopedClient, edit: ConfigEdit, undo_edits: Sequence[ConfigEdit]
    ) -> None:
        if edit.before is None:
            raise ConflictError(
                "A removed integration cannot be restored. Add it with configure_integration."
            )
        if edit.after is None and (referrers := await describe_entry_referrers(client, edit.id)):
            raise ConflictError(
                "An undo would remove an integration whose entities are in use. configure_integration with "
                "action=remove does so regardless.",
                referenced_by=referrers,
            )


class EntryOptionsHandler(ConfigHandler):
    """The values of each form on one path through an options flow, by step id, without credentials."""

    name = "config_entry_options"

    def create_edit(
        self, client: ScopedClient, submissions: Sequence[tuple[FlowStep, JsonObject]]
    ) -> ConfigEdit | None:
        """Return the edit that these steps and their inputs make, or `None` if it could not be undone."""
        before: JsonObject = {}
        after: JsonObject = {}
        for step, user_input in submissions:
            if step["type"] != "form":
                continue
            schema = forms.get_schema(step)
            current = forms.get_current_values(schema)
            if (
                step["step_id"] in before
                or forms.list_missing_fields(schema, current)
                or _get_credentials(client, schema, current) != _get_credentials(client, schema, user_input)
            ):
                return None
            before[step["step_id"]] = _get_options(client, step)
            after[step["step_id"]] = forms.omit_credentials(schema, user_input, client.redact_secrets)
        path = [
            [step["step_id"], user_input if step["type"] == "menu" else None]
            for step, user_input in submissions
        ]
        return ConfigEdit(self.name, submissions[0][0]["handler"], before, after, {_PATH_KEY: path})

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        return await self.load_current(client, ConfigEdit(self.name, item_id, None, None))

    @override
    async def load_current(self, client: ScopedClient, edit: ConfigEdit) -> JsonObject | None:
        if await client.api.config_entries.find_entry(edit.id) is None:
            return None
        options, _ = await _follow_path(client, edit, is_commit=False)
        return options

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        _, last_step = await _follow_path(client, edit, is_commit=True)
        if last_step["type"] != "create_entry":
            raise RequestRejectedError("The integration did not accept its former options.", "invalid")
        await wait_for_setup(client, edit.id)
        return SaveResult(replace(edit, after=await self.load_current(client, edit)))

    @override
    async def plan_inverse(
        self, client: ScopedClient, edit: ConfigEdit, *, is_finished: bool
    ) -> ConfigEdit | None:
        inverse_edit = await super().plan_inverse(client, edit, is_finished=is_finished)
        return inverse_edit and replace(inverse_edit, metadata=edit.metadata)


class IgnoredRepairHandler(ConfigHandler):
    """Whether a repair issue is ignored. The id is that of `get_repair_id`."""

    name = "repair"

    @override
    async def load(self, client: ScopedClient, item_id: str) -> JsonObject | None:
        for issue in await client.api.system.list_repair_issues():
            if get_repair_id(issue) == item_id:
                return {"ignored": issue["ignored"]}
        return None

    @override
    async def save(self, client: ScopedClient, edit: ConfigEdit) -> SaveResult:
        domain, _, issue_id = edit.id.partition("/")
        await client.api.system.set_repair_ignored(domain, issue_id, ignored=(edit.after or {})["ignored"])
        return SaveResult(edit)


ENTRY_HANDLER = ConfigEntryHandler()
OPTIONS_HANDLER = EntryOptionsHandler()
REPAIR_HANDLER = IgnoredRepairHandler()


async def describe_entry_referrers(client: ScopedClient, entry_id: str) -> list[str]:
    """Return the first items that refer to an entity of a config entry."""
    entity_ids = {entity.id for entity in group_entities_by_entry(client).get(entry_id, ())}
    if not entity_ids:
        return []

    def is_referrer(referrer: Referrer) -> bool:
        return referrer.id != entry_id and not entity_ids.isdisjoint(
            find_referenced_entity_ids(referrer.config)
        )

    referrers = list(filter(is_referrer, (await load_candidates(client)).referrers))
    return [f"{referrer.kind} {referrer.name}" for referrer in referrers[:MAX_LISTED_REFERRERS]]


async def _follow_path(
    client: ScopedClient, edit: ConfigEdit, *, is_commit: bool
) -> tuple[JsonObject, FlowStep]:
    """Return the values of the forms of `edit`, and the last step. Only a commit submits the last form."""
    path = edit.metadata.get(_PATH_KEY, [])
    options = {}
    async with client.api.flows.open_flow(FlowType.OPTIONS, edit.id) as step:
        for number, (step_id, user_input) in enumerate(path, start=1):
            if step.get("step_id") != step_id:
                break
            if step["type"] == "form":
                options[step_id] = _get_options(client, step)
                if number == len(path) and not is_commit:
                    break
                schema = forms.get_schema(step)
                values = {}
                if is_commit and edit.before and edit.after:
                    values = _add_cleared_fields(schema, edit.before.get(step_id, {}), edit.after[step_id])
                user_input = forms.build_input(schema, values)
            step = await client.api.flows.submit_step(FlowType.OPTIONS, step, user_input)
    return options, step


def _get_credentials(client: ScopedClient, schema: forms.FormSchema, values: JsonObject) -> JsonObject:
    return {
        field["name"]: value
        for field, value in forms.pair_values(schema, values)
        if value != "" and (forms.is_credential(field) or client.redact_secrets(value) != value)
    }


def _get_options(client: ScopedClient, form: FlowStep) -> JsonObject:
    schema = forms.get_schema(form)
    return forms.omit_credentials(schema, forms.get_current_values(schema), client.redact_secrets)


def _add_cleared_fields(schema: forms.FormSchema, before: JsonObject, after: JsonObject) -> JsonObject:
    """Return the values of `after` without sections, and `None` for each field that only `before` has."""
    cleared = {field["name"]: None for field, _ in forms.pair_values(schema, before)}
    return cleared | {field["name"]: value for field, value in forms.pair_values(schema, after)}
