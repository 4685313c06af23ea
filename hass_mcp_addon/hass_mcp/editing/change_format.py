"""The content of a change file. Version 2 adds compressed steps and `metadata` to version 1."""

import base64
from pathlib import Path
from typing import Any
lazy from compression import zstd

import orjson

from addon_core.json_tree import JsonObject
from hass_mcp.editing.errors import StoreError
from hass_mcp.editing.models import Change, ConfigEdit

FORMAT_VERSION = 2

_MAX_UNCOMPRESSED_BYTES = 16 * 2**10


def serialize_change(change: Change) -> bytes:
    """Return the content of the file for `change`."""
    record: JsonObject = {
        "version": FORMAT_VERSION,
        "summary": change.summary,
        "undoes": change.undoes,
        "metadata": change.metadata,
    }
    steps = orjson.dumps(change.edits)
    if len(steps) <= _MAX_UNCOMPRESSED_BYTES:
        record["steps"] = orjson.Fragment(steps)
    else:
        record["steps_zstd"] = base64.b64encode(_compress_steps(steps)).decode()
    return orjson.dumps(record)


def read_change(change_id: str, path: Path, *, is_finished: bool) -> Change:
    """Return the change in `path`. Raise `StoreError` if the file is damaged or has a newer version."""
    record = read_json_object(path)
    if isinstance(record.get("version"), int) and record["version"] > FORMAT_VERSION:
        raise StoreError(f"{path.name} was written by a newer release. Update the server to use it.")
    try:
        edits = tuple(
            ConfigEdit(step["kind"], step["id"], step["before"], step["after"], step.get("metadata", {}))
            for step in _decode_steps(record)
        )
        metadata = record.get("metadata", {})
        change = Change(change_id, str(record["summary"]), edits, record["undoes"], is_finished, metadata)
    except KeyError, TypeError, ValueError, zstd.ZstdError:
        raise _make_damaged_error(path) from None
    if not edits or not all(map(_has_valid_types, edits)) or not isinstance(metadata, dict):
        raise _make_damaged_error(path)
    return change


def read_json_object(path: Path) -> JsonObject:
    """Return the JSON object in `path`, or raise `StoreError`."""
    try:
        content = orjson.loads(path.read_bytes())
    except OSError, ValueError:
        raise _make_damaged_error(path) from None
    if not isinstance(content, dict):
        raise _make_damaged_error(path)
    return content


def _compress_steps(steps: bytes) -> bytes:
    # Long-distance matching stores `after` as references to `before`, even megabytes apart.
    options: dict[int, int] = {
        zstd.CompressionParameter.compression_level: 1,
        zstd.CompressionParameter.enable_long_distance_matching: 1,
        zstd.CompressionParameter.checksum_flag: 1,
    }
    return zstd.compress(steps, options=options)


def _decode_steps(record: JsonObject) -> Any:
    if "steps_zstd" in record:
        return orjson.loads(zstd.decompress(base64.b64decode(record["steps_zstd"])))
    return record["steps"]


def _has_valid_types(edit: ConfigEdit) -> bool:
    has_valid_key = all(isinstance(part, str) for part in edit.key)
    has_valid_configs = all(isinstance(config, dict | None) for config in (edit.before, edit.after))
    return has_valid_key and has_valid_configs and isinstance(edit.metadata, dict)


def _make_damaged_error(path: Path) -> StoreError:
    return StoreError(f"The backup {path.name} is damaged and cannot be used. Select another backup.")
