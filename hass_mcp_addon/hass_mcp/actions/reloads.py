"""Verify a reload. Home Assistant reports success although a config entry or an item did not load."""

from addon_core.errors import AddonError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.executor import send_service_call
from hass_mcp.hass.api.logs import SystemLogEntry
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import ServiceCall, ServiceDescription, find_service

_RELOAD_ENTRY = "homeassistant.reload_config_entry"
_RELOAD_ALL = "homeassistant.reload_all"
_ITEM_DOMAINS = ("automation", "script")
"""An invalid item of these domains becomes an unavailable entity."""
_LOADING_LOGGERS = frozenset(
    {"homeassistant.config", "homeassistant.helpers.entity_component", "homeassistant.helpers.reload"}
)
_MAX_PROBLEMS = 10
_MAX_PROBLEM_LENGTH = 400


def is_reload(action: ServiceDescription) -> bool:
    """Return whether `action` reloads a config entry or YAML configuration."""
    return action.service.partition("_")[0] == "reload" and not action.domains


async def run_reload(client: ScopedClient, call: ServiceCall, targets: list[Entity]) -> None:
    """Send a reload that has passed the safety policy. Raises `AddonError` if something did not load."""
    if str(call.action) == _RELOAD_ENTRY:
        await send_service_call(client, call)
        problems = await _find_entry_problems(client, call.data, targets)
    else:
        problems = await _reload_yaml(client, call)
    if problems:
        listed = [str(client.redact_secrets(problem))[:_MAX_PROBLEM_LENGTH] for problem in problems]
        raise AddonError(
            f"{call.action} ran, but not everything loaded. {listed[0]}",
            problems=listed[:_MAX_PROBLEMS],
            total=len(problems),
        )


async def _find_entry_problems(client: ScopedClient, data: JsonObject, targets: list[Entity]) -> list[str]:
    entry_ids = {entity.entry.config_entry_id for entity in targets if entity.entry}
    entry_ids.add(data.get("entry_id"))
    problems = []
    for entry in await client.api.config_entries.list_entries():
        if entry["entry_id"] in entry_ids and entry["state"] != "loaded":
            state = "disabled" if entry["disabled_by"] else entry["state"]
            problems.append(
                f"{entry['title']} ({entry['domain']}) is {state}. {entry['reason'] or ''}".strip()
            )
    return problems


async def _reload_yaml(client: ScopedClient, call: ServiceCall) -> list[str]:
    domains = [call.action.domain]
    if str(call.action) == _RELOAD_ALL:
        domains = [domain for domain in client.services if find_service(client.services, domain, "reload")]
    previous_entries = await _list_loading_errors(client, domains)
    await send_service_call(client, call)
    await client.refresh_mirror()
    invalid_items = [
        entity
        for domain in _ITEM_DOMAINS
        if domain in domains
        for entity in client.get_entities(domain)
        # A restored state is the remainder of a removed item.
        if not entity.is_available and not entity.attributes.get("restored")
    ]
    if item_id := call.data.get("id"):
        # Home Assistant logs the errors of all items, although it reloads only this one.
        return [
            _format_invalid_item(entity)
            for entity in invalid_items
            if entity.entry and entity.entry.unique_id == str(item_id)
        ]
    messages = _get_new_messages(previous_entries, await _list_loading_errors(client, domains))
    return [*map(_format_invalid_item, invalid_items), *messages]


def _format_invalid_item(entity: Entity) -> str:
    return f"{entity.id} is invalid and unavailable; diagnose_automation gives the cause."


async def _list_loading_errors(client: ScopedClient, domains: list[str]) -> list[SystemLogEntry]:
    """Return the logged errors about loading `domains`: most integrations report them nowhere else."""
    loggers = _LOADING_LOGGERS | {f"homeassistant.components.{domain}" for domain in domains}
    loggers |= {f"homeassistant.components.{domain}.config" for domain in domains}
    try:
        entries = await client.api.logs.list_system_log()
    except RequestRejectedError as error:
        if error.reason != "unknown_command":
            raise
        return []  # The integration `system_log` is optional.
    return [entry for entry in entries if entry["name"] in loggers and entry["level"] != "WARNING"]


def _get_new_messages(previous_entries: list[SystemLogEntry], entries: list[SystemLogEntry]) -> list[str]:
    """Return the messages logged in between. An entry holds the distinct messages of one source line."""
    previous_by_time = {entry["first_occurred"]: entry for entry in previous_entries}
    messages = []
    for entry in entries:
        previous = previous_by_time.get(entry["first_occurred"])
        if previous is None:
            messages += entry["message"]
        elif new_count := entry["count"] - previous["count"]:
            new_messages = [message for message in entry["message"] if message not in previous["message"]]
            messages += new_messages or entry["message"][-new_count:]
    return messages
