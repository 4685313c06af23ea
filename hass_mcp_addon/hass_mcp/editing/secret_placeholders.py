"""Replace the `***` placeholders in a submitted configuration with the stored secrets."""

import hashlib
import re
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import orjson

from addon_core.errors import InvalidInputError
from addon_core.json_tree import JsonObject, JsonPath, dump_json, format_path, get_value_at, iter_leaves
from addon_core.redaction import REDACTED
from hass_mcp.configuration.references import get_last_key

_MARKDOWN_ASTERISKS = re.compile(
    r"(?m)\*{4,}|(?<![=:_])(?<![=:] )\*\*\* ?\w[^*\n]*\*\*\*|^ *\*\*\* *\n|\n *\*\*\* *$"
)
_TARGET_KEYS = ("target", "entity_id", "entity", "device_id")


def restore_secrets(
    config: JsonObject,
    stored_config: JsonObject | None,
    redact_secrets: Callable[[Any], Any],
    patched_config: JsonObject | None = None,
) -> JsonObject:
    """Return `config` with each placeholder replaced. Raise `InvalidInputError` if its secret is unclear.

    If a patch produced `config`, `patched_config` is its result on the unredacted `stored_config`.
    """
    serialized = dump_json(config)
    if REDACTED not in serialized:
        return config
    placeholders = {
        path: value for path, value in iter_leaves(config) if isinstance(value, str) and REDACTED in value
    }
    secrets = _StoredSecrets(stored_config or {}, redact_secrets)
    edited_keys = {
        get_last_key(path)
        for path, value in secrets.placeholders.items()
        if value not in placeholders.values()
    }
    restored: JsonObject = orjson.loads(serialized)
    contexts = _ContextIndex(config, redact_secrets)
    patched_values = dict(iter_leaves(patched_config))
    for path, value in placeholders.items():
        source_path = secrets.find_source(config, path, contexts, patched_values.get(path))
        if source_path is not None:
            get_value_at(restored, path[:-1])[path[-1]] = get_value_at(stored_config, source_path)
        elif value not in secrets.literal_strings and (
            get_last_key(path) in edited_keys or REDACTED in _MARKDOWN_ASTERISKS.sub("", value)
        ):
            raise _make_unknown_secret_error(path)

    # A secret that was moved to a key that is not redacted would appear in the next reply.
    redacted_result = redact_secrets(restored)
    for path, value in placeholders.items():
        if get_value_at(restored, path) != value and get_value_at(redacted_result, path) != value:
            raise _make_unknown_secret_error(path)
    return restored


class _StoredSecrets:
    """The secrets of a stored configuration, with the placeholders that replies contain for them."""

    def __init__(self, stored_config: JsonObject, redact_secrets: Callable[[Any], Any]) -> None:
        self._stored_config = stored_config
        self._redacted_config = redact_secrets(stored_config)
        self._contexts = _ContextIndex(stored_config, redact_secrets)
        self._matched_paths: set[JsonPath] = set()
        self.placeholders: dict[JsonPath, Any] = {}
        self.literal_strings: set[str] = set()
        for path, value in iter_leaves(self._redacted_config):
            if value != get_value_at(stored_config, path):
                self.placeholders[path] = value
            elif isinstance(value, str):
                self.literal_strings.add(value)

    def find_source(
        self, config: JsonObject, path: JsonPath, contexts: _ContextIndex, patched_value: Any
    ) -> JsonPath | None:
        """Return the stored path of the secret for `path` in `config`. Raise if several secrets match."""
        signature = _get_signature(config, path)
        candidates = {
            stored_path
            for stored_path in self.placeholders
            if _get_signature(self._redacted_config, stored_path) == signature
        }
        if not candidates:
            return None
        if self._count_distinct_secrets(candidates) == 1:
            return candidates.pop()
        for candidate in candidates:
            if patched_value is not None and get_value_at(self._stored_config, candidate) == patched_value:
                self._matched_paths.add(candidate)
                return candidate

        # Every unchanged part of the surroundings must point to the same secret. An index is no evidence.
        matches = candidates
        for context in contexts.get_contexts(path):
            if supported := {other for other in candidates if context in self._contexts.get_contexts(other)}:
                matches = matches & supported
        # A second placeholder with the same surroundings may have been moved there from another secret.
        unmatched_paths = matches - self._matched_paths
        if self._count_distinct_secrets(matches) != 1 or not unmatched_paths:
            raise _make_ambiguous_secret_error(path)
        source_path = unmatched_paths.pop()
        self._matched_paths.add(source_path)
        return source_path

    def _count_distinct_secrets(self, paths: set[JsonPath]) -> int:
        return len({dump_json(get_value_at(self._stored_config, path)) for path in paths})


class _ContextIndex:
    """The redacted surroundings of the values in a configuration, which are the same wherever they move."""

    def __init__(self, config: JsonObject, redact_secrets: Callable[[Any], Any]) -> None:
        self._config = config
        self._redact_secrets = redact_secrets
        self._contexts: dict[JsonPath, set[Hashable]] = {}
        self._digests: dict[tuple[JsonPath, str | None], bytes] = {}

    @cached_property
    def _redacted_config(self) -> Any:
        return self._redact_secrets(self._config)

    def get_contexts(self, path: JsonPath) -> set[Hashable]:
        """Return each container of `path` with the rest of `path`, and each object's other fields."""
        if path not in self._contexts:
            contexts: set[Hashable] = set()
            for length, key in enumerate(path):
                prefix = path[:length]
                contexts.add((self._get_digest(prefix, None), path[length:]))
                if isinstance(key, str) and len(get_value_at(self._redacted_config, prefix)) > 1:
                    contexts.add((self._get_digest(prefix, key), key))
            self._contexts[path] = contexts
        return self._contexts[path]

    def _get_digest(self, path: JsonPath, omitted_key: str | None) -> bytes:
        if (path, omitted_key) not in self._digests:
            container = get_value_at(self._redacted_config, path)
            if omitted_key is not None:
                container = {key: value for key, value in container.items() if key != omitted_key}
            content = orjson.dumps(container, option=orjson.OPT_SORT_KEYS)
            self._digests[path, omitted_key] = hashlib.blake2b(content).digest()
        return self._digests[path, omitted_key]


def _make_ambiguous_secret_error(path: JsonPath) -> InvalidInputError:
    return InvalidInputError(
        f"{format_path(path)} contains {REDACTED}, which could stand for several hidden secrets. Save in "
        "smaller steps that leave either its step or its branch's conditions as read, or ask the user for "
        "the value."
    )


def _make_unknown_secret_error(path: JsonPath) -> InvalidInputError:
    return InvalidInputError(
        f"{format_path(path)} contains {REDACTED}, the placeholder of a hidden secret. The secret is kept "
        "only if its text and its target are unchanged. Leave those as read, or ask the user for the value."
    )


def _get_enclosing_step(config: JsonObject, path: JsonPath) -> JsonObject:
    """Return the innermost object in a list that contains `path`: an action or a card."""
    for length in range(len(path) - 1, 0, -1):
        if isinstance(path[length - 1], int):
            element = get_value_at(config, path[:length])
            if isinstance(element, dict):
                return element
    return config


def _get_signature(config: JsonObject, path: JsonPath) -> tuple[Any, ...]:
    """Return the key, the redacted text and the targets, which identify a secret wherever it is moved."""
    containers = (_get_enclosing_step(config, path), get_value_at(config, path[:-1]))
    targets = [
        container.get(key) for container in containers if isinstance(container, dict) for key in _TARGET_KEYS
    ]
    return get_last_key(path), get_value_at(config, path), targets
