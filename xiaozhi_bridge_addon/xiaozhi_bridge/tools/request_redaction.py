"""Redact a request for the log and the page. Its target decides, since a code can look like any value."""

import re
from collections.abc import Iterator
from typing import Any

from addon_core.entity_ids import is_valid_entity_id
from addon_core.json_tree import JsonObject, iter_leaves
from addon_core.normalization import make_lookup_key
from addon_core.redaction import REDACTED
from addon_core.spoken_codes import mentions_code, mentions_security_device
from xiaozhi_bridge.adapters.home import SECRET_DOMAINS, HomeOverview
from xiaozhi_bridge.responses.pagination import Reply
from xiaozhi_bridge.responses.redaction import find_codes, redact_free_text, redact_secrets

_TARGET_KEYS = frozenset({"name", "entity_id", "entity_ids", "domain", "player"})
_VERB_KEYS = frozenset({"action", "service"})
_SELECTOR_KEYS = _TARGET_KEYS | _VERB_KEYS | {"area", "floor", "device_class", "exclude", "cursor"}
_MAX_TEXT_LENGTH = 400
_DIGIT_PATTERN = re.compile(r"\d")


class RequestRedactor:
    """Classifies targets with the names in `home`."""

    def __init__(self, home: HomeOverview) -> None:
        self.home = home
        self._secret_keys = set(filter(None, map(make_lookup_key, home.secret_names)))
        self._device_keys = {*map(make_lookup_key, area.devices) for area in home.areas}

    def redact_call(self, arguments: JsonObject, purpose: str, reply: Reply) -> tuple[JsonObject, str]:
        """Return the `arguments` and the `purpose` of a tool call without anything that may be a secret."""
        codes = find_codes(arguments)
        # The reply names the entities that an inexact name matched.
        targets = [*_iter_fields(arguments, _TARGET_KEYS), *_iter_fields(reply, _TARGET_KEYS)]
        verbs = _iter_fields(arguments, _VERB_KEYS)
        is_secret = bool(codes) or any(map(self._is_secret_target, [*targets, *verbs]))
        is_unknown = not reply["ok"] and not any(map(self._is_known_target, targets))
        without_values = _redact_values(arguments)
        if is_secret or (is_unknown and without_values != arguments):
            # A purpose can spell the code differently, so no part of it is safe.
            return redact_secrets(without_values, codes), purpose and REDACTED
        return redact_secrets(arguments), self.redact_text(purpose)

    def redact_text(self, text: str) -> str:
        """Redact free text that has no target other than those that it mentions."""
        text = text[:_MAX_TEXT_LENGTH]
        if mentions_code(text) or self._mentions_secret_name(text):
            return REDACTED
        redacted_text = redact_free_text(text)
        may_contain_code = redacted_text != text or _DIGIT_PATTERN.search(text)
        if may_contain_code and mentions_security_device(text):
            return REDACTED
        return redacted_text

    def _is_secret_target(self, text: str) -> bool:
        if text.strip().lower().partition(".")[0] in SECRET_DOMAINS:
            return True
        key = make_lookup_key(text)
        if key in self._device_keys and key not in self._secret_keys:
            return mentions_code(text)  # "Front Door Light" is not the lock "Front Door".
        return mentions_security_device(text) or mentions_code(text) or self._mentions_secret_name(text)

    def _mentions_secret_name(self, text: str) -> bool:
        text_key = make_lookup_key(text)
        return any(key in text_key for key in self._secret_keys)

    def _is_known_target(self, text: str) -> bool:
        return is_valid_entity_id(text.strip().lower()) or make_lookup_key(text) in self._device_keys


def _iter_fields(value: Any, keys: frozenset[str]) -> Iterator[str]:
    """Yield each string in `value` whose nearest key is one of `keys`."""
    for path, leaf in iter_leaves(value):
        if (
            isinstance(leaf, str)
            and next((key for key in reversed(path) if isinstance(key, str)), "") in keys
        ):
            yield leaf


def _redact_values(value: Any, key: str = "") -> Any:
    """Return `value` with only the strings that select a target or an action."""
    if isinstance(value, dict):
        return {child_key: _redact_values(child, child_key) for child_key, child in value.items()}
    if isinstance(value, list):
        return [_redact_values(item, key) for item in value]
    if value in (None, "") or isinstance(value, bool):
        return value
    return redact_free_text(value) if key in _SELECTOR_KEYS and isinstance(value, str) else REDACTED
