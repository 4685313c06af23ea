"""Format Home Assistant's translated texts."""

import re
from collections.abc import Mapping
from typing import Any

from addon_core.redaction import REDACTED, is_secret_key

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def fill_placeholders(text: str, placeholders: Mapping[str, Any] | None) -> str:
    """Return `text` with the value of each `{name}`, or `***` if the name is that of a secret."""
    values = placeholders or {}

    def get_value(match: re.Match[str]) -> str:
        if match[1] in values and is_secret_key(match[1]):
            return REDACTED
        return str(values.get(match[1], match[0]))

    return _PLACEHOLDER.sub(get_value, text)
