"""Diagnostics that redact nothing."""


async def async_get_config_entry_diagnostics(hass, entry):
    """Return the stored values."""
    return {
        "username": entry.data.get("username"),
        "cloud": {"sessionKey": entry.data.get("login_phrase")},
        "options": {key.replace("login_phrase", "password"): value for key, value in entry.options.items()},
    }
