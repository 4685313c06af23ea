"""Music search and playback, through Music Assistant or through a player's own search."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from addon_core.errors import InvalidInputError, NotFoundError
from addon_core.json_tree import JsonObject
from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.executor import execute_plan
from hass_mcp.actions.results import EntityPlan, serialize_results
from hass_mcp.hass.models import Entity
from hass_mcp.hass.services import ServiceCall, UnsupportedError, find_service
from hass_mcp.language.media_words import get_media_words
from hass_mcp.matching.errors import make_ambiguous_error, serialize_candidates
from hass_mcp.matching.matcher import match_targets
from hass_mcp.matching.models import MatchConstraints, MatchPreferences, Purpose

_MUSIC_ASSISTANT = "music_assistant"
_FEATURE_SEARCH_MEDIA = 4194304
_MAX_RESULTS = 8
_MEDIA_TYPES = ("artist", "track", "album", "playlist", "radio", "podcast", "audiobook")
"""In order of precedence among results with the same name."""
_ANY_MEDIA_TYPE = "any"


class MediaItem(NamedTuple):
    """A search result."""

    name: str
    type: str
    id: str
    content_type: str
    artist: str = ""
    album: str = ""

    def serialize(self) -> JsonObject:
        """Return the non-empty fields for a reply."""
        fields = {
            "name": self.name,
            "type": self.type,
            "artist": self.artist,
            "album": self.album,
            "id": self.id,
        }
        return {key: value for key, value in fields.items() if value}


@dataclass(frozen=True, slots=True)
class SearchMediaQuery:
    """A search for `title`, which may also be the name of an artist or an album."""

    title: str
    type: str | None = None
    artist: str | None = None
    album: str | None = None

    @classmethod
    def parse(cls, query: str | None, media_type: str | None, artist: str | None, album: str | None) -> Self:
        """Build a search from a tool's arguments. Raises `InvalidInputError`."""
        words = get_media_words()
        media_type = _parse_media_type(media_type)
        if query and not (artist and make_lookup_key(query) in words.generic_titles):
            return cls(query.strip(words.quotation_marks), media_type, artist, album)
        if album:
            return cls(album, "album", artist)
        if artist:
            return cls(artist, "artist")
        raise InvalidInputError("Give a query, an artist or an album.")


def _parse_media_type(media_type: str | None) -> str | None:
    name = (media_type or "").lower().removesuffix("s")
    if not name or name in _MEDIA_TYPES:
        return name or None
    synonym_type = get_media_words().media_types.get(name)
    if synonym_type is None:
        raise InvalidInputError(f"media_type must be one of: {', '.join(_MEDIA_TYPES)}.")
    return None if synonym_type == _ANY_MEDIA_TYPE else synonym_type


async def find_media(client: ScopedClient, query: SearchMediaQuery, player_name: str | None) -> JsonObject:
    """Search with the player `player_name`, or with the most capable one."""
    if player_name:
        players = _match_players(client, MatchConstraints(player_name))
    else:
        players = _get_searchable_players(client)
    player = min(players, key=lambda player: (not player.is_available, not _is_music_assistant(player)))
    items = await _search_media(client, player, query)
    return {"results": [item.serialize() for item in items[:_MAX_RESULTS]], "total": len(items)}


async def play_media(
    client: ScopedClient, query: SearchMediaQuery, constraints: MatchConstraints
) -> JsonObject:
    """Play the best result for `query` on the single player that meets `constraints`."""
    players = _match_players(client, constraints)
    if len(players) > 1:
        raise make_ambiguous_error(client, "The player", players, "Give a player or an area.")
    player = players[0]
    if not player.is_available:
        report = await execute_plan(client, [EntityPlan(player)])
        return serialize_results(client, report.plans)
    item = await _find_best_item(client, player, query)
    report = await execute_plan(client, [EntityPlan(player, [_make_play_call(client, player, item)])])
    return serialize_results(client, report.plans) | {"media": item.serialize()}


async def _find_best_item(client: ScopedClient, player: Entity, query: SearchMediaQuery) -> MediaItem:
    if "://" in query.title:  # The id of a result of `find_media`.
        return MediaItem(query.title, query.type or "", query.title, query.type or "music")
    if items := await _search_media(client, player, query):
        return items[0]
    raise NotFoundError(f"Found nothing for {query.title!r}, so nothing was played.")


def _make_play_call(client: ScopedClient, player: Entity, item: MediaItem) -> ServiceCall:
    if _is_music_assistant(player):
        domain, data = _MUSIC_ASSISTANT, {"media_id": item.id}
        if item.type:
            data["media_type"] = item.type
    else:
        domain, data = "media_player", {"media_content_id": item.id, "media_content_type": item.content_type}
    service = find_service(client.services, domain, "play_media")
    if service is None:
        raise UnsupportedError("Music Assistant is not loaded.")
    return ServiceCall(service, data)


