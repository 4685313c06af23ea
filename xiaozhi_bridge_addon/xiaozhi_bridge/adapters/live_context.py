"""Parse the built-in server's live context: a heading line, then a YAML list of the exposed entities."""

import re

from xiaozhi_bridge.adapters.entities import Entity
from xiaozhi_bridge.adapters.home import SECRET_DOMAINS, Area, HomeOverview

_ENTRY_START_PATTERN = re.compile(r"^- (?=names: )", re.MULTILINE)
_DEVICE_CLASS_PATTERN = re.compile(r"^    device_class: (\w+)", re.MULTILINE)
_UNICODE_ESCAPE_PATTERN = re.compile(r"\\(?:U([0-9A-F]{8})|u([0-9A-F]{4})|x([0-9A-F]{2}))")
_SENSOR_DOMAINS = ("sensor", "binary_sensor")


def parse_live_context(text: str) -> list[Entity]:
    """Return the entities in `text`."""
    return [_parse_entry(f"  {entry}") for entry in _ENTRY_START_PATTERN.split(text)[1:]]


def build_home_overview(entities: list[Entity]) -> HomeOverview:
    """Group the names of `entities` by area, with sensors last."""
    names_by_area: dict[str, list[str]] = {}
    for entity in sorted(entities, key=lambda entity: entity.domain in _SENSOR_DOMAINS):
        names_by_area.setdefault(entity.area, []).append(entity.names[0])
    return HomeOverview(
        areas=[Area(name=area, devices=list(dict.fromkeys(names))) for area, names in names_by_area.items()],
        secret_names=[*entity.names for entity in entities if entity.domain in SECRET_DOMAINS],
    )


def _parse_entry(entry: str) -> Entity:
    device_class = _DEVICE_CLASS_PATTERN.search(entry)
    return Entity(
        domain=_read_field(entry, "domain"),
        names=tuple(_read_field(entry, "names").split(", ")),
        device_class=device_class[1] if device_class else "",
        area=_read_field(entry, "areas").split(", ")[0],
    )


def _read_field(entry: str, key: str) -> str:
    """Return the scalar at `key`, which YAML may quote, and fold onto further lines."""
    match = re.search(rf"^  {key}: (.*(?:\n    .*)*)", entry, re.MULTILINE)
    if match is None:
        return ""
    text = re.sub(r"\n +", " ", re.sub(r"\\\n +\\?", "", match[1]))
    if text.startswith("'"):
        return text[1:-1].replace("''", "'")
    if text.startswith('"'):
        text = text[1:-1].replace('\\"', '"')
        return _UNICODE_ESCAPE_PATTERN.sub(lambda escape: chr(int("".join(escape.groups("")), 16)), text)
    return text
