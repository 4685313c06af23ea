"""Counts and examples for a domain and for the whole home."""

import time
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from itertools import islice
from operator import attrgetter

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.hass.models import Entity
from hass_mcp.hass.state_counts import StateCounts
from hass_mcp.matching.filters import KindFilter, filter_entities
from hass_mcp.serialization.entities import format_state, serialize_for_speech

_MAX_SUMMARY_STATES = 10
_MAX_SUMMARY_ATTRIBUTES = 10
_MAX_OVERVIEW_STATES = 5
_MAX_OVERVIEW_ATTRIBUTES = 5
_MAX_OVERVIEW_SAMPLES = 2
_MAX_COMMON_DOMAINS = 5
_OTHER_STATES = "(other)"
_GENERIC_ATTRIBUTES = ("friendly_name", "supported_features")


def get_domain_summary(client: ScopedClient, kind: KindFilter, example_limit: int) -> JsonObject:
    """Return the state counts of `kind`, with up to `example_limit` entities for each state."""
    entities = filter_entities(client, kind)
    domain = kind.domain or ", ".join(sorted({entity.domain for entity in entities}))
    counts = client.get_state_counts(domain) if kind.domain else StateCounts(entities)
    distribution = _get_state_distribution(counts, _MAX_SUMMARY_STATES)
    return {
        "domain": domain,
        "total_count": len(entities),
        "state_distribution": distribution,
        "examples": _collect_examples(client, entities, distribution, example_limit),
        "common_attributes": _get_common_attributes(counts, _MAX_SUMMARY_ATTRIBUTES),
    }


def get_overview(client: ScopedClient) -> JsonObject:
    """Return the entity counts by domain and by area, and the areas of each floor."""
    entity_counts = Counter[str]()
    domains: JsonObject = {}
    samples: JsonObject = {}
    attributes: JsonObject = {}
    for domain in sorted(client.get_domains()):
        entities, counts = client.get_entities(domain), client.get_state_counts(domain)
        entity_counts[domain] = len(entities)
        distribution = _get_state_distribution(counts, _MAX_OVERVIEW_STATES)
        domains[domain] = {"count": len(entities), "states": distribution}
        samples[domain] = [
            {"entity_id": entity.id, "state": format_state(client, entity), "friendly_name": entity.name}
            for entity in islice(entities, _MAX_OVERVIEW_SAMPLES)
        ]
        attributes[domain] = [name for name, _ in _get_common_attributes(counts, _MAX_OVERVIEW_ATTRIBUTES)]
    area_distribution = _count_domains_by_area(client)
    return {
        "total_entities": entity_counts.total(),
        "domains": domains,
        "domain_samples": samples,
        "domain_attributes": attributes,
        "area_distribution": area_distribution,
        "floors": _group_areas_by_floor(client, area_distribution),
        "domain_count": len(domains),
        "most_common_domains": entity_counts.most_common(_MAX_COMMON_DOMAINS),
        "time": client.format_local_time(time.time()),
    }


def _get_state_distribution(counts: StateCounts, limit: int) -> dict[str, int]:
    """Count the states beyond `limit` together, because almost every measurement is a distinct state."""
    states = counts.states
    if len(states) <= limit:
        return dict(states.most_common())
    distribution = {state: states[state] for state in ("unavailable", "unknown") if state in states}
    distribution.update(states.most_common(limit - len(distribution)))
    distribution[_OTHER_STATES] = states.total() - sum(distribution.values())
    return distribution


def _get_common_attributes(counts: StateCounts, limit: int) -> list[tuple[str, int]]:
    attributes = counts.attributes.most_common()
    return [(name, count) for name, count in attributes if name not in _GENERIC_ATTRIBUTES][:limit]


def _collect_examples(
    client: ScopedClient, entities: Iterable[Entity], distribution: Mapping[str, int], limit: int
) -> dict[str, list[JsonObject]]:
    examples: dict[str, list[JsonObject]] = {state: [] for state in distribution if state != _OTHER_STATES}
    remaining_count = sum(min(distribution[state], limit) for state in examples)
    for entity in entities:
        if remaining_count <= 0:
            break
        if entity.state in examples and len(examples[entity.state]) < limit:
            example = serialize_for_speech(client, entity)
            del example["state"]
            example["friendly_name"] = example.pop("name")
            examples[entity.state].append(example)
            remaining_count -= 1
    return examples


def _count_domains_by_area(client: ScopedClient) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = {}
    for area_id, entities in client.get_entities_by_area().items():
        area = client.areas.get(area_id or "")
        area_name = area.name if area else "Unassigned"
        counts.setdefault(area_name, Counter()).update(map(attrgetter("domain"), entities))
    return counts


def _group_areas_by_floor(client: ScopedClient, area_names: Container[str]) -> dict[str, list[str]]:
    areas = [area for area in client.areas.values() if area.name in area_names]
    floors = {}
    for floor in client.floors.values():
        if names := [area.name for area in areas if area.floor_id == floor.id]:
            floors[floor.name] = names
    return floors
