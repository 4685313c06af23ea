"""Derive the names that people say from the names that integrations give."""

import re

from addon_core.normalization import contains_han
from hass_mcp.hass.models import DeviceEntry, Entity
from hass_mcp.language.concepts import get_concepts
from hass_mcp.language.lexicon import Term, TermType, get_significant_terms, split_name

_PLACEHOLDER_TYPES = (TermType.CHANNEL, TermType.POWER_SWITCH, TermType.OPTIONAL, TermType.FILLER)
_SEPARATOR_PATTERN = re.compile(r"[\s*_]+")


def clean_name(name: str) -> str:
    """Return `name` with single spaces in place of whitespace, underscores and asterisks."""
    cleaned = _SEPARATOR_PATTERN.sub(" ", name).strip()
    return name if cleaned == name else cleaned  # An unchanged name shares its memory with the entity.


def get_own_name(entity: Entity, hardware: DeviceEntry | None) -> str:
    """Return the name of `entity` without that of its device."""
    name = entity.name
    if hardware and hardware.name and name.startswith(hardware.name):
        remainder = name.removeprefix(hardware.name)
        # "Lamp" is no prefix of the name "Lampshade".
        if not (remainder[:1].isascii() and remainder[:1].isalpha()):
            name = remainder
    return clean_name(name)


def is_placeholder_name(own_name: str, hardware: DeviceEntry) -> bool:
    """Return whether `own_name` adds nothing to the device's name, as with "Switch 2" or 开关 左键."""
    device_terms = split_name(hardware.name)
    repeated = {term.concept or term.text for term in device_terms}
    own_terms = split_name(own_name)
    if own_terms and not get_significant_terms(own_terms):
        return False  # "Mode" is a setting.
    terms = [term for term in own_terms if not _is_placeholder_term(term)]
    # Xiaomi Home names the power switch after the device's main service: 摄像机控制 开关.
    is_service_switch = (
        contains_han(own_name) and own_name.count(" ") == 1 and own_terms[-1].concept == "switch"
    )
    if is_service_switch and own_terms[0].type is TermType.CATEGORY and own_terms[0].concept in repeated:
        return True
    return all((term.concept or term.text) in repeated for term in terms)


def get_load_name(own_name: str) -> str:
    """Return the name of a relay's output without its trailing key name: 厨房灯 for 厨房灯 左键."""
    words = own_name.split()
    while len(words) > 1 and all(map(_is_output_term, split_name(words[-1]))):
        words.pop()
    return " ".join(words)


def _is_output_term(term: Term) -> bool:
    if term.type is TermType.CATEGORY:
        return get_concepts().categories[str(term.concept)].is_generic
    return term.type in _PLACEHOLDER_TYPES


def _is_placeholder_term(term: Term) -> bool:
    return _is_output_term(term) or term.text.isdigit() or term.concept in ("left", "right")
