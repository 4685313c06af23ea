"""The system's clocks. Tests replace them to simulate downtime and clock changes."""

import sys
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Uptime:
    """A reading of a clock that cannot be set. Readings are comparable only if `boot_id` is equal."""

    boot_id: str
    seconds: float


class Clock:
    """The wall clock, and the time since boot."""

    def get_time(self) -> float:
        """Return the Unix time."""
        return time.time()

    def get_uptime(self) -> Uptime | None:
        """Return the time since boot including suspension, which only Linux provides."""
        if sys.platform != "linux":
            return None
        return Uptime(self._boot_id, time.clock_gettime(time.CLOCK_BOOTTIME))

    @cached_property
    def _boot_id(self) -> str:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
