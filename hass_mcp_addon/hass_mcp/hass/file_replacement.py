"""Replace a file atomically, unless another program has changed it."""

import os
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path
lazy import ctypes

from addon_core.atomic_file import create_temporary_file

_TEMPORARY_PREFIX = ".hass-mcp-"
_STALE_SECONDS = 60
_NEW_FILE_MODE = 0o644
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


def replace_file(path: Path, expected: bytes | None, content: bytes | None, new_mode: int | None) -> bool:
    """Replace `expected` with `content`, where `None` is no file. Return false if `path` has other bytes.

    A file keeps its mode and owner. A new one gets `new_mode` and the owner of its directory.
    """
    if content is None:
        is_unchanged = _read_bytes(path) == expected
        if is_unchanged:
            path.unlink(missing_ok=True)
        return is_unchanged
    _create_directory(path.parent)
    _delete_stale_temporary_files(path.parent)
    with create_temporary_file(path.parent, _TEMPORARY_PREFIX, content) as temporary_path:
        if path.exists():
            _copy_owner(path, temporary_path)
            temporary_path.chmod(stat.S_IMODE(path.stat().st_mode))
        else:
            _copy_owner(path.parent, temporary_path)
            temporary_path.chmod(new_mode or _NEW_FILE_MODE)
        return _compare_and_swap(path, expected, temporary_path)


def _compare_and_swap(path: Path, expected: bytes | None, temporary_path: Path) -> bool:
    if _read_bytes(path) != expected:
        return False
    if expected is None or not _exchange_files(temporary_path, path):
        temporary_path.replace(path)
        return True
    # A rename would discard a save that arrived after the comparison. An exchange retains it.
    if temporary_path.read_bytes() == expected:
        return True
    temporary_path.replace(path)
    return False


def _exchange_files(first: Path, second: Path) -> bool:
    """Swap two files atomically. Return false on a system or a network share that cannot."""
    if sys.platform != "linux":
        return False
    result: int = ctypes.CDLL(None).renameat2(
        _AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE
    )
    return result == 0


def _read_bytes(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _create_directory(directory: Path) -> None:
    if not directory.exists():
        _create_directory(directory.parent)
        directory.mkdir()
        _copy_owner(directory.parent, directory)


def _copy_owner(source: Path, destination: Path) -> None:
    expected, actual = source.stat(), destination.stat()
    if (expected.st_uid, expected.st_gid) != (actual.st_uid, actual.st_gid):
        os.chown(destination, expected.st_uid, expected.st_gid)


def _delete_stale_temporary_files(directory: Path) -> None:
    """A killed writer leaves them. Home Assistant ignores them, since they are hidden."""
    for path in directory.glob(f"{_TEMPORARY_PREFIX}*"):
        with suppress(OSError):
            if time.time() - path.stat().st_ctime > _STALE_SECONDS:
                path.unlink()
