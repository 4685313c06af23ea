from homeassistant.exceptions import HomeAssistantError

from ..test_home.base import get_home
from ..test_home.devices import MediaPlayer
from ..test_home.music import find_item_by_uri, search_items

PLAYERS = {"media_player.ke_ting_speaker": "客厅音箱", "media_player.kitchen_speaker": "Kitchen Speaker"}


class Player(MediaPlayer):
    platform_domain = None  # not one of test_home's own platforms

    async def _async_handle_play_media(self, media_id, **data):
        query = " ".join(filter(None, [data.get("artist"), data.get("album"), media_id[0]]))
        matches = (item for item in search_items(query) if data.get("media_type") in {None, item.kind})
        item = find_item_by_uri(media_id[0]) or next(matches, None)
        if item is None:
            raise HomeAssistantError(f"Could not resolve {media_id} to playable media item")
        await self.play(item, item.uri, data | {"media_id": media_id})

    async def _async_handle_play_announcement(self, **data):
        await self.handle_call("play_announcement", data)


async def async_setup_entry(hass, entry, async_add_entities):
    extra = {"extra_state_attributes": {"mass_player_type": "player"}, "app_id": "music_assistant"}
    players = [
        Player(entity_id, {"name": name, "searches": True, "has": extra})
        for entity_id, name in PLAYERS.items()
    ]
    get_home(hass).entities += players
    async_add_entities(players)
