"""Proxy selection."""

import pytest

from xiaozhi_bridge.network.proxy import get_proxy_url


@pytest.mark.parametrize(
    ("url", "proxied"),
    [
        ("http://127.0.0.1:8123/api/mcp", False),
        ("http://192.168.1.8:9584/private_x", False),
        ("http://[fd00::1]/mcp", False),
        ("http://homeassistant.local:8123", False),
        ("http://a0d7b954-hass-mcp:8000/mcp", False),
        ("https://ha.example.org/api/mcp", True),
        ("wss://voice.example.org/mcp/", True),
    ],
)
def test_local_hosts_bypass_proxy(monkeypatch, url, proxied):
    monkeypatch.setenv("no_proxy", "")
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(name, "http://127.0.0.1:1")
    assert get_proxy_url(url) == ("http://127.0.0.1:1" if proxied else None)
