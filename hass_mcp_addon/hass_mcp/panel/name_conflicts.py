"""The names that voice refuses as ambiguous, and those that speech recognition can confuse."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from addon_core.errors import AddonError, AmbiguousError
from addon_core.normalization import make_lookup_key
from hass_mcp.access.scoped_client import ScopedClient
from hass_mcp.actions.control import plan_control
from hass_mcp.devices.models import LogicalDevice
from hass_mcp.language.lexicon import TermType, split_name
from hass_mcp.language.phonetics import get_phonetic_keys
from hass_mcp.matching.matcher import match_targets
from hass_mcp.matching.models import MatchConstraints, MatchPreferences, Purpose
from hass_mcp.panel.device_rows import list_spoken_names

_CHECK_TIMEOUT = 3
_PROBE_VERBS = {"lock": "lock", "alarm_control_panel": "arm_away"}


class NameConflict(NamedTuple):
    """A spoken name and the devices that it may mean."""

    name: str
    devices: list[LogicalDevice]
    shares_area: bool
    """Whether the name conflicts even within one area."""


class AmbiguityReport(NamedTuple):
    """The result of `find_ambiguous_names`."""

    conflicts: list[NameConflict]
    is_complete: bool
    """False if `_CHECK_TIMEOUT` elapsed before every name was checked."""


async def find_ambiguous_names(voice_client: ScopedClient) -> AmbiguityReport:
    """Plan a request for each name, as from a speaker without an area, and report the ambiguous ones."""
    deadline = time.monotonic() + _CHECK_TIMEOUT
    conflicts = []
    is_complete = True
    for name, verb in _list_probes(voice_client):
        if time.monotonic() > deadline:
            is_complete = False
            break
        if devices := _find_ambiguous_devices(voice_client, MatchConstraints(name), verb):
            shares_area = any(
                _find_ambiguous_devices(voice_client, MatchConstraints(name, area_id), verb)
                for area_id in _list_shared_area_ids(devices)
            )
            conflicts.append(NameConflict(name, devices, shares_area))
        await asyncio.sleep(0)
    return AmbiguityReport(sorted(conflicts, key=lambda conflict: not conflict.shares_area), is_complete)


def find_homophones(devices: Iterable[LogicalDevice]) -> list[NameConflict]:
    """Group the devices whose names are spelled differently but share a phonetic key."""
    by_phonetic_key: defaultdict[str, dict[LogicalDevice, str]] = defaultdict(dict)
    for device in devices:
        for name in list_spoken_names(device):
            for phonetic_key in filter(None, get_phonetic_keys(make_lookup_key(name))):
                by_phonetic_key[phonetic_key].setdefault(device, name)
    groups = {frozenset(group): group for group in by_phonetic_key.values() if len(group) > 1}
    return [
        NameConflict(
            " / ".join(dict.fromkeys(group.values())), list(group), bool(_list_shared_area_ids(group))
        )
        for group in groups.values()
        if len(set(map(make_lookup_key, group.values()))) > 1
    ]


def _list_shared_area_ids(devices: Iterable[LogicalDevice]) -> list[str]:
    counts = Counter(device.area_id for device in devices if device.area_id)
    return [area_id for area_id, count in counts.items() if count > 1]


def _list_probes(client: ScopedClient) -> list[tuple[str, str]]:
    """Return each name with a verb for its device. Shared names, the likeliest conflicts, come first."""
    probes: dict[str, tuple[str, str]] = {}
    counts: Counter[str] = Counter()
    for device in client.logical_devices.list_devices():
        if not device.controls:
            continue
        verb = _PROBE_VERBS.get(device.main_entity.domain, "on")
        for name in _list_likely_names(client, device):
            key = make_lookup_key(name)
            probes.setdefault(key, (name, verb))
            counts[key] += 1
    return [probes[key] for key, _ in counts.most_common()]


def _list_likely_names(client: ScopedClient, device: LogicalDevice) -> list[str]:
    """Return its names, also without their area, and the words in them for a specific kind of device."""
    names = list(list_spoken_names(device))
    area = client.areas.get(device.area_id or "")
    area_names = (area.name, *area.aliases) if area else ()
    for name in tuple(names):
        names += [name.removeprefix(word).removesuffix(word).strip(" -_的") for word in area_names]
        names += [
            term.text for term in split_name(name) if term.type is TermType.CATEGORY and term.is_subtype
        ]
    return list(filter(None, dict.fromkeys(names)))


def _find_ambiguous_devices(
    client: ScopedClient, constraints: MatchConstraints, verb: str
) -> list[LogicalDevice]:
    try:
        plan_control(client, verb, constraints)
    except AmbiguousError:
        # The error lists only the first candidates.
        matches = match_targets(client, constraints, MatchPreferences(Purpose.ACTION))
        return list(dict.fromkeys(target.device for match in matches for target in match.targets))
    except AddonError:
        return []
    return []
