"""Submit a caller's data to the steps of a flow, and record what can be undone."""

import asyncio
from dataclasses import dataclass, replace

from addon_core.errors import AddonError, InvalidInputError, OutcomeUnknownError
from addon_core.json_tree import JsonObject
from addon_core.suggestions import format_suggestion
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.diff import format_diff_in_thread
from hass_mcp.editing.flows import forms
from hass_mcp.editing.flows.entries import describe_entry, wait_for_setup
from hass_mcp.editing.flows.forms import MENU_KEY
from hass_mcp.editing.flows.helper_flows import FLOW_HELPER_DOMAINS
from hass_mcp.editing.flows.sessions import FlowSession
from hass_mcp.editing.flows.validation import validate_input
from hass_mcp.editing.handlers.integrations import ENTRY_HANDLER, OPTIONS_HANDLER
from hass_mcp.editing.models import ConfigEdit
from hass_mcp.hass.api.flows import FlowType, is_flow_finished

_MENU_KEYS = ("next_step_id", MENU_KEY)
_MAX_STEPS = 20


@dataclass(frozen=True, slots=True)
class FlowRequest:
    """What one tool call asks of a flow. With `data=None`, the current step is only described."""

    client: ScopedClient
    store: ChangeStore
    data: JsonObject | None
    confirm: bool
    dry_run: bool

    def require_confirmation(self, consequence: str, **details: object) -> None:
        """Raise `InvalidInputError` unless the caller has confirmed a change that cannot be undone."""
        if not (self.confirm or self.dry_run):
            raise InvalidInputError(
                f"{consequence} This cannot be undone. Ask the user, then repeat the call with confirm=true.",
                **details,
            )


async def advance_flow(request: FlowRequest, session: FlowSession) -> JsonObject:
    """Submit steps until the flow finishes or needs more data, and return the result or the current step."""
    try:
        return await _submit_steps(request, session)
    except AddonError as error:
        if not isinstance(error, InvalidInputError):
            error.args = (session.redact_credentials(str(error)),)
        elif not is_flow_finished(session.step):
            error.details = await session.describe_step(request.client) | error.details
        raise


async def _submit_steps(request: FlowRequest, session: FlowSession) -> JsonObject:
    remaining = dict(request.data or {})
    reply: JsonObject = {}
    for index in range(_MAX_STEPS):
        step = session.step
        if request.data is None or step["type"] not in ("menu", "form") or (index and not remaining):
            break
        if step["type"] == "menu":
            if index and remaining.keys().isdisjoint(_MENU_KEYS):
                break
            if request.dry_run and session.flow_type is not FlowType.OPTIONS:
                _select_menu_entry(session, remaining)
                return {"dry_run": True} | await session.describe_step(request.client)
            await _submit_menu(request, session, remaining)
            continue
        schema = forms.get_schema(step)
        if index and remaining.keys().isdisjoint(forms.list_field_names(schema)):
            break
        user_input, warnings = await _prepare_input(request.client, session, remaining)
        if warnings:
            reply.setdefault("warnings", []).extend(warnings)
        if request.dry_run:
            return reply | await _preview_form(request, session, user_input)
        reply |= await _submit_form(request, session, user_input)
        if session.step.get("errors"):
            raise InvalidInputError(
                "Home Assistant did not accept data; see errors. Correct it and continue."
            )
        remaining = {
            key: value for key, value in remaining.items() if key not in forms.list_field_names(schema)
        }
    if remaining:
        reply["unused_data"] = sorted(remaining)
    if is_flow_finished(session.step):
        return await _describe_result(request, session) | reply
    return await session.describe_step(request.client) | reply


def _select_menu_entry(session: FlowSession, remaining: JsonObject) -> str:
    key = next((key for key in _MENU_KEYS if key in remaining), MENU_KEY)
    entry = forms.select_menu_entry(session.step, remaining.pop(key, None))
    if entry is None:
        raise InvalidInputError(f"data needs {MENU_KEY}, one of types.")
    return entry


async def _submit_menu(request: FlowRequest, session: FlowSession, remaining: JsonObject) -> None:
    entry = _select_menu_entry(session, remaining)
    _confirm_repair(request, session)
    await session.submit_step(request.client, {"next_step_id": entry})


