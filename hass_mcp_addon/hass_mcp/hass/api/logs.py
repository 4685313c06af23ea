"""Home Assistant's log."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import Enum
from typing import TypedDict

from aiohttp import StreamReader

from hass_mcp.hass.api.base import ApiArea

TAIL_BYTES = 256 * 1024
"""The size of the log file's tail."""
TAIL_LINES = 2000
"""The length of the journal's tail."""
_MAX_JOURNAL_LINES = 50_000


class LogSource(Enum):
    """Where an installation serves its log. The value is the REST path."""

    FILE = ("error_log",)
    JOURNAL = ("core", "logs", "latest")
    """The Supervisor's journal, which only an add-on can request directly."""
    PROXIED_JOURNAL = ("hassio", "core", "logs", "latest")
    JOURNAL_OF_ALL_RUNS = ("core", "logs")
    """It still answers when the Supervisor cannot find the start of the latest run."""
    PROXIED_JOURNAL_OF_ALL_RUNS = ("hassio", "core", "logs")


class SystemLogEntry(TypedDict):
    """The fields of `system_log/list` that the server reads. `count` includes repeated messages."""

    name: str
    level: str
    message: list[str]
    count: int
    first_occurred: float


class LogsApi(ApiArea):
    """Home Assistant's log."""

    async def list_system_log(self) -> list[SystemLogEntry]:
        """Return the recent warnings and errors, one entry per source line."""
        entries: list[SystemLogEntry] = await self._transport.send_query("system_log/list")
        return entries

    @asynccontextmanager
    async def open_log(self, source: LogSource, *, tail_only: bool) -> AsyncIterator[StreamReader]:
        """Stream the log; with `tail_only`, the file's last `TAIL_BYTES` or the journal's `TAIL_LINES`."""
        # Compressing the log takes Home Assistant far longer than sending it.
        headers = {"Accept": "text/plain", "Accept-Encoding": "identity"}
        query = None
        if tail_only and source is LogSource.FILE:
            headers["Range"] = f"bytes=-{TAIL_BYTES}"
        elif tail_only:
            query = {"lines": TAIL_LINES}
        elif source in (LogSource.JOURNAL_OF_ALL_RUNS, LogSource.PROXIED_JOURNAL_OF_ALL_RUNS):
            query = {"lines": _MAX_JOURNAL_LINES}  # The default is 100.
        async with self._transport.open_download(
            source.value, query, headers, prefer_supervisor=True
        ) as response:
            yield response.content
