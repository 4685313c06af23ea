"""The bridge's ingress panel. Its views are imported on the first request."""

from addon_core.panel import serve_panel
from xiaozhi_bridge.panel.state import BridgeState
from xiaozhi_bridge.settings import BridgeSettings
lazy from xiaozhi_bridge.panel.views import create_panel_app


async def serve_bridge_panel(settings: BridgeSettings, bridge: BridgeState) -> None:
    """Serve the panel until cancelled."""
    await serve_panel(settings, lambda: create_panel_app(settings, bridge))
