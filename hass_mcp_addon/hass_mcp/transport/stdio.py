"""MCP over standard input and output."""

import asyncio
import logging
import os
import stat
import sys
from collections.abc import AsyncIterator
from typing import Any

from anyio import BrokenResourceError
from mcp.server.stdio import stdio_server
from mcp_types import INVALID_REQUEST

from addon_core.json_tree import dump_json
from addon_core.permissions import Permission
from hass_mcp.server import build_server
from hass_mcp.tools.dispatcher import ToolDispatcher

_LOGGER = logging.getLogger(__name__)

_MAX_MESSAGE_BYTES = 4 * 2**20  # The SDK's limit for an HTTP request body.
_IDLE_POLL_INTERVAL = 0.001
_IDLE_POLL_COUNT = 20


class _StdioPipes:
    """Replaces the SDK's file objects, which accept lines of any length and use a thread for each line."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        self._idle_polls = 0

    async def read_lines(self) -> AsyncIterator[str]:
        """Yield each input line. A line over `_MAX_MESSAGE_BYTES` is discarded and gets an error response."""
        is_oversized = False
        while True:
            try:
                line = await self._reader.readuntil()
            except asyncio.IncompleteReadError:
                break
            except asyncio.LimitOverrunError as error:
                await self._reader.readexactly(error.consumed)
                is_oversized = True
                continue
            if is_oversized:
                is_oversized = False
                await self._reject_oversized_message()
            else:
                yield line.decode(errors="replace")
        await self._wait_until_output_is_idle()

    async def write(self, text: str) -> None:
        """Buffer `text` for standard output, unless the client has closed it."""
        self._idle_polls = 0
        if not self._writer.is_closing():
            self._writer.write(text.encode())

    async def flush(self) -> None:
        """Wait until the buffered output is written."""
        await self._writer.drain()

    async def _reject_oversized_message(self) -> None:
        _LOGGER.warning("Refused a message of more than %d bytes", _MAX_MESSAGE_BYTES)
        error = {
            "code": INVALID_REQUEST,
            "message": f"A message may have {_MAX_MESSAGE_BYTES} bytes at most.",
        }
        await self.write(dump_json({"jsonrpc": "2.0", "id": None, "error": error}) + "\n")

    async def _wait_until_output_is_idle(self) -> None:
        """Let the last requests finish: at the end of the input the SDK cancels all that are in progress.

        Counting polls guarantees them event loop iterations on a loaded machine, which one sleep would not.
        """
        self._idle_polls = 0
        while self._idle_polls < _IDLE_POLL_COUNT:
            self._idle_polls += 1
            await asyncio.sleep(_IDLE_POLL_INTERVAL)
            await self.flush()


async def _open_pipes() -> _StdioPipes | None:
    """Return `None` if the event loop cannot poll the standard streams: files, terminals and Windows."""
    modes = [os.fstat(stream.fileno()).st_mode for stream in (sys.stdin, sys.stdout)]
    if sys.platform == "win32" or not all(stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) for mode in modes):
        return None
    loop = asyncio.get_running_loop()
    reader = asyncio.StreamReader(limit=_MAX_MESSAGE_BYTES)
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    transport, protocol = await loop.connect_write_pipe(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), sys.stdout
    )
    # With a limit of 0, `drain` waits for the whole buffer, so no response is lost when the process exits.
    transport.set_write_buffer_limits(0)
    return _StdioPipes(reader, asyncio.StreamWriter(transport, protocol, None, loop))


async def serve_stdio(dispatcher: ToolDispatcher, permissions: Permission) -> None:
    """Serve one client until standard input ends."""
    server = build_server(dispatcher, permissions)
    files: tuple[Any, ...] = ()
    if pipes := await _open_pipes():
        files = (pipes.read_lines(), pipes)
    try:
        async with stdio_server(*files) as (read_stream, write_stream):
            await server.run(read_stream, write_stream, server.create_initialization_options())
    except* BrokenResourceError, ConnectionError:
        _LOGGER.debug("A signal or the client closed the connection while a message was in transit")
