"""Find the devices that are the same hardware through a second integration, or stale copies of it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations

from addon_core.normalization import make_cached_lookup_key
from hass_mcp.devices.models import LogicalDevice
from hass_mcp.devices.naming import get_own_name, is_placeholder_name

_MAX_COMPARED_DEVICES = 12
_MIN_NAME_LENGTH = 3
_NUMEROUS_DOMAINS = ("light", "switch", "cover", "fan")
"""A home has so many of these that two with one name and one state may be a coincidence."""


def remove_duplicates(devices: Sequence[LogicalDevice]) -> list[LogicalDevice]:
    """Return `devices` with only the best of each set of duplicates, which depends on availability."""
    if len(devices) <= 1:
        return list(devices)
    buckets: defaultdict[tuple[str | None, ...], list[LogicalDevice]] = defaultdict(list)
    for device in devices:
        if device.controls and device.hardware:
            domain = device.controls[0].domain
            buckets[domain, None, _get_comparable_name(device)].append(device)
            if domain == "media_player":  # Each integration has its own name for a TV.
                buckets[domain, device.area_id].append(device)
    duplicates: set[LogicalDevice] = set()
    for bucket in buckets.values():
        if 1 < len(bucket) <= _MAX_COMPARED_DEVICES:
            for original, copy in permutations(bucket, 2):
                if _get_rank(original) < _get_rank(copy) and _is_same_hardware(original, copy):
                    duplicates.add(copy)
    return [device for device in devices if device not in duplicates]


def find_live_duplicate(device: LogicalDevice, others: Iterable[LogicalDevice]) -> LogicalDevice | None:
    """Return the one of `others` that is available and of which `device` is a stale copy."""
    for other in others:
        if other.main_entity.is_available and remove_duplicates([device, other]) == [other]:
            return other
    return None


def _get_comparable_name(device: LogicalDevice) -> str:
    """Return the name of `device` without the hardware's, which precedes a name that the owner gave."""
    entity = device.main_entity
    if entity.entry and entity.entry.is_renamed and device.name == entity.name:
        own_name = get_own_name(entity, device.hardware)
        if device.hardware and not is_placeholder_name(own_name, device.hardware):
            return own_name
    return device.name


def _get_rank(device: LogicalDevice) -> tuple[bool, bool, bool, int, int]:
    """Sort the available device first, then the one that the owner placed, then the more capable one."""
    entity = device.main_entity
    return (
        not entity.is_available,
        entity.area_id is None,
        entity.device_class is None,
        -entity.features.bit_count(),
        entity.sequence_number,
    )


def _is_same_hardware(original: LogicalDevice, copy: LogicalDevice) -> bool:
    first, second = original.main_entity, copy.main_entity
    if not (original.hardware and copy.hardware and first.entry and second.entry):
        return False
    if original.hardware.id == copy.hardware.id:
        return first.name == second.name and not second.is_available
    is_other_integration = first.entry.platform != second.entry.platform
    # Each integration describes the same hardware in its own words.
    is_other_source = is_other_integration or (original.hardware.manufacturer, original.hardware.model) != (
        copy.hardware.manufacturer,
        copy.hardware.model,
    )
    if original.name != copy.name and _get_comparable_name(original) == _get_comparable_name(copy):
        return copy.area_id == original.area_id and is_other_source and not second.is_available
    if copy.area_id != original.area_id:
        is_in_step = first.state == second.state and first.domain not in _NUMEROUS_DOMAINS
        return copy.area_id is None and is_other_source and (is_in_step or not second.is_available)
    if original.name == copy.name:
        # Two bulbs of one integration in one room may have one name, but then both were placed there.
        is_stale = not second.is_available and (is_other_source or bool(second.attributes.get("restored")))
        return (
            is_stale
            or second.area_id != first.area_id
            or (is_other_integration and first.state == second.state)
        )
    first_key, second_key = make_cached_lookup_key(original.name), make_cached_lookup_key(copy.name)
    if original.hardware.model and make_cached_lookup_key(original.hardware.model) == second_key:
        return True
    shorter, longer = sorted((first_key, second_key), key=len)
    is_contained = len(shorter) >= _MIN_NAME_LENGTH and shorter in longer
    is_same_kind = original.category is copy.category
    return is_same_kind and (
        (is_other_integration and is_contained) or (not second.is_available and second.area_id is None)
    )
