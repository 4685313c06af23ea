"""Classify an entity as security-sensitive, always on or irrigation, from its domain, class and names."""

import re
import tomllib
from collections.abc import Iterable
from enum import StrEnum
from functools import cache, lru_cache
from importlib.resources import files

from addon_core.normalization import normalize_text


class SecurityKind(StrEnum):
    """What a security-sensitive entity controls. `GATE` includes doors, garage doors and door openers."""

    LOCK = "lock"
    GATE = "gate"
    VALVE = "valve"
    ALARM = "alarm"


_KINDS_BY_DOMAIN = frozendict(
    {"lock": SecurityKind.LOCK, "valve": SecurityKind.VALVE, "alarm_control_panel": SecurityKind.ALARM}
)
_KINDS_BY_WORD_CLASS = frozendict(
    {
        "lock": SecurityKind.LOCK,
        "valve": SecurityKind.VALVE,
        "alarm": SecurityKind.ALARM,
        "opener": SecurityKind.GATE,
        "gate": SecurityKind.GATE,
    }
)
_GATE_CLASSES = frozenset({"door", "garage", "gate"})
_SHADING_CLASSES = frozenset({"awning", "blind", "curtain", "shade", "shutter", "window"})
_GENERIC_DOMAINS = frozenset(
    {
        *("automation", "scene", "script"),
        *("button", "number", "select", "switch"),
        *("input_boolean", "input_button", "input_number", "input_select"),
    }
)
"""Domains that can control anything, so that only a name tells what an entity does."""
_ALWAYS_ON_DOMAINS = frozenset({"camera", "water_heater"})
_HARMLESS_WORD_CLASSES = frozenset({"lighting", "accessory", "camera"})
_LOCATED_WORD_CLASSES = frozenset({"appliance", "always_on", "irrigation", "shading"})
"""Beside one of these, "garage" or "door" is only a location."""

# `\b` does not match between a letter and a digit or a Chinese character: "gate2", "NAS插座".
_SCRIPT_BOUNDARY_PATTERN = re.compile(r"(?<=[a-z])(?=[^a-z ])|(?<=[^a-z ])(?=[a-z])")


def get_security_kind(
    domain: str, device_class: str | None, names: Iterable[str], device_name: str = ""
) -> SecurityKind | None:
    """Return what the entity controls if its domain, its class or any name is security-sensitive.

    `names` are the entity's name and aliases.
    """
    if domain in _KINDS_BY_DOMAIN:
        return _KINDS_BY_DOMAIN[domain]
    if domain == "cover":
        return _classify_cover(device_class, _parse_names([*names, device_name]))
    if domain == "light":
        # A relay can be presented as a light, but a light named "Gate" only stands there.
        return _classify_light(_parse_names(names))
    if domain not in _GENERIC_DOMAINS:
        return None
    parts = _parse_names(names)
    own_word_classes = frozenset[str]().union(*parts)
    # One device often has both: a relay for the door and another for the light.
    if own_word_classes.isdisjoint(_HARMLESS_WORD_CLASSES):
        located_word_classes = own_word_classes & _LOCATED_WORD_CLASSES
        parts += [part | located_word_classes for part in _parse_name(device_name)]
    return next(filter(None, map(_classify_generic_part, parts)), None)


def is_security_sensitive(
    domain: str, device_class: str | None, names: Iterable[str], device_name: str = ""
) -> bool:
    """Return whether the entity is, or operates, a lock, gate, garage door, door opener, valve or alarm."""
    return get_security_kind(domain, device_class, names, device_name) is not None


def is_always_on(domain: str, names: Iterable[str], device_name: str = "") -> bool:
    """Return whether the entity is a load that must keep running, such as a freezer, router or pump."""
    names = tuple(names)
    # Unlike the light of a fridge or an aquarium, a lamp that heats an animal is itself the load.
    if any("animal_heating" in part for part in _parse_names([*names, device_name])):
        return True
    return domain in _ALWAYS_ON_DOMAINS or _is_named_load("always_on", domain, names, device_name)


def is_irrigation(domain: str, names: Iterable[str], device_name: str = "") -> bool:
    """Return whether the entity waters a garden or a plant."""
    return _is_named_load("irrigation", domain, names, device_name)


def _is_named_load(word_class: str, domain: str, names: Iterable[str], device_name: str) -> bool:
    if domain == "light":
        return False
    parts = _parse_names(names)
    # Level `home` can add an alias, so one name alone must not override the name of the device.
    if not (parts and all("lighting" in part for part in parts)):
        parts += _parse_name(device_name)
    return any(word_class in part and "lighting" not in part for part in parts)


def _classify_cover(device_class: str | None, parts: list[frozenset[str]]) -> SecurityKind | None:
    word_classes = frozenset[str]().union(*parts)
    if device_class in _GATE_CLASSES or "gate" in word_classes:
        return SecurityKind.GATE
    if "valve" in word_classes:
        return SecurityKind.VALVE
    if any("shading" not in part and not part.isdisjoint({"garage", "opener"}) for part in parts):
        return SecurityKind.GATE
    # A shutter is often named after the door that it covers.
    is_shading = device_class in _SHADING_CLASSES or not word_classes.isdisjoint({"shading", "shutter"})
    if not is_shading and not word_classes.isdisjoint({"door", "lock"}):
        return SecurityKind.GATE
    return None


def _classify_light(parts: list[frozenset[str]]) -> SecurityKind | None:
    for part in parts:
        is_gate_relay = "relay" in part and not part.isdisjoint({"gate", "garage"})
        if (is_gate_relay or "opener" in part) and part.isdisjoint(_HARMLESS_WORD_CLASSES):
            return SecurityKind.GATE
    return None


def _classify_generic_part(part: frozenset[str]) -> SecurityKind | None:
    harmless_word_classes = part & _HARMLESS_WORD_CLASSES
    # A video doorbell often operates the door.
    if not part.isdisjoint({"release", "relay"}):
        harmless_word_classes -= {"camera"}
    if harmless_word_classes:
        return None
    for word_class, kind in _KINDS_BY_WORD_CLASS.items():
        if word_class in part:
            return kind
    if not part.isdisjoint(_LOCATED_WORD_CLASSES):
        return None
    if "garage" in part or ("door" in part and "shutter" not in part):
        return SecurityKind.GATE
    return None


def _parse_names(names: Iterable[str]) -> list[frozenset[str]]:
    return [*_parse_name(name) for name in names]


@lru_cache(maxsize=4096)
def _parse_name(name: str) -> tuple[frozenset[str], ...]:
    """Return the word classes in each part of `name`: "Gate and lights" has two parts."""
    patterns = _load_patterns()
    text = _SCRIPT_BOUNDARY_PATTERN.sub(" ", normalize_text(re.sub("[&+]", " and ", name)))
    text = patterns["ignored"].sub(" ", text)
    return tuple(
        frozenset(word_class for word_class, pattern in patterns.items() if pattern.search(part))
        for part in patterns["conjunctions"].split(text)
    )


@cache
def _load_patterns() -> dict[str, re.Pattern[str]]:
    """Compile one pattern per word class, for all languages."""
    languages = tomllib.loads(files("addon_core").joinpath("data/safety_words.toml").read_text())
    return {
        word_class: re.compile("|".join(word for words in languages.values() for word in words[word_class]))
        for word_class in languages["en"]
    }
