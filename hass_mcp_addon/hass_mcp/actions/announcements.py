"""Speak a message through an Assist satellite, or through a media player with text-to-speech."""

import asyncio

from addon_core.errors import InvalidInputError
from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.executor import send_service_call
from hass_mcp.actions.results import ActionStatus, EntityPlan
from hass_mcp.hass.errors import RequestRejectedError
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import ServiceCall, ServiceDescription, UnsupportedError
from hass_mcp.matching.areas import find_area_scope, find_preferred_scope
from hass_mcp.matching.errors import make_ambiguous_error, serialize_candidates
from hass_mcp.matching.matcher import match_targets
from hass_mcp.matching.models import AreaScope, MatchConstraints, MatchPreferences, Purpose

MAX_MESSAGE_LENGTH = 200
_SATELLITE = "assist_satellite"
_REQUIRED_FEATURES = {_SATELLITE: 1, "media_player": 512}
"""`ANNOUNCE` and `PLAY_MEDIA`."""
_FEATURE_MEDIA_ANNOUNCE = 1_048_576
_ANNOUNCE_SERVICE = ServiceDescription(_SATELLITE, "announce", {})
_SPEAK_SERVICE = ServiceDescription("tts", "speak", {})
_NO_ENGINE = "A media player needs a text-to-speech integration in Home Assistant, and there is none."


def plan_announcement(client: ScopedClient, message: str, constraints: MatchConstraints) -> list[Entity]:
    """Return the entities that will speak `message`, at most one for each area."""
    if len(message) > MAX_MESSAGE_LENGTH:
        raise InvalidInputError(f"message has at most {MAX_MESSAGE_LENGTH} characters.")
    speakers = _get_speakers(client)
    matches, selects_all = _match_speakers(client, speakers, constraints)
    if not matches:
        raise UnsupportedError(
            "Nothing there can speak the message, and a XiaoZhi speaker cannot talk unprompted. "
            "Tell the user that there will be no announcement.",
            candidates=serialize_candidates(client, speakers),
        )
    best_by_area = {speaker.area_id: speaker for speaker in sorted(matches, key=_rank_speaker)}
    if len(best_by_area) > 1 and not selects_all:
        raise make_ambiguous_error(client, "The announcement", best_by_area.values(), "Ask where.")
    return list(best_by_area.values())


async def send_announcement(client: ScopedClient, speakers: list[Entity], message: str) -> list[EntityPlan]:
    """Speak `message` on `speakers`, and return their outcomes. Nothing reports that it was heard."""
    await client.refresh_exposure(speakers)
    plans = [EntityPlan(client.get_entity(speaker.id)) for speaker in speakers]
    await asyncio.gather(*(_speak_message(client, plan, message) for plan in plans))
    return plans


async def _speak_message(client: ScopedClient, plan: EntityPlan, message: str) -> None:
    speaker = plan.entity
    if not speaker.is_available:
        plan.outcome, plan.reason = ActionStatus.UNAVAILABLE, "It is unavailable, so nothing was sent."
        return
    if speaker.domain == _SATELLITE:
        call, target_id = ServiceCall(_ANNOUNCE_SERVICE, {"message": message}), speaker.id
    elif engine_id := client.find_tts_entity_id():
        data = {"message": message, "media_player_entity_id": speaker.id}
        call, target_id = ServiceCall(_SPEAK_SERVICE, data), engine_id
    else:
        plan.outcome, plan.reason = ActionStatus.UNSUPPORTED, _NO_ENGINE
        return
    try:
        await send_service_call(client, call, [target_id])
    except RequestRejectedError as error:
        plan.outcome, plan.reason = ActionStatus.FAILED, str(error)
    else:
        plan.outcome = ActionStatus.SENT


def _get_speakers(client: ScopedClient) -> list[Entity]:
    """Return the visible entities that can speak, or raise `UnsupportedError` with what is missing."""
    entities = [
        entity
        for domain, feature in _REQUIRED_FEATURES.items()
        for entity in client.get_entities(domain)
        if entity.features & feature
    ]
    has_engine = client.find_tts_entity_id() is not None
    speakers = [entity for entity in entities if has_engine or entity.domain == _SATELLITE]
    if not speakers:
        cause = _NO_ENGINE if entities else "It needs an Assist satellite or media player that is exposed."
        raise UnsupportedError(
            "No announcement or reminder is possible: a XiaoZhi speaker cannot talk unprompted, and Home "
            f"Assistant has no satellite or media player that can. {cause}"
        )
    return speakers


def _match_speakers(
    client: ScopedClient, speakers: list[Entity], constraints: MatchConstraints
) -> tuple[list[Entity], bool]:
    """Return those of `speakers` that meet `constraints`, and whether all of them are meant."""
    if isinstance(constraints.area, str):
        speakers = _filter_by_scope(speakers, find_area_scope(client, constraints.area, None))
    if isinstance(constraints.name, str):
        key = make_lookup_key(constraints.name)
        if named := [speaker for speaker in speakers if key in _get_lookup_keys(client, speaker)]:
            return named, False
        preferences = MatchPreferences(
            Purpose.ACTION, lambda target: not set(speakers).isdisjoint(target.entities)
        )
        matches = match_targets(client, constraints, preferences)
        entities = {*match.entities for match in matches}
        selects_all = len(matches) > 1 or matches[0].phrase.selects_all
        return [speaker for speaker in speakers if speaker in entities], selects_all
    if constraints.area:
        return speakers, True
    preferred_scope = find_preferred_scope(client, constraints.preferred_area)
    return _filter_by_scope(speakers, preferred_scope) or speakers, False


def _filter_by_scope(speakers: list[Entity], scope: AreaScope | None) -> list[Entity]:
    return [speaker for speaker in speakers if scope is None or speaker.area_id in scope.area_ids]


def _get_lookup_keys(client: ScopedClient, entity: Entity) -> set[str]:
    names = [entity.id, entity.name, *(entity.entry.aliases if entity.entry else ())]
    if device := client.get_device(entity):
        names.append(device.name)
    return set(map(make_lookup_key, names))


def _rank_speaker(entity: Entity) -> tuple[bool, ...]:
    """Rank higher what is surer to be heard and does not end the music."""
    return (
        entity.is_available,
        entity.domain == _SATELLITE,
        entity.device_class != "tv",
        bool(entity.features & _FEATURE_MEDIA_ANNOUNCE),
    )
