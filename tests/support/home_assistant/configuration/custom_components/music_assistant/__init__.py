"""Music Assistant's own actions, schemas and replies, over a small catalog instead of its server."""

from types import SimpleNamespace

from homeassistant.components.music_assistant.services import async_setup_services
from music_assistant_models.enums import MediaType
from music_assistant_models.media_items import MediaItemMetadata

from ..test_home.music import CATALOG, search_items

GROUPS = {
    "artist": "artists",
    "album": "albums",
    "track": "tracks",
    "playlist": "playlists",
    "radio": "radio",
    "audiobook": "audiobooks",
    "podcast": "podcasts",
}


def _build_model(item):
    def find_models(kind, name):
        return [_build_model(other) for other in CATALOG if (other.kind, other.name) == (kind, name)]

    return SimpleNamespace(
        media_type=MediaType(item.kind),
        uri=item.uri,
        name=item.name,
        version="",
        favorite=False,
        metadata=MediaItemMetadata(),
        artists=find_models("artist", item.artist),
        album=next(iter(find_models("album", item.album)), None),
    )


class Library:
    async def search(self, search_query, media_types, limit, **_):
        matches = [
            _build_model(item) for item in search_items(search_query) if MediaType(item.kind) in media_types
        ]
        return SimpleNamespace(
            **{
                group: [item for item in matches if item.media_type == kind][:limit]
                for kind, group in GROUPS.items()
            }
        )

    def __getattr__(self, name):
        kind = name.removeprefix("get_library_").removesuffix("s")

        async def get_library(search, limit, offset, **_):
            return [_build_model(item) for item in search_items(search or "") if item.kind == kind][
                offset : offset + limit
            ]

        return get_library


async def async_setup_entry(hass, entry):
    mass = SimpleNamespace(music=Library(), get_media_item_image_url=lambda item, **_: None)
    entry.runtime_data = SimpleNamespace(mass=mass)
    async_setup_services(hass)
    await hass.config_entries.async_forward_entry_setups(entry, ["media_player"])
    return True
