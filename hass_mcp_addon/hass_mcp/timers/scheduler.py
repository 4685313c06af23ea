"""Run each timer when it expires, at most once."""

import asyncio
import logging
from dataclasses import replace
from zoneinfo import ZoneInfo

from addon_core.backoff import wait_for_event
from addon_core.errors import AddonError, OutcomeUnknownError
from addon_core.permissions import Permission
from hass_mcp.access.runtime import RuntimeData
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.restoration import RestorePoint
from hass_mcp.timers.durations import set_restore_points
from hass_mcp.timers.jobs import run_job
from hass_mcp.timers.models import Outcome, RestoreJob, RunResult, Timer, TimerFile, TimerStatus
from hass_mcp.timers.notifications import notify_failures, notify_store_error
from hass_mcp.timers.store import StoreError, TimerStore

_LOGGER = logging.getLogger(__name__)

MAX_LATENESS = 300
"""Seconds after which a start is missed. The end of a duration has no such limit."""
_POLL_INTERVAL = 1
"""Seconds. No event reports a change of the clock, or a timer that another server has added."""
_MAX_REPEAT_INTERVAL = 8 * 86_400
_INTERRUPTED = RunResult(Outcome.UNKNOWN, "The server stopped while the timer ran, so it was not sent again.")
_MISSED = RunResult(Outcome.MISSED, "The server or Home Assistant was not running at that time.")


