"""The timer file, which several servers may share."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

import orjson
from pydantic import TypeAdapter
lazy import filelock

from addon_core.atomic_file import write_private_file
from addon_core.errors import AddonError, InvalidInputError
from hass_mcp.hass.services import UnsupportedError
from hass_mcp.language.schedules import Schedule
from hass_mcp.timers.clock import Clock
from hass_mcp.timers.models import FORMAT_VERSION, Job, Timer, TimerFile, TimerSummary

_LOGGER = logging.getLogger(__name__)

MAX_TIMERS = 100
_LOCK_TIMEOUT = 10
_MAX_CLOCK_DRIFT = 1
"""Seconds by which `due_at` may differ from `due_uptime` before that counts as a clock change."""


class StoreError(AddonError):
    """The timer file cannot be read or written."""


class TimerStore:
    """Reads and atomically replaces `timers.json` in `directory`."""

    def __init__(self, directory: Path, clock: Clock, *, has_scheduler: bool) -> None:
        self.clock = clock
        self.updated = asyncio.Event()
        """Set after each update by this process."""
        self._directory = directory
        self._path = directory / "timers.json"
        self._has_scheduler = has_scheduler
        self._cached_file = TimerFile()
        self._cached_signature: tuple[int, ...] | None = None

    def require_scheduler(self) -> None:
        """Raise `UnsupportedError` if this process would not be there to run a timer."""
        if not self._has_scheduler:
            raise UnsupportedError(
                "Nothing was done: this server uses stdio and ends with its client, so a timer would not "
                "fire. Timers need the add-on or hass-mcp --http."
            )

    def create_timer(self, summary: TimerSummary, job: Job, schedule: Schedule) -> Timer:
        """Return a timer with a new id, without storing it."""
        due_uptime = None
        if schedule.is_delay and (uptime := self.clock.get_uptime()):
            due_uptime = replace(uptime, seconds=uptime.seconds + schedule.due_at - self.clock.get_time())
        timer_id = f"t{secrets.token_hex(4)}"
        return Timer(timer_id, summary, job, schedule.due_at, due_uptime, schedule.recurrence)

    async def add_timer(self, timer: Timer, *, is_limited: bool = True) -> None:
        """Store `timer`. Raises `InvalidInputError` if it `is_limited` and there are `MAX_TIMERS`."""

        def insert_timer(file: TimerFile) -> None:
            if is_limited and len(file.timers) >= MAX_TIMERS:
                raise InvalidInputError(
                    f"Nothing was done: there can be at most {MAX_TIMERS} timers. Cancel one first."
                )
            file.timers[timer.id] = timer

        await self.update_file(insert_timer)

    async def read_file(self) -> TimerFile:
        """Return the current content, which the caller must not modify. An unchanged file is not reread."""
        signature = self._get_signature()
        timers = self._cached_file.timers.values()
        if signature != self._cached_signature or any(map(self._get_clock_change, timers)):
            self._cached_file = await asyncio.to_thread(self._update_locked, lambda file: file)
            self._cached_signature = signature
        return self._cached_file

    async def update_file[T](self, modify: Callable[[TimerFile], T]) -> T:
        """Call `modify` in a thread while excluding all other writers, and store its changes."""
        result = await asyncio.to_thread(self._update_locked, modify)
        self._cached_signature = ()
        self.updated.set()
        return result

    @contextmanager
    def lock_timer(self, timer_id: str) -> Iterator[bool]:
        """Yield whether the caller may run the timer. The system releases the lock of a killed process."""
        lock = filelock.FileLock(self._get_lock_path(timer_id), mode=0o600)
        with self._translate_os_errors():
            self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                lock.acquire(blocking=False)
            except filelock.Timeout:
                _LOGGER.debug("The timer %s is already running", timer_id)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    def _get_lock_path(self, timer_id: str) -> Path:
        return self._directory / f".{timer_id}.lock"

    def _get_signature(self) -> tuple[int, ...] | None:
        with self._translate_os_errors():
            try:
                status = self._path.stat()
            except FileNotFoundError:
                return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def _get_clock_change(self, timer: Timer) -> float:
        """Return the seconds by which the wall clock was set since `timer.due_at` was computed."""
        uptime = timer.due_uptime and self.clock.get_uptime()
        if not (uptime and timer.due_uptime and uptime.boot_id == timer.due_uptime.boot_id):
            return 0
        change = self.clock.get_time() + timer.due_uptime.seconds - uptime.seconds - timer.due_at
        return change if abs(change) > _MAX_CLOCK_DRIFT else 0

    def _update_locked[T](self, modify: Callable[[TimerFile], T]) -> T:
        with self._translate_os_errors():
            self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            with filelock.FileLock(self._directory / ".lock", _LOCK_TIMEOUT, mode=0o600):
                file = self._load_file()
                old_content, old_ids = _get_adapter().dump_json(file), set(file.timers)
                for timer in file.timers.values():
                    timer.due_at += self._get_clock_change(timer)
                result = modify(file)
                if (content := _get_adapter().dump_json(file)) != old_content:
                    write_private_file(self._path, content)
                for timer_id in old_ids - file.timers.keys():
                    self._get_lock_path(timer_id).unlink(missing_ok=True)
                return result

    def _load_file(self) -> TimerFile:
        try:
            payload = orjson.loads(self._path.read_bytes())
            if payload["version"] != FORMAT_VERSION:
                raise StoreError(
                    f"{self._path} has format version {payload['version']}, and this server reads only "
                    f"version {FORMAT_VERSION}. Update the server."
                )
            return _get_adapter().validate_python(payload)
        except FileNotFoundError:
            return TimerFile()
        except ValueError, LookupError, TypeError:
            # Users of the add-on cannot delete the file, so refusing it would disable timers permanently.
            backup_path = self._path.with_suffix(f".corrupt-{int(self.clock.get_time())}")
            self._path.rename(backup_path)
            raise StoreError(
                f"The timer file is corrupt, so its timers will not run. It was moved to {backup_path}."
            ) from None

    @contextmanager
    def _translate_os_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"Timers cannot be stored in DATA_DIR: {error}") from None


@cache
def _get_adapter() -> TypeAdapter[TimerFile]:
    return TypeAdapter(TimerFile)
