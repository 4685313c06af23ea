"""The `hass-mcp` command."""

import argparse

from addon_core import __version__

# Lazy, so that `--help` and an invalid setting do not wait for the MCP SDK's import.
lazy from addon_core.redaction import Redactor
lazy from addon_core.runner import run_program
lazy from hass_mcp.app import run_server
lazy from hass_mcp.settings import ServerSettings


async def _serve(settings: ServerSettings, redactor: Redactor) -> None:
    # Passing `run_server` itself would import the SDK before `run_program` has made its imports lazy.
    await run_server(settings, redactor)


def main() -> None:
    """Parse the command line and run the server."""
    parser = argparse.ArgumentParser(
        prog="hass-mcp", description="An MCP server for Home Assistant. Set HA_URL and HA_TOKEN."
    )
    parser.add_argument("--http", action="store_true", help="serve /mcp and /sse instead of stdio")
    parser.add_argument("--host", help="the address to listen on (MCP_HOST, default 127.0.0.1)")
    parser.add_argument("--port", help="the port to listen on (PORT or MCP_PORT, default 8000)")
    parser.add_argument("--version", action="version", version=__version__)
    arguments = parser.parse_args()

    overrides = {"MCP_HOST": arguments.host, "PORT": arguments.port}
    if arguments.http:
        overrides["MCP_TRANSPORT"] = "http"
    run_program(
        "hass_mcp", ServerSettings, _serve, sdk_module="mcp.server.lowlevel.server", overrides=overrides
    )


if __name__ == "__main__":
    main()
