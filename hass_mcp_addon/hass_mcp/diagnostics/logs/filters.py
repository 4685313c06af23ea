"""Compile the log tool's `level`, `integration` and `search_term` into tests on bytes. No I/O."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from addon_core.errors import InvalidInputError

COMPONENT_LOGGER_PREFIX = "[homeassistant.components."
SHORT_LOGGER_PREFIX = "[."
"""Replies abbreviate `COMPONENT_LOGGER_PREFIX` like this, so filters accept both."""

_MAX_FILTER_LENGTH = 500
_MIN_LEVEL_PREFIX_LENGTH = 3
_MATCHED_LEVELS = {
    "CRITICAL": {b"CRITICAL"},
    "FATAL": {b"CRITICAL"},
    "ERROR": {b"ERROR", b"CRITICAL"},
    "WARNING": {b"WARNING"},
    "INFO": {b"INFO"},
    "DEBUG": {b"DEBUG"},
}
_INTEGRATION_PACKAGE = re.compile(r"^(homeassistant\.components|custom_components)\.")
_INTEGRATION_PATTERN = (
    rb"\[(?:[\w.]*\.)?DOMAIN[.\]]"  # The integration's logger or one of its children.
    # These loggers report on behalf of an integration, which they name in the message.
    rb"|\[homeassistant\.(?:setup|config|config_entries|loader|bootstrap|helpers\.[\w.]+)\] [^\n]*\bDOMAIN\b"
    rb"|[^\n]*setting up DOMAIN platform"
    rb"|(?s:.*)components/DOMAIN/"  # A traceback through the integration's code.
)


class TextFilter(NamedTuple):
    """A test on the lowercased text of a record."""

    required_substring: bytes
    """Every matching record contains it, which allows fast prefiltering. It can be empty."""
    matches: Callable[[bytes], object]


@dataclass(frozen=True, slots=True)
class LogFilter:
    """A record must have one of `levels`, unless that is `None`, and pass all `text_filters`."""

    levels: set[bytes] | None
    text_filters: list[TextFilter]
    redact_text: Callable[[bytes], bytes] | None = None
    """If set, the redacted text must pass `text_filters` too, so that a search cannot confirm a secret."""


def compile_log_filter(
    level: str | None = None, integration: str | None = None, search_term: str | None = None
) -> LogFilter:
    """Return the filter for these arguments. An empty argument matches every record."""
    for name, value in (("level", level), ("integration", integration), ("search_term", search_term)):
        if value and len(value) > _MAX_FILTER_LENGTH:
            raise InvalidInputError(f"{name} may have at most {_MAX_FILTER_LENGTH} characters.")
    text_filters = []
    if integration:
        text_filters.append(_compile_integration_filter(integration))
    if search_term:
        text_filters.append(_compile_search_filter(search_term))
    return LogFilter(_parse_level(level) if level else None, text_filters)


def _parse_level(level: str) -> set[bytes]:
    prefix = level.upper().removesuffix("S")
    for name, matched_levels in _MATCHED_LEVELS.items():
        if len(prefix) >= _MIN_LEVEL_PREFIX_LENGTH and name.startswith(prefix):
            return matched_levels
    raise InvalidInputError(f"level must be one of: CRITICAL, ERROR, WARNING, INFO, DEBUG. Got {level!r}.")


def _compile_search_filter(search_term: str) -> TextFilter:
    search_term = search_term.lower().replace(SHORT_LOGGER_PREFIX, COMPONENT_LOGGER_PREFIX)
    pattern = ""
    literal_runs = [""]
    for character in search_term:
        # `bytes.lower` converts only ASCII, so a letter such as ü must be matched in both cases.
        if not character.isascii() and character != character.upper():
            pattern += f"(?:{character}|{character.upper()})"
            literal_runs.append("")
        else:
            pattern += re.escape(character)
            literal_runs[-1] += character
    return TextFilter(max(literal_runs, key=len).encode(), re.compile(pattern.encode()).search)


def _compile_integration_filter(integration: str) -> TextFilter:
    name = _INTEGRATION_PACKAGE.sub("", integration.lower().strip("[]."))
    domain = re.sub(r"[\s-]+", "_", name).encode()
    return TextFilter(domain, re.compile(_INTEGRATION_PATTERN.replace(b"DOMAIN", re.escape(domain))).match)
