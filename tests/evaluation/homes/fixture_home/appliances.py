"""Media players, vacuums and lawn mowers."""

from types import MappingProxyType

from homeassistant.components import lawn_mower, media_player, vacuum

from .base import FixtureEntity


class MediaPlayer(FixtureEntity, media_player.MediaPlayerEntity):
    """A player with an endless queue. A search has one result, titled like the query."""

    feature_enum = media_player.MediaPlayerEntityFeature
    default_attributes = MappingProxyType(
        {"state": "idle", "volume_level": 0.3, "is_volume_muted": False, "media_track": 1}
    )

    async def async_turn_on(self):
        if self.state == "off":
            self.change_attributes(state="on")

    async def async_turn_off(self):
        self.change_attributes(state="off")

    async def async_media_play(self):
        self.change_attributes(state="playing")

    async def async_media_pause(self):
        self.change_attributes(state="paused")

    async def async_media_stop(self):
        self.change_attributes(state="idle")

    async def async_clear_playlist(self):
        self.change_attributes(state="idle")

    async def async_media_next_track(self):
        self.change_attributes(media_track=self.media_track + 1)

    async def async_media_previous_track(self):
        self.change_attributes(media_track=max(self.media_track - 1, 1))

    async def async_media_seek(self, position):
        self.change_attributes(media_position=position)

    async def async_set_volume_level(self, volume):
        self.change_attributes(volume_level=volume)

    async def async_volume_up(self):
        self.change_attributes(volume_level=min(round(self.volume_level + self.volume_step, 2), 1))

    async def async_volume_down(self):
        self.change_attributes(volume_level=max(round(self.volume_level - self.volume_step, 2), 0))

    async def async_mute_volume(self, mute):
        self.change_attributes(is_volume_muted=mute)

    async def async_select_source(self, source):
        self.require_option(source, self.source_list)
        self.change_attributes(source=source)

    async def async_select_sound_mode(self, sound_mode):
        self.require_option(sound_mode, self.sound_mode_list)
        self.change_attributes(sound_mode=sound_mode)

    async def async_set_shuffle(self, shuffle):
        self.change_attributes(shuffle=shuffle)

    async def async_set_repeat(self, repeat):
        self.change_attributes(repeat=repeat)

    async def async_join_players(self, group_members):
        self.change_attributes(group_members=[self.entity_id, *group_members])

    async def async_unjoin_player(self):
        self.change_attributes(group_members=[])

    async def async_play_media(self, media_type, media_id, **kwargs):
        self.change_attributes(
            state="playing", media_content_id=media_id, media_title=media_id.rpartition("://")[2]
        )

    async def async_search_media(self, query):
        return media_player.SearchMedia(result=[_make_track(query.search_query)])

    async def async_browse_media(self, media_content_type=None, media_content_id=None):
        return _make_track(self.media_title or "Track")


class Vacuum(FixtureEntity, vacuum.StateVacuumEntity):
    """A vacuum that reports the segments of its current job in the attribute `rooms`."""

    feature_enum = vacuum.VacuumEntityFeature
    default_attributes = MappingProxyType({"activity": "docked", "extra_state_attributes": {"rooms": ""}})

    async def async_start(self):
        self.change_attributes(activity="cleaning", extra_state_attributes={"rooms": "all"})

    async def async_clean_segments(self, segment_ids, **kwargs):
        self.change_attributes(activity="cleaning", extra_state_attributes={"rooms": " ".join(segment_ids)})

    async def async_clean_spot(self, **kwargs):
        self.change_attributes(activity="cleaning", extra_state_attributes={"rooms": "spot"})

    async def async_pause(self):
        self.change_attributes(activity="paused")

    async def async_stop(self, **kwargs):
        self.change_attributes(activity="idle")

    async def async_return_to_base(self, **kwargs):
        self.change_attributes(activity="returning")

    async def async_locate(self, **kwargs):
        self.change_attributes()

    async def async_send_command(self, command, params=None, **kwargs):
        self.change_attributes()

    async def async_set_fan_speed(self, fan_speed, **kwargs):
        self.require_option(fan_speed, self.fan_speed_list)
        self.change_attributes(fan_speed=fan_speed)


class LawnMower(FixtureEntity, lawn_mower.LawnMowerEntity):
    """A lawn mower."""

    feature_enum = lawn_mower.LawnMowerEntityFeature
    default_features = "start_mowing pause dock"
    default_attributes = MappingProxyType({"activity": "docked"})

    async def async_start_mowing(self):
        self.change_attributes(activity="mowing")

    async def async_pause(self):
        self.change_attributes(activity="paused")

    async def async_stop(self):
        self.change_attributes(activity="idle")

    async def async_dock(self):
        self.change_attributes(activity="returning")


def _make_track(title):
    return media_player.BrowseMedia(
        media_class="track",
        media_content_id=f"fixture://{title}",
        media_content_type="music",
        title=title,
        can_play=True,
        can_expand=False,
    )
