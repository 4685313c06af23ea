"""The `xiaozhi-bridge` command."""

import argparse
import asyncio
import logging

from addon_core import __version__
from addon_core.redaction import Redactor
from addon_core.runner import run_program
from xiaozhi_bridge import data
from xiaozhi_bridge.settings import BridgeSettings

# Lazy, so that `--help` and an invalid setting do not wait for the MCP SDK's import.
lazy from xiaozhi_bridge import panel
lazy from xiaozhi_bridge.app import Bridge


async def _serve(settings: BridgeSettings, redactor: Redactor) -> None:
    # The bridge logs each failure once, with its fix. These loggers would add tracebacks that quote messages.
    for logger_name in ("mcp", "client", "websockets"):
        logging.getLogger(logger_name).setLevel(logging.CRITICAL)
    bridge = Bridge(settings, redactor)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(bridge.run())
        if settings.in_addon:
            tasks.create_task(panel.serve_bridge_panel(settings, bridge))


def main() -> None:
    """Parse the command line and run the bridge."""
    parser = argparse.ArgumentParser(
        prog="xiaozhi-bridge",
        description="Connects XiaoZhi voice assistants to a Home Assistant MCP server.",
        epilog=data.read_text("usage.txt"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.parse_args()
    run_program("xiaozhi_bridge", BridgeSettings, _serve, sdk_module="mcp.client.client")


if __name__ == "__main__":
    main()
