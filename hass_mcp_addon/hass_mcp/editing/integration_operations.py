"""Add, configure and remove integrations, and fix or ignore repair issues."""

import re
from dataclasses import replace
from typing import Any, Literal

from addon_core.errors import AddonError, AmbiguousError, InvalidInputError, NotFoundError
from addon_core.json_tree import JsonObject, transform_tree
from addon_core.redaction import REDACTED
from addon_core.suggestions import format_suggestion
from hass_mcp.access.permissions import make_dangerous_action_error
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.flows.advancing import FlowRequest, advance_flow
from hass_mcp.editing.flows.entries import describe_entry, get_entry, wait_for_setup
from hass_mcp.editing.flows.sessions import FlowSession, create_session, is_flow_waiting, resume_session
from hass_mcp.editing.handlers.integrations import (
    ENTRY_HANDLER,
    REPAIR_HANDLER,
    RESTART_WARNING,
    describe_entry_referrers,
)
from hass_mcp.editing.models import ChangePlan, ConfigEdit
from hass_mcp.editing.transaction import run_transaction
from hass_mcp.hass.api.config_entries import ConfigEntry
from hass_mcp.hass.api.flows import FlowType, is_flow_finished
from hass_mcp.queries.integrations import normalize_domain
from hass_mcp.queries.repairs import find_repair_issue, get_repair_id

type IntegrationAction = Literal[
    "add",
    "continue",
    "cancel",
    "options",
    "reauthenticate",
    "reload",
    "enable",
    "disable",
    "remove",
    "diagnostics",
    "fix_repair",
    "ignore_repair",
]

_SUPERVISOR_DOMAIN = "hassio"
# An integration redacts its own diagnostics, but a custom one often does not.
_SENSITIVE_KEY = re.compile(r"(?i)pass|token|secret|credential|cookie|session|auth|cert|(?:key|pin|psk)s?$")


async def run_flow_action(request: FlowRequest, flow_id: str, action: IntegrationAction | None) -> JsonObject:
    """Describe, continue or cancel a flow."""
    if is_flow_waiting(flow_id) and not request.data:
        request = replace(request, data=None)  # The caller has not seen the next form yet.
    session = await resume_session(request.client, flow_id)
    if action == "cancel":
        if request.dry_run:
            return {"dry_run": True}
        await session.abort(request.client)
        return {"success": True}
    return await advance_flow(request, session)


async def add_integration(request: FlowRequest, domain: str) -> JsonObject:
    """Start the config flow of `domain`."""
    api = request.client.api.flows
    domain = normalize_domain(domain)
    if domain not in (domains := await api.list_handlers()):
        raise NotFoundError(
            f"There is no integration {domain[:60]!r} that can be added without YAML."
            f"{format_suggestion(domain, domains, 3)}"
        )
    if request.dry_run:  # Starting a flow may already create the config entry.
        return {"dry_run": True, "change": f"Add the integration {domain}", "note": "data is not checked."}
    step = await api.start_flow(FlowType.CONFIG, domain)
    return await advance_flow(request, create_session(FlowType.CONFIG, domain, step, "config"))


async def run_entry_action(request: FlowRequest, identifier: str, action: IntegrationAction) -> JsonObject:
    """Run `action` on the config entry with this id, or on the only one with this domain or title."""
    entry = await _find_entry(request.client, identifier)
    match action:
        case "options":
            return await _start_options_flow(request, entry)
        case "reauthenticate":
            return await advance_flow(request, await _resume_reauthentication(request.client, entry))
        case "reload":
            return await _reload_entry(request, entry)
        case "enable" | "disable":
            return await _set_disabled(request, entry, disabled=action == "disable")
        case "remove":
            return await _remove_entry(request, entry)
        case "diagnostics":
            return await _get_diagnostics(request.client, entry)
    raise InvalidInputError(f"The action {action} needs flow_id.")


async def fix_repair(request: FlowRequest, repair_id: str) -> JsonObject:
    """Start the flow of a repair issue."""
    issue = await find_repair_issue(request.client, repair_id)
    domain = issue["domain"]
    if not issue["is_fixable"]:
        raise InvalidInputError(
            f"Home Assistant has no automatic fix for {get_repair_id(issue)}. Follow its description in "
            "get_health, or ignore it."
        )
    _check_supervisor_access(request.client, domain, "A repair of the Supervisor")
    if request.dry_run:
        return {"dry_run": True, "change": f"Fix the repair {get_repair_id(issue)}"}
    step = await request.client.api.flows.start_flow(FlowType.REPAIR, domain, issue_id=issue["issue_id"])
    path = f"issues.{issue['translation_key']}.fix_flow"
    return await advance_flow(request, create_session(FlowType.REPAIR, domain, step, path))


async def ignore_repair(request: FlowRequest, repair_id: str) -> JsonObject:
    """Hide a repair issue."""

    async def create_plan() -> ChangePlan:
        issue = await find_repair_issue(request.client, repair_id)
        item_id = get_repair_id(issue)
        edit = ConfigEdit(REPAIR_HANDLER.name, item_id, {"ignored": issue["ignored"]}, {"ignored": True})
        return ChangePlan(f"Ignore the repair {item_id}", [edit])

    result = await run_transaction(request.client, request.store, create_plan, dry_run=request.dry_run)
    return result.build_reply(change=result.plan.summary)


