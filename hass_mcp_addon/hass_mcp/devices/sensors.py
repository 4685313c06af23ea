"""Decide which entities of a device answer a question about a property."""

from hass_mcp.devices.models import LogicalDevice
from hass_mcp.devices.naming import get_own_name
from hass_mcp.hass.models import Entity
from hass_mcp.language.concepts import get_concepts
from hass_mcp.language.lexicon import contains_concept, split_name

_CONTACT_CLASSES = ("door", "garage_door", "opening", "window")


def is_contact(entity: Entity) -> bool:
    """Return whether `entity` reports that a door or a window is open."""
    return entity.domain == "binary_sensor" and entity.device_class in _CONTACT_CLASSES


def find_property_entities(device: LogicalDevice, property_name: str) -> list[Entity]:
    """Return the sensors and controls of `device` that report the property."""
    rule = get_concepts().properties[property_name]
    sensors = [
        sensor
        for sensor in device.sensors
        if sensor.device_class in rule.sensor_classes
        or (sensor.device_class is None and _has_own_concept(device, sensor, property_name))
    ]
    controls = [
        entity
        for entity in device.controls
        if entity.domain in rule.controls and _reports_property(entity, property_name)
    ]
    return sensors + controls


def _reports_property(control: Entity, property_name: str) -> bool:
    return (
        property_name != "humidity" or control.domain != "climate" or "current_humidity" in control.attributes
    )


def is_ambient(device: LogicalDevice, entity: Entity) -> bool:
    """Return whether `entity` measures the room, and not a chip, an appliance's inside or the outdoors."""
    if not (device.has_ambient_sensors and entity.is_primary):
        return False
    if entity in device.controls:
        return True
    if _has_own_concept(device, entity, "internal"):
        return False
    # An outdoor thermometer is the sensor of its own area.
    return not (device.controls and _has_own_concept(device, entity, "outdoors"))


def _has_own_concept(device: LogicalDevice, entity: Entity, concept: str) -> bool:
    if not contains_concept(device.parts_text, concept):  # This avoids splitting most names.
        return False
    return any(term.concept == concept for term in split_name(get_own_name(entity, device.hardware)))
