"""A text-to-speech engine that returns Home Assistant's demo audio."""

from homeassistant.components.demo.tts import DemoProviderEntity


class SpeechEngine(DemoProviderEntity):
    """The entity `tts.test_voice`."""

    _attr_name = "Test Voice"
