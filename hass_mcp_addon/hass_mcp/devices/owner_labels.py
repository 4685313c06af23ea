"""The Home Assistant labels with which the owner corrects a device's safety flags."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from addon_core.normalization import make_cached_lookup_key
from hass_mcp.devices.models import OwnerSettings
from hass_mcp.hass.models import DeviceEntry, Entity, Grouping

SECURITY_FLAG = "security_sensitive"
ALWAYS_ON_FLAG = "always_on"


class FlagOverride(NamedTuple):
    """The meaning of one label."""

    flag: str
    value: bool


LABEL_NAMES = {
    FlagOverride(SECURITY_FLAG, True): {
        "en": "Security-sensitive",
        "de": "Sicherheitsrelevant",
        "zh-Hans": "安全敏感",
    },
    FlagOverride(SECURITY_FLAG, False): {
        "en": "Not security-sensitive",
        "de": "Nicht sicherheitsrelevant",
        "zh-Hans": "非安全敏感",
    },
    FlagOverride(ALWAYS_ON_FLAG, True): {"en": "Always on", "de": "Immer an", "zh-Hans": "保持开启"},
    FlagOverride(ALWAYS_ON_FLAG, False): {
        "en": "Not always on",
        "de": "Nicht immer an",
        "zh-Hans": "无需保持开启",
    },
}
"""Each name applies whatever Home Assistant's language is."""


def parse_label_name(name: str) -> FlagOverride | None:
    """Return the meaning of the label called `name`, ignoring case, spaces and hyphens."""
    return _load_overrides_by_key().get(make_cached_lookup_key(name))


def get_owner_settings(
    entity: Entity, hardware: DeviceEntry | None, labels: Mapping[str, Grouping]
) -> OwnerSettings:
    """Return the corrections for `entity`. Its own labels take precedence over those of `hardware`."""
    values = _read_flags(hardware.labels if hardware else (), labels)
    values |= _read_flags(entity.entry.labels if entity.entry else (), labels)
    return OwnerSettings(values.get(SECURITY_FLAG), values.get(ALWAYS_ON_FLAG))


def _read_flags(label_ids: Iterable[str], labels: Mapping[str, Grouping]) -> dict[str, bool]:
    """Return the value of each overridden flag. Of two contradictory labels, the protective one applies."""
    values: dict[str, bool] = {}
    for label_id in label_ids:
        if label_id in labels and (override := parse_label_name(labels[label_id].name)):
            values[override.flag] = override.value or values.get(override.flag, False)
    return values


@cache
def _load_overrides_by_key() -> dict[str, FlagOverride]:
    return {
        make_cached_lookup_key(name): override
        for override, names in LABEL_NAMES.items()
        for name in names.values()
    }
