"""An integration with credentials, options, discovery, reauthentication, diagnostics and a repair."""

from homeassistant.exceptions import ConfigEntryNotReady
from homeassistant.helpers import discovery_flow, issue_registry

DOMAIN = "cloud_lamp"


async def async_setup(hass, config):
    """Register the actions by which a test makes Home Assistant start a flow."""

    async def discover_lamp(call):
        discovery_flow.async_create_flow(hass, DOMAIN, {"source": "integration_discovery"}, {})

    async def expire_login(call):
        hass.config_entries.async_get_entry(call.data["entry_id"]).async_start_reauth(hass)

    async def create_issue(call):
        issue_registry.async_create_issue(
            hass,
            DOMAIN,
            call.data["issue_id"],
            is_fixable=True,
            severity="warning",
            translation_key="old_firmware",
            translation_placeholders={"version": "1.2"},
        )

    for handler in (discover_lamp, expire_login, create_issue):
        hass.services.async_register(DOMAIN, handler.__name__, handler)
    return True


async def async_setup_entry(hass, entry):
    """Fail for the user `offline`."""
    if entry.data.get("username") == "offline":
        raise ConfigEntryNotReady("The cloud is down")
    return True


async def async_unload_entry(hass, entry):
    """There is nothing to unload."""
    return True
