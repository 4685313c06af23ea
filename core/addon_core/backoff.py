"""Compute retry delays, and wait for an event with a timeout."""

import asyncio
import random
from contextlib import suppress

_MIN_JITTER_FACTOR = 0.75


class Backoff:
    """Exponential backoff with jitter, from `initial_delay` up to `max_delay` seconds."""

    def __init__(self, initial_delay: float, max_delay: float) -> None:
        self._initial_delay = initial_delay
        self._max_delay = max_delay
        self._next_delay = initial_delay

    def get_next_delay(self) -> float:
        """Return the seconds to wait before the next attempt, and double the following delay."""
        delay = self._next_delay
        self._next_delay = min(delay * 2, self._max_delay)
        return delay * random.uniform(_MIN_JITTER_FACTOR, 1)

    def reset(self) -> None:
        """Return to `initial_delay`. Call it only after a stable connection: a peer may accept and close."""
        self._next_delay = self._initial_delay


async def wait_for_event(event: asyncio.Event, timeout: float) -> None:
    """Wait until `event` is set or `timeout` seconds elapse."""
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            await event.wait()
