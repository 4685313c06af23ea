"""Track tool calls that exceed `RESPONSE_TIMEOUT`. Each runs once, and its result is cached for polling."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from addon_core.errors import AddonError, UnavailableError
from addon_core.pagination import TtlCache, generate_cache_key
from xiaozhi_bridge.responses.pagination import MAX_CACHE_BYTES, Reply, build_continuation

RESPONSE_TIMEOUT = 9
MAX_RUNNING_CALLS = 128
CURSOR_PREFIX = "run-"


class StillRunningError(AddonError):
    """The call has not finished within `RESPONSE_TIMEOUT` seconds."""

    code = "still_running"


class BackgroundCalls:
    """Runs each call in its own task, so that it continues after a timeout or a disconnect."""

    def __init__(self) -> None:
        self._tasks_by_cursor: dict[str, asyncio.Task[Reply]] = {}
        self._timed_out_keys_by_cursor: dict[str, str] = {}
        self._results = TtlCache(max_bytes=MAX_CACHE_BYTES)

    async def run_call(self, call_key: str, execute: Callable[[], Coroutine[Any, Any, Reply]]) -> Reply:
        """Run `execute`, or join the timed-out call with the same `call_key`, since models often retry."""
        for cursor, timed_out_key in self._timed_out_keys_by_cursor.items():
            if timed_out_key == call_key:
                return await self.wait_for_result(cursor)
        if len(self._tasks_by_cursor) >= MAX_RUNNING_CALLS:
            raise UnavailableError(
                f"Too many calls are still running (limit {MAX_RUNNING_CALLS}), so nothing was done. "
                "Try again later."
            )
        cursor = CURSOR_PREFIX + generate_cache_key()
        task = self._tasks_by_cursor[cursor] = asyncio.create_task(execute())
        task.add_done_callback(lambda _: self._finish_call(cursor))
        try:
            return await self.wait_for_result(cursor)
        except StillRunningError:
            self._timed_out_keys_by_cursor[cursor] = call_key
            raise

    async def wait_for_result(self, cursor: str) -> Reply:
        """Return the result for `cursor`, or raise `StillRunningError` after `RESPONSE_TIMEOUT` seconds."""
        task = self._tasks_by_cursor.get(cursor)
        if task is None:
            cached_reply: Reply = self._results.get(cursor)
            return cached_reply
        await asyncio.wait([task], timeout=RESPONSE_TIMEOUT)
        if task.done():
            return task.result()
        raise StillRunningError(
            "The call is still running, which is not a failure. Do not send it again. "
            "Tell the user so, or wait for the result with next.",
            next=build_continuation(cursor),
        )

    def add_result_listener(self, cursor: str, listener: Callable[[Reply], None]) -> None:
        """Call `listener` with the result of the call at `cursor` when it ends, if it is still running."""

        def notify_listener(task: asyncio.Task[Reply]) -> None:
            if not task.cancelled():
                listener(task.result())

        if task := self._tasks_by_cursor.get(cursor):
            task.add_done_callback(notify_listener)

    def _finish_call(self, cursor: str) -> None:
        task = self._tasks_by_cursor.pop(cursor)
        timed_out = self._timed_out_keys_by_cursor.pop(cursor, None) is not None
        if not timed_out or task.cancelled() or task.exception():
            return
        reply = task.result()
        if not self._results.put(reply, cursor):
            self._results.put({"ok": reply["ok"], "cut": "The result was too large to cache."}, cursor)
