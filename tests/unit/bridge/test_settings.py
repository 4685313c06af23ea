"""Parsing and validation of the bridge's settings."""

import json

import pytest

from addon_core.errors import SettingsError
from addon_core.settings import load_settings
from xiaozhi_bridge.settings import BridgeSettings

ENDPOINT_URL = "ws://127.0.0.1:1/mcp/?token=abc%2Bdefghi"
MINIMAL_SETTINGS = {
    "XIAOZHI_MCP_ENDPOINT": ENDPOINT_URL,
    "HA_MCP_ENDPOINT": "http://127.0.0.1:1/private_hunter22",
}


@pytest.mark.parametrize(
    ("name", "raw_value", "expected"),
    [
        ("MCP_TRANSPORT", " Streamable-HTTP\n", "streamablehttp"),
        ("MCP_TRANSPORT", "", "auto"),
        ("LANGUAGE", "zh-Hans", "zh"),
        ("LANGUAGE", "de_DE:de", "de"),
        ("LANGUAGE", "fr_FR:fr", "zh"),
        ("VOICE_ACCESS", "", "home"),
        ("MAX_MESSAGE_BYTES", " 4096", 4096),
    ],
)
def test_setting_values_are_normalized(name, raw_value, expected):
    assert (
        getattr(load_settings(BridgeSettings, MINIMAL_SETTINGS | {name: raw_value}), name.lower()) == expected
    )


@pytest.mark.parametrize(
    ("name", "raw_value"),
    [
        ("HA_MCP_ENDPOINT", ""),
        ("HA_MCP_ENDPOINT", "127.0.0.1/private_hunter22"),
        ("XIAOZHI_MCP_ENDPOINT", "https://127.0.0.1/?token=hunter22"),
        ("ENDPOINTS", "ws://127.0.0.1/?token=hunter22"),
        ("ENDPOINTS", json.dumps([{"name": "kitchen"}])),
        ("ENDPOINTS", json.dumps([{"url": ENDPOINT_URL}])),
        ("VOICE_ACCESS", "everything"),
        ("MAX_MESSAGE_BYTES", "100"),
    ],
)
def test_invalid_setting_error_has_name_but_not_value(name, raw_value):
    with pytest.raises(SettingsError, match=name) as raised:
        load_settings(BridgeSettings, MINIMAL_SETTINGS | {name: raw_value})
    assert "hunter22" not in str(raised.value)


def test_legacy_addon_options_load_together_with_endpoints(tmp_path):
    legacy_options = MINIMAL_SETTINGS | {
        "API_ACCESS_TOKEN": "",
        "MCP_TRANSPORT": "streamablehttp",
        "MCP_TOOL_PAGE_MAX_BYTES": "32768",
    }
    endpoints = [{"name": "", "url": " ws://127.0.0.1:1/second ", "room": 101}]
    (tmp_path / "options.json").write_text(
        json.dumps(legacy_options | {"ROOM": "客厅", "ENDPOINTS": endpoints})
    )
    settings = load_settings(
        BridgeSettings, {"SUPERVISOR_TOKEN": "supervisor-token", "DATA_DIR": str(tmp_path)}
    )
    assert [(endpoint.name, endpoint.room) for endpoint in settings.all_endpoints] == [
        ("main", "客厅"),
        ("endpoint 2", "101"),
    ]
    assert {"hunter22", "abc+defghi", "token=abc%2Bdefghi"} <= set(settings.get_secrets())
