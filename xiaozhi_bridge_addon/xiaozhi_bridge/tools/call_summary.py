"""What a call asked for and what really happened, as structured data that the panel translates."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from addon_core.errors import AddonError
from addon_core.json_tree import JsonObject, iter_strings
from xiaozhi_bridge.responses.pagination import Reply

MAX_DEVICES = 8
_MAX_TEXT_LENGTH = 80
_SUCCESS_OUTCOMES = frozenset({"changed", "already", "sent", "planned"})
_MORE_NAMES_PATTERN = re.compile(r"and \d+ more$")
"""The English end of a shortened `left_alone` list, which the panel cannot translate."""
_TARGET_KEYS = ("floor", "area", "name", "player", "entity_id", "query")
_VALUE_KEYS = ("value", "brightness", "position", "temperature")


@dataclass(frozen=True, slots=True)
class DeviceSummary:
    """One entity of a reply. `outcome` is empty for a candidate, and `service` is set only by a dry run."""

    name: str
    area: str
    outcome: str
    service: str


@dataclass(frozen=True, slots=True)
class CallSummary:
    """One call. `outcome` is `ok`, a qualified success such as `sent`, or an error code."""

    tool_name: str
    action: str
    target: str
    value: str
    outcome: str
    devices: tuple[DeviceSummary, ...]
    omitted_count: int
    candidates: tuple[DeviceSummary, ...]
    skipped_names: tuple[str, ...]


def summarize_call(
    tool_name: str, arguments: JsonObject, reply: Reply, redact: Callable[[str], str] = str
) -> CallSummary:
    """Summarize a call of any server. `arguments` must be redacted; `redact` is applied to each text."""

    def format_text(value: Any) -> str:
        if isinstance(value, int | float):
            return str(value)
        return redact(", ".join(iter_strings(value)))[:_MAX_TEXT_LENGTH]

    def summarize_devices(rows: list[JsonObject]) -> tuple[DeviceSummary, ...]:
        return tuple(
            DeviceSummary(*(format_text(row.get(key)) for key in ("name", "area", "outcome", "services")))
            for row in rows[:MAX_DEVICES]
        )

    result = reply.get("result") if reply["ok"] else reply
    if not isinstance(result, dict):
        result = {}
    rows = [row for row in _get_rows(result, "entities", "affected_entities") if "outcome" in row]
    total = result.get("total")
    if not rows or not isinstance(total, int):
        total = len(rows)
    devices = summarize_devices(rows)
    skipped_names = [_MORE_NAMES_PATTERN.sub("…", name) for name in iter_strings(result.get("left_alone"))]
    return CallSummary(
        tool_name=format_text(tool_name),
        action=format_text(arguments.get("action") or arguments.get("service")),
        target=" ".join(filter(None, (format_text(arguments.get(key)) for key in _TARGET_KEYS))),
        value=format_text(next((arguments[key] for key in _VALUE_KEYS if key in arguments), None)),
        outcome=format_text(_get_outcome(reply, result, rows)),
        devices=devices,
        omitted_count=total - len(devices),
        candidates=summarize_devices(_get_rows(result, "candidates")),
        skipped_names=tuple(map(format_text, skipped_names[:MAX_DEVICES])),
    )


def _get_rows(result: JsonObject, *keys: str) -> list[JsonObject]:
    lists = (result[key] for key in keys if isinstance(result.get(key), list))
    return [row for rows in lists for row in rows if isinstance(row, dict) and "name" in row]


def _get_outcome(reply: Reply, result: JsonObject, rows: list[JsonObject]) -> str:
    """Return the least certain outcome, so that `ok` means that every device confirmed its state."""
    outcomes = {str(row["outcome"]) for row in rows}
    if isinstance(result.get("outcomes"), dict):
        outcomes.update(result["outcomes"])  # It also counts the rows that the server omitted.
    failures = outcomes - _SUCCESS_OUTCOMES
    if result.get("partial") is True or (failures and failures != outcomes):
        return "partial"
    if failures == {"unavailable"}:
        return "device_unavailable"
    if not reply["ok"]:
        return str(reply.get("code", AddonError.code))
    if failures:
        return min(failures)
    if result.get("dry_run") is True:
        return "planned"
    if "sent" in outcomes:
        return "sent"
    if "timer" in result and not outcomes:
        return "scheduled"
    return "already" if outcomes == {"already"} else "ok"
