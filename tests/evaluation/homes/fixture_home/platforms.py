"""The entity class of each domain."""

from . import appliances, hvac, lights, security, values

ENTITY_CLASSES = {
    "alarm_control_panel": security.AlarmPanel,
    "binary_sensor": values.BinarySensor,
    "button": values.Button,
    "climate": hvac.Climate,
    "cover": security.Cover,
    "fan": hvac.Fan,
    "humidifier": hvac.Humidifier,
    "lawn_mower": appliances.LawnMower,
    "light": lights.Light,
    "lock": security.Lock,
    "media_player": appliances.MediaPlayer,
    "number": values.Number,
    "scene": values.Scene,
    "select": values.Select,
    "sensor": values.Sensor,
    "siren": security.Siren,
    "switch": values.Switch,
    "todo": values.TodoList,
    "vacuum": appliances.Vacuum,
    "valve": security.Valve,
    "water_heater": hvac.WaterHeater,
    "weather": values.Weather,
}
BEHAVIOR_CLASSES = {"bath_heater": hvac.BathHeater}


def create_entity(spec):
    """Create the entity of `spec`, which comes from the loader."""
    if behavior := spec["options"].get("behavior"):
        return BEHAVIOR_CLASSES[behavior](spec)
    return ENTITY_CLASSES[spec["entity_id"].partition(".")[0]](spec)
