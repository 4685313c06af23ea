"""Bound the time and the memory that a stalled upload or an unread event stream can take."""

import asyncio
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from anyio import CancelScope
from starlette.datastructures import QueryParams
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOGGER = logging.getLogger(__name__)

UPLOAD_TIMEOUT = 60
"""Seconds in which a request's whole body must arrive."""
MAX_BUFFERED_BYTES = 12 * 2**20
"""The total size of the large bodies of all requests in progress."""
MAX_SMALL_BODY_BYTES = 64 * 2**10
"""A body up to this size is always accepted, so that stalled uploads cannot block other calls."""
SEND_TIMEOUT = 30
"""Seconds for which a client may leave its event stream unread once the socket's buffers are full."""

_SESSION_ID_PATTERN = re.compile(rb"[?&]session_id=(\w+)")


class _UploadRefusedError(Exception):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.response = PlainTextResponse(message, status, {"Connection": "close"})


class UploadLimitMiddleware:
    """Refuses a body that is too slow or exceeds the shared budget. `app` must read it before it responds."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._buffered_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] == "GET":
            await self._app(scope, receive, send)
            return
        deadline = None
        body_bytes = reserved_bytes = 0
        is_complete = False

        async def receive_within_limits() -> Message:
            nonlocal deadline, body_bytes, reserved_bytes, is_complete
            if is_complete:
                return await receive()
            deadline = deadline or asyncio.get_running_loop().time() + UPLOAD_TIMEOUT
            message = await _receive_before(receive, deadline)
            is_complete = not message.get("more_body")
            body_bytes += len(message.get("body", b""))
            if body_bytes > MAX_SMALL_BODY_BYTES:
                self._reserve_bytes(body_bytes - reserved_bytes)
                reserved_bytes = body_bytes
            return message

        try:
            await self._app(scope, receive_within_limits, send)
        except _UploadRefusedError as error:
            await error.response(scope, receive, send)
        finally:
            self._buffered_bytes -= reserved_bytes

    def _reserve_bytes(self, byte_count: int) -> None:
        if self._buffered_bytes + byte_count > MAX_BUFFERED_BYTES:
            raise _UploadRefusedError(
                "Too many large requests are in progress. Nothing was done; retry.", 429
            )
        self._buffered_bytes += byte_count


async def _receive_before(receive: Receive, deadline: float) -> Message:
    try:
        async with asyncio.timeout_at(deadline):
            return await receive()
    except TimeoutError:
        raise _UploadRefusedError(
            f"The request body did not arrive within {UPLOAD_TIMEOUT} s.", 408
        ) from None


class SseBackpressure:
    """Holds back a session's requests while its stream is unread, and ends it after `SEND_TIMEOUT`."""

    def __init__(self) -> None:
        self._send_locks: dict[str, asyncio.Lock] = {}

    async def wait_until_writable(self, scope: Scope) -> None:
        """Wait until the session that the request `scope` posts to has no blocked write."""
        session_id = QueryParams(scope["query_string"]).get("session_id", "")
        if send_lock := self._send_locks.get(session_id):
            async with send_lock:
                pass

    @contextmanager
    def monitor_stream(self, send: Send) -> Iterator[Send]:
        """Yield the `send` of one event stream. The block is cancelled if a write times out."""
        send_lock = asyncio.Lock()
        session_id = ""

        async def send_with_timeout(message: Message) -> None:
            nonlocal session_id
            # The stream's first event is the URL to which the client posts.
            if not session_id and (match := _SESSION_ID_PATTERN.search(message.get("body", b""))):
                session_id = match[1].decode()
                self._send_locks[session_id] = send_lock
            try:
                async with send_lock, asyncio.timeout(SEND_TIMEOUT):
                    await send(message)
            except TimeoutError:
                _LOGGER.warning("Closed an SSE session whose client read nothing for %s s", SEND_TIMEOUT)
                cancel_scope.cancel()

        with CancelScope() as cancel_scope:
            try:
                yield send_with_timeout
            finally:
                self._send_locks.pop(session_id, None)
