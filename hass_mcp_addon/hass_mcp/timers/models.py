"""The content of the timer file. Changing a field here or in a nested class needs a new `FORMAT_VERSION`."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from addon_core.json_tree import JsonObject
from addon_core.permissions import AccessLevel
from hass_mcp.actions.action_plan import ActionPlan
from hass_mcp.actions.restoration import RestorePoint
from hass_mcp.language.schedules import Recurrence
from hass_mcp.matching.models import MatchConstraints
from hass_mcp.timers.clock import Uptime

FORMAT_VERSION = 1
MAX_RECORDS = 20


@dataclass(frozen=True, slots=True)
class ControlRequest:
    """The arguments of `control`, apart from its times."""

    action: str
    constraints: MatchConstraints
    value: str | None = None
    data: JsonObject | None = None
    exclude: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ControlJob:
    """Perform `request` on the entities of `plan`, for `duration` seconds if that is set."""

    request: ControlRequest
    plan: ActionPlan
    duration: float | None = None
    kind: Literal["control"] = "control"


@dataclass(frozen=True, slots=True)
class RestoreJob:
    """End a duration."""

    points: tuple[RestorePoint, ...]
    kind: Literal["restore"] = "restore"


@dataclass(frozen=True, slots=True)
class AnnouncementJob:
    """Speak `message` on the timer's entities."""

    message: str
    kind: Literal["announce"] = "announce"


type Job = ControlJob | RestoreJob | AnnouncementJob


class TimerStatus(StrEnum):
    """What a stored timer is doing."""

    PENDING = "pending"
    RUNNING = "running"
    """Stored before anything is sent. If no server holds the timer's lock, the run was interrupted."""
    WAITING = "waiting"
    """The end of a duration is due, but its entities are unavailable."""


class Outcome(StrEnum):
    """How a timer, or one occurrence of a repeat, ended."""

    DONE = "done"
    UNCONFIRMED = "unconfirmed"
    SKIPPED = "skipped"
    CANCELLED = "cancelled"
    MISSED = "missed"
    FAILED = "failed"
    UNKNOWN = "unknown"

    @property
    def is_failure(self) -> bool:
        """Whether the user must be notified."""
        return self in (Outcome.MISSED, Outcome.FAILED, Outcome.UNKNOWN)


class RunResult(NamedTuple):
    """An outcome and its cause."""

    outcome: Outcome
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class TimerSummary:
    """What a reply or a notification says about a timer."""

    action: str
    names: dict[str, str]
    """By entity id."""
    access_level: AccessLevel
    """The level of the caller who created it."""
    value: str | None = None


@dataclass(slots=True)
class Timer:
    """A job and its next expiry."""

    id: str
    summary: TimerSummary
    job: Job
    due_at: float
    due_uptime: Uptime | None = None
    """For a delay or a duration: the same instant on the clock that cannot be set."""
    recurrence: Recurrence | None = None
    status: TimerStatus = TimerStatus.PENDING


@dataclass(slots=True)
class TimerRecord:
    """The end of a timer, or of one occurrence of a repeat."""

    timer_id: str
    summary: TimerSummary
    due_at: float
    outcome: Outcome
    reason: str | None
    needs_notification: bool


@dataclass(slots=True)
class TimerFile:
    """All timers by id, and the latest records, newest first."""

    version: int = FORMAT_VERSION
    timers: dict[str, Timer] = field(default_factory=dict)
    records: list[TimerRecord] = field(default_factory=list)

    def add_record(self, timer: Timer, result: RunResult) -> None:
        """Record `result` for the current expiry of `timer`."""
        record = TimerRecord(timer.id, timer.summary, timer.due_at, *result, result.outcome.is_failure)
        self.records = [record, *self.records][:MAX_RECORDS]
