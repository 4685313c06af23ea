"""Start Home Assistant, restricted to loopback. Runs in Home Assistant's own environment."""

import ipaddress
import os
import socket
import sys
from types import SimpleNamespace

import zeroconf._core
from homeassistant.__main__ import main
from homeassistant.const import RESTART_EXIT_CODE


def restrict_to_loopback(method):
    """Wrap a socket method. If its port is in use, Home Assistant would bind to every interface."""

    def restricted_method(sock, address):
        if isinstance(address, tuple) and not ipaddress.ip_address(address[0] or "::").is_loopback:
            raise PermissionError(f"The test home stays on loopback, so it may not use {address}")
        return method(sock, address)

    return restricted_method


def patch_components():
    """Patch the components that would make the home nondeterministic or limit its size."""
    from homeassistant.components import demo
    from homeassistant.components.network import util
    from homeassistant.helpers import entity_platform

    # A real large home has many integrations; ours is one.
    entity_platform.MAX_ENABLED_ENTITIES_PER_CONFIG_ENTRY = sys.maxsize
    util.async_get_source_ip = lambda target_ip: "127.0.0.1"
    # The other demo devices move on timers and cannot be reset; test_home has its own.
    retained_platforms = {
        "calendar",
        "camera",
        "date",
        "datetime",
        "event",
        "notify",
        "remote",
        "time",
        "update",
        "weather",
    }
    platforms = demo.COMPONENTS_WITH_CONFIG_ENTRY_DEMO_PLATFORM
    platforms[:] = [platform for platform in platforms if platform in retained_platforms]


if __name__ == "__main__":
    socket.socket.bind = restrict_to_loopback(socket.socket.bind)
    socket.socket.connect = restrict_to_loopback(socket.socket.connect)
    zeroconf._core.create_sockets = lambda *args, **kwargs: (None, [])
    sys.modules["pymicro_vad"] = SimpleNamespace(MicroVad=None)
    sys.modules["pyspeex_noise"] = SimpleNamespace(AudioProcessor=None)
    patch_components()
    code = main()
    if code == RESTART_EXIT_CODE:
        os.execv(sys.executable, sys.orig_argv)
    sys.exit(code)
