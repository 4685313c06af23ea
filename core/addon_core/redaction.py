"""Decide which values are secrets, and redact them in text and in JSON trees."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from addon_core.json_tree import JsonObject

REDACTED = "***"

MIN_CODE_DIGITS = 4
"""Shorter numbers are status codes or quantities far more often than lock or alarm codes."""

# Redacting a shorter value would also match inside ordinary words, and the gaps would reveal it.
_MIN_SECRET_LENGTH = 6

_SERVICE_DATA_KEYS = frozenset({"data", "service_data", "data_template", "variables"})
_CODE_KEY_PATTERN = re.compile(r"(?i)(?:^|_)(?<!error_)(?<!status_)(?<!country_)code$")
_WORD_BOUNDARY_PATTERN = re.compile("[- ]|(?<=[a-z])(?=[A-Z])")
_MAX_KEY_LENGTH = 64

# Matches the end of a key in snake case. For the key `code`, see `is_secret_field`.
_SECRET_KEY_PATTERN = re.compile(
    r"""(?x)(?:
        # These also end compounds that have no separator.
        pass_?(?:wor[dt]|wd|code|phrase) | kennwort | geheim(?:zahl|nummer) | secret | token | api_?key
        | (?:t(?:ü|ue?)r|zugangs|schloss|sicherheits|entsperr)_?code | 密[码碼钥鑰] | 口令 | 令牌
        # These are whole words, because "spin" and "outdoor_code" are no secrets.
        | (?<![a-z])(?:
            pin | pwd | psk | authorization | credential | (?:web|cloud)hook_?(?:id|url)
            | (?:wi_?fi|wlan|user|admin|mqtt|smtp|ftp|db|login|cam|camera)_?(?:pass|pw)
            | (?:access|secret|private|encryption|auth|local|app|license|network|stream|client|wi_?fi|wlan
                |wpa|master|bind|subscription|shared|signing)_?key
            | (?:default|pin|user|lock|unlock|alarm|arm|disarm|door|gate|garage|access|entry|security|master
                |guest|admin|keypad|safe|secret|auth|pairing|setup)_?code
        )
        | ^pass
    )(?:_?\d{1,2})?$"""
)
_SECRET_PARAMETERS = frozenset({"key", "sig", "signature", "authsig", "auth", "appid", "pw"})
"""Names that are secret only in a URL's query."""

# No pattern matches a double quote or ends in a backslash, so serialized JSON stays valid.
_ASSIGNMENT_PATTERN = re.compile(r"(?<![\w-])([\w-]++)='?")
_ASSIGNED_VALUE_PATTERN = re.compile(r"""[^\s&"'\\<>,;)\]{}\u3000-\u9fff\uff00-\uffef]+""")
_MIN_ASSIGNED_LENGTH = 4
# The password ends at the last "@". A number before "/" or "?" is a port.
_URL_PASSWORD_PATTERN = re.compile(
    r'(://[^/\s:"\[]{0,128}+:)(?!\d{1,5}[/?])(?:(?!\\[nrt]|://)[^\s"]){1,256}(?=@)'
)
_AUTHORIZATION_PATTERN = re.compile(r"(Bearer |uthorization: Basic )(?![a-z]+\b[^\w-]|[a-z]+$)[\w.~+/=-]{4,}")
_WEBHOOK_PATTERN = re.compile(r"(/api/webhook/|hooks\.nabu\.casa/)[\w%=-]+", re.ASCII)
_PRIVATE_PATH_PATTERN = re.compile(
    r'(://[^/\s"]{1,256}+)?/private_([\w~%+=-]++)(/(?!mcp|sse|messages)\w)?', re.ASCII
)
_WORDS_PATTERN = re.compile(r"(?:[A-Z]?[a-z]*+\d*+(?:[_-]|$))++")
_MIN_RANDOM_SEGMENT_LENGTH = 16


@lru_cache(maxsize=1024)
def is_secret_key(key: str) -> bool:
    """Return whether `key`, in snake, kebab or camel case, names a secret in any context."""
    snake_case_key = _WORD_BOUNDARY_PATTERN.sub("_", key[-_MAX_KEY_LENGTH:]).lower()
    return _SECRET_KEY_PATTERN.search(snake_case_key) is not None


@lru_cache(maxsize=1024)
def is_code_key(key: str) -> bool:
    """Return whether `key` may name a lock or alarm code, as opposed to an error or country code."""
    return _CODE_KEY_PATTERN.search(key) is not None


@lru_cache(maxsize=2048)
def may_be_secret_key(key: str) -> bool:
    """Return whether `is_secret_field` can be true for `key`. Cached: it runs for every attribute."""
    return (
        key.lower() in ("code", "codes", "initial")
        or is_secret_key(key.removesuffix("s"))
        or is_secret_key(key)
    )


