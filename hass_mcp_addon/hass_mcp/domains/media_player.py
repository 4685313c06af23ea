"""The `media_player` domain."""

from typing import override

from addon_core.json_tree import JsonObject
from hass_mcp.domains.base import DomainHandler
from hass_mcp.domains.choices import ChoiceControl, FlagControl
from hass_mcp.domains.controls import NumericControl
from hass_mcp.domains.models import (
    OFF_STATES,
    FieldReadback,
    PercentAttribute,
    RestorableField,
    RestoreStep,
    ServiceEffect,
    Setting,
)
from hass_mcp.hass.models import Entity
from hass_mcp.language.numbers import Amount, Quantity

_FEATURE_VOLUME_SET = 4


class VolumeControl(NumericControl):
    """Volume, which people give in percent and the service takes from 0 to 1."""

    @override
    def _apply_amount(self, entity: Entity, amount: Amount) -> Setting:
        can_compute = (
            entity.features & _FEATURE_VOLUME_SET and entity.attributes.get("volume_level") is not None
        )
        if amount.is_relative and amount.number and not can_compute:
            # An infrared television only has keys for one step.
            return Setting("volume_up" if amount.number > 0 else "volume_down", {})
        return super()._apply_amount(entity, amount)

    @override
    def _encode_value(self, entity: Entity, number: float) -> Setting:
        return Setting(self.service, {self.field: round(number / 100, 3)})


class MediaPlayerHandler(DomainHandler):
    """Playback, volume, source and sound mode."""

    fixed_ranges = frozendict({"volume_level": (0, 1)})
    valid_states = ("off", "on", "idle", "playing", "paused", "buffering", "standby")
    on_services = ("turn_on", "media_play")
    off_services = ("turn_off", "media_pause", "media_stop")
    verb_services = frozendict(
        {
            "start": ("media_play", "turn_on"),
            "stop": ("media_stop", "media_pause", "turn_off"),
            "pause": ("media_pause", "media_stop"),
            "play": ("media_play",),
            "up": ("volume_up",),
            "down": ("volume_down",),
            "next": ("media_next_track",),
            "previous": ("media_previous_track",),
            "mute": ("volume_mute",),
            "unmute": ("volume_mute",),
        }
    )
    verb_data = frozendict({"mute": {"is_volume_muted": True}, "unmute": {"is_volume_muted": False}})
    service_prefix = "media_"
    on_states = ("playing",)
    numeric_controls = (
        VolumeControl("volume_set", "volume_level", "volume_level", Quantity.VOLUME, attribute_scale=0.01),
    )
    flag_controls = (
        FlagControl("mute", "volume_mute", "is_volume_muted"),
        FlagControl("shuffle", "shuffle_set", "shuffle"),
        FlagControl("repeat", "repeat_set", "repeat", ("all",), "off"),
        FlagControl("repeat_one", "repeat_set", "repeat", ("one",), "off"),
    )
    choice_controls = (
        ChoiceControl("source_list", "select_source", "source"),
        ChoiceControl("sound_mode_list", "select_sound_mode", "sound_mode"),
    )
    service_effects = frozendict(
        {
            "media_play": ServiceEffect(("playing", "buffering")),
            "play_media": ServiceEffect(("playing", "buffering"), is_repeatable=True),
            "media_pause": ServiceEffect(("paused", "idle", *OFF_STATES)),
            "media_stop": ServiceEffect(("idle", "paused", *OFF_STATES)),
        }
    )
    field_readbacks = frozendict({"volume_level": FieldReadback("volume_level", tolerance=0.005)})
    summary_attributes = ("media_title", "media_artist", "source", "volume_level")
    speech_attributes = (*summary_attributes, "is_volume_muted")
    percent_attributes = frozendict({"volume_level": PercentAttribute("volume_pct", 100)})
    restore_verbs = frozendict(
        {
            "off": "off",
            "standby": "off",
            "on": "on",
            "idle": "on",
            "playing": "play",
            "buffering": "play",
            "paused": "pause",
        }
    )
    restorable_fields = (
        RestorableField("source", "select_source", "source"),
        RestorableField("sound_mode", "select_sound_mode", "sound_mode"),
        RestorableField("volume_level", "volume_set", "volume_level"),
        RestorableField("is_volume_muted", "volume_mute", "is_volume_muted"),
        RestorableField("shuffle", "shuffle_set", "shuffle"),
        RestorableField("repeat", "repeat_set", "repeat"),
    )
    settings_turn_on = True

    @override
    def get_restore_steps(self, entity: Entity, snapshot: JsonObject) -> list[RestoreStep]:
        steps = super().get_restore_steps(entity, snapshot)
        verb = self.restore_verbs[snapshot["state"]]
        is_off = entity.state in OFF_STATES
        if verb == "on" and not is_off and "on" in steps:
            # `on` would not end the playback that began after the snapshot.
            steps[steps.index("on")] = "stop"
        elif verb in ("play", "pause") and is_off:
            steps.insert(0, "on")
        return steps