async def _prepare_input(
    client: ScopedClient, session: FlowSession, values: JsonObject
) -> tuple[JsonObject, list[str]]:
    """Return the input of the current form, and warnings."""
    schema = forms.get_schema(session.step)
    field_names = forms.list_field_names(schema)
    for key in sorted(values.keys() - field_names):
        suggestion = format_suggestion(key, sorted(field_names - values.keys()))
        # Any other key may belong to a later form.
        if session.step.get("last_step") or (suggestion and session.step.get("last_step") is None):
            raise InvalidInputError(f"The form has no field {key[:60]!r}.{suggestion}")
    user_input = forms.build_input(schema, values)
    session.add_credentials(schema, user_input)
    if missing_names := forms.list_missing_fields(schema, user_input):
        raise InvalidInputError(f"data needs {' and '.join(missing_names)}.")
    is_helper = session.domain in FLOW_HELPER_DOMAINS
    return user_input, await validate_input(client, schema, user_input, check_templates=is_helper)


async def _preview_form(request: FlowRequest, session: FlowSession, user_input: JsonObject) -> JsonObject:
    schema = forms.get_schema(session.step)
    before = forms.get_current_values(schema) if session.flow_type is FlowType.OPTIONS else {}
    before, after = (
        forms.omit_credentials(schema, values, request.client.redact_secrets)
        for values in (before, user_input)
    )
    edit = ConfigEdit(session.domain, "", before or None, after)
    diff = session.redact_credentials(await format_diff_in_thread(request.client, [edit]))
    return {"dry_run": True, "diff": diff, "note": "The integration checks the values only on saving."}


def _confirm_repair(request: FlowRequest, session: FlowSession) -> None:
    if session.flow_type is FlowType.REPAIR:
        request.require_confirmation("This step runs the repair.")


async def _submit_form(request: FlowRequest, session: FlowSession, user_input: JsonObject) -> JsonObject:
    """Submit the current form, and return the fields that it adds to the reply."""
    _confirm_repair(request, session)
    if session.flow_type is FlowType.OPTIONS:
        if edit := OPTIONS_HANDLER.create_edit(
            request.client, [*session.history, (session.step, user_input)]
        ):
            return await asyncio.shield(_submit_with_backup(request, session, user_input, edit))
        request.require_confirmation("Credentials, and forms that show no stored values, have no backup.")
    await session.submit_step(request.client, user_input)
    return {}


async def _submit_with_backup(
    request: FlowRequest, session: FlowSession, user_input: JsonObject, edit: ConfigEdit
) -> JsonObject:
    client, store = request.client, request.store
    async with store.acquire_lock():
        summary = f"Change the options of the integration {session.domain}"
        change = await asyncio.to_thread(store.begin_change, summary, [edit], None)
        try:
            await session.submit_step(client, user_input)
        except AddonError as error:
            if isinstance(error, OutcomeUnknownError):
                error.details["change_id"] = change.id
            else:
                store.delete_change(change.id)
            raise
        stored_edit = replace(edit, after=edit.before)
        if session.step["type"] == "create_entry":
            await wait_for_setup(client, edit.id)
            stored_edit = replace(edit, after=await OPTIONS_HANDLER.load_current(client, edit))
        if stored_edit.after != edit.before:
            store.finish_change(change, [stored_edit])
            return {"change_id": change.id}
        store.delete_change(change.id)
    if session.step["type"] == "create_entry" and edit.after != edit.before:
        return {"note": "The form does not show the saved values, so this change cannot be undone."}
    return {}


async def _describe_result(request: FlowRequest, session: FlowSession) -> JsonObject:
    client, step = request.client, session.step
    reply: JsonObject = {"success": True}
    if step["type"] == "abort":
        reason = step["reason"]
        message = (await session.load_texts(client)).get_text(step, f"abort.{reason}") or reason
        if not reason.endswith("_successful") and "next_flow" not in step:
            raise AddonError(f"Home Assistant ended the flow: {message}", reason=reason)
        reply["message"] = message
    elif session.flow_type is FlowType.OPTIONS:
        reply |= describe_entry(client, await wait_for_setup(client, step["handler"]))
    elif session.flow_type is FlowType.CONFIG:
        entry_id = step["result"]["entry_id"]
        reply["change_id"] = await asyncio.shield(_record_new_entry(request.store, session.domain, entry_id))
        reply |= describe_entry(client, await wait_for_setup(client, entry_id))
    if next_flow := step.get("next_flow"):
        reply["next_flow_id"] = next_flow[1]
    return session.redact_fields(reply, "message", "title", "reason")


async def _record_new_entry(store: ChangeStore, domain: str, entry_id: str) -> str:
    """Record the creation afterwards: it needs no backup, and a flow does not announce its last step."""
    edit = ConfigEdit(ENTRY_HANDLER.name, entry_id, None, {"domain": domain, "disabled": False})
    async with store.acquire_lock():
        change = await asyncio.to_thread(store.begin_change, f"Add the integration {domain}", [edit], None)
        store.finish_change(change, [edit])
    return change.id
