"""One adapter per type of upstream server. No other package depends on the server's type."""

from collections.abc import Sequence

from mcp.types import Tool

from xiaozhi_bridge.adapters.assist import AssistAdapter
from xiaozhi_bridge.adapters.base import CallContext, UpstreamAdapter
from xiaozhi_bridge.adapters.generic import GenericAdapter
from xiaozhi_bridge.adapters.ha_mcp import HaMcpAdapter
from xiaozhi_bridge.adapters.native import NativeAdapter

__all__ = ["CallContext", "UpstreamAdapter", "create_adapter"]

# The first adapter that supports a server is used. `GenericAdapter` supports every server.
_ADAPTER_TYPES: tuple[type[UpstreamAdapter], ...] = (
    NativeAdapter,
    AssistAdapter,
    HaMcpAdapter,
    GenericAdapter,
)


def create_adapter(server_name: str, tools: Sequence[Tool], *, home_access: bool) -> UpstreamAdapter:
    """Create the adapter for the server that reported `server_name` and listed `tools`."""
    adapter_type = next(
        candidate for candidate in _ADAPTER_TYPES if candidate.supports_server(server_name, tools)
    )
    return adapter_type(server_name, tools, home_access=home_access)