def is_secret_field(key: str, container: JsonObject, parent_key: str) -> bool:
    """Return whether `container[key]` is or holds secrets. `parent_key` is the key of `container` itself."""
    if not may_be_secret_key(key):
        return False
    value = container[key]
    is_collection = isinstance(value, list | dict)
    if not is_collection and (type(value) not in (str, int) or value == ""):
        return False
    if key.lower() in ("code", "codes"):
        # Outside service data and device actions, this key also names error codes and country codes.
        if parent_key in _SERVICE_DATA_KEYS or "device_id" in container:
            return True
        return any(map(_is_numeric_code, value if isinstance(value, list) else [value]))
    if key.lower() == "initial":
        return container.get("mode") == "password"
    # A plural key with a scalar value is a count, such as `max_tokens`.
    return is_collection or is_secret_key(key)


def _is_numeric_code(value: Any) -> bool:
    return type(value) in (str, int) and str(value).isdigit() and len(str(value)) >= MIN_CODE_DIGITS


def redact_field(value: Any) -> Any:
    """Return the replacement for the `value` of a secret field. A list or an object keeps its structure."""
    if isinstance(value, list):
        return [redact_field(item) for item in value]
    if isinstance(value, dict):
        # The object may be a script field's definition, so only codes are redacted, as in {"Ann": "1234"}.
        return {key: REDACTED if _is_numeric_code(child) else child for key, child in value.items()}
    if type(value) in (str, int) and value != "":
        return REDACTED
    return value


def redact_tree(
    value: Any, redact_scalar: Callable[[Any, str], Any], redact_secret_fields: bool, parent_key: str = ""
) -> Any:
    """Return a copy of `value` with `redact_scalar(scalar, nearest_key)` for each string and integer.

    With `redact_secret_fields`, each field that satisfies `is_secret_field` first gets `redact_field`.
    """
    if isinstance(value, str) or type(value) is int:
        return redact_scalar(value, parent_key)
    if isinstance(value, dict):
        redacted = {}
        for key, child in value.items():
            if redact_secret_fields and may_be_secret_key(key) and is_secret_field(key, value, parent_key):
                child = redact_field(child)
            redacted[key] = redact_tree(child, redact_scalar, redact_secret_fields, key)
        return redacted
    if isinstance(value, (list, tuple)):
        return [redact_tree(child, redact_scalar, redact_secret_fields, parent_key) for child in value]
    return value


class Redactor:
    """Redact registered secrets, and credentials in URLs and headers, in any text. JSON stays valid."""

    def __init__(self, secrets: Iterable[str | None] = ()) -> None:
        self._secrets: list[str] = []
        for secret in secrets:
            self.add_secret(secret)

    def add_secret(self, secret: str | None) -> None:
        """Register `secret`, unless it is too short to be redacted safely."""
        if secret and len(secret) >= _MIN_SECRET_LENGTH:
            # Longest first, so that a secret that contains another one is redacted whole.
            self._secrets = sorted({*self._secrets, secret}, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        """Return `text` with `REDACTED` in place of each secret."""
        for secret in self._secrets:
            text = text.replace(secret, REDACTED)
        # A substring search is much faster than a pattern, and most texts need none.
        if "@" in text:
            text = _URL_PASSWORD_PATTERN.sub(rf"\1{REDACTED}", text)
        if "=" in text:
            text = _redact_assignments(text)
        if "Bearer " in text or "Basic " in text:
            text = _AUTHORIZATION_PATTERN.sub(rf"\1{REDACTED}", text)
        if "hook" in text:
            text = _WEBHOOK_PATTERN.sub(rf"\1{REDACTED}", text)
        if "/private_" in text:
            text = _PRIVATE_PATH_PATTERN.sub(_redact_private_path, text)
        return text


def _redact_assignments(text: str) -> str:
    """Redact the value of each `key=value` whose key names a secret."""
    parts = []
    position = 0
    for assignment in _ASSIGNMENT_PATTERN.finditer(text):
        start, key = assignment.start(), assignment[1][-_MAX_KEY_LENGTH:]
        is_parameter = text.endswith(("?", "&", "&amp;"), 0, start)
        if start < position or not (
            is_secret_key(key) or (is_parameter and key.lower() in _SECRET_PARAMETERS)
        ):
            continue
        value = _ASSIGNED_VALUE_PATTERN.match(text, assignment.end())
        if value and (is_parameter or len(value[0]) >= _MIN_ASSIGNED_LENGTH):
            parts += [text[position : value.start()], REDACTED]
            position = value.end()
    return "".join([*parts, text[position:]])


def _redact_private_path(match: re.Match[str]) -> str:
    """Redact the token of an MCP server's private address, but not a directory such as `private_photos`."""
    authority, segment, subpath = match.groups("")
    is_random = len(segment) >= _MIN_RANDOM_SEGMENT_LENGTH and not _WORDS_PATTERN.fullmatch(segment)
    if is_random or (authority and not subpath):
        return f"{authority}/private_{REDACTED}{subpath}"
    return match[0]
