"""Find the configurations that refer to an entity, an area, a floor or a label."""

import asyncio
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import batched
from typing import Any

from addon_core.entity_ids import is_valid_entity_id
from addon_core.errors import PermissionDeniedError
from addon_core.json_tree import JsonObject, format_path, iter_leaves
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.configuration.references import ACTION_KEYS, EntityIdMatcher, get_last_key
from hass_mcp.editing.handlers import HANDLERS
from hass_mcp.editing.handlers.base import ConfigHandler
from hass_mcp.editing.handlers.registries import ENTITY_HANDLER
from hass_mcp.editing.models import ConfigEdit, ConfigItem, Referrer
from hass_mcp.editing.pending import get_pending_edits, list_pending_creations
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.matching.matcher import match_single_entity
from hass_mcp.serialization.pagination import paginate
from hass_mcp.validation.references import Reference, describe_missing_reference
from hass_mcp.validation.targets import TargetExpander

MAX_LISTED_REFERRERS = 50

_MAX_CONCURRENT_LOADS = 100
_MAX_LISTED_FAILURES = 20
_MAX_PAGE_BYTES = 28_000
_NEVER_SCANNED = (
    "the options of other helpers and integrations, ids that a template puts together, cards that select "
    "entities by area or filter, and programs such as Node-RED"
)


@dataclass(slots=True)
class ReferenceSearch:
    """The items that contain a reference, and descriptions of those that could not be loaded."""

    referrers: list[Referrer] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def describe_unscanned(self) -> str:
        """Return the sources in which references may have been missed."""
        return ", ".join([*self.failures[:_MAX_LISTED_FAILURES], _NEVER_SCANNED])

    def exclude_edited(self, edits: Iterable[ConfigEdit]) -> list[Referrer]:
        """Return the referrers that none of `edits` changes or deletes."""
        edited_keys = {edit.key for edit in edits}
        return [referrer for referrer in self.referrers if referrer.key not in edited_keys]


async def find_references(client: ScopedClient, identifier: str, offset: int) -> JsonObject:
    """Return a page of the referrers of an entity. Any valid id is accepted, since references outlive it."""
    entity_id = identifier.lower()
    if not is_valid_entity_id(entity_id):
        entity_id = match_single_entity(client, identifier).id
    search = await search_entity_references(client, entity_id, include_indirect=True, include_targets=True)
    page = paginate(
        "references", search.referrers, Referrer.serialize, offset=offset, max_bytes=_MAX_PAGE_BYTES
    )
    reply = {"entity_id": entity_id} | page
    if not client.find_entity(entity_id):
        reply["note"] = describe_missing_reference(client, Reference("entity", entity_id))
    return reply | {"not_scanned": search.describe_unscanned()}


async def search_entity_references(
    client: ScopedClient, entity_id: str, *, include_indirect: bool = False, include_targets: bool = False
) -> ReferenceSearch:
    """Search for `entity_id`. Indirect references are unaffected by a rename: registry ids, script calls.

    `include_targets` adds the device, area, floor and label targets that select the entity.
    """
    search = await load_candidates(client)
    matcher = EntityIdMatcher(entity_id)
    indirect_references = []
    if include_indirect:
        indirect_references = await _get_indirect_references(client, entity_id)
    entity = client.find_entity(entity_id)
    expander = TargetExpander(client)
    for referrer in search.referrers:
        await asyncio.sleep(0)  # Lets other calls run during the search of a large home.
        referrer.paths = matcher.find_paths(referrer.config)
        for keys, value in indirect_references:
            referrer.paths += _find_value_paths(referrer.config, keys, value)
        if include_targets and entity:
            referrer.paths += expander.find_target_paths(referrer.config, entity)
    search.referrers = [referrer for referrer in search.referrers if referrer.paths]
    return search


async def search_key_references(client: ScopedClient, keys: Collection[str], item_id: str) -> ReferenceSearch:
    """Search for `item_id` as the value of one of `keys`."""
    search = await load_candidates(client)
    for referrer in search.referrers:
        referrer.paths = _find_value_paths(referrer.config, keys, item_id)
    search.referrers = [referrer for referrer in search.referrers if referrer.paths]
    return search


