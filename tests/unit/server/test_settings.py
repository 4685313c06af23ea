"""Parsing and validation of `ServerSettings`."""

import json

import pytest

from addon_core.errors import SettingsError
from addon_core.settings import load_settings
from hass_mcp.settings import ServerSettings


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        (None, False),
        ("localhost", False),
        ("[::1]", False),
        ("0.0.0.0", True),
        ("::", True),
        ("pi.example", True),
    ],
)
def test_non_loopback_host_needs_token(host, expected):
    assert load_settings(ServerSettings, {"HA_TOKEN": "token"}, {"MCP_HOST": host}).needs_token is expected


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"HA_TOKEN": " "}, "Set HA_TOKEN"),
        ({"HA_TOKEN": "half of\na token"}, "HA_TOKEN is not valid"),
        ({"HA_URL": "homeassistant.example:8123"}, "http://"),
        ({"PUBLIC_URL": "http://mcp.example"}, "https://"),
        ({"PUBLIC_URL": "https://mcp.example/prefix"}, "only a host"),
        ({"PUBLIC_URL": "https://mcp.example", "MCP_AUTH_TOKEN": "half"}, "16 characters"),
        ({"PORT": "eighty"}, "PORT is not valid"),
        ({"HASS_MCP_ACCESS": "admin"}, "'full', 'home' or 'read_only'"),
    ],
)
def test_invalid_setting_gives_one_line_without_its_value(env, message):
    with pytest.raises(SettingsError, match=message) as raised:
        load_settings(ServerSettings, {"HA_TOKEN": "token"} | env)
    assert "\n" not in str(raised.value)
    assert "half of" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_options_override_environment_unless_blank(tmp_path, encoding):
    options = {"HASS_MCP_ACCESS": "Ｈｏｍｅ\u00a0", "MCP_AUTH_TOKEN": "", "ALLOW_DANGEROUS_ACTIONS": "false"}
    (tmp_path / "options.json").write_text(json.dumps(options), encoding)
    env = {
        "SUPERVISOR_TOKEN": "x",
        "DATA_DIR": str(tmp_path),
        "HASS_MCP_ACCESS": "full",
        "MCP_AUTH_TOKEN": "from-environment",
    }
    settings = load_settings(ServerSettings, env)
    assert (settings.hass_mcp_access, settings.mcp_auth_token, settings.allow_dangerous_actions) == (
        "home",
        "from-environment",
        False,
    )


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        (" HTTPS://MCP.Example:443/ ", "https://mcp.example"),
        ("https://mcp.example:8443/mcp", "https://mcp.example:8443"),
        ("https://küche.example", "https://xn--kche-0ra.example"),
    ],
)
def test_public_url_becomes_origin_and_requires_token_on_loopback(url, expected):
    settings = load_settings(ServerSettings, {"HA_TOKEN": "token", "PUBLIC_URL": url})
    assert settings.public_url == expected
    assert settings.needs_token
