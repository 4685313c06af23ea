"""An in-memory log of each speaker's recent tool calls, with codes and secrets redacted."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

from addon_core.errors import AddonError
from addon_core.json_tree import JsonObject, dump_json
from xiaozhi_bridge.responses.pagination import Reply
from xiaozhi_bridge.responses.redaction import redact_free_text
from xiaozhi_bridge.tools.call_summary import CallSummary, summarize_call

MAX_RECORDS = 100
_MAX_TOOL_NAME_LENGTH = 80
_MAX_ARGUMENTS_LENGTH = 400
_MAX_ERROR_CODE_LENGTH = 40


@dataclass(frozen=True)
class CallRecord:
    """One tool call. `time` is its start, and `error_code` is None on success."""

    time: datetime
    endpoint_name: str
    tool_name: str
    arguments_json: str
    error_code: str | None
    duration_ms: float
    summary: CallSummary

    @property
    def ok(self) -> bool:
        """Whether the reply reported no error."""
        return self.error_code is None


def get_error_code(reply: Reply) -> str | None:
    """Return the error code of `reply`, or None on success."""
    if reply["ok"]:
        return None
    return str(reply.get("code", AddonError.code))[:_MAX_ERROR_CODE_LENGTH]


class CallLog:
    """Holds the last `MAX_RECORDS` calls of each endpoint, so that a busy speaker displaces no other."""

    def __init__(self, redact: Callable[[str], str]) -> None:
        self._redact = redact
        self._records: dict[str, deque[CallRecord]] = defaultdict(lambda: deque(maxlen=MAX_RECORDS))

    def create_record(
        self, endpoint_name: str, tool_name: str, request: JsonObject, reply: Reply, started_at: datetime
    ) -> CallRecord:
        """Return the record of a call that ends now. `request` must have passed `RequestRedactor`."""
        tool_name = redact_free_text(self._redact(tool_name[:_MAX_TOOL_NAME_LENGTH]))
        executed_name, arguments = tool_name, request
        if tool_name == "ha_execute":
            executed_name, arguments = request["tool_name"], request["arguments"]
        if not isinstance(arguments, dict):
            arguments = {}
        return CallRecord(
            time=started_at,
            endpoint_name=endpoint_name,
            tool_name=tool_name,
            arguments_json=self._redact(dump_json(request))[:_MAX_ARGUMENTS_LENGTH],
            error_code=get_error_code(reply),
            duration_ms=max(0, (datetime.now(started_at.tzinfo) - started_at).total_seconds() * 1000),
            summary=summarize_call(executed_name, arguments, reply, self._redact),
        )

    def add_record(self, record: CallRecord) -> None:
        """Store `record` as the newest of its endpoint."""
        self._records[record.endpoint_name].append(record)

    def replace_record(self, old_record: CallRecord, new_record: CallRecord) -> None:
        """Replace `old_record`, unless newer records have displaced it."""
        records = self._records[old_record.endpoint_name]
        if old_record in records:
            records[records.index(old_record)] = new_record

    def __iter__(self) -> Iterator[CallRecord]:
        """Iterate over the records of all endpoints, newest first."""
        records = [*reversed(records) for records in self._records.values()]
        return iter(sorted(records, key=lambda record: record.time, reverse=True))
