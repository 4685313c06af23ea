"""Determine which entities a call on a group affects, and target part of a group."""

from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.models import Entity


def get_group_members(client: ScopedClient, group: Entity) -> set[Entity]:
    """Return every entity that a call on `group` affects, including nested and unexposed members."""
    members: set[Entity] = set()
    queue = [group]
    while queue:
        for member in client.get_affected_members(queue.pop()):
            if member not in members:
                members.add(member)
                queue.append(member)
    return members


def expand_groups(client: ScopedClient, entities: set[Entity]) -> set[Entity]:
    """Return `entities` together with the members of the groups among them."""
    return entities.union(*(get_group_members(client, entity) for entity in entities))


def remove_group_overlap(client: ScopedClient, entities: list[Entity]) -> list[Entity]:
    """Retain either a group or its members, since a `toggle` on both would cancel out.

    At level `home`, a group may affect unexposed members only if none of its members is exposed.
    """
    entity_set = set(entities)
    redundant_entities: set[Entity] = set()
    for group in entities:
        if not group.member_ids:
            continue
        members = get_group_members(client, group)
        is_partly_exposed = client.is_restricted and len({member.exposed for member in members}) > 1
        if members and (is_partly_exposed or members <= entity_set):
            redundant_entities.add(group)
        else:
            redundant_entities |= members
    return [entity for entity in entities if entity not in redundant_entities]


def get_remaining_members(client: ScopedClient, group: Entity, excluded: set[Entity]) -> list[Entity]:
    """Return the visible members of `group` that can be targeted without affecting `excluded`."""
    members = client.filter_exposed(get_group_members(client, group) - excluded)
    remaining = [member for member in members if excluded.isdisjoint(get_group_members(client, member))]
    return remove_group_overlap(client, sorted(remaining, key=lambda member: member.id))
