"""A satellite that shows its last announcement as an attribute."""

from homeassistant.components.assist_satellite import AssistSatelliteEntity, AssistSatelliteEntityFeature


async def async_setup_platform(hass, config, async_add_entities, discovery_info=None):
    """Add the satellite."""
    async_add_entities([Satellite()])


class Satellite(AssistSatelliteEntity):
    """Supports only announcements."""

    _attr_name = "Voice Puck"
    _attr_unique_id = "voice_puck"
    _attr_supported_features = AssistSatelliteEntityFeature.ANNOUNCE

    async def async_announce(self, announcement):
        """Record the message."""
        self._attr_extra_state_attributes = {"message": announcement.message}

    def async_get_configuration(self):
        """There are no wake words."""
        raise NotImplementedError

    async def async_set_configuration(self, config):
        """There are no wake words."""
        raise NotImplementedError

    def on_pipeline_event(self, event):
        """No pipeline runs."""
