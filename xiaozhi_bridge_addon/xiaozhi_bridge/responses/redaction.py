"""Keep lock codes, alarm codes and upstream servers' secrets out of logs and replies."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache, partial
from typing import Any

from addon_core.coercion import coerce_value
from addon_core.json_tree import JsonPath, dump_json, exceeds_max_depth, iter_leaves
from addon_core.redaction import MIN_CODE_DIGITS, REDACTED, is_code_key, is_secret_key, redact_tree
from addon_core.spoken_codes import mentions_security_device, redact_spoken_codes

_MAX_TEXT_LENGTH = 400
_MAX_CODE_DIGITS = 12
# A shorter code would also match in ordinary text, and the gaps would reveal it.
_MIN_REDACTED_CODE_LENGTH = 3


def redact_free_text(text: str) -> str:
    """Return the start of the free text `text`, with anything that may be a code redacted."""
    return redact_spoken_codes(text[:_MAX_TEXT_LENGTH])


def find_codes(arguments: Any) -> set[str]:
    """Return the values of `arguments` that may be codes: by key, or as long numbers in a security call."""
    is_security_call = mentions_security_device(dump_json(arguments))
    codes = set()
    for key, text in _iter_scalar_fields(arguments):
        is_long_number = text.isdecimal() and MIN_CODE_DIGITS <= len(text) <= _MAX_CODE_DIGITS
        if _has_secret_last_segment(key) or is_code_key(key) or (is_security_call and is_long_number):
            codes.add(text.strip())
    return codes


def redact_secrets(value: Any, codes: Collection[str] = ()) -> Any:
    """Return a copy of `value` with `codes`, and the values of secret keys, redacted."""
    # An upstream reply may carry an error code as `data.code`, which `is_secret_field` would redact.
    return redact_tree(value, partial(_redact_scalar, codes), redact_secret_fields=False)


def _redact_scalar(codes: Collection[str], value: str | int, key: str) -> str | int:
    if _has_secret_last_segment(key):
        return REDACTED
    if is_code_key(key) and str(value).isdecimal() and len(str(value)) >= MIN_CODE_DIGITS:
        return REDACTED
    for code in codes:
        if len(code) >= _MIN_REDACTED_CODE_LENGTH and code in str(value):
            value = re.sub(rf"(?<!\d){re.escape(code)}(?!\d)", REDACTED, str(value))
    return value


@lru_cache(maxsize=1024)
def _has_secret_last_segment(key: str) -> bool:
    """Return whether `key`, which may be a dotted path such as `data.pin`, ends in a secret key."""
    return is_secret_key(key.rpartition(".")[2])


def _iter_scalar_fields(value: Any, root_path: JsonPath = ()) -> Iterator[tuple[str, str]]:
    """Yield the nearest key and the text of each string and integer, also inside JSON sent as a string."""
    for path, leaf in iter_leaves(value, root_path):
        if isinstance(leaf, str) and "{" in leaf:
            parsed = coerce_value(leaf, {"object"})
            if not exceeds_max_depth(parsed):
                if isinstance(parsed, dict | list):
                    yield from _iter_scalar_fields(parsed, path)
                    continue
                leaf = parsed
        if type(leaf) in (str, int):
            yield next((key for key in reversed(path) if isinstance(key, str)), ""), str(leaf)
