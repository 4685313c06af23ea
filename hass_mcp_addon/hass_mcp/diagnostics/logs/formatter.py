"""Format log records as compact text for a model. No I/O."""

import re
from collections.abc import Callable, Iterable

from hass_mcp.diagnostics.logs.filters import COMPONENT_LOGGER_PREFIX, SHORT_LOGGER_PREFIX
from hass_mcp.diagnostics.logs.parser import LogRecord

_RETAINED_END_LENGTH = 2000
"""Characters retained from each end of a long record."""
_FRACTIONAL_SECONDS = re.compile(r"[.,]\d+")
_TIMESTAMP = re.compile(r"(?P<date>\d{4}-\d\d-\d\d) (?P<time>\d\d:\d\d:\d\d)(?P<utc_offset>\S*)")
_TRACEBACK_CARETS = re.compile(r"\n +[~^]+$", re.MULTILINE)


def format_record(record: LogRecord, redact_secrets: Callable[[str], str]) -> str:
    """Return the record's timestamp, level, text and repeat count. A long text loses its middle."""
    # Redacted first: a secret that truncation has split would no longer be recognized.
    text = redact_secrets(_TRACEBACK_CARETS.sub("", record.text.decode(errors="replace")))
    if text.startswith(COMPONENT_LOGGER_PREFIX):
        text = SHORT_LOGGER_PREFIX + text.removeprefix(COMPONENT_LOGGER_PREFIX)
    text = f"{_format_timestamp(record.timestamp)} {record.level.decode()} {text}".strip()
    if len(text) > 2 * _RETAINED_END_LENGTH:
        head, remainder = text[:_RETAINED_END_LENGTH], text[_RETAINED_END_LENGTH:]
        text = f"{head}\n[... shortened ...]\n{remainder[-_RETAINED_END_LENGTH:]}"
    if record.count > 1:
        first_line, newline, other_lines = text.partition("\n")
        first_timestamp = _format_timestamp(record.first_timestamp)
        text = f"{first_line} [{record.count} times since {first_timestamp}]{newline}{other_lines}"
    return text


def join_records(formatted_records: Iterable[str]) -> str:
    """Join records, omitting the date and UTC offset where they equal those of the previous record."""
    lines = []
    previous_date_and_offset = None
    for text in formatted_records:
        match = _TIMESTAMP.match(text)
        date_and_offset = match.group("date", "utc_offset") if match else None
        if match and date_and_offset == previous_date_and_offset:
            lines.append(match["time"] + text[match.end() :])
        else:
            lines.append(text)
        previous_date_and_offset = date_and_offset
    return "\n".join(lines)


def _format_timestamp(timestamp: bytes) -> str:
    return _FRACTIONAL_SECONDS.sub("", timestamp.decode(errors="replace"))