def _is_music_assistant(entity: Entity) -> bool:
    return entity.entry is not None and entity.entry.platform == _MUSIC_ASSISTANT


def _supports_search(entity: Entity) -> bool:
    if entity.domain != "media_player":
        return False
    return _is_music_assistant(entity) or bool(entity.features & _FEATURE_SEARCH_MEDIA)


def _get_searchable_players(client: ScopedClient) -> list[Entity]:
    if players := list(filter(_supports_search, client.get_entities("media_player"))):
        return players
    raise client.make_not_found_error(
        "No player can search for music. That requires Music Assistant, or a player with its own search."
    )


def _match_players(client: ScopedClient, constraints: MatchConstraints) -> list[Entity]:
    preferences = MatchPreferences(Purpose.ACTION, lambda target: any(map(_supports_search, target.entities)))
    matches = match_targets(client, replace(constraints, domain="media_player"), preferences)
    players = [entity for match in matches for entity in match.entities if entity.domain == "media_player"]
    if not players:
        raise client.make_not_found_error(f"{matches[0].description} is not a media player.")
    if not any(map(_supports_search, players)):
        raise UnsupportedError(
            f"{players[0].name} cannot search for music.",
            candidates=serialize_candidates(client, _get_searchable_players(client)),
        )
    assistant_players = list(filter(_is_music_assistant, players))
    if assistant_players and len({player.area_id for player in players}) == 1:
        return assistant_players
    # Music Assistant adds a duplicate entity for each player that it controls.
    duplicates = {(player.area_id, player.name) for player in assistant_players}
    return [
        player
        for player in players
        if _is_music_assistant(player) or (player.area_id, player.name) not in duplicates
    ]


async def _search_media(client: ScopedClient, player: Entity, query: SearchMediaQuery) -> list[MediaItem]:
    """Return the results, best first. 周杰伦的晴天 is searched as a title, then as an artist and a title."""
    items = _rank_items(await _fetch_items(client, player, query), query)
    if query.artist or (items and make_lookup_key(items[0].name) == make_lookup_key(query.title)):
        return items
    parts = get_media_words().split_title_and_artist(query.title)
    if parts is None:
        return items
    title, artist = parts
    split_query = SearchMediaQuery.parse(title, query.type, artist, query.album)
    return _rank_items(await _fetch_items(client, player, split_query), split_query) or items


def _rank_items(items: list[MediaItem], query: SearchMediaQuery) -> list[MediaItem]:
    title_key = make_lookup_key(query.title)

    def get_sort_key(item: MediaItem) -> tuple[bool, bool, int]:
        name_key = make_lookup_key(item.name)
        media_type = item.type if item.type in _MEDIA_TYPES else "track"
        return name_key != title_key, title_key not in name_key, _MEDIA_TYPES.index(media_type)

    matches = [
        item
        for item in items
        if _passes_filter(item.artist, query.artist)
        and _passes_filter(item.album, query.album)
        and _passes_filter(item.type, query.type)
    ]
    return sorted(matches, key=get_sort_key)


def _passes_filter(value: str, requested_value: str | None) -> bool:
    """An empty `value` passes, because a player's own search does not report every field."""
    if not value or not requested_value:
        return True
    return make_lookup_key(requested_value) in make_lookup_key(value)


async def _fetch_items(client: ScopedClient, player: Entity, query: SearchMediaQuery) -> list[MediaItem]:
    if player.entry and _is_music_assistant(player):
        return await _search_music_assistant(client, player.entry.config_entry_id, query)
    data = {"search_query": " ".join(filter(None, (query.artist, query.title)))}
    response = await client.api.services.call_query_service(player, "media_player.search_media", data)
    return [_parse_player_result(result) for result in response["result"] if result.get("can_play", True)]


async def _search_music_assistant(
    client: ScopedClient, config_entry_id: str | None, query: SearchMediaQuery
) -> list[MediaItem]:
    data: JsonObject = {"config_entry_id": config_entry_id, "name": query.title}
    if query.artist:
        data["artist"] = query.artist
    if query.album:
        data["album"] = query.album
    if query.type:
        data["media_type"] = [query.type]
    response = await client.api.services.call_query_service(None, f"{_MUSIC_ASSISTANT}.search", data)
    return [_parse_music_assistant_result(result) for results in response.values() for result in results]


def _parse_player_result(result: JsonObject) -> MediaItem:
    media_type = result["media_class"] if result["media_class"] in _MEDIA_TYPES else ""
    return MediaItem(result["title"], media_type, result["media_content_id"], result["media_content_type"])


def _parse_music_assistant_result(result: JsonObject) -> MediaItem:
    return MediaItem(
        name=result["name"],
        type=result["media_type"],
        id=result["uri"],
        content_type=result["media_type"],
        artist=", ".join(artist["name"] for artist in result.get("artists") or ()),
        album=(result.get("album") or {}).get("name", ""),
    )
