"""Find references to what is missing, disabled or unavailable for long."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import Collection
from functools import partial
from typing import Any

from addon_core.json_tree import JsonObject, JsonPath, dump_json, iter_leaves, transform_tree
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.audit.findings import Finding
from hass_mcp.configuration.problems import Problem
from hass_mcp.configuration.script_actions import BLOCK_KEYS
from hass_mcp.editing.models import Referrer
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import NO_VALUE_STATES, Entity
from hass_mcp.validation.references import Reference, find_references, has_target

_UNAVAILABLE_HOURS = 24
_MAX_CONCURRENT_QUERIES = 4
_REGISTRY_ID_FIELD = re.compile(r'"entity_id":\[?"[0-9a-f]{32}"')
_REGISTRY_ID = re.compile("[0-9a-f]{32}")
_REPLACE_FIX = "Replace or remove the reference."


class ReferenceAuditor:
    """Collects findings item by item. A run creates `runtime_entity_ids`, so they need not exist."""

    def __init__(self, client: ScopedClient, runtime_entity_ids: Collection[str]) -> None:
        self._client = client
        self._runtime_entity_ids = runtime_entity_ids
        self._entries: dict[str, JsonObject] | None = None
        self._findings: list[Finding] = []
        self._unavailable_uses: defaultdict[Entity, list[tuple[Referrer, JsonPath]]] = defaultdict(list)

    async def resolve_registry_ids(self, item: Referrer) -> None:
        """Replace the registry ids in `item.config`, which device steps use, with entity ids."""
        if not _REGISTRY_ID_FIELD.search(dump_json(item.config)):
            return
        entries = await self._load_entries()
        for path, value in iter_leaves(item.config):
            if "entity_id" in path[-2:] and _REGISTRY_ID.fullmatch(str(value)) and value not in entries:
                problem = Problem("error", "missing_reference", path, "The entity was deleted.", _REPLACE_FIX)
                self._findings.append(Finding(item, problem))
        item.config = transform_tree(item.config, partial(_replace_registry_id, entries))

    async def check_references(self, item: Referrer, config: Any, base_path: JsonPath = ()) -> None:
        """Check the references in `config`, which is the part of `item` at `base_path`."""
        for reference in sorted(find_references(config, certain_only=True)):
            entity = self._client.find_entity(reference.id) if reference.target_type == "entity" else None
            if entity and not entity.is_available:
                self._unavailable_uses[entity].append((item, base_path + _find_path(config, reference.id)))
            if (
                _is_certain(item, reference)
                and reference.id not in self._runtime_entity_ids
                and not has_target(self._client, reference)
            ):
                await self._add_missing_reference(
                    item, reference, base_path + _find_path(config, reference.id)
                )

    async def collect_findings(self) -> list[Finding]:
        """Return the findings of all checked items."""
        semaphore = asyncio.Semaphore(_MAX_CONCURRENT_QUERIES)
        await asyncio.gather(
            *(self._check_unavailable(entity, semaphore) for entity in self._unavailable_uses)
        )
        return self._findings

    async def _add_missing_reference(self, item: Referrer, reference: Reference, path: JsonPath) -> None:
        if (await self._load_entries()).get(reference.id, {}).get("disabled_by"):
            fix = "Enable it or its device, or remove the reference."
            problem = Problem("error", "disabled_entity", path, f"{reference.id} is disabled.", fix)
            self._findings.append(Finding(item, problem))
        else:
            problem = Problem("error", "missing_reference", path, f"{reference.id} is missing.", _REPLACE_FIX)
            self._findings.append(Finding(item, problem, reference))

    async def _check_unavailable(self, entity: Entity, semaphore: asyncio.Semaphore) -> None:
        if entity.attributes.get("restored"):
            message = f"{entity.id} is unavailable: its integration does not provide it."
        else:
            async with semaphore:
                if not await self._is_long_unavailable(entity):
                    return
            message = f"{entity.id} has been unavailable for more than {_UNAVAILABLE_HOURS} hours."
        fix = "Check its device and its integration, or remove the reference."
        for item, path in self._unavailable_uses[entity]:
            self._findings.append(Finding(item, Problem("warning", "unavailable_entity", path, message, fix)))

    async def _is_long_unavailable(self, entity: Entity) -> bool:
        now = time.time()
        start = now - _UNAVAILABLE_HOURS * 3600
        if entity.last_changed <= start:
            return True
        # A restart resets `last_changed`, so only the recorder knows.
        try:
            rows = await self._client.api.recorder.get_history(entity, start, now, include_attributes=False)
        except RequestRejectedError:
            return False
        return bool(rows) and rows[0]["lu"] <= start + 1 and all(row["s"] in NO_VALUE_STATES for row in rows)

    async def _load_entries(self) -> dict[str, JsonObject]:
        """Return the entity registry by entity id and by registry id. The mirror lacks disabled entities."""
        if self._entries is None:
            entries = await self._client.api.registries.list_entity_entries()
            self._entries = {entry[key]: entry for entry in entries for key in ("id", "entity_id")}
        return self._entries


def _is_certain(item: Referrer, reference: Reference) -> bool:
    """Return whether `reference` means in `item` what it would mean in an automation."""
    if reference.target_type == "entity" or item.kind in BLOCK_KEYS:
        return True
    # An integration's options have their own ids, and `[[name]]` is a custom card's placeholder.
    if item.kind != "dashboard" or "[[" in reference.id:
        return False
    return reference.target_type != "action" or "." in reference.id  # A card's `action` may be `toggle`.


def _replace_registry_id(entries: dict[str, JsonObject], node: Any) -> Any:
    if isinstance(node, str) and node in entries:
        return entries[node]["entity_id"]
    return node


def _find_path(config: Any, target_id: str) -> JsonPath:
    """Return the path of the first key or value in `config` that contains `target_id` as a whole word."""
    pattern = re.compile(rf"(?<!\w){re.escape(target_id)}(?!\w)", re.IGNORECASE)
    for path, value in iter_leaves(config):
        if target_id in path:
            return path[: path.index(target_id) + 1]
        if (
            isinstance(value, str)
            and path[-1:] not in (("alias",), ("description",))
            and pattern.search(value)
        ):
            return path
    return ()
