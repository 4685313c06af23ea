"""Store each change as one private JSON file with every edited item before and after."""

import asyncio
import copy
import os
import re
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

lazy import filelock

from addon_core.atomic_file import write_private_file
from addon_core.errors import NotFoundError, UnavailableError
from addon_core.json_tree import JsonObject
from hass_mcp.access.caller import Caller, get_current_caller
from hass_mcp.editing.change_format import read_change, read_json_object, serialize_change
from hass_mcp.editing.change_ids import (
    CHANGE_ID,
    TIMESTAMP_PATTERN,
    get_sort_key,
    get_tag,
    is_single_item_change,
    make_change_id,
    make_item_tag,
)
from hass_mcp.editing.errors import StoreError
from hass_mcp.editing.known_versions import KnownVersions
from hass_mcp.editing.models import Change, ConfigEdit

MAX_CHANGES_PER_ITEM = 100
MIN_CHANGES_PER_ITEM = 5
MAX_BYTES_PER_ITEM = 50 * 2**20
MAX_TOTAL_BYTES = 500 * 2**20
LOCK_TIMEOUT = 30

_LOCK_POLL_INTERVAL = 0.005
_FILE_NAME = re.compile(rf"change_(?P<id>{CHANGE_ID.pattern})(?P<unfinished>\.unfinished)?\.json", re.ASCII)


def get_file_name(change_id: str, *, is_finished: bool) -> str:
    """Return the name of a change's file."""
    if is_finished:
        return f"change_{change_id}.json"
    return f"change_{change_id}.unfinished.json"


def _sort_for_eviction(sizes: dict[str, int]) -> list[str]:
    """Order the ids in `sizes`, which are newest first, so that the largest history is always trimmed next.

    The newest change of each history follows all older changes, because it may be a deleted item's only copy.
    """
    history_bytes: dict[str, int] = defaultdict(int)
    priorities = {}
    for change_id, size in sizes.items():
        tag = get_tag(change_id)
        has_newer_change = tag in history_bytes
        history_bytes[tag] += size
        priorities[change_id] = (has_newer_change, history_bytes[tag])
    return sorted(sizes, key=priorities.__getitem__)[::-1]  # Of equal priorities, the oldest is first.


