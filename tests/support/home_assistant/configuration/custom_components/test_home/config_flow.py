from homeassistant.config_entries import ConfigFlow


class TestHomeFlow(ConfigFlow, domain="test_home"):
    """Home Assistant needs a flow to load an entry; the entry itself is written before the start."""
