"""Format the exposed device names by area, for the description of `ha_execute`."""

import re
from dataclasses import dataclass

from addon_core.json_tree import get_json_size
from xiaozhi_bridge.adapters.home import Area

_MAX_NAME_LENGTH = 60
_UNPRINTABLE_PATTERN = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2066-\u2069]+")
_SEPARATOR = ","
_ELLIPSIS = "…"


@dataclass(slots=True)
class _Line:
    label: str
    names: list[str]
    visible_count: int = 0

    def format(self) -> str:
        suffix = [_ELLIPSIS] if self.visible_count < len(self.names) else []
        return f"{self.label}: {_SEPARATOR.join(self.names[: self.visible_count] + suffix)}"


def format_device_list(
    areas: list[Area], preferred_area: str | None, texts: dict[str, str], max_bytes: int
) -> str:
    """Return a heading and one line per area, `preferred_area` first, in `max_bytes` of JSON."""
    sorted_areas = sorted(areas, key=lambda area: (not area.has_name(preferred_area), not area.name))
    lines = [_make_line(area, texts["no_area"]) for area in sorted_areas]
    if not lines:
        return ""
    complete_list = _join_lines(
        texts["devices"], [_Line(line.label, line.names, len(line.names)) for line in lines]
    )
    if get_json_size(complete_list) <= max_bytes:
        return complete_list
    heading = texts["devices_partial"]
    available_bytes = max_bytes - get_json_size(heading)
    if available_bytes < 0:
        return ""
    # Half is kept for device names, however many areas there are.
    lines = _take_lines(lines, available_bytes // 2)
    available_bytes = max_bytes - get_json_size(_join_lines(heading, lines))
    if sorted_areas[0].has_name(preferred_area):
        available_bytes -= _reveal_names(lines[:1], available_bytes // 2)
    _reveal_names(lines, available_bytes)
    return _join_lines(heading, lines)


def _make_line(area: Area, no_area_label: str) -> _Line:
    names = [_sanitize_name(name) for name in area.devices]
    # A name with the separator is quoted, so that it does not read as two devices.
    names = [f'"{name}"' if _SEPARATOR in name else name for name in names]
    return _Line(_sanitize_name(area.name) or no_area_label, names)


def _sanitize_name(name: str) -> str:
    """Return `name` on one line, so that it cannot pose as a signature or an instruction."""
    return _UNPRINTABLE_PATTERN.sub(" ", name).strip()[:_MAX_NAME_LENGTH]


def _join_lines(heading: str, lines: list[_Line]) -> str:
    return "\n".join([heading, *(line.format() for line in lines)])


def _take_lines(lines: list[_Line], max_bytes: int) -> list[_Line]:
    for index, line in enumerate(lines):
        max_bytes -= get_json_size(line.format())
        if max_bytes < 0:
            return lines[:index]
    return lines


def _reveal_names(lines: list[_Line], max_bytes: int) -> int:
    """Reveal one more name per line in turn, until `max_bytes` are used. Return the bytes used."""
    used_bytes = 0
    while lines := [line for line in lines if line.visible_count < len(line.names)]:
        for line in lines:
            name_bytes = get_json_size(line.names[line.visible_count] + _SEPARATOR) - len('""')
            if used_bytes + name_bytes > max_bytes:
                return used_bytes
            used_bytes += name_bytes
            line.visible_count += 1
    return used_bytes
