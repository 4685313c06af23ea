"""Home Assistant's configuration directory: the only code that opens its files. All methods block."""

import os
import posixpath
import re
import stat
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePath, PurePosixPath

from addon_core.errors import AddonError, InvalidInputError, NotFoundError, PermissionDeniedError
from hass_mcp.configuration.yaml_document import YamlDocument, YamlSyntaxError, parse_document
from hass_mcp.configuration.yaml_index import ConfigIndex, build_index
from hass_mcp.configuration.yaml_reparsing import reparse_document
from hass_mcp.hass.file_replacement import replace_file

MAX_FILE_BYTES = 16 * 2**20
YAML_SUFFIXES = (".yaml", ".yml")

_SUFFIXES = (*YAML_SUFFIXES, ".jinja", ".jinja2", ".j2")
_MOUNT_POINT = re.compile(r"^/(?:config|homeassistant)(?:/+|$)")
_SECRETS_FILE = "secrets.yaml"
_SECRETS_NAME = re.compile(r"(?<![a-z])secrets(?![a-z])|^secret\.")
# At the top level: program code, and the files of other programs, which contain their encryption keys.
_EXCLUDED_DIRECTORIES = frozenset({"custom_components", "deps", "esphome", "ssl", "zigbee2mqtt"})
_CACHED_VERSIONS = 2
"""A transaction needs a file both before and after its edits."""


class FileAccessError(AddonError):
    """The operating system refuses to read or write a configuration file."""

    code = "file_error"


class ConfigDirectory:
    """Files by their POSIX path relative to `root`. Parsed files are cached by their text."""

    def __init__(self, root: Path, *, is_verified: bool) -> None:
        self.root = root.resolve()
        self.is_verified = is_verified
        """Whether the directory is known to be the connected instance's."""
        self._documents: dict[str, list[YamlDocument]] = {}
        self._parse_lock = threading.Lock()

    def normalize_path(self, path: str) -> str:
        """Return the relative form of a permitted file's path, or raise `PermissionDeniedError`."""
        self._resolve_file(path)
        return self._make_relative(path)

    def read_text(self, path: str) -> str | None:
        """Return a file's text with its byte order mark and line breaks, or `None` if it does not exist."""
        with _translate_errors(path):
            file = self._resolve_file(path)
            if not file.exists():
                return None
            if file.stat().st_size > MAX_FILE_BYTES:
                raise InvalidInputError(f"{path} exceeds {MAX_FILE_BYTES:,} bytes.")
            return file.read_bytes().decode()

    def read_version(self) -> str | None:
        """Return the version of the Home Assistant that last ran in this directory."""
        file = self.root / ".HA_VERSION"
        with _translate_errors(file.name):
            return file.read_text().strip() if file.exists() else None

    def get_status(self, path: str) -> os.stat_result:
        """Return the size and the mode of a file."""
        with _translate_errors(path):
            return self._resolve_file(path).stat()

    def replace_text(self, path: str, expected: str | None, text: str | None, new_mode: int | None) -> bool:
        """Do what `replace_file` does."""
        contents = [None if version is None else version.encode() for version in (expected, text)]
        with _translate_errors(path):
            return replace_file(self._resolve_file(path), contents[0], contents[1], new_mode)

    def list_files(self, directory: str = ".") -> list[str]:
        """Return the paths below `directory` that have a permitted name. Links are checked on access."""
        paths = []
        for parent, directory_names, file_names in (top := self._resolve_path(directory)).walk():
            relative_parent = PurePosixPath(directory, *parent.relative_to(top).parts)
            directory_names[:] = sorted(
                name for name in directory_names if _is_permitted(relative_parent / name)
            )
            paths += [
                str(relative_parent / name)
                for name in sorted(file_names)
                if name.lower().endswith(_SUFFIXES) and not name.startswith(".") and name != _SECRETS_FILE
            ]
        return paths

    def parse_file(self, path: str, text: str) -> YamlDocument:
        """Return `text`, a version of the file `path`, as a document."""
        with self._parse_lock:
            versions = self._documents.get(path, [])
            document = next((version for version in versions if version.text == text), None)
            if document is None:
                try:
                    document = reparse_document(versions[0], text) if versions else parse_document(text)
                except YamlSyntaxError as error:
                    raise YamlSyntaxError(f"In {path}, {error}.") from None
            other_versions = [version for version in versions if version is not document]
            self._documents[path] = [document, *other_versions][:_CACHED_VERSIONS]
            return document

    def build_index(self, overrides: Mapping[str, str | None]) -> ConfigIndex:
        """Index the configuration as if each file in `overrides` had that text, or did not exist."""
        return build_index(_OverlayReader(self, overrides))

    def _make_relative(self, path: str) -> str:
        path = path.replace("\\", "/").removeprefix(f"{self.root.as_posix()}/")
        return posixpath.normpath(_MOUNT_POINT.sub("", path))

    def _resolve_path(self, path: str) -> Path:
        """Check both the path as written and the target of its links."""
        relative_path = PurePosixPath(self._make_relative(path))
        if "\0" not in path and _is_permitted(relative_path):
            target = (self.root / relative_path).resolve()
            if target.is_relative_to(self.root) and _is_permitted(target.relative_to(self.root)):
                return target
        raise _make_denied_error(path)

    def _resolve_file(self, path: str) -> Path:
        with _translate_errors(path):
            file = self._resolve_path(path)
            for name in (file.name.lower(), posixpath.basename(self._make_relative(path)).lower()):
                if not name.endswith(_SUFFIXES) or _SECRETS_NAME.search(name):
                    raise _make_denied_error(path)
            if file.exists():
                status = file.stat()
                # A hard link's other names are unknown, and any of them could be a protected file's.
                if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1 or self._is_secrets_target(file):
                    raise _make_denied_error(path)
            return file

    def _is_secrets_target(self, file: Path) -> bool:
        """Return whether a `secrets.yaml` that applies to `file` is a link to it."""
        links = (self.root / parent / _SECRETS_FILE for parent in file.relative_to(self.root).parents)
        return any(link.is_symlink() and link.resolve() == file for link in links)


