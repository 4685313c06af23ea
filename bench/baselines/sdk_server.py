"""An SDK server that does nothing, set up as fast as the SDK allows."""

import asyncio
import os
import sys

import uvicorn
import uvloop
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server


async def list_tools(_context, _params):
    """Return one tool."""
    return types.ListToolsResult(tools=[types.Tool(name="nothing", input_schema={"type": "object"})])


async def call_tool(_context, _params):
    """Return an empty JSON object."""
    return types.CallToolResult(content=[types.TextContent(text="{}")])


class StdoutWriter:
    """Writes to standard output without a thread."""

    async def write(self, text):
        os.write(sys.stdout.fileno(), text.encode())

    async def flush(self):
        pass


async def serve_stdio(server):
    """Serve over stdio. The SDK's own streams use a thread per line, which would inflate the baseline."""
    lines = asyncio.StreamReader()
    await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), sys.stdin)
    async with stdio_server(lines, StdoutWriter()) as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    sdk_server = Server("sdk", on_list_tools=list_tools, on_call_tool=call_tool)
    sdk_server.middleware.clear()
    if "--http" in sys.argv:
        app = sdk_server.streamable_http_app(stateless_http=True, json_response=True)
        uvicorn.run(app, host="127.0.0.1", port=int(os.environ["MCP_PORT"]), log_level="warning")
    else:
        uvloop.run(serve_stdio(sdk_server))
