"""Validate Home Assistant entity ids and locate them in text."""

import re

MAX_ENTITY_ID_LENGTH = 255

_DOMAIN = "[a-z_]+"

ENTITY_ID_PATTERN = re.compile(rf"{_DOMAIN}\.[a-z0-9](?:[a-z0-9_]*[a-z0-9])?")
"""`domain.object_id`, unanchored. An object id neither starts nor ends with an underscore."""

_CANDIDATE_PATTERN = re.compile(rf"\b{_DOMAIN}\.[a-z0-9_]+")
_NON_NUMERIC_CANDIDATE_PATTERN = re.compile(rf"\b{_DOMAIN}\.[a-z0-9_]*[a-z][a-z0-9_]*")


def is_valid_entity_id(entity_id: str) -> bool:
    """Return whether `entity_id` has a syntax and length that Home Assistant accepts."""
    return (
        len(entity_id) <= MAX_ENTITY_ID_LENGTH
        and "__" not in entity_id
        and ENTITY_ID_PATTERN.fullmatch(entity_id) is not None
    )


def find_entity_ids(text: str) -> list[str]:
    """Return every substring of `text` that may be an entity id. The caller checks which ones exist."""
    return _CANDIDATE_PATTERN.findall(text)


def remove_entity_ids(text: str) -> str:
    """Replace each entity id in `text` with a space. Abbreviations with a number (`no.2`) are retained."""
    if "." not in text:
        return text
    return _NON_NUMERIC_CANDIDATE_PATTERN.sub(" ", text)
