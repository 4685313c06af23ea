"""Keep camera tokens, passwords and codes out of the mirror and out of replies."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from addon_core.json_tree import JsonObject, dump_json
from addon_core.redaction import (
    REDACTED,
    Redactor,
    is_secret_field,
    is_secret_key,
    may_be_secret_key,
    redact_field,
    redact_tree,
)
from hass_mcp.hass.models import NO_VALUE_STATES, Entity

_CODE_PROTECTED_PREFIXES = ("lock.", "alarm_control_panel.")
# A shorter secret would also match ordinary text, and the gaps would reveal it.
_MIN_SECRET_LENGTH = 4
_MIN_NUMERIC_SECRET = 10 ** (_MIN_SECRET_LENGTH - 1)

# A field of a stringified dict.
_QUOTED_FIELD_PATTERN = re.compile(r"""(['"])([\w -]{1,64}+)\1: ?(?=['"\d\[])""")
_QUOTED_VALUE_PATTERN = re.compile(r"""(['"]).{1,200}?\1|\d{4,}|\[[^\[\]{}]{1,1000}+\]""")
# A number after one or two words, as in "Invalid code 1234" and "Door PIN: 1234".
_LABELED_NUMBER_PATTERN = re.compile(r"(?<!\w)(?:([^\W\d]{1,64}+) )?([^\W\d]{1,64}+)([^\w\n]{1,3}+)\d{4,}")
_REJECTION_WORDS = frozenset({"invalid", "wrong", "incorrect"})
_DETERMINERS = frozenset({"", "the", "your", "my", "new", "der", "dein", "ihr"})
_NESTED_SECRET_MARKERS = re.compile("[{/=]")
"""A list without an object, a URL or an assignment, such as a color or a list of modes, is not traversed."""
# Every secret key contains one of these.
_SECRET_MARKERS = (
    *("code", "token", "pass", "pin", "secret", "key", "pw", "psk", "hook", "authorization", "credential"),
    *("kennwort", "geheim", "密", "令"),
)


class StateRedactor:
    """Redact secrets in entity states on ingest, and remember them in order to redact replies."""

    def __init__(self, redact: Redactor) -> None:
        self._redact_credentials = redact
        self._tokens_by_entity_id: dict[str, str] = {}
        self._passwords_by_entity_id: dict[str, str] = {}

    def redact_attributes(self, entity_id: str, attributes: JsonObject) -> None:
        """Redact `attributes` in place, so that no reader of the mirror can leak or search a secret."""
        # On a lock or an alarm panel, `code` is a secret just as it is in service data.
        parent_key = "data" if entity_id.startswith(_CODE_PROTECTED_PREFIXES) else ""
        for key, value in attributes.items():
            if may_be_secret_key(key) and is_secret_field(key, attributes, parent_key):
                attributes[key] = self._redact_attribute(redact_field(value))
                if key == "access_token" and isinstance(value, str):
                    self._tokens_by_entity_id[entity_id] = value
            elif isinstance(value, str):
                if "/" in value or "=" in value:
                    attributes[key] = self._redact_credentials(value)
            elif isinstance(value, (list, dict)) and _NESTED_SECRET_MARKERS.search(dump_json(value)):
                attributes[key] = self._redact_attribute(value)

    def _redact_attribute(self, value: Any) -> Any:
        if isinstance(value, dict):  # Some locks list their users together with their codes.
            return self.redact_secrets(value)
        if isinstance(value, list):
            return [self._redact_attribute(item) for item in value]
        if isinstance(value, str) and ("/" in value or "=" in value):
            return self._redact_credentials(value)
        return value

    def redact_state(self, entity: Entity) -> None:
        """Redact the state of `entity` in place if it is a password or a URL with credentials."""
        if entity.is_secret and entity.state not in NO_VALUE_STATES and entity.state != REDACTED:
            self._passwords_by_entity_id[entity.id] = entity.state
            entity.state = REDACTED
        elif "://" in entity.state:
            entity.state = self._redact_credentials(entity.state)

    def forget_entity(self, entity_id: str) -> None:
        """Discard the secret remembered for `entity_id`."""
        self._tokens_by_entity_id.pop(entity_id, None)
        self._passwords_by_entity_id.pop(entity_id, None)

    def may_contain_secret(self, text: str) -> bool:
        """Check serialized JSON cheaply, so that most replies skip the traversal in `redact_secrets`."""
        if _contains_secret_marker(text):
            return True
        for secret in (*self._tokens_by_entity_id.values(), *self._passwords_by_entity_id.values()):
            if secret in text or dump_json(secret)[1:-1] in text:
                return True
        return self._redact_credentials(text) != text

    def redact_secrets(self, value: Any, *, echoed: Any = None, match_passwords: bool = True) -> Any:
        """Return a copy of `value`, a payload from Home Assistant, with `***` in place of each secret.

        Redacting a password in the caller's own text would confirm a guess. So a password is not matched by
        its value if it occurs in `echoed`, the caller's input that `value` may quote, and none is without
        `match_passwords`, which suits a `value` that cannot have come from a password.
        """
        secrets = list(self._tokens_by_entity_id.values())
        if match_passwords:
            secrets += _exclude_echoed(self._passwords_by_entity_id.values(), echoed)
        return redact_tree(value, partial(self._redact_scalar, secrets), redact_secret_fields=True)

    def _redact_scalar(self, secrets: list[str], value: str | int, key: str) -> str | int:
        if isinstance(value, str):
            return self._redact_text(secrets, value)
        # Template rendering converts a numeric password to an integer.
        if key == "result" and value >= _MIN_NUMERIC_SECRET and str(value) in secrets:
            return REDACTED
        return value

    def _redact_text(self, secrets: list[str], text: str) -> str:
        for secret in secrets:
            if len(secret) >= _MIN_SECRET_LENGTH and secret in text:
                text = _compile_word_pattern(secret).sub(REDACTED, text)
        if _contains_secret_marker(text):
            text = _LABELED_NUMBER_PATTERN.sub(_redact_labeled_number, _redact_quoted_fields(text))
        return self._redact_credentials(text)


def _compile_word_pattern(secret: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z0-9_]){re.escape(secret)}(?![A-Za-z0-9_])")