async def search_registry_references(
    client: ScopedClient, entity_ids: Collection[str], registry_ids: Collection[str]
) -> ReferenceSearch:
    """Search for `entity_ids`, and for the `registry_ids` of entities and devices, also in templates."""
    search = await load_candidates(client)
    matchers = [(entity_id.partition(".")[2], EntityIdMatcher(entity_id)) for entity_id in entity_ids]
    for referrer in search.referrers:
        await asyncio.sleep(0)  # Lets other calls run during the search of a large home.
        text = str(referrer.config).lower()  # Rules out most ids without a traversal.
        paths = [*matcher.find_paths(referrer.config) for object_id, matcher in matchers if object_id in text]
        if present_ids := [registry_id for registry_id in registry_ids if registry_id in text]:
            paths += [
                format_path(path)
                for path, value in iter_leaves(referrer.config)
                if isinstance(value, str) and any(registry_id in value for registry_id in present_ids)
            ]
        referrer.paths = list(dict.fromkeys(paths))
    search.referrers = [referrer for referrer in search.referrers if referrer.paths]
    return search


async def search_item_references(
    client: ScopedClient, handler: ConfigHandler, item: ConfigItem
) -> ReferenceSearch | None:
    """Search for the references that deleting `item` would break. Return `None` if its kind has none."""
    if item.entity_id:
        return await search_entity_references(client, item.entity_id, include_indirect=True)
    if handler.reference_keys:
        return await search_key_references(client, handler.reference_keys, item.id)
    return None


async def _get_indirect_references(client: ScopedClient, entity_id: str) -> list[tuple[Collection[str], str]]:
    """Return the other values that refer to `entity_id`, each with the keys that it appears under."""
    references: list[tuple[Collection[str], str]] = []
    action_name = entity_id
    entry = await ENTITY_HANDLER.load(client, entity_id)
    if entry and "unique_id" in entry:
        references.append(({"entity_id"}, entry["id"]))
        action_name = f"script.{entry['unique_id']}"
    if entity_id.startswith("script."):
        references.append((ACTION_KEYS, action_name))
    return references


def _find_value_paths(config: Any, keys: Collection[str], expected_value: str) -> list[str]:
    return [
        format_path(path)
        for path, value in iter_leaves(config)
        if value == expected_value and get_last_key(path) in keys
    ]


async def load_candidates(client: ScopedClient) -> ReferenceSearch:
    """Return every item that can contain a reference, with its configuration."""
    referrer_lists = await asyncio.gather(*(handler.list_referrers(client) for handler in HANDLERS.values()))
    search = ReferenceSearch([*referrers for referrers in referrer_lists] + _list_persons(client))
    if client.config_files:
        search.failures += [
            f"{path} (unreadable)" for path in (await client.config_files.get_index()).problems
        ]
        search.failures.append("Jinja files")
    else:
        search.failures.append("template entities in YAML, other YAML")
    _apply_pending_edits(client, search.referrers)
    unloaded = [referrer for referrer in search.referrers if referrer.load_config]
    for batch in batched(unloaded, _MAX_CONCURRENT_LOADS, strict=False):
        await asyncio.gather(*(_load_referrer(client, referrer, search.failures) for referrer in batch))
    return search


def _apply_pending_edits(client: ScopedClient, referrers: list[Referrer]) -> None:
    listed_keys = {referrer.key for referrer in referrers}
    referrers += [
        Referrer(edit.kind, edit.id, ConfigItem(edit.id, edit.after or {}).title)
        for edit in list_pending_creations(client)
        if edit.key not in listed_keys
    ]
    edits_by_kind = {
        kind: get_pending_edits(client, kind) for kind in {referrer.kind for referrer in referrers}
    }
    for referrer in referrers:
        if edit := edits_by_kind[referrer.kind].get(referrer.id):
            referrer.config, referrer.load_config = edit.after, None


async def _load_referrer(client: ScopedClient, referrer: Referrer, failures: list[str]) -> None:
    try:
        if referrer.load_config:
            referrer.config = await referrer.load_config()
    except RequestRejectedError:
        failures.append(f"the {referrer.kind} {referrer.name} (unreadable)")
    except PermissionDeniedError:  # Reading a helper's options starts an options flow.
        requirement = "access full" if client.is_admin else "the token of an administrator"
        failures.append(f"the {referrer.kind} {referrer.name} (needs {requirement})")


def _list_persons(client: ScopedClient) -> list[Referrer]:
    """Persons refer to device trackers. A rename lists them, and does not rewrite them."""
    return [
        Referrer(
            "person",
            person.id,
            person.name,
            {"trackers": person.attributes.get("device_trackers")},
            entity=person,
            read_only_reason="Edit the person.",
        )
        for person in client.get_entities("person")
    ]
