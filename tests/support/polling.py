"""Poll for a condition instead of sleeping."""

import asyncio
import inspect
import time


async def wait_until(check, timeout=10, interval=0.02):
    """Call `check` (plain or async) until it returns a truthy value, and return that value.

    An `AssertionError` causes a retry. The last one is raised after `timeout` seconds.
    """
    deadline = time.monotonic() + timeout
    while True:
        try:
            result = check()
            if inspect.isawaitable(result):
                result = await result
            assert result, f"still {result!r} after {timeout} s"
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(interval)
        else:
            return result
