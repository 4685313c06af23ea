"""The add-on's wildcard address. No test binds it: `create_server` is replaced."""

import socket
from unittest.mock import Mock

import pytest

from addon_core.asgi_server import bind_socket
from hass_mcp.settings import ServerSettings


@pytest.mark.parametrize(
    ("has_ipv6", "expected_host", "expected_family"),
    [(True, "::", socket.AF_INET6), (False, "0.0.0.0", socket.AF_INET)],
)
def test_addon_listens_on_both_families_where_ipv6_exists(
    monkeypatch, has_ipv6, expected_host, expected_family
):
    monkeypatch.setattr(socket, "has_dualstack_ipv6", lambda: has_ipv6)
    monkeypatch.setattr(socket, "create_server", create_server := Mock())
    settings = ServerSettings(
        SUPERVISOR_TOKEN="unused", DATA_DIR="unused", SUPERVISOR_URL="http://127.0.0.1:1"
    )
    bind_socket(settings.host, 8000, "PORT")
    create_server.assert_called_once_with(
        (expected_host, 8000), family=expected_family, dualstack_ipv6=has_ipv6
    )