class _OverlayReader:
    def __init__(self, directory: ConfigDirectory, overrides: Mapping[str, str | None]) -> None:
        self._directory = directory
        self._overrides = overrides

    def load_document(self, path: str) -> YamlDocument:
        """Return the overriding or the stored file."""
        text = self._overrides[path] if path in self._overrides else self._directory.read_text(path)
        if text is None:
            raise NotFoundError(f"The included file {path} does not exist.")
        return self._directory.parse_file(path, text)

    def list_included_files(self, directory: str) -> list[str]:
        """Return the stored and the new files, without the deleted ones."""
        paths = set(self._directory.list_files(directory))
        paths |= {path for path in self._overrides if PurePosixPath(path).is_relative_to(directory)}
        return sorted(
            path for path in paths if path.endswith(".yaml") and self._overrides.get(path, "") is not None
        )


def _is_permitted(path: PurePath) -> bool:
    if any(name.startswith(".") for name in path.parts):
        return False
    return not path.parts or path.parts[0].lower().rstrip(". ") not in _EXCLUDED_DIRECTORIES


def _make_denied_error(path: str) -> PermissionDeniedError:
    return PermissionDeniedError(
        f"{path[:200]!r} is not accessible. Only YAML and Jinja files in the configuration directory are, "
        "except secrets, hidden files, custom components, other programs' files and hard links."
    )


@contextmanager
def _translate_errors(path: str) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise InvalidInputError(f"{path} is not UTF-8 text, which Home Assistant requires.") from None
    except OSError as error:
        raise FileAccessError(f"{path[:200]} cannot be accessed: {error.strerror}.") from None
