"""Stream Home Assistant's log from the source that this installation provides."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from addon_core.errors import NotFoundError
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.diagnostics.logs.parser import BLOCK_BYTES, LogParser
from hass_mcp.hass.api.logs import TAIL_BYTES, TAIL_LINES, LogSource
from hass_mcp.hass.errors import RequestRejectedError


class ParsedLog(NamedTuple):
    """A parser that has consumed the log or its tail."""

    parser: LogParser
    is_complete: bool
    """Whether the parser has certainly seen the whole log."""


async def read_log(
    client: ScopedClient, create_parser: Callable[[], LogParser], required_records: int | None
) -> ParsedLog:
    """Parse only the log's tail if it has `required_records` matching records, else the whole log."""
    failures = []
    for source in _select_sources(client):
        try:
            return await _read_source(client, source, create_parser, required_records)
        except RequestRejectedError as error:
            if error.reason == "http_416":  # The response to a range request for an empty file.
                return ParsedLog(create_parser(), is_complete=True)
            if error.reason != "http_404":
                failures.append(error)
    if failures:
        raise failures[-1]
    raise NotFoundError("This Home Assistant provides no log: it has no log file and no Supervisor journal.")


def _select_sources(client: ScopedClient) -> list[LogSource]:
    if client.has_supervisor:
        return [LogSource.JOURNAL, LogSource.JOURNAL_OF_ALL_RUNS]
    return [LogSource.FILE, LogSource.PROXIED_JOURNAL, LogSource.PROXIED_JOURNAL_OF_ALL_RUNS]


async def _read_source(
    client: ScopedClient,
    source: LogSource,
    create_parser: Callable[[], LogParser],
    required_records: int | None,
) -> ParsedLog:
    if required_records:
        tail = await _parse_stream(client, source, create_parser(), tail_only=True)
        if tail.is_complete or len(tail.parser.records) >= required_records:
            return tail
    return await _parse_stream(client, source, create_parser(), tail_only=False)


async def _parse_stream(
    client: ScopedClient, source: LogSource, parser: LogParser, *, tail_only: bool
) -> ParsedLog:
    block = bytearray()
    is_single_block = True
    async with client.api.logs.open_log(source, tail_only=tail_only) as stream:
        async for chunk in stream.iter_chunked(BLOCK_BYTES):
            block += chunk
            if len(block) >= BLOCK_BYTES:
                parser.feed_data(bytes(block))
                block.clear()
                is_single_block = False
                await asyncio.sleep(0)  # Reading buffered data does not yield to the event loop.
    parser.feed_data(bytes(block), is_final=True)
    is_complete = not tail_only or (is_single_block and not _reaches_tail_limit(source, block))
    return ParsedLog(parser, is_complete)


def _reaches_tail_limit(source: LogSource, tail: bytearray) -> bool:
    if source is LogSource.FILE:
        return len(tail) >= TAIL_BYTES
    return tail.count(b"\n") >= TAIL_LINES
