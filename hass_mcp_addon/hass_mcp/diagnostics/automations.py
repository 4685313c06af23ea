"""Explain why an automation or a script does or does not run."""

import asyncio
import re

from addon_core.errors import NotFoundError
from addon_core.json_tree import JsonObject, get_json_size, get_value_at, iter_leaves
from addon_core.pagination import take_within_bytes
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.access.tagged_secrets import find_tagged_secrets
from hass_mcp.configuration.references import find_referenced_entity_ids
from hass_mcp.configuration.script_actions import remove_disabled_steps
from hass_mcp.diagnostics.traces import explain_recent_runs
from hass_mcp.hass.api.system import RepairIssue
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import DeviceEntry, Entity
from hass_mcp.matching.matcher import match_single_entity
from hass_mcp.serialization.entities import localize_time
from hass_mcp.validation import automations

_DOMAINS = ("automation", "script")
_MAX_UNAVAILABLE_ENTITIES = 20
_MAX_SECTION_BYTES = 3000
_REGISTRY_ID = re.compile("[0-9a-f]{32}")


def find_automation(client: ScopedClient, identifier: str) -> Entity:
    """Return the automation or script whose config id, object id, entity id or name is `identifier`."""
    for domain in _DOMAINS:
        for entity in client.get_entities(domain):
            if identifier == _get_config_id(entity):
                return entity
    matches = [match for domain in _DOMAINS if (match := client.find_entity(f"{domain}.{identifier}"))]
    if len(matches) == 1:
        return matches[0]
    entity = match_single_entity(client, identifier, domains=_DOMAINS)
    if entity.domain not in _DOMAINS:
        raise NotFoundError(f"{entity.id} is neither an automation nor a script.")
    return entity


def _get_config_id(entity: Entity) -> str | None:
    """Return the key under which traces are stored. It is unaffected by a change of the entity id."""
    return entity.entry.unique_id if entity.entry else None


async def diagnose_automation(client: ScopedClient, entity: Entity) -> JsonObject:
    """Return the problems, the recent runs and the referenced entities of an automation or script."""
    config, runs, problems = await asyncio.gather(
        _load_config(client, entity),
        explain_recent_runs(client, entity),
        _find_load_problems(client, entity),
    )
    enabled_config = remove_disabled_steps(config)
    device_entity_ids, device_problems = await _resolve_device_references(client, enabled_config)
    referenced_ids = sorted(find_referenced_entity_ids(enabled_config) | device_entity_ids)
    referenced_entities = list(filter(None, map(client.find_entity, referenced_ids)))
    unavailable_ids = [referenced.id for referenced in referenced_entities if not referenced.is_available]
    problems += await automations.find_problems(client, entity, config)
    problems += device_problems
    problems += [f"{entity_id} is unavailable." for entity_id in unavailable_ids[:_MAX_UNAVAILABLE_ENTITIES]]
    redact_values = (await find_tagged_secrets(client, entity, config)).redact_values
    reply: JsonObject = {
        "entity_id": entity.id,
        "id": _get_config_id(entity),
        "name": entity.name,
        "state": entity.state,
        "last_triggered": localize_time(client, entity.attributes.get("last_triggered")),
        "summary": _format_summary(entity, runs, problems),
        "problems": redact_values(problems),
        "runs": runs,
        **_serialize_current_states(referenced_entities),
    }
    if not runs and (triggers := config.get("triggers", config.get("trigger"))):
        is_too_long = get_json_size(triggers) > _MAX_SECTION_BYTES
        reply["triggers"] = "Too long: see get_config." if is_too_long else redact_values(triggers)
    return reply


def _serialize_current_states(entities: list[Entity]) -> JsonObject:
    states = [(entity.id, f"{entity.state} {entity.unit or ''}".strip()) for entity in entities]
    included_states = take_within_bytes(states, _MAX_SECTION_BYTES)
    fields: JsonObject = {"entities": dict(included_states)}
    if len(included_states) < len(states):
        fields["entities_total"] = len(states)
    return fields


async def _load_config(client: ScopedClient, entity: Entity) -> JsonObject:
    try:
        return await client.api.automation.get_loaded_config(entity)
    except RequestRejectedError as error:
        if error.reason != "not_found":
            raise
        return {}  # Only the registry entry remains.


async def _find_load_problems(client: ScopedClient, entity: Entity) -> list[str]:
    if entity.is_available:
        return []
    return [describe_load_failure(entity, await client.api.system.list_repair_issues())]


def describe_load_failure(entity: Entity, issues: list[RepairIssue]) -> str:
    """Return why an automation or a script is unavailable."""
    for issue in issues:
        placeholders = issue["translation_placeholders"] or {}
        if placeholders.get("entity_id") == entity.id and "error" in placeholders:
            return f"Its configuration is invalid: {placeholders['error']}"
    return "It is not loaded: its configuration is invalid or was removed."


async def _resolve_device_references(client: ScopedClient, config: JsonObject) -> tuple[set[str], list[str]]:
    """Return the entity ids that device steps refer to, and a problem per device with a missing entity."""
    devices_by_registry_id = _find_device_references(client, config)
    candidate_ids = [
        entity.id
        for device in devices_by_registry_id.values()
        for entity in client.get_device_entities(device.id)
    ]
    entries = await client.api.registries.get_entity_entries(candidate_ids) if candidate_ids else {}
    entity_ids_by_registry_id = {entry["id"]: entity_id for entity_id, entry in entries.items() if entry}
    entity_ids: set[str] = set()
    incomplete_device_names = set()
    for registry_id, device in devices_by_registry_id.items():
        if registry_id in entity_ids_by_registry_id:
            entity_ids.add(entity_ids_by_registry_id[registry_id])
        else:
            incomplete_device_names.add(device.name)
    problems = [
        f"An entity that it uses of the device {name} does not exist or is disabled."
        for name in sorted(incomplete_device_names)
    ]
    return entity_ids, problems


def _find_device_references(client: ScopedClient, config: JsonObject) -> dict[str, DeviceEntry]:
    """Device triggers, conditions and actions identify their entity by its registry entry id."""
    devices_by_registry_id = {}
    for path, value in iter_leaves(config):
        if path[-1:] != ("entity_id",) or not _REGISTRY_ID.fullmatch(str(value)):
            continue
        step = get_value_at(config, path[:-1])
        if "domain" in step and (device := client.devices.get(str(step.get("device_id")))):
            devices_by_registry_id[value] = device
    return devices_by_registry_id


def _format_summary(entity: Entity, runs: list[JsonObject], problems: list[str]) -> str:
    if not entity.is_available:
        return "It cannot run: see problems."
    sentences = []
    if entity.domain == "automation" and entity.state == "off":
        sentences.append("It is turned off, so its triggers are ignored.")
    if runs:
        sentences.append(f"Last time: {runs[0]['outcome']}.")
    elif not _get_config_id(entity):
        sentences.append("It has no id, so Home Assistant keeps no runs of it.")
    elif entity.attributes.get("last_triggered"):
        sentences.append("It has run, but no run is on record any more.")
    elif entity.domain == "script":
        sentences.append("It was never started.")
    else:
        sentences.append("Its trigger never fired.")
    if problems:
        sentences.append("See problems.")
    return " ".join(sentences)