class Scheduler:
    """Runs the timers of `store` while Home Assistant is connected, with at most `permissions`."""

    def __init__(self, store: TimerStore, runtime: RuntimeData, permissions: Permission) -> None:
        self._store = store
        self._runtime = runtime
        self._permissions = permissions
        self._running_ids: set[str] = set()
        self._reported_error = ""

    async def run_loop(self) -> None:
        """Start each timer that is due, until cancelled. A slow device does not delay other timers."""
        async with asyncio.TaskGroup() as tasks:
            while True:
                self._store.updated.clear()
                timeout = await self.start_due_timers(tasks)
                await wait_for_event(self._store.updated, timeout)

    async def start_due_timers(self, tasks: asyncio.TaskGroup) -> float:
        """Start the timers that are due in `tasks`, and return the seconds until the next check."""
        if not self._runtime.is_connected:
            return _POLL_INTERVAL
        client = self._runtime.create_offline_client(self._permissions)
        try:
            file = await self._store.read_file()
            for timer in file.timers.values():
                if timer.id not in self._running_ids and self._needs_processing(timer):
                    self._running_ids.add(timer.id)
                    tasks.create_task(self._process_timer(timer))
            await notify_failures(client, self._store, file)
        except AddonError as error:
            await self._report_error(error)
            return _POLL_INTERVAL
        delays = (timer.due_at - self._store.clock.get_time() for timer in file.timers.values())
        return min((delay for delay in delays if 0 < delay < _POLL_INTERVAL), default=_POLL_INTERVAL)

    def _get_permissions(self, timer: Timer) -> Permission:
        return self._permissions & timer.summary.access_level.permissions

    def _needs_processing(self, timer: Timer) -> bool:
        if timer.status is TimerStatus.WAITING:
            client = self._runtime.create_offline_client(self._get_permissions(timer))
            return len(_get_unavailable_points(client, timer)) < len(timer.summary.names)
        delay = timer.due_at - self._store.clock.get_time()
        is_clock_set_back = timer.recurrence is not None and delay > _MAX_REPEAT_INTERVAL
        return delay <= 0 or is_clock_set_back or timer.status is TimerStatus.RUNNING

    async def _report_error(self, error: AddonError) -> None:
        if isinstance(error, StoreError) and str(error) != self._reported_error:
            self._reported_error = str(error)
            _LOGGER.error("%s", error)
            await notify_store_error(self._runtime.create_offline_client(self._permissions), error)

    async def _process_timer(self, timer: Timer) -> None:
        try:
            with self._store.lock_timer(timer.id) as is_locked:
                if is_locked:
                    client = await self._runtime.create_scoped_client(self._get_permissions(timer))
                    await self._run_timer(client, timer)
        except AddonError as error:
            await self._report_error(error)
        finally:
            self._running_ids.discard(timer.id)

    async def _run_timer(self, client: ScopedClient, expired_timer: Timer) -> None:
        time_zone = client.time_zone
        timer = await self._store.update_file(lambda file: self._claim_timer(file, expired_timer, time_zone))
        if timer is None:
            return
        result = await self._run_job(client, timer)
        waiting_points: tuple[RestorePoint, ...] = ()
        if result and self._runtime.is_connected:
            waiting_points = _get_unavailable_points(client, timer)

        def finish_timer(file: TimerFile) -> None:
            stored_timer = file.timers.get(timer.id)
            if stored_timer is None:
                return
            if result is None:
                stored_timer.status = TimerStatus.PENDING
            elif waiting_points:
                file.add_record(
                    timer, RunResult(Outcome.FAILED, f"{result.reason} It will be restored later.")
                )
                set_restore_points(stored_timer, waiting_points)
                stored_timer.status = TimerStatus.WAITING
            else:
                self._end_occurrence(file, stored_timer, result, time_zone)

        await self._store.update_file(finish_timer)

    def _claim_timer(self, file: TimerFile, expired_timer: Timer, time_zone: ZoneInfo) -> Timer | None:
        """Mark the timer as running and return it, unless it has been handled, missed or interrupted."""
        timer = file.timers.get(expired_timer.id)
        if timer is None:
            return None
        now = self._store.clock.get_time()
        # Repeating a restoration is harmless, since it sends nothing to an entity that is restored.
        is_start = not isinstance(timer.job, RestoreJob)
        if is_start and timer.status is TimerStatus.RUNNING:
            self._end_occurrence(file, timer, _INTERRUPTED, time_zone)
            return None
        if timer.due_at > now and timer.status is TimerStatus.PENDING:
            if timer.recurrence and timer.due_at - now > _MAX_REPEAT_INTERVAL:
                timer.due_at = timer.recurrence.get_next_time(now, time_zone)
            return None
        if is_start and now - timer.due_at > MAX_LATENESS:
            self._end_occurrence(file, timer, _MISSED, time_zone)
            return None
        timer.status = TimerStatus.RUNNING
        return replace(timer)

    async def _run_job(self, client: ScopedClient, timer: Timer) -> RunResult | None:
        """Return `None` if the end of a duration must run again, because the connection was lost."""
        try:
            return await run_job(client, self._store, timer)
        except AddonError as error:
            if isinstance(timer.job, RestoreJob) and not self._runtime.is_connected:
                return None
            outcome = Outcome.UNKNOWN if isinstance(error, OutcomeUnknownError) else Outcome.FAILED
            return RunResult(outcome, str(error))
        except Exception:
            _LOGGER.exception("The timer %s failed", timer.id)
            return RunResult(Outcome.UNKNOWN, "The server failed unexpectedly; its log has the details.")

    def _end_occurrence(self, file: TimerFile, timer: Timer, result: RunResult, time_zone: ZoneInfo) -> None:
        _LOGGER.info("The timer %s ended: %s", timer.id, result.outcome)
        file.add_record(timer, result)
        if timer.recurrence is None:
            del file.timers[timer.id]
            return
        # After days of downtime, an occurrence that is only just due still runs.
        after = max(timer.due_at, self._store.clock.get_time() - MAX_LATENESS)
        timer.due_at = timer.recurrence.get_next_time(after, time_zone)
        timer.status = TimerStatus.PENDING


def _get_unavailable_points(client: ScopedClient, timer: Timer) -> tuple[RestorePoint, ...]:
    if not isinstance(timer.job, RestoreJob):
        return ()
    return tuple(
        point
        for point in timer.job.points
        if (entity := client.find_entity(point.entity_id)) and entity.state in ("unavailable", "unknown")
    )
