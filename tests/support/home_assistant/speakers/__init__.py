"""A custom integration with an Assist satellite and a text-to-speech engine, for tests of announcements."""

from homeassistant.helpers.discovery import async_load_platform

from .tts import SpeechEngine


async def async_setup(hass, config):
    """Load both platforms."""
    await async_load_platform(hass, "assist_satellite", "speakers", {}, config)
    await hass.data["tts"].async_add_entities([SpeechEngine()])
    return True