class ChangeStore:
    """The change files in `directory`, which several processes may share."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._versions_by_caller: dict[Caller, KnownVersions] = defaultdict(KnownVersions)
        self._file_sizes: dict[str, int] = {}
        self._has_written = False
        # Queues this process's writers in order of arrival, so that only one polls the file lock.
        self._process_lock = asyncio.Lock()

    @property
    def known_versions(self) -> KnownVersions:
        """The versions that the current caller knows. One client's read must not validate another's write."""
        return self._versions_by_caller[get_current_caller()]

    def copy_with_versions(self, versions: KnownVersions) -> Self:
        """Return a store of the same changes in which the current caller knows `versions`."""
        store = copy.copy(self)
        store._versions_by_caller = {get_current_caller(): versions}
        return store

    @asynccontextmanager
    async def acquire_lock(self) -> AsyncIterator[None]:
        """Exclude all other writers of `directory`. The system releases the lock of a killed process."""
        deadline = time.monotonic() + LOCK_TIMEOUT
        async with self._process_lock:
            file_lock = filelock.AsyncFileLock(self.directory / ".lock", mode=0o600, run_in_executor=False)
            try:
                self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
                await file_lock.acquire(max(deadline - time.monotonic(), 0), _LOCK_POLL_INTERVAL)
            except filelock.Timeout:
                raise UnavailableError(
                    f"Another server is still editing after {LOCK_TIMEOUT} seconds. Nothing was changed."
                ) from None
            except OSError as error:
                raise self._make_io_error(error, "No backup can be written, so nothing was changed") from None
            try:
                yield
            finally:
                await file_lock.release()

    def begin_change(
        self, summary: str, edits: list[ConfigEdit], undoes: str | None, metadata: JsonObject | None = None
    ) -> Change:
        """Record an unfinished change before any of `edits` is applied. Requires the lock."""
        change_ids = self.list_ids()
        metadata = {"client": get_current_caller().name} | (metadata or {})
        try:
            if not self._has_written:
                self._delete_temporary_files()
                self._has_written = True
            change_id = make_change_id(edits, next(iter(change_ids), None))
            change = Change(change_id, summary, tuple(edits), undoes, metadata=metadata)
            self._write_change(change)
        except OSError as error:
            raise self._make_io_error(error, "The backup failed, so nothing was changed") from None
        self._prune_history(change.id, change_ids)
        self._enforce_total_limit()
        return change

    def finish_change(self, change: Change, stored_edits: list[ConfigEdit]) -> None:
        """Mark `change` as finished, with the values that Home Assistant stored."""
        for edit in stored_edits:
            self.known_versions.record_edit(edit)
        unfinished_path = self._get_path(change.id, is_finished=False)
        # After a failure the change stays unfinished, and can still be undone.
        with suppress(OSError):
            if tuple(stored_edits) == change.edits:
                unfinished_path.replace(self._get_path(change.id, is_finished=True))
            else:
                self._write_change(replace(change, edits=tuple(stored_edits), is_finished=True))
                unfinished_path.unlink()

    def delete_change(self, change_id: str) -> None:
        """Delete a change's file if it exists."""
        self._file_sizes.pop(change_id, None)
        for is_finished in (False, True):
            with suppress(OSError):
                self._get_path(change_id, is_finished=is_finished).unlink()

    def list_ids(self) -> list[str]:
        """Return the ids of all changes, newest first."""
        return sorted({match["id"] for match in self._match_file_names()}, key=get_sort_key, reverse=True)

    def list_item_change_ids(self, kind: str, item_id: str) -> list[str]:
        """Return the ids of the changes that may have edited an item, newest first."""
        tag = make_item_tag(kind, item_id)
        return [
            change_id
            for change_id in self.list_ids()
            if get_tag(change_id) == tag or not is_single_item_change(change_id)
        ]

    def has_unfinished_since(self, change_id: str) -> bool:
        """Return whether this change, or a later one such as its undo, was interrupted."""
        sort_key = get_sort_key(change_id)
        return any(
            match["unfinished"] and get_sort_key(match["id"]) >= sort_key
            for match in self._match_file_names()
        )

    def load_change(self, change_id: str) -> Change:
        """Return a change. Raise `NotFoundError` if it has no file, or `StoreError` if that is unusable."""
        if CHANGE_ID.fullmatch(change_id):
            for is_finished in (True, False):
                path = self._get_path(change_id, is_finished=is_finished)
                if path.exists():
                    return read_change(change_id, path, is_finished=is_finished)
        raise NotFoundError(f"There is no change {change_id[:60]!r}. list_changes returns the valid ids.")

    def list_imported_backups(self, url_path: str | None) -> list[str]:
        """Return the file names of the backups that hass-mcp made of a dashboard. They are never pruned."""
        dashboard_key = "default"
        if url_path is not None:
            dashboard_key = f"path_{url_path.encode().hex()}"
        pattern = re.compile(rf"lovelace_{dashboard_key}_{TIMESTAMP_PATTERN}\.json", re.ASCII)
        return [name for name in self._list_file_names() if pattern.fullmatch(name)]

    def load_imported_backup(self, file_name: str) -> JsonObject:
        """Return the dashboard configuration in a file of `list_imported_backups`."""
        return read_json_object(self.directory / file_name)

    def _get_path(self, change_id: str, *, is_finished: bool) -> Path:
        return self.directory / get_file_name(change_id, is_finished=is_finished)

    def _write_change(self, change: Change) -> None:
        path = self._get_path(change.id, is_finished=change.is_finished)
        write_private_file(path, serialize_change(change))

    def _match_file_names(self) -> Iterator[re.Match[str]]:
        return filter(None, map(_FILE_NAME.fullmatch, self._list_file_names()))

    def _list_file_names(self) -> list[str]:
        try:
            return os.listdir(self.directory)  # noqa: PTH208 - a thousand Path objects cost milliseconds
        except FileNotFoundError:
            return []
        except OSError as error:
            raise self._make_io_error(error, "The backups cannot be listed") from None

    def _delete_temporary_files(self) -> None:
        """Delete the files that a killed writer left."""
        for temporary_file in self.directory.glob(".draft-*"):
            with suppress(OSError):
                temporary_file.unlink()

    def _prune_history(self, new_id: str, older_ids: list[str]) -> None:
        """Delete the oldest changes that edited the same items as `new_id`, and never any other change."""
        tag = get_tag(new_id)
        history = [new_id, *(change_id for change_id in older_ids if get_tag(change_id) == tag)]
        total_bytes = 0
        for count, change_id in enumerate(history, start=1):
            total_bytes += self._get_file_size(change_id)
            exceeds_max_bytes = count > MIN_CHANGES_PER_ITEM and total_bytes > MAX_BYTES_PER_ITEM
            if count > MAX_CHANGES_PER_ITEM or exceeds_max_bytes:
                self.delete_change(change_id)

    def _enforce_total_limit(self) -> None:
        """Delete changes until the files fit in `MAX_TOTAL_BYTES`. The newest change is always retained."""
        change_ids = self.list_ids()
        sizes = {change_id: self._get_file_size(change_id) for change_id in change_ids}
        excess_bytes = sum(sizes.values()) - MAX_TOTAL_BYTES
        if excess_bytes <= 0:
            return
        for change_id in _sort_for_eviction(sizes):
            if excess_bytes > 0 and change_id != change_ids[0]:
                self.delete_change(change_id)
                excess_bytes -= sizes[change_id]

    def _get_file_size(self, change_id: str) -> int:
        if change_id not in self._file_sizes:  # Saves a system call for each change on each write.
            self._file_sizes[change_id] = self._read_file_size(change_id)
        return self._file_sizes[change_id]

    def _read_file_size(self, change_id: str) -> int:
        for is_finished in (True, False):
            with suppress(OSError):
                return self._get_path(change_id, is_finished=is_finished).stat().st_size
        return 0

    def _make_io_error(self, error: OSError, consequence: str) -> StoreError:
        return StoreError(
            f"{consequence}: {error.strerror} in {self.directory}. Free disk space, or set "
            "HASS_MCP_BACKUP_DIR to a writable directory."
        )
