"""Make Home Assistant load changed files, and find out whether it did."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.yaml_alignment import is_identical
from hass_mcp.configuration.yaml_index import NAME_ID_PREFIX, SECTION_KIND, ConfigIndex, Definition
from hass_mcp.editing.loaded_items import list_registry_entries, map_entities_by_item_id

_MIRROR_TIMEOUT = 1
"""A reload responds after it has set the states, so this covers only their delivery."""
_RELOAD_SERVICES = {"homeassistant": "reload_core_config", "frontend": "reload_themes"}
_ACTIONS_BY_DIRECTORY = {
    "custom_templates/": "homeassistant.reload_custom_templates",
    "blueprints/automation/": "automation.reload",
    "blueprints/script/": "script.reload",
    "blueprints/template/": "template.reload",
}
_QUOTED_VALUE = re.compile(r"(?:, got|\. Got) .*")


class DefinitionChange(NamedTuple):
    """A definition before and after an edit. At most one is `None`."""

    old: Definition | None
    new: Definition | None

    @property
    def definition(self) -> Definition:
        """The new definition, or the removed one."""
        definition = self.new or self.old
        assert definition is not None
        return definition

    def list_entries(self, *, include_removed: bool) -> list[Any]:
        """Return the list entries that the change adds, or the whole value if it is not a list."""
        old_entries, new_entries = _as_list(self.old), _as_list(self.new)
        entries = [entry for entry in new_entries if entry not in old_entries]
        if include_removed:
            entries += [entry for entry in old_entries if entry not in new_entries]
        return entries


class ReloadPlan(NamedTuple):
    """The actions that load some changes, and the integrations that only a restart reloads."""

    actions: list[str]
    restart_domains: list[str]
    automation_id: str | None
    """Set if only this automation needs reloading."""


def compare_indexes(old_index: ConfigIndex, new_index: ConfigIndex) -> list[DefinitionChange]:
    """Return the definitions that differ."""
    changes = []
    for key in old_index.definitions | new_index.definitions:
        old, new = old_index.definitions.get(key), new_index.definitions.get(key)
        if not (old and new and old.domain == new.domain and is_identical(old.value, new.value)):
            changes.append(DefinitionChange(old, new))
    return changes


def plan_reload(
    client: ScopedClient, changes: Sequence[DefinitionChange], paths: Iterable[str]
) -> ReloadPlan:
    """Return how to load `changes`, and the changed files `paths` that no include reaches."""
    actions = {
        action
        for path in paths
        for directory, action in _ACTIONS_BY_DIRECTORY.items()
        if path.startswith(directory) and _has_action(client, action)
    }
    automation_id = None
    if len(changes) == 1 and not actions:
        definition = changes[0].definition
        if definition.kind == "automation" and not definition.id.startswith(NAME_ID_PREFIX):
            automation_id = definition.id
    restart_domains = set()
    for domain in {*_iter_changed_domains(change) for change in changes}:
        action = f"{domain}.{_RELOAD_SERVICES.get(domain, 'reload')}"
        if _has_action(client, action):
            actions.add(action)
        else:
            restart_domains.add(domain)
    # Automations load after the entities that they may use.
    ordered_actions = sorted(actions, key=lambda action: (action == "automation.reload", action))
    return ReloadPlan(ordered_actions, sorted(restart_domains), automation_id)


async def run_reload(client: ScopedClient, plan: ReloadPlan) -> None:
    """Call each action of `plan` once."""
    for action in plan.actions:
        await client.api.core_config.reload(action, {"id": plan.automation_id} if plan.automation_id else {})


async def find_unloaded_items(client: ScopedClient, items: Sequence[Definition]) -> list[Definition]:
    """Return those of `items` that have no working entity, unless the user has disabled it."""

    def list_unloaded() -> list[Definition]:
        entities = {kind: map_entities_by_item_id(client, kind) for kind in {item.kind for item in items}}
        return [
            item
            for item in items
            if item.id not in entities[item.kind] or not entities[item.kind][item.id].is_available
        ]

    if list_unloaded():
        await client.refresh_mirror()
    if await client.wait_until(lambda: not list_unloaded(), _MIRROR_TIMEOUT):
        return []
    unloaded = list_unloaded()
    entries = {kind: await list_registry_entries(client, kind) for kind in {item.kind for item in unloaded}}
    return [item for item in unloaded if not entries[item.kind].get(item.id, {}).get("disabled_by")]


async def describe_load_failure(client: ScopedClient, item: Definition) -> str:
    """Return why Home Assistant did not load `item`."""
    entity = map_entities_by_item_id(client, item.kind).get(item.id)
    reason = "get_error_log gives the reason"
    for issue in await client.api.system.list_repair_issues():
        placeholders = issue["translation_placeholders"] or {}
        if entity and issue["domain"] == item.kind and placeholders.get("entity_id") == entity.id:
            reason = remove_quoted_values(str(placeholders.get("error", reason)))
    return f"Home Assistant did not load the {item.kind} {item.id}: {reason}"


async def remove_registry_entries(client: ScopedClient, items: Sequence[Definition]) -> None:
    """Remove the entries of deleted `items`, as Home Assistant's editor does. A reload leaves them."""
    for kind in {item.kind for item in items} - {SECTION_KIND}:
        entries = await list_registry_entries(client, kind)
        for item in items:
            if item.kind == kind and item.id in entries:
                await client.api.core_config.remove_entity(entries[item.id]["entity_id"])


def remove_quoted_values(message: str) -> str:
    """Remove the values from Home Assistant's validation errors, since one may be a resolved `!secret`."""
    return _QUOTED_VALUE.sub("", message)


def _as_list(definition: Definition | None) -> list[Any]:
    if definition is None:
        return []
    return definition.value if isinstance(definition.value, list) else [definition.value]


def _iter_changed_domains(change: DefinitionChange) -> Iterator[str]:
    """An entry such as `light: [{platform: group}]` is reloaded by its platform's integration."""
    definition = change.definition
    for entry in change.list_entries(include_removed=True) or [None]:
        platform = entry.get("platform") if isinstance(entry, dict) else None
        if platform and platform != "homeassistant" and definition.domain not in ("automation", "script"):
            yield str(platform)
        else:
            yield definition.domain


def _has_action(client: ScopedClient, action: str) -> bool:
    domain, _, service = action.partition(".")
    return service in client.services.get(domain, ())
