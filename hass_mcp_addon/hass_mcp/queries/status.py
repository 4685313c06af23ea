"""The current state of a device, a category or an area, in a form that can be read aloud."""

import time
from collections import Counter
from operator import attrgetter

from addon_core.json_tree import JsonObject
from addon_core.normalization import HAN_PATTERN
from addon_core.pagination import take_within_bytes
from hass_mcp.access.scoped_client import EXPOSE_HINT, ScopedClient
from hass_mcp.devices.sensors import is_ambient
from hass_mcp.domains import get_handler
from hass_mcp.hass.models import Entity
from hass_mcp.matching.matcher import match_targets
from hass_mcp.matching.models import MatchConstraints, MatchResult, MatchType
from hass_mcp.queries.status_details import add_details
from hass_mcp.serialization.entities import serialize_for_speech

_MAX_OVERVIEW_BYTES = 3000
_MAX_MATCH_BYTES = 5000
"""After JSON escaping, a reply of this size still fits in one XiaoZhi message."""
_MAX_COUNTED_STATES = 6
_MAX_DETAILED_DEVICES = 2
_EXPOSURE_NOTE = "This covers only exposed devices and sensors."
_TRUNCATION_NOTE = "Only the first are shown. Give an area, or page through list_entities."


async def get_status(client: ScopedClient, constraints: MatchConstraints) -> JsonObject:
    """Return the entities that meet `constraints`, or the time and all active entities if it is empty."""
    await client.index.wait_until_built()
    reply: JsonObject = {}
    if constraints.is_empty:
        entities, max_bytes = _get_active_entities(client), _MAX_OVERVIEW_BYTES
        reply = {"time": client.format_local_time(time.time()), "note": "All that is on or open."}
        if client.is_restricted and not client.get_entities():
            reply["note"] = f"Nothing is exposed. {EXPOSE_HINT}"
        elif client.is_restricted:
            reply["note"] += f" {_EXPOSURE_NOTE}"
    else:
        matches = match_targets(client, constraints)
        entities = list(dict.fromkeys(*_get_answer_entities(match) for match in matches))
        max_bytes = _MAX_MATCH_BYTES
        if client.is_restricted and any(map(_is_limited_by_exposure, matches)):
            reply["note"] = _EXPOSURE_NOTE
    rows = take_within_bytes((_serialize_row(client, entity) for entity in entities), max_bytes)
    await add_details(client, zip(entities, rows, strict=False))
    reply["entities"] = rows
    if len(rows) < len(entities):
        state_counts = Counter("(measurement)" if entity.unit else entity.state for entity in entities)
        reply["total"] = len(entities)
        reply["states"] = dict(state_counts.most_common(_MAX_COUNTED_STATES))
        reply["note"] = f"{reply.get('note', '')} {_TRUNCATION_NOTE}".strip()
    return reply


def _serialize_row(client: ScopedClient, entity: Entity) -> JsonObject:
    row = serialize_for_speech(client, entity)
    if (area_name := row.get("area")) and _starts_with_word(entity.name, area_name):
        del row["area"]  # It would repeat the start of a name such as "Kitchen Spots" or 客厅温度.
    return row


def _starts_with_word(text: str, word: str) -> bool:
    if HAN_PATTERN.match(word[-1]):  # Han script has no spaces between words.
        return text.startswith(word)
    return text.startswith(f"{word} ")


def _get_active_entities(client: ScopedClient) -> list[Entity]:
    devices = client.logical_devices
    entities = [
        entity
        for entity in client.index.find_active()
        if entity.is_primary and (device := devices.find_by_entity(entity)) and entity not in device.settings
    ]
    return sorted(entities, key=attrgetter("sequence_number"))


def _is_active(entity: Entity) -> bool:
    return get_handler(entity.domain).is_active(entity)


def _get_answer_entities(match: MatchResult) -> list[Entity]:
    """Return the entities of `match`, those of the speaker's area and the active ones first."""
    local_area_ids = match.speaker_scope.area_ids if match.speaker_scope else frozenset()
    targets = sorted(
        match.targets,
        key=lambda target: (
            target.device.area_id not in local_area_ids,
            not any(map(_is_active, target.entities)),
        ),
    )
    entities = [*target.entities for target in targets]
    if match.phrase.includes_internal_sensors and match.phrase.property_name:
        ambient = {
            entity for device, members, _ in targets for entity in members if is_ambient(device, entity)
        }
        entities.sort(key=lambda entity: entity not in ambient)
    if _is_about_whole_devices(match):
        # A washer's power switch does not tell how long it still needs.
        for target in targets:
            if set(target.device.controls) <= set(target.entities):
                entities += [
                    sensor for sensor in target.device.sensors if sensor.is_primary or sensor.exposed
                ]
    return entities


def _is_about_whole_devices(match: MatchResult) -> bool:
    is_named = match.has_name and match.match_type not in (MatchType.AREA, MatchType.PART)
    if not is_named or match.phrase.property_name or len(match.targets) > _MAX_DETAILED_DEVICES:
        return False
    return all(
        target.device.categories.isdisjoint(("light", "window_covering"))
        and target.device.main_entity in target.entities
        for target in match.targets
    )


def _is_limited_by_exposure(match: MatchResult) -> bool:
    """Return whether unexposed entities could change the answer, without revealing that there are any."""
    if _is_about_whole_devices(match) and any(target.device.is_partly_visible for target in match.targets):
        return True
    return match.match_type not in (MatchType.NAME, MatchType.PART) and not match.phrase.naming_terms
