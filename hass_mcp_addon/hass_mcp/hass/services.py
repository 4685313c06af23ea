"""Service descriptions: which services exist, and which entities and fields each one accepts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from addon_core.errors import AddonError
from addon_core.json_tree import JsonObject
from hass_mcp.hass.models import Entity

type ServiceRegistry = Mapping[str, Mapping[str, JsonObject]]
"""The result of `get_services`: descriptions by domain and service name."""

TARGET_KEYS = ("entity_id", "device_id", "area_id", "floor_id", "label_id")
GENERIC_SERVICES = ("homeassistant.turn_on", "homeassistant.turn_off", "homeassistant.toggle")
"""Home Assistant forwards these to each entity's own domain."""

_IGNORABLE_FIELDS = frozenset({"transition"})
"""An entity that ignores these fields still reaches the requested state."""


class UnsupportedError(AddonError):
    """An entity does not support the request, so no service call is sent to it."""

    code = "unsupported"


@dataclass(frozen=True, slots=True)
class ServiceDescription:
    """One service, with its entry in the result of `get_services`."""

    domain: str
    service: str
    description: JsonObject

    def __str__(self) -> str:
        return f"{self.domain}.{self.service}"

    @property
    def takes_target(self) -> bool:
        """Whether the service accepts a `target`."""
        return "target" in self.description

    @property
    def supports_response(self) -> bool:
        """Whether the service can return response data."""
        return "response" in self.description

    @property
    def is_response_only(self) -> bool:
        """Whether the service only returns data and changes nothing."""
        return self.supports_response and not self.description["response"]["optional"]

    @property
    def fields(self) -> dict[str, JsonObject]:
        """Field descriptions by name. Sections only group fields in the frontend, so they are flattened."""
        fields: dict[str, JsonObject] = {}
        for name, field in self.description.get("fields", {}).items():
            if field and "fields" in field:
                fields |= field["fields"]
            else:
                fields[name] = field or {}
        return fields

    @property
    def _entity_filters(self) -> list[JsonObject]:
        return list((self.description.get("target") or {}).get("entity") or [{}])

    @property
    def domains(self) -> set[str]:
        """The entity domains that the service targets; empty if the description names none."""
        return {*_ensure_list(entity_filter.get("domain")) for entity_filter in self._entity_filters}

    def accepts(self, entity: Entity) -> bool:
        """Return whether `entity` matches one of the service's target filters."""
        return any(_matches_entity_filter(entity, entity_filter) for entity_filter in self._entity_filters)

    def may_affect(self, entity: Entity) -> bool:
        """Return whether the service can act on `entity` when it is named by id.

        Home Assistant enforces the filter of an entity domain's own service. An integration's filter is only
        a hint for the frontend: `utility_meter.reset` lists selects and also resets a sensor.
        """
        if self.accepts(entity) or entity.domain == "group":
            return True
        if self.domain in self.domains:
            return False
        return any(_matches_integration(entity, entity_filter) for entity_filter in self._entity_filters)

    def validate_call(self, entity: Entity, data: JsonObject) -> None:
        """Raise `UnsupportedError` unless `entity` supports the service and every field of `data`.

        Home Assistant silently drops unsupported fields, such as a colour for a white-only light.
        """
        if not self.may_affect(entity):
            raise UnsupportedError(f"{entity.name} does not support {self}.")
        if not data:
            return
        fields = self.fields
        for name in data.keys() - _IGNORABLE_FIELDS:
            field_filter = fields.get(name, {}).get("filter")
            if field_filter and not _matches_field_filter(entity, field_filter):
                raise UnsupportedError(f"{entity.name} does not support {name}.")


class ServiceCall(NamedTuple):
    """A service and its service data, without a target."""

    action: ServiceDescription
    data: JsonObject


def find_service(services: ServiceRegistry, domain: str, service: str) -> ServiceDescription | None:
    """Return the description of `domain.service` if that service exists."""
    description = services.get(domain, {}).get(service)
    if description is None:
        return None
    return ServiceDescription(domain, service, description)


def iter_domain_services(services: ServiceRegistry, domain: str) -> Iterator[ServiceDescription]:
    """Yield the services of `domain`."""
    for service, description in services.get(domain, {}).items():
        yield ServiceDescription(domain, service, description)


def iter_all_services(services: ServiceRegistry) -> Iterator[ServiceDescription]:
    """Yield the services of all domains."""
    for domain in services:
        yield from iter_domain_services(services, domain)


def _ensure_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []


def _has_any_feature_set(entity: Entity, feature_sets: list[int]) -> bool:
    return any(entity.features & feature_set == feature_set for feature_set in feature_sets)


def _matches_entity_filter(entity: Entity, entity_filter: JsonObject) -> bool:
    domains = _ensure_list(entity_filter.get("domain"))
    if domains and entity.domain not in domains:
        return False
    feature_sets = entity_filter.get("supported_features")
    if feature_sets and not _has_any_feature_set(entity, feature_sets):
        return False
    return _matches_integration(entity, entity_filter)


def _matches_integration(entity: Entity, entity_filter: JsonObject) -> bool:
    if entity.entry is None or "integration" not in entity_filter:
        return True
    return bool(entity_filter["integration"] == entity.entry.platform)


def _matches_field_filter(entity: Entity, field_filter: JsonObject) -> bool:
    if _has_any_feature_set(entity, field_filter.get("supported_features", [])):
        return True
    return any(
        value in allowed_values
        for attribute, allowed_values in field_filter.get("attribute", {}).items()
        for value in _ensure_list(entity.attributes.get(attribute))
    )
