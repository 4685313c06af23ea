from homeassistant.config_entries import ConfigFlow


class MusicAssistantFlow(ConfigFlow, domain="music_assistant"):
    """Home Assistant needs a flow to load an entry; the entry itself is written before the start."""