def _exclude_echoed(passwords: Collection[str], echoed: Any) -> Collection[str]:
    """Return the `passwords` that do not occur in `echoed`, in any case or character width."""
    if echoed is None or not passwords:
        return passwords
    text = _fold_text("\n".join(_iter_texts(echoed)))
    return [
        password for password in passwords if not _compile_word_pattern(_fold_text(password)).search(text)
    ]


def _iter_texts(value: Any) -> Iterator[str]:
    """Yield the keys and scalars of `value` as text, without recursion: its depth is not validated yet."""
    nodes = [value]
    while nodes:
        node = nodes.pop()
        if isinstance(node, dict):
            nodes += [*node, *node.values()]
        elif isinstance(node, list):
            nodes += node
        else:
            yield str(node)


def _fold_text(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _redact_quoted_fields(text: str) -> str:
    parts = []
    position = 0
    for field in _QUOTED_FIELD_PATTERN.finditer(text):
        if field.start() < position or not (field[2].lower() == "code" or is_secret_key(field[2])):
            continue
        if value := _QUOTED_VALUE_PATTERN.match(text, field.end()):
            parts += [text[position : value.start()], REDACTED]
            position = value.end()
    return "".join([*parts, text[position:]])


def _redact_labeled_number(match: re.Match[str]) -> str:
    """Redact the number in "Door code: 1234", but not in "Postal code: 10115"."""
    qualifier, noun, separator = (group.lower() for group in match.groups(""))
    if qualifier in _REJECTION_WORDS:
        is_secret = noun in ("code", "pin")
    elif separator == "=" and noun == "code":
        is_secret = True
    elif separator.strip() in (":", "=", "："):
        is_secret = is_secret_key(f"{qualifier}_{noun}") or (noun == "code" and qualifier in _DETERMINERS)
    else:
        is_secret = False
    if is_secret:
        return match.string[match.start() : match.end(3)] + REDACTED
    return match[0]


def _contains_secret_marker(text: str) -> bool:
    return any(map(text.lower().__contains__, _SECRET_MARKERS))
