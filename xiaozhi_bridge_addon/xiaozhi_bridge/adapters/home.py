"""The exposed areas and device names of the home."""

from pydantic import BaseModel

from addon_core.normalization import make_lookup_key

SECRET_DOMAINS = ("lock", "alarm_control_panel", "text", "input_text")
"""The domains whose entities may take a code or a password."""


class Area(BaseModel):
    """One area and the names of its exposed devices, most useful first. `name` is empty for no area."""

    name: str
    aliases: list[str] = []
    devices: list[str]

    def has_name(self, name: str | None) -> bool:
        """Return whether `name` is this area's name or one of its aliases."""
        if not name or not self.name:
            return False
        return make_lookup_key(name) in map(make_lookup_key, [self.name, *self.aliases])


class HomeOverview(BaseModel):
    """The format of our server's `HOME_RESOURCE_URI`. It is empty for a server that gives no overview."""

    areas: list[Area] = []
    secret_names: list[str] = []
    """The names of the entities that take a code or a password. They are never shown to the model."""

    @property
    def device_count(self) -> int:
        """The number of exposed device names."""
        return sum(len(area.devices) for area in self.areas)
