"""Write files atomically, so that a crash leaves either the old content or the new."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def create_temporary_file(directory: Path, prefix: str, content: bytes) -> Iterator[Path]:
    """Yield an owner-only file whose `content` is synced to disk. Its path is deleted afterwards."""
    descriptor, temporary_name = tempfile.mkstemp(dir=directory, prefix=prefix)
    temporary_path = Path(temporary_name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        yield temporary_path
    finally:
        temporary_path.unlink(missing_ok=True)


def write_private_file(path: Path, content: bytes) -> None:
    """Atomically replace `path` with a file of `content` that only its owner can read."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with create_temporary_file(path.parent, ".draft-", content) as temporary_path:
        temporary_path.replace(path)
