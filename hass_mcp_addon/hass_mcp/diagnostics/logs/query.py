"""Build a page of Home Assistant's log with counts by level and integration."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.diagnostics.logs.filters import compile_log_filter
from hass_mcp.diagnostics.logs.formatter import format_record, join_records
from hass_mcp.diagnostics.logs.parser import LogParser, LogRecord
from hass_mcp.diagnostics.logs.source import read_log
from hass_mcp.serialization.pagination import paginate

_DEFAULT_RECORDS = 100
_MAX_RECORDS = 500
_MAX_OFFSET = 2000
_DEDUPLICATION_WINDOW = 200
"""A repeated record is still merged after this many other distinct records."""
_MAX_TEXT_BYTES = 27_000
_MAX_INTEGRATIONS = 20
_MAX_LOGGER_BYTES = 100
_INTEGRATION_LOGGER = re.compile(r"(?:homeassistant\.components|custom_components)\.(\w+).*")


async def query_log(
    client: ScopedClient, filter_arguments: dict[str, str | None], lines: int | None, offset: int
) -> JsonObject:
    """Return the newest records that match `filter_arguments`, the arguments of `compile_log_filter`.

    With `lines` from 1 to `_MAX_RECORDS`, the counts cover only the returned records, so the log's tail
    usually suffices. Otherwise they cover the whole log.
    """
    if not 0 <= offset <= _MAX_OFFSET:
        raise InvalidInputError(
            f"offset must be between 0 and {_MAX_OFFSET}. Got {offset}. Use a filter to reach older records."
        )
    limit, is_tail_query = _resolve_limit(lines)
    # One extra record shows whether there is a next page.
    max_records = offset + max(limit + 1, _DEDUPLICATION_WINDOW)
    required_records = offset + limit + 1 if is_tail_query else None
    log_filter = compile_log_filter(**filter_arguments)
    if filter_arguments.get("search_term"):
        log_filter = replace(log_filter, redact_text=partial(_redact_record_text, client))
    create_parser = partial(LogParser, log_filter, max_records)
    parser, is_complete = await read_log(client, create_parser, required_records)

    records = list(reversed(parser.records.values()))
    format_redacted = partial(format_record, redact_secrets=client.redact_secrets)
    page = paginate("texts", records, format_redacted, offset=offset, limit=limit, max_bytes=_MAX_TEXT_BYTES)
    log_text = join_records(reversed(page["texts"]))
    if is_tail_query:
        level_counts, logger_counts = _count_records(records[offset : offset + page["count"]])
    else:
        level_counts, logger_counts = parser.level_counts, parser.logger_counts
    arguments = filter_arguments | {"lines": lines}
    reply = {
        "log_text": log_text,
        "error_count": level_counts[b"ERROR"] + level_counts[b"CRITICAL"],
        "warning_count": level_counts[b"WARNING"],
        "integration_mentions": _count_by_integration(logger_counts),
        "total_lines": log_text.count("\n") + 1 if log_text else 0,
        "filters_applied": {name: value for name, value in arguments.items() if value is not None},
    }
    if is_complete:
        reply["total"] = parser.level_counts.total()
    if "next_offset" in page:
        reply["next_offset"] = page["next_offset"]
        count_scope = "these only; leave out lines to count all" if is_tail_query else "the whole log"
        reply["note"] = f"Older records match too. The counts are of {count_scope}."
    return reply


def _redact_record_text(client: ScopedClient, text: bytes) -> bytes:
    redacted_text: str = client.redact_secrets(text.decode(errors="replace"))
    return redacted_text.encode()


def _resolve_limit(lines: int | None) -> tuple[int, bool]:
    """Return the page size, and whether `lines` selects only the log's tail."""
    if lines is None:
        return _DEFAULT_RECORDS, False
    if 0 < lines <= _MAX_RECORDS:
        return lines, True
    return _MAX_RECORDS, False


def _count_records(records: list[LogRecord]) -> tuple[Counter[bytes], Counter[bytes]]:
    """Return the counts by level and by logger, including repeats."""
    level_counts: Counter[bytes] = Counter()
    logger_counts: Counter[bytes] = Counter()
    for record in records:
        level_counts[record.level] += record.count
        logger_counts[record.logger] += record.count
    return level_counts, logger_counts


def _count_by_integration(logger_counts: Counter[bytes]) -> dict[str, int]:
    """Return the highest counts. A logger that belongs to no integration is listed under its own name."""
    integration_counts: Counter[str] = Counter()
    for logger, count in logger_counts.items():
        if logger:
            logger_name = logger[:_MAX_LOGGER_BYTES].decode(errors="replace")
            integration_counts[_INTEGRATION_LOGGER.sub(r"\1", logger_name)] += count
    return dict(integration_counts.most_common(_MAX_INTEGRATIONS))
