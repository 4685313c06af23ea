"""Home Assistant loads a config entry only if its integration has a config flow."""

from homeassistant.config_entries import ConfigFlow


class FixtureHomeConfigFlow(ConfigFlow, domain="fixture_home"):
    """Has no steps, because the entry is written to storage before the start."""