def _check_supervisor_access(client: ScopedClient, domain: str, operation: str) -> None:
    if domain == _SUPERVISOR_DOMAIN and not client.allow_dangerous:
        raise make_dangerous_action_error(operation)


async def _find_entry(client: ScopedClient, identifier: str) -> ConfigEntry:
    entries = [
        entry for entry in await client.api.config_entries.list_entries() if entry["source"] != "ignore"
    ]
    matches = [entry for entry in entries if entry["domain"] == normalize_domain(identifier)]
    if not matches:
        matches = [entry for entry in entries if entry["title"].casefold() == identifier.casefold()]
    if len(matches) > 1:
        candidates = [{"entry_id": entry["entry_id"], "title": entry["title"]} for entry in matches]
        raise AmbiguousError(
            f"Several config entries match {identifier!r}. Pass entry_id.", candidates=candidates
        )
    return matches[0] if matches else await get_entry(client, identifier)


async def _start_options_flow(request: FlowRequest, entry: ConfigEntry) -> JsonObject:
    if not entry["supports_options"]:
        raise InvalidInputError(f"The integration {entry['domain']} has no options.")
    step = await request.client.api.flows.start_flow(FlowType.OPTIONS, entry["entry_id"])
    session = create_session(FlowType.OPTIONS, entry["domain"], step, "options")
    reply = await advance_flow(request, session)
    if "flow_id" not in reply and not is_flow_finished(session.step):
        await session.abort(request.client)
    return reply


async def _resume_reauthentication(client: ScopedClient, entry: ConfigEntry) -> FlowSession:
    for flow in await client.api.flows.list_pending_flows():
        if flow["context"]["source"] == "reauth" and flow["context"].get("entry_id") == entry["entry_id"]:
            return await resume_session(client, flow["flow_id"])
    raise InvalidInputError(
        f"The integration {entry['domain']} has not asked for new credentials. If they are no longer valid, "
        "reload it first."
    )


async def _reload_entry(request: FlowRequest, entry: ConfigEntry) -> JsonObject:
    client = request.client
    if entry["disabled_by"]:
        raise InvalidInputError(f"The integration {entry['domain']} is disabled. Enable it instead.")
    if request.dry_run:
        return {"dry_run": True, "change": f"Reload the integration {entry['domain']}"}
    await client.api.config_entries.reload_entry(entry["entry_id"])
    entry = await wait_for_setup(client, entry["entry_id"])
    if entry["state"] != "loaded":
        raise AddonError(f"The integration {entry['domain']} did not load.", **describe_entry(client, entry))
    return {"success": True, "state": entry["state"]}


async def _set_disabled(request: FlowRequest, entry: ConfigEntry, *, disabled: bool) -> JsonObject:
    client, entry_id = request.client, entry["entry_id"]
    if disabled:
        _check_supervisor_access(client, entry["domain"], "Disabling the Supervisor's integration")

    async def create_plan() -> ChangePlan:
        before = await ENTRY_HANDLER.load(client, entry_id)
        edit = ConfigEdit(ENTRY_HANDLER.name, entry_id, before, before and before | {"disabled": disabled})
        return ChangePlan(f"{'Disable' if disabled else 'Enable'} the integration {entry['domain']}", [edit])

    result = await run_transaction(client, request.store, create_plan, dry_run=request.dry_run)
    if request.dry_run:
        return result.build_reply(change=result.plan.summary)
    return result.build_reply(**describe_entry(client, await wait_for_setup(client, entry_id)))


async def _remove_entry(request: FlowRequest, entry: ConfigEntry) -> JsonObject:
    client = request.client
    _check_supervisor_access(client, entry["domain"], "Removing the Supervisor's integration")
    reply = describe_entry(client, entry)
    del reply["state"]
    if referrers := await describe_entry_referrers(client, entry["entry_id"]):
        reply["still_referenced_by"] = referrers
    if request.dry_run:
        return {"dry_run": True, "change": f"Remove the integration {entry['domain']}"} | reply
    request.require_confirmation(
        "Removing an integration deletes its devices, entities and settings.", **reply
    )
    if await client.api.config_entries.remove_entry(entry["entry_id"]):
        reply["warnings"] = [RESTART_WARNING]
    return {"success": True} | reply


async def _get_diagnostics(client: ScopedClient, entry: ConfigEntry) -> JsonObject:
    diagnostics = await client.api.config_entries.fetch_diagnostics(entry["entry_id"])
    if diagnostics is None:
        raise NotFoundError(f"The integration {entry['domain']} has no diagnostics.")
    return {"diagnostics": transform_tree(diagnostics, _redact_sensitive_fields)}


def _redact_sensitive_fields(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    return {
        key: REDACTED if _SENSITIVE_KEY.search(key) and value and value is not True else value
        for key, value in node.items()
    }
