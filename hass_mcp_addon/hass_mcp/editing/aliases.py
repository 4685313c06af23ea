"""Add an alias by voice. It is the only edit that level `home` allows, so every check precedes it."""

import re

from addon_core.errors import ConflictError, InvalidInputError, NotFoundError, PermissionDeniedError
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from addon_core.safety import get_security_kind
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.security import reaches_sensitive_entity
from hass_mcp.editing.change_store import ChangeStore
from hass_mcp.editing.entity_settings import EntityUpdate
from hass_mcp.editing.entity_updates import plan_entity_updates
from hass_mcp.editing.models import ChangePlan
from hass_mcp.editing.transaction import run_transaction
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import UnsupportedError
from hass_mcp.matching.errors import make_ambiguous_error, serialize_candidates
from hass_mcp.matching.matcher import get_fully_named, match_targets
from hass_mcp.matching.models import (
    MatchConstraints,
    MatchPreferences,
    MatchResult,
    MatchType,
    Purpose,
    Target,
)

MAX_ALIAS_LENGTH = 60
MAX_ALIAS_COUNT = 20
_ALIAS_PATTERN = re.compile(r"[\w'’&+#/·. -]+")
"""Excludes the brackets that Assist's sentence templates and Jinja interpret."""
_QUOTES = "\"'“”„‘’「」『』"


async def add_alias(
    client: ScopedClient, store: ChangeStore, constraints: MatchConstraints, alias: str
) -> JsonObject:
    """Add `alias` to the one device that meets `constraints`, and keep its other aliases."""
    alias = parse_alias(alias)
    target = _match_single_target(client, constraints)
    entity = target.device.main_entity if target.is_whole_device else target.entities[0]
    _check_safety(client, target, entity, alias)
    editor = client.create_alias_editor()

    async def create_plan() -> ChangePlan:
        # Under the lock, so that two speakers cannot give one alias to two devices.
        await client.refresh_mirror()
        _check_capacity(client.get_entity(entity.id), alias)
        _check_clashes(client, target, entity, alias)
        plan = await plan_entity_updates(editor, store, [entity.id], EntityUpdate(add_aliases=[alias]))
        plan.summary = f"Add the alias {alias} to {entity.id}"
        return plan

    result = await run_transaction(editor, store, create_plan)
    return result.build_reply(entity_id=entity.id, name=entity.name, alias=alias)


def parse_alias(text: str) -> str:
    """Return `text` as one spoken name, or raise `InvalidInputError`."""
    alias = " ".join(text.split()).strip(f"{_QUOTES}.!。！ ")
    if len(alias) > MAX_ALIAS_LENGTH or not _ALIAS_PATTERN.fullmatch(alias) or not make_lookup_key(alias):
        raise InvalidInputError(
            f"alias must be one spoken name of at most {MAX_ALIAS_LENGTH} letters, digits and spaces."
        )
    return alias


def _match_single_target(client: ScopedClient, constraints: MatchConstraints) -> Target:
    try:
        matches = match_targets(client, constraints, MatchPreferences(Purpose.ACTION))
    except NotFoundError:
        matches = match_targets(client, constraints)  # Only a query matches sensors.
    match = matches[0]
    targets = [*other_match.targets for other_match in matches]
    if len(targets) > 1 and len(matches) == 1:
        targets = [target for target in targets if not match.named_entities.isdisjoint(target.entities)]
    if len(targets) != 1 or not (targets[0].is_whole_device or len(targets[0].entities) == 1):
        entities = [*other_match.entities for other_match in matches]
        raise make_ambiguous_error(client, match.description, entities)
    if match.match_type is MatchType.AREA:
        raise InvalidInputError("name must be a device's name. An area's alias needs access full.")
    return targets[0]


def _check_safety(client: ScopedClient, target: Target, entity: Entity, alias: str) -> None:
    if target.device.is_security_sensitive or reaches_sensitive_entity(client, entity):
        raise PermissionDeniedError(
            f"{entity.name} is or operates a lock, gate, garage door, valve or alarm. "
            "Add its alias in Home Assistant."
        )
    if get_security_kind(entity.domain, entity.device_class, [alias]):
        raise PermissionDeniedError(
            f"The alias {alias!r} names a lock, gate, garage door, valve or alarm. Choose another."
        )


def _check_capacity(entity: Entity, alias: str) -> None:
    if entity.entry is None:
        raise UnsupportedError(f"{entity.name} has no unique id, so Home Assistant cannot store an alias.")
    if len(entity.entry.aliases) >= MAX_ALIAS_COUNT and alias not in entity.entry.aliases:
        raise InvalidInputError(f"{entity.name} already has the maximum of {MAX_ALIAS_COUNT} aliases.")


def _check_clashes(client: ScopedClient, target: Target, entity: Entity, alias: str) -> None:
    """Raise `ConflictError` if `alias` already means an area, a floor or another device."""
    key = make_lookup_key(alias)
    for registry_type in ("area", "floor"):
        if client.index.find_groupings(registry_type, key):
            raise ConflictError(f"{alias!r} is the name of one {registry_type}. Choose another alias.")
    named_entities = client.index.find_by_name(key)
    if list(named_entities) == [entity]:
        return
    others = [other for other in named_entities if other is not entity]
    others = others or _find_displaced_entities(client, target, alias)
    if others:
        raise ConflictError(
            f"{alias!r} already means another device. Choose another alias.",
            candidates=serialize_candidates(client, others),
        )
    if client.index.is_entity_name(key):
        raise ConflictError(f"{alias!r} is not available. Choose another alias.")


def _find_displaced_entities(client: ScopedClient, target: Target, alias: str) -> list[Entity]:
    """Return the other entities that requests with the words of `alias` reach today."""
    try:
        matches = match_targets(client, MatchConstraints(alias))
    except NotFoundError:
        return []
    own_entities = set(target.device.iter_entities())
    return [
        entity
        for match in matches
        if _is_established(client, match)
        for entity in match.entities
        if entity not in own_entities
    ]


def _is_established(client: ScopedClient, match: MatchResult) -> bool:
    """Return whether the words name one device whole, or a whole kind such as "lights"."""
    if match.is_approximate or match.match_type is MatchType.FALLBACK:
        return False
    phrase = match.phrase
    if match.match_type in (MatchType.NAME, MatchType.AREA) or phrase.selects_all:
        return True
    if phrase.category and phrase.category.classes and not (phrase.naming_terms or phrase.scope):
        return True
    return len(match.targets) == 1 and bool(get_fully_named(client, match, match.targets))
