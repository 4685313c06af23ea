"""Expand the device, area, floor and label targets of a configuration to entities."""

import re
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from typing import Any

from addon_core.errors import AddonError
from addon_core.json_tree import JsonObject, format_path, get_value_at, iter_leaves
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.targets import resolve_targets
from hass_mcp.configuration.references import ACTION_KEYS, get_last_key, is_template
from hass_mcp.configuration.script_actions import TARGET_CONTAINER_KEYS, get_action_name, list_literals
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import GENERIC_SERVICES, TARGET_KEYS, find_service

_TEMPLATE_TARGET = re.compile(
    r"\b(?P<function>area|floor|label|device)_entities\(\s*['\"](?P<argument>[^'\"]+)['\"]"
    r"|['\"](?P<operand>[^'\"]+)['\"]\s*\|\s*(?P<filter>area|floor|label|device)_entities\b"
)
_MEASURING_DOMAINS = frozenset(
    {"binary_sensor", "climate", "cover", "event", "humidifier", "sensor", "water_heater", "weather"}
)
"""The domains that a trigger or condition for a device class, such as `door.opened`, can select."""


class TargetExpander:
    """Expands targets as Home Assistant does. It caches each target, so use one instance for one request."""

    def __init__(self, client: ScopedClient) -> None:
        self._client = client
        self._members: dict[tuple[str, str], frozenset[Entity]] = {}

    def expand_step(self, step: JsonObject) -> list[Entity]:
        """Return the entities that the targets of `step` select and that its operation applies to."""
        entities: set[Entity] = set()
        for container in (step, *(step.get(key) for key in TARGET_CONTAINER_KEYS)):
            if isinstance(container, dict):
                excluded = self._expand_selection(container.get("exclude"))
                entities |= self._expand_selection(container) - excluded
        all_domains = {entity.domain for entity in entities}
        domains = {domain for domain in all_domains if self._applies_to(step, domain)}
        return sorted((entity for entity in entities if entity.domain in domains), key=attrgetter("id"))

    def find_target_paths(self, config: Any, entity: Entity) -> list[str]:
        """Return the formatted paths of the targets in `config` that select `entity` without naming it."""
        paths = []
        for path, value in iter_leaves(config):
            if not isinstance(value, str):
                continue
            key = get_last_key(path)
            if is_template(value):
                if entity in self._iter_template_entities(value):
                    paths.append(path)
            elif key in TARGET_KEYS and key != "entity_id":
                step = _find_step(config, path[: max(i for i, part in enumerate(path) if part == key)])
                if step and entity in self._get_members(key, value) and entity in self.expand_step(step):
                    paths.append(path)
        return list(map(format_path, paths))

    def _expand_selection(self, selection: Any) -> set[Entity]:
        if not isinstance(selection, dict):
            return set()
        return {
            *self._get_members(key, target_id)
            for key in TARGET_KEYS
            for target_id in list_literals(selection.get(key), split_commas=key == "entity_id")
        }

    def _get_members(self, key: str, target_id: str) -> frozenset[Entity]:
        """Return the entities of one target. Home Assistant accepts only an id there, never a name."""
        client = self._client
        if key == "entity_id" and target_id != "all":
            return frozenset(filter(None, [client.find_entity(target_id)]))
        if key == "device_id" and target_id not in client.devices:
            return frozenset()
        if key not in ("entity_id", "device_id") and target_id not in client.get_groupings(key[:-3]):
            return frozenset()
        return self._resolve_target(key, target_id)

    def _resolve_target(self, key: str, identifier: str) -> frozenset[Entity]:
        if (key, identifier) not in self._members:
            entities = resolve_targets(self._client, {key: [identifier]}).indirect_entities
            self._members[key, identifier] = frozenset(entities)
        return self._members[key, identifier]

    def _iter_template_entities(self, template: str) -> Iterator[Entity]:
        """Yield the entities of calls such as `area_entities('Kitchen')`, which accept names too."""
        for match in _TEMPLATE_TARGET.finditer(template):
            with suppress(AddonError):
                registry_type = match["function"] or match["filter"]
                yield from self._resolve_target(f"{registry_type}_id", match["argument"] or match["operand"])

    def _applies_to(self, step: JsonObject, entity_domain: str) -> bool:
        operation = get_action_name(step) or str(step.get("trigger") or step.get("condition") or "")
        domain, separator, name = operation.partition(".")
        if not separator or is_template(domain):
            return True
        if operation in GENERIC_SERVICES:
            return find_service(self._client.services, entity_domain, name) is not None
        description = find_service(self._client.services, domain, name)
        if description and description.domains:
            return entity_domain in description.domains
        if self._client.is_entity_domain(domain):
            return entity_domain == domain
        return get_action_name(step) is not None or entity_domain in _MEASURING_DOMAINS


def _find_step(config: Any, container_path: tuple[str | int, ...]) -> JsonObject | None:
    """Return the step whose target is at `container_path`, or `None` if that object is not a target."""
    step_path = container_path
    if container_path and container_path[-1] in TARGET_CONTAINER_KEYS:
        step_path = container_path[:-1]
    step: JsonObject = get_value_at(config, step_path)
    if container_path[-1:] == ("target",) or not ACTION_KEYS.isdisjoint(step):
        return step
    return None
