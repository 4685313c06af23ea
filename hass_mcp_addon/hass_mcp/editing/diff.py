"""Format edits as a unified diff of their YAML."""

import asyncio
from collections.abc import Sequence
from typing import Any
lazy import difflib

lazy import yaml

from addon_core.json_tree import JsonObject
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.editing.models import ConfigEdit

# Lazy, because a handler imports this module through `revisions`.
lazy from hass_mcp.editing.handlers import HANDLERS

_CONTEXT_LINES = 2
_LINE_WIDTH = 1000
_MAX_SHORT_DIFF_LENGTH = 4000


def format_diff(client: ScopedClient, edits: Sequence[ConfigEdit]) -> str:
    """Return the diff of `edits`. Secrets are redacted first, while their keys still identify them."""
    lines: list[str] = []
    for edit in edits:
        before = _format_lines(client, edit.kind, edit.before)
        after = _format_lines(client, edit.kind, edit.after)
        if before != after:
            lines += difflib.unified_diff(before, after, str(edit), str(edit), n=_CONTEXT_LINES, lineterm="")
        elif edit.before != edit.after:
            lines += [f"--- {edit}", f"+++ {edit}", " (only a hidden value changed)"]
    return "\n".join(lines)


async def format_diff_in_thread(client: ScopedClient, edits: Sequence[ConfigEdit]) -> str:
    """Run `format_diff` off the event loop: a large dashboard takes seconds."""
    return await asyncio.to_thread(format_diff, client, edits)


def truncate_diff(diff: str, hint: str) -> str:
    """Return `diff`, or its beginning and `hint` if it is long."""
    if len(diff) <= _MAX_SHORT_DIFF_LENGTH:
        return diff
    return f"{diff[:_MAX_SHORT_DIFF_LENGTH]}\n… (truncated; {hint})"


def _format_lines(client: ScopedClient, kind: str, config: JsonObject | None) -> list[str]:
    if kind in HANDLERS and (lines := HANDLERS[kind].format_lines(client, config)) is not None:
        return lines
    return _dump_yaml_lines(client.redact_secrets(config, echoed=client.caller_input))


def _dump_yaml_lines(value: Any) -> list[str]:
    if value is None:
        return []
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    text = yaml.dump(value, Dumper=dumper, allow_unicode=True, sort_keys=False, width=_LINE_WIDTH)
    return text.splitlines()
