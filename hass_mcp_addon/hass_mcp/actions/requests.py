"""What a `control` request asks for, apart from its targets."""

from dataclasses import dataclass, field

from addon_core.json_tree import JsonObject

SWITCHING_VERBS = ("on", "off", "toggle")
ON_VERBS = ("on", "open", "start", "run")
OFF_VERBS = ("off", "close", "stop")
PLAYBACK_VERBS = ("pause", "play", "stop", "next", "previous", "mute", "unmute")
ADJUSTING_VERBS = ("set", "up", "down", "volume_up", "volume_down")


@dataclass(frozen=True, slots=True)
class ActionRequest:
    """A canonical verb with its value and service data."""

    verb: str
    value: str | None = None
    data: JsonObject = field(default_factory=dict)

    @property
    def is_securing(self) -> bool:
        """Whether the verb can only close, lock or arm a security-sensitive device."""
        is_arming = self.verb.removeprefix("alarm_").startswith("arm")
        return is_arming or self.verb in ("lock", *OFF_VERBS, "close_cover", "close_valve")
