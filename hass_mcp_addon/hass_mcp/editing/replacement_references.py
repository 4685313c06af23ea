"""Rewrite the references to entities and a device, so that they refer to the replacements."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from addon_core.json_tree import JsonObject, dump_json, transform_tree
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.references import EntityIdMatcher
from hass_mcp.editing.models import ChangePlan, Referrer
from hass_mcp.editing.reference_rewrites import add_reference_rewrites
from hass_mcp.editing.reference_search import search_registry_references

_MAX_ERROR_LENGTH = 200


class EntryPair(NamedTuple):
    """The registry entries of a replaced entity or device, and of its replacement."""

    old: JsonObject
    new: JsonObject


class ReferenceReplacer:
    """Replaces entity ids, registry ids, device ids, and device triggers, conditions and actions."""

    def __init__(self, entity_pairs: Sequence[EntryPair], device_ids: dict[str, str]) -> None:
        self._device_ids = device_ids
        self._entity_ids = {old["entity_id"]: new["entity_id"] for old, new in entity_pairs}
        self._matchers = {old_id: EntityIdMatcher(old_id) for old_id in self._entity_ids}
        self._registry_ids: dict[str, str] = device_ids | {
            old["id"]: new.get("id") or new["entity_id"] for old, new in entity_pairs if "id" in old
        }
        self._new_entries = {
            old[key]: new for old, new in entity_pairs for key in old.keys() & {"id", "entity_id"}
        }
        self._device_steps: dict[str, JsonObject] = {}
        """The replacement of each device step, by its JSON."""

    async def add_rewrites(self, client: ScopedClient, plan: ChangePlan) -> None:
        """Add an edit to `plan` for each writable referrer, and report the others."""
        search = await search_registry_references(client, self._entity_ids, self._registry_ids)
        for referrer in search.referrers:
            if referrer.entity and referrer.entity.id in self._entity_ids.values():
                referrer.read_only_reason = "It is the replacement, and would refer to itself."
            plan.warnings += await self._prepare_device_steps(client, referrer)
        await add_reference_rewrites(client, plan, search, self._rewrite_config)

    async def _prepare_device_steps(self, client: ScopedClient, referrer: Referrer) -> list[str]:
        """Record the replacements that Home Assistant accepts, and return a warning for each other step."""
        warnings = []
        for step in _list_device_steps(referrer.config):
            new_entry = self._new_entries.get(str(step.get("entity_id")))
            if new_entry and new_entry.get("device_id"):
                new_step = step | {"device_id": new_entry["device_id"], "entity_id": new_entry["id"]}
                problem = await _find_step_problem(client, new_step)
            elif "entity_id" not in step and step["device_id"] in self._device_ids:
                new_step = step | {"device_id": self._device_ids[step["device_id"]]}
                problem = await _find_step_problem(client, new_step)
            elif new_entry or step["device_id"] in self._device_ids:
                problem = "The replacement has no device with such an entity."
            else:
                continue
            if problem:
                warnings.append(
                    f"The device step {step['type']!r} of the {referrer.kind} {referrer.name} still uses the "
                    f"old device. {problem}"
                )
            else:
                self._device_steps[dump_json(step)] = new_step
        return warnings

    def _rewrite_config(self, config: Any) -> Any:
        config = self._replace_registry_ids(config)
        for old_id, matcher in self._matchers.items():
            config = matcher.replace_id(config, self._entity_ids[old_id])
        return config

    def _replace_registry_ids(self, node: Any) -> Any:
        """Also drop a replacement from a list or a scene that has the replaced id too."""
        if _is_device_step(node):
            return self._device_steps.get(dump_json(node), node)
        if isinstance(node, str):
            for old_id, new_id in self._registry_ids.items():
                node = node.replace(old_id, new_id)
        if not isinstance(node, dict | list):
            return node
        duplicates = [
            new_id for old_id, new_id in (self._entity_ids | self._device_ids).items() if old_id in node
        ]
        if isinstance(node, list):
            return [self._replace_registry_ids(child) for child in node if child not in duplicates]
        return {
            key: self._replace_registry_ids(child) for key, child in node.items() if key not in duplicates
        }


def _is_device_step(node: Any) -> bool:
    return isinstance(node, dict) and all(
        isinstance(node.get(key), str) for key in ("device_id", "domain", "type")
    )


def _list_device_steps(config: Any) -> list[JsonObject]:
    steps = []

    def collect_step(node: Any) -> Any:
        if _is_device_step(node):
            steps.append(node)
        return node

    transform_tree(config, collect_step)
    return steps


async def _find_step_problem(client: ScopedClient, step: JsonObject) -> str | None:
    block = "actions"
    if step.keys() & {"trigger", "platform"}:
        block = "triggers"
    elif "condition" in step:
        block = "conditions"
    result = (await client.api.automation.validate_config({block: [step]}))[block]
    return (
        None
        if result["valid"]
        else f"The replacement does not support it: {result['error']}"[:_MAX_ERROR_LENGTH]
    )
