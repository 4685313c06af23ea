"""The entities and registry entries in the mirror."""

from dataclasses import dataclass
from sys import intern
from typing import Any, Self

NO_VALUE_STATES = frozenset({"unavailable", "unknown", ""})


def _parse_names(values: list[Any] | None) -> tuple[str, ...]:
    """Home Assistant accepts aliases of any type. A null alias represents the entity's own name."""
    return tuple(str(value) for value in values or () if value)


def _get_text(attributes: dict[str, Any], key: str) -> str | None:
    value = attributes.get(key)
    return value if type(value) is str else None


@dataclass(frozen=True, slots=True)
class RegistryEntry:
    """The fields of an entity registry entry that the server reads."""

    platform: str
    unique_id: str
    config_entry_id: str | None
    device_id: str | None
    area_id: str | None
    aliases: tuple[str, ...]
    labels: tuple[str, ...]
    entity_category: str | None
    hidden: bool
    exposed: bool
    precision: int | None
    is_renamed: bool = False
    """Whether the owner gave the entity its name."""

    @classmethod
    def parse(cls, payload: dict[str, Any]) -> Self:
        """Parse one entry of `config/entity_registry/get_entries`."""
        options = payload.get("options") or {}
        sensor_options = options.get("sensor") or {}
        precision = sensor_options.get("display_precision", sensor_options.get("suggested_display_precision"))
        return cls(
            platform=intern(payload["platform"]),
            unique_id=str(payload["unique_id"]),
            config_entry_id=payload["config_entry_id"] and intern(payload["config_entry_id"]),
            device_id=payload["device_id"] and intern(payload["device_id"]),
            area_id=payload["area_id"] and intern(payload["area_id"]),
            aliases=_parse_names(payload["aliases"]),
            labels=_parse_names(payload["labels"]),
            entity_category=payload["entity_category"],
            hidden=payload["hidden_by"] is not None,
            exposed=bool((options.get("conversation") or {}).get("should_expose")),
            precision=precision if type(precision) is int and precision >= 0 else None,
            is_renamed=bool(payload.get("name")),
        )


@dataclass(slots=True, eq=False)
class Entity:
    """A live entity. `attributes` is replaced on a change, never edited, so a reference is a snapshot."""

    id: str
    domain: str
    state: str
    attributes: dict[str, Any]
    last_changed: float
    last_updated: float
    context: str | dict[str, Any]
    sequence_number: int
    """Increases in the order in which the mirror lists entities."""
    entry: RegistryEntry | None = None
    area_id: str | None = None
    """Its own area, else its device's, else that device's parent's."""
    exposed: bool = False

    @property
    def name(self) -> str:
        """The friendly name, or else the object id as words."""
        return str(self.attributes.get("friendly_name") or self.id.partition(".")[2].replace("_", " "))

    @property
    def device_class(self) -> str | None:
        """The `device_class` attribute."""
        return _get_text(self.attributes, "device_class")

    @property
    def unit(self) -> str | None:
        """The `unit_of_measurement` attribute."""
        return _get_text(self.attributes, "unit_of_measurement")

    @property
    def features(self) -> int:
        """The `supported_features` bit field."""
        features = self.attributes.get("supported_features")
        return features if type(features) is int else 0

    @property
    def is_addon_switch(self) -> bool:
        """Whether it is the Supervisor's switch that starts and stops an add-on."""
        return self.domain == "switch" and self.entry is not None and self.entry.platform == "hassio"

    @property
    def is_available(self) -> bool:
        """Whether its state is not `unavailable`."""
        return self.state != "unavailable"

    @property
    def is_primary(self) -> bool:
        """False for hidden, configuration and diagnostic entities, which an area target never includes."""
        return self.entry is None or not (self.entry.entity_category or self.entry.hidden)

    @property
    def is_secret(self) -> bool:
        """Whether its state is a password. The mirror shows `***`; history and the logbook would not."""
        return self.attributes.get("mode") == "password"

    @property
    def member_ids(self) -> list[str]:
        """The entity ids in a group."""
        members = self.attributes.get("entity_id") or self.attributes.get("group_entities")
        if not isinstance(members, list) or self.domain == "scene":
            return []
        return [member for member in members if isinstance(member, str)]


@dataclass(frozen=True, slots=True)
class DeviceEntry:
    """The fields of a device registry entry that the server reads."""

    id: str
    name: str
    area_id: str | None
    parent_id: str | None
    labels: tuple[str, ...]
    manufacturer: str = ""
    model: str = ""

    @classmethod
    def parse(cls, payload: dict[str, Any]) -> Self:
        """Parse one entry of `config/device_registry/list`."""
        name = str(payload["name_by_user"] or payload["name"] or "")
        return cls(
            intern(payload["id"]),
            name,
            payload["area_id"],
            payload.get("parent_device_id"),
            _parse_names(payload["labels"]),
            intern(str(payload.get("manufacturer") or "")),
            intern(str(payload.get("model") or "")),
        )


@dataclass(frozen=True, slots=True)
class Grouping:
    """An entry of the area, floor or label registry."""

    id: str
    name: str
    aliases: tuple[str, ...]
    labels: tuple[str, ...]
    floor_id: str | None
    level: int | None

    @classmethod
    def parse(cls, registry_type: str, payload: dict[str, Any]) -> Self:
        """Parse one entry of `config/<registry_type>_registry/list`."""
        return cls(
            id=payload[f"{registry_type}_id"],
            name=str(payload["name"]),
            aliases=_parse_names(payload.get("aliases")),
            labels=_parse_names(payload.get("labels")),
            floor_id=payload["floor_id"] if registry_type == "area" else None,
            level=level if type(level := payload.get("level")) is int else None,
        )
